"""Redrawing class, call and group graphs: against `dot` on the originals, and as a page opens in Chromium."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.code import checkout
from benchmarks.projects import WORK, made_once
from benchmarks.running import CACHE, COMMAND, Row, timed, typical
from tests.support.class_project import callers, document_classes
from tests.support.diagrams import new_blocks, old_pictures
from tests.support.doxygen import run_doxygen

_FORMATS = ("svg", "png")
_BATCH = 50
_CALL_GRAPHS = 200
_COPY = WORK / "diagrams-patched"
# To the first frame after the load event, which waits for every image and frame.
_NOTE_OPENING = """window.opened = new Promise((resolve) =>
  addEventListener("load", () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))))"""


def _leveldb(image: str) -> Path:
    options = dict.fromkeys(("EXTRACT_ALL", "EXTRACT_PRIVATE", "CALL_GRAPH", "CALLER_GRAPH", "DIRECTORY_GRAPH"), "YES")
    options |= {"PROJECT_NAME": "leveldb", "INPUT": "db include table util", "FILE_PATTERNS": "*.h *.cc"}
    options |= {"EXCLUDE_PATTERNS": "*_test.cc", "DOT_MULTI_TARGETS": "YES", "DOT_CLEANUP": "NO"}

    def document(folder: Path) -> None:
        run_doxygen(folder, sources=checkout("leveldb"), DOT_IMAGE_FORMAT=image, **options)

    return made_once(f"leveldb-doxygen-{image}", document) / "html"


def _patch(html: Path, *flags: object) -> float:
    """A fresh copy, with an empty cache. Copying is not timed."""
    for folder in (_COPY, CACHE):
        shutil.rmtree(folder, ignore_errors=True)
    return timed(COMMAND, "patch", shutil.copytree(html, _COPY), *flags).seconds


def _dot(html: Path, pictures: list[str], image: str) -> float:
    """Makes an image and a map of each, as Doxygen does, in two processes."""
    folder = WORK / "diagrams-dot"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    files = [shutil.copy((html / picture).with_suffix(".dot"), folder) for picture in pictures]
    commands = [["dot", f"-T{image}", "-Tcmapx", "-O", *files[at : at + _BATCH]] for at in range(0, len(files), _BATCH)]
    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda command: subprocess.run(command, check=True, capture_output=True), commands))
    return time.perf_counter() - start


def _size(html: Path) -> int:
    """Without includemap/, and without the .dot files, which a published site would not have."""
    files = (path for path in html.rglob("*") if path.is_file() and path.suffix != ".dot")
    return sum(path.stat().st_size for path in files if not path.is_relative_to(html / "includemap"))


def redrawing() -> Iterator[Row]:
    return map(_redrawing, _FORMATS)


def _redrawing(image: str) -> Row:
    html, config = _leveldb(image), WORK / "include-graphs.toml"
    config.write_text('patch_graphs = ["include", "directory"]')
    pictures = [path for _, path in old_pictures(html)]
    peer = typical(lambda: _dot(html, pictures, image))
    extra = typical(lambda: _patch(html)) - typical(lambda: _patch(html, "-c", config))
    _patch(html, "--prune")
    before, after = _size(html), _size(_COPY)
    return {
        "Format": image.upper(),
        "Pictures": f"{len(pictures):,}",
        "Redrawn": f"{len(pictures) - len(old_pictures(_COPY)):,}",
        "Distinct": f"{len(list(_COPY.glob('includemap/diagrams/*.dot'))):,}",
        "`dot`": f"{peer:.1f} s",
        "Redrawing": f"{extra:.1f} s ({extra / peer:.2f} of `dot`)",
        "Original": f"{before / 1e6:.1f} MB",
        "Pruned": f"{after / 1e6:.1f} MB ({after / before:.2f} of it)",
    }


def long_page() -> Iterator[Row]:
    return map(_long_page, _FORMATS)


def _long_page(image: str) -> Row:
    """No page of leveldb's has so many graphs, so this one is generated."""

    def document(folder: Path) -> None:
        document_classes(folder, sources=callers(_CALL_GRAPHS), CALLER_GRAPH="NO", DOT_IMAGE_FORMAT=image)

    html = made_once(f"call-graphs-{image}", document) / "html"
    _patch(html)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        before, after = (typical(lambda site=site: _opening(browser, site), 5) for site in (html, _COPY))
    return {
        "Format": image.upper(),
        "Call graphs": sum(page == "tasks_8cpp.html" for page, _ in new_blocks(_COPY)),
        "Doxygen's page opens in": f"{before * 1e3:,.0f} ms",
        "Patched": f"{after * 1e3:,.0f} ms ({after / before:.2f} of it)",
    }


def _opening(browser: Browser, site: Path) -> float:
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        page.add_init_script(_NOTE_OPENING)
        page.goto((site / "tasks_8cpp.html").as_uri(), timeout=0)
        return page.evaluate("window.opened") / 1e3
