import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.checkouts import PUMP, TURBO, graph_of, includes, put_on_path
from tests.support.cli import answer, run, write

# Two targets, each with a config.h of its own; a generated header; a built-in macro; a system header's namesake.
PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.16)
        project(two CXX)
        file(WRITE ${CMAKE_BINARY_DIR}/made/made.h "#define MADE 1\\n")
        foreach(part left right)
          add_library(${part} ${part}/${part}.cpp)
          target_include_directories(${part} PRIVATE "${part}/own headers" shared ${CMAKE_BINARY_DIR}/made)
        endforeach()
        target_compile_definitions(left PRIVATE LEVEL=2 "NAME=\\"a b\\"")
    """,
    "left/left.cpp": '#include "config.h"\n#if LEVEL > 1 && defined(NAME)\n#include "level.h"\n#endif\n',
    "right/right.cpp": '#include <config.h>\n#include <time.h>\n#include "made.h"\n#if MADE\n#include "a.h"\n#endif\n',
    "left/own headers/config.h": "",
    "right/own headers/config.h": '#if __cplusplus >= 201103L\n#include "new.h"\n#else\n#include "old.h"\n#endif\n',
    **dict.fromkeys(["shared/level.h", "shared/a.h", "shared/new.h", "shared/old.h", "util/time.h"], ""),
}


def reach(edges, source):
    return {source}.union(*(reach(edges, included) for includer, included in edges if includer == source))


def compiler_reach(entry):
    command = entry["command"].partition(" -o ")[0] + f" -MM {entry['file']}"
    rule = subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout
    found = (word.replace("\0", " ") for word in rule.replace("\\\n", "").replace("\\ ", "\0").split()[1:])
    return {path for path in map(os.path.relpath, found) if not path.startswith("build")}


@pytest.mark.usefixtures("_each_doxygen")
def test_each_source_reaches_what_the_compiler_reads():
    write(".", PROJECT)
    subprocess.run(["cmake", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"], check=True, capture_output=True)
    edges = includes(graph_of("."))
    left, right = json.loads(Path("build/compile_commands.json").read_bytes())
    for entry in (left, right):
        assert reach(edges, os.path.relpath(entry["file"])) == compiler_reach(entry)
    write("build/made", {"made.h": "#define MADE 0\n"})
    assert edges - includes(graph_of(".")) == {("right/right.cpp", "shared/a.h")}


def test_an_include_that_only_some_sources_follow_shows_as_not_followed():
    shared = '#ifdef FAST\n#include "turbo.h"\n#endif\n#ifdef BOTH\n#include "both.h"\n#endif\n'
    own = '#include "shared.h"\n#ifdef FAST\n#include "own.h"\n#endif\n'
    flags = {"fast.c": "-DFAST -DBOTH", "slow.c": "-DBOTH"}
    entries = [{"directory": ".", "file": source, "command": f"cc {flags[source]}"} for source in flags]
    write(".", {"shared.h": shared, "turbo.h": "", "both.h": "", "own.h": "", "fast.c": own, "slow.c": own})
    write(".", {"compile_commands.json": json.dumps(entries)})
    graph = graph_of(".")
    assert reach(includes(graph), "fast.c") == {"fast.c", "shared.h", "both.h", "own.h"}
    assert reach(includes(graph), "slow.c") == {"slow.c", "shared.h", "both.h"}
    assert includes(graph, "not_followed") == {("shared.h", "turbo.h"), ("slow.c", "own.h")}
    assert includes(graph_of(".", "-DFAST"), "not_followed") == set()


def database(folder, **command):
    entry = {"directory": str(Path("pump").absolute()), "file": "src/pump.cpp", **command}
    return write(folder, {"compile_commands.json": json.dumps([entry])})


@pytest.mark.parametrize(
    ("command", "is_fast"),
    [
        ({"arguments": ["cc", "-D", "FAST", "-isystem", "include"]}, True),
        ({"command": "ccache g++ '-DFAST=a b' -Iinclude"}, True),
        ({"command": "cl.exe /DFAST /Iinclude"}, True),
        ({"command": "cc @flags.txt -Iinclude"}, True),
        ({"command": "cc -DFAST -UFAST -Iinclude /DFAST"}, False),
    ],
)
def test_ways_to_write_a_command(command, is_fast):
    write("pump", PUMP | {"flags.txt": "-DFAST"})
    edges = includes(graph_of("pump", "-p", database("elsewhere", **command)))
    assert ("src/pump.cpp", "include/pump/pump.h") in edges
    assert (TURBO in edges) is is_fast


def test_no_program_of_the_checkout_is_started(monkeypatch):
    write("pump", PUMP)
    with monkeypatch.context() as inner:
        put_on_path(inner, "pump", "g++", f"touch {Path('started').absolute()}")
    database("pump", arguments=[str(Path("pump/g++").absolute()), "-DFAST", "-Iinclude"])
    assert TURBO in includes(graph_of("pump"))
    assert not Path("started").exists()


def test_an_older_copy_borrows_the_database():
    write("pump", PUMP)
    write("old", PUMP)
    database("pump/build", command="c++ -DFAST -Iinclude")
    changes = answer("diff", "old", "pump", "--format", "json")
    assert changes["added"] == changes["removed"] == []


def test_a_database_of_no_use_is_named():
    write("pump", PUMP)
    assert "pump holds no compile_commands.json" in run("build", "pump", "-p", "pump", status=2).stderr
    database("pump", file="/moved/pump.cpp")
    assert "lists none of the files" in run("build", "pump").stderr
    write("pump", {"compile_commands.json": '[{"file": 1}]'})
    assert "compile_commands.json cannot be used" in run("build", "pump", status=2).stderr


def test_a_forced_include_shows_as_not_followed():
    entry = {"directory": os.getcwd(), "file": "src/pump.cpp", "command": "g++ -Iinclude -Isrc -include pch.h"}
    write(".", PUMP | {"src/pch.h": "", "compile_commands.json": json.dumps([entry])})
    assert ("src/pump.cpp", "src/pch.h") in includes(graph_of("."), "not_followed")
    assert answer("affected", "pch.h", "-i", ".", "--sources", "--json")["files"] == ["src/pump.cpp"]
