"""Where boxes and arrows go. Only sizes count, so fonts play no part.

Boxes stand in rows, or in columns if the picture is sideways. An arrow bends only between two rows, and passes a row
in a lane of its own, so it can cross no box. Below, `across` runs along a row and `down` from one row to the next.
"""

from functools import lru_cache
from typing import NamedTuple

from generator.draw.layout.layers import Ends, layers, ranks
from generator.draw.layout.places import LANE, places
from generator.draw.layout.routes import LOOP, Bands, arrow_lines, loop, path
from generator.draw.view import View

MARGIN = 6
# Between boxes of a row, and between rows: top-down, then sideways.
BOX_GAP = {False: 14, True: 9}
_ROW_GAP = {False: 32, True: 56}
# A row may be spread out to this length.
_ROOM = {False: 720, True: 400}
# Rows move further apart, by up to this much, where arrows between them run far across.
_MOST_EXTRA_GAP = 16


class Layout(NamedTuple):
    """In px from the top left. `corners` has one entry for each box, and `paths` an SVG path for each arrow."""

    width: int
    height: int
    sideways: bool
    corners: list[tuple[int, int]]
    paths: list[str]


class Shape(NamedTuple):
    """All of a view that decides its layout. `upwards` marks the arrows whose head is at their first end."""

    breadths: tuple[int, ...]
    depths: tuple[int, ...]
    arrows: tuple[Ends, ...]
    upwards: tuple[bool, ...]
    sideways: bool

    def turned(self) -> "Shape":
        return Shape(self.depths, self.breadths, self.arrows, self.upwards, not self.sideways)


def shape_of(view: View, sideways: bool = False) -> Shape:
    """An arrow against the layers is turned round, so that it points up and does not decide them."""
    shape = Shape(
        tuple([box.width for box in view.boxes]),
        tuple([box.height for box in view.boxes]),
        tuple([(one.head, one.tail) if one.kind == "back" else (one.tail, one.head) for one in view.arrows]),
        tuple([view.reversed != (arrow.kind == "back") for arrow in view.arrows]),
        False,
    )
    return shape.turned() if sideways else shape


def layout_of(view: View, sideways: bool) -> Layout:
    return lay_out(shape_of(view, sideways))


def least_size(shape: Shape) -> tuple[int, int]:
    """The width and height if every row were packed tight. Far cheaper than a layout."""
    breadths, depths, arrows, _, sideways = shape
    rank = ranks(len(breadths), arrows)
    across, down = [0] * (max(rank) + 1), [0] * (max(rank) + 1)
    for row, breadth, depth in zip(rank, breadths, depths, strict=True):
        across[row] += breadth + BOX_GAP[sideways]
        if depth > down[row]:
            down[row] = depth
    for upper, lower in arrows:
        for row in range(rank[upper] + 1, rank[lower]):
            across[row] += LANE
    size = max(across), sum(down) + _ROW_GAP[sideways] * (len(down) - 1)
    return (size[1], size[0]) if sideways else size


@lru_cache(maxsize=2000)
def lay_out(shape: Shape) -> Layout:
    """Many pictures have one shape."""
    breadths, depths, arrows, upwards, sideways = shape
    layered = layers(len(breadths), arrows)
    rows, row_of = layered.rows, layered.row_of
    across = [at + MARGIN for at in places(layered, breadths, BOX_GAP[sideways], _ROOM[sideways])]
    lines = arrow_lines(layered, across, breadths)

    deepest, longest = [0] * len(rows), [0] * len(rows)
    for box, depth in enumerate(depths):
        deepest[row_of[box]] = max(deepest[row_of[box]], depth)
    for chain, line in zip(layered.chains, lines, strict=True):
        for step in range(len(line) - 1):
            if (run := abs(line[step] - line[step + 1])) > longest[row_of[chain[step]]]:
                longest[row_of[chain[step]]] = run
    tops = [MARGIN]
    for depth, run in zip(deepest, longest, strict=True):
        tops.append(tops[-1] + depth + _ROW_GAP[sideways] + min(run // 20, _MOST_EXTRA_GAP))

    bands = Bands(tops, [top + depth for top, depth in zip(tops, deepest, strict=False)], sideways)
    paths = [
        path(bands, row_of[chain[0]], depths[chain[0]], line, up == (chain[0] == first))
        if chain[0] != chain[-1]
        else loop(bands, row_of[chain[0]], depths[chain[0]], line)
        for (first, _), up, chain, line in zip(arrows, upwards, layered.chains, lines, strict=True)
    ]

    starts = [at - breadth // 2 for at, breadth in zip(across, breadths, strict=False)]
    downs = [tops[row] for row in row_of[: len(breadths)]]
    broad = max(max(across), *map(sum, zip(starts, breadths, strict=True))) + MARGIN
    deep = tops[-2] + deepest[-1] + MARGIN + LOOP * any(chain[0] == chain[-1] for chain in layered.chains)
    if sideways:
        return Layout(deep, broad, True, list(zip(downs, starts, strict=True)), paths)
    return Layout(broad, deep, False, list(zip(starts, downs, strict=True)), paths)
