"""Reach by a chosen set of includes, external headers among them: those that are proved, or all that may exist."""

from collections.abc import Iterable
from functools import cached_property

from generator.analyse.chains import Chain
from generator.analyse.indexed import Edge, IndexedGraph, Traversal
from generator.graph.components import spread
from generator.graph.model import Direction


class Routes:
    """`size` is for edges that number more files than the graph has."""

    def __init__(self, indexed: IndexedGraph, edges: Iterable[Edge], size: int = 0) -> None:
        self.indexed = indexed
        self.edges = [(tail, head) for tail, head in dict.fromkeys(edges) if tail != head]
        self.size = size or len(indexed.files)

    @cached_property
    def down(self) -> Traversal:
        return self._traversal(Direction.INCLUDES, self.edges)

    @cached_property
    def up(self) -> Traversal:
        return self._traversal(Direction.INCLUDED_BY, ((head, tail) for tail, head in self.edges))

    def _traversal(self, direction: Direction, steps: Iterable[Edge]) -> Traversal:
        following: list[list[int]] = [[] for _ in range(self.size)]
        for start, end in steps:
            following[start].append(end)
        return Traversal(self.indexed, direction, following)


def proved_routes(indexed: IndexedGraph) -> Routes:
    """What a map shows to be reached, by no proved chain, counts as one step."""
    unproved = indexed.likely | indexed.clashes
    proved = Routes(indexed, (edge for edge in indexed.includes if edge not in unproved))
    known = Routes(indexed, [*proved.edges, *(indexed.clashes - indexed.likely)]) if indexed.clashes else proved
    shown = []
    for node, file in enumerate(indexed.files):
        if file.also_reaches:
            explained = spread(known.down.next, [node])
            shown += [(node, head) for other in file.also_reaches if (head := indexed.number[other]) not in explained]
    return Routes(indexed, proved.edges + shown) if shown else proved


def possible_routes(proved: Routes) -> Routes:
    """With the likely and the not-followed includes, and the probable name clashes."""
    indexed = proved.indexed
    if not (indexed.likely or indexed.not_followed or indexed.clashes):
        return proved
    return Routes(indexed, [*proved.edges, *indexed.includes, *indexed.not_followed])


def chain_to_nearest(following: list[list[int]] | dict[int, list[int]], start: int, goals: int) -> Chain:
    """`goals` is a set of files, one of which `start` must lead to, or be."""
    came_from = {start: start}
    queue = [start]
    for node in queue:
        if goals >> node & 1:
            break
        for other in following[node]:
            if other not in came_from:
                came_from[other] = node
                queue.append(other)
    chain = [node]
    while chain[-1] != start:
        chain.append(came_from[chain[-1]])
    return chain[::-1]
