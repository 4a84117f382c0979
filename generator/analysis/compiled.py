"""The lines that the compiler reads, libraries' headers too. Known only where a database was read."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from generator.analysis.indexed import DigitSums, IndexedGraph, derived_once
from generator.model.bitset import bit_set, from_hex, has, members, union
from generator.model.digraph import (
    Closure,
    Edge,
    Node,
    NodeSet,
    heights,
    strongly_connected_components,
    transitive_closure,
)
from generator.model.graph import Libraries

_SUMS_KEPT = 4096


class _Reading(NamedTuple):
    """What one command opened, and how many lines of libraries that was."""

    opened: NodeSet
    library_lines: int


class CompiledLines:
    """Counts what the compiler reads for a file, and what an edit would save.

    Its nodes are the graph's files and, after those, the libraries' own.
    """

    def __init__(self, indexed: IndexedGraph, libraries: Libraries) -> None:
        self._indexed = indexed
        first_of_libraries = len(indexed.files)
        successors = []
        for file, heads in zip(indexed.files, indexed.written, strict=True):
            stands_for = libraries.externals.get(file.id, ())
            successors.append([*heads, *(first_of_libraries + number for number in stands_for)])
        for numbers in libraries.includes:
            successors.append([first_of_libraries + number for number in numbers])
        components = strongly_connected_components(successors)
        self.reach = transitive_closure(successors, components)
        self._closure = Closure(successors, heights(components), self.reach)

        lines = {node: file.code_lines or 0 for node, file in enumerate(indexed.files)}
        lines.update(enumerate(libraries.lines, first_of_libraries))
        self.total = lru_cache(_SUMS_KEPT)(DigitSums(lines).total)

        self._readings: dict[Node, list[_Reading]] = defaultdict(list)
        for unit in libraries.units:
            source = indexed.number[unit.source]
            opened = indexed.reach_from(source).files | (from_hex(unit.opened) << first_of_libraries)
            self._readings[source].append(_Reading(opened, unit.lines))
        self.sources = bit_set(self._readings)

    @property
    def whole_build(self) -> int:
        return sum(self._lines_of(reading) for readings in self._readings.values() for reading in readings)

    def _lines_of(self, reading: _Reading) -> int:
        return self.total(reading.opened & self._indexed.project_bits) + reading.library_lines

    def of(self, node: Node) -> int | None:
        """The lines of a file with all that it includes, as the first source that opens it reads them."""
        indexed = self._indexed
        if node in self._readings:
            return self._lines_of(self._readings[node][0])
        readers = indexed.up.reach[node] & self.sources
        is_a_found_external = node not in indexed.project and self._closure.successors[node]
        if not readers or not (indexed.files[node].code_lines is not None or is_a_found_external):
            return None
        opened_by_each = [self._readings[reader][0].opened for reader in members(readers)]
        opened = next((opened for opened in opened_by_each if has(opened, node)), opened_by_each[0])
        return self.total(self.reach[node] & opened)

    def over_the_build(self, source: Node, files: NodeSet) -> int:
        """The lines of these files that the commands for one source read."""
        if not files:
            return 0
        return sum(self.total(files & reading.opened) for reading in self._readings[source])

    def saving(self, removed: Collection[Edge], added: Iterable[Edge], affected: NodeSet) -> int:
        """How many fewer lines the whole build would read. `affected` has all the files that may lose something."""
        after = self._closure.reach_after(removed, added, affected)
        sources = members(affected & self.sources)
        return sum(self.over_the_build(source, self.reach[source] & ~after[source]) for source in sources)

    def with_libraries(self, files: NodeSet) -> NodeSet:
        """The set, and the files that its external headers stand for."""
        externals = members(files & bit_set(self._indexed.externals))
        return files | union(self.reach[node] for node in externals)


@derived_once
def compiled_lines(indexed: IndexedGraph) -> CompiledLines | None:
    return CompiledLines(indexed, indexed.graph.libraries) if indexed.graph.libraries else None
