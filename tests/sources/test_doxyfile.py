from pathlib import Path

import pytest

from tests.support.checkouts import PUMP, PUMP_INCLUDES, TURBO, count_runs, graph_of, includes, paths, repository
from tests.support.cli import run, snapshot, write

WRITES_EVERYWHERE = """
PROJECT_NAME = "Pump é"
OUTPUT_DIRECTORY = out
XML_OUTPUT = ../xml
GENERATE_MAN = YES
GENERATE_TAGFILE = pump.tag
WARN_LOGFILE = warnings.txt
WARN_AS_ERROR = YES
HTML_HEADER = not-made-yet.html
CREATE_SUBDIRS = YES
FULL_PATH_NAMES = NO
RECURSIVE = YES
"""


@pytest.mark.usefixtures("_each_doxygen")
@pytest.mark.parametrize("make", [repository, write])
@pytest.mark.parametrize(
    "start",
    [
        "@INCLUDE = common.cfg\nINPUT = ../src \\\n  ../include ../README.md  # all\n",
        "@INCLUDE_PATH = docs\n@INCLUDE = common.cfg\nINPUT = src\nINPUT += include\n",
    ],
    ids=["run in docs", "run at the top"],
)
def test_reads_with_the_owners_settings_and_writes_nothing_there(make, start):
    own = {"docs/api.cfg": start + "PREDEFINED = FAST", "docs/common.cfg": WRITES_EVERYWHERE, "README.md": "# Pump"}
    before = snapshot(make("my pump", PUMP | own))
    graph = graph_of("my pump/docs/api.cfg")
    assert (graph["project"], paths(graph), includes(graph)) == ("Pump é", set(PUMP), {*PUMP_INCLUDES, TURBO})
    assert snapshot("my pump") == before


def test_runs_again_after_any_change_that_matters(monkeypatch):
    runs = count_runs(monkeypatch, "bin")
    write("pump", PUMP | {"Doxyfile": "@INCLUDE = more\nRECURSIVE = YES\nPREDEFINED = $(SPEED)", "more": ""})
    graph_of("pump/Doxyfile", site="pump/site")
    graph_of("pump/Doxyfile", site="pump/site")
    assert runs() == 1
    assert TURBO in includes(graph_of("pump/Doxyfile", "-DFAST"))
    monkeypatch.setenv("SPEED", "FAST")
    assert TURBO in includes(graph_of("pump/Doxyfile"))
    write("pump", {"new.h": ""})
    assert "new.h" in paths(graph_of("pump/Doxyfile"))
    write("pump", {"more": "EXCLUDE = new.h"})
    assert "new.h" not in paths(graph_of("pump/Doxyfile"))


def test_trouble_is_named():
    write(".", PUMP | {"Doxyfile.in": "INPUT = @SOURCES@", "Doxyfile": "INPUT = src gone"})
    assert "template" in run("build", "Doxyfile.in", status=2).stderr
    assert f"{Path('gone').absolute()} does not exist" in run("build", "Doxyfile").stderr
    assert "only input" in run("build", "Doxyfile", "src", status=2).stderr
    write(".", {"Doxyfile": "INPUT = src\n@INCLUDE = lost.cfg"})
    message = run("build", "Doxyfile", status=2).stderr
    assert "Doxygen failed" in message
    assert "lost.cfg" in message


def test_the_site_is_not_written_among_its_code():
    write(".", PUMP | {"Doxyfile": "INPUT = src"})
    assert "overlap" in run("build", "Doxyfile", "-o", "src", status=2).stderr
