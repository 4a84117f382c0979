"""A header that is named for the directory beside it is drawn with that directory."""

from pathlib import Path

import pytest

from generator.analysis.architecture import Architecture
from tests.support.cli import build, run, write
from tests.support.graphs import indexed_of, saved
from tests.support.pages import broken_links, parse, words

BOOST = {
    "boost/beast.hpp": ["boost/beast/http.hpp"],
    "boost/beast/http.hpp": ["boost/asio.hpp"],
    "boost/asio.hpp": ["boost/asio/socket.hpp", "boost/asio/timer.hpp"],
    "boost/asio/socket.hpp": ["boost/config.hpp"],
    "boost/asio/timer.hpp": ["boost/version.hpp"],
    "boost/config.hpp": ["boost/config/user.hpp"],
}


def umbrellas_of(project):
    architecture = Architecture(indexed_of(project))
    return {architecture.indexed.files[node].path: folder for node, folder in architecture.umbrellas.items()}


def test_umbrella_headers_close_no_loop():
    level = Architecture(indexed_of(BOOST)).overview
    arrows = {(level.parts[one.user].name, level.parts[one.used].name) for one in level.dependencies}
    assert arrows == {("boost/beast/", "boost/asio/"), ("boost/asio/", "boost/config/"), ("boost/asio/", "boost/*")}
    assert not level.in_loops


def test_a_real_loop_through_an_umbrella_header_still_shows():
    level = Architecture(indexed_of(BOOST | {"boost/asio/timer.hpp": ["boost/beast.hpp"]})).overview
    assert {level.parts[number].name for number in level.in_loops} == {"boost/asio/", "boost/beast/"}


def test_case_and_depth_do_not_matter():
    assert umbrellas_of({"Net.h": ["net/tcp/socket.h"]}) == {"Net.h": "net"}


@pytest.mark.parametrize(
    "project",
    [
        pytest.param({"net.c": ["net/socket.h"]}, id="a source"),
        pytest.param({"net.h": ["network/a.h"], "net/socket.h": ["net.h"]}, id="includes nothing from there"),
        pytest.param({"all.h": ["net/socket.h"]}, id="another name"),
        pytest.param({"api/net.h": ["net/socket.h"]}, id="not beside it"),
    ],
)
def test_what_is_no_umbrella(project):
    assert umbrellas_of(project) == {}


def test_its_includes_may_all_be_conditional():
    files = {
        "net.h": '#ifdef _WIN32\n#include "net/win.h"\n#endif\n',
        "net/win.h": "",
        "app/a.c": '#include "../net.h"',
    }
    assert "1 file + net.h" in run("graph", "--architecture", "-i", write("code", files)).stdout


def test_a_box_counts_its_umbrella_apart_so_that_it_agrees_with_the_page_that_it_opens():
    site = build(Path("site"), saved("in/graph.json", BOOST))
    boxes = {box.get("href"): box.xpath("text/text()") for box in parse(site / "index.html").xpath("//figure//a[rect]")}
    assert boxes["dirs/boost/asio.html"] == ["boost/asio/", "2 files + asio.hpp"]
    brief = words(site / "dirs/boost/asio.html", "//p[@class='brief']")
    assert brief.startswith("2 files.")
    assert "asio.hpp" in brief

    (loose,) = (href for href, texts in boxes.items() if texts == ["boost/*", "1 file"])
    page, _, anchor = loose.partition("#")
    assert parse(site / page).get_element_by_id(anchor).xpath(".//li/a/text()") == ["version.hpp"]
    assert broken_links(site) == []
