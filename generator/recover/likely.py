"""Best-fit includes for the boxes that proof leaves open."""

from functools import cache
from itertools import islice

from generator.recover.search_tree import possible_parents
from generator.recover.sheet import Pair, Sheet, highest, is_single, lowest
from generator.recover.table import Table

# Costs of an assignment. Only their order matters much.
_NEW_TAIL = 2.0
_NEW_TAIL_JUST_BEFORE = 0.0
_PER_RANK_SKIPPED = 1.0
_ALREADY_PROVED = -2.0
_DOUBTED = 10.0
_UNLINKED_TAIL = 20.0

_NEAREST_CANDIDATES = 16
_PICTURES_CONSULTED = 40


def likely_includes(table: Table) -> dict[Pair, None]:
    """In the order of the pictures."""
    guesser = _Guesser(table)
    found: dict[Pair, None] = {}
    for sheet in table.sheets:
        if sheet.candidates:
            for tail, head in guesser.edges(sheet):
                if (pair := sheet.pair(tail, head)) and table.verdict(pair) is None:
                    found[pair] = None
    return found


class _Guesser:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._is_doubted = cache(self._doubted)

    def edges(self, sheet: Sheet) -> list[tuple[int, int]]:
        # A box that a proved include already explains needs no guess.
        open_boxes = [
            head
            for head in sheet.open_boxes()
            if sheet.ids[head] and not sheet.candidates[head] & self._table.proved_tails(sheet, head)
        ]
        if not sheet.ordered:
            return [(lowest(sheet.candidates[head]), head) for head in open_boxes]
        if not open_boxes:
            return []
        tails = self._best_tails(sheet)
        return [(tails[head], head) for head in open_boxes] + self._search_parents(sheet, tails)

    def _doubted(self, pair: Pair) -> bool:
        """Some map ranks the includer no higher than the included, or has room for both and shows one."""
        for forwards, (tail, head) in ((True, pair), (False, pair[::-1])):
            sheets = (sheet for sheet in self._table.showing[tail] if sheet.forwards is forwards)
            for sheet in islice(sheets, _PICTURES_CONSULTED):
                if head not in sheet.at:
                    if len(sheet) < self._table.largest and sheet.at[tail] > 0 and max(sheet.ranks) > 1:
                        return True
                elif sheet.is_top_down and sheet.ranks[sheet.at[tail]] >= sheet.ranks[sheet.at[head]]:
                    return True
        return False

    def _cost(self, sheet: Sheet, tail: int, head: int) -> float:
        if sheet.ids[tail] is None:
            return _UNLINKED_TAIL
        if pair := sheet.pair(tail, head):
            if self._table.verdict(pair):
                return _ALREADY_PROVED
            if self._is_doubted(pair):
                return _DOUBTED
        return _PER_RANK_SKIPPED * abs(sheet.ranks[head] - sheet.ranks[tail] - 1)

    def _best_tails(self, sheet: Sheet) -> dict[int, int]:
        """The cheapest tail for every box that keeps to the list order, by dynamic programming."""
        costs = {0: 0.0}
        steps: list[dict[int, int]] = []
        previous = 0
        for head in sheet.listing_order:
            bits = sheet.candidates[head]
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
                    next_costs[tail] = cost if is_single(bits) else cost + self._cost(sheet, tail, head)
            costs, previous = next_costs, head
            steps.append(came_from)
        tail = min(costs, key=lambda last: (costs[last], last))
        tails = {}
        for head, came_from in zip(reversed(sheet.listing_order), reversed(steps), strict=True):
            tails[head], tail = tail, came_from[tail]
        return tails

    def _search_parents(self, sheet: Sheet, tails: dict[int, int]) -> list[tuple[int, int]]:
        """Taking the best tails as true, the boxes that have just one believable parent."""

        def believed(tail: int, head: int) -> bool | None:
            if tails[head] == tail:
                return True
            pair = sheet.pair(tail, head)
            verdict = self._table.verdict(pair)
            if verdict is None and (sheet.ids[tail] is None or (pair and self._is_doubted(pair))):
                return False
            return verdict

        fixed = [0] + [1 << tails[head] for head in range(1, len(sheet))]
        parents = possible_parents(sheet, fixed, believed) or []
        return [(lowest(bits), head) for head, bits in enumerate(parents) if bits and is_single(bits)]


def _few_of(bits: int) -> list[int]:
    """The nearest candidates, and the lowest, which always fits the order."""
    few = [lowest(bits)]
    bits &= bits - 1
    while bits and len(few) <= _NEAREST_CANDIDATES:
        few.append(highest(bits))
        bits ^= 1 << few[-1]
    return few
