"""Everything the commands say besides their answers: warnings, errors and progress."""

import io
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import TracebackType
from typing import Any, NoReturn, TextIO

import click

from generator.problems import Progress, UserError, Warnings, no_progress

_WARNINGS_SHOWN = 20

_SECONDS_BETWEEN_UPDATES = 0.1


class _Redirected(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return os.write(self.fileno(), data)
        except OSError as error:
            # What is left in the buffer would fail again when Python exits, and change the exit status.
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self.fileno())
            raise UserError(f"cannot write to {self.name}: {error.strerror}") from error


def take_over() -> None:
    """Makes the process's own output streams fail clearly when they cannot be written.

    Streams that a caller has put in place of the process's own are left alone.
    """
    if sys.stdout is sys.__stdout__:
        sys.stdout = _dependable(sys.stdout, "standard output")
    if sys.stderr is sys.__stderr__ and sys.stderr:
        sys.stderr = _dependable(sys.stderr, "standard error")


def _dependable(stream: TextIO | None, name: str) -> TextIO:
    if isinstance(stream, io.TextIOWrapper) and stream.isatty():
        stream.reconfigure(errors="backslashreplace")
        return stream
    # In place of a closed stream, one that refuses every write.
    raw = _Redirected(stream.fileno() if stream else os.open(os.devnull, os.O_RDONLY), "w", closefd=False)
    raw.name = name
    # Only a buffer finishes a short write, and PYTHONUNBUFFERED takes Python's own away.
    return io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "backslashreplace", newline="\n", line_buffering=True)


def complain(kind: str, colour: str, message: str) -> None:
    from generator.model.graph import printable  # late, so that --help does not load the model

    label = f"{kind}:" if os.environ.get("NO_COLOR") else click.style(f"{kind}:", fg=colour, bold=True)
    click.echo(f"{label} {printable(message)}", err=True)


def show_warnings(warnings: Warnings, *, every_one: bool = True) -> None:
    shown = warnings if every_one else warnings[:_WARNINGS_SHOWN]
    for warning in shown:
        complain("warning", "yellow", warning.text)
    if len(shown) < len(warnings):
        complain("warning", "yellow", f"{len(warnings) - len(shown):,} more; `includemap build -v` shows them all")


def describe_error(error: UserError | OSError) -> str:
    if isinstance(error, UserError):
        return str(error)
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)


@contextmanager
def reporting(*, every_warning: bool = False) -> Iterator[Warnings]:
    """Shows the warnings collected, even if trouble follows: they often hold its cause."""
    warnings: Warnings = []
    try:
        yield warnings
    finally:
        show_warnings(warnings, every_one=every_warning)


@contextmanager
def ending_on_trouble() -> Iterator[None]:
    """Trouble that the user can mend ends with a message and exit status 2."""
    try:
        yield
    except (UserError, OSError) as error:
        _end(describe_error(error), 2)
    except MemoryError:
        _end("out of memory", 2)
    except KeyboardInterrupt:
        _end("interrupted", 130)


def report_crash(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    sys.__excepthook__(kind, error, traceback)
    _end("includemap has a bug, which the lines above locate. Please report it.", 2)


def _end(message: str, status: int) -> NoReturn:
    with suppress(UserError):  # standard error may be what cannot be written
        complain("error", "red", message)
    sys.exit(status)


def print_json(answer: object) -> None:
    click.echo(json.dumps(answer))


@contextmanager
def progress_bar(*, quiet: bool) -> Iterator[Progress]:
    if quiet or not sys.stderr.isatty():
        yield no_progress
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    # With no thread of its own, so that workers can be forked.
    with Bar(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Starting", total=None)
        shown, shown_label = 0.0, ""

        def update(label: str, done: int, total: int) -> None:
            nonlocal shown, shown_label
            if label != shown_label or done == total or time.monotonic() - shown > _SECONDS_BETWEEN_UPDATES:
                bar.update(task, description=label, completed=done, total=total if done else None, refresh=True)
                shown, shown_label = time.monotonic(), label

        yield update
