"""A diagram that is larger than its place in a Doxygen page."""

from functools import cache

import pytest
from playwright.sync_api import expect

from tests.support.browser import next_frames
from tests.support.class_project import document_classes
from tests.support.cli import run
from tests.support.doxygen import VERSIONS

# The signature makes Doxygen's table wide. The calls make a tall picture, with its subject halfway down.
STEPS = [f"a_step_of_the_firing_number_{number}" for number in range(40)]
SOURCE = "void the_one_that_every_step_calls() {}\n"
SOURCE += "".join(f"void {step}() {{ the_one_that_every_step_calls(); }}\n" for step in STEPS)
SOURCE += "void fire(const unsigned long long *the_temperature_at_which_the_glaze_begins_to_melt_and_run) {\n"
SOURCE += "".join(f"  {step}();\n" for step in STEPS) + "}\n"
# Scrolls up and down only, as a reader does who comes down the page.
SCROLL_TO_TOP = """(figure) => {
  figure.scrollIntoView();
  for (let around = figure.parentElement; around; around = around.parentElement) around.scrollLeft = 0;
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    @cache
    def patched(program, tree_view):
        options = {"GENERATE_TREEVIEW": tree_view, "HTML_DYNAMIC_SECTIONS": "YES", "CALLER_GRAPH": "NO"}
        html = document_classes(tmp_path_factory.mktemp("frames"), program, {"kiln.cpp": SOURCE}, **options)
        run("patch", html)
        return html

    return patched


@pytest.fixture
def unfold(open_page, site):
    """Opens the section of the call graph, and gives its figure."""

    def unfolded(program="doxygen", tree_view="NO", width=390):
        page = open_page((site(program, tree_view) / "kiln_8cpp.html").as_uri(), width=width)
        member = page.locator(".memitem", has_text="the_temperature")
        member.locator(".dynheader").dispatch_event("click")
        figure = member.locator("figure")
        expect(figure).to_be_visible()
        figure.evaluate(SCROLL_TO_TOP)
        expect(figure.locator(".im-pan")).to_be_visible()
        next_frames(page)
        figure.evaluate(SCROLL_TO_TOP)
        return figure

    return unfolded


@pytest.mark.parametrize("program", VERSIONS)
@pytest.mark.parametrize("tree_view", ["YES", "NO"])
@pytest.mark.parametrize("width", [390, 1440])
def test_a_call_graph_fits_its_pane_and_opens_on_its_subject(unfold, program, tree_view, width):
    figure = unfold(program, tree_view, width)
    frame = figure.bounding_box()
    pane = figure.page.locator("div.contents").bounding_box()
    assert frame["x"] + frame["width"] <= pane["x"] + pane["width"]
    assert frame["width"] >= pane["width"] - 30
    expect(figure.locator(".im-expand")).to_be_in_viewport(ratio=1)
    expect(figure.locator(".im-root")).to_be_in_viewport(ratio=0.9)


def test_dragging_pans_both_ways_and_the_keys_reach_the_far_end(unfold):
    figure = unfold()
    page, subject = figure.page, figure.locator(".im-root")
    address, before = page.url, subject.bounding_box()
    page.mouse.move(before["x"] + 30, before["y"] + 10)
    page.mouse.down()
    page.mouse.move(before["x"] + 20, before["y"] + 70, steps=5)
    page.mouse.up()
    after = subject.bounding_box()
    assert (after["x"], after["y"]) == pytest.approx((before["x"] - 10, before["y"] + 60), abs=2)
    assert page.url == address
    subject.press("ArrowLeft")
    expect(figure.locator(".im-box:focus")).to_be_in_viewport(ratio=0.5)


def test_it_is_on_its_subject_again_after_full_screen(unfold):
    figure = unfold()
    figure.get_by_role("button", name="Full screen").click()
    figure.get_by_role("button", name="Close").click()
    expect(figure.locator("dialog")).to_have_count(0)
    expect(figure.locator(".im-root")).to_be_in_viewport(ratio=0.9)


def test_paper_gets_all_of_a_picture_that_pans(unfold):
    figure = unfold()
    figure.page.emulate_media(media="print")
    frame, picture = figure.locator(".im-pan").bounding_box(), figure.locator(".im-svg").bounding_box()
    assert picture["width"] <= frame["width"] <= 390
    assert picture["height"] <= frame["height"] <= 900
