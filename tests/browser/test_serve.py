import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from generator.serve import Server
from tests.support.cli import COMMAND, run, write
from tests.support.graphs import saved

SLOW = {"timeout": 60_000}


@contextmanager
def serving(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, "serve", "--port", "0", *arguments], **pipes) as server:
        try:
            yield server, next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()
    assert server.returncode == 0


def test_serves_on_loopback_and_reloads_after_each_change(open_page):
    saved("input/graph.json", {"a.h": ["b.h"]})
    with serving() as (server, url):
        (address,) = {link.laddr for link in psutil.Process(server.pid).net_connections() if link.status == "LISTEN"}
        assert address.ip == "127.0.0.1"
        assert "--port" in run("serve", "--port", address.port, status=2).stderr
        page = open_page(url + "files/a.h.html")
        saved("input/graph.json", {"a.h": ["b.h", "fresh.h"]})
        expect(page.locator("main")).to_contain_text("fresh.h", **SLOW)
        write(".", {"includemap.toml": 'title = "Second"'})
        expect(page).to_have_title(re.compile("Second"), **SLOW)
        page.close()


def test_a_failed_rebuild_shows_in_the_browser_until_it_is_mended(open_page):
    saved("input/graph.json", {"a.h": ["b.h"]})
    with serving() as (_, url):
        page = open_page(url)
        banner = page.locator("body > [role=alert]")
        for mistake, message in [
            ("title = ", "includemap.toml: Invalid value"),
            ('exclude = ["<b>[a-Z]"]', 'includemap.toml: the pattern "<b>[a-Z]"'),
            ('input = "nowhere"', "nowhere does not exist"),
            ('pages = "notes"\nextra_css = "own.css"', "pages names notes"),
        ]:
            write(".", {"includemap.toml": mistake})
            expect(banner).to_contain_text(message, **SLOW)
        write(".", {"notes/index.md": "A late page."})
        expect(banner).to_contain_text("extra_css names own.css", **SLOW)
        write(".", {"own.css": "h1 { color: rgb(1, 2, 3) }"})
        expect(page.locator("main")).to_contain_text("A late page.", **SLOW)
        expect(page.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
        expect(banner).to_have_count(0)
        page.close()


def test_a_builds_warnings_show_in_the_browser_until_they_are_mended(open_page):
    saved("input/graph.json", {"a.h": ["b.h"]})
    write(".", {"includemap.toml": 'pages = "notes"', "notes/index.md": "See [[gone.h]]."})
    with serving() as (_, url):
        page = open_page(url + "files/a.h.html")
        warning = page.get_by_role("status").filter(has_text="gone.h")
        expect(warning).to_be_visible(**SLOW)
        write(".", {"notes/index.md": "See [[b.h]]."})
        expect(warning).to_have_count(0, **SLOW)
        page.close()


def test_a_missing_page_appears_once_its_source_does(browser):
    write(".", {"a.h": "int a;\n"})
    with serving(".") as (_, url), browser.new_context() as context:
        page = context.new_page()
        assert page.goto(url + "files/b.h.html").status == 404
        write(".", {"b.h": '#include "a.h"\n'})
        expect(page.locator("h1")).to_contain_text("b.h", **SLOW)


@pytest.mark.parametrize(("platform", "reuses"), [("linux", True), ("win32", False)])
def test_only_windows_does_without_reuse_of_the_address(monkeypatch, platform, reuses):
    monkeypatch.setattr("sys.platform", platform)
    with Server(Path(), 0) as server:
        assert bool(server.socket.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)) is reuses
