"""What would no longer be reached without one include."""

from typing import NamedTuple

from generator.analyse.indexed import Count, Edge, IndexedGraph, bit_set, members
from generator.analyse.losses import losses
from generator.analyse.sole_routes import sole_routes
from generator.analyse.weight import weights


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
    found = [
        Cut(
            edge,
            loss.pairs,
            loss.affected,
            loss.files.bit_count(),
            not doubtful >> edge[0] & 1,
            weight.count(loss.files, loss.lines),
        )
        for edge, loss in losses(indexed)
    ]
    return sorted(found, key=lambda cut: (-cut.lines.total if cut.lines else 0, -cut.pairs, cut.edge))


def external_cuts(indexed: IndexedGraph) -> list[ExternalCut]:
    """Every include of an external header, largest cut first."""
    partly_known = bit_set(node for node in indexed.project if not indexed.files[node].externals_complete)
    doubtful = in_doubt(indexed, partly_known)
    found = [
        ExternalCut((tail, head), losers(indexed, (tail, head)).bit_count(), not doubtful >> tail & 1)
        for tail, head in indexed.includes
        if head in indexed.externals
    ]
    return sorted(found, key=lambda cut: (-cut.spared, cut.edge))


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
