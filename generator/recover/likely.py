"""Best-fit includes for the boxes that proof leaves open."""

from functools import cache
from itertools import islice

from generator.model.bitset import NOTHING, BitSet, has_several, highest, lowest, only
from generator.recover.proofs import Proofs
from generator.recover.puzzle import Pair, Puzzle, possible_parents

# Costs of an assignment. Only their order matters much.
_NEW_TAIL = 2.0
_NEW_TAIL_JUST_BEFORE = 0.0
_PER_RANK_SKIPPED = 1.0
_ALREADY_PROVED = -2.0
_DOUBTED = 10.0
_UNLINKED_TAIL = 20.0

_NEAREST_CANDIDATES = 16
_PICTURES_CONSULTED = 40


def likely_includes(proofs: Proofs) -> dict[Pair, None]:
    """The best guesses, in the order of the pictures."""
    guesser = _Guesser(proofs)
    found: dict[Pair, None] = {}
    for puzzle in proofs.puzzles:
        if puzzle.candidates:
            for tail, head in guesser.edges(puzzle):
                if (pair := puzzle.pair(tail, head)) and proofs.verdict(pair) is None:
                    found[pair] = None
    return found


class _Guesser:
    def __init__(self, proofs: Proofs) -> None:
        self._proofs = proofs
        self._is_doubted = cache(self._doubted)

    def edges(self, puzzle: Puzzle) -> list[tuple[int, int]]:
        # A box that a proved include already explains needs no guess.
        open_boxes = [
            head
            for head in puzzle.open_boxes()
            if puzzle.ids[head] and not puzzle.candidates[head] & self._proofs.proved_tails(puzzle, head)
        ]
        if not puzzle.ordered:
            return [(lowest(puzzle.candidates[head]), head) for head in open_boxes]
        if not open_boxes:
            return []
        tails = self._best_tails(puzzle)
        return [(tails[head], head) for head in open_boxes] + self._search_parents(puzzle, tails)

    def _doubted(self, pair: Pair) -> bool:
        """Whether some map speaks against an include: it ranks the includer no higher, or has room for both files and
        shows one.
        """
        for forwards, (tail, head) in ((True, pair), (False, pair[::-1])):
            puzzles = (puzzle for puzzle in self._proofs.showing[tail] if puzzle.forwards is forwards)
            for puzzle in islice(puzzles, _PICTURES_CONSULTED):
                if head not in puzzle.at:
                    if len(puzzle) < self._proofs.largest and puzzle.at[tail] > 0 and max(puzzle.ranks) > 1:
                        return True
                elif puzzle.is_top_down and puzzle.ranks[puzzle.at[tail]] >= puzzle.ranks[puzzle.at[head]]:
                    return True
        return False

    def _cost(self, puzzle: Puzzle, tail: int, head: int) -> float:
        if puzzle.ids[tail] is None:
            return _UNLINKED_TAIL
        if pair := puzzle.pair(tail, head):
            if self._proofs.verdict(pair):
                return _ALREADY_PROVED
            if self._is_doubted(pair):
                return _DOUBTED
        return _PER_RANK_SKIPPED * abs(puzzle.ranks[head] - puzzle.ranks[tail] - 1)

    def _best_tails(self, puzzle: Puzzle) -> dict[int, int]:
        """The cheapest tail for every box that keeps to the list order, by dynamic programming. It is cheap to keep the
        last tail, or to take one that is numbered just before or drawn just above. An unlinked or doubted one is dear.
        """
        costs = {0: 0.0}
        steps: list[dict[int, int]] = []
        previous = 0
        for head in puzzle.listing_order:
            bits = puzzle.candidates[head]
            came_from, next_costs = {}, {}
            for tail in _few_of(bits):
                switch = _NEW_TAIL_JUST_BEFORE if tail + 1 == head else _NEW_TAIL
                options = [
                    (cost + (switch if before < tail else 0.0), before)
                    for before, cost in costs.items()
                    if before < tail or (before == tail and previous < head)
                ]
                if options:
                    cost, came_from[tail] = min(options)
                    next_costs[tail] = cost + self._cost(puzzle, tail, head) if has_several(bits) else cost
            costs, previous = next_costs, head
            steps.append(came_from)
        tail = min(costs, key=lambda last: (costs[last], last))
        tails = {}
        for head, came_from in zip(reversed(puzzle.listing_order), reversed(steps), strict=True):
            tails[head], tail = tail, came_from[tail]
        return tails

    def _search_parents(self, puzzle: Puzzle, tails: dict[int, int]) -> list[tuple[int, int]]:
        """Taking the best tails as true, the boxes that have just one believable parent."""

        def believed(tail: int, head: int) -> bool | None:
            if tails[head] == tail:
                return True
            pair = puzzle.pair(tail, head)
            verdict = self._proofs.verdict(pair)
            if verdict is None and (puzzle.ids[tail] is None or (pair and self._is_doubted(pair))):
                return False
            return verdict

        fixed = [NOTHING] + [only(tails[head]) for head in range(1, len(puzzle))]
        parents = possible_parents(puzzle, fixed, believed) or []
        return [(lowest(bits), head) for head, bits in enumerate(parents) if bits.bit_count() == 1]


def _few_of(bits: BitSet) -> list[int]:
    """The nearest candidates, and the lowest, which always fits the order."""
    few = [lowest(bits)]
    bits ^= only(few[0])
    while bits and len(few) <= _NEAREST_CANDIDATES:
        few.append(highest(bits))
        bits ^= only(few[-1])
    return few
