"""Traces each word of a file's code to the files that it comes from. Sets of files are bit sets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from generator.graph.components import components
from generator.read.vocabulary import Vocabulary

Used = dict[int, set[bytes]]


def names_used(files: Sequence[Vocabulary | None], stems: list[bytes], includes: list[list[int]]) -> list[Used]:
    """For each file, the words that it takes from each other file that it reaches."""
    return _Tracer(files, stems, includes).trace()


class _Tracer:
    def __init__(self, files: Sequence[Vocabulary | None], stems: list[bytes], includes: list[list[int]]) -> None:
        self._files, self._includes = files, includes
        self._definers: dict[bytes, int] = {}
        self._types = {word for file in files if file for word in file.types.split()}
        self._namespaces = {word for file in files if file for word in file.namespaces.split()} - self._types
        # A macro may make the type that a file is named after.
        self._namesakes: dict[bytes, int] = {}
        for node, file in enumerate(files):
            if file:
                _note(self._definers, [*_defines(file), *self._types.intersection(file.extends.split())], 1 << node)
                _note(self._namesakes, [stems[node]] if stems[node] in file.outer.split() else [], 1 << node)
        # For a word that no reached file defines: the deepest files that have it outside any class or function.
        self._deepest: dict[bytes, int] = {}
        self._reach = [0] * len(files)
        # The files that define a type which a reached file only declares.
        self._announced = [0] * len(files)
        # The words that a file leaves to its includer to have defined.
        self._owed: list[set[bytes]] = [set() for _ in files]

    def trace(self) -> list[Used]:
        used: list[Used] = [{} for _ in self._files]
        for part in components(self._includes):
            reach = announced = 0
            for node in part:
                reach |= 1 << node
                file = self._files[node]
                for word in file.announces.split() if file else ():
                    announced |= self._definers.get(word, 0)
                for head in self._includes[node]:
                    reach |= self._reach[head]
                    announced |= self._announced[head]
            for node in part:
                self._reach[node], self._announced[node] = reach, announced
            for node in part:
                if file := self._files[node]:
                    used[node] = self._used_by(node, file)
        return used

    def _used_by(self, node: int, file: Vocabulary) -> Used:
        below = self._reach[node] ^ 1 << node
        defines, announces = set(_defines(file)), set(file.announces.split())
        words = set(file.mentions.split()) - self._namespaces
        hidden = self._types.intersection(file.inner.split())  # as in `struct node *node`
        owed = {word for head in self._includes[node] for word in self._owed[head]}
        used: Used = defaultdict(set)
        for word in (words | owed | hidden) & self._definers.keys():
            origins = self._definers[word] & below
            if not origins and word in self._types and not (word in defines or word in announces or word in hidden):
                self._owed[node].add(word)
            for origin in _each(origins):
                used[origin].add(word)
        for origin, names in list(used.items()):
            if (other := self._files[origin]) and not names.isdisjoint(other.types.split()):
                for word in other.aliased.split():
                    for definer in _each(self._definers.get(word, 0) & below):
                        used[definer].add(word)
        traced = set().union(*used.values())
        for word in (words - traced - defines - announces) & self._deepest.keys():
            if origins := self._deepest[word] & below:
                traced.add(word)
                self._owed[node].discard(word)
                # What several includes bring depends on none of them.
                if (
                    origins.bit_count() == 1
                    or sum(bool(self._reach[head] & origins) for head in self._includes[node]) == 1
                ):
                    used[origins.bit_length() - 1].add(word)
        for word in words & self._namesakes.keys():
            for origin in _each(self._namesakes[word] & below):
                used[origin].add(word)
        _note(self._deepest, list(set(file.outer.split()) - traced | announces), 1 << node)
        self._add_members(set(file.members.split()), self._announced[node] & below, used)
        return used

    def _add_members(self, members: set[bytes], announced: int, used: Used) -> None:
        """Code can use a type without naming it, as in `a.part().size()`, where `a.h` only declares that type."""
        for origin in used:
            members.difference_update(self._inner(origin))
        for origin in _each(announced) if members else ():
            if found := members.intersection(self._inner(origin)):
                used[origin] |= found

    def _inner(self, node: int) -> list[bytes]:
        file = self._files[node]
        return file.inner.split() if file else []


def _defines(file: Vocabulary) -> list[bytes]:
    return file.types.split() + file.values.split()


def _note(holders: dict[bytes, int], words: list[bytes], file: int) -> None:
    for word in words:
        holders[word] = holders[word] | file if word in holders else file


def _each(files: int) -> Iterator[int]:
    while files:
        yield (last := files.bit_length() - 1)
        files ^= 1 << last
