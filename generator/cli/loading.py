"""Loads the graph for a question. Only a run of Doxygen takes long enough to deserve a progress bar."""

from contextlib import ExitStack
from functools import cache

from generator import loading
from generator.analyse.indexed import IndexedGraph
from generator.cli.progress import progress_bar
from generator.problems import Warnings
from generator.settings import Settings


def load_indexed(settings: Settings, warnings: Warnings) -> IndexedGraph:
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(progress_bar(quiet=False)))

        def progress(label: str, done: int, total: int) -> None:
            if total > 1:
                bar()(label, done, total)

        return loading.load_indexed(settings, warnings, progress)
