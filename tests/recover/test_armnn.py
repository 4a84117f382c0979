from collections import Counter

import pytest

from tests.support.cli import ARMNN, edges, file_named, load_cleanly


@pytest.fixture(scope="module")
def graph():
    return load_cleanly(ARMNN)


def test_every_file_is_attached(graph):
    assert len(graph.files) == 152
    assert {end for include in graph.includes for end in include[:2]} == set(graph.by_id)
    assert Counter(include.evidence for include in graph.includes) == {"deduced": 73, "likely": 110}


def test_a_maps_own_file_is_found_among_the_other_maps_links(graph):
    layer = file_named(graph, "TransposeLayer.hpp")
    assert (layer.id, layer.path) == ("_transpose_layer_8hpp", "src/armnn/layers/TransposeLayer.hpp")
    assert ("LayersFwd.hpp", "TransposeLayer.hpp") in edges(graph, likely=True)


def test_a_boxs_parent_in_the_search_is_a_second_proof(graph):
    assert {a for a, b in edges(graph) if b == "TypesUtils.hpp"} == {"ResizeLayer.cpp", "TensorHandle.hpp"}


def test_says_what_it_does_not_know(graph):
    assert sum(file.path is None for file in graph.files) == 147
    assert file_named(graph, "ResizeLayer.cpp").complete
    assert not file_named(graph, "Layer.hpp").complete
    assert not any(file.dependants_complete or file.external for file in graph.files)
    assert file_named(graph, "Optional.hpp").unnamed == 1
