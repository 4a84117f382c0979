"""Writes a view as DOT that people can read and edit. Arrows always lead from the includer to the included file."""

import re
from collections.abc import Iterable
from functools import lru_cache
from math import log10

import graphviz

from generator.draw.caption import caption
from generator.draw.svg import Targets
from generator.draw.view import ArrowKind, BoxKind, Cell, View
from generator.problems import plural

_GRAPH = {"nodesep": "0.2", "ranksep": "0.45"}
_NODE = {"shape": "box", "style": "rounded,filled", "fillcolor": "white", "color": "#8993a4", "height": "0.32"}
_FONT = {"fontname": "Courier", "fontsize": "11"}
_CAPTION = {"fontcolor": "#596377", "labeljust": "l"}
_EDGE = {"color": "#748094", "arrowhead": "vee", "arrowsize": "0.6"}
_BOX_STYLE: dict[BoxKind, dict[str, str]] = {
    "root": {"fillcolor": "#2957c4", "color": "#2957c4", "fontcolor": "white"},
    "external": {"fontcolor": "#5b6472", "fillcolor": "#f1f3f6"},
    "directory": {"fillcolor": "#f0f3fb", "color": "#2957c4"},
    "fold": {"shape": "folder", "style": "filled", "fillcolor": "#f1f3f6"},
}
_ARROW_STYLE: dict[ArrowKind, dict[str, str]] = {
    "likely": {"style": "dashed", "tooltip": "likely"},
    "implied": {"color": "#c3cad5", "tooltip": "implied"},
    "breaks": {"color": "#c2410c"},
    "back": {"color": "#c2410c", "constraint": "false"},
    "added": {"color": "#17693b", "penwidth": "2"},
    "removed": {"color": "#b3340c", "style": "dotted", "penwidth": "2"},
}
_ID_ENDINGS: dict[BoxKind, str] = {"list": "_etc", "fold": "_etc", "directory": "_dir"}
_NOT_IN_ID = re.compile(r"[^A-Za-z0-9]+")

# The same statements recur in thousands of pictures, so each is made once.
_once = lru_cache(maxsize=20_000)
# Making a graph takes as long as adding a node to one.
_scratch = graphviz.Digraph()


def to_dot(view: View, target: Targets, sideways: bool = False) -> str:
    names = _identifiers(view)
    body = [*_defaults(rank_direction(view, sideways)), *_caption(caption(view))]
    for name, box in zip(names, view.boxes, strict=True):
        subject = box.cells[0].subject if len(box.cells) == 1 or box.kind == "directory" else ""
        body.append(_node(name, box.cells, box.kind, target(subject).href if subject else None))
    for tail, head, kind, includes, _ in view.arrows:
        includer, included = (head, tail) if view.reversed else (tail, head)
        body.append(_edge(kind, includes) % (names[includer], names[included]))
    _scratch.name, _scratch.body = _text(view.title), body
    source: str = _scratch.source
    return source


def rank_direction(view: View, sideways: bool) -> str:
    return ("RL" if sideways else "BT") if view.reversed else ("LR" if sideways else "TB")


@_once
def _defaults(direction: str) -> tuple[str, ...]:
    graph = graphviz.Digraph()
    for kind, attributes in (
        ("graph", _GRAPH | {"rankdir": direction}),
        ("node", _NODE | _FONT),
        ("edge", _EDGE),
    ):
        graph.attr(kind, **attributes)
    return tuple(graph.body)


@_once
def _caption(lines: tuple[str, ...]) -> tuple[str, ...]:
    graph = graphviz.Digraph()
    if lines:
        graph.attr(label=_left_aligned(map(_text, lines)), **_CAPTION, **_FONT)
    return tuple(graph.body)


@_once
def _node(name: str, cells: tuple[Cell, ...], kind: BoxKind, href: str | None) -> str:
    texts = [_text(cell.text + cell.marker) for cell in cells]
    label = texts[0] if len(texts) == 1 else _left_aligned(texts)
    _scratch.node(name, label, URL=href and _text(href), **_BOX_STYLE.get(kind, {}))
    return str(_scratch.body.pop())


@_once
def _edge(kind: ArrowKind, includes: int) -> str:
    """With %s for each end. Our identifiers need no quotes."""
    weight = {"tooltip": plural(includes, "include"), "penwidth": f"{1 + log10(includes):.1f}"} if includes else {}
    _scratch.edge("END", "END", **weight | _ARROW_STYLE.get(kind, {}))
    return str(_scratch.body.pop()).replace("END", "%s")


def _left_aligned(lines: Iterable[str]) -> str:
    label: str = graphviz.nohtml("".join(rf"{line}\l" for line in lines))
    return label


def _text(text: str) -> str:
    """Graphviz reads HTML entities inside quotes too."""
    escaped: str = graphviz.escape(text.replace("&", "&amp;"))
    return escaped


def _identifiers(view: View) -> list[str]:
    """Readable, and never a DOT keyword or number, whatever the label."""
    names: dict[str, None] = {}
    for number, box in enumerate(view.boxes):
        name = _word(box.cells[0].text) + _ID_ENDINGS.get(box.kind, "")
        usable = "_" in name and name[0].isalpha() and name not in names
        names[name if usable else f"_{number}_{name}"] = None
    return list(names)


@_once
def _word(text: str) -> str:
    return _NOT_IN_ID.sub("_", text).strip("_")
