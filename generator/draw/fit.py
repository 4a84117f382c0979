"""Chooses the fullest view, and the orientation, that fits a frame at full size."""

from collections.abc import Iterable
from typing import NamedTuple

from generator.build.memo import Memo
from generator.draw import layout as gaps
from generator.draw.layout import Layout, layout_of
from generator.draw.view import View

# More than this can fit a screen, but cannot be read at a glance.
MOST_BOXES = 46
MOST_ARROWS = 70
MOST_CELLS = 110

# A layout comes out wider than its boxes packed tight, as Graphviz lines them up under each other.
_SLACK = 1.08
# Sideways, the root is half-way down; this keeps it on a page's first screen.
_TALLEST_SIDEWAYS = 900
_LOWEST_ROOT = 400


class Frame(NamedTuple):
    width: int
    height: int


# What is left of a 1,440 px window beside the page's margins and a scroll bar.
PAGE_FRAME = Frame(1340, 1400)


class Drawing(NamedTuple):
    view: View
    layout: Layout


def fit(views: Iterable[View], frame: Frame, layouts: Memo) -> Drawing:
    """Layout is the costly step, so a view is laid out only if an estimate says that it may fit."""
    for view in views:
        if len(view.boxes) > MOST_BOXES or len(view.arrows) > MOST_ARROWS:
            continue
        for sideways in _promising_orientations(view, frame):
            layout = layout_of(view, sideways, layouts)
            root_in_view = view.boxes[0].kind != "root" or layout.corners[0][1] <= _LOWEST_ROOT
            if layout.width <= frame.width and layout.height <= frame.height and root_in_view:
                return Drawing(view, layout)
    return Drawing(view, layout_of(view, True, layouts))  # the last view is the smallest there is


def _promising_orientations(view: View, frame: Frame) -> list[bool]:
    ranks = _ranks(view)
    count = max(ranks) + 1
    across, along, widest, tallest = ([0] * count for _ in range(4))
    for box, rank in zip(view.boxes, ranks, strict=True):
        across[rank] += box.width + gaps.NODE_GAP
        along[rank] += box.height + gaps.SIDEWAYS_NODE_GAP
        widest[rank] = max(widest[rank], box.width)
        tallest[rank] = max(tallest[rank], box.height)
    for arrow in view.arrows:
        for rank in range(ranks[arrow.tail] + 1, ranks[arrow.head]):
            across[rank] += gaps.NODE_GAP
            along[rank] += gaps.SIDEWAYS_NODE_GAP
    orientations = []
    if max(across) * _SLACK <= frame.width and sum(tallest) + gaps.RANK_GAP * (count - 1) <= frame.height:
        orientations.append(False)
    if sum(widest) + gaps.SIDEWAYS_RANK_GAP * (count - 1) <= frame.width and max(along) <= _TALLEST_SIDEWAYS:
        orientations.append(True)
    return orientations


def _ranks(view: View) -> list[int]:
    """Each box's longest distance from the top, with the arrows that close a cycle left out."""
    heads: list[list[int]] = [[] for _ in view.boxes]
    for arrow in view.arrows:
        upper, lower = arrow.downhill
        heads[upper].append(lower)
    finished: dict[int, None] = {}
    seen: set[int] = set()

    def visit(box: int) -> None:
        seen.add(box)
        for head in heads[box]:
            if head not in seen:
                visit(head)
        finished[box] = None

    for box in range(len(heads)):
        if box not in seen:
            visit(box)
    ranks = [0] * len(heads)
    while finished:
        box, _ = finished.popitem()
        for head in heads[box]:
            if head in finished and ranks[head] <= ranks[box]:
                ranks[head] = ranks[box] + 1
    return ranks
