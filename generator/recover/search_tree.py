"""Each box was first met through some tail, its parent in Doxygen's search.

The list order tells a box's lowest-numbered tail; the parent is its highest. Where they differ, there are
two includes to be had.
"""

import heapq
from collections.abc import Callable
from typing import NamedTuple

from generator.recover.puzzle import Puzzle, highest, lowest, members

Verdict = Callable[[int, int], bool | None]

# Weighing more candidates than this for one box would make a long chain quadratic, to no gain.
MOST_CANDIDATES = 100


class _Span(NamedTuple):
    negated_floor: int
    last_tail: int


def possible_parents(puzzle: Puzzle, candidates: list[int], verdict: Verdict) -> list[int] | None:
    """For each box the set of its possible parents, or None if no search fits."""
    floors = _floors(puzzle, candidates, verdict)
    parents = [0]
    stack = 1
    for head in range(1, len(puzzle)):
        stack &= puzzle.ancestors[head]
        possible = stack >> floors[head] << floors[head]
        if possible.bit_count() <= MOST_CANDIDATES:
            possible = sum(1 << tail for tail in members(possible) if verdict(tail, head) is not False)
        if not possible:
            return None
        parents.append(possible)
        stack = stack & ((2 << highest(possible)) - 1) | 1 << head
    return parents


def _floors(puzzle: Puzzle, candidates: list[int], verdict: Verdict) -> list[int]:
    """A tail is an ancestor of every box numbered between it and its head, so their parents are no lower."""
    floors = [0] * len(puzzle)
    spans: list[_Span] = []
    for head in reversed(range(1, len(puzzle))):
        heapq.heappush(spans, _Span(-lowest(candidates[head]), highest(candidates[head])))
        if puzzle.ancestors[head].bit_count() <= MOST_CANDIDATES:
            for tail in members(puzzle.ancestors[head]):
                if verdict(tail, head):
                    heapq.heappush(spans, _Span(-tail, tail))
        while spans[0].last_tail >= head:
            heapq.heappop(spans)
        floors[head] = -spans[0].negated_floor
    return floors
