"""How much depends on each file, and how much each pulls in."""

from typing import NamedTuple

from generator.analyse.network import Count, Network


class Hotspot(NamedTuple):
    """`sources` is None where the input holds headers only."""

    node: int
    includes: Count
    dependants: Count
    sources: Count | None


def hotspot(network: Network, node: int) -> Hotspot:
    sources = network.up.count(node, network.sources) if network.sources else None
    return Hotspot(node, network.down.count(node), network.up.count(node), sources)


def hotspots(network: Network, external: bool = False) -> list[Hotspot]:
    """Most depended on first."""
    found = [hotspot(network, node) for node in (network.externals if external else network.project)]
    return sorted(found, key=lambda spot: (-spot.dependants.total, spot.node))
