import json
from pathlib import Path

import pytest

from tests.support.cli import build, run, write
from tests.support.graphs import graph_json, saved
from tests.support.layouts import SIDE_BY_SIDE
from tests.support.pages import broken_links, parse, words

SETTINGS = """source_url = "https://example.org/tree/"
[components]
"net <b>" = ["include/net/**", "lib/net/**"]
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("architecture")
    data = json.loads(graph_json(SIDE_BY_SIDE, incomplete=["lib/net/tls/tls.c"]))
    for line, include in enumerate(data["includes"], start=1):
        include["line"] = line
    write(folder, {"graph.json": json.dumps(data), "settings.toml": SETTINGS})
    return build(folder / "site", folder / "graph.json", "--config", folder / "settings.toml")


def neighbours(page, anchor):
    """For each other directory, the rows and links under it."""
    return {
        " ".join(group.find("summary").text_content().split()): [
            row.text_content() for row in group.xpath("ul/li | p/a[not(starts-with(., 'Go to'))]")
        ]
        for group in parse(page).xpath(f"//*[@id='{anchor}']/details")
    }


def boxes(page, within="//*[@id='im-overview']"):
    return {box.findtext("text"): box.get("href") for box in parse(page).xpath(f"{within}//a[rect]")}


def test_a_directory_lists_what_it_uses_and_what_uses_it(site):
    page = site / "dirs/include/core.html"
    assert neighbours(page, "im-uses") == {"include/net/ 1": ["log.h:1 → address.h"]}
    assert list(neighbours(page, "im-used-by").items()) == [
        ("include/net/ 2", ["address.h:2 → base.h", "socket.h:3 → base.h"]),
        ("lib/core/ 1", ["log.c:5 → log.h"]),
        ("lib/net/ 1", ["socket.c:9 → log.h"]),
    ]
    assert "https://example.org/tree/lib/net/socket.c#L9" in parse(page).xpath("//*[@id='im-used-by']//a/@href")
    assert boxes(page, "//figure")["lib/net/*"] == "../../dirs/lib/net.html"


def test_a_directory_answers_for_its_subdirectories_and_owns_up_to_gaps(site):
    page = site / "dirs/lib/net.html"
    assert "tls.c:10 → socket.h" in neighbours(page, "im-uses")["include/net/ 3"]
    assert "No known include" in words(page, "//*[@id='im-used-by']")
    assert "Some includes of 1 file here may be missing" in words(page)
    assert "may be missing" not in words(site / "dirs/lib/core.html")


def test_the_matrix_of_a_directory_has_its_own_parts_only(site):
    page = parse(site / "dirs/include.html")
    assert page.xpath("//table[@class='matrix']//th/a/text()") == ["include/net/", "include/core/"]
    assert page.xpath("//td[contains(@class, 'mutual')]/a/text()") == ["1"]
    assert not parse(site / "dirs/lib.html").xpath("//table[@class='matrix']")


def test_a_component_is_one_box_that_opens_into_its_directories(site):
    page = site / "architecture.html"
    assert boxes(page) == {
        "lib/core/": "dirs/lib/core.html",
        "net <b>": "architecture.html#im-component-1",
        "include/core/": "dirs/include/core.html",
    }
    assert boxes(site / "index.html", "//figure") == boxes(page)
    assert set(boxes(page, "//*[@class='level'][2]")) == {"lib/core/", "lib/net/", "include/net/", "include/core/"}
    listed = parse(page).xpath("//*[@id='im-component-1']//li")
    assert [row.text_content() for row in listed] == ["include/net/ 2", "lib/net/ 3"]
    assert broken_links(site) == []


def test_an_arrow_leads_to_its_includes(site):
    page = parse(site / "dirs/include.html")
    links = {arrow.get("aria-label"): arrow.get("href") for arrow in page.xpath("//figure//a[path]")}
    assert "lib/core/ → include/net/: 1 include" not in links
    cell = links["include/core/ → include/net/: 1 include"].partition("#")[2]
    assert page.get_element_by_id(cell).text_content() == "log.h:1 → address.h"
    assert not parse(site / "dirs/lib.html").xpath("//figure//a[path]")


def test_a_pattern_that_matches_nothing_is_a_warning():
    write(".", {"includemap.toml": '[components]\nnet = ["nett/**"]'})
    assert '"nett/**" matches no' in run("build", saved("in/graph.json", SIDE_BY_SIDE), "--strict", status=1).stderr


def test_many_includes_are_listed_once_and_every_neighbour_stays_on_the_first_page():
    long = "n" * 100
    project = {f"app/{long}{number}.c": [f"core/{long}{other}.h" for other in range(15)] for number in range(15)}
    project |= {"app/sub/deep.c": ["core/x.h", "io/x.h"], "app/main.c": ["io/x.h"]}
    site = build(Path("site"), saved("in/graph.json", project))
    assert neighbours(site / "dirs/app.html", "im-uses") == {
        "core/ 226": ["List the includes", "1 in sub/"],
        "io/ 2": ["List the includes", "1 in sub/"],
    }
    assert len(parse(site / "dirs/app~uses-2.html").xpath("//main//li")) == 226
    assert (site / "architecture~includes-2.html").exists()
    assert neighbours(site / "dirs/app/sub.html", "im-uses")["io/ 1"] == ["deep.c → io/x.h"]
    assert broken_links(site) == []


def test_a_file_of_unknown_directory_is_listed_but_not_drawn():
    data = json.loads(graph_json({"a/x.h": ["b/y.h", "lost.h"]}))
    data["files"][-1]["path"] = None
    site = build(Path("site"), write(".", {"in/graph.json": json.dumps(data)}) / "in")
    assert neighbours(site / "dirs/a.html", "im-uses")["(directory unknown) 1"] == ["x.h → lost.h"]
    assert set(boxes(site / "dirs/a.html", "//figure")) == set(boxes(site / "architecture.html")) == {"a/", "b/"}
    assert "Leaves out 1 file" in words(site / "architecture.html")
    assert "1 file of unknown directory" in run("graph", "--architecture", "-i", "in").stdout
