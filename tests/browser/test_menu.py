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
