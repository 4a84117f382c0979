"""The stages, joined: read, recover, analyse, draw, and write a site.

Stages are imported when they run, so that a build with nothing to do, or a question to a graph.json, is quick.
"""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from generator.build.output import WORK_FOLDER
from generator.build.workers import Workers
from generator.formats.written_files import MANIFEST
from generator.loading import Loaded, load_graph
from generator.problems import Warnings
from generator.settings import Settings
from generator.sources.inputs import input_folders, refuse_overlap

if TYPE_CHECKING:
    from generator.graph.model import IncludeGraph
    from generator.site.session import Progress, Session

PRELOAD = ("generator.read.inputs", "generator.site.build", "pygraphviz", "rustworkx")
_LAST_BUILD = "last build"


class Report(NamedTuple):
    read: dict[str, int]
    files: int
    externals: int
    evidence: dict[str, int]
    size: int
    file_count: int
    rewritten: int
    laid_out: int


def build(settings: Settings, jobs: int | None, warnings: Warnings, progress: "Progress") -> Report:
    from generator.build.cache import BuildCache, files_below, fingerprint, pack

    output = settings.output
    refuse_overlap(settings)
    folders = input_folders(settings, warnings, progress)
    sources = [folder.path(name) for folder in folders for name in folder.files]
    sources += files_below([*settings.authored, *filter(None, [settings.baseline])])
    inputs = fingerprint([repr(settings), *sources])
    cache = BuildCache(output)
    last = cache.get(_LAST_BUILD)
    cache.close()
    unfinished = os.path.lexists(output / WORK_FOLDER)
    if (
        last
        and not unfinished
        and last["inputs"] == inputs
        and last["outputs"] == _output_state(output, last["written"])
    ):
        warnings[:] = last["warnings"]
        return Report(*last["report"])._replace(rewritten=0, laid_out=0)

    with Workers(jobs, PRELOAD) as workers:
        workers.expect(len(sources))
        progress("Reading", 0, 1)
        loaded = load_graph(folders, settings, jobs, warnings)
        with site_session(loaded.graph, settings, workers, progress) as session:
            report = write_site(session, loaded, warnings)
            written = sorted(session.written)
            state = {"inputs": inputs, "outputs": _output_state(output, written), "written": written}
            session.layouts[_LAST_BUILD] = pack(_LAST_BUILD, state | {"report": report, "warnings": warnings})
    return report


@contextmanager
def site_session(
    graph: "IncludeGraph", settings: Settings, workers: Workers, progress: "Progress"
) -> Iterator["Session"]:
    from generator.build.output import exclusive_work_folder
    from generator.site.context import Plan
    from generator.site.session import Session

    workers.expect(len(graph.files))
    with exclusive_work_folder(settings.output) as scratch:
        session = Session(Plan(graph, settings), settings.output, scratch, workers, progress)
        try:
            yield session
        finally:
            workers.stop()  # they write into the scratch folder, and read the cache
        session.desk.cache.store(session.layouts, drop_others=True)


def write_site(session: "Session", loaded: Loaded, warnings: Warnings) -> Report:
    from generator.analyse.baseline import load_baseline
    from generator.site.build import build_site

    settings, graph = session.desk.site.settings, loaded.graph
    baseline = load_baseline(settings.baseline) if settings.baseline and settings.baseline.exists() else None
    size = build_site(session, baseline, warnings)
    return Report(
        read=loaded.read,
        files=len(graph.project_files),
        externals=len(graph.files) - len(graph.project_files),
        evidence=dict(Counter(include.evidence for include in graph.includes)),
        size=size,
        file_count=len(session.written),
        rewritten=sum(written.changed for written in session.written.values()),
        laid_out=sum(layout is not None for layout in session.layouts.values()),
    )


def _output_state(output: Path, written: list[str]) -> str:
    from generator.build.cache import fingerprint

    return fingerprint(f"{output}/{name}" for name in (MANIFEST, *written))
