import pytest
from playwright.sync_api import expect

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
