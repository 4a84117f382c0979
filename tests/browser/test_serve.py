import re
import subprocess

import psutil
from playwright.sync_api import expect

from tests.support.cli import COMMAND, run, write
from tests.support.graphs import saved


def test_serves_on_loopback_and_reloads_after_each_change(open_page):
    saved("input/graph.json", {"a.h": ["b.h"]})
    write(".", {"includemap.toml": 'title = "First"'})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, "serve", "--port", "0"], **pipes) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            (address,) = {
                link.laddr for link in psutil.Process(server.pid).net_connections() if link.status == "LISTEN"
            }
            assert address.ip == "127.0.0.1"
            assert "--port" in run("serve", "--port", address.port, status=2).stderr
            page = open_page(url)
            saved("input/graph.json", {"a.h": ["b.h", "fresh.h"]})
            expect(page.locator("figure")).to_contain_text("fresh.h", timeout=30_000)
            write(".", {"includemap.toml": "title = "})
            assert "includemap.toml" in server.stderr.readline()
            write(".", {"includemap.toml": 'title = "Second"'})
            expect(page.locator("h1")).to_have_text("Second", timeout=30_000)
            page.close()
        finally:
            server.terminate()
    assert server.returncode == 0
