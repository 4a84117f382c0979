"""Writes a view as DOT that people can read and edit. Arrows always lead from the includer to the included file."""

import re
from functools import lru_cache

import graphviz

from generator.draw.svg import Targets
from generator.draw.view import ArrowKind, BoxKind, Cell, View

_GRAPH = {"nodesep": "0.2", "ranksep": "0.45"}
_NODE = {"shape": "box", "style": "rounded,filled", "fillcolor": "white", "color": "#8993a4", "height": "0.32"}
_FONT = {"fontname": "Courier", "fontsize": "11"}
_EDGE = {"color": "#748094", "arrowhead": "vee", "arrowsize": "0.6"}
_BOX_STYLE: dict[BoxKind, dict[str, str]] = {
    "root": {"fillcolor": "#2957c4", "color": "#2957c4", "fontcolor": "white"},
    "external": {"fontcolor": "#5b6472", "fillcolor": "#f1f3f6"},
    "fold": {"shape": "folder", "style": "filled", "fillcolor": "#f1f3f6"},
}
_ARROW_STYLE: dict[ArrowKind, dict[str, str]] = {
    "likely": {"style": "dashed", "tooltip": "likely"},
    "implied": {"color": "#c3cad5", "tooltip": "implied"},
    "breaks": {"color": "#c2410c"},
}
_NOT_IN_ID = re.compile(r"[^A-Za-z0-9]+")

# The same statements recur in thousands of pictures, so each is made once.
_once = lru_cache(maxsize=20_000)


def to_dot(view: View, target: Targets, sideways: bool = False) -> str:
    names = _identifiers(view)
    body = [*_defaults(rank_direction(view, sideways))]
    for name, box in zip(names, view.boxes, strict=True):
        subject = box.cells[0].subject if len(box.cells) == 1 else ""
        body.append(_node(name, box.cells, box.kind, target(subject).href if subject else None))
    for arrow in view.arrows:
        includer, included = view.ends(arrow)
        body.append(_edge(names[includer], names[included], arrow.kind))
    source: str = graphviz.Digraph(_text(view.title), comment=" ".join(view.notes) or None, body=body).source
    return source


def rank_direction(view: View, sideways: bool) -> str:
    return ("RL" if sideways else "BT") if view.reversed else ("LR" if sideways else "TB")


@_once
def _defaults(direction: str) -> tuple[str, ...]:
    graph = graphviz.Digraph()
    for kind, attributes in (("graph", _GRAPH | {"rankdir": direction}), ("node", _NODE | _FONT), ("edge", _EDGE)):
        graph.attr(kind, **attributes)
    return tuple(graph.body)


@_once
def _node(name: str, cells: tuple[Cell, ...], kind: BoxKind, href: str | None) -> str:
    texts = [_text(cell.text + cell.marker) for cell in cells]
    label = texts[0] if len(texts) == 1 else graphviz.nohtml("".join(rf"{text}\l" for text in texts))
    graph = graphviz.Digraph()
    graph.node(name, label, URL=href and _text(href), **_BOX_STYLE.get(kind, {}))
    return str(graph.body[0])


@_once
def _edge(tail: str, head: str, kind: ArrowKind) -> str:
    graph = graphviz.Digraph()
    graph.edge(tail, head, **_ARROW_STYLE.get(kind, {}))
    return str(graph.body[0])


def _text(text: str) -> str:
    """Graphviz reads HTML entities inside quotes too."""
    escaped: str = graphviz.escape(text.replace("&", "&amp;"))
    return escaped


def _identifiers(view: View) -> list[str]:
    """Readable, and never a DOT keyword or number, whatever the label."""
    names: dict[str, None] = {}
    for number, box in enumerate(view.boxes):
        name = _word(box.cells[0].text) + ("_etc" if len(box.cells) > 1 else "")
        usable = "_" in name and name[0].isalpha() and name not in names
        names[name if usable else f"_{number}_{name}"] = None
    return list(names)


@_once
def _word(text: str) -> str:
    return _NOT_IN_ID.sub("_", text).strip("_")
