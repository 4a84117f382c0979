"""Markdown as C++ programmers type it."""

from pathlib import Path

import pytest

from tests.support.cli import build, run, write
from tests.support.graphs import saved
from tests.support.pages import broken_links, parse, words


@pytest.fixture(autouse=True)
def _project():
    saved("input/graph.json", {"a.h": ["b.h"]})
    write(".", {"includemap.toml": 'pages = "text"'})


def page_of(text, **files):
    write("text", {"guide.md": text} | files)
    return build(Path("site")) / "pages/guide.html"


def test_template_arguments_and_header_names_stay_text():
    text = (
        "Use vector<int>, pair<A, B> and map<string, set<T>>.\n\n<map> and <span> are headers.\n\n<b>Bold</b><br>*end*"
    )
    page = page_of(text)
    assert "Use vector<int>, pair<A, B> and map<string, set<T>>. <map> and <span> are headers." in words(page)
    assert parse(page).xpath("//article//*[self::b or self::em]/text()") == ["Bold", "end"]
    assert len(parse(page).xpath("//article//br")) == 1


@pytest.mark.parametrize("indent", ["  ", "    "])
def test_lists_nest_by_two_or_four_spaces(indent):
    page = parse(page_of(f"- one\n{indent}- two\n{indent * 2}- three\n- four\n"))
    depths = {item.text.strip(): len(item.xpath("ancestor::ul")) for item in page.xpath("//article//li")}
    assert depths == {"one": 1, "two": 2, "three": 3, "four": 1}


def test_links_in_raw_html_are_followed_like_markdowns_own():
    text = '<img src="my logo.png" width="80">\n\n<div><a href=\'guide.md\'>here</a></div>\n\n`<img src="no.png">`'
    page_of(text, **{"my logo.png": b"x", "index.md": 'See <img src="my logo.png"> and [[a.h]].'})
    assert broken_links("site") == []
    assert parse("site/index.html").xpath("//main//img/@src") == ["pages/my-logo.png"]
    write("text", {"guide.md": '<img src="gone.png">'})
    assert '"gone.png" leads to no file' in run("build").stderr


def test_pictures_keep_their_places():
    page = parse(page_of("- ![[b.h|included-by]]\n\n![[a.h]]\n\n> ![[b.h|included-by]]"))
    assert page.xpath("//figure//svg/@aria-label") == ["What includes b.h", "What a.h includes", "What includes b.h"]


def test_a_list_may_start_right_under_a_line_of_text():
    page = parse(page_of("Text\n- one\n  - two\n- three\n\nIt was in\n1998. That is all.\n"))
    assert [item.text.strip() for item in page.xpath("//article//li")] == ["one", "two", "three"]


def test_pages_whose_names_collide_keep_their_ending():
    site = page_of("[one](a%20b.md) [two](a-b.md)", **{"a b.md": "# One", "a-b.md": "# Two"}).parent
    assert {page.name for page in site.iterdir()} == {"guide.html", "a-b.html", "a-b~2.html"}
