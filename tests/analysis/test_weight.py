"""Lines and cuts, against the plainest way to compute them."""

import json
import random

import pytest

from generator.analysis.cuts import cuts, external_cuts
from generator.analysis.indexed import IndexedGraph, weights
from generator.model.graph_json import from_json
from generator.reports.hotspots import hotspots_text
from tests.support.graphs import graph_json, random_project


def weighed(includes, lines, changes=None, **options):
    data = json.loads(graph_json(includes, **options))
    for file in data["files"]:
        file |= {"lines": lines.get(file["id"])} | (changes or {}).get(file["id"], {})
    return IndexedGraph(from_json(json.dumps(data)))


def pairs(edges):
    found = set(edges)
    while more := {(a, d) for a, b in found for c, d in edges if b == c} - found:
        found |= more
    return {(a, b) for a, b in found if a != b}


def sparse_project(seed):
    """Chains and rings, with a few includes across and to the side."""
    chance = random.Random(seed)
    names = [f"f{number}.h" for number in range(chance.randint(2, 12))]
    project = {name: names[at + 1 : at + 2] for at, name in enumerate(names)}
    for name in [names[-1], *chance.sample(names, seed % 3)]:
        project[name] = sorted({*project[name], chance.choice(names)})
    for name in chance.sample(names, seed % len(names)) if seed % 2 else ():
        project[name].append(leaf := chance.choice(["base.h", f"own-{name}"]))
        project[leaf] = chance.sample(names, chance.random() < 0.2)
    return project


@pytest.mark.parametrize("make", [random_project, sparse_project])
def test_lines_and_cuts(make):
    for seed in range(150):
        chance, project = random.Random(seed), make(seed)
        indexed = weighed(project, {name: chance.randint(0, 5000) for name in project})
        lines = [file.lines for file in indexed.files]
        edges = {(a, b) for a, b in indexed.includes if b in indexed.project and a != b}
        linked = pairs(edges)
        for node in indexed.project:
            total = sum(lines[b] for a, b in linked if a == node)
            assert weights(indexed).pulled_in(node) == (total, total, True)
        found = cuts(indexed)
        for cut in found:
            lost = linked - pairs(edges - {cut.edge})
            assert (cut.pairs, cut.affected) == (len(lost), len({a for a, _ in lost}))
            assert cut.lines.total == sum(lines[b] for _, b in lost)
        assert [cut.lines.total for cut in found] == sorted((cut.lines.total for cut in found), reverse=True)
        outside = external_cuts(indexed)
        assert {cut.edge for cut in outside} == {(a, b) for a, b in indexed.includes if b in indexed.externals}
        for cut in outside:
            assert cut.spared == len(pairs(indexed.includes) - pairs(indexed.includes.keys() - {cut.edge}))


def pulled_in(indexed, name):
    lines = weights(indexed).pulled_in(indexed.number[name])
    return lines and str(lines)


def test_unknown_lines_are_not_taken_for_none():
    project = {"a.h": ["b.h"], "b.h": ["c.h"], "c.h": []}
    partly = weighed(project, {"a.h": 1, "b.h": 20})
    assert [pulled_in(partly, name) for name in project] == ["at least 20", None, "0"]
    assert [cut.lines and str(cut.lines) for cut in cuts(partly)] == ["at least 20", None]
    assert [pulled_in(weighed(project, {}), name) for name in project] == [None] * 3


def test_lines_behind_unknown_and_likely_includes():
    lines = {"a.h": 1, "b.h": 20, "c.h": 300}
    assert pulled_in(weighed({"a.h": ["b.h"], "c.h": []}, lines, incomplete=["b.h"]), "a.h") == "at least 20"
    assert pulled_in(weighed({"a.h": ["b.h", "c.h?"]}, lines), "a.h") == "at least 20 (likely 320)"


def test_files_are_ranked_by_the_lines_that_they_pull_in():
    project = {"wide.h": ["a.h", "b.h"], "deep.h": ["big.h"]}
    for lines, first in (({"a.h": 1, "b.h": 1, "big.h": 9}, "deep.h"), ({}, "wide.h")):
        text = list(hotspots_text(weighed(project, lines), 1))
        assert text[text.index("Pull in the most") + 2].endswith(first)


def certain(indexed, found=cuts):
    return {tuple(indexed.files[node].id for node in cut.edge) for cut in found(indexed) if cut.certain}


def test_a_cut_is_not_certain_if_dependants_may_be_missing():
    project = {"a.h": ["b.h"], "b.h": ["c.h", "<map>"], "x.h": ["y.h", "<map>"]}
    assert certain(weighed(project, {})) == {("a.h", "b.h"), ("b.h", "c.h"), ("x.h", "y.h")}
    doubted = weighed(project, {}, {"a.h": {"dependants_complete": False}})
    assert certain(doubted) == {("x.h", "y.h")}
    assert certain(doubted, external_cuts) == {("x.h", "<map>")}


def test_a_cut_is_not_certain_if_a_dependant_may_have_another_route():
    project = {"top.h": ["a.h", "other.h"], "a.h": ["b.h", "<map>"], "x.h": ["y.h", "<map>"]}
    known = {name: {"dependants_complete": True} for name in ("top.h", "a.h", "b.h", "other.h", "x.h", "y.h")}
    assert certain(weighed(project, {}, known, incomplete=["other.h"])) == {("x.h", "y.h")}
    assert certain(weighed(project | {"other.h": ["z.h?"]}, {})) == {("x.h", "y.h")}
    unnamed = weighed(project, {}, {"other.h": {"externals_complete": False}})
    assert ("a.h", "b.h") in certain(unnamed)
    assert certain(unnamed, external_cuts) == {("x.h", "<map>")}


def test_a_count_is_a_lower_bound_if_any_file_on_the_way_is_incomplete():
    indexed = weighed({"a.h": ["b.h"], "b.h": ["c.h"]}, {}, incomplete=["b.h"])
    assert [str(indexed.down.count(node)) for node in indexed.project] == ["at least 2", "at least 1", "0"]
