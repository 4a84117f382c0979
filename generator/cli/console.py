"""Everything the commands say besides their answers: warnings, errors, progress and summaries."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from generator.problems import UserError, Warnings, plural

if TYPE_CHECKING:
    from generator.pipeline import Report

_WARNINGS_SHOWN = 20
_PAGES_LIMIT = 10**9


def complain(kind: str, colour: str, message: str) -> None:
    from generator.graph.model import printable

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


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Callable[[str, int, int], None]]:
    if quiet or not sys.stderr.isatty():
        yield lambda label, done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda label, done, total: bar.update(
            task, description=label, completed=done, total=total if done else None
        )


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} KB"


def warn_of_size(report: "Report", warnings: Warnings) -> None:
    if report.size > 0.8 * _PAGES_LIMIT:
        warnings.append(f"the site takes {megabytes(report.size)}, and GitHub Pages allows 1 GB; `exclude` trims it")


def summary(report: "Report", warnings: Warnings, verbose: bool) -> list[str]:
    read = ", ".join(plural(count, kind) for kind, count in report.read.items())
    externals = f", {plural(report.externals, 'external header')}" if report.externals else ""
    evidence = ", ".join(f"{report.evidence.get(kind, 0):,} {kind}" for kind in ("stated", "deduced", "likely"))
    rewritten = f"{report.rewritten:,} written" if report.rewritten else "nothing changed"
    return [
        f"Read      {read}",
        f"Files     {plural(report.files, 'file')}{externals}",
        f"Includes  {sum(report.evidence.values()):,}: {evidence}",
        f"Warnings  {len(warnings):,}",
        f"Site      {megabytes(report.size)} in {plural(report.file_count, 'file')}, {rewritten}",
        *([f"Layouts   {report.laid_out:,} new"] if verbose else []),
    ]
