"""The includes on which a rule is checked, and the search for those to blame when it is broken."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from generator.analysis.baseline import Violations
from generator.analysis.chains import Chain
from generator.analysis.cycles import Cycle, cycles, loop_through, possible_cycles, witnessed_loop
from generator.analysis.indexed import IndexedGraph, Routes, possible_routes, proved_routes
from generator.analysis.scope import Ban
from generator.analysis.witnesses import Groups, Witness
from generator.model.bitset import EVERYTHING, NOTHING, bit_set, has, members, only, union
from generator.model.digraph import Edge, Node, NodeSet, shortest_path


@dataclass(frozen=True)
class Culprit:
    """An include that breaks a rule. `chain` passes through it, and `built_by` takes the whole chain."""

    include: Edge
    chain: Chain
    # The number that the rule's `explain` speaks of: the files that break a ban through this include, the files of a
    # cycle, or what the chain's first file pulls in.
    count: int
    # For a cycle: the includes that must go too, and those of which any one could go instead.
    others: tuple[Edge, ...] = ()
    alternatives: tuple[Edge, ...] = ()
    # False if these includes are only candidates, and not known to be new.
    blamed: bool = True
    built_by: Witness | None = None


class Subgraph(NamedTuple):
    """The includes that some `groups` of commands take, and the set of files from which their chains may start."""

    routes: Routes
    starts: NodeSet
    groups: Groups


class Includes(ABC):
    """The includes on which a rule is checked: first the `Proved` ones, then all `Possible` ones."""

    def __init__(self, indexed: IndexedGraph, joined: Routes, added: Container[Edge]) -> None:
        """`joined` has the includes of all commands together. `added` holds those that an older version lacks."""
        self.indexed, self.joined, self.added = indexed, joined, added

    @abstractmethod
    def subgraphs(self, joined: Routes) -> Iterator[Subgraph]:
        """Splits some of the `joined` includes into graphs in each of which every chain counts."""

    @property
    @abstractmethod
    def cycles(self) -> list[Cycle]:
        """The cycles among these includes."""

    @abstractmethod
    def loop(self, cycle: Cycle, edge: Edge) -> list[Edge]:
        """A shortest loop that starts with an include of one of the `cycles`."""

    @abstractmethod
    def witness(self, chain: Chain, groups: Groups = EVERYTHING) -> Witness | None:
        """A command of these groups that takes the whole chain, if one is known."""


class Possible(Includes):
    """Every include that any configuration may take, in one graph. What only these break is unverified."""

    def subgraphs(self, joined: Routes) -> Iterator[Subgraph]:
        yield Subgraph(joined, self.indexed.project_bits, groups=NOTHING)

    @cached_property
    def cycles(self) -> list[Cycle]:
        clashes = self.indexed.possible.clashes
        return possible_cycles(self.indexed, (edge for edge in self.joined.edges if edge not in clashes))

    def loop(self, cycle: Cycle, edge: Edge) -> list[Edge]:
        return loop_through(cycle, edge)

    def witness(self, chain: Chain, groups: Groups = EVERYTHING) -> Witness | None:
        return None


class Proved(Includes):
    """The proved includes. A chain of them breaks a rule only if one command takes all of it."""

    def subgraphs(self, joined: Routes) -> Iterator[Subgraph]:
        witnesses = self.indexed.witnesses
        if not witnesses.disputed:
            yield Subgraph(joined, self.indexed.project_bits, groups=EVERYTHING)
            return
        # One more than there are groups: the last stands for the files that no command opens.
        for group in range(len(witnesses.groups) + 1):
            starts = bit_set(node for node in self.indexed.project if has(witnesses.opening(node), group))
            taken = (edge for edge in joined.edges if has(witnesses.taking(edge), group))
            if starts:
                yield Subgraph(Routes(self.indexed, taken), starts, only(group))

    @cached_property
    def cycles(self) -> list[Cycle]:
        return cycles(self.indexed)

    def loop(self, cycle: Cycle, edge: Edge) -> list[Edge]:
        return witnessed_loop(self.indexed.witnesses, cycle, edge)

    def witness(self, chain: Chain, groups: Groups = EVERYTHING) -> Witness | None:
        witnesses = self.indexed.witnesses
        return witnesses.witness(chain[0], groups & witnesses.taking_all(chain))


def includes_to_check(indexed: IndexedGraph, added: Container[Edge]) -> tuple[Proved, Possible]:
    proved = proved_routes(indexed)
    return Proved(indexed, proved, added), Possible(indexed, possible_routes(proved), added)


def banned_pairs(subgraph: Subgraph, bans: Sequence[Ban]) -> dict[Node, NodeSet]:
    """For each file that reaches banned ones, those files."""
    reach = subgraph.routes.down.reach_among(union(ban.targets for ban in bans))
    pairs = {}
    distinct: dict[NodeSet, NodeSet] = {}
    for ban in bans:
        for source in members(ban.sources & subgraph.starts):
            if not reach[source]:
                continue
            if reached := reach[source] & ban.targets & ~only(source):
                pairs[source] = distinct.setdefault(reached, reached)
    return pairs


class Crossing(NamedTuple):
    """An include by which chains first cross a ban's line, the set of files that they start at, and one of them."""

    include: Edge
    sources: NodeSet
    chain: Chain


def crossings(subgraph: Subgraph, ban: Ban, new: Violations, old: Violations) -> Iterator[Crossing]:
    """The includes to blame for a ban.

    Without all of these includes, no `new` violation of the ban is left. The `old` ones are accepted.
    """
    routes, starts = subgraph.routes, ban.sources & subgraph.starts
    suspects = [source for source in members(starts) if source in new.pairs]
    if not suspects:
        return

    # Which sources break the ban in this subgraph, and with which targets.
    reach = routes.down.reach_among(ban.targets)
    banned = {source: new.pairs[source] for source in suspects if new.pairs[source] & reach[source]}
    breaking = bit_set(banned)
    targets = union(files & reach[source] for source, files in banned.items())

    # Beyond the line lie those targets, and all that accepted violators reach. So the blame falls on what is new.
    accepted = bit_set(old.pairs)
    beyond = routes.down.reached_from(members(starts & accepted & ~breaking)).union(members(targets))
    before = Routes(routes.indexed, (edge for edge in routes.edges if edge[1] not in beyond)).up
    sources_above = before.reach_among(breaking)

    for tail, head in routes.edges:
        crosses = head in beyond and reach[head] & targets
        if not crosses:
            continue
        sources = sources_above[tail] & ~only(head)
        # For these, all that the include leads to may be accepted.
        in_doubt = sources & accepted if has(targets, head) else sources
        innocent = bit_set(source for source in members(in_doubt) if not banned[source] & reach[head])
        sources &= ~innocent
        if sources:
            way_in = shortest_path(before.next.__getitem__, [tail], sources)[::-1]
            source = way_in[0]
            way_on = shortest_path(routes.down.next.__getitem__, [head], banned[source] & reach[source])
            yield Crossing((tail, head), sources, way_in + way_on)
