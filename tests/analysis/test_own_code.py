import json

import pytest

from generator.analysis.architecture import Architecture
from generator.analysis.indexed import IndexedGraph
from generator.analysis.levels import Aside
from generator.analysis.own_code import origins
from generator.model.graph_json import from_json
from tests.support.graphs import graph_json, indexed_of

LIBRARY = {"app/main.c": ["net/socket.h"], "net/socket.h": ["core/log.h"], "core/log.h": [], "core/log.c": []}


def origin_of(path, project, name=None):
    data = json.loads(graph_json(project)) | {"project": name}
    indexed = IndexedGraph(from_json(json.dumps(data)))
    (origin,) = (origin for origin, nodes in origins(indexed)._asdict().items() if indexed.number[path] in nodes)
    return origin


@pytest.mark.parametrize(
    ("path", "origin"),
    [
        ("tests/helper.h", "tests"),
        ("net/unittests/deep/case.c", "tests"),
        ("examples/hello.c", "tests"),
        ("benchmarks/speed.c", "tests"),
        ("core/log_test.cc", "tests"),
        ("core/test_log.c", "tests"),
        ("core/LogTest.cpp", "tests"),
        ("third_party/zip/zip.c", "vendored"),
        ("third_party/zip/tests/case.c", "vendored"),
        ("core/zlib-1.3/inflate.c", "vendored"),
        ("core/latest.c", "own"),
        ("contest/entry.c", "own"),
        ("core/hit_test.h", "own"),
        ("core/vendor.c", "own"),
    ],
)
def test_whose_a_file_is(path, origin):
    assert origin_of(path, LIBRARY | {path: []}) == origin


def test_a_test_folder_of_many_headers_and_no_source_is_a_library():
    headers = {f"boost/test/tool{number}.hpp": [] for number in range(40)}
    assert origin_of("boost/test/tool0.hpp", LIBRARY | headers) == "own"
    assert origin_of("boost/test/tool0.hpp", LIBRARY | headers | {"boost/test/deep/run.cpp": []}) == "tests"


def test_a_folder_that_holds_the_whole_project_tells_nothing():
    project = {f"vendor/{path}": [] for path in [*LIBRARY, "tests/case.c"]}
    assert origin_of("vendor/core/log.c", project) == "own"
    assert origin_of("vendor/tests/case.c", project) == "tests"


def test_a_folder_named_for_the_project_is_its_own():
    project = LIBRARY | {"include/benchmark/state.h": []}
    assert origin_of("include/benchmark/state.h", project, name="benchmark") == "own"
    assert origin_of("include/benchmark/state.h", project, name="pump") == "tests"


def test_a_project_of_little_but_tests_is_a_test_suite():
    project = {f"tests/case{number}.c": ["run.h"] for number in range(9)}
    assert origin_of("tests/case0.c", project) == "own"


def test_the_overview_sets_tests_and_vendored_folders_aside():
    others = {"tests/case.c": ["core/log.h"], "core/log.c": ["vendor/zip.h"]}
    level = Architecture(indexed_of(LIBRARY | others)).overview
    assert [part.name for part in level.parts] == ["app/", "net/", "core/"]
    assert {part.name: part.aside for part in level.set_aside} == {"tests/": Aside.TESTS, "vendor/": Aside.VENDORED}


def test_tests_are_drawn_where_the_own_code_alone_has_no_arrow():
    project = {f"tests/case{number}.c": [f"lib/part{number}.h"] for number in range(5)}
    level = Architecture(indexed_of(project)).overview
    assert [part.name for part in level.parts] == ["tests/", "lib/"]
