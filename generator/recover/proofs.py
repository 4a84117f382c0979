"""What all the pictures together prove: which includes exist, and which cannot."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Set
from functools import cached_property

from generator.graph.model import Direction
from generator.recover.identity import is_external
from generator.recover.puzzle import Pair, Puzzle


class Proofs:
    def __init__(self, puzzles: list[Puzzle], listed: Mapping[str, Set[str]]) -> None:
        """`listed` holds the direct includes of each file whose page or XML was read. It outranks pictures."""
        self.puzzles = puzzles
        self.listed = listed
        self.proved: dict[Pair, set[Puzzle]] = defaultdict(set)
        self.own = {(puzzle.root, puzzle.forwards): puzzle for puzzle in puzzles}
        self.largest = max(map(len, puzzles), default=0)
        self.showing: dict[str, list[Puzzle]] = defaultdict(list)
        for puzzle in puzzles:
            for file_id in puzzle.at:
                self.showing[file_id].append(puzzle)
        self._tails: dict[tuple[str | None, bool], set[str]] = defaultdict(set)
        self._denied: dict[Pair, Puzzle | None] = {}

    @cached_property
    def with_children(self) -> dict[Direction, set[str]]:
        """Ask only once the proofs are final."""
        return {
            Direction.INCLUDES: {includer for includer, _ in self.proved},
            Direction.INCLUDED_BY: {included for _, included in self.proved},
        }

    @cached_property
    def shows_grandchildren(self) -> bool:
        """Whether some picture has a box that is not a direct child of its root."""
        return any(
            self.verdict(puzzle.pair(0, head)) is False for puzzle in self.puzzles for head in range(1, len(puzzle))
        )

    def prove(self, pair: Pair, puzzle: Puzzle) -> None:
        if pair not in self.proved:
            includer, included = pair
            self._tails[included, True].add(includer)
            self._tails[includer, False].add(included)
        self.proved[pair].add(puzzle)

    def proved_tails(self, puzzle: Puzzle, head: int) -> int:
        """The boxes that are proved to lead to this one, as a bit set."""
        tails = self._tails.get((puzzle.ids[head], puzzle.forwards), set())
        shown = filter(puzzle.at.__contains__, tails) if len(tails) < len(puzzle) else tails.intersection(puzzle.at)
        return sum(1 << puzzle.at[tail] for tail in shown)

    def own_puzzle(self, file_id: str, direction: Direction) -> Puzzle | None:
        return self.own.get((file_id, direction is Direction.INCLUDES))

    def verdict(self, pair: Pair | None) -> bool | None:
        """True or False where that is proved, else None."""
        if pair is None:
            return None
        if pair in self.proved:
            return True
        includer, included = pair
        if is_external(includer):
            return False
        if includer in self.listed and not is_external(included):
            return included in self.listed[includer]
        if pair not in self._denied:
            self._denied[pair] = next(self.deniers(pair), None)
        return False if self._denied[pair] else None

    def verdicts_in(self, puzzle: Puzzle) -> Callable[[int, int], bool | None]:
        return lambda tail, head: self.verdict(puzzle.pair(tail, head))

    def grounds(self, pair: Pair) -> set[Puzzle]:
        """The pictures that a verdict rests on."""
        return set(self.proved[pair] if pair in self.proved else self.deniers(pair))

    def forget_doubts(self) -> None:
        """Call after trimming, which may have decided pairs that were open."""
        self._denied = {pair: puzzle for pair, puzzle in self._denied.items() if puzzle}

    def deniers(self, pair: Pair) -> Iterator[Puzzle]:
        includer, included = pair
        # A picture always shows all of its root's direct children.
        for key, other in (((includer, True), included), ((included, False), includer)):
            if (own := self.own.get(key)) is not None and other not in own.at:
                yield own
        for puzzle in self.showing_both(pair):
            if puzzle.denies(pair):
                yield puzzle

    def showing_both(self, pair: Pair) -> Iterator[Puzzle]:
        rare, common = pair
        if len(self.showing.get(rare, ())) > len(self.showing.get(common, ())):
            rare, common = common, rare
        return (puzzle for puzzle in self.showing.get(rare, ()) if common in puzzle.at)
