import tempfile
from pathlib import Path

import pytest

from tests.support.checkouts import PUMP, PUMP_INCLUDES, TURBO, graph_of, includes, paths, put_on_path, repository
from tests.support.cli import answer, run, snapshot, write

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


def test_every_change_is_seen(monkeypatch):
    write("pump", PUMP | {"Doxyfile": "@INCLUDE = more\nRECURSIVE = YES\nPREDEFINED = $(SPEED)", "more": ""})
    assert TURBO not in includes(graph_of("pump/Doxyfile", site="pump/site"))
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


def test_a_failure_shows_doxygens_message(monkeypatch):
    write(".", PUMP | {"Doxyfile": "INPUT = src"})
    put_on_path(monkeypatch, "bin", "doxygen", "echo 'warning: minor' >&2; echo 'error: out of luck' >&2; exit 3")
    assert "exit status 3: error: out of luck" in run("hotspots", "-i", "Doxyfile", status=2).stderr


def test_without_doxygen_the_message_says_how_to_install_it(monkeypatch):
    write(".", PUMP | {"Doxyfile": "INPUT = src"})
    monkeypatch.setenv("PATH", "")
    assert "apt install doxygen" in run("build", "Doxyfile", status=2).stderr


@pytest.mark.usefixtures("_each_doxygen")
def test_a_latin_1_byte_before_markup_loses_no_includes():
    code = b'#include "b.h"\n// caf\xe9<b> caf\xe9&\nconst char *name = "\xe9<\xc3&\xf1>";\n'
    write(".", {"a.h": code, "b.h": "", "Doxyfile": "INPUT = ."})
    assert includes(graph_of("Doxyfile")) == {("a.h", "b.h")}


def test_a_revision_is_read_with_the_same_settings():
    repository(".", PUMP | {"Doxyfile": "INPUT = src include\nRECURSIVE = YES\nPREDEFINED = FAST"})
    write(".", {"src/turbo.h": "#include <pump/valve.h>\n"})
    changes = answer("diff", "main", "Doxyfile", "--format", "json")
    assert changes["added"] == [{"from": "src/turbo.h", "to": "include/pump/valve.h"}]
    assert changes["removed"] == changes["files_added"] == changes["files_moved"] == []


@pytest.mark.parametrize("pattern", ["*/scratch/*", "*/includemap-*", "*/src/turbo.h", "*/pump/src/*", "{}/src/*"])
def test_a_pattern_excludes_the_same_files_of_a_revision(monkeypatch, pattern):
    """Doxygen matches it against absolute paths, and a revision lies in a temporary folder."""
    Path("scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(Path("scratch").absolute()))
    settings = f"INPUT = src include\nRECURSIVE = YES\nEXCLUDE_PATTERNS = {pattern.format(Path('pump').absolute())}"
    monkeypatch.chdir(repository("pump", PUMP | {"Doxyfile": settings}))
    assert run("diff", "main", "Doxyfile").stdout == "No changes.\n"
