"""Everything the commands say besides their answers: warnings and errors."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from generator.graph.model import printable
from generator.problems import UserError, Warnings

_WARNINGS_SHOWN = 20


def complain(kind: str, colour: str, message: str) -> None:

    label = f"{kind}:" if os.environ.get("NO_COLOR") else click.style(f"{kind}:", fg=colour, bold=True)
    click.echo(f"{label} {printable(message)}", err=True)


def show_warnings(warnings: Warnings, every_one: bool = True) -> None:
    shown = warnings if every_one else warnings[:_WARNINGS_SHOWN]
    for warning in shown:
        complain("warning", "yellow", warning)
    if len(shown) < len(warnings):
        complain("warning", "yellow", f"{len(warnings) - len(shown):,} more; -v shows them all")


def describe_error(error: UserError | OSError) -> str:
    if isinstance(error, UserError):
        return str(error)
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)


@contextmanager
def reporting(every_warning: bool = False) -> Iterator[Warnings]:
    """Shows the warnings collected. Trouble that the user can mend ends with a message and exit status 2."""
    warnings: Warnings = []
    try:
        yield warnings
    except BrokenPipeError:
        raise
    except (UserError, OSError) as error:
        show_warnings(warnings, every_warning)
        complain("error", "red", describe_error(error))
        sys.exit(2)
    except KeyboardInterrupt:
        complain("error", "red", "interrupted")
        sys.exit(130)
    show_warnings(warnings, every_warning)


def print_json(answer: object) -> None:
    click.echo(json.dumps(answer))
