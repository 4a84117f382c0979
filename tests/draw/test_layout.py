"""Whatever the shape, boxes keep apart, arrows keep clear of them, and each head is at the included file."""

import random
from itertools import combinations

import pytest
from lxml import etree

from generator.draw.file_views import file_views, full_view
from generator.draw.fit import PAGE_FRAME, Drawing, fit
from generator.draw.layout import layout_of, least_size, shape_of
from generator.draw.layout.layers import layers
from generator.draw.svg import Target, to_svg
from generator.draw.view import Arrow, Cell, View, make_box, text_width
from tests.support.geometry import inside, shaft_and_tip
from tests.support.graphs import indexed_of, large_project, random_project


def random_view(seed):
    """With cycles, loops, arrows against the layers, lone boxes, and boxes of any size."""
    chance = random.Random(seed)
    cells = lambda: tuple(Cell("x" * chance.randint(1, 30), "x") for _ in range(chance.choice([1, 1, 1, 2, 20])))  # noqa: E731
    boxes = [make_box("list", cells()) for _ in range(chance.randint(1, 25))]
    pairs = {(chance.randrange(len(boxes)), chance.randrange(len(boxes))) for _ in range(chance.randint(0, 45))}
    arrows = [
        Arrow(*(sorted(pair) if seed % 3 else pair), chance.choice(["", "", "", "back"])) for pair in sorted(pairs)
    ]
    return View("", boxes, arrows, reversed=chance.random() < 0.5)


def frames_of(view, layout):
    return [(x, y, box.width, box.height) for (x, y), box in zip(layout.corners, view.boxes, strict=True)]


def check(view, layout):
    frames, page = frames_of(view, layout), (0, 0, layout.width, layout.height)
    assert all(inside(complex(x, y), page) and inside(complex(x + w, y + h), page) for x, y, w, h in frames)
    for (x, y, w, h), (x2, y2, w2, h2) in combinations(frames, 2):
        assert x + w < x2 or x2 + w2 < x or y + h < y2 or y2 + h2 < y
    for arrow, path in zip(view.arrows, layout.paths, strict=True):
        includer, included = (arrow.head, arrow.tail) if view.reversed else (arrow.tail, arrow.head)
        shaft, tip = shaft_and_tip(path)
        assert all(inside(point, page) for point in shaft)
        assert not any(inside(point, frame, margin=-0.5) for point in shaft for frame in frames)
        assert inside(tip, frames[included], 0.1)
        assert includer == included or inside(shaft[0] + shaft[-1] - tip, frames[includer], 0.1)


@pytest.mark.parametrize("sideways", [False, True])
def test_random_shapes(sideways):
    for seed in range(120):
        view = random_view(seed)
        layout = layout_of(view, sideways)
        check(view, layout)
        width, height = least_size(shape_of(view, sideways))
        assert width <= layout.width + 10 and height <= layout.height + 10


def test_the_pictures_of_projects():
    for project in (large_project(), *(random_project(seed, most_files=30) for seed in range(4))):
        indexed = indexed_of(project)
        for traversal in (indexed.down, indexed.up):
            for root in filter(traversal.next.__getitem__, indexed.project[:12]):
                check(*fit(file_views(traversal, root), PAGE_FRAME))
        view = full_view(indexed.down, 0, None)
        check(view, layout_of(view, False))


@pytest.mark.parametrize(("direction", "root"), [("down", "top.h"), ("up", "low.h")])
def test_in_the_svg_of_either_direction_the_head_is_at_the_included_file(direction, root):
    indexed = indexed_of({"top.h": ["low.h"]})
    drawing = fit(file_views(getattr(indexed, direction), indexed.number[root]), PAGE_FRAME)
    svg = etree.fromstring(to_svg(drawing, lambda subject: Target(None, subject)))
    boxes, (arrow,) = svg.xpath("//*[contains(@class, 'im-box')]"), svg.xpath("//*[@data-from]")
    includer, included = (boxes[int(arrow.get(end))] for end in ("data-from", "data-to"))
    assert (includer.findtext("{*}text"), included.findtext("{*}text")) == ("top.h", "low.h")
    frame = [int(included.find("{*}rect").get(name)) for name in ("x", "y", "width", "height")]
    assert inside(shaft_and_tip(arrow.get("d"))[1], frame, 0.1)


def test_no_label_leaves_its_box():
    indexed = indexed_of(large_project() | {"top.h": [f"{'Wide' * n}日本{n}.h" for n in range(40)] + ["app/all.h"]})
    for traversal, root in ((indexed.down, "top.h"), (indexed.up, "core/base.h"), (indexed.down, "app/main.cpp")):
        view, layout = fit(file_views(traversal, indexed.number[root]), PAGE_FRAME)
        svg = etree.fromstring(to_svg(Drawing(view, layout), lambda subject: Target(None, subject)))
        for box, frame in zip(svg.xpath("//*[contains(@class, 'im-box')]"), frames_of(view, layout), strict=True):
            for text in box.iter("{*}text"):
                baseline = complex(int(text.get("x")), int(text.get("y")))
                assert inside(baseline - 10j, frame)
                assert inside(baseline + text_width("".join(text.itertext())) + 3j, frame)


def test_rows_are_ordered_so_that_arrows_do_not_cross_needlessly():
    arrows = ((0, 1), (0, 2), (0, 3), (1, 4), (1, 5), (2, 6), (3, 4), (3, 7), (2, 5))
    shape = layers(8, arrows)
    place = {slot: index for row in shape.rows for index, slot in enumerate(row)}
    lower = [(place[tail], place[head]) for tail, head in arrows if tail]
    assert not any((a - c) * (b - d) < 0 for (a, b), (c, d) in combinations(lower, 2))


def test_an_arrow_against_the_layers_points_up():
    boxes = [make_box("directory", (Cell(name, name),)) for name in "ab"]
    layout = layout_of(View("", boxes, [Arrow(0, 1, "back"), Arrow(1, 0)]), False)
    assert layout.corners[1][1] < layout.corners[0][1]
