"""Traces each identifier to the file that it comes from, which tells what each include is for."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from generator.language.hazards import Hazards
from generator.language.identifiers import Code, Identifiers, identifiers_in
from generator.language.macros import ProjectMacros
from generator.model.bitset import NOTHING, bit_set, highest, members, only, union
from generator.model.digraph import Node, NodeSet, breadth_first, strongly_connected_components, transitive_closure
from generator.model.graph import WITHHELD, File, Include, IncludeGraph, UnnamedNeed, Use, printable
from generator.problems import Progress, no_progress, tracked

Used = dict[Node, set[bytes]]
# The files that have each word.
_Holders = dict[bytes, list[Node]]

_NAMES_KEPT = 4
_NAME_TABLES_KEPT = 20_000
_LIBRARY_HEADER = re.compile(r"<[^.]*(\.h|\.hpp)?>")
# A header with this many includes is an umbrella if it names something from less than a quarter of them.
_MANY_INCLUDES = 8


class _Traced(NamedTuple):
    """A file, the other files that it reaches, and the words that it takes from each."""

    node: Node
    reached: set[Node]
    used: Used


class _Tracer:
    """Finds the files that define the names which each file uses. It takes each file after those that it includes."""

    def __init__(self, files: Sequence[Identifiers], stems: list[bytes], includes: list[list[Node]]) -> None:
        self._files, self._includes = files, includes
        self._types = {word for file in files for word in file.types.split()}
        self._namespaces = {word for file in files for word in file.namespaces.split()}
        self._definers: _Holders = defaultdict(list)
        # A macro may make the type that a file is named after.
        self._namesakes: _Holders = defaultdict(list)
        for node, file in enumerate(files):
            for word in _defines(file) | self._types.intersection(file.extends.split()):
                self._definers[word].append(node)
            if stems[node] in file.outer.split() and stems[node] not in self._namespaces:
                self._namesakes[stems[node]].append(node)
        self._deepest: dict[bytes, NodeSet] = {}
        self._reach = [NOTHING] * len(files)
        # The names that a file leaves to its includer to have defined.
        self._left_to_includer: dict[Node, set[bytes]] = {}

    def trace(self, progress: Progress) -> Iterator[_Traced]:
        includers_left = Counter(head for heads in self._includes for head in heads)
        for part in tracked(strongly_connected_components(self._includes), "Tracing names", progress):
            reach = bit_set(part) | union(self._reach[head] for node in part for head in self._includes[node])
            for node in part:
                self._reach[node] = reach
            for node in part:
                yield self._traced(node, reach ^ only(node))
            # Those of all files together would take a third of a large build's memory.
            heads = [head for node in part for head in self._includes[node]]
            includers_left.subtract(heads)
            for node in (*part, *heads):
                if not includers_left[node]:
                    self._left_to_includer.pop(node, None)
                    self._reach[node] = NOTHING

    def _traced(self, node: Node, below: NodeSet) -> _Traced:
        file, reached = self._files[node], set(members(below))
        used: Used = defaultdict(set)
        words = set(file.mentions.split()) - self._members(file)
        own = _defines(file).union(file.forward_declares.split())
        self._add_defined(node, words, own, reached, used)
        self._add_undefined(node, words - own - self._namespaces, below, used)
        _add(used, words, self._namesakes, reached)
        return _Traced(node, reached, used)

    def _members(self, file: Identifiers) -> set[bytes]:
        """The names that a file spells only as members: `List::begin` is no use of a free function `begin`."""
        owned = [entry.partition(b"::") for entry in file.qualified.split()]
        free = {name for owner, _, name in owned if owner not in self._types or owner in self._namespaces}
        return {name for *_, name in owned if name not in self._types} - free

    def _add_defined(self, node: Node, words: set[bytes], own: set[bytes], below: set[Node], used: Used) -> None:
        wanted = words.union(*(self._left_to_includer.get(head, ()) for head in self._includes[node]))
        # A name that is a parameter or a member in one place may be another file's in the next.
        shadowed = self._definers.keys() & self._files[node].inner.split()
        found = _add(used, wanted | shadowed, self._definers, below)
        self._left_to_includer[node] = (wanted & self._definers.keys()) - found - own - shadowed - self._namespaces
        for origin, names in sorted(used.items()):
            other = self._files[origin]
            if other.aliased and not names.isdisjoint(other.types.split()):
                _add(used, set(other.aliased.split()), self._definers, below)

    def _add_undefined(self, node: Node, words: set[bytes], below: NodeSet, used: Used) -> None:
        """Traces the words that no reached file defines. Each comes from the deepest that has it outside any class or
        function.
        """
        traced: set[bytes] = set().union(*used.values())
        for word in (words - traced) & self._deepest.keys():
            if origins := self._deepest[word] & below:
                traced.add(word)
                # What several files have, and several includes bring, depends on none of them.
                bringing = sum(bool(self._reach[head] & origins) for head in self._includes[node])
                if origins.bit_count() == 1 or bringing == 1:
                    used[highest(origins)].add(word)
        self._left_to_includer[node] -= traced
        file = self._files[node]
        _note(self._deepest, (set(file.outer.split()) - traced).union(file.forward_declares.split()), node)


def _add(used: Used, words: set[bytes], holders: _Holders, among: set[Node]) -> set[bytes]:
    """Notes each word as coming from all the files `among` that hold it. Returns the words that some do."""
    found = set()
    for word in words & holders.keys():
        if origins := among.intersection(holders[word]):
            found.add(word)
            for origin in origins:
                used[origin].add(word)
    return found


def _defines(file: Identifiers) -> set[bytes]:
    return {*file.types.split(), *file.values.split()}


def _note(holders: dict[bytes, NodeSet], words: set[bytes], node: Node) -> None:
    file = only(node)  # shared by all the words that one file holds
    for word in words:
        holders[word] = holders[word] | file if word in holders else file


def with_uses(
    graph: IncludeGraph, code: dict[str, Code], precompiled: Container[str] = (), progress: Progress = no_progress
) -> IncludeGraph:
    """The graph with what each file takes from each other, and with each file's side effects."""
    if not code:
        return graph
    hazards = Hazards(graph, code, precompiled)
    files = tuple(_noted_files(graph, code, hazards, progress))
    return replace(graph, files=files, uses=tuple(_UseFinder(graph, code, hazards).all(progress)))


def _noted_files(graph: IncludeGraph, code: dict[str, Code], hazards: Hazards, progress: Progress) -> Iterator[File]:
    macros = ProjectMacros({file_id: own.macros for file_id, own in code.items()})
    declared = _declared_in_project(code.values())
    for file in map(hazards.noted, tracked(graph.files, "Finding side effects", progress)):
        if own := code.get(file.id):
            file = macros.noted(file, own.words)
            names_a_library = file.standard_headers or not declared.issuperset(own.names.mentions.split())
            file = file._replace(names_no_library=not names_a_library)
        yield file


def with_used_externals(graph: IncludeGraph, code: dict[str, Code], declares: dict[str, set[bytes]]) -> IncludeGraph:
    """Notes in each file the external headers that it includes and names something of, which is not the project's."""
    ours = _declared_in_project(code.values())
    used: dict[str, list[str]] = defaultdict(list)
    for include in graph.includes:
        if include.includer in code and include.included in declares:
            names = code[include.includer].names
            named = declares[include.included].intersection(names.mentions.split())
            if named.difference(names.inner.split()) - ours:
                used[include.includer].append(include.included)
    files = (file._replace(used_externals=tuple(sorted(used[file.id]))) for file in graph.files)
    return replace(graph, files=tuple(files))


def _declared_in_project(code: Iterable[Code]) -> set[bytes]:
    """The types, macros, functions and variables of every file, and the numbers."""
    declared: set[bytes] = set()
    for own in code:
        names = own.names
        for words in (names.types, names.values, names.forward_declares, names.namespaces):
            declared.update(words.split())
        declared.update(word for word in names.mentions.split() if word[:1].isdigit())
    return declared


class _UseFinder:
    def __init__(self, graph: IncludeGraph, code: dict[str, Code], hazards: Hazards) -> None:
        self._files, self._hazards = graph.project_files, hazards
        self._code = [code.get(file.id) for file in self._files]
        self._types = {word for own in code.values() for word in own.names.types.split()}
        self._number = number = {file.id: node for node, file in enumerate(self._files)}
        self._includes: list[list[Include]] = [[] for _ in self._files]
        for include in graph.includes:
            self._includes[number[include.includer]].append(include)
        self._reasons = [dict(self._placed_apart(node)) for node in range(len(self._files))]
        # Names come by any include. Only a plain one leads to a file that can be included in its own right.
        self._any: list[list[Node]] = [[] for _ in self._files]
        self._plain: list[list[Node]] = [[] for _ in self._files]
        for includer, included in [one.ends for one in graph.includes] + [one.ends for one in graph.not_followed]:
            if included in number:
                self._any[number[includer]].append(number[included])
        for node, includes in enumerate(self._includes):
            apart = ("conditional", "amid code", "private")
            for include in includes:
                is_plain = self._reasons[node].get(include.included) not in apart and not hazards.is_exported(include)
                if is_plain and include.included in number:
                    self._plain[node].append(number[include.included])
        self._plain_reach = transitive_closure(self._plain, strongly_connected_components(self._plain))
        self._with_other_includes = bit_set(node for node, heads in enumerate(self._any) if heads != self._plain[node])
        # Most uses have the same few names, and share one table of them.
        self._as_names = lru_cache(_NAME_TABLES_KEPT)(_as_names)

    def _placed_apart(self, node: Node) -> Iterator[tuple[str, UnnamedNeed]]:
        if not self._code[node]:
            return
        parts = set(self._parts(node))
        for include in self._includes[node]:
            if reason := self._hazards.reason_to_keep(include, self._includes[node]):
                yield include.included, reason
            elif include.condition:
                yield include.included, "conditional"
            elif include in parts:
                yield include.included, "amid code"

    def all(self, progress: Progress) -> Iterator[Use]:
        stems = [_stem(file).encode() for file in self._files]
        tracer = _Tracer(list(map(self._identifiers, range(len(self._files)))), stems, self._any)
        by_file = {}
        for traced in tracer.trace(progress):
            if code := self._code[traced.node]:
                by_file[traced.node] = list(self._of(traced, code))
        for node in sorted(by_file):
            yield from by_file[node]

    def _identifiers(self, node: Node) -> Identifiers:
        """A file's identifiers, with those of the files that it includes amid its code, such as a template's body."""
        if not (code := self._code[node]):
            return identifiers_in(b"")
        parts = (self._code[self._number[one.included]] for one in self._parts(node) if one.included in self._number)
        return code.names._replace(mentions=b" ".join(part.names.mentions for part in (code, *parts) if part))

    def _parts(self, node: Node) -> list[Include]:
        """The includes that stand amid a file's code."""
        start = code.start if (code := self._code[node]) else None
        return [include for include in self._includes[node] if start and (include.line or 0) > start]

    def _is_unseen(self, part: Include) -> bool:
        if part.included in self._number:
            return not self._code[self._number[part.included]]
        return not _LIBRARY_HEADER.fullmatch(part.spelling or part.included)

    def _unnamed_needs(self, node: Node, code: Code, used: Used) -> Iterator[tuple[str, UnnamedNeed]]:
        file, plain = self._files[node], self._plain[node]
        mostly_unnamed = len(plain) >= _MANY_INCLUDES and 4 * sum(head in used for head in plain) < len(plain)
        has_unseen_part = any(map(self._is_unseen, self._parts(node)))
        for other in (self._files[head] for head in plain):
            if file.is_source and _stem(file).lower() == _stem(other).lower():
                yield other.id, "own header"
            elif code.start is None or not code.has_statements or (mostly_unnamed and not file.is_source):
                yield other.id, "umbrella"
            elif has_unseen_part:
                yield other.id, "unseen part"

    def _of(self, traced: _Traced, code: Code) -> Iterator[Use]:
        """What one file takes from each other."""
        node, reached, used = traced
        file = self._files[node]
        reasons: dict[str, UnnamedNeed] = dict(self._unnamed_needs(node, code, used)) | self._reasons[node]
        for other in self._hazards.pasted(file.id):
            if self._number.get(other) in reached:
                reasons.setdefault(other, "pasted")
        direct = [include.included for include in self._includes[node] if include.included in self._number]
        names = defaultdict(set, {self._files[origin].id: words for origin, words in used.items()})
        entry_points = self._entry_points(node, set(used))
        first_lines = code.first_lines()
        for part in self._parts(node):
            if part.included in names:  # what a part takes from itself is no use of it
                names[part.included] = names[part.included] & first_lines.keys()
        # The file declares these itself somewhere, so they are no evidence, unless they name a type.
        for word in set(code.names.inner.split()).difference(code.names.mentions.split()) - self._types:
            first_lines.pop(word, None)

        for other in sorted({*direct, *reasons, *names}):
            in_order = sorted([(word not in first_lines, first_lines.get(word, 0), word) for word in names[other]])
            shown = self._as_names(tuple(in_order[:_NAMES_KEPT]))
            if shown:
                shown = self._fit_to_publish(shown, file, other)
            more = len(in_order) - len(shown)
            yield Use(file.id, other, shown, more, via=entry_points.get(other), reason=reasons.get(other))

    def _fit_to_publish(self, names: dict[str, int], user: File, used: str) -> dict[str, int]:
        """The names, less those that stand only in an ignored file. One with no line is only in the `used` file."""
        if user.ignored:
            return {WITHHELD: max(names.values())}
        if self._is_ignored(used) and not all(names.values()):
            return {name: line for name, line in names.items() if line} or {WITHHELD: 0}
        return names

    def _is_ignored(self, file_id: str) -> bool:
        return file_id in self._number and self._files[self._number[file_id]].ignored

    def _entry_points(self, node: Node, origins: set[Node]) -> dict[str, str]:
        """For each origin that no plain includes lead to, the nearest file that can stand for it."""
        origins = origins.difference(self._any[node])
        if not origins:
            return {}
        includable_bits = union(self._plain_reach[head] for head in self._any[node])
        includable = set(members(includable_bits))
        origins -= includable
        if not origins:
            return {}

        def not_includable(includer: Node) -> list[Node]:
            return [head for head in self._any[includer] if head not in includable]

        entry_point: dict[Node, Node] = {}
        for other, includer in breadth_first(not_includable, members(includable_bits & self._with_other_includes)):
            entry_point[other] = entry_point.get(includer, other)
            if other in origins and entry_point.keys() >= origins:
                break
        return {self._files[origin].id: self._files[entry_point[origin]].id for origin in origins}


def _as_names(lines: tuple[tuple[bool, int, bytes], ...]) -> dict[str, int]:
    return {sys.intern(printable(word.decode(errors="replace"))): line for _, line, word in lines}


def _stem(file: File) -> str:
    return file.name.rpartition(".")[0]
