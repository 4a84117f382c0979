"""What each include is for, the whole edit that would take it out, and what that would save."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from generator.analysis.cuts import dropped, in_doubt, losers
from generator.analysis.indexed import Edge, IndexedGraph, derived_once, weights
from generator.model.digraph import bit_set, members
from generator.model.graph import UnnamedNeed, Use, printable

Kind = Literal["used", "passes_on", "none_seen", "unknown"]
UnknownBecause = UnnamedNeed | Literal["external", "no listing", "hidden", "cycle"]


class Name(NamedTuple):
    """`line` is in the includer; None if it is another of its includes that needs the name."""

    text: str
    line: int | None
    file: int


class Purpose(NamedTuple):
    """`names` come from the included file, or from those that only this include brings. `more` are not stored."""

    kind: Kind
    names: tuple[Name, ...] = ()
    more: int = 0
    why: UnknownBecause | None = None


class Uses:
    def __init__(self, indexed: IndexedGraph) -> None:
        self._indexed = indexed
        number = indexed.number
        self._entries: dict[Edge, Use] = {(number[use.user], number[use.used]): use for use in indexed.graph.uses}
        # For each file, its uses by the file that it has to include for them.
        self.needs: list[dict[int, list[Use]]] = [defaultdict(list) for _ in indexed.project]
        for (user, used), use in self._entries.items():
            if use.names and user in indexed.project:
                self.needs[user][number.get(use.via or "", used)].append(use)
        self._hidden = bit_set(filter(self._hides_code, indexed.project))

    def _hides_code(self, node: int) -> bool:
        """An external header in quotes, with no directory, is most likely a neighbour that Doxygen did not read."""
        indexed, file = self._indexed, self._indexed.files[node]
        outside = ((node, head) for head in indexed.written[node] if head not in indexed.project)
        spellings = (indexed.includes[edge].spelling or "" for edge in outside if not self.reason(edge))
        return file.lines is None or bool(file.gaps) or any(name[:1] == '"' and "/" not in name for name in spellings)

    def hidden_dependants(self, node: int) -> list[int]:
        """The files that reach this one only through an include that Doxygen did not follow."""
        return members(self._indexed.possible.up.reach[node] & ~self._indexed.up.reach[node])

    def reason(self, edge: Edge) -> UnnamedNeed | None:
        return use.reason if (use := self._entries.get(edge)) else None

    def purpose(self, edge: Edge) -> Purpose:
        indexed, (includer, included) = self._indexed, edge
        if included not in indexed.project or edge in indexed.clashes:
            return Purpose("unknown", why="external")
        if edge not in self._entries:
            return Purpose("unknown", why="no listing")
        brought, needs = dropped(indexed, edge) | 1 << included, self.needs[includer]
        entry_points = sorted(
            (entry_point for entry_point in needs if brought >> entry_point & 1),
            key=lambda entry_point: entry_point != included,
        )
        found = [use for entry_point in entry_points for use in needs[entry_point]]
        names = tuple(
            Name(printable(text), line or None, indexed.number[use.used])
            for use in found
            for text, line in use.names.items()
        )
        why: UnknownBecause | None = self.reason(edge)
        if included in needs or why == "own header":
            return Purpose("used", names, sum(use.more for use in found), None if names else why)
        if not why and (brought & self._hidden or edge in indexed.likely):
            why = "hidden"
        if not why and indexed.down.height[includer] == indexed.down.height[included]:
            why = "cycle"
        kind: Kind = "unknown" if why else "passes_on" if names else "none_seen"
        return Purpose(kind, names, sum(use.more for use in found), why)


@derived_once
def uses(indexed: IndexedGraph) -> Uses:
    return Uses(indexed)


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
        instead = sorted(entry_point for entry_point in self._uses.needs[includer] if lost >> entry_point & 1)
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
