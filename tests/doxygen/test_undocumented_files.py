"""A page leaves undocumented files unlinked, and only a listing or a picture tells their includes."""

import pytest

from tests.support.cli import edges, file_named, load, load_cleanly, write
from tests.support.doxygen import run_doxygen

DOCUMENTED = "/** @file */\n"
PICTURES = {"no dot": {"HAVE_DOT": "NO"}, "png": {}, "svg": {"DOT_IMAGE_FORMAT": "svg"}}


def html_of(files, **options):
    return run_doxygen("out", sources=write("sources", files), **options)


@pytest.mark.parametrize("pictures", PICTURES)
def test_a_system_header_is_not_taken_for_its_namesake(pictures):
    system = "#include <sys/socket.h>\n"
    files = {"socket.h": '#include "net.h"\n', "net.h": DOCUMENTED + system, "io.h": system}
    graph = load_cleanly(
        html_of(files | {"top.h": DOCUMENTED + '#include "socket.h"\n' + system}, **PICTURES[pictures])
    )
    assert edges(graph, likely=True) == {("socket.h", "net.h"), ("top.h", "socket.h")}
    assert sum(include.included == "<sys/socket.h>" for include in graph.includes) == 3


@pytest.mark.parametrize("pictures", PICTURES)
def test_a_spelling_longer_than_the_stripped_path(pictures):
    files = {
        "lib/a.h": DOCUMENTED + "#include <lib/b.h>\n#include <lib/u.h>\n",
        "lib/b.h": DOCUMENTED,
        "lib/u.h": "int u;",
    }
    graph = load_cleanly(html_of(files, STRIP_FROM_PATH="lib", INCLUDE_PATH=".", **PICTURES[pictures]))
    assert edges(graph) == {("a.h", "b.h"), ("a.h", "u.h")}


@pytest.mark.parametrize("pictures", PICTURES)
def test_only_a_picture_can_choose_between_namesakes(pictures):
    files = {"a.h": DOCUMENTED + '#include "u.h"\n', "one/u.h": "int one;", "two/u.h": "int two;"}
    graph = load_cleanly(html_of(files, INCLUDE_PATH="two", **PICTURES[pictures]))
    drawn = pictures != "no dot"
    assert [include.included for include in graph.includes] == ["two_2u_8h"] * drawn
    assert file_named(graph, "a.h").complete == drawn


def test_branches_in_a_listing():
    files = {
        "fallback.h": '#include "a.h"\n#ifndef HAVE_X\n#define HAVE_X\n#include "b.h"\n#endif\n',
        "either.h": '#if 0 // old\n#include "a.h"\n#include "b.h"\n#else\n#include "b.h"\n#endif\n',
    }
    graph = load_cleanly(html_of(files | {"a.h": "int a;", "b.h": "int b;"}, HAVE_DOT="NO"))
    assert {(*include.ends, include.line) for include in graph.includes} == {
        ("fallback_8h", "a_8h", 1),
        ("either_8h", "b_8h", 5),
    }
    assert file_named(graph, "either.h").complete and not file_named(graph, "fallback.h").complete


def test_stale_xml_is_noticed_from_a_listing():
    html_of({"u.h": '#include "a.h"\n', "a.h": DOCUMENTED, "b.h": DOCUMENTED}, GENERATE_XML="YES", HAVE_DOT="NO")
    _, (warning,) = load(html_of({"u.h": '#include "b.h"\n'}, HAVE_DOT="NO").parent)
    assert "u_8h_source.html: it and the XML disagree" in warning


def test_pages_with_neither_lists_nor_pictures_name_the_setting():
    html = html_of({"a.h": DOCUMENTED + "#include <map>\n"}, HAVE_DOT="NO", SHOW_INCLUDE_FILES="NO")
    assert "SHOW_INCLUDE_FILES=YES" in load(html)[1][0]
