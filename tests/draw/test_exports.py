import subprocess
from pathlib import Path

import pytest
from lxml import etree

from tests.support.cli import COMMAND, run
from tests.support.graphs import saved


@pytest.fixture(autouse=True)
def _project():
    saved("input/graph.json", {"top.h": ["a.h", "<map>"], "a.h": ["b.h", "c.h"], "b.h": ["c.h?"]})


def arrows(*arguments):
    return [line.strip() for line in run("graph", *arguments).stdout.splitlines() if "->" in line]


def test_dot_is_tidy_and_follows_the_flags():
    likely = "b_h -> c_h [style=dashed tooltip=likely]"
    assert arrows("top.h") == ["top_h -> a_h", "a_h -> b_h", "a_h -> c_h", likely]
    assert arrows("top.h", "--depth", "1") == ["top_h -> a_h"]
    assert arrows("top.h", "--depth", "1", "--full") == ["top_h -> a_h", "top_h -> _2_map"]
    assert arrows("b.h", "--included-by") == ["a_h -> b_h", "top_h -> a_h"]
    assert arrows("c.h") == []


def test_svg_stands_alone_and_its_links_leave_a_frame():
    run("graph", "top.h", "-o", "top.svg")
    svg = etree.parse("top.svg")
    assert [link.get("target") for link in svg.iter("{*}a")] == ["_top"] * 4
    assert ".im-svg" in svg.findtext("{*}style")


def test_png_needs_no_system_graphviz_and_prints_no_font_warnings():
    done = subprocess.run([COMMAND, "graph", "top.h", "-T", "png"], capture_output=True, env={"PATH": ""}, check=True)
    assert (done.stdout[:4], done.stderr) == (b"\x89PNG", b"")


def test_mermaid():
    run("graph", "top.h", "--full", "-o", "top.mmd")
    text = Path("top.mmd").read_text()
    assert text.startswith("flowchart TB") and "-.->" in text and '["#60;map#62;"]' in text
