"""What would no longer be reached without one include."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from generator.analyse.indexed import Count, Edge, IndexedGraph, members
from generator.analyse.sole_routes import sole_routes
from generator.analyse.weight import weights
from generator.graph.components import components


class Cut(NamedTuple):
    """`pairs` of (file, file it reaches) are lost, by `affected` files in all. The includer loses `dropped`.

    `lines` is `pairs`, with each lost file weighed by its lines.
    """

    edge: Edge
    pairs: int
    affected: int
    dropped: int
    certain: bool
    lines: Count | None


class ExternalCut(NamedTuple):
    """`spared` project files would no longer reach the external header."""

    edge: Edge
    spared: int
    certain: bool


class _Loss(NamedTuple):
    pairs: int
    lines: int


def dropped(indexed: IndexedGraph, edge: Edge) -> int:
    """The project files that this include is the includer's only route to."""
    return sole_routes(indexed.down).through(*edge)


def losers(indexed: IndexedGraph, edge: Edge) -> int:
    """The files, the includer among them, whose only route to the included file is this include."""
    includer, included = edge
    return sole_routes(indexed.up).through(included, includer)


def dropped_by_include(indexed: IndexedGraph, node: int) -> dict[int, int]:
    return {head: dropped(indexed, (node, head)) for head in indexed.down.next[node]}


def dropped_files(indexed: IndexedGraph, edge: Edge) -> list[int]:
    """What the includer would lose without this include; the files that pull in the most come first."""
    return sorted(members(dropped(indexed, edge)), key=lambda node: -indexed.down.reach[node].bit_count())


def cuts(indexed: IndexedGraph) -> list[Cut]:
    """Every include between project files, largest cut first: in lines where those are known, else in pairs."""
    weight, doubtful = weights(indexed), in_doubt(indexed)
    nothing = weight.count(0)
    found = []
    losses: dict[Edge, _Loss] = {}
    for edge in _along_chains(indexed):
        certain = not doubtful >> edge[0] & 1
        if not (lost := dropped(indexed, edge)):
            losses[edge] = _Loss(0, 0)
            found.append(Cut(edge, 0, 0, 0, certain, nothing))
            continue
        affected = losers(indexed, edge)
        loss = losses[edge] = _next_in_chain(indexed, edge, losses) or _loss(indexed, edge, lost, affected)
        lines = weight.count(lost, loss.lines)
        found.append(Cut(edge, loss.pairs, affected.bit_count(), lost.bit_count(), certain, lines))
    return sorted(found, key=lambda cut: (-losses[cut.edge].lines, -cut.pairs, cut.edge))


def external_cuts(indexed: IndexedGraph) -> list[ExternalCut]:
    """Every include of an external header, largest cut first."""
    partly_known = sum(1 << node for node in indexed.project if not indexed.files[node].externals_complete)
    doubtful = in_doubt(indexed, partly_known)
    found = [
        ExternalCut((tail, head), losers(indexed, (tail, head)).bit_count(), not doubtful >> tail & 1)
        for tail, head in indexed.includes
        if head in indexed.externals
    ]
    return sorted(found, key=lambda cut: (-cut.spared, cut.edge))


def _along_chains(indexed: IndexedGraph) -> Iterable[Edge]:
    """Every include, depth first, so that the links of a chain follow each other."""
    down, seen = indexed.down, set()
    stack = [node for part in down.components for node in part]
    while stack:
        if (tail := stack.pop()) not in seen:
            seen.add(tail)
            stack += down.next[tail]
            yield from ((tail, head) for head in down.next[tail])


def _next_in_chain(indexed: IndexedGraph, edge: Edge, losses: dict[Edge, _Loss]) -> _Loss | None:
    """Where a file has one include and one includer, the routes out are those in, less those that end there,
    plus those that start there."""
    down, up, node = indexed.down, indexed.up, edge[0]
    if len(down.next[node]) != 1 or len(up.next[node]) != 1 or not (before := losses.get((up.next[node][0], node))):
        return None
    ending, starting = up.reach[node].bit_count() - 1, down.reach[node] ^ 1 << node
    lines = before.lines - ending * (indexed.files[node].lines or 0) + weights(indexed).total(starting)
    return _Loss(before.pairs - ending + starting.bit_count(), lines)


def _loss(indexed: IndexedGraph, edge: Edge, lost: int, affected: int) -> _Loss:
    """Each affected file loses a part of what the includer does."""
    if lost.bit_count() == 1 or affected.bit_count() == 1:
        losing = Counter({lost: affected.bit_count()})
    else:
        losing = Counter(lost & ~kept for kept in _reach_after(indexed, edge, affected).values())
    total = weights(indexed).total
    return _Loss(
        sum(times * files.bit_count() for files, times in losing.items()),
        sum(times * total(files) for files, times in losing.items()),
    )


def _reach_after(indexed: IndexedGraph, edge: Edge, affected: int) -> dict[int, int]:
    """What each affected file would reach without the include. Every file comes after those that it reaches."""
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
            bits = 0
            for node in part:
                reach[node] = 1 << node
            for node in part:
                bits |= reach[node]
                for head in following[node]:
                    bits |= reach.get(head) or down.reach[head]
            for node in part:
                reach[node] = bits
    return reach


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
