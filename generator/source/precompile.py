"""Finds the libraries' headers that are worth precompiling, and asks the compiler whether that would change them."""

import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from generator.files import read_bytes
from generator.language.directives import Directive
from generator.language.identifiers import spaced
from generator.language.standard import OF_C, is_standard_cpp
from generator.model.digraph import reachable_from
from generator.model.graph import PLAIN_HEADER, BuildTarget, Precompile
from generator.output.cache import Memo, digest, stamp
from generator.problems import Unreadable
from generator.source.answer_cache import Answer, Lookup
from generator.source.compiler import TIME_LIMIT, Runner, arguments_of
from generator.source.database import Build, Command
from generator.source.reader import Checkout
from generator.source.scan import bare_code, source_text

# Making the header costs about as much as reading it twice, and loading it costs something too.
_FEWEST_SOURCES = 3
_FEWEST_LINES_A_SOURCE = 4000
_LEAST_SHARE_OF_BUILD = 0.01
# These mean something else each time that NDEBUG changes.
_NEVER_PRECOMPILED = ("<assert.h>", "<cassert>")
_MAIN = re.compile(rb"\bint\s+main\s*\(")
_DEFINITION = re.compile(r"(?P<name>\w+)(?P<parameters>\([^)]*\))?\s*(?P<body>.*)")

Language = Literal["c", "c++"]
_LANGUAGES: dict[str, Language] = {"c": "c", "c++": "c++"}


class _Definition(NamedTuple):
    """A #define or #undef in a project file, and the flag that does the same."""

    name: bytes
    line: int
    flag: str


def find_precompiles(checkout: Checkout, runner: Runner) -> tuple[Precompile, ...]:
    """The precompiled headers to suggest: one for each group of sources with the same flags for which it pays, the best
    first.
    """
    answered = [answer for answer in checkout.answers.values() if not answer.error]
    least_lines = _LEAST_SHARE_OF_BUILD * sum(sum(answer.lines) for answer in answered)
    found = []
    with tempfile.TemporaryDirectory(prefix="includemap-") as scratch:
        finder = _PrecompileFinder(checkout, runner, scratch)
        for build in checkout.builds:
            for commands in finder.groups(build):
                precompile = finder.suggestion(build, commands)
                if precompile and sum(precompile.lines.values()) >= least_lines:
                    found.append(precompile)
        finder.memo.save()
    return tuple(sorted(found, key=lambda one: (-sum(one.lines.values()), one.build or "", list(one.lines))))


def _language(command: Command) -> Language | None:
    if command.language:
        return _LANGUAGES.get(command.language)
    if command.compiles_c:
        return "c"
    return "c++" if command.source.lower().endswith((".c", ".cc", ".cp", ".cpp", ".cxx", ".c++")) else None


def _is_standard(spelling: str) -> bool:
    name = spelling[1:-1]
    return name in OF_C or is_standard_cpp(name)


class _PrecompileFinder:
    def __init__(self, checkout: Checkout, runner: Runner, scratch: str) -> None:
        self._checkout, self._files, self._runner, self._scratch = checkout, checkout.files, runner, scratch
        self._ids = {path: file_id for file_id, path in checkout.real.items()}
        self.memo = Memo(Path(self._files.tree.repository), "precompile")
        self._is_a_librarys = cache(lambda path: self._files.real(path) not in self._ids)
        self._words = cache(self._words_of)
        self._definitions = cache(self._definitions_in)
        self._is_inside_braces = cache(self._stands_inside_braces)

    def groups(self, build: Build) -> Iterator[list[Command]]:
        """The commands that could share a precompiled header, and have none."""
        groups = defaultdict(list)
        for command in build.commands:
            answer = self._checkout.answers.get(command)
            is_known = answer and not answer.error and self._files.real(command.source) in self._ids
            if is_known and (language := _language(command)):
                flags = command._replace(source="", directory="", warnings=(), language=language)
                groups[flags].append(command)
        for commands in groups.values():
            if len(commands) >= _FEWEST_SOURCES and not any(map(self._has_precompiled_header, commands)):
                yield sorted(commands)

    def _has_precompiled_header(self, command: Command) -> bool:
        if any("pch" in os.path.basename(name).lower() for name in command.forced):
            return True
        own = [path for path in self._checkout.answers[command].opened if not self._is_a_librarys(path)]
        if not set(command.precompiled).isdisjoint(map(os.path.basename, own)):
            return True
        # GCC takes a compiled header in place of the first one that a source includes.
        return any(os.path.exists(f"{path}.gch") for path in own[:3])

    def suggestion(self, build: Build, commands: list[Command]) -> Precompile | None:
        answers = [self._checkout.answers[command] for command in commands]
        lookups = {lookup for answer in answers for lookup in answer.lookups if lookup.found}
        includes: dict[str, list[str]] = defaultdict(list)
        for lookup in lookups:
            includes[lookup.includer].append(lookup.found or "")
        brings = {
            name: reachable_from(includes, [path]) for name, path in self._common_headers(answers, lookups).items()
        }
        # A library's header that leads back into the project is configured by it.
        brings = {name: paths for name, paths in brings.items() if all(map(self._is_a_librarys, paths))}
        if not self._pays(self._lines(commands, brings)):
            return None
        targets = self._targets(build, commands)
        # CMake gives the header to a target's other sources too.
        receivers = [*answers, *self._answers_beside(build, commands, targets)]
        brings = {name: brings[name] for name in self._unconfigured(commands[0], receivers, brings)}
        lines = self._lines(commands, brings)
        if not self._pays(lines):
            return None
        return Precompile(
            language=_language(commands[0]) or "c++",
            headers=tuple(brings),
            lines=lines,
            targets=targets,
            build=build.name,
        )

    def _targets(self, build: Build, commands: Sequence[Command]) -> tuple[BuildTarget, ...]:
        """The targets that should get the header.

        The one with the most sources first. Sharing a header makes a target wait for the one that owns it, which could
        close a cycle of libraries. So a small target is left out, unless it is a program.
        """
        sizes = Counter(name for command in commands for name in build.commands[command])
        language = _language(commands[0])
        mixed = {name for one, names in build.commands.items() if _language(one) != language for name in names}
        programs = {name for command in commands if self._has_main(command) for name in build.commands[command]}
        targets: list[BuildTarget] = []
        for name in sorted(sizes, key=lambda name: (-sizes[name], name)):
            if not targets or sizes[name] >= _FEWEST_SOURCES:
                targets.append(BuildTarget(name, name in mixed))
            elif name in programs and name not in mixed:
                targets.append(BuildTarget(name, shares=True))
        return tuple(targets)

    def _has_main(self, command: Command) -> bool:
        return bool(_MAIN.search(bare_code(source_text(self._files.data(command.source)))))

    def _answers_beside(
        self, build: Build, commands: Sequence[Command], targets: Sequence[BuildTarget]
    ) -> list[Answer]:
        """The answers for the targets' sources of the same language that have flags of their own."""
        names, language, answers = {target.name for target in targets}, _language(commands[0]), self._checkout.answers
        others = (one for one in build.commands.keys() - set(commands) if not names.isdisjoint(build.commands[one]))
        return [answers[one] for one in others if _language(one) == language and one in answers]

    def _common_headers(self, answers: Sequence[Answer], lookups: Collection[Lookup]) -> dict[str, str]:
        """By spelling, the libraries' headers that at least half of the sources read, and that any platform has."""
        readers = Counter(path for answer in answers for path in answer.opened)
        conditional_or_nested = self._conditional_or_nested(lookups)
        by_spelling = defaultdict(list)
        for lookup in lookups:
            is_from_the_project = lookup.place is not None and not self._is_a_librarys(lookup.includer)
            if (
                is_from_the_project
                and self._is_a_librarys(lookup.found)
                and 2 * readers[lookup.found or ""] >= len(answers)
            ):
                by_spelling[lookup.spelling].append(lookup)
        return {
            spelling: some[0].found or ""
            for spelling, some in sorted(by_spelling.items())
            if PLAIN_HEADER.fullmatch(spelling)
            and spelling not in _NEVER_PRECOMPILED
            and self._can_come_first(some, conditional_or_nested)
        }

    def _conditional_or_nested(self, lookups: Collection[Lookup]) -> set[str]:
        """The files that the project includes under an #if or inside braces, and its own files below those."""
        includes: dict[str, list[str]] = defaultdict(list)
        starts = []
        for lookup in lookups:
            if lookup.found and lookup.place is not None and not self._is_a_librarys(lookup.includer):
                includes[lookup.includer].append(lookup.found)
                line = self._line(lookup)
                if line.condition or self._is_inside_braces(lookup.includer, line.line):
                    starts.append(lookup.found)
        return reachable_from(includes, starts)

    def _line(self, lookup: Lookup) -> Directive:
        return self._files.outline(lookup.includer).directives.includes[lookup.place or 0]

    def _can_come_first(self, lookups: Sequence[Lookup], conditional_or_nested: set[str]) -> bool:
        """Whether the header may be included by itself, before all else. `lookups` are the project's includes of it."""
        if len({lookup.found for lookup in lookups}) > 1 or not all(self._line(lookup).name for lookup in lookups):
            return False
        return _is_standard(lookups[0].spelling) or lookups[0].found not in conditional_or_nested

    def _stands_inside_braces(self, path: str, line: int) -> bool:
        """Whether a line stands inside braces, as in `extern "C" {`, which changes what a header declares."""
        before = b"".join(bare_code(source_text(self._files.data(path))).split(b"\n")[:line])
        return before.count(b"{") > before.count(b"}")

    def _lines(self, commands: Sequence[Command], brings: Mapping[str, set[str]]) -> dict[str, int]:
        """For each source's id, the lines of these headers that it reads."""
        covered = set().union(*brings.values())
        lines = {}
        for command in commands:
            answer = self._checkout.answers[command]
            read = zip(answer.opened, answer.lines, strict=True)
            lines[self._ids[self._files.real(command.source)]] = sum(count for path, count in read if path in covered)
        return dict(sorted(lines.items()))

    @staticmethod
    def _pays(lines: Mapping[str, int]) -> bool:
        total = sum(lines.values())
        return total >= _FEWEST_LINES_A_SOURCE * len(lines) and total > 2 * max(lines.values())

    def _unconfigured(self, command: Command, answers: Sequence[Answer], brings: Mapping[str, set[str]]) -> list[str]:
        """The headers that come out the same, whether or not the project's macros are defined before them."""
        covered = set().union(*brings.values())
        flags = sorted({flag for answer in answers for flag in self._defined_first(answer, covered)})

        def is_unchanged(headers: Sequence[str]) -> bool:
            paths = sorted(set().union(*(brings[header] for header in headers)))
            key = digest((ascii((command, headers, flags)), list(map(stamp, paths))))
            if self.memo.get(key) is None:
                self.memo.put(key, b"same" if self._comes_out_the_same(command, headers, flags) else b"")
            return bool(self.memo.get(key))

        if is_unchanged(list(brings)):
            return list(brings)
        kept = [header for header in brings if is_unchanged([header])]
        return kept if kept and is_unchanged(kept) else []

    def _defined_first(self, answer: Answer, covered: set[str]) -> Iterator[str]:
        """As flags, the project's macros that a source defines before it opens a covered file which spells them."""
        lookups = [lookup for lookup in answer.lookups if lookup.found]
        opened_at: dict[str, int] = {}
        for place, lookup in enumerate(lookups):
            opened_at.setdefault(lookup.found or "", place)
        libraries = [path for path in answer.opened if path in covered and path in opened_at]
        last = max((opened_at[path] for path in libraries), default=-1)
        for path in answer.opened:
            if self._is_a_librarys(path) or opened_at.get(path, -1) > last:
                continue
            for definition in self._definitions(path):
                spelling_it = [opened_at[other] for other in libraries if definition.name in self._words(other)]
                if spelling_it and self._next_lookup(lookups, opened_at, path, definition.line) <= max(spelling_it):
                    yield definition.flag

    def _next_lookup(self, lookups: Sequence[Lookup], opened_at: Mapping[str, int], path: str, line: int) -> int:
        """The place of the first include that the compiler runs after a line of a project file."""
        written = self._files.outline(path).directives.includes
        before = [
            place
            for place, lookup in enumerate(lookups)
            if lookup.includer == path and lookup.place is not None and written[lookup.place].line < line
        ]
        if not before:
            return opened_at.get(path, -1) + 1
        # The lookups of the files that the last include opened come first.
        later = range(before[-1] + 1, len(lookups))
        return next((place for place in later if opened_at.get(lookups[place].includer, -1) < before[-1]), len(lookups))

    def _definitions_in(self, path: str) -> list[_Definition]:
        found = []
        for line in self._files.scan(path).lines:
            if line.keyword in ("define", "undef") and (macro := _DEFINITION.match(line.rest)):
                name, parameters, body = macro.groups("")
                flag = f"-U{name}" if line.keyword == "undef" else f"-D{name}{parameters}={body}"
                found.append(_Definition(name.encode(), line.number, flag))
        return found

    def _words_of(self, path: str) -> set[bytes]:
        with suppress(Unreadable):
            return set(spaced(read_bytes(path)).split())
        return set()

    def _comes_out_the_same(self, command: Command, headers: Sequence[str], flags: Sequence[str]) -> bool:
        """Whether the project's macros leave the headers as they are. False too if these cannot be read alone."""
        plain = self._preprocessed(command, headers, [], flags)
        if plain is None:
            return False
        # Two definitions of one macro have to be tried apart.
        by_name: dict[str, list[str]] = defaultdict(list)
        for flag in flags:
            by_name[_name_in(flag)].append(flag)
        rounds = range(max(map(len, by_name.values()), default=0))
        settings = ([some[place % len(some)] for some in by_name.values()] for place in rounds)
        return all(self._preprocessed(command, headers, setting, flags) == plain for setting in settings)

    def _preprocessed(
        self, command: Command, headers: Sequence[str], setting: Sequence[str], ours: Sequence[str]
    ) -> list[bytes] | None:
        """The lines of the headers and their macros, apart from the macros that are `ours`."""
        source = Path(self._scratch, "precompiled.h")
        source.write_text("".join(f"#include {header}\n" for header in headers), encoding="utf-8")
        language = _language(command) or "c++"
        alone = command._replace(source=str(source), language=language, forced=(), macros=(*command.macros, *setting))
        arguments = arguments_of(alone, self._checkout.drivers.of(command.compiler), str)
        finished = self._runner.run([*arguments, "-w", "-E", "-P", "-dD"], self._scratch, TIME_LIMIT)
        if finished.error:
            return None
        names = {_name_in(flag).encode() for flag in ours}
        lines = filter(None, map(bytes.strip, finished.output.splitlines()))
        return [line for line in lines if not line.startswith(b"#") or names.isdisjoint(spaced(line).split()[1:2])]


def _name_in(flag: str) -> str:
    return re.split("[(=]", flag[2:])[0]
