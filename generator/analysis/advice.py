"""What each include is for, as far as the names in the code show, and whether that can be trusted."""

from collections import defaultdict
from typing import Literal, NamedTuple

from generator.analysis.cuts import dropped
from generator.analysis.indexed import Edge, IndexedGraph, derived_once
from generator.model.digraph import bit_set, lowest, members
from generator.model.graph import Effect, UnnamedNeed, Use, printable

Kind = Literal["used", "passes_on", "none_seen", "unknown"]
UnknownBecause = UnnamedNeed | Literal["external", "no listing", "hidden", "cycle", "effect", "shared name", "unnamed"]


class Name(NamedTuple):
    """`line` is in the includer."""

    text: str
    line: int
    file: int


class Purpose(NamedTuple):
    """`names` come from the included file, or from those that only this include brings. `more` are not stored.

    `culprit` is the file that would be lost, and that makes the use unknown.
    """

    kind: Kind
    names: tuple[Name, ...] = ()
    more: int = 0
    why: UnknownBecause | None = None
    culprit: int | None = None


class Uses:
    def __init__(self, indexed: IndexedGraph) -> None:
        self._indexed = indexed
        number = indexed.number
        self._entries: dict[Edge, Use] = {(number[use.user], number[use.used]): use for use in indexed.graph.uses}
        # For each file, its uses by the file that it has to include for them.
        self.needs: list[dict[int, list[Use]]] = [defaultdict(list) for _ in indexed.project]
        # For each file, those with a name that its macros may paste together.
        self.pasted = [0] * len(indexed.project)
        for (user, used), use in self._entries.items():
            if use.names and user in indexed.project:
                self.needs[user][self._entry_point(user, number.get(use.via or "", used))].append(use)
            elif use.reason == "pasted":
                self.pasted[user] |= 1 << used
        self._needed = list(map(bit_set, self.needs))
        self._hidden = bit_set(filter(self._hides_code, indexed.project))
        self._with_effects = bit_set(node for node, file in enumerate(indexed.files) if file.effect)
        self._sharing = [bit_set(map(number.__getitem__, file.shares_names)) for file in indexed.files]

    def _entry_point(self, user: int, used: int) -> int:
        """A private header is had through its public one."""
        indexed = self._indexed
        public = indexed.number.get(indexed.files[used].public_header or "", used)
        is_outside = indexed.down.reach[user] >> public & 1 and not indexed.down.reach[public] >> user & 1
        return public if is_outside and (user, used) not in indexed.includes else used

    def completing(self, lost: int, remaining: int) -> int:
        """The `lost` files that define a name which a `remaining` one declares too, as a type or an overload."""
        return bit_set(node for node in members(lost) if self._sharing[node] & remaining)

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
        lost, needs = dropped(indexed, edge), self.needs[includer]
        brought = lost | 1 << included
        is_brought = set(members(brought & self._needed[includer]))
        entry_points = sorted(filter(is_brought.__contains__, needs), key=lambda one: one != included)
        found = [use for entry_point in entry_points for use in needs[entry_point]]
        names = tuple(
            Name(printable(text), line, indexed.number[use.used])
            for use in found
            for text, line in use.names.items()
            if line
        )
        more, why = sum(use.more for use in found), self.reason(edge)
        if any(any(use.names.values()) for use in needs.get(included, ())) or why == "own header":
            return Purpose("used", names, more, None if names else why)
        if why or included in needs:
            return Purpose("unknown", names, more, why or "unnamed")
        if brought & self._hidden or edge in indexed.likely:
            return Purpose("unknown", names, more, "hidden")
        if indexed.down.height[includer] == indexed.down.height[included]:
            return Purpose("unknown", names, more, "cycle")
        if is_kept(indexed, includer) or is_kept(indexed, included):
            return Purpose("unknown", names, more, "kept")
        gone = lost & ~indexed.down.reach_of(entry_points)
        doubts: list[tuple[UnknownBecause, int]] = [
            ("private", bit_set(node for node in entry_points if indexed.files[node].public_header)),
            # Even if another route is left, the include decides where the effect comes in.
            ("effect", (gone | 1 << included) & self._with_effects),
            ("pasted", gone & self.pasted[includer]),
            ("shared name", self.completing(gone, indexed.down.reach[includer] & ~gone)),
        ]
        for because, culprits in doubts:
            if culprits:
                return Purpose("unknown", names, more, because, lowest(culprits))
        return Purpose("passes_on" if found else "none_seen", names, more)


def is_kept(indexed: IndexedGraph, node: int) -> bool:
    """By the setting `keep`."""
    return indexed.files[node].effect == Effect("kept")


@derived_once
def uses(indexed: IndexedGraph) -> Uses:
    return Uses(indexed)
