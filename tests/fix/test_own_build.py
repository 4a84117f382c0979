"""`fix` proves an edit with each command's own compiler and flags, in every database."""

import os
import subprocess
from pathlib import Path

import pytest

from generator.fix.objects import ObjectReader, without_time
from generator.problems import no_progress
from generator.source.compiler import Runner
from tests.advice.projects import command, database, project
from tests.fix.projects import (
    EDGE,
    PACKED,
    RECORD,
    SPARE,
    configured,
    each_c_compiler,
    each_cpp_compiler,
    outcome,
)

CPP_EDGE = "main.cc", "spare.h"
BOTH = '#include "base.h"\n#include "spare.h"\n'


@each_cpp_compiler
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_definition_that_only_unoptimised_code_calls_stays(level, compiler):
    base = """
template <class T> T clamp(T);
template <class T> inline T scale(T n, bool limit) { return limit ? clamp(n) : n * 2; }"""
    spare = '#include "base.h"\ntemplate <class T> inline T clamp(T n) { return n > 9 ? 9 : n; }'
    main = BOTH + "int twice(int n) { return scale(n, false); }"
    configured({"base.h": base, "spare.h": spare, "main.cc": main}, level, compiler=compiler)
    assert outcome(CPP_EDGE).startswith("changes_code: without optimising, main.cc would need the symbol")


@each_c_compiler
@pytest.mark.parametrize(("level", "result"), [("-Os", "changes_code"), ("-O2", "proved")])
def test_the_optimisation_level_is_the_commands_own(level, result, compiler):
    spare = "#ifdef __OPTIMIZE_SIZE__\n#pragma pack(1)\n#endif\nint spare(void);"
    configured({"spare.h": spare, "main.c": f'#include "spare.h"\n{RECORD}'}, level, compiler=compiler)
    assert outcome(EDGE).startswith(result)


def test_unused_code_that_an_unoptimised_build_writes_out_does_not_count():
    spare = "static const int primes[] = {2, 3, 5};\nstatic int first(void) { return primes[0]; }"
    configured(SPARE | {"spare.h": spare}, "-O0", "-g")
    assert outcome(EDGE) == "proved"


@each_cpp_compiler
@pytest.mark.parametrize(("flag", "result"), [("hidden", "changes_code"), ("default", "proved")])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_an_exported_symbol_stays_exported(level, flag, result, compiler):
    files = {
        "spare.h": "#pragma GCC visibility push(default)\nint spare();",
        "main.cc": '#include "spare.h"\nint version() { return 4; }',
    }
    configured(files, level, "-fPIC", f"-fvisibility={flag}", compiler=compiler)
    assert outcome(CPP_EDGE).startswith(result)


def test_a_weak_symbol_that_another_source_needs_stays():
    """Without optimising, GCC writes out an unused function, and the templates that it calls."""
    files = {
        "base.h": "template <class T> T half(T);\nint base();",
        "spare.h": '#include "base.h"\ntemplate <class T> T half(T n) { return n / 2; }\n'
        "static int unused() { return half(8); }",
        "main.cc": BOTH + "int base() { return 1; }",
        "other.cc": '#include "base.h"\nint main() { return half(base()); }',
    }
    configured(files, "-O0")
    assert outcome(CPP_EDGE).startswith("changes_code: main.cc would lose the symbol")
    project({"other.cc": '#include "base.h"\nint main() { return base(); }'})
    assert outcome(CPP_EDGE) == "proved"


@each_c_compiler
def test_a_warning_that_goes_does_not_hide_one_that_comes(compiler):
    spare = '#pragma GCC diagnostic ignored "-Wshadow"\nstatic inline int idle(int unused) { return 0; }'
    main = '#include "spare.h"\nint depth;\nint deeper(int depth) { return depth + 1; }'
    configured({"spare.h": spare, "main.c": main}, "-O2", "-Werror=shadow", compiler=compiler)
    assert outcome(EDGE).startswith("fails: main.c gets a new warning")


@each_c_compiler
def test_a_warning_that_was_there_before_does_not_count(compiler):
    configured(SPARE | {"main.c": '#include "spare.h"\nint one(int unused) { return 1; }'}, compiler=compiler)
    assert outcome(EDGE) == "proved"


@each_c_compiler
@pytest.mark.parametrize("flags", ["-O2 -flto", "-O0 -flto", "-O1 -g -fsanitize=address,undefined", "-O2 --coverage"])
def test_a_good_edit_is_proved_whatever_else_the_object_holds(flags, compiler):
    main = '#include "spare.h"\nint table[4];\nint at(int n) { return table[n] + n; }'
    configured(SPARE | {"main.c": main}, *flags.split(), compiler=compiler)
    assert outcome(EDGE) == "proved"


@each_c_compiler
@pytest.mark.parametrize("folders", [("build", "second"), ("second", "build")])
def test_every_database_counts(folders, compiler):
    spare = "#ifdef TIGHT\n#pragma pack(1)\n#endif\nint spare(void);"
    project({"spare.h": spare, "main.c": f'#include "spare.h"\n{RECORD}'})
    plain, tight = folders
    database(command("main.c", folder=plain), folder=plain)
    database(command("main.c", "-DTIGHT", folder=tight, compiler=compiler), folder=tight)
    assert outcome(EDGE, "-p", "second").startswith("changes_code")


def test_a_second_database_can_vouch_for_a_branch():
    project({"spare.h": PACKED, "main.c": '#include "spare.h"\nint x;\n#ifdef RARE\nint y;\n#endif'})
    database(command("main.c"))
    assert outcome(EDGE).startswith("not_built")
    database(command("main.c", "-DRARE", folder="rare"), folder="rare")
    assert outcome(EDGE, "-p", "rare") == "proved"


@each_c_compiler
def test_a_compiler_that_stands_in_proves_nothing(compiler, tmp_path):
    configured(SPARE, compiler=str(tmp_path / "absent" / compiler))
    assert outcome(EDGE).startswith("not_built: the compiler of main.c is not here")


@pytest.mark.parametrize("flag", ["-fplugin=./absent.so", "-specs=absent.specs"])
def test_a_flag_that_was_not_passed_on_proves_nothing(flag):
    configured(SPARE, flag)
    assert outcome(EDGE) == f"not_built: main.c is built with {flag}, which was not passed on"


def test_an_object_for_windows_is_proved():
    configured(SPARE, "--target=aarch64-pc-windows-msvc", "-O2", compiler="clang")
    assert outcome(EDGE) == "proved"


@pytest.mark.parametrize("start", [b"\x64\x86\x03\x00", b"\x4c\x01\x03\x00", b"\0\0\xff\xff\x02\x00\x64\x86"])
def test_the_time_in_an_object_for_windows_does_not_count(start):
    digest = without_time(start + b"noon" + b"code")
    assert digest == without_time(start + b"dusk" + b"code")
    assert digest != without_time(start + b"noon" + b"more")


UP = "inline int up() { return lift(1); }"
DOWN = "inline int down() { return drop(2); }"


def compiled(*functions):
    """Returns the object's bytes, and the digest of its sections."""
    kept = "\n".join(f"__attribute__((used)) {function}" for function in functions)
    Path("gears.cc").write_text(f"int lift(int), drop(int);\n{kept}\n")
    subprocess.run(["g++", "-O2", "-c", "gears.cc"], check=True)
    reader = ObjectReader(Runner(1, no_progress), os.getcwd())
    return Path("gears.o").read_bytes(), reader.sections_digest("g++", os.path.abspath("gears.o"))


def test_the_order_of_sections_makes_no_difference():
    (data, sections), (other_data, other_sections) = compiled(UP, DOWN), compiled(DOWN, UP)
    assert data != other_data
    assert sections
    assert sections == other_sections


@pytest.mark.parametrize(
    "functions",
    [
        (UP.replace("1", "3"), DOWN),
        (UP.replace("lift", "drop"), DOWN.replace("drop", "lift")),
        (f'__attribute__((visibility("hidden"))) {UP}', DOWN),
        (f"__attribute__((aligned(64))) {UP}", DOWN),
    ],
    ids=["value", "callee", "visibility", "alignment"],
)
def test_all_else_in_an_object_makes_a_difference(functions):
    assert compiled(UP, DOWN)[1] != compiled(*functions)[1]
