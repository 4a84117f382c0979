"""`patch`, joined: draw, build the site under includemap/, record the pages, then patch them one by one."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from generator.analyse.architecture import Architecture
from generator.analyse.indexed import IndexedGraph
from generator.build.incremental import building
from generator.build.output import replace_file
from generator.formats.graph_json import to_json
from generator.formats.patch_record import PRUNED_GRAPH, RECORD, SITE_FOLDER, is_pruned, record_json, recorded_pages
from generator.graph.model import IncludeGraph
from generator.last_build import Report
from generator.loading import load_graph
from generator.patch.blocks import FileBlocks
from generator.patch.directories import find_directories
from generator.patch.directory_blocks import DirectoryBlocks
from generator.patch.drawn import Drawn
from generator.patch.pages import Job, Patcher
from generator.patch.pruning import Freed
from generator.patch.pruning import prune as prune_files
from generator.patch.survey import survey
from generator.patch.target import DoxygenSite, front_pages
from generator.patch.undo import restore
from generator.pipeline import write_site
from generator.problems import Progress, Warnings
from generator.settings import Settings
from generator.site.addresses import Addresses
from generator.site.assets import asset_version
from generator.site.render.renderer import Renderer
from generator.site.render.templates import Templates
from generator.site.values import Surroundings


class Outcome(NamedTuple):
    site: Report
    pages: int
    replaced: int
    added: int
    hidden: int
    freed: Freed | None


def patch(
    target: DoxygenSite, settings: Settings, prune: bool, jobs: int | None, warnings: Warnings, progress: Progress
) -> Outcome:
    site_url = settings.site_url and f"{settings.site_url}{SITE_FOLDER}/"
    settings = replace(settings, output=target.root / SITE_FOLDER, doxygen_url="../", site_url=site_url)
    progress("Reading", 0, 1)
    loaded = load_graph(target.folders, settings, jobs, warnings)
    indexed, seen = IndexedGraph(loaded.graph), survey(target, loaded.unfiltered)
    directories, documented = find_directories(target.site.folder, loaded.graph), target.file_pages
    due = [Job(page, file) for file in loaded.graph.project_files if (page := file.doxygen_page) in documented]
    due += map(Job, directories.drawn)
    due += [Job(name, is_front=True) for name in front_pages(target)]
    pages_of = {path: page for page, path in directories.paths.items()}
    architecture = Architecture(indexed)
    addresses = Addresses(indexed, architecture.tree, settings)
    with building(settings.output, jobs, progress) as turn:
        drawn = Drawn(indexed, seen.frame, turn)
        report = write_site(turn, indexed, loaded.read, settings, warnings, None, drawn, pages_of)
        _record(target, {job.page for job in due}, turn.scratch, warnings)
        _keep_graph(target, loaded.unfiltered if prune else None, turn.scratch)
        patcher = Patcher(
            target.root,
            seen,
            FileBlocks(indexed, addresses, drawn, seen.frame),
            DirectoryBlocks(architecture, addresses, directories, seen.frame, drawn.graphviz),
            Renderer(Templates(settings.templates), Surroundings()),
            asset_version(settings.extra_css),
            prune,
            turn.scratch,
        )
        results = turn.map("Patching", patcher.patch, due)
    warnings += sorted(result.warning for result in results if result.warning)
    replaced = [image for result in results for image in result.replaced]
    return Outcome(
        report,
        pages=sum(bool(result.replaced or result.added) for result in results),
        replaced=len(replaced),
        added=sum(result.added for result in results),
        hidden=len(seen.hidden),
        freed=prune_files(target.site.folder, replaced) if prune else None,
    )


def _record(target: DoxygenSite, pages: set[str], scratch: Path, warnings: Warnings) -> None:
    """The pages that drop out are restored, or they would link to pages that the site no longer has."""
    restore(target.root, recorded_pages(str(target.root)) - pages, scratch, warnings)
    replace_file(target.root / SITE_FOLDER / RECORD, record_json(pages).encode(), scratch)


def _keep_graph(target: DoxygenSite, to_be_pruned: IncludeGraph | None, scratch: Path) -> None:
    """A saved graph stands in for the pruned pictures, until Doxygen draws them again."""
    path = target.root / SITE_FOLDER / PRUNED_GRAPH
    if to_be_pruned:
        replace_file(path, to_json(to_be_pruned).encode(), scratch)
    elif path.exists() and not is_pruned(target.site.page_paths):
        path.unlink()
