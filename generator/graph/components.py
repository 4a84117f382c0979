"""Cycles and reach in a graph given as lists of neighbours."""

from collections.abc import Iterable, Mapping, Sequence

import rustworkx

Neighbours = Sequence[Iterable[int]]


def components(neighbours: Neighbours) -> list[list[int]]:
    """Every component comes after all those that it leads to."""
    graph: rustworkx.PyDiGraph[int, None] = rustworkx.PyDiGraph()
    graph.add_nodes_from(range(len(neighbours)))
    graph.add_edges_from_no_data([(tail, head) for tail, heads in enumerate(neighbours) for head in heads])
    return rustworkx.strongly_connected_components(graph)


def spread(neighbours: Neighbours | Mapping[int, Iterable[int]], starts: Iterable[int]) -> set[int]:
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
