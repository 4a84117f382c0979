"""Why one file includes another."""

from itertools import pairwise
from typing import NamedTuple

from generator.analysis.doubts import Doubts, doubts
from generator.analysis.indexed import Edge, IndexedGraph
from generator.model.digraph import shortest_path

Chain = list[int]


class Why(NamedTuple):
    """`by_direct_include` is sorted shortest first. `proved` uses no likely include.

    `conditional` is a chain with includes that Doxygen did not follow. It is sought only if there is no other.
    """

    by_direct_include: list[Chain]
    unavoidable: list[Edge]
    proved: Chain | None
    certain: bool
    complete: bool
    conditional: Chain | None
    doubts: Doubts


class _Way(NamedTuple):
    length: int
    guesses: int
    onward: int


def why(indexed: IndexedGraph, start: int, goal: int) -> Why:
    chains = _chains(indexed, start, goal)
    proved = chains[0] if chains and not rests_on_likely(indexed, chains[0]) else proved_chain(indexed, start, goal)
    crossed = unavoidable(indexed.written, chains[0]) if chains else []
    certain = bool(proved) or _map_shows(indexed, start, goal)
    open_to = doubts(indexed, [start], [goal])
    conditional = shortest_chain(indexed.possible, start, goal) if open_to.not_followed and not chains else None
    complete = not any(open_to) and not indexed.graph.excluded
    return Why(chains, crossed, proved, certain, complete, conditional, open_to)


def shortest_chain(indexed: IndexedGraph, start: int, goal: int) -> Chain | None:
    """A proved chain if there is one, else the best of the rest."""
    return proved_chain(indexed, start, goal) or next(iter(_chains(indexed, start, goal)), None)


def proved_chain(indexed: IndexedGraph, start: int, goal: int) -> Chain | None:
    def proved(tail: int) -> list[int]:
        return [head for head in indexed.written[tail] if head != tail and (tail, head) not in indexed.likely]

    onward = shortest_path(proved, proved(start), 1 << goal)
    return [start, *onward] if onward else None


def rests_on_likely(indexed: IndexedGraph, chain: Chain) -> bool:
    return not indexed.likely.isdisjoint(pairwise(chain))


def _chains(indexed: IndexedGraph, start: int, goal: int) -> list[Chain]:
    """Searches back from the goal, never through the start. Of equal chains, the one with fewer guesses wins."""
    best = {goal: _Way(0, 0, goal)}
    queue = [goal]
    for head in queue:
        for tail in indexed.up.next[head]:
            step = _Way(best[head].length + 1, best[head].guesses + ((tail, head) in indexed.likely), head)
            if tail != start and (tail not in best or step < best[tail]):
                if tail not in best:
                    queue.append(tail)
                best[tail] = step
    chains = []
    for first in indexed.written[start]:
        if first in best:
            chain = [start, first]
            while chain[-1] != goal:
                chain.append(best[chain[-1]].onward)
            chains.append(chain)
    return sorted(chains, key=lambda chain: (len(chain), sum(edge in indexed.likely for edge in pairwise(chain))))


def unavoidable(following: list[list[int]] | dict[int, list[int]], chain: Chain) -> list[Edge]:
    """An include of one chain lies on all of them if no detour from before it rejoins the chain after it."""
    place = {node: index for index, node in enumerate(chain) if index}
    seen: set[int] = set(chain)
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


def _map_shows(indexed: IndexedGraph, start: int, goal: int) -> bool:
    if not any(file.also_reaches for file in indexed.files):
        return False
    return start != goal and bool(indexed.up.sure_reach[goal] >> start & 1)
