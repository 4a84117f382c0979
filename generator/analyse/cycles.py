"""Include cycles, and a small set of includes that breaks each. Likely includes and name clashes form none."""

import heapq
from typing import NamedTuple

from generator.analyse.indexed import Edge, IndexedGraph
from generator.graph.components import components, spread

# Putting back needless removals costs a search each, which only a huge tangle cannot afford.
_PUT_BACK_BUDGET = 5_000_000


class Cycle(NamedTuple):
    files: list[int]
    edges: list[Edge]


def cycles(indexed: IndexedGraph) -> list[Cycle]:
    """Largest first."""
    clashes = indexed.clashes
    proved = [[head for head in heads if (tail, head) not in clashes] for tail, heads in enumerate(indexed.down.proved)]
    found = []
    for component in components(proved):
        if len(component) > 1:
            inside, files = set(component), sorted(component)
            found.append(Cycle(files, [(tail, head) for tail in files for head in proved[tail] if head in inside]))
    return sorted(found, key=lambda cycle: (-len(cycle.files), cycle.files))


def self_includes(indexed: IndexedGraph) -> list[int]:
    return [node for node in indexed.project if (node, node) in indexed.includes]


def breaking_set(cycle: Cycle) -> list[Edge]:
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
            if tail not in spread(kept, [head]):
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
