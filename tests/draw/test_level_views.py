import re

import pytest

from generator.analyse.architecture import Architecture
from generator.draw.level_views import directory_views, level_views, whole_view
from generator.graph.components import spread
from tests.support.graphs import indexed_of
from tests.support.layouts import SIDE_BY_SIDE, random_layout


def arrows(view):
    names = [box.cells[0].text for box in view.boxes]
    return {(names[arrow.tail], names[arrow.head]): arrow.kind for arrow in view.arrows}


def reach(pairs):
    following = {name: [head for tail, head in pairs if tail == name] for pair in pairs for name in pair}
    return {(name, other) for name in following for other in spread(following, following[name])}


def top_level(project):
    return Architecture(indexed_of(project)).at_depth(1)


def noted(view, pattern):
    found = re.search(pattern, " ".join(view.notes))
    return int(found[1].replace(",", "")) if found else 0


@pytest.mark.parametrize("seed", range(25))
def test_every_view_keeps_each_loop_and_says_what_it_leaves_out(seed):
    level = top_level(random_layout(seed, directories=40, files=120))
    whole = arrows(whole_view(level, ""))
    back = {pair for pair, kind in whole.items() if kind == "back"}
    for view in level_views(level, ""):
        drawn, boxes = arrows(view), {box.cells[0].text for box in view.boxes}
        among = {pair: kind for pair, kind in whole.items() if boxes.issuperset(pair)}
        assert back <= drawn.keys() and drawn.items() <= among.items()
        assert reach(drawn) == reach(among)
        proved = reach([pair for pair, kind in drawn.items() if kind != "likely"])
        assert proved == reach([pair for pair, kind in among.items() if kind != "likely"])
        assert {(head, tail) for tail, head in back} <= reach([pair for pair, kind in drawn.items() if not kind])
        assert noted(view, r"Leaves out (\d+) dependenc") == len(among) - len(drawn)
        assert noted(view, r"Shows (\d+) of") == (len(boxes) if len(boxes) < len(level.parts) else 0)


def test_a_quiet_loop_outlasts_busy_parts():
    project = {f"d{number}/{name}.h": ["base/x.h"] for number in range(60) for name in "abc"}
    views = level_views(top_level(project | {"p/a.h": ["q/a.h"], "q/b.h": ["p/b.h"]}), "")
    assert [len(view.boxes) for view in views][-3:] == [6, 3, 2]
    assert all("back" in arrows(view).values() for view in views)
    assert "base/" in [box.cells[0].text for box in views[-2].boxes]


def test_of_implied_arrows_the_heaviest_stay():
    project = {f"d{one}/a.h": [f"d{other}/a.h" for other in range(one + 1, 10)] for one in range(10)}
    drawn = arrows(level_views(top_level(project | {"d7/b.h": ["d9/a.h"]}), "")[0])
    assert len(drawn) == 24 and ("d7/", "d9/") in drawn


def test_a_loop_too_long_for_any_frame_is_drawn_whole():
    ring = {f"d{number}/a.h": [f"d{(number + 1) % 80}/a.h"] for number in range(80)}
    (view,) = level_views(top_level(ring), "")
    assert (len(view.boxes), list(arrows(view).values()).count("back"), view.notes) == (80, 1, [])


def test_a_loop_past_the_limit_still_shows_what_closes_it():
    (view,) = level_views(top_level({f"d{number}/a.h": [f"d{(number + 1) % 1500}/a.h"] for number in range(1500)}), "")
    assert "back" in arrows(view).values() and noted(view, r"Shows ([\d,]+) of 1,500") == len(view.boxes)


def test_a_tangle_past_the_limit_counts_what_it_cannot_draw():
    level = top_level({f"d{one}/a.h": [f"d{other}/a.h" for other in range(60) if other != one] for one in range(60)})
    (view,) = level_views(level, "")
    assert len(view.arrows) <= 1000
    assert (
        noted(view, r"([\d,]+) more dependencies against") + list(arrows(view).values()).count("back") == 60 * 59 // 2
    )


def test_a_directory_is_shown_among_its_neighbours():
    view = directory_views(Architecture(indexed_of(SIDE_BY_SIDE)), "lib/net")[0]
    assert sorted((box.kind, box.cells[0].subject, *(cell.text for cell in box.cells)) for box in view.boxes) == [
        ("directory", "lib/net/", "lib/net/*", "2 files"),
        ("directory", "lib/net/tls/", "lib/net/tls/", "1 file"),
        ("external", "include/core/", "include/core/"),
        ("external", "include/net/", "include/net/"),
    ]
    assert ("lib/net/tls/", "include/net/") in arrows(view) and len(view.arrows) == 3
    assert view.notes == ["A name with * stands for the files directly in that directory."]


def test_labels_drop_what_all_paths_share_and_idle_parts_are_counted():
    (view,) = level_views(top_level({"x/y/z/a/a.h": ["x/y/z/b/b.h"], "x/y/z/c/c.h": []}), "")
    assert arrows(view) == {("z/a/", "z/b/"): ""}
    assert view.notes == ["Leaves out 1 part with no known include in or out."]
