"""Proves includes by trimming every map with what the others show, until nothing changes."""

from collections import Counter
from collections.abc import Mapping, Set
from typing import NamedTuple

from generator.problems import Warnings, some_of
from generator.read.names import decode_name
from generator.recover.cycles import Cycles
from generator.recover.identity import is_external
from generator.recover.proofs import Proofs
from generator.recover.puzzle import Pair, Puzzle, is_single, lowest, members
from generator.recover.search_tree import MOST_CANDIDATES, possible_parents

# After this many restarts both sides of a conflict are set aside, which bounds the work on a hopeless mix.
_CAREFUL_ROUNDS = 4


class Conflict(NamedTuple):
    """Pictures that cannot all be right. With nobody `against`, the fault is certainly theirs."""

    claiming: set[Puzzle]
    against: set[Puzzle]
    about: str


def deduce(puzzles: list[Puzzle], listed: Mapping[str, Set[str]], warnings: Warnings) -> Proofs:
    """The result leaves out the pictures that contradict the rest, and every proof that rested on them."""
    restarts = 0
    while True:
        proofs = Proofs(puzzles, listed)
        conflicts = _solve(proofs)
        if not conflicts:
            return proofs
        blamed = _blame(conflicts, proofs, careful=restarts < _CAREFUL_ROUNDS)
        warnings += sorted(f"{puzzle.picture.origin}: not trusted, because {why}" for puzzle, why in blamed.items())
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
    """A non-edge removes a candidate; an edge rules out all higher ones. True if anything changed."""
    before = puzzle.candidates.copy()
    used: list[Pair | None] = []
    floor = 0
    for head in puzzle.listing_order if puzzle.ordered else range(1, len(puzzle)):
        # What the list order has just ruled out need not be looked up.
        bits = before[head] >> floor << floor
        if bits & (bits - 1) and puzzle.ids[head] is not None:
            bits = _without_decided(puzzle, head, bits, proofs, used)
        puzzle.candidates[head] = bits
        floor = (bits & -bits).bit_length() - 1 if bits and puzzle.ordered else 0
    if puzzle.candidates == before:
        return False
    if puzzle.trim():
        return True
    puzzle.candidates = before
    against = {other for pair in used if pair for other in proofs.grounds(pair)} - {puzzle}
    conflicts.append(Conflict({puzzle}, against, "no includes fit both its boxes and the rest of the input"))
    return False


def _without_decided(puzzle: Puzzle, head: int, bits: int, proofs: Proofs, used: list[Pair | None]) -> int:
    first = -1
    if proved := bits & proofs.proved_tails(puzzle, head):
        first = lowest(proved)
        bits &= (2 << first) - 1 if puzzle.ordered else 1 << first
        used.append(puzzle.pair(first, head))
    if bits.bit_count() <= MOST_CANDIDATES:
        for tail in members(bits):
            if tail != first and proofs.verdict(pair := puzzle.pair(tail, head)) is False:
                bits ^= 1 << tail
                used.append(pair)
    return bits


def _leaves_mapless_open(puzzle: Puzzle, proofs: Proofs) -> bool:
    """Only a map that leaves something open about a file with no map of its own is worth a search for parents."""
    mapless = sum(1 << place for file_id, place in puzzle.at.items() if (file_id, puzzle.forwards) not in proofs.own)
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
            if bits and is_single(bits) and (pair := puzzle.pair(lowest(bits), head)):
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


def _blame(conflicts: list[Conflict], proofs: Proofs, careful: bool) -> dict[Puzzle, str]:
    """The side with fewer pictures loses; then the one whose file no other map shows; then the more quarrelsome."""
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
