"""Loads the graph for a question. Only a run of Doxygen takes long enough to deserve a progress bar."""

from contextlib import ExitStack
from functools import cache

from generator.analyse.indexed import IndexedGraph
from generator.cli.progress import progress_bar
from generator.loading import load_graph
from generator.problems import Warnings
from generator.settings import Settings
from generator.sources.inputs import input_folders


def load_indexed(settings: Settings, warnings: Warnings) -> IndexedGraph:
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(progress_bar(quiet=False)))

        def progress(label: str, done: int, total: int) -> None:
            if total > 1:
                bar()(label, done, total)

        folders = input_folders(settings, warnings, progress)
    return IndexedGraph(load_graph(folders, settings, None, warnings).graph)
