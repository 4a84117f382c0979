"""Whether the pictures tell all of a file's direct includes, or all of its direct dependants."""

from collections import defaultdict
from collections.abc import Set
from typing import NamedTuple

from generator.graph.model import Direction, KnownFrom
from generator.recover.identity import is_external
from generator.recover.proofs import Proofs
from generator.recover.puzzle import Puzzle, is_single, lowest

_PICTURES_CONSULTED = 8


class Coverage(NamedTuple):
    complete: bool = False
    known_from: KnownFrom | None = None
    unnamed: int = 0
    externals_complete: bool = False


def coverage(file_id: str, direction: Direction, proofs: Proofs) -> Coverage:
    own = proofs.own_puzzle(file_id, direction)
    if own is not None and own.picture.kind == "map":
        return _from_own_map(own, proofs)
    puzzles = (
        [own]
        if own is not None
        else [puzzle for puzzle in proofs.showing.get(file_id, ()) if puzzle.direction is direction]
    )
    for puzzle in puzzles:
        if puzzle.picture.kind != "map" and not puzzle.boxes[puzzle.at[file_id]].truncated:
            return Coverage(True, puzzle.picture.kind, externals_complete=True)
    maps = [puzzle for puzzle in puzzles if puzzle.picture.kind == "map"]
    unnamed = max((puzzle.unnamed_heads[puzzle.at[file_id]] for puzzle in maps[:_PICTURES_CONSULTED]), default=0)
    if _is_proved_leaf(file_id, direction, maps, proofs):
        # Its own map may have been empty or lost, so another must show that no unnamed box is its child.
        bare = any(_has_nothing_unnamed_below(file_id, puzzle) for puzzle in _roomy(maps, proofs))
        return Coverage(True, "other maps", unnamed, externals_complete=bare and not unnamed)
    return Coverage(unnamed=unnamed)


def _from_own_map(puzzle: Puzzle, proofs: Proofs) -> Coverage:
    if puzzle.picture.edges is not None:
        undecided = []
    elif puzzle.ordered and puzzle.candidates:
        undecided = [head for head, bits in enumerate(puzzle.candidates) if bits & 1 and bits != 1]
    else:
        undecided = list(range(1, len(puzzle)))
    named = [pair for head in undecided if (pair := puzzle.pair(0, head))]
    complete = all(proofs.verdict(pair) is not None for pair in named)
    unnamed = puzzle.unnamed_heads[0]
    no_doubt = puzzle.picture.shows_unlinked and len(named) == len(undecided)
    return Coverage(complete, "map", unnamed, externals_complete=complete and no_doubt and not unnamed)


def _is_proved_leaf(file_id: str, direction: Direction, maps: list[Puzzle], proofs: Proofs) -> bool:
    """Doxygen draws no map for a file with no children, or with too many. A map with room to spare tells which.

    The file must have its map of the other direction. That shows that it has a page, and that its maps
    were supplied.
    """
    if proofs.own_puzzle(file_id, direction.opposite) is None or file_id in proofs.with_children[direction]:
        return False
    if not proofs.shows_grandchildren:
        return False  # MAX_DOT_GRAPH_DEPTH=1 hides every file's children, whatever the room
    possible: Set[str] | None = None
    for puzzle in _roomy(maps, proofs):
        tail = puzzle.at[file_id]
        below = {
            other
            for other, head in puzzle.at.items()
            if puzzle.ranks[head] > puzzle.ranks[tail] and proofs.verdict(puzzle.pair(tail, head)) is None
        }
        possible = below if possible is None else possible & below
        if not possible:
            return True
    return False


def _roomy(maps: list[Puzzle], proofs: Proofs) -> list[Puzzle]:
    uncut = (puzzle for puzzle in maps if len(puzzle) < proofs.largest and puzzle.picture.numbered)
    return sorted(uncut, key=len)[:_PICTURES_CONSULTED]


def _has_nothing_unnamed_below(file_id: str, puzzle: Puzzle) -> bool:
    rank = puzzle.ranks[puzzle.at[file_id]]
    unnamed_ranks = (other for box, other in zip(puzzle.ids, puzzle.ranks, strict=True) if box is None)
    return puzzle.picture.shows_unlinked and all(other <= rank for other in unnamed_ranks)


def certain_reach(proofs: Proofs) -> dict[str, set[str]]:
    """What a picture's root certainly reaches, or is reached by, where proved includes do not show it."""
    reaches: dict[str, set[str]] = defaultdict(set)
    for puzzle in proofs.puzzles:
        for head in _unconnected(puzzle):
            if (pair := puzzle.pair(0, head)) and not proofs.verdict(pair):
                includer, included = pair
                if not is_external(includer):
                    reaches[includer].add(included)
    return reaches


def _unconnected(puzzle: Puzzle) -> list[int]:
    if puzzle.picture.edges is not None:
        tails = (tail for tail, _ in puzzle.picture.edges)
        return list(range(1, len(puzzle))) if any(puzzle.ids[tail] is None for tail in tails) else []
    connected = [True]
    for bits in puzzle.candidates[1:]:
        connected.append(is_single(bits) and puzzle.ids[lowest(bits)] is not None and connected[lowest(bits)])
    return [head for head, joined in enumerate(connected) if not joined]
