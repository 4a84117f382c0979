"""Small projects with a database, and what `fix` makes of them."""

import subprocess
from pathlib import Path

import pytest

from tests.advice.projects import command, database, project
from tests.support.cli import answer, run
from tests.support.git import commit_all, git

each_c_compiler = pytest.mark.parametrize("compiler", ["gcc", "clang"])
each_cpp_compiler = pytest.mark.parametrize("compiler", ["g++", "clang++"])

SPARE = {"spare.h": "int spare(void);", "main.c": '#include "spare.h"\nint x;'}
RECORD = "struct record { char tag; int value; };\nint size = sizeof(struct record);"
PACKED = "#pragma pack(1)\nint packed(void);"
EDGE = "main.c", "spare.h"


def configured(files, *flags, **options):
    project(files)
    return database(*(command(name, *flags, **options) for name in files if name.endswith((".c", ".cc"))))


def fix(*arguments, top="."):
    found = answer("fix", "-i", top, "-p", "build", "--json", *arguments)
    return found | {"edits": {(edit["from"], edit["to"]): edit for edit in found["edits"]}}


def results(found):
    return {ends: edit["result"] for ends, edit in found["edits"].items()}


def apply(commands, top="."):
    """As `includemap fix | git apply` does, after which every command must still compile."""
    commit_all()
    Path(".git/fix.patch").write_bytes(run("fix", "-i", top, "-p", "build").stdout_bytes)
    git("apply", "--allow-empty", ".git/fix.patch")
    for entry in commands:
        subprocess.run([*entry["arguments"], "-Werror", "-Wall", "-fsyntax-only"], cwd=entry["directory"], check=True)


def outcome(edge, *arguments):
    """The result and the reason, in one line."""
    edit = fix(*arguments)["edits"][edge]
    return f"{edit['result']}: {edit['reason']}" if edit["reason"] else edit["result"]


def changed_lines(found):
    lines = found["patch"].splitlines()
    return [line for line in lines if line.startswith(("+#", "-#"))]
