"""Splits a project into parts: at the level that tells most, at others, and around one directory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from generator.analyse.directories import directory_tree
from generator.analyse.indexed import Edge, IndexedGraph, Traversal
from generator.analyse.levels import FileSet, Level, Pair, includes_between, level_of
from generator.graph.lookup import matching
from generator.graph.naming import shared_start
from generator.problems import Warnings
from generator.settings.components import Component

# Fewer linked parts than this tell nothing, and more are too many for a first look.
_FEWEST_PARTS = 4
_MOST_PARTS = 28
# A directory hides too much if it has a huge share of the files, or a large one and a busy share of the includes.
_HUGE = 0.5
_LARGE = 0.2
_BUSY = 0.5
_MOST_NEIGHBOURS = 14


class Neighbour(NamedTuple):
    """A directory that holds the other end of some includes. `path` is None where the input does not tell it."""

    path: str | None
    includes: list[Edge]


class Architecture:
    def __init__(
        self, indexed: IndexedGraph, components: Sequence[Component] = (), warnings: Warnings | None = None
    ) -> None:
        self.indexed = indexed
        self.tree = directory_tree(indexed)
        self._folders = [tuple(filter(None, (file.directory or "").split("/"))) for file in indexed.files]
        self.components = self._components(components, [] if warnings is None else warnings)
        self.component_of = taken = {node: part.name for part in self.components for node in part.files}
        self._rest = [node for node in self.tree[""].all_files() if node not in taken]
        self.unplaced = len(indexed.project) - len(taken) - len(self._rest)

    @cached_property
    def overview(self) -> Level:
        """From the top level, opens one directory after another while that tells more."""
        parts = [*self.components, *self.split(self._rest)]
        between = includes_between(self.indexed, parts)
        while True:
            linked = {number for pair in between for number in pair}
            for number in self._worth_opening(parts, between, too_few=len(linked) < _FEWEST_PARTS):
                opened = [*parts[:number], *self.split(parts[number].files), *parts[number + 1 :]]
                finer = includes_between(self.indexed, opened)
                if len(linked) < _FEWEST_PARTS or len({number for pair in finer for number in pair}) <= _MOST_PARTS:
                    parts, between = opened, finer
                    break
            else:
                return level_of(self.indexed, parts)

    def at_depth(self, depth: int) -> Level:
        """The components, and the directories so many forks down."""
        return level_of(self.indexed, [*self.components, *self.split(self._rest, depth)])

    def opened(self, level: Level, part: FileSet) -> Level:
        others = [other for other in level.parts + level.unlinked if other is not part]
        return level_of(self.indexed, [*others, *self.split(part.files)])

    def around(self, path: str, depth: int = 1) -> Level:
        """The parts of a directory, among what they use and what uses them."""
        files, indexed = self.tree[path].all_files(), self.indexed
        near = {other for node in files for other in indexed.down.next[node] + indexed.up.next[node]}
        outside = [node for node in near.difference(files) if indexed.files[node].path is not None]
        # Neighbours start as the branches off the way to `path`, and get finer while they stay few.
        groups = _grouped(outside, lambda node: _up_to_fork(self._folders[node], path.split("/")))
        context = list(map(self._file_set, groups))
        while len(context) < len(finer := self._finer(context)) <= _MOST_NEIGHBOURS:
            context = finer
        parts = [*self.split(files, depth), *(part._replace(outside=True) for part in context)]
        return level_of(indexed, [part._replace(by_component=False) for part in parts])

    def has_linked_parts(self, path: str) -> bool:
        directory = self.tree[path]
        forks = len(directory.children) + bool(directory.files) > 1
        return forks and bool(includes_between(self.indexed, self.split(directory.all_files())))

    def neighbours(self, path: str, traversal: Traversal) -> list[Neighbour]:
        """The directories that the files in and below `path` lead to, those with most includes first."""
        inside = set(self.tree[path].all_files())
        found: dict[str | None, list[Edge]] = defaultdict(list)
        for node in inside:
            for other in traversal.next[node]:
                if other not in inside:
                    found[self.directory_of(other)].append(traversal.edge(node, other))
        listed = [Neighbour(path, sorted(edges)) for path, edges in found.items()]
        return sorted(listed, key=lambda neighbour: (-len(neighbour.includes), neighbour.includes))

    def split(self, files: Sequence[int], depth: int = 1) -> list[FileSet]:
        """By directory, `depth` forks below the one that the files share."""
        if not files:
            return []
        shared = len(self._shared_folders(files))
        groups = _grouped(files, lambda node: self._folders[node][: shared + 1])
        if depth == 1 or len(groups) == 1:
            return list(map(self._file_set, groups))
        return [part for group in groups for part in self.split(group, depth - 1)]

    def directory_of(self, node: int) -> str | None:
        """As the tree names it."""
        return None if self.indexed.files[node].path is None else "/".join(self._folders[node])

    def can_open(self, part: FileSet) -> bool:
        directories = set(map(self.directory_of, part.files))
        return len(directories) > 1 and None not in directories

    @cached_property
    def _crossing(self) -> set[int]:
        """The files at either end of an include between directories. Opening a part without any shows nothing."""
        folders, following = self._folders, self.indexed.down.next
        edges = ((tail, head) for tail in self.indexed.project for head in following[tail])
        return {node for tail, head in edges if folders[tail] != folders[head] for node in (tail, head)}

    def _finer(self, parts: list[FileSet]) -> list[FileSet]:
        return [piece for part in parts for piece in self.split(part.files)]

    def _worth_opening(self, parts: list[FileSet], between: dict[Pair, list[Edge]], too_few: bool) -> list[int]:
        """The largest first."""
        traffic = [0] * len(parts)
        for pair, edges in between.items():
            for number in pair:
                traffic[number] += len(edges)
        files, includes = sum(len(part.files) for part in parts), sum(map(len, between.values()))
        found = [
            number
            for number, part in enumerate(parts)
            if not part.is_component and not self._crossing.isdisjoint(part.files) and self.can_open(part)
            if too_few or len(part.files) > files * (_LARGE if traffic[number] >= _BUSY * includes else _HUGE)
        ]
        return sorted(found, key=lambda number: -len(parts[number].files))

    def _components(self, components: Sequence[Component], warnings: Warnings) -> list[FileSet]:
        """A file belongs to the first component that matches it."""
        files, found = self.indexed.graph.project_files, []
        taken: set[int] = set()
        for name, patterns in components:
            unused = [pattern for pattern in patterns if not matching(files, [pattern.removeprefix("!")])]
            warnings += [f'component "{name}": the pattern "{pattern}" matches no project file' for pattern in unused]
            own = sorted({self.indexed.number[file.id] for file in matching(files, patterns)} - taken)
            if own:
                found.append(FileSet(name, "/".join(self._shared_folders(own)), tuple(own), is_component=True))
            elif not unused:
                warnings.append(f'component "{name}" has no files; each belongs to the first component that matches it')
            taken.update(own)
        return found

    def _file_set(self, files: Sequence[int]) -> FileSet:
        shared = self._shared_folders(files)
        path = "/".join(shared)
        only_own = self.tree[path].children and all(self._folders[node] == shared for node in files)
        return FileSet(f"{path or '.'}/{'*' if only_own else ''}", path, tuple(sorted(files)), by_component=True)

    def _shared_folders(self, files: Iterable[int]) -> tuple[str, ...]:
        return shared_start({self._folders[node] for node in files})


def _grouped(files: Iterable[int], key: Callable[[int], tuple[str, ...]]) -> list[list[int]]:
    groups = defaultdict(list)
    for node in files:
        groups[key(node)].append(node)
    return [groups[folders] for folders in sorted(groups)]


def _up_to_fork(folders: Sequence[str], other: Sequence[str]) -> tuple[str, ...]:
    """`folders`, as far as the first that `other` does not share."""
    return tuple(folders[: len(shared_start([folders, other])) + 1])
