"""`fix` makes good edits however the project is laid out, and its patch applies."""

import os
from pathlib import Path

import pytest

from tests.advice.projects import command, database, project, run_cmake, tool
from tests.fix.projects import EDGE, SPARE, apply, configured, each_c_compiler, fix, outcome, results
from tests.support.cli import run, write
from tests.support.git import commit_all, git

LIBRARY = {
    "lib/spare.h": "int spare(void);",
    "lib/door.h": '#include "spare.h"\nint door(void);',
    "main.c": "#include <door.h>\nint enter(void) { return door(); }",
}


@each_c_compiler
@pytest.mark.parametrize("flag", ["-isystem", "-idirafter"])
def test_a_system_folder_inside_the_tree(flag, compiler):
    configured(LIBRARY, flag, os.path.abspath("lib"), compiler=compiler)
    assert results(fix()) == {("lib/door.h", "lib/spare.h"): "proved"}


@pytest.mark.parametrize("folder", [".deps/gadget", "node_modules/gadget", "build/_deps/gadget"])
def test_a_hidden_folder_of_dependencies(folder):
    project({f"{folder}/gadget.h": '#include "parts/cog.h"', f"{folder}/parts/cog.h": "int cog(void);"})
    main = '#include "spare.h"\n#include <gadget.h>\nint turn(void) { return cog(); }'
    configured(SPARE | {"main.c": main}, f"-I../{folder}")
    assert outcome(EDGE) == "proved"


@pytest.mark.parametrize("folder", ["hooks.d", "node_modules/addon"])
def test_a_source_in_a_folder_that_is_usually_passed_over(folder):
    configured({"spare.h": SPARE["spare.h"], f"{folder}/main.c": SPARE["main.c"]}, "-I..")
    assert results(fix()) == {(f"{folder}/main.c", "spare.h"): "proved"}


def test_no_symbolic_link_is_needed(monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError("links are not allowed")

    configured(LIBRARY, "-I../lib")
    monkeypatch.setattr(os, "symlink", refuse)
    assert results(fix()) == {("lib/door.h", "lib/spare.h"): "proved"}


@pytest.mark.parametrize(
    "branch",
    [
        "#if __STDC_VERSION__ >= 199901L\n#define FINISH(n) quick_finish(n)\n#endif",
        "#if __has_include(<stddef.h>)\n#define FINISH(n) quick_finish(n)\n#endif",
        "#ifdef NEVER\n#else\n#define FINISH(n) quick_finish(n)\n#endif",
        "#ifdef NEVER\n#error Not for this platform\n#endif",
    ],
    ids=["version", "probe", "else", "error"],
)
@each_c_compiler
def test_a_branch_without_code_does_not_stop_an_edit(branch, compiler):
    files = {"door.h": f"#include <stdio.h>\n{branch}\nint door(void);", "main.c": LIBRARY["main.c"]}
    configured(files, "-I..", compiler=compiler)
    assert outcome(("door.h", "<stdio.h>")) == "proved"


@each_c_compiler
def test_a_precompiled_header_of_cmake(compiler):
    lists = """
project(door C)
add_library(door main.c other.c)
target_precompile_headers(door PRIVATE common.h)"""
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)" + lists,
        ".gitignore": "build/",
        "common.h": '#include "width.h"\nint common(void);',
        "width.h": "typedef int width;",
        "spare.h": "int spare(void);",
        "door.h": '#include "spare.h"\n#include "width.h"\nint door(void);',
        "main.c": '#include "door.h"\nwidth enter(void) { return door(); }',
        "other.c": '#include "door.h"\nint leave(void) { return door(); }',
    }
    project(files)
    run_cmake(f"-DCMAKE_C_COMPILER={compiler}")
    tool("ninja", "-C", "build")
    apply([command("main.c"), command("other.c")])
    assert "spare.h" not in Path("door.h").read_text()
    tool("ninja", "-C", "build")


def test_an_untracked_folder_of_a_repository(monkeypatch):
    project({"README": "Doors"})
    commit_all()
    monkeypatch.chdir(project(SPARE, "fresh"))
    database(command("main.c"))
    Path("fix.patch").write_bytes(run("fix", "-i", ".").stdout_bytes)
    git("apply", "fix.patch")
    assert Path("main.c").read_text() == "int x;\n"


def test_a_folder_from_which_git_would_skip_the_patch_is_warned_of(monkeypatch):
    configured(SPARE)
    commit_all()
    assert "does not apply" not in run("fix", "-i", ".").stderr
    monkeypatch.chdir("build")
    assert "does not apply in this folder" in run("fix", "-i", "..", "-p", ".").stderr


@pytest.mark.parametrize(
    ("attribute", "first_line"), [("ident", "// $Id$"), ("text eol=crlf", "// Doors"), ("ident eol=crlf", "// $Id$")]
)
def test_a_file_that_git_converts(attribute, first_line):
    configured(SPARE | {"main.c": f"{first_line}\n{SPARE['main.c']}", ".gitattributes": f"main.c {attribute}"})
    commit_all()
    Path("main.c").unlink()
    git("restore", "main.c")
    write(".git", {"fix.patch": run("fix", "-i", ".").stdout_bytes})
    git("apply", ".git/fix.patch")
    assert Path("main.c").read_text().splitlines()[1:] == ["int x;"]
