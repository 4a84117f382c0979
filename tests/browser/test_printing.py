import pytest
from playwright.sync_api import expect

from tests.support.cli import build, write
from tests.support.graphs import saved
from tests.support.pdf import needs_pdftotext, words_in

LOOKS = """(svg) => [...svg.querySelectorAll("*")].map((part) => {
  const { opacity, stroke, strokeWidth, fill } = getComputedStyle(part);
  return [opacity, stroke, strokeWidth, fill].join();
})"""
CUT_OFF = """(walk) => [walk, ...walk.querySelectorAll("div")]
  .some((part) => part.scrollWidth > part.clientWidth + 1 || part.scrollHeight > part.clientHeight + 1)"""


def put_on_paper(page):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 720, "height": 1000})
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")


@pytest.mark.parametrize(
    ("place", "width", "columns"),
    [
        ("sample/files/Oven.h.html#walk=Sensor.h,raw_io.h", 1280, 3),
        ("large/files/base.h.html#included-by", 390, 1),
        ("large/external/vector.html#walk=base.h", 1280, 2),
    ],
)
def test_an_open_walk_is_printed_whole(visit, place, width, columns):
    page = visit(place, width=width)
    expect(page.locator(".walk-column")).to_have_count(columns)
    put_on_paper(page)
    expect(page.locator(".walk-column:visible")).to_have_count(columns)
    assert not page.locator(".includemap-walk").evaluate(CUT_OFF)


def test_narrow_paper_opens_no_walk(visit):
    page = visit("sample/files/Oven.h.html")
    put_on_paper(page)
    expect(page.locator(".includemap-walk")).to_have_count(0)


@pytest.mark.parametrize("event", ["pointerover", "focusin"])
def test_a_picture_is_printed_as_if_nothing_pointed_at_it(visit, event):
    page = visit("sample/files/Oven.h.html")
    svg = page.locator("#includes svg")
    plain = svg.evaluate(LOOKS)
    # Emulated paper would move the box from under a real pointer, which real printing does not.
    svg.locator("a", has_text="raw_io.h").dispatch_event(event)
    assert svg.evaluate(LOOKS) != plain
    page.emulate_media(media="print")
    assert svg.evaluate(LOOKS) == plain


def printed_words(page, paper="A4", *, landscape=False):
    margin = dict.fromkeys(("top", "right", "bottom", "left"), "1cm")
    return words_in(page.pdf(format=paper, landscape=landscape, margin=margin))


@needs_pdftotext
def test_every_chain_of_an_answer_is_printed(open_page, tmp_path):
    ways = [f"way{number}.h" for number in range(20)]
    project = {"top.h": ways} | {way: ["goal.h"] for way in ways}
    site = build(tmp_path / "site", saved("in/graph.json", project))
    page = open_page(f"{site.as_uri()}/files/top.h.html#why=goal.h")
    expect(page.locator(".answer summary")).to_have_text("7 more")
    texts = [word.text for word in printed_words(page)]
    answer = texts[: texts.index("What")]
    assert set(ways) <= set(answer)
    assert "more" not in answer
    expect(page.locator(".chains li:visible")).to_have_count(13)


@needs_pdftotext
def test_what_a_markdown_page_folds_is_printed(open_page, tmp_path):
    guide = "# Guide\n\n<details><summary>More</summary><p>Tucked</p></details>"
    write(".", {"notes/guide.md": guide, "includemap.toml": 'pages = "notes"'})
    site = build(tmp_path / "site", saved("in/graph.json", {"a.h": ["b.h"]}))
    page = open_page(f"{site.as_uri()}/pages/guide.html")
    assert "Tucked" in [word.text for word in printed_words(page)]


@needs_pdftotext
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_a_wide_picture_is_turned_whole_on_one_sheet_with_its_heading_and_key(visit, paper):
    page = visit("armnn/files/ResizeLayer.cpp.html")
    names = {text.split()[0] for text in page.locator("#includes .im-svg text").all_text_contents()}
    words = printed_words(page, paper)
    sheet = next(word.sheet for word in words if word.text == "Dashed:")
    upright = [word.text for word in words if word.sheet == sheet and len(word.text) > 3 and not word.is_turned]
    turned = {word.text: word for word in words if word.sheet == sheet and word.is_turned}
    assert upright[:2] == ["What", "includes"]
    assert {name for name in names if len(name) > 3} | {"Dashed:"} <= turned.keys()
    assert turned["WorkingMemDescriptor.hpp"].monospace_size > 6.4


@needs_pdftotext
@pytest.mark.parametrize(
    ("place", "word", "landscape", "is_turned"),
    [
        ("armnn/hotspots.html", "logarithmic.", False, True),
        ("armnn/files/ResizeLayer.cpp.html", "Dashed:", True, False),
        ("sample/files/Oven.h.html", "raw_io.h", False, False),
    ],
    ids=["the chart", "a sheet that lies already", "a narrow picture"],
)
def test_only_what_gains_by_it_is_turned(visit, place, word, landscape, is_turned):
    words = printed_words(visit(place), landscape=landscape)
    assert {printed.is_turned for printed in words if printed.text == word} == {is_turned}
