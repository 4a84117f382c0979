"""The whole edit that would take an include out, and what it would save."""

from collections import Counter
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from generator.analyse.cuts import dropped, in_doubt, losers
from generator.analyse.indexed import Edge, IndexedGraph, bit_set, members
from generator.analyse.uses import Purpose, uses
from generator.analyse.weight import weights
from generator.problems import plural


class Edit(NamedTuple):
    """Replace `edge` by includes of `instead`, and add `dependants_need`. That saves `lines` over `spared` files.

    Unless `certain`, the input may not tell all the dependants or all their routes. What the `unlisted` dependants
    need is unknown.
    """

    edge: Edge
    purpose: Purpose
    instead: tuple[int, ...]
    dependants_need: tuple[Edge, ...]
    lines: int
    spared: int
    certain: bool
    unlisted: int = 0


def edits(indexed: IndexedGraph) -> list[Edit]:
    """One for each include that only passes on or shows no use, the largest saving first."""
    editor, purpose = _Editor(indexed), uses(indexed).purpose
    purposes = ((edge, purpose(edge)) for edge in indexed.includes) if indexed.graph.uses else ()
    found = [editor.edit(edge, found) for edge, found in purposes if found.kind in ("passes_on", "none_seen")]
    return sorted(found, key=lambda edit: (-edit.lines, edit.edge))


def try_first(found: list[Edit]) -> list[Edit]:
    return [edit for edit in found if edit.lines > 0]


def reservation(edit: Edit) -> str:
    """Why the edit may not be whole; empty if nothing says so."""
    if edit.unlisted:
        files = plural(edit.unlisted, "dependant has", "dependants have")
        return f"{files} no listing, and may need an include too. Run Doxygen with SOURCE_BROWSER=YES."
    return "" if edit.certain else "The input is incomplete, so other files may need more."


class _Editor:
    def __init__(self, indexed: IndexedGraph) -> None:
        self._indexed, self._down, self._uses = indexed, indexed.down, uses(indexed)
        self._doubtful = in_doubt(indexed)

    @cached_property
    def _wanted(self) -> list[int]:
        """For each file, those that it takes names from."""
        number = self._indexed.number
        return [
            bit_set([*needs, *(number[use.used] for found in needs.values() for use in found)])
            for needs in self._uses.needs
        ]

    def edit(self, edge: Edge, purpose: Purpose) -> Edit:
        indexed, down, includer = self._indexed, self._down, edge[0]
        certain = not self._doubtful >> includer & 1
        if not (lost := dropped(indexed, edge)):
            return Edit(edge, purpose, (), (), 0, 0, certain)
        instead = sorted(door for door in self._uses.needs[includer] if lost >> door & 1)
        needed: list[Edge] = []
        after: dict[int, int] = {}
        # The include is in no cycle, so each cycle stays whole, and all its files reach the same.
        affected = sorted(members(losers(indexed, edge)), key=down.height.__getitem__)
        for part in (list(level) for _, level in groupby(affected, down.height.__getitem__)):
            reach = bit_set(part)
            for node in part:
                for head in down.next[node] if node != includer else [*down.next[node], *instead]:
                    if (node, head) != edge and down.height[head] != down.height[node]:
                        reach |= after.get(head) or down.reach[head]
            for node in part:
                if node != includer:
                    reach = self._supply(node, lost, reach, needed)
            after |= dict.fromkeys(part, reach)
        gone = lost & ~after[includer]
        for node in self._uses.hidden_dependants(includer):
            self._supply(node, gone, down.reach[node], needed)
        losing = Counter(files for node, reach in after.items() if (files := down.reach[node] & ~reach))
        lines = sum(times * weights(indexed).total(files) for files, times in losing.items())
        instead += externals_lost(indexed, edge, gone)
        unlisted = sum(indexed.files[node].lines is None and down.reach[node] != after[node] for node in affected)
        return Edit(edge, purpose, tuple(instead), tuple(sorted(needed)), lines, losing.total(), certain, unlisted)

    def _supply(self, node: int, lost: int, reach: int, needed: list[Edge]) -> int:
        """Adds to `needed` the fewest includes that give a dependant what it uses; returns what it then reaches."""
        if missing := self._wanted[node] & lost & ~reach:
            for other in sorted(members(missing), key=lambda other: -self._down.height[other]):
                if not reach >> other & 1:
                    needed.append((node, other))
                    reach |= self._down.reach[other]
        return reach


def externals_lost(indexed: IndexedGraph, edge: Edge, gone: int) -> list[int]:
    """Those that only the files `gone` bring. One under an #if, or amid code, may not work elsewhere."""
    reason, kept = uses(indexed).reason, indexed.down.reach[edge[0]] & ~gone
    found, seen, queue = set(), {edge[1]}, [edge[1]]
    for tail in queue:
        for head in indexed.written[tail]:
            if head not in seen and reason((tail, head)) not in ("conditional", "amid code"):
                seen.add(head)
                if gone >> head & 1:
                    queue.append(head)
                elif head in indexed.externals:
                    found.add(head)
    return sorted(head for head in found if not any(kept >> tail & 1 for tail in indexed.up.next[head]))
