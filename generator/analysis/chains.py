"""Why one file includes another."""

import heapq
from collections.abc import Container
from itertools import pairwise
from typing import NamedTuple

from generator.analysis.doubts import Doubts, Goal, doubts
from generator.analysis.indexed import IndexedGraph
from generator.analysis.witnesses import Witness
from generator.model.bitset import has, only
from generator.model.digraph import Edge, Node, reachable_from, shortest_path

Chain = list[Node]


class Why(NamedTuple):
    """The answer to `why`.

    `by_direct_include` is sorted shortest first, and one command takes each of its chains whole.

    `proved` uses no likely include. `conditional` is a chain that no command is known to take, and is sought only if
    there is no other. `of_other_commands` has the includes on the way that only other sources' commands take.
    """

    by_direct_include: list[Chain]
    unavoidable: list[Edge]
    proved: Chain | None
    certain: bool
    complete: bool
    conditional: Chain | None
    doubts: Doubts
    of_other_commands: list[Edge]


class _Way(NamedTuple):
    length: int
    guesses: int
    onward: Node


def why(indexed: IndexedGraph, start: Node, goal: Node) -> Why:
    readings = _readings(indexed, start)
    found = [(skipped, chains) for skipped in readings if (chains := _chains(indexed, start, goal, skipped))]
    chains = _best_by_direct_include(indexed, [chain for _, some in found for chain in some])
    if chains and not rests_on_likely(indexed, chains[0]):
        proved: Chain | None = chains[0]
    else:
        candidates = (_proved_chain(indexed, start, goal, skipped) for skipped in readings)
        proved = min(filter(None, candidates), key=len, default=None)
    crossed = list(pairwise(chains[0])) if chains else []
    for skipped, some in found:
        in_this_reading = unavoidable(_following(indexed, skipped), some[0])
        crossed = [edge for edge in crossed if edge in in_this_reading]
    open_to = doubts(indexed, [start], Goal([goal]))
    untaken = indexed.witnesses.untaken(start, indexed.witnesses.opening(start))
    leading_there = indexed.possible.up.reached_from([goal])
    of_others = sorted(edge for edge in untaken if edge[1] in leading_there)
    conditional = None
    if not chains and (open_to.not_followed or of_others):
        conditional = _least_conditional_chain(indexed, start, goal, untaken)
    return Why(
        by_direct_include=chains,
        unavoidable=crossed,
        proved=proved,
        certain=bool(proved) or _map_shows(indexed, start, goal),
        complete=not (any(open_to) or of_others or conditional or indexed.graph.excluded),
        conditional=conditional,
        doubts=open_to,
        of_other_commands=of_others,
    )


def witness_of(indexed: IndexedGraph, chain: Chain) -> Witness | None:
    return indexed.witnesses.witness(chain[0], indexed.witnesses.taking_all(chain))


def rests_on_likely(indexed: IndexedGraph, chain: Chain) -> bool:
    return not indexed.likely.isdisjoint(pairwise(chain))


def _readings(indexed: IndexedGraph, start: Node) -> list[set[Edge]]:
    """For each way in which commands read on from `start`, the includes that they skip."""
    witnesses = indexed.witnesses
    reached = reachable_from(indexed.written, [start])
    disputed = [edge for edge in witnesses.disputed if edge[0] in reached]
    alike = witnesses.distinct(witnesses.opening(start), disputed)
    return [{edge for edge in disputed if witnesses.skipping(edge) & groups} for groups in alike]


def _following(indexed: IndexedGraph, skipped: set[Edge]) -> list[list[Node]]:
    following = list(indexed.written)
    for tail, head in skipped:
        following[tail] = [other for other in following[tail] if other != head]
    return following


def _best_by_direct_include(indexed: IndexedGraph, chains: list[Chain]) -> list[Chain]:
    def cost(chain: Chain) -> tuple[int, int, int]:
        guesses = sum(edge in indexed.likely for edge in pairwise(chain))
        return len(chain), guesses, indexed.written[chain[0]].index(chain[1])

    best: dict[Node, Chain] = {}
    for chain in sorted(chains, key=cost):
        best.setdefault(chain[1], chain)
    return list(best.values())


def _proved_chain(indexed: IndexedGraph, start: Node, goal: Node, skipped: set[Edge]) -> Chain | None:
    following = _following(indexed, skipped)

    def proved(tail: Node) -> list[Node]:
        return [head for head in following[tail] if head != tail and (tail, head) not in indexed.likely]

    onward = shortest_path(proved, proved(start), only(goal))
    return [start, *onward] if onward else None


class _PartialChain(NamedTuple):
    """In this order, the fields say which of two chains is the better."""

    untaken: int
    guesses: int
    length: int
    chain: Chain


def _least_conditional_chain(indexed: IndexedGraph, start: Node, goal: Node, untaken: Container[Edge]) -> Chain | None:
    """The chain with the fewest includes that were not taken; of those, with the fewest guesses; then the shortest."""
    waiting = [_PartialChain(untaken=0, guesses=0, length=0, chain=[start])]
    done = set()
    while waiting:
        best = heapq.heappop(waiting)
        tail = best.chain[-1]
        if tail == goal and best.length:
            return best.chain
        if tail in done:
            continue
        done.add(tail)
        for head in indexed.possible.written[tail]:
            if head == tail and best.length:
                continue
            edge = tail, head
            is_untaken = edge in indexed.not_followed or edge in untaken
            is_guess = edge in indexed.likely
            longer = _PartialChain(
                best.untaken + is_untaken, best.guesses + is_guess, best.length + 1, [*best.chain, head]
            )
            heapq.heappush(waiting, longer)
    return None


def _chains(indexed: IndexedGraph, start: Node, goal: Node, skipped: Container[Edge]) -> list[Chain]:
    """A shortest chain through each of the start's includes.

    Searches back from the goal, never through the start. Of equal chains, the one with fewer guesses wins.
    """
    best = {goal: _Way(0, 0, goal)}
    queue = [goal]
    for head in queue:
        for tail in indexed.up.next[head]:
            if tail == start or (tail, head) in skipped:
                continue
            step = _Way(best[head].length + 1, best[head].guesses + ((tail, head) in indexed.likely), head)
            if tail not in best:
                queue.append(tail)
            best[tail] = min(step, best.get(tail, step))
    chains = []
    for first in indexed.written[start]:
        if first in best and (start, first) not in skipped:
            chain = [start, first]
            while chain[-1] != goal:
                chain.append(best[chain[-1]].onward)
            chains.append(chain)
    return sorted(chains, key=len)


def unavoidable(following: list[list[Node]] | dict[Node, list[Node]], chain: Chain) -> list[Edge]:
    """The includes of a chain that lie on every route between its ends: no detour from before one rejoins the chain
    after it.
    """
    place = {node: index for index, node in enumerate(chain) if index}
    seen: set[Node] = set(chain)
    furthest, found = 0, []
    for index, edge in enumerate(pairwise(chain)):
        queue = [chain[index]]
        for tail in queue:
            for head in following[tail]:
                if (tail, head) != edge and head != tail:
                    furthest = max(furthest, place.get(head, 0))
                    if head not in seen:
                        seen.add(head)
                        queue.append(head)
        if furthest <= index:
            found.append(edge)
    return found


def _map_shows(indexed: IndexedGraph, start: Node, goal: Node) -> bool:
    if not any(file.also_reaches for file in indexed.files):
        return False
    return start != goal and bool(has(indexed.up.sure_reach[goal], start))
