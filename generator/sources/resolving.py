"""Decides which file each include names, as a compiler would, where we ran Doxygen and so have the code.

Doxygen has one set of include folders and macros for all sources, does not see through links, and falls back on any
file of the same name.
"""

import os
import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from generator.graph.clashes import is_system_name
from generator.graph.naming import ends_with
from generator.problems import Warnings, plural, some_of
from generator.read.facts import Directive, DoxygenLink, Listed, Record
from generator.read.folders import Checkout, CompiledAlike
from generator.sources.doxygen import path_from


class _Unresolved(NamedTuple):
    includer: str
    spelling: str
    folders: list[str]


def resolve_includes(records: Sequence[Record], checkout: Checkout, warnings: Warnings) -> None:
    """A header is searched as the first compiled source that reaches it would search."""
    for record in records:  # Doxygen 1.9.4 fails to strip a folder with `$(` in its name
        record.label = record.label and path_from(checkout.top, record.label)
    resolver = _Resolver(records, checkout)
    for target in checkout.targets:
        for path in resolver.reached_by(target):
            resolver.resolve(path, target.include_folders, are_all=True)
    for path in resolver.records:
        resolver.resolve(path, checkout.include_folders, are_all=False)
    _leave_unfollowed(resolver, checkout.targets)
    for target in checkout.targets:
        for source, header in product(target.sources, target.forced):
            resolver.note_forced(source, header)
    if resolver.unresolved:
        warnings.append(_advice(resolver.unresolved))
    for record in records:
        record.label = record.label and posixpath.normpath(posixpath.join(checkout.prefix, record.label))


class _Resolver:
    def __init__(self, records: Sequence[Record], checkout: Checkout) -> None:
        self.records = {os.path.realpath(checkout.top / record.label): record for record in records if record.label}
        self.unresolved: list[_Unresolved] = []
        self._found: dict[str, list[str]] = {}
        self._top = checkout.top
        self._by_name = defaultdict(list)
        for record in self.records.values():
            self._by_name[record.name].append(record.label or "")
        self._on_disk = cache(lambda path: os.path.realpath(path) if os.path.isfile(path) else None)

    def reached_by(self, target: CompiledAlike) -> Iterator[str]:
        """The caller may resolve each file before it is followed."""
        waiting, seen = deque(target.sources), set()
        while waiting:
            if (path := waiting.popleft()) in self.records and path not in seen:
                seen.add(path)
                yield path
                waiting += self._found[path]

    def resolve(self, path: str, folders: Sequence[str], are_all: bool) -> None:
        """Once for each file. Unless the folders `are_all`, a name in none of them means the only file that it fits."""
        if path in self._found:
            return
        record, self._found[path] = self.records[path], []
        beside = os.path.dirname(self._top / (record.label or ""))
        for position, (spelling, link) in enumerate(includes := record.includes or []):
            name, is_quoted = spelling[1:-1], spelling[0] == '"'
            places = (self._on_disk(os.path.join(folder, name)) for folder in [beside] * is_quoted + [*folders])
            found = next(filter(None, places), "")
            if not found and (is_quoted or not is_system_name(name)):
                fitting = [other for other in self._by_name[posixpath.basename(name)] if ends_with(other, name)]
                if link and not are_all and len(fitting) < 2:
                    continue  # Doxygen's choice stands
                if fitting and (is_quoted or not are_all):
                    holders = sorted(other.removesuffix(name)[:-1] or "." for other in fitting)
                    self.unresolved.append(_Unresolved(record.label or "", spelling, holders))
            if found in self.records:
                includes[position] = Listed(spelling, DoxygenLink(self.records[found].id, ""))
                self._found[path].append(found)
            else:
                includes[position] = Listed(spelling)

    def note_forced(self, source: str, header: str) -> None:
        """`-include` has no line, and Doxygen cannot follow it, so it shows as not followed."""
        if (record := self.records.get(source)) and record.directives:
            name = self.records[header].label if header in self.records else os.path.basename(header)
            record.directives.includes.append(Directive(f'"{name}"', 1, "compiled with -include", f"-include {name}"))


def _leave_unfollowed(resolver: _Resolver, targets: Sequence[CompiledAlike]) -> None:
    """Takes out the includes that rest on a macro which some source that reaches them has otherwise, or lacks.

    Their lines remain in the listing, so they show as not followed, and no source reaches more than it really does.
    """
    conditions = {
        path: [(line.spelling, set(re.findall(r"\w+", line.condition))) for line in record.directives.includes]
        for path, record in resolver.records.items()
        if record.directives and any(line.condition for line in record.directives.includes)
    }
    tested = {word for lines in conditions.values() for _, words in lines for word in words}
    for target in targets:
        if disputed := tested.intersection(target.other_macros):
            for path in filter(conditions.__contains__, resolver.reached_by(target)):
                record, lines = resolver.records[path], conditions[path]
                sure = {spelling for spelling, words in lines if not words}
                doubtful = {spelling for spelling, words in lines if words & disputed} - sure
                record.includes = [entry for entry in record.includes or () if entry.spelling not in doubtful]


def _advice(unresolved: list[_Unresolved]) -> str:
    first = min(unresolved)
    flags = {f"-I {folder}" for entry in unresolved for folder in entry.folders}
    return (
        f"{plural(len(unresolved), 'include')} could not be resolved, though the project has such files: "
        f"{first.includer} includes {first.spelling}, which is in {' and in '.join(first.folders[:3])}. Name the "
        f"right folders ({some_of(flags, 8)}), or give a compile_commands.json with -p."
    )
