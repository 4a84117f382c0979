import json
import subprocess
from pathlib import Path

import html5lib
import pytest

from tests.support.cli import build, snapshot, write
from tests.support.graphs import large_project, saved
from tests.support.pages import broken_links, parse, words


@pytest.fixture(scope="module")
def sample_site(sample_html, tmp_path_factory):
    return build(tmp_path_factory.mktemp("sample") / "site", sample_html)


@pytest.fixture(scope="module")
def large_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    return build(folder / "site", saved(folder / "graph.json", large_project()))


@pytest.fixture(params=["armnn_site", "sample_site", "large_site"])
def site(request):
    return request.getfixturevalue(request.param)


def test_every_link_lands(site):
    assert broken_links(site) == []


def test_pages_are_valid_html_without_inline_code(site):
    for page in [*site.glob("*.html"), *sorted(site.glob("[fde]*/**/*.html"))[::7]]:
        parser = html5lib.HTMLParser()
        parser.parse(page.read_text(encoding="utf-8"))
        assert parser.errors == [], page
        document = parse(page)
        assert document.xpath("//@style | //style | //script[not(@src)] | //@*[starts-with(name(), 'on')]") == []
        ids = document.xpath("//@id")
        assert len(ids) == len(set(ids)), page


def test_stock_dot_accepts_every_dot_file(site):
    done = subprocess.run(["dot", "-Tcanon", *site.rglob("*.dot")], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("digraph") == len(list(site.rglob("*.dot"))) > 10


def test_graph_json_alone_gives_the_same_site(sample_site):
    assert snapshot(build(Path("again"), sample_site / "graph.json")) == snapshot(sample_site)


def test_doxygens_page_names_redirect(armnn_site):
    for file in json.loads((armnn_site / "graph.json").read_text())["files"]:
        assert parse(armnn_site / file["doxygen_page"]).xpath("//meta[@http-equiv]/@content") == [
            f"0; url={file['page']}"
        ]
    assert (armnn_site / ".nojekyll").exists()


def test_a_files_page_answers_first(sample_site):
    header = words(sample_site / "files/Schedule.h.html", "//article/header")
    assert "A firing schedule. includes 2 directly, 3 in all (15 lines); included by 2 directly, 3 in all" in header
    assert "In a cycle of 2 files" in header
    lists = words(sample_site / "files/Oven.h.html", "//*[@id='includes-list']")
    assert "All are known, from the #include list" in lists
    assert '6#include "kiln/Sensor.h"only route to 3 files' in lists
    assert '"kiln/units.h"' in lists and "implied" not in lists and "stated" not in lists.lower()


def test_incomplete_data_is_never_stated_as_fact(armnn_site):
    assert "includes 16 likely directly, 34 likely in all" in words(armnn_site / "files/Layer.hpp.html")
    leaf = words(armnn_site / "files/CastLayer.hpp.html")
    assert "includes none known" in leaf and "nothing" not in leaf
    home = words(armnn_site / "index.html")
    assert home.index("Start with the mapped files") < home.index("What ResizeLayer.cpp includes")
    assert "Dashed: likely" in home and "The path of 147 files is unknown" in home
    assert "carry the most" not in home


def listed(page, direction):
    """The names in one column of a file's page and on its further pages."""
    names = parse(page).xpath(f"//*[@id='{direction}-list']//li//a[not(@class)]/text()")
    for further in parse(page).xpath(f"//*[@id='{direction}-list']//p[@class='pager']/a/@href"):
        names += parse(page.parent / further).xpath("//li//a[not(@class)]/text()")
    return names


def test_long_lists_continue_on_further_pages():
    names = [f"{'Long' * 30}{number}.h" for number in range(1300)]
    site = build(Path("site"), saved("in/graph.json", {"hub.h": ["base.h"]} | {name: ["hub.h"] for name in names}))
    assert sorted(listed(site / "files/hub.h.html", "included-by")) == sorted(names)
    assert sorted(listed(site / "files/base.h.html", "included-by")) == sorted([*names, "hub.h"])
    assert max(page.stat().st_size for page in site.rglob("*.html")) < 300_000


def test_a_chain_deeper_than_pythons_stack_builds():
    site = build(Path("site"), saved("in/graph.json", {f"f{n}.h": [f"f{n + 1}.h"] for n in range(1200)}))
    assert "includes 1 directly, 1,200 in all" in words(site / "files/f0.h.html")
    assert sum(path.stat().st_size for path in site.rglob("*.*")) < 40_000 * 1201


def test_components_of_a_flat_project_and_cycles_on_further_pages_have_no_broken_link():
    project = {f"{end}{n}.h": [f"{other}{n}.h"] for n in range(200) for end, other in ("ab", "ba")}
    write(".", {"includemap.toml": '[components]\none = ["a*"]\ntwo = ["b*"]'})
    site = build(Path("site"), saved("graph.json", project))
    assert (site / "cycles~cycles-2.html").exists() and broken_links(site) == []
    assert len(parse(site / "cycles.html").xpath("//*[starts-with(@id, 'cycle-')]")) == 200
