"""What cannot be read, or cannot tell, is marked and named."""

import re
import subprocess
from pathlib import Path

import pytest

from generator.model.graph import Gap
from tests.support.cli import edges, file_named, load, load_cleanly, run, write
from tests.support.doxygen import VERSIONS, run_doxygen

PUMP = {"api/pump.h": b'/** @file\n caf\xe9 */\n// caf\xe9\n#include "valve.h"\n', "detail/valve.h": "/** @file */\n"}
PUMP_EDGES = {("pump.h", "valve.h")}


def output_of(files=PUMP, program="doxygen", **options):
    return run_doxygen("out", program, write("sources", files), **{"HAVE_DOT": "NO"} | options).parent


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes()))


@pytest.mark.parametrize("program", VERSIONS)
@pytest.mark.parametrize("options", [{}, {"CREATE_SUBDIRS": "YES"}, {"CREATE_SUBDIRS": "YES", "SHORT_NAMES": "YES"}])
def test_xml_with_latin_1_and_in_subfolders(program, options):
    graph = load_cleanly(output_of(program=program, GENERATE_XML="YES", **options) / "xml")
    assert edges(graph) == PUMP_EDGES and not any(file.gaps for file in graph.files)


def test_a_file_whose_xml_is_cut_off_stays_with_a_gap():
    output = output_of(GENERATE_XML="YES")
    rewrite(output / "xml/pump_8h.xml", lambda data: data[:300])
    graph, (warning,) = load(output / "xml")
    assert "pump_8h.xml" in warning and Gap("unreadable", text="pump_8h.xml") in file_named(graph, "pump.h").gaps
    assert not file_named(graph, "valve.h").dependants_complete and file_named(graph, "pump.h").path == "api/pump.h"
    assert edges(load(output)[0]) == PUMP_EDGES


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("xml/index.xml", lambda data: data[:-30], "not well-formed"),
        (
            "xml/index.xml",
            lambda data: re.sub(rb'(?s)<compound refid="valve.*?</compound>', b"", data),
            "lacks valve.h",
        ),
        ("html/files.html", lambda data: data[: data.index(b"valve")], "cut off"),
        ("html/files.html", lambda data: re.sub(rb"<tr.*valve.*", b"", data), "lacks valve.h"),
    ],
)
def test_a_damaged_index_loses_no_file(name, change, cause):
    path = output_of(GENERATE_XML="YES") / name
    rewrite(path, change)
    graph, (warning,) = load(path.parent)
    assert path.name in warning and cause in warning
    assert edges(graph) == PUMP_EDGES and not graph.lists_every_file


@pytest.mark.parametrize("change", [lambda data: data[:2000], lambda data: data.replace(b"#include", b"\0" * 8)])
def test_a_page_and_a_listing_stand_in_for_each_other(change):
    html = output_of() / "html"
    page = (html / "pump_8h.html").read_bytes()
    rewrite(html / "pump_8h.html", change)
    graph, (_,) = load(html)
    assert edges(graph) == PUMP_EDGES and not file_named(graph, "pump.h").gaps
    rewrite(html / "pump_8h_source.html", change)
    assert not file_named(load(html)[0], "pump.h").complete
    write(html, {"pump_8h.html": page})
    assert file_named(load(html)[0], "pump.h").gaps == (Gap("lost listing", "skipped"),)


@pytest.mark.parametrize("lost", [rb"  Node1 .*\n", rb"  Node1 -> .*\n"])
def test_a_drawing_that_has_lost_its_root_or_an_edge(lost):
    html = output_of(HAVE_DOT="YES", DOT_CLEANUP="NO", SHOW_INCLUDE_FILES="NO") / "html"
    rewrite(html / "pump_8h__incl.dot", lambda data: re.sub(lost, b"", data))
    graph, (warning,) = load(html)
    assert "pump_8h__incl.dot" in warning and edges(graph) == PUMP_EDGES


@pytest.mark.parametrize("language", ["English", "German", "Japanese", "Russian", "Turkish"])
@pytest.mark.parametrize("setting", [None, "EXTRACT_ALL", "SOURCE_BROWSER", "GENERATE_XML"])
def test_files_that_may_be_left_out(language, setting):
    options = {setting: "YES"} if setting else {}
    graph = load_cleanly(output_of(PUMP | {"src/pump.cpp": "int x;\n"}, OUTPUT_LANGUAGE=language, **options))
    assert graph.omits_undocumented == (len(graph.files) == 2) == (setting is None)


def test_pages_with_nothing_to_go_on_name_the_settings():
    _, (warning,) = load(output_of(SHOW_INCLUDE_FILES="NO", VERBATIM_HEADERS="NO"))
    assert all(f"{setting}=YES" in warning for setting in ("SHOW_INCLUDE_FILES", "VERBATIM_HEADERS", "HAVE_DOT"))


@pytest.mark.parametrize("program", VERSIONS)
def test_the_stock_doxyfile_names_the_settings(program):
    write("src", PUMP)
    for arguments in (["-g"], []):
        subprocess.run([program, *arguments], check=True, capture_output=True)
    message = run("build", Path("html"), status=2).stderr
    assert all(setting in message for setting in ("INPUT", "RECURSIVE=YES", "EXTRACT_ALL=YES"))


def test_an_empty_map_that_no_page_shows_is_no_stale_picture():
    html = write(output_of() / "html", {"valve_8h__incl.map": '<map id="valve.h" name="valve.h">\n</map>\n'})
    assert edges(load_cleanly(html)) == PUMP_EDGES
