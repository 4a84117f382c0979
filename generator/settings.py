"""includemap.toml. docs/settings.md describes each key."""

import os
import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from generator.problems import UserError, did_you_mean

_MACRO = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?(=.*)?")
# Fields of `Settings` that no settings file may give. One comes with a clone, so it cannot vouch for a program.
_FLAGS_ONLY = ("since", "query_drivers")

# A [[rules]] table as it is written. analysis/rules.py reads it.
RuleTable = dict[str, Any]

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
            if key in _keys():  # TOML puts a line at the end of a file into the last table
                hint += f' If you meant the setting "{key}", move it above the first line in [brackets].'
            raise ValueError(f'unknown key "{key}"{where}.{hint}')


class Component(NamedTuple):
    name: str
    patterns: tuple[str, ...]


def read_components(table: Any) -> tuple[Component, ...]:
    if not isinstance(table, dict):
        raise ValueError('write components as a [components] table, such as net = ["include/net/**", "lib/net/**"]')
    return tuple(Component(name, texts(patterns, f'the component "{name}"')) for name, patterns in table.items())


def read_rule_tables(entries: Any) -> tuple[RuleTable, ...]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError("write each rule as a [[rules]] table")
    return tuple(entries)


class CodeSettings(NamedTuple):
    """How code is compiled. `query_drivers` are patterns of the compilers that may be run by their path."""

    compile_commands: tuple[Path, ...] = ()
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    query_drivers: tuple[str, ...] = ()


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
    rules: tuple[RuleTable, ...]
    baseline: Path | None


@dataclass(frozen=True)
class Settings:
    """All the settings. Each field is a key of includemap.toml, but the last two. A stage gets only the part that
    concerns it.
    """

    input: tuple[Path, ...] = ()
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
    rules: tuple[RuleTable, ...] = ()
    components: tuple[Component, ...] = ()
    compile_commands: tuple[Path, ...] = ()
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    private: tuple[Component, ...] = ()
    patch_graphs: tuple[str, ...] = GRAPH_KINDS
    since: str | None = None
    query_drivers: tuple[str, ...] = ()

    @property
    def code(self) -> CodeSettings:
        return CodeSettings(self.compile_commands, self.include_dirs, self.defines, self.query_drivers)

    @property
    def selection(self) -> Selection:
        return Selection(self.exclude, self.strip_prefix, self.keep, self.private)

    @property
    def site(self) -> SiteSettings:
        links = Links(self.doxygen_url, self.source_url)
        return SiteSettings(
            title=self.title,
            site_url=self.site_url,
            links=links,
            pages=self.pages,
            extra_css=self.extra_css,
            components=self.components,
            rules=self.rules,
            baseline=self.baseline,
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
    """Reads a settings file. Paths in it are relative to it."""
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


def _private_headers(table: Any) -> tuple[Component, ...]:
    if not isinstance(table, dict):
        raise ValueError('write private as a [private] table, such as "all.h" = ["parts/**"]')
    return tuple(Component(name, texts(parts, f'private "{name}"')) for name, parts in table.items())


def _graph_kinds(value: Any) -> tuple[str, ...]:
    kinds = texts(value, "patch_graphs")
    for kind in kinds:
        if kind not in GRAPH_KINDS:
            raise ValueError(f'patch_graphs has "{kind}". The kinds are {", ".join(GRAPH_KINDS)}.')
    return kinds


_OWN_READERS: dict[str, Callable[[Any], object]] = {
    "rules": read_rule_tables,
    "components": read_components,
    "private": _private_headers,
    "patch_graphs": _graph_kinds,
    "defines": lambda value: macros(texts(value, "defines"), "defines"),
    "title": lambda value: text(value, "title") or None,
}


def _value(key: str, value: Any, base: Path) -> Any:
    """What a field of `Settings` holds for a key's value. Paths start at `base`."""
    if key in _OWN_READERS:
        return _OWN_READERS[key](value)
    if key.endswith("_url"):
        return url(value, key) if text(value, key) else None
    if key in ("output", "pages", "templates", "baseline"):
        return Path(os.path.normpath(base / text(value, key)))
    if key == "compile_commands":
        return tuple(Path(os.path.normpath(base / path)) for path in texts(value, key))
    if key in ("input", "extra_css", "include_dirs"):
        return tuple(base / path for path in texts(value, key))
    return texts(value, key)


def _keys() -> list[str]:
    return [key for key in Settings.__dataclass_fields__ if key not in _FLAGS_ONLY]


def _settings(data: dict[str, Any], base: Path) -> Settings:
    check_keys(data, _keys(), "")
    settings = Settings(**{key: _value(key, value, base) for key, value in data.items()})
    if "input" in data and not settings.input:
        raise ValueError("input is an empty list")
    for key, folder in (("pages", settings.pages), ("templates", settings.templates)):
        if folder and not folder.is_dir():
            raise ValueError(f"{key} names {folder}, which is not a folder")
    for sheet in settings.extra_css:
        if not sheet.is_file():
            raise ValueError(f"extra_css names {sheet}, which is not a file")
    return settings
