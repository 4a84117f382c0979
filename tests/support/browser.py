"""Looking at pages in a browser, and graphs that hold every kind of doubt."""
# ruff: noqa: E501

import json
import random
import threading
from contextlib import contextmanager
from functools import partial
from http.server import ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support.graphs import graph_json, random_project

SMALLEST_TEXT = """() => {
  const sizes = [];
  const texts = document.createTreeWalker(document.querySelector(".includemap-block") ?? document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const holder = texts.currentNode.parentElement;
    if (!texts.currentNode.data.trim() || !holder.checkVisibility()) continue;
    const { a, b } = holder.getScreenCTM?.() ?? { a: 1, b: 0 };
    sizes.push(parseFloat(getComputedStyle(holder).fontSize) * Math.hypot(a, b));
  }
  return sizes.reduce((least, size) => Math.min(least, size));
}"""
_MIDDLE = """(path) => {
  path.scrollIntoView({ block: "center", inline: "center" });
  const { x, y } = path.getPointAtLength(path.getTotalLength() / 3).matrixTransform(path.getScreenCTM());
  return [x, y];
}"""


# For what a file: address treats otherwise: loading data, history, storage, downloads and links between folders.
on_disk_too = pytest.mark.parametrize("base", ["http", "file"], indirect=True)


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # a browser opens more connections at once than the usual five


@contextmanager
def serving(handler, folder):
    with _Server(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def row(page, name, column=-1):
    """A row of the walk."""
    return page.locator(".walk-column").nth(column).locator(f'.step[aria-label^="{name},"]')


def next_frames(page):
    """Lets the page's observers see a change, and draw what follows from it."""
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")


def click_arrow(page, arrow, miss=0):
    x, y = arrow.evaluate(_MIDDLE)
    page.mouse.click(x + miss, y + miss)


def violations(page, within=None, only=()):
    options = {"preload": False, "resultTypes": ["violations"]} | ({"runOnly": list(only)} if only else {})
    found = Axe().run(page, within, options=options).response["violations"]
    return [(violation["id"], violation["nodes"][0]["html"][:200]) for violation in found]


def doubtful_project(seed, folder=""):
    """A graph.json, as a dict, with likely and not-followed includes, gaps, cycles and what only maps show."""
    chance = random.Random(seed)
    project = {
        folder + name: [other if other[0] == "<" else folder + other for other in others]
        for name, others in random_project(seed, most_files=10).items()
    }
    data = json.loads(graph_json(project))
    includes, data["includes"], data["not_followed"] = data["includes"], [], []
    for line, include in enumerate(includes, start=1):
        include |= {"line": line, "spelling": chance.choice(['"x.h"', "<x.h>", "<x.h>"])}
        if chance.random() < 0.25:
            data["not_followed"].append(include | {"condition": f"defined(C{line})"})
        else:
            data["includes"].append(include | {"evidence": chance.choice(["stated", "stated", "likely"])})
    gaps = [("untold", "any"), ("unreported", "any"), ("unnamed", "externals"), ("no listing", "skipped")]
    for file in data["files"]:
        file["dependants_complete"] = chance.random() < 0.8
        if not file["external"]:
            own = [{"reason": reason, "hides": hides, "text": "#include X"} for reason, hides in gaps]
            file["gaps"] = [gap for gap in own if chance.random() < 0.06]
            file["also_reaches"] = [other for other in project if other != file["id"] and chance.random() < 0.03]
    return data
