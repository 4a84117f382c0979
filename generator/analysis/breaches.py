"""The includes on which a rule is checked, and the search for those to blame when it is broken."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from generator.analysis.baseline import Violations
from generator.analysis.chains import Chain
from generator.analysis.cycles import Cycle, cycles, loop_through, possible_cycles, witnessed_loop
from generator.analysis.indexed import Edge, IndexedGraph, Routes, possible_routes, proved_routes
from generator.analysis.scope import Ban
from generator.analysis.witnesses import Groups, Witness
from generator.model.digraph import bit_set, members, shortest_path


@dataclass(frozen=True)
class Culprit:
    """An include that breaks a rule. `chain` passes through it, and `built_by` takes the whole chain.

    For a ban, `count` is the files that break the rule through this include. For a cycle, it is the cycle's files, and
    `others` must go too; any one of its `alternatives` could go instead. Unless `blamed`, these are only
    candidates. For a ceiling, it is what the chain's first file pulls in, and `include` brings the most.
    """

    include: Edge
    chain: Chain
    count: int
    others: tuple[Edge, ...] = ()
    alternatives: tuple[Edge, ...] = ()
    blamed: bool = True
    built_by: Witness | None = None


class Reading(NamedTuple):
    """The includes that some `groups` of commands take, and the set of files from which their chains may start."""

    routes: Routes
    starts: int
    groups: Groups


class Possible:
    """Every include that any configuration may take, in one graph. What only these break is unverified."""

    is_proved = False

    def __init__(self, indexed: IndexedGraph, joined: Routes, added: Container[Edge]) -> None:
        """`added` holds the includes that an older version lacks."""
        self.indexed, self.joined, self.added = indexed, joined, added

    def readings(self, joined: Routes) -> Iterator[Reading]:
        """Splits some of the `joined` includes into graphs in each of which every chain counts."""
        yield Reading(joined, self.indexed.project_bits, 0)

    @cached_property
    def cycles(self) -> list[Cycle]:
        clashes = self.indexed.possible.clashes
        return possible_cycles(self.indexed, (edge for edge in self.joined.edges if edge not in clashes))

    def loop(self, cycle: Cycle, edge: Edge) -> list[Edge]:
        """A shortest loop that starts with an include of one of the `cycles`."""
        return loop_through(cycle, edge)

    def witness(self, chain: Chain, groups: Groups = -1) -> Witness | None:
        return None


class Proved(Possible):
    """The proved includes. A chain of them breaks a rule only if one command takes all of it."""

    is_proved = True

    def readings(self, joined: Routes) -> Iterator[Reading]:
        witnesses = self.indexed.witnesses
        if not witnesses.disputed:
            yield Reading(joined, self.indexed.project_bits, -1)
            return
        for group in range(len(witnesses.groups) + 1):
            starts = bit_set(node for node in self.indexed.project if witnesses.opening(node) >> group & 1)
            taken = (edge for edge in joined.edges if witnesses.taking(edge) >> group & 1)
            if starts:
                yield Reading(Routes(self.indexed, taken), starts, 1 << group)

    @cached_property
    def cycles(self) -> list[Cycle]:
        return cycles(self.indexed)

    def loop(self, cycle: Cycle, edge: Edge) -> list[Edge]:
        return witnessed_loop(self.indexed.witnesses, cycle, edge)

    def witness(self, chain: Chain, groups: Groups = -1) -> Witness | None:
        witnesses = self.indexed.witnesses
        return witnesses.witness(chain[0], groups & witnesses.taking_all(chain))


def includes_to_check(indexed: IndexedGraph, added: Container[Edge]) -> tuple[Proved, Possible]:
    proved = proved_routes(indexed)
    return Proved(indexed, proved, added), Possible(indexed, possible_routes(proved), added)


def banned_pairs(reading: Reading, bans: Sequence[Ban]) -> dict[int, int]:
    """For each file that reaches banned ones, those files."""
    reach = reading.routes.down.reach_among(reduce(or_, (ban.targets for ban in bans), 0))
    pairs = {}
    distinct: dict[int, int] = {}
    for ban in bans:
        for source in members(ban.sources & reading.starts):
            if reach[source] and (reached := reach[source] & ban.targets & ~(1 << source)):
                pairs[source] = distinct.setdefault(reached, reached)
    return pairs


class Crossing(NamedTuple):
    """An include by which chains first cross a ban's line, the set of files that they start at, and one of them."""

    include: Edge
    sources: int
    chain: Chain


def crossings(reading: Reading, ban: Ban, new: Violations, old: Violations) -> Iterator[Crossing]:
    """Without all of these includes, no `new` violation of the ban is left. The `old` ones are accepted."""
    routes, starts = reading.routes, ban.sources & reading.starts
    suspects = [source for source in members(starts) if source in new.pairs]
    if not suspects:
        return
    reach = routes.down.reach_among(ban.targets)
    banned = {source: new.pairs[source] for source in suspects if new.pairs[source] & reach[source]}
    breaking = bit_set(banned)
    targets = reduce(or_, (files & reach[source] for source, files in banned.items()), 0)
    # What only accepted violators reach lies beyond the line too. That puts the blame on the include that is new.
    accepted = bit_set(old.pairs)
    beyond = routes.down.reached_from(members(starts & accepted & ~breaking)).union(members(targets))
    before = Routes(routes.indexed, (edge for edge in routes.edges if edge[1] not in beyond)).up
    sources_above = before.reach_among(breaking)
    for tail, head in routes.edges:
        if head not in beyond or not reach[head] & targets:
            continue
        sources = sources_above[tail] & ~(1 << head)
        # For these, all that the include leads to may be accepted.
        in_doubt = sources & accepted if targets >> head & 1 else sources
        sources &= ~bit_set(source for source in members(in_doubt) if not banned[source] & reach[head])
        if sources:
            way_in = shortest_path(before.next.__getitem__, [tail], sources)[::-1]
            way_on = shortest_path(routes.down.next.__getitem__, [head], banned[way_in[0]] & reach[way_in[0]])
            yield Crossing((tail, head), sources, way_in + way_on)
