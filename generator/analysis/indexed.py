"""The graph with its files numbered, and what each file reaches."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property, lru_cache, wraps
from typing import Any, NamedTuple, TypeVar, cast

from generator.analysis.witnesses import Witnesses
from generator.model.bitset import EVERYTHING, all_below, bit_set, has, members, only, union
from generator.model.digraph import (
    Closure,
    Edge,
    Node,
    NodeSet,
    goals_reached,
    heights,
    reachable_from,
    strongly_connected_components,
    transitive_closure,
    transitive_reduction,
    transposed,
)
from generator.model.graph import Direction, Evidence, File, Include, IncludeGraph, NotFollowed
from generator.model.paths import is_system_name, labels

# Sources that skip the same includes share a traversal. So many are kept at a time.
_OWN_TRAVERSALS_KEPT = 16


def probable_clashes(graph: IncludeGraph) -> list[Include]:
    """Includes of a system header's name in <>, from a folder that no other include in <> shows to be searched."""
    if graph.is_scanned:
        return []
    suspects: list[Include] = []
    searched, others = set(), 0
    for include in graph.includes:
        if graph.by_id[include.included].external:
            continue
        name = _bracketed(include)
        if is_system_name(name):
            suspects.append(include)
            continue
        others += 1
        if name and include.includer != include.included:
            searched.add(_searched_folder(graph, include))
    # With nothing but such includes, the project is a C library.
    return [include for include in suspects if others and _searched_folder(graph, include) not in searched]


def _bracketed(include: Include) -> str:
    return include.spelling[1:-1] if include.spelling and include.spelling.startswith("<") else ""


def _searched_folder(graph: IncludeGraph, include: Include) -> str | None:
    path, name = graph.by_id[include.included].known_path, _bracketed(include)
    return path.removesuffix(name) if path.endswith(name) else None


class Count(NamedTuple):
    """A number of files or lines, with how sure it is.

    `total` counts likely includes too, and `sure` does not. Unless it is `complete`, more may be missing.
    """

    total: int
    sure: int
    complete: bool

    @classmethod
    def exactly(cls, number: int) -> "Count":
        return cls(number, number, complete=True)

    @property
    def exact(self) -> bool:
        return self.complete and self.sure == self.total

    def __str__(self) -> str:
        if self.exact:
            return f"{self.total:,}"
        if not self.total:
            return "none known"
        if not self.sure:
            return f"{self.total:,} likely" if self.complete else f"{self.total:,} likely, maybe more"
        if self.total > self.sure:
            return f"at least {self.sure:,} (likely {self.total:,})"
        return f"at least {self.sure:,}"


class Reach(NamedTuple):
    """A file and the project files that it leads to: `files` by any followed include, and `sure` by proved ones."""

    files: NodeSet
    sure: NodeSet


class _Owner:
    """Holds what has been derived from it."""

    @cached_property
    def derived(self) -> dict[object, Any]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "derived"}


Owner = TypeVar("Owner", bound=_Owner)
Derived = TypeVar("Derived")


def derived_once(make: Callable[[Owner], Derived]) -> Callable[[Owner], Derived]:
    """Like a cached property of a graph or a traversal, for a function in another module."""

    @wraps(make)
    def get(owner: Owner) -> Derived:
        if make not in owner.derived:
            owner.derived[make] = make(owner)
        return cast(Derived, owner.derived[make])

    return get


class IndexedGraph(_Owner):
    """The graph with a number, or node, for each file. All analysis works on this.

    Project files come first, in the order of their labels; then `externals`; then the unfollowed externals.
    """

    def __init__(self, graph: IncludeGraph) -> None:
        self.graph = graph
        label = labels(graph)
        unfollowed = graph.unfollowed_externals
        self.files: list[File] = sorted(
            graph.files, key=lambda file: (file.external, file.id in unfollowed, label[file.id].casefold(), file.id)
        )
        self.labels = [label[file.id] for file in self.files]
        self.number = number = {file.id: node for node, file in enumerate(self.files)}
        self.project = range(len(graph.project_files))
        self.project_bits = all_below(len(self.project))
        self.externals = range(len(self.project), len(self.files) - len(unfollowed))
        self.includes: dict[Edge, Include] = {
            (number[include.includer], number[include.included]): include for include in graph.includes
        }
        self.not_followed: dict[Edge, NotFollowed] = {
            (number[include.includer], number[include.included]): include for include in graph.not_followed
        }
        self.follows_all = False
        self.likely = {edge for edge, include in self.includes.items() if include.evidence == "likely"}
        # In source order, with external headers and a file's include of itself.
        self.written: list[list[Node]] = [[] for _ in self.files]
        for includer, included in self.includes:
            self.written[includer].append(included)
        self.witnesses = Witnesses(graph.commands, number, self.includes, self.written)
        self._own_reach: dict[Node, Reach] = {}

    def _following_all(self, evidence: Evidence) -> "IndexedGraph":
        """A copy in which each include that was not followed is, with this evidence."""
        whole = copy(self)
        for name, value in vars(IndexedGraph).items():
            if isinstance(value, cached_property):
                vars(whole).pop(name, None)
        whole.follows_all = True
        whole.includes = self.includes.copy()
        whole.written = list(map(list, self.written))
        for edge, skipped in self.not_followed.items():
            whole.includes[edge] = Include(*skipped.ends, evidence, skipped.spelling, skipped.line, skipped.condition)
            whole.written[edge[0]].append(edge[1])
        if evidence == "likely":
            whole.likely = self.likely.union(self.not_followed)
        # It stands for all configurations, so commands have no say in it.
        whole.witnesses = Witnesses(None, self.number, whole.includes, whole.written)
        whole._own_reach = {}
        return whole

    @cached_property
    def possible(self) -> "IndexedGraph":
        """The same files under the same numbers, as if one command had taken every include."""
        if self.follows_all or not (self.not_followed or self.witnesses.disputed):
            return self
        return self._following_all("stated")

    def towards_with_conditions(self, direction: Direction) -> "Traversal":
        """As in `possible`, for pictures. There, no chain under an #if may stand in for an include that is followed."""
        traversal = self._with_conditions.towards(direction)
        traversal.reach = self.possible.towards(direction).reach  # the steps are the same, and the table is large
        return traversal

    @cached_property
    def _with_conditions(self) -> "IndexedGraph":
        return self._following_all("likely")

    @cached_property
    def clashes(self) -> set[Edge]:
        """Includes that Doxygen led to a project file, and that probably mean the system header of that name."""
        if self.graph.is_scanned:  # spares the copy
            return set()
        found = probable_clashes(replace(self.graph, includes=tuple(self.includes.values())))
        return {(self.number[include.includer], self.number[include.included]) for include in found}

    @cached_property
    def down(self) -> "Traversal":
        ours = len(self.project)
        following = [
            [head for head in heads if head != tail and head < ours] for tail, heads in enumerate(self.written)
        ]
        return Traversal(self, Direction.INCLUDES, following)

    @cached_property
    def up(self) -> "Traversal":
        following = transposed([[head for head in heads if head != tail] for tail, heads in enumerate(self.written)])
        return Traversal(self, Direction.INCLUDED_BY, following)

    def has_own_includes(self, node: Node) -> bool:
        """Whether the file is a source that may take fewer includes than the joined graph gives it."""
        file = self.files[node]
        return (file.is_source or file.built) and bool(self.down.reach[node] & self._disputing)

    @cached_property
    def _disputing(self) -> NodeSet:
        return bit_set(tail for tail, _ in self.witnesses.disputed)

    @cached_property
    def _guessing(self) -> NodeSet:
        return bit_set(tail for tail, _ in self.likely)

    def down_from(self, node: Node) -> "Traversal":
        """What a file's own page follows: for a source, its own commands; for a header, the joined graph."""
        if not self.has_own_includes(node):
            return self.down
        witnesses = self.witnesses
        groups = witnesses.own_groups(node)
        # Those that its groups take in no file at all are added, so that more sources share the result.
        never_taken = (edge for edge in witnesses.disputed if not groups & witnesses.taking(edge))
        return _without(self)(frozenset(witnesses.untaken(node, groups).union(never_taken)))

    def reach_from(self, node: Node) -> Reach:
        """What `down_from` reaches, without the cost of a traversal."""
        down = self.down
        if not self.has_own_includes(node):
            return Reach(down.reach[node], down.sure_reach[node])
        if node not in self._own_reach:
            reached = self.witnesses.reached(node, self.witnesses.own_groups(node))
            files = bit_set(reached) & self.project_bits
            sure = self.down_from(node).sure_reach[node] if files & self._guessing else files
            self._own_reach[node] = Reach(files, sure)
        return self._own_reach[node]

    def count_below(self, node: Node) -> Count:
        """The other project files that a file pulls in."""
        files, sure = self.reach_from(node)
        sure_count = sure.bit_count() - 1
        return Count(max(files.bit_count() - 1, sure_count), sure_count, not files & self.down.incomplete)

    def towards(self, direction: Direction) -> "Traversal":
        return self.down if direction is Direction.INCLUDES else self.up

    @cached_property
    def sources(self) -> NodeSet:
        return bit_set(node for node in self.project if self.files[node].is_source)

    def is_isolated(self, node: Node) -> bool:
        return not self.down.next[node] and not self.up.next[node]


@derived_once
def _without(indexed: IndexedGraph) -> Callable[[frozenset[Edge]], "Traversal"]:
    @lru_cache(_OWN_TRAVERSALS_KEPT)
    def traversal(skipped: frozenset[Edge]) -> Traversal:
        following = list(indexed.down.next)
        for tail, head in skipped:
            following[tail] = [other for other in following[tail] if other != head]
        return Traversal(indexed, Direction.INCLUDES, following, skipped)

    return traversal


class Traversal(_Owner):
    """The graph followed one way. External headers are left out, except as a start for `up`.

    `skipped` has the includes that it leaves out because only other sources' commands take them.
    """

    def __init__(
        self,
        indexed: IndexedGraph,
        direction: Direction,
        following: list[list[Node]],
        skipped: frozenset[Edge] = frozenset(),
    ) -> None:
        self.skipped = skipped
        self.indexed = indexed
        self.direction = direction
        self.forwards = direction is Direction.INCLUDES
        self.next = following

    def edge(self, tail: Node, head: Node) -> Edge:
        """A step of this traversal as an include: from the includer to the included file."""
        return (tail, head) if self.forwards else (head, tail)

    def written(self, node: Node) -> list[Node]:
        """A file's includes in source order, with the external headers."""
        return [head for head in self.indexed.written[node] if (node, head) not in self.skipped]

    @cached_property
    def proved(self) -> list[list[Node]]:
        likely = self.indexed.likely
        if not likely:
            return self.next
        return [[head for head in heads if self.edge(tail, head) not in likely] for tail, heads in enumerate(self.next)]

    @cached_property
    def components(self) -> list[list[Node]]:
        return strongly_connected_components(self.next)

    @cached_property
    def reach(self) -> list[NodeSet]:
        """Each file with all that it leads to."""
        return transitive_closure(self.next, self.components)

    @cached_property
    def by_reach(self) -> list[tuple[int, Node]]:
        """For each file, a key that sorts those that lead to most first."""
        return [(-bits.bit_count(), node) for node, bits in enumerate(self.reach)]

    @cached_property
    def sure_reach(self) -> list[NodeSet]:
        """`reach` without likely includes, but with what a map shows for certain."""
        indexed = self.indexed
        if not indexed.likely and not any(file.also_reaches for file in indexed.files):
            return self.reach
        following = [heads.copy() for heads in self.proved]
        for node, file in enumerate(indexed.files):
            for other in file.also_reaches:
                tail, head = self.edge(node, indexed.number[other])
                if head in indexed.project:
                    following[tail].append(head)
        sure = transitive_closure(following, strongly_connected_components(following))
        # Where the two sets are equal, only one is kept. On Boost, the copies took some 40 MB.
        for node, reach in enumerate(self.reach):
            if sure[node] == reach:
                sure[node] = reach
        return sure

    @cached_property
    def transitive_reduction(self) -> list[list[Node]]:
        """`next` without the includes that a longer chain implies. A likely one never hides a proved one."""
        needed = transitive_reduction(self.next, self.components, self.reach)
        if self.proved is self.next:
            return needed
        components = strongly_connected_components(self.proved)
        needed_among_proved = transitive_reduction(self.proved, components, transitive_closure(self.proved, components))

        def is_needed(tail: Node, head: Node) -> bool:
            if head in self.proved[tail]:
                return head in needed_among_proved[tail]
            return head in needed[tail]

        return [[head for head in heads if is_needed(tail, head)] for tail, heads in enumerate(self.next)]

    @cached_property
    def height(self) -> list[int]:
        """A number for each file that falls along every include, except within a cycle."""
        return heights(self.components)

    @property
    def closure(self) -> Closure:
        return Closure(self.next, self.height, self.reach)

    @cached_property
    def incomplete(self) -> NodeSet:
        """The files that may have unknown neighbours in this direction."""
        files = enumerate(self.indexed.files)
        if self.forwards:
            return bit_set(node for node, file in files if not file.complete)
        return bit_set(node for node, file in files if not file.dependants_complete)

    @cached_property
    def open_ended(self) -> set[Node]:
        """The files that may lead to more than we follow: by an unknown include, or one that was not followed."""
        untaken = (*self.indexed.not_followed, *self.skipped)
        ends = (self.edge(*edge) for edge in untaken if edge[1] in self.indexed.project)
        return {tail for tail, _ in ends}.union(members(self.incomplete))

    def reach_of(self, nodes: Iterable[Node]) -> NodeSet:
        return union(self.reach[node] for node in nodes)

    def reached_from(self, nodes: Iterable[Node]) -> set[Node]:
        """All that some files lead to, by one search. A question asks this, since `reach` may take gigabytes."""
        return reachable_from(self.next, nodes)

    def reach_among(self, goals: NodeSet) -> list[NodeSet]:
        """`reach`, cut down to a set of files."""
        return goals_reached(self.next, self.components, goals)

    def reach_of_one(self, node: Node) -> NodeSet:
        """`reach[node]`, for a question that asks it of each file once."""
        return only(node) | union(self._reach_of_included[head] for head in self.next[node])

    @cached_property
    def _reach_of_included(self) -> list[NodeSet]:
        """Most files are sources, which nothing includes. Leaving them out saves most of the memory."""
        included = set().union(*self.next)
        return transitive_closure(self.next, [component for component in self.components if component[0] in included])

    def direct_count(self, node: Node) -> Count:
        return Count(len(self.next[node]), len(self.proved[node]), not has(self.incomplete, node))

    def count(self, node: Node, among: NodeSet = EVERYTHING) -> Count:
        """How many other files this one reaches, of those `among`."""
        itself = 1 if has(among, node) else 0
        total = sure = (self.reach[node] & among).bit_count() - itself
        if self.sure_reach is not self.reach:
            sure = (self.sure_reach[node] & among).bit_count() - itself
        return Count(max(total, sure), sure, complete=not self.reach[node] & self.incomplete)

    def levels(self, node: Node) -> Iterator[list[Node]]:
        """The files reached, nearest first: one list for each distance."""
        seen, level, following = {node}, [node], self.next
        while True:
            nearer, level = level, []
            for tail in nearer:
                for head in following[tail]:
                    if head not in seen:
                        seen.add(head)
                        level.append(head)
            if not level:
                return
            yield level


class Routes:
    """Some includes, followed either way. `size` is for edges that number more files than the graph has."""

    def __init__(self, indexed: IndexedGraph, edges: Iterable[Edge], size: int = 0) -> None:
        self.indexed = indexed
        self.edges = [edge for edge in dict.fromkeys(edges) if edge[0] != edge[1]]
        self.size = size or len(indexed.files)

    @cached_property
    def down(self) -> Traversal:
        return self._traversal(Direction.INCLUDES, self.edges)

    @cached_property
    def up(self) -> Traversal:
        return self._traversal(Direction.INCLUDED_BY, ((head, tail) for tail, head in self.edges))

    def _traversal(self, direction: Direction, steps: Iterable[Edge]) -> Traversal:
        following: list[list[Node]] = [[] for _ in range(self.size)]
        for start, end in steps:
            following[start].append(end)
        return Traversal(self.indexed, direction, following)


def proved_routes(indexed: IndexedGraph) -> Routes:
    """The includes that are certain. What a map shows to be reached, by no proved chain, counts as one step."""
    unproved = indexed.likely | indexed.clashes
    proved = Routes(indexed, [edge for edge in indexed.includes if edge not in unproved])
    known = Routes(indexed, [*proved.edges, *(indexed.clashes - indexed.likely)]) if indexed.clashes else proved
    shown = []
    for node, file in enumerate(indexed.files):
        if file.also_reaches:
            explained = reachable_from(known.down.next, [node])
            shown += [(node, head) for other in file.also_reaches if (head := indexed.number[other]) not in explained]
    return Routes(indexed, proved.edges + shown) if shown else proved


def possible_routes(proved: Routes) -> Routes:
    """The proved includes, with the likely and the not-followed ones and the probable name clashes."""
    indexed = proved.indexed
    if not (indexed.likely or indexed.not_followed or indexed.clashes):
        return proved
    return Routes(indexed, [*proved.edges, *indexed.includes, *indexed.not_followed])


class DigitSums:
    """Adds up a value over any set of files, quickly. Keeps one set of files for each binary digit of their values."""

    def __init__(self, values: dict[Node, int]) -> None:
        digits = range(max(values.values(), default=0).bit_length())
        self._with_digit = [bit_set(node for node, value in values.items() if value >> digit & 1) for digit in digits]

    def total(self, files: NodeSet) -> int:
        return sum((files & having).bit_count() << digit for digit, having in enumerate(self._with_digit))


class Weights:
    """Counts the lines of sets of files. A count of lines is None where no line of the files in question is known."""

    def __init__(self, indexed: IndexedGraph) -> None:
        self._indexed = indexed
        lines = {node: count for node in indexed.project if (count := indexed.files[node].lines) is not None}
        self.known = bool(lines)
        self._unknown = bit_set(node for node in indexed.project if node not in lines)
        self._sums = DigitSums(lines)

    def total(self, files: NodeSet) -> int:
        """The known lines of a set of project files."""
        return self._sums.total(files)

    def count(self, files: NodeSet, total: int | None = None) -> Count | None:
        """The lines of `files`, or a `total` in which they count several times; at least that, if some are unknown."""
        unknown = files & self._unknown
        if not self.known or (files and unknown == files):
            return None
        total = self.total(files) if total is None else total
        return Count(total, total, not unknown)

    def pulled_in(self, node: Node) -> Count | None:
        """The lines of the other project files that a file reaches."""
        reach, itself = self._indexed.reach_from(node), only(node)
        lines = self.count(reach.files ^ itself)
        if lines is None:
            return None
        sure = lines.total if reach.sure == reach.files else self.total(reach.sure ^ itself)
        is_complete = lines.complete and not reach.files & self._indexed.down.incomplete
        return Count(max(lines.total, sure), sure, is_complete)


@derived_once
def weights(indexed: IndexedGraph) -> Weights:
    return Weights(indexed)
