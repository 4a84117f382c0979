"""Sorts commands into groups that take the same includes, so that the graph can say who takes what in little room."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from generator.model.bitset import NOTHING, BitSet, lowest, only, to_hex, union
from generator.model.graph import CommandGroup, Commands


class Compilation(NamedTuple):
    """One command of one build, by the graph's ids. `includes` has an entry for every file that it opens.

    There is no `source` if that is no file of the graph.
    """

    build: str | None
    asked: bool
    source: str | None
    includes: dict[str, frozenset[str]]


class Grouping:
    """Each command joins the first group of its build with which it agrees on every file that both open."""

    def __init__(self, compilations: Iterable[Compilation]) -> None:
        self._first_of_group: list[Compilation] = []
        self._sources: list[set[str | None]] = []
        # Sets of groups: those of each build; those that open each file; those that take just so many of its includes.
        self._of_kind: dict[tuple[str | None, bool], BitSet] = defaultdict(lambda: NOTHING)
        self._opening: dict[str, BitSet] = defaultdict(lambda: NOTHING)
        self._taking: dict[str, dict[frozenset[str], BitSet]] = defaultdict(lambda: defaultdict(lambda: NOTHING))
        for compilation in sorted(compilations, key=_in_a_fixed_order):
            self._add(compilation)

    def _add(self, compilation: Compilation) -> None:
        kind = compilation.build, compilation.asked
        agreeing = self._of_kind[kind]
        for file_id, included in compilation.includes.items():
            agreeing &= ~self._opening[file_id] | self._taking[file_id][included]
        if agreeing:
            group = lowest(agreeing)
        else:
            group = len(self._sources)
            self._first_of_group.append(compilation)
            self._sources.append(set())
            self._of_kind[kind] |= only(group)
        self._sources[group].add(compilation.source)
        for file_id, included in compilation.includes.items():
            self._opening[file_id] |= only(group)
            self._taking[file_id][included] |= only(group)

    def skipping(self, includer: str, included: str) -> BitSet:
        """The groups that open the includer, and do not take this include."""
        return union(groups for taken, groups in self._taking.get(includer, {}).items() if included not in taken)

    def commands(self) -> Commands | None:
        groups = tuple(
            CommandGroup(first.build, first.asked, tuple(sorted(filter(None, sources))))
            for first, sources in zip(self._first_of_group, self._sources, strict=True)
        )
        opened_by = {file_id: to_hex(opening) for file_id, opening in sorted(self._opening.items())}
        return Commands(groups, opened_by) if groups else None


def _in_a_fixed_order(compilation: Compilation) -> tuple[str, str, int, int, bool]:
    """A key by which the order of a database's entries does not change the site."""
    build, asked, source, includes = compilation
    return build or "", source or "", len(includes), sum(map(len, includes.values())), asked
