"""Which file of one graph is which file of the other."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from generator.analyse.indexed import IndexedGraph
from generator.graph.roots import PathIndex, Shift, composed, shift_between

Pair = tuple[int, int]


class Pairing(NamedTuple):
    """`moved` holds the old files whose path changed in a way that the others' did not."""

    to_new: dict[int, int]
    moved: list[int]


def pair_files(old: IndexedGraph, new: IndexedGraph) -> Pairing:
    """By path; then by the end of it; then among namesakes by their neighbours; then by a name that is left once."""
    to_new: dict[int, int] = {}
    shift = _shift_of_top_folder(old, new)

    def left() -> tuple[list[int], list[int]]:
        taken = set(to_new.values())
        return [node for node in old.project if node not in to_new], [node for node in new.project if node not in taken]

    def by(key: Callable[[IndexedGraph, int], Hashable]) -> None:
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, (indexed, nodes) in enumerate(zip((old, new), left(), strict=True)):
            for node in nodes:
                if telling := key(indexed, node):
                    groups[composed(indexed.files[node].name), telling][side].append(node)
        to_new.update((ours[0], theirs[0]) for ours, theirs in groups.values() if len(ours) == len(theirs) == 1)

    def path(indexed: IndexedGraph, node: int) -> tuple[str, bool]:
        file = indexed.files[node]
        shifted = file.path and indexed is old
        return shift.apply(composed(file.known_path)) if shifted else composed(file.known_path), file.path is None

    def is_move(before: int, after: int) -> bool:
        if old.files[before].path and new.files[after].path:
            return path(old, before) != path(new, after)
        return shift_between(composed(old.files[before].known_path), composed(new.files[after].known_path)) is None

    by(path)
    to_new.update(_by_path_end(old, new, *left()))
    by(lambda indexed, node: frozenset(indexed.files[near].name for near in indexed.down.next[node]))
    by(lambda indexed, node: frozenset(indexed.files[near].name for near in indexed.up.next[node]))
    by(lambda indexed, node: True)
    moved = [before for before, after in to_new.items() if is_move(before, after)]
    externals = {composed(file.name): node for node, file in enumerate(new.files) if file.external}
    for node, file in enumerate(old.files):
        if file.external and composed(file.name) in externals:
            to_new[node] = externals[composed(file.name)]
    return Pairing(to_new, moved)


def _shift_of_top_folder(old: IndexedGraph, new: IndexedGraph) -> Shift:
    """Doxygen's paths all grow or shrink when it runs from elsewhere. That is no move, so no file may stay put."""
    placed = ([node for node in side.project if side.files[node].path] for side in (old, new))
    votes = Counter(
        shift_between(composed(old.files[before].known_path), composed(new.files[after].known_path))
        for before, after in _by_path_end(old, new, *placed)
    )
    for shift, count in votes.most_common(1):
        if shift and count > max(1, votes.total() / 2) and Shift() not in votes:
            return shift
    return Shift()


def _by_path_end(old: IndexedGraph, new: IndexedGraph, ours: list[int], theirs: list[int]) -> Iterator[Pair]:
    """Where one path ends in the other, and no third one does."""
    old_index = PathIndex(old.files[node].known_path for node in ours)
    new_index = PathIndex(new.files[node].known_path for node in theirs)
    for node in ours:
        place = new_index.only(old.files[node].known_path)
        if place is not None and old_index.only(new.files[theirs[place]].known_path) is not None:
            yield node, theirs[place]
