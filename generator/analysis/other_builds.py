"""What edits must leave whole in the builds that nobody compiled: the macros that are tested, and the checks."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from generator.analysis.advice import uses
from generator.analysis.indexed import IndexedGraph, Routes, Traversal, derived_once
from generator.model.bitset import bit_set, has, members, only
from generator.model.digraph import Edge, Node, breadth_first

_OF_A_NEIGHBOUR = re.compile(r'"[^/\\]+"|<config\.h>')

_DEFINERS_KEPT = 32


class Addition(NamedTuple):
    """A new include of `header` in `file`, after `line`. A conditional one stands under that line's #if."""

    file: Node
    header: Node
    line: int
    is_unconditional: bool = True


class CutOff(NamedTuple):
    """Harm that an edit would do to some build.

    Without the `removed` include, `tester` may test a macro of `definer` before that has been read.
    """

    removed: Edge
    definer: Node
    tester: Node


class _Test(NamedTuple):
    file: Node
    line: int


class _Line(NamedTuple):
    number: int
    header: Node
    is_unconditional: bool


@derived_once
def unconditional_routes(indexed: IndexedGraph) -> Routes:
    """The includes that every build takes: none under an #if, none that a flag forces, and no precompiled header."""
    witnesses = indexed.witnesses

    def is_unconditional(edge: Edge) -> bool:
        reason = uses(indexed).reason(edge)
        is_precompiled = reason == "precompiled" and indexed.files[edge[0]].is_source
        is_disputed = witnesses.skipping(edge) & ~witnesses.no_command
        return not (indexed.includes[edge].condition or reason == "forced" or is_precompiled or is_disputed)

    return Routes(indexed, filter(is_unconditional, indexed.includes))


@derived_once
def generated_headers(indexed: IndexedGraph) -> set[Node]:
    """The headers that some build generates.

    One that only another build generates is missing here, and has a name such as "options.h" or <config.h>.
    """
    found = {node for node in indexed.project if indexed.files[node].generated}
    if not indexed.graph.is_scanned:
        return found
    for (_, included), include in indexed.possible.includes.items():
        file = indexed.files[included]
        if file.external and not file.known_from and _OF_A_NEIGHBOUR.fullmatch(include.spelling or ""):
            found.add(included)
    return found


class _Project:
    """What is the same for all edits."""

    def __init__(self, indexed: IndexedGraph) -> None:
        possible, unconditional = indexed.possible, set(unconditional_routes(indexed).edges)
        self.lines: list[list[_Line]] = [[] for _ in indexed.files]
        for edge, include in possible.includes.items():
            self.lines[edge[0]].append(_Line(include.line or 0, edge[1], edge in unconditional))
        for lines in self.lines:
            lines.sort()
        # For each file that defines a tested macro, the lines at which each other file tests one.
        self.testers: dict[Node, dict[Node, list[int]]] = defaultdict(lambda: defaultdict(list))
        for node, file in enumerate(indexed.files):
            for definer, line in file.tests_macros_of:
                self.testers[indexed.number[definer]][node].append(line)
        self.generated = generated_headers(indexed)
        self.configuring = {node for node, file in enumerate(indexed.files) if file.configures_libraries}
        self.definers = bit_set({*self.testers, *self.generated, *self.configuring})
        self.including_definers = bit_set(tail for tail, head in possible.includes if has(self.definers, head))
        self.checks = bit_set(node for node in indexed.project if indexed.files[node].has_check)
        built = bit_set(node for node in indexed.project if indexed.files[node].built)
        self.sources = built or indexed.sources
        self.tests_before_edits: dict[tuple[Node, Node], set[_Test]] = {}
        # The same few tests recur in thousands of sets, so each is made once.
        self.shared_test = cache(_Test)
        self.independent_tests: dict[Node, set[_Test]] = {}
        self._up = possible.up
        self.leading_to_tests = lru_cache(_DEFINERS_KEPT)(self._leading_to_tests)

    def _leading_to_tests(self, definer: Node) -> Container[Node]:
        """The files that lead to the definer or to a test of its macros. An edit makes no file lead to more."""
        if definer in self.generated or definer in self.configuring:
            return range(len(self.lines))
        return self._up.reached_from([definer, *self.testers[definer]])


@derived_once
def _project(indexed: IndexedGraph) -> _Project:
    return _Project(indexed)


class EditedGraph:
    """The includes of every configuration, once some are removed and others added."""

    def __init__(self, indexed: IndexedGraph, removed: Collection[Edge], added: Collection[Addition]) -> None:
        self._indexed, self._project = indexed, _project(indexed)
        self._removed, self._added = removed, added
        self._lines: dict[Node, list[_Line]] = {}
        for tail, head in removed:
            self._lines[tail] = [line for line in self._lines_of(tail) if line.header != head]
        for file, header, number, is_unconditional in added:
            # The sort is stable, so a new include follows the line that it is put after.
            lines = [*self._lines_of(file), _Line(number, header, is_unconditional)]
            self._lines[file] = sorted(lines, key=lambda line: line.number)

    def _lines_of(self, node: Node) -> list[_Line]:
        return self._lines[node] if node in self._lines else self._project.lines[node]

    def lost_check(self) -> Node | None:
        """A file with a static_assert or an #error that some source read, and that none would."""
        indexed = self._indexed
        if not self._project.sources:  # spares a library of headers the large table of `up.reach`
            return None
        unconditional_additions = [addition for addition in self._added if addition.is_unconditional]
        for check in members(indexed.down.reach_of(head for _, head in self._removed) & self._project.checks):
            in_every_build = self._leaves_the_sources(check, unconditional_routes(indexed).up, unconditional_additions)
            if in_every_build or self._leaves_the_sources(check, indexed.up, self._added):
                return check
        return None

    def _leaves_the_sources(self, file: Node, up: Traversal, added: Collection[Addition]) -> bool:
        """Whether these routes led from the file to some source, and would no longer."""
        sources = self._project.sources

        def includers(node: Node) -> list[Node]:
            kept = [tail for tail in up.next[node] if (tail, node) not in self._removed]
            return kept + [addition.file for addition in added if addition.header == node]

        above = (node for node, _ in breadth_first(includers, [file]))
        return bool(up.reach[file] & sources) and not any(has(sources, node) for node in above)

    def cut_offs(self) -> Iterator[CutOff]:
        """Each header that a removed include brought, and that some test of a macro may now have to do without."""
        for removed in self._removed:
            brought = self._indexed.possible.down.reach[removed[1]] | only(removed[1])
            if brought & (self._project.definers | self._project.including_definers):
                gone = self._no_longer_in_place(removed)
                for definer in sorted(node for node in gone if has(self._project.definers, node)):
                    yield from self._cut_off_from(definer, removed, gone)

    def _no_longer_in_place(self, removed: Edge) -> set[Node]:
        """What the include brought that has not been read, in every build, by the time that its line is passed."""
        includer, included = removed
        number = self._indexed.includes[removed].line or 0
        earlier = [line.header for line in self._lines_of(includer) if line.is_unconditional and line.number <= number]
        kept = self._reached(earlier, lambda tail, line: line.is_unconditional and line.header != includer) | {includer}

        def not_kept(node: Node) -> list[Node]:
            return [line.header for line in self._project.lines[node] if line.header not in kept]

        return set() if included in kept else {node for node, _ in breadth_first(not_kept, [included])}

    def _reached(self, starts: Iterable[Node], follows: Callable[[Node, _Line], bool]) -> set[Node]:
        def following(node: Node) -> list[Node]:
            return [line.header for line in self._lines_of(node) if follows(node, line)]

        return {node for node, _ in breadth_first(following, starts)}

    def _cut_off_from(self, definer: Node, removed: Edge, gone: set[Node]) -> Iterator[CutOff]:
        indexed, includer = self._indexed, removed[0]

        def is_taken_now(tail: Node, line: _Line) -> bool:
            """A file that is gone brings, when it is read again, whatever it brought before."""
            return line.is_unconditional or tail in gone or line.header == definer

        def cut_off_in(start: Node) -> tuple[set[_Test], bool]:
            without, arrives = self._tests_before(definer, start, self._lines_of, is_taken_now)
            if without:
                without = without - self._tests_before_edits(definer, start)
            if without:
                without = without - self._independent_tests(definer)
            return without, arrives

        tests, arrives = cut_off_in(includer)
        # Unless the includer still brings it in time, whatever comes after the includer may miss it.
        dependants = [] if arrives else members(indexed.possible.up.reach[includer] & ~only(includer))
        for start in dependants:
            if tests:
                break
            is_a_root = indexed.files[start].is_source or not indexed.possible.up.next[start]
            if is_a_root or self._test_lines(definer, start):
                tests, _ = cut_off_in(start)
        if tests:
            yield CutOff(removed, definer, min(tests).file)

    def _independent_tests(self, definer: Node) -> set[_Test]:
        """The tests that do not wait for a generated header: its template lacks their macros, and some source that has
        the header runs them before it.
        """
        indexed, project = self._indexed, self._project
        if not indexed.files[definer].generated or definer in project.configuring:
            return set()
        if definer not in project.independent_tests:
            early: set[_Test] = set()
            for source in members(indexed.up.reach[definer] & project.sources):
                early |= self._tests_before_edits(definer, source)
            named = project.testers[definer]
            project.independent_tests[definer] = {test for test in early if test.line not in named.get(test.file, ())}
        return project.independent_tests[definer]

    def _tests_before_edits(self, definer: Node, start: Node) -> set[_Test]:
        known, lines_of = self._project.tests_before_edits, self._project.lines.__getitem__
        if (definer, start) not in known:
            known[definer, start], _ = self._tests_before(definer, start, lines_of, lambda tail, line: True)
        return known[definer, start]

    def _test_lines(self, definer: Node, node: Node) -> Sequence[int]:
        """Where a file may test a macro of the definer.

        A generated header may define anything. If its template names all that it defines, that leaves out the macros
        of libraries, and those that only other files of the project define.
        """
        project, file = self._project, self._indexed.files[node]
        if file.external:
            return (0,) if definer in project.configuring else ()
        lines = project.testers[definer].get(node, [])
        if definer not in project.generated:
            return lines
        return file.test_lines if definer in project.configuring else [*lines, *file.open_test_lines]

    def _tests_before(
        self,
        definer: Node,
        start: Node,
        lines_of: Callable[[Node], list[_Line]],
        is_taken: Callable[[Node, _Line], bool],
    ) -> tuple[set[_Test], bool]:
        """Reads on from `start` until the definer is certain to have been read. Returns the tests that may come first,
        and whether it was.
        """
        tests: set[_Test] = set()
        shared_test = self._project.shared_test
        may_matter = self._project.leading_to_tests(definer).__contains__
        seen = {(start, True)}
        stack = [(start, True, iter(lines_of(start)), self._test_lines(definer, start))]
        while stack:
            node, is_certain, remaining, test_lines = stack[-1]
            for line in remaining:
                for number in test_lines:
                    if number < line.number:
                        tests.add(shared_test(node, number))
                header = line.header
                is_read = is_certain and is_taken(node, line)
                if header == definer:
                    if is_read:
                        return tests, True
                elif (header, is_read) not in seen:
                    seen.add((header, is_read))
                    if may_matter(header):
                        stack.append((header, is_read, iter(lines_of(header)), self._test_lines(definer, header)))
                        break
            else:
                for number in test_lines:
                    tests.add(shared_test(node, number))
                stack.pop()
        return tests, False
