"""Class and call graphs are drawn whole, and their labels can be read."""

import random

import pytest

from generator.draw.diagram_views import draw_diagram
from generator.model.diagram import Diagram, Entity, Relation
from tests.support.geometry import along, inside

NARROW = 600


def entities(count):
    return tuple(Entity(f"kiln::PartOfTheOven{number}", root=number == 0) for number in range(count))


@pytest.mark.parametrize("kind", ["collaboration", "call"])
@pytest.mark.parametrize("count", [13, 50, 450])
def test_every_box_and_arrow_is_drawn_however_narrow_the_page(graphviz, kind, count):
    chance = random.Random(count)
    relation_kind = "calls" if kind == "call" else "usage"
    relations = tuple(Relation(chance.randrange(head), head, relation_kind) for head in range(1, count))
    view, layout = draw_diagram(Diagram(kind, entities(count), relations), NARROW, graphviz)
    assert sorted(int(box.cells[0].subject) for box in view.boxes) == list(range(count))
    assert len(layout.paths) == len(relations)


@pytest.mark.parametrize("width", [NARROW, 1340])
@pytest.mark.parametrize("others", [1, 3, 6])
def test_no_arrow_crosses_the_label_of_a_loop(graphviz, width, others):
    loop = Relation(0, 0, "usage", ("next_in_the_list", "previous_in_the_list"))
    members = [Relation(0, head, "usage", (f"member{head}",)) for head in range(1, others + 1)]
    diagram = Diagram("collaboration", entities(others + 1), (loop, *members))
    view, layout = draw_diagram(diagram, width, graphviz)
    label = (*layout.labels[0], *view.arrows[0].label_size)
    for path in layout.paths[1:]:
        assert not any(inside(point, label, margin=-2) for point in along(path))
