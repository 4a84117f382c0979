"""`patch`, joined: build the site under includemap/, record the pages, then patch them one by one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from generator.analyse.indexed import IndexedGraph
from generator.build.incremental import building
from generator.build.output import exclusive_work_folder, remove_files, replace_file
from generator.formats.graph_json import to_json
from generator.formats.patch_record import PRUNED_GRAPH, RECORD, SITE_FOLDER, is_pruned, record_json, recorded_pages
from generator.formats.written_files import MANIFEST, owned_files
from generator.last_build import Report
from generator.loading import load_graph
from generator.patch.blocks import Blocks
from generator.patch.captions import captions
from generator.patch.copying import copy_site, finish_copy
from generator.patch.pages import Patch, patch_page, restore_page
from generator.patch.pruning import prune as prune_files
from generator.pipeline import write_site
from generator.problems import Progress, Unreadable, UserError, Warnings, some_of
from generator.read.folders import Folder, list_folders
from generator.read.html_site import HtmlSite, find_site
from generator.settings import Settings
from generator.site.addresses import Addresses
from generator.site.render.renderer import Renderer
from generator.site.render.templates import Templates
from generator.site.values import Surroundings

_OLDEST_DOXYGEN = (1, 8)


class Target(NamedTuple):
    """The Doxygen site to work on, and all the folders that the user's path holds."""

    site: HtmlSite
    folders: list[Folder]

    @property
    def root(self) -> Path:
        return Path(self.site.folder.root)


class Outcome(NamedTuple):
    pages: int
    replaced: int
    added: int
    pruned_files: int
    pruned_bytes: int


@contextmanager
def target_in(given: Path, copy: Path | None, warnings: Warnings) -> Iterator[Target]:
    target = _find_target(given, [] if copy else warnings)
    if copy is None:
        yield target
        return
    copy_site(given, copy, target.root.relative_to(given))
    yield _find_target(copy, warnings)
    finish_copy(copy)


def _find_target(given: Path, warnings: Warnings) -> Target:
    folders = list_folders([given], warnings) if given.is_dir() else []
    sites = [site for folder in folders if (site := find_site(folder))]
    if not sites:
        raise UserError(f"{given} holds no Doxygen pages for files. Give the folder with Doxygen's index.html.")
    if len(sites) > 1:
        raise UserError(f"{given} holds several sites: {some_of([site.folder.root for site in sites])}. Give one.")
    target = Target(sites[0], folders)
    if (version := target.site.version) and version < _OLDEST_DOXYGEN:
        raise UserError(
            f"{target.root} was made by Doxygen {version[0]}.{version[1]}, and only the pages of 1.8 and later can "
            "be patched. `includemap build` reads it."
        )
    if not target.root.resolve().is_relative_to(given.resolve()) or (target.root / SITE_FOLDER).is_symlink():
        raise UserError(
            f"{target.root / SITE_FOLDER} is or lies behind a symbolic link, which patch never writes through."
        )
    return target


def patch(
    target: Target, settings: Settings, prune: bool, jobs: int | None, warnings: Warnings, progress: Progress
) -> tuple[Report, Outcome]:
    root = target.root
    site_url = settings.site_url and f"{settings.site_url}{SITE_FOLDER}/"
    settings = replace(settings, output=root / SITE_FOLDER, doxygen_url="../", site_url=site_url)
    progress("Reading", 0, 1)
    loaded = load_graph(target.folders, settings, jobs, warnings)
    indexed = IndexedGraph(loaded.graph)
    with building(settings.output, jobs, progress) as turn:
        report = write_site(turn, indexed, loaded.read, settings, warnings)
        documented = {record.page for record in target.site.records if record.page}
        files = [file for file in loaded.graph.project_files if file.doxygen_page in documented]
        pages = {file.doxygen_page or "" for file in files}
        # Pages of deleted or excluded files would link to pages that the site no longer has.
        _restore(root, recorded_pages(str(root)) - pages, turn.scratch, warnings)
        replace_file(settings.output / RECORD, record_json(pages).encode(), turn.scratch)
        if prune:
            replace_file(settings.output / PRUNED_GRAPH, to_json(loaded.unfiltered).encode(), turn.scratch)
        elif (settings.output / PRUNED_GRAPH).exists() and not is_pruned(target.site.page_paths):
            (settings.output / PRUNED_GRAPH).unlink()
        linked = (file for file in files if not indexed.is_isolated(indexed.number[file.id]))
        blocks = Blocks(indexed, Addresses(indexed, (), settings), turn.memo)
        render = Renderer(Templates(settings.templates), Surroundings())
        work = partial(patch_page, Patch(root, captions(root, linked), prune, blocks, render, turn.scratch))
        results = turn.map("Patching", work, files)
    warnings += sorted(result.warning for result in results if result.warning)
    replaced = [image for result in results for image in result.replaced]
    freed = prune_files(target.site.folder, replaced) if prune else (0, 0)
    changed = sum(bool(result.replaced or result.added) for result in results)
    return report, Outcome(changed, len(replaced), sum(result.added for result in results), *freed)


def undo(target: Target, warnings: Warnings) -> int:
    """Returns how many pages were restored."""
    root, output = target.root, target.root / SITE_FOLDER
    if is_pruned(target.site.page_paths):
        raise UserError(f"{root} was pruned, so its old pictures are gone. Run Doxygen again to get them back.")
    pages = recorded_pages(str(root)) | {listed.page for listed in target.site.records if listed.page}
    with exclusive_work_folder(output) as scratch:
        restored, all_done = _restore(root, pages, scratch, warnings)
        if all_done:  # a page that stays patched still needs the site
            remove_files(output, owned_files(output))
            remove_files(output, [PRUNED_GRAPH, MANIFEST, RECORD])
    with suppress(OSError):
        os.rmdir(output)
    return restored


def _restore(root: Path, pages: set[str], scratch: Path, warnings: Warnings) -> tuple[int, bool]:
    """How many pages were restored, and whether none is left patched."""
    restored, all_done = 0, True
    for page in sorted(pages):
        try:
            marks = restore_page(root, page, scratch)
        except Unreadable as error:
            warnings.append(f"{root / page}: left as it is, because {error}")
            all_done = False
            continue
        restored += bool(marks)
        if any(mark.pruned for mark in marks):
            warnings.append(f"{root / page}: its file is gone or excluded, and its old picture was pruned")
    return restored, all_done
