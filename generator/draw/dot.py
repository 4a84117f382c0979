"""Writes a view as DOT: for Graphviz to lay out, and for people to read and edit.

Arrows always lead from the includer to the included file. Every box has a fixed size, so neither its text nor the
fonts installed have any bearing on the layout.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from math import log10

import graphviz
from graphviz.quoting import a_list, attr_list, quote

from generator.draw.view import CHAR_WIDTH, COLUMN_GAP, ArrowKind, Box, BoxKind, Cell, Targets, View, sentences, wrapped
from generator.problems import plural

POINTS_PER_INCH = 72
ARROWHEAD = 7
# In px, between neighbours and between ranks: top-down, then sideways.
BOX_GAP = {False: 14, True: 10}
RANK_GAP = {False: 34, True: 52}
# Past this many arrows, Graphviz's search for the best layout would take minutes, so it settles for less.
_LARGE = 300
_HASTE = {"nslimit": "1", "nslimit1": "1", "mclimit": "0.1"}
_NODE = {"shape": "box", "style": "rounded,filled", "fillcolor": "white", "color": "#8993a4", "fixedsize": "true"}
_FONT = {"fontname": "Courier", "fontsize": "11"}
_CAPTION = {"fontcolor": "#596377", "labeljust": "l"}
_EDGE = {"color": "#748094", "arrowsize": "0.6"}
_DIRECT = {"color": "#2957c4", "penwidth": "2"}
_BOX_STYLE: dict[BoxKind, dict[str, str]] = {
    "root": {"fillcolor": "#2957c4", "color": "#2957c4", "fontcolor": "white"},
    "external": {"fontcolor": "#5b6472"},
    "directory": {"fillcolor": "#f0f3fb", "color": "#2957c4"},
    "grouped": {"fillcolor": "#f0f3fb", "color": "#2957c4", "style": "rounded,filled,dashed"},
    "fold": {"fillcolor": "#e6e7e8"},
    "undocumented": {"style": "rounded,dashed"},
}
_ARROW_STYLE: dict[ArrowKind, dict[str, str]] = {
    "likely": {"style": "dashed", "tooltip": "likely"},
    "conditional": {"style": "dotted", "tooltip": "under an #if"},
    "breaks": {"color": "#c2410c"},
    "back": {"color": "#c2410c", "constraint": "false"},
    "added": {"color": "#17693b", "penwidth": "2"},
    "removed": {"color": "#b3340c", "style": "dotted", "penwidth": "2"},
    "public": {"color": "#2568c4", "arrowhead": "empty"},
    "protected": {"color": "#12853a", "arrowhead": "empty", "style": "dashed", "tooltip": "protected"},
    "private": {"color": "#bb3c38", "arrowhead": "empty", "style": "dotted", "tooltip": "private"},
    "usage": {"color": "#9649ad", "style": "dashed", "tooltip": "usage"},
    "template": {"color": "#a35c00", "style": "dotted", "tooltip": "template"},
}
# The sides by which an arrow leaves its tail and enters its head, for each direction of the ranks.
_SIDES = {"TB": (":s", ":n"), "BT": (":n", ":s"), "LR": (":e", ":w"), "RL": (":w", ":e")}
# Takes the room of an arrow's label, whatever the fonts.
_BLANK_LABEL = '<<TABLE FIXEDSIZE="TRUE" WIDTH="{}" HEIGHT="{}" BORDER="0"><TR><TD></TD></TR></TABLE>>'
_ID_ENDINGS: dict[BoxKind, str] = {"list": "_etc", "fold": "_etc", "directory": "_dir", "grouped": "_files"}
_NOT_IN_ID = re.compile(r"[^A-Za-z0-9]+")


class DotWriter:
    """Writes views as DOT. The same statements recur in thousands of pictures, so a writer makes each once."""

    def __init__(self) -> None:
        once = lru_cache(maxsize=5_000)
        self._defaults, self._caption, self._word = once(_defaults), once(_caption), once(_word)
        self._node, self._label, self._link, self._edge = once(_node), once(_label), once(_link), once(_edge)
        self._graph = graphviz.Digraph()

    def __reduce__(self) -> tuple[type["DotWriter"], tuple[()]]:
        return DotWriter, ()

    def __call__(self, view: View, target: Targets, *, sideways: bool = False) -> str:
        """The DOT for people, with its words and links."""
        names = _identifiers(view, self._word)
        statements = list(self._caption(sentences(view)))
        for name, box in zip(names, view.boxes, strict=True):
            words = self._label(box.cells, box.columns, box.rows)
            is_a_list = box.kind == "list" and len(box.cells) > 1
            if box.cells[0].subject and not is_a_list:
                words += self._link(target(box.cells[0].subject).href)
            statements.append(f"\t{name} [{words} {self._shape(box)}]\n")
        labels = [_left_aligned(map(_text, arrow.label)) if arrow.label else None for arrow in view.arrows]
        statements += self._edges(view, names, labels, sideways=sideways)
        return self._source(_text(view.title), view, statements, sideways=sideways)

    def for_layout(self, view: View, *, sideways: bool) -> str:
        """The same graph with no words or links, which Graphviz would only spend time measuring."""
        names = [str(number) for number in range(len(view.boxes))]
        statements = ['\tnode [label="" style=""]\n']
        statements += [f"\t{number} [{self._shape(box)}]\n" for number, box in enumerate(view.boxes)]
        labels = [_BLANK_LABEL.format(*arrow.label_size) if arrow.label else None for arrow in view.arrows]
        statements += self._edges(view, names, labels, sideways=sideways)
        return self._source(None, view, statements, sideways=sideways)

    def _shape(self, box: Box) -> str:
        return self._node(box.kind, box.width, box.height, direct=box.direct)

    def _edges(self, view: View, names: list[str], labels: list[str | None], *, sideways: bool) -> Iterator[str]:
        # Graphviz routes arrows through the label of a loop, so those of such a box keep away from the loop's side.
        has_labelled_loop = {arrow.tail for arrow in view.arrows if arrow.label and arrow.tail == arrow.head}
        leaving, entering = _SIDES[rank_direction(view, sideways=sideways)]
        for arrow, label in zip(view.arrows, labels, strict=True):
            tail, head = view.ends(arrow)
            start, end = names[tail], names[head]
            if tail != head and tail in has_labelled_loop:
                start += leaving
            if tail != head and head in has_labelled_loop:
                end += entering
            yield f"\t{start} -> {end}{self._edge(arrow.kind, arrow.includes, label, is_directed=arrow.is_directed)}\n"

    def _source(self, title: str | None, view: View, statements: list[str], *, sideways: bool) -> str:
        direction = rank_direction(view, sideways=sideways)
        defaults = self._defaults(direction, sideways=sideways, in_haste=len(view.arrows) > _LARGE)
        self._graph.name, self._graph.body = title, [*defaults, *statements]
        source: str = self._graph.source
        return source


def rank_direction(view: View, *, sideways: bool) -> str:
    if sideways:
        return "RL" if view.reversed else "LR"
    return "BT" if view.reversed else "TB"


def _defaults(direction: str, *, sideways: bool, in_haste: bool) -> tuple[str, ...]:
    graph = graphviz.Digraph()
    gaps = {"nodesep": _inches(BOX_GAP[sideways]), "ranksep": _inches(RANK_GAP[sideways])}
    graph.attr("graph", rankdir=direction, **gaps, **(_HASTE if in_haste else {}))
    graph.attr("node", **_NODE, **_FONT)
    graph.attr("edge", **_EDGE)
    return tuple(graph.body)


def _inches(pixels: int) -> str:
    return f"{pixels / POINTS_PER_INCH:.3f}"


def _caption(texts: tuple[str, ...]) -> tuple[str, ...]:
    graph = graphviz.Digraph()
    if lines := wrapped(texts):
        graph.attr(label=_left_aligned(map(_text, lines)), **_CAPTION, **_FONT)
    return tuple(graph.body)


def _node(kind: BoxKind, width: int, height: int, *, direct: bool) -> str:
    """A box's attributes, but for its words."""
    style = _BOX_STYLE.get(kind, {}) | (_DIRECT if direct else {})
    return str(a_list(kwargs=style, attributes={"width": _inches(width), "height": _inches(height)}))


def _label(cells: tuple[Cell, ...], columns: tuple[int, ...], rows: int) -> str:
    widths = [round((width + COLUMN_GAP) / CHAR_WIDTH) for width in columns]
    texts = [cell.text + cell.marker for cell in cells]
    lines = [_text("".join(map(str.ljust, texts[row::rows], widths)).rstrip()) for row in range(rows)]
    return f"label={quote(lines[0] if len(lines) == 1 else _left_aligned(lines))}"


def _link(href: str | None) -> str:
    return f" URL={quote(_text(href))}" if href else ""


def _edge(kind: ArrowKind, includes: int, label: str | None, *, is_directed: bool) -> str:
    """An arrow's attributes."""
    weight = {"tooltip": plural(includes, "include"), "penwidth": f"{1 + log10(includes):.1f}"} if includes else {}
    style = _ARROW_STYLE.get(kind, {}) if is_directed else {"dir": "none", "style": "dashed", "tooltip": kind}
    return str(attr_list(label, kwargs=weight | style | (_FONT if label else {})))


def _left_aligned(lines: Iterable[str]) -> str:
    label: str = graphviz.nohtml("".join(rf"{line}\l" for line in lines))
    return label


def _text(text: str) -> str:
    """Text as a label must have it. Graphviz reads HTML entities inside quotes too."""
    escaped: str = graphviz.escape(text.replace("&", "&amp;"))
    return escaped


def _identifiers(view: View, word: Callable[[str], str]) -> list[str]:
    """A name for each box: readable, and never a DOT keyword or number, whatever the label."""
    names: dict[str, None] = {}
    for number, box in enumerate(view.boxes):
        name = word(box.cells[0].text) + _ID_ENDINGS.get(box.kind, "")
        usable = "_" in name and name[0].isalpha() and name not in names
        names[name if usable else f"_{number}_{name}"] = None
    return list(names)


def _word(text: str) -> str:
    return _NOT_IN_ID.sub("_", text).strip("_")
