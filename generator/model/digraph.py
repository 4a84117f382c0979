"""Algorithms on a directed graph, given as a list of successors for each node."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import groupby
from operator import or_
from typing import Any, NamedTuple, TypeVar, overload

from generator.model.bitset import NOTHING, BitSet, bit_set, has, members, only

# A node's number. In an include graph, it is a file's place in `IndexedGraph.files`.
Node = int
NodeSet = BitSet
# From its tail to its head: in an include graph, from the includer to the included file.
Edge = tuple[Node, Node]
Successors = Sequence[Iterable[Node]]
# Whatever else a search may go over, such as paths.
Vertex = TypeVar("Vertex")


def strongly_connected_components(successors: Successors) -> list[list[Node]]:
    """The sets of nodes that all lead to each other. Each comes after all those that it leads to."""
    # Tarjan's algorithm, without recursion. A node's `low` is -1 until it is seen, and `done` once it has a component.
    done = len(successors)
    low, found = [-1] * done, []
    waiting: list[Node] = []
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


def dominators(successors: Successors, start: Node) -> dict[Node, Node]:
    """For each node reached, the last one before it that every path from `start` passes (Cooper et al.)."""
    postorder = _postorder(successors, start)
    rank = {node: place for place, node in enumerate(postorder)}
    predecessors = transposed(successors)
    dominator = {start: start}

    def nearest_common(one: Node, other: Node) -> Node:
        while one != other:
            if rank[one] < rank[other]:
                one = dominator[one]
            else:
                other = dominator[other]
        return one

    while True:
        before = dominator.copy()
        for node in reversed(postorder[:-1]):
            known = [tail for tail in predecessors[node] if tail in dominator]
            dominator[node] = reduce(nearest_common, known)
        if dominator == before:
            return dominator


def _postorder(successors: Successors, start: Node) -> list[Node]:
    finished = []
    seen = {start}
    path = [(start, iter(successors[start]))]
    while path:
        tail, heads = path[-1]
        head = next((head for head in heads if head not in seen), None)
        if head is None:
            finished.append(tail)
            path.pop()
        else:
            seen.add(head)
            path.append((head, iter(successors[head])))
    return finished


@overload
def reachable_from(successors: Successors, starts: Iterable[Node]) -> set[Node]: ...
@overload
def reachable_from(successors: Mapping[Vertex, Iterable[Vertex]], starts: Iterable[Vertex]) -> set[Vertex]: ...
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


def transposed(successors: Successors) -> list[list[Node]]:
    """For each node, those that lead to it."""
    leading: list[list[Node]] = [[] for _ in successors]
    for tail, heads in enumerate(successors):
        for head in heads:
            leading[head].append(tail)
    return leading


def breadth_first(
    successors: Callable[[Vertex], Iterable[Vertex]], starts: Iterable[Vertex]
) -> Iterator[tuple[Vertex, Vertex]]:
    """Each node, nearest first, with the one through which it was reached. A start comes with itself."""
    queue = [(start, start) for start in dict.fromkeys(starts)]
    seen = {start for start, _ in queue}
    for step in queue:
        yield step
        for other in successors(step[0]):
            if other not in seen:
                seen.add(other)
                queue.append((other, step[0]))


def shortest_path(successors: Callable[[Node], Iterable[Node]], starts: Iterable[Node], goals: NodeSet) -> list[Node]:
    """A shortest path from any of the starts to any of the goals. Empty if there is none."""
    came_from = {}
    for node, previous in breadth_first(successors, starts):
        came_from[node] = previous
        if has(goals, node):
            path = [node]
            while came_from[path[-1]] != path[-1]:
                path.append(came_from[path[-1]])
            return path[::-1]
    return []


def transitive_closure(successors: list[list[Node]], components: list[list[Node]]) -> list[NodeSet]:
    """For each node, itself and all that it leads to. This takes memory as nodes times nodes."""
    reach = [NOTHING] * len(successors)
    for component in components:
        bits = bit_set(component)
        for node in component:
            for head in successors[node]:
                bits |= reach[head]
        for node in component:
            reach[node] = bits
    return reach


def goals_reached(successors: list[list[Node]], components: list[list[Node]], goals: NodeSet) -> list[NodeSet]:
    """For each node, the `goals` that it is or leads to. Equal sets share their memory."""
    is_goal = set(members(goals))
    reach = [NOTHING] * len(successors)
    distinct: dict[NodeSet, NodeSet] = {}
    for component in components:
        parts = {id(reach[head]): reach[head] for node in component for head in successors[node] if reach[head]}
        own = [only(node) for node in component if node in is_goal]
        if parts or own:
            bits = reduce(or_, [*parts.values(), *own])
            if id(bits) not in parts:
                bits = distinct.setdefault(bits, bits)
            for node in component:
                reach[node] = bits
    return reach


def heights(components: list[list[Node]]) -> list[int]:
    """For each node, the place of its strongly connected component. It falls along every edge outside a cycle."""
    height = [0] * sum(map(len, components))
    for place, component in enumerate(components):
        for node in component:
            height[node] = place
    return height


def by_height(nodes: NodeSet, height: Sequence[int]) -> Iterator[list[Node]]:
    """Each node after those that it leads to. The nodes of one cycle come together."""
    lowest_first = sorted(members(nodes), key=height.__getitem__)
    for _, cycle in groupby(lowest_first, height.__getitem__):
        yield list(cycle)


class Closure(NamedTuple):
    """A graph, with the `heights` of its nodes and all that each one reaches."""

    successors: list[list[Node]]
    height: list[int]
    reach: list[NodeSet]

    def reach_after(self, removed: Collection[Edge], added: Iterable[Edge], affected: NodeSet) -> dict[Node, NodeSet]:
        """What each affected node would reach once some edges are removed, and others added.

        `affected` must hold every node that loses something. Only these are worked out again.
        """
        edited: dict[Node, list[Node]] = {}
        for tail, _ in removed:
            edited[tail] = [head for head in self.successors[tail] if (tail, head) not in removed]
        for tail, head in added:
            edited[tail] = [*edited.get(tail, self.successors[tail]), head]
        broken = {self.height[tail] for tail, head in removed if self.height[tail] == self.height[head]}

        def successors(node: Node) -> list[Node]:
            return edited.get(node, self.successors[node])

        after: dict[Node, NodeSet] = {}
        for cycle in by_height(affected, self.height):
            parts = components_among(cycle, successors) if self.height[cycle[0]] in broken else [cycle]
            for part in parts:
                reach = bit_set(part)
                for node in part:
                    after[node] = reach
                for node in part:
                    for head in successors(node):
                        reach |= after.get(head) or self.reach[head]
                for node in part:
                    after[node] = reach
        return after


def components_among(nodes: Sequence[Node], successors: Callable[[Node], Iterable[Node]]) -> list[list[Node]]:
    """The strongly connected components of the graph that these nodes form alone."""
    place = {node: number for number, node in enumerate(nodes)}
    inside = [[place[head] for head in successors(node) if head in place] for node in nodes]
    return [[nodes[number] for number in component] for component in strongly_connected_components(inside)]


def transitive_reduction(
    successors: list[list[Node]], components: list[list[Node]], reach: list[NodeSet]
) -> list[list[Node]]:
    """The successors without the edges that a longer path implies.

    A cycle counts as one file, and keeps all the includes inside it.
    """
    component_of = {node: component for component in components for node in component}
    kept = list(successors)
    for component in components:
        outside = {component_of[head][0] for node in component for head in successors[node]} - {component[0]}
        if len(outside) > 1:
            further = NOTHING
            for head in outside:
                further |= reach[head] ^ bit_set(component_of[head])
            for node in component:
                kept[node] = [head for head in successors[node] if not has(further, head)]
    return kept
