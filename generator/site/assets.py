"""Joins the theme's styles and scripts into the files that pages load."""

from collections.abc import Sequence
from pathlib import Path

from generator.theme_folder import THEME

_PICTURE_STYLES = ("graph", "figure")
_SITE_STYLES = ("colours", "base", "header", "file", "lists", "overview", "prose", *_PICTURE_STYLES, "print")
_PICTURE_SCRIPTS = ("dom", "data", "highlight", "folds", "fullscreen", "figure")
_SITE_SCRIPTS = (
    *_PICTURE_SCRIPTS,
    "match",
    "picker",
    "search",
    "tabs",
    "routes",
    "answers",
    "tree",
    "rest",
    "table",
    "reveal",
)


def assets(extra_css: Sequence[Path]) -> dict[str, str | bytes]:
    extra = [sheet.read_text(encoding="utf-8-sig", errors="replace") for sheet in extra_css]
    return {
        "assets/site.css": styles(*_SITE_STYLES),
        "assets/custom.css": "\n".join(extra),
        "assets/picture.css": styles(*_PICTURE_STYLES, "doxygen"),
        "assets/scheme.js": _scripts("scheme"),
        "assets/site.js": _scripts(*_SITE_SCRIPTS),
        "assets/picture.js": _scripts(*_PICTURE_SCRIPTS),
        "assets/icon.svg": (THEME / "icon.svg").read_bytes(),
    }


def styles(*names: str) -> str:
    return "\n".join((THEME / "styles" / f"{name}.css").read_text(encoding="utf-8") for name in names)


def _scripts(*names: str) -> str:
    """Browsers refuse modules from file://, so the scripts share one private scope instead."""
    sources = ((THEME / "scripts" / f"{name}.js").read_text(encoding="utf-8") for name in names)
    return '(() => {\n"use strict";\n\n' + "\n".join(sources) + "})();\n"
