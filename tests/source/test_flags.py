"""A flag that changes what is included reaches the compiler, or else a warning names it."""

import shutil

import pytest

from tests.support.checkouts import (
    NO,
    YES,
    cases,
    choice,
    database,
    includes_and_warnings,
    put_on_path,
    warnings_of,
)
from tests.support.cli import run, write

# Each command, with a condition that holds only if the compiler gets its flags.
SEEN_IN_MACROS = {
    "clang -fopenmp=libomp": "defined(_OPENMP)",
    "clang -Xpreprocessor -fopenmp": "defined(_OPENMP)",
    "gcc -fopenacc": "defined(_OPENACC)",
    "gcc -O4": "defined(__OPTIMIZE__)",
    "clang -Oz": "defined(__OPTIMIZE_SIZE__)",
    "clang -ffp-model=fast": "defined(__FAST_MATH__)",
    "gcc -fexec-charset=IBM1047": "'A' != 65",
    "gcc -fsanitize=address,undefined": "defined(__SANITIZE_ADDRESS__)",
    "gcc -fstack-protector-strong": "defined(__SSP_STRONG__)",
    "gcc -ffreestanding": "!__STDC_HOSTED__",
    "gcc -pthread": "defined(_REENTRANT)",
    "gcc --std c99": "__STDC_VERSION__ == 199901L",
    "gcc -x c++": "defined(__cplusplus)",
    "clang -target thumbv7em-none-eabi -mfloat-abi=hard -mfpu=fpv4-sp-d16": "defined(__ARM_PCS_VFP)",
    "clang --target=x86_64-apple-macos11 -arch arm64": "defined(__aarch64__)",
}


@pytest.mark.parametrize("command", SEEN_IN_MACROS)
def test_flags_that_set_macros(command):
    write(".", choice(SEEN_IN_MACROS[command]))
    database(f"{command} -c main.c")
    assert includes_and_warnings(".") == ({YES}, [])


@pytest.mark.parametrize("flag", ["-fvisibility=hidden", "-finput-charset=latin1", "-fno-common", "-mtune=generic"])
def test_flags_that_only_some_compilers_show_in_macros(monkeypatch, flag):
    write("code", choice("defined(GOT_IT)"))
    script = f'case " $* " in *" {flag} "*) set -- -DGOT_IT "$@";; esac\nexec {shutil.which("gcc")} "$@"'
    put_on_path(monkeypatch, "bin", "gcc", script)
    database(f"gcc {flag} main.c", folder="code", directory="code")
    assert includes_and_warnings("code") == ({YES}, [])


@pytest.mark.parametrize(
    "command",
    [
        "gcc -iprefix {}/kit/ -iwithprefixbefore usr/include",
        "clang -iprefixkit/usr -iwithprefix/include",
        "gcc -iprefix other/ -iwithprefix none -iprefix kit/ @folders.txt",
        "gcc --include-prefix=kit/ --include-with-prefix-before=usr/include",
        "gcc --sysroot=kit",
        "clang --sysroot {}/kit",
        "gcc -isysroot kit",
        "gcc -I=/usr/include --sysroot=kit",
        "gcc --sysroot=kit/usr -isystem =/include",
        "gcc --sysroot=kit/usr '-I$SYSROOT/include'",
        "clang -isysroot kit/usr -iwithsysroot /include",
        "gcc -idirafter kit/usr/include",
        "gcc --include-directory=kit/usr/include",
        "gcc -Wp,-Ikit/usr/include",
        "clang -Xclang -isystem -Xclang kit/usr/include",
    ],
)
def test_flags_that_name_folders(tmp_path, command):
    headers = {"kit/usr/include/uart.h": "", "other/usr/include/uart.h": ""}
    write(".", headers | {"main.c": "#include <uart.h>\n", "folders.txt": "-iwithprefixbefore\nusr/include\n"})
    database(f"{command.format(tmp_path)} -c main.c")
    assert includes_and_warnings(".") == ({("main.c", "kit/usr/include/uart.h")}, [])


@pytest.mark.parametrize("flag", ["-Fkits", "-F kits", "-iframework kits"])
@pytest.mark.parametrize("folder", ["Headers", "PrivateHeaders"])
def test_a_frameworks_header_is_found_though_its_guard_keeps_it_shut(flag, folder):
    header = f"kits/Audio.framework/{folder}/Mixer.h"
    code = {"main.c": '#include <Audio/Mixer.h>\n#include "player.h"\n', "player.h": "#include <Audio/Mixer.h>\n"}
    write(".", code | {header: "#ifndef MIXER_H\n#define MIXER_H\n#endif\n"})
    database(f"clang {flag} main.c")
    assert includes_and_warnings(".") == ({("main.c", header), ("main.c", "player.h"), ("player.h", header)}, [])


def test_unknown_flags_are_named_in_one_warning():
    write(".", choice("0") | {"other.c": ""})
    database("gcc --vendor-mode -Btools main.c", "clang --vendor-mode -ivfsoverlay map.yaml @unmade.rsp other.c")
    edges, (warning,) = includes_and_warnings(".")
    assert edges == {NO}
    for flag in ("--vendor-mode", "-Btools", "-ivfsoverlay map.yaml", "@unmade.rsp"):
        assert warning.count(flag) == 1


@cases({"a search variable": "CPATH=include", "a wrapper": "tools/launch.py"})
def test_what_stands_before_the_compiler_is_named(case):
    write(".", choice("1"))
    database(f"{case} gcc main.c")
    (warning,) = warnings_of(run("why", "main.c", "yes.h", "-i", "."))
    assert case in warning


def test_everyday_flags_raise_no_warning():
    flags = (
        "-g3 -gdwarf-4 -pipe -Wall -Werror -Wformat=2 -pedantic -MD -MT main.o -MF main.d -flto=auto --coverage "
        "-ffile-prefix-map=/work=. -fdiagnostics-color=always -Wl,--gc-sections -Wa,--noexecstack -L/opt/lib -lm "
        "--param max-inline-insns-single=500 -o main.o -c"
    )
    write(".", choice("defined(__GNUC__)"))
    database(f"gcc {flags} main.c")
    assert includes_and_warnings(".") == ({YES}, [])


def test_specs_reach_only_a_trusted_compiler():
    write(".", choice("defined(BOARD)") | {"board.specs": "*cpp:\n+ -DBOARD\n\n"})
    database("gcc -specs=board.specs main.c")
    edges, (warning,) = includes_and_warnings(".")
    assert edges == {NO}
    assert "board.specs" in warning
    assert f"--query-driver {shutil.which('gcc')}" in warning
    assert includes_and_warnings(".", query_drivers=(shutil.which("gcc"),)) == ({YES}, [])


@pytest.mark.parametrize("command", ["clang -nostdinc", "gcc -nostdinc"])
def test_a_compiler_without_built_in_folders_is_asked(command):
    write(".", choice("defined(__GNUC__)"))
    database(f"{command} -Iinc -c main.c")
    write(".", {"inc/unused.h": ""})
    assert includes_and_warnings(".") == ({YES}, [])


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_warning_flag_that_sets_a_macro(compiler):
    write(".", choice("!defined(__DEPRECATED)"))
    database(f"{compiler} -x c++ -Wno-deprecated -c main.c")
    assert includes_and_warnings(".") == ({YES}, [])
