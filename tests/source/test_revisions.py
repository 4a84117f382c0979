"""`diff` and `--since` with a git revision, and checkouts that are not plain."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.checkouts import (
    COG,
    PUMP,
    database,
    git,
    graph_of,
    paths,
    repository,
    shell_script,
    verdict,
    warnings_of,
)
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


@pytest.mark.parametrize("attributes", ["*.h filter=scramble", "*.h text working-tree-encoding=UTF-16 eol=crlf"])
def test_a_revision_goes_through_the_filters_of_a_checkout(attributes):
    git("config", "filter.scramble.clean", "tr a-z n-za-m")
    git("config", "filter.scramble.smudge", "tr a-z n-za-m")
    encoding = "utf-16" if "UTF-16" in attributes else "ascii"
    commit({"lib/.gitattributes": attributes, "lib/a.h": '#include "b.h"\r\n'.encode(encoding), "lib/b.h": ""})
    assert changes() == {}
    write(".", {"lib/a.h": "\r\n".encode(encoding)})
    assert changes() == {"removed": [{"from": "lib/a.h", "to": "lib/b.h"}]}


def test_what_an_archive_would_leave_out_is_read():
    commit({".gitattributes": "src export-ignore\n"})
    assert changes() == {}


def test_reading_a_revision_runs_no_hook(tmp_path):
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        shell_script(f".git/hooks/{hook}", f"touch {tmp_path}/ran")
    assert changes() == {}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("ending", "fetches"), [("h", 1), ("txt", 1), ("jpg", 0)])
def test_a_partial_clone_fetches_what_it_lacks_at_once(monkeypatch, ending, fetches):
    names = [f"many/{number}.{ending}" for number in range(12)]
    commit({name: f"// old {name}" for name in names})
    commit({name: f"// new {name}" for name in names})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", Path.cwd().as_uri(), "../partial")
    monkeypatch.chdir("../partial")
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    write(".", EDIT)
    packs = Path(".git/objects/pack")
    before = set(packs.glob("*.pack"))
    assert changes("HEAD~1") == ADDED
    assert len(set(packs.glob("*.pack")) - before) <= fetches


def test_a_moved_submodule_is_read_where_it_was():
    add_submodule()
    git("mv", "lib", "vendored")
    commit({})
    found = changes("HEAD~1")
    assert list(found) == ["files_moved"]
    assert len(found["files_moved"]) == 2
    assert warnings_of(run("diff", "HEAD~1", ".")) == []


def test_a_removed_submodule_is_read_from_what_git_keeps():
    add_submodule()
    git("rm", "lib")
    commit({})
    assert changes("HEAD~1") == {"files_removed": ["lib/a.h", "lib/b.h"]}


def test_a_removed_submodule_that_git_no_longer_has_is_named():
    add_submodule()
    git("rm", "lib")
    commit({})
    shutil.rmtree(".git/modules")
    (warning,) = warnings_of(run("diff", "HEAD~1", "."))
    assert "submodule lib" in warning


@pytest.mark.parametrize(
    "variables",
    [
        {"GIT_DIR": ".git"},
        {"GIT_DIR": "{}/.git"},
        {"GIT_DIR": "{}/.git", "GIT_WORK_TREE": "."},
        {"GIT_INDEX_FILE": ".git/index", "GIT_PREFIX": "src/"},
    ],
    ids=str,
)
def test_the_variables_of_a_hook_change_nothing(monkeypatch, variables):
    commit({".gitignore": "/src/local.h\n", "src/local.h": ""})
    write(".", EDIT)
    before = snapshot(".git")
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(Path.cwd()))
    assert "src/local.h" not in paths(graph_of("src", site="../site"))
    assert changes() == ADDED
    assert snapshot(".git") == before


@pytest.mark.parametrize("command", [("diff", "main", "."), ("build", ".", "--since", "main")], ids=str)
def test_a_name_that_is_a_revision_and_a_folder_is_refused(command):
    commit({"main/app.c": ""})
    said = run(*command, status=2).stderr
    assert "refs/heads/main" in said
    assert "./main" in said


@pytest.mark.parametrize(("name", "spelling"), [("src", "refs/tags/src"), ("HEAD", "refs/heads/main")])
def test_the_offered_spelling_means_the_revision(name, spelling):
    commit({f"{name}/notes.txt": ""})
    git("tag", "src")
    write(".", EDIT)
    assert spelling in run("diff", name, ".", status=2).stderr
    assert changes(spelling) == ADDED


def test_the_offered_path_means_the_folder():
    write("main", PUMP)
    write(".", EDIT | {"main/src/gone.h": ""})
    assert changes("./main") == ADDED | {"files_removed": ["src/gone.h"]}
