"""What the compiler says of each command: which files it opened, and where each include led."""

import os
import re
import tempfile
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path

from generator.files import read_bytes
from generator.output.cache import digest, stamp
from generator.problems import Unreadable
from generator.source.answer_cache import Answer, AnswerCache, Lookup
from generator.source.compiler import TIME_LIMIT, Finished, Runner, arguments_of, program_and_flags
from generator.source.database import Command, SearchPath
from generator.source.drivers import Drivers
from generator.source.files import Files
from generator.source.scan import Scan
from generator.source.trace import Piece, Reported, Trace, path_of, printed_lines, read_trace, search_path

_HAS_INCLUDE = re.compile(rb"""(?:has_include|HAS_INCLUDE)\w{0,40}+\s*\(\s*("[^"\n\0]+"|<[^<>\n\0]+>)""")
# A macro of any name may hand its argument to __has_include, as it is or as a string.
_HEADER_AS_ARGUMENT = re.compile(r"""[(,]\s*(?:("[^"\0]+"|<[^<>\0]+>)|([\w/-]++\.\w+))\s*[,)]""")


def ask(commands: Sequence[Command], files: Files, drivers: Drivers, runner: Runner) -> dict[Command, Answer]:
    """Runs the preprocessor for each command whose answer is not kept."""
    # Compilers run in an empty folder, so that a flag which names a file finds none of the clone's.
    with tempfile.TemporaryDirectory(prefix="includemap-") as scratch:
        return _Preprocessor(files, drivers, runner, os.path.realpath(scratch)).answers(commands)


def _unanswered(command: Command, error: str) -> Answer:
    return Answer(command.search, [], [], [], error)


class _Preprocessor:
    def __init__(self, files: Files, drivers: Drivers, runner: Runner, scratch: str) -> None:
        self._files, self._finder, self._tree = files, files.finder, files.tree
        self._drivers, self._runner, self._scratch = drivers, runner, scratch
        self._gccs: set[str] = set()
        self._is_link = cache(lambda name: os.path.islink(path_of(name)))
        # Most commands open the same files in the same way, so each lookup is worked out once.
        self._located = cache(self._locate)
        self._search = cache(self._whole_search)
        self._lookups = cache(lambda search: cache(partial(self._lookup, search)))
        self._probes = cache(self._probes_in)
        self._doubted = cache(self._conditional_regions)
        self._inactive = lru_cache(maxsize=4096)(self._inactive_regions)

    def answers(self, commands: Sequence[Command]) -> dict[Command, Answer]:
        answers = {}
        by_setup: dict[tuple[str, ...], list[Command]] = defaultdict(list)
        for command in commands:
            if refusal := self._refusal(command):
                answers[command] = _unanswered(command, refusal)
            else:
                by_setup[self._command_for_empty_file(command)].append(command)
        keys: dict[Command, bytes] = {}
        descriptions = self._runner.map("Finding the compiler", self._run, list(by_setup))
        for (arguments, some), described in zip(by_setup.items(), descriptions, strict=True):
            if search_path(described.said):
                setup = self._setup_digest(arguments[0], described)
                keys |= {command: digest((setup, ascii(command))) for command in some}
                if b"#define __clang__ " not in described.output:
                    self._gccs.add(arguments[0])
            else:
                error = described.error or f"{arguments[0]} is neither GCC nor Clang"
                answers |= {command: _unanswered(command, error) for command in some}
        kept = AnswerCache(self._files)
        answers |= {command: answer for command, key in keys.items() if (answer := kept.get(key))}
        if due := [command for command in keys if command not in answers]:
            for command, answer in zip(due, self._runner.map("Asking the compiler", self._ask, due), strict=True):
                answers[command] = answer
                kept.put(keys[command], answer)
            kept.save(keys.values())
        return {command: answers[command] for command in commands}

    def _refusal(self, command: Command) -> str:
        if os.path.basename(command.source).startswith("@"):  # GCC hands the bare name on, and it is read for flags
            return "its name starts with @"
        return self._drivers.of(command.compiler).refusal

    def _command_for_empty_file(self, command: Command) -> tuple[str, ...]:
        """A command whose output shows a changed wrapper, variable or built-in folder."""
        empty = Path(self._scratch, "empty" + os.path.splitext(command.source)[1])
        if not empty.exists():
            empty.touch()
        return *program_and_flags(command, self._drivers.of(command.compiler)), "-w", "-E", "-dM", "-v", str(empty)

    def _setup_digest(self, program: str, described: Finished) -> bytes:
        said = described.said.replace(self._scratch, "")
        return digest((stamp(program), sorted(described.output.splitlines()), os.fsencode(said)))

    def _run(self, arguments: Sequence[str]) -> Finished:
        try:
            return self._runner.run(arguments, self._scratch, TIME_LIMIT)
        except OSError as error:
            return Finished(b"", "", f"{arguments[0]} cannot be started: {error.strerror}", was_stopped=True)

    def _ask(self, command: Command) -> Answer:
        # With -imacros the compiler would print nothing of the header, not even what it includes.
        command = self._files.with_forced_paths(command)._replace(macro_files=())
        finished, trace = self._preprocess(command)
        told = search_path(finished.said)
        if finished.was_stopped or not told:
            return _unanswered(command, finished.error)
        if self._tree.newer and any(self._tree.is_of_the_newer(path_of(name)) for name in trace.lines if name):
            return _unanswered(command, "generated code leads it from the older version into the newer")
        source = self._finder.located(command.source)
        path = {name: self._located(name) if name else source for name in trace.lines}
        lines: dict[str, int] = defaultdict(int)
        for name, count in trace.lines.items():
            lines[path[name]] += count
        search = self._search(told, command.whole_search)
        lookups = self._taken_lookups(trace, path, search)
        for opened in lines:
            lookups += self._probes(opened, has_failed=bool(finished.error))
        # A forced header may not be there yet, or may have been passed over as a repeat.
        lookups += [Lookup(os.path.join(command.directory, "."), None, f'"{name}"', None) for name in command.forced]
        values = (macro.partition("=")[2] for macro in command.macros if macro.endswith(('"', ">")))
        lookups += [Lookup(source, None, value, None) for value in values if value.startswith(('"', "<"))]
        return Answer(
            search=search,
            opened=list(lines),
            lines=list(lines.values()),
            lookups=list(dict.fromkeys(lookups)),
            error=finished.error,
            inactive=self._inactive_by_file(trace, path),
        )

    def _preprocess(self, command: Command) -> tuple[Finished, Trace]:
        driver = self._drivers.of(command.compiler)
        arguments = [*arguments_of(command, driver, self._tree.on_disk), "-w", "-E", "-dI", "-v"]
        # GCC resolves the links in every path that it tries in a system folder, which is a third of its time on
        # pico-sdk. That changes what is included only if a header is itself a link.
        if driver.path in self._gccs and command.search.system:
            finished = self._run([*arguments, "-fno-canonical-system-headers"])
            trace = read_trace(finished.output)
            if finished.was_stopped or (trace.printed and not any(map(self._is_link, trace.lines))):
                return finished, trace
        finished = self._run(arguments)
        return finished, read_trace(finished.output)

    def _locate(self, name: bytes) -> str:
        located: str = self._finder.located(self._tree.from_disk(os.path.join(self._scratch, path_of(name))))
        return located

    def _whole_search(self, told: SearchPath, given: SearchPath) -> SearchPath:
        """The search path that the compiler told, with the folders that it dropped because they do not exist yet. Those
        go under `system`.
        """
        quoted = tuple(map(self._tree.from_disk, told.quoted))
        angled = tuple(map(self._tree.from_disk, told.angled))
        frameworks = tuple(dict.fromkeys([*map(self._tree.from_disk, told.frameworks), *given.frameworks]))
        existing = {*quoted, *angled}
        return SearchPath(quoted, angled, tuple(one for one in given.for_quoted if one not in existing), frameworks)

    def _taken_lookups(self, trace: Trace, path: dict[bytes, str], search: SearchPath) -> list[Lookup]:
        lookup_of = self._lookups(search)
        opened = set(map(self._finder.real, path.values()))
        entered: dict[bytes, str] = {}
        lookups = []
        for include in trace.includes:
            lookup = lookup_of(path[include.includer], include)
            if include.entered:
                entered[include.spelling] = path[include.entered]
            elif not lookup.found or self._finder.real(lookup.found) not in opened:
                # Our search missed, as it does with a header map. The name then means what it meant before.
                found = entered.get(include.spelling) if include.is_sure else None
                lookup = Lookup(lookup.includer, lookup.place if found else None, lookup.spelling, found)
            lookups.append(lookup)
        return lookups

    def _lookup(self, search: SearchPath, includer: str, include: Reported) -> Lookup:
        spelling = os.fsdecode(include.spelling)
        found = self._located(include.entered) if include.entered else self._search_for(includer, include, search)
        if include.line is None or not self._files.is_own(includer):
            return Lookup(includer, None, spelling, found)
        place = _place_of(self._files.scan(includer), spelling, include.line, is_sure=include.is_sure)
        if place is None and not include.entered:
            found = None
        return Lookup(includer, place, spelling, found)

    def _search_for(self, includer: str, include: Reported, search: SearchPath) -> str | None:
        """Where an include led. The compiler does not say so if a guard kept it from entering the file."""
        spelling, told = os.fsdecode(include.spelling), search._replace(system=())
        if include.is_next:
            match = self._finder.search_on(includer, spelling, told, may_be_beside=False)
        else:
            match = self._finder.search(includer, spelling, told)
        return match.path or next(reversed(match.rivals), None)

    def _probes_in(self, path: str, *, has_failed: bool) -> list[Lookup]:
        """The names that `__has_include` may ask about and, after a failure, any that may have been missing."""
        names: list[str] = []
        with suppress(Unreadable):
            names += map(os.fsdecode, _HAS_INCLUDE.findall(read_bytes(self._tree.on_disk(path))))
        if self._files.is_own(path):
            scan = self._files.scan(path)
            names += _headers_as_arguments(scan)
            names += [spelling for spellings in scan.directives.header_macros.values() for spelling in spellings]
            if has_failed:
                names += [include.spelling for include in scan.directives.includes if include.name]
        return [Lookup(path, None, name, None) for name in names]

    def _inactive_by_file(self, trace: Trace, path: dict[bytes, str]) -> dict[str, list[int]]:
        printed: dict[str, list[Piece]] = defaultdict(list)
        for name in trace.lines:
            if self._doubted(path[name]):
                printed[path[name]] += trace.printed[name]
        inactive = {file: self._inactive(file, tuple(pieces)) for file, pieces in printed.items()}
        return {file: regions for file, regions in inactive.items() if regions}

    def _conditional_regions(self, path: str) -> list[int]:
        """The regions of one of our own files that stand under an #if, and hold code."""
        regions = self._files.scan(path).regions if self._files.is_own(path) else []
        return [place for place, region in enumerate(regions) if region.is_conditional and region.code_lines]

    def _inactive_regions(self, path: str, printed: Sequence[Piece]) -> list[int]:
        """The conditional regions of a file of whose code nothing was printed."""
        scan, doubted = self._files.scan(path), self._doubted(path)
        if scan.renumbers_lines:
            return doubted
        shown = sorted(number for piece in printed for number in printed_lines(piece))
        starts = [*(region.start for region in scan.regions), scan.length + 1]
        return [at for at in doubted if bisect(shown, starts[at]) == bisect(shown, starts[at + 1] - 1)]


def _place_of(scan: Scan, spelling: str, line: int, *, is_sure: bool) -> int | None:
    """Which of a file's includes the compiler means.

    A raw string may hold what looks like an include, so the line must fit, unless #line has changed the numbers.
    """
    written = scan.directives.includes
    fitting = [place for place, one in enumerate(written) if one.spelling == spelling or not one.name]
    nearest = max((one.number for one in scan.lines if one.number <= line), default=0)
    on_its_line = [place for place in fitting if written[place].line == nearest]
    if on_its_line:
        return on_its_line[0]
    if is_sure or scan.renumbers_lines:
        return min(fitting, key=lambda place: (not written[place].name, abs(written[place].line - line)), default=None)
    return None


def _headers_as_arguments(scan: Scan) -> Iterator[str]:
    for line in scan.lines:
        if line.keyword in ("if", "elif", "define") and "(" in line.rest:
            for spelled, bare in _HEADER_AS_ARGUMENT.findall(line.rest):
                yield spelled or f'"{bare}"'
