"""What one graph has and the other certainly lacks. An include that is merely unknown on one side is no change."""

from collections.abc import Iterator
from functools import cached_property

from generator.analyse.indexed import Edge, IndexedGraph, members
from generator.graph.model import File


class Side:
    """`partner` leads from the files of `here` to those of `there`."""

    def __init__(self, here: IndexedGraph, there: IndexedGraph, partner: dict[int, int]) -> None:
        self.here, self.there, self.partner = here, there, partner
        followed = [edge for edge in here.includes if self._across(edge) not in there.includes]
        skipped = list(self._skipped_only_here())
        self.includes = {edge for edge in followed if edge not in here.likely and self._lacks(edge)}
        self.not_followed = {edge for edge in skipped if self._lacks_skipped(edge)}
        self.unsure = len(followed) + len(skipped) - len(self.includes) - len(self.not_followed)

    def files(self) -> list[int]:
        """Without a file index, a file is known to be new only by an include that is."""
        involved = {node for edge in self.includes for node in edge}
        unmatched = (node for node in self.here.project if node not in self.partner and node not in self._left_out)
        return [node for node in unmatched if self.there.graph.lists_every_file or node in involved]

    def _across(self, edge: Edge) -> Edge:
        return self.partner.get(edge[0], -1), self.partner.get(edge[1], -1)

    def _skipped_only_here(self) -> Iterator[Edge]:
        for edge, include in self.here.not_followed.items():
            other = self.there.not_followed.get(self._across(edge))
            if not other or other.condition != include.condition:
                yield edge

    def _lacks(self, edge: Edge) -> bool:
        tail, head = edge
        includer, included = self._file_there(tail), self._file_there(head)
        if not self._ambiguous.isdisjoint(edge):
            return False
        if tail == head:  # a map without edges cannot show this
            return includer is None or (includer.complete and includer.known_from not in ("map", "other maps"))
        if includer and any(gap.reason == "unreported" for gap in includer.gaps):
            return False  # Doxygen's lists of dependants miss that line too
        if (included and included.dependants_complete) or self._across(edge) in self.there.not_followed:
            return True
        if includer is None:
            return self._every_file_there
        return includer.externals_complete if self.here.files[head].external else includer.complete

    def _lacks_skipped(self, edge: Edge) -> bool:
        includer, across = self._file_there(edge[0]), self._across(edge)
        if not self._ambiguous.isdisjoint(edge) or across in self.there.likely:
            return False
        if across in self.there.includes or across in self.there.not_followed:
            return True
        if includer is None:
            return self._every_file_there
        return not includer.gaps

    def _file_there(self, node: int) -> File | None:
        return self.there.files[self.partner[node]] if node in self.partner else None

    @cached_property
    def _every_file_there(self) -> bool:
        graph = self.there.graph
        return graph.lists_every_file or all(file.complete and file.dependants_complete for file in graph.project_files)

    @cached_property
    def _ambiguous(self) -> set[int]:
        """Unmatched files that may yet be there: left out, or as a namesake whose path is unknown."""
        taken = set(self.partner.values())
        left = [self.there.files[node] for node in self.there.project if node not in taken]
        names, unplaced = {file.name for file in left}, {file.name for file in left if file.path is None}
        unmatched = ((node, self.here.files[node]) for node in self.here.project if node not in self.partner)
        namesakes = {node for node, file in unmatched if file.name in (names if file.path is None else unplaced)}
        return namesakes | self._left_out

    @cached_property
    def _left_out(self) -> set[int]:
        """Sources that only this side's Doxygen settings may have let in."""
        if self.here.graph.omits_undocumented or not self.there.graph.omits_undocumented:
            return set()
        return set(members(self.here.sources)) - self.partner.keys()
