from http.server import SimpleHTTPRequestHandler

import pytest
from playwright.sync_api import expect

from tests.support.browser import serving
from tests.support.cli import build
from tests.support.graphs import saved


class CachingHost(SimpleHTTPRequestHandler):
    """Lets a browser keep scripts for ten minutes, as GitHub Pages does. Pages stand for ones that it fetched anew."""

    def end_headers(self):
        self.send_header("Cache-Control", "no-store" if ".html" in self.path else "max-age=600")
        super().end_headers()

    def log_request(self, *_):
        self.server.asked.append(self.path.partition("?")[0])


@pytest.fixture
def host(tmp_path):
    with serving(CachingHost, tmp_path / "site") as server:
        server.asked = []
        yield server


@pytest.fixture
def open_page(host, open_page):
    """The host comes first, so that it outlives the pages: one that is still fetching would log an error."""
    return open_page


def test_a_warm_cache_serves_the_data_until_a_new_publish(open_page, tmp_path, host):
    project, url = {f"f{number}.h": ["a.h"] for number in range(120)}, f"http://127.0.0.1:{host.server_port}"
    site = build(tmp_path / "site", saved("in/graph.json", project | {"b.h": ["old.h"]}))
    untouched = (site / "files/f1.h.html").read_bytes()
    page = open_page(f"{url}/files.html#filter=old.h")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.goto(f"{url}/files/b.h.html#walk=")
    expect(page.locator(".step .name")).to_have_text(["old.h"])
    assert host.asked.count("/assets/data.js") == 1
    build(site, saved("in/graph.json", project | {"b.h": ["new.h"]}))
    page.goto(f"{url}/files.html#filter=new.h")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.goto(f"{url}/files/b.h.html#walk=")
    expect(page.locator(".step .name")).to_have_text(["new.h"])
    assert (site / "files/f1.h.html").read_bytes() == untouched


@pytest.mark.parametrize("retry", ["button", "typing"])
def test_data_that_fails_to_load_is_reported_and_can_be_tried_again(browser, tmp_path, retry):
    site = build(tmp_path / "site", saved("in/graph.json", {"a.h": ["b.h"]}))
    (site / "assets/data.js").rename("away.js")
    with browser.new_page() as page:
        page.goto(f"{site.as_uri()}/files/a.h.html#why=b.h")
        expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
        (tmp_path / "away.js").rename(site / "assets/data.js")
        if retry == "button":
            page.get_by_role("button", name="Try again").click()
        else:
            page.get_by_role("combobox", name="Search files").fill("b")
        expect(page.locator(".answer li").first).to_have_text("a.h → b.h")
        expect(page.get_by_role("alert")).to_have_count(0)
        expect(page.locator(".im-loading")).to_have_count(0)


@pytest.mark.parametrize(
    ("place", "result"),
    [("files/a.h.html#walk=", ".step"), ("files/a.h.html#why=b.h", ".answer"), ("files/a.h.html", ".im-note")],
)
def test_a_slow_load_says_so(open_page, tmp_path, host, place, result):
    build(tmp_path / "site", saved("in/graph.json", {"a.h": ["b.h"]}))
    page, held = open_page("data:,"), []
    page.route("**/data.js*", lambda route: held.append(route))
    with page.expect_request("**/data.js*"):
        page.goto(f"http://127.0.0.1:{host.server_port}/{place}", wait_until="domcontentloaded")
        if result == ".im-note":
            page.locator("[data-from]").press("Enter")
    notice = page.get_by_role("status").filter(has_text="Loading")
    expect(notice).to_be_in_viewport()
    expect(notice).to_have_css("opacity", "1")
    held[0].continue_()
    expect(page.locator(result)).to_be_visible()
    expect(notice).to_have_count(0)
