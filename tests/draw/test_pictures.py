import random
import re
from itertools import combinations

import pytest

from generator.draw.file_views import FilePictures, file_views
from generator.draw.layout import PAGE_FRAME, Frame, Graphviz, fit
from generator.draw.view import Arrow, Cell, View, legend, make_box
from generator.model.bitset import members
from tests.support.graphs import indexed_of, large_project, random_project


def tangle(seed):
    chance = random.Random(seed)
    names = [f"d{chance.randrange(9)}/{'Long' * chance.randrange(14)}{number}.h" for number in range(130)]
    return {
        name: chance.sample(names[at + 1 :], min(len(names) - at - 1, chance.choice([1, 2, 3, 30])))
        for at, name in enumerate(names)
    }


PROJECTS = {
    "hubs": large_project(),
    "tangle": tangle(1),
    "guesses": {name: [other + "?" * (len(other) % 3 == 0) for other in others] for name, others in tangle(2).items()},
    "chain": {f"f{number}.h": [f"f{number + 1}.h"] for number in range(60)},
    "cycles": random_project(7, most_files=90),
}


@pytest.mark.parametrize("frame", [PAGE_FRAME, Frame(900, 1400)], ids=["page", "beside a tree view"])
@pytest.mark.parametrize("name", PROJECTS)
def test_every_picture_fits_and_is_true(name, frame, graphviz):
    indexed = indexed_of(PROJECTS[name])

    def files_in(box):
        return [indexed.number[file_id] for file_id in box.members or [cell.subject for cell in box.cells]]

    for traversal, root in (
        (traversal, root)
        for traversal in (indexed.down, indexed.up)
        for root in indexed.project
        if traversal.next[root]
    ):
        view, layout = fit(file_views(traversal, root), frame, graphviz)
        assert layout.width <= frame.width and layout.height <= frame.height
        shown = [node for box in view.boxes for node in files_in(box)]
        assert len(shown) == len(set(shown)) and set(shown) <= {root, *members(traversal.reach[root])}
        assert {node for box in view.boxes if box.direct for node in files_in(box)} == set(traversal.next[root])
        assert {arrow.head for arrow in view.arrows} >= set(range(1, len(view.boxes)))
        for arrow in view.arrows:
            tails, heads = view.boxes[arrow.tail], view.boxes[arrow.head]
            joined = [head in traversal.next[tail] for tail in files_in(tails) for head in files_in(heads)]
            assert any(joined) if "fold" in (tails.kind, heads.kind) else all(joined)
            proved = any(head in traversal.proved[tail] for tail in files_in(tails) for head in files_in(heads))
            assert proved or arrow.kind == "likely"
        assert (f" of {traversal.count(root).total} " in view.caption) == (len(shown) <= traversal.count(root).total)
        frames = [(x, y, x + box.width, y + box.height) for (x, y), box in zip(layout.corners, view.boxes, strict=True)]
        assert not any(a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for a, b in combinations(frames, 2))


def view_of(project, root):
    indexed = indexed_of(project)
    return fit(file_views(indexed.down, indexed.number[root]), PAGE_FRAME, Graphviz()).view


def arrows_of(project, root):
    view = view_of(project, root)
    return {(view.boxes[a].cells[0].text, view.boxes[b].cells[0].text): kind for a, b, kind, *_ in view.arrows}


def test_an_implied_include_is_left_out_and_a_direct_one_is_marked():
    project = {"top": ["a"], "a": ["b", "c"], "b": ["c"]}
    assert ("a", "c") not in arrows_of(project, "top")
    assert ("a", "c") not in arrows_of(project, "a")
    assert [box.direct for box in view_of(project, "a").boxes] == [False, True, True]
    assert list(legend(view_of(project, "a"))) == ["direct"]


@pytest.mark.parametrize("count", [30, 200])
def test_a_sources_own_header_is_named_and_a_mixed_fold_gives_examples(count):
    others = [f"d{number}/{'Long' * 9}{number}.{number}" for number in range(count)]
    view = view_of({"oven.cc": ["z/oven.h", *others], **{other: [f"{other}.h"] for other in others}}, "oven.cc")
    assert "oven.h" in [cell.text for box in view.boxes for cell in box.cells]
    (fold,) = (box.cells[0].text for box in view.boxes if box.kind == "fold")
    assert re.fullmatch(r"d\d+/, d\d+/, …", fold)


def test_a_bare_name_is_no_other_files_name():
    assert set(arrows_of({"util.h": ["net/util.h"]}, "util.h")) == {("./util.h", "net/util.h")}


def test_a_likely_include_never_hides_a_proved_one():
    arrows = arrows_of({"top": ["a"], "a": ["b?", "c"], "b": ["c"]}, "top")
    assert (arrows["a", "b"], arrows["a", "c"]) == ("likely", "")


def test_without_paths_a_wide_fan_folds_by_the_end_of_the_name():
    project = {"top.h": ["all.h"], "all.h": [f"Kind{number}Layer.hpp" for number in range(200)]}
    assert ("all.h", "*Layer.hpp") in arrows_of(project, "top.h")


def test_a_shared_picture_is_the_one_that_the_file_would_get_alone(graphviz):
    for seed in range(20):
        chance, project = random.Random(seed), random_project(seed)
        for name, others in list(project.items()):
            project[f"{'like-' * chance.choice([1, 1, 6])}{name}"] = [
                other + "?" * (chance.random() < 0.1) for other in others
            ]
        indexed = indexed_of(project)
        pictures = FilePictures()
        for traversal, root in (
            (traversal, root)
            for traversal in (indexed.down, indexed.up)
            for root in indexed.project
            if traversal.next[root]
        ):
            assert pictures.of(traversal, root, PAGE_FRAME) == fit(file_views(traversal, root), PAGE_FRAME, graphviz)


def test_an_arrow_to_a_fold_is_sure_if_one_of_its_includes_is():
    project = {"top.h": ["all.h"], "all.h": [f"Kind{number}Layer.hpp{'?' * (number != 7)}" for number in range(200)]}
    assert arrows_of(project, "top.h")["all.h", "*Layer.hpp"] == ""


def test_a_view_whose_root_would_be_below_the_first_screen_is_passed_over(graphviz):
    def fan(size):
        boxes = [make_box("file" if box else "root", (Cell("x" * 40),)) for box in range(size + 1)]
        return View("", boxes, [Arrow(0, box) for box in range(1, size + 1)])

    assert len(fit([fan(26), fan(20)], PAGE_FRAME, graphviz).view.boxes) == 21
