import pytest

from tests.support.cli import ARMNN, answer, run, write
from tests.support.graphs import saved
from tests.support.rules import detailed

DIAMOND = {
    "top.h": ["l/util.h", "r/util.h"],
    "l/util.h": ["low.h"],
    "r/util.h": ["low.h"],
    "low.h": ["<boost/any.hpp>"],
}


@pytest.fixture(autouse=True)
def _diamond():
    saved("input/graph.json", DIAMOND)


def test_why_gives_one_chain_or_one_for_each_direct_include():
    assert answer("why", "top.h", "low.h", "--json")["paths"] == [["top.h", "l/util.h", "low.h"]]
    every = answer("why", "top.h", "boost/any.hpp", "--json", "--all")
    assert [path[1] for path in every["paths"]] == ["l/util.h", "r/util.h"]
    assert every["unavoidable"] == [{"from": "low.h", "to": "<boost/any.hpp>"}]


def test_why_gives_line_numbers(sample_html):
    assert (
        "include/kiln/Oven.h:6 includes include/kiln/Sensor.h"
        in run("why", "Oven.h", "raw_io.h", "-i", sample_html).stdout
    )


def test_no_chain_is_status_1_and_says_how_sure_it_is():
    assert "does not include" in run("why", "low.h", "top.h", status=1).stdout
    assert answer("why", "low.h", "top.h", "--json", status=1)["paths"] == []
    assert "none known" in run("why", "Types.hpp", "Layer.hpp", "-i", ARMNN, status=1).stdout


def test_a_maps_root_reaches_its_boxes_for_certain_by_a_likely_chain():
    found = answer("why", "ResizeLayer.cpp", "CastLayer.hpp", "-i", ARMNN, "--json")
    assert (found["certain"], found["likely"], found["proved_path"]) == (True, [True], None)
    assert "likely reaches" in run("why", "Graph.hpp", "CastLayer.hpp", "-i", ARMNN).stdout


def test_mistyped_and_ambiguous_names_get_suggestions():
    assert "Did you mean top.h" in run("why", "tpo.h", "low.h", status=2).stderr
    assert "l/util.h, r/util.h" in run("why", "top.h", "util.h", status=2).stderr


def test_hotspots():
    found = answer("hotspots", "--json")
    assert found["files"][0].items() >= {"id": "low.h", "includes_all": 0, "included_by_all": 3}.items()
    assert [(entry["id"], entry["included_by_all"]) for entry in found["externals"]] == [("<boost/any.hpp>", 4)]
    assert [entry["cut"] for entry in found["includes"]] == [1, 1, 1, 1]
    assert "headers only" in run("hotspots").stdout


def test_uncertain_cuts_stay_out_of_the_ranking():
    text = run("hotspots", "-i", ARMNN).stdout
    assert "at least" in text and "Includes by cut" not in text
    assert not any(entry["certain"] for entry in answer("hotspots", "-i", ARMNN, "--json")["includes"])


def test_a_no_admits_what_it_cannot_see():
    assert "what it includes is unknown" in run("why", "boost/any.hpp", "top.h", status=1).stdout
    assert "Maps do not name external headers" in run("why", "Layer.hpp", "vector", "-i", ARMNN, status=2).stderr
    write(".", {"includemap.toml": 'exclude = ["util.h", "typo"]'})
    result = run("why", "top.h", "low.h", status=1)
    assert "unless through an excluded file" in result.stdout and '"typo" matches no file' in result.stderr


def test_why_a_file_and_itself():
    saved("input/graph.json", {"a.h": ["b.h"], "b.h": ["a.h", "c.h"], "c.h": [], "self.h": ["self.h"]})
    assert answer("why", "a.h", "a.h", "--json")["paths"] == [["a.h", "b.h", "a.h"]]
    assert answer("why", "self.h", "self.h", "--json")["paths"] == [["self.h", "self.h"]]
    assert "c.h does not include itself" in run("why", "c.h", "c.h", status=1).stdout


def test_one_external_header_may_include_another():
    saved("input/graph.json", {"a.h": ["<vector>"], "b.h": ["<cstddef>"], "c.h": []})
    assert "through an external header" in run("why", "a.h", "cstddef", status=1).stdout
    found = answer("why", "a.h", "cstddef", "--json", status=1)
    assert (found["complete"], found["unseen_externals"]) == (False, ["<vector>"])
    assert answer("why", "a.h", "b.h", "--json", status=1)["complete"]
    assert answer("why", "c.h", "cstddef", "--json", status=1)["complete"]


def test_an_include_under_if_that_leads_elsewhere_leaves_a_no_certain():
    detailed("input/graph.json", {"a.h": [], "b.h": [], "c.h": []}, skipped=[("a.h", "b.h", "X")])
    assert answer("why", "a.h", "c.h", "--json", status=1)["complete"]
