"""Loads the graph for a question. Only a run of Doxygen or the compiler takes long enough to deserve a progress bar."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from generator.analyse.indexed import IndexedGraph
from generator.cli.progress import progress_bar
from generator.inputs import find_input
from generator.loading import load_graph
from generator.problems import Progress, Warnings
from generator.settings import Settings


@contextmanager
def progress_if_slow() -> Iterator[Progress]:
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(progress_bar(quiet=False)))

        def progress(label: str, done: int, total: int) -> None:
            if total > 1:
                bar()(label, done, total)

        yield progress


def load_indexed(settings: Settings, warnings: Warnings, needs_uses: bool = False) -> IndexedGraph:
    with progress_if_slow() as progress:
        found = find_input(settings, warnings)
        return IndexedGraph(load_graph(found, settings, None, warnings, progress, needs_uses).graph)
