"""Every include line of a listing is followed, not followed, or a gap."""

import json
from pathlib import Path

import pytest

from tests.support.cli import answer, build, edges, file_named, load_cleanly, run, write
from tests.support.doxygen import NEW, VERSIONS, run_doxygen

HEADERS = {f"{letter}.h": "" for letter in "abcdefg"}


def output_of(files, program="doxygen", **options):
    settings = {"EXTRACT_ALL": "YES", "SOURCE_BROWSER": "YES", "GENERATE_XML": "YES", "HAVE_DOT": "NO"} | options
    return run_doxygen("out", program, write("sources", files), **settings).parent


def both_graphs(files, *arguments, **options):
    output = output_of(files, *arguments, **options)
    return [load_cleanly(output / kind) for kind in ("html", "xml")]


BRANCHES = """#ifndef TOP_H
#define TOP_H
#if defined(A) || \\
    defined(B) /* either */
#  include "a.h"
#  ifndef C
#    include <mutex>
#  endif
#elif LEVEL > 2
#include "b.h"
#else
#include "c.h"
#endif
#if 0
#include "d.h"
#elif 1
#include "e.h"
#else
#include "d.h"
#endif
// #include "d.h"
const char *text = R"(
#include "d.h"
)";
#ifdef X
#include "f.h"
#include "c.h"
#endif
#ifdef Y
#include "f.h"
#endif
#endif
"""


@pytest.mark.parametrize("program", VERSIONS)
def test_includes_under_if_keep_their_line_and_condition(program):
    for graph in both_graphs(HEADERS | {"top.h": BRANCHES}, program):
        assert edges(graph) == {("top.h", "c.h"), ("top.h", "e.h")}
        assert [(one.included, one.line, one.condition) for one in graph.not_followed] == [
            ("a_8h", 5, "defined(A) || defined(B)"),
            ("<mutex>", 7, "(defined(A) || defined(B)) && !defined(C)"),
            ("b_8h", 10, "!(defined(A) || defined(B)) && LEVEL > 2"),
            ("f_8h", 26, "defined(X) || defined(Y)"),
        ]
        assert not any(file.gaps for file in graph.project_files)


def test_why_gives_the_chain_with_its_condition():
    files = {"db.cpp": '#include "port.h"\n', "port.h": "#ifdef POSIX\n#include <mutex>\n#endif\n"}
    site = build(Path("site"), output_of(files) / "html")
    text = run("why", "db.cpp", "mutex", "-i", site, status=1).stdout
    assert "port.h:2 includes <mutex>  (not followed: #if defined(POSIX))" in text and "PREDEFINED" in text
    found = answer("why", "db.cpp", "mutex", "-i", site, "--json", status=1)
    assert (found["paths"], found["conditional_path"]) == ([], ["db_8cpp", "port_8h", "<mutex>"])
    assert not found["complete"] and not found["certain"]
    stored = json.loads((site / "graph.json").read_bytes())
    assert [file["id"] for file in stored["files"]] == ["db_8cpp", "port_8h"] and len(stored["includes"]) == 1
    run("why", "db.cpp", "mutex", "-i", output_of(files, PREDEFINED="POSIX") / "html")


@pytest.mark.parametrize("program", VERSIONS)
def test_any_line_that_doxygen_does_not_report_is_a_gap(program):
    lines = [
        *('#define VALVE "a.h"', "#include VALVE", "#include QUOTE(b.h)", "#include \\", '  "c.h"'),
        *('#include /* ! */ "d.h"', "/// @cond", '#include "e.h"', "/// @endcond", '%:include "f.h"'),
        *("#include_next <top.h>", '/* ! */ #include "g.h"', ""),
    ]
    for graph in both_graphs(HEADERS | {"top.h": "\n".join(lines), "other.h": ""}, program):
        top = file_named(graph, "top.h")
        assert [(gap.line, gap.hides) for gap in top.gaps] == [
            *((n, "any") for n in (2, 3, 4, 6, 8, 10)),
            (11, "externals"),
        ]
        assert top.gaps[0].text == "#include VALVE" and not top.complete
        assert [(one.included, one.line) for one in graph.includes] == [("g_8h", 12)]
        assert not file_named(graph, "a.h").dependants_complete and file_named(graph, "other.h").dependants_complete


def test_a_project_whose_only_include_is_skipped():
    for graph in both_graphs({"a.h": "", "top.h": '#ifdef __linux__\n#include "a.h"\n#endif\n'}):
        assert len(graph.not_followed) == 1 and not file_named(graph, "top.h").gaps


def test_a_macro_that_doxygen_expands_is_accounted_for():
    files = HEADERS | {"top.h": '#define VALVE "a.h"\n#include VALVE\n'}
    for graph in both_graphs(files, MACRO_EXPANSION="YES"):
        assert [(one.included, one.line) for one in graph.includes] == [("a_8h", 2)]
        assert not file_named(graph, "top.h").gaps


@pytest.mark.parametrize("program", VERSIONS)
def test_an_import_does_not_end_the_list(program):
    text = '#include "a.h"\n#include "y.idl"\n#import "b.h"\nimport "c.h";\nimport some.unit;\n#include "d.h"\n'
    files = HEADERS | {"u.cpp": text, "y.idl": "interface y {};\n"}
    for graph in both_graphs(files, program, FILE_PATTERNS="*.h *.cpp *.idl"):
        reported = {one.line for one in graph.includes}
        assert reported >= {1, 2, 3, 6} | ({4, 5} if program == NEW else set())
        assert {gap.line for gap in file_named(graph, "u.cpp").gaps} == {4, 5} - reported


def test_a_file_without_a_listing_is_complete_but_proves_no_absence():
    html = (
        output_of(
            {"a.cpp": "#ifdef X\n#include <map>\n#endif\n#include <set>\n", "a.h": "", "b.h": ""}, SOURCE_BROWSER="NO"
        )
        / "html"
    )
    assert file_named(load_cleanly(html), "a.cpp").complete
    text = run("why", "a.cpp", "a.h", "-i", html, status=1).stdout
    assert "none known" in text and "SOURCE_BROWSER=YES" in text
    assert "does not include" in run("why", "b.h", "a.h", "-i", html, status=1).stdout


def test_a_skipped_include_of_one_of_two_namesakes_is_a_gap():
    files = {"top.h": '#ifdef X\n#include "u.h"\n#endif\n', "one/u.h": "", "two/u.h": ""}
    found = answer("why", "top.h", "one/u.h", "-i", output_of(files), "--json", status=1)
    assert [gap["reason"] for gap in found["gaps"]] == ["namesake"] and not found["complete"]


def test_markdown_has_no_includes():
    files = {"a.h": "", "notes.md": '# include this\n\n#include "a.h"\n'}
    for graph in both_graphs(files, FILE_PATTERNS="*.h *.md"):
        assert not any(file.gaps for file in graph.project_files)


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"util/time.h": '#include "clock.h"\n', "util/clock.h": "#include <time.h>\n"}, 0),
        ({"util/time.h": "#include <util/clock.h>\n", "util/clock.h": "#include <time.h>\n"}, 0),
        ({"util/time.h": "#include <clock.h>\n", "util/clock.h": "#include <time.h>\n"}, 1),
        ({"util/time.h": '#include "clock.h"\n', "util/clock.h": "#include <util/time.h>\n"}, 1),
        ({"util/timer.h": '#include "clock.h"\n', "util/clock.h": "#include <timer.h>\n"}, 1),
        ({"libc/time.h": "#include <signal.h>\n", "libc/signal.h": "#include <time.h>\n"}, 1),
    ],
)
def test_a_system_headers_namesake_is_no_cycle_unless_its_folder_is_searched(files, status):
    html = output_of(files, INCLUDE_PATH=".") / "html"
    assert len(edges(load_cleanly(html))) == 2
    write(".", {"includemap.toml": '[[rules]]\nname = "No cycles"\nno_cycles = true\n'})
    run("check", "-i", html, "--strict", status=status)


@pytest.mark.parametrize("program", VERSIONS)
@pytest.mark.parametrize(
    "text",
    [
        '#if 0\nThis doesn\'t work yet\n#endif\n#ifdef X\n#include "a.h"\n#endif\n',
        '#ifdef X\n/** Why. */ #include "a.h"\n#endif\n',
        'auto text = "\\\n#include <b.h>";\n#ifdef X\n#include "a.h"\n#endif\n',
        '#if 0 && defined(Y)\n#include "b.h"\n#endif\n#ifdef X\n#include "a.h"\n#endif\n',
    ],
    ids=["stray quote", "joined lines", "continued string", "switched off"],
)
def test_text_that_misleads_doxygens_listing_hides_and_invents_nothing(program, text):
    for graph in both_graphs(HEADERS | {"top.h": text}, program):
        assert [(one.included, one.condition) for one in graph.not_followed] == [("a_8h", "defined(X)")]
        assert not file_named(graph, "top.h").gaps
