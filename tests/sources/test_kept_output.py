import os
import subprocess
from pathlib import Path

import pytest

from tests.support.checkouts import PUMP, PUMP_INCLUDES, count_runs, graph_of, includes, paths, put_on_path
from tests.support.cli import COMMAND, run, write

STORE = Path("pump/cache/includemap/doxygen")


@pytest.fixture(autouse=True)
def _pump_with_the_cache_inside(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(write("pump", PUMP).absolute() / "cache"))


def kept():
    return [run for run in STORE.iterdir() if run.is_dir()]


def test_doxygen_runs_only_after_a_change(monkeypatch):
    runs = count_runs(monkeypatch, "bin")
    graph_of("pump")
    write("pump", PUMP | {"README.md": "Saved again, or not code."})
    run("why", "pump.cpp", "valve.h", "-i", "pump")
    assert runs() == 1
    for number in range(3):
        write("pump", {f"{number}.h": ""})
        assert f"{number}.h" in paths(graph_of("pump"))
    assert (runs(), len(kept())) == (4, 2)


def test_old_and_unfinished_runs_are_dropped():
    for name in (*(f"{number}-old" for number in range(20)), "unfinished-old"):
        os.utime(write(STORE / name, {"file": ""}), (0, 0))
    write(STORE / "unfinished-now", {"file": ""})
    graph_of("pump")
    assert len(kept()) == 12
    assert [run.name for run in STORE.glob("unfinished*")] == ["unfinished-now"]


def test_a_damaged_run_is_made_again():
    graph_of("pump")
    next(STORE.glob("*/xml/pump_8h.xml")).write_text("")
    assert includes(graph_of("pump")) == PUMP_INCLUDES


def test_an_unwritable_cache_is_done_without():
    write(".", {"pump/cache": "a file", "temporary/.keep": ""})
    subprocess.run([COMMAND, "build", "pump", "--strict"], env=os.environ | {"TMPDIR": "temporary"}, check=True)
    assert os.listdir("temporary") == [".keep"]


def test_builds_at_the_same_time():
    builds = [subprocess.Popen([COMMAND, "build", "pump", "-o", site, "--strict"]) for site in "abc"]
    assert [build.wait() for build in builds] == [0, 0, 0]
    assert len({Path(site, "graph.json").read_bytes() for site in "abc"}) == len(kept()) == 1


def test_a_failure_shows_doxygens_message_and_keeps_nothing(monkeypatch):
    put_on_path(monkeypatch, "bin", "doxygen", "echo 'warning: minor' >&2; echo 'error: out of luck' >&2; exit 3")
    assert "exit status 3: error: out of luck" in run("hotspots", "-i", "pump", status=2).stderr
    assert kept() == []


def test_without_doxygen_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "apt install doxygen" in run("build", "pump", status=2).stderr
