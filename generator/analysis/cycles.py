"""Include cycles, and which includes to look at in each. Likely includes and name clashes form none."""

import heapq
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from generator.analysis.chains import unavoidable
from generator.analysis.indexed import Edge, IndexedGraph
from generator.language.directives import demands
from generator.model.digraph import bit_set, reachable_from, shortest_path, strongly_connected_components

# Putting back needless removals costs a search each, which only a huge cycle cannot afford.
_PUT_BACK_BUDGET = 5_000_000
# Each test that a cycle's includes disagree on doubles the cases. Past so many steps, the rest count as compatible.
_CASES_BUDGET = 200_000


class Cycle(NamedTuple):
    files: list[int]
    edges: list[Edge]


class Remedy(NamedTuple):
    """`edges` are the cycle's `new` includes; or `any` one of them would break it; or it takes them `all`."""

    kind: Literal["new", "any", "all"]
    edges: list[Edge]


def cycles(indexed: IndexedGraph) -> list[Cycle]:
    edges = ((tail, head) for tail, heads in enumerate(indexed.down.proved) for head in heads)
    return cycles_among(indexed, (edge for edge in edges if edge not in indexed.clashes))


def cycles_among(indexed: IndexedGraph, edges: Iterable[Edge]) -> list[Cycle]:
    """Largest first. Includes whose conditions exclude each other make no cycle."""
    found: list[Cycle] = []
    for cycle in _strongly_connected(edges):
        includes = ((edge, indexed.includes.get(edge) or indexed.not_followed.get(edge)) for edge in cycle.edges)
        demanded = {edge: demands(one.condition) for edge, one in includes if one and one.condition}
        possible = _in_some_configuration(cycle, demanded)
        found += _strongly_connected(edge for edge in cycle.edges if edge in possible)
    return sorted(found, key=lambda cycle: (-len(cycle.files), cycle.files))


def _in_some_configuration(whole: Cycle, demanded: dict[Edge, dict[str, bool]]) -> set[Edge]:
    possible: set[Edge] = set()
    waiting, budget = [whole], _CASES_BUDGET
    while waiting:
        cycle = waiting.pop()
        wishes = {wish for edge in cycle.edges for wish in demanded.get(edge, {}).items()}
        disputed = min((test for test, holds in wishes if holds and (test, False) in wishes), default=None)
        if disputed is None or (budget := budget - len(cycle.edges)) < 0:
            possible.update(cycle.edges)
            continue
        for holds in (True, False):
            waiting += _strongly_connected(e for e in cycle.edges if demanded.get(e, {}).get(disputed, holds) == holds)
    return possible


def _strongly_connected(edges: Iterable[Edge]) -> Iterator[Cycle]:
    following = _following(edges)
    nodes = list(following)
    place = {node: index for index, node in enumerate(nodes)}
    for component in strongly_connected_components(
        [[place[head] for head in following[node] if head in place] for node in nodes]
    ):
        if len(component) > 1:
            inside = {nodes[index] for index in component}
            files = sorted(inside)
            yield Cycle(files, [(tail, head) for tail in files for head in following[tail] if head in inside])


def _following(edges: Iterable[Edge]) -> dict[int, list[int]]:
    following = defaultdict(list)
    for tail, head in edges:
        following[tail].append(head)
    return following


def remedy(cycle: Cycle, new: Container[Edge] = ()) -> Remedy:
    """Blames no include unless it is among the `new` ones, and others are not."""
    if 0 < len(fresh := [edge for edge in cycle.edges if edge in new]) < len(cycle.edges):
        return Remedy("new", fresh)
    suspects = loop_through(cycle, cycle.edges[0])
    while suspects:
        tail, head = suspect = suspects[0]
        rest = [edge for edge in cycle.edges if edge != suspect]
        if not (other := next(_strongly_connected(rest), None)):
            way_back = shortest_path(_following(rest).__getitem__, [head], 1 << tail)
            return Remedy("any", [suspect, *unavoidable(_following(rest), way_back)])
        in_other_loop = set(loop_through(other, other.edges[0]))
        suspects = [edge for edge in suspects if edge in in_other_loop]
    return Remedy("all", feedback_arc_set(cycle))


def loop_through(cycle: Cycle, edge: Edge) -> list[Edge]:
    """A shortest one, starting with `edge`."""
    return [edge, *pairwise(shortest_path(_following(cycle.edges).__getitem__, [edge[1]], bit_set(edge[:1])))]


def self_includes(indexed: IndexedGraph) -> list[int]:
    return [node for node in indexed.project if (node, node) in indexed.includes]


def feedback_arc_set(cycle: Cycle) -> list[Edge]:
    """Orders the files so that few includes point backwards, and keeps only those that close a loop."""
    local = {node: index for index, node in enumerate(cycle.files)}
    edges = [(local[tail], local[head]) for tail, head in cycle.edges]
    place = {node: index for index, node in enumerate(_greedy_order(len(local), edges))}
    backwards = [(tail, head) for tail, head in edges if place[tail] > place[head]]
    if len(backwards) * len(edges) <= _PUT_BACK_BUDGET:
        kept: list[list[int]] = [[] for _ in local]
        for tail, head in edges:
            if place[tail] < place[head]:
                kept[tail].append(head)
        for tail, head in backwards.copy():
            if tail not in reachable_from(kept, [head]):
                kept[tail].append(head)
                backwards.remove((tail, head))
    return [(cycle.files[tail], cycle.files[head]) for tail, head in backwards]


def _greedy_order(count: int, edges: list[Edge]) -> list[int]:
    """Eades, Lin and Smyth's order: sinks to the back; sources, then the largest surplus of includes, to the front."""
    outgoing: list[set[int]] = [set() for _ in range(count)]
    incoming: list[set[int]] = [set() for _ in range(count)]
    for tail, head in edges:
        outgoing[tail].add(head)
        incoming[head].add(tail)

    def priority(node: int) -> tuple[bool, int, int]:
        return bool(outgoing[node] and incoming[node]), len(incoming[node]) - len(outgoing[node]), node

    waiting = sorted(map(priority, range(count)))
    front: list[int] = []
    back: list[int] = []
    placed = set()
    while waiting:
        entry = heapq.heappop(waiting)
        *_, node = entry
        if node in placed or entry != priority(node):
            continue
        placed.add(node)
        (front if outgoing[node] else back).append(node)
        for other in outgoing[node] | incoming[node]:
            incoming[other].discard(node)
            outgoing[other].discard(node)
            heapq.heappush(waiting, priority(other))
    return front + back[::-1]
