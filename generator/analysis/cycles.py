"""Include cycles, and which includes to look at in each. Likely includes and name clashes form none."""

import heapq
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from generator.analysis.chains import unavoidable
from generator.analysis.indexed import Edge, IndexedGraph
from generator.analysis.witnesses import Witnesses
from generator.language.directives import demands
from generator.model.digraph import bit_set, members, reachable_from, shortest_path, strongly_connected_components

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
    """Largest first. Each loop needs a witness: a command or, where none opens its files, conditions that agree."""
    edges = ((tail, head) for tail, heads in enumerate(indexed.down.proved) for head in heads)
    found: list[Cycle] = []
    for joined in _strongly_connected(edge for edge in edges if edge not in indexed.clashes):
        found += _part_of(joined, _with_a_witness(indexed, joined))
    return _largest_first(found)


def possible_cycles(indexed: IndexedGraph, edges: Iterable[Edge]) -> list[Cycle]:
    """The same for every configuration. Includes whose conditions exclude each other make no cycle."""
    found: list[Cycle] = []
    for joined in _strongly_connected(edges):
        found += _part_of(joined, _with_agreeing_conditions(indexed, joined))
    return _largest_first(found)


def _largest_first(found: list[Cycle]) -> list[Cycle]:
    return sorted(found, key=lambda cycle: (-len(cycle.files), cycle.files))


def _part_of(cycle: Cycle, edges: Container[Edge]) -> Iterator[Cycle]:
    return _strongly_connected(edge for edge in cycle.edges if edge in edges)


def _with_a_witness(indexed: IndexedGraph, joined: Cycle) -> set[Edge]:
    witnesses = indexed.witnesses
    # A command opens all that an opened file leads to, so it opens either all the files of a cycle or none.
    if witnesses.opening(joined.files[0]) == witnesses.no_command:
        return _with_agreeing_conditions(indexed, joined)
    return {edge for part in _as_commands_take(witnesses, joined) for edge in part.edges}


def _as_commands_take(witnesses: Witnesses, joined: Cycle) -> Iterator[Cycle]:
    """The cycles that each group of commands has among these includes."""
    groups = 0
    for node in joined.files:
        groups |= witnesses.opening(node)
    for group in members(groups):
        yield from _strongly_connected(edge for edge in joined.edges if witnesses.taking(edge) >> group & 1)


def witnessed_loop(witnesses: Witnesses, cycle: Cycle, edge: Edge) -> list[Edge]:
    """A shortest loop that starts with `edge`, and that one command takes whole."""
    parts = (part for part in _as_commands_take(witnesses, cycle) if edge in part.edges)
    return min((loop_through(part, edge) for part in parts), key=len, default=loop_through(cycle, edge))


def _with_agreeing_conditions(indexed: IndexedGraph, joined: Cycle) -> set[Edge]:
    demanded = {}
    for edge in joined.edges:
        include = indexed.includes.get(edge) or indexed.not_followed.get(edge)
        if include and include.condition:
            demanded[edge] = demands(include.condition)
    return _in_some_configuration(joined, demanded)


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
