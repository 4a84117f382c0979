"""How much depends on each file, and what would no longer be reached without one include."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from generator.analysis.compiled import compiled_lines
from generator.analysis.indexed import Count, IndexedGraph, Traversal, derived_once, weights
from generator.model.bitset import NOTHING, bit_set, has, members, only
from generator.model.digraph import Edge, Node, NodeSet, breadth_first, dominators

_SUMS_KEPT = 4096


class EdgeDominators:
    """Tells which files an include is the only route to."""

    def __init__(self, traversal: Traversal) -> None:
        self._traversal = traversal
        # By height: what two of the steps out of a file, or out of a whole cycle, lead to. That has no sole route.
        self._reached_twice = list(map(self._reached_twice_from, traversal.components))
        # The steps inside a cycle without which it falls apart.
        self._bridges: set[Edge] = set()
        for cycle in traversal.components:
            if len(cycle) > 1:
                self._bridges |= self._bridges_of(cycle)

    def _reached_twice_from(self, component: list[Node]) -> NodeSet:
        following, height, reach = self._traversal.next, self._traversal.height, self._traversal.reach
        once = twice = NOTHING
        for tail in component:
            for head in following[tail]:
                if height[head] != height[tail]:
                    twice |= once & reach[head]
                    once |= reach[head]
        return twice

    def _bridges_of(self, cycle: list[Node]) -> set[Edge]:
        following, height = self._traversal.next, self._traversal.height
        steps = [(tail, head) for tail in cycle for head in following[tail] if height[head] == height[tail]]
        steps_back = [(head, tail) for tail, head in steps]
        only_ways_out = {(tail, head) for head, tail in _only_ways_in(steps_back, cycle[0])}
        return _only_ways_in(steps, cycle[0]) | only_ways_out

    def through(self, tail: Node, head: Node) -> NodeSet:
        """The files that `tail` leads to only by its step to `head`."""
        traversal = self._traversal
        if traversal.height[head] != traversal.height[tail]:
            return traversal.reach[head] & ~self._reached_twice[traversal.height[tail]]
        if (tail, head) not in self._bridges:
            return NOTHING
        return traversal.reach[tail] & ~self._reach_without(tail, head)

    def _reach_without(self, start: Node, first: Node) -> NodeSet:
        following, height, reach = self._traversal.next, self._traversal.height, self._traversal.reach

        def onward(tail: Node) -> list[Node]:
            """Outside the cycle there is no way back, so what is reached there is known."""
            heads = following[tail] if height[tail] == height[start] else []
            return [head for head in heads if head != first] if tail == start else heads

        bits = NOTHING
        for node, _ in breadth_first(onward, [start]):
            bits |= only(node) if height[node] == height[start] else reach[node]
        return bits


@derived_once
def edge_dominators(traversal: Traversal) -> EdgeDominators:
    return EdgeDominators(traversal)


def _only_ways_in(steps: list[Edge], start: Node) -> set[Edge]:
    """The steps without which `start` loses some file. With a node for each step, these dominate their heads."""
    number = {node: place for place, node in enumerate({tail for tail, _ in steps})}
    middles = list(enumerate(steps, len(number)))
    split: list[list[Node]] = [[] for _ in number] + [[number[head]] for _, head in steps]
    for middle, (tail, _) in middles:
        split[number[tail]].append(middle)
    dominator = dominators(split, number[start])
    return {(tail, head) for middle, (tail, head) in middles if dominator[number[head]] == middle}


class Loss(NamedTuple):
    """What is lost without one include.

    The includer loses `files`, and each of the `affected` files some of those: `pairs` in all, with `lines`.
    """

    files: NodeSet = NOTHING
    affected: int = 0
    pairs: int = 0
    lines: int = 0


def losses(indexed: IndexedGraph) -> Iterator[tuple[Edge, Loss]]:
    """Every include between project files, depth first, so that each link of a chain follows the one before."""
    down, counter = indexed.down, _PairCounter(indexed)
    stack: list[tuple[int, Loss | None]] = [(node, None) for part in down.components for node in part]
    seen = set()
    while stack:
        tail, way_in = stack.pop()
        if tail not in seen:
            seen.add(tail)
            for head in down.next[tail]:
                loss = counter.loss((tail, head), way_in)
                stack.append((head, loss))
                yield (tail, head), loss


class _PairCounter:
    """Counts the pairs of a file and one that it reaches which rest on one include."""

    def __init__(self, indexed: IndexedGraph) -> None:
        self._indexed = indexed
        self._lines = lru_cache(_SUMS_KEPT)(weights(indexed).total)
        self._without_sole_includer = bit_set(node for node in indexed.project if len(indexed.up.next[node]) != 1)

    def loss(self, edge: Edge, way_in: Loss | None) -> Loss:
        """`way_in` is the loss of some include of the includer. Along a chain, it saves counting afresh."""
        lost = dropped(self._indexed, edge)
        if not lost:
            return Loss()
        relying = relying_on(self._indexed, edge)
        affected = relying.bit_count()
        if lost.bit_count() == 1 or affected == 1:
            return Loss(lost, affected, pairs=affected * lost.bit_count(), lines=affected * self._lines(lost))

        includer = edge[0]
        above = self._indexed.up.reach[includer]
        ending = way_in.files & ~lost if way_in else NOTHING
        if way_in and ending & above == only(includer) and not ending & self._without_sole_includer:
            # The one way in carries every route to `ending`. The other routes go on, and the file adds its own.
            dependants = above.bit_count() - 1
            pairs = way_in.pairs - dependants * ending.bit_count() + lost.bit_count()
            lines = way_in.lines - dependants * self._lines(ending) + self._lines(lost)
            return Loss(lost, affected, pairs, lines)

        after = self._indexed.down.closure.reach_after([edge], (), relying)
        times_lost = Counter(lost & ~kept for kept in after.values())
        pairs = sum(times * files.bit_count() for files, times in times_lost.items())
        lines = sum(times * self._lines(files) for files, times in times_lost.items())
        return Loss(lost, affected, pairs, lines)


class Cut(NamedTuple):
    """What removing an include between project files would cut off.

    `pairs` of (file, file it reaches) are lost, by `affected` files in all. The includer loses `dropped`.

    `lines` is `pairs`, with each lost file weighed by its lines. The compiler would read `compiled` lines fewer.
    """

    edge: Edge
    pairs: int
    affected: int
    dropped: int
    certain: bool
    lines: Count | None
    compiled: int | None


class ExternalCut(NamedTuple):
    """What removing an include of an external header would cut off.

    `spared` project files would no longer reach the external header.
    """

    edge: Edge
    spared: int
    certain: bool
    compiled: int | None


def dropped(indexed: IndexedGraph, edge: Edge) -> NodeSet:
    """The project files that this include is the includer's only route to."""
    return edge_dominators(indexed.down).through(*edge)


def relying_on(indexed: IndexedGraph, edge: Edge) -> NodeSet:
    """The files, the includer among them, whose only route to the included file is this include."""
    includer, included = edge
    return edge_dominators(indexed.up).through(included, includer)


def dropped_by_include(indexed: IndexedGraph, node: Node) -> dict[Node, NodeSet]:
    """What each of a file's includes is the only route to. A source has only what its own commands take."""
    own = indexed.down_from(node)
    return {head: edge_dominators(own).through(node, head) for head in own.next[node]}


def dropped_files(indexed: IndexedGraph, edge: Edge) -> list[Node]:
    """What the includer would lose without this include; the files that pull in the most come first."""
    return sorted(members(dropped(indexed, edge)), key=lambda node: -indexed.down.reach[node].bit_count())


@derived_once
def cuts(indexed: IndexedGraph) -> list[Cut]:
    """Every include between project files, largest cut first: in compiled lines, or else lines, or else pairs."""
    weight, doubtful = weights(indexed), in_doubt(indexed)
    found = [
        Cut(
            edge,
            pairs=loss.pairs,
            affected=loss.affected,
            dropped=loss.files.bit_count(),
            certain=not has(doubtful, edge[0]),
            lines=weight.count(loss.files, loss.lines),
            compiled=_compiled_cut(indexed, edge),
        )
        for edge, loss in losses(indexed)
    ]
    return sorted(found, key=_largest_first)


def _largest_first(cut: Cut) -> tuple[int, int, int, Edge]:
    lines = cut.lines.total if cut.lines else 0
    return -(cut.compiled or 0), -lines, -cut.pairs, cut.edge


@derived_once
def external_cuts(indexed: IndexedGraph) -> list[ExternalCut]:
    """Every include of an external header, largest cut first."""
    partly_known = bit_set(node for node in indexed.project if not indexed.files[node].externals_complete)
    doubtful = in_doubt(indexed, partly_known)
    found = [
        ExternalCut(
            (tail, head),
            spared=relying_on(indexed, (tail, head)).bit_count(),
            certain=not has(doubtful, tail),
            compiled=_compiled_cut(indexed, (tail, head)),
        )
        for tail, head in indexed.includes
        if head in indexed.externals
    ]
    return sorted(found, key=lambda cut: (-(cut.compiled or 0), -cut.spared, cut.edge))


def _compiled_cut(indexed: IndexedGraph, edge: Edge) -> int | None:
    if not (compiled := compiled_lines(indexed)):
        return None
    affected = relying_on(indexed, edge) if edge[0] != edge[1] else NOTHING
    return compiled.saving([edge], (), affected) if affected & compiled.sources else 0


def in_doubt(indexed: IndexedGraph, also_unsure: NodeSet = NOTHING) -> NodeSet:
    """The files whose includes have no certain cut: they, or some dependant, reach a file that is only partly known."""
    down = indexed.down
    unsure = down.incomplete | also_unsure
    for includer, _ in indexed.likely:
        unsure |= only(includer)
    doubtful = NOTHING
    for node in indexed.project:
        if down.reach[node] & unsure or not indexed.files[node].dependants_complete:
            doubtful |= down.reach[node]
    return doubtful


class Hotspot(NamedTuple):
    """How much a file pulls in, and how much depends on it.

    `sources` is None where the input holds headers only. `lines` are those that the file pulls in.

    The compiler reads `compiled` lines for it, in each of the sources that reach it.
    """

    node: Node
    includes: Count
    dependants: Count
    sources: Count | None
    lines: Count | None
    compiled: int | None
    compiled_in_all: int


def hotspot(indexed: IndexedGraph, node: Node) -> Hotspot:
    compiled = compiled_lines(indexed)
    lines_read = compiled.of(node) if compiled else None
    readers = indexed.up.reach[node] & compiled.sources if compiled else NOTHING
    return Hotspot(
        node,
        includes=indexed.count_below(node),
        dependants=indexed.up.count(node),
        sources=indexed.up.count(node, indexed.sources) if indexed.sources else None,
        lines=weights(indexed).pulled_in(node) if node in indexed.project else None,
        compiled=lines_read,
        compiled_in_all=(lines_read or 0) * readers.bit_count(),
    )


def hotspots(indexed: IndexedGraph) -> list[Hotspot]:
    """The project's files, the most depended on first."""
    found = [hotspot(indexed, node) for node in indexed.project]
    return sorted(found, key=lambda spot: (-spot.dependants.total, spot.node))


def external_hotspots(indexed: IndexedGraph) -> list[Hotspot]:
    """The external headers: first those that cost the compiler most, and then the most depended on."""
    found = [hotspot(indexed, node) for node in indexed.externals]
    return sorted(found, key=lambda spot: (-spot.compiled_in_all, -spot.dependants.total, spot.node))
