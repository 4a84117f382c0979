"""A database may come with a clone, so it can run nothing and write nothing."""

import os
import time
from pathlib import Path

import pytest

from generator.source import answers
from tests.support.checkouts import database, graph_of, includes, put_on_path
from tests.support.cli import run, snapshot, write

CODE = {"a.c": '#if defined(__GNUC__) || FAST\n#include "a.h"\n#endif\n', "b.c": '#include "a.h"\n', "a.h": ""}
FLAGS = [
    "-fplugin=./tools/mark.so",
    "-Btools",
    "-B tools",
    "-wrapper tools/mark",
    "-specs=tools/specs",
    "--config ./tools/flags",
    "-o out.i",
    "-MD",
    "-MMD -MF out.d",
    "-MJ out.json",
    "-Wp,-MD,out.d",
    "-Xpreprocessor -MD -Xpreprocessor out.d",
    "-save-temps",
    "-Xclang -load -Xclang ./tools/mark.so",
    "@tools/flags",
    "-D @tools/flags",
    "-x @tools/flags",
    "-I @tools/flags",
]


@pytest.fixture
def code():
    """Each of its programs leaves a mark beside itself."""
    tools = {"specs": "*cpp:\n+ -MD out.d\n", "flags": "-MD -MF out.d -Btools"}
    write("code/tools", tools)
    for name in ("mark", "cc1", "gcc", "clang", "ccache"):
        (write("code/tools", {name: '#!/bin/sh\ntouch "$0.ran"\n'}) / name).chmod(0o755)
    return write("code", CODE)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_flags_that_run_or_write_are_dropped(code, compiler):
    # The plugin does not exist, so a compiler that was told to load it would fail.
    commands = [f"{compiler} -DN={number} {flags} a.c" for number, flags in enumerate(FLAGS)]
    before = snapshot(database(*commands, folder=code, directory=code))
    (warning,) = run("why", "a.c", "a.h", "-i", code).stderr.splitlines()
    assert "asked without" in warning and "-fplugin=./tools/mark.so" in warning and "out.d" not in warning
    assert snapshot(code) == before


@pytest.mark.parametrize("program", ["tools/gcc", "{}/tools/clang", "tools/ccache gcc", "env PATH=tools gcc"])
def test_no_program_of_the_checkout_is_run(code, program):
    before = snapshot(database(f"{program.format(code.absolute())} -DFAST a.c", folder=code, directory=code))
    run("why", "a.c", "a.h", "-i", code)
    assert snapshot(code) == before


def test_the_environment_makes_no_compiler_write(code, monkeypatch):
    monkeypatch.setenv("DEPENDENCIES_OUTPUT", "out.d")
    before = snapshot(database("gcc a.c", folder=code, directory=code))
    graph_of(code)
    assert snapshot(code) == before


def test_a_response_file_that_names_itself_is_refused():
    write(".", CODE | {"flags": "@flags"})
    database("gcc @flags a.c")
    assert "names itself" in run("build", ".", status=2).stderr


@pytest.mark.parametrize("way", ["a pipe", "a slow compiler"])
def test_the_time_limit(monkeypatch, way):
    monkeypatch.setattr(answers, "TIME_LIMIT", 1)
    write(".", CODE | {"b.c": '#include "pipe"\n#include "a.h"\n'})
    os.mkfifo("pipe")
    if way == "a slow compiler":
        put_on_path(monkeypatch, "bin", "gcc", "sleep 30 & wait")
    database("gcc b.c")
    start = time.monotonic()
    result = run("why", "b.c", "a.h", "-i", ".")
    assert "over 1 s" in result.stderr and time.monotonic() - start < 15


@pytest.mark.parametrize(
    ("compiler", "cause"),
    [("no-such-gcc", "not on the PATH"), ("icx", "neither GCC nor Clang"), ("gcc -include unmade.h", "unmade.h")],
)
def test_without_an_answer_the_flags_still_count_and_it_is_said_once(compiler, cause):
    write(".", CODE)
    database(f"{compiler} -DFAST a.c", f"{compiler} b.c")
    for _ in ("cold", "cached"):
        result = run("why", "a.c", "a.h", "-i", ".")
        (warning,) = result.stderr.splitlines()
        assert cause in warning and "2 of 2" in warning and str(Path.cwd()) not in warning
        assert "not followed" not in result.stdout
