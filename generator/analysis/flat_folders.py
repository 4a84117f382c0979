"""Gives parts to a folder that has many files and no subfolders to sort them.

A header and the source of the same name are one *unit*. Units are grouped by their names alone: grouping them by what
they include gave meaningless names, and loops that the code does not have.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from generator.analysis.indexed import IndexedGraph
from generator.analysis.levels import Aside, FileSet, PartKind
from generator.analysis.name_groups import name_groups
from generator.analysis.own_code import origins
from generator.model.digraph import Node

# A unit is widely used if this share of the others include it. Its arrows would cover the picture.
_WIDE_SHARE = 0.2
_FEWEST_WIDE_USERS = 8
_MOST_WIDELY_USED = 8
# One that itself includes more units than this is no utility but the heart of the code, and is drawn all the same.
_MOST_USED_BY_A_UTILITY = 8
# The groups leave this share of the boxes to the busiest single units.
_SHARE_OF_SINGLE_UNITS = 0.35


def divide_flat_folder(indexed: IndexedGraph, folder: FileSet, boxes: int) -> list[FileSet]:
    """At most `boxes` parts to draw, and further ones to list. Each file of `folder` is in one of them."""
    own = origins(indexed).own
    # In a folder of tests, the tests are the subject.
    tests = set() if own.isdisjoint(folder.files) else set(folder.files) - own
    units = _Units(indexed, (node for node in folder.files if node not in tests))
    widely_used = units.widely_used()
    drawn = units.to_draw(folder.path, widely_used, boxes)
    if not units.are_mostly_linked(drawn.values()):  # then the widely used units are all the structure that there is
        widely_used = []
        drawn = units.to_draw(folder.path, widely_used, boxes)

    def part(kind: PartKind, name: str, files: Iterable[Node], aside: Aside | None = None) -> FileSet:
        return FileSet(kind, posixpath.join(folder.path, name), folder.path, tuple(sorted(files)), aside=aside)

    parts = [part(PartKind.NAME_GROUP, pattern, units.files_of(stems)) for pattern, stems in drawn.items()]
    for stem in widely_used:
        parts.append(part(PartKind.NAME_GROUP, units.pattern_of(stem), units.files[stem], Aside.WIDELY_USED))
    if others := set(folder.files).difference(tests, *(one.files for one in parts)):
        parts.append(part(PartKind.REMAINDER, "(other files)", others, Aside.LITTLE_USED))
    if tests:
        parts.append(part(PartKind.REMAINDER, "(tests)", tests, Aside.TESTS))
    return parts


class _Units:
    """The units of a folder, by their stems, and the includes between them."""

    def __init__(self, indexed: IndexedGraph, files: Iterable[Node]) -> None:
        self._indexed = indexed
        self._stem_of = {node: _stem(indexed.files[node].name) for node in files}
        self.files: dict[str, list[Node]] = defaultdict(list)
        self._uses: dict[str, set[str]] = defaultdict(set)
        self._users: dict[str, set[str]] = defaultdict(set)
        for node, stem in self._stem_of.items():
            self.files[stem].append(node)
            for other in indexed.down.next[node]:
                used = self._stem_of.get(other, stem)
                if used != stem:
                    self._uses[stem].add(used)
                    self._users[used].add(stem)

    def files_of(self, stems: Iterable[str]) -> list[Node]:
        return [node for stem in stems for node in self.files[stem]]

    def pattern_of(self, stem: str) -> str:
        first, *others = self.files[stem]
        return f"{stem}.*" if others else self._indexed.files[first].name

    def widely_used(self) -> list[str]:
        """The units that so many others include that they are listed and not drawn, the most used first."""
        fewest = max(_WIDE_SHARE * (len(self.files) - 1), _FEWEST_WIDE_USERS)
        found = [stem for stem in self.files if len(self._users[stem]) >= fewest]
        found = [stem for stem in found if len(self._uses[stem]) <= _MOST_USED_BY_A_UTILITY]
        found.sort(key=lambda stem: (-len(self._users[stem]), stem))
        return found[:_MOST_WIDELY_USED]

    def to_draw(self, path: str, widely_used: list[str], boxes: int) -> dict[str, list[str]]:
        """The stems of each box, by its pattern: first the groups, then the busiest units that are in none."""
        sizes = {stem: len(files) for stem, files in self.files.items() if stem not in widely_used}
        says_nothing = [self._indexed.graph.project or "", *path.split("/")]
        groups = name_groups(sizes, says_nothing, most=boxes - int(_SHARE_OF_SINGLE_UNITS * boxes))
        drawn = dict(groups)
        grouped = {stem for group in groups for stem in group.stems}
        singles = sorted(sizes.keys() - grouped, key=lambda stem: (-self._traffic(stem), stem))
        for stem in singles[: boxes - len(groups)]:
            drawn[self.pattern_of(stem)] = [stem]
        return drawn

    def _traffic(self, stem: str) -> int:
        """How central a unit is: the more it is used, from any folder, and the more it uses."""
        includers = {other for node in self.files[stem] for other in self._indexed.up.next[node]}
        outside = (includers - self._stem_of.keys()) & origins(self._indexed).own
        users = len(self._users[stem]) + len(outside)
        return (users + 1) ** 2 * (len(self._uses[stem]) + 1)

    def are_mostly_linked(self, boxes: Iterable[list[str]]) -> bool:
        """Whether half of these boxes have an include to or from another of them."""
        box_of = {stem: number for number, stems in enumerate(boxes) for stem in stems}
        linked = set()
        for stem, box in box_of.items():
            for used in self._uses[stem]:
                if box_of.get(used, box) != box:
                    linked |= {box, box_of[used]}
        return 2 * len(linked) >= len(set(box_of.values()))


def _stem(name: str) -> str:
    return name.partition(".")[0] or name
