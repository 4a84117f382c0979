"""Runs GCC or Clang on a command of the database, and reads from `-E -dI` which includes it took."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from generator.files import MEGABYTE
from generator.output.workers import Item, Result, core_count
from generator.problems import Progress
from generator.source.database import Command, SearchPath

TIME_LIMIT = 60
_OUTPUT_LIMIT = 512 * MEGABYTE
_MEMORY_LIMIT = 8192 * MEGABYTE
_GCC_OR_CLANG = re.compile(r"(\w[\w.-]*-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-mp)?(-[\d.]+)?(-posix|-win32)?(\.exe)?")
# Compilers write files, or take further flags, if these are set.
_UNSAFE_VARIABLES = ("DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "CCC_OVERRIDE_OPTIONS", "CC_PRINT_", "CC_LOG_")
_EVENT = re.compile(
    rb'\n#(?: (\d+) "(.*)"( 1| 2)?[ 34]*\r?(?=\n)|(include_next|include|import) ("[^"\n]*"|<[^>\n]*>)(.*))'
)
_SEARCH_LIST = re.compile(r'"\.\.\." search starts here:\n(.*?)#include <\.\.\.>[^\n]*\n(.*?)End of search', re.DOTALL)
_ERROR = re.compile(r".*\berror\b.*")


class Finished(NamedTuple):
    """`error` is empty if all went well. `was_stopped` if it broke a limit."""

    output: bytes
    said: str
    error: str
    was_stopped: bool


class Runner:
    """Runs compilers side by side, within limits. When it is interrupted, it leaves none running."""

    def __init__(self, jobs: int | None, progress: Progress) -> None:
        self._jobs, self._progress = jobs or core_count(), progress
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_stopping = False

    def map(self, label: str, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                for done, result in enumerate(pool.map(work, items), start=1):
                    self._progress(label, done, len(items))
                    yield result
            except BaseException:
                self._is_stopping = True
                pool.shutdown(wait=False, cancel_futures=True)
                for process in self._running.copy():
                    _kill(process)
                raise

    def run(self, arguments: Sequence[str], directory: str, seconds: int, **variables: str) -> Finished:
        environment = {key: value for key, value in os.environ.items() if not key.startswith(_UNSAFE_VARIABLES)}
        with (
            tempfile.TemporaryFile() as messages,
            subprocess.Popen(
                arguments,
                cwd=directory,
                env=environment | {"LC_ALL": "C", "CCACHE_DISABLE": "1"} | variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=messages,
                start_new_session=True,
            ) as process,
        ):
            assert process.stdout
            self._running.add(process)
            _limit_memory(process)
            timer = threading.Timer(0 if self._is_stopping else seconds, _kill, [process])
            timer.start()
            if len(output := process.stdout.read(_OUTPUT_LIMIT)) == _OUTPUT_LIMIT:
                _kill(process)
            status, is_late = process.wait(), timer.finished.is_set()
            timer.cancel()
            timer.join()
            self._running.discard(process)
            messages.seek(0)
            said = os.fsdecode(messages.read(MEGABYTE)).replace("\r", "")
        if status < 0 or is_late:
            return Finished(b"", said, f"it was stopped, for taking over {seconds} s or too much memory", True)
        error = found[0] if (found := _ERROR.search(said)) else f"it ended with status {status}"
        return Finished(output, said, error if status else "", False)


def _kill(process: subprocess.Popen[bytes]) -> None:
    """With the programs that a compiler's driver starts."""
    with suppress(OSError):
        process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)


def _limit_memory(process: subprocess.Popen[bytes]) -> None:
    """`#include "/dev/zero"` would take it all."""
    if sys.platform == "linux":
        import resource

        with suppress(OSError, ValueError):
            resource.prlimit(process.pid, resource.RLIMIT_AS, (_MEMORY_LIMIT, _MEMORY_LIMIT))


def refusal(command: Command) -> str | None:
    """Why this command is not run."""
    if not _GCC_OR_CLANG.fullmatch(command.compiler):
        return f"{command.compiler or 'its compiler'} is neither GCC nor Clang"
    if not os.path.isabs(shutil.which(command.compiler) or ""):
        return f"{command.compiler} is not on the PATH"
    if os.path.basename(command.source).startswith("@"):  # GCC hands the bare name on, and it is read for flags
        return "its name starts with @"
    return None


def arguments_of(command: Command, on_disk: Callable[[str], str]) -> list[str]:
    """Every path is absolute, or starts with a dot, so none can pass for a flag or a response file."""
    search = *command.search, command.late_folders
    kinds = zip(("-iquote", "-I", "-isystem", "-idirafter"), search, strict=True)
    folders = [flag + on_disk(folder) for flag, listed in kinds for folder in listed]
    forced = (on_disk(name) if os.path.isabs(name) else os.path.join(".", name) for name in command.forced)
    # Given plainly, -include would make Clang load a precompiled header of that name.
    including = [word for name in forced for word in ("-Xpreprocessor", "-include", "-Xpreprocessor", name)]
    program = shutil.which(command.compiler) or ""
    return [program, *command.flags, *folders, *command.macros, *including, on_disk(command.source)]


class Reported(NamedTuple):
    """An include that ran. `entered` is None if a guard kept its file from being read again.

    A forced include has no line. Unless it `is_sure`, it may be a line of a raw string.
    """

    includer: str
    line: int | None
    spelling: str
    is_next: bool
    is_sure: bool
    entered: str | None


class Trace(NamedTuple):
    """Paths are as the compiler wrote them. `printed` has each piece of text with its line; `lines` counts it."""

    includes: list[Reported]
    lines: dict[str, int]
    search: SearchPath | None
    printed: dict[str, list[tuple[int, bytes]]]


@dataclass
class _Open:
    """A file that is being read. #line may change the name that it goes by."""

    path: bytes
    goes_by: bytes
    line: int = 1


def read_trace(finished: Finished, source: str) -> Trace:
    parts = _EVENT.split(b"\n" + finished.output)
    stack = [_Open(b"", b"")]
    includes: list[tuple[bytes, int | None, bytes, bool, bool, bytes | None]] = []
    printed: dict[bytes, list[tuple[int, bytes]]] = defaultdict(list)
    lines, is_pending = {b"": 0}, False
    for at in range(1, len(parts), 7):
        number, name, flag, keyword, spelling, remark, text = parts[at : at + 7]
        top = stack[-1]
        is_preamble = top.goes_by.startswith(b"<")
        if keyword:
            if not is_preamble:
                includes.append((top.path, top.line, spelling, keyword == b"include_next", b"-dI" in remark, None))
            top.line, is_pending = top.line + 1, not is_preamble
        else:
            # A raw string may hold what looks like a marker, so a file is entered and left only where that fits.
            if flag == b" 1" and (is_pending or is_preamble or name.startswith(b"<")):
                if is_pending:
                    includes[-1] = (*includes[-1][:4], True, name)
                elif not name.startswith(b"<"):
                    includes.append((b"", None, b'""', False, True, name))
                stack.append(top := _Open(b"" if name.startswith(b"<") else name, name))
                lines.setdefault(top.path, 0)
                is_pending = False
            elif flag == b" 2" and len(stack) > 1 and stack[-2].goes_by == name:
                stack.pop()
                top, is_pending = stack[-1], False
            elif flag:
                name, number = top.goes_by, top.line + 1
            top.goes_by, top.line = name, int(number)
        if count := len(text.translate(None, b" \t\r").split()):
            lines[top.path] += count
            printed[top.path].append((top.line, text))
            is_pending = False
        top.line += text.count(b"\n")
    path = {name: os.fsdecode(name.decode("unicode_escape", "replace").encode("latin-1", "replace")) for name in lines}
    path[b""] = source
    reported = [
        Reported(path[includer], line, os.fsdecode(spelling), is_next, is_sure, path[entered] if entered else None)
        for includer, line, spelling, is_next, is_sure, entered in includes
    ]
    counts = {path[name]: count for name, count in lines.items()}
    return Trace(reported, counts, _search_path(finished.said), {path[name]: printed[name] for name in lines})


def _search_path(said: str) -> SearchPath | None:
    if not (found := _SEARCH_LIST.search(said)):
        return None
    return SearchPath(*(tuple(line[1:] for line in part.splitlines()) for part in found.groups()))
