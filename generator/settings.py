"""includemap.toml. docs/settings.md describes each key."""

import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from generator.problems import UserError, did_you_mean, plural

_MACRO = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?(=.*)?")


_CEILINGS = ("max_includes_all", "max_lines_all")

DEFAULT_FILE = Path("includemap.toml")
GRAPH_KINDS = ("include", "directory", "inheritance", "collaboration", "call", "caller", "group", "hierarchy")


def text(value: Any, key: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{key} must be a string")
    if "\0" in value:
        raise ValueError(f"{key} holds a NUL character")
    return value


def texts(value: Any, key: str) -> tuple[str, ...]:
    found = [value] if isinstance(value, str) else value
    if not isinstance(found, list) or not all(isinstance(entry, str) for entry in found):
        raise ValueError(f"{key} must be a string or a list of strings")
    return tuple(text(entry, key) for entry in found)


def macros(definitions: tuple[str, ...], key: str) -> tuple[str, ...]:
    for definition in definitions:
        if not _MACRO.fullmatch(definition):
            raise ValueError(f'{key} has "{definition}", which is not NAME or NAME=VALUE')
    return definitions


def url(value: str, key: str) -> str:
    try:
        parts = urlsplit(value)
        _ = parts.port
    except ValueError as error:
        raise ValueError(f"{key} is not a valid address: {error}") from error
    if key == "site_url" and not (parts.scheme in ("http", "https") and parts.hostname):
        raise ValueError("site_url must start with http:// or https://, and name a host")
    if parts.scheme not in ("", "http", "https", "file"):
        raise ValueError(f"{key} must be a web address or a relative path")
    return value if key == "source_url" and "{path}" in value else value.rstrip("/") + "/"


def check_keys(data: dict[str, Any], known: list[str], where: str) -> None:
    for key in data:
        if key not in known:
            hint = did_you_mean(key, known) or f" The keys are {', '.join(known)}."
            raise ValueError(f'unknown key "{key}"{where}.{hint}')


class Component(NamedTuple):
    name: str
    patterns: tuple[str, ...]


def read_components(table: Any) -> tuple[Component, ...]:
    if not isinstance(table, dict):
        raise ValueError('write components as a [components] table, such as net = ["include/net/**", "lib/net/**"]')
    return tuple(Component(name, texts(patterns, f'the component "{name}"')) for name, patterns in table.items())


@dataclass(frozen=True)
class Rule:
    name: str
    sources: tuple[str, ...] = ()
    must_not_reach: tuple[str, ...] = ()
    layers: tuple[tuple[str, ...], ...] = ()
    no_cycles: bool = False
    max_includes_all: int | None = None
    max_lines_all: int | None = None
    allow_unmatched: bool = False

    @property
    def ceiling(self) -> int | None:
        return self.max_includes_all if self.max_lines_all is None else self.max_lines_all

    @property
    def patterns(self) -> list[str]:
        return [*self.sources, *self.must_not_reach, *(pattern for layer in self.layers for pattern in layer)]

    def __str__(self) -> str:
        sources = ", ".join(self.sources) or "every file"
        if self.layers:
            return "no layer reaches one above it: " + " > ".join(", ".join(layer) for layer in self.layers)
        if self.no_cycles:
            return f"no cycle through {sources}" if self.sources else "no cycles"
        if self.ceiling is not None:
            return f"{sources} pulls in at most {self.amount(self.ceiling)}"
        return f"{sources} must not reach {', '.join(self.must_not_reach)}"

    def amount(self, count: int) -> str:
        """In the unit of the ceiling."""
        return plural(count, "file" if self.max_lines_all is None else "line")


def read_rules(entries: Any) -> tuple[Rule, ...]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError("write each rule as a [[rules]] table")
    rules = tuple(map(_rule, entries))
    names = [rule.name for rule in rules]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f'two rules are called "{repeated[0]}"')
    return rules


def _rule(entry: dict[str, Any]) -> Rule:
    kinds = ["must_not_reach", "layers", "no_cycles", *_CEILINGS]
    name = entry.get("name")
    check_keys(entry, ["name", "from", "allow_unmatched", *kinds], f' in the rule "{name}"' if name else " in a rule")
    if not isinstance(name, str) or not name:
        raise ValueError("every rule needs a name")
    if sum(kind in entry for kind in kinds) != 1:
        raise ValueError(f'the rule "{name}" needs exactly one of {", ".join(kinds)}')
    layers = entry.get("layers", [])
    if "layers" in entry and (not isinstance(layers, list) or len(layers) < 2 or "from" in entry):
        raise ValueError(f'the rule "{name}" needs a list of two or more layers, top first, and no "from"')
    for key in _CEILINGS:
        if key in entry and (type(entry[key]) is not int or entry[key] < 0):
            raise ValueError(f'{key} in the rule "{name}" must be a whole number')
    if not isinstance(entry.get("allow_unmatched", False), bool):
        raise ValueError(f'allow_unmatched in the rule "{name}" must be true or false')
    if entry.get("no_cycles", True) is not True:
        raise ValueError(f'no_cycles in the rule "{name}" can only be true')
    if any(not entry[key] for key in ("from", "must_not_reach") if key in entry) or not all(layers):
        raise ValueError(f'the rule "{name}" has an empty list of patterns')
    return Rule(
        name=name,
        sources=texts(entry.get("from", []), "from"),
        must_not_reach=texts(entry.get("must_not_reach", []), "must_not_reach"),
        layers=tuple(texts(layer, "each layer") for layer in layers),
        no_cycles="no_cycles" in entry,
        max_includes_all=entry.get("max_includes_all"),
        max_lines_all=entry.get("max_lines_all"),
        allow_unmatched=entry.get("allow_unmatched", False),
    )


class CodeSettings(NamedTuple):
    """How code is compiled."""

    compile_commands: Path | None = None
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()


class Selection(NamedTuple):
    """What is left out of a graph, and what is said of its headers. Each of `private` is named after its public one."""

    exclude: Sequence[str] = ()
    strip_prefix: Sequence[str] = ()
    keep: Sequence[str] = ()
    private: Sequence[Component] = ()


class Links(NamedTuple):
    """Where pages lead outside the site."""

    doxygen_url: str | None
    source_url: str | None


class SiteSettings(NamedTuple):
    """What a site shows besides the graph."""

    title: str | None
    site_url: str | None
    links: Links
    pages: Path | None
    extra_css: tuple[Path, ...]
    components: tuple[Component, ...]
    rules: tuple[Rule, ...]
    baseline: Path | None


@dataclass(frozen=True)
class Settings:
    """Each field is a key, but the last. A stage gets only the part that concerns it."""

    input: tuple[Path, ...] = (Path("input"),)
    output: Path = Path("site")
    title: str | None = None
    site_url: str | None = None
    doxygen_url: str | None = None
    source_url: str | None = None
    pages: Path | None = None
    templates: Path | None = None
    extra_css: tuple[Path, ...] = ()
    exclude: tuple[str, ...] = ()
    strip_prefix: tuple[str, ...] = ()
    baseline: Path | None = None
    rules: tuple[Rule, ...] = ()
    components: tuple[Component, ...] = ()
    compile_commands: Path | None = None
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    private: tuple[Component, ...] = ()
    patch_graphs: tuple[str, ...] = GRAPH_KINDS
    since: Path | None = None

    @property
    def code(self) -> CodeSettings:
        return CodeSettings(self.compile_commands, self.include_dirs, self.defines)

    @property
    def selection(self) -> Selection:
        return Selection(self.exclude, self.strip_prefix, self.keep, self.private)

    @property
    def site(self) -> SiteSettings:
        links = Links(self.doxygen_url, self.source_url)
        return SiteSettings(
            self.title, self.site_url, links, self.pages, self.extra_css, self.components, self.rules, self.baseline
        )

    @property
    def authored(self) -> list[Path]:
        """The user's own files and folders that go into a site."""
        return [path for path in (self.pages, self.templates, *self.extra_css) if path]

    @property
    def watched(self) -> list[Path]:
        """All that a site depends on besides its input."""
        return [*self.authored, *filter(None, [self.baseline])]


def load_settings(path: Path | None) -> Settings:
    """Paths in the file are relative to it."""
    if path is None and not DEFAULT_FILE.exists():
        return Settings()
    path = path or DEFAULT_FILE
    try:
        return _settings(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise UserError(f"{path}: TOML must be saved as UTF-8") from error
    except RecursionError as error:
        raise UserError(f"{path}: its lists or tables are nested too deeply") from error
    except ValueError as error:
        raise UserError(f"{path}: {error}") from error


def with_flags(settings: Settings, **flags: Any) -> Settings:
    try:
        given: dict[str, Any] = {
            key: url(value, key) if key.endswith("_url") else value for key, value in flags.items() if value
        }
        macros(given.get("defines", ()), "-D")
    except ValueError as error:
        raise UserError(str(error)) from error
    return replace(settings, **given)


def _settings(data: dict[str, Any], base: Path) -> Settings:
    check_keys(data, [key for key in Settings.__dataclass_fields__ if key != "since"], "")
    values: dict[str, Any] = {}
    for key, value in data.items():
        if key == "rules":
            values[key] = read_rules(value)
        elif key == "private":
            if not isinstance(value, dict):
                raise ValueError('write private as a [private] table, such as "all.h" = ["parts/**"]')
            values[key] = tuple(Component(name, texts(parts, f'private "{name}"')) for name, parts in value.items())
        elif key == "components":
            values[key] = read_components(value)
        elif key in ("input", "extra_css", "include_dirs"):
            values[key] = tuple(base / path for path in texts(value, key))
        elif key in ("exclude", "strip_prefix", "keep"):
            values[key] = texts(value, key)
        elif key == "patch_graphs":
            values[key] = texts(value, key)
            for kind in values[key]:
                if kind not in GRAPH_KINDS:
                    raise ValueError(f'patch_graphs has "{kind}". The kinds are {", ".join(GRAPH_KINDS)}.')
        elif key == "defines":
            values[key] = macros(texts(value, key), key)
        elif key in ("output", "pages", "templates", "baseline", "compile_commands"):
            values[key] = Path(os.path.normpath(base / text(value, key)))
        else:
            values[key] = (value if key == "title" else url(value, key)) if text(value, key) else None
    settings = Settings(**values)
    if not settings.input:
        raise ValueError("input is an empty list")
    for key, folder in (("pages", settings.pages), ("templates", settings.templates)):
        if folder and not folder.is_dir():
            raise ValueError(f"{key} names {folder}, which is not a folder")
    for sheet in settings.extra_css:
        if not sheet.is_file():
            raise ValueError(f"extra_css names {sheet}, which is not a file")
    return settings
