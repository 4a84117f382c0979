"""Splits a project into parts: its components, its directories, and our own groups for a flat folder."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from generator.analysis.directories import directory_tree, find_umbrellas
from generator.analysis.flat_folders import divide_flat_folder
from generator.analysis.indexed import IndexedGraph, Traversal
from generator.analysis.levels import Aside, FileSet, Level, PartKind, includes_between, level_of
from generator.analysis.own_code import origins
from generator.model.digraph import Edge, Node
from generator.model.lookup import matching
from generator.model.paths import shared_start
from generator.problems import Notice, Warnings
from generator.settings import Component

# Fewer linked parts than this tell nothing, and more are too many for a first look.
_FEWEST_PARTS = 4
_MOST_PARTS = 28
# A directory hides too much if it has a huge share of the files, or a large one and a busy share of the includes.
_HUGE = 0.5
_LARGE = 0.2
_BUSY = 0.5
_MOST_NEIGHBOURS = 14

# A flat folder gets parts if it has a huge share of the files, or this share and many files. A short list needs none.
_FLAT_SHARE = 1 / 3
_MANY_FLAT_FILES = 60
_FEWEST_FLAT_FILES = 12
_FEWEST_FLAT_BOXES = 12
_MOST_FLAT_BOXES = 18


class Neighbour(NamedTuple):
    """A directory that holds the other end of some includes. `path` is None where the input does not tell it."""

    path: str | None
    includes: list[Edge]


class Architecture:
    """The levels at which a project can be drawn."""

    def __init__(
        self, indexed: IndexedGraph, components: Sequence[Component] = (), warnings: Warnings | None = None
    ) -> None:
        self.indexed = indexed
        self.tree = directory_tree(indexed)
        self.umbrellas = find_umbrellas(indexed, self.tree)
        self._umbrellas_of: dict[str, list[Node]] = defaultdict(list)
        # The folders that each file counts with: an umbrella header belongs with the directory that it is named for.
        self._folders = [_folders_of(file.directory or "") for file in indexed.files]
        for node, path in sorted(self.umbrellas.items()):
            self._umbrellas_of[path].append(node)
            self._folders[node] = _folders_of(path)
        self._parts: dict[tuple[str, int], list[FileSet]] = {}
        self.components = self._components(components, [] if warnings is None else warnings)
        self.component_of = taken = {node: part.name for part in self.components for node in part.files}
        self._rest = [node for node in self.tree[""].all_files() if node not in taken]
        self.unplaced = len(indexed.project) - len(taken) - len(self._rest)

    @cached_property
    def overview(self) -> Level:
        """The parts of the project's own code. Its tests and vendored folders are drawn only if those tell nothing."""
        level = self._overview_of(origins(self.indexed).own)
        return level if level.dependencies else self._overview_of(frozenset(self.indexed.project))

    def at_depth(self, depth: int) -> Level:
        """The components, and the directories so many forks down."""
        return level_of(self.indexed, [*self.components, *self.split(self._rest, depth)])

    def opened(self, level: Level, part: FileSet) -> Level:
        others = [other for other in level.all_parts if other is not part]
        return level_of(self.indexed, [*others, *self.split(part.files)])

    def with_drawn(self, level: Level, *reasons: Aside) -> Level:
        """The same level, with the parts drawn that were set aside for these reasons."""
        parts = [part._replace(aside=None) if part.aside in reasons else part for part in level.all_parts]
        return level_of(self.indexed, parts)

    def around(self, path: str, depth: int = 1) -> Level:
        """The parts of a directory, among what they use and what uses them."""
        indexed, inner = self.indexed, self._parts_of(path, depth)
        files = {node for part in inner for node in part.files}
        near = {other for node in files for other in indexed.down.next[node] + indexed.up.next[node]}
        outside = [node for node in near - files if indexed.files[node].path is not None]
        # Neighbours start as the branches off the way to `path`, and get finer while they stay few.
        groups = _grouped(outside, lambda node: _up_to_fork(self._folders[node], path.split("/")))
        context = list(map(self._file_set, groups))
        is_flat = any(part.is_our_grouping for part in inner)  # its own parts need the room
        while not is_flat:
            finer = self._finer(context)
            if not len(context) < len(finer) <= _MOST_NEIGHBOURS:
                break
            context = finer
        parts = [*inner, *(part._replace(outside=True) for part in context)]
        return level_of(indexed, [part._replace(by_component=False) for part in parts])

    def has_linked_parts(self, path: str) -> bool:
        parts = self._parts_of(path, 1)
        return len(parts) > 1 and bool(includes_between(self.indexed, parts))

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

    def split(self, files: Sequence[Node], depth: int = 1) -> list[FileSet]:
        """Divides files by directory, `depth` forks below the one that they share."""
        if not files:
            return []
        shared = len(self._shared_folders(files))
        groups = _grouped(files, lambda node: self._folders[node][: shared + 1])
        if depth == 1 or len(groups) == 1:
            return list(map(self._file_set, groups))
        return [part for group in groups for part in self.split(group, depth - 1)]

    def directory_of(self, node: Node) -> str | None:
        """Where a file lies, as the tree names it."""
        directory = self.indexed.files[node].directory
        return None if directory is None else "/".join(_folders_of(directory))

    def umbrellas_of(self, path: str) -> list[Node]:
        return self._umbrellas_of.get(path, [])

    def can_open(self, part: FileSet) -> bool:
        """Whether the part holds several directories."""
        is_placed = all(self.indexed.files[node].path is not None for node in part.files)
        return is_placed and len({self._folders[node] for node in part.files}) > 1

    def is_whole(self, part: FileSet) -> bool:
        """Whether the part has just the files that its directory's page counts, or lists."""
        directory, count = self.tree[part.path], len(part.files) - len(part.umbrellas)
        if part.kind is PartKind.DIRECTORY:
            return count == directory.file_count
        return part.kind is PartKind.LOOSE_FILES and count == len(directory.files)

    def _overview_of(self, subject: frozenset[Node]) -> Level:
        """From the top level, opens one directory after another while that tells more about the files of `subject`."""
        parts = [*self.components, *self._split_for(subject, self._rest)]
        while finer := self._with_one_opened(parts, subject):
            parts = finer
        return level_of(self.indexed, self._with_flat_folders_divided(parts, subject))

    def _split_for(self, subject: frozenset[Node], files: Sequence[Node]) -> list[FileSet]:
        """Divides files by directory, and sets aside each part that has no file of the `subject`."""
        vendored = origins(self.indexed).vendored
        parts = []
        for part in self.split(files):
            if subject.isdisjoint(part.files):
                part = part._replace(aside=Aside.VENDORED if vendored.issuperset(part.files) else Aside.TESTS)
            parts.append(part)
        return parts

    def _with_one_opened(self, parts: list[FileSet], subject: frozenset[Node]) -> list[FileSet] | None:
        """Opens the largest directory that hides too much. None if there is none."""
        between = includes_between(self.indexed, parts)
        too_few = _count_linked(between) < _FEWEST_PARTS
        includes = sum(map(len, between.values()))
        traffic: Counter[int] = Counter()
        for pair, edges in between.items():
            traffic.update(dict.fromkeys(pair, len(edges)))
        shares = _shares(parts, subject)
        for number in sorted(shares, key=lambda number: -shares[number]):
            part = parts[number]
            is_huge = shares[number] > _HUGE
            is_busy = shares[number] > _LARGE and traffic[number] >= _BUSY * includes
            # Opening a part shows nothing unless an include crosses from one directory to another.
            would_tell = (too_few or is_busy) and not self._crossing.isdisjoint(part.files)
            if (is_huge or would_tell) and not part.is_component and self.can_open(part):
                opened = [*parts[:number], *self._split_for(subject, part.files), *parts[number + 1 :]]
                if is_huge or too_few or _count_linked(includes_between(self.indexed, opened)) <= _MOST_PARTS:
                    return opened
        return None

    def _parts_of(self, path: str, depth: int) -> list[FileSet]:
        if (path, depth) not in self._parts:
            files = self.tree[path].all_files() + self.umbrellas_of(path)
            # A subdirectory has its own page to show its parts.
            parts = self._with_flat_folders_divided(self.split(files, depth), frozenset(files), within=path)
            self._parts[path, depth] = parts
        return self._parts[path, depth]

    def _with_flat_folders_divided(
        self, parts: list[FileSet], subject: frozenset[Node], within: str | None = None
    ) -> list[FileSet]:
        """Divides each flat folder that holds much of the `subject`; if `within` is given, only that one."""
        shares = _shares(parts, subject)
        flat = [
            number
            for number, share in shares.items()
            if within in (None, parts[number].path) and self._needs_parts(parts[number], share)
        ]
        room = (_MOST_PARTS - len(shares)) // max(len(flat), 1)
        boxes = max(_FEWEST_FLAT_BOXES, min(room, _MOST_FLAT_BOXES))
        divided = []
        for number, part in enumerate(parts):
            divided += divide_flat_folder(self.indexed, part, boxes) if number in flat else [part]
        return divided

    def _needs_parts(self, part: FileSet, share: float) -> bool:
        if part.is_component or len(part.files) < _FEWEST_FLAT_FILES or self.can_open(part):
            return False
        if share > _HUGE or (share > _FLAT_SHARE and len(part.files) >= _MANY_FLAT_FILES):
            return True
        # Among many umbrella headers, as in boost/, the other files are libraries of their own.
        umbrellas = sum(node in self.umbrellas for node in self.tree[part.path].files)
        return umbrellas >= _FEWEST_FLAT_FILES

    @cached_property
    def _crossing(self) -> set[Node]:
        """The files at either end of an include between directories."""
        folders, following = self._folders, self.indexed.down.next
        edges = ((tail, head) for tail in self.indexed.project for head in following[tail])
        return {node for tail, head in edges if folders[tail] != folders[head] for node in (tail, head)}

    def _finer(self, parts: list[FileSet]) -> list[FileSet]:
        return [piece for part in parts for piece in self.split(part.files)]

    def _components(self, components: Sequence[Component], warnings: Warnings) -> list[FileSet]:
        """The parts that the settings name. A file belongs to the first component that matches it."""
        files, found = self.indexed.graph.project_files, []
        taken: set[Node] = set()
        for name, patterns in components:
            unused = [pattern for pattern in patterns if not matching(files, [pattern.removeprefix("!")])]
            warnings += [
                Notice(
                    "unused component pattern",
                    pattern,
                    f'component "{name}": the pattern "{pattern}" matches no project file',
                )
                for pattern in unused
            ]
            own = sorted({self.indexed.number[file.id] for file in matching(files, patterns)} - taken)
            if own:
                found.append(FileSet(PartKind.COMPONENT, name, "/".join(self._shared_folders(own)), tuple(own)))
            elif not unused:
                warnings.append(
                    Notice(
                        "empty component",
                        name,
                        f'component "{name}" has no files; each belongs to the first component that matches it',
                    )
                )
            taken.update(own)
        return found

    def _file_set(self, files: Sequence[Node]) -> FileSet:
        shared = self._shared_folders(files)
        path = "/".join(shared)
        nodes = tuple(sorted(files))
        umbrellas = tuple(node for node in self.umbrellas_of(path) if node in nodes)
        if self.tree[path].children and all(self._folders[node] == shared for node in files):
            return FileSet(PartKind.LOOSE_FILES, f"{path or '.'}/*", path, nodes, umbrellas, by_component=True)
        return FileSet(PartKind.DIRECTORY, f"{path or '.'}/", path, nodes, umbrellas, by_component=True)

    def _shared_folders(self, files: Iterable[Node]) -> tuple[str, ...]:
        return shared_start({self._folders[node] for node in files})


def _folders_of(directory: str) -> tuple[str, ...]:
    return tuple(filter(None, directory.split("/")))


def _shares(parts: list[FileSet], subject: frozenset[Node]) -> dict[int, float]:
    """How much of the `subject` each part holds, by its place in `parts`. Those that hold none are left out."""
    counts = [len(subject.intersection(part.files)) for part in parts]
    total = sum(counts)
    return {number: count / total for number, count in enumerate(counts) if count}


def _count_linked(pairs: Iterable[tuple[int, int]]) -> int:
    return len({number for pair in pairs for number in pair})


def _grouped(files: Iterable[Node], key: Callable[[Node], tuple[str, ...]]) -> list[list[Node]]:
    groups = defaultdict(list)
    for node in files:
        groups[key(node)].append(node)
    return [groups[folders] for folders in sorted(groups)]


def _up_to_fork(folders: Sequence[str], other: Sequence[str]) -> tuple[str, ...]:
    """`folders`, as far as the first that `other` does not share."""
    return tuple(folders[: len(shared_start([folders, other])) + 1])
