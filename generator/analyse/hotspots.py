"""How much depends on each file, and how much each pulls in."""

from typing import NamedTuple

from generator.analyse.indexed import Count, IndexedGraph
from generator.analyse.weight import weights


class Hotspot(NamedTuple):
    """`sources` is None where the input holds headers only. `lines` are those that the file pulls in."""

    node: int
    includes: Count
    dependants: Count
    sources: Count | None
    lines: Count | None


def hotspot(indexed: IndexedGraph, node: int) -> Hotspot:
    sources = indexed.up.count(node, indexed.sources) if indexed.sources else None
    lines = weights(indexed).pulled_in(node) if node in indexed.project else None
    return Hotspot(node, indexed.down.count(node), indexed.up.count(node), sources, lines)


def hotspots(indexed: IndexedGraph, external: bool = False) -> list[Hotspot]:
    """Most depended on first."""
    found = [hotspot(indexed, node) for node in (indexed.externals if external else indexed.project)]
    return sorted(found, key=lambda spot: (-spot.dependants.total, spot.node))
