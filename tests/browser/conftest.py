import os
import shutil
from http.server import SimpleHTTPRequestHandler

import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import serving
from tests.support.cli import build, write
from tests.support.graphs import large_project, odd_project, saved

RULE = '[[rules]]\nname = "no boost"\nfrom = "app/**"\nmust_not_reach = "<boost/**>"'


class StrictHost(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Content-Security-Policy", "default-src 'self'")
        super().end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or next(found))


@pytest.fixture(scope="session")
def sites(tmp_path_factory, armnn_site, sample_html):
    top = tmp_path_factory.mktemp("sites")
    write(top, {"odd.json": odd_project(), "rules.toml": RULE})
    shutil.copytree(armnn_site, top / "sub/armnn")
    shutil.copytree(sample_html, top / "sub/api")
    build(top / "sub/large", saved(top / "large.json", large_project()), "--config", top / "rules.toml")
    build(top / "sub/sample", sample_html, "--doxygen-url", "../api")
    build(top / "sub/odd", top / "odd.json")
    return top


@pytest.fixture(scope="session")
def strict_host(sites):
    with serving(StrictHost, sites) as server:
        yield f"http://127.0.0.1:{server.server_port}"


@pytest.fixture
def base(request, sites, strict_host):
    """The sites' address: under a sub-path of a host with a strict content security policy. See `on_disk_too`."""
    return f"{sites.as_uri() if getattr(request, 'param', 'http') == 'file' else strict_host}/sub/"


@pytest.fixture
def open_page(browser):
    """Opens a URL. The test fails on a console error, a dialog, or a request to another host."""
    trouble, contexts = [], []

    def opener(url, width=1440, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog))
        page.on(
            "request",
            lambda sent: sent.url.startswith(("file:", "data:", "http://127.0.0.1")) or trouble.append(sent.url),
        )
        page.goto(url)
        return page

    yield opener
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def visit(open_page, base):
    return lambda path, **options: open_page(base + path, **options)
