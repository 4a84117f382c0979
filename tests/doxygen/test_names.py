import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.doxygen import names
from generator.model.graph import Direction
from generator.model.paths import mangle


@pytest.mark.parametrize(
    ("stem", "name"),
    [
        ("_layer_8hpp", "Layer.hpp"),
        ("randomHeader_8h", "randomHeader.h"),
        ("random_header_8h", "randomHeader.h"),
        ("_s_d_l__x_8h", "SDL_x.h"),
        ("a_2util_8h", "a/util.h"),
        ("_xC3_xA9mail_8h", "émail.h"),
        ("_x86_8h", "X86.h"),
        ("_xC3_xA9_x86_8h", "éX86.h"),
        ("a_0Ab_0ac_09_09", "a=b=c++"),
    ],
)
def test_decodes_both_letter_case_styles(stem, name):
    assert names.decode_name(stem) == name


@settings(derandomize=True, database=None, max_examples=300)
@given(st.text("abxZQ019_./ +-<&é日", min_size=1, max_size=9), st.booleans())
def test_decoding_undoes_mangling(name, fold_case):
    stem = mangle(name, fold_case=fold_case)
    assert len(stem) == 128 or names.decode_name(stem) == name


@pytest.mark.parametrize(
    ("stem", "file_id"),
    [("a_8h_source", "a_8h"), ("a_8h-source", "a_8h"), ("open__source", "open__source"), ("a___source", "a__")],
)
def test_only_a_listing_loses_its_suffix(stem, file_id):
    assert names.without_listing_suffix(stem) == file_id


def test_a_file_called_x_dep_is_not_the_dependants_of_x():
    assert names.picture_name("x__dep__incl", "x_dep") == ("x__dep", Direction.INCLUDES)
    assert names.picture_name("x__dep__incl", "x") == ("x", Direction.INCLUDED_BY)


def test_finds_the_folder_that_create_subdirs_uses():
    assert names.subdirs_folder("top_8h", ["d03", "dfe"]) == "db/db5/"
    assert names.subdirs_folder("top_8h", ["d03", "d0e"]) == "db/d05/"
