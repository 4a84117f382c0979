"""An arrow between directories that is no link lists as many includes as it counts."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import click_arrow
from tests.support.cli import build, run, write
from tests.support.doxygen import document
from tests.support.graphs import saved
from tests.support.layouts import SIDE_BY_SIDE

PROJECT = SIDE_BY_SIDE | {
    "main.c": ["include/net/socket.h", "<map>"],
    "tools/ping.c": ["include/net/socket.h", "include/core/log.h?"],
    "lib/net/probe.c": ["include/net/socket.h"],
    "lib/network/other.c": ["include/net/socket.h"],
    **{f"lib/net/tls/cipher{number}.c": ["include/core/base.h"] for number in range(230)},
}
# In one call, because there are hundreds of arrows.
OPEN_EACH = """async (arrows) => {
  const press = (target, key) => target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const found = [], end = Date.now() + 15000;
  for (const arrow of arrows) {
    press(arrow, "Enter");
    while (!arrow.matches(".im-chosen") && Date.now() < end) await new Promise((resolve) => setTimeout(resolve));
    const note = document.querySelector(".im-note");
    found.push([arrow.querySelector("title").textContent, note.querySelector("b").textContent, note.querySelectorAll("li").length]);
    press(note, "Escape");
  }
  return found;
}"""  # noqa: E501


@pytest.fixture(scope="module", params=["", '[components]\ntools = ["tools/**", "lib/net/probe.c"]'], ids=["0", "1"])
def site(tmp_path_factory, request):
    folder = write(tmp_path_factory.mktemp("arrows"), {"settings.toml": request.param})
    return build(folder / "site", saved(folder / "graph.json", PROJECT), "--config", folder / "settings.toml")


def checked_counts(page):
    counts = []
    for title, heading, rows in page.locator("figure:visible .im-arrows > [data-from]").evaluate_all(OPEN_EACH):
        counts.append(int(title.split()[0]))
        assert heading.startswith(f"{title} from ") and rows == counts[-1]
    return counts


def test_on_a_directorys_page(open_page, site):
    page, counts = open_page("data:,"), []
    for path in (site / "dirs").rglob("*.html"):
        page.goto(path.as_uri())
        counts += checked_counts(page)
    assert max(counts) > 200


def test_on_every_level_of_the_architecture(open_page, site):
    page, counts = open_page((site / "architecture.html").as_uri()), []
    for level in page.locator(".level").all():
        page.locator(f'.choices:visible [href="#{level.get_attribute("id")}"]').click()
        counts += checked_counts(page)
    assert counts


def test_in_a_patched_directory_page(open_page, tmp_path):
    options = {"DIRECTORY_GRAPH": "YES", "INCLUDE_GRAPH": "NO", "INCLUDED_BY_GRAPH": "NO", "INCLUDE_PATH": "."}
    html = document(tmp_path, SIDE_BY_SIDE, FILE_PATTERNS="*.h *.c", **options)
    run("patch", html)
    page, counts = open_page("data:,"), []
    for path in html.glob("dir_*.html"):
        page.goto(path.as_uri())
        if found := checked_counts(page):
            counts += found
            click_arrow(page, page.locator(".im-arrows > [data-from]").first)
            expect(page.locator(".im-note li")).to_have_count(found[0])
    assert max(counts) > 1


def test_a_mark_on_a_directory_leads_where_its_box_does(visit):
    page = visit("large/dirs/io.html")
    page.locator(".im-box", has_text="core/").locator("tspan").click()
    expect(page.locator("h1")).to_have_text("core/")
