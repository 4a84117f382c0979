"""Tells a project's own code from its tests and from the code of others, by the names of folders and files."""

import re
from collections import Counter
from typing import NamedTuple

from generator.analysis.indexed import IndexedGraph, derived_once
from generator.model.digraph import Node
from generator.model.paths import shared_folders

_VENDORED_FOLDER = re.compile(
    r"""third[_-]?party | 3rd[_-]?party | vendor(ed)? | extern(als?)? | _?deps | bundled | subprojects | googletest
      | [a-z][\w+-]* [_-] v?\d+\.\d+ [\w.-]*  # an unpacked release, such as zlib-1.3""",
    re.IGNORECASE | re.VERBOSE,
)
_TEST_FOLDER = re.compile(
    r"""(unit|self|auto|\w+[_-])? test(s|ing|suite)? | tests?[_-]\w+
      | fuzz(ers?|ing)? | bench(marks?)? | examples? | samples? | demos?""",
    re.IGNORECASE | re.VERBOSE,
)
# The name of a source without its ending: test_pipe, db_test, PipeTest.
_TEST_SOURCE = re.compile(r"^(unit)?tests?[_-] | [_-](unit)?tests?$ | [a-z0-9]Tests?$", re.VERBOSE)
# So many headers without a source are a library for tests, as boost/test/ is.
_FEWEST_HEADERS_OF_A_LIBRARY = 30
# With fewer files of its own than this, a project probably is what its folders' names say, such as a test suite.
_FEWEST_OWN_FILES = 4


class Origins(NamedTuple):
    """A project's files, each in one of these sets. `tests` has examples and benchmarks too."""

    own: frozenset[Node]
    tests: frozenset[Node]
    vendored: frozenset[Node]


def vendored_folder(path: str) -> str | None:
    """The outermost folder of a file's path whose name marks the code of others."""
    folders = path.split("/")[:-1]
    for depth, name in enumerate(folders, start=1):
        if _VENDORED_FOLDER.fullmatch(name):
            return "/".join(folders[:depth])
    return None


@derived_once
def origins(indexed: IndexedGraph) -> Origins:
    """Sorts a project's files by whose they seem to be."""
    folders_of = _telling_folders(indexed)
    with_sources = {
        folders[:depth]
        for node, folders in folders_of.items()
        if indexed.files[node].is_source
        for depth in range(len(folders) + 1)
    }
    sizes = Counter(folders[:depth] for folders in folders_of.values() for depth in range(len(folders) + 1))

    def is_test_folder(folders: tuple[str, ...]) -> bool:
        is_library = folders not in with_sources and sizes[folders] >= _FEWEST_HEADERS_OF_A_LIBRARY
        return bool(_TEST_FOLDER.fullmatch(folders[-1])) and not is_library

    test_folders = {folders for folders in sizes if folders and is_test_folder(folders)}
    tests, vendored = set(), set()
    for node, folders in folders_of.items():
        file = indexed.files[node]
        is_named_as_test = file.is_source and _TEST_SOURCE.search(file.name.partition(".")[0])
        if any(map(_VENDORED_FOLDER.fullmatch, folders)):
            vendored.add(node)
        elif is_named_as_test or any(folders[:depth] in test_folders for depth in range(len(folders) + 1)):
            tests.add(node)

    own = frozenset(indexed.project) - tests - vendored
    if len(own) < _FEWEST_OWN_FILES:
        return Origins(frozenset(indexed.project), frozenset(), frozenset())
    return Origins(own, frozenset(tests), frozenset(vendored))


def _telling_folders(indexed: IndexedGraph) -> dict[Node, tuple[str, ...]]:
    """The folders of each file's path, less those that all files share and those named for the project."""
    paths = {node: path.split("/") for node in indexed.project if (path := indexed.files[node].path)}
    shared = shared_folders(list(paths.values()))
    project = indexed.graph.project
    return {node: tuple(name for name in path[shared:-1] if name != project) for node, path in paths.items()}
