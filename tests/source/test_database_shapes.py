"""Databases in the shapes of tools that are not installed: Bazel's extractor, Zephyr, PlatformIO, MSVC, IAR and TI."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.checkouts import (
    YES,
    affected,
    cases,
    choice,
    database,
    graph_of,
    includes,
    includes_and_warnings,
    repository,
    shell_script,
)
from tests.support.cli import run, snapshot, write

# Only the right folder and the right macro lead from main.c to yes.h.
BOARD = choice("RATE == 50") | {"board a/pins.h": "", "b/pins.h": ""}
BOARD["main.c"] = "#include <pins.h>\n" + BOARD["main.c"]
BOARD_INCLUDES = {("main.c", "board a/pins.h"), YES}


def write_entries(*entries):
    write(".", {"compile_commands.json": json.dumps([{"directory": os.getcwd(), **entry} for entry in entries])})


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_bazels_extractor_lists_headers_with_the_command_of_a_source(compiler):
    code = {"app/run.cc": '#include "lib/x.h"\n#include "lib/y.hpp"\n#include "lib/z.inc"\n', "app/stop.cc": ""}
    headers = ["lib/x.h", "lib/y.hpp", "lib/z.inc"]
    write(".", code | dict.fromkeys(headers, ""))
    flags = [compiler, "-U_FORTIFY_SOURCE", "-frandom-seed=bazel-out/k8/run.o", "-iquote", ".", '-D__DATE__="redacted"']
    if compiler == "gcc":
        flags.append("-fno-canonical-system-headers")
    write_entries(
        *({"file": file, "arguments": [*flags, "-c", "app/run.cc"]} for file in ("app/run.cc", *headers)),
        {"file": "app/stop.cc", "arguments": [*flags, "-c", "app/stop.cc"]},
    )
    assert includes(graph_of(".")) == {("app/run.cc", header) for header in headers}
    assert affected("lib/y.hpp", "--sources") == (["app/run.cc"], True)


def test_a_header_that_is_checked_alone_is_no_source():
    write(".", {"a.h": '#ifdef __GNUC__\n#include "b.h"\n#endif\n', "b.h": "", "main.c": '#include "b.h"\n'})
    database("gcc -x c-header -fsyntax-only a.h", "gcc -c main.c")
    assert ("a.h", "b.h") in includes(graph_of("."))
    assert affected("b.h", "--sources") == (["main.c"], True)


@pytest.mark.parametrize(
    "step", ["clang -cc1 -emit-obj -x c", "gcc -E", "gcc -M", "clang-tidy", "cmake -E copy", "python3 lint.py"]
)
def test_a_step_that_compiles_nothing_is_not_counted(step):
    write(".", choice("defined(REAL)"))
    database("clang -DREAL -c main.c", f"{step} main.c")
    graph = graph_of(".")
    assert includes(graph) == {YES}
    assert len(graph["libraries"]["units"]) == 1


def test_zephyr(tmp_path):
    compiler = shell_script("sdk/arm-zephyr-eabi-gcc", f'exec {shutil.which("arm-none-eabi-gcc")} "$@"')
    write("app", choice("defined(CONFIG_GPIO) && !defined(CONFIG_SPI)"))
    write("out", {"generated/autoconf.h": "#define CONFIG_GPIO 1\n"})
    flags = (
        f"-DKERNEL -D__ZEPHYR__=1 -I{tmp_path}/out/generated -Os -imacros {tmp_path}/out/generated/autoconf.h "
        f"-ffreestanding -fno-common -mcpu=cortex-m33 -mthumb -mabi=aapcs -mfp16-format=ieee --sysroot={tmp_path}/sdk "
        f"-fmacro-prefix-map={tmp_path}/app=CMAKE_SOURCE_DIR -fno-reorder-functions --param=min-pagesize=0 -std=c99"
    )
    database(f"{compiler} {flags} -o main.c.obj -c {tmp_path}/app/main.c", folder="out", directory="out")
    builds = (Path("out"),)
    edges, (warning,) = includes_and_warnings("app", compile_commands=builds)
    assert YES in edges
    assert "--query-driver" in warning
    assert includes_and_warnings("app", compile_commands=builds, query_drivers=(str(compiler),)) == (edges, [])


def test_platformio_names_a_compiler_that_only_it_can_find():
    code = {"src/main.cpp": '#include <Led.h>\n#if ARDUINO >= 10800\n#include "fade.h"\n#endif\n', "include/fade.h": ""}
    repository(".", code | {".gitignore": ".pio", ".pio/libdeps/uno/Led/Led.h": "#include <fade.h>\n"})
    flags = r'-mmcu=atmega328p -DARDUINO=10808 -DBOARD=\"Uno\" "-DMAKER=\"A B\"" -Iinclude -I.pio/libdeps/uno/Led'
    database(f"avr-absent-g++ -o .pio/build/uno/src/main.cpp.o -c {flags} src/main.cpp")
    edges, (warning,) = includes_and_warnings(".")
    assert ("src/main.cpp", "include/fade.h") in edges
    assert ("src/main.cpp", ".pio/libdeps/uno/Led/Led.h") in edges
    assert "avr-absent-g++ is not on the PATH" in warning


@cases(
    {
        "a quoted value": r'cl.exe /nologo /I"board a" /D "RATE=50"',
        "a quoted flag": r'"C:\Program Files\MSVC\CL.EXE" "/I.\board a" -DRATE=50',
        "backslashes before a quote": r'cl /Fp"x64\out dir\\" /I"board a\\" /DRATE=50',
        "an escaped quote": r'cl /D"TITLE=\"a /Ib\"" /I "board a" /DRATE=50',
        "apostrophes": r"""cl /FdD:\it's\a.pdb /I"board a" /DRATE=50 /FoD:\it's\a.obj""",
        "a number sign": 'cl /I"board a" /DRATE#50',
        "the linker's flags": 'cl /I"board a" /DRATE=50 /link /DRATE=60',
        "a launcher": r'sccache.exe C:\LLVM\bin\clang-cl.exe /I".\board a" /DRATE=50',
        "a response file": r"cl @rsp\plain.rsp",
        "a response file in UTF-16": r"cl @rsp\wide.rsp",
        "a response file with a byte order mark": r"cl @rsp\marked.rsp",
        "IAR": r'"C:\IAR Systems\arm\bin\iccarm.exe" --cpu=Cortex-M4 -e -Ohz -D RATE=50 -I "board a\\"',
        "TI": "cl2000 -v28 --include_path='board a' --define=RATE=50 --diag_warning=225",
        "TI on Windows": r'"C:/ti/bin/armcl" -mv7M4 --include_path=".\board a" --define=RATE=50',
    }
)
def test_the_flags_of_a_compiler_that_cannot_be_asked(case):
    words = '/I".\\board a"\r\n/DRATE=50\r\n'
    encodings = {"plain": "ascii", "wide": "utf-16", "marked": "utf-8-sig"}
    write(".", BOARD | {f"rsp/{name}.rsp": words.encode(encoding) for name, encoding in encodings.items()})
    database(f"{case} main.c")
    edges, (warning,) = includes_and_warnings(".")
    assert edges == BOARD_INCLUDES
    assert "gave no answer" in warning


@pytest.mark.parametrize(
    "command",
    [
        "absent-elf-gcc -include conf/all.h",
        "absent-elf-gcc -Iconf -imacros all.h",
        r"cl /FI conf\all.h",
        "cl /Iconf /Yuall.h /FIall.h /Fpall.pch",
        "iccarm --preinclude conf/all.h",
        "armcl --include_path=conf --preinclude=all.h",
    ],
)
def test_the_macros_of_a_forced_header_count_without_the_compiler(command):
    forced = {"conf/all.h": '#include "radio.h"\n', "conf/radio.h": "#define BANDS 3\n"}
    write(".", choice("BANDS > 2") | forced)
    database(f"{command} main.c")
    edges, _ = includes_and_warnings(".")
    assert edges == {YES, ("main.c", "conf/all.h"), ("conf/all.h", "conf/radio.h")}


@pytest.mark.parametrize("flag", ["--include_path=", "--include-dir=", "--preinclude=", "--cmd_file="])
def test_a_vendors_flag_puts_no_absolute_path_into_the_site(tmp_path, flag):
    write("code", {"main.c": ""})
    database(f"cl430 {flag}{tmp_path}/kit/include main.c", folder="code", directory="code")
    run("build", "code")
    assert [name for name, data in snapshot("site").items() if data and tmp_path.name.encode() in data] == []


@cases(
    {
        "GCC": ("gcc -x c-header -o out/all.h.gch -c conf/all.h", "gcc -Iout -include all.h"),
        "qmake": ("gcc -x c-header -o out/app.gch/c -c conf/all.h", "gcc -include out/app"),
        "Clang": ("clang -x c-header -o out/pre.pch -c conf/all.h", "clang -include-pch out/pre.pch"),
    }
)
def test_a_precompiled_header_stands_for_the_header_that_it_is_made_from(case):
    making, using = case
    write(".", choice("defined(READY)") | {"conf/all.h": "#define READY\n"})
    database(making, f"{using} -c main.c")
    assert includes_and_warnings(".") == ({YES, ("main.c", "conf/all.h")}, [])


@pytest.mark.parametrize("compiler", [r"sccache C:\LLVM\bin\clang-cl.exe", "ccache cl"])
def test_windows_quoting_after_a_launcher(compiler):
    write(".", {"main.c": "#include <pins.h>\n", "boards/a/pins.h": "", "boards/b/pins.h": ""})
    database(rf"{compiler} /Iboards\a main.c")
    assert includes_and_warnings(".")[0] == {("main.c", "boards/a/pins.h")}


def test_a_source_that_bear_lists_only_with_clangs_inner_command():
    write(".", choice("RATE == 50") | {"idle.c": ""})
    database("clang -cc1 -emit-obj -D RATE=50 -x c main.c", "clang -c idle.c")
    edges, warnings = includes_and_warnings(".")
    assert YES in edges or warnings
