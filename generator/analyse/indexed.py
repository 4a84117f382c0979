"""The graph with its files numbered, and what each file reaches. Sets of files are integers used as bit sets."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from generator.graph.clashes import probable_clashes
from generator.graph.components import components, turned_round
from generator.graph.model import Direction, Evidence, File, Include, IncludeGraph, NotFollowed
from generator.graph.naming import labels

Edge = tuple[int, int]


class Count(NamedTuple):
    """`total` counts likely includes too, `sure` does not. Unless `complete`, more may be missing."""

    total: int
    sure: int
    complete: bool

    @property
    def exact(self) -> bool:
        return self.complete and self.sure == self.total

    def __str__(self) -> str:
        if self.exact:
            return f"{self.total:,}"
        if not self.total:
            return "none known"
        if not self.sure:
            return f"{self.total:,} likely{'' if self.complete else ', maybe more'}"
        likely = f" (likely {self.total:,})" if self.total > self.sure else ""
        return f"at least {self.sure:,}{likely}"


def bit_set(nodes: Iterable[int]) -> int:
    bits = 0
    for node in nodes:
        bits |= 1 << node
    return bits


def members(bits: int) -> list[int]:
    return [match.start() for match in re.finditer("1", f"{bits:b}"[::-1])]


class IndexedGraph:
    """Project files come first, in the order of their labels; then `externals`; then the unfollowed externals."""

    def __init__(self, graph: IncludeGraph, follow_all: Evidence | None = None) -> None:
        self.graph = graph
        label = labels(graph)
        unfollowed = graph.unfollowed_externals
        self.files: list[File] = sorted(
            graph.files, key=lambda file: (file.external, file.id in unfollowed, label[file.id].casefold(), file.id)
        )
        self.labels = [label[file.id] for file in self.files]
        self.number = {file.id: node for node, file in enumerate(self.files)}
        self.project = range(len(graph.project_files))
        self.project_bits = (1 << len(self.project)) - 1
        self.externals = range(len(self.project), len(self.files) - len(unfollowed))
        self.includes: dict[Edge, Include] = {
            (self.number[include.includer], self.number[include.included]): include for include in graph.includes
        }
        self.not_followed: dict[Edge, NotFollowed] = {
            (self.number[include.includer], self.number[include.included]): include for include in graph.not_followed
        }
        if follow_all:
            for edge, skipped in self.not_followed.items():
                self.includes[edge] = Include(
                    *skipped.ends, follow_all, skipped.spelling, skipped.line, skipped.condition
                )
        self.likely = {edge for edge, include in self.includes.items() if include.evidence == "likely"}
        # In source order, with external headers and a file's include of itself.
        self.written: list[list[int]] = [[] for _ in self.files]
        for includer, included in self.includes:
            self.written[includer].append(included)

    @cached_property
    def possible(self) -> "IndexedGraph":
        """The same files under the same numbers, as if every include had been followed."""
        return IndexedGraph(self.graph, follow_all="stated") if self.not_followed else self

    @cached_property
    def with_conditions(self) -> "IndexedGraph":
        """The same for pictures, where no chain under an #if may stand in for an include that was followed."""
        return IndexedGraph(self.graph, follow_all="likely")

    @cached_property
    def clashes(self) -> set[Edge]:
        """Includes that Doxygen led to a project file, and that probably mean the system header of that name."""
        found = probable_clashes(replace(self.graph, includes=tuple(self.includes.values())))
        return {(self.number[include.includer], self.number[include.included]) for include in found}

    @cached_property
    def down(self) -> "Traversal":
        ours = len(self.project)
        following = [
            [head for head in heads if head != tail and head < ours] for tail, heads in enumerate(self.written)
        ]
        return Traversal(self, Direction.INCLUDES, following)

    @cached_property
    def up(self) -> "Traversal":
        following = turned_round([[head for head in heads if head != tail] for tail, heads in enumerate(self.written)])
        return Traversal(self, Direction.INCLUDED_BY, following)

    def towards(self, direction: Direction) -> "Traversal":
        return self.down if direction is Direction.INCLUDES else self.up

    @cached_property
    def sources(self) -> int:
        return bit_set(node for node in self.project if self.files[node].is_source)

    def is_isolated(self, node: int) -> bool:
        return not self.down.next[node] and not self.up.next[node]


class Traversal:
    """The graph followed one way. External headers are left out, except as a start for `up`."""

    def __init__(self, indexed: IndexedGraph, direction: Direction, following: list[list[int]]) -> None:
        self.indexed = indexed
        self.direction = direction
        self.forwards = direction is Direction.INCLUDES
        self.next = following

    def edge(self, tail: int, head: int) -> Edge:
        """(includer, included)"""
        return (tail, head) if self.forwards else (head, tail)

    @cached_property
    def proved(self) -> list[list[int]]:
        likely = self.indexed.likely
        if not likely:
            return self.next
        return [[head for head in heads if self.edge(tail, head) not in likely] for tail, heads in enumerate(self.next)]

    @cached_property
    def components(self) -> list[list[int]]:
        return components(self.next)

    @cached_property
    def reach(self) -> list[int]:
        """Each file with all that it leads to."""
        return _closure(self.next, self.components)

    @cached_property
    def by_reach(self) -> list[tuple[int, int]]:
        """For each file, a key that sorts those that lead to most first."""
        return [(-bits.bit_count(), node) for node, bits in enumerate(self.reach)]

    @cached_property
    def sure_reach(self) -> list[int]:
        """The same without likely includes, but with what a map shows for certain."""
        indexed = self.indexed
        if not indexed.likely and not any(file.also_reaches for file in indexed.files):
            return self.reach
        following = [heads.copy() for heads in self.proved]
        for node, file in enumerate(indexed.files):
            for other in file.also_reaches:
                tail, head = self.edge(node, indexed.number[other])
                if head in indexed.project:
                    following[tail].append(head)
        return _closure(following, components(following))

    @cached_property
    def essential(self) -> list[list[int]]:
        """`next` without the includes that a longer chain implies. A likely one never hides a proved one."""
        kept = _reduction(self.next, self.components, self.reach)
        if self.proved is self.next:
            return kept
        parts = components(self.proved)
        kept_proved = _reduction(self.proved, parts, _closure(self.proved, parts))
        return [
            [
                head
                for head in heads
                if head in kept_proved[tail] or (head in kept[tail] and head not in self.proved[tail])
            ]
            for tail, heads in enumerate(self.next)
        ]

    @cached_property
    def height(self) -> list[int]:
        """Falls along every include, except within a cycle."""
        heights = [0] * len(self.next)
        for index, component in enumerate(self.components):
            for node in component:
                heights[node] = index
        return heights

    @cached_property
    def incomplete(self) -> int:
        files = self.indexed.files
        known: Callable[[File], bool] = (
            (lambda file: file.complete) if self.forwards else (lambda file: file.dependants_complete)
        )
        return bit_set(node for node, file in enumerate(files) if not known(file))

    @cached_property
    def open_ended(self) -> int:
        """The files that may lead to more than we follow: by an unknown include, or one that was not followed."""
        ends = (self.edge(*edge) for edge in self.indexed.not_followed if edge[1] in self.indexed.project)
        return self.incomplete | bit_set(tail for tail, _ in ends)

    def reach_of(self, nodes: Iterable[int]) -> int:
        bits = 0
        for node in nodes:
            bits |= self.reach[node]
        return bits

    def direct_count(self, node: int) -> Count:
        return Count(len(self.next[node]), len(self.proved[node]), not self.incomplete >> node & 1)

    def count(self, node: int, among: int = -1) -> Count:
        """The other files reached, or those of them in the set `among`."""
        reach = self.reach[node]
        own = among >> node & 1
        total = (reach & among).bit_count() - own
        sure = total if self.sure_reach is self.reach else (self.sure_reach[node] & among).bit_count() - own
        return Count(max(total, sure), sure, not reach & self.incomplete)

    def levels(self, node: int) -> Iterator[list[int]]:
        """The files reached, nearest first: one list for each distance."""
        seen, level, following = {node}, [node], self.next
        while True:
            nearer, level = level, []
            for tail in nearer:
                for head in following[tail]:
                    if head not in seen:
                        seen.add(head)
                        level.append(head)
            if not level:
                return
            yield level


def _closure(following: list[list[int]], parts: list[list[int]]) -> list[int]:
    reach = [0] * len(following)
    for part in parts:
        bits = bit_set(part)
        for node in part:
            for head in following[node]:
                bits |= reach[head]
        for node in part:
            reach[node] = bits
    return reach


def _reduction(following: list[list[int]], parts: list[list[int]], reach: list[int]) -> list[list[int]]:
    """A cycle counts as one file, and keeps all the includes inside it."""
    part_of = {node: part for part in parts for node in part}
    kept = list(following)
    for part in parts:
        outside = {part_of[head][0] for node in part for head in following[node]} - {part[0]}
        if len(outside) > 1:
            further = 0
            for head in outside:
                further |= reach[head] ^ bit_set(part_of[head])
            for node in part:
                kept[node] = [head for head in following[node] if not further >> head & 1]
    return kept
