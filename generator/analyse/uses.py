"""What each include is for, as far as the names in the code show."""

from collections import defaultdict
from functools import lru_cache
from typing import Literal, NamedTuple

from generator.analyse.cuts import dropped
from generator.analyse.indexed import Edge, IndexedGraph, bit_set, members
from generator.graph.model import printable
from generator.graph.uses import Reason, Use

Kind = Literal["used", "passes_on", "none_seen", "unknown"]
Why = Reason | Literal["external", "no listing", "hidden", "cycle"]

KIND_WORDS: dict[Kind, str] = {
    "used": "used",
    "passes_on": "only passes on",
    "none_seen": "no use seen",
    "unknown": "unknown",
}
WHY_WORDS: dict[Why, str] = {
    "own header": "it is this source file's own header",
    "umbrella": "the includer is an umbrella, which exists to pass headers on",
    "conditional": "it stands under an #if",
    "amid code": "it stands amid the code, of which it may be a part",
    "unseen part": "part of the includer's code is in a file that was not read",
    "external": "it names an external header",
    "no listing": "the includer has no source listing",
    "hidden": "some of what it brings has no listing, or is not known",
    "cycle": "it is part of a cycle",
}
CAVEAT = "This is evidence from the names in the code, not proof. Make one edit at a time, and compile."
NO_LISTINGS = (
    "Lines and uses are unknown, as the input has no source listings. Give Doxygen's whole html folder, made with "
    "SOURCE_BROWSER=YES, or its XML, made with XML_PROGRAMLISTING=YES."
)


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
    why: Why | None = None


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

    def reason(self, edge: Edge) -> Reason | None:
        return use.reason if (use := self._entries.get(edge)) else None

    def purpose(self, edge: Edge) -> Purpose:
        indexed, (includer, included) = self._indexed, edge
        if included not in indexed.project or edge in indexed.clashes:
            return Purpose("unknown", why="external")
        if edge not in self._entries:
            return Purpose("unknown", why="no listing")
        brought, needs = dropped(indexed, edge) | 1 << included, self.needs[includer]
        doors = sorted((door for door in needs if brought >> door & 1), key=lambda door: door != included)
        found = [use for door in doors for use in needs[door]]
        names = tuple(
            Name(printable(text), line or None, indexed.number[use.used])
            for use in found
            for text, line in use.names.items()
        )
        why: Why | None = self.reason(edge)
        if included in needs or why == "own header":
            return Purpose("used", names, sum(use.more for use in found), None if names else why)
        if not why and (brought & self._hidden or edge in indexed.likely):
            why = "hidden"
        if not why and indexed.down.height[includer] == indexed.down.height[included]:
            why = "cycle"
        kind: Kind = "unknown" if why else "passes_on" if names else "none_seen"
        return Purpose(kind, names, sum(use.more for use in found), why)


@lru_cache(maxsize=2)
def uses(indexed: IndexedGraph) -> Uses:
    return Uses(indexed)
