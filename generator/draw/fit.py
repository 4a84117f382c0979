"""Chooses the fullest view, and the orientation, that fits a frame at full size."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from generator.draw.dot import BOX_GAP, RANK_GAP
from generator.draw.layout import Graphviz, Layout
from generator.draw.view import View
from generator.graph.components import components

# More than this can fit a screen, but cannot be read at a glance.
MOST_BOXES = 50
MOST_ARROWS = 70
MOST_CELLS = 110

# Sideways, the root is half-way down; this keeps it on a page's first screen.
_TALLEST_SIDEWAYS = 900
_LOWEST_ROOT = 450
# A view whose estimate takes more of the width than this seldom fits top-down, so it is tried sideways first.
_CLOSE = 0.85


class Frame(NamedTuple):
    width: int
    height: int


# What is left of a 1,440 px window beside the page's margins and a scroll bar.
PAGE_FRAME = Frame(1340, 1400)


class Drawing(NamedTuple):
    view: View
    layout: Layout


def fit_each(views: Iterable[View], frames: Iterable[Frame], graphviz: Graphviz) -> Iterator[Drawing]:
    """`frames` get ever smaller, so a view that one has passed over need not be made or tried for the next."""
    left = iter(views)
    for frame in frames:
        yield (drawing := fit(left, frame, graphviz))
        left = chain([drawing.view], left)


def fit(views: Iterable[View], frame: Frame, graphviz: Graphviz) -> Drawing:
    """Layout is the costly step, so a view is laid out only if an estimate says that it may fit."""
    for view in views:
        if len(view.boxes) > MOST_BOXES or len(view.arrows) > MOST_ARROWS:
            continue
        ranks = _ranks(view)
        sizes = {sideways: _least_size(view, ranks, sideways) for sideways in (False, True)}
        for sideways in sorted(sizes, reverse=sizes[False][0] > _CLOSE * frame.width):
            width, height = sizes[sideways]
            if width > frame.width or height > (_TALLEST_SIDEWAYS if sideways else frame.height):
                continue
            layout = graphviz.layout_within(view, sideways, *frame)
            if layout and (view.boxes[0].kind != "root" or layout.corners[0][1] <= _LOWEST_ROOT):
                return Drawing(view, layout)
    return Drawing(view, graphviz.layout(view, sideways=True))  # the last view is the smallest there is


def _ranks(view: View) -> list[int]:
    """Near to what Graphviz will choose: by the longest chain to each box, then lower where that shortens arrows."""
    following: list[list[int]] = [[] for _ in view.boxes]
    for arrow in view.arrows:
        if arrow.kind != "back":
            following[arrow.tail].append(arrow.head)
    order = [box for component in reversed(components(following)) for box in sorted(component)]
    ranks, incoming, done = [0] * len(order), [0] * len(order), set()
    for tail in order:
        done.add(tail)
        following[tail] = [head for head in following[tail] if head not in done]
        for head in following[tail]:
            ranks[head] = max(ranks[head], ranks[tail] + 1)
            incoming[head] += 1
    for box in reversed(order):
        if len(following[box]) > incoming[box]:
            ranks[box] = min([ranks[head] for head in following[box]]) - 1
    return ranks


def _least_size(view: View, ranks: list[int], sideways: bool) -> tuple[int, int]:
    """The width and height if every rank were packed tight."""
    across, along = [0] * (max(ranks) + 1), [0] * (max(ranks) + 1)
    for rank, box in zip(ranks, view.boxes, strict=True):
        across[rank] += (box.height if sideways else box.width) + BOX_GAP[sideways]
        along[rank] = max(along[rank], box.width if sideways else box.height)
    for arrow in view.arrows:  # one that passes a rank takes a place in it
        for rank in range(ranks[arrow.tail] + 1, ranks[arrow.head]):
            across[rank] += BOX_GAP[sideways] + 1
    size = max(across) - BOX_GAP[sideways], sum(along) + RANK_GAP[sideways] * (len(along) - 1)
    return (size[1], size[0]) if sideways else size
