"""includemap.toml. docs/settings.md describes each key."""

import os
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from generator.problems import UserError
from generator.settings.components import Component, read_components
from generator.settings.rules import Rule, read_rules
from generator.settings.values import check_keys, macros, text, texts, url

DEFAULT_FILE = Path("includemap.toml")


@dataclass(frozen=True)
class Settings:
    """Each field is a key, but the last two. `later` has the settings of the version that this is compared with."""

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
    since: Path | None = None
    later: "Settings | None" = None

    def for_earlier(self, old: Path) -> "Settings":
        """For reading an older version of the input just as this one is read."""
        return replace(self, input=(old,), since=None, later=self)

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
    check_keys(data, [key for key in Settings.__dataclass_fields__ if key not in ("since", "later")], "")
    values: dict[str, Any] = {}
    for key, value in data.items():
        if key == "rules":
            values[key] = read_rules(value)
        elif key == "components":
            values[key] = read_components(value)
        elif key in ("input", "extra_css", "include_dirs"):
            values[key] = tuple(base / path for path in texts(value, key))
        elif key in ("exclude", "strip_prefix"):
            values[key] = texts(value, key)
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
