"""What makes an include needed though no name shows it: its files' effects, and what their authors have said."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from generator.language.effects import FoundEffect
from generator.language.identifiers import Code
from generator.model.digraph import reachable_from
from generator.model.graph import Effect, File, Include, IncludeGraph, UnnamedNeed
from generator.model.paths import ends_with

_PRECOMPILED = re.compile(r"(stdafx|(.*[_.-])?pch|pre_?comp\w*|stable)\.(h|hh|hpp|hxx)|.*\.pch", re.IGNORECASE)
_PIECE = re.compile(rb"[a-zA-Z]\w*_|_[a-zA-Z]\w*|on|get|set|is")
_SETTING = re.compile(rb"([A-Z][A-Z\d]+)_\w+(?<!_H)(?<!_HPP)(?<!_)(?<!_INCLUDED)")
_BLOCKS = {"begin_keep": "end_keep", "begin_exports": "end_exports"}


class _WordsAround(NamedTuple):
    """The words that make a defined name with one piece: `before` it, `after` it, or `between` it and other pieces."""

    before: set[bytes]
    after: set[bytes]
    between: dict[bytes, list[bytes]]


class Hazards:
    """Finds why an include may be needed though no name shows it."""

    def __init__(self, graph: IncludeGraph, code: Mapping[str, Code], precompiled: Container[str]) -> None:
        """`precompiled` has the names of the headers that compile commands say so of."""
        self._graph, self._code, self._precompiled = graph, code, precompiled
        self._above: dict[str, list[str]] = defaultdict(list)
        self._below: dict[str, list[str]] = defaultdict(list)
        for includer, included in [one.ends for one in graph.includes] + [one.ends for one in graph.not_followed]:
            self._above[included].append(includer)
            self._below[includer].append(included)
        # The files that define each name, and those that also only declare it.
        self._definers: dict[bytes, list[str]] = defaultdict(list)
        self._declarers: dict[bytes, list[str]] = defaultdict(list)
        self._users: dict[bytes, list[bytes]] = defaultdict(list)
        self._bodies: dict[bytes, list[bytes]] = defaultdict(list)
        self._pieces: dict[bytes, set[bytes]] = defaultdict(set)
        for file_id, own in code.items():
            for name in (*own.names.types.split(), *own.names.values.split()):
                self._definers[name].append(file_id)
            for name in own.names.forward_declares.split():
                self._declarers[name].append(file_id)
            for macro, word in _pairs(own.names.macro_words):
                self._users[word].append(macro)
                self._bodies[macro].append(word)
            for macro, piece in _pairs(own.names.pasting):
                self._pieces[macro].add(piece)
        self._macros_with_effects = {macro for own in code.values() for macro in own.effects.macros_with_effects}
        self._constructor_macros = {macro for own in code.values() for macro in own.effects.constructor_macros}
        self._values = {name for own in code.values() for name in own.names.values.split()}
        self._for_libraries = self._library_macros()
        for macro, pieces in list(self._pieces.items()):
            # The macro itself comes first, since its own body may add to the pieces that its users get.
            for user in (macro, *reachable_from(self._users, [macro])):
                self._pieces[user] |= pieces.union(word for word in self._bodies[user] if _PIECE.fullmatch(word))
        self._names = sorted(self._definers)
        self._names_backwards = sorted(name[::-1] for name in self._names)
        self._every_piece = set().union(*self._pieces.values())
        self._words_around = cache(self._find_words_around)
        self._public = {file_id: public for file_id in code if (public := self._public_for(file_id))}

    def noted(self, file: File) -> File:
        """The file with its side effect, the files that share its names, and its public header."""
        if not (own := self._code.get(file.id)):
            return file
        file = file._replace(standard_headers=tuple(own.standard_headers))
        if not self._above[file.id]:
            return file
        names = (*own.names.types.split(), *own.names.values.split())
        sharing = {other for name in names for other in (*self._definers[name], *self._declarers.get(name, ()))}
        effects = [Effect(found.kind, found.place) for found in own.effects.found if self._is_real(found)]
        if macros := self._for_libraries.intersection(names):
            effects.append(Effect("library macro", min(map(own.first_lines().__getitem__, macros))))
        kept = (Effect("kept", pragma.line) for pragma in own.pragmas if pragma.word == "always_keep")
        return file._replace(
            effect=next(kept, None) or next(iter(effects), None),
            configures_libraries=file.configures_libraries or self._configures_libraries(file.id, macros),
            shares_names=tuple(sorted(sharing - {file.id})),
            public_header=self._public.get(file.id),
        )

    def _configures_libraries(self, file_id: str, macros: set[bytes]) -> bool:
        """Whether it sets a macro for libraries that come later. A library that it includes itself is not one."""
        included = {_library_of(self._graph.by_id[other]) for other in self._below[file_id]}
        if any(macro.partition(b"_")[0] not in included for macro in macros):
            return True
        return any(found.kind == "library macro" for found in self._code[file_id].effects.found)

    def _is_real(self, found: FoundEffect) -> bool:
        if found.kind == "macro call":
            return found.word in self._macros_with_effects or found.word not in self._definers
        if found.kind == "undef" and found.word:
            return found.word in self._definers and found.word not in self._values
        return not found.word or found.word in self._constructor_macros or found.word in self._values

    def _library_macros(self) -> set[bytes]:
        """The macros that are named after a library which the project includes, and that no other file of the project
        spells.
        """
        libraries = {_library_of(file) for file in self._graph.files if file.external}
        named = {name for name in self._definers if (found := _SETTING.fullmatch(name)) and found[1] in libraries}
        files = Counter(word for own in self._code.values() if named for word in named.intersection(own.words.split()))
        return {name for name, count in files.items() if count == 1} - self._values

    def _public_for(self, file_id: str) -> str | None:
        """The header to include in place of a private one; the file itself, if nothing says which."""
        own = self._code[file_id]
        private = next((pragma for pragma in own.pragmas if pragma.word == "private"), None)
        opening = [other for macro in own.names.refuses.split() for other in self._definers.get(macro, ())]
        if not (private or opening):
            return None
        above = reachable_from(self._above, [file_id]) - {file_id}
        if private:
            named = (private.public or "<>")[1:-1]
            return min((one for one in above if ends_with(self._graph.by_id[one].known_path, named)), default=file_id)
        return min(above.intersection(opening), default=None)

    def reason_to_keep(self, include: Include, siblings: Sequence[Include]) -> UnnamedNeed | None:
        includer, included = (self._graph.by_id[end] for end in include.ends)
        if (include.spelling or "").startswith("-include"):
            return "forced"
        if self._said_of(include) & {"keep", "export", "associated", *_BLOCKS}:
            return "pragma"
        # A source's first header may be precompiled under any name, if all that it does is include others.
        is_first = includer.is_source and include == siblings[0]
        code = self._code.get(included.id)
        only_includes = code and not code.has_statements and len(self._below[included.id]) > 1
        names = included.name, includer.name
        is_named_so = any(name in self._precompiled or _PRECOMPILED.fullmatch(name) for name in names)
        if is_named_so or (is_first and only_includes):
            return "precompiled"
        return "private" if included.id in self._public else None

    def is_exported(self, include: Include) -> bool:
        """Whether a pragma makes what the included file has count as the includer's own."""
        return not self._said_of(include).isdisjoint(("export", "begin_exports"))

    def _said_of(self, include: Include) -> set[str]:
        """The pragma on its line, and the blocks that are open there."""
        said: set[str] = set()
        own = self._code.get(include.includer)
        if not own or not own.pragmas:
            return said
        for line, word, _ in takewhile(lambda pragma: pragma.line <= (include.line or 0), own.pragmas):
            said = {open_block for open_block in said if _BLOCKS.get(open_block) != word}
            if word in _BLOCKS or line == include.line:
                said.add(word)
        return said

    def pasted(self, file_id: str) -> set[str]:
        """The files that define a name which a macro may make out of this file's words."""
        own = self._code[file_id]
        words, arguments = set(own.words.split()), own.names.arguments.split()
        pieces = {piece for macro in words & self._pieces.keys() for piece in self._pieces[macro]}
        # A list of names in a macro, too, may be handed to one that pastes.
        names: set[bytes] = set()
        if pieces:
            handed = words.union(*(self._bodies[macro] for macro in words & self._bodies.keys()))
            names = {*self._made_of(handed, pieces - {b""}), *arguments}
        # A library's macro, which we cannot see into, may add to a type's name, as Qt's Q_D does.
        for start in filter(self._definers.__contains__, arguments):
            names.update(_starting_with(self._names, start))
        return {other for name in names - words for other in self._definers.get(name, ())}

    def _made_of(self, words: set[bytes], pieces: set[bytes]) -> Iterator[bytes]:
        """The defined names that are a word and a piece, a piece and a word, or a word between two pieces."""
        for piece in pieces:
            around = self._words_around(piece)
            for word in around.before & words:
                yield word + piece
            for word in around.after & words:
                yield piece + word
            for word in around.between.keys() & words:
                yield from (piece + word + ending for ending in pieces.intersection(around.between[word]))

    def _find_words_around(self, piece: bytes) -> _WordsAround:
        ending_in_piece = (backwards[::-1] for backwards in _starting_with(self._names_backwards, piece[::-1]))
        before = {name.removesuffix(piece) for name in ending_in_piece}
        after = {name.removeprefix(piece) for name in _starting_with(self._names, piece)}
        between = defaultdict(list)
        for rest in after:
            for place in range(1, len(rest)):
                if rest[place:] in self._every_piece:
                    between[rest[:place]].append(rest[place:])
        return _WordsAround(before, after, between)


def _starting_with(names: list[bytes], start: bytes) -> list[bytes]:
    """The longer ones among the sorted `names` that start so."""
    after = bisect(names, start)
    return names[after : bisect(names, start + b"\xff", after)]


def _pairs(entries: bytes) -> Iterator[tuple[bytes, bytes]]:
    return (entry.partition(b"=")[::2] for entry in entries.split())


def _library_of(header: File) -> bytes:
    """The word with which a library's macros start: ZSTD for <zstd.h>."""
    return re.split(r"[/.]", header.known_path)[0].upper().encode()
