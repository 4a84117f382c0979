"""Cycles and reach in a graph given as lists of neighbours."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, TypeVar, overload

Node = TypeVar("Node")
Neighbours = Sequence[Iterable[int]]


def components(neighbours: Neighbours) -> list[list[int]]:
    """Every component comes after all those that it leads to."""
    # Tarjan's algorithm, without recursion. A node's `low` is -1 until it is seen, and `done` once it has a component.
    done = len(neighbours)
    low, found = [-1] * done, []
    waiting: list[int] = []
    for start in range(done):
        if low[start] >= 0:
            continue
        low[start] = 0
        waiting.append(start)
        path = [(start, 0, iter(neighbours[start]))]
        while path:
            tail, place, heads = path[-1]
            for head in heads:
                if low[head] < 0:
                    low[head] = len(waiting)
                    waiting.append(head)
                    path.append((head, low[head], iter(neighbours[head])))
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


def dominators(neighbours: Neighbours, start: int) -> dict[int, int]:
    """For each node reached, the last one before it that every path from `start` passes (Cooper et al.)."""
    finished: dict[int, int] = {}
    seen, path = {start}, [(start, iter(neighbours[start]))]
    while path:
        if (head := next((head for head in path[-1][1] if head not in seen), None)) is None:
            finished[path.pop()[0]] = len(finished)
        else:
            seen.add(head)
            path.append((head, iter(neighbours[head])))

    def shared(one: int, other: int) -> int:
        while one != other:
            one, other = (found[one], other) if finished[one] < finished[other] else (one, found[other])
        return one

    found, before, leading = {start: start}, None, turned_round(neighbours)
    while found != before:
        before = found.copy()
        for node in list(finished)[-2::-1]:
            found[node] = reduce(shared, (tail for tail in leading[node] if tail in found))
    return found


@overload
def spread(neighbours: Neighbours, starts: Iterable[int]) -> set[int]: ...
@overload
def spread(neighbours: Mapping[Node, Iterable[Node]], starts: Iterable[Node]) -> set[Node]: ...
def spread(neighbours: Any, starts: Iterable[Any]) -> set[Any]:
    """The starts, and all that they lead to."""
    queue = list(starts)
    seen = set(queue)
    for node in queue:
        for other in neighbours[node]:
            if other not in seen:
                seen.add(other)
                queue.append(other)
    return seen


def turned_round(neighbours: Neighbours) -> list[list[int]]:
    """For each node, those that lead to it."""
    leading: list[list[int]] = [[] for _ in neighbours]
    for tail, heads in enumerate(neighbours):
        for head in heads:
            leading[head].append(tail)
    return leading
