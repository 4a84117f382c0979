import pytest
from playwright.sync_api import expect

from tests.support.browser import SMALLEST_TEXT


@pytest.mark.parametrize("width", [390, 1024, 1280])
def test_the_axes_of_the_hotspot_chart_are_in_view(visit, width):
    page = visit("large/hotspots.html", width=width)
    page.locator(".chart").evaluate("chart => chart.scrollIntoView()")
    for text in page.locator('.chart .tick:is([text-anchor="end"], :has-text("→"))').all():
        expect(text).to_be_in_viewport(ratio=0.95)
    assert page.evaluate(SMALLEST_TEXT) >= 11
    assert page.locator(".chart .scroll").evaluate("frame => frame.scrollWidth > frame.clientWidth") == (width < 1280)
