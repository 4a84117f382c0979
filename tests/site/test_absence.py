"""A page never calls something absent that the input could not show."""

import json
from pathlib import Path

from tests.support.cli import build, run, write
from tests.support.graphs import graph_json
from tests.support.pages import broken_links, words

SKIPPED = {"spelling": '"port.h"', "line": 7, "condition": "defined(__linux__)"}


def site_of(includes, gaps=None, **top):
    data = json.loads(graph_json(includes)) | top
    for file in data["files"]:
        if file["id"] in (gaps or {}):
            file |= {"gaps": gaps[file["id"]], "complete": all(gap["hides"] != "any" for gap in gaps[file["id"]])}
    write("input", {"graph.json": json.dumps(data)})
    return build(Path("site"))


def test_with_nothing_in_doubt_pages_say_so():
    site = site_of({"a.h": ["b.h"]})
    assert "Nothing includes it." in words(site / "files/a.h.html")
    assert "includes no other project file; " in words(site / "files/b.h.html")
    assert "None. No chain" in words(site / "cycles.html")
    assert "may be missing" not in words(site / "index.html")


def test_an_include_that_was_not_followed_is_listed_at_both_ends():
    skipped = [
        SKIPPED | {"from": "a.h", "to": "port.h"},
        SKIPPED | {"from": "port.h", "to": "<mutex>", "spelling": "<mutex>"},
    ]
    site = site_of({"port.h": ["top.h"], "top.h": ["a.h"]}, not_followed=skipped)
    includer, included = words(site / "files/a.h.html"), words(site / "files/port.h.html")
    assert '7#include "port.h"#if defined(__linux__)' in includer and "as far as includes were followed" in includer
    assert "7a.h#if defined(__linux__)" in included and "Nothing includes it" not in included
    assert "would add 1 project file." in words(site / "files/top.h.html", "//*[@id='includes-list']")
    assert "port.h#if" in words(site / "external/mutex.html")
    assert "None among the includes that were followed" in words(site / "cycles.html")
    assert "a.h:7 → port.h" in words(site / "cycles.html")
    assert "2 includes under #if" in words(site / "index.html")
    summary = run("build").stdout
    assert "2 more not followed" in summary and "-D" in summary and "external" not in summary
    assert broken_links(site) == []


def test_a_gap_is_shown_with_its_line_and_its_cure():
    gap = {"reason": "unreported", "hides": "any", "line": 3, "text": "#include <b>VALVE"}
    site = site_of({"a.h": []}, {"a.h": [gap]})
    for page in ("files/a.h.html", "index.html"):
        assert "a.h:3 has #include <b>VALVE, which Doxygen did not report" in words(site / page)
    assert "includes none known" in words(site / "files/a.h.html")


def test_without_a_listing_skipped_includes_cannot_be_ruled_out():
    site = site_of({"a.h": [], "b.h": []}, {"a.h": [{"reason": "no listing", "hides": "skipped"}]})
    assert "Includes nothing that was followed" in words(site / "files/a.h.html")
    assert "Nothing includes it" not in words(site / "files/b.h.html")
    assert "SOURCE_BROWSER" in words(site / "cycles.html")


def test_files_that_doxygen_left_out_may_include_any_other():
    site = site_of({"a.h": ["b.h"]}, omits_undocumented=True)
    assert "included by no documented file" in words(site / "files/a.h.html")
    assert "may have left out undocumented files" in words(site / "files/b.h.html")
    assert "EXTRACT_ALL=YES" in words(site / "index.html") and "EXTRACT_ALL=YES" in run("build").stdout


def test_a_file_that_includes_itself_has_no_external_include():
    assert "Directly 1, and 1 external" in words(site_of({"a.h": ["a.h", "b.h", "<map>"]}) / "files/a.h.html")
