import re

import pytest

from generator.analysis.architecture import Architecture
from generator.draw.level_views import level_views, whole_view
from generator.draw.view import legend
from generator.model.digraph import reachable_from
from tests.support.flat_projects import flat_project
from tests.support.graphs import indexed_of
from tests.support.layouts import SIDE_BY_SIDE, random_layout


def arrows(view):
    names = [box.cells[0].text for box in view.boxes]
    return {(names[arrow.tail], names[arrow.head]): arrow.kind for arrow in view.arrows}


def reach(pairs):
    following = {name: [head for tail, head in pairs if tail == name] for pair in pairs for name in pair}
    return {(name, other) for name in following for other in reachable_from(following, following[name])}


def top_level(project):
    architecture = Architecture(indexed_of(project))
    return architecture, architecture.at_depth(1), ""


def noted(view, pattern):
    found = re.search(pattern, view.caption)
    return int(found[1].replace(",", "")) if found else 0


@pytest.mark.parametrize("seed", range(25))
def test_every_view_says_what_it_leaves_out(seed):
    level = top_level(random_layout(seed, directories=40, files=120))
    whole = arrows(whole_view(*level))
    for view in level_views(*level):
        drawn, boxes = arrows(view), {box.cells[0].text for box in view.boxes}
        among = {pair: kind for pair, kind in whole.items() if boxes.issuperset(pair)}
        assert drawn.items() <= among.items() and ("back" in drawn.values()) == ("back" in among.values())
        if "lighter" not in view.caption:
            assert reach(drawn) == reach(among)
            proved = reach([pair for pair, kind in drawn.items() if kind != "likely"])
            assert proved == reach([pair for pair, kind in among.items() if kind != "likely"])
        assert noted(view, r"of (\d+) dependencies") == (len(among) if len(drawn) < len(among) else 0)
        assert noted(view, r"(\d+) main parts") == (len(boxes) if len(boxes) < len(level[1].parts) else 0)


def test_a_quiet_loop_outlasts_busy_parts():
    project = {f"d{number}/{name}.h": ["base/x.h"] for number in range(60) for name in "abc"}
    views = list(level_views(*top_level(project | {"p/a.h": ["q/a.h"], "q/b.h": ["p/b.h"]})))
    assert [len(view.boxes) for view in views][-3:] == [6, 3, 2]
    assert all("back" in arrows(view).values() for view in views)
    assert "base/" in [box.cells[0].text for box in views[-2].boxes]


def test_of_implied_arrows_the_heaviest_stay():
    project = {f"d{one}/a.h": [f"d{other}/a.h" for other in range(one + 1, 10)] for one in range(10)}
    drawn = arrows(next(level_views(*top_level(project | {"d7/b.h": ["d9/a.h"]}))))
    assert len(drawn) == 24 and ("d7/", "d9/") in drawn


def test_a_loop_too_long_to_draw_still_shows_what_closes_it():
    view = next(level_views(*top_level({f"d{number}/a.h": [f"d{(number + 1) % 1500}/a.h"] for number in range(1500)})))
    assert "back" in arrows(view).values() and view.caption == f"Shows {len(view.boxes)} main parts of 1,500."


def test_of_a_tangle_the_heaviest_dependencies_are_drawn():
    project = {f"d{one}/a.h": [f"d{other}/a.h" for other in range(20) if other != one] for one in range(20)}
    view = next(level_views(*top_level(project | {f"d7/{name}.h": ["d9/a.h"] for name in "bcd"})))
    assert len(view.boxes) == 20 and len(view.arrows) <= 60 and list(arrows(view).values()).count("back") <= 5
    assert ("d7/", "d9/") in reach(arrows(view)) and noted(view, r"of (\d+) dependencies") == 20 * 19


def test_a_directory_is_shown_among_its_neighbours():
    architecture = Architecture(indexed_of(SIDE_BY_SIDE))
    view = next(level_views(architecture, architecture.around("lib/net"), ""))
    assert sorted((box.kind, *(cell.text for cell in box.cells)) for box in view.boxes) == [
        ("directory", "lib/net/*", "2 files"),
        ("directory", "lib/net/tls/", "1 file"),
        ("external", "include/core/"),
        ("external", "include/net/"),
    ]
    assert ("lib/net/tls/", "include/net/") in arrows(view) and len(view.arrows) == 3
    assert "star" in legend(view)


def test_labels_drop_what_all_paths_share_and_idle_parts_are_counted():
    (view,) = level_views(*top_level({"x/y/z/a/a.h": ["x/y/z/b/b.h"], "x/y/z/c/c.h": []}))
    assert arrows(view) == {("z/a/", "z/b/"): ""}
    assert view.caption == "Shows 2 linked parts of 3."


def test_a_flat_folder_has_no_arrow_that_a_chain_implies_but_keeps_its_loop():
    project = flat_project() | {"src/pipe.c": ["src/err.h", "src/tcp_address.h"]}
    architecture = Architecture(indexed_of(project))
    view = next(level_views(architecture, architecture.overview, ""))
    assert arrows(view) == {
        ("src/session.*", "src/*_engine"): "",
        ("src/*_engine", "src/tcp_*"): "",
        ("src/tcp_*", "src/pipe.*"): "",
        ("src/pipe.*", "src/tcp_*"): "back",
    }
    assert view.caption == "Shows 4 of 5 dependencies; longer chains imply the rest."
