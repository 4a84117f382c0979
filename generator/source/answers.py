"""What the compiler says of each command. An answer is kept until something on which it rests has changed."""

import os
import re
import shutil
import zlib
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from generator.files import read_bytes
from generator.output.cache import digest, load_cached, save_cached, stamp
from generator.problems import Unreadable
from generator.source.compiler import TIME_LIMIT, Reported, Runner, arguments_of, read_trace, refusal
from generator.source.database import Command, SearchPath
from generator.source.files import UNREAD, Files
from generator.source.scan import Scan

_TOPIC = "compiler"
# So that comparing two versions does not push out the answers for either.
_KEPT_FOR_A_COMMAND = 2
_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH", "SDKROOT")
_HAS_INCLUDE = re.compile(rb"""__has_include\w*\s*\(\s*("[^"\n\0]+"|<[^>\n\0]+>)""")


class Step(msgspec.Struct, frozen=True, array_like=True, cache_hash=True, gc=False):
    """A name that the compiler looked for. `place` counts the includer's include lines, which a comment cannot shift.

    It is None in a file that we do not scan, and for a forced include. A mere probe has no `found`.
    """

    includer: str
    place: int | None
    spelling: str
    found: str | None


class Answer(NamedTuple):
    """`lines` counts what was printed of each file that was `opened`, and `idle` has the regions of our own files
    of whose code nothing was. With an `error`, the rest is only partial.
    """

    search: SearchPath
    opened: list[str]
    lines: list[int]
    steps: list[Step]
    error: str = ""
    idle: dict[str, list[int]] = {}  # noqa: RUF012
    state: bytes = b""


def ask(commands: Sequence[Command], files: Files, runner: Runner) -> dict[Command, Answer]:
    place, asker = Path(files.tree.repository), _Asker(files, runner)
    keys = {command: asker.key(command) for command in commands}
    kept, answers = _cached_answers(place), {}
    for command, key in keys.items():
        if reason := refusal(command):
            answers[command] = Answer(command.search, [], [], [], reason)
        elif found := next((one for one in kept.get(key, ()) if one.state == asker.state(one)), None):
            answers[command] = found
    if due := [command for command in commands if command not in answers]:
        for command, answer in zip(due, runner.map("Asking the compiler", asker.ask, due), strict=True):
            answers[command] = answer._replace(state=asker.state(answer))
            if answer.opened:
                kept[keys[command]] = [answers[command], *kept.get(keys[command], ())][:_KEPT_FOR_A_COMMAND]
        current = set(keys.values())
        others = [key for key in kept if key not in current][-len(keys) :]
        _save_answers(place, {key: kept[key] for key in (*others, *keys.values()) if key in kept})
    return {command: answers[command] for command in commands}


class _Asker:
    def __init__(self, files: Files, runner: Runner) -> None:
        self._files, self._finder, self._tree, self._runner = files, files.finder, files.tree, runner
        self._program = cache(lambda name: stamp(shutil.which(name) or ""))
        self._located = cache(lambda path: self._finder.located(self._tree.from_disk(path)))
        self._step, self._probes = cache(self._step_of), cache(self._probes_in)
        self._strayed = cache(lambda path: self._tree.is_of_the_newer(os.path.normpath(path)))
        self._file_state = cache(self._state_of)
        self._lookups = cache(lambda search: cache(partial(self._lookup_state, search)))

    def key(self, command: Command) -> bytes:
        return digest(ascii((command, self._program(command.compiler), list(map(os.environ.get, _VARIABLES)))))

    def state(self, answer: Answer) -> bytes:
        """The directives of the files that were opened, and every file that a name could have meant."""
        # Any code can be why a source does not preprocess.
        opened = map(self._stamp if answer.error else self._file_state, answer.opened)
        return digest((list(opened), list(map(self._lookups(answer.search), answer.steps))))

    def _stamp(self, path: str) -> bytes:
        return digest(stamp(self._tree.on_disk(path)))

    def _state_of(self, path: str) -> bytes:
        if self._files.is_own(path) and (scan := self._files.scan(path)) is not UNREAD:
            # Only a region that holds code shows whether it was taken.
            has_code = [bool(region.code_lines) for region in scan.regions if region.is_conditional]
            return digest(([(line.keyword, line.rest) for line in scan.lines], has_code))
        return self._stamp(path)

    def _lookup_state(self, search: SearchPath, step: Step) -> int:
        hits = self._finder.hits(step.spelling[1:-1], (os.path.dirname(step.includer), *search.folders(True)))
        return zlib.crc32(os.fsencode("\0".join([*hits, *map(self._finder.real, hits)])))

    def ask(self, command: Command) -> Answer:
        on_disk = self._tree.on_disk
        directory = next(filter(os.path.isdir, (on_disk(command.directory), on_disk(self._tree.top))))
        command = command._replace(forced=tuple(self._files.forced(command, name) or name for name in command.forced))
        try:
            finished = self._runner.run(
                [*arguments_of(command, on_disk), "-w", "-E", "-dI", "-v"], directory, TIME_LIMIT
            )
        except OSError as error:
            return Answer(command.search, [], [], [], f"{command.compiler} cannot be started: {error.strerror}")
        trace = read_trace(finished, on_disk(command.source))
        if finished.was_stopped or not trace.search:
            return Answer(command.search, [], [], [], finished.error or f"{command.compiler} is neither GCC nor Clang")
        if any(self._strayed(os.path.join(directory, path)) for path in trace.lines):
            return Answer(command.search, [], [], [], "generated code leads it from the older version into the newer")

        def located(path: str) -> str:
            found: str = self._located(os.path.join(directory, path))
            return found

        # The compiler drops a folder that does not exist, but a build may yet make it.
        quoted, angled, _ = (
            [self._tree.from_disk(os.path.join(directory, one)) for one in some] for some in trace.search
        )
        search = SearchPath(tuple(quoted), tuple(angled), command.whole_search.folders(True))
        lines: dict[str, int] = defaultdict(int)
        for path, count in trace.lines.items():
            lines[located(path)] += count
        opened, steps = set(map(self._finder.real, lines)), []
        for includer, line, spelling, is_next, is_sure, entered in trace.includes:
            reported = Reported(located(includer), line, spelling, is_next, is_sure, entered and located(entered))
            step = self._step(reported, search)
            if step.found and self._finder.real(step.found) not in opened:
                step = Step(step.includer, None, spelling, None)
            steps.append(step)
        steps += [probe for path in lines for probe in self._probes(path, bool(finished.error))]
        for name in command.forced:  # in case one is not there yet, or was passed over as a repeat
            steps.append(Step(os.path.join(command.directory, "."), None, f'"{name}"', None))
        printed: dict[str, list[tuple[int, bytes]]] = defaultdict(list)
        for path, pieces in trace.printed.items():
            if self._files.is_own(located(path)):
                printed[located(path)] += pieces
        idle = {path: found for path, pieces in printed.items() if (found := _idle(self._files.scan(path), pieces))}
        return Answer(search, list(lines), list(lines.values()), list(dict.fromkeys(steps)), finished.error, idle)

    def _step_of(self, include: Reported, search: SearchPath) -> Step:
        includer, line, spelling, is_next, is_sure, found = include
        if not found:
            told, finder = search._replace(system=()), self._finder
            match = (
                finder.search_on(includer, spelling, told, False)
                if is_next
                else finder.search(includer, spelling, told)
            )
            found = match.path or next(reversed(match.rivals), None)
        if line is None or not self._files.is_own(includer):
            return Step(includer, None, spelling, found)
        # A raw string may hold what looks like an include, so the line must fit, unless #line has changed the numbers.
        scan = self._files.scan(includer)
        written = scan.directives.includes
        fitting = [at for at, one in enumerate(written) if one.spelling == spelling or not one.name]
        nearest = max((one.number for one in scan.lines if one.number <= line), default=0)
        place = next((at for at in fitting if written[at].line == nearest), None)
        if place is None and (is_sure or any(one.keyword in ("line", "") for one in scan.lines)):
            place = min(fitting, key=lambda at: (not written[at].name, abs(written[at].line - line)), default=None)
        return Step(includer, place, spelling, None if place is None and not include.entered else found)

    def _probes_in(self, path: str, has_failed: bool) -> list[Step]:
        """The names that `__has_include` may ask about and, after a failure, any that may have been missing."""
        names: list[str] = []
        with suppress(Unreadable):
            data = read_bytes(self._tree.on_disk(path))
            names += map(os.fsdecode, _HAS_INCLUDE.findall(data))
        if self._files.is_own(path):
            directives = self._files.scan(path).directives
            names += [spelling for spellings in directives.header_macros.values() for spelling in spellings]
            names += [one.spelling for one in directives.includes if has_failed and one.name]
        return [Step(path, None, name, None) for name in names]


def _idle(scan: Scan, printed: list[tuple[int, bytes]]) -> list[int]:
    doubted = [place for place, region in enumerate(scan.regions) if region.is_conditional and region.code_lines]
    if not doubted or any(line.keyword in ("line", "") for line in scan.lines):
        return doubted  # #line has changed the numbers, so none can be seen to be taken
    shown = [start + at for start, text in printed for at, line in enumerate(text.split(b"\n")[1:]) if line.strip()]
    shown.sort()
    ends = [*(region.start for region in scan.regions[1:]), scan.length + 1]
    return [at for at in doubted if bisect(shown, scan.regions[at].start) == bisect(shown, ends[at] - 1)]


class _Kept(NamedTuple):
    """Answers name their files and steps by number, since most share them."""

    paths: list[str]
    steps: list[Step]
    answers: dict[bytes, list[tuple[SearchPath, list[int], list[int], list[int], str, dict[int, list[int]], bytes]]]


def _cached_answers(place: Path) -> dict[bytes, list[Answer]]:
    paths, steps, answers = load_cached(place, _TOPIC, _Kept) or _Kept([], [], {})
    return {
        key: [
            Answer(
                search,
                [paths[at] for at in opened],
                lines,
                [steps[at] for at in taken],
                error,
                {paths[at]: idle[at] for at in idle},
                state,
            )
            for search, opened, lines, taken, error, idle, state in some
        ]
        for key, some in answers.items()
    }


def _save_answers(place: Path, answers: dict[bytes, list[Answer]]) -> None:
    paths: dict[str, int] = defaultdict(lambda: len(paths))
    steps: dict[Step, int] = defaultdict(lambda: len(steps))
    numbered = {
        key: [
            (
                search,
                [paths[path] for path in opened],
                lines,
                [steps[step] for step in taken],
                error,
                {paths[path]: idle[path] for path in idle},
                state,
            )
            for search, opened, lines, taken, error, idle, state in some
        ]
        for key, some in answers.items()
    }
    save_cached(place, _TOPIC, _Kept(list(paths), list(steps), numbered))
