"""Where boxes and arrows go. Only sizes count, so fonts play no part.

Boxes stand in rows, or in columns if the picture is sideways. An arrow bends only between two rows, and passes a row
in a lane of its own, so it can cross no box. Below, `across` runs along a row and `down` from one row to the next.
"""

from typing import NamedTuple

import msgspec

from generator.build.cache import digest
from generator.build.memo import Memo
from generator.draw.layout.layers import Ends, layers, ranks
from generator.draw.layout.places import LANE, places
from generator.draw.layout.routes import LOOP, Bands, arrow_lines, loop, path
from generator.draw.view import View

MARGIN = 6
# Between boxes of a row, and between rows: top-down, then sideways.
BOX_GAP = {False: 14, True: 9}
_ROW_GAP = {False: 32, True: 56}
# Rows move further apart, by up to this much, where arrows between them run far across.
_MOST_EXTRA_GAP = 16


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


def least_size(view: View, sideways: bool) -> tuple[int, int]:
    """The width and height if every row were packed tight. Far cheaper than a layout."""
    arrows = _downhill(view)
    rank = ranks(len(view.boxes), arrows)
    breadths, depths = _sizes(view, sideways)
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


def _downhill(view: View) -> tuple[Ends, ...]:
    """An arrow against the layers points up, and does not decide them."""
    return tuple(
        [(arrow.head, arrow.tail) if arrow.kind == "back" else (arrow.tail, arrow.head) for arrow in view.arrows]
    )


def _sizes(view: View, sideways: bool) -> tuple[list[int], list[int]]:
    widths, heights = [box.width for box in view.boxes], [box.height for box in view.boxes]
    return (heights, widths) if sideways else (widths, heights)


def _lay_out(view: View, sideways: bool) -> Layout:
    breadths, depths = _sizes(view, sideways)
    shape = layers(len(breadths), _downhill(view))
    rows, row_of = shape.rows, shape.row_of
    across = [at + MARGIN for at in places(shape, breadths, BOX_GAP[sideways])]
    lines = arrow_lines(shape, across, breadths)

    deepest, longest = [0] * len(rows), [0] * len(rows)
    for box, depth in enumerate(depths):
        deepest[row_of[box]] = max(deepest[row_of[box]], depth)
    for chain, line in zip(shape.chains, lines, strict=True):
        for step in range(len(line) - 1):
            if (run := abs(line[step] - line[step + 1])) > longest[row_of[chain[step]]]:
                longest[row_of[chain[step]]] = run
    tops = [MARGIN]
    for depth, run in zip(deepest, longest, strict=True):
        tops.append(tops[-1] + depth + _ROW_GAP[sideways] + min(run // 20, _MOST_EXTRA_GAP))

    bands = Bands(tops, [top + depth for top, depth in zip(tops, deepest, strict=False)], sideways)
    paths = [
        path(bands, row_of[chain[0]], depths[chain[0]], line, view.ends(arrow)[1] == chain[0])
        if chain[0] != chain[-1]
        else loop(bands, row_of[chain[0]], depths[chain[0]], line)
        for arrow, chain, line in zip(view.arrows, shape.chains, lines, strict=True)
    ]

    starts = [at - breadth // 2 for at, breadth in zip(across, breadths, strict=False)]
    downs = [tops[row] for row in row_of[: len(breadths)]]
    broad = max(max(across), *map(sum, zip(starts, breadths, strict=True))) + MARGIN
    deep = tops[-2] + deepest[-1] + MARGIN + LOOP * any(chain[0] == chain[-1] for chain in shape.chains)
    if sideways:
        return Layout(deep, broad, True, list(zip(downs, starts, strict=True)), paths)
    return Layout(broad, deep, False, list(zip(starts, downs, strict=True)), paths)
