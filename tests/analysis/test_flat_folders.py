import pytest

from generator.analysis.architecture import Architecture
from generator.analysis.levels import Aside
from generator.settings import Component
from tests.support.flat_projects import FAMILIES, flat_project, names_of, random_flat_project
from tests.support.graphs import indexed_of


def files_by_part(architecture, parts):
    files = architecture.indexed.files
    return {part.name: {files[node].name for node in part.files} for part in parts}


def test_families_and_single_units_are_parts_in_the_order_of_their_includes():
    architecture = Architecture(indexed_of(flat_project()))
    assert list(files_by_part(architecture, architecture.overview.parts).items()) == [
        ("src/session.*", names_of(["session"])),
        ("src/*_engine", names_of(FAMILIES["*_engine"])),
        ("src/tcp_*", names_of(FAMILIES["tcp_*"])),
        ("src/pipe.*", names_of(["pipe"])),
    ]


def test_a_header_that_most_units_include_is_set_aside():
    level = Architecture(indexed_of(flat_project())).overview
    assert [(part.name, part.aside) for part in level.set_aside] == [("src/err.h", Aside.WIDELY_USED)]


def test_such_a_header_is_drawn_if_there_is_no_other_structure():
    project = {f"src/unit{number}.c": ["src/all.h"] for number in range(14)}
    level = Architecture(indexed_of(project)).overview
    assert level.parts[-1].name == "src/all.h"


def test_tests_among_the_code_join_no_family():
    architecture = Architecture(indexed_of(flat_project() | {"src/tcp_address_test.c": ["src/tcp_address.h"]}))
    parts = files_by_part(architecture, architecture.overview.all_parts)
    assert parts["src/(tests)"] == {"tcp_address_test.c"}
    assert parts["src/tcp_*"] == names_of(FAMILIES["tcp_*"])


def test_a_short_folder_stays_one_part():
    project = {f"src/tcp_{number}.c": ["include/api.h"] for number in range(8)}
    assert [part.name for part in Architecture(indexed_of(project)).overview.parts] == ["src/", "include/"]


def test_a_component_is_never_divided():
    project = flat_project() | {"app/main.c": ["src/session.h"]}
    level = Architecture(indexed_of(project), [Component("library", ("src/**",))]).overview
    assert [part.name for part in level.parts] == ["app/", "library"]


@pytest.mark.parametrize("seed", range(40))
def test_each_file_is_in_one_part_and_no_drawn_part_has_half_of_the_own_code(seed):
    project, own = random_flat_project(seed)
    indexed = indexed_of(project)
    level = Architecture(indexed).overview
    assert sorted(node for part in level.all_parts for node in part.files) == list(indexed.project)
    assert len({part.name for part in level.all_parts}) == len(level.all_parts)
    assert len(level.parts) >= 4
    for part in level.parts:
        paths = {indexed.files[node].path for node in part.files}
        assert paths <= own
        assert len(paths) <= len(own) / 2
