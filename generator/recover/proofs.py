"""Proves includes by trimming every map with what the others show, until nothing changes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Set
from functools import cached_property
from typing import NamedTuple

from generator.doxygen.names import decode_name
from generator.model.bitset import BitSet, all_below, at_least, bit_set, has_several, lowest, members, only
from generator.model.digraph import reachable_from, strongly_connected_components, transposed
from generator.model.graph import Direction
from generator.problems import Notice, Warnings, some_of
from generator.recover.identity import is_external
from generator.recover.puzzle import MOST_CANDIDATES, Pair, Puzzle, possible_parents

# After this many restarts both sides of a conflict are set aside, which bounds the work on a hopeless mix.
_CAREFUL_ROUNDS = 4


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
        """The files that are proved to have a neighbour in each direction. Ask only once the proofs are final."""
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

    def proved_tails(self, puzzle: Puzzle, head: int) -> BitSet:
        """The boxes that are proved to lead to this one."""
        tails = self._tails.get((puzzle.ids[head], puzzle.forwards), set())
        shown = filter(puzzle.at.__contains__, tails) if len(tails) < len(puzzle) else tails.intersection(puzzle.at)
        return bit_set(puzzle.at[tail] for tail in shown)

    def own_puzzle(self, file_id: str, direction: Direction) -> Puzzle | None:
        return self.own.get((file_id, direction is Direction.INCLUDES))

    def verdict(self, pair: Pair | None) -> bool | None:
        """Whether there is such an include. None if neither answer is proved."""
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
        """Asks afresh about the pairs that were open. Call it after trimming, which may have decided some."""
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


class Cycles:
    """The project's cycles, from reach alone: two files are in one if the pictures show that each reaches the other."""

    def __init__(self, proofs: Proofs) -> None:
        ids = list(proofs.showing.keys() | proofs.listed.keys())
        number = self._number = {file_id: index for index, file_id in enumerate(ids)}
        reaches = [[number[other] for other in proofs.listed.get(file_id, ()) if other in number] for file_id in ids]
        for puzzle in proofs.puzzles:
            root = number[puzzle.root]
            if puzzle.forwards:
                reaches[root] += [number[file_id] for file_id in puzzle.at]
            else:
                for file_id in puzzle.at:
                    reaches[number[file_id]].append(root)
        self._cycles = [component for component in strongly_connected_components(reaches) if len(component) > 1]
        self._cycle_of = {ids[node]: index for index, cycle in enumerate(self._cycles) for node in cycle}
        self._sides = {True: reaches, False: transposed(reaches) if self._cycles else []}
        self._beyond: dict[tuple[int, bool], set[int]] = {}

    def in_or_beyond(self, puzzle: Puzzle) -> set[str]:
        """The files of a picture whose ranks a cycle may disturb.

        A cycle disturbs a picture only if two of its files are in it.
        """
        shown = Counter(self._cycle_of[file_id] for file_id in puzzle.at.keys() & self._cycle_of.keys())
        near = set()
        for cycle in (cycle for cycle, count in shown.items() if count > 1):
            key = cycle, puzzle.forwards
            if key not in self._beyond:
                self._beyond[key] = reachable_from(self._sides[puzzle.forwards], self._cycles[cycle])
            near |= {file_id for file_id in puzzle.at if self._number[file_id] in self._beyond[key]}
        return near


class Conflict(NamedTuple):
    """Pictures that cannot all be right. With nobody `against`, the fault is certainly theirs."""

    claiming: set[Puzzle]
    against: set[Puzzle]
    about: str


def deduce(puzzles: list[Puzzle], listed: Mapping[str, Set[str]], warnings: Warnings) -> Proofs:
    """Proves all that the pictures allow.

    The result leaves out the pictures that contradict the rest, and every proof that rested on them.
    """
    restarts = 0
    while True:
        proofs = Proofs(puzzles, listed)
        conflicts = _solve(proofs)
        if not conflicts:
            return proofs
        blamed = _blame(conflicts, proofs, careful=restarts < _CAREFUL_ROUNDS)
        warnings += sorted(
            Notice("not trusted", puzzle.picture.origin, f"{puzzle.picture.origin}: not trusted, because {why}")
            for puzzle, why in blamed.items()
        )
        puzzles = [puzzle for puzzle in puzzles if puzzle not in blamed]
        restarts += 1


def _solve(proofs: Proofs) -> list[Conflict]:
    edgeless = [
        puzzle
        for puzzle in proofs.puzzles
        if puzzle.picture.edges is None and any(_is_unlisted(file_id, proofs) for file_id in puzzle.at)
    ]
    if edgeless:
        cycles = Cycles(proofs)
        if unsolvable := [puzzle for puzzle in edgeless if not puzzle.start(cycles.in_or_beyond(puzzle))]:
            return [Conflict({puzzle}, set(), "its boxes are in no order that Doxygen writes") for puzzle in unsolvable]
    _collect(proofs, proofs.puzzles)
    # Checking before facts spread keeps the blame on the maps at fault.
    conflicts = _contradicted(proofs)
    promising = [puzzle for puzzle in edgeless if puzzle.ordered]
    while (edgeless or promising) and not conflicts:
        edgeless = [puzzle for puzzle in edgeless if puzzle.open_boxes()]
        changed = [puzzle for puzzle in edgeless if _narrow(puzzle, proofs, conflicts)]
        _collect(proofs, changed)
        if not (conflicts or changed):
            promising = [puzzle for puzzle in promising if _leaves_mapless_open(puzzle, proofs)]
            if not _prove_parents(promising, proofs):
                return _contradicted(proofs)
    return conflicts


def _is_unlisted(file_id: str, proofs: Proofs) -> bool:
    return file_id not in proofs.listed and not is_external(file_id)


def _collect(proofs: Proofs, puzzles: list[Puzzle]) -> None:
    for puzzle in puzzles:
        for pair in puzzle.proofs():
            proofs.prove(pair, puzzle)
    proofs.forget_doubts()


def _narrow(puzzle: Puzzle, proofs: Proofs, conflicts: list[Conflict]) -> bool:
    """Drops the candidates that the other pictures rule out.

    A non-edge removes a candidate; an edge rules out all higher ones. True if anything changed.
    """
    before = puzzle.candidates.copy()
    used: list[Pair | None] = []
    floor = 0
    for head in puzzle.listing_order if puzzle.ordered else range(1, len(puzzle)):
        # What the list order has just ruled out need not be looked up.
        bits = at_least(before[head], floor)
        if has_several(bits) and puzzle.ids[head] is not None:
            bits = _without_decided(puzzle, head, bits, proofs, used)
        puzzle.candidates[head] = bits
        floor = lowest(bits) if bits and puzzle.ordered else 0
    if puzzle.candidates == before:
        return False
    if puzzle.trim():
        return True
    puzzle.candidates = before
    against = {other for pair in used if pair for other in proofs.grounds(pair)} - {puzzle}
    conflicts.append(Conflict({puzzle}, against, "no includes fit both its boxes and the rest of the input"))
    return False


def _without_decided(puzzle: Puzzle, head: int, bits: BitSet, proofs: Proofs, used: list[Pair | None]) -> BitSet:
    first = -1
    if proved := bits & proofs.proved_tails(puzzle, head):
        first = lowest(proved)
        bits &= all_below(first + 1) if puzzle.ordered else only(first)
        used.append(puzzle.pair(first, head))
    if bits.bit_count() <= MOST_CANDIDATES:
        for tail in members(bits):
            if tail != first and proofs.verdict(pair := puzzle.pair(tail, head)) is False:
                bits ^= only(tail)
                used.append(pair)
    return bits


def _leaves_mapless_open(puzzle: Puzzle, proofs: Proofs) -> bool:
    """Whether a map leaves something open about a file with no map of its own. Only then is it worth a search for
    parents.
    """
    mapless = bit_set(place for file_id, place in puzzle.at.items() if (file_id, puzzle.forwards) not in proofs.own)
    return any(
        proofs.verdict(pair) is None
        for head, bits in enumerate(puzzle.ancestors if mapless else ())
        if bits & mapless and bits.bit_count() <= MOST_CANDIDATES
        for tail in members(bits & mapless)
        if (pair := puzzle.pair(tail, head))
    )


def _prove_parents(puzzles: list[Puzzle], proofs: Proofs) -> bool:
    known = len(proofs.proved)
    for puzzle in puzzles:
        parents = possible_parents(puzzle, puzzle.candidates, proofs.verdicts_in(puzzle))
        for head, bits in enumerate(parents or []):
            if bits.bit_count() == 1 and (pair := puzzle.pair(lowest(bits), head)):
                proofs.prove(pair, puzzle)
    return len(proofs.proved) > known


def _contradicted(proofs: Proofs) -> list[Conflict]:
    conflicts = []
    for pair, provers in proofs.proved.items():
        includer, included = pair
        if is_external(included) or includer == included:
            continue
        about = f"whether {decode_name(includer)} includes {decode_name(included)}"
        if includer in proofs.listed:
            if included not in proofs.listed[includer]:
                conflicts.append(Conflict(provers, set(), f"it and the #include list disagree on {about}"))
        elif deniers := set(proofs.deniers(pair)):
            conflicts.append(Conflict(provers, deniers, f"they disagree on {about}"))
    return conflicts


def _blame(conflicts: list[Conflict], proofs: Proofs, *, careful: bool) -> dict[Puzzle, str]:
    """The pictures to distrust, each with the reason.

    The side with fewer pictures loses; then the one whose file no other map shows; then the more quarrelsome.
    """
    quarrels = Counter(puzzle for conflict in conflicts for puzzle in conflict.claiming | conflict.against)

    def standing(side: set[Puzzle]) -> tuple[int, bool, int]:
        shown = any(other.root != puzzle.root for puzzle in side for other in proofs.showing[puzzle.root])
        return len(side), shown, -max(quarrels[puzzle] for puzzle in side)

    blamed: dict[Puzzle, str] = {}
    for claiming, against, about in sorted(conflicts, key=lambda conflict: conflict.about):
        if not against:
            blamed |= {puzzle: about for puzzle in claiming if puzzle not in blamed}
            continue
        for side, other in ((claiming, against), (against, claiming)):
            if not careful or standing(side) <= standing(other):
                origins = some_of([puzzle.picture.origin for puzzle in other], 2)
                why = f"it contradicts {origins} ({about}). A map may be stale or from another version."
                blamed |= {puzzle: why for puzzle in side if puzzle not in blamed}
    return blamed
