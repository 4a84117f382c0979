import pytest

from generator.model.lookup import find_file, matching
from generator.problems import UserError
from tests.support.graphs import indexed_of
from tests.support.pasted import FOUND, PROJECT

GRAPH = indexed_of(PROJECT).graph


@pytest.mark.parametrize("pasted", FOUND)
def test_what_people_paste_names_a_file(pasted):
    assert find_file(GRAPH, pasted).id == FOUND[pasted]


@pytest.mark.parametrize("wanted", ["other/Rel.h", "/home/me/Rel.h", "tests/top.cc", "mine/time.h", "el.h", "", "<>"])
def test_a_namesake_in_another_folder_is_not_the_file(wanted):
    with pytest.raises(UserError, match="no file is called"):
        find_file(GRAPH, wanted)


def test_a_pasted_name_that_fits_two_files_names_both():
    with pytest.raises(UserError, match=r"zypp/base/util\.h, zypp/sat/util\.h"):
        find_file(GRAPH, '#include "util.h"')


@pytest.mark.parametrize("pattern", ["[a-Z]", "<[a-Z]>", "!", "a\\"])
def test_a_bad_pattern_is_named(pattern):
    with pytest.raises(UserError) as raised:
        matching(GRAPH.files, ["zypp/**", pattern])
    assert f'"{pattern}" is not valid' in str(raised.value)


@pytest.mark.parametrize("stored", ["\xe9/a.h", "e\u0301/a.h"])
@pytest.mark.parametrize("pattern", ["\xe9/**", "e\u0301/**", "?/a.h"])
def test_patterns_match_whatever_the_unicode_form(stored, pattern):
    assert [file.id for file in matching(indexed_of({stored: ["b.h"]}).files, [pattern])] == [stored]


def test_angle_brackets_choose_external_headers_only():
    assert [file.id for file in matching(GRAPH.files, ["<**>", "!<sys/**>"])] == ["<time.h>"]
