import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.checkouts import PUMP, TURBO, graph_of, includes, reached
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


def compiler_reach(entry):
    command = entry["command"].partition(" -o ")[0] + f" -MM {entry['file']}"
    rule = subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout
    found = (word.replace("\0", " ") for word in rule.replace("\\\n", "").replace("\\ ", "\0").split()[1:])
    return set(map(os.path.relpath, found))


def test_each_source_reaches_what_the_compiler_reads():
    write(".", PROJECT)
    subprocess.run(["cmake", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"], check=True, capture_output=True)
    edges = includes(graph_of("."))
    left, right = json.loads(Path("build/compile_commands.json").read_bytes())
    for entry in (left, right):
        assert reached(edges, os.path.relpath(entry["file"])) == compiler_reach(entry)
    write("build/made", {"made.h": "#define MADE 0\n"})
    assert edges - includes(graph_of(".")) == {("right/right.cpp", "shared/a.h")}


def test_an_include_is_followed_if_any_command_takes_it():
    shared = '#ifdef FAST\n#include "turbo.h"\n#endif\n#ifdef BOTH\n#include "both.h"\n#endif\n'
    own = '#include "shared.h"\n#ifdef FAST\n#include "own.h"\n#endif\n'
    flags = {"fast.c": "-DFAST -DBOTH", "slow.c": "-DBOTH"}
    entries = [{"directory": ".", "file": source, "command": f"cc {flags[source]}"} for source in flags]
    write(".", {"shared.h": shared, "turbo.h": "", "both.h": "", "own.h": "", "fast.c": own, "slow.c": own})
    write(".", {"compile_commands.json": json.dumps(entries)})
    graph = graph_of(".")
    assert reached(includes(graph), "fast.c") == {"fast.c", "shared.h", "turbo.h", "both.h", "own.h"}
    assert includes(graph, "not_followed") == {("slow.c", "own.h")}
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
        ({"command": "sccache distcc clang++ -Wp,-DFAST -Iinclude"}, True),
        ({"command": "env LANG=C /opt/bin/ccache /opt/bin/g++ -DFAST -Iinclude"}, True),
        ({"command": "clang-cl -DFAST -imsvc include"}, True),
        ({"command": "cl.exe /D FAST /external:I include"}, True),
        ({"command": r'"C:\Program Files\VC\cl.exe" /DFAST /I.\include'}, True),
        ({"command": "nvcc --options-file flags.txt --include-path=include"}, True),
        ({"command": "cc @outer.txt"}, True),
        ({"command": "cc @flags.txt -Iinclude"}, True),
        ({"command": "cc -DFAST -UFAST -Iinclude /DFAST"}, False),
    ],
)
def test_ways_to_write_a_command(command, is_fast):
    write("pump", PUMP | {"flags.txt": "-DFAST", "outer.txt": "'-Iinclude'\n@flags.txt"})
    run("build", "pump", "-p", database("elsewhere", **command))
    edges = includes(json.loads(Path("site/graph.json").read_bytes()))
    assert ("src/pump.cpp", "include/pump/pump.h") in edges
    assert (TURBO in edges) is is_fast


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


@pytest.mark.parametrize(
    "forcing", ["g++ -include pch.h", "clang++ -Xclang -include -Xclang pch.h", "cl /FIpch.h", "clang-cl -FI pch.h"]
)
def test_a_forced_include_is_followed(forcing):
    entry = {"directory": os.getcwd(), "file": "src/pump.cpp", "command": f"{forcing} -Iinclude -Isrc"}
    write(".", PUMP | {"src/pch.h": "", "compile_commands.json": json.dumps([entry])})
    run("build", ".")
    assert ("src/pump.cpp", "src/pch.h") in includes(json.loads(Path("site/graph.json").read_bytes()))
    assert answer("affected", "pch.h", "-i", ".", "--sources", "--json")["files"] == ["src/pump.cpp"]


@pytest.mark.parametrize(("build", "compiler"), [("build", "g++"), ("../build", "clang++")])
def test_a_unity_build_with_a_precompiled_header(monkeypatch, build, compiler):
    lists = """
        cmake_minimum_required(VERSION 3.16)
        project(unity CXX)
        file(WRITE ${CMAKE_BINARY_DIR}/made.h "#include <deep.h>\\n")
        add_library(unity a.cpp b.cpp)
        target_include_directories(unity PRIVATE own ${CMAKE_BINARY_DIR})
        target_precompile_headers(unity PRIVATE pch.h)
    """
    code = {"a.cpp": '#include "made.h"\n', "b.cpp": '#ifdef PCH\n#include "b.h"\n#endif\n', "pch.h": "#define PCH\n"}
    empty = dict.fromkeys(["b.h", "own/deep.h", "unbuilt.cpp"], "")
    monkeypatch.chdir(write("code", code | empty | {"CMakeLists.txt": lists}))
    options = "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_UNITY_BUILD=ON", f"-DCMAKE_CXX_COMPILER={compiler}"
    subprocess.run(["cmake", "-B", build, *options], check=True, capture_output=True)
    edges = includes(graph_of(".", "-p", build))
    assert "own/deep.h" in reached(edges, "a.cpp") and ("b.cpp", "b.h") in edges
    assert os.path.dirname(os.getcwd()) not in Path("site/graph.json").read_text()

    def sources(changed):
        return set(answer("affected", changed, "-i", ".", "-p", build, "--sources", "--json")["files"])

    assert "a.cpp" in sources("own/deep.h") and not sources("unbuilt.cpp")
    assert {"a.cpp", "b.cpp"} <= sources("pch.h")
