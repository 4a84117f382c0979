"""Everything the commands say besides their answers: warnings and errors."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import TracebackType
from typing import NoReturn

import click

from generator.problems import UserError, Warnings

_WARNINGS_SHOWN = 20


def complain(kind: str, colour: str, message: str) -> None:
    from generator.graph.model import printable  # late, so that --help does not load the model

    label = f"{kind}:" if os.environ.get("NO_COLOR") else click.style(f"{kind}:", fg=colour, bold=True)
    click.echo(f"{label} {printable(message)}", err=True)


def show_warnings(warnings: Warnings, every_one: bool = True) -> None:
    shown = warnings if every_one else warnings[:_WARNINGS_SHOWN]
    for warning in shown:
        complain("warning", "yellow", warning)
    if len(shown) < len(warnings):
        complain("warning", "yellow", f"{len(warnings) - len(shown):,} more; `includemap build -v` shows them all")


def describe_error(error: UserError | OSError) -> str:
    if isinstance(error, UserError):
        return str(error)
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)


@contextmanager
def reporting(every_warning: bool = False) -> Iterator[Warnings]:
    """Shows the warnings collected, even if trouble follows: they often hold its cause."""
    warnings: Warnings = []
    try:
        yield warnings
    finally:
        show_warnings(warnings, every_warning)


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
