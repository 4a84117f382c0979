"""Follows includes through every branch of every #if, and notes each file that a line may mean."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from generator.files import is_below
from generator.language.directives import Directive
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
Walk = dict[str, dict[Directive, list[Meaning]]]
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
        self.code = list(map(self._finder.located, files.code))
        self._has_msvc = any(map(is_like_msvc, {command.compiler for command in commands}))
        self._modules: dict[str, list[str]] = defaultdict(list)
        # For each macro, the headers' names that it is anywhere defined as.
        self._header_macros: dict[str, dict[str, None]] = defaultdict(dict)
        self._note_header_macros(macros)
        for path in self.code:
            directives = files.scan(path).directives
            if directives.module:
                self._modules[directives.module].append(path)
            for name, spellings in directives.header_macros.items():
                self._header_macros[name] |= dict.fromkeys(spellings)
        for flags in dict.fromkeys(command.macros for command in commands):
            self._note_header_macros(flags)

    def _note_header_macros(self, flags: Iterable[str]) -> None:
        for flag in flags:
            name, _, value = flag[2:].partition("=")
            if _HEADER_NAME.fullmatch(value):
                self._header_macros[name][value] = None

    def walk(
        self,
        starts: Iterable[str],
        search: SearchPath,
        may_guess: MayGuess,
        build_folders: tuple[str, ...] = (),
        known: Container[str] = (),
    ) -> Walk:
        """It does not enter the libraries of the search path, nor the files that are `known` already."""
        libraries = [self._files.real(folder) for folder in search.system]
        walk: Walk = {path: {} for path in starts}
        waiting = list(walk)
        for path in waiting:
            for line in self._includes_of(path):
                walk[path][line] = []
                for spelling in self._spellings(line):
                    match = self._search(path, line, spelling, search)
                    if not match.candidates and self._can_be_guessed(path, line) and may_guess(path, line):
                        match = self._guess(path, line, spelling, build_folders)
                    walk[path][line].append(Meaning(spelling, match))
            for head in heads(walk, path):
                if head in walk or head in known:
                    continue
                if self._files.is_own(head) or not any(is_below(head, library) for library in libraries):
                    walk[head] = {}
                    waiting.append(head)
        return walk

    def _includes_of(self, path: str) -> Iterator[Directive]:
        """In C, `module` and `import` are plain names. No header is the unit of a module."""
        for line in self._files.scan(path).directives.includes:
            if line.keyword == "module":
                is_in_a_header = line.text.startswith("module") and not self._files.is_source(path)
                if path.endswith(".c") or is_in_a_header:
                    continue
            yield line

    def _spellings(self, line: Directive) -> list[str]:
        """For a macro, each header that it is anywhere defined as."""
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
        is_elsewhere = match.path and os.path.dirname(match.path) != os.path.dirname(path)
        if self._has_msvc and is_elsewhere and spelling[0] == '"':
            # It first looks beside every file on the way here.
            return match._replace(rivals=[one for one in self._finder.fitting(spelling[1:-1]) if one != match.path])
        return match

    def _can_be_guessed(self, path: str, line: Directive) -> bool:
        return line.keyword not in ("embed", "module") and self._files.is_own(path)

    def _guess(self, path: str, line: Directive, spelling: str, build_folders: tuple[str, ...]) -> Match:
        match = self._finder.guess(path, spelling, build_folders, is_next=line.keyword == "include_next")
        # Any file may be called `version` or `list`.
        if match.path and not os.path.splitext(match.path)[1] and not self._files.scan(match.path).lines:
            return Match()
        return match

    @cached_property
    def _beside_an_includer(self) -> set[str | None]:
        """The files that some include finds in its own file's folder."""
        found = set()
        for path in self.code:
            for line in self._files.scan(path).directives.includes:
                quoted = (name[1:-1] for name in self._spellings(line) if name[0] == '"' and "\0" not in name)
                found |= {self._finder.file_at(os.path.dirname(path), name) for name in quoted}
        return found
