"""Views of a class, call or group graph: the whole, then with shorter lines, then ever less of it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from generator.draw.layout import Drawing, Graphviz, fit_width, sideways_width
from generator.draw.view import CUT, Arrow, BoxKind, Cell, View, make_box
from generator.model.diagram import Diagram, DiagramKind, Entity
from generator.model.digraph import breadth_first

# In characters: where there is room, and where there is not.
_LONG_LINE, _SHORT_LINE = 34, 18
_BETWEEN_NAMES = re.compile(r"(?<=::)|(?<= )(?![ >])")
_BETWEEN_WORDS = re.compile(r"(?<=[^_]_)(?=[^_])|(?<=[a-z])(?=[A-Z])")
# Past this, Graphviz would take minutes.
_MOST_BOXES, _MOST_ARROWS = 400, 600
# A layout can come out wider than its estimate.
_SLACK = 0.93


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
    """The subject of each box is its entity's number. Every relation among those is drawn."""
    sideways = diagram.kind not in ("inheritance", "collaboration")
    return fit_width(_views(diagram, width), width, sideways, graphviz)


def _views(diagram: Diagram, width: float) -> Iterator[View]:
    neighbours = defaultdict(list)
    for relation in diagram.relations:
        neighbours[relation.tail].append(relation.head)
        neighbours[relation.head].append(relation.tail)
    order = _nearest_first(diagram, neighbours)[:_MOST_BOXES]
    if len(diagram.relations) <= _MOST_ARROWS:
        yield _view(diagram, [order[0], *sorted(order[1:])], neighbours, _LONG_LINE)
    whole = _view(diagram, order, neighbours, _SHORT_LINE)
    if len(whole.arrows) <= _MOST_ARROWS:
        yield whole
    shown = order
    while len(shown) > 1:
        width *= _SLACK
        if (fewer := [order[box] for box in _fitting(whole, width)]) != shown:
            yield _view(diagram, shown := fewer, neighbours, _SHORT_LINE)


def _fitting(whole: View, width: float) -> list[int]:
    """Takes each box in turn, if it is joined to one taken and leaves the picture narrow enough."""
    arrows_back = defaultdict(list)
    for arrow in whole.arrows:
        arrows_back[max(arrow.tail, arrow.head)].append(arrow)
    place, part = {0: 0}, View("", whole.boxes[:1], arrows_back[0], diagram=whole.diagram)
    for box in range(1, len(whole.boxes)):
        trial = place | {box: len(place)}
        new = [
            arrow._replace(tail=trial[arrow.tail], head=trial[arrow.head])
            for arrow in arrows_back[box]
            if arrow.tail in trial and arrow.head in trial
        ]
        if any(arrow.tail != arrow.head for arrow in new) and len(part.arrows) + len(new) <= _MOST_ARROWS:
            larger = replace(part, boxes=[*part.boxes, whole.boxes[box]], arrows=part.arrows + new)
            if sideways_width(larger) <= width:
                place, part = trial, larger
    return list(place)


def _nearest_first(diagram: Diagram, neighbours: dict[int, list[int]]) -> list[int]:
    """To the root. The hierarchy has none, and starts from its first class."""
    numbers = range(len(diagram.entities))
    root = next((number for number in numbers if diagram.entities[number].root), 0)
    joined = (number for number, _ in breadth_first(neighbours.__getitem__, [root]))
    return list(dict.fromkeys([*joined, *numbers]))


def _view(diagram: Diagram, shown: list[int], neighbours: dict[int, list[int]], longest_line: int) -> View:
    place = {number: at for at, number in enumerate(shown)}
    boxes = []
    for number in shown:
        entity, folded = diagram.entities[number], len({other for other in neighbours[number] if other not in place})
        *lines, last = _lines(entity.name, longest_line)
        marker = f" +{folded:,}" * bool(folded) + CUT * entity.cut
        cells = (*(Cell(line, str(number)) for line in lines), Cell(last, str(number), marker))
        boxes.append(structs.replace(make_box("file", cells), kind=_box_kind(entity)))
    backwards = diagram.kind != "call"
    arrows = []
    for relation in diagram.relations:
        if relation.tail in place and relation.head in place:
            tail, head = place[relation.tail], place[relation.head]
            names = (_lines(name, longest_line) for name in relation.labels)
            label = tuple("  " * bool(at) + line for lines in names for at, line in enumerate(lines))
            arrows.append(Arrow(*((head, tail) if backwards else (tail, head)), relation.kind, label=label))
    title, caption = _WORDING[diagram.kind]
    return View(f"{title} {diagram.entities[shown[0]].name}", boxes, arrows, backwards, caption, diagram.kind)


def _box_kind(entity: Entity) -> BoxKind:
    return "root" if entity.root else "undocumented" if entity.undocumented else "file"


def _lines(name: str, longest: int) -> list[str]:
    """Joined, they are the name again."""
    if len(name) <= longest:
        return [name]
    lines = [""]
    for part in _BETWEEN_NAMES.split(name):
        for word in _BETWEEN_WORDS.split(part) if len(part) > longest + 2 else [part]:
            if lines[-1] and len(lines[-1] + word) > longest:
                lines.append("")
            lines[-1] += word
    return lines
