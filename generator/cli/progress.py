"""A progress bar, where a person is watching."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from generator.problems import Progress, no_progress


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress]:
    if quiet or not sys.stderr.isatty():
        yield no_progress
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda label, done, total: bar.update(
            task, description=label, completed=done, total=total if done else None
        )
