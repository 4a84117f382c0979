"""Finds each file of an older graph in a newer one, though it may have moved."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from generator.analysis.indexed import IndexedGraph
from generator.model.digraph import Node
from generator.model.paths import PathIndex, Shift, composed, in_repository, shift_between

_Partners = tuple[Node, Node]


class Pairing(NamedTuple):
    """Which old file is which new one.

    `moved` holds the old files whose path changed in a way that the others' did not.
    """

    to_new: dict[Node, Node]
    moved: list[Node]


def pair_files(old: IndexedGraph, new: IndexedGraph, renamed: Mapping[str, str]) -> Pairing:
    """Finds each old file in the new graph. `renamed` has the moves that git sees."""
    pairer = _Pairer(old, new)
    pairer.pair_namesakes_by(pairer.path)
    pairer.to_new.update(_by_renaming(old, new, *pairer.unpaired(), renamed))
    pairer.to_new.update(_by_path_end(old, new, *pairer.unpaired()))
    pairer.pair_namesakes_by(lambda indexed, node: _names(indexed, indexed.down.next[node]))
    pairer.pair_namesakes_by(lambda indexed, node: _names(indexed, indexed.up.next[node]))
    pairer.pair_namesakes_by(lambda indexed, node: "the last of its name")

    to_new = pairer.to_new
    moved = [before for before, after in to_new.items() if pairer.is_move(before, after)]
    externals = {composed(file.name): node for node, file in enumerate(new.files) if file.external}
    for node, file in enumerate(old.files):
        if file.external and composed(file.name) in externals:
            to_new[node] = externals[composed(file.name)]
    return Pairing(to_new, moved)


class _Pairer:
    def __init__(self, old: IndexedGraph, new: IndexedGraph) -> None:
        self._old, self._new = old, new
        self._shift = _shift_of_top_folder(old, new)
        self.to_new: dict[Node, Node] = {}

    def unpaired(self) -> tuple[list[Node], list[Node]]:
        """Of the old graph, and of the new."""
        taken = set(self.to_new.values())
        old_nodes = [node for node in self._old.project if node not in self.to_new]
        new_nodes = [node for node in self._new.project if node not in taken]
        return old_nodes, new_nodes

    def pair_namesakes_by(self, trait: Callable[[IndexedGraph, Node], Hashable]) -> None:
        """Pairs two files if they alone have their name and this trait. An empty trait tells nothing."""
        old_nodes, new_nodes = self.unpaired()
        new_groups = _alike(self._new, new_nodes, trait)
        for key, ours in _alike(self._old, old_nodes, trait).items():
            theirs = new_groups.get(key, [])
            if len(ours) == len(theirs) == 1:
                self.to_new[ours[0]] = theirs[0]

    def path(self, indexed: IndexedGraph, node: Node) -> tuple[str, bool]:
        """A file's path as the new graph would have it, and whether that is only its end."""
        file = indexed.files[node]
        path = composed(file.known_path)
        if file.path and indexed is self._old:
            path = self._shift.apply(path)
        return path, file.path is None

    def is_move(self, before: Node, after: Node) -> bool:
        old_file, new_file = self._old.files[before], self._new.files[after]
        if old_file.path and new_file.path:
            return self.path(self._old, before) != self.path(self._new, after)
        return shift_between(composed(old_file.known_path), composed(new_file.known_path)) is None


def _alike(
    indexed: IndexedGraph, nodes: list[Node], trait: Callable[[IndexedGraph, Node], Hashable]
) -> dict[Hashable, list[Node]]:
    groups: dict[Hashable, list[Node]] = defaultdict(list)
    for node in nodes:
        if value := trait(indexed, node):
            groups[composed(indexed.files[node].name), value].append(node)
    return groups


def _names(indexed: IndexedGraph, nodes: Iterable[Node]) -> frozenset[str]:
    return frozenset(indexed.files[node].name for node in nodes)


def _shift_of_top_folder(old: IndexedGraph, new: IndexedGraph) -> Shift:
    """What all paths have gained or lost in front, as they do when Doxygen runs from elsewhere. That is no move, so no
    file may stay put.
    """
    placed = ([node for node in side.project if side.files[node].path] for side in (old, new))
    votes = Counter(
        shift_between(composed(old.files[before].known_path), composed(new.files[after].known_path))
        for before, after in _by_path_end(old, new, *placed)
    )
    for shift, count in votes.most_common(1):
        if shift and count > max(1, votes.total() / 2) and Shift() not in votes:
            return shift
    return Shift()


def _by_renaming(
    old: IndexedGraph, new: IndexedGraph, ours: list[Node], theirs: list[Node], renamed: Mapping[str, str]
) -> Iterator[_Partners]:
    """The pairs that git's moves give.

    Git's paths start at the top of the repository, and a graph's may start further down.
    """
    old_node = _by_repository_path(old, ours, renamed.keys())
    new_node = _by_repository_path(new, theirs, renamed.values())
    for before, after in renamed.items():
        if before in old_node and after in new_node:
            yield old_node[before], new_node[after]


def _by_repository_path(indexed: IndexedGraph, nodes: list[Node], tracked: Iterable[str]) -> dict[str, Node]:
    node_at = {indexed.files[node].known_path: node for node in nodes}
    return {in_git: node_at[path] for path, in_git in in_repository(node_at.keys(), set(tracked)).items()}


def _by_path_end(old: IndexedGraph, new: IndexedGraph, ours: list[Node], theirs: list[Node]) -> Iterator[_Partners]:
    """The pairs of which one path ends in the other, and no third one does."""
    old_index = PathIndex(old.files[node].known_path for node in ours)
    new_index = PathIndex(new.files[node].known_path for node in theirs)
    for node in ours:
        place = new_index.only(old.files[node].known_path)
        if place is not None and old_index.only(new.files[theirs[place]].known_path) is not None:
            yield node, theirs[place]
