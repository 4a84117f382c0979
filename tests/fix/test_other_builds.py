"""Neither a suggestion nor a patch harms a build that no database describes."""

import subprocess
from pathlib import Path

import pytest

from tests.advice.projects import command, database, declarations, hotspots, project, run_cmake, suggested
from tests.fix.projects import apply, changed_lines, configured, each_c_compiler, fix, results

SPEED = "#ifdef FAST\nint speed = 9;\n#else\nint speed = 1;\n#endif"
OPTIONS = "#ifdef RACING\n#define FAST\n#endif\nint options(void);"
ENTER = '#include "door.h"\nint enter(void) { return door(); }\n'
DOOR = '#include "options.h"\nint door(void);'


def preprocessed(source, *flags):
    return subprocess.check_output(["gcc", "-E", "-P", "-I.", "-Ibuild", *flags, source], text=True)


TESTED_LATER = {
    "by the dependant": {"main.c": ENTER + SPEED},
    "by the next header": {"speed.h": SPEED, "main.c": ENTER + '#include "speed.h"'},
    "before it is included again": {"main.c": f'{ENTER}{SPEED}\n#include "options.h"\nint x = sizeof options();'},
    "through another macro": {
        "options.h": "#ifdef RACING\n#define GEAR 5\n#endif\nint options(void);",
        "main.c": ENTER + "#define TOP (GEAR > 4)\n#if TOP\nint speed = 9;\n#endif",
    },
    "after an #undef": {
        "options.h": "#ifdef RACING\n#undef SLOW\n#endif\nint options(void);",
        "main.c": f"#define SLOW\n{ENTER}#ifndef SLOW\nint speed = 9;\n#endif",
    },
    "with a continued line": {"main.c": ENTER + "#if defined(NEVER) || \\\n  defined(FAST)\nint speed = 9;\n#endif"},
    "in an #elif": {"main.c": ENTER + "#if 0\n#elif defined FAST\nint speed = 9;\n#endif"},
    "by a header under an #if": {"speed.h": SPEED, "main.c": ENTER + '#ifdef RACING\n#include "speed.h"\n#endif'},
    "by the next source of a unity build": {
        "first.inc": ENTER,
        "second.inc": SPEED,
        "main.c": '#include "first.inc"\n#include "second.inc"',
    },
}


@pytest.mark.parametrize("case", TESTED_LATER)
def test_a_macro_that_is_tested_later_still_arrives(case):
    apply(configured({"options.h": OPTIONS, "door.h": DOOR} | TESTED_LATER[case]))
    assert "speed = 9" in preprocessed("main.c", "-DRACING")


@pytest.mark.parametrize("line", ["/* #undef FAST */", "// #define FAST", "/* #define FAST 1 */", "//#define FAST"])
def test_a_macro_that_is_commented_out_may_be_switched_on(line):
    apply(configured({"options.h": f"{line}\nint options(void);", "door.h": DOOR, "main.c": ENTER + SPEED}))
    project({"options.h": "#define FAST"})
    assert "speed = 9" in preprocessed("main.c")


@pytest.mark.parametrize("template", [{}, {"options.h.in": "@EXTRA_DEFINES@"}, {"options.h.in": "#undef FAST"}])
@pytest.mark.parametrize("folder", ["build", "."])
def test_a_generated_header_may_define_anything(folder, template):
    project({f"{folder}/options.h": "int options(void);", ".gitignore": "build/\noptions.h"})
    apply(configured({"door.h": DOOR, "main.c": ENTER + SPEED} | template, "-I."))
    project({f"{folder}/options.h": "#define FAST"})
    assert "speed = 9" in preprocessed("main.c")


def test_a_generated_header_may_set_what_the_project_defaults():
    project({"build/options.h": "int options(void);"})
    main = ENTER + "#ifndef SPEED\n#define SPEED 1\n#endif\nint speed = SPEED;"
    files = {"options.h.in": "@EXTRA_DEFINES@\nint options(void);", "door.h": DOOR, "main.c": main}
    apply(configured(files, "-I."))
    project({"build/options.h": "#define SPEED 9"})
    assert "speed = 9" in preprocessed("main.c")


def test_an_option_of_cmake_still_works():
    lists = """cmake_minimum_required(VERSION 3.16)
project(door C)
configure_file(settings.cmake.in options.h)
add_library(door main.c)
target_include_directories(door PRIVATE ${PROJECT_BINARY_DIR})"""
    files = {"settings.cmake.in": "#cmakedefine FAST\nint options(void);", "door.h": DOOR, "main.c": ENTER + SPEED}
    project(files | {"CMakeLists.txt": lists, ".gitignore": "build/"})
    run_cmake()
    apply([])
    run_cmake("-DFAST=ON")
    assert "speed = 9" in preprocessed("main.c")


def test_no_suggestion_loses_a_header_that_is_yet_to_be_generated():
    files = {
        "options.h.in": "#cmakedefine FAST",
        "hinge.h": '#include "options.h"\nint hinge(void);',
        "main.c": f'#include "hinge.h"\n{SPEED}',
    }
    project(files)
    found = hotspots()
    for edge in suggested(found):
        assert found["includes"][edge]["changes"][0]["add"] == ['"options.h"']
    assert ("main.c", "hinge.h") in found["includes"]


def test_two_edits_do_not_each_leave_a_macro_to_the_other():
    files = {
        "options.h": OPTIONS,
        "door.h": DOOR,
        "gate.h": '#include "options.h"\nint gate(void);',
        "main.c": f'#include "gate.h"\n{ENTER}int pass(void) {{ return gate(); }}\n{SPEED}',
        "doors.c": '#include "door.h"\nint knock(void) { return door(); }',
        "gates.c": '#include "gate.h"\nint ring(void) { return gate(); }',
    }
    apply(configured(files))
    assert "speed = 9" in preprocessed("main.c", "-DRACING")


CHECKS = {
    "_Static_assert": '_Static_assert(sizeof(int) == 4, "needs 32 bits");',
    "#error": "#if __SIZEOF_INT__ != 4\n#error needs 32 bits\n#endif",
    "in a macro": '#define REQUIRE(c) _Static_assert(c, "needs 32 bits")\nREQUIRE(sizeof(int) == 4);',
}


@pytest.mark.parametrize("case", CHECKS)
def test_the_last_source_keeps_a_check(case):
    files = {
        "limits32.h": f"{CHECKS[case]}\nint limits(void);",
        "hinge.h": '#include "limits32.h"\nint hinge(void);',
        "main.c": '#include "hinge.h"\nint x;',
    }
    commands = configured(files)
    assert suggested(hotspots()) == []
    apply(commands)
    assert "hinge.h" in Path("main.c").read_text() or "limits32.h" in Path("main.c").read_text()


def test_one_of_two_sources_keeps_a_check():
    files = {
        "limits32.h": CHECKS["_Static_assert"] + "\nint limits(void);",
        "main.c": '#include "limits32.h"\nint x;',
        "other.c": '#include "limits32.h"\nint y;',
    }
    configured(files)
    assert sorted(results(fix()).values()) == ["not_built", "proved"]


@pytest.mark.parametrize("header", ["<sys/epoll.h>", '"linux.h"'])
def test_a_header_that_stood_under_an_if_is_not_added_without_it(header):
    files = {
        "linux.h": "#include <sys/epoll.h>\nint on_linux(void);",
        "port.h": f"#ifdef __linux__\n#include {header}\n#endif\nint port(void);",
        "big.h": '#include "port.h"\n' + declarations("big", 30),
        "main.c": '#include "big.h"\n#ifdef __linux__\nint events = EPOLLIN;\n#endif\nint x;',
    }
    configured(files)
    offered = [name for edit in hotspots()["ranking"] for change in edit["changes"] for name in change["add"]]
    assert {"<sys/epoll.h>", '"linux.h"'}.isdisjoint(offered)
    assert {"+#include <sys/epoll.h>", '+#include "linux.h"'}.isdisjoint(changed_lines(fix()))


@pytest.mark.parametrize("flags", [[], ["-DRARE"]], ids=["skipped", "taken"])
def test_a_dependant_gets_its_include_under_its_if(flags):
    files = {
        "width.h": "typedef int width;",
        "door.h": '#include "width.h"\nint door(void);',
        "main.c": ENTER,
        "other.c": '#ifdef RARE\n#include "door.h"\nwidth wide(void) { return door(); }\n#endif\nint y;',
    }
    configured(files, *flags)
    apply([command("other.c", "-DRARE"), command("other.c")])
    assert Path("other.c").read_text().startswith('#ifdef RARE\n#include "door.h"\n#include "width.h"\n')


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ('"width.h"', "width wide;"),
        ("<stdio.h>", "FILE *out;"),
        ("<unistd.h>", "int pid(void) { return getpid(); }"),
        ("<errno.h>", "#define LAST errno\nint last(void) { return LAST; }"),
    ],
)
def test_a_skipped_branch_of_a_dependant_keeps_what_it_needs(header, code):
    files = {
        "width.h": "typedef int width;",
        "door.h": f"#include {header}\nint door(void);",
        "main.c": f"{ENTER}#ifdef RARE\n{code}\n#endif",
    }
    configured(files)
    apply([command("main.c", "-DRARE")])
    assert header in Path("door.h").read_text() + Path("main.c").read_text()


@each_c_compiler
@pytest.mark.parametrize(("header", "kind"), [('"width.h"', "width"), ("<stdio.h>", "FILE")])
def test_no_edit_leans_on_a_forced_header(header, kind, compiler):
    files = {
        "width.h": "typedef int width;",
        "prefix.h": f"#include {header}\nint prefix(void);",
        "door.h": f"#include {header}\nint door(void);",
        "main.c": f"{ENTER}{kind} *held;",
    }
    project(files | {"other.c": ENTER})
    database(command("main.c", "-include", "../prefix.h", compiler=compiler), command("other.c", compiler=compiler))
    apply([command("main.c")])
    assert header in Path("door.h").read_text() + Path("main.c").read_text()


@pytest.mark.parametrize(("header", "kind"), [('"width.h"', "width")])
def test_no_edit_leans_on_a_precompiled_header_that_a_source_includes(header, kind):
    files = {
        "width.h": "typedef int width;",
        "pch.h": f"#ifndef LEAN\n#include {header}\n#endif",
        "door.h": f"#include {header}\nint door(void);",
        "main.c": f'#include "pch.h"\n{ENTER}{kind} *held;',
        "other.c": ENTER,
    }
    configured(files)
    apply([command("main.c", "-DLEAN")])
    assert header in Path("door.h").read_text() + Path("main.c").read_text()


@each_c_compiler
def test_only_the_headers_that_are_needed_are_carried_over(compiler):
    big = "#include <poll.h>\n#include <pthread.h>\n#include <dirent.h>\nint big(nfds_t, pthread_t, DIR *);"
    configured({"big.h": big, "main.c": '#include "big.h"\nint wanted = POLLIN;'}, compiler=compiler)
    assert changed_lines(fix("--top", "1")) == ['-#include "big.h"', "+#include <poll.h>"]


def test_an_edit_that_saves_nothing_is_not_made():
    files = {
        "width.h": "typedef int width;",
        "door.h": '#include "width.h"\nint door(void);',
        "main.c": ENTER + "width wide;",
    }
    configured(files)
    assert fix()["patch"] == ""
    assert hotspots()["ranking"] == []


def test_a_macro_that_code_expands_in_another_build_still_arrives():
    options = "#ifdef RACING\n#define stroll sprint\n#endif\nint options(void);"
    main = ENTER + "int stroll(void) { return 0; }"
    apply(configured({"options.h": options, "door.h": DOOR, "main.c": main}))
    assert "sprint" in preprocessed("main.c", "-DRACING")


def test_a_dependant_that_no_command_builds_keeps_what_it_needs():
    configured({"door.h": "#include <unistd.h>\nint door(void);", "main.c": ENTER})
    project({"other.c": ENTER + "int pid(void) { return getpid(); }"})
    apply([command("other.c")])
    assert "<unistd.h>" in Path("door.h").read_text() + Path("other.c").read_text()


def test_a_cpp_dependant_that_no_command_builds_keeps_what_it_needs():
    configured({"door.h": "#include <utility>\nint door();", "main.cc": ENTER})
    project({"other.cpp": ENTER + "std::pair<int, int> both;"})
    apply([command("other.cpp")])
    assert "<utility>" in Path("door.h").read_text() + Path("other.cpp").read_text()


def test_a_header_that_is_included_again_under_an_if_stays_there():
    main = '#include "width.h"\nint x;\n#ifdef RARE\n#include "width.h"\nwidth wide;\n#endif'
    configured({"width.h": "typedef int width;", "main.c": main})
    apply([command("main.c", "-DRARE")])
    assert "width.h" in Path("main.c").read_text()


@pytest.mark.parametrize("macro", ["NDEBUG", "_GNU_SOURCE", "_FILE_OFFSET_BITS 64"])
def test_a_header_that_configures_a_later_library_stays_even_if_this_build_is_the_same(macro):
    configured(
        {"spare.h": f"#define {macro}\nint f(int);", "main.c": '#include "spare.h"\n#include <stdio.h>\nFILE *x;'}
    )
    assert changed_lines(fix()) == []


def test_a_macro_that_only_a_library_tests_still_arrives():
    options = "#ifdef RACING\n#define NDEBUG\n#endif\nint options(void);"
    main = ENTER + "#include <assert.h>\nvoid check(int n) { assert(n > 77); }"
    apply(configured({"options.h": options, "door.h": DOOR, "main.c": main}))
    assert "77" not in preprocessed("main.c", "-DRACING")


def test_a_macro_that_configures_the_c_library_in_another_build_still_arrives():
    options = "#ifdef RACING\n#define _GNU_SOURCE\n#endif\nint options(void);"
    apply(configured({"options.h": options, "door.h": DOOR, "main.c": ENTER + "#include <sched.h>\nint c = SCHED_RR;"}))
    assert "sched_getcpu" in preprocessed("main.c", "-DRACING")


def test_a_macro_of_a_library_that_a_dependant_tests_still_arrives():
    door = "#include <fcntl.h>\nint door(void);"
    apply(configured({"door.h": door, "main.c": ENTER + SPEED.replace("FAST", "O_DIRECT")}))
    assert "speed = 9" in preprocessed("main.c", "-D_GNU_SOURCE")


def test_a_macro_of_a_library_that_only_an_if_uses_still_arrives():
    main = "#include <fcntl.h>\n#ifdef O_DIRECT\n#define SPEED 9\n#else\n#define SPEED 1\n#endif\nint speed = SPEED;"
    apply(configured({"main.c": main}))
    assert "speed = 9" in preprocessed("main.c", "-D_GNU_SOURCE")


def test_a_generated_header_that_comes_under_an_if_still_arrives():
    hinge = '#ifdef HAVE_CONFIG_H\n#include "options.h"\n#endif\nint hinge(void);'
    commands = configured({"hinge.h": hinge, "main.c": f'#include "hinge.h"\n{SPEED}'}, "-I.")
    project({"build/options.h": "int options(void);", ".gitignore": "build"})
    apply(commands)
    project({"build/options.h": "#define FAST"})
    assert "speed = 9" in preprocessed("main.c", "-DHAVE_CONFIG_H")


def test_a_header_that_only_another_build_generates_still_arrives():
    hinge = '#ifdef HAVE_CONFIG_H\n#include "options.h"\n#endif\nint hinge(void);'
    apply(configured({"hinge.h": hinge, "main.c": f'#include "hinge.h"\n{SPEED}'}, "-I."))
    project({"build/options.h": "#define FAST"})
    assert "speed = 9" in preprocessed("main.c", "-DHAVE_CONFIG_H")


def test_a_check_is_not_left_to_an_include_under_an_if():
    files = {
        "limits32.h": CHECKS["_Static_assert"] + "\nint limits(void);",
        "main.c": '#include "limits32.h"\nint x;',
        "other.c": '#ifdef CAREFUL\n#include "limits32.h"\n#endif\nint y;',
    }
    configured(files, "-DCAREFUL")
    assert changed_lines(fix()) == []


def test_no_edit_leans_on_a_library_in_a_precompiled_header():
    files = {
        "pch.h": "#ifndef LEAN\n#include <stdio.h>\n#endif",
        "door.h": "#include <stdio.h>\nint door(void);",
        "main.c": f'#include "pch.h"\n{ENTER}FILE *held;',
        "other.c": ENTER,
    }
    configured(files)
    apply([command("main.c", "-DLEAN")])
    assert "<stdio.h>" in Path("door.h").read_text() + Path("main.c").read_text()


def test_a_dependant_that_no_command_compiles_is_given_the_header_that_it_uses():
    files = {
        "latch.h": declarations("latch", 50) + "\nint latch(void);",
        "door.h": '#include "latch.h"\nint door(void);',
        "main.c": ENTER,
    }
    project({"windows.c": ENTER + "int lock(void) { return latch(); }"})
    apply(configured(files))
    assert "latch.h" not in Path("door.h").read_text()
    assert "int latch(void);" in preprocessed("windows.c")


def test_an_attribute_in_skipped_code_needs_no_header():
    door = "#ifdef _MSC_VER\n__declspec(noreturn) void slam(void);\n#endif\nint door(void);"
    files = {"hinge.h": declarations("hinge", 50) + "\nextern int noreturn;", "door.h": door}
    files["main.c"] = '#include "hinge.h"\n' + ENTER
    apply(configured(files))
    assert "hinge.h" not in Path("main.c").read_text()
