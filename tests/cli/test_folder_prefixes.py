"""lib2/ is not inside lib/, wherever one folder is held against another."""

from pathlib import Path

from tests.support.checkouts import database, graph_of, includes, paths
from tests.support.cli import build, run, write
from tests.support.graphs import saved
from tests.support.pages import broken_links

PROJECT = {"lib/a.h": [], "lib/deep/b.h": [], "lib2/c.h": []}


def test_a_site_may_lie_beside_an_input_whose_name_starts_alike():
    saved("lib/graph.json", PROJECT)
    saved("out2/graph.json", PROJECT)
    build(Path("lib2"), "lib")
    build(Path("out"), "out2")
    assert "overlap" in run("build", "lib", "-o", "lib/2", status=2).stderr


def test_a_site_may_lie_beside_code_whose_folder_starts_alike():
    write(".", {"lib2/a.h": ""})
    assert paths(graph_of(".", site="lib")) == {"lib2/a.h"}


def test_a_library_beside_the_project_is_no_part_of_it():
    write(".", {"lib/a.cc": "#include <other.h>\n", "lib2/other.h": ""})
    database("g++ -isystem ../lib2 a.cc", folder="lib", directory="lib")
    assert paths(graph_of("lib")) == {"a.cc"}


def test_a_link_to_a_folder_beside_the_project_is_followed():
    write(".", {"lib/a.cc": '#include "more/b.h"\n', "lib2/b.h": "", "lib2/alone.h": ""})
    Path("lib/more").symlink_to("../lib2")
    graph = graph_of("lib")
    assert includes(graph) == {("a.cc", "more/b.h")} and "more/alone.h" in paths(graph)


def test_a_prefix_is_stripped_only_as_a_whole_folder():
    write(".", {"includemap.toml": 'strip_prefix = "lib"'})
    assert paths(graph_of(saved("graph.json", PROJECT))) == {"a.h", "deep/b.h", "lib2/c.h"}
    assert 'no path starts with "lib/"' in run("build", saved("graph.json", {"lib2/c.h": []})).stderr


def test_a_changed_folder_affects_only_its_own_files():
    saved("input/graph.json", PROJECT)
    assert run("affected", "lib").stdout.split() == ["lib/a.h", "lib/deep/b.h"]


def test_links_between_folders_that_start_alike_land():
    pages = {"text/lib/one.md": "[Two](../lib2/two.md)", "text/lib2/two.md": "[One](../lib/one.md)"}
    write(".", pages | {"includemap.toml": 'pages = "text"'})
    project = {"lib/deep/a.h": ["lib2/deep/b.h"], "lib/c.h": [], "lib2/d.h": ["lib/c.h"]}
    assert broken_links(build(Path("site"), saved("graph.json", project))) == []
