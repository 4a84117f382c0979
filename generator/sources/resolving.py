"""Decides which file each include names, as a compiler would, where we ran Doxygen and so have the code.

Doxygen has one list of include folders for all sources, does not see through links, and falls back on any file of
the same name.
"""

import os
import posixpath
from collections import defaultdict, deque
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from generator.graph.naming import ends_with
from generator.problems import Warnings, plural, some_of
from generator.read.facts import DoxygenLink, Listed, Record
from generator.read.folders import Checkout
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
    done: set[str] = set()
    for source, folders in sorted(checkout.by_source.items()):
        waiting = deque([source])
        while waiting:
            if (path := waiting.popleft()) in resolver.records and path not in done:
                done.add(path)
                waiting += resolver.resolve(path, folders, are_all=True)
    for path in resolver.records.keys() - done:
        resolver.resolve(path, checkout.include_folders, are_all=False)
    if resolver.unresolved:
        warnings.append(_advice(resolver.unresolved))
    for record in records:
        record.label = record.label and posixpath.normpath(posixpath.join(checkout.prefix, record.label))


class _Resolver:
    def __init__(self, records: Sequence[Record], checkout: Checkout) -> None:
        self.records = {os.path.realpath(checkout.top / record.label): record for record in records if record.label}
        self.unresolved: list[_Unresolved] = []
        self._top = checkout.top
        self._by_name = defaultdict(list)
        for record in self.records.values():
            self._by_name[record.name].append(record.label or "")
        self._on_disk = cache(lambda path: os.path.realpath(path) if os.path.isfile(path) else None)

    def resolve(self, path: str, folders: Sequence[str], are_all: bool) -> list[str]:
        """Returns the files found. Unless the folders `are_all`, Doxygen's choice stands for a name in none of them."""
        record, found = self.records[path], []
        beside = os.path.dirname(self._top / (record.label or ""))
        for position, (spelling, link) in enumerate(includes := record.includes or []):
            name, is_quoted = spelling[1:-1], spelling[0] == '"'
            places = (self._on_disk(os.path.join(folder, name)) for folder in [beside] * is_quoted + [*folders])
            if target := next(filter(None, places), None):
                found.append(target)
            if target in self.records:
                includes[position] = Listed(spelling, DoxygenLink(self.records[target].id, ""))
            elif target or are_all:
                includes[position] = Listed(spelling)
            elif not link and (is_quoted or "/" in name):  # <time.h> need not be the project's
                fitting = (other for other in self._by_name[posixpath.basename(name)] if ends_with(other, name))
                if holders := sorted(other.removesuffix(name).rstrip("/") or "." for other in fitting):
                    self.unresolved.append(_Unresolved(record.label or "", spelling, holders))
        return found


def _advice(unresolved: list[_Unresolved]) -> str:
    first = min(unresolved)
    flags = {f"-I {folder}" for entry in unresolved for folder in entry.folders}
    return (
        f"{plural(len(unresolved), 'include')} could not be resolved, though the project has such files: "
        f"{first.includer} includes {first.spelling}, which is in {' and in '.join(first.folders[:3])}. Name the "
        f"right folders ({some_of(flags, 8)}), or give a compile_commands.json with -p."
    )
