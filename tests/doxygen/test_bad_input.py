import json
import os
from pathlib import Path

import pytest

from generator.files import BOX_LIMIT, PICTURE_LIMIT
from tests.support.cli import edges, load, load_cleanly, run, write
from tests.support.drawn_maps import draw_maps
from tests.support.graphs import graph_json

GOOD = {
    "a_8h__incl.map": '<map id="a.h" name="a.h">\n<area shape="rect" id="node1" coords="5,5,50,32"/>\n'
    '<area shape="rect" id="node2" href="$b_8h.html" coords="5,80,50,107"/>\n</map>\n'
}
MAP = GOOD["a_8h__incl.map"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        (b"\x89PNG\x00\xff", "no <map> or <area> tags"),
        (MAP[:-20], "cut off"),
        (MAP.replace("5,80,50,107", "5,eighty"), "not four numbers"),
        (MAP.replace("node2", "node1"), "same id"),
        (MAP.replace("node2", "node3"), "node2 is missing"),
        (MAP.replace('32"/>', '32"'), "<area> tags is broken"),
        (MAP.partition("\n")[2], "<map> tag is missing"),
        ('<map id="z.h">lost</map>', "no boxes"),
        (MAP.replace("</map>", '<area shape="poly" id="edge1_Node1_Node7"/></map>'), "box 7"),
        pytest.param(MAP.replace("</map>", "<area/>" * BOX_LIMIT + "</map>"), "limit of 10,000", id="boxes"),
        pytest.param(" " * (PICTURE_LIMIT + 1), "limit of 16 MB", id="size"),
    ],
)
def test_an_unreadable_map_is_a_warning_and_the_rest_is_read(content, cause):
    graph, (warning,) = load(write("maps", GOOD | {"z_8h__incl.map": content}))
    assert "z_8h__incl.map" in warning and cause in warning
    assert edges(graph) == {("a.h", "b.h")}


@pytest.mark.parametrize("wrapper", ['<map id="{}" name="{}">\n{}</map>\n', "{2}"], ids=["1.8.11", "1.5"])
def test_an_empty_map_of_old_doxygen_is_no_fault(wrapper):
    box = '<area shape="rect" id="node2" href="$b_8h.html" coords="5,80,50,107"/>\n'
    maps = {"a_8h__incl.map": wrapper.format("a.h", "a.h", box), "b_8h__incl.map": wrapper.format("b.h", "b.h", "")}
    assert edges(load_cleanly(write("maps", maps))) == {("a.h", "b.h")}


def test_strict_builds_the_site_and_then_fails():
    write("maps", GOOD | {"z_8h__incl.map": ""})
    assert "z_8h__incl.map" in run("build", "maps").stderr
    assert "z_8h__incl.map" in run("build", "maps", "--strict", status=1).stderr
    assert Path("site/files/a.h.html").exists()


def test_nothing_usable_names_what_was_tried_and_what_to_supply():
    write("input", {"notes.txt": "hello"})
    message = run("build", status=2).stderr
    assert "notes.txt" in message and "*__incl.map" in message
    assert "nowhere does not exist" in run("build", "nowhere", status=2).stderr
    assert not Path("site").exists()


def test_dangling_and_looping_links_do_no_harm():
    write("outside", draw_maps({"x.h": ["y.h"], "y.h": []}))
    folder = write("maps", GOOD)
    for name, target in {"gone__incl.map": "nowhere", "self": "self", "here": ".", "up": ".."}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe__incl.map")
    assert edges(load_cleanly(folder)) == {("a.h", "b.h")}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.update(format=2), "format 2"),
        (lambda data: data.pop("format"), 'no "format"'),
        (lambda data: data.update(files=3), "Expected `array`, got `int` - at `$.files`"),
        (lambda data: data["files"][0].update(name=7), "$.files[0].name"),
        (lambda data: data["files"].append(data["files"][0]), "two files"),
        (lambda data: data["includes"][0].update(to="ghost"), "ghost"),
        (lambda data: data["includes"][0].update(evidence="sure"), "$.includes[0].evidence"),
        (lambda data: data["includes"][0].update(line=True), "$.includes[0].line"),
        (lambda data: data["files"][0].update(path="b.h"), 'two files have the path "b.h"'),
        (lambda data: data["files"][0].update(path="a\0.h"), "has a NUL"),
        (lambda data: data.update(uses=[{"from": "a.h", "to": "ghost"}]), 'a use names "ghost"'),
    ],
)
def test_a_bad_graph_json_is_refused_with_its_cause(damage, cause):
    data = json.loads(graph_json({"a.h": ["b.h"]}))
    damage(data)
    write(".", {"graph.json": json.dumps(data)})
    assert cause in run("build", "graph.json", status=2).stderr


def test_a_deeply_nested_graph_json():
    write(".", {"graph.json": '{"format": 1, "x": ' + "[" * 200_000})
    assert "nested too deeply" in run("build", "graph.json", status=2).stderr


@pytest.mark.parametrize("order", [("likely", "stated"), ("stated", "likely")])
def test_an_include_listed_twice_keeps_its_strongest_evidence(order):
    files = [{"id": name, "name": name} for name in "ab"]
    includes = [{"from": "a", "to": "b", "evidence": evidence} for evidence in order]
    graph = load_cleanly(write("in", {"graph.json": json.dumps({"format": 1, "files": files, "includes": includes})}))
    assert [include.evidence for include in graph.includes] == ["stated"]
    assert [gap.reason for gap in graph.by_id["a"].gaps] == ["unstated"]


def test_a_chain_5000_deep_is_read_from_one_map():
    boxes = "".join(
        f'<area id="node{n}" href="$f{n}_8h.html" coords="5,{75 * n},50,{75 * n + 27}"/>' for n in range(2, 5001)
    )
    text = f'<map id="f1.h"><area id="node1" coords="5,5,50,32"/>{boxes}</map>'
    graph = load_cleanly(write("maps", {"f1_8h__incl.map": text}))
    assert edges(graph, likely=True) == {(f"f{n}.h", f"f{n + 1}.h") for n in range(1, 5000)}


def test_a_file_name_that_is_not_utf_8():
    write("input", {os.fsdecode(b"caf\xe9_8h__incl.map"): MAP.replace("a.h", "café.h")})
    run("build")
    assert edges(load_cleanly("site")) == {("café.h", "b.h")}


def test_a_control_character_in_a_maps_label():
    graph = load_cleanly(write("maps", {"saved.txt": MAP.replace("a.h", "a&#10;.cpp")}))
    assert edges(graph) == {("a\ufffd.cpp", "b.h")}
    assert all(file.id.isprintable() for file in graph.files)
