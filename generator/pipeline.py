"""The stages, joined: read, recover, analyse, make each page's value, and render those that changed."""

from collections import Counter
from collections.abc import Mapping

from generator.analyse.indexed import IndexedGraph
from generator.build.cache import files_below, fingerprint
from generator.build.incremental import Build, building
from generator.draw.file_pictures import FilePictures
from generator.inputs import Input
from generator.last_build import Report
from generator.loading import Loaded, load_graph, load_older
from generator.problems import Progress, Warnings
from generator.settings import Settings
from generator.site.contents import Contents
from generator.site.render.renderer import Renderer
from generator.site.render.templates import Templates


def build(found: Input, settings: Settings, jobs: int | None, warnings: Warnings, progress: Progress) -> Report:
    old = IndexedGraph(load_older(found, settings, jobs, warnings, progress).graph) if settings.since else None
    return publish(load_graph(found, settings, jobs, warnings, progress), settings, jobs, warnings, progress, old)


def publish(
    loaded: Loaded,
    settings: Settings,
    jobs: int | None,
    warnings: Warnings,
    progress: Progress,
    old: IndexedGraph | None = None,
) -> Report:
    with building(settings.output, jobs, progress) as turn:
        return write_site(turn, IndexedGraph(loaded.graph), loaded.read, settings, warnings, old)


def write_site(
    turn: Build,
    indexed: IndexedGraph,
    read: dict[str, int],
    settings: Settings,
    warnings: Warnings,
    old: IndexedGraph | None = None,
    drawn: FilePictures | None = None,
    doxygen_directories: Mapping[str, str] | None = None,
) -> Report:
    """`drawn` lets `patch`, which needs the files' pictures too, have them drawn only once."""
    contents, graph = Contents(indexed, old, settings, warnings, drawn, doxygen_directories), indexed.graph
    render = Renderer(Templates(settings.templates), contents.surroundings)
    templates = fingerprint(files_below([settings.templates] if settings.templates else []))
    written = turn.write(contents.tasks, render, render_reads=(templates, contents.surroundings))
    return Report(
        read=read,
        files=len(indexed.project),
        externals=len(indexed.externals),
        evidence=dict(Counter(include.evidence for include in graph.includes)),
        not_followed=len(graph.not_followed),
        omits_undocumented=graph.omits_undocumented,
        stamps=written.stamps,
        rendered=written.rendered,
        rewritten=written.rewritten,
    )
