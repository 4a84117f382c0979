"""includemap.toml. docs/settings.md describes each key."""

import os
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from generator.problems import UserError, did_you_mean

DEFAULT_FILE = Path("includemap.toml")


@dataclass(frozen=True)
class Rule:
    name: str
    sources: tuple[str, ...] = ()
    must_not_reach: tuple[str, ...] = ()
    layers: tuple[tuple[str, ...], ...] = ()
    no_cycles: bool = False
    max_includes_all: int | None = None
    allow_unmatched: bool = False


@dataclass(frozen=True)
class Settings:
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

    @property
    def authored(self) -> list[Path]:
        """The user's own files and folders that go into a site."""
        return [path for path in (self.pages, self.templates, *self.extra_css) if path]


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
    except ValueError as error:
        raise UserError(f"{path}: {error}") from error


def with_flags(settings: Settings, **flags: Any) -> Settings:
    try:
        given: dict[str, Any] = {
            key: _url(value, key) if key.endswith("_url") else value for key, value in flags.items() if value
        }
    except ValueError as error:
        raise UserError(str(error)) from error
    return replace(settings, **given)


def _settings(data: dict[str, Any], base: Path) -> Settings:
    _check_keys(data, list(Settings.__dataclass_fields__), "")
    values: dict[str, Any] = {}
    for key, value in data.items():
        if key == "rules":
            values[key] = _rules(value)
        elif key in ("input", "extra_css"):
            values[key] = tuple(base / text for text in _texts(value, key))
        elif key in ("exclude", "strip_prefix"):
            values[key] = _texts(value, key)
        elif not isinstance(value, str):
            raise ValueError(f"{key} must be a string")
        elif key in ("output", "pages", "templates", "baseline"):
            values[key] = Path(os.path.normpath(base / value))
        else:
            values[key] = (value if key == "title" else _url(value, key)) if value else None
    settings = Settings(**values)
    for key, folder in (("pages", settings.pages), ("templates", settings.templates)):
        if folder and not folder.is_dir():
            raise ValueError(f"{key} names {folder}, which is not a folder")
    for sheet in settings.extra_css:
        if not sheet.is_file():
            raise ValueError(f"extra_css names {sheet}, which is not a file")
    return settings


def _url(value: str, key: str) -> str:
    scheme = urlsplit(value).scheme
    if key == "site_url" and scheme not in ("http", "https"):
        raise ValueError("site_url must start with http:// or https://")
    if scheme not in ("", "http", "https", "file"):
        raise ValueError(f"{key} must be a web address or a relative path")
    return value if key == "source_url" and "{path}" in value else value.rstrip("/") + "/"


def _rules(entries: Any) -> tuple[Rule, ...]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError("write each rule as a [[rules]] table")
    rules = tuple(map(_rule, entries))
    names = [rule.name for rule in rules]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f'two rules are called "{repeated[0]}"')
    return rules


def _rule(entry: dict[str, Any]) -> Rule:
    kinds = ["must_not_reach", "layers", "no_cycles", "max_includes_all"]
    name = entry.get("name")
    _check_keys(entry, ["name", "from", "allow_unmatched", *kinds], f' in the rule "{name}"' if name else " in a rule")
    if not isinstance(name, str) or not name:
        raise ValueError("every rule needs a name")
    if sum(kind in entry for kind in kinds) != 1:
        raise ValueError(f'the rule "{name}" needs exactly one of {", ".join(kinds)}')
    layers, ceiling = entry.get("layers", []), entry.get("max_includes_all")
    if "layers" in entry and (not isinstance(layers, list) or len(layers) < 2 or "from" in entry):
        raise ValueError(f'the rule "{name}" needs a list of two or more layers, top first, and no "from"')
    if ceiling is not None and (type(ceiling) is not int or ceiling < 0):
        raise ValueError(f'max_includes_all in the rule "{name}" must be a whole number')
    if not isinstance(entry.get("allow_unmatched", False), bool):
        raise ValueError(f'allow_unmatched in the rule "{name}" must be true or false')
    if entry.get("no_cycles", True) is not True:
        raise ValueError(f'no_cycles in the rule "{name}" can only be true')
    if any(not entry[key] for key in ("from", "must_not_reach") if key in entry) or not all(layers):
        raise ValueError(f'the rule "{name}" has an empty list of patterns')
    return Rule(
        name=name,
        sources=_texts(entry.get("from", []), "from"),
        must_not_reach=_texts(entry.get("must_not_reach", []), "must_not_reach"),
        layers=tuple(_texts(layer, "each layer") for layer in layers),
        no_cycles="no_cycles" in entry,
        max_includes_all=ceiling,
        allow_unmatched=entry.get("allow_unmatched", False),
    )


def _texts(value: Any, key: str) -> tuple[str, ...]:
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f"{key} must be a string or a list of strings")
    return tuple(texts)


def _check_keys(data: dict[str, Any], known: list[str], where: str) -> None:
    for key in data:
        if key not in known:
            hint = did_you_mean(key, known) or f" The keys are {', '.join(known)}."
            raise ValueError(f'unknown key "{key}"{where}.{hint}')
