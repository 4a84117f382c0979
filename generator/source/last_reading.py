"""Keeps the last reading of a tree, and brings it up to date after an edit. Only code with no database is kept.

The edited files are resolved and assembled again by the same classes as in a first reading, with those of their
includers whose conditions come out otherwise. If a file has come or gone, or `edits.py` finds that an edit may bear on
other files, the whole tree is resolved again.
"""

import os
from collections.abc import Collection, Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import msgspec

from generator.model.bitset import BitSet, HexSet, from_hex, to_hex
from generator.model.digraph import reachable_from, transposed
from generator.model.graph import File, IncludeGraph
from generator.model.paths import folded
from generator.output.cache import digest, load_cached, save_cached
from generator.problems import Unreadable
from generator.source.assembly import Ambiguity, Assembly, Audience, FileNames, has_known_dependants
from generator.source.conditions import Decided
from generator.source.definitions import Definitions, TestedMacros
from generator.source.edits import EditCheck
from generator.source.expressions import Macro
from generator.source.files import Files
from generator.source.resolve import Alone, Resolver
from generator.source.search import names_in
from generator.source.walk import Walk, heads

# Past so many edited files, the whole is resolved again, and is then what the next run starts from.
_MOST_EDITED = 100


class AssembledGraph(NamedTuple):
    graph: IncludeGraph
    names: FileNames
    ambiguities: list[Ambiguity]


class _KeptDecision(NamedTuple):
    """A `Decided`. Its sets of files are places in `_Kept.sets`, since most files share theirs."""

    taken_digest: bytes
    macros: dict[str, Macro]
    certainly_read: int
    possibly_read: int
    unseen: bool


class _Kept(msgspec.Struct):
    """What the cache holds of a reading.

    `setting` and `folders` are digests of all that decides where an include leads, and `contents` of each file.
    `sought` has the names that were looked for in those folders.

    `walked` has every name by which a file was entered. `heads` has, by real path, the places in this very table of the
    files that each may include. `decisions` is in the same order.
    """

    setting: bytes
    sought: set[str]
    folders: dict[str, bytes]
    contents: dict[str, bytes]
    unreadable: dict[str, str]
    walked: list[str]
    heads: dict[str, list[int]]
    decisions: list[_KeptDecision]
    sets: list[HexSet]
    macros: TestedMacros
    reading: AssembledGraph


class LastReading:
    def __init__(self, files: Files, folders: tuple[str, ...], macros: tuple[str, ...], audience: Audience) -> None:
        """`folders` and `macros` are the user's own."""
        self._files, self._folders, self._macros, self._audience = files, folders, macros, audience
        self._place, self._topic = Path(files.tree.repository), f"reading-{audience.value}"

    def brought_up_to_date(self) -> AssembledGraph | None:
        """The last reading, with the edits since. None if the tree has to be read afresh."""
        files, kept = self._files, load_cached(self._place, self._topic, _Kept)
        if not kept or kept.setting != self._setting:
            return None
        if kept.folders != self._state_of_folders(kept.folders, kept.sought):
            return None
        files.save_stamps()
        edited = [path for path, content in kept.contents.items() if self._content_of(path) != content]
        if not edited:
            files.unreadable |= kept.unreadable
            return kept.reading
        resolver = Resolver(files, self._folders, self._macros, ())
        update = _Update(files, resolver, kept, self._audience)
        if len(edited) > _MOST_EDITED or not update.can_take(edited):
            return None
        files.unreadable |= kept.unreadable
        return update.run(edited)

    def replace_with(self, reading: AssembledGraph, alone: Alone) -> None:
        files, real = self._files, self._files.real
        place = {path: number for number, path in enumerate(dict.fromkeys(map(real, alone.walk)))}
        included: dict[str, list[int]] = {path: [] for path in place}
        for path in alone.walk:
            included[real(path)] += [place[real(head)] for head in heads(alone.walk, path)]
        sets: dict[BitSet, int] = {}
        decisions = []
        for decided in map(alone.decided.__getitem__, place):
            certainly_read = sets.setdefault(decided.certainly_read, len(sets))
            possibly_read = sets.setdefault(decided.possibly_read, len(sets))
            taken = digest(decided.taken)
            decisions.append(_KeptDecision(taken, decided.macros, certainly_read, possibly_read, decided.unseen))
        kept = _Kept(
            setting=self._setting,
            sought=files.finder.sought,
            folders=self._state_of_folders(files.finder.looked_in, files.finder.sought),
            contents=files.contents,
            unreadable=files.unreadable,
            walked=list(alone.walk),
            heads=included,
            decisions=decisions,
            sets=list(map(to_hex, sets)),
            macros=alone.definitions.macros,
            reading=reading,
        )
        save_cached(self._place, self._topic, kept)

    @cached_property
    def _setting(self) -> bytes:
        files, tree, listing = self._files, self._files.tree, self._files.tree.listing
        templates = [path for some in files.templates.values() for path in some]
        links = sorted(listing.links)
        lists = (
            *(self._folders, self._macros, tree.tops),
            *(listing.files, listing.absent, sorted(tree.tracked), tree.unlisted_code, files.code),
            *(links, list(map(files.real, links))),
            [self._content_of(path).hex() for path in templates],
        )
        return digest([os.fsencode("\0".join(texts)) for texts in lists])

    def _content_of(self, path: str) -> bytes:
        if path in self._files.contents:
            return self._files.contents[path]
        with suppress(Unreadable):
            return digest(self._files.data(path))
        return b""

    def _state_of_folders(self, folders: Iterable[str], sought: Container[str]) -> dict[str, bytes]:
        """A digest of where each folder really lies, and of what it holds besides listed files."""
        files, listing = self._files, self._files.tree.listing
        passed_over: dict[str, list[str]] = {}
        for path in listing.passed_over:
            passed_over.setdefault(os.path.dirname(path), []).append(os.path.basename(path))
        states = {}
        for folder in folders:
            real = files.real(folder)
            names = passed_over.get(real, []) if real in listing.folders else names_in(real)
            found = sorted(name for name in names if folded(name) in sought)
            states[folder] = digest(os.fsencode("\0".join([real, *found])))
        return states


class _Update:
    def __init__(self, files: Files, resolver: Resolver, kept: _Kept, audience: Audience) -> None:
        self._files, self._resolver, self._kept, self._audience = files, resolver, kept, audience
        self._paths = list(kept.heads)
        self._place = {path: number for number, path in enumerate(self._paths)}
        self._walked = set(kept.walked)

    def can_take(self, edited: Collection[str]) -> bool:
        kept = self._kept
        # A site shows the includes of an ignored file only if some other file names them too.
        if self._audience is Audience.PUBLIC and any(map(self._files.is_ignored, kept.reading.names.shown)):
            return False
        check = EditCheck(self._files, self._resolver, kept.macros)
        if not self._place.keys() >= set(edited):
            return False
        return all(check.is_local(name, kept.contents[self._files.real(name)]) for name in self._names_of(edited))

    def run(self, edited: Collection[str]) -> AssembledGraph:
        kept, real = self._kept, self._files.real
        definitions = Definitions(self._files, EditCheck(self._files, self._resolver, kept.macros).updated(edited))
        following = list(kept.heads.values())
        walk = self._walk(edited)
        for name in walk:
            following[self._place[real(name)]] += [self._place[real(head)] for head in heads(walk, name)]
        starts = [self._place[path] for path in edited]
        includers = reachable_from(transposed(following), starts)

        # The files between edited ones are enough, unless these now leave their includers with other macros.
        alone = self._decided(includers & reachable_from(following, starts), definitions)
        if any(decided[1:] != self._earlier(path)[1:] for path, decided in alone.decided.items()):
            alone = self._decided(includers, definitions)
        changed = {path for path, decided in alone.decided.items() if self._takes_others(path, decided)}.union(edited)
        walk = {name: lines for name, lines in alone.walk.items() if real(name) in changed}
        resolved = self._resolver.resolve_alone(alone._replace(walk=walk))

        before = kept.reading
        assembly = Assembly(self._files, resolved, before.names, self._audience)
        graph = _with_part(before.graph, assembly.part(changed & before.names.ids.keys()))
        shown = {before.names.shown.get(path) for path in changed}
        ambiguities = [one for one in before.ambiguities if one.includer not in shown] + assembly.ambiguities
        return before._replace(graph=graph, ambiguities=ambiguities)

    def _names_of(self, paths: Collection[str]) -> list[str]:
        """The names by which these files were entered. A file that has links goes by several."""
        wanted, real = set(paths), self._files.real
        return [name for name in self._kept.walked if real(name) in wanted]

    def _walk(self, paths: Collection[str]) -> Walk:
        return self._resolver.walk_alone(self._names_of(paths), known=self._walked)

    def _decided(self, places: Iterable[int], definitions: Definitions) -> Alone:
        paths = {self._paths[place] for place in places}
        walk = self._walk(paths)
        below = {self._files.real(head) for name in walk for head in heads(walk, name)}
        others = (below | definitions.bit.keys()) & self._place.keys()
        known = {path: self._earlier(path) for path in others - paths}
        decided = self._resolver.decide_part(walk, definitions, known)
        return Alone(walk, definitions, {path: decided[path] for path in paths})

    def _earlier(self, path: str) -> Decided:
        """What the last reading decided of a file, without the includes that it takes."""
        kept, sets = self._kept.decisions[self._place[path]], self._kept.sets
        certainly_read, possibly_read = from_hex(sets[kept.certainly_read]), from_hex(sets[kept.possibly_read])
        return Decided({}, kept.macros, certainly_read, possibly_read, kept.unseen)

    def _takes_others(self, path: str, decided: Decided) -> bool:
        return digest(decided.taken) != self._kept.decisions[self._place[path]].taken_digest


def _with_part(graph: IncludeGraph, part: IncludeGraph) -> IncludeGraph:
    """The graph with the `part`'s files and their includes in place of its own."""
    replaced = {file.id: file for file in part.project_files}
    by_includer = attrgetter("includer")
    includes = [one for one in graph.includes if one.includer not in replaced] + list(part.includes)
    not_followed = [one for one in graph.not_followed if one.includer not in replaced] + list(part.not_followed)
    named = {one.included for one in includes} | {one.included for one in not_followed}
    files = {file.id: file for file in (*part.files, *graph.files) if not file.external or file.id in named} | replaced
    return replace(
        graph,
        files=tuple(_with_known_dependants(dict(sorted(files.items())))),
        includes=tuple(sorted(includes, key=by_includer)),
        not_followed=tuple(sorted(not_followed, key=by_includer)),
    )


def _with_known_dependants(files: Mapping[str, File]) -> Iterable[File]:
    hidden = {gap.hides for file in files.values() if not file.external for gap in file.gaps}
    for file in files.values():
        is_complete = has_known_dependants(hidden, is_external=file.external)
        yield file if file.dependants_complete == is_complete else file._replace(dependants_complete=is_complete)
