"""Works out every file that each include line may lead to, which of them it does, and for which commands.

Each file is read in up to three ways: by the compiler; by us, with a command's flags, if the compiler gave no answer;
and *alone*, as if there were no database. What the last finds possible stays possible, whatever the others say.
"""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, partial
from typing import NamedTuple

from generator.language.directives import Directive
from generator.model.digraph import reachable_from
from generator.problems import tracked
from generator.source.answer_cache import Answer, Lookup
from generator.source.command_line import is_like_msvc
from generator.source.conditions import Candidates, Decided, Given, decide, macros_after
from generator.source.database import Command, SearchPath
from generator.source.definitions import Definitions, MacroSearch, given_macros
from generator.source.expressions import Macro
from generator.source.files import Files
from generator.source.search import Match
from generator.source.unlisted import Unlisted
from generator.source.walk import Meaning, Walk, Walker, always, heads, never

# `-E` says nothing of these.
IMPORTS = ("module", "header unit", "embed")
_OF_MSVC = {"_WIN32": Macro(defined=True, body="1"), "_MSC_VER": Macro(defined=True)}


class Status(IntEnum):
    POSSIBLE = 0
    LIKELY = 1
    TAKEN = 2


class Finding(NamedTuple):
    """One file that an include line leads to, or may.

    `target` is None if no file was found for `spelling`. It is a `rival` if it is found only on some search path.

    There is no `directive` for a forced include, and no `spelling` for a macro that we cannot expand.
    """

    directive: Directive | None
    spelling: str
    target: str | None
    status: Status
    rival: bool = False


class Taken(NamedTuple):
    """An include that a command takes, in the file of this real path."""

    includer: str
    finding: Finding


class TranslationUnit(NamedTuple):
    """One command's translation unit: the real paths that it opens, and the includes that it takes.

    The includes are places in `Resolved.taken`, since most commands share them.
    """

    opened: set[str]
    includes: list[int]


class Alone(NamedTuple):
    """The code as it is read with no database. `decided` is by real path."""

    walk: Walk
    definitions: Definitions
    decided: Mapping[str, Decided]


@dataclass
class Resolved:
    """All that was found for every include line.

    By real path, apart from `found`, which has every name by which a file was reached.

    `compiled` has what the compiler opened. `certain` has the includes that the code alone shows, with no command.
    `settled` has the lines that the compiler ran, and `ungenerated` those that name a header which is not made yet.
    """

    findings: dict[str, dict[Finding, None]] = field(default_factory=lambda: defaultdict(dict))
    found: set[str] = field(default_factory=set)
    compiled: set[str] = field(default_factory=set)
    built: set[str] = field(default_factory=set)
    units: dict[Command, TranslationUnit] = field(default_factory=dict)
    taken: list[Taken] = field(default_factory=list)
    certain: dict[str, list[Finding]] = field(default_factory=lambda: defaultdict(list))
    settled: set[tuple[str, int]] = field(default_factory=set)
    ungenerated: dict[str, list[Directive]] = field(default_factory=lambda: defaultdict(list))
    alone: Alone | None = None


# For each file, the line of each include that is certainly taken, with the name that it stands for.
_TakenLines = Mapping[str, Mapping[int, str]]


class Resolver:
    def __init__(
        self, files: Files, folders: tuple[str, ...], macros: tuple[str, ...], commands: Sequence[Command]
    ) -> None:
        """`folders` and `macros` are the user's own."""
        self._files, self._real = files, files.real
        self._search, self._macros = SearchPath(angled=folders), macros
        self._walker = Walker(files, macros, commands)
        self._result = Resolved()
        self._place_of_lookup = cache(self._add_lookup)
        self._place_of = cache(self._add_taken)

    def concerning_the_tree(self, commands: Sequence[Command]) -> list[Command]:
        """The commands whose source is listed, or may lead to a listed file, as that of a unity build does."""
        listed = self._files.listed
        unlisted = [command for command in commands if self._real(command.source) not in listed]
        leading: set[Command] = set()
        for search, some in _by_search_path(unlisted).items():
            walk = self._walker.walk(self._roots(some), search, never)
            includers: dict[str, list[str]] = defaultdict(list)
            for path in walk:
                for head in heads(walk, path):
                    includers[head].append(path)
            reaching = reachable_from(includers, [path for path in walk if self._real(path) in listed])
            leading.update(command for command in some if not reaching.isdisjoint(self._roots([command])))
        return [command for command in commands if self._real(command.source) in listed or command in leading]

    def resolve(self, answers: Mapping[Command, Answer]) -> Resolved:
        for command, answer in answers.items():
            self._add_command(command, answer)
        groups = _by_search_path(answers)
        walks = {
            search: self._walker.walk(self._roots(some), search, self._is_unsettled) for search, some in groups.items()
        }
        build_folders = tuple(dict.fromkeys(folder for search in groups for folder in search.for_quoted))
        starts = dict.fromkeys([*self._walker.code, *(path for walk in walks.values() for path in walk)])
        alone = self._walker.walk(starts, self._search, always, build_folders)
        macros = MacroSearch(self._files).run(self._given_values(answers), _external_names(alone))
        definitions = Definitions(self._files, macros)
        for search, some in groups.items():
            self._add_lines(walks[search], walks[search], {})
            self._add_unanswered([command for command in some if answers[command].error], search, definitions)
        decided = self._decide_whole(alone, definitions, Given(given_macros(self._macros)))
        return self.resolve_alone(Alone(alone, definitions, decided), answers)

    def walk_alone(self, starts: Iterable[str], known: Container[str]) -> Walk:
        """Follows the includes of some files, with no command. It does not enter those that are `known`."""
        return self._walker.walk(starts, self._search, always, known=known)

    def meanings_alone(self, path: str, line: Directive) -> Sequence[Meaning]:
        return self._walker.meanings(path, line, self._search, always, ())

    def decide_part(self, walk: Walk, definitions: Definitions, known: Mapping[str, Decided]) -> dict[str, Decided]:
        """Decides the conditions of some files, with no command. `known` has the others that these include."""
        given = Given(given_macros(self._macros))
        return decide(self._leads(walk, lambda path: True), definitions, given, self._files.progress, known)

    def _decide_whole(self, walk: Walk, definitions: Definitions, given: Given) -> dict[str, Decided]:
        """The files that a whole walk lacks are those of libraries, which count as no candidates."""
        return decide(self._leads(walk, walk.__contains__), definitions, given, self._files.progress, known={})

    def resolve_alone(self, alone: Alone, commands: Iterable[Command] = ()) -> Resolved:
        """Adds what the code alone shows to what the `commands` did."""
        self._add_alone(alone.walk, alone.decided)
        self._add_open_macros(alone.walk, alone.definitions, commands)
        self._add_unlisted(alone.walk)
        self._result.alone = alone
        return self._result

    def _given_values(self, commands: Iterable[Command]) -> set[Macro]:
        every_set = {self._macros, *(command.macros for command in commands)}
        return {macro for flags in every_set for macro in given_macros(flags).values()}

    def _is_unsettled(self, path: str, line: Directive) -> bool:
        return (self._real(path), line.line) not in self._result.settled

    def _roots(self, commands: Iterable[Command]) -> list[str]:
        """The files at which these commands start."""
        roots = []
        for command in commands:
            roots += [command.source, *self._forced_files(command)]
        return list(dict.fromkeys(map(self._files.finder.located, roots)))

    def _forced_files(self, command: Command) -> list[str]:
        return [path for name in command.forced if (path := self._files.forced(command, name))]

    def _add_taken(self, includer: str, finding: Finding) -> int:
        self._result.findings[includer][finding] = None
        self._result.taken.append(Taken(includer, finding))
        return len(self._result.taken) - 1

    def _add_lookup(self, lookup: Lookup) -> int | None:
        """Notes an include that the compiler took, and returns its place.

        None for a probe, and for a header that the compiler reads before the source.
        """
        if not lookup.found or (lookup.place is None and lookup.spelling == '""'):
            return None
        includer, line = self._real(lookup.includer), None
        if lookup.place is not None:
            line = self._files.outline(lookup.includer).directives.includes[lookup.place]
            self._result.settled.add((includer, line.line))
        return self._place_of(includer, Finding(line, lookup.spelling, lookup.found, Status.TAKEN))

    def _add_command(self, command: Command, answer: Answer) -> None:
        """Notes a command's source and forced includes, and the compiler's answer if it gave one."""
        result, source = self._result, self._real(command.source)
        unit = result.units[command] = TranslationUnit({source}, [])
        if not command.checks_a_header:
            result.built.add(source)
        for name in command.forced:
            finding = Finding(None, f'"{name}"', self._files.forced(command, name), Status.TAKEN)
            unit.includes.append(self._place_of(source, finding))
        if not answer.error:
            unit.opened.update(map(self._real, answer.opened))
            unit.includes.extend(place for place in map(self._place_of_lookup, answer.lookups) if place is not None)
            result.found.update(answer.opened)
            result.compiled |= unit.opened

    def _add_unanswered(self, commands: Iterable[Command], search: SearchPath, definitions: Definitions) -> None:
        """Reads the code of commands that share a search path, with their flags."""
        alike: dict[object, list[Command]] = defaultdict(list)
        for command in commands:
            given = given_macros(command.macros)
            tested = frozenset((name, macro) for name, macro in given.items() if name in definitions.tested)
            alike[tested, tuple(self._forced_files(command)), command.forced, command.compiler].append(command)
        for some in alike.values():
            walk = self._walker.walk(self._roots(some), search, self._is_unsettled)
            taken = self._taken_with_flags(walk, definitions, some[0])
            followed = {
                path: [finding for finding in self._findings(walk, path, taken) if finding.status and finding.spelling]
                for path in walk
            }
            following = {
                path: [finding.target for finding in own if finding.target and finding.target in walk]
                for path, own in followed.items()
            }
            for command in some:
                unit = self._result.units[command]
                for path in reachable_from(following, self._roots([command])):
                    real = self._real(path)
                    unit.opened.add(real)
                    unit.includes.extend(self._place_of(real, finding) for finding in followed[path])
            reached = reachable_from(following, self._roots(some))
            self._add_lines(walk, reached, taken)
            self._result.built.update(self._real(path) for path in reached if self._files.is_source(path))

    def _taken_with_flags(self, walk: Walk, definitions: Definitions, command: Command) -> _TakenLines:
        """The lines that a command's flags certainly take.

        The macros of a forced header hold in all that comes after it.
        """
        macros = given_macros(command.macros)
        if is_like_msvc(command.compiler):
            macros = _OF_MSVC | macros
        forced = list(map(self._real, self._forced_files(command)))
        given = Given(macros, unseen=len(forced) < len(command.forced))
        outcomes = self._decide_whole(walk, definitions, given)
        if forced:
            following = {
                self._real(path): [self._real(head) for head in heads(walk, path) if head in walk] for path in walk
            }
            in_forced = {path: outcomes[path] for path in reachable_from(following, forced)}
            given = macros_after(forced, outcomes, definitions, given)
            outcomes = self._decide_whole(walk, definitions, given) | in_forced
        return {path: outcomes[self._real(path)].taken for path in walk}

    def _add_alone(self, alone: Walk, outcomes: Mapping[str, Decided]) -> None:
        taken = {path: outcomes[self._real(path)].taken for path in alone}
        opened = set().union(*(unit.opened for unit in self._result.units.values()))
        self._add_lines(alone, [path for path in alone if self._real(path) not in opened], taken)
        for path in alone:
            if self._real(path) in opened:
                self._add_beside_commands(alone, path, taken)

    def _add_beside_commands(self, alone: Walk, path: str, taken: _TakenLines) -> None:
        """Notes, for a file that commands open, what another search path would find and what needs no command."""
        real = self._real(path)
        findings = self._result.findings[real]
        self._result.found.add(path)
        contested = set()
        for line, meanings in alone[path].items():
            for spelling, match in meanings:
                for target in match.candidates:
                    findings[Finding(line, spelling, target, Status.POSSIBLE, rival=True)] = None
                if match.is_guess and match.rivals:
                    contested.add(line)
        for finding in self._findings(alone, path, taken):
            if finding.directive and finding.directive.keyword in IMPORTS:
                findings[finding] = None
            if finding.status and finding.directive not in contested:
                self._result.certain[real].append(finding)

    def _add_open_macros(self, alone: Walk, definitions: Definitions, commands: Iterable[Command]) -> None:
        """Notes each `#include MACRO` that another configuration may make name a header that we do not know."""
        flags = {flag for macros in {command.macros for command in commands} for flag in macros}
        from_builds = given_macros(flags).keys() - given_macros(self._macros).keys()
        may_name_more = cache(lambda text: definitions.may_name_more(text, from_builds))
        for path, lines in alone.items():
            for line in lines:
                if not line.name and may_name_more(line.spelling):
                    self._result.findings[self._real(path)][Finding(line, "", None, Status.POSSIBLE)] = None

    def _add_unlisted(self, alone: Walk) -> None:
        """Notes the files that git ignores. This comes last, so that one can add a doubt, but never decides a
        condition.
        """
        unlisted = Unlisted(self._files, self._walker, self._search)
        leads, further = unlisted.follow(alone)
        self._add_lines(further, further, {})
        for includer, line, spelling, target in leads:
            finding = Finding(line, spelling, target, Status.POSSIBLE, rival=True)
            self._result.findings[self._real(includer)][finding] = None
        if not self._files.templates:
            return
        for path, findings in self._result.findings.items():
            for line in _leading_nowhere(findings):
                # A plain name in quotes raises a doubt as it is.
                is_plain = line.spelling.startswith('"') and "/" not in line.spelling
                if line.name and not is_plain and unlisted.has_template(posixpath.basename(line.name)):
                    self._result.ungenerated[path].append(line)

    def _leads(self, walk: Walk, is_candidate: Callable[[str], bool]) -> dict[str, dict[int, Candidates]]:
        """For each file, where each of its include lines may lead."""
        # Many lines have one meaning in common.
        candidates = cache(partial(self._candidates, is_candidate))
        return {
            self._real(path): {line.line: candidates(meanings) for line, meanings in lines.items()}
            for path, lines in walk.items()
        }

    def _candidates(self, is_candidate: Callable[[str], bool], meanings: Sequence[Meaning]) -> Candidates:
        found = (path for _, match in meanings for path in match.candidates)
        possible = [self._real(path) for path in found if is_candidate(path)]
        is_certain = len(meanings) == len(possible) == 1 and meanings[0].match.path and not meanings[0].match.is_guess
        is_missing = not meanings or any(name[0] == '"' and not match.candidates for name, match in meanings)
        is_unreadable = not self._files.unreadable.keys().isdisjoint(possible)
        return Candidates(possible[0] if is_certain else None, possible, unseen=is_missing or is_unreadable)

    def _add_lines(self, walk: Walk, paths: Collection[str], taken: _TakenLines) -> None:
        for path in tracked(paths, "Resolving includes", self._files.progress):
            self._result.found.add(path)
            self._result.findings[self._real(path)] |= dict.fromkeys(self._findings(walk, path, taken))

    def _findings(self, walk: Walk, path: str, taken: _TakenLines) -> Iterator[Finding]:
        taken_here = taken.get(path, {})
        for line, meanings in walk[path].items():
            expanded = taken_here.get(line.line)
            if line.name and expanded == line.spelling and meanings[0].match.is_certain:
                yield Finding(line, expanded, meanings[0].match.path, Status.TAKEN)  # nine in ten are so plain
                continue
            is_settled = not self._is_unsettled(path, line)
            for spelling, match in meanings:
                is_taken = expanded is not None and (line.name is not None or expanded == spelling)
                yield from _in_the_tree(line, spelling, match, is_taken=is_taken)
                if is_taken or not is_settled:
                    yield from _as_external(line, spelling, match, is_taken=is_taken)
            if not line.name and not is_settled and expanded not in dict(meanings):
                yield Finding(line, "", None, Status.POSSIBLE if expanded is None else Status.TAKEN)


def _in_the_tree(line: Directive, spelling: str, match: Match, *, is_taken: bool) -> Iterator[Finding]:
    if match.path:
        status = Status.LIKELY if match.is_guess else Status.TAKEN
        yield Finding(line, spelling, match.path, status if is_taken else Status.POSSIBLE)
    for rival in match.rivals:
        yield Finding(line, spelling, rival, Status.POSSIBLE, rival=True)


def _as_external(line: Directive, spelling: str, match: Match, *, is_taken: bool) -> Iterator[Finding]:
    """The line as naming an external header. A name in <> that only a guess finds may be one after all."""
    is_angled = spelling[0] == "<"
    if match.path:
        if is_angled and match.is_guess:
            yield Finding(line, spelling, None, Status.POSSIBLE, rival=True)
    elif is_angled or not match.rivals:
        yield Finding(line, spelling, None, Status.TAKEN if is_taken else Status.POSSIBLE)


def _leading_nowhere(findings: Collection[Finding]) -> list[Directive]:
    """The lines for which no reading found any file."""
    lines = dict.fromkeys(finding.directive for finding in findings if not finding.target)
    leading = {finding.directive for finding in findings if finding.target} if lines else ()
    return [line for line in lines if line and line not in leading]


def _external_names(walk: Walk) -> Iterator[str]:
    distinct = set().union(*(lines.values() for lines in walk.values()))
    return (spelling[1:-1] for meanings in distinct for spelling, match in meanings if not match.path)


def _by_search_path(commands: Iterable[Command]) -> dict[SearchPath, list[Command]]:
    groups = defaultdict(list)
    for command in commands:
        groups[command.whole_search].append(command)
    return groups
