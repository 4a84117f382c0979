"""Whatever the shape, boxes keep apart, arrows keep clear of them, and each head is at the included file."""

import random
from itertools import combinations

import pytest
from lxml import etree

from generator.draw import layout as layout_module
from generator.draw.dot import DotWriter
from generator.draw.file_views import file_views, full_view
from generator.draw.layout import PAGE_FRAME, fit
from generator.draw.svg import SvgWriter
from generator.draw.view import Arrow, Cell, Target, View, make_box, text_width
from generator.problems import UserError
from tests.support.geometry import along, inside, points_of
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
    for arrow, path, head in zip(view.arrows, layout.paths, layout.heads, strict=True):
        includer, included = view.ends(arrow)
        shaft, others = along(path), [frame for box, frame in enumerate(frames) if box not in (includer, included)]
        assert all(inside(point, page) for point in shaft)
        assert not any(inside(point, frame, margin=-1.5) for point in shaft for frame in others)
        assert inside(points_of(head)[0], frames[included], 6) and inside(shaft[0], frames[includer], 2)


@pytest.mark.parametrize("sideways", [False, True])
def test_random_shapes(sideways, graphviz):
    for view in map(random_view, range(60)):
        check(view, graphviz.layout(view, sideways=sideways))


def test_the_pictures_of_projects(graphviz):
    for project in (large_project(), *(random_project(seed, most_files=30) for seed in range(4))):
        indexed = indexed_of(project)
        for traversal in (indexed.down, indexed.up):
            for root in filter(traversal.next.__getitem__, indexed.project[:12]):
                check(*fit(file_views(traversal, root), PAGE_FRAME, graphviz))


def test_the_dot_that_a_reader_gets_lays_out_as_the_picture(graphviz):
    indexed = indexed_of(large_project())
    for traversal, root in ((indexed.down, "app/main.cpp"), (indexed.up, "core/base.h")):
        view, layout = fit(file_views(traversal, indexed.number[root]), PAGE_FRAME, graphviz)
        plain = graphviz.render(
            DotWriter()(view, lambda name: Target("a.html", name), sideways=layout.sideways), "plain", ""
        )
        rows = [row.split() for row in plain.decode().splitlines()]
        theirs = [complex(72 * float(row[2]), -72 * float(row[3])) for row in rows if row[0] == "node"]
        ours = [complex(x + w / 2, y + h / 2) for x, y, w, h in frames_of(view, layout)]
        assert max(abs(one - ours[0] - (other - theirs[0])) for one, other in zip(ours, theirs, strict=True)) < 2
        assert sum(row[0] == "edge" for row in rows) == len(view.arrows)


def test_a_failure_keeps_the_message_of_graphviz(graphviz):
    with pytest.raises(UserError, match=r'"Oven": .*Error: .*syntax error in line 1'):
        graphviz.render("digraph { a -> }", "plain", "Oven")
    assert graphviz.render("digraph { a }", "plain", "Oven").startswith(b"graph")


def test_a_layout_is_stopped_at_the_time_limit(graphviz, monkeypatch):
    monkeypatch.setattr(layout_module, "TIME_LIMIT", 0.05)
    chance, names = random.Random(0), [f"f{number}.h" for number in range(600)]
    indexed = indexed_of({name: chance.sample(names, 6) for name in names})
    with pytest.raises(UserError, match=r"took more than 0.05 s"):
        graphviz.layout(full_view(indexed.down, 0, None), sideways=False)


@pytest.mark.parametrize(("direction", "root"), [("down", "top.h"), ("up", "low.h")])
def test_in_the_svg_of_either_direction_the_head_is_at_the_included_file(direction, root, graphviz):
    indexed = indexed_of({"top.h": ["low.h"]})
    drawing = fit(file_views(getattr(indexed, direction), indexed.number[root]), PAGE_FRAME, graphviz)
    svg = etree.fromstring(SvgWriter()(drawing, lambda subject: Target(None, subject)))
    boxes, (arrow,) = svg.xpath("//*[contains(@class, 'im-box')]"), svg.xpath("//*[@data-from]")
    includer, included = (boxes[int(arrow.get(end))] for end in ("data-from", "data-to"))
    assert (includer.findtext("{*}text"), included.findtext("{*}text")) == ("top.h", "low.h")
    frame = [int(included.find("{*}rect").get(name)) for name in ("x", "y", "width", "height")]
    assert inside(points_of(arrow.getnext().get("points"))[0], frame, 3)


def test_no_label_leaves_its_box(graphviz):
    indexed = indexed_of(large_project() | {"top.h": [f"{'Wide' * n}日本{n}.h" for n in range(40)] + ["app/all.h"]})
    for traversal, root in ((indexed.down, "top.h"), (indexed.up, "core/base.h"), (indexed.down, "app/main.cpp")):
        drawing = fit(file_views(traversal, indexed.number[root]), PAGE_FRAME, graphviz)
        svg = etree.fromstring(SvgWriter()(drawing, lambda subject: Target(None, subject)))
        for box, frame in zip(svg.xpath("//*[contains(@class, 'im-box')]"), frames_of(*drawing), strict=True):
            for text in box.iter("{*}text"):
                baseline = complex(int(text.get("x")), int(text.get("y")))
                assert inside(baseline - 10j, frame)
                assert inside(baseline + text_width("".join(text.itertext())) + 3j, frame)


def test_an_arrow_against_the_layers_points_up(graphviz):
    boxes = [make_box("directory", (Cell(name, name),)) for name in "ab"]
    layout = graphviz.layout(View("", boxes, [Arrow(0, 1, "back"), Arrow(1, 0)]), sideways=False)
    assert layout.corners[1][1] < layout.corners[0][1]
