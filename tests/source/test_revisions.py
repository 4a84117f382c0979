"""`diff` and `--since` with a git revision, and checkouts that are not plain."""

import json
import os
from pathlib import Path

import pytest

from tests.support.checkouts import COG, PUMP, database, git, paths, repository, verdict
from tests.support.cli import answer, run, snapshot, write

EDIT = {"src/turbo.h": '#include "../include/pump/valve.h"\n'}
ADDED = {"added": [{"from": "src/turbo.h", "to": "include/pump/valve.h"}]}


@pytest.fixture(autouse=True)
def _pump(monkeypatch):
    monkeypatch.chdir(repository("pump", PUMP | {".gitignore": "out\nsite\ncompile_commands.json\n"}))


def changes(old="main", new="."):
    found = answer("diff", old, new, "--format", "json")
    return {
        key: found[key] for key in ("added", "removed", "files_added", "files_removed", "files_moved") if found[key]
    }


def commit(files):
    write(".", files)
    git("add", ".")
    git("commit", "-m", "More")


def add_submodule():
    library = repository("../library", {"a.h": "", "b.h": ""}).absolute()
    git("-c", "protocol.file.allow=always", "submodule", "add", str(library), "lib")
    commit({})


def test_a_revision_is_read_without_writing_to_the_repository():
    commit(EDIT)
    before = snapshot(".")
    assert changes("HEAD~1") == ADDED
    assert snapshot(".") == before
    run("build", ".", "--since", "HEAD~1", "--strict")
    assert "turbo.h" in Path("site/changes.html").read_text()


def test_a_subfolder_is_compared_with_itself():
    write(".", {"src/new.h": "", "include/other.h": ""})
    assert changes(new="src") == {"files_added": ["src/new.h"]}


def test_an_unknown_revision_is_named():
    assert "nowhere does not exist, and is no git revision" in run("diff", "nowhere", ".", status=2).stderr


def test_a_submodule_is_read_at_its_own_commit():
    add_submodule()
    assert changes() == {}
    write("lib", {"a.h": '#include "b.h"'})
    git("commit", "-am", "More", cwd="lib")
    assert changes() == {"added": [{"from": "lib/a.h", "to": "lib/b.h"}]}


def test_a_submodule_that_lacks_the_commit_is_not_compared():
    add_submodule()
    git("update-index", "--cacheinfo", f"160000,{'1' * 40},lib")
    git("commit", "-m", "Elsewhere")
    assert changes() == {}
    assert "lib lacks its commit" in run("diff", "main", ".").stderr


def test_a_worktree_inside_the_checkout_doubles_nothing_and_borrows_submodules():
    add_submodule()
    git("worktree", "add", "--detach", "base")
    write(".", EDIT)
    assert changes() == changes("base") == ADDED


@pytest.mark.parametrize("commands", [[], ["g++ -Iinclude -DFAST a.cc"]])
def test_both_versions_have_the_generated_header(commands):
    commit({"a.cc": '#include "out/made.h"\n', "out/made.h": '#include "../src/turbo.h"\n'})
    if commands:
        database(*commands)
    write(".", EDIT)
    assert changes() == ADDED


def test_the_compiler_reads_the_older_version_too():
    commit(
        {
            "src/pump.cpp": '#include <on.h>\n#if ON\n#include "turbo.h"\n#endif\n',
            "include/on.h": "#define ON __GNUC__\n",
        }
    )
    database(f"g++ -I{os.getcwd()}/include {os.getcwd()}/src/pump.cpp")
    assert changes() == {}
    write(".", {"include/on.h": "#define ON 0\n"})
    assert changes() == {"removed": [{"from": "src/pump.cpp", "to": "src/turbo.h"}]}


def test_a_tracked_file_counts_though_a_pattern_would_ignore_it():
    commit({".gitignore": "turbo.h"})
    assert changes() == {}


def test_what_a_sparse_checkout_leaves_out_is_unknown_and_unchanged():
    commit({"pub/gear.h": '#include "../mid/link.h"', "mid/link.h": COG, "priv/cog.h": ""})
    git("sparse-checkout", "set", "pub", "priv")
    assert changes() == {}
    assert verdict({}) == "UNVERIFIED"
    assert "sparse checkout" in run("check", "-i", ".").stderr


def test_when_git_refuses_another_owner(monkeypatch):
    write(".", {"out/made.h": ""})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    assert "safe.directory" in run("build", ".").stderr
    assert paths(json.loads(Path("site/graph.json").read_bytes())) == set(PUMP)
    assert "safe.directory" in run("diff", "main", ".", status=2).stderr
