"""Joins the theme's styles and scripts into the files that pages load."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from generator.theme_folder import THEME

_PICTURE_STYLES = ("graph", "figure")
_SITE_STYLES = ("colours", "base", "header", "file", "walk", "lists", "overview", "prose", *_PICTURE_STYLES)
_PAGE_STYLES = ("pages/architecture", "pages/changes", "pages/directives", "pages/hotspots", "pages/rules")
_PICTURE_SCRIPTS = (
    *("dom", "data", "graph", "links", "address"),
    *("highlight", "beyond", "arrows", "fullscreen", "doxygen", "figure"),
)
_SITE_SCRIPTS = (
    *_PICTURE_SCRIPTS,
    *("names", "match", "picker", "search"),
    *("routes", "why", "answers", "rest"),
    *("walk-rows", "walk-column", "walk", "tabs"),
    *("table", "reveal"),
)


def assets(extra_css: Sequence[Path]) -> dict[str, str | bytes]:
    extra = [sheet.read_text(encoding="utf-8-sig", errors="replace") for sheet in extra_css]
    return {
        "assets/site.css": styles(*_SITE_STYLES, *_PAGE_STYLES, "print"),
        "assets/custom.css": "\n".join(extra),
        "assets/picture.css": styles(*_PICTURE_STYLES, "doxygen"),
        "assets/scheme.js": _scripts("scheme"),
        "assets/site.js": _scripts(*_SITE_SCRIPTS),
        "assets/picture.js": _scripts(*_PICTURE_SCRIPTS),
        "assets/icon.svg": (THEME / "icon.svg").read_bytes(),
    }


def asset_version(extra_css: Sequence[Path]) -> str:
    """For the assets' URLs. It does not depend on the graph, so pages keep their bytes when an include changes."""
    return version_of(repr(assets(extra_css)))


def version_of(content: str) -> str:
    """In a URL's query, this keeps a browser from using the copy that it has of other content."""
    return hashlib.sha256(content.encode()).hexdigest()[:8]


def styles(*names: str) -> str:
    return "\n".join((THEME / "styles" / f"{name}.css").read_text(encoding="utf-8") for name in names)


def _scripts(*names: str) -> str:
    """Browsers refuse modules from file://, so the scripts share one private scope instead."""
    sources = ((THEME / "scripts" / f"{name}.js").read_text(encoding="utf-8") for name in names)
    return '(() => {\n"use strict";\n\n' + "\n".join(sources) + "})();\n"
