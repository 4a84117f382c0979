"""A map reads the same however it was saved."""

import re

import pytest

from tests.support.cli import edges, file_named, load, load_cleanly, write
from tests.support.drawn_maps import draw_maps

PROJECT = {"top.h": ["mid.h", "<vector>"], "mid.h": ["low.h", "side.h"], "low.h": [], "side.h": ["low.h"]}
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "one line": lambda text: text.replace("\n", ""),
    "upper case": lambda text: re.sub(r"</?\w+| \w+=", lambda match: match[0].upper(), text),
    "single quotes": lambda text: text.replace('"', "'"),
    "wrapped tags": lambda text: text.replace('" ', '"\n  '),
    "fence": lambda text: f"The `<map>` tag:\n```html\n{text}```\n",
    "title": lambda text: f"Saved from the manual\n\n{text}",
    "line numbers": lambda text: "".join(f"{n}\t{line}" for n, line in enumerate(text.splitlines(keepends=True), 1)),
    "blame": lambda text: "".join(f"A <a@b.example> | it's {line.strip()} |\n" for line in text.splitlines()),
    "no alt": lambda text: text.replace(' alt=""', ""),
}


@pytest.fixture(scope="module")
def maps():
    return draw_maps(PROJECT)


@pytest.fixture
def clean(maps):
    graph = load_cleanly(write("clean", maps))
    assert edges(graph) == {("top.h", "mid.h"), ("mid.h", "low.h"), ("mid.h", "side.h"), ("side.h", "low.h")}
    return graph


@pytest.mark.parametrize("how", SAVED_AS)
def test_gives_the_same_graph(maps, clean, how):
    assert load_cleanly(write("saved", {name: SAVED_AS[how](text) for name, text in maps.items()})) == clean


def test_several_maps_in_one_file(maps, clean):
    titled = "\n".join(f"html/{name}\n{text}" for name, text in maps.items())
    assert load_cleanly(write("titled", {"all.txt": titled})) == clean
    assert load_cleanly(write("bare", {"all.txt": "".join(maps.values())})) == clean


def test_a_second_download_of_a_map_changes_nothing(maps, clean):
    assert load_cleanly(write("twice", maps | {"mid_8h__incl (1).map": maps["mid_8h__incl.map"]})) == clean


def test_other_kinds_of_map_are_passed_over(maps, clean):
    other = (
        '<map id="Oven" name="Oven">\n<area shape="rect" id="node1" coords="1,1,9,9"/>\n'
        '<area shape="rect" id="node2" href="$classPot.html" coords="1,80,9,99"/></map>'
    )
    extras = {"classOven__coll__graph.map": other, "saved.txt": other, "a_8h_a1f_cgraph.map": "", "app.js.map": "{}"}
    assert load_cleanly(write("mixed", maps | extras)) == clean


def test_another_encoding_is_named_as_the_cause(maps):
    latin = maps["top_8h__incl.map"].replace('title=" "', 'title="Café"').encode("latin-1")
    graph, (warning,) = load(write("latin", maps | {"top_8h__incl.map": latin}))
    assert "top_8h__incl.map" in warning and "not saved as UTF-8" in warning
    assert ("top.h", "mid.h") in edges(graph)


def test_maps_of_doxygen_1_5_have_no_wrapper_root_or_ids():
    def old(*names):
        return "".join(
            f'<area shape="rect" href="${n}_8h.html" title="x/{n}.h" alt="" coords="5,5,9,9">\n' for n in names
        )

    maps = {"a_8h__incl.map": old("b", "c"), "b_8h__incl.map": old("c"), "c_8h__dep__incl.map": old("b", "a")}
    graph = load_cleanly(write("old", maps))
    assert edges(graph, likely=True) == edges(graph) == {("a.h", "b.h"), ("b.h", "c.h")}
    assert not file_named(graph, "a.h").complete  # it may include c.h too
    assert file_named(graph, "b.h").brief is None


def test_maps_of_doxygen_1_8_2_lack_the_root_and_unlinked_boxes(maps, clean):
    linked_only = {name: re.sub(r"<area(?![^>]*href)[^>]*>", "", text) for name, text in maps.items()}
    assert edges(load_cleanly(write("old", linked_only))) == edges(clean)
