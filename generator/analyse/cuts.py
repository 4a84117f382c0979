"""What would no longer be reached without one include."""

from collections import Counter
from typing import NamedTuple

import rustworkx

from generator.analyse.indexed import Edge, IndexedGraph, members


class Cut(NamedTuple):
    """`pairs` of (file, file it reaches) are lost, by `affected` files in all. The includer loses `dropped`."""

    edge: Edge
    pairs: int
    affected: int
    dropped: int
    certain: bool


def dropped_by_include(indexed: IndexedGraph, node: int) -> dict[int, int]:
    """For each direct include, the set of files that it is this file's only route to."""
    down = indexed.down
    heads = down.next[node]
    routes = [
        _reach_avoiding(indexed, head, node) if down.height[head] == down.height[node] else down.reach[head]
        for head in heads
    ]
    once = twice = 0
    for route in routes:
        twice |= once & route
        once |= route
    return {head: route & ~twice for head, route in zip(heads, routes, strict=True)}


def dropped_files(indexed: IndexedGraph, edge: Edge) -> list[int]:
    """What the includer would lose without this include; the files that pull in the most come first."""
    lost = members(dropped_by_include(indexed, edge[0])[edge[1]])
    return sorted(lost, key=lambda node: -indexed.down.reach[node].bit_count())


def _reach_avoiding(indexed: IndexedGraph, start: int, avoided: int) -> int:
    down = indexed.down
    bits, seen, queue = 0, {start, avoided}, [start]
    for tail in queue:
        if down.height[tail] != down.height[avoided]:
            bits |= down.reach[tail]  # outside the cycle there is no way back
            continue
        bits |= 1 << tail
        queue += [head for head in down.next[tail] if head not in seen]
        seen.update(down.next[tail])
    return bits


def cuts(indexed: IndexedGraph) -> list[Cut]:
    """Every include between project files, largest cut first.

    Each include becomes a node of its own. Seen from one file, the files lost with an include are then
    those that it dominates.
    """
    down, count = indexed.down, len(indexed.project)
    edges = [(tail, head) for tail in indexed.project for head in down.next[tail]]
    split: rustworkx.PyDiGraph[int, None] = rustworkx.PyDiGraph()
    split.add_nodes_from(range(count + len(edges)))
    split.add_edges_from_no_data(
        [half for middle, (tail, head) in enumerate(edges, count) for half in ((tail, middle), (middle, head))]
    )
    pairs: Counter[Edge] = Counter()
    affected: Counter[Edge] = Counter()
    # A file with one include loses just what that include's file loses, so it is counted along with it.
    weight = [1] * len(indexed.files)
    for component in reversed(down.components):
        for start in component:
            heads = down.next[start]
            if len(heads) == 1 and len(component) == 1:
                weight[heads[0]] += weight[start]
                pairs[start, heads[0]] += weight[start] * down.reach[heads[0]].bit_count()
                affected[start, heads[0]] += weight[start]
            elif heads:
                dominator = rustworkx.immediate_dominators(split, start)
                below: Counter[int] = Counter()
                for node in reversed(down.reached(start)):
                    size, above = below[node] + 1, dominator[node]
                    if above >= count:
                        edge = edges[above - count]
                        pairs[edge] += weight[start] * size
                        affected[edge] += weight[start]
                        above = edge[0]
                    below[above] += size
    doubtful = _doubtful(indexed)
    found = [
        Cut((tail, head), pairs[tail, head], affected[tail, head], lost.bit_count(), not doubtful >> tail & 1)
        for tail in indexed.project
        for head, lost in dropped_by_include(indexed, tail).items()
    ]
    return sorted(found, key=lambda cut: (-cut.pairs, cut.edge))


def _doubtful(indexed: IndexedGraph) -> int:
    """An include's cut is in doubt if its file, or any dependant, reaches a file whose includes are."""
    down = indexed.down
    unsure = down.incomplete
    for includer, _ in indexed.likely:
        unsure |= 1 << includer
    doubtful = 0
    for node in indexed.project:
        if down.reach[node] & unsure or not indexed.files[node].dependants_complete:
            doubtful |= down.reach[node]
    return doubtful
