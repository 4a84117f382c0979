"""A picture before layout: boxes with their sizes, arrows, marks, and the key that explains them.

Boxes are sized here, for a monospace font, so that layout never depends on the fonts installed.
"""

import textwrap
import unicodedata
from collections.abc import Callable, Collection, Container
from dataclasses import dataclass
from math import ceil
from typing import Literal, NamedTuple

from msgspec import Struct

from generator.analysis.indexed import IndexedGraph, Traversal
from generator.model.bitset import bit_set
from generator.model.diagram import RelationKind
from generator.model.digraph import Node, NodeSet

CHAR_WIDTH = 7.25  # of any common monospace font at 12 px
LINE_HEIGHT = 18
PAD_X = 9
PAD_Y = 4
COLUMN_GAP = 16
LABEL_LINE_HEIGHT = 15
LABEL_PAD = 4
_LONGEST_LABEL = 52
_TALLEST_COLUMN = 14
_MOST_COLUMNS = 3
# Many pictures differ only in their root's name. With few widths for the root, they share a layout.
_ROOT_WIDTH_STEP = 112

BoxKind = Literal["root", "file", "external", "list", "fold", "directory", "grouped", "undocumented"]
ArrowKind = Literal["", "likely", "conditional", "breaks", "back", "added", "removed"] | RelationKind

DOUBT = " ?"
CUT = " …"
_MARKS = {"+": "beyond", "?": "doubt", "…": "cut"}

_KEYS = {
    "direct": "Thick border: included directly, with or without an arrow.",
    "likely": "Dashed: likely, and not proved.",
    "conditional": "Dotted: under an #if that was not followed.",
    "breaks": "Orange: see the list below.",
    "back": "Orange: runs against the layers, and closes a loop of parts. That need not be an include cycle.",
    "added": "Green: added.",
    "removed": "Red and dotted: removed.",
    "fold": "Grey box: many files; an arrow concerns at least one.",
    "beyond": "+N: leads to N files that are left out.",
    "doubt": "?: may lead further, under an #if or unseen.",
    "grouped": "Dashed box: our grouping of files by their names, not a folder.",
    "star": "dir/*: only the files directly in that directory.",
}
_DIAGRAM_KEYS = {
    "public": "Solid: public base.",
    "protected": "Long dashes: protected base.",
    "private": "Dash and dot: private base.",
    "usage": "Dashed: used by the members named.",
    "template": "Dotted: its template, or a constraint on the parameter named.",
    "subgroup": "Solid: is a subgroup.",
    "shared-class": "Dashed: both have the classes named.",
    "shared-namespace": "Long dashes: both have the namespaces named.",
    "shared-file": "Dotted: both have the files named.",
    "shared-member": "Dash and dot: both have the members named.",
    "shared-page": "Dash and two dots: both have the pages named.",
    "shared-directory": "Pairs of dots: both have the directories named.",
    "undocumented": "Dashed box: not documented in this site.",
    "cut": "…: has more than Doxygen drew.",
}


class Cell(Struct, frozen=True, array_like=True, cache_hash=True, gc=False):
    """A line of a box. `subject` is the id of its file or directory."""

    text: str
    subject: str = ""
    marker: str = ""


class PartSelector(NamedTuple):
    """Tells scripts which files a box of the architecture stands for. None sets no bound."""

    directory: str | None
    shallow: bool
    component: str | None


class Box(Struct, frozen=True, array_like=True, gc=False):
    """A box of a picture, with its size.

    `members` are the files that a fold, or a group of our own making, stands for without naming them.
    """

    kind: BoxKind
    cells: tuple[Cell, ...]
    direct: bool
    members: tuple[str, ...]
    columns: tuple[int, ...]
    width: int
    height: int
    part: PartSelector | None = None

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
    """An arrow, from the box nearer the root to the one further away. One with a `subject` is a link. `label` has
    lines.
    """

    tail: int
    head: int
    kind: ArrowKind = ""
    includes: int = 0
    subject: str = ""
    label: tuple[str, ...] = ()

    @property
    def is_directed(self) -> bool:
        return not self.kind.startswith("shared")

    @property
    def label_size(self) -> tuple[int, int]:
        if not self.label:
            return 0, 0
        return max(map(text_width, self.label)) + 2 * LABEL_PAD, len(self.label) * LABEL_LINE_HEIGHT + LABEL_PAD


@dataclass
class View:
    """A picture before layout.

    If `reversed`, each arrow's head includes its tail. The `caption` is one sentence on what is left out.

    A view that shows no includes names its kind of `diagram`.
    """

    title: str
    boxes: list[Box]
    arrows: list[Arrow]
    reversed: bool = False
    caption: str = ""
    diagram: str = ""

    def ends(self, arrow: Arrow) -> tuple[int, int]:
        """The includer's box, and the included file's."""
        return (arrow.head, arrow.tail) if self.reversed else (arrow.tail, arrow.head)

    def subjects(self) -> list[str]:
        named = [cell.subject for box in self.boxes for cell in box.cells if cell.subject]
        named += [arrow.subject for arrow in self.arrows if arrow.subject]
        return named + [member for box in self.boxes for member in box.members]


def make_box(kind: BoxKind, cells: tuple[Cell, ...], members: tuple[str, ...] = (), *, direct: bool = False) -> Box:
    """A box of the size that its cells need. A long list gets several columns."""
    rows = len(cells)
    if kind == "list":
        column_count = min(ceil(len(cells) / _TALLEST_COLUMN), _MOST_COLUMNS)
        rows = ceil(len(cells) / column_count)
    widths = [text_width(cell.text + cell.marker) for cell in cells]
    columns = tuple([max(widths[start : start + rows]) for start in range(0, len(cells), rows)])
    if kind == "root" and len(cells) == 1:
        columns = (ceil(columns[0] / _ROOT_WIDTH_STEP) * _ROOT_WIDTH_STEP,)
    width = sum(columns) + COLUMN_GAP * (len(columns) - 1) + 2 * PAD_X
    height = rows * LINE_HEIGHT + 2 * PAD_Y
    return Box(kind, cells, direct=direct, members=members, columns=columns, width=width, height=height)


def file_cell(indexed: IndexedGraph, node: Node, marker: str = "") -> Cell:
    return Cell(shortened(indexed.labels[node]), indexed.files[node].id, marker)


def root_box(indexed: IndexedGraph, node: Node) -> Box:
    return make_box("root", (file_cell(indexed, node),))


def shortened(label: str) -> str:
    if len(label) <= _LONGEST_LABEL:
        return label
    return f"{label[: _LONGEST_LABEL // 2 - 1]}…{label[-(_LONGEST_LABEL // 2) :]}"


def text_width(text: str) -> int:
    if text.isascii():
        return ceil(len(text) * CHAR_WIDTH)
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return ceil((len(text) + 0.7 * wide) * CHAR_WIDTH)


def mark(traversal: Traversal, nodes: Collection[Node], left_out: NodeSet, heads: Container[Node] = ()) -> str:
    """The mark after a name or in a box, such as "+12" for the files `left_out` that it reaches. `heads` are the files
    that its arrows lead to. If those lead on to all of them, the count is left to the boxes there.
    """
    reach = traversal.reach
    if left_out:
        for node in nodes:
            for head in traversal.transitive_reduction[node]:
                if head not in heads and reach[head] & left_out:
                    return f" +{(traversal.reach_of(nodes) & left_out).bit_count():,}"
    return DOUBT if not heads and not traversal.open_ended.isdisjoint(nodes) else ""


def end_mark(traversal: Traversal, nodes: Collection[Node], shown: NodeSet) -> str:
    """The mark for a box with no arrow out, where only some includes among the files `shown` are drawn."""
    has_more = traversal.reach_of(nodes) & ~shown
    return mark(traversal, nodes, ~shown if has_more else ~bit_set(nodes))


def legend(view: View) -> dict[str, str]:
    """Explains each mark that the picture has, and no other."""
    present: set[str] = {arrow.kind for arrow in view.arrows}
    from_root = {arrow.head for arrow in view.arrows if not arrow.tail}
    for number, box in enumerate(view.boxes):
        present.add(box.kind)
        if box.direct and number and number not in from_root:
            present.add("direct")
        if box.part and box.part.shallow:
            present.add("star")
        present.update([_MARKS[sign] for cell in box.cells for sign in cell.marker if sign in _MARKS])
    keys = {kind: text for kind, text in (_DIAGRAM_KEYS if view.diagram else _KEYS).items() if kind in present}
    if view.reversed and "direct" in keys:
        keys["direct"] = "Thick border: includes it directly, with or without an arrow."
    return keys


def sentences(view: View) -> tuple[str, ...]:
    """The words under a picture. An export carries them, as it has no page around it."""
    return view.caption, *legend(view).values()


def wrapped(texts: tuple[str, ...], columns: int = 72) -> list[str]:
    return [line for text in texts for line in textwrap.wrap(text, columns)]
