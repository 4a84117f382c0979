import random
from itertools import permutations

import pytest

from generator.analysis.architecture import Architecture
from generator.settings import Component
from tests.support.graphs import indexed_of
from tests.support.layouts import SIDE_BY_SIDE, random_layout


def names(level):
    return [part.name for part in level.parts]


def counts(level, keep=lambda dependency: True):
    named = names(level)
    return {(named[one.user], named[one.used]): len(one.includes) for one in level.dependencies if keep(one)}


def against_layers(level):
    return counts(level, lambda dependency: dependency.against_layers)


def overview(includes):
    return Architecture(indexed_of(includes)).overview


def test_headers_and_sources_side_by_side_are_opened():
    architecture = Architecture(indexed_of(SIDE_BY_SIDE))
    assert names(architecture.at_depth(1)) == ["lib/", "include/"]
    assert counts(architecture.overview) == {
        ("lib/net/", "include/net/"): 3,
        ("lib/net/", "include/core/"): 1,
        ("lib/core/", "include/core/"): 1,
        ("lib/core/", "include/net/"): 1,
        ("include/net/", "include/core/"): 2,
        ("include/core/", "include/net/"): 1,
    }
    assert against_layers(architecture.overview) == {("include/core/", "include/net/"): 1}


def modules(count, **larger):
    """Each module has a subdirectory of the given size, and uses the next."""
    project = {}
    for number in range(count):
        project[f"m{number}/a.h"] = [f"m{number}/sub/0.h", f"m{(number + 1) % count}/a.h"]
        project |= {f"m{number}/sub/{file}.h": [] for file in range(larger.get(f"m{number}", 1))}
    return project


def test_only_a_directory_that_hides_much_is_opened():
    assert sorted(names(overview(modules(6)))) == [f"m{number}/" for number in range(6)]
    assert "m0/" in names(overview(modules(6, m0=5)))
    assert "m0/*" in names(overview(modules(6, m0=11)))
    busy = {f"m{number}/b.h": ["m0/a.h"] for number in range(1, 6)}
    assert "m0/*" in names(overview(modules(6, m0=5) | busy))
    assert "m0/" in names(overview(modules(6) | busy))


def test_a_directory_that_would_crowd_the_picture_is_opened_only_if_it_has_most_files():
    crowd = {f"m0/d{number}/a.h": ["m1/a.h"] for number in range(30)}
    assert len(overview(modules(6, m3=15, m4=15) | crowd).parts) == 6
    assert len(overview(modules(6) | crowd).parts) > 30


def test_a_shared_prefix_is_passed_through_and_own_files_are_a_part():
    level = overview({"a/b/main.c": ["a/b/c/d/x.h"], "a/b/idle/y.h": []})
    assert counts(level) == {("a/b/*", "a/b/c/d/"): 1}
    assert [part.name for part in level.unlinked] == ["a/b/idle/"]


def test_components_join_directories_and_the_first_match_wins():
    warnings = []
    components = [
        Component("net", ("include/net/**", "lib/net/**", "!lib/net/tls/**")),
        Component("api", ("include/**", "typo/**")),
        Component("late", ("include/net/**",)),
    ]
    architecture = Architecture(indexed_of(SIDE_BY_SIDE), components, warnings)
    assert counts(architecture.at_depth(1)) == {
        ("lib/core/", "api"): 1,
        ("lib/core/", "net"): 1,
        ("lib/net/tls/", "net"): 1,
        ("net", "api"): 3,
        ("api", "net"): 1,
    }
    unused, empty = warnings
    assert '"typo/**"' in unused.text and '"late" has no files' in empty.text


def test_a_component_stays_one_box_however_large():
    components = [Component("all", ("lib/**",))]
    assert "all" in names(Architecture(indexed_of(SIDE_BY_SIDE), components).overview)


@pytest.mark.parametrize("unsure", [{"b/y.h": ["a/x.h?"], "b/z.h": ["a/x.h?"]}, {"a/w.h": ["b/y.h?"]}])
def test_a_likely_include_puts_nothing_against_the_layers(unsure):
    sure = {"a/x.h": ["b/y.h"]} if "b/y.h" in unsure else {"b/y.h": ["a/x.h"]}
    level = overview(sure | unsure)
    assert (against_layers(level), len(level.in_loops)) == ({}, 2)
    assert [one.sure for one in level.dependencies] == [True, False]


def test_the_order_of_a_tangle_is_improved_past_the_first_guess():
    weights = {("a", "b"): 3, ("b", "c"): 9, ("c", "a"): 1}
    project = {f"{user}/{used}{n}.h": [f"{used}/x.h"] for (user, used), count in weights.items() for n in range(count)}
    assert against_layers(overview(project)) == {("c/", "a/"): 1}


def test_neighbours_get_coarser_only_when_they_are_many():
    def outside(users):
        project = {f"lib/d{number}/sub/{name}/a.c": ["core/x.h"] for number in range(users) for name in "pq"}
        return {part.name for part in Architecture(indexed_of(project)).around("core").parts if part.outside}

    assert outside(2) == {"lib/d0/sub/p/", "lib/d0/sub/q/", "lib/d1/sub/p/", "lib/d1/sub/q/"}
    assert outside(10) == {f"lib/d{number}/sub/" for number in range(10)}
    assert outside(20) == {"lib/"}


@pytest.mark.parametrize("seed", range(40))
def test_levels_and_neighbours_hold_every_include_once(seed):
    indexed = indexed_of(random_layout(seed))
    architecture = Architecture(indexed)
    edges = {(tail, head) for tail in indexed.project for head in indexed.down.next[tail]}
    for level in (architecture.overview, architecture.at_depth(random.Random(seed).randint(1, 3))):
        parts = level.all_parts
        assert sorted(node for part in parts for node in part.files) == list(indexed.project)
        assert {(one.user, one.used): sorted(one.includes) for one in level.dependencies} == {
            (user, used): found
            for user, used in permutations(range(len(parts) - len(level.set_aside)), 2)
            if (found := sorted((a, b) for a, b in edges if a in parts[user].files and b in parts[used].files))
        }
    for path in filter(None, architecture.tree):
        inside = {node for node in indexed.project if indexed.files[node].path.startswith(f"{path}/")}
        for traversal, far in ((indexed.down, 1), (indexed.up, 0)):
            found = [(one.path, edge) for one in architecture.neighbours(path, traversal) for edge in one.includes]
            crossing = [edge for edge in edges if edge[1 - far] in inside and edge[far] not in inside]
            assert sorted(found) == sorted((indexed.files[edge[far]].directory, edge) for edge in crossing)
        drawn = {edge for one in architecture.around(path).dependencies for edge in one.includes}
        assert {edge for edge in edges if len(inside.intersection(edge)) == 1} <= drawn
        assert all(inside.intersection(edge) for edge in drawn)
