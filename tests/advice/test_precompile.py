"""Which headers are worth precompiling, and the lines that say so to CMake and Meson."""

import re
from pathlib import Path

import pytest

from tests.advice.projects import command, database, declarations, hotspots, project, run_cmake, tool
from tests.support.cli import build, run
from tests.support.pages import words

# Two libraries outside the project. They are long enough to be worth it, and quick to compile.
LIBRARIES = {
    "gears.h": declarations("gear", 5000),
    "belts.h": "#ifdef WIDE_BELTS\ntypedef long belt;\n#endif\n" + declarations("belt", 5000),
}
BOTH = "#include <belts.h>\n#include <gears.h>"
CMAKE = """cmake_minimum_required(VERSION 3.16)
project(mill C CXX)
add_compile_options(-Werror)
include_directories(SYSTEM ../libraries)
"""
MESON = """project('mill', 'c', 'cpp', default_options: ['werror=true'])
outside = include_directories('../libraries', is_system: true)
static_library('mill', {sources}, include_directories: outside, {argument})"""


@pytest.fixture(autouse=True)
def _beside_the_libraries(_own_working_folder, monkeypatch):
    project(LIBRARIES, "libraries")
    Path("code").mkdir()
    monkeypatch.chdir("code")


def sources(names, head=BOTH):
    """Writes a source for each name, and returns the names."""
    project({name: f"{head}\nint {Path(name).stem}(void) {{ return 0; }}" for name in names.split()})
    return names.split()


def commands(names, *flags, **options):
    return [command(name, "-isystem", "../../libraries", *flags, **options) for name in names]


def precompiles():
    return hotspots(".", "-p", "build")["precompile"]


def headers():
    return [group["headers"] for group in precompiles()]


def built_with_a_precompiled_header():
    """Builds, and returns the sources whose commands load one."""
    assert "warning" not in tool("ninja", "-C", "build")
    lines = tool("ninja", "-C", "build", "-t", "commands").splitlines()
    return sorted(Path(line.split()[-1]).name for line in lines if " -include" in line and "-header" not in line)


def paste_into_cmake(targets, *options):
    project({"CMakeLists.txt": CMAKE + targets})
    run_cmake(*options)
    lines = [group["cmake"] for group in precompiles()]
    project({"CMakeLists.txt": "\n".join([CMAKE + targets, *lines])})
    run_cmake()


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_json(compiler):
    database(*commands(sources("a.c b.c c.c"), compiler=compiler))
    (group,) = precompiles()
    assert (group["headers"], group["sources"]) == (["<belts.h>", "<gears.h>"], ["a.c", "b.c", "c.c"])
    assert (group["lines"], group["language"]) == (30_000, "c")


def test_text_and_the_page_open_with_it():
    database(*commands(sources("a.cc b.cc c.cc", "#include <gears.h>")))
    summary = (
        "3 C++ sources have the same flags. "
        "These headers are 15,000 of the lines that they compile, 100.0% of the whole build."
    )
    assert run("hotspots", "-i", ".").stdout.splitlines()[:8] == [
        "Precompile these headers",
        f"  {summary}",
        "  For CMake:",
        "    target_precompile_headers(YOUR_TARGET PRIVATE",
        '      "$<$<COMPILE_LANGUAGE:CXX>:<gears.h$<ANGLE-R>>"',
        "    )",
        "  For Meson, give the target `cpp_pch: 'pch/pch.hpp'`, and save this as pch/pch.hpp:",
        "    #include <gears.h>",
    ]
    page = build(Path("../site"), ".") / "hotspots.html"
    assert words(page, "(//main//h2)[1]") == "Precompile these headers"
    card = words(page, "//section[contains(@class, 'precompile')]")
    for part in (summary, "<gears.h$<ANGLE-R>>", "#include <gears.h>", "cpp_pch", "b.cc"):
        assert part in card


def test_a_site_that_is_built_from_its_graph_says_the_same():
    database(*commands(sources("a.c b.c c.c")))
    site = build(Path("../site"), ".")
    again = build(Path("../again"), site / "graph.json")
    assert "Precompile these headers" in words(again / "hotspots.html", "//main")
    assert words(again / "hotspots.html", "//main") == words(site / "hotspots.html", "//main")
    assert hotspots(site / "graph.json") == hotspots()


def test_each_set_of_flags_is_a_group_and_the_best_comes_first():
    few = commands(sources("a.c b.c c.c", "#include <gears.h>"))
    many = commands(sources("d.c e.c f.c g.c", "#include <belts.h>"), "-O2")
    database(*few, *many)
    groups = [(group["headers"], group["sources"]) for group in precompiles()]
    assert groups == [(["<belts.h>"], ["d.c", "e.c", "f.c", "g.c"]), (["<gears.h>"], ["a.c", "b.c", "c.c"])]
    for text in (run("hotspots").stdout, words(build(Path("../site"), ".") / "hotspots.html")):
        assert re.findall(r"c_pch: '(.*?)'", text) == ["pch/pch.h", "pch/pch2.h"]


def test_a_header_that_few_sources_read_is_left_out():
    database(*commands(sources("a.c b.c c.c", "#include <gears.h>") + sources("d.c e.c")))
    assert headers() == [["<gears.h>"]]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (f"#define WIDE_BELTS\n{BOTH}", ["<gears.h>"]),
        (f'#include "options.h"\n{BOTH}', ["<gears.h>"]),
        (f'#include "door.h"\n{BOTH}', ["<gears.h>"]),
        (f"#ifdef RARE\n#define WIDE_BELTS\n#endif\n{BOTH}", ["<gears.h>"]),
        (f"#define belt_7 renamed\n{BOTH}", ["<gears.h>"]),
        (f"{BOTH}\n#define WIDE_BELTS", ["<belts.h>", "<gears.h>"]),
        (f"#define UNRELATED\n{BOTH}", ["<belts.h>", "<gears.h>"]),
        (f"#define _GNU_SOURCE\n#include <stdio.h>\n{BOTH}", ["<belts.h>", "<gears.h>"]),
        (f"#include <assert.h>\n{BOTH}", ["<belts.h>", "<gears.h>"]),
    ],
    ids=["source", "header", "deeper", "other build", "renamed", "too late", "unrelated", "C library", "assert"],
)
def test_a_header_that_a_macro_configures_is_left_out(head, expected):
    project({"options.h": "#define WIDE_BELTS 1", "door.h": '#include "options.h"'})
    plain = sources("a.c b.c", head.replace("#define", "//").replace('#include "', "//"))
    database(*commands(plain + sources("c.c", head)))
    assert headers() == [expected]


def test_a_header_that_a_forced_header_configures_is_left_out():
    project({"options.h": "#define WIDE_BELTS 1"})
    database(*commands(sources("a.c b.c c.c"), "-include", "../options.h"))
    assert headers() == [["<gears.h>"]]


@pytest.mark.parametrize(
    "belts",
    [
        'extern "C" {\n#include <belts.h>\n}',
        '#ifdef __cplusplus\nextern "C" {\n#endif\n#include <belts.h>\n#ifdef __cplusplus\n}\n#endif',
        "#ifdef __linux__\n#include <belts.h>\n#endif",
    ],
    ids=["linkage", "linkage under an if", "if"],
)
def test_a_header_that_cannot_come_first_is_left_out(belts):
    database(*commands(sources("a.cc b.cc c.cc", f"{belts}\n#include <gears.h>")))
    assert headers() == [["<gears.h>"]]


@pytest.mark.parametrize(("names", "head"), [("a.c b.c", BOTH), ("a.c b.c c.c d.c", "#include <stddef.h>")])
def test_none_where_it_would_not_pay(names, head):
    database(*commands(sources(names, head)))
    assert precompiles() == []
    assert "Precompile" not in run("hotspots", "-i", ".").stdout


def test_excluded_sources_are_not_listed():
    database(*commands(sources("a.c b.c c.c vendor/d.c")))
    project({"includemap.toml": 'exclude = ["vendor/**"]'})
    (group,) = precompiles()
    assert (group["sources"], group["lines"]) == (["a.c", "b.c", "c.c"], 30_000)
    project({"includemap.toml": 'exclude = ["*.c", "vendor/**"]', "door.h": "int door(void);"})
    assert precompiles() == []


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cmake_builds_with_the_lines_and_then_needs_no_more(compiler):
    names = sources("a.cc b.cc c.cc")
    paste_into_cmake("add_library(mill a.cc b.cc c.cc)", f"-DCMAKE_CXX_COMPILER={compiler}")
    assert built_with_a_precompiled_header() == names
    assert precompiles() == []


def test_cmake_with_c_and_cpp_in_one_target():
    sources("a.cc b.cc c.cc", "#include <cstddef>\n#include <gears.h>")
    sources("d.c")
    paste_into_cmake("add_library(mill a.cc b.cc c.cc d.c)")
    assert built_with_a_precompiled_header() == ["a.cc", "b.cc", "c.cc"]


def test_cmake_with_two_targets():
    names = sources("a.c b.c c.c") + sources("d.c", f"{BOTH}\nint main(void) {{ return 0; }}")
    paste_into_cmake("add_library(mill a.c b.c c.c)\nadd_executable(sieve d.c)")
    assert "target_precompile_headers(sieve REUSE_FROM mill)" in Path("CMakeLists.txt").read_text()
    assert built_with_a_precompiled_header() == names


@pytest.mark.parametrize(("names", "compiler"), [("a.c b.c c.c", "gcc"), ("a.cc b.cc c.cc", "clang")])
def test_meson_builds_with_the_lines_and_then_needs_no_more(names, compiler, monkeypatch):
    monkeypatch.setenv("CC", compiler)
    monkeypatch.setenv("CXX", {"gcc": "g++", "clang": "clang++"}[compiler])
    listed = sources(names)
    project({"meson.build": MESON.format(sources=listed, argument="")})
    tool("meson", "setup", "build")
    said = run("hotspots", "-i", ".").stdout
    advice, *lines = said.partition("For Meson")[2].partition("\n\n")[0].splitlines()
    argument = advice.split("`")[1]
    path = advice.split()[-1].rstrip(":")
    project({path: "\n".join(lines).encode(), "meson.build": MESON.format(sources=listed, argument=argument)})
    assert built_with_a_precompiled_header() == listed
    assert precompiles() == []


def test_none_where_meson_has_one_of_any_name():
    listed = sources("a.c b.c c.c")
    project({"first/common.h": BOTH.encode()})
    project({"meson.build": MESON.format(sources=listed, argument="c_pch: 'first/common.h'")})
    tool("meson", "setup", "build")
    assert precompiles() == []


def test_cmake_with_a_program_that_links_a_smaller_library():
    sources("a.c b.c c.c main.c")
    paste_into_cmake("add_library(mill a.c)\nadd_executable(app b.c c.c main.c)\ntarget_link_libraries(app mill)")
    assert built_with_a_precompiled_header() == ["b.c", "c.c", "main.c"]


def test_cmake_with_a_source_that_has_flags_of_its_own():
    sources("a.c b.c c.c")
    sources("d.c", "#define WIDE_BELTS\n#include <belts.h>\nbelt widest;")
    paste_into_cmake("add_library(mill a.c b.c c.c d.c)\nset_property(SOURCE d.c PROPERTY COMPILE_DEFINITIONS OWN)")
    assert {"a.c", "b.c", "c.c"} <= set(built_with_a_precompiled_header())


@pytest.mark.parametrize(
    "belts", ['extern "C" {\n#include "wrapper.h"\n}', '#ifdef __linux__\n#include "wrapper.h"\n#endif']
)
def test_a_header_whose_includer_cannot_come_first_is_left_out(belts):
    project({"wrapper.h": "#include <belts.h>"})
    database(*commands(sources("a.cc b.cc c.cc", f"{belts}\n#include <gears.h>")))
    assert headers() == [["<gears.h>"]]
