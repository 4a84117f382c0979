"""A level of the architecture: some parts, the includes between them, and the layers that they form."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from generator.analysis.indexed import IndexedGraph
from generator.model.digraph import Edge, Node, strongly_connected_components
from generator.model.feedback_arcs import MOST_STEPS, feedback_arcs, sifted_order

# A part goes by its place in a list of parts.
PartPair = tuple[int, int]


class PartKind(Enum):
    DIRECTORY = auto()  # `lib/net/`: a directory with all below it
    LOOSE_FILES = auto()  # `lib/*`: the files directly in a directory that has others
    COMPONENT = auto()  # named in the settings
    NAME_GROUP = auto()  # `src/*_engine`, `src/pipe.*`: files of a flat folder that we group by their names
    REMAINDER = auto()  # the files of a flat folder that are in no name group


class Aside(Enum):
    """Why a part is listed beside a picture, and not drawn."""

    WIDELY_USED = auto()
    LITTLE_USED = auto()
    TESTS = auto()
    VENDORED = auto()


class FileSet(NamedTuple):
    """A part of a project. `path` is the deepest directory that holds all its files.

    A part that is `outside` only gives context to the others. One that is split `by_component` holds only the files
    of one component, or of none. `umbrellas` are those of its files that lie beside its directory.
    """

    kind: PartKind
    name: str
    path: str
    files: tuple[Node, ...]
    umbrellas: tuple[Node, ...] = ()
    aside: Aside | None = None
    outside: bool = False
    by_component: bool = False

    @property
    def is_component(self) -> bool:
        return self.kind is PartKind.COMPONENT

    @property
    def is_our_grouping(self) -> bool:
        return self.kind in (PartKind.NAME_GROUP, PartKind.REMAINDER)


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
    """One way to divide a project, with the dependencies between its parts.

    `parts` has includers first, as far as loops allow. `unlinked` has those with no known include in or out.

    The parts that are `set_aside` have no say in the layers, and their includes are in no dependency.
    """

    parts: list[FileSet]
    dependencies: list[Dependency]
    in_loops: frozenset[int]
    unlinked: list[FileSet]
    set_aside: list[FileSet]

    @property
    def all_parts(self) -> list[FileSet]:
        return [*self.parts, *self.unlinked, *self.set_aside]

    def by_importance(self) -> list[int]:
        """The parts in the order in which a picture wants them: the ends of what runs against the layers, then the
        others in loops, then the busiest.
        """
        traffic: Counter[int] = Counter()
        for one in self.dependencies:
            traffic[one.user] += len(one.includes)
            traffic[one.used] += len(one.includes)
        ends = {part for one in self.dependencies if one.against_layers for part in (one.user, one.used)}
        return sorted(
            range(len(self.parts)), key=lambda part: (part not in ends, part not in self.in_loops, -traffic[part])
        )


def includes_between(indexed: IndexedGraph, parts: Sequence[FileSet]) -> dict[PartPair, list[Edge]]:
    """The includes from each part to each other.

    What passes between two outside parts is left out, and so are the parts that are set aside.
    """
    drawn = {number: part for number, part in enumerate(parts) if not part.aside}
    part_of = {node: number for number, part in drawn.items() for node in part.files}
    between = defaultdict(list)
    for user, part in drawn.items():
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
        [part for number, part in enumerate(parts) if number not in linked and not part.aside],
        [part for part in parts if part.aside],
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
    counts = {}
    for user in component:
        for used, count in includes[user].items():
            if used in local:
                counts[local[user], local[used]] = count
    place = {part: index for index, part in enumerate(sifted_order(len(component), counts))}
    downwards: dict[int, list[int]] = {number: [] for number in local.values()}
    upwards = []
    for user, used in sorted(counts, key=lambda pair: -counts[pair]):
        if place[user] < place[used]:
            downwards[user].append(used)
        else:
            upwards.append((user, used))
    # What closes no loop with the rest can point down after all.
    feedback_arcs(downwards, upwards[: MOST_STEPS // len(counts)])
    lowest_first = strongly_connected_components(list(downwards.values()))
    return [component[part] for (part,) in reversed(lowest_first)]
