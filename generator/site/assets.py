"""What pages load: the theme's styles and scripts, and the one data file that scripts/graph.js reads."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from generator.analysis.architecture import Architecture
from generator.analysis.cycles import cycles
from generator.analysis.doubts import maybe_own
from generator.analysis.indexed import Count, IndexedGraph, weights
from generator.files import THEME
from generator.model.bitset import to_hex
from generator.model.lookup import display_path
from generator.site.addresses import Addresses
from generator.wording import explain, takers

_PICTURE_STYLES = ("graph", "figure", "fullscreen", "paper")
_SITE_STYLES = ("colours", "base", "header", "file", "walk", "lists", "overview", "prose", *_PICTURE_STYLES)
_PAGE_STYLES = ("pages/architecture", "pages/changes", "pages/directives", "pages/hotspots", "pages/rules")
_PICTURE_SCRIPTS = (
    *("dom", "data", "graph", "commands", "links", "address"),
    *("clicks", "panning", "camera", "paper"),
    *("highlight", "beyond", "arrows", "fullscreen", "doxygen", "figure"),
)
_SITE_SCRIPTS = (
    *_PICTURE_SCRIPTS,
    *("names", "match", "picker", "search"),
    *("routes", "why", "answers", "rest"),
    *("walk-rows", "walk-column", "walk", "tabs"),
    *("table", "reveal", "menu", "chart"),
)

_Row = dict[str, object]
# The place of a text in the list of texts, which holds each of them once.
_Numbering = Callable[[str | None], int]


def assets(extra_css: Sequence[Path]) -> dict[str, str | bytes]:
    extra = [sheet.read_text(encoding="utf-8-sig", errors="replace") for sheet in extra_css]
    return {
        "assets/site.css": styles(*_SITE_STYLES, *_PAGE_STYLES, "print"),
        "assets/custom.css": "\n".join(extra),
        "assets/picture.css": styles(*_PICTURE_STYLES, "doxygen", "diagram"),
        "assets/scheme.js": _scripts("scheme"),
        "assets/site.js": _scripts(*_SITE_SCRIPTS),
        "assets/picture.js": _scripts(*_PICTURE_SCRIPTS),
        "assets/icon.svg": (THEME / "icon.svg").read_bytes(),
    }


def asset_version(extra_css: Sequence[Path]) -> str:
    """A version for the assets' URLs. It does not depend on the graph, so pages keep their bytes when an include
    changes.
    """
    return version_of(repr(assets(extra_css)))


def version_of(content: str) -> str:
    """A short hash of some content. In a URL's query, it keeps a browser from using a stale copy."""
    return hashlib.sha256(content.encode()).hexdigest()[:8]


def styles(*names: str) -> str:
    return "\n".join((THEME / "styles" / f"{name}.css").read_text(encoding="utf-8") for name in names)


def _scripts(*names: str) -> str:
    """Joins scripts into one private scope, since browsers refuse modules from file://."""
    sources = ((THEME / "scripts" / f"{name}.js").read_text(encoding="utf-8") for name in names)
    return '(() => {\n"use strict";\n\n' + "\n".join(sources) + "})();\n"


def shared_data(
    architecture: Architecture, addresses: Addresses, guides: Sequence[tuple[str, str]]
) -> dict[str, object]:
    """The graph as the scripts read it. `guides` holds the title and the page of each Markdown page."""
    indexed = architecture.indexed
    texts: dict[str | None, int] = {None: 0}

    def numbered(text: str | None) -> int:
        return texts.setdefault(text, len(texts))

    places = [(f"{path}/", page, "directory") for path, page in addresses.directories.items() if path]
    places += [(title, page, "page") for title, page in guides]
    return {
        "files": _columns(_files(architecture, addresses, numbered)),
        "includes": _columns(_includes(indexed, numbered)),
        "gaps": _columns(_gaps(indexed, numbered)),
        "places": _columns({"label": label, "page": page, "brief": kind} for label, page, kind in places),
        "groups": [{"build": group.build, "asked": group.asked} for group in indexed.witnesses.groups],
        "texts": list(texts),
        "excluded": indexed.graph.excluded,
    }


def _columns(rows: Iterable[_Row]) -> dict[str, list[object]]:
    """A list for each field, so that its name is written once."""
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            columns[name].append(int(value) if isinstance(value, bool) else value)
    return columns


def _files(architecture: Architecture, addresses: Addresses, numbered: _Numbering) -> Iterator[_Row]:
    indexed = architecture.indexed
    in_cycle = {node for cycle in cycles(indexed) for node in cycle.files}
    for node, file in enumerate(indexed.files):
        below, above = indexed.count_below(node), indexed.up.count(node)
        weight = None if file.external else weights(indexed).count(indexed.reach_from(node).files)
        source, line_anchor = addresses.source_template(node) or (None, None)
        yield {
            "key": addresses.keys[node],
            "label": indexed.labels[node],
            "path": display_path(file),
            "wholePath": file.path is not None,
            "brief": file.short_brief,
            "lines": file.lines,
            "component": architecture.component_of.get(node, ""),
            "umbrellaOf": numbered(architecture.umbrellas.get(node)),
            "isSource": file.is_source or file.built,
            "openedBy": numbered(to_hex(indexed.witnesses.opening(node))),
            "compiledBy": numbered(to_hex(indexed.witnesses.compiling(node))),
            "cycle": node in in_cycle,
            "maybeOwn": node in maybe_own(indexed),
            "dependantsComplete": file.dependants_complete,
            "alsoReaches": [indexed.number[other] for other in file.also_reaches],
            "below": below.total,
            "belowDoubt": _doubt(below),
            "above": above.total,
            "aboveDoubt": _doubt(above),
            "weight": weight and weight.total,
            "weightDoubt": weight and (_doubt(below) or _doubt(weight)),
            "source": source,
            "lineAnchor": numbered(line_anchor),
            "doxygen": addresses.doxygen(node),
        }


def _doubt(count: Count) -> str:
    if count.exact:
        return ""
    return "likely" if count.sure < count.total else "at least"


def _includes(indexed: IndexedGraph, numbered: _Numbering) -> Iterator[_Row]:
    """A row for each include: each file's in source order, and those that were not followed last."""
    for (includer, included), include in indexed.possible.includes.items():
        skipped = indexed.not_followed.get((includer, included))
        yield {
            "from": includer,
            "to": included,
            "line": include.line or 0,
            "likely": include.evidence == "likely",
            "clash": (includer, included) in indexed.clashes,
            "spelling": numbered(include.spelling),
            "condition": numbered(skipped.condition if skipped else None),
            "under": numbered(None if skipped else include.condition),
            "skippedBy": numbered(to_hex(indexed.witnesses.skipping((includer, included)))),
            "takers": numbered(None if skipped else takers(indexed, (includer, included)) or None),
        }


def _gaps(indexed: IndexedGraph, numbered: _Numbering) -> Iterator[_Row]:
    for node in indexed.project:
        file = indexed.files[node]
        for gap in file.gaps:
            yield {
                "file": node,
                "reason": numbered(gap.reason),
                "hides": numbered(gap.hides),
                # With a NUL for the path, thousands of files share a sentence.
                "sentence": numbered(explain(file, gap).replace(file.known_path, "\0", 1)),
            }


def data_script(data: object) -> str:
    """Data as a script that hands it to its own element, since browsers refuse `fetch` from file://."""
    return f"document.currentScript.includemapData = {json.dumps(data, separators=(',', ':'))};\n"


def version_script(script: str) -> str:
    """The script by which browsers learn, past their cache, whether their copy of the data is current."""
    return data_script(version_of(script))
