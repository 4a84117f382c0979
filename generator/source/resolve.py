"""Works out every file that each include line may lead to, and which of them it does."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from generator.files import is_below
from generator.language.directives import Directive
from generator.model.digraph import reachable_from
from generator.source.answers import Answer
from generator.source.conditions import Candidates, Definitions, decide, given_macros
from generator.source.database import Command, SearchPath, is_like_msvc
from generator.source.files import Files
from generator.source.search import Match

_HEADER_NAME = re.compile(r'"[^"]+"|<[^>]+>')


class Status(IntEnum):
    POSSIBLE = 0
    LIKELY = 1
    TAKEN = 2


class Finding(NamedTuple):
    """`target` is None if no file was found for `spelling`. It is a `rival` if it is found only on some search path.

    There is no `directive` for a forced include, and no `spelling` for a macro that we cannot expand.
    """

    directive: Directive | None
    spelling: str
    target: str | None
    status: Status
    rival: bool = False


@dataclass
class Resolved:
    """By real path. `found` has every name by which a file was reached, and `compiled` what the compiler opened."""

    findings: dict[str, dict[Finding, None]] = field(default_factory=lambda: defaultdict(dict))
    found: set[str] = field(default_factory=set)
    compiled: set[str] = field(default_factory=set)
    built: set[str] = field(default_factory=set)


# What each include line of each file may mean.
_Walk = dict[str, dict[Directive, list[tuple[str, Match]]]]


class Resolver:
    def __init__(self, files: Files, folders: tuple[str, ...], macros: tuple[str, ...]) -> None:
        """`folders` and `macros` are the user's own."""
        self._files, self._finder, self._real = files, files.finder, files.real
        self._search, self._macros = SearchPath(angled=folders), macros
        self._code = list(map(self._finder.located, files.code))
        self._modules: dict[str, list[str]] = defaultdict(list)
        self._header_macros: dict[str, dict[str, None]] = defaultdict(dict)
        self._has_msvc = False
        self._result = Resolved()
        self._by_compiler: set[tuple[str, int]] = set()
        for name, macro in _header_valued(macros):
            self._header_macros[name][macro] = None
        for path in self._code:
            directives = files.scan(path).directives
            if directives.module:
                self._modules[directives.module].append(path)
            for name, spellings in directives.header_macros.items():
                self._header_macros[name] |= dict.fromkeys(spellings)

    def concerns_the_tree(self, commands: Sequence[Command]) -> list[Command]:
        """Those whose source is listed, or may lead to a listed file, as that of a unity build does."""
        listed = self._files.listed
        unlisted = [command for command in commands if self._real(command.source) not in listed]
        leading: set[Command] = set()
        for search, some in _grouped(unlisted).items():
            walk = self._walk(self._roots(some), search, None)
            above: dict[str, list[str]] = defaultdict(list)
            for path in walk:
                for head in _heads(walk, path):
                    above[head].append(path)
            reaching = reachable_from(above, [path for path in walk if self._real(path) in listed])
            leading.update(command for command in some if not reaching.isdisjoint(self._roots([command])))
        return [command for command in commands if command in leading or self._real(command.source) in listed]

    def resolve(self, answers: Mapping[Command, Answer]) -> Resolved:
        for name, macro in (pair for command in answers for pair in _header_valued(command.macros)):
            self._header_macros[name][macro] = None
        self._has_msvc = any(is_like_msvc(command.compiler) for command in answers)
        self._add_answers([answer for answer in answers.values() if not answer.error])
        for command in answers:
            self._add_forced(command)
        groups = _grouped(answers)
        walks = {search: self._walk(self._roots(some), search, ()) for search, some in groups.items()}
        folders = [folder for search in groups for folder in search.folders(True)]
        starts = dict.fromkeys([*self._code, *(path for walk in walks.values() for path in walk)])
        alone = self._walk(starts, self._search, tuple(dict.fromkeys(folders)) if answers else None, guessing=True)
        externals = (
            name[1:-1] for lines in alone.values() for one in lines.values() for name, to in one if not to.path
        )
        definitions = Definitions(self._files.scans, externals)

        covered = set(self._result.compiled)
        for search, some in groups.items():
            self._add(walks[search], walks[search], {})
            unanswered = defaultdict(list)
            for command in (command for command in some if answers[command].error):
                tested = (flag for flag in command.macros if re.split("[=(]", flag[2:])[0] in definitions.tested)
                unanswered[tuple(tested), command.forced].append(command)
            for (macros, _), alike in unanswered.items():
                covered |= self._add_unanswered(alike, search, definitions, macros)
        taken = self._taken(alone, definitions, self._macros)
        self._add(alone, [path for path in alone if self._real(path) not in covered], taken)
        # `-E` says nothing of imports.
        self._add(alone, alone, taken, only_imports=True)
        for path in alone:
            for line in self._files.scan(path).directives.includes:
                if not line.name and definitions.may_name_more(line.spelling):
                    self._result.findings[self._real(path)][Finding(line, "", None, Status.POSSIBLE)] = None
        return self._result

    @cached_property
    def _beside_an_includer(self) -> set[str | None]:
        lines = ((path, line) for path in self._code for line in self._files.scan(path).directives.includes)
        names = ((path, name) for path, line in lines for name in self._spellings(line) if name[0] == '"')
        return {self._finder.file_at(os.path.dirname(path), name[1:-1]) for path, name in names if "\0" not in name}

    def _roots(self, commands: Iterable[Command]) -> list[str]:
        named = [
            (command.source, *(self._files.forced(command, one) for one in command.forced)) for command in commands
        ]
        return list(dict.fromkeys(self._finder.located(path) for paths in named for path in paths if path))

    def _add_answers(self, answers: list[Answer]) -> None:
        result, files = self._result, self._files
        for path in set().union(*(answer.opened for answer in answers)):
            result.found.add(path)
            result.compiled.add(self._real(path))
        for step in set().union(*(answer.steps for answer in answers)):
            if step.found:
                written = None if step.place is None else files.scan(step.includer).directives.includes[step.place]
                if written or step.spelling != '""':
                    finding = Finding(written, step.spelling, step.found, Status.TAKEN)
                    result.findings[self._real(step.includer)][finding] = None
                if written:
                    self._by_compiler.add((self._real(step.includer), written.line))

    def _add_forced(self, command: Command) -> None:
        source = self._real(command.source)
        self._result.built.add(source)
        for name in command.forced:
            finding = Finding(None, f'"{name}"', self._files.forced(command, name), Status.TAKEN)
            self._result.findings[source][finding] = None

    def _add_unanswered(
        self, commands: list[Command], search: SearchPath, definitions: Definitions, macros: Sequence[str]
    ) -> set[str]:
        """Reads them with the database's flags. Returns the files that they certainly reach."""
        roots = self._roots(commands)
        walk = self._walk(roots, search, ())
        taken = self._taken(walk, definitions, macros)
        following = {
            path: [
                to.path for line in lines if line.line in taken[path] for _, to in lines[line][:1] if to.path in walk
            ]
            for path, lines in walk.items()
        }
        reached = reachable_from(following, roots)
        self._add(walk, reached, taken)
        self._result.built.update(self._real(path) for path in reached if self._files.is_source(path))
        return set(map(self._real, reached))

    def _walk(
        self,
        starts: Iterable[str],
        search: SearchPath,
        built_with: tuple[str, ...] | None,
        guessing: bool = False,
    ) -> _Walk:
        """Through every branch of every #if."""
        libraries = [self._real(folder) for folder in search.system]
        walk: _Walk = {path: {} for path in starts}
        for path in (waiting := list(walk)):
            for line in self._files.scan(path).directives.includes:
                spellings = self._spellings(line)
                walk[path][line] = [
                    (one, self._match(path, line, one, search, built_with, guessing)) for one in spellings
                ]
            for head in _heads(walk, path, every=True):
                if head not in walk and (self._files.is_own(head) or not any(is_below(head, one) for one in libraries)):
                    walk[head] = {}
                    waiting.append(head)
        return walk

    def _spellings(self, line: Directive) -> list[str]:
        """For a macro, each header that it is anywhere defined as."""
        return [line.spelling] if line.name else list(self._header_macros.get(line.spelling, ()))

    def _match(
        self,
        path: str,
        line: Directive,
        spelling: str,
        search: SearchPath,
        built_with: tuple[str, ...] | None,
        guessing: bool,
    ) -> Match:
        if line.keyword == "embed":
            return Match()
        if line.keyword == "module":
            declaring = [other for other in self._modules.get(spelling[1:-1], ()) if other != path]
            return Match(declaring[0]) if len(declaring) == 1 else Match(rivals=declaring)
        is_next = line.keyword == "include_next"
        if is_next:
            match = self._finder.search_on(path, spelling, search, path in self._beside_an_includer)
        else:
            match = self._finder.search(path, spelling, search)
        if (
            self._has_msvc
            and match.path
            and spelling[0] == '"'
            and os.path.dirname(match.path) != os.path.dirname(path)
        ):
            # It first looks beside every file on the way here.
            return match._replace(rivals=[one for one in self._finder.fitting(spelling[1:-1]) if one != match.path])
        is_settled = not guessing and (built_with is None or (self._real(path), line.line) in self._by_compiler)
        if match.path or match.rivals or is_settled or not self._files.is_own(path):
            return match
        match = self._finder.guess(path, spelling, is_next, built_with)
        # Any file may be called `version` or `list`.
        if match.path and not os.path.splitext(match.path)[1] and not self._files.scan(match.path).lines:
            return Match()
        return match if guessing else match._replace(is_guess=True)

    def _taken(self, walk: _Walk, definitions: Definitions, macros: Sequence[str]) -> dict[str, dict[int, str]]:
        def lead(meanings: list[tuple[str, Match]]) -> Candidates:
            possible = [self._real(one) for _, to in meanings for one in (to.path, *to.rivals) if one in walk]
            is_unseen = any(name[0] == '"' and not (to.path or to.rivals) for name, to in meanings) or not meanings
            is_certain = len(meanings) == len(possible) == 1 and meanings[0][1].path and not meanings[0][1].is_guess
            is_unread = not self._files.unreadable.keys().isdisjoint(possible)
            return Candidates(possible[0] if is_certain else None, possible, is_unseen or is_unread)

        leads = {
            self._real(path): {line.line: lead(one) for line, one in lines.items()} for path, lines in walk.items()
        }
        outcomes = decide(self._files.scans, leads, definitions, given_macros(macros))
        return {path: outcomes[self._real(path)].taken for path in walk}

    def _add(
        self, walk: _Walk, paths: Iterable[str], taken: Mapping[str, Mapping[int, str]], only_imports: bool = False
    ) -> None:
        for path in paths:
            self._result.found.add(path)
            findings, real = self._result.findings[self._real(path)], self._real(path)
            for line in self._files.scan(path).directives.includes:
                if only_imports and line.keyword not in ("module", "header unit", "embed"):
                    continue
                expanded = taken.get(path, {}).get(line.line)
                is_settled = (real, line.line) in self._by_compiler
                for spelling, match in walk[path][line]:
                    is_taken = expanded is not None and (line.name is not None or expanded == spelling)
                    findings |= dict.fromkeys(_findings(line, spelling, match, is_taken, is_settled))
                if not line.name and not is_settled and expanded not in dict(walk[path][line]):
                    findings[Finding(line, "", None, Status.POSSIBLE if expanded is None else Status.TAKEN)] = None


def _findings(line: Directive, spelling: str, match: Match, is_taken: bool, is_settled: bool) -> Iterator[Finding]:
    status = Status.POSSIBLE if not is_taken else Status.LIKELY if match.is_guess else Status.TAKEN
    if match.path:
        yield Finding(line, spelling, match.path, status)
    yield from (Finding(line, spelling, rival, Status.POSSIBLE, rival=True) for rival in match.rivals)
    # A name in <> that only a guess finds may be a library's after all.
    may_be_external = spelling[0] == "<" and (match.is_guess or not match.path)
    if (may_be_external or not (match.path or match.rivals)) and (is_taken or not is_settled):
        yield Finding(line, spelling, None, Status.POSSIBLE if match.path else status, rival=bool(match.path))


def _header_valued(flags: Iterable[str]) -> Iterator[tuple[str, str]]:
    definitions = (flag[2:].partition("=") for flag in flags if flag.endswith(('"', ">")))
    return ((name, value) for name, _, value in definitions if _HEADER_NAME.fullmatch(value))


def _heads(walk: _Walk, path: str, every: bool = False) -> Iterator[str]:
    matches = (match for meanings in walk[path].values() for _, match in meanings)
    return (head for match in matches for head in (match.path, *match.rivals) if head and (every or head in walk))


def _grouped(commands: Iterable[Command]) -> dict[SearchPath, list[Command]]:
    groups = defaultdict(list)
    for command in commands:
        groups[command.whole_search].append(command)
    return groups
