"""A database may come with a clone, so it can run nothing and write nothing."""

import os
import shutil
import time
from pathlib import Path

import pytest

from generator.source import answers
from tests.support.checkouts import database, graph_of, link, put_on_path, warnings_of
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
# The compiler runs in an empty folder, so only these could find the checkout.
WITH_ABSOLUTE_PATHS = [
    "-B{0}/tools --prefix={0}/tools",
    "-wrapper {0}/tools/mark",
    "-specs={0}/tools/specs --specs {0}/tools/specs",
    "--config {0}/tools/flags --config={0}/tools/flags",
    "-fplugin={0}/tools/mark.so -fpass-plugin={0}/tools/mark.so",
    "-Xclang -load -Xclang {0}/tools/mark.so",
    "-Xpreprocessor @{0}/tools/flags -Wp,@{0}/tools/flags",
    "-Xclang -dependency-file -Xclang {0}/out.d -Xclang -header-include-file -Xclang {0}/out.txt",
    "-Wp,-MMD,{0}/out.d -Wp,-o,{0}/out.i",
    "-MD -MF{0}/out.d -MJ{0}/out.json --output={0}/out.i",
    "-fdump-go-spec={0}/out.go -fdump-tree-all={0}/out.txt -fopt-info-all={0}/out.opt -aux-info {0}/out.aux",
    "-ftime-trace={0}/out.json -fproc-stat-report={0}/out.csv --serialize-diagnostics {0}/out.dia",
    "-fmodules -fmodules-cache-path={0}/modules",
    "-save-temps -dumpdir {0}/ -time={0}/out.txt",
]
WITHOUT_PATHS = [
    "-fplugin=annobin",
    "-fplugin-arg-annobin-verbose",
    "-fpass-plugin=count.so",
    "-fmodules",
    "-fcxx-modules",
    "-fimplicit-module-maps",
    "-fmodule-mapper=server",
    "-fcompare-debug",
    "-fdump-rtl-all",
    "-fdump-ada-spec",
    "-ftime-trace",
    "-fstack-usage",
    "-fsave-optimization-record",
    "-fdiagnostics-format=sarif-file",
    "-fproc-stat-report=times.csv",
    "-fuse-ld=mark",
    "-save-temps=obj",
    "-gen-reproducer",
    "-specs=nano.specs",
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


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_absolute_paths_run_and_write_nothing_either(code, compiler):
    commands = [f"{compiler} {flags.format(code.absolute())} a.c" for flags in WITH_ABSOLUTE_PATHS]
    before = snapshot(database(*commands, folder=code, directory=code))
    (warning,) = warnings_of(run("why", "a.c", "a.h", "-i", code))
    assert "asked without" in warning
    assert snapshot(code) == before


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_no_compiler_is_handed_a_flag_that_loads_or_reports(code, monkeypatch, compiler):
    """Some would only write to the compiler's own working folder, or only in a newer release."""
    log = Path("arguments.txt").absolute()
    put_on_path(monkeypatch, "bin", compiler, f'printf "%s\\n" "$@" >> {log}\nexec {shutil.which(compiler)} "$@"')
    database(f"{compiler} -fno-common {' '.join(WITHOUT_PATHS)} a.c", folder=code, directory=code)
    run("why", "a.c", "a.h", "-i", code)
    handed = set(log.read_text().split())
    assert "-fno-common" in handed
    assert handed & set(WITHOUT_PATHS) == set()


def test_trusting_a_compiler_does_not_let_the_database_run_other_programs(code):
    tools = code.absolute() / "tools"
    flags = f"-B{tools} -wrapper {tools}/mark -fplugin={tools}/mark.so -MD -MF {tools}/out.d"
    before = snapshot(database(f"gcc {flags} a.c", folder=code, directory=code))
    (warning,) = warnings_of(run("why", "a.c", "a.h", "-i", code, "--query-driver", shutil.which("gcc")))
    assert "asked without" in warning
    assert snapshot(code) == before


@pytest.mark.parametrize("target", ["mark", "ccache", "gcc", "clang", "touch", "sh"])
def test_a_link_named_like_a_compiler_runs_nothing_of_the_checkout(code, target):
    """GCC looks for cc1 beside the name that started it, and Clang for its configuration."""
    is_in_checkout = target in ("mark", "ccache")
    program = link(code / "tools/cc", target if is_in_checkout else shutil.which(target))
    write(code, {"tools/clang.cfg": f"-MD -MF {code.absolute()}/out.d"})
    before = snapshot(database(f"{program} -no-canonical-prefixes -DFAST a.c", folder=code, directory=code))
    run("why", "a.c", "a.h", "-i", code)
    assert snapshot(code) == before


@pytest.mark.parametrize(
    "command",
    [
        "tools/mark gcc a.c",
        "sh tools/mark gcc a.c",
        "tools/mark && gcc a.c",
        "cd tools && ./gcc -c ../a.c a.c",
        "gcc -DA=$(tools/mark) -DB=`tools/mark` a.c",
        "COMPILER_PATH={}/tools gcc a.c",
        "env GCC_EXEC_PREFIX={}/tools/ gcc a.c",
    ],
)
def test_a_command_is_no_script(code, command):
    before = snapshot(database(command.format(code.absolute()), folder=code, directory=code))
    run("why", "b.c", "a.h", "-i", code)
    assert snapshot(code) == before


def test_a_relative_folder_of_the_path_is_not_searched(code, monkeypatch):
    before = snapshot(database("gcc -DFAST a.c", folder=code, directory=code))
    monkeypatch.setenv("PATH", "code/tools", prepend=os.pathsep)
    run("why", "a.c", "a.h", "-i", code)
    assert snapshot(code) == before


@pytest.mark.parametrize(
    ("compiler", "variable", "value"),
    [
        ("gcc", "DEPENDENCIES_OUTPUT", "{}/out.d"),
        ("gcc", "SUNPRO_DEPENDENCIES", "{}/out.d"),
        ("clang", "CCC_OVERRIDE_OPTIONS", "+-MD +-MF{}/out.d"),
    ],
)
def test_the_environment_makes_no_compiler_write(code, monkeypatch, compiler, variable, value):
    monkeypatch.setenv(variable, value.format(code.absolute()))
    before = snapshot(database(f"{compiler} a.c", folder=code, directory=code))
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
