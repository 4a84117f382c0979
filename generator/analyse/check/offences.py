"""All that is against a rule, as sets. There may be millions of pairs, so nothing lists them."""

from typing import NamedTuple

from generator.analyse.check.scope import Scope
from generator.analyse.cycles import Cycle
from generator.analyse.indexed import IndexedGraph, members
from generator.analyse.routes import Routes
from generator.analyse.weight import weights
from generator.settings.rules import Rule


class Offences(NamedTuple):
    """By file. `pairs` has the banned files that it reaches, or includes in a cycle; `counts`, what it pulls in."""

    pairs: dict[int, int]
    counts: dict[int, int]

    def joined(self, other: "Offences") -> "Offences":
        return Offences(
            self.pairs | {node: self.pairs.get(node, 0) | targets for node, targets in other.pairs.items()},
            self.counts | {node: max(self.counts.get(node, 0), count) for node, count in other.counts.items()},
        )

    def beyond(self, other: "Offences") -> "Offences":
        return Offences(
            {node: left for node, targets in self.pairs.items() if (left := targets & ~other.pairs.get(node, 0))},
            {node: count for node, count in self.counts.items() if count > other.counts.get(node, 0)},
        )


def offences(routes: Routes, cycles: list[Cycle], rule: Rule, scope: Scope) -> Offences:
    found = Offences({}, {})
    for ban in scope.bans:
        for source in members(ban.sources):
            if reached := routes.down.reach[source] & ban.targets & ~(1 << source):
                found.pairs[source] = reached
    for cycle in cycles:
        if any(scope.sources >> node & 1 for node in cycle.files):
            for tail, head in cycle.edges:
                found.pairs[tail] = found.pairs.get(tail, 0) | 1 << head
    if rule.ceiling is not None:
        for source in members(scope.sources):
            if (count := size(routes.indexed, rule, routes.down.reach[source] ^ 1 << source)) > rule.ceiling:
                found.counts[source] = count
    return found


def size(indexed: IndexedGraph, rule: Rule, files: int) -> int:
    """In the unit of the rule's ceiling."""
    if rule.max_lines_all is not None:
        return weights(indexed).total(files)
    return (files & indexed.project_bits).bit_count()
