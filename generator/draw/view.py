"""A picture before layout: boxes with their sizes, and arrows.

Boxes are sized here, for a monospace font, so that layout never depends on the fonts installed.
"""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import Literal, NamedTuple

from msgspec import Struct

from generator.analyse.indexed import IndexedGraph

CHAR_WIDTH = 7.25  # of any common monospace font at 12 px
LINE_HEIGHT = 18
PAD_X = 9
PAD_Y = 4
COLUMN_GAP = 16
_LONGEST_LABEL = 52
_TALLEST_COLUMN = 14
# Many pictures differ only in their root's name. With few widths for the root, they share a layout.
_ROOT_WIDTH_STEP = 112

BoxKind = Literal["root", "file", "external", "list", "fold", "directory"]
ArrowKind = Literal["", "likely", "conditional", "breaks", "back", "added", "removed"]


class Cell(Struct, frozen=True, array_like=True, cache_hash=True, gc=False):
    """A line of a box. `subject` is the id of its file or directory. marks.py makes the `marker`."""

    text: str
    subject: str = ""
    marker: str = ""


class Part(NamedTuple):
    """Tells scripts which files a box of the architecture stands for. None sets no bound."""

    directory: str | None
    shallow: bool
    component: str | None


class Box(Struct, frozen=True, array_like=True, gc=False):
    """`members` are the files that a fold stands for without naming them."""

    kind: BoxKind
    cells: tuple[Cell, ...]
    direct: bool
    members: tuple[str, ...]
    columns: tuple[int, ...]
    width: int
    height: int
    part: Part | None = None

    @property
    def rows(self) -> int:
        return (self.height - 2 * PAD_Y) // LINE_HEIGHT


class Target(Struct, frozen=True, array_like=True, cache_hash=True, gc=False):
    """Where a cell leads. `key` names the file to scripts."""

    href: str | None
    tooltip: str
    key: str = ""


Targets = Callable[[str], Target]


class Arrow(NamedTuple):
    """From the box nearer the root to the one further away. One with a `subject` is a link."""

    tail: int
    head: int
    kind: ArrowKind = ""
    includes: int = 0
    subject: str = ""


@dataclass
class View:
    """If `reversed`, each arrow's head includes its tail. The `caption` is one sentence on what is left out."""

    title: str
    boxes: list[Box]
    arrows: list[Arrow]
    reversed: bool = False
    caption: str = ""

    def ends(self, arrow: Arrow) -> tuple[int, int]:
        """The includer's box, and the included file's."""
        return (arrow.head, arrow.tail) if self.reversed else (arrow.tail, arrow.head)

    def subjects(self) -> list[str]:
        named = [cell.subject for box in self.boxes for cell in box.cells if cell.subject]
        named += [arrow.subject for arrow in self.arrows if arrow.subject]
        return named + [member for box in self.boxes for member in box.members]


@lru_cache(maxsize=20_000)
def make_box(kind: BoxKind, cells: tuple[Cell, ...], direct: bool = False, members: tuple[str, ...] = ()) -> Box:
    if len(cells) == 1:
        width = text_width(cells[0].text + cells[0].marker)
        if kind == "root":
            width += -width % _ROOT_WIDTH_STEP
        return Box(kind, cells, direct, members, (width,), width + 2 * PAD_X, LINE_HEIGHT + 2 * PAD_Y)
    rows = ceil(len(cells) / min(ceil(len(cells) / _TALLEST_COLUMN), 3))
    widths = [text_width(cell.text + cell.marker) for cell in cells]
    columns = tuple(max(widths[start : start + rows]) for start in range(0, len(cells), rows))
    width = sum(columns) + COLUMN_GAP * (len(columns) - 1) + 2 * PAD_X
    return Box(kind, cells, direct, members, columns, width, rows * LINE_HEIGHT + 2 * PAD_Y)


@lru_cache(maxsize=20_000)
def file_cell(indexed: IndexedGraph, node: int, marker: str = "") -> Cell:
    return Cell(shortened(indexed.labels[node]), indexed.files[node].id, marker)


def root_box(indexed: IndexedGraph, node: int) -> Box:
    return make_box("root", (file_cell(indexed, node),))


def shortened(label: str) -> str:
    if len(label) <= _LONGEST_LABEL:
        return label
    return f"{label[: _LONGEST_LABEL // 2 - 1]}…{label[-(_LONGEST_LABEL // 2) :]}"


@lru_cache(maxsize=65536)
def text_width(text: str) -> int:
    if text.isascii():
        return ceil(len(text) * CHAR_WIDTH)
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return ceil((len(text) + 0.7 * wide) * CHAR_WIDTH)
