"""Chooses the fullest view, and the orientation, that fits a frame at full size."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from generator.draw.layout import Layout, lay_out, layout_of, least_size, shape_of
from generator.draw.view import View

# More than this can fit a screen, but cannot be read at a glance.
MOST_BOXES = 46
MOST_ARROWS = 70
MOST_CELLS = 110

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


def fit_each(views: Iterable[View], frames: Iterable[Frame]) -> Iterator[Drawing]:
    """`frames` get ever smaller, so a view that one has passed over need not be made or tried for the next."""
    left = iter(views)
    for frame in frames:
        yield (drawing := fit(left, frame))
        left = chain([drawing.view], left)


def fit(views: Iterable[View], frame: Frame) -> Drawing:
    """Layout is the costly step, so a view is laid out only if an estimate says that it may fit."""
    for view in views:
        if len(view.boxes) > MOST_BOXES or len(view.arrows) > MOST_ARROWS:
            continue
        upright = shape_of(view)
        for shape in (upright, upright.turned()):
            width, height = least_size(shape)
            if width > frame.width or height > (_TALLEST_SIDEWAYS if shape.sideways else frame.height):
                continue
            layout = lay_out(shape)
            root_in_view = view.boxes[0].kind != "root" or layout.corners[0][1] <= _LOWEST_ROOT
            if layout.width <= frame.width and layout.height <= frame.height and root_in_view:
                return Drawing(view, layout)
    return Drawing(view, layout_of(view, sideways=True))  # the last view is the smallest there is
