"""Every kind of view, held to the graph: a box with no arrow out and no mark leads nowhere, and each +N is right."""

import json
import random

import pytest

from generator.analysis.architecture import Architecture
from generator.analysis.cycles import cycles
from generator.analysis.diff import diff
from generator.analysis.indexed import IndexedGraph
from generator.draw.file_views import file_views, full_view
from generator.draw.level_views import level_views, subject_of
from generator.draw.overviews import change_views, cycle_views
from generator.model.graph_json import from_json
from tests.support.graphs import graph_json, indexed_of


def project_of(seed):
    chance = random.Random(seed)
    names = [f"d{chance.randrange(12)}/e{chance.randrange(2)}/f{number}.h" for number in range(chance.randint(8, 150))]
    uphill = chance.choice([0, 0, 0.05])
    return {
        name: [
            other + "?" * (chance.random() < 0.03)
            for other in chance.sample(names, min(len(names), chance.choice([0, 2, 4, 6, 60])))
            if other != name and (names.index(other) > at or chance.random() < uphill)
        ]
        for at, name in enumerate(names)
    }


def reached(following, starts):
    found, queue = set(), list(starts)
    for node in queue:
        queue += [head for head in following[node] if head not in found]
        found.update(following[node])
    return found


def check(view, traversal, files_of=None, *, has_every_arrow=False):
    number = traversal.indexed.number

    def units(box):
        if files_of:
            return [(files_of[box.cells[0].subject], box.cells[-1].marker)]
        if box.members:
            return [(set(map(number.get, box.members)), box.cells[-1].marker)]
        return [({number[cell.subject]}, cell.marker) for cell in box.cells if cell.subject in number]

    shown = {node for box in view.boxes for nodes, _ in units(box) for node in nodes}
    tails = {arrow.tail for arrow in view.arrows if arrow.kind != "removed"}
    counted = set()
    for place, box in enumerate(view.boxes):
        for nodes, marker in units(box):
            beyond = reached(traversal.next, nodes) - nodes
            if "+" in marker:
                assert int(marker.replace(",", "")) == len(
                    beyond - shown if has_every_arrow else beyond - shown or beyond
                )
                counted |= beyond
            else:
                assert place in tails or not beyond
    return shown | counted


@pytest.mark.parametrize("seed", range(12))
def test_the_views_of_files(seed):
    indexed = indexed_of(project_of(seed))
    for traversal in (indexed.down, indexed.up):
        for root in filter(traversal.next.__getitem__, indexed.project[::4]):
            views = [*file_views(traversal, root), *file_views(traversal, root, 2), full_view(traversal, root, 1)]
            for view in views:
                assert check(view, traversal, has_every_arrow=True) >= reached(traversal.next, [root])


@pytest.mark.parametrize("seed", range(12))
def test_the_views_of_directories_cycles_and_changes(seed):
    project = project_of(seed)
    indexed = indexed_of(project)
    architecture = Architecture(indexed)
    for level in (
        architecture.overview,
        architecture.at_depth(2),
        *map(architecture.around, list(architecture.tree)[1:6]),
    ):
        for view in level_views(architecture, level, ""):
            check(view, indexed.down, {subject_of(part): set(part.files) for part in level.parts})
    for cycle in cycles(indexed):
        for view in cycle_views(indexed, cycle, cycle.edges[:1]):
            check(view, indexed.down)
    earlier = indexed_of({name: [*others[1:], *list(project)[-1:]] for name, others in project.items()})
    for view in change_views(indexed, diff(earlier, indexed)):
        check(view, indexed.down)


def test_a_file_that_may_include_more_has_a_question_mark():
    data = json.loads(graph_json({"top.h": ["cut.h", "if.h", "leaf.h"], "win.h": []}, incomplete=["cut.h"]))
    data["not_followed"] = [{"from": "if.h", "to": "win.h", "spelling": '"win.h"', "line": 1, "condition": "W"}]
    indexed = IndexedGraph(from_json(json.dumps(data)))
    view = next(file_views(indexed.down, indexed.number["top.h"]))
    assert [box.cells[0].text + box.cells[0].marker for box in view.boxes] == ["top.h", "cut.h ?", "if.h ?", "leaf.h"]
