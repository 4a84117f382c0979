"""Class, call and group graphs inside Doxygen's pages."""

import re
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import SMALLEST_TEXT, click_arrow, violations
from tests.support.class_project import SOURCES, callers, document_classes
from tests.support.cli import run
from tests.support.diagrams import new_blocks
from tests.support.doxygen import NEW

AWESOME = Path("/usr/share/doxygen-awesome-css/doxygen-awesome.css")
STYLES = {
    "stock": {},
    "1.18": {"program": NEW},
    "awesome": {"HTML_EXTRA_STYLESHEET": AWESOME},
    "dynamic xhtml": {"HTML_DYNAMIC_SECTIONS": "YES", "HTML_FILE_EXTENSION": ".xhtml"},
}
each_look = pytest.mark.parametrize(
    "style",
    [
        "stock",
        pytest.param("1.18", marks=pytest.mark.skipif(not Path(NEW).exists(), reason="no Doxygen 1.18")),
        pytest.param("awesome", marks=pytest.mark.skipif(not AWESOME.exists(), reason="no doxygen-awesome-css")),
    ],
)
SPILLS = """() => [...document.querySelectorAll(".im-diagram text")].filter((text) => {
  const frame = (text.closest(".im-box")?.querySelector("rect") ?? text.closest("svg")).getBoundingClientRect();
  const { left, top, right, bottom } = text.getBoundingClientRect();
  return Math.max(frame.left - left, frame.top - top, right - frame.right, bottom - frame.bottom) > 1;
}).map((text) => text.textContent)"""
# Doxygen's own tables and titles can be too wide, so this is what the blocks add to that.
ADDED_WIDTH = """() => {
  const width = () => document.documentElement.scrollWidth + (document.querySelector("#doc-content")?.scrollWidth ?? 0);
  const before = width();
  for (const block of document.querySelectorAll(".im-diagram")) block.remove();
  return before - width();
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    @cache
    def patched(style="stock"):
        sources = SOURCES | callers(20)
        html = document_classes(tmp_path_factory.mktemp("classes"), sources=sources, CALLER_GRAPH="NO", **STYLES[style])
        run("patch", html)
        return html

    return patched


@pytest.fixture
def oven(open_page, site):
    """The collaboration graph of a class."""
    return open_page((site() / "structOven.html").as_uri()).locator("figure:has([data-diagram=collaboration])")


def box(figure, name):
    return figure.locator(".im-box").filter(has=figure.page.locator("text").get_by_text(name, exact=True))


def test_the_keyboard_reaches_every_box_and_arrow_from_one_stop(oven):
    stop, parts = oven.locator("svg [tabindex='0']"), oven.locator(".im-box, [data-from]")
    stop.focus()
    reached = set()
    for _ in range(parts.count()):
        oven.page.keyboard.press("ArrowDown")
        reached.add(parts.evaluate_all("parts => parts.indexOf(document.activeElement)"))
    assert reached == set(range(parts.count()))
    oven.page.keyboard.press("Tab")
    expect(oven.locator(".im-svg :focus")).to_have_count(0)
    box(oven, "Base").press("Enter")
    expect(oven.page.locator(".title")).to_contain_text("Base Struct Reference")


def test_a_box_lights_its_chains_and_shows_its_brief(oven):
    box(oven, "Box< int >").hover()
    assert set(oven.locator(".im-box.im-on text").all_text_contents()) == {"Oven", "Box< int >", "Box< T >", "int", "T"}
    box(oven, "Base").focus()
    expect(oven.locator(".im-tip")).to_have_text("BaseThe base of all.")


def test_an_arrow_tells_its_kind_and_its_label(oven):
    click_arrow(oven.page, oven.locator("path.im-private"))
    expect(oven.locator(".im-note li")).to_have_text("Arrow from Oven to Hidden: private base.")
    oven.page.keyboard.press("Escape")
    expect(oven.locator(".im-note")).to_have_count(0)
    oven.locator("path.im-usage[aria-label*='to Guarded']").press("Enter")
    expect(oven.locator(".im-note")).to_contain_text("a_member_with_a_name_so_long_that_it_has_to_wrap, second")


def test_kinds_differ_without_colour(oven):
    dashes = "path => getComputedStyle(path).strokeDasharray"
    kinds = ("public", "protected", "private", "usage", "template")
    assert len({oven.locator(f"path.im-{kind}").first.evaluate(dashes) for kind in kinds}) == len(kinds)


def test_full_screen_shows_the_whole_picture(oven):
    page, boxes = oven.page, oven.locator(".im-box").count()
    oven.get_by_role("button", name="Full screen").click()
    expect(page.locator("dialog[open] .im-box:visible")).to_have_count(boxes)
    page.keyboard.press("Escape")
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(oven.locator(".im-box:visible")).to_have_count(boxes)


def test_every_box_of_a_wide_call_graph_is_drawn_and_leads_to_its_member(open_page, site):
    page = open_page((site() / "calls_8cpp.html").as_uri())
    figure = page.locator(".im-diagram figure").last
    steps = figure.locator("svg a").filter(has=page.locator("text", has_text=re.compile(r"^step_number_\d+_")))
    expect(steps).to_have_count(10)
    box(figure, "step_number_0_of_the_firing").click()
    expect(
        page.locator(".memtitle", has_text="step_number_0_of_the_firing").filter(has_not_text="check")
    ).to_be_in_viewport()


@each_look
def test_a_figure_far_down_comes_alive_when_it_is_scrolled_to(open_page, site, style):
    last = open_page((site(style) / "tasks_8cpp.html").as_uri()).locator(".im-diagram figure").last
    expect(last.locator(".im-expand")).to_have_count(0)
    last.scroll_into_view_if_needed()
    expect(last.locator(".im-expand")).to_have_count(1)
    last.locator(".im-root").hover()
    expect(last.locator(".im-tip")).to_be_visible()


def test_a_figure_far_down_is_still_in_full_screen_after_back_and_forward(open_page, site):
    page = open_page((site() / "tasks_8cpp.html").as_uri())
    last = page.locator(".im-diagram figure").last
    last.scroll_into_view_if_needed()
    last.get_by_role("button", name="Full screen").click()
    page.go_back()
    expect(page.locator("dialog[open]")).to_have_count(0)
    page.go_forward()
    expect(page.locator("dialog[open] .im-root")).to_contain_text("task9")


def test_a_figure_in_a_closed_section_comes_alive_when_that_opens(open_page, site):
    page = open_page((site("dynamic xhtml") / "tasks_8cpp.xhtml").as_uri())
    last = page.locator(".im-diagram figure").last
    expect(last).to_be_hidden()
    page.locator(".dynheader").last.click()
    expect(last.locator(".im-expand")).to_be_visible()


@each_look
def test_on_a_phone_text_is_readable_and_in_its_frame_and_the_page_no_wider(open_page, site, style):
    page = open_page("about:blank", width=390)
    for name in sorted({name for name, _ in new_blocks(site(style))}):
        page.goto((site(style) / name).as_uri())
        assert page.evaluate(SPILLS) == [], name
        assert page.evaluate(SMALLEST_TEXT) >= 11, name
        assert page.evaluate(ADDED_WIDTH) <= 0, name


def test_without_scripts_a_phone_page_is_no_wider(open_page, site):
    for name in ("structOven.html", "calls_8cpp.html", "inherits.html"):
        assert open_page((site() / name).as_uri(), width=390, java_script_enabled=False).evaluate(ADDED_WIDTH) <= 0


@pytest.mark.parametrize("name", ["structOven.html", "group__core.html", "inherits.html"])
def test_the_blocks_are_accessible(open_page, site, name):
    assert violations(open_page((site() / name).as_uri()), ".im-diagram") == []
