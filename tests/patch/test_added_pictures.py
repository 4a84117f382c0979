"""Where Doxygen drew nothing, its pages tell whether we should, and in what form."""

import re
from pathlib import Path

import pytest

from tests.support.cli import run, snapshot, write
from tests.support.doxygen import NEW, VERSIONS, document, run_doxygen
from tests.support.pages import parse, words

needs_1_18 = pytest.mark.skipif(not Path(NEW).exists(), reason="no Doxygen 1.18")
CHAIN = {"top.h": ["shy.h"], "shy.h": ["core.h", "<vector>"], "core.h": ["base.h"], "base.h": []}


def marked(folder, includes, commands, **options):
    """Runs Doxygen 1.18 on headers whose comments hold {name: command}."""
    for name, others in includes.items():
        lines = "".join(f"#include {other}\n" if "<" in other else f'#include "{other}"\n' for other in others)
        write(folder / "sources", {name: f"/** @file\n{commands.get(name, '')} */\n{lines}"})
    return run_doxygen(folder, NEW, folder / "sources", **options)


def pictures(html, name):
    return parse(html / name.replace(".h", "_8h.html")).xpath("//figure//svg/@aria-label")


@needs_1_18
@pytest.mark.parametrize("image", ["png", "svg"])
def test_a_hidden_graph_stays_hidden(tmp_path, image):
    commands = {"shy.h": r"\hideincludegraph", "core.h": r"\hideincludedbygraph"}
    html = marked(tmp_path, CHAIN, commands, DOT_IMAGE_FORMAT=image)
    for flags in ([], ["--prune"], []):
        assert "Left out  2 pictures" in run("patch", html, *flags).stdout
        assert pictures(html, "shy.h") == ["What includes shy.h"]
        assert pictures(html, "core.h") == ["What core.h includes"]


@needs_1_18
def test_a_graph_refused_for_its_size_is_added_even_if_its_files_are_excluded(tmp_path):
    includes = {"hub.h": ["a.h", "b.h", "<vector>"], "a.h": ["b.h", "<map>"], "b.h": ["<map>"]}
    html = marked(tmp_path, includes, {}, DOT_GRAPH_MAX_NODES=3)
    assert not (html / "hub_8h__incl.png").exists()
    write(".", {"less.toml": 'exclude = "b.h"'})
    run("patch", html, "-c", "less.toml")
    assert pictures(html, "hub.h") == ["What hub.h includes"]


@needs_1_18
@pytest.mark.parametrize("commands", [{}, {"top.h": r"\includegraph"}])
def test_with_one_direction_switched_off_all_its_pictures_are_added(tmp_path, commands):
    html = marked(tmp_path, CHAIN, commands, INCLUDE_GRAPH="NO")
    run("patch", html)
    assert pictures(html, "shy.h") == ["What shy.h includes", "What includes shy.h"]


def test_a_graph_that_doxygen_finds_empty_is_added(tmp_path):
    write(tmp_path / "sources", {"user.cpp": '#include "top.h"\n'})
    html = document(tmp_path, CHAIN, GENERATE_XML="YES")
    assert not (html / "top_8h__dep__incl.png").exists()
    run("patch", tmp_path)
    assert "What includes top.h" in pictures(html, "top.h")


def test_a_heading_is_in_the_sites_language(tmp_path):
    html = run_doxygen(tmp_path, DOT_GRAPH_MAX_NODES=3, OUTPUT_LANGUAGE="German")
    assert not (html / "Kiln_8h__incl.png").exists()
    run("patch", html)
    assert re.fullmatch(r"Include-Abh.* Kiln\.h:", words(html / "Kiln_8h.html", "(//div[@class='dynheader'])[1]"))


def test_a_name_in_a_heading_stays_text(tmp_path):
    html = document(tmp_path, {"a&<b>.h": ["c.h"], "c.h": []}, HAVE_DOT="NO")
    run("patch", html)
    (page,) = html.glob("a*b_4_8h.html")
    assert words(page, "//div[@class='dynheader']") == "What a&<b>.h includes:"


@pytest.mark.parametrize("program", VERSIONS)
def test_sections_fold_only_while_doxygens_own_would(tmp_path, program):
    base = "/** @file */\n/** Base. */ class Base {};\n/** Derived. */ class Derived : Base {};\n"
    write(tmp_path / "sources", {"classes.h": base})
    for dynamic, folded in (("YES", 2), ("NO", 0)):
        html = document(tmp_path, CHAIN, program=program, HAVE_DOT="NO", HTML_DYNAMIC_SECTIONS=dynamic)
        run("patch", html)
        once = snapshot(html)
        assert len(set(parse(html / "shy_8h.html").xpath("//div[@class='dynheader closed']/@id"))) == folded
        run("patch", html)
        assert snapshot(html) == once
