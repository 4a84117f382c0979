"""The changes between two graphs, with each file named by its path, else by its name."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from generator.analyse.cycles import cycles
from generator.analyse.diff.costs import Cost, Costs
from generator.analyse.diff.pairing import pair_files
from generator.analyse.diff.sides import Side
from generator.analyse.indexed import Count, Edge, IndexedGraph
from generator.analyse.weight import weights
from generator.graph.lookup import display_path
from generator.graph.model import Direction


@dataclass(frozen=True, order=True)
class Named:
    """`node` is the file's number in the new graph, if it is there."""

    path: str
    node: int | None = field(compare=False)


class Change(NamedTuple):
    """`line` is that of the side which has the include."""

    includer: Named
    included: Named
    line: int | None
    condition: str | None = None


class Effect(NamedTuple):
    """A `Cost`, named. The includer gets `brings` project files, which have `lines` lines.

    It is `certain` if both graphs know all their includes.
    """

    change: Change
    brings: int
    lines: Count | None
    externals: list[str]
    files: int
    total: int
    certain: bool


class Growth(NamedTuple):
    file: Named
    before: Count
    after: Count


class Move(NamedTuple):
    before: str
    after: Named


class OneWay(NamedTuple):
    """What the new graph gained, or what it lost. `pulls_in` and `dependants` start with the largest change."""

    files: list[Named]
    includes: list[Change]
    not_followed: list[Change]
    cycles: list[list[Named]]
    effects: list[Effect]
    external_effects: list[Effect]
    pulls_in: list[Growth]
    dependants: list[Growth]


class Diff(NamedTuple):
    """`lines` is the change in what all files pull in. `unverified` counts includes that only one side could know."""

    added: OneWay
    removed: OneWay
    moved: list[Move]
    lines: int | None
    unverified: int


def diff(old: IndexedGraph, new: IndexedGraph) -> Diff:
    to_new, moved = pair_files(old, new)
    to_old = {after: before for before, after in to_new.items()}

    def new_name(node: int) -> Named:
        partner = old.files[to_old[node]] if node in to_old else new.files[node]
        return Named(display_path(partner if partner.path and not new.files[node].path else new.files[node]), node)

    def old_name(node: int) -> Named:
        return new_name(to_new[node]) if node in to_new else Named(display_path(old.files[node]), None)

    gained, lost = Side(new, old, to_old), Side(old, new, to_new)
    unverified = gained.unsure + lost.unsure
    before, after = _lines_pulled_in(old), _lines_pulled_in(new)
    return Diff(
        added=_one_way(gained, new_name, is_new=True),
        removed=_one_way(lost, old_name, is_new=False),
        moved=sorted(Move(display_path(old.files[node]), new_name(to_new[node])) for node in moved),
        lines=None if before is None or after is None else after - before,
        unverified=unverified,
    )


def _one_way(side: Side, name: Callable[[int], Named], is_new: bool) -> OneWay:
    here, costs = side.here, Costs(side)
    graphs = here, side.there
    certain = all(not one.likely and all(file.complete for file in one.graph.project_files) for one in graphs)

    def change(edge: Edge) -> Change:
        if skipped := here.not_followed.get(edge):
            return Change(name(edge[0]), name(edge[1]), skipped.line, skipped.condition)
        return Change(name(edge[0]), name(edge[1]), here.includes[edge].line)

    def changes(edges: set[Edge]) -> list[Change]:
        return sorted(map(change, sorted(edges)), key=lambda change: (change.includer, change.included))

    def effect(cost: Cost) -> Effect:
        lines = weights(here).count(cost.brought) if cost.brought else None
        externals = [name(node).path for node in cost.externals]
        return Effect(change(cost.edge), cost.brought.bit_count(), lines, externals, cost.files, cost.total, certain)

    def growth(direction: Direction) -> list[Growth]:
        found = sorted(_larger(side, direction), key=lambda row: (row[1].total - row[2].sure, name(row[0])))
        return [Growth(name(node), *((less, more) if is_new else (more, less))) for node, less, more in found]

    return OneWay(
        files=sorted(map(name, side.files())),
        includes=changes(side.includes),
        not_followed=changes(side.not_followed),
        cycles=[sorted(map(name, files)) for files in _cycles_only_here(side)],
        effects=list(map(effect, costs.of_project_includes())),
        external_effects=list(map(effect, costs.of_external_includes())),
        pulls_in=growth(Direction.INCLUDES),
        dependants=growth(Direction.INCLUDED_BY),
    )


def _larger(side: Side, direction: Direction) -> Iterator[tuple[int, Count, Count]]:
    """The headers that certainly reach more here, with their counts there and here."""
    for node in side.here.project:
        if node in side.partner and not side.here.files[node].is_source:
            less, more = (
                side.there.towards(direction).count(side.partner[node]),
                side.here.towards(direction).count(node),
            )
            if less.exact and more.sure > less.total:
                yield node, less, more


def _cycles_only_here(side: Side) -> Iterator[list[int]]:
    cycle_there = {node: index for index, cycle in enumerate(cycles(side.there)) for node in cycle.files}
    for cycle in cycles(side.here):
        was_in = {cycle_there.get(side.partner.get(node, -1)) for node in cycle.files}
        if (len(was_in) > 1 or None in was_in) and not side.includes.isdisjoint(cycle.edges):
            yield cycle.files


def _lines_pulled_in(indexed: IndexedGraph) -> int | None:
    """Summed over all files, if that is exact."""
    counts = [weights(indexed).pulled_in(node) for node in indexed.project]
    return sum(count.total for count in counts if count) if all(count and count.exact for count in counts) else None
