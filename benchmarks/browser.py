"""What a reader meets in Chromium: search that forgives, a long column, and text that stays readable."""

import json
import random
import shutil
import string
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.projects import WORK, html_of, maps_of
from benchmarks.running import SITE, build
from tests.support.browser import SMALLEST_TEXT
from tests.support.graphs import saved

Row = dict[str, object]
_WIDTHS = (390, 768, 1440)
_PAGES_SAMPLED = 25

# Runs `act`, and waits until `watched` has changed and the page is laid out again.
_TIMED = """const timed = async (watched, act) => {
  const changed = new Promise((resolve) => new MutationObserver(resolve).observe(watched, { childList: true, subtree: true }));
  const start = performance.now();
  act();
  await changed;
  await Promise.resolve();
  document.body.offsetHeight;
  return performance.now() - start;
};
const type = (box, text) => () => ((box.value = text), box.dispatchEvent(new Event("input")));
const one = (selector) => document.querySelector(selector);"""  # noqa: E501
_SEARCH = f"""async (queries) => {{ {_TIMED}
  const results = [];
  for (const typed of queries) {{
    const milliseconds = await timed(one(".search ul"), type(one(".search input"), typed));
    results.push({{ milliseconds, paths: [...one(".search ul").children].map((option) => option.title) }});
  }}
  return results;
}}"""
_COLUMN = f"""async () => {{ {_TIMED}
  const opening = await timed(one(".walk-chain"), () => one(".step").click());
  return [opening, await timed(one(".walk-column:last-child .rows"), type(one(".walk-column input"), "12"))];
}}"""


@contextmanager
def _page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()


def _files(site: Path) -> list[dict[str, str]]:
    return [file for file in json.loads((site / "graph.json").read_text())["files"] if not file["external"]]


def _search(page: Page, site: Path, queries: list[str]) -> list[dict]:
    page.goto((site / "about.html").as_uri())
    page.locator(".search input").fill("a")
    page.get_by_role("option").first.wait_for()
    return page.evaluate(_SEARCH, queries)


def _slipped(kind: str, name: str, chance: random.Random) -> str:
    """The slip is before the extension."""
    at = chance.randrange(max(1, len(name.rsplit(".")[0]) - 1))
    letter = chance.choice(string.ascii_lowercase.replace(name[at].lower(), ""))
    middle = {"wrong": letter + name[at + 1], "swapped": name[at + 1] + name[at], "missing": name[at + 1]}
    return name[:at] + middle.get(kind, name[at : at + 2]) + name[at + 2 :]


def slips_in(site: Path) -> Iterator[Row]:
    files, chance = _files(site), random.Random(0)
    with _page() as page:
        for kind in ("right", "wrong", "swapped", "missing"):
            row: Row = {"Letter": kind, "Files": len(files)}
            names = [_slipped(kind, file["name"], chance) for file in files]
            forms = {
                "Name": names,
                "Name without extension": [name.rsplit(".", 1)[0] for name in names],
                "Path": [file["path"].removesuffix(file["name"]) + n for file, n in zip(files, names, strict=True)],
            }
            for form, queries in forms.items():
                found = zip(files, _search(page, site, queries), strict=True)
                row[form] = f"{sum(file['path'] in hit['paths'][:5] for file, hit in found) / len(files):.1%}"
            yield row


def reading_of(site: Path) -> Row:
    """Each sampled name is typed letter by letter, with a slip. Text is measured in the page and in full screen."""
    chance = random.Random(0)
    files = chance.sample(_files(site), _PAGES_SAMPLED)
    names = [_slipped("swapped", file["name"], chance) for file in files]
    overviews = [path.name for path in site.glob("*.html") if b"includemap-graph" in path.read_bytes()]
    with _page() as page:
        hits = _search(page, site, [name[: end + 1] for name in names for end in range(len(name))])
        times = [hit["milliseconds"] for hit in hits]
        row: Row = {"Median keystroke": f"{median(times):.0f} ms", "Slowest": f"{max(times):.0f} ms"}
        for width in _WIDTHS:
            page.set_viewport_size({"width": width, "height": 900})
            pages = [*(file["page"] for file in files), *overviews, "files.html", "hotspots.html"]
            row[f"Smallest text at {width}"] = f"{min(_smallest_text(page, site / path) for path in pages):.1f} px"
    return row


def _smallest_text(page: Page, path: Path) -> float:
    page.goto(f"{path.as_uri()}#walk=")
    sizes = [page.evaluate(SMALLEST_TEXT)]
    for tab in page.get_by_role("tab").all() or [None]:
        if tab:
            tab.click()
            page.locator(".walk-column").wait_for()
        for expand in page.locator(".im-expand:visible").all()[:1]:
            sizes.append(page.evaluate(SMALLEST_TEXT))
            expand.click()
            page.keyboard.press("-")
            sizes.append(page.evaluate(SMALLEST_TEXT))
            page.keyboard.press("Escape")
    return min(sizes)


def column_of(site: Path) -> Row:
    """Each time is the first in a fresh page."""
    times = []
    with _page() as page:
        for _ in range(7):
            page.goto("about:blank")
            page.goto(f"{(site / 'files/low.h.html').as_uri()}#walk=")
            page.locator(".step").wait_for()
            times.append(page.evaluate(_COLUMN))
    opening, filtering = zip(*times, strict=True)
    return {"Opens in": f"{median(opening):.0f} ms", "Filters in": f"{median(filtering):.0f} ms"}


def slips() -> Iterator[Row]:
    """How often the file meant is among the first five."""
    build(html_of("libzypp-doc"))
    yield from slips_in(SITE)


def reading() -> Iterator[Row]:
    for package, source in (("gnuradio-doc", html_of), ("vtk9-doc", maps_of)):
        build(source(package))
        yield {"Site": package} | reading_of(SITE)


def long_column() -> Iterator[Row]:
    project = {f"part{number}.h": ["hub.h"] for number in range(5000)} | {"hub.h": ["low.h"]}
    build(saved(WORK / "hub/graph.json", project))
    yield {"Rows": "5,000"} | column_of(SITE)
