"""Asks Graphviz where the boxes and arrows of a view go."""

import os
import pickle
import re
import subprocess
import sys
import tempfile
import weakref
from collections import defaultdict
from contextlib import suppress
from math import inf
from typing import IO, Any, NamedTuple

from generator.draw import dot_process
from generator.draw.dot import ARROWHEAD, POINTS_PER_INCH, to_dot
from generator.draw.view import View
from generator.problems import UserError

MARGIN = 6
TIME_LIMIT = 60
_LAYOUTS_KEPT = 1000
_OWN_MESSAGE = re.compile(r"(?:Error|Warning|.*[Aa]ssertion|\w+Error)\b.*")


class Layout(NamedTuple):
    """In px from the top left. Each box has a corner; each arrow has an SVG path, and the points of its head."""

    width: int
    height: int
    sideways: bool
    corners: list[tuple[int, int]]
    paths: list[str]
    heads: list[str]


class Graphviz:
    """Runs in a process of its own, so that we can read its messages, limit its time, and outlive its crash."""

    def __init__(self) -> None:
        # By process id, because a forked worker must not share its parent's pipes.
        self._running: dict[int, tuple[subprocess.Popen[bytes], IO[bytes]]] = {}
        self._layouts: dict[object, Layout | bytes] = {}
        weakref.finalize(self, _stop, self._running)

    def __reduce__(self) -> tuple[Any, ...]:
        return Graphviz, ()

    def layout(self, view: View, sideways: bool) -> Layout:
        found = self.layout_within(view, sideways, inf, inf)
        assert found
        return found

    def layout_within(self, view: View, sideways: bool, width: float, height: float) -> Layout | None:
        """Many pictures have one shape, and are laid out once. Only an answer that fits is worth reading."""
        boxes = tuple([(box.kind, box.direct, box.width, box.height) for box in view.boxes])
        shape = boxes, tuple([arrow[:4] for arrow in view.arrows]), view.reversed, sideways
        if (found := self._layouts.get(shape)) is None:
            if len(self._layouts) >= _LAYOUTS_KEPT:
                del self._layouts[next(iter(self._layouts))]
            found = self._layouts[shape] = self.render(to_dot(view, None, sideways), "plain", view.title)
        size = _size(found) if isinstance(found, bytes) else found
        if size[0] > width or size[1] > height:
            return None
        if isinstance(found, bytes):
            found = self._layouts[shape] = _read_plain(found, view, sideways)
        return found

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
    if "Timeout (" in said:
        return f"it took more than {TIME_LIMIT} s. Ask for less with --depth, or for -T dot."
    messages = [line for line in said.splitlines() if _OWN_MESSAGE.match(line)]
    return " ".join(messages[-3:]) or f"it ended with status {status}"


def _size(plain: bytes) -> tuple[int, int]:
    width, height = (round(float(size) * POINTS_PER_INCH) + 2 * MARGIN for size in plain.split(None, 4)[2:4])
    return width, height


def _read_plain(plain: bytes, view: View, sideways: bool) -> Layout:
    """Graphviz counts inches upwards from the bottom."""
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
    splines = defaultdict(list)
    for row in rows[len(view.boxes) : -1]:
        splines[int(row[1]), int(row[2])].append(points(row[4 : 4 + 2 * int(row[3])]))
    paths, heads = [], []
    for tail, head in map(view.ends, view.arrows):
        # Graphviz now and then finds no route, and leaves the edge out. A straight line still tells the truth.
        spline = splines[tail, head].pop(0) if splines[tail, head] else centres[tail] * 2 + centres[head] * 2
        paths.append(("M%d %dC%d" + " %d" * (len(spline) - 3)) % tuple(spline))
        heads.append(_head(spline))
    return Layout(*_size(plain), sideways, corners, paths, heads)


def _head(spline: list[int]) -> str:
    """Graphviz ends a spline where the head begins."""
    base = complex(*spline[-2:])
    heading = base - complex(*spline[-4:-2]) or base - complex(*spline[-6:-4]) or 1j
    step = heading / abs(heading) * ARROWHEAD
    tip, left, right = base + step, base + step * 0.42j, base - step * 0.42j
    return f"{tip.real:.1f},{tip.imag:.1f} {left.real:.1f},{left.imag:.1f} {right.real:.1f},{right.imag:.1f}"
