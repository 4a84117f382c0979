"""The lines that the compiler reads, against what `-E -P` prints."""

import subprocess
from pathlib import Path

import pytest

from tests.advice.projects import command, database, hotspots, project, suggested
from tests.support.cli import answer, build, run
from tests.support.pages import words

LONG = "\n".join(f"int long_{number}(void);" for number in range(300))
FILES = {
    "common.h": "#include <regex>\nint common();",
    "long.h": LONG,
    "text.h": "#include <string>\nstd::string text();",
    "a.cc": '#include "long.h"\n#include "common.h"\nint a = common();',
    "b.cc": '#include "common.h"\nint b = common();',
    "c.cc": '#include "text.h"\nint c;',
}


def printed(entry):
    output = subprocess.run([*entry["arguments"], "-E", "-P"], cwd=entry["directory"], capture_output=True, check=True)
    return sum(bool(line.strip()) for line in output.stdout.splitlines())


def configured(files, top="."):
    project(files, top)
    folder = Path(top, "build")
    return database(*(command(name, top=top, folder=folder) for name in files if name.endswith(".cc")), folder=folder)


@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("main.c", "#include <stdio.h>\n#include <stdlib.h>\n#include <pthread.h>\nint x;", []),
        ("main.c", "#include <stdio.h>\n#include <string.h>\nint x;", ["-O2", "-D_GNU_SOURCE"]),
        ("main.c", "int x;", ["-include", "stdio.h"]),
        ("main.c", '#include "long.h"\n/*\n' + "comment\n" * 200 + "*/" + "\n" * 200, []),
        ("main.c", f'#include "long.h"\n#ifdef RARE\n{LONG}\n#endif', []),
        ("main.c", '#include "long.h"\n' + "".join(f"#define M{number} 1\n" for number in range(200)), []),
        ("main.cc", '#include <map>\n#include "long.h"\n#include <vector>', ["-std=c++11"]),
    ],
    ids=["C", "flags", "forced", "comments", "branch not taken", "macros", "C++"],
)
def test_a_source_is_within_a_tenth(name, text, flags):
    project({name: text, "long.h": LONG})
    (entry,) = database(command(name, *flags))
    lines = {file["path"]: file["compiled_lines"] for file in hotspots(".", "-p", "build")["files"]}
    assert lines[name] == pytest.approx(printed(entry), rel=0.1)


def test_a_saving_is_what_the_compiler_stops_reading():
    *_, entry = configured(FILES)
    before, found = printed(entry), hotspots()
    project({"c.cc": "int c;"})
    assert suggested(found) == [("c.cc", "text.h"), ("a.cc", "long.h")]
    assert found["includes"]["c.cc", "text.h"]["saves_compiled_lines"] == pytest.approx(
        before - printed(entry), rel=0.1
    )
    assert found["includes"]["a.cc", "long.h"]["saves_compiled_lines"] == 300


def test_a_heavy_library_in_a_common_header_comes_first():
    configured(FILES, "code")
    externals = {file["path"]: file["compiled_lines"] for file in hotspots("code")["externals"]}
    assert externals["<regex>"] > externals["<string>"] > 300
    lines = run("hotspots", "-i", "code").stdout.splitlines()
    assert lines[lines.index("Includes that cost the compiler most") + 2].endswith("common.h:2 includes <regex>")
    page = build(Path("site"), "code") / "hotspots.html"
    assert "regex" in words(page, "//h2[@id='im-external-cuts']/following::tbody[1]/tr[1]")


def test_it_comes_first_in_a_diff():
    configured(FILES | {"common.h": "int common();", "a.cc": '#include "common.h"\nint a = common();'}, "old")
    configured(FILES, "new")
    first, second = answer("diff", "old", "new", "--format", "json")["costs"]
    assert (first["from"], first["to"], second["to"]) == ("common.h", "<regex>", "long.h")
    assert first["compiled_lines"] > second["compiled_lines"] == 300
    assert "<regex>" in run("diff", "new", "old").stdout.partition("Saves most")[2].splitlines()[1]


def test_a_saved_graph_keeps_the_counts():
    configured({"text.h": "#include <stdio.h>\nint text();", "c.cc": FILES["c.cc"]}, "code")
    assert hotspots(build(Path("site"), "code") / "graph.json") == hotspots("code")


def test_without_a_database_nothing_is_counted_and_that_is_said():
    found = hotspots(project(FILES, "code"))
    assert {file["compiled_lines"] for file in found["files"] + found["externals"]} == {None}
    assert {entry["saves_compiled_lines"] for entry in found["includes"].values()} == {None}
    assert suggested(found)[0] == ("a.cc", "long.h")
    assert "System headers" in run("hotspots", "-i", "code").stdout
    assert "System headers" in words(build(Path("site"), "code") / "hotspots.html")
