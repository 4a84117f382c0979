"""What users stored with a release opens, whole, in this one. Never regenerate tests/stored."""

import json
import shutil
from pathlib import Path

from generator.model.graph import Gap
from tests.support.checkouts import database
from tests.support.cli import REPOSITORY, answer, build, edges, load_cleanly, run, snapshot, write
from tests.support.pages import parse

STORED = REPOSITORY / "tests" / "stored" / "format-1"
# Made from mill/ with a database, by a release that did not record which command takes an include.
FROM_CODE = STORED.parent / "from-code-1"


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


def test_a_graph_made_with_a_database_loses_nothing():
    old = json.loads((FROM_CODE / "graph.json").read_bytes())
    new = json.loads((build(Path("site"), FROM_CODE / "graph.json") / "graph.json").read_bytes())
    assert new == old


def test_a_graph_without_commands_names_no_witness_and_refuses_as_built():
    graph = ("-i", FROM_CODE / "graph.json")
    found = answer("why", "main.c", "shaft.h", *graph, "--json")
    assert found["paths"] == [["main_8c", "wheel_8h", "gear_8h", "shaft_8h"]]
    assert found["built_by"] == [None]
    assert run("affected", "core/shaft.h", *graph, "--sources").stdout == "main.c\n"
    assert "--as-built needs" in run("affected", "core/shaft.h", *graph, "--as-built", status=2).stderr


def test_a_baseline_made_with_a_database_fits_its_graph_and_its_code():
    shutil.copytree(FROM_CODE / "mill", "mill")
    database("gcc -I. -c main.c", folder="build", directory="mill")
    for inputs in (["-i", FROM_CODE / "graph.json"], ["-i", "mill", "-p", "build"]):
        arguments = ("check", *inputs, "-c", FROM_CODE / "rules.toml", "--strict", "--fail-on-stale")
        assert "3 of 3 rules broken" in run(*arguments, status=1).stdout
        accepted = run(*arguments, "--baseline", FROM_CODE / "baseline.json")
        assert accepted.stdout.count("1 accepted by the baseline") == 3
