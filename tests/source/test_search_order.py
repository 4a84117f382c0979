"""Which of two namesakes an include means."""

import pytest

from tests.support.checkouts import database, graph_of, includes
from tests.support.cli import write

NAMESAKES = {"src/cog.h": "", "include/cog.h": ""}


@pytest.mark.parametrize("flags", [None, "-Iinclude", "-iquote include"])
@pytest.mark.parametrize("includer", ["src/a.cc", "src/unbuilt.h"])
def test_a_name_in_quotes_is_sought_beside_its_includer_first(includer, flags):
    write(".", NAMESAKES | {"src/a.cc": "", includer: '#include "cog.h"\n'})
    if flags:
        database(f"g++ {flags} src/a.cc")
    assert includes(graph_of(".")) == {(includer, "src/cog.h")}


@pytest.mark.parametrize("includer", ["src/a.cc", "src/unbuilt.h"])
def test_the_includers_folder_comes_before_an_include_folder_of_the_settings(includer):
    write(".", NAMESAKES | {includer: '#include "cog.h"\n', "includemap.toml": 'include_dirs = ["include"]'})
    assert includes(graph_of(".")) == {(includer, "src/cog.h")}


def test_a_name_in_brackets_is_not_sought_beside_its_includer():
    write(".", NAMESAKES | {"src/a.cc": "#include <cog.h>\n", "includemap.toml": 'include_dirs = ["include"]'})
    assert includes(graph_of(".")) == {("src/a.cc", "include/cog.h")}
