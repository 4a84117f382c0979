"""Traces each word of a file's code to the files that it comes from. Sets of files are bit sets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from generator.graph.components import components
from generator.read.vocabulary import Vocabulary

Used = dict[int, set[bytes]]


def names_used(files: Sequence[Vocabulary], stems: list[bytes], includes: list[list[int]]) -> list[Used]:
    """For each file, the words that it takes from each other file that it reaches."""
    return _Tracer(files, stems, includes).trace()


class _Tracer:
    """Takes each file after those that it includes."""

    def __init__(self, files: Sequence[Vocabulary], stems: list[bytes], includes: list[list[int]]) -> None:
        self._files, self._includes = files, includes
        self._types = {word for file in files for word in file.types.split()}
        self._namespaces = {word for file in files for word in file.namespaces.split()}
        self._definers: dict[bytes, int] = {}
        # A macro may make the type that a file is named after.
        self._namesakes: dict[bytes, int] = {}
        for node, file in enumerate(files):
            _note(self._definers, _defines(file) | self._types.intersection(file.extends.split()), node)
            _note(self._namesakes, {stems[node]}.intersection(file.outer.split()) - self._namespaces, node)
        self._inner = lru_cache(500)(lambda node: frozenset(files[node].inner.split()))
        self._deepest: dict[bytes, int] = {}
        self._reach = [0] * len(files)
        # The files that define a type which a reached file only declares.
        self._announced = [0] * len(files)
        # The types and macros that a file leaves to its includer to have defined.
        self._owed: list[set[bytes]] = [set() for _ in files]

    def trace(self) -> list[Used]:
        used: list[Used] = [defaultdict(set) for _ in self._files]
        for part in components(self._includes):
            reach = announced = 0
            for node in part:
                reach |= 1 << node
                for word in self._files[node].announces.split():
                    announced |= self._definers.get(word, 0)
                for head in self._includes[node]:
                    reach |= self._reach[head]
                    announced |= self._announced[head]
            for node in part:
                self._reach[node], self._announced[node] = reach, announced
            for node in part:
                file, below = self._files[node], reach ^ 1 << node
                words, own = set(file.mentions.split()), _defines(file).union(file.announces.split())
                self._add_defined(node, words, own, below, used[node])
                self._add_undefined(node, words - own - self._namespaces, below, used[node])
                _add(used[node], words, self._namesakes, below)
                self._add_members(set(file.members.split()), announced & below, used[node])
        return used

    def _add_defined(self, node: int, words: set[bytes], own: set[bytes], below: int, used: Used) -> None:
        wanted = words.union(*(self._owed[head] for head in self._includes[node]))
        shadowed = self._types.intersection(self._files[node].inner.split())  # as in `struct node *node`
        found = _add(used, wanted | shadowed, self._definers, below)
        self._owed[node] = (wanted & self._types) - found - own - shadowed - self._namespaces
        for origin, names in list(used.items()):
            other = self._files[origin]
            if other.aliased and not names.isdisjoint(other.types.split()):
                _add(used, set(other.aliased.split()), self._definers, below)

    def _add_undefined(self, node: int, words: set[bytes], below: int, used: Used) -> None:
        """A word that no reached file defines comes from the deepest that has it outside any class or function."""
        traced: set[bytes] = set().union(*used.values())
        for word in (words - traced) & self._deepest.keys():
            if origins := self._deepest[word] & below:
                traced.add(word)
                # What several files have, and several includes bring, depends on none of them.
                bringing = sum(bool(self._reach[head] & origins) for head in self._includes[node])
                if origins.bit_count() == 1 or bringing == 1:
                    used[origins.bit_length() - 1].add(word)
        self._owed[node] -= traced
        file = self._files[node]
        _note(self._deepest, (set(file.outer.split()) - traced).union(file.announces.split()), node)

    def _add_members(self, members: set[bytes], announced: int, used: Used) -> None:
        """Code can use a type without naming it, as in `a.part().size()`, where `a.h` only declares that type."""
        for origin in used if members and announced else ():
            members -= members & self._inner(origin)
        for origin in _each(announced) if members else ():
            if found := members & self._inner(origin):
                used[origin] |= found


def _add(used: Used, words: set[bytes], holders: dict[bytes, int], among: int) -> set[bytes]:
    """Each word comes from all the files `among` that hold it. Returns the words that some do."""
    found = set()
    for word in words & holders.keys():
        for origin in _each(holders[word] & among):
            used[origin].add(word)
            found.add(word)
    return found


def _defines(file: Vocabulary) -> set[bytes]:
    return {*file.types.split(), *file.values.split()}


def _note(holders: dict[bytes, int], words: set[bytes], node: int) -> None:
    file = 1 << node  # shared by all the words that one file holds
    for word in words:
        holders[word] = holders[word] | file if word in holders else file


def _each(files: int) -> Iterator[int]:
    while files:
        yield (last := files.bit_length() - 1)
        files ^= 1 << last
