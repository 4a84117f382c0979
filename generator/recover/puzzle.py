"""One picture as a puzzle: for each box, the set of boxes that it may be listed under.

A box's position is its depth-first number, less one.
"Tail" and "head" follow the picture, so in an included-by picture the head includes the tail.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Set
from functools import cached_property
from typing import NamedTuple

from generator.doxygen.facts import DoxygenPicture
from generator.model.bitset import (
    NOTHING,
    BitSet,
    all_below,
    at_least,
    bit_set,
    has,
    has_several,
    highest,
    lowest,
    members,
    only,
)
from generator.model.graph import Direction
from generator.recover.identity import Identity

Pair = tuple[str, str]

# Centres on one rank differ by rounding only; ranks are at least 40 px apart.
_SAME_RANK = 4

EdgeTest = Callable[[int, int], bool | None]

# Weighing more candidates than this for one box would make a long chain quadratic, to no gain.
MOST_CANDIDATES = 100


class Puzzle:
    def __init__(self, picture: DoxygenPicture, identity: Identity) -> None:
        assert picture.root and picture.direction
        self.picture = picture
        self.root = picture.root
        self.direction = picture.direction
        self.forwards = picture.direction is Direction.INCLUDES
        self.ordered = picture.numbered and picture.edges is None
        listed = picture.boxes
        self.boxes = sorted(listed, key=lambda box: box.number) if self.ordered else listed
        self.ids: list[str | None] = [identity.of(box.link, box.label) if box.link else None for box in self.boxes]
        self.ids[0] = self.root
        self.at: dict[str, int] = {}
        for position, file_id in enumerate(self.ids):
            if file_id is not None:
                self.at.setdefault(file_id, position)
        self.candidates: list[BitSet] = []
        self.ancestors: list[BitSet] = []

    def __len__(self) -> int:
        return len(self.ids)

    def pair(self, tail: int, head: int) -> Pair | None:
        """The includer and the included file that an arrow stands for, if both boxes have names."""
        first, second = self.ids[tail], self.ids[head]
        if first is None or second is None:
            return None
        return (first, second) if self.forwards else (second, first)

    @cached_property
    def listing_order(self) -> list[int]:
        position = {box.number: index for index, box in enumerate(self.boxes)}
        return [position[box.number] for box in self.picture.boxes[1:]]

    @cached_property
    def ranks(self) -> list[int]:
        rank_of: dict[float, int] = {}
        rank, last = -1, float("-inf")
        for centre in sorted({box.centre for box in self.boxes}):
            if centre - last > _SAME_RANK:
                rank += 1
            rank_of[centre], last = rank, centre
        return [rank_of[box.centre] for box in self.boxes]

    @cached_property
    def is_top_down(self) -> bool:
        return self.picture.numbered and self.ranks[0] == 0 and self.ranks.count(0) == 1

    @cached_property
    def drawn(self) -> set[Pair]:
        return {pair for tail, head in self.picture.edges or () if (pair := self.pair(tail, head))}

    @cached_property
    def unnamed_heads(self) -> Counter[int]:
        """How many boxes without a name each box certainly leads to. Ask only once the candidates are final."""
        if self.picture.edges is not None:
            return Counter(tail for tail, head in self.picture.edges if self.ids[head] is None)
        nameless = (bits for bits, file_id in zip(self.candidates, self.ids, strict=False) if file_id is None)
        return Counter(lowest(bits) for bits in nameless if not has_several(bits))

    def start(self, near_cycles: Set[str]) -> bool:
        """Find the candidates that this map allows by itself. False if it contradicts itself."""
        if not self.ordered:
            # All that holds without ids: a box is listed after one of its tails.
            self.candidates = [all_below(head) for head in range(len(self))]
            return True
        waived = bit_set(self.at[file_id] for file_id in near_cycles)
        # A cycle among files that have no maps shows only as ranks that fit no search order.
        everything = all_below(len(self))
        return (self.is_top_down and self._start_by_rank(waived)) or self._start_by_rank(everything)

    def _start_by_rank(self, waived: BitSet) -> bool:
        ranks = self.ranks
        above = [NOTHING] * (max(ranks) + 2)
        for position, rank in enumerate(ranks):
            above[rank + 1] |= only(position)
        for rank in range(1, len(above)):
            above[rank] |= above[rank - 1]
        self.ancestors = [NOTHING]
        stack = only(0)
        for head in range(1, len(ranks)):
            may_be_ancestors = above[ranks[head]]
            if has(waived, head) or not self.ids[head]:
                may_be_ancestors |= waived
            stack &= may_be_ancestors
            self.ancestors.append(stack)
            stack |= only(head)
        self.candidates = self.ancestors.copy()
        return self.trim()

    def trim(self) -> bool:
        """Drops the candidates that the order of the list rules out.

        Along the list the tail never falls, and it rises wherever the ids fall. False if nothing fits.
        """
        candidates = self.candidates
        if not self.ordered:
            return all(candidates[1:])
        floor = previous = 0
        for head in self.listing_order:
            if head < previous:
                floor += 1
            bits = candidates[head] = at_least(candidates[head], floor)
            if not bits:
                return False
            floor, previous = lowest(bits), head
        ceiling = following = len(candidates)
        for head in reversed(self.listing_order):
            if following < head:
                ceiling -= 1
            bits = candidates[head] = candidates[head] & all_below(ceiling)
            ceiling, following = bits.bit_length(), head
        return True

    def open_boxes(self) -> list[int]:
        return [head for head, bits in enumerate(self.candidates) if has_several(bits)]

    def proofs(self) -> set[Pair]:
        if self.picture.edges is not None:
            return self.drawn
        settled = [(highest(bits), head) for head, bits in enumerate(self.candidates) if bits.bit_count() == 1]
        return {pair for tail, head in settled if (pair := self.pair(tail, head))}

    def denies(self, pair: Pair) -> bool:
        """Whether this picture, which shows both files, proves that there is no such include."""
        if self.picture.edges is not None:
            return pair not in self.drawn
        if not self.ordered or not self.candidates:
            return False
        includer, included = pair
        tail, head = self.at[includer], self.at[included]
        if not self.forwards:
            tail, head = head, tail
        return tail < head and not self.candidates[head] & all_below(tail + 1)


class _Span(NamedTuple):
    negated_floor: int
    last_tail: int


def possible_parents(puzzle: Puzzle, candidates: list[BitSet], verdict: EdgeTest) -> list[BitSet] | None:
    """For each box, the boxes from which Doxygen's search may have come to it. A sole one proves a further include.
    None if no search fits.
    """
    floors = _floors(puzzle, candidates, verdict)
    parents = [NOTHING]
    stack = only(0)
    for head in range(1, len(puzzle)):
        stack &= puzzle.ancestors[head]
        possible = at_least(stack, floors[head])
        if possible.bit_count() <= MOST_CANDIDATES:
            possible = bit_set(tail for tail in members(possible) if verdict(tail, head) is not False)
        if not possible:
            return None
        parents.append(possible)
        stack = stack & all_below(highest(possible) + 1) | only(head)
    return parents


def _floors(puzzle: Puzzle, candidates: list[BitSet], verdict: EdgeTest) -> list[int]:
    """For each box, the lowest position that its parent can have.

    A tail is an ancestor of every box numbered between it and its head, so their parents are no lower.
    """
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
