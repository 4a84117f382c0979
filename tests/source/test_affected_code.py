"""`affected`, on a checkout."""

from pathlib import Path

import pytest

from tests.support.checkouts import BAN, affected, database, git, repository
from tests.support.cli import run, write

CODE = {
    "a b.c": '#include "lib/old.h"\n',
    "win.c": '#ifdef _WIN32\n#include "lib/old.h"\n#endif\n',
    "other.c": "",
    "lib/old.h": "int old(void);\n",
}
USERS = ["a b.c", "win.c"]


@pytest.fixture(autouse=True)
def _checkout():
    repository(".", CODE)


@pytest.mark.parametrize("name", ["config.h.in", "CMakeLists.txt", "api.proto", ".hidden/a.c", "README.md", "a.png"])
def test_a_path_that_is_not_in_the_graph(name):
    write(".", {name: ""})
    assert affected(name) == ([], name in ("README.md", "a.png"))


def test_paths_can_end_in_nuls():
    assert run("affected", "lib/old.h", "-i", ".", "--sources", "-z").stdout == "a b.c\0win.c\0"


def test_with_a_database_only_what_is_built_is_a_source():
    database("gcc win.c", "gcc other.c")
    assert affected("lib/old.h", "--sources") == (["win.c"], False)
    assert "a b.c is affected too" in run("affected", "lib/old.h", "-i", ".", "--sources").stderr
    assert affected("other.c", "--sources") == (["other.c"], True)


def test_a_baseline_accepts_a_gap():
    write(".", BAN | {"pub/gear.h": "#include PLUGIN\n"})
    run("check", "-i", ".", "--baseline", "known.json", "--write-baseline")
    assert affected("lib/old.h", "--sources") == (USERS, False)
    assert affected("lib/old.h", "--sources", "--baseline", "known.json") == (USERS, True)


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_renamed_header_affects_all_that_name_the_old_one(is_committed):
    git("mv", "lib/old.h", "lib/new.h")
    if is_committed:
        git("commit", "-m", "Rename")
    changed = git("diff", "--name-only", "HEAD~1" if is_committed else "HEAD").split()
    assert (changed, affected(*changed, "--sources")) == (["lib/new.h"], (USERS, True))


@pytest.mark.parametrize("commands", [[], ["gcc -Ispare lib/user.c", "gcc -Ispare win.c"]])
def test_a_deleted_header_affects_those_that_now_find_its_namesake(commands):
    write(".", {"lib/user.c": '#include "old.h"\n', "spare/old.h": ""})
    if commands:
        database(*commands)
    git("rm", "lib/old.h")
    files, _ = affected("lib/old.h", "--sources")
    assert {"lib/user.c", "win.c"} <= set(files)


@pytest.mark.parametrize(
    ("source", "command"),
    [
        ('#if __has_include("extra.h")\nint extra;\n#endif\n', None),
        ('#if __has_include("extra.h")\nint extra;\n#endif\n', "gcc other.c"),
        ('#define H "extra.h"\n#include H\n', None),
        ("", "gcc -include extra.h other.c"),
        ('char data[] = {\n#embed "extra.h"\n};\n', None),
    ],
    ids=["probed", "probed, with a database", "by a macro", "forced", "embedded"],
)
@pytest.mark.parametrize("is_deleted", [False, True], ids=["added", "deleted"])
def test_a_header_that_no_plain_include_names(source, command, is_deleted):
    write(".", {"other.c": source} | ({} if is_deleted else {"extra.h": ""}))
    if command:
        database(command)
    files, is_complete = affected("extra.h", "--sources")
    assert "other.c" in files or not is_complete


def test_a_link_that_changes_affects_those_that_name_it():
    write(".", {"other.c": '#include "port.h"\n'})
    Path("port.h").symlink_to("lib/old.h")
    files, is_complete = affected("port.h", "--sources")
    assert "other.c" in files or not is_complete
