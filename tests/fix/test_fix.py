"""`fix` with real compilers, and its patch with real git."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.advice.projects import command, database, project
from tests.fix.projects import EDGE, PACKED, RECORD, SPARE, apply, configured, fix, results
from tests.support.cli import REPOSITORY, answer, run, snapshot, write
from tests.support.git import commit_all, git


def test_json():
    configured(SPARE)
    found = answer("fix", "-i", ".", "-p", "build", "--json")
    assert found == {
        "edits": [{"from": "main.c", "to": "spare.h", "line": 1, "result": "proved", "reason": None}],
        "patch": (
            'diff --git a/main.c b/main.c\n--- a/main.c\n+++ b/main.c\n@@ -1,2 +1 @@\n-#include "spare.h"\n int x;\n'
        ),
        "compiled_lines_before": 2,
        "compiled_lines_after": 1,
    }


def test_the_patch_is_alone_on_standard_output_and_the_rest_is_explained():
    configured(SPARE | {"packed.h": PACKED, "other.c": f'#include "packed.h"\n{RECORD}'})
    done = run("fix")
    assert done.stdout == fix()["patch"]
    assert done.stderr.splitlines() == [
        "Proved   main.c:1 includes spare.h",
        "Refused  other.c:1 includes packed.h: other.c compiles to other code",
        "1 of 2 edits proved, saving 1 compiled line of 5 (20.0%).",
    ]


def test_an_empty_patch_is_no_failure():
    configured({"main.c": "int x;"})
    assert (run("fix").stdout, fix()["edits"]) == ("", {})


def test_without_a_database_it_says_how_to_make_one():
    project(SPARE)
    done = run("fix", "-i", ".", status=2)
    assert done.stdout == "" and "CMAKE_EXPORT_COMPILE_COMMANDS" in done.stderr


def test_top_limits_the_edits_to_those_that_save_most():
    configured(SPARE | {"more.h": "int a(void);\nint b(void);", "other.c": '#include "more.h"\nint y;'})
    assert results(fix("--top", "1")) == {("other.c", "more.h"): "proved"}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("header", "code", "result", "reason"),
    [
        (PACKED, "int x;", "proved", None),
        (PACKED, "#include <assert.h>\nint f(int n) { assert(n); return __LINE__; }", "proved", None),
        (PACKED, "const char *made = __FILE__ __DATE__ __TIME__ __TIMESTAMP__;", "proved", None),
        (PACKED, RECORD, "changes_code", "main.c compiles to other code"),
        (
            "__attribute__((constructor)) static void start(void) { *(volatile int *)8 = 1; }",
            "int x;",
            "changes_code",
            "main.c",
        ),
        (
            PACKED,
            'struct pair { char c; int n; };\n_Static_assert(sizeof(struct pair) == 5, "tight");',
            "fails",
            "tight",
        ),
        (PACKED, "int x = ;", "not_built", "main.c does not compile as it is"),
        (PACKED, f"int x;\n#ifdef RARE\n{RECORD}\n#endif", "not_built", "main.c:"),
        (PACKED, f"#ifndef RARE\nint x;\n#else\n{RECORD}\n#endif", "not_built", "main.c:"),
    ],
    ids=["idle", "line", "date", "layout", "constructor", "error", "broken", "if", "else"],
)
def test_results(header, code, result, reason, compiler):
    configured({"spare.h": header, "main.c": f'#include "spare.h"\n{code}'}, compiler=compiler)
    found = fix()
    edit = found["edits"][EDGE]
    assert (edit["result"], '-#include "spare.h"' in found["patch"]) == (result, result == "proved")
    assert reason in edit["reason"] if reason else edit["reason"] is None


@pytest.mark.parametrize(
    ("header", "result"),
    [
        ("#include <vector>\ninline int unused() { return std::vector<int>(2).size(); }", "proved"),
        ("template <> struct Rank<int> { enum { n = 2 }; };", "changes_code"),
        ("static const int joined = enrol();", "changes_code"),
    ],
    ids=["inline", "specialisation", "object"],
)
def test_results_in_cpp(header, result):
    base = (
        "int enrol();\ntemplate <class T> struct Rank { enum { n = 1 }; };\n"
        "template <class T> int rank(T) { return Rank<T>::n; }"
    )
    main = '#include "base.h"\n#include "spare.h"\nnamespace { int own = enrol(); }\nint f() { return rank(own); }'
    configured({"base.h": base, "spare.h": header, "main.cc": main})
    assert results(fix())["main.cc", "spare.h"] == result


def test_the_whole_edit_is_made():
    commands = configured(
        {
            "lib/small.h": "typedef int small;",
            "lib/count.h": "typedef long count;",
            "lib/big.h": '#include "lib/small.h"\n#include "lib/count.h"\nstruct big { small s; count c; };',
            "lib/middle.h": '#include "lib/big.h"\nsmall middle(void);',
            "app/main.c": '#include "lib/middle.h"\ncount f(void) { return middle() + __LINE__; }',
        },
        "-I..",
    )
    apply(commands)
    assert Path("lib/middle.h").read_text() == '#pragma once\n#include "lib/small.h"\nsmall middle(void);\n'
    assert Path("app/main.c").read_text().startswith('#include "lib/middle.h"\n#include "lib/count.h"\ncount')


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_of_two_edits_that_hold_only_apart_one_is_kept(jobs):
    files = {"a.h": "#pragma pack(1)\nint a(void);", "b.h": "#pragma pack(1)\nint b(void);"}
    configured(files | {"main.c": f'#include "a.h"\n#include "b.h"\n{RECORD}'}, "-Wno-pragma-pack")
    found = fix("--jobs", jobs)
    assert sorted(results(found).values()) == ["changes_code", "proved"]
    assert found["patch"].count("\n-#include") == 1


def test_two_routes_to_a_needed_header_are_not_both_cut():
    files = {f"{name}.h": f'#include "size.h"\nint {name}(void);' for name in "ab"} | {
        "size.h": "typedef int size;\nint unit(void);"
    }
    configured(files | {"main.c": '#include "a.h"\n#include "b.h"\nsize f(void) { return a() + b(); }'})
    found = fix()
    assert found["patch"].count("\n-#include") < 2 or '+#include "size.h"' in found["patch"]


def test_a_header_that_compiled_alone_still_does():
    files = {
        "log.h": "#include <stdio.h>\n#include <signal.h>\nint log_to(sigset_t *, FILE *);",
        "main.c": '#include <sys/select.h>\n#include "log.h"\nint f(void) { return log_to(0, 0) + FD_SETSIZE; }',
    }
    configured(files)
    edit = fix()["edits"]["log.h", "<signal.h>"]
    assert edit["result"] == "fails" and "log.h no longer compiles alone" in edit["reason"]


def test_a_header_that_never_compiled_alone_need_not():
    files = {
        "late.h": '#include "spare.h"\nsize late(void);',
        "main.c": 'typedef int size;\n#include "late.h"\nint f(void) { return late(); }',
    }
    configured(SPARE | files)
    assert results(fix()) == {("late.h", "spare.h"): "proved"}


def test_every_command_for_a_source_counts():
    project({"spare.h": PACKED, "main.c": f'#include "spare.h"\nint x;\n#ifdef RARE\n{RECORD}\n#endif'})
    database(command("main.c"), command("main.c", "-DRARE"))
    assert results(fix()) == {EDGE: "changes_code"}


@pytest.mark.parametrize(
    "code",
    ["int f(void) { return O_CREAT; }", "#define MODE O_CREAT", "#if O_CREAT > 9\nint big;\n#endif"],
)
def test_code_that_no_command_takes_may_need_a_library(code):
    """<fcntl.h> has the name from another header. If it declared the name itself, it would not even be tried."""
    configured({"main.c": f"#include <fcntl.h>\nint x;\n#ifdef RARE\n{code}\n#endif"})
    assert results(fix()) == {("main.c", "<fcntl.h>"): "not_built"}


def test_an_assertion_that_no_command_compiles_may_need_a_library():
    code = "#include <assert.h>\n#include <string.h>\nvoid f(char *text) { assert(strlen(text)); }"
    configured({"main.c": code}, "-DNDEBUG")
    assert fix()["patch"] == ""


def test_code_that_no_command_takes_keeps_what_it_names():
    configured(
        {
            "spare.h": "int spare(void);",
            "main.c": '#include "spare.h"\nint x;\n#ifdef RARE\nint f(void) { return spare(); }\n#endif',
        }
    )
    assert fix()["patch"] == ""


def test_a_file_that_no_command_covers():
    configured(SPARE)
    project({"windows.c": '#include "spare.h"\nint y;', "unused.h": '#include "spare.h"\nint z(void);'})
    found = fix()
    assert results(found) == {
        EDGE: "proved",
        ("windows.c", "spare.h"): "not_built",
        ("unused.h", "spare.h"): "not_built",
    }
    assert found["edits"]["windows.c", "spare.h"]["reason"] == "no command compiles windows.c"


def test_a_command_that_cannot_be_run_proves_nothing():
    project(SPARE | {"middle.h": '#include "spare.h"\nint middle(void);'})
    project(dict.fromkeys(["main.c", "other.c"], '#include "middle.h"\nint f(void) { return middle(); }'))
    database(command("main.c"), command("other.c", compiler="cl.exe"))
    assert results(fix()) == {("middle.h", "spare.h"): "not_built"}


@pytest.mark.parametrize(
    ("line", "setting"),
    [
        ('#include "spare.h"  // IWYU pragma: keep', ""),
        ("#include <stdio.h>  // IWYU pragma: keep", ""),
        ('#include "spare.h"', 'keep = ["spare.h"]'),
        ("#include <stdio.h>", 'keep = ["<stdio.h>"]'),
        ('#include "pch.h"', ""),
    ],
)
def test_what_the_author_keeps_is_not_touched(line, setting):
    configured(
        {"spare.h": PACKED, "pch.h": "#include <stdio.h>", "main.c": f"{line}\nint x;", "includemap.toml": setting}
    )
    assert fix()["patch"] == ""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b'#include "big.h"\r\nsmall x;\r\n', b'#include "small.h"\r\nsmall x;\r\n'),
        (b'// a\n#include "big.h"\r\nsmall x;\n', b'// a\n#include "small.h"\r\nsmall x;\n'),
        (b'#include "big.h"\rsmall x;\r', b'#include "small.h"\rsmall x;\r'),
        (b'\xef\xbb\xbf#include "big.h"\nsmall x;\n', b'\xef\xbb\xbf#include "small.h"\nsmall x;\n'),
        (b'\xef\xbb\xbf#include "big.h"\nint x;\n', b"\xef\xbb\xbfint x;\n"),
        (
            b'// caf\xe9\x85\n#include "big.h"\nsmall x; // \xff\n',
            b'// caf\xe9\x85\n#include "small.h"\nsmall x; // \xff\n',
        ),
        (b'#include "big.h"\nsmall x;', b'#include "small.h"\nsmall x;'),
        (b'\x0c\n#include "big.h"\nsmall x;\n', b'\x0c\n#include "small.h"\nsmall x;\n'),
        (b'#  include "big.h" // why\nint x;\n', b"int x;\n"),
        (b'#include \\\n  "big.h"\nint x;\n', b"int x;\n"),
        (b'#include "big.h" /* why,\n  at length */\nint x;\n', b"int x;\n"),
        (b'#include "big.h"\n#include "big.h"\nint x;\n', b"int x;\n"),
    ],
    ids=[
        "CRLF",
        "mixed",
        "CR",
        "BOM",
        "BOM, removal",
        "Latin-1",
        "no last end",
        "form feed",
        "comment",
        "continued",
        "long comment",
        "twice",
    ],
)
def test_a_file_keeps_its_line_ends_and_encoding(before, after):
    apply(
        configured({"small.h": "typedef int small;", "big.h": '#include "small.h"\nsmall big(void);', "main.c": before})
    )
    assert Path("main.c").read_bytes() == after


@pytest.mark.parametrize("folder", ["two words", "größe", "a'b", "-dash"])
def test_unusual_paths(folder):
    apply(configured({f"{folder}/{name}": text for name, text in SPARE.items()}))
    assert Path(folder, "main.c").read_text() == "int x;\n"


def test_json_is_valid_for_a_file_that_is_not_utf_8():
    configured(SPARE | {"main.c": b'#include "spare.h"\nint x; // caf\xe9\n'})
    assert b"caf\xe9" in fix()["patch"].encode(errors="surrogateescape")


@pytest.mark.parametrize("inside", [False, True])
def test_a_project_in_a_folder_of_its_repository(inside, monkeypatch):
    configured({f"lib/{name}": text for name, text in SPARE.items()})
    commit_all()
    top = Path.cwd()
    monkeypatch.chdir("lib" if inside else ".")
    (top / ".git/fix.patch").write_bytes(run("fix", "-i", top / "lib", "-p", top / "build").stdout_bytes)
    git("apply", top / ".git/fix.patch")
    assert (top / "lib/main.c").read_text() == "int x;\n"


def test_a_database_that_names_the_project_through_a_link():
    project(SPARE, "code")
    Path("link").symlink_to("code")
    database(command("main.c", top="link"))
    assert results(fix(top="code")) == {EDGE: "proved"}


def test_relative_paths_and_a_generated_header():
    project(
        {"src/main.c": '#include "spare.h"\n#include "config.h"\nint x = LEVEL;', "inc/spare.h": SPARE["spare.h"]},
        "code",
    )
    project({"config.h": "#define LEVEL 2"}, "build")
    line = "gcc -I. -I../code/inc -c ../code/src/main.c"
    database({"directory": os.path.abspath("build"), "file": "../code/src/main.c", "command": line})
    assert results(fix(top="code")) == {("src/main.c", "inc/spare.h"): "proved"}


@pytest.mark.parametrize("folder", ["build", "code/build"])
@pytest.mark.parametrize(("code", "result"), [("int x;", "proved"), (RECORD, "changes_code")], ids=["spare", "needed"])
@pytest.mark.parametrize("how", ["unity", "forced"])
def test_code_that_the_build_names_by_absolute_paths(how, code, result, folder):
    top = project({"spare.h": PACKED, "common.h": '#include "spare.h"\nint common(void);'}, "code").absolute()
    write(folder, {"CMakeCache.txt": ""})
    if how == "unity":
        project({"code/main.c": f'#include "spare.h"\n{code}', f"{folder}/unity_0.c": f'#include "{top}/main.c"'})
        entry, edge = command(f"{folder}/unity_0.c", folder=folder), EDGE
    else:
        project({"code/main.c": code, f"{folder}/cmake_pch.h": f'#include "{top}/common.h"'})
        flags = "-Winvalid-pch", "-include", os.path.abspath(f"{folder}/cmake_pch.h")
        subprocess.run(["gcc", "-w", "-xc-header", f"{folder}/cmake_pch.h"], check=True)
        entry, edge = command("code/main.c", *flags, folder=folder), ("common.h", "spare.h")
    database(entry, folder=folder)
    found = answer("fix", "-i", "code", "-p", folder, "--json")["edits"]
    assert {(edit["from"], edit["to"]): edit["result"] for edit in found} == {edge: result}


def test_nothing_is_proved_if_the_compiler_reads_the_original():
    project({"spare.h": PACKED, "middle.h": '#include "spare.h"\nint middle(void);'})
    configured({"main.c": f"#include MIDDLE\n{RECORD}"}, f'-DMIDDLE="{Path("middle.h").absolute()}"')
    assert fix()["patch"] == ""


def test_an_edit_that_the_compiler_read_does_not_vouch_for_one_that_it_did_not():
    forced = {"packed.h": PACKED, "common.h": '#include "packed.h"\nint common(void);'}
    forced["prefix.h"] = f'#include "{Path("common.h").absolute()}"'
    configured(SPARE | forced | {"main.c": f'#include "spare.h"\n{RECORD}'}, "-include", os.path.abspath("prefix.h"))
    assert results(fix())["common.h", "packed.h"] != "proved"


def test_a_stale_precompiled_header_proves_nothing():
    main = f'#include "middle.h"\n{RECORD}\nint f(void) {{ return middle(); }}'
    configured(
        {
            "spare.h": "#define value value[9]\n#undef other\nint spare(void);",
            "middle.h": '#include "spare.h"\nint middle(void);',
            "main.c": main,
        }
    )
    subprocess.run(["gcc", "-w", "-O1", "-xc-header", "middle.h"], check=True)
    assert fix()["patch"] == ""


def test_a_build_that_treats_its_own_warnings_as_errors_still_builds():
    header = '#pragma GCC diagnostic ignored "-Wshadow"\n#undef other\nint spare(void);'
    configured(
        {"spare.h": header, "main.c": '#include "spare.h"\nint n;\nint f(int n) { return n; }'}, "-Wshadow", "-Werror"
    )
    assert fix()["patch"] == ""


@pytest.mark.parametrize(
    "flags",
    [
        "-MD -MF {build}/main.d -o {build}/main.o",
        "-MMD -save-temps -o main.o",
        "-save-temps=obj --coverage -fstack-usage -gsplit-dwarf -o {build}/main.o",
        "-Wp,-MD,{build}/main.d -Wa,-a={build}/main.lst -fdump-tree-original={build}/main.tree",
    ],
)
def test_the_project_and_its_build_folder_stay_as_they_were(flags, tmp_path):
    project(SPARE | {"object.o": "mine", "packed.h": PACKED, "other.c": f'#include "packed.h"\n{RECORD}'}, "code")
    project({"main.o": "old", "object.o": "mine"}, "build")
    database(
        *(command(name, *flags.format(build=tmp_path / "build").split(), top="code") for name in ("main.c", "other.c"))
    )

    def state():
        return snapshot(tmp_path), {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    before = state()
    assert results(fix(top="code"))[EDGE] == "proved"
    assert state() == before


def test_a_file_that_is_a_link_is_not_written_through():
    project({"spare.h": SPARE["spare.h"], "real/middle.h": '#include "spare.h"\nint middle(void);'})
    Path("middle.h").symlink_to("real/middle.h")
    commands = configured({"main.c": '#include "middle.h"\nint f(void) { return middle(); }'}, "-I..")
    apply(commands)
    assert Path("middle.h").is_symlink() and "spare" not in Path("real/middle.h").read_text()


@pytest.mark.parametrize("number", [one for one in signal.Signals if one.name in ("SIGINT", "SIGTERM", "SIGHUP")])
def test_an_interrupted_run_leaves_nothing(number, tmp_path):
    project(SPARE, "code")
    database(command("main.c", top="code"))
    # A compiler that stalls when it is asked for object code.
    script = (
        f'#!/bin/sh\ncase "$*" in *object.o*) echo $$ > {tmp_path}/pid; exec sleep 60;; esac\n'
        f'PATH="{os.environ["PATH"]}" exec gcc "$@"\n'
    )
    write("bin", {"gcc": script}).joinpath("gcc").chmod(0o755)
    (scratch := tmp_path / "scratch").mkdir()
    variables = {"TMPDIR": str(scratch), "PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "PYTHONPATH": str(REPOSITORY)}
    # A shell starts its background jobs deaf to SIGINT.
    code = "import signal; signal.signal(2, signal.default_int_handler); from generator.cli import main; main()"
    arguments = [sys.executable, "-c", code, "fix", "-i", "code", "-p", "build"]
    with subprocess.Popen(
        arguments, env=os.environ | variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None and not (Path("pid").exists() and Path("pid").read_text()):
            time.sleep(0.02)
        assert list(scratch.iterdir())
        process.send_signal(number)
        output, said = process.communicate(timeout=30)
    try:
        os.kill(int(Path("pid").read_text()), signal.SIGKILL)
        is_running = True
    except ProcessLookupError:
        is_running = False
    assert (list(scratch.iterdir()), is_running, output) == ([], False, b"")
    assert process.returncode and b"Traceback" not in said
