from tests.support.cli import edges, load, load_cleanly, write
from tests.support.drawn_maps import draw_maps

CHAIN = {"a.h": ["b.h"], "b.h": ["c.h"], "c.h": []}


def test_direction_comes_from_the_name_in_the_text():
    text = "docs/c_8h__dep__incl.map\n" + draw_maps(CHAIN)["c_8h__dep__incl.map"]
    assert edges(load_cleanly(write("in", {"saved.txt": text})), likely=True) == {("a.h", "b.h"), ("b.h", "c.h")}


def test_direction_comes_from_what_fits_the_other_maps():
    maps = draw_maps(CHAIN)
    graph = load_cleanly(write("in", {"a_8h__incl.map": maps["a_8h__incl.map"], "x.txt": maps["c_8h__dep__incl.map"]}))
    assert edges(graph, likely=True) == {("a.h", "b.h"), ("b.h", "c.h")}


def test_an_unlinked_box_or_a_source_file_means_includes():
    unlinked = draw_maps({"a.h": ["b.h", "<map>"], "b.h": []})["a_8h__incl.map"]
    source = draw_maps({"m.cpp": ["b.h"], "b.h": []})["m_8cpp__incl.map"]
    assert edges(load_cleanly(write("one", {"x.txt": unlinked}))) == {("a.h", "b.h")}
    assert edges(load_cleanly(write("two", {"x.txt": source}))) == {("m.cpp", "b.h")}


def test_an_assumed_direction_is_a_warning():
    _, (warning,) = load(write("in", {"x.txt": draw_maps(CHAIN)["b_8h__incl.map"]}))
    assert "x.txt: assumed" in warning


def test_namesakes_stay_apart():
    project = {"m.cpp": ["one/util.h"], "one/util.h": ["x.h", "<map>"], "two/util.h": ["y.h", "<map>"]}
    maps = [text for name, text in draw_maps(project).items() if "__dep" not in name]
    graph = load_cleanly(write("in", {f"{number}.txt": text for number, text in enumerate(maps)}))
    assert {include[:2] for include in graph.includes} == {
        ("m_8cpp", "one_2util_8h"),
        ("one_2util_8h", "x_8h"),
        ("two_2util_8h", "y_8h"),
    }
