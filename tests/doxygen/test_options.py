"""Whatever Doxygen's version and settings, the graph is that of the sample's sources."""

import shutil
from functools import cache

import pytest

from tests.support.cli import file_named, load_cleanly
from tests.support.doxygen import RECORDED, SAMPLE, VERSIONS, maps_of, run_doxygen
from tests.support.sample import found_edges, true_edges, true_includes

SVG = {"DOT_IMAGE_FORMAT": "svg"}
NO_LISTS = {"SHOW_INCLUDE_FILES": "NO"}
OPTIONS = {
    "defaults": {},
    "folded case": {"CASE_SENSE_NAMES": "NO"},
    "subdirs": {"CREATE_SUBDIRS": "YES"} | SVG,
    "short names": {"SHORT_NAMES": "YES"},
    "xhtml": {"HTML_FILE_EXTENSION": ".xhtml"},
    "bare names": {"FULL_PATH_NAMES": "NO"},
    "absolute paths": {"STRIP_FROM_PATH": "/nowhere"},
    "absolute paths, no dot": {"STRIP_FROM_PATH": "/nowhere", "HAVE_DOT": "NO"},
    "Japanese": {"OUTPUT_LANGUAGE": "Japanese"},
    "French, no dot": {"OUTPUT_LANGUAGE": "French", "HAVE_DOT": "NO"},
    "no dot": {"HAVE_DOT": "NO"},
    "limits": {"DOT_GRAPH_MAX_NODES": 3, "MAX_DOT_GRAPH_DEPTH": 1},
    "everything documented": {"EXTRACT_ALL": "YES", "SOURCE_BROWSER": "YES", "GENERATE_TREEVIEW": "YES"},
    "svg alone": SVG | NO_LISTS,
    "svg alone, short names": SVG | NO_LISTS | {"SHORT_NAMES": "YES", "CREATE_SUBDIRS": "YES"},
    "interactive svg alone": SVG | NO_LISTS | {"INTERACTIVE_SVG": "YES"},
    "dot alone": {"DOT_CLEANUP": "NO"} | NO_LISTS,
    "no listings": SVG | {"VERBATIM_HEADERS": "NO", "HIDE_UNDOC_RELATIONS": "NO"},
}


@pytest.fixture(scope="module")
def html_with(tmp_path_factory):
    """Doxygen runs once for each version and name in OPTIONS."""
    return cache(lambda program, name: run_doxygen(tmp_path_factory.mktemp("options"), program, **OPTIONS[name]))


def assert_exact(graph):
    assert found_edges(graph) == true_edges()
    assert len(graph.includes) == len(true_edges())
    # Only a picture can tell whether Doxygen followed the #ifdef in this undocumented file.
    assert {file.name for file in graph.project_files if not file.complete} <= {"raw_io.h"}


@pytest.mark.parametrize("program", VERSIONS)
@pytest.mark.parametrize("name", OPTIONS)
def test_a_whole_folder_gives_the_exact_graph(html_with, program, name):
    graph = load_cleanly(html_with(program, name))
    assert_exact(graph)
    assert {file.path for file in graph.project_files} == set(true_includes())


@pytest.mark.parametrize("program", VERSIONS)
@pytest.mark.parametrize("name", ["defaults", "folded case", "subdirs", "xhtml", "bare names", "absolute paths"])
def test_maps_alone_give_every_project_include(html_with, tmp_path, program, name):
    html = html_with(program, name)
    graph = load_cleanly(maps_of(html, tmp_path / "maps"))
    assert found_edges(graph) == true_edges(externals=False)
    assert all((html / file.doxygen_page).exists() for file in graph.files)
    assert file_named(graph, "Oven.h").path == (None if name == "bare names" else "include/kiln/Oven.h")


@pytest.mark.parametrize("program", VERSIONS)
def test_short_named_maps_alone(tmp_path, program):
    html = run_doxygen(tmp_path, program, SHORT_NAMES="YES", EXTRACT_ALL="YES")
    assert found_edges(load_cleanly(maps_of(html, tmp_path / "maps"))) == true_edges(externals=False)


@pytest.mark.parametrize("program", VERSIONS)
def test_xml_alone_and_beside_the_pages(tmp_path, program):
    run_doxygen(tmp_path, program, GENERATE_XML="YES", HAVE_DOT="NO")
    for graph in (load_cleanly(tmp_path / "xml"), load_cleanly(tmp_path)):
        assert_exact(graph)
        assert {file.known_from for file in graph.project_files} == {"xml"}
        assert {include.line for include in graph.includes if include.includer == "Sensor_8h"} == {5, 6, 10}


@pytest.mark.parametrize("program", VERSIONS)
def test_bitmaps_without_lists_still_give_every_project_include(tmp_path, program):
    graph = load_cleanly(run_doxygen(tmp_path, program, **NO_LISTS))
    assert true_edges(externals=False) <= found_edges(graph) <= true_edges()


def test_recorded_output_of_doxygen_1_18(tmp_path):
    assert_exact(load_cleanly(RECORDED))
    graph = load_cleanly(maps_of(RECORDED, tmp_path / "maps"))
    assert found_edges(graph) == true_edges(externals=False)
    assert {include.evidence for include in graph.includes} == {"stated"}


def test_includes_keep_their_spelling_order_and_line(sample_html):
    graph = load_cleanly(sample_html)
    for file in graph.project_files:
        found = [(include.spelling, include.line) for include in graph.includes if include.includer == file.id]
        listed = [(spelling, line if file.listing else None) for _, spelling, line in true_includes()[file.path]]
        assert found == listed
    assert file_named(graph, "Oven.h").brief == 'Heats pots & "tiles".'
    assert file_named(graph, "raw_io.h").complete
    assert graph.project == "Kiln"


@pytest.mark.parametrize("deleted", ["*.map", "files.html"])
def test_with_files_deleted(sample_html, tmp_path, deleted):
    shutil.copytree(sample_html, tmp_path / "html", ignore=shutil.ignore_patterns(deleted))
    assert found_edges(load_cleanly(tmp_path / "html")) == true_edges()


@pytest.mark.parametrize("program", VERSIONS)
def test_a_custom_header(tmp_path, program):
    (tmp_path / "head.html").write_text("<html><head><title>Manual</title></head><body></body></html><div>")
    graph = load_cleanly(run_doxygen(tmp_path / "out", program, HTML_HEADER=tmp_path / "head.html"))
    assert_exact(graph)


@pytest.mark.parametrize("program", VERSIONS)
@pytest.mark.parametrize("location", ["=https://docs.example/lib", "=../../lib/html", ""])
def test_tag_file_links_are_external(tmp_path, program, location):
    run_doxygen(tmp_path / "lib", program, INPUT="include", HAVE_DOT="NO", GENERATE_TAGFILE=tmp_path / "lib.tag")
    options = {"INPUT": "src", "INCLUDE_PATH": "", "TAGFILES": f"{tmp_path}/lib.tag{location}"}
    html = run_doxygen(tmp_path / "app", program, SAMPLE, **options | SVG)
    graph = load_cleanly(html)
    assert {file.path.partition("/")[0] for file in graph.project_files} == {"src"}
    assert ("main_8cpp", "<kiln/Kiln.h>") in {include.ends for include in graph.includes}
    assert graph.by_id["<kiln/Kiln.h>"].url.startswith(location[1:])
    assert load_cleanly(maps_of(html, tmp_path / "maps")).by_id["<Kiln.h>"].external
