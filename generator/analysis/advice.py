"""What each include is for, as far as the names in the code show, and whether that can be trusted."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from generator.analysis.cuts import dropped
from generator.analysis.indexed import IndexedGraph, derived_once
from generator.model.bitset import NOTHING, bit_set, has, lowest, members, only
from generator.model.digraph import Edge, Node, NodeSet
from generator.model.graph import UnnamedNeed, Use, printable

_NEEDS_KEPT = 1_000

UseKind = Literal["used", "passes_on", "none_seen", "unknown"]
UnknownBecause = UnnamedNeed | Literal["external", "no listing", "hidden", "cycle", "effect", "shared name", "unnamed"]


class UsedIdentifier(NamedTuple):
    """A name that an includer uses, with its line there and the file that it comes from."""

    text: str
    line: int
    file: Node


class Purpose(NamedTuple):
    """What an include is for.

    `names` come from the included file, or from those that only this include brings. `more` are not stored.

    `culprit` is the file that would be lost, and that makes the use unknown.
    """

    kind: UseKind
    names: tuple[UsedIdentifier, ...] = ()
    more: int = 0
    why: UnknownBecause | None = None
    culprit: Node | None = None


class Needs(NamedTuple):
    """What one file takes from others.

    `uses` has its uses by the file that it has to include for them, and `files` has those files as a set.

    The `pasted` files have a name that its macros may paste together.
    """

    uses: dict[Node, list[Use]]
    files: NodeSet
    pasted: NodeSet


class Uses:
    """Tells each include's purpose from the graph's uses."""

    def __init__(self, indexed: IndexedGraph) -> None:
        self._indexed = indexed
        number = indexed.number
        self._by_user: list[list[Use]] = [[] for _ in indexed.files]
        self._of_includes: dict[Edge, Use] = {}
        for use in indexed.graph.uses:
            user, used = number[use.user], number[use.used]
            self._by_user[user].append(use)
            if (user, used) in indexed.includes:
                self._of_includes[user, used] = use
        # The needs of all files at once would take as much memory as the graph itself.
        self.needs = lru_cache(_NEEDS_KEPT)(self._needs)
        self._hidden = bit_set(filter(self._hides_code, indexed.project))
        self._with_effects = bit_set(node for node, file in enumerate(indexed.files) if file.may_have_effect)
        self._sharing = cache(self._sharing_names_with)

    def _needs(self, user: Node) -> Needs:
        number = self._indexed.number
        by_entry_point: dict[Node, list[Use]] = defaultdict(list)
        pasted = NOTHING
        for use in self._by_user[user]:
            if use.names:
                by_entry_point[self._entry_point(user, number[use.used], use.via)].append(use)
            elif use.reason == "pasted":
                pasted |= only(number[use.used])
        return Needs(by_entry_point, bit_set(by_entry_point), pasted)

    def _sharing_names_with(self, node: Node) -> NodeSet:
        return bit_set(self._indexed.number[other] for other in self._indexed.files[node].shares_names)

    def _entry_point(self, user: Node, origin: Node, via: str | None) -> Node:
        """The file to include for a name of `origin`: for a private header, its public one."""
        indexed = self._indexed
        used = indexed.number.get(via or "", origin)
        public = indexed.number.get(indexed.files[used].public_header or "", used)
        if public == used or (user, used) in indexed.includes:
            return used
        is_outside = has(indexed.down.reach[user], public) and not has(indexed.down.reach[public], user)
        return public if is_outside else used

    def completing(self, lost: NodeSet, remaining: NodeSet) -> NodeSet:
        """The `lost` files that define a name which a `remaining` one declares too, as a type or an overload."""
        return bit_set(node for node in members(lost) if self._sharing(node) & remaining)

    def _hides_code(self, node: Node) -> bool:
        """Whether some of a file's code, or of what it includes, was not read."""
        indexed, file = self._indexed, self._indexed.files[node]
        if file.lines is None or file.gaps:
            return True
        outside = [(node, head) for head in indexed.written[node] if head not in indexed.project]
        spellings = [indexed.includes[edge].spelling or "" for edge in outside if not self.reason(edge)]
        # An external header in quotes, with no directory, is most likely a neighbour that Doxygen did not read.
        return any(spelling.startswith('"') and "/" not in spelling for spelling in spellings)

    def hidden_dependants(self, node: Node) -> list[Node]:
        """The files that reach this one only through an include that Doxygen did not follow."""
        return members(self._indexed.possible.up.reach[node] & ~self._indexed.up.reach[node])

    def reason(self, edge: Edge) -> UnnamedNeed | None:
        return use.reason if (use := self._of_includes.get(edge)) else None

    def purpose(self, edge: Edge) -> Purpose:
        """What an include is for."""
        indexed, (includer, included) = self._indexed, edge
        if included not in indexed.project or edge in indexed.clashes:
            return Purpose("unknown", why="external")
        if edge not in self._of_includes:
            return Purpose("unknown", why="no listing")

        lost, needs = dropped(indexed, edge), self.needs(includer)
        needed = set(members((lost | only(included)) & needs.files))
        entry_points = sorted((node for node in needs.uses if node in needed), key=lambda node: node != included)
        found = [use for entry_point in entry_points for use in needs.uses[entry_point]]
        names = tuple(self._identifiers(found))
        more = sum(use.more for use in found)

        reason = self.reason(edge)
        is_named = any(line for use in needs.uses.get(included, ()) for line in use.names.values())
        if is_named or reason == "own header":
            return Purpose("used", names, more, why=None if names else reason)
        if why := reason or self._why_not_judged(edge, lost):
            return Purpose("unknown", names, more, why)
        for why, culprits in self._needed_without_a_name(edge, lost, entry_points):
            if culprits:
                return Purpose("unknown", names, more, why, culprit=lowest(culprits))
        return Purpose("passes_on" if found else "none_seen", names, more)

    def _identifiers(self, found: list[Use]) -> Iterator[UsedIdentifier]:
        for use in found:
            for text, line in use.names.items():
                if line:
                    yield UsedIdentifier(printable(text), line, self._indexed.number[use.used])

    def _why_not_judged(self, edge: Edge, lost: NodeSet) -> UnknownBecause | None:
        """Why the absence of names says nothing of this include."""
        indexed, (includer, included) = self._indexed, edge
        if included in self.needs(includer).uses:
            return "unnamed"
        if (lost | only(included)) & self._hidden or edge in indexed.likely:
            return "hidden"
        if indexed.down.height[includer] == indexed.down.height[included]:
            return "cycle"
        if indexed.files[includer].kept_by_setting or indexed.files[included].kept_by_setting:
            return "kept"
        return None

    def _needed_without_a_name(
        self, edge: Edge, lost: NodeSet, entry_points: list[Node]
    ) -> Iterator[tuple[UnknownBecause, NodeSet]]:
        """Each way in which a file may be needed though the includer names nothing of it, with the files that are."""
        indexed, (includer, included) = self._indexed, edge
        gone = lost & ~indexed.down.reach_of(entry_points)
        yield "private", bit_set(node for node in entry_points if indexed.files[node].public_header)
        # Even if another route is left, the include decides where the side effect comes in.
        yield "effect", (gone | only(included)) & self._with_effects
        yield "pasted", gone & self.needs(includer).pasted
        yield "shared name", self.completing(gone, indexed.down.reach[includer] & ~gone)


@derived_once
def uses(indexed: IndexedGraph) -> Uses:
    return Uses(indexed)
