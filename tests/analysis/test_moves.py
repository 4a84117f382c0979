"""Against a git revision, a renamed file is one move, and the Changes page names both commits."""

from pathlib import Path

import pytest

from tests.support.checkouts import git, repository
from tests.support.cli import answer, build, write
from tests.support.pages import words

HASH = "#pragma once\n#include <cstddef>\n" + "".join(f"int hash{number}(int seed);\n" for number in range(20))
USERS = ["db/cache.cc", "db/table.cc", "util/bloom.cc"]
DOXYFILE = "INPUT = db util\nINCLUDE_PATH = .\nEXTRACT_ALL = YES\n"


def users_of(header):
    return {user: f'#include "{header}"\nint {Path(user).stem}();\n' for user in USERS}


def rename(new="util/hashing.h", top="."):
    git("mv", "util/hash.h", new, cwd=top)
    write(top, users_of(new))


def short(revision):
    return git("rev-parse", revision)[:7]


@pytest.fixture
def _checkout(monkeypatch):
    monkeypatch.chdir(repository("store", {"util/hash.h": HASH, "Doxyfile": DOXYFILE} | users_of("util/hash.h")))
    git("tag", "base")


@pytest.mark.usefixtures("_checkout")
class TestInACheckout:
    @pytest.mark.parametrize("newer", [".", "Doxyfile"])
    @pytest.mark.parametrize("is_committed", [False, True], ids=["staged", "committed"])
    def test_a_renamed_header_adds_and_removes_nothing(self, newer, is_committed):
        rename()
        if is_committed:
            git("commit", "-am", "Rename")
        found = answer("diff", "base", newer, "--format", "json")
        assert found["files_moved"] == [{"from": "util/hash.h", "to": "util/hashing.h"}]
        for key in ("added", "removed", "costs", "savings", "files_added", "files_removed"):
            assert found[key] == []

    def test_an_include_that_comes_with_the_move_still_shows(self):
        rename("db/größe 2.h")
        write(".", {"db/größe 2.h": HASH + "#include <map>\n"})
        found = answer("diff", "base", ".", "--format", "json")
        assert found["files_moved"] == [{"from": "util/hash.h", "to": "db/größe 2.h"}]
        assert [one["from"] for one in found["added"]] == ["db/größe 2.h"]
        assert found["removed"] == []

    def test_a_file_that_git_takes_for_another_is_no_move(self):
        rename()
        write(".", {"util/hashing.h": "struct NothingAlike {};\n"})
        found = answer("diff", "base", ".", "--format", "json")
        assert found["files_moved"] == []
        assert (found["files_removed"], found["files_added"]) == (["util/hash.h"], ["util/hashing.h"])

    def test_the_changes_page_has_the_move_and_names_both_commits(self):
        rename()
        git("commit", "-am", "Rename")
        text = words(build(Path("../site"), ".", "--since", "base") / "changes.html")
        assert f"From base ({short('base')})" in text
        assert f"({short('HEAD')})" in text
        assert "moved" in text
        assert "Costs most" not in text

    def test_a_bare_commit_is_named_once_and_uncommitted_changes_are_owned_up_to(self):
        commit = short("HEAD")
        rename()
        text = words(build(Path("../site"), ".", "--since", commit) / "changes.html")
        assert f"From commit {commit}," in text
        assert f"({commit}, and uncommitted changes)" in text

    def test_a_rebuild_follows_a_commit_that_changes_no_file(self):
        rename()
        site = build(Path("../site"), ".", "--since", "base")
        git("commit", "-am", "Rename")
        build(site, ".", "--since", "base")
        assert f"({short('HEAD')})" in words(site / "changes.html")


def test_the_code_may_lie_below_the_top_of_the_repository(monkeypatch):
    files = {"util/hash.h": HASH} | users_of("util/hash.h")
    monkeypatch.chdir(repository("store", {f"libs/store/{path}": text for path, text in files.items()}))
    rename(top="libs/store")
    found = answer("diff", "main", "libs/store", "--format", "json")
    (move,) = found["files_moved"]
    assert move["to"].endswith("util/hashing.h")
    assert found["added"] == found["removed"] == []
