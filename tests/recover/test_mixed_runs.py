"""Stale maps, copies, other versions and other projects never blend in silently."""

import shutil
from pathlib import Path

from tests.support.cli import edges, load, load_cleanly, run, write
from tests.support.doxygen import RECORDED, document, maps_of
from tests.support.drawn_maps import draw_maps

BEFORE = {"a.h": ["b.h", "d.h"], "b.h": ["c.h"], "c.h": [], "d.h": ["c.h"]}
AFTER = {"a.h": ["d.h"], "c.h": [], "d.h": ["c.h"]}


def test_the_maps_of_a_deleted_file_are_named_and_prove_nothing():
    graph, warnings = load(write("maps", draw_maps(BEFORE) | draw_maps(AFTER)))
    assert [Path(warning.partition(":")[0]).name for warning in warnings] == ["b_8h__dep__incl.map", "b_8h__incl.map"]
    assert edges(graph, likely=True) == {("a.h", "d.h"), ("d.h", "c.h")}


def test_the_file_index_tells_which_maps_are_stale(tmp_path):
    document(tmp_path, BEFORE)
    (tmp_path / "sources" / "b.h").unlink()
    graph, (warning,) = load(document(tmp_path, AFTER))
    assert "no longer lists" in warning and "b_8h__incl.map" in warning
    assert {file.name for file in graph.files} == set(AFTER)


def test_two_copies_of_a_site_are_read_once():
    for copy in ("both/html", "both/doxygen/html"):
        shutil.copytree(RECORDED, copy)
    graph, (warning,) = load("both")
    assert "second copy" in warning
    assert graph == load_cleanly(RECORDED)


def test_two_versions_are_refused(tmp_path):
    old, new = document(tmp_path / "old", BEFORE), document(tmp_path / "new", AFTER)
    assert "two versions" in run("build", old, new, status=2).stderr
    maps = maps_of(old, tmp_path / "old-maps"), maps_of(new, tmp_path / "new-maps")
    assert "two versions" in run("build", *maps, status=2).stderr


def test_xml_outranks_the_pages_of_another_version(tmp_path):
    html = document(tmp_path / "old", BEFORE, HAVE_DOT="NO")
    xml = document(tmp_path / "new", BEFORE | {"b.h": []}, HAVE_DOT="NO", GENERATE_XML="YES").with_name("xml")
    graph, (warning,) = load(html, xml)
    assert "b_8h.html" in warning and "XML" in warning
    assert ("b.h", "c.h") not in edges(graph)


def test_two_projects_are_a_warning():
    write("in/one", draw_maps(AFTER))
    write("in/two", draw_maps({"x.h": ["y.h"], "y.h": []}))
    assert "different projects" in load("in")[1][0]


def test_two_letter_case_styles_are_a_warning():
    maps = draw_maps({"Top.h": ["low.h"], "low.h": []})
    _, warnings = load(write("in", maps | {"_top_8h__incl.map": maps["Top_8h__incl.map"]}))
    assert "CASE_SENSE_NAMES" in warnings[0]
