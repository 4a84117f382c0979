"""A row shows one number, with one mark if that is unsure."""

import re
from pathlib import Path

import pytest

from tests.support.cli import build
from tests.support.graphs import saved
from tests.support.pages import parse, words

PROJECT = {
    "exact.c": ["a.h", "b.h"],
    "likely.c": ["a.h", "b.h?", "c.h?"],
    "more.c": ["a.h", "cut.h"],
}
ONE_NUMBER = re.compile(r"≥[\d,]+|[\d,]+\??|\?|unknown")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counts")
    return build(folder / "site", saved(folder / "in/graph.json", PROJECT, incomplete=["cut.h"]))


def test_the_home_page_marks_each_kind_of_doubt_and_explains_the_marks(site):
    rows = parse(site / "index.html").xpath("//section[h2='Pull in the most']//li")
    counts = {row.findtext("span/a"): row.find("b").text_content().strip() for row in rows}
    assert counts == {"likely.c": "3?", "exact.c": "2", "more.c": "≥2"}
    assert "≥12 is at least 12" in words(site / "index.html")


def test_the_detail_is_in_the_tooltip_and_on_the_page_of_the_file(site):
    assert "at least 1 (likely 3)" in parse(site / "index.html").xpath("//li[span/a='likely.c']/b/span/@title")
    assert "1 certain and 2 likely in all" in words(site / "files/likely.c.html")


def test_a_file_of_which_nothing_is_known_has_a_question_mark_alone(site):
    cells = parse(site / "files.html").xpath("//tr[td/a='cut.h']/td[@class='n']")
    assert cells[0].text_content().strip() == "?"


@pytest.mark.parametrize("page", ["index.html", "files.html", "hotspots.html"])
def test_no_row_has_two_numbers_or_two_marks(site, armnn_site, page):
    for built in (site, armnn_site):
        cells = parse(built / page).xpath("//td[@class='n'][not(details)] | //ol[@class='bars']//b")
        texts = [cell.text_content().strip() for cell in cells]
        assert texts
        assert [text for text in texts if not ONE_NUMBER.fullmatch(text)] == []


def test_exact_counts_need_no_key_on_the_home_page():
    site = build(Path("site"), saved("in/graph.json", {"exact.c": ["a.h", "b.h"]}))
    assert "at least" not in words(site / "index.html")
