import pytest
from playwright.sync_api import expect

from tests.support.cli import build, write
from tests.support.graphs import saved


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("count", [4, 12])
def test_many_markdown_pages_are_in_a_menu(open_page, tmp_path, width, count):
    titles = [f"Guide {number:02}" for number in range(count)]
    pages = {f"notes/guide{number:02}.md": f"# {title}" for number, title in enumerate(titles)}
    write(".", pages | {"includemap.toml": 'pages = "notes"'})
    site = build(tmp_path / "site", saved("in/graph.json", {"a.h": ["b.h"]}))
    page = open_page(f"{site.as_uri()}/files/a.h.html", width=width)
    for title in (titles[-1], titles[0]):
        page.locator(".menu summary").click()
        expect(page.locator(".menu a")).to_have_text(titles)
        link = page.locator(".menu").get_by_role("link", name=title)
        expect(link).to_be_in_viewport(ratio=1)
        link.click()
        expect(page.locator("h1")).to_have_text(title)


LONG_TITLES = ["How the layers of this project came to be as they are, and why " * 3, "Unbroken_" * 20]


@pytest.fixture
def open_guide(open_page, tmp_path):
    """Opens the second of the pages with the given titles."""

    def opener(titles=("One", "Two", "Three", "Four"), **options):
        pages = {f"notes/guide{number}.md": f"# {title}" for number, title in enumerate(titles)}
        write(".", pages | {"includemap.toml": 'pages = "notes"'})
        site = build(tmp_path / "site", saved("in/graph.json", {"a.h": ["b.h"]}))
        return open_page(f"{site.as_uri()}/pages/guide1.html", **options)

    return opener


def test_escape_closes_it_and_returns_to_its_button(open_guide):
    page = open_guide()
    page.locator(".menu summary").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Escape")
    expect(page.locator(".menu div")).to_be_hidden()
    expect(page.locator(".menu summary")).to_be_focused()


def test_a_click_outside_closes_it(open_guide):
    page = open_guide()
    page.locator(".menu summary").click()
    page.mouse.click(20, 600)
    expect(page.locator(".menu div")).to_be_hidden()


def test_it_closes_when_the_focus_leaves(open_guide):
    page = open_guide()
    page.locator(".menu summary").press("Enter")
    for link in page.locator(".menu a").all():
        page.keyboard.press("Tab")
        expect(link).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator(".menu div")).to_be_hidden()


def test_the_current_page_is_marked(open_guide):
    page = open_guide()
    page.locator(".menu summary").click()
    expect(page.locator(".menu [aria-current=page]")).to_have_text("Two")
    expect(page.locator(".menu [aria-current=page]")).to_have_css("font-weight", "650")


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("others", [[], ["Three", "Four"]], ids=["in the bar", "in the menu"])
def test_a_long_title_makes_the_page_no_wider(open_guide, others, scripts):
    page = open_guide(LONG_TITLES + others, java_script_enabled=scripts)
    if others:
        page.locator(".menu summary").click()
    for width in (320, 390, 860, 861, 900, 1024, 1440):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for link in page.locator(".bar nav a").all():
            box = link.bounding_box()
            assert 0 <= box["x"] <= width - box["width"], width
