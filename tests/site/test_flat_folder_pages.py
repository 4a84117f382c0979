"""A flat folder's parts, on each page that draws them and in exports."""

from pathlib import Path

import pytest

from tests.support.cli import build, run, write
from tests.support.flat_projects import FAMILIES, flat_project, names_of, random_flat_project
from tests.support.graphs import saved
from tests.support.pages import broken_links, parse, words

PARTS = {
    "src/session.*": names_of(["session"]),
    "src/*_engine": names_of(FAMILIES["*_engine"]),
    "src/tcp_*": names_of(FAMILIES["tcp_*"]),
    "src/pipe.*": names_of(["pipe"]),
}
PAGES = ["index.html", "architecture.html", "dirs/src.html"]
TESTS = {f"tests/case{number}.c": ["src/session.h", "tests/check.h"] for number in range(40)}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flat")
    return build(folder / "site", saved(folder / "in/graph.json", flat_project() | TESTS))


def boxes(page, kind):
    """Those of the page's first picture."""
    return parse(page).xpath(f"(//figure)[1]//a[rect][contains(@class, '{kind}')]")


def counted_by(box):
    return int(box.findall("text")[1].text.split()[0])


def card_of(page, box):
    path, _, anchor = box.get("href").partition("#")
    return parse(page.parent / path).get_element_by_id(anchor)


def recipe_of(site):
    (recipe,) = parse(site / "architecture.html").xpath("//details[contains(@class, 'recipe')]//pre")
    return recipe.text_content()


def files_of_cards(site, cards):
    """For each card that the XPath selects, the pages of its files."""
    return sorted(sorted(card.xpath(".//li/a/@href")) for card in parse(site / "architecture.html").xpath(cards))


@pytest.mark.parametrize("page", PAGES)
def test_a_part_opens_to_just_the_files_that_it_counts(site, page):
    opened = {}
    for box in boxes(site / page, "im-grouped"):
        names = card_of(site / page, box).xpath(".//li/a/text()")
        assert len(names) == counted_by(box)
        opened[box.findtext("text")] = set(names)
    assert opened == PARTS


@pytest.mark.parametrize("page", PAGES)
def test_the_key_owns_up_to_the_grouping_and_what_is_not_drawn_is_named(site, page):
    assert "our grouping" in words(site / page, "(//figure)[1]/figcaption")
    assert "Used throughout err.h" in words(site / page, "(//dl[@class='undrawn'])[1]")


def test_no_link_is_broken(site):
    assert broken_links(site) == []


def test_the_home_page_leads_with_the_own_code(site):
    home = site / "index.html"
    assert boxes(home, "im-directory") == []
    assert "Tests and examples tests/ 41 files" in words(home, "//dl[@class='undrawn']")
    ranked = set(parse(home).xpath("//ol[@class='bars']//a/text()"))
    assert "pipe.h" in ranked
    assert ranked <= {path.removeprefix("src/") for path in flat_project()}
    assert "not ranked" in words(home)


def test_the_outline_says_what_each_part_builds_on():
    site = build(Path("site"), saved("in/graph.json", flat_project() | {"app/main.c": ["src/session.h"]}))
    rows = [" ".join(row.text_content().split()) for row in parse(site / "index.html").find_class("outline")[0]]
    assert rows[0] == "app/ 1 file builds on src/session.*"
    assert rows[-2:] == ["src/tcp_* 6 files builds on src/pipe.*", "src/pipe.* 2 files"]


def test_architecture_can_draw_the_tests_too(site):
    page = parse(site / "architecture.html")
    (anchor,) = set(page.xpath("//div[@class='choices']/a[starts-with(., 'With tests')]/@href"))
    level = page.get_element_by_id(anchor.removeprefix("#"))
    assert {box.findtext("text") for box in level.xpath(".//a[rect]")} == {*PARTS, "tests/"}


def test_a_project_with_no_folder_at_all_has_parts():
    site = build(Path("site"), saved("in/graph.json", flat_project(folder="")))
    labels = {box.findtext("text") for box in boxes(site / "index.html", "im-grouped")}
    assert labels == {name.removeprefix("src/") for name in PARTS}
    assert broken_links(site) == []


@pytest.mark.parametrize("subject", ["--architecture", "src/"])
@pytest.mark.parametrize(("kind", "dashes"), [("dot", "dashed"), ("svg", "dasharray"), ("mermaid", "dasharray")])
def test_exports_draw_the_parts_and_name_what_they_leave_out(site, subject, kind, dashes):
    text = run("graph", subject, "-i", site, "-T", kind).stdout
    assert text.count(dashes) >= len(PARTS)
    for word in ("engine", "session", "grouping", "throughout", "err.h"):  # a caption's lines may break between any two
        assert word in text


def test_a_full_export_sets_nothing_aside(site):
    text = run("graph", "--architecture", "--full", "-i", site).stdout
    assert "src/err.h" in text
    assert "tests/" in text
    assert "Not drawn" not in text


@pytest.mark.parametrize("seed", range(4))
def test_no_box_of_the_home_page_has_half_of_the_own_code(seed):
    project, own = random_flat_project(seed)
    site = build(Path("site"), saved("in/graph.json", project))
    home = site / "index.html"
    grouped = boxes(home, "im-grouped")
    assert grouped
    assert max(map(counted_by, grouped + boxes(home, "im-directory"))) <= len(own) / 2
    for box in grouped:
        assert len(card_of(home, box).xpath(".//li")) == counted_by(box)


ODD_STEMS = ["a b_x", "a b_y", "a b_z", "v[1]_p1", "v[1]_q", "v[1]_r", "!not", "#hash", 'say"hi', "what?", "日本語"]
NEAR_MISSES = ["tcp_engine", "tcp_", "big_engine_base", "Engine", "tcpdump", "tcp_x_test"]


def with_units(folder, stems):
    """The flat project with further sources, each of which is linked to a drawn part."""
    return flat_project(folder) | {f"{folder}{stem}.c": [f"{folder}session.h"] for stem in stems}


@pytest.mark.parametrize(
    "project",
    [
        pytest.param(flat_project(), id="plain"),
        pytest.param(with_units("", NEAR_MISSES), id="near misses"),
        pytest.param(with_units("src/", ODD_STEMS), id="odd names"),
        pytest.param(with_units("src/", ["back\\slash", "st*r", "star", "<angle>", ".hidden", "del\x7f"]), id="odder"),
        pytest.param(flat_project() | {"src/ws_engine": ["src/pipe.h"]}, id="a header with no ending"),
        pytest.param(flat_project("my [old] *src/"), id="an odd folder"),
        pytest.param(flat_project() | {"src/tcp_more/deep.c": ["src/pipe.h"]}, id="a subfolder that fits a pattern"),
        pytest.param(flat_project() | {"lib/src/tcp_other.c": ["src/pipe.h"]}, id="a namesake of the folder"),
        pytest.param(with_units("src/", ["tcp", "a_tcp", "b_tcp", "c_tcp", "d_tcp", "e_tcp"]), id="one word twice"),
    ],
)
def test_the_components_to_paste_give_the_same_parts(project):
    graph = saved("in/graph.json", project)
    before = build(Path("before"), graph)
    write(".", {"includemap.toml": recipe_of(before)})
    after = build(Path("after"), graph)

    name_groups = "//section[starts-with(@id, 'im-part-')][not(contains(h3, '('))]"
    components = files_of_cards(after, "//section[starts-with(@id, 'im-component-')]")
    assert len(components) >= len(PARTS)
    assert components == files_of_cards(before, name_groups)
