"""Every figure, against the plainest way to compute it, on random graphs with cycles."""

import random
from itertools import pairwise, product

import pytest

from generator.analysis.chains import why
from generator.analysis.cuts import cuts, dropped_by_include, external_hotspots, hotspots
from generator.analysis.cycles import cycles, feedback_arc_set
from generator.model.bitset import members
from tests.support.graphs import indexed_of, random_project


def distances(edges, start):
    found, level, steps = {}, {start}, 0
    while level:
        found |= dict.fromkeys(level, steps)
        level, steps = {b for a, b in edges if a in level} - found.keys(), steps + 1
    return found


def reach(edges, start):
    return distances(edges, start).keys() - {start}


def pairs(edges):
    return {(a, b) for a in {a for a, _ in edges} for b in reach(edges, a)}


class Case:
    def __init__(self, seed):
        chance, project = random.Random(seed), random_project(seed, most_files=12)
        folders = ["", "p/", "p/q/", "r/"]
        path = {
            name: chance.choice(folders) + name.replace(".h", chance.choice([".h", ".h", ".c"])) for name in project
        }
        guess = lambda: "?" * (chance.random() < 0.2 * (seed % 2))  # noqa: E731
        self.indexed = indexed = indexed_of(
            {path[name]: [path.get(other, other) + guess() for other in others] for name, others in project.items()}
        )
        self.every = {(a, b) for a, b in indexed.includes if a != b}
        self.edges = {(a, b) for a, b in self.every if b in indexed.project}
        self.proved = self.edges - indexed.likely


@pytest.fixture(scope="module")
def cases():
    return [Case(seed) for seed in range(120)]


def test_reach(cases):
    for case in cases:
        indexed = case.indexed
        sources = {node for node in indexed.project if indexed.files[node].name.endswith(".c")}
        for spot in hotspots(indexed) + external_hotspots(indexed):
            dependants = {a for a, b in pairs(case.every) if b == spot.node}
            assert spot.includes[:2] == (len(reach(case.edges, spot.node)), len(reach(case.proved, spot.node)))
            assert spot.dependants.total == len(dependants)
            assert (spot.sources and spot.sources.total) == (len(dependants & sources) if sources else None)


def test_cuts(cases):
    for case in cases:
        found = cuts(case.indexed)
        assert {cut.edge for cut in found} == case.edges
        for cut in found:
            lost = pairs(case.edges) - pairs(case.edges - {cut.edge})
            assert (cut.pairs, cut.affected) == (len(lost), len({a for a, _ in lost}))
            includer, included = cut.edge
            assert cut.dropped == sum(a == includer for a, _ in lost)
            assert set(members(dropped_by_include(case.indexed, includer)[included])) == {
                b for a, b in lost if a == includer
            }


def test_why(cases):
    for case in cases:
        indexed = case.indexed
        for start, goal in product(indexed.project, range(len(indexed.files))):
            if start == goal:
                continue
            answer = why(indexed, start, goal)
            onwards = {(a, b) for a, b in case.every if a != start}
            lengths = {b: distances(onwards, b).get(goal) for a, b in case.every if a == start}
            assert {chain[1]: len(chain) - 2 for chain in answer.by_direct_include} == {
                first: length for first, length in lengths.items() if length is not None
            }
            for chain in answer.by_direct_include:
                assert set(pairwise(chain)) <= case.every and (chain[0], chain[-1]) == (start, goal)
            if answer.by_direct_include:
                assert len(answer.by_direct_include[0]) - 1 == distances(case.every, start)[goal]
                assert set(answer.unavoidable) == {e for e in case.every if goal not in reach(case.every - {e}, start)}
            assert answer.certain == (goal in reach(case.every - indexed.likely, start))


def test_cycles_and_what_breaks_them(cases):
    for case in cases:
        linked = pairs(case.proved)
        true = {
            frozenset({a} | {c for x, c in linked if x == a and (c, a) in linked})
            for a, b in linked
            if (b, a) in linked
        }
        found = cycles(case.indexed)
        assert {frozenset(cycle.files) for cycle in found} == true
        for cycle in found:
            left = set(cycle.edges) - set(feedback_arc_set(cycle))
            assert not any(a in reach(left, b) for a, b in left)
            assert all(a in reach(left, b) for a, b in feedback_arc_set(cycle))  # none is needless
    assert sum(bool(cycles(case.indexed)) for case in cases) > 20


def test_leaving_out_implied_includes_keeps_all_reach(cases):
    for case in cases:
        for traversal in (case.indexed.down, case.indexed.up):
            kept = {
                traversal.edge(tail, head)
                for tail in case.indexed.project
                for head in traversal.transitive_reduction[tail]
            }
            assert pairs(kept) == pairs(case.edges)
            assert pairs(kept & case.proved) == pairs(case.proved)
            if case.edges == case.proved and not cycles(case.indexed):
                assert kept == {(a, b) for a, b in case.edges if b not in reach(case.edges - {(a, b)}, a)}
