"""What changed between two graphs. An include that is merely unknown on one side is no change."""

from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from generator.analysis.compiled import compiled_lines
from generator.analysis.cycles import cycles
from generator.analysis.indexed import Count, DigitSums, IndexedGraph, Routes, weights
from generator.analysis.pairing import pair_files
from generator.model.bitset import NOTHING, all_below, members
from generator.model.digraph import Edge, Node, NodeSet
from generator.model.graph import Direction, File
from generator.model.lookup import display_path

MOST_RANKED = 20


class Side:
    """What one graph has and the other lacks. `partner` leads from the files of `here` to those of `there`."""

    def __init__(self, here: IndexedGraph, there: IndexedGraph, partner: dict[Node, Node]) -> None:
        self.here, self.there, self.partner = here, there, partner
        followed = [edge for edge in here.includes if self._across(edge) not in there.includes]
        skipped = list(self._skipped_only_here())
        self.includes = {edge for edge in followed if edge not in here.likely and self._lacks(edge)}
        self.not_followed = {edge for edge in skipped if self._lacks_skipped(edge)}
        self.unsure = len(followed) + len(skipped) - len(self.includes) - len(self.not_followed)

    def files(self) -> list[Node]:
        """The files that only this side has.

        Without a file index, a file is known to be new only by an include that is.
        """
        involved = {node for edge in self.includes for node in edge}
        unmatched = (node for node in self.here.project if node not in self.partner and node not in self._left_out)
        return [node for node in unmatched if self.there.graph.lists_every_file or node in involved]

    def _across(self, edge: Edge) -> Edge:
        return self.partner.get(edge[0], -1), self.partner.get(edge[1], -1)

    def _skipped_only_here(self) -> Iterator[Edge]:
        for edge, include in self.here.not_followed.items():
            other = self.there.not_followed.get(self._across(edge))
            if not other or other.condition != include.condition:
                yield edge

    def _lacks(self, edge: Edge) -> bool:
        """Whether the other side certainly lacks an include, and does not merely fail to show it."""
        tail, head = edge
        includer, included = self._file_there(tail), self._file_there(head)
        if not self._ambiguous.isdisjoint(edge):
            return False
        if tail == head:  # a map without edges cannot show this
            return includer is None or (includer.complete and includer.known_from not in ("map", "other maps"))
        if includer and any(gap.reason == "unreported" for gap in includer.gaps):
            return False  # Doxygen's lists of dependants miss that line too
        if (included and included.dependants_complete) or self._across(edge) in self.there.not_followed:
            return True
        if includer is None:
            return self._every_file_there
        return includer.externals_complete if self.here.files[head].external else includer.complete

    def _lacks_skipped(self, edge: Edge) -> bool:
        includer, across = self._file_there(edge[0]), self._across(edge)
        if not self._ambiguous.isdisjoint(edge) or across in self.there.likely:
            return False
        if across in self.there.includes or across in self.there.not_followed:
            return True
        if includer is None:
            return self._every_file_there
        return not includer.gaps

    def _file_there(self, node: Node) -> File | None:
        return self.there.files[self.partner[node]] if node in self.partner else None

    @cached_property
    def _every_file_there(self) -> bool:
        graph = self.there.graph
        if graph.lists_every_file:
            return True
        return all(file.complete and file.dependants_complete for file in graph.project_files)

    @cached_property
    def _ambiguous(self) -> set[Node]:
        """Unmatched files that may yet be there: left out, or as a namesake whose path is unknown."""
        taken = set(self.partner.values())
        left = [self.there.files[node] for node in self.there.project if node not in taken]
        names, unplaced = {file.name for file in left}, {file.name for file in left if file.path is None}
        unmatched = ((node, self.here.files[node]) for node in self.here.project if node not in self.partner)
        namesakes = {node for node, file in unmatched if file.name in (names if file.path is None else unplaced)}
        return namesakes | self._left_out

    @cached_property
    def _left_out(self) -> set[Node]:
        """Sources that only this side's Doxygen settings may have let in."""
        if self.here.graph.omits_undocumented or not self.there.graph.omits_undocumented:
            return set()
        return set(members(self.here.sources)) - self.partner.keys()


class Cost(NamedTuple):
    """What one include adds.

    The includer gets the project files `brought`, and the `externals`. `files` get some of them, itself too.

    `total` adds up over those files: lines where they are known, or else files. For an external header it is `files`.
    """

    edge: Edge
    brought: NodeSet
    externals: list[Node]
    files: int
    total: int
    compiled: int | None = None


class Costs:
    """Ranks the includes that only one side has, by what they add."""

    def __init__(self, side: Side) -> None:
        here, there = side.here, side.there
        self._side, self._in_lines = side, weights(here).known
        self._project, self._compiled = here.project_bits, compiled_lines(here)
        # The other side's files take the numbers of their partners, or else new ones.
        number = {theirs: ours for ours, theirs in side.partner.items()}
        unmatched = [node for node in range(len(there.files)) if node not in number]
        number |= {node: place for place, node in enumerate(unmatched, len(here.files))}
        self._here = Routes(here, (edge for edge in here.includes if edge not in here.likely))
        edges = ((number[tail], number[head]) for tail, head in there.includes)
        self._there = Routes(here, edges, size=len(here.files) + len(unmatched))

    def of_project_includes(self) -> list[Cost]:
        """The costliest includes of project files. Exact sums are slow, so an upper bound spares most of them."""
        if self._compiled:
            edges = (edge for edge in sorted(self._side.includes) if self._brought(edge) & self._project)
            return self._by_compiled_lines(edges, self._cost)
        here, there = self._here.up.reach, self._there.up.reach
        project = self._side.here.project
        size = DigitSums({node: self._size(node) for node in project})
        gain = DigitSums({node: self._size(node) * (here[node] & ~there[node]).bit_count() for node in project})
        bounds = {
            edge: min(size.total(brought) * here[edge[0]].bit_count(), gain.total(brought))
            for edge in sorted(self._side.includes)
            if (brought := self._brought(edge) & self._project)
        }
        ranked: list[Cost] = []
        for edge in sorted(bounds, key=lambda edge: -bounds[edge]):
            if len(ranked) >= MOST_RANKED and bounds[edge] <= ranked[MOST_RANKED - 1].total:
                break
            insort(ranked, self._cost(edge), key=lambda cost: -cost.total)
        return ranked[:MOST_RANKED]

    def of_external_includes(self) -> list[Cost]:
        def cost(edge: Edge) -> Cost:
            count = self._gainers(*edge).bit_count()
            return Cost(edge, brought=NOTHING, externals=[edge[1]], files=count, total=count)

        outside = (edge for edge in sorted(self._side.includes) if edge[1] not in self._side.here.project)
        edges = filter(self._brought, outside)
        if self._compiled:
            return self._by_compiled_lines(edges, cost)
        return sorted(map(cost, edges), key=lambda cost: -cost.total)[:MOST_RANKED]

    def _by_compiled_lines(self, edges: Iterable[Edge], cost: Callable[[Edge], Cost]) -> list[Cost]:
        compiled = self._compiled
        assert compiled
        known = all_below(len(self._side.here.files))
        new = cache(lambda node: compiled.reach[node] & ~compiled.with_libraries(self._there.down.reach[node] & known))

        def lines(edge: Edge) -> int:
            sources = members(self._here.up.reach[edge[0]] & compiled.sources)
            return sum(compiled.over_the_build(source, new(source) & compiled.reach[edge[1]]) for source in sources)

        ranked = sorted(((lines(edge), edge) for edge in edges), key=lambda pair: -pair[0])
        return [cost(edge)._replace(compiled=count) for count, edge in ranked[:MOST_RANKED]]

    def _cost(self, edge: Edge) -> Cost:
        brought = self._brought(edge)
        everyone = NOTHING
        total = 0
        for node in members(brought & self._project):
            gainers = self._gainers(edge[0], node)
            everyone |= gainers
            total += gainers.bit_count() * self._size(node)
        externals = members(brought & ~self._project)
        return Cost(edge, brought & self._project, externals, files=everyone.bit_count(), total=total)

    def _brought(self, edge: Edge) -> NodeSet:
        includer, included = edge
        if includer == included:
            return NOTHING
        return self._here.down.reach[included] & ~self._there.down.reach[includer]

    def _gainers(self, includer: Node, node: Node) -> NodeSet:
        return self._here.up.reach[includer] & ~self._there.up.reach[node]

    def _size(self, node: Node) -> int:
        return (self._side.here.files[node].lines or 0) if self._in_lines else 1


@dataclass(frozen=True, order=True)
class Named:
    """A file of either graph. `node` is the file's number in the new graph, if it is there."""

    path: str
    node: Node | None = field(compare=False)


class Change(NamedTuple):
    """An include that was added or removed. `line` is that of the side which has the include."""

    includer: Named
    included: Named
    line: int | None
    condition: str | None = None


class Impact(NamedTuple):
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
    compiled: int | None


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
    effects: list[Impact]
    external_effects: list[Impact]
    pulls_in: list[Growth]
    dependants: list[Growth]

    def ranked_effects(self, most: int | None = None) -> list[Impact]:
        """The costliest includes, at `most` so many of each kind. Only compiled lines can rank external headers among
        the project's.
        """
        return sorted(self.effects[:most] + self.external_effects[:most], key=lambda effect: -(effect.compiled or 0))


class Diff(NamedTuple):
    """The answer to `diff`.

    `lines` is the change in what all files pull in. `unverified` counts includes that only one side could know.
    """

    added: OneWay
    removed: OneWay
    moved: list[Move]
    lines: int | None
    unverified: int


def diff(old: IndexedGraph, new: IndexedGraph, renamed: Mapping[str, str] | None = None) -> Diff:
    to_new, moved = pair_files(old, new, renamed or {})
    to_old = {after: before for before, after in to_new.items()}

    def new_name(node: Node) -> Named:
        file = new.files[node]
        if not file.path and node in to_old and old.files[to_old[node]].path:
            file = old.files[to_old[node]]  # which knows more of the path
        return Named(display_path(file), node)

    def old_name(node: Node) -> Named:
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


def _one_way(side: Side, name: Callable[[Node], Named], *, is_new: bool) -> OneWay:
    here, costs = side.here, Costs(side)
    graphs = here, side.there
    has_guesses = any(one.likely for one in graphs)
    has_gaps = any(not file.complete for one in graphs for file in one.graph.project_files)
    certain = not has_guesses and not has_gaps

    def change(edge: Edge) -> Change:
        if skipped := here.not_followed.get(edge):
            return Change(name(edge[0]), name(edge[1]), skipped.line, skipped.condition)
        return Change(name(edge[0]), name(edge[1]), here.includes[edge].line)

    def changes(edges: set[Edge]) -> list[Change]:
        return sorted(map(change, sorted(edges)), key=lambda change: (change.includer, change.included))

    def effect(cost: Cost) -> Impact:
        return Impact(
            change(cost.edge),
            brings=cost.brought.bit_count(),
            lines=weights(here).count(cost.brought) if cost.brought else None,
            externals=[name(node).path for node in cost.externals],
            files=cost.files,
            total=cost.total,
            certain=certain,
            compiled=cost.compiled,
        )

    def growth(direction: Direction) -> list[Growth]:
        found = []
        for node, less, more in _larger(side, direction):
            before, after = (less, more) if is_new else (more, less)
            found.append((more.sure - less.total, Growth(name(node), before, after)))
        found.sort(key=lambda entry: (-entry[0], entry[1].file))
        return [one for _, one in found]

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


def _larger(side: Side, direction: Direction) -> Iterator[tuple[Node, Count, Count]]:
    """The headers that certainly reach more here, with their counts there and here."""
    for node in side.here.project:
        if node in side.partner and not side.here.files[node].is_source:
            less, more = (
                side.there.towards(direction).count(side.partner[node]),
                side.here.towards(direction).count(node),
            )
            if less.exact and more.sure > less.total:
                yield node, less, more


def _cycles_only_here(side: Side) -> Iterator[list[Node]]:
    cycle_there = {node: index for index, cycle in enumerate(cycles(side.there)) for node in cycle.files}
    for cycle in cycles(side.here):
        was_in = {cycle_there.get(side.partner.get(node, -1)) for node in cycle.files}
        if (len(was_in) > 1 or None in was_in) and not side.includes.isdisjoint(cycle.edges):
            yield cycle.files


def _lines_pulled_in(indexed: IndexedGraph) -> int | None:
    """The lines that all files together pull in, if that is exact."""
    counts = [weights(indexed).pulled_in(node) for node in indexed.project]
    if not all(count and count.exact for count in counts):
        return None
    return sum(count.total for count in counts if count)
