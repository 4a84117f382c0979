"""Asks Graphviz where the boxes and arrows of a view go, and chooses the fullest view that fits a frame."""

import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from math import inf
from typing import IO, Any, NamedTuple

import msgspec

from generator.draw import dot_process
from generator.draw.dot import ARROWHEAD, BOX_GAP, POINTS_PER_INCH, RANK_GAP, DotWriter
from generator.draw.view import View
from generator.model.digraph import strongly_connected_components
from generator.output.cache import Memo, digest
from generator.problems import UserError

MARGIN = 6
TIME_LIMIT = 60
_OWN_MESSAGE = re.compile(r"(?:Error|Warning|.*[Aa]ssertion|\w+Error)\b.*")

# More than this can fit a screen, but cannot be read at a glance.
MOST_BOXES = 50
MOST_ARROWS = 70
MOST_CELLS = 110

# Sideways, the root is half-way down; this keeps it on a page's first screen.
_TALLEST_SIDEWAYS = 900
_LOWEST_ROOT = 450
# A view whose estimate takes more of the width than this seldom fits top-down, so it is tried sideways first.
_CLOSE = 0.85


class Layout(NamedTuple):
    """Where the boxes and arrows of a view go.

    In px from the top left. Each box has a corner; each arrow has an SVG path, the points of its head, and the corner
    of its label if it has one.
    """

    width: int
    height: int
    sideways: bool
    corners: list[tuple[int, int]]
    paths: list[str]
    heads: list[str]
    labels: dict[int, tuple[int, int]]

    def fits(self, width: float, height: float) -> bool:
        return self.width <= width and self.height <= height


class Graphviz:
    """Graphviz, in a process of its own, so that we can read its messages, limit its time, and outlive its crash."""

    def __init__(self, memo: Memo | None = None) -> None:
        # By process id, because a forked worker must not share its parent's pipes.
        self._running: dict[int, tuple[subprocess.Popen[bytes], IO[bytes]]] = {}
        self._memo, self._dot = memo or Memo(), DotWriter()
        self._decode = msgspec.msgpack.Decoder(Layout).decode
        weakref.finalize(self, _stop, self._running)

    def __reduce__(self) -> tuple[Any, ...]:
        return Graphviz, (self._memo,)

    def layout(self, view: View, *, sideways: bool) -> Layout:
        found = self.layout_within(view, inf, inf, sideways=sideways)
        assert found
        return found

    def layout_within(self, view: View, width: float, height: float, *, sideways: bool) -> Layout | None:
        """The layout of a view, or None if it is larger than this. Pictures of one shape are laid out once."""
        boxes = tuple([(box.kind, box.direct, box.width, box.height) for box in view.boxes])
        labels = [arrow.label_size for arrow in view.arrows] if view.diagram else []
        shape = boxes, tuple([arrow[:4] for arrow in view.arrows]), labels, view.reversed, sideways
        key = digest(shape)
        known = self._memo.get(key)
        layout = self._decode(known) if known else None
        # Of a layout that did not fit last time, only the size was kept.
        if not layout or (not layout.corners and layout.fits(width, height)):
            plain = self.render(self._dot.for_layout(view, sideways=sideways), "plain", view.title)
            layout = Layout(*_size(plain), sideways, corners=[], paths=[], heads=[], labels={})
            if layout.fits(width, height):
                layout = _read_plain(plain, view, sideways=sideways)
            self._memo.put(key, msgspec.msgpack.encode(layout))
        return layout if layout.fits(width, height) else None

    def render(self, dot: str, form: str, title: str) -> bytes:
        if os.getpid() not in self._running:
            messages = tempfile.TemporaryFile()  # noqa: SIM115
            command, pipe = [sys.executable, "-P", dot_process.__file__], subprocess.PIPE
            self._running[os.getpid()] = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=messages), messages
        process, log = self._running[os.getpid()]
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps((dot.encode(), form.encode(), TIME_LIMIT)))
            process.stdin.flush()
            output: bytes = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            status = process.wait()
            log.seek(0)
            said = log.read().decode(errors="replace")
            _stop(self._running)
            raise UserError(f'Graphviz could not draw "{title}": {_cause(said, status)}') from error
        return output


def _stop(running: dict[int, tuple[subprocess.Popen[bytes], IO[bytes]]]) -> None:
    if found := running.pop(os.getpid(), None):
        process, log = found
        with suppress(OSError), log, process:
            process.kill()


def _cause(said: str, status: int) -> str:
    if "Timeout (" in said or (sys.platform != "win32" and status == -signal.SIGALRM):
        return f"it took more than {TIME_LIMIT} s. Ask for less with --depth, or for -T dot."
    messages = [line for line in said.splitlines() if _OWN_MESSAGE.match(line)]
    return " ".join(messages[-3:]) or f"it ended with status {status}"


def _size(plain: bytes) -> tuple[int, int]:
    width, height = (round(float(size) * POINTS_PER_INCH) + 2 * MARGIN for size in plain.split(None, 4)[2:4])
    return width, height


def _read_plain(plain: bytes, view: View, *, sideways: bool) -> Layout:
    """Reads Graphviz's plain format, which counts inches upwards from the bottom."""
    graph, *rows = map(bytes.split, plain.splitlines())
    left, bottom = MARGIN + 0.5, float(graph[3]) * POINTS_PER_INCH + MARGIN + 0.5

    def points(numbers: list[bytes]) -> list[int]:
        """x and y in turn."""
        found: list[int] = []
        for x, y in zip(numbers[::2], numbers[1::2], strict=True):
            found += int(left + float(x) * POINTS_PER_INCH), int(bottom - float(y) * POINTS_PER_INCH)
        return found

    centres = [points(row[2:4]) for row in rows[: len(view.boxes)]]
    corners = [(x - box.width // 2, y - box.height // 2) for (x, y), box in zip(centres, view.boxes, strict=True)]
    routes = defaultdict(list)
    for row in rows[len(view.boxes) : -1]:
        routes[int(row[1]), int(row[2])].append(row)
    paths, heads, labels = [], [], {}
    for number, arrow in enumerate(view.arrows):
        tail, head = view.ends(arrow)
        # Graphviz now and then finds no route, and leaves the edge out. A straight line still tells the truth.
        row = routes[tail, head].pop(0) if routes[tail, head] else []
        if row:
            point_count = int(row[3])
            spline = points(row[4 : 4 + 2 * point_count])
        else:
            spline = [*centres[tail], *centres[tail], *centres[head], *centres[head]]
        paths.append(("M%d %dC%d" + " %d" * (len(spline) - 3)) % tuple(spline))
        heads.append(_head(spline) if arrow.is_directed else "")
        if arrow.label:
            x, y = points(row[-4:-2]) if row else ((spline[0] + spline[-2]) // 2, (spline[1] + spline[-1]) // 2)
            labels[number] = x - arrow.label_size[0] // 2, y - arrow.label_size[1] // 2
    return Layout(*_size(plain), sideways, corners, paths, heads, labels)


def _head(spline: list[int]) -> str:
    """The points of an arrow's head. Graphviz ends a spline where that begins."""
    base = complex(*spline[-2:])
    heading = base - complex(*spline[-4:-2]) or base - complex(*spline[-6:-4]) or 1j
    step = heading / abs(heading) * ARROWHEAD
    tip, left, right = base + step, base + step * 0.42j, base - step * 0.42j
    return f"{tip.real:.1f},{tip.imag:.1f} {left.real:.1f},{left.imag:.1f} {right.real:.1f},{right.imag:.1f}"


class Frame(NamedTuple):
    width: int
    height: int


# What is left of a 1,440 px window beside the page's margins and a scroll bar.
PAGE_FRAME = Frame(1340, 1400)


class Drawing(NamedTuple):
    view: View
    layout: Layout


def fit_each(views: Iterable[View], frames: Iterable[Frame], graphviz: Graphviz) -> Iterator[Drawing]:
    """The fullest view that fits each frame.

    `frames` get ever smaller, so a view that one has passed over need not be made or tried for the next.
    """
    left = iter(views)
    for frame in frames:
        drawing = fit(left, frame, graphviz)
        yield drawing
        left = chain([drawing.view], left)


def fit(views: Iterable[View], frame: Frame, graphviz: Graphviz) -> Drawing:
    """The first view that fits a frame.

    Layout is the costly step, so a view is laid out only if an estimate says that it may fit.
    """
    for view in views:
        if len(view.boxes) > MOST_BOXES or len(view.arrows) > MOST_ARROWS:
            continue
        ranks = _ranks(view)
        sizes = {sideways: _least_size(view, ranks, sideways=sideways) for sideways in (False, True)}
        top_down_width = sizes[False][0]
        for sideways in (True, False) if top_down_width > _CLOSE * frame.width else (False, True):
            width, height = sizes[sideways]
            if width > frame.width or height > (_TALLEST_SIDEWAYS if sideways else frame.height):
                continue
            layout = graphviz.layout_within(view, frame.width, frame.height, sideways=sideways)
            if layout and (view.boxes[0].kind != "root" or layout.corners[0][1] <= _LOWEST_ROOT):
                return Drawing(view, layout)
    return Drawing(view, graphviz.layout(view, sideways=True))  # the last view is the smallest there is


def fit_width(views: Iterable[View], width: int, graphviz: Graphviz, *, rather_sideways: bool) -> Drawing:
    """The first view that is narrow enough either way round, however tall. Failing that, the last, at its narrowest."""
    for view in views:
        ranks = _ranks(view)
        least = {sideways: _least_size(view, ranks, sideways=sideways)[0] for sideways in (False, True)}
        for sideways in (True, False) if rather_sideways or least[False] > _CLOSE * width else (False, True):
            if least[sideways] <= width and (layout := graphviz.layout_within(view, width, inf, sideways=sideways)):
                return Drawing(view, layout)
    return Drawing(view, graphviz.layout(view, sideways=least[True] <= least[False]))


def _ranks(view: View) -> list[int]:
    """An estimate of each box's rank: by the longest chain to it, then lower where that shortens arrows."""
    following: list[list[int]] = [[] for _ in view.boxes]
    for arrow in view.arrows:
        if arrow.kind != "back":
            following[arrow.tail].append(arrow.head)
    order = [box for component in reversed(strongly_connected_components(following)) for box in sorted(component)]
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


def _least_size(view: View, ranks: list[int], *, sideways: bool) -> tuple[int, int]:
    """The width and height if every rank were packed tight."""
    across, along = [0] * (max(ranks) + 1), [0] * (max(ranks) + 1)
    for rank, box in zip(ranks, view.boxes, strict=True):
        across[rank] += (box.height if sideways else box.width) + BOX_GAP[sideways]
        along[rank] = max(along[rank], box.width if sideways else box.height)
    for arrow in view.arrows:  # one that passes a rank takes a place in it
        for rank in range(ranks[arrow.tail] + 1, ranks[arrow.head]):
            across[rank] += BOX_GAP[sideways] + 1
    # Labels take a rank of their own, half-way along their arrows.
    labels_across, labels_along = [0] * len(across), [0] * len(across)
    for arrow in view.arrows if view.diagram else ():
        if arrow.label and arrow.tail != arrow.head:
            rank = (ranks[arrow.tail] + ranks[arrow.head] - 1) // 2
            length, breadth = arrow.label_size if sideways else arrow.label_size[::-1]
            labels_across[rank] += breadth + BOX_GAP[sideways]
            labels_along[rank] = max(labels_along[rank], length)
    size = (
        max(across + labels_across) - BOX_GAP[sideways],
        sum(along + labels_along) + RANK_GAP[sideways] * (len(along) - 1),
    )
    return (size[1], size[0]) if sideways else size
