"""Names, paths and briefs stay text, and lead nowhere outside the site."""

import json
import subprocess
from pathlib import Path

import pytest
from lxml import etree

from tests.support.cli import build, run, write
from tests.support.graphs import ODD_BRIEF, ODD_NAMES, odd_project
from tests.support.pages import broken_links, parse


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    write(folder, {"graph.json": odd_project()})
    built = build(folder / "deep" / "down" / "site", folder / "graph.json")
    assert {path for path in folder.rglob("*") if path.is_file() and not path.is_relative_to(built)} == {
        folder / "graph.json"
    }
    return built


def test_every_file_has_its_own_page_with_its_name_as_text(site):
    files = json.loads((site / "graph.json").read_bytes())["files"]
    assert len({file["page"].lower() for file in files}) == len(ODD_NAMES) + 1
    for file in files:
        page = parse(site / file["page"])
        assert page.xpath("//h1")[0].text_content().endswith(file["name"])
        assert page.xpath("//p[@class='brief']/text()") == [ODD_BRIEF]
    assert broken_links(site) == []


def test_no_markup_gets_through(site):
    for page in site.rglob("*.html"):
        assert (
            parse(page).xpath("//img | //script[not(@src)] | //@onerror | //a[starts-with(@href, 'javascript:')]") == []
        )


def test_names_suit_every_host_and_file_system(site):
    names = [path.relative_to(site).as_posix() for path in site.rglob("*")]
    assert len({name.lower() for name in names}) == len(names)
    parts = {part for name in names for part in name.split("/")} - {".nojekyll"}
    assert not [
        part for part in parts if part[0] in "._" or part.lower().startswith("aux.") or set(part) & set('<>:"|?*\\ #%')
    ]
    assert parse(site / "index.html").xpath("//header[@class='hero']")


def test_dot_and_svg_show_the_names_unchanged(site):
    dot = run("graph", "top.h", "-i", site, "--full").stdout_bytes
    drawn = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, check=True).stdout
    run("graph", "top.h", "-i", site, "--full", "-o", "own.svg")
    for svg in (drawn, Path("own.svg").read_bytes()):
        labels = {text.text for text in etree.fromstring(svg).iter("{*}text")}
        assert all(any(label.endswith(name.rpartition("/")[2]) for label in labels) for name in ODD_NAMES)
