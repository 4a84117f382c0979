"""Traces offences to the includes that someone would change."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from generator.analyse.chains import Chain
from generator.analyse.check.offences import Offences, size
from generator.analyse.check.scope import Ban
from generator.analyse.cycles import Cycle, Remedy, loop_through, remedy
from generator.analyse.indexed import Edge, bit_set, members
from generator.analyse.routes import Routes, chain_to_nearest
from generator.settings.rules import Rule


@dataclass(frozen=True)
class Breach:
    """`chain` passes through `include`. What `count` counts depends on the rule.

    For a ban, it is the files that break the rule through this include. For a cycle, it is the cycle's files, and
    `others` must go too; any one of its `alternatives` could go instead. Unless `blamed`, these are only
    candidates. For a ceiling, it is what the chain's first file pulls in, and `include` brings the most.
    """

    include: Edge
    chain: Chain
    count: int
    others: tuple[Edge, ...] = ()
    alternatives: tuple[Edge, ...] = ()
    blamed: bool = True


def crossings(routes: Routes, bans: list[Ban], new: Offences, old: Offences) -> list[Breach]:
    """One for each include by which a chain first crosses the line. Without them all, no new offence is left."""
    sources: dict[Edge, int] = {}
    chains: dict[Edge, Chain] = {}
    for ban in bans:
        for edge, behind, chain in _crossings(routes, ban, new, old):
            sources[edge] = sources.get(edge, 0) | behind
            chains[edge] = min(chains.get(edge, chain), chain, key=len)
    found = (Breach(edge, chain, sources[edge].bit_count()) for edge, chain in chains.items())
    return sorted(found, key=lambda breach: (-breach.count, breach.include))


def _crossings(routes: Routes, ban: Ban, new: Offences, old: Offences) -> Iterator[tuple[Edge, int, Chain]]:
    breaking, with_old = ban.sources & bit_set(new.pairs), bit_set(old.pairs)
    if not breaking:
        return
    reach = routes.down.reach
    targets = beyond = 0
    for source in members(breaking):
        targets |= new.pairs[source]
    # What only accepted offenders reach lies beyond the line too. That puts the blame on the include that is new.
    for source in members(ban.sources & with_old & ~breaking):
        beyond |= reach[source]
    beyond |= targets
    before = Routes(routes.indexed, (edge for edge in routes.edges if not beyond >> edge[1] & 1)).up
    for tail, head in routes.edges:
        if not beyond >> head & 1 or not reach[head] & targets:
            continue
        behind = before.reach[tail] & breaking & ~(1 << head)
        in_doubt = behind & with_old if targets >> head & 1 else behind
        behind ^= bit_set(source for source in members(in_doubt) if not new.pairs[source] & reach[head])
        if behind:
            way_in = chain_to_nearest(before.next, tail, behind)[::-1]
            yield (tail, head), behind, way_in + chain_to_nearest(routes.down.next, head, new.pairs[way_in[0]])


def rings(routes: Routes, cycles: list[Cycle], new: Offences, added: Container[Edge]) -> list[Breach]:
    """One for each cycle. It blames the includes that are unproved, or else `added`, or else not in the baseline."""
    indexed, found = routes.indexed, []
    for cycle in cycles:
        gained = [(tail, head) for tail, head in cycle.edges if new.pairs.get(tail, 0) >> head & 1]
        if not gained:
            continue
        unproved = [edge for edge in gained if edge in indexed.likely or edge in indexed.not_followed]
        blamed = {edge for edge in gained if edge in added} or set(gained)
        kind, (first, *rest) = Remedy("new", unproved) if unproved else remedy(cycle, blamed)
        chain = [first[0], *(head for _, head in loop_through(cycle, first))]
        others, alternatives = ((), rest) if kind == "any" else (rest, ())
        found.append(Breach(first, chain, len(cycle.files), tuple(others), tuple(alternatives), kind == "new"))
    return found


def excesses(routes: Routes, proved: Routes, rule: Rule, new: Offences) -> list[Breach]:
    """One for each file over a ceiling. If unproved includes take it over, the chain leads to one of them."""
    down, found = routes.down, []
    for node, count in new.counts.items():
        if unproved := down.reach[node] & ~proved.down.reach[node] & routes.indexed.project_bits:
            chain = chain_to_nearest(down.next, node, unproved)
        else:
            chain = [node, max(down.next[node], key=lambda head: size(routes.indexed, rule, down.reach[head]))]
        found.append(Breach((chain[-2], chain[-1]), chain, count))
    return sorted(found, key=lambda breach: (-breach.count, breach.chain))
