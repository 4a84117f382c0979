import shutil
from pathlib import Path

import pytest
from lxml import etree

from tests.support.cli import load_cleanly, run, snapshot
from tests.support.doxygen import RECORDED, SAMPLE, VERSIONS, document, run_doxygen
from tests.support.pages import broken_links, parse, words

BLOCKS = "//div[@class='includemap-block']"
SVG = {"DOT_IMAGE_FORMAT": "svg"}
OPTIONS = {
    "bitmaps": {},
    "interactive svg": SVG | {"INTERACTIVE_SVG": "YES", "GENERATE_TREEVIEW": "YES"},
    "subdirs, short names": SVG | {"CREATE_SUBDIRS": "YES", "SHORT_NAMES": "YES"},
    "xhtml, dynamic": {"HTML_FILE_EXTENSION": ".xhtml", "HTML_DYNAMIC_SECTIONS": "YES", "CASE_SENSE_NAMES": "NO"},
    "no dot": {"HAVE_DOT": "NO"},
    "refused graphs": {"DOT_GRAPH_MAX_NODES": 3, "OUTPUT_LANGUAGE": "German"},
}


def assert_patches_and_undoes(html):
    original, graph = snapshot(html), load_cleanly(html)
    run("patch", html, "--strict")
    patched = snapshot(html)
    linked = {end for include in graph.includes for end in include[:2]}
    pages = {
        file.doxygen_page for file in graph.project_files if file.id in linked and file.doxygen_page != file.listing
    }
    fronts = {name for name in original if name.startswith(("index.", "files.")) and name.endswith("html")}
    assert {name for name in original if patched[name] != original[name]} == pages | fronts
    assert all(name.startswith("includemap") for name in patched.keys() - original.keys())
    for name in pages:
        page = parse(html / name)
        assert page.xpath(f"{BLOCKS}/figure[@class='includemap-graph']/svg")
        assert not page.xpath("//map | //div[@class='center']")
        if name.endswith(".xhtml"):
            etree.fromstring(patched[name])
    assert broken_links(html, BLOCKS) == []
    assert load_cleanly(html) == graph
    run("patch", html)
    assert snapshot(html) == patched
    run("patch", html, "--undo", "--strict")
    assert snapshot(html) == original


@pytest.mark.parametrize("program", VERSIONS)
@pytest.mark.parametrize("name", OPTIONS)
def test_patches_twice_alike_and_undoes_exactly(tmp_path, program, name):
    assert_patches_and_undoes(run_doxygen(tmp_path, program, **OPTIONS[name]))


def test_recorded_pages_of_doxygen_1_18():
    assert_patches_and_undoes(Path(shutil.copytree(RECORDED, "html")))


def test_boxes_link_to_pages_and_listings_and_the_site_links_back(sample_html):
    run("patch", sample_html, "-o", "html")
    links = parse("html/Sensor_8h.html").xpath(f"{BLOCKS}//a/@href")
    assert {"units_8h.html", "raw__io_8h_source.html", "includemap/files/Sensor.h.html#includes"} <= set(links)
    assert "../../Sensor_8h.html" in parse("html/includemap/files/Sensor.h.html").xpath("//a/@href")
    assert broken_links("html/includemap") == []


def test_a_tag_file_link_gets_a_box(tmp_path):
    run_doxygen(tmp_path / "lib", INPUT="include", HAVE_DOT="NO", GENERATE_TAGFILE=tmp_path / "lib.tag")
    tags = f"{tmp_path}/lib.tag=https://docs.example"
    html = run_doxygen(tmp_path / "app", sources=SAMPLE, INPUT="src", INCLUDE_PATH="", TAGFILES=tags)
    run("patch", html)
    assert any(
        href.startswith("https://docs.example/Kiln_8h")
        for href in parse(html / "main_8cpp.html").xpath("//svg//a/@href")
    )


@pytest.mark.parametrize("program", VERSIONS)
@pytest.mark.parametrize("image", ["png", "svg"])
@pytest.mark.parametrize("subfolders", ["NO", "YES"])
def test_a_relative_tag_file_link_leads_to_the_other_sites_page(tmp_path, program, image, subfolders):
    tag_file = tmp_path / "lib.tag"
    library = run_doxygen(tmp_path / "lib", program, INPUT="include", HAVE_DOT="NO", GENERATE_TAGFILE=tag_file)
    options = {"INPUT": "src", "INCLUDE_PATH": "", "CREATE_SUBDIRS": subfolders, "DOT_IMAGE_FORMAT": image}
    html = run_doxygen(tmp_path / "app", program, TAGFILES=f"{tag_file}=../../lib/html", **options)
    run("patch", html, "-j1")

    (page,) = (path for path in html.rglob("main_8cpp.html") if not path.is_relative_to(html / "includemap"))
    (href,) = parse(page).xpath("//svg//a[contains(@href, 'Kiln_8h')]/@href")
    target = (page.parent / href).resolve()
    assert target.parent == library.resolve()
    assert target.is_file()
    assert broken_links(html, BLOCKS) == []
    assert broken_links(html / "includemap") == []


@pytest.mark.parametrize("image", ["png", "svg"])
def test_every_file_of_the_old_picture_stays_reachable(tmp_path, image):
    project = {f"part{number}.h": ["core.h"] for number in range(240)} | {"core.h": []}
    options = {"DOT_GRAPH_MAX_NODES": 300, "INCLUDE_GRAPH": "NO", "DOT_IMAGE_FORMAT": image}
    html = document(tmp_path, project, **options)
    for flags in ([], ["--prune"], []):
        run("patch", html, *flags)
        links = set(parse(html / "core_8h.html").xpath(f"{BLOCKS}//a/@href"))
        assert {f"part{number}_8h.html" for number in range(240)} <= links


def test_only_the_caption_of_what_a_file_includes_speaks_of_system_headers(sample_html):
    run("patch", sample_html, "-o", "html")
    captions = [words("html/Oven_8h.html", f"(//figcaption)[{number}]") for number in (1, 2)]
    assert ["External headers" in caption for caption in captions] == [True, False]


def test_assets_have_the_version_that_the_sites_own_pages_ask_for(sample_html):
    run("patch", sample_html, "-o", "html")
    (own,) = parse("html/includemap/index.html").xpath("//link[contains(@href, 'site.css')]/@href")
    asked = parse("html/Oven_8h.html").xpath("//head/*/@*[contains(., 'includemap/')]")
    assert asked == [f"includemap/assets/picture.{end}?v={own.partition('?v=')[2]}" for end in ("css", "js")]
