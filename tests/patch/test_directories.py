"""Doxygen's directory graphs give way to ours."""

import json
import re

import pytest

from tests.support.cli import load_cleanly, run, snapshot, write
from tests.support.doxygen import VERSIONS, document, run_doxygen
from tests.support.flat_projects import flat_project
from tests.support.pages import broken_links, parse, words

BLOCK = "//div[@class='includemap-block']"
PROJECT = {
    "app/main.h": ["lib/io/io.h", "tests/core/check.h"],
    "lib/io/io.h": ["lib/core/core.h"],
    "lib/core/core.h": [],
    "lib/alone/alone.h": [],
    "tests/core/check.h": [],
}
OPTIONS = {
    "bitmaps": {},
    "svg, subdirs, short names": {"DOT_IMAGE_FORMAT": "svg", "CREATE_SUBDIRS": "YES", "SHORT_NAMES": "YES"},
    "interactive, xhtml": {"DOT_IMAGE_FORMAT": "svg", "INTERACTIVE_SVG": "YES", "HTML_FILE_EXTENSION": ".xhtml"},
    "bare names, dynamic": {"FULL_PATH_NAMES": "NO", "HTML_DYNAMIC_SECTIONS": "YES", "OUTPUT_LANGUAGE": "German"},
}


def site(folder, **options):
    only_directories = {"DIRECTORY_GRAPH": "YES", "INCLUDE_GRAPH": "NO", "INCLUDED_BY_GRAPH": "NO"}
    return document(folder, PROJECT, INCLUDE_PATH=".", **only_directories | options)


def page_listing(html, name):
    (page,) = (
        path for path in html.glob("dir_*html") if parse(path).xpath(f"//tr/td[2]/a[.='{name}']") and drawn(path)
    )
    return page


def drawn(page):
    return re.search(rb'_dep\.(png|svg)"|includemap-block', page.read_bytes())


def boxes(page):
    """Each box's name and link."""
    return {box.findtext("text"): box.get("href") for box in parse(page).xpath(f"{BLOCK}//svg/a")}


@pytest.mark.parametrize("program", VERSIONS)
@pytest.mark.parametrize("name", OPTIONS)
def test_each_graph_is_replaced_by_its_own_directorys_and_undone_exactly(tmp_path, program, name):
    html = site(tmp_path, program=program, **OPTIONS[name])
    original = snapshot(html)
    with_graph = {path.name for path in html.glob("dir_*html") if drawn(path)}
    run("patch", html, "--strict")
    patched = snapshot(html)
    assert {page for page in original if page.startswith("dir_") and patched[page] != original[page]} == with_graph
    assert not any(parse(html / page).xpath("//map | //div[@class='center']") for page in with_graph)
    io, core, app = (page_listing(html, file) for file in ("io.h", "core.h", "main.h"))
    assert boxes(io) == {"app/": app.name, "lib/io/": io.name, "lib/core/": core.name}
    assert set(boxes(page_listing(html, "check.h"))) == {"app/", "tests/core/"}
    assert broken_links(html, BLOCK) == []
    run("patch", html)
    assert snapshot(html) == patched
    run("patch", html, "--undo", "--strict")
    assert snapshot(html) == original


@pytest.mark.parametrize("image", ["png", "svg"])
def test_pruning_deletes_the_graphs_and_keeps_their_links(tmp_path, image):
    html = site(tmp_path, DOT_IMAGE_FORMAT=image)
    graph, io = load_cleanly(html), page_listing(html, "io.h")
    old_links = set(re.findall(r'href="(dir_\w+\.html)"', (html / f"{io.stem}_dep.map").read_text()))
    run("patch", html, "--prune")
    pruned = snapshot(html)
    assert not list(html.glob("dir_*_dep*"))
    assert old_links <= set(parse(io).xpath(f"{BLOCK}//a/@href"))
    assert "io → core Relation" in parse(io).xpath(f"{BLOCK}//li/a/text()")
    run("patch", html, "--strict")
    assert (io.read_bytes(), load_cleanly(html)) == (pruned[io.name], graph)
    assert "was pruned" in run("patch", html, "--undo", status=2).stderr


def test_settings_apply_and_an_excluded_directory_gets_its_graph_back(tmp_path):
    html = site(tmp_path)
    check = page_listing(html, "check.h")
    original = check.read_bytes()
    run("patch", html)
    assert "No known include links it" in page_listing(html, "alone.h").read_text("utf-8")
    write(".", {"less.toml": 'exclude = "tests/**"\nstrip_prefix = "lib"'})
    run("patch", html, "-c", "less.toml", "--strict")
    assert check.read_bytes() == original
    assert set(boxes(page_listing(html, "io.h"))) == {"app/", "io/", "core/"}
    assert broken_links(html, BLOCK) == []


def test_a_directory_whose_page_lists_no_files_is_known_by_their_breadcrumbs(tmp_path):
    html = site(tmp_path, GENERATE_TREEVIEW="NO")
    io = page_listing(html, "io.h")
    io.write_bytes(re.sub(rb'<tr class="memitem.*', b"", io.read_bytes()))
    run("patch", html)
    assert set(boxes(io)) == {"app/", "lib/io/", "lib/core/"}


def test_a_directory_without_code_loses_its_old_picture_too(tmp_path):
    write(tmp_path / "sources", {"lib/notes/a.md": "# Notes"})
    html = site(tmp_path, FILE_PATTERNS="*.h *.md")
    run("patch", html)
    assert not any(re.search(rb'_dep\.png"', page.read_bytes()) for page in html.glob("dir_*.html"))


@pytest.mark.parametrize("program", VERSIONS)
@pytest.mark.parametrize("language", ["English", "French"])
def test_a_folder_keeps_the_space_in_its_name_and_the_two_sites_link_each_other(tmp_path, program, language):
    code = write("code", {"my dir/a.h": '#include "sub dir/b.h"\n', "my dir/sub dir/b.h": "\n"})
    html = run_doxygen(tmp_path, program, code, HAVE_DOT="NO", EXTRACT_ALL="YES", OUTPUT_LANGUAGE=language)
    run("patch", html, "--strict")
    graph = json.loads((html / "includemap/graph.json").read_text())
    assert [file["path"] for file in graph["files"]] == ["my dir/a.h", "my dir/sub dir/b.h"]
    for page in ("index.html", "files.html"):
        assert parse(html / page).xpath("//a[@href='includemap/index.html']")
    (back,) = parse(html / "includemap/dirs/my-dir/sub-dir.html").xpath("//a[.='Doxygen page']/@href")
    assert "sub dir" in parse(html / "includemap/dirs/my-dir" / back).findtext(".//title")


def test_the_parts_of_a_flat_folder_lead_to_their_files_in_our_site(tmp_path):
    project = flat_project() | {"app/main.h": ["src/session.h"]}
    options = {"DIRECTORY_GRAPH": "YES", "INCLUDE_GRAPH": "NO", "INCLUDED_BY_GRAPH": "NO", "FILE_PATTERNS": "*.h *.c"}
    html = document(
        tmp_path, project | {"src/pipe.h": ["base/types.h"], "base/types.h": []}, INCLUDE_PATH=".", **options
    )
    run("patch", html, "--strict")
    page = page_listing(html, "pipe.h")
    links = boxes(page)
    assert links["src/tcp_*"].startswith("includemap/dirs/src.html#im-part-")
    assert links["base/"].startswith("dir_")
    assert "Not drawn: src/err.h" in words(page, BLOCK)
    assert broken_links(html, BLOCK) == []
