"""Real Doxygen's listings give the lines and the suggestions, and g++ judges each edit."""

import subprocess

import pytest

from generator.model.graph_json import to_json
from tests.advice.projects import hotspots
from tests.support.cli import answer, build, load_cleanly, run, write
from tests.support.doxygen import VERSIONS, run_doxygen
from tests.support.pages import words


def header(*lines):
    return "".join(f"{line}\n" for line in ("/** @file", " * A header.", " */", "#pragma once", *lines))


SOURCES = {
    "small.h": header("/// A small thing.", "struct Small { int size; };"),
    "colour.h": header("namespace paint {", "enum Colour { red, green };", "}"),
    "heavy.h": header(
        '#include "small.h"',
        '#include "colour.h"',
        "#include <cstdio>",
        "#ifndef _WIN32",
        "#include <unistd.h>",
        "#endif",
        "class Heavy { Small small; paint::Colour colour; };",
        *[""] * 100,
    ),
    "middle.h": header('#include "heavy.h"', "// Heavy", 'struct Middle { Small a; FILE *f; char n[9] = "Heavy"; };'),
    "top.cpp": '#include "middle.h"\nMiddle middle;\nint shade = paint::green;\n',
    "plain.cpp": '#include "middle.h"\r\nMiddle other;\r\n\r\n',
    "idle.cpp": '#include "small.h"\nint main() { int size = 0; return size; }\n',
    "macros.h": header("#define TWICE(x) \\", "  ((x) * 2)"),
    "calc.h": header('#include "macros.h"', "inline int four() { return TWICE(2); }"),
    "calc.cpp": '#include "calc.h"\nint five;\n',
    "all.h": header('#include "heavy.h"', '#include "calc.h"'),
    "maybe.h": header("#ifndef LEAN", '#include "colour.h"', "#endif", "struct Maybe {};"),
    "rows.h": header("struct Rows {", '#include "fields.h"', "};"),
    "fields.h": "int width, height;\n",
}
KINDS = {
    ("heavy.h", "small.h"): "used",
    ("heavy.h", "colour.h"): "used",
    ("middle.h", "heavy.h"): "passes_on",
    ("top.cpp", "middle.h"): "used",
    ("plain.cpp", "middle.h"): "used",
    ("idle.cpp", "small.h"): "none_seen",
    ("calc.h", "macros.h"): "used",
    ("calc.cpp", "calc.h"): "used",
    ("all.h", "heavy.h"): "unknown",
    ("all.h", "calc.h"): "unknown",
    ("maybe.h", "colour.h"): "unknown",
    ("rows.h", "fields.h"): "unknown",
}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return write(tmp_path_factory.mktemp("sources"), SOURCES)


@pytest.fixture(scope="module", params=VERSIONS)
def html(request, sources, tmp_path_factory):
    options = {"EXTRACT_ALL": "YES", "SOURCE_BROWSER": "YES", "GENERATE_XML": "YES", "HAVE_DOT": "NO"}
    return run_doxygen(tmp_path_factory.mktemp("doxygen"), request.param, sources, **options)


def test_lines_are_those_of_wc(html):
    files = {file["path"]: file for file in hotspots(html)["files"]}
    lines = {name: text.count("\n") for name, text in SOURCES.items()}
    assert {name: file["lines"] for name, file in files.items()} == lines
    assert files["middle.h"]["lines_all"] == lines["heavy.h"] + lines["small.h"] + lines["colour.h"]
    assert files["middle.h"]["lines_exact"]


def test_kinds_and_the_whole_edit(html):
    found = hotspots(html)
    assert {ends: entry["use"] for ends, entry in found["includes"].items()} == KINDS
    assert found["try_first"] == [{"from": "middle.h", "to": "heavy.h"}, {"from": "idle.cpp", "to": "small.h"}]
    entry = found["includes"]["middle.h", "heavy.h"]
    assert entry["names"] == [{"name": "Small", "line": 7, "file": "small.h"}]
    assert (entry["line"], entry["instead"]) == (5, ["small.h", "<cstdio>"])
    assert entry["dependants_need"] == [{"from": "top.cpp", "to": "colour.h"}]
    assert (entry["cut_lines"], entry["saves_lines"]) == (3 * (111 + 6 + 7), 3 * 111 + 2 * 7)
    spared = {(cut["from"], cut["to"]): cut["spared"] for cut in found["external_includes"]}
    assert spared["heavy.h", "<cstdio>"] == 5


def test_text_opens_with_the_edits(html):
    assert run("hotspots", "-i", html, "--top", "1").stdout.splitlines()[:9] == [
        "Try these first (1 of 2)",
        "  middle.h:5 includes heavy.h: only passes on Small",
        '    - #include "heavy.h"',
        '    + #include "small.h"',
        "    + #include <cstdio>",
        "    In top.cpp, after line 1:",
        '    + #include "colour.h"',
        "    Saves 347 lines over 3 files, 46.8% of what all files reach.",
        "  This is evidence from the code, not proof. `includemap fix` proves edits with your compiler.",
    ]


def test_the_page_opens_with_the_edits(html, tmp_path):
    page = build(tmp_path / "site", html) / "hotspots.html"
    assert words(page, "(//main//h2)[1]") == "Try these first"
    assert "not proof" in words(page, "//h2[@id='im-try-first']/following-sibling::p[1]")
    assert words(page, "//ul[@class='edits']/li[1]") == (
        "middle.h:5 → heavy.h saves 347 lines over 3 files, 46.8% of what all files reach "
        'only passes on Small:7 - #include "heavy.h"'
        '+ #include "small.h"+ #include <cstdio> top.cpp, after line 1+ #include "colour.h"'
    )
    assert words(page, "(//tbody)[1]/tr[1]/td[position() < 6]").replace(" ", "") == "middle.h:5heavy.honlypasseson3729"
    assert "SOURCE_BROWSER" not in words(page, "//main")


def test_the_compiler_accepts_the_edit_and_no_part_of_it(html, tmp_path):
    def compiles(changes):
        lines = {name: text.splitlines(keepends=True) for name, text in SOURCES.items()}
        for change in changes:
            at, added = change["line"], [f"#include {name}\n" for name in change["add"]]
            lines[change["file"]][at - bool(change["remove"]) : at] = added
        write(tmp_path, {name: "".join(some) for name, some in lines.items()})
        return not subprocess.run(["g++", "-fsyntax-only", "top.cpp", "plain.cpp"], capture_output=True).returncode

    own, dependant = hotspots(html)["includes"]["middle.h", "heavy.h"]["changes"]
    assert compiles([own, dependant])
    assert not compiles([own])
    assert not compiles([own | {"add": own["add"][:1]}, dependant])


def test_xml_and_the_saved_graph_give_the_same(html, tmp_path):
    saved = write(tmp_path, {"graph.json": to_json(load_cleanly(html)).decode()}) / "graph.json"
    assert hotspots(saved) == hotspots(html.with_name("xml")) == hotspots(html)


def test_files_without_a_listing_are_owned_up_to(sources, tmp_path):
    html = run_doxygen(tmp_path, sources=sources, EXTRACT_ALL="YES", HAVE_DOT="NO")
    assert hotspots(html)["includes"]["idle.cpp", "small.h"]["use"] == "unknown"
    page = words(build(tmp_path / "site", html) / "hotspots.html")
    assert "4 files could not be read or have no source listing" in page and "SOURCE_BROWSER=YES" in page
    assert hotspots(html)["includes"]["middle.h", "heavy.h"]["dependants_unlisted"] == 2
    assert "2 dependants have no listing" in page and "2 dependants have no" in run("hotspots", "-i", html).stdout


def test_without_listings_nothing_is_claimed(sources, tmp_path):
    html = run_doxygen(tmp_path, sources=sources, EXTRACT_ALL="YES", VERBATIM_HEADERS="NO", HAVE_DOT="NO")
    found = answer("hotspots", "-i", html, "--json")
    assert {(file["lines"], file["lines_all"]) for file in found["files"]} == {(None, None)}
    assert {(entry["use"], entry["cut_lines"]) for entry in found["includes"]} == {("unknown", None)}
    assert found["try_first"] == []
    text = run("hotspots", "-i", html).stdout
    assert "SOURCE_BROWSER=YES" in text and "Try these first" not in text
    page = words(build(tmp_path / "site", html) / "hotspots.html", "//main")
    assert "SOURCE_BROWSER=YES" in page and "Try these first" not in page and "Cut in lines" not in page
