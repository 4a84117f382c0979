"""Counts the pairs of a file and a file that it reaches that depend on each include."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from generator.analyse.indexed import Edge, IndexedGraph, bit_set, members
from generator.analyse.sole_routes import sole_routes
from generator.analyse.weight import weights
from generator.graph.components import components

_SUMS_KEPT = 4096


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
        self._to, self._from = sole_routes(indexed.down).through, sole_routes(indexed.up).through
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
            parts = [[parts[0][at] for at in part] for part in components(inside)]
        for part in parts:
            bits = bit_set(part)
            for node in part:
                for head in following[node]:
                    bits |= reach.get(head, 0) if head in following else down.reach[head]
            for node in part:
                reach[node] = bits
    return reach
