"""A link within a page keeps the reader's place in the address."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import on_disk_too

PLACE = "#included-by&walk=Oven.h&why=limits.h"


def expect_place(page):
    expect(page.locator(".answer h2")).to_have_text("Why does Sensor.h include limits.h?")
    expect(page.locator("#included-by .walk-column")).to_have_count(2)


@pytest.mark.parametrize("target", ["includes-list", "included-by-list"])
@on_disk_too
def test_a_link_in_the_header_keeps_the_question_and_the_walk(visit, open_page, target):
    page = visit(f"sample/files/Sensor.h.html{PLACE}", width=390)
    address = page.url
    expect_place(page)
    page.locator(f'.reach [href="#{target}"]').click()
    expect(page).to_have_url(f"{address}&at={target}")
    expect(page.locator(f"#{target} h2").first).to_be_in_viewport()
    page.reload()
    for shown in (page, open_page(page.url, width=390)):
        expect_place(shown)
        expect(shown.locator(f"#{target} h2").first).to_be_in_viewport()
    page.go_back()
    expect(page).to_have_url(address)
    expect_place(page)


def test_back_to_a_heading_shuts_a_walk_that_came_after_it(visit):
    page = visit("sample/files/Sensor.h.html")
    address = page.url
    page.locator('.reach [href="#includes-list"]').click()
    page.get_by_role("button", name="Walk", exact=True).click()
    expect(page.locator(".walk-column")).to_have_count(1)
    page.go_back()
    expect(page.locator(".includemap-walk")).to_have_count(0)
    assert page.url == f"{address}#includes-list"


@pytest.mark.parametrize(
    "place",
    [f"sample/files/Sensor.h.html{PLACE}", "large/files.html#filter=util", "large/architecture.html#im-overview"],
)
def test_the_skip_link_keeps_the_address(visit, base, place):
    page = visit(place)
    page.wait_for_load_state("networkidle")
    page.get_by_role("link", name="Skip to content").press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator("main :focus")).to_have_count(1)
    assert page.url == base + place
