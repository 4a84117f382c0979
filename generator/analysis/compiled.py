"""The lines that the compiler reads, libraries' headers too. Known only where a database was read."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import groupby

from generator.analysis.indexed import DigitSums, Edge, IndexedGraph, derived_once
from generator.model.digraph import bit_set, members, strongly_connected_components, transitive_closure, union
from generator.model.graph import Libraries, from_hex


class CompiledLines:
    """Its sets hold the graph's files and, after those, the libraries' own."""

    def __init__(self, indexed: IndexedGraph, libraries: Libraries) -> None:
        self._indexed, first = indexed, len(indexed.files)
        own = [libraries.externals.get(file.id, ()) for file in indexed.files]
        self._next = [
            [*heads, *(first + part for part in parts)] for heads, parts in zip(indexed.written, own, strict=True)
        ]
        self._next += [[first + head for head in heads] for heads in libraries.includes]
        components = strongly_connected_components(self._next)
        self.reach = transitive_closure(self._next, components)
        self._height = {node: level for level, component in enumerate(components) for node in component}
        lines = {node: file.code_lines or 0 for node, file in enumerate(indexed.files)}
        self.total = lru_cache(4096)(DigitSums(lines | dict(enumerate(libraries.lines, first))).total)
        # For each source, what each of its commands opened, and how many lines of libraries that was.
        self._units: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for source, opened, library_lines in libraries.units:
            node = indexed.number[source]
            self._units[node].append((from_hex(opened) << first | indexed.reach_from(node).files, library_lines))
        self.sources = bit_set(self._units)

    @property
    def whole_build(self) -> int:
        project = self._indexed.project_bits
        return sum(self.total(opened & project) + lines for units in self._units.values() for opened, lines in units)

    def of(self, node: int) -> int | None:
        """With all that it includes. Libraries' headers count as they did for the first source that reaches it."""
        indexed = self._indexed
        if node in self._units:
            opened, library_lines = self._units[node][0]
            return self.total(opened & indexed.project_bits) + library_lines
        readers = indexed.up.reach[node] & self.sources
        is_known = indexed.files[node].code_lines is not None or (node not in indexed.project and self._next[node])
        if not readers or not is_known:
            return None
        units = [self._units[reader][0][0] for reader in members(readers)]
        opened = next((opened for opened in units if opened >> node & 1), units[0])
        return self.total(self.reach[node] & opened)

    def over_the_build(self, source: int, files: int) -> int:
        """The lines of these files that the commands for one source read."""
        return sum(self.total(files & opened) for opened, _ in self._units[source]) if files else 0

    def saving(self, removed: Collection[Edge], added: Iterable[Edge], affected: int) -> int:
        """How many fewer lines the whole build would read. `affected` has all the files that may lose something."""
        changed = {tail: [head for head in self._next[tail] if (tail, head) not in removed] for tail, _ in removed}
        for tail, head in added:
            changed[tail] = [*changed.get(tail, self._next[tail]), head]
        after: dict[int, int] = {}
        height, before = self._height, self.reach
        for level, nodes in groupby(sorted(members(affected), key=height.__getitem__), height.__getitem__):
            reach = bit_set(cycle := list(nodes))
            for node in cycle:
                for head in changed.get(node, self._next[node]):
                    if height[head] != level:
                        reach |= after.get(head) or before[head]
                    elif not affected >> head & 1:
                        reach |= before[head]
            after |= dict.fromkeys(cycle, reach)
        return sum(self.over_the_build(node, before[node] & ~after[node]) for node in members(affected & self.sources))

    def with_libraries(self, files: int) -> int:
        """The set, and the files that its external headers stand for."""
        return files | union(self.reach, members(files & bit_set(self._indexed.externals)))


@derived_once
def compiled_lines(indexed: IndexedGraph) -> CompiledLines | None:
    return CompiledLines(indexed, indexed.graph.libraries) if indexed.graph.libraries else None
