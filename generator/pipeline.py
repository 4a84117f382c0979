"""The stages, joined: read, recover, analyse, draw, and write a site.

Stages are imported when they run, so that a build with nothing to do, or a question to a graph.json, is quick.
"""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from generator.problems import UserError, Warnings
from generator.read.folders import MANIFEST, WORK_FOLDER, Folder, list_folders, overlap
from generator.settings import Settings
from generator.workers import Workers

if TYPE_CHECKING:
    from generator.graph.model import IncludeGraph
    from generator.site.session import Progress, Session

PRELOAD = ("generator.read.inputs", "generator.site.build", "pygraphviz", "rustworkx")
_LAST_BUILD = "last build"


class Loaded(NamedTuple):
    """`read` counts what was read, by kind. `unfiltered` is the graph before `exclude` and `strip_prefix`."""

    graph: "IncludeGraph"
    unfiltered: "IncludeGraph"
    read: dict[str, int]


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
    from generator.site.cache import BuildCache, files_below, fingerprint, pack

    output = settings.output
    _refuse_overlap([*settings.input, *settings.authored], output)
    folders = list_folders(settings.input, warnings)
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
        loaded = load_graph(folders, settings, workers, warnings)
        with site_session(loaded.graph, settings, workers, progress) as session:
            report = write_site(session, loaded, warnings)
            written = sorted(session.written)
            state = {"inputs": inputs, "outputs": _output_state(output, written), "written": written}
            session.layouts[_LAST_BUILD] = pack(_LAST_BUILD, state | {"report": report, "warnings": warnings})
    return report


def load_graph(folders: Sequence[Folder], settings: Settings, workers: Workers, warnings: Warnings) -> Loaded:
    from generator.analyse.selection import select
    from generator.read.saved_graph import read_saved_graph, saved_graphs

    saved = saved_graphs(folders)
    if len(saved) == sum(len(folder.files) for folder in folders) == 1:
        graph, read = read_saved_graph(saved[0]), {"saved graph": 1}
    else:
        graph, read = _recovered(folders, workers, warnings)
    return Loaded(select(graph, settings.exclude, settings.strip_prefix, warnings), graph, read)


def _recovered(
    folders: Sequence[Folder], workers: Workers, warnings: Warnings
) -> tuple["IncludeGraph", dict[str, int]]:
    from generator.read.facts import Facts
    from generator.read.inputs import read_inputs
    from generator.recover.assemble import recover

    facts = read_inputs(folders, workers, warnings)
    if not isinstance(facts, Facts):
        return facts, {"saved graph": 1}
    graph = recover(facts, warnings)
    if not graph.files:
        raise UserError("none of the maps could be used. Supply Doxygen's html folder, or its maps as it wrote them.")
    kinds = {"map": "map", "svg": "SVG picture", "dot": ".dot file"}
    read = Counter(kinds[picture.kind] for picture in facts.pictures)
    read.update({"file page": sum(bool(record.origin) for record in facts.pages), "XML file": len(facts.xml)})
    return graph, dict(sorted((+read).items()))


@contextmanager
def site_session(
    graph: "IncludeGraph", settings: Settings, workers: Workers, progress: "Progress"
) -> Iterator["Session"]:
    from generator.site.context import Plan
    from generator.site.output import exclusive_work_folder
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
    from generator.site.cache import fingerprint

    return fingerprint(f"{output}/{name}" for name in (MANIFEST, *written))


def _refuse_overlap(sources: Sequence[Path], output: Path) -> None:
    if output.exists() and not output.is_dir():
        raise UserError(f"{output} is a file. Give a folder to write the site to.")
    for source in sources:
        if overlap(source, output):
            raise UserError(
                f"the output folder {output} and the input {source} overlap, and includemap never writes over "
                "its input. Choose another folder with -o."
            )
