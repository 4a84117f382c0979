"""Nothing that is called proved or complete may be false. PROJECTS=2000 runs for minutes."""

import os
import random

import pytest

from generator.analysis.indexed import IndexedGraph
from tests.support.cli import edges, load_cleanly, write
from tests.support.drawn_maps import draw_maps
from tests.support.graphs import indexed_of, random_project

PROJECTS = int(os.environ.get("PROJECTS", "70"))


def check(project, maps, folder):
    """Returns how many true includes were proved, and how many there are."""
    true = {(a, b) for a, others in project.items() for b in others if b != a and b[0] != "<"}
    if not maps:
        return 0, 0
    graph = load_cleanly(write(folder, maps))
    found = edges(graph)
    assert found <= true, folder
    indexed, truth = IndexedGraph(graph), indexed_of(project)
    for node, file in enumerate(indexed.files):
        if file.complete:
            assert {pair for pair in true if pair[0] == file.name} <= found, (folder, file.name)
        if file.dependants_complete:
            assert {pair for pair in true if pair[1] == file.name} <= found, (folder, file.name)
        assert file.unnamed <= sum(other[0] == "<" for other in project[file.name]), folder
        assert indexed.down.count(node).sure <= truth.down.count(truth.number[file.name]).total, folder
    return len(found), len(true)


@pytest.mark.parametrize("bundled", [False, True], ids=["system dot", "bundled Graphviz"])
@pytest.mark.parametrize("truncated", [False, True], ids=["whole", "truncated"])
def test_no_deduced_include_is_false(truncated, bundled):
    totals = []
    for seed in range(PROJECTS):
        project = random_project(f"{seed} {truncated} {bundled}", most_files=18)
        limit = random.Random(seed).randint(4, 10) if truncated else 50
        totals.append(check(project, draw_maps(project, limit, bundled=bundled), f"seed-{seed}"))
    proved, true = map(sum, zip(*totals, strict=True))
    assert proved > 0.75 * true


def test_a_few_loose_maps_prove_nothing_false_where_there_is_no_cycle():
    for seed in range(PROJECTS):
        project = random_project(seed, most_files=25, cycles=False)
        maps = list(draw_maps(project).items())
        check(project, dict(random.Random(seed).sample(maps, min(3, len(maps)))), f"seed-{seed}")
