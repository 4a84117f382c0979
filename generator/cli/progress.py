"""A progress bar, where a person is watching."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from generator.problems import Progress, no_progress

_SECONDS_BETWEEN_UPDATES = 0.1


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress]:
    if quiet or not sys.stderr.isatty():
        yield no_progress
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    # With no thread of its own, so that workers can be forked.
    with Bar(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Starting", total=None)
        shown = 0.0

        def update(label: str, done: int, total: int) -> None:
            nonlocal shown
            if done in (0, total) or time.monotonic() - shown > _SECONDS_BETWEEN_UPDATES:
                bar.update(task, description=label, completed=done, total=total if done else None, refresh=True)
                shown = time.monotonic()

        yield update
