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
        self._layouts: dict[object, Layout] = {}
        weakref.finalize(self, _stop, self._running)

    def __reduce__(self) -> tuple[Any, ...]:
        return Graphviz, ()

    def layout(self, view: View, sideways: bool) -> Layout:
        """Many pictures have one shape, and are laid out once."""
        boxes = tuple([(box.kind, box.direct, box.width, box.height) for box in view.boxes])
        shape = boxes, tuple([arrow[:4] for arrow in view.arrows]), view.reversed, sideways
        if shape not in self._layouts:
            if len(self._layouts) >= _LAYOUTS_KEPT:
                del self._layouts[next(iter(self._layouts))]
            plain = self.render(to_dot(view, None, sideways), "plain", view.title)
            self._layouts[shape] = _read_plain(plain.decode(), view, sideways)
        return self._layouts[shape]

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


def _read_plain(plain: str, view: View, sideways: bool) -> Layout:
    """Graphviz counts inches upwards from the bottom."""
    graph, *rows = map(str.split, plain.splitlines())
    width, height = (float(size) * POINTS_PER_INCH for size in graph[2:4])

    def points(numbers: list[str]) -> list[complex]:
        return [
            complex(MARGIN + float(x) * POINTS_PER_INCH, MARGIN + height - float(y) * POINTS_PER_INCH)
            for x, y in zip(numbers[::2], numbers[1::2], strict=True)
        ]

    centres = points([number for row in rows[: len(view.boxes)] for number in row[2:4]])
    corners = [
        (round(centre.real - box.width / 2), round(centre.imag - box.height / 2))
        for centre, box in zip(centres, view.boxes, strict=True)
    ]
    splines = defaultdict(list)
    for _, tail, head, count, *numbers in rows[len(view.boxes) : -1]:
        splines[int(tail), int(head)].append(points(numbers[: 2 * int(count)]))
    paths, heads = [], []
    for ends in map(view.ends, view.arrows):
        # Graphviz now and then finds no route, and leaves the edge out. A straight line still tells the truth.
        start, end = (centres[box] for box in ends)
        spline = splines[ends].pop(0) if splines[ends] else [start, start, end, end]
        paths.append(f"M{_coordinates(spline[:1])}C{_coordinates(spline[1:])}")
        heads.append(_head(spline))
    return Layout(round(width) + 2 * MARGIN, round(height) + 2 * MARGIN, sideways, corners, paths, heads)


def _coordinates(points: list[complex]) -> str:
    return " ".join([f"{round(point.real)} {round(point.imag)}" for point in points])


def _head(spline: list[complex]) -> str:
    """Graphviz ends a spline where the head begins."""
    base = spline[-1]
    heading = next((base - point for point in reversed(spline) if abs(base - point) > 0.5), 1j)
    step = heading / abs(heading) * ARROWHEAD
    base = complex(round(base.real), round(base.imag))
    return " ".join(
        [f"{point.real:.1f},{point.imag:.1f}" for point in (base + step, base + step * 0.42j, base - step * 0.42j)]
    )
