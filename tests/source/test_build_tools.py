"""Databases as the real Meson, Ninja and Bear write them, and a real cross compiler."""

import os
import shutil
import subprocess

import pytest

from tests.support.checkouts import YES, affected, choice, database, graph_of, includes, includes_and_warnings, link
from tests.support.cli import write

CROSS_GCC = "arm-none-eabi-gcc"
CLOCK = {
    "main.c": '#include <tick.h>\n#if RATE == 50\n#include "slow.h"\n#endif\nint main(void) { return 0; }\n',
    "idle.c": "int idle;\n",
    "inc/tick.h": "",
    "mock/tick.h": "",
    "slow.h": "",
}
CLOCK_INCLUDES = {("main.c", "inc/tick.h"), ("main.c", "slow.h")}


def tool(*command, **variables):
    variables["CCACHE_DISABLE"] = "1"  # Meson uses ccache if it is installed
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def translation_units(graph):
    path = {file["id"]: file["path"] for file in graph["files"]}
    return sorted(path[source] for source, *_ in graph["libraries"]["units"])


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_meson_with_a_precompiled_header(compiler):
    project = """
project('clock', 'c')
executable('clock', 'main.c', c_pch: 'pch/common.h', include_directories: 'inc')
static_library('idle', 'idle.c')
"""
    precompiled = {"pch/common.h": '#include "rate.h"\n', "pch/rate.h": "#define RATE 50\n"}
    write(".", CLOCK | precompiled | {"meson.build": project})
    tool("meson", "setup", "build", CC=compiler)
    expected = CLOCK_INCLUDES | {("main.c", "pch/common.h"), ("pch/common.h", "pch/rate.h")}
    assert includes(graph_of(".")) == expected
    tool("ninja", "-C", "build")
    graph = graph_of(".")
    assert includes(graph) == expected
    assert translation_units(graph) == ["idle.c", "main.c"]
    assert affected("pch/rate.h", "--sources") == (["main.c"], True)


@pytest.mark.parametrize("compiler", ["gcc", "clang", "clang -fno-integrated-cc1"])
def test_bear(compiler):
    script = f"""
        {compiler} -Iinc -DRATE=50 -c main.c
        {compiler} -c idle.c
        {compiler} main.o idle.o -o clock
    """
    write(".", CLOCK)
    tool("bear", "--", "sh", "-ec", script)
    graph = graph_of(".")
    assert includes(graph) == CLOCK_INCLUDES
    assert translation_units(graph) == ["idle.c", "main.c"]


@pytest.mark.parametrize("compile_command", ["gcc $flags", "mkdir -p obj && cd . && clang $flags", "gcc @$out.rsp"])
def test_ninja_lists_every_step_of_a_build(compile_command):
    rules = f"""
flags = -Iinc -DRATE=50
rule compile
  command = {compile_command} -MD -MF $out.d -c $in -o $out
  rspfile = $out.rsp
  rspfile_content = $flags
rule copy
  command = cp $in $out
rule archive
  command = rm -f $out && ar rcs $out $in
rule link
  command = gcc $in -o $out
build main.o: compile main.c
build idle.o: compile idle.c
build dist/idle.c: copy idle.c
build dist/tick.h: copy mock/tick.h
build libidle.a: archive idle.o
build clock: link main.o libidle.a
build sources: phony main.c
"""
    write(".", CLOCK | {"build.ninja": rules})
    write(".", {"compile_commands.json": tool("ninja", "-t", "compdb", "-x")})
    graph = graph_of(".")
    assert includes(graph) == CLOCK_INCLUDES
    assert translation_units(graph) == ["idle.c", "main.c"]


def test_a_cross_compiler_answers_for_its_own_target():
    write(".", choice("defined(__ARM_ARCH_7EM__) && defined(__ARM_PCS_VFP) && !defined(__linux__)"))
    database(f"{CROSS_GCC} -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -ffreestanding -c main.c")
    assert includes_and_warnings(".") == ({YES}, [])


def test_a_cross_compiler_off_the_path(monkeypatch):
    compiler = shutil.which(CROSS_GCC)
    write("code", choice("defined(__ARM_ARCH_6M__)"))
    database(f"{compiler} -mcpu=cortex-m0plus -mthumb -c main.c", folder="code", directory="code")
    for name in ("dot", "gcc", "git"):
        link(f"bin/{name}", shutil.which(name))
    monkeypatch.setenv("PATH", os.path.abspath("bin"))
    edges, (warning,) = includes_and_warnings("code")
    assert YES not in edges
    assert f"--query-driver {compiler}" in warning
    assert includes_and_warnings("code", query_drivers=("**/arm-none-eabi-*",)) == ({YES}, [])
