"""The stages, joined. Every command drives them through a `Pipeline`."""

import gc
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from generator.analysis.indexed import IndexedGraph
from generator.analysis.selection import select, suggest_exclude
from generator.files import files_below, overlap
from generator.inputs import Input, InputRequest, ReadOptions, find_input
from generator.model.graph import IncludeGraph, printable
from generator.output.cache import fingerprint
from generator.output.incremental import SiteBuild, Task, building
from generator.output.last_build import Report, keep_report, last_report
from generator.problems import Progress, UserError, Warnings, no_progress
from generator.settings import Settings
from generator.source.assembly import Audience
from generator.source.git import History
from generator.source.reader import Checkout

if TYPE_CHECKING:
    from generator.draw.file_views import FilePictures
    from generator.site.values import Asset

_SHORT_COMMIT = 7


class Loaded(NamedTuple):
    """An input that has been read.

    `unfiltered` is the graph before `exclude` and `strip_prefix`, and `older` the one that `since` names.

    If that is a git revision, `history` leads from it to the working folder.
    """

    indexed: IndexedGraph
    unfiltered: IncludeGraph
    older: IncludeGraph | None
    history: History | None
    read: Counter[str]
    checkout: Checkout | None


class Pipeline(NamedTuple):
    settings: Settings
    warnings: Warnings
    jobs: int | None = None
    progress: Progress = no_progress
    # Shows warnings that should not wait for the end of a long run. They are among the `warnings` too.
    warn_now: Callable[[Warnings], None] | None = None

    def find(self) -> Input:
        settings = self.settings
        compared = [Path(settings.since)] if settings.since else []
        return find_input(InputRequest(settings.input, settings.code, compared), self.warnings)

    def load(
        self,
        found: Input | None = None,
        audience: Audience = Audience.PUBLIC,
        *,
        needs_uses: bool = True,
        keeps_checkout: bool = False,
    ) -> Loaded:
        """Reads the input, and the older version if `since` names one."""
        settings, warnings = self.settings, self.warnings
        self.progress("Reading", 0, 1)
        found = found or self.find()
        options = ReadOptions(
            needs_uses=needs_uses, audience=audience, jobs=self.jobs, warnings=warnings, progress=self.progress
        )
        older = history = None
        if settings.since:
            with tempfile.TemporaryDirectory(prefix="includemap-") as scratch:
                old_input = found.older(settings.since, scratch, warnings)
                older = old_input.read(options._replace(needs_uses=False)).graph
            older = select(older, settings.selection, warnings)
            history = found.history_since(settings.since)
        read = found.read(options)
        self.progress("Indexing", 0, 1)
        indexed = IndexedGraph(select(read.graph, settings.selection, warnings))
        if found.is_code:
            suggest_exclude(indexed, settings.exclude, warnings)
        checkout = read.checkout if keeps_checkout else None
        return Loaded(indexed, unfiltered=read.graph, older=older, history=history, read=read.counts, checkout=checkout)

    def build(self) -> Report:
        """Writes the site, unless nothing that it is made from has changed since the last build."""
        settings, found = self.settings, self.find()
        _refuse_overlap(found, settings)
        paths = found.all_files()
        if paths is None or settings.since:
            return self.publish(self.load(found))
        # Taken before reading, so that a file that changes during this build is seen by the next.
        inputs = ascii(settings) + fingerprint(paths + files_below(settings.watched))
        if report := last_report(settings.output, inputs, self.warnings):
            return report
        earlier_warnings = len(self.warnings)
        report = self.publish(self.load(found))
        keep_report(settings.output, inputs, report, self.warnings[earlier_warnings:])
        return report

    def publish(self, loaded: Loaded) -> Report:
        with building(self.settings.output, self.jobs, self.progress) as build:
            return self.write_site(build, loaded, None, {})

    def write_site(
        self,
        build: SiteBuild,
        loaded: Loaded,
        drawn: "FilePictures | None",
        doxygen_directories: Mapping[str, str],
        further: Sequence["Asset"] = (),
    ) -> Report:
        """Writes the site of a graph.

        `drawn` lets `patch`, which needs the files' pictures too, have them drawn only once.
        """
        # Late, because loading these takes longer than most questions do.
        from generator.draw.file_views import FilePictures
        from generator.site.contents import Contents, Older
        from generator.site.render import Renderer
        from generator.site.size import PAGES_LIMIT, foreseen_size, too_large

        settings, indexed, graph = self.settings, loaded.indexed, loaded.indexed.graph
        older = None
        if loaded.older:
            old_name, new_name = _names_of_versions(settings, loaded.history)
            older = Older(loaded.older, old_name, new_name, renamed=loaded.history.renamed if loaded.history else {})
        self.progress("Planning pages", 0, 1)
        if graph.is_scanned:
            gc.collect()  # or every worker would carry what reading the code left behind
        drawn = drawn or FilePictures(build.memo)
        contents = Contents(indexed, older, settings.site, drawn, doxygen_directories, self.warnings)
        render = Renderer(settings.templates, contents.shared_variables)
        size = foreseen_size(contents.file_tasks, render)
        if size > PAGES_LIMIT:
            self.warnings.append(too_large(indexed, size))
            if self.warn_now:
                self.warn_now(self.warnings[-1:])
        templates = fingerprint(files_below([settings.templates] if settings.templates else []))
        tasks = [*contents.tasks, *(Task(asset.path, type(asset), asset) for asset in further)]
        written = build.write(tasks, contents.inputs, render, (templates, contents.shared_variables))
        return Report(
            read=dict(loaded.read),
            files=len(indexed.project),
            externals=len(indexed.externals),
            evidence=dict(Counter[str](include.evidence for include in graph.includes)),
            not_followed=len(graph.not_followed),
            is_from_doxygen=graph.is_from_doxygen,
            omits_undocumented=graph.omits_undocumented,
            stamps=written.stamps,
            rendered=written.rendered,
            rewritten=written.rewritten,
        )


def _refuse_overlap(found: Input, settings: Settings) -> None:
    output = settings.output
    if output.exists() and not output.is_dir():
        raise UserError(f"{output} is a file. Give a folder to write the site to.")
    overlapping = found.overwritten_by(output) + [path for path in settings.authored if overlap(path, output)]
    if overlapping:
        raise UserError(
            f"the output folder {output} and the input {overlapping[0]} overlap, and includemap never writes over "
            "its input. Choose another folder with -o."
        )


def _names_of_versions(settings: Settings, history: History | None) -> tuple[str, str]:
    """What the Changes page calls the older version, and the newer."""
    since, newer = settings.since or "", _name_of(settings.input, settings.output)
    if not history:
        return _name_of([Path(since)], settings.output), newer
    old_commit = history.old_commit[:_SHORT_COMMIT]
    older = f"commit {old_commit}" if history.old_commit.startswith(since) else f"{printable(since)} ({old_commit})"
    if history.new_commit:
        edits = ", and uncommitted changes" if history.has_uncommitted_changes else ""
        newer += f" ({history.new_commit[:_SHORT_COMMIT]}{edits})"
    return older, newer


def _name_of(given: Sequence[Path], output: Path) -> str:
    """What a site calls some inputs: without the folders above the working one, which are nobody else's business."""
    return printable(", ".join(_name_of_path(Path(os.path.abspath(path)), output) for path in given))


def _name_of_path(path: Path, output: Path) -> str:
    if path == Path.cwd():
        return "the working folder"
    if path.is_relative_to(Path.cwd()):
        name = path.relative_to(Path.cwd()).as_posix()
    else:
        _root, *folders = path.parts
        name = Path(*folders[-2:]).as_posix()
    if path.is_relative_to(os.path.abspath(output)):
        name += " (this site's previous build)"
    return name
