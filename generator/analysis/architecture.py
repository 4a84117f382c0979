"""Splits a project into parts, and finds the includes between those and the layers that they form."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from generator.analysis.indexed import Edge, IndexedGraph, Traversal
from generator.model.digraph import reachable_from, strongly_connected_components
from generator.model.lookup import matching
from generator.model.paths import shared_start
from generator.problems import Notice, Warnings
from generator.settings import Component

PartPair = tuple[int, int]

# Improving the order of a component takes the square of its size, so a huge one gets less of that.
_MOST_STEPS = 2_000_000

# Fewer linked parts than this tell nothing, and more are too many for a first look.
_FEWEST_PARTS = 4
_MOST_PARTS = 28
# A directory hides too much if it has a huge share of the files, or a large one and a busy share of the includes.
_HUGE = 0.5
_LARGE = 0.2
_BUSY = 0.5
_MOST_NEIGHBOURS = 14


@dataclass
class Directory:
    """`files` lie directly in it; `file_count` counts those below it too."""

    path: str
    files: list[int] = field(default_factory=list)
    children: dict[str, "Directory"] = field(default_factory=dict)
    file_count: int = 0

    def all_files(self) -> list[int]:
        """In it and below it."""
        below = [self]
        for directory in below:
            below += directory.children.values()
        return [node for directory in below for node in directory.files]


def directory_tree(indexed: IndexedGraph) -> dict[str, Directory]:
    """Every directory by path, parents first; the root's path is empty. Files of unknown path are in none."""
    root = Directory("")
    found = {"": root}
    placed = (node for node in indexed.project if indexed.files[node].path is not None)
    for node in sorted(placed, key=lambda node: (indexed.files[node].directory or "").casefold()):
        directory = root
        root.file_count += 1
        for name in filter(None, (indexed.files[node].directory or "").split("/")):
            if name not in directory.children:
                path = f"{directory.path}/{name}".lstrip("/")
                found[path] = directory.children[name] = Directory(path)
            directory = directory.children[name]
            directory.file_count += 1
        directory.files.append(node)
    return found


class FileSet(NamedTuple):
    """A part. `name` is `dir/`, `dir/*` for the files directly in a directory, or the name of a component.

    `path` is the deepest directory that holds all the files. A part that is `outside` only gives context to the others.
    One that is split `by_component` holds only the files of one component, or of none.
    """

    name: str
    path: str
    files: tuple[int, ...]
    is_component: bool = False
    outside: bool = False
    by_component: bool = False


class Dependency(NamedTuple):
    """The includes from one part of a level to another. It is `sure` if one of them is."""

    user: int
    used: int
    includes: list[Edge]
    sure: bool

    @property
    def points_up(self) -> bool:
        return self.used < self.user

    @property
    def against_layers(self) -> bool:
        return self.sure and self.points_up


class Level(NamedTuple):
    """`parts` has includers first, as far as loops allow. `unlinked` has those with no known include in or out."""

    parts: list[FileSet]
    dependencies: list[Dependency]
    in_loops: frozenset[int]
    unlinked: list[FileSet]

    def by_importance(self) -> list[int]:
        """The ends of what runs against the layers, then the other parts in loops, then the busiest."""
        traffic: Counter[int] = Counter()
        for one in self.dependencies:
            traffic[one.user] += len(one.includes)
            traffic[one.used] += len(one.includes)
        ends = {part for one in self.dependencies if one.against_layers for part in (one.user, one.used)}
        return sorted(
            range(len(self.parts)), key=lambda part: (part not in ends, part not in self.in_loops, -traffic[part])
        )


def includes_between(indexed: IndexedGraph, parts: Sequence[FileSet]) -> dict[PartPair, list[Edge]]:
    """What passes between two outside parts is left out."""
    part_of = {node: number for number, part in enumerate(parts) for node in part.files}
    between = defaultdict(list)
    for user, part in enumerate(parts):
        for tail in part.files:
            for head in indexed.down.next[tail]:
                used = part_of.get(head, user)
                if used != user and not (part.outside and parts[used].outside):
                    between[user, used].append((tail, head))
    return between


def level_of(indexed: IndexedGraph, parts: Sequence[FileSet]) -> Level:
    between = includes_between(indexed, parts)
    likely, clashes = indexed.likely, indexed.clashes
    counts = {
        pair: sum(edge not in likely and edge not in clashes for edge in edges) for pair, edges in between.items()
    }
    sure = {pair: count for pair, count in counts.items() if count}
    linked = {number for pair in between for number in pair}
    strong_components = _strong_components(len(parts), between)
    # Only sure includes may put a sure one against the layers, so each component is taken apart again without the rest.
    component_of = {number: index for index, component in enumerate(strong_components) for number in component}
    sure_components = sorted(_strong_components(len(parts), sure), key=lambda component: component_of[component[0]])
    includes: dict[int, Counter[int]] = defaultdict(Counter)
    for (user, used), count in sure.items():
        includes[user][used] = count
    order = [
        number
        for component in sure_components
        for number in _with_few_feedback_arcs(component, includes)
        if number in linked
    ]
    place = {number: index for index, number in enumerate(order)}
    return Level(
        [parts[number] for number in order],
        sorted(
            Dependency(place[one], place[other], edges, (one, other) in sure) for (one, other), edges in between.items()
        ),
        frozenset(place[number] for component in strong_components if len(component) > 1 for number in component),
        [part for number, part in enumerate(parts) if number not in linked],
    )


def _strong_components(count: int, pairs: Iterable[PartPair]) -> list[list[int]]:
    """Parts that all lead to each other, or single ones. Includers come first."""
    following: list[list[int]] = [[] for _ in range(count)]
    for user, used in sorted(pairs):
        following[user].append(used)
    return [sorted(component) for component in reversed(strongly_connected_components(following))]


def _with_few_feedback_arcs(component: list[int], includes: Mapping[int, Counter[int]]) -> list[int]:
    """An order in which few includes point up. `includes` counts those from each part to each other."""
    if len(component) == 1:
        return component
    local = {part: number for number, part in enumerate(component)}
    counts = {
        (local[user], local[used]): n for user in component for used, n in includes[user].items() if used in local
    }
    place = {part: index for index, part in enumerate(_sifted(len(component), counts))}
    following: list[list[int]] = [[] for _ in component]
    upwards = []
    for user, used in sorted(counts, key=lambda pair: -counts[pair]):
        if place[user] < place[used]:
            following[user].append(used)
        else:
            upwards.append((user, used))
    # What closes no loop with the rest can point down after all.
    for user, used in upwards[: _MOST_STEPS // len(counts)]:
        if user not in reachable_from(following, [used]):
            following[user].append(used)
    return [component[part] for (part,) in reversed(strongly_connected_components(following))]


def _sifted(count: int, counts: Mapping[PartPair, int]) -> list[int]:
    """Each part in turn moves to its best place, until none can do better."""
    surplus: list[Counter[int]] = [Counter() for _ in range(count)]
    for (user, used), includes in counts.items():
        surplus[user][used] += includes
        surplus[used][user] -= includes
    order = sorted(range(count), key=lambda part: -surplus[part].total())
    for _ in range(_MOST_STEPS // count**2):
        before = order.copy()
        for part in before:
            was = order.index(part)
            order.remove(part)
            costs = [0, *accumulate(surplus[part].get(other, 0) for other in order)]
            order.insert(was if costs[was] == min(costs) else costs.index(min(costs)), part)
        if order == before:
            break
    return order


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

    def _worth_opening(self, parts: list[FileSet], between: dict[PartPair, list[Edge]], too_few: bool) -> list[int]:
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
                found.append(FileSet(name, "/".join(self._shared_folders(own)), tuple(own), is_component=True))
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
