"""Follows includes through every branch of every #if, and notes each file that a line may mean."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from generator.files import is_below
from generator.language.directives import Directive
from generator.problems import tracked
from generator.source.command_line import is_like_msvc
from generator.source.database import Command, SearchPath
from generator.source.files import Files
from generator.source.search import Match

_HEADER_NAME = re.compile(r'"[^"]+"|<[^>]+>')


class Meaning(NamedTuple):
    """One header's name that an include line may have, and where that leads. Only a macro has several."""

    spelling: str
    match: Match


# For each file, what each of its include lines may mean.
Walk = dict[str, dict[Directive, tuple[Meaning, ...]]]
# Whether to guess at a line of a file, if the search path finds nothing for it.
MayGuess = Callable[[str, Directive], bool]


def always(path: str, line: Directive) -> bool:
    return True


def never(path: str, line: Directive) -> bool:
    return False


def heads(walk: Walk, path: str) -> Iterator[str]:
    """Every file that a file may include."""
    for meanings in walk[path].values():
        for meaning in meanings:
            yield from meaning.match.candidates


class Walker:
    def __init__(self, files: Files, macros: Sequence[str], commands: Sequence[Command]) -> None:
        """`macros` are the user's own -D flags."""
        self._files, self._finder = files, files.finder
        self._has_msvc = any(map(is_like_msvc, {command.compiler for command in commands}))
        self._macro_flags = [macros, *dict.fromkeys(command.macros for command in commands)]
        self._distinct_meanings: dict[tuple[Meaning, ...], tuple[Meaning, ...]] = {}

    @cached_property
    def code(self) -> list[str]:
        return list(map(self._finder.located, self._files.code))

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        modules = defaultdict(list)
        for path in self.code:
            if module := self._files.outline(path).directives.module:
                modules[module].append(path)
        return modules

    @cached_property
    def _header_macros(self) -> dict[str, dict[str, None]]:
        """For each macro, the headers' names that it is anywhere defined as."""
        own_flags, *of_commands = self._macro_flags
        definitions = list(_header_macros_among(own_flags))
        for path in self.code:
            for name, spellings in self._files.outline(path).directives.header_macros.items():
                definitions += [(name, spelling) for spelling in spellings]
        for flags in of_commands:
            definitions += _header_macros_among(flags)
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for name, spelling in definitions:
            found[name][spelling] = None
        return found

    def walk(
        self,
        starts: Iterable[str],
        search: SearchPath,
        may_guess: MayGuess,
        build_folders: tuple[str, ...] = (),
        known: Container[str] = (),
    ) -> Walk:
        """Follows every include from some files.

        It does not enter the libraries of the search path, nor the files that are `known` already.
        """
        libraries = [self._files.real(folder) for folder in search.system]
        walk: Walk = {path: {} for path in starts}
        waiting = list(walk)
        for path in tracked(waiting, "Following includes", self._files.progress):
            walk[path] = {
                line: self.meanings(path, line, search, may_guess, build_folders) for line in self._includes_of(path)
            }
            for head in heads(walk, path):
                if head in walk or head in known:
                    continue
                if self._files.is_own(head) or not any(is_below(head, library) for library in libraries):
                    walk[head] = {}
                    waiting.append(head)
        return walk

    def meanings(
        self, path: str, line: Directive, search: SearchPath, may_guess: MayGuess, build_folders: tuple[str, ...]
    ) -> tuple[Meaning, ...]:
        meanings = []
        for spelling in self._spellings(line):
            match = self._search(path, line, spelling, search)
            if not match.candidates and self._can_be_guessed(path, line) and may_guess(path, line):
                match = self._guess(path, line, spelling, build_folders)
            meanings.append(Meaning(spelling, match))
        found = tuple(meanings)
        return self._distinct_meanings.setdefault(found, found)

    def _includes_of(self, path: str) -> Iterator[Directive]:
        """A file's include lines. In C, `module` and `import` are plain names. No header is the unit of a module."""
        for line in self._files.outline(path).directives.includes:
            if line.keyword == "module":
                is_in_a_header = line.text.startswith("module") and not self._files.is_source(path)
                if path.endswith(".c") or is_in_a_header:
                    continue
            yield line

    def _spellings(self, line: Directive) -> list[str]:
        """The names that a line may have: for a macro, each header that it is anywhere defined as."""
        return [line.spelling] if line.name else list(self._header_macros.get(line.spelling, ()))

    def _search(self, path: str, line: Directive, spelling: str, search: SearchPath) -> Match:
        if line.keyword == "embed":
            return Match()
        if line.keyword == "module":
            declaring = [other for other in self._modules.get(spelling[1:-1], ()) if other != path]
            return Match(declaring[0]) if len(declaring) == 1 else Match(rivals=declaring)
        if line.keyword == "include_next":
            match = self._finder.search_on(path, spelling, search, may_be_beside=path in self._beside_an_includer)
        else:
            match = self._finder.search(path, spelling, search)
        may_look_further = self._has_msvc and spelling[0] == '"'
        if may_look_further and match.path and os.path.dirname(match.path) != os.path.dirname(path):
            # It first looks beside every file on the way here.
            return replace(match, rivals=[one for one in self._finder.fitting(spelling[1:-1]) if one != match.path])
        return match

    def _can_be_guessed(self, path: str, line: Directive) -> bool:
        return line.keyword not in ("embed", "module") and self._files.is_own(path)

    def _guess(self, path: str, line: Directive, spelling: str, build_folders: tuple[str, ...]) -> Match:
        match = self._finder.guess(path, spelling, build_folders, is_next=line.keyword == "include_next")
        # Any file may be called `version` or `list`.
        if match.path and not os.path.splitext(match.path)[1] and not self._files.outline(match.path).has_directives:
            return Match()
        return match

    @cached_property
    def _beside_an_includer(self) -> set[str | None]:
        """The files that some include finds in its own file's folder."""
        found = set()
        for path in self.code:
            for line in self._files.outline(path).directives.includes:
                quoted = (name[1:-1] for name in self._spellings(line) if name[0] == '"' and "\0" not in name)
                found |= {self._finder.file_at(os.path.dirname(path), name) for name in quoted}
        return found


def _header_macros_among(flags: Iterable[str]) -> Iterator[tuple[str, str]]:
    for flag in flags:
        name, _, value = flag[2:].partition("=")
        if _HEADER_NAME.fullmatch(value):
            yield name, value
