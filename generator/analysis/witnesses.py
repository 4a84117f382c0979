"""Which compile commands take which includes. A *witness* of a chain is one command that takes all of it.

A set of groups of commands has a bit for each group. One further bit, `no_command`, stands for reading
the code alone, which is all that there is for a file that no command opens, and for a graph made without a database.
"""

from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from generator.model.bitset import NOTHING, BitSet, all_below, bit_set, from_hex, has, lowest, members, only
from generator.model.digraph import Edge, Node, transposed
from generator.model.graph import Commands, Include

# A set of groups of commands.
Groups = BitSet


class Witness(NamedTuple):
    """A compile command that takes some chain: its source, and its build if there are several. Unless the compiler
    `was_asked`, we read its code.
    """

    source: Node
    build: str | None
    was_asked: bool


class Witnesses:
    def __init__(
        self,
        commands: Commands | None,
        number: Mapping[str, Node],
        includes: Mapping[Edge, Include],
        written: Sequence[Sequence[Node]],
    ) -> None:
        """Without `commands`, every include counts as taken by `no_command`."""
        self.groups = commands.groups if commands else ()
        self.no_command: Groups = only(len(self.groups))
        self._number, self._written = number, written
        self._opened_by: dict[Node, Groups] = {}
        self._compiled_by: dict[Node, Groups] = {}
        # The includes that some reading of their file does not take, each with those readings.
        self._skipped_by: dict[Edge, Groups] = {}
        self._first_sources: dict[int, dict[Node, Node]] = {}
        if commands:
            self._read(commands, includes)

    def _read(self, commands: Commands, includes: Mapping[Edge, Include]) -> None:
        for file_id, groups in commands.opened_by.items():
            self._opened_by[self._number[file_id]] = from_hex(groups)
        for place, group in enumerate(commands.groups):
            for source in group.sources:
                node = self._number[source]
                self._compiled_by[node] = self.compiling(node) | only(place)
        for edge, include in includes.items():
            skipping = from_hex(include.skipped_by)
            if include.needs_command:
                skipping |= self.no_command
            if skipping:
                self._skipped_by[edge] = skipping

    @property
    def disputed(self) -> Collection[Edge]:
        """The includes on which the readings of a file differ."""
        return self._skipped_by.keys()

    def opening(self, node: Node) -> Groups:
        """The groups from which a chain that starts at this file can have its witness."""
        return self._opened_by.get(node) or self.no_command

    def compiling(self, node: Node) -> Groups:
        """The groups with a command whose source is this file."""
        return self._compiled_by.get(node, NOTHING)

    def own_groups(self, source: Node) -> Groups:
        """A source's own commands or, if it has none, those that include it."""
        return self.compiling(source) or self.opening(source)

    def taking(self, edge: Edge) -> Groups:
        readers = self._opened_by.get(edge[0], NOTHING) | self.no_command
        return readers & ~self._skipped_by.get(edge, NOTHING)

    def skipping(self, edge: Edge) -> Groups:
        return self._skipped_by.get(edge, NOTHING)

    def reached(self, start: Node, groups: Groups) -> dict[Node, Groups]:
        """Each file that `start` leads to in one of these groups, with the groups in which it does."""
        found, waiting = {start: groups}, deque([start])
        while waiting:
            tail = waiting.popleft()
            for head in self._written[tail]:
                arriving = found[tail] & ~self._skipped_by.get((tail, head), NOTHING)
                if arriving & ~found.get(head, NOTHING):
                    found[head] = found.get(head, NOTHING) | arriving
                    waiting.append(head)
        return found

    def reaching(self, goals: Iterable[Node]) -> dict[Node, Groups]:
        """Each file that leads to one of the goals in some group of commands, with the groups in which it does."""
        includers = transposed(self._written)
        every_group = all_below(len(self.groups))
        found = dict.fromkeys(goals, every_group)
        waiting = deque(found)
        while waiting:
            head = waiting.popleft()
            for tail in includers[head]:
                arriving = found[head] & self.taking((tail, head))
                if arriving & ~found.get(tail, NOTHING):
                    found[tail] = found.get(tail, NOTHING) | arriving
                    waiting.append(tail)
        return found

    def untaken(self, start: Node, groups: Groups) -> set[Edge]:
        """The includes, in the files that these groups reach from `start`, that none of them takes there."""
        reached = self.reached(start, groups)
        return {
            (tail, head)
            for tail, arriving in reached.items()
            for head in self._written[tail]
            if not arriving & ~self.skipping((tail, head))
        }

    def distinct(self, groups: Groups, edges: Iterable[Edge]) -> list[Groups]:
        """Splits the groups into those that skip the same of these includes."""
        parts = [groups]
        for skipping in {self.skipping(edge) for edge in edges}:
            halves = (half for part in parts for half in (part & skipping, part & ~skipping))
            parts = [half for half in halves if half]
        return sorted(parts, key=lowest)

    def taking_all(self, chain: Sequence[Node]) -> Groups:
        groups = self.opening(chain[0])
        for edge in pairwise(chain):
            groups &= self.taking(edge)
        return groups

    def witness(self, start: Node, groups: Groups) -> Witness | None:
        """A command of these groups that opens `start`. None if there is none, or its source was excluded."""
        groups &= ~self.no_command
        if own := groups & self.compiling(start):
            return self._witness(start, lowest(own))
        for group in members(groups):
            source = self._first_source_of(group).get(start)
            if source is not None:
                return self._witness(source, group)
        return None

    def _witness(self, source: Node, group: int) -> Witness:
        return Witness(source, self.groups[group].build, self.groups[group].asked)

    def _first_source_of(self, group: int) -> dict[Node, Node]:
        """For each file that a group opens, the first of its sources that leads there."""
        if group not in self._first_sources:
            first = self._first_sources[group] = {}
            for source in sorted(self._number[file_id] for file_id in self.groups[group].sources):
                queue = [source]
                for tail in queue:
                    if tail not in first:
                        first[tail] = source
                        queue += (head for head in self._written[tail] if has(self.taking((tail, head)), group))
        return self._first_sources[group]

    def builds(self, groups: Groups) -> list[str]:
        """The names of these groups' builds; none if the graph has only one."""
        names = (self.groups[group].build for group in members(groups & ~self.no_command))
        return list(dict.fromkeys(name for name in names if name))

    @cached_property
    def every_build(self) -> list[str]:
        return self.builds(all_below(len(self.groups)))

    @property
    def unasked(self) -> Groups:
        """The groups for which the compiler gave no answer."""
        return bit_set(place for place, group in enumerate(self.groups) if not group.asked)
