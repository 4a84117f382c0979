"""A level of the architecture: files split into parts, the includes between those, and the layers that they form."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from generator.analyse.indexed import Edge, IndexedGraph
from generator.graph.components import components, spread

Pair = tuple[int, int]

# Improving the order of a tangle takes the square of its size, so a huge one gets less of that.
_MOST_STEPS = 2_000_000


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


def includes_between(indexed: IndexedGraph, parts: Sequence[FileSet]) -> dict[Pair, list[Edge]]:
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
    tangles = _tangles(len(parts), between)
    # Only sure includes may put a sure one against the layers, so each tangle is taken apart again without the rest.
    tangle_of = {number: index for index, tangle in enumerate(tangles) for number in tangle}
    sure_tangles = sorted(_tangles(len(parts), sure), key=lambda tangle: tangle_of[tangle[0]])
    includes: dict[int, Counter[int]] = defaultdict(Counter)
    for (user, used), count in sure.items():
        includes[user][used] = count
    order = [number for tangle in sure_tangles for number in _untangled(tangle, includes) if number in linked]
    place = {number: index for index, number in enumerate(order)}
    return Level(
        [parts[number] for number in order],
        sorted(
            Dependency(place[one], place[other], edges, (one, other) in sure) for (one, other), edges in between.items()
        ),
        frozenset(place[number] for tangle in tangles if len(tangle) > 1 for number in tangle),
        [part for number, part in enumerate(parts) if number not in linked],
    )


def _tangles(count: int, pairs: Iterable[Pair]) -> list[list[int]]:
    """Parts that all lead to each other, or single ones. Includers come first."""
    following: list[list[int]] = [[] for _ in range(count)]
    for user, used in sorted(pairs):
        following[user].append(used)
    return [sorted(tangle) for tangle in reversed(components(following))]


def _untangled(tangle: list[int], includes: Mapping[int, Counter[int]]) -> list[int]:
    """An order in which few includes point up. `includes` counts those from each part to each other."""
    if len(tangle) == 1:
        return tangle
    local = {part: number for number, part in enumerate(tangle)}
    counts = {(local[user], local[used]): n for user in tangle for used, n in includes[user].items() if used in local}
    place = {part: index for index, part in enumerate(_sifted(len(tangle), counts))}
    following: list[list[int]] = [[] for _ in tangle]
    upwards = []
    for user, used in sorted(counts, key=lambda pair: -counts[pair]):
        if place[user] < place[used]:
            following[user].append(used)
        else:
            upwards.append((user, used))
    # What closes no loop with the rest can point down after all.
    for user, used in upwards[: _MOST_STEPS // len(counts)]:
        if user not in spread(following, [used]):
            following[user].append(used)
    return [tangle[part] for (part,) in reversed(components(following))]


def _sifted(count: int, counts: Mapping[Pair, int]) -> list[int]:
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
