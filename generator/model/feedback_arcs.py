"""Finds a few edges without which a graph has no cycle. Finding the fewest is NP-hard.

There are two steps. The nodes are put in an order in which few edges point backwards, and `feedback_arcs` then keeps
each edge that closes no cycle. `greedy_order` takes linear time; `sifted_order` is slower, and weighs the edges.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import accumulate

from generator.model.digraph import Edge, Node, reachable_from

# Improving an order takes the square of its length, so a huge one gets less of that.
MOST_STEPS = 2_000_000


def feedback_arcs(kept: dict[Node, list[Node]], doubtful: Iterable[Edge]) -> list[Edge]:
    """The doubtful edges that close a cycle. The others are added, in their order, to the acyclic graph `kept`."""
    closing = []
    for tail, head in doubtful:
        if tail in reachable_from(kept, [head]):
            closing.append((tail, head))
        else:
            kept[tail].append(head)
    return closing


def greedy_order(count: int, edges: Iterable[Edge]) -> list[Node]:
    """Eades, Lin and Smyth's order: sinks to the back; sources, then the largest surplus of edges out, to the front."""
    outgoing: list[set[Node]] = [set() for _ in range(count)]
    incoming: list[set[Node]] = [set() for _ in range(count)]
    for tail, head in edges:
        outgoing[tail].add(head)
        incoming[head].add(tail)

    def priority(node: Node) -> tuple[bool, int, Node]:
        is_in_the_middle = bool(outgoing[node] and incoming[node])
        return is_in_the_middle, len(incoming[node]) - len(outgoing[node]), node

    waiting = sorted(map(priority, range(count)))
    front: list[Node] = []
    back: list[Node] = []
    placed = set()
    while waiting:
        entry = heapq.heappop(waiting)
        *_, node = entry
        if node in placed or entry != priority(node):
            continue
        placed.add(node)
        if outgoing[node]:
            front.append(node)
        else:
            back.append(node)
        for other in outgoing[node] | incoming[node]:
            incoming[other].discard(node)
            outgoing[other].discard(node)
            heapq.heappush(waiting, priority(other))
    return front + back[::-1]


def sifted_order(count: int, weights: Mapping[Edge, int]) -> list[Node]:
    """Each node in turn moves to the place where the least weight points backwards, until none can do better."""
    surplus: list[Counter[Node]] = [Counter() for _ in range(count)]
    for (tail, head), weight in weights.items():
        surplus[tail][head] += weight
        surplus[head][tail] -= weight
    order = sorted(range(count), key=lambda node: -surplus[node].total())
    for _ in range(MOST_STEPS // count**2):
        before = order.copy()
        for node in before:
            place = order.index(node)
            order.remove(node)
            costs = [0, *accumulate(surplus[node].get(other, 0) for other in order)]
            if costs[place] > min(costs):
                place = costs.index(min(costs))
            order.insert(place, node)
        if order == before:
            break
    return order
