"""Algorithms on a directed graph, given as lists of successors. A set of nodes is an integer used as a bit set."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import accumulate
from operator import or_
from typing import Any, TypeVar, overload

Node = TypeVar("Node")
_FEW = 16
Successors = Sequence[Iterable[int]]


def bit_set(nodes: Iterable[int]) -> int:
    bits = 0
    for node in nodes:
        bits |= 1 << node
    return bits


def members(bits: int) -> list[int]:
    """In rising order."""
    if bits.bit_count() > _FEW:
        # The runs of zeros between the ones give the distance from each member to the next.
        gaps = f"{bits:b}"[::-1].split("1")[:-1]
        return list(accumulate([len(zeros) + 1 for zeros in gaps], initial=-1))[1:]
    found = []
    while bits:
        found.append(node := lowest(bits))
        bits ^= 1 << node
    return found


def lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def highest(bits: int) -> int:
    return bits.bit_length() - 1


def is_single(bits: int) -> bool:
    return bits & (bits - 1) == 0


def strongly_connected_components(successors: Successors) -> list[list[int]]:
    """Every component comes after all those that it leads to."""
    # Tarjan's algorithm, without recursion. A node's `low` is -1 until it is seen, and `done` once it has a component.
    done = len(successors)
    low, found = [-1] * done, []
    waiting: list[int] = []
    for start in range(done):
        if low[start] >= 0:
            continue
        low[start] = 0
        waiting.append(start)
        path = [(start, 0, iter(successors[start]))]
        while path:
            tail, place, heads = path[-1]
            for head in heads:
                if low[head] < 0:
                    low[head] = len(waiting)
                    waiting.append(head)
                    path.append((head, low[head], iter(successors[head])))
                    break
                if low[head] < low[tail]:
                    low[tail] = low[head]
            else:
                path.pop()
                if low[tail] < place:
                    low[path[-1][0]] = min(low[path[-1][0]], low[tail])
                    continue
                found.append(waiting[place:])
                for node in waiting[place:]:
                    low[node] = done
                del waiting[place:]
    return found


def dominators(successors: Successors, start: int) -> dict[int, int]:
    """For each node reached, the last one before it that every path from `start` passes (Cooper et al.)."""
    finished: dict[int, int] = {}
    seen, path = {start}, [(start, iter(successors[start]))]
    while path:
        if (head := next((head for head in path[-1][1] if head not in seen), None)) is None:
            finished[path.pop()[0]] = len(finished)
        else:
            seen.add(head)
            path.append((head, iter(successors[head])))

    def shared(one: int, other: int) -> int:
        while one != other:
            one, other = (found[one], other) if finished[one] < finished[other] else (one, found[other])
        return one

    found, before, leading = {start: start}, None, transposed(successors)
    while found != before:
        before = found.copy()
        for node in list(finished)[-2::-1]:
            found[node] = reduce(shared, (tail for tail in leading[node] if tail in found))
    return found


@overload
def reachable_from(successors: Successors, starts: Iterable[int]) -> set[int]: ...
@overload
def reachable_from(successors: Mapping[Node, Iterable[Node]], starts: Iterable[Node]) -> set[Node]: ...
def reachable_from(successors: Any, starts: Iterable[Any]) -> set[Any]:
    """The starts, and all that they lead to."""
    queue = list(starts)
    seen = set(queue)
    for node in queue:
        for other in successors[node]:
            if other not in seen:
                seen.add(other)
                queue.append(other)
    return seen


def transposed(successors: Successors) -> list[list[int]]:
    """For each node, those that lead to it."""
    leading: list[list[int]] = [[] for _ in successors]
    for tail, heads in enumerate(successors):
        for head in heads:
            leading[head].append(tail)
    return leading


def breadth_first(successors: Callable[[Node], Iterable[Node]], starts: Iterable[Node]) -> Iterator[tuple[Node, Node]]:
    """Each node, nearest first, with the one through which it was reached. A start comes with itself."""
    queue = [(start, start) for start in dict.fromkeys(starts)]
    seen = {start for start, _ in queue}
    for step in queue:
        yield step
        for other in successors(step[0]):
            if other not in seen:
                seen.add(other)
                queue.append((other, step[0]))


def shortest_path(successors: Callable[[int], Iterable[int]], starts: Iterable[int], goals: int) -> list[int]:
    """To the nearest of a set of nodes. Empty if none is reached."""
    came_from = {}
    for node, previous in breadth_first(successors, starts):
        came_from[node] = previous
        if goals >> node & 1:
            path = [node]
            while came_from[path[-1]] != path[-1]:
                path.append(came_from[path[-1]])
            return path[::-1]
    return []


def union(sets: Sequence[int], nodes: Iterable[int]) -> int:
    bits = 0
    for node in nodes:
        bits |= sets[node]
    return bits


def transitive_closure(successors: list[list[int]], components: list[list[int]]) -> list[int]:
    """For each node, itself and all that it leads to. This takes memory as nodes times nodes."""
    reach = [0] * len(successors)
    for component in components:
        bits = bit_set(component)
        for node in component:
            for head in successors[node]:
                bits |= reach[head]
        for node in component:
            reach[node] = bits
    return reach


def goals_reached(successors: list[list[int]], components: list[list[int]], goals: int) -> list[int]:
    """For each node, the `goals` that it is or leads to. Equal sets share their memory."""
    is_goal = set(members(goals))
    reach = [0] * len(successors)
    distinct: dict[int, int] = {}
    for component in components:
        parts = {id(reach[head]): reach[head] for node in component for head in successors[node] if reach[head]}
        own = [1 << node for node in component if node in is_goal]
        if parts or own:
            bits = reduce(or_, [*parts.values(), *own])
            if id(bits) not in parts:
                bits = distinct.setdefault(bits, bits)
            for node in component:
                reach[node] = bits
    return reach


def transitive_reduction(successors: list[list[int]], components: list[list[int]], reach: list[int]) -> list[list[int]]:
    """A cycle counts as one file, and keeps all the includes inside it."""
    component_of = {node: component for component in components for node in component}
    kept = list(successors)
    for component in components:
        outside = {component_of[head][0] for node in component for head in successors[node]} - {component[0]}
        if len(outside) > 1:
            further = 0
            for head in outside:
                further |= reach[head] ^ bit_set(component_of[head])
            for node in component:
                kept[node] = [head for head in successors[node] if not further >> head & 1]
    return kept
