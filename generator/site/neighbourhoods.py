"""A file's page shows only the files that it reaches and those that reach it. This tells when any of them changed."""

from collections import defaultdict

from generator.analyse.absence import maybe_own
from generator.analyse.indexed import IndexedGraph
from generator.build.cache import digest
from generator.graph.components import components, turned_round
from generator.site.addresses import Addresses


def neighbourhoods(indexed: IndexedGraph, addresses: Addresses) -> list[tuple[bytes, bytes]]:
    """For each file, a digest of all that lies below it, and one of all above, by any kind of include."""
    facts: dict[str, list[object]] = defaultdict(list)
    for edge, include in indexed.includes.items():
        facts[include.includer].append((include, edge in indexed.clashes))
    for skipped in indexed.graph.not_followed:
        facts[skipped.includer].append(skipped)
    for use in indexed.graph.uses:
        facts[use.user].append((use, addresses.links[indexed.number[use.used]]))
    own = [
        digest((file, link, addresses.breadcrumb(file.directory), facts[file.id], node in maybe_own(indexed)))
        for node, (file, link) in enumerate(zip(indexed.files, addresses.links, strict=True))
    ]
    below = [
        [*heads, *map(indexed.number.__getitem__, file.also_reaches)]
        for file, heads in zip(indexed.files, indexed.possible.written, strict=True)
    ]
    above = turned_round(below)
    parts = components(below)
    return list(zip(_chained(own, below, parts), _chained(own, above, parts[::-1]), strict=True))


def _chained(own: list[bytes], following: list[list[int]], parts: list[list[int]]) -> list[bytes]:
    """Each of `parts` is a cycle or a single file, and comes after all that it leads to."""
    chained = [b""] * len(own)
    for part in parts:
        pieces = [own[node] for node in part] + [chained[head] for node in part for head in following[node]]
        whole = digest(sorted(pieces))
        for node in part:
            chained[node] = whole
    return chained
