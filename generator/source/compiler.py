"""Runs GCC or Clang on a command of the database, within limits."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import IO, NamedTuple

from generator.files import MEGABYTE
from generator.output.workers import Item, Result, core_count
from generator.problems import Progress
from generator.source.database import Command
from generator.source.drivers import Driver

TIME_LIMIT = 60
_OUTPUT_LIMIT = 512 * MEGABYTE
_MEMORY_LIMIT = 8192 * MEGABYTE
_SECONDS_BETWEEN_LOOKS = 0.2
# Compilers write files, or take further flags, if these are set.
_UNSAFE_VARIABLES = ("DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "CCC_OVERRIDE_OPTIONS", "CC_PRINT_", "CC_LOG_")
_ERROR = re.compile(r"\berror:")


class Finished(NamedTuple):
    """What a program printed, and how it ended.

    `error` is empty if all went well. `was_stopped` if it broke a limit.
    """

    output: bytes
    said: str
    error: str
    was_stopped: bool


class Runner:
    """Runs compilers side by side, within limits. When it is interrupted, it leaves none running."""

    def __init__(self, jobs: int | None, progress: Progress) -> None:
        self._jobs, self._progress = jobs or core_count(), progress
        self._is_stopping = threading.Event()
        environment = {key: value for key, value in os.environ.items() if not key.startswith(_UNSAFE_VARIABLES)}
        self._environment = environment | {"LC_ALL": "C", "CCACHE_DISABLE": "1"}

    def map(self, label: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                futures = [pool.submit(work, item) for item in items]
                for done, future in enumerate(futures, start=1):
                    # A signal that another thread receives would not end a wait that has no time limit.
                    while not wait([future], _SECONDS_BETWEEN_LOOKS).done:
                        pass
                    future.result()
                    self._progress(label, done, len(items))
            except BaseException:
                self._is_stopping.set()
                pool.shutdown(wait=False, cancel_futures=True)
                raise
        return [future.result() for future in futures]

    def run(self, arguments: Sequence[str], directory: str, seconds: int, **variables: str) -> Finished:
        """Runs a program to its end, or to a limit. Raises OSError if the program cannot be started."""
        if self._is_stopping.is_set():
            return Finished(b"", "", "it was interrupted", was_stopped=True)
        # Into files, since a pipe would stall the compiler whenever another thread is busy reading its own output.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
            process = subprocess.Popen(
                arguments,
                cwd=directory,
                env=self._environment | variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=messages,
                start_new_session=True,
            )
            broke_a_limit = self._wait(process, seconds, (output, messages))
            messages.seek(0)
            said = os.fsdecode(messages.read()).replace("\r", "")
            if broke_a_limit or process.returncode < 0:
                error = f"it was stopped, for taking over {seconds} s or too much memory"
                return Finished(b"", said, error, was_stopped=True)
            output.seek(0)
            error = _first_error(said, process.returncode) if process.returncode else ""
            return Finished(output.read(), said, error, was_stopped=False)

    def _wait(self, process: subprocess.Popen[bytes], seconds: int, streams: Sequence[IO[bytes]]) -> bool:
        """Waits for a process to end. Returns whether the process had to be killed."""
        deadline = time.monotonic() + seconds
        has_ended, was_killed = threading.Event(), threading.Event()

        def watch() -> None:
            while not has_ended.wait(_SECONDS_BETWEEN_LOOKS):
                size = sum(os.fstat(stream.fileno()).st_size for stream in streams)
                if self._is_stopping.is_set() or time.monotonic() > deadline or size > _OUTPUT_LIMIT:
                    was_killed.set()
                    _kill(process)

        _limit_memory(process)
        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            process.wait()
        finally:
            if process.returncode is None:
                _kill(process)
            has_ended.set()
            watcher.join()
        return was_killed.is_set()


def _first_error(said: str, status: int) -> str:
    return next((line for line in said.splitlines() if _ERROR.search(line)), f"it ended with status {status}")


def _kill(process: subprocess.Popen[bytes]) -> None:
    """Kills a process, with the programs that a compiler's driver starts."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _limit_memory(process: subprocess.Popen[bytes]) -> None:
    """Limits a compiler's memory, since `#include "/dev/zero"` would take it all."""
    if sys.platform == "linux":
        import resource

        with suppress(OSError, ValueError):
            resource.prlimit(process.pid, resource.RLIMIT_AS, (_MEMORY_LIMIT, _MEMORY_LIMIT))


def program_and_flags(command: Command, driver: Driver) -> list[str]:
    """The start of a command: all that decides the compiler's built-in macros and folders."""
    arguments = [driver.path, *command.flags]
    if driver.is_trusted:
        arguments += command.for_trusted
    if command.language:
        arguments.append(f"-x{command.language}")
    return arguments


def dropped_flags(command: Command, driver: Driver) -> tuple[str, ...]:
    """The flags that may matter, and that the compiler does not get."""
    return command.dropped if driver.is_trusted else command.dropped + command.for_trusted


def arguments_of(command: Command, driver: Driver, on_disk: Callable[[str], str]) -> list[str]:
    """The command line to run.

    Every path is absolute, or starts with a dot, so none can pass for a flag or a response file.
    """
    search = command.search
    folders = {
        "-iquote": search.quoted,
        "-I": search.angled,
        "-F": search.frameworks,
        "-isystem": search.system,
        "-idirafter": command.late_folders,
    }
    arguments = program_and_flags(command, driver)
    arguments += [flag + on_disk(folder) for flag, listed in folders.items() for folder in listed]
    arguments += command.macros
    for name in command.forced:
        path = on_disk(name) if os.path.isabs(name) else os.path.join(".", name)
        # Given plainly, -include would make Clang load a precompiled header of that name.
        flag = "-imacros" if name in command.macro_files else "-include"
        arguments += ["-Xpreprocessor", flag, "-Xpreprocessor", path]
    return [*arguments, on_disk(command.source)]
