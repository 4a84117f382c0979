"""A build touches only what it wrote itself."""

import json
from pathlib import Path

import pytest

from tests.support.cli import build, run, snapshot, write
from tests.support.graphs import saved


@pytest.fixture(autouse=True)
def _project():
    saved("input/graph.json", {"a.h": ["old/b.h"]})


def test_removes_its_own_stale_files_and_nothing_else():
    theirs = {"CNAME": b"docs.example", ".git/HEAD": b"ref", ".nojekyll": b"kept", "files/mine.html": b"mine"}
    site = build(write("site", theirs))
    saved("input/graph.json", {"a.h": ["c.h"]})
    build(site)
    assert snapshot(site).items() >= theirs.items()
    assert snapshot(site).keys() - {".git", *theirs} == snapshot(build(Path("fresh"))).keys() - {".nojekyll"}


def test_never_overwrites_a_file_that_it_did_not_write():
    before = snapshot(write("site", {"index.html": "mine"}))
    assert "index.html, which includemap did not write" in run("build", status=2).stderr
    assert snapshot("site") == before


def test_never_writes_through_a_link():
    elsewhere = write("elsewhere", {"keep.txt": "keep"})
    Path("site").mkdir()
    Path("site/files").symlink_to("../elsewhere")
    run("build", status=2)
    assert snapshot(elsewhere) == {"keep.txt": b"keep"}


def test_an_edited_list_of_files_cannot_delete_elsewhere():
    site = build(Path("site"))
    victims = write(".", {"victim": "x", "outside/victim": "x", "site/.git/HEAD": "x"})
    (site / "link").symlink_to("../outside")
    listed = json.loads((site / "includemap-files.json").read_text())
    listed["files"] += ["../victim", str(Path("victim").resolve()), "link/victim", ".git/HEAD"]
    (site / "includemap-files.json").write_text(json.dumps(listed))
    build(site)
    assert all((victims / name).exists() for name in ("victim", "outside/victim", "site/.git/HEAD"))


@pytest.mark.parametrize("output", ["input", "input/site", "."])
def test_refuses_to_write_over_its_input(output):
    assert "overlap" in run("build", "-o", output, status=2).stderr


def test_a_file_in_place_of_the_folder():
    write(".", {"site": ""})
    assert "site is a file" in run("build", status=2).stderr
