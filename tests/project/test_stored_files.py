"""What users stored with a release opens, whole, in this one. Never regenerate tests/stored."""

import json
import shutil
from pathlib import Path

from generator.model.graph import Gap
from tests.support.cli import REPOSITORY, build, edges, load_cleanly, run, snapshot, write
from tests.support.pages import parse

STORED = REPOSITORY / "tests" / "stored" / "format-1"


def test_graph_json():
    old = json.loads((STORED / "graph.json").read_bytes())
    new = json.loads((build(Path("site"), STORED / "graph.json") / "graph.json").read_bytes())
    for key in ("files", "includes"):
        assert all(before.items() <= after.items() for before, after in zip(old[key], new[key], strict=True))


def test_baseline():
    arguments = ("check", "-i", STORED / "graph.json", "-c", STORED / "rules.toml")
    assert "3 of 3 rules broken" in run(*arguments, status=1).stdout
    assert "not found" not in run(*arguments, "--baseline", STORED / "baseline.json").stdout


def test_list_of_written_files():
    shutil.copytree(STORED / "patched" / "includemap", "site")
    write("site", {"index.html": "old", "files/a.h.html": "old"})
    build(Path("site"), STORED / "graph.json")
    assert not Path("site/files/a.h.html").exists()


def test_undo_record():
    shutil.copytree(STORED / "patched", "html")
    run("patch", "html", "--undo", "--strict")
    assert snapshot("html") == snapshot(STORED / "unpatched")


def test_pruned_site():
    shutil.copytree(STORED / "pruned", "html")
    run("patch", "html", "--strict")
    assert edges(load_cleanly("html")) == {("a.h", "b.h")}
    assert "was pruned" in run("patch", "html", "--undo", status=2).stderr


def test_a_graph_from_before_includes_under_if_were_recorded_proves_no_absence():
    for graph in (STORED / "graph.json", build(Path("site"), STORED / "graph.json") / "graph.json"):
        own = [file for file in load_cleanly(graph).project_files if file.complete]
        assert own and all(Gap("unstated", "skipped") in file.gaps for file in own)


def test_pruned_diagrams():
    html = shutil.copytree(STORED.parent / "undo-2", Path("html"))
    run("patch", html)
    picture = parse(html / "structB.html").xpath("//*[@data-diagram='collaboration']")[0]
    assert sorted(picture.xpath(".//*[local-name()='text']/text()")) == ["A", "B", "held"]
    assert picture.xpath(".//*[@data-from]/@class") == ["im-private", "im-usage"]
    assert picture.xpath(".//@href") == ["structA.html"]
