import json

import pytest
from playwright.sync_api import expect

from tests.support.cli import build, write
from tests.support.graphs import graph_json

# For each arrow: its shaft's colour and opacity, then its head's, and what outlines the head.
PAINT = """(svg) => [...svg.querySelectorAll("[data-from]")].map((arrow) => {
  const [shaft, head] = [arrow, arrow.nextElementSibling].map((part) => getComputedStyle(part));
  return [[shaft.stroke, shaft.opacity], [head.fill, head.opacity], head.stroke];
})"""


@pytest.fixture
def page(open_page, tmp_path):
    data = json.loads(graph_json({"top.h": ["a.h", "b.h?"], "a.h": ["far.h"]}))
    data["not_followed"] = [{"from": "b.h", "to": "far.h", "spelling": '"far.h"', "line": 9, "condition": "WIN"}]
    site = build(tmp_path / "site", write("in", {"graph.json": json.dumps(data)}))
    return open_page(f"{site.as_uri()}/files/top.h.html")


def test_a_head_is_solid_and_follows_its_shaft_in_every_state(page):
    svg, seen = page.locator("#includes svg"), set()
    for kind in ("likely", "conditional", "breaks", "back", "added", "removed"):
        svg.locator("[data-from]").first.evaluate("(arrow, kind) => arrow.setAttribute('class', `im-${kind}`)", kind)
        for part in svg.locator(".im-box, [data-from]").all():
            part.focus()
            for shaft, head, outline in svg.evaluate(PAINT):
                assert head == shaft and outline == "none", kind
                seen.add(tuple(shaft))
    assert len(seen) >= 8


def test_a_head_can_be_chosen(page):
    page.locator(".im-likely + .im-head").click()
    expect(page.locator(".im-note li")).to_have_text("top.h includes b.h likely")


def test_a_dotted_arrow_cites_the_include_that_was_not_followed(page):
    arrow = page.locator("#includes .im-likely")
    arrow.evaluate("""(arrow) => {
      const boxes = [...arrow.ownerSVGElement.querySelectorAll(".im-box")];
      const [from, to] = ["b.h", "far.h"].map((name) => boxes.findIndex((box) => box.textContent.startsWith(name)));
      Object.assign(arrow.dataset, { from, to });
      arrow.classList.add("im-conditional");
    }""")
    arrow.press("Enter")
    expect(page.locator(".im-note li")).to_have_text('b.h:9 #include "far.h" not followed: #if WIN')


def test_a_direct_neighbour_differs_in_more_than_colour(page):
    direct, other = (
        page.locator("#includes .im-box", has_text=name)
        .locator("rect")
        .evaluate("frame => parseFloat(getComputedStyle(frame).strokeWidth)")
        for name in ("a.h", "far.h")
    )
    assert direct >= 2 * other
