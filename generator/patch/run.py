"""Draws, builds the site under includemap/, records the pages, then patches each in a single step."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from generator.analysis.architecture import Architecture
from generator.doxygen.diagrams import KeptBecause
from generator.doxygen.marks import (
    PRUNED_GRAPH,
    RECORD,
    SITE_FOLDER,
    Unpatched,
    is_pruned,
    record_json,
    recorded_pages,
    unpatch,
    wrap,
)
from generator.doxygen.pages import check_whole, embeds
from generator.files import read_bytes
from generator.inputs import InputRequest, SavedOutput
from generator.model.graph import Direction, File
from generator.model.graph_json import to_json
from generator.output.folder import replace_file
from generator.output.incremental import building
from generator.output.last_build import Report
from generator.patch.blocks import DirectoryBlocks, FileBlocks, LaidOutPictures
from generator.patch.diagrams import Diagrams
from generator.patch.editing import Splice, apply, at_top, image_of, old_picture, place_for, place_for_assets
from generator.patch.survey import Slot, Survey, directory_image, find_directories, survey
from generator.patch.target import DoxygenSite, lies_in
from generator.patch.undo import Freed, restore
from generator.patch.undo import prune as prune_files
from generator.pipeline import Pipeline
from generator.problems import Notice, Unreadable, Warnings
from generator.site.addresses import Addresses, root_of
from generator.site.assets import asset_version
from generator.site.render import Renderer
from generator.site.values import Page, SharedVariables

_HOME_LINK = f'<p class="includemap-home" lang="en"><a href="{SITE_FOLDER}/index.html">Include map</a></p>'.encode()


class PageToPatch(NamedTuple):
    """A page. Whatever else it is, it may have diagrams."""

    page: str
    file: File | None = None
    is_directory: bool = False
    is_front: bool = False


class Patched(NamedTuple):
    """What became of one page. `replaced` holds the old images' paths from the root."""

    replaced: tuple[str, ...] = ()
    added: int = 0
    is_edited: bool = False
    warning: Notice | None = None


class Patcher(NamedTuple):
    root: Path
    survey: Survey
    files: FileBlocks
    directories: DirectoryBlocks
    diagrams: Diagrams
    render: Renderer
    asset_version: str
    kinds: Collection[str]
    prune: bool
    scratch: Path

    def patch(self, job: PageToPatch) -> Patched:
        path = self.root / job.page
        try:
            if not lies_in(self.root, job.page):
                raise Unreadable("it is a symbolic link, or lies behind one")
            unpatched = unpatch(read_bytes(str(path)))
            page = unpatched.page
            if job.is_front:
                link = list(at_top(page, wrap(_HOME_LINK)))
                replace_file(path, apply(page, link), self.scratch)
                return Patched(is_edited=bool(link))
            check_whole(page)
            edits = [
                Splice(shown.start, shown.end, wrap(_ascii(self._markup(block)), mark), shown.source)
                for shown, block, mark in self.diagrams.of(job.page, unpatched, prune=self.prune)
            ]
            # What was pruned has no old picture to go back to.
            was_pruned = any(mark.pruned and not mark.diagram for mark in unpatched.marks)
            if job.file and ("include" in self.kinds or was_pruned):
                edits += self._file_edits(job.page, unpatched, job.file)
            if job.is_directory and ("directory" in self.kinds or was_pruned):
                edits += self._directory_edits(job.page, unpatched)
            replace_file(path, apply(page, self._with_assets(job.page, page, edits)), self.scratch)
        except Unreadable as error:
            return Patched(warning=Notice("page not patched", job.page, f"{path}: left as it is, because {error}"))
        except PermissionError as error:
            return Patched(warning=Notice("page not patched", job.page, f"{path}: left as it is: {error.strerror}"))
        replaced = tuple(edit.replaces for edit in edits if edit.replaces)
        return Patched(replaced, added=len(edits) - len(replaced), is_edited=bool(edits))

    def _file_edits(self, href: str, unpatched: Unpatched, file: File) -> Iterator[Splice]:
        found = list(embeds(unpatched.page, href, file.known_path))
        for direction in Direction:
            own = [embed for embed in found if embed.direction is direction]
            for embed in own:
                old = old_picture(self.root, href, unpatched, image_of(embed), prune=self.prune)
                block = self.files.of(file.id, direction, href, old.mark.linked)
                yield Splice(old.start, old.end, wrap(_ascii(self._markup(block)), old.mark), embed.source)
            if own or Slot(file.id, direction) in self.survey.hidden:
                continue
            block = self.files.of(file.id, direction, href)
            if block.figure:
                place = place_for(unpatched.page, direction, next(iter(found), None))
                section = self.survey.headings.around(self._markup(block), href, file.name, direction)
                yield Splice(place, place, wrap(_ascii(section)))

    def _directory_edits(self, href: str, unpatched: Unpatched) -> Iterator[Splice]:
        if image := directory_image(unpatched.page):
            old = old_picture(self.root, href, unpatched, image, prune=self.prune)
            block = self.directories.of(href, old.mark.linked)
            yield Splice(old.start, old.end, wrap(_ascii(self._markup(block)), old.mark), image.source)

    def _with_assets(self, href: str, page: bytes, edits: list[Splice]) -> list[Splice]:
        if not edits:
            return []
        css, js = (f"{root_of(href)}{SITE_FOLDER}/assets/picture.{end}?v={self.asset_version}" for end in ("css", "js"))
        tags = f'<link href="{css}" rel="stylesheet"/><script src="{js}" defer="defer"></script>'
        place = place_for_assets(page, min(edit.start for edit in edits))
        return [Splice(place, place, wrap(tags.encode())), *edits]

    def _markup(self, block: Page) -> str:
        return self.render(block)[block.page].decode()


def _ascii(markup: str) -> bytes:
    """Markup with character references, which keep it right whatever encoding the page declares."""
    return markup.encode("ascii", "xmlcharrefreplace")


class Outcome(NamedTuple):
    site: Report
    pages: int
    replaced: int
    added: int
    hidden: int
    kept: Counter[KeptBecause]
    freed: Freed | None


def patch(target: DoxygenSite, pipeline: Pipeline, *, prune: bool) -> Outcome:
    settings, warnings = pipeline.settings, pipeline.warnings
    site_url = settings.site_url and f"{settings.site_url}{SITE_FOLDER}/"
    settings = replace(settings, output=target.root / SITE_FOLDER, doxygen_url="../", site_url=site_url)
    pipeline = pipeline._replace(settings=settings)
    loaded = pipeline.load(SavedOutput(InputRequest([target.root], settings.code), target.folders))
    indexed, seen = loaded.indexed, survey(target, loaded.unfiltered)
    directories, documented = find_directories(target.site.folder, indexed.graph), target.file_pages
    due = [PageToPatch(page, file) for file in indexed.graph.project_files if (page := file.doxygen_page) in documented]
    due += [PageToPatch(name, is_directory=True) for name in directories.drawn]
    due += [PageToPatch(name, is_front=True) for name in target.front_pages]
    pages_of = {path: page for page, path in directories.paths.items()}
    architecture = Architecture(indexed)
    addresses = Addresses(indexed, architecture.tree, settings.site.links)
    with building(settings.output, pipeline.jobs, pipeline.progress) as build:
        drawn = LaidOutPictures(indexed, seen.frame, build)
        diagrams = Diagrams(target, settings.patch_graphs, seen.frame.width, build)
        due += map(PageToPatch, sorted(diagrams.on_page.keys() - {job.page for job in due}))
        report = pipeline.write_site(build, loaded, drawn, pages_of, diagrams.dot_files)
        _record(target, {job.page for job in due}, build.scratch, warnings)
        # A saved graph stands in for the pruned pictures, until Doxygen draws them again.
        saved_graph = target.root / SITE_FOLDER / PRUNED_GRAPH
        if prune:
            replace_file(saved_graph, to_json(loaded.unfiltered), build.scratch)
        elif saved_graph.exists() and not is_pruned(target.site.page_paths):
            saved_graph.unlink()
        patcher = Patcher(
            root=target.root,
            survey=seen,
            files=FileBlocks(indexed, addresses, drawn, seen.frame),
            directories=DirectoryBlocks(architecture, addresses, directories, seen.frame, drawn.graphviz),
            diagrams=diagrams,
            render=Renderer(settings.templates, SharedVariables()),
            asset_version=asset_version(settings.extra_css),
            kinds=settings.patch_graphs,
            prune=prune,
            scratch=build.scratch,
        )
        results = build.map("Patching", patcher.patch, due)
    warnings += sorted(result.warning for result in results if result.warning)
    replaced = [image for result in results for image in result.replaced]
    unpatched = (job.page for job, result in zip(due, results, strict=True) if result.warning)
    still_shown = {source for page in unpatched for source in diagrams.on_page.get(page, ())}
    return Outcome(
        report,
        pages=sum(result.is_edited for result in results),
        replaced=len(replaced),
        added=sum(result.added for result in results),
        hidden=len(seen.hidden) if "include" in settings.patch_graphs else 0,
        kept=diagrams.kept,
        freed=prune_files(target.site.folder, set(replaced) - still_shown) if prune else None,
    )


def _record(target: DoxygenSite, pages: set[str], scratch: Path, warnings: Warnings) -> None:
    """Records the pages that are patched.

    The pages that drop out are restored, or they would link to pages that the site no longer has.
    """
    restore(target.root, recorded_pages(str(target.root)) - pages, scratch, warnings)
    replace_file(target.root / SITE_FOLDER / RECORD, record_json(pages).encode(), scratch)
