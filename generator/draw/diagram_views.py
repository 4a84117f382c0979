"""Draws a class, call or group graph whole. Doxygen has cut it down already, so one that is too wide pans."""

import re
from typing import NamedTuple

from msgspec import structs

from generator.draw.layout import Drawing, Graphviz, fit_width
from generator.draw.view import CUT, Arrow, Box, BoxKind, Cell, View, make_box
from generator.model.diagram import Diagram, DiagramKind, Entity

# In characters: where there is room, and where there is not.
_LONG_LINE, _SHORT_LINE = 34, 18
_BETWEEN_NAMES = re.compile(r"(?<=::)|(?<= )(?![ >])")
_BETWEEN_WORDS = re.compile(r"(?<=[^_]_)(?=[^_])|(?<=[a-z])(?=[A-Z])")


class _Wording(NamedTuple):
    title: str
    caption: str


_WORDING: dict[DiagramKind, _Wording] = {
    "inheritance": _Wording("Inheritance of", "Arrows lead to base classes."),
    "collaboration": _Wording("Collaboration of", "Arrows lead to what a class is built from."),
    "call": _Wording("Calls from", "Arrows lead to what is called."),
    "caller": _Wording("Callers of", "Arrows lead to what is called."),
    "group": _Wording("Groups around", "Arrows lead to the wider group."),
    "hierarchy": _Wording("Class hierarchy of", "Arrows lead to base classes."),
}


def draw_diagram(diagram: Diagram, width: int, graphviz: Graphviz) -> Drawing:
    """Lays a diagram out.

    The subject of each box is its entity's number. Names are wrapped more tightly if that makes it fit.
    """
    views = (_view(diagram, longest_line) for longest_line in (_LONG_LINE, _SHORT_LINE))
    rather_sideways = diagram.kind not in ("inheritance", "collaboration")
    return fit_width(views, width, graphviz, rather_sideways=rather_sideways)


def _view(diagram: Diagram, longest_line: int) -> View:
    # The root comes first. The hierarchy has none, and is named for its first class.
    order = sorted(range(len(diagram.entities)), key=lambda number: not diagram.entities[number].root)
    box_of = {number: box for box, number in enumerate(order)}
    boxes = [_box(diagram.entities[number], str(number), longest_line) for number in order]
    backwards = diagram.kind != "call"
    arrows = []
    for relation in diagram.relations:
        tail, head = box_of[relation.tail], box_of[relation.head]
        if backwards:
            tail, head = head, tail
        arrows.append(Arrow(tail, head, relation.kind, label=_label(relation.labels, longest_line)))
    title, caption = _WORDING[diagram.kind]
    return View(f"{title} {diagram.entities[order[0]].name}", boxes, arrows, backwards, caption, diagram.kind)


def _box(entity: Entity, subject: str, longest_line: int) -> Box:
    *lines, last = _lines(entity.name, longest_line)
    cells = [Cell(line, subject) for line in lines]
    cells.append(Cell(last, subject, CUT if entity.cut else ""))
    # Sized as a plain box, since a root's width is rounded up.
    return structs.replace(make_box("file", tuple(cells)), kind=_box_kind(entity))


def _label(names: tuple[str, ...], longest_line: int) -> tuple[str, ...]:
    """The lines of an arrow's label. The further lines of a wrapped name are indented."""
    lines = []
    for name in names:
        first, *further = _lines(name, longest_line)
        lines.append(first)
        lines += [f"  {line}" for line in further]
    return tuple(lines)


def _box_kind(entity: Entity) -> BoxKind:
    if entity.root:
        return "root"
    return "undocumented" if entity.undocumented else "file"


def _lines(name: str, longest: int) -> list[str]:
    """A name, wrapped. Joined, they are the name again."""
    if len(name) <= longest:
        return [name]
    lines = [""]
    for part in _BETWEEN_NAMES.split(name):
        for word in _BETWEEN_WORDS.split(part) if len(part) > longest + 2 else [part]:
            if lines[-1] and len(lines[-1] + word) > longest:
                lines.append("")
            lines[-1] += word
    return lines
