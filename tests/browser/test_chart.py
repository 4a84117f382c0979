import pytest
from playwright.sync_api import expect

from tests.support.browser import SMALLEST_TEXT, next_frames


@pytest.mark.parametrize("width", [390, 1024, 1280])
def test_the_axes_of_the_hotspot_chart_are_in_view(visit, width):
    page = visit("large/hotspots.html", width=width)
    page.locator(".chart").evaluate("chart => chart.scrollIntoView()")
    for text in page.locator('.chart .tick:is([text-anchor="end"], :has-text("→"))').all():
        expect(text).to_be_in_viewport(ratio=0.95)
    assert page.evaluate(SMALLEST_TEXT) >= 11
    assert page.locator(".chart .scroll").evaluate("frame => frame.scrollWidth > frame.clientWidth") == (width < 1280)


# The strip at the frame's left, up to the end of the axis's numbers, is searched for a file's dot or name.
FILES_OVER_THE_AXIS = """(frame) => {
  const { left, top, bottom } = frame.getBoundingClientRect();
  const axisEnd = frame.querySelector('.tick[text-anchor="end"]').getBoundingClientRect().right;
  const found = new Set();
  for (let x = left; x < axisEnd - 1; x += 4) {
    for (let y = top; y < bottom; y += 4) found.add(document.elementFromPoint(x, y).closest("a")?.textContent);
  }
  return [...found].filter(Boolean);
}"""


def test_on_a_phone_no_file_lies_over_the_upright_axis(visit):
    page = visit("armnn/hotspots.html", width=390)
    frame = page.locator(".chart .scroll")
    frame.evaluate("frame => frame.scrollIntoView({ block: 'center' })")
    for scrolled in (0, -200, -500, -2000):
        frame.evaluate("(frame, left) => frame.scrollTo({ left })", scrolled)
        next_frames(page)
        assert frame.evaluate(FILES_OVER_THE_AXIS) == [], scrolled
    page.locator(".chart .named circle").first.click()
    expect(page.locator(".file")).to_be_visible()
