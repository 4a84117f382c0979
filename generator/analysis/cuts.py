"""How much depends on each file, and what would no longer be reached without one include."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from generator.analysis.compiled import compiled_lines
from generator.analysis.indexed import Count, Edge, IndexedGraph, Traversal, derived_once, weights
from generator.model.digraph import bit_set, breadth_first, dominators, members, strongly_connected_components

_SUMS_KEPT = 4096


class EdgeDominators:
    def __init__(self, traversal: Traversal) -> None:
        self._traversal = traversal
        following, height, reach = traversal.next, traversal.height, traversal.reach
        # A cycle counts as one file: what two of the steps out of it lead to has no sole route.
        self._shared = []
        self._bridges: set[Edge] = set()
        for level, part in enumerate(traversal.components):
            once = twice = 0
            for head in (head for tail in part for head in following[tail] if height[head] != level):
                twice |= once & reach[head]
                once |= reach[head]
            self._shared.append(twice)
            if len(part) > 1:
                steps = [(tail, head) for tail in part for head in following[tail] if height[head] == level]
                self._bridges |= _only_ways_in(steps, part[0])
                self._bridges |= {(tail, head) for head, tail in _only_ways_in([(b, a) for a, b in steps], part[0])}

    def through(self, tail: int, head: int) -> int:
        """The files that `tail` leads to only by its step to `head`."""
        traversal = self._traversal
        if traversal.height[head] != traversal.height[tail]:
            return traversal.reach[head] & ~self._shared[traversal.height[tail]]
        if (tail, head) not in self._bridges:
            return 0
        return traversal.reach[tail] & ~self._reach_without(tail, head)

    def _reach_without(self, start: int, first: int) -> int:
        following, height, reach = self._traversal.next, self._traversal.height, self._traversal.reach

        def onward(tail: int) -> list[int]:
            """Outside the cycle there is no way back, so what is reached there is known."""
            heads = following[tail] if height[tail] == height[start] else []
            return [head for head in heads if head != first] if tail == start else heads

        bits = 0
        for node, _ in breadth_first(onward, [start]):
            bits |= 1 << node if height[node] == height[start] else reach[node]
        return bits


@derived_once
def edge_dominators(traversal: Traversal) -> EdgeDominators:
    return EdgeDominators(traversal)


def _only_ways_in(steps: list[Edge], start: int) -> set[Edge]:
    """The steps without which `start` loses some file. With a node for each step, these dominate their heads."""
    number = {node: place for place, node in enumerate({tail for tail, _ in steps})}
    middles = list(enumerate(steps, len(number)))
    split: list[list[int]] = [[] for _ in number] + [[number[head]] for _, head in steps]
    for middle, (tail, _) in middles:
        split[number[tail]].append(middle)
    dominator = dominators(split, number[start])
    return {(tail, head) for middle, (tail, head) in middles if dominator[number[head]] == middle}


class Loss(NamedTuple):
    """The includer loses `files`, and each of the `affected` files some of those: `pairs` in all, with `lines`."""

    files: int = 0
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
                loss = counter.loss(tail, head, way_in)
                stack.append((head, loss))
                yield (tail, head), loss


class _PairCounter:
    def __init__(self, indexed: IndexedGraph) -> None:
        self._indexed, self._up = indexed, indexed.up
        self._to, self._from = edge_dominators(indexed.down).through, edge_dominators(indexed.up).through
        self._lines = lru_cache(_SUMS_KEPT)(weights(indexed).total)
        self._shared = bit_set(node for node in indexed.project if len(indexed.up.next[node]) != 1)

    def loss(self, tail: int, head: int, way_in: Loss | None) -> Loss:
        if not (files := self._to(tail, head)):
            return Loss()
        losers = self._from(head, tail)
        size, affected = files.bit_count(), losers.bit_count()
        if size == 1 or affected == 1:
            return Loss(files, affected, affected * size, affected * self._lines(files))
        ending, reaching = way_in.files & ~files if way_in else 0, self._up.reach[tail]
        if way_in and ending & reaching == 1 << tail and not ending & self._shared:
            # The one way in carries every route to `ending`. The other routes go on, and the file adds its own.
            dependants = reaching.bit_count() - 1
            pairs = way_in.pairs - dependants * ending.bit_count() + size
            return Loss(files, affected, pairs, way_in.lines - dependants * self._lines(ending) + self._lines(files))
        losing = Counter(files & ~kept for kept in _reach_after(self._indexed, (tail, head), losers).values())
        pairs = sum(times * lost.bit_count() for lost, times in losing.items())
        return Loss(files, affected, pairs, sum(times * self._lines(lost) for lost, times in losing.items()))


def _reach_after(indexed: IndexedGraph, edge: Edge, affected: int) -> dict[int, int]:
    """What each affected file would reach without the include."""
    down, (includer, included) = indexed.down, edge
    following = {node: down.next[node] for node in members(affected)}
    following[includer] = [head for head in following[includer] if head != included]
    reach: dict[int, int] = {}
    for _, level in groupby(sorted(following, key=down.height.__getitem__), down.height.__getitem__):
        parts = [list(level)]
        if down.height[parts[0][0]] == down.height[included]:  # the cycle that the include was part of falls apart
            place = {node: at for at, node in enumerate(parts[0])}
            inside = [[place[head] for head in following[node] if head in place] for node in place]
            parts = [[parts[0][at] for at in part] for part in strongly_connected_components(inside)]
        for part in parts:
            bits = bit_set(part)
            for node in part:
                for head in following[node]:
                    bits |= reach.get(head, 0) if head in following else down.reach[head]
            for node in part:
                reach[node] = bits
    return reach


class Cut(NamedTuple):
    """`pairs` of (file, file it reaches) are lost, by `affected` files in all. The includer loses `dropped`.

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
    """`spared` project files would no longer reach the external header."""

    edge: Edge
    spared: int
    certain: bool
    compiled: int | None


def dropped(indexed: IndexedGraph, edge: Edge) -> int:
    """The project files that this include is the includer's only route to."""
    return edge_dominators(indexed.down).through(*edge)


def losers(indexed: IndexedGraph, edge: Edge) -> int:
    """The files, the includer among them, whose only route to the included file is this include."""
    includer, included = edge
    return edge_dominators(indexed.up).through(included, includer)


def dropped_by_include(indexed: IndexedGraph, node: int) -> dict[int, int]:
    """For a file's own page, on which a source has only what its commands take."""
    own = indexed.down_from(node)
    return {head: edge_dominators(own).through(node, head) for head in own.next[node]}


def dropped_files(indexed: IndexedGraph, edge: Edge) -> list[int]:
    """What the includer would lose without this include; the files that pull in the most come first."""
    return sorted(members(dropped(indexed, edge)), key=lambda node: -indexed.down.reach[node].bit_count())


@derived_once
def cuts(indexed: IndexedGraph) -> list[Cut]:
    """Every include between project files, largest cut first: in compiled lines, or else lines, or else pairs."""
    weight, doubtful = weights(indexed), in_doubt(indexed)
    found = [
        Cut(
            edge,
            loss.pairs,
            loss.affected,
            loss.files.bit_count(),
            not doubtful >> edge[0] & 1,
            weight.count(loss.files, loss.lines),
            _compiled_cut(indexed, edge),
        )
        for edge, loss in losses(indexed)
    ]
    return sorted(
        found, key=lambda cut: (-(cut.compiled or 0), -cut.lines.total if cut.lines else 0, -cut.pairs, cut.edge)
    )


@derived_once
def external_cuts(indexed: IndexedGraph) -> list[ExternalCut]:
    """Every include of an external header, largest cut first."""
    partly_known = bit_set(node for node in indexed.project if not indexed.files[node].externals_complete)
    doubtful = in_doubt(indexed, partly_known)
    found = [
        ExternalCut(
            (tail, head),
            losers(indexed, (tail, head)).bit_count(),
            not doubtful >> tail & 1,
            _compiled_cut(indexed, (tail, head)),
        )
        for tail, head in indexed.includes
        if head in indexed.externals
    ]
    return sorted(found, key=lambda cut: (-(cut.compiled or 0), -cut.spared, cut.edge))


def _compiled_cut(indexed: IndexedGraph, edge: Edge) -> int | None:
    if not (compiled := compiled_lines(indexed)):
        return None
    affected = losers(indexed, edge) if edge[0] != edge[1] else 0
    return compiled.saving([edge], (), affected) if affected & compiled.sources else 0


def in_doubt(indexed: IndexedGraph, also_unsure: int = 0) -> int:
    """An include's cut is in doubt if its file, or any dependant, reaches a file whose includes are."""
    down = indexed.down
    unsure = down.incomplete | also_unsure
    for includer, _ in indexed.likely:
        unsure |= 1 << includer
    doubtful = 0
    for node in indexed.project:
        if down.reach[node] & unsure or not indexed.files[node].dependants_complete:
            doubtful |= down.reach[node]
    return doubtful


class Hotspot(NamedTuple):
    """`sources` is None where the input holds headers only. `lines` are those that the file pulls in.

    The compiler reads `compiled` lines for it, in each of the sources that reach it.
    """

    node: int
    includes: Count
    dependants: Count
    sources: Count | None
    lines: Count | None
    compiled: int | None
    compiled_in_all: int


def hotspot(indexed: IndexedGraph, node: int) -> Hotspot:
    sources = indexed.up.count(node, indexed.sources) if indexed.sources else None
    lines = weights(indexed).pulled_in(node) if node in indexed.project else None
    read = compiled.of(node) if (compiled := compiled_lines(indexed)) else None
    in_all = read * (indexed.up.reach[node] & compiled.sources).bit_count() if compiled and read else 0
    return Hotspot(node, indexed.count_below(node), indexed.up.count(node), sources, lines, read, in_all)


def hotspots(indexed: IndexedGraph, external: bool = False) -> list[Hotspot]:
    """Most depended on first; of external headers, those that cost the compiler most."""
    found = [hotspot(indexed, node) for node in (indexed.externals if external else indexed.project)]
    return sorted(found, key=lambda spot: (-spot.compiled_in_all * external, -spot.dependants.total, spot.node))
