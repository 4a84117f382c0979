"""Asks Graphviz where boxes and arrows go. It gets sizes and no text, so fonts play no part."""

from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

import msgspec
from pygraphviz import graphviz as gv

from generator.build.cache import digest
from generator.build.memo import Memo
from generator.draw.view import View
from generator.problems import UserError

NODE_GAP = 14
RANK_GAP = 34
SIDEWAYS_NODE_GAP = 9
SIDEWAYS_RANK_GAP = 60
MARGIN = 6
_POINTS_PER_INCH = 72
_ARROWHEAD = 5


class Layout(NamedTuple):
    """In px from the top left. `corners` has one entry for each box, and `paths` an SVG path for each arrow."""

    width: int
    height: int
    sideways: bool
    corners: list[tuple[int, int]]
    paths: list[str]


_decode = msgspec.msgpack.Decoder(Layout).decode


def layout_of(view: View, sideways: bool, memo: Memo) -> Layout:
    """Each distinct shape is laid out once."""
    sizes = [(box.width, box.height) for box in view.boxes]
    key = digest(
        (sizes, [(arrow.tail, arrow.head, arrow.kind == "back") for arrow in view.arrows], view.reversed, sideways)
    )
    if stored := memo.get(key):
        return _decode(stored)
    layout = _lay_out(view, sideways)
    memo.put(key, msgspec.msgpack.encode(layout))
    return layout


@cache
def _context() -> Any:
    return gv.gvContextWithBuiltins()


def _lay_out(view: View, sideways: bool) -> Layout:
    rows = _run_dot(view, sideways).splitlines()
    _, _, width, height = rows[0].split()
    wide, high = float(width) * _POINTS_PER_INCH, float(height) * _POINTS_PER_INCH
    centres = [row.split(None, 4)[2:4] for row in rows[1 : len(view.boxes) + 1]]
    # Graphviz counts upwards. A sideways picture is mirrored if that brings the first box nearer the top.
    upright = not sideways or float(centres[0][1]) * _POINTS_PER_INCH >= high / 2
    y_start, y_scale = (MARGIN + high, -_POINTS_PER_INCH) if upright else (MARGIN, _POINTS_PER_INCH)
    corners = [
        (
            round(MARGIN + float(x) * _POINTS_PER_INCH - box.width / 2),
            round(y_start + float(y) * y_scale - box.height / 2),
        )
        for (x, y), box in zip(centres, view.boxes, strict=True)
    ]
    splines = defaultdict(list)
    for row in rows[len(view.boxes) + 1 : -1]:
        fields = row.split()
        xs = [MARGIN + float(x) * _POINTS_PER_INCH for x in fields[4:-2:2]]
        ys = [y_start + float(y) * y_scale for y in fields[5:-2:2]]
        splines[int(fields[1]), int(fields[2])].append((xs, ys))
    paths = []
    for arrow in view.arrows:
        # Graphviz now and then fails to route an edge; a straight line still tells the truth.
        xs, ys = splines[arrow.downhill].pop() if splines[arrow.downhill] else _straight(view, corners, arrow.downhill)
        paths.append(_path(xs[::-1], ys[::-1]) if view.reversed != (arrow.kind == "back") else _path(xs, ys))
    return Layout(round(wide) + 2 * MARGIN, round(high) + 2 * MARGIN, sideways, corners, paths)


def _run_dot(view: View, sideways: bool) -> str:
    # The low-level calls reuse one context and skip a temporary file, which halves the time of a small graph.
    graph = gv.agraphnew(b"view", False, True)
    try:
        gaps = (SIDEWAYS_NODE_GAP, SIDEWAYS_RANK_GAP) if sideways else (NODE_GAP, RANK_GAP)
        settings = {
            b"rankdir": b"LR" if sideways else b"TB",
            b"nodesep": _inches(gaps[0]),
            b"ranksep": _inches(gaps[1]),
        }
        for name, value in settings.items():
            gv.agattr(graph, gv.AGRAPH, name, value)
        for name, value in ((b"shape", b"box"), (b"fixedsize", b"true"), (b"label", b"")):
            gv.agattr(graph, gv.AGNODE, name, value)
        gv.agattr(graph, gv.AGEDGE, b"dir", b"none")
        width, height = (gv.agattr(graph, gv.AGNODE, name, b"1") for name in (b"width", b"height"))
        nodes = [gv.agnode(graph, b"%d" % number, True) for number in range(len(view.boxes))]
        for node, box in zip(nodes, view.boxes, strict=True):
            gv.agxset(node, width, _inches(box.width))
            gv.agxset(node, height, _inches(box.height))
        for arrow in view.arrows:
            upper, lower = arrow.downhill
            gv.agedge(graph, nodes[upper], nodes[lower], None, True)
        if gv.gvLayout(_context(), graph, b"dot"):
            raise UserError(f'Graphviz could not lay out "{view.title}"; its own message is above.')
        plain: bytes = gv.gvRenderData(_context(), graph, b"plain")[1]
        gv.gvFreeLayout(_context(), graph)
        return plain.decode()
    finally:
        gv.agclose(graph)


@cache
def _inches(pixels: int) -> bytes:
    return b"%.4f" % (pixels / _POINTS_PER_INCH)


def _straight(view: View, corners: list[tuple[int, int]], ends: tuple[int, int]) -> tuple[list[float], list[float]]:
    xs = [corners[end][0] + view.boxes[end].width / 2 for end in ends for _ in range(2)]
    ys = [corners[end][1] + view.boxes[end].height * (end == ends[0]) for end in ends for _ in range(2)]
    return xs, [float(y) for y in ys]


def _path(xs: list[float], ys: list[float]) -> str:
    """The arrowhead is two strokes of the same path, so it needs no marker and takes the path's colour."""
    start, *points = map("{} {}".format, map(round, xs), map(round, ys))
    left, right = _barbs(round(xs[-1] - xs[-2]), round(ys[-1] - ys[-2]))
    return f"M{start}C{' '.join(points)}M{points[-1]}l{left}M{points[-1]}l{right}"


@cache
def _barbs(across: int, down: int) -> tuple[str, str]:
    heading = complex(across, down) or 1j
    left, right = (-heading / abs(heading) * _ARROWHEAD * turn for turn in (1 + 0.6j, 1 - 0.6j))
    return f"{left.real:.1f} {left.imag:.1f}", f"{right.real:.1f} {right.imag:.1f}"
