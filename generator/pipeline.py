"""The stages, joined. Every command drives them through a `Pipeline`."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from generator.analysis.indexed import IndexedGraph
from generator.analysis.selection import select, suggest_exclude
from generator.files import files_below, overlap
from generator.inputs import Input, find_input, history_of, older_input, read_input, would_overwrite
from generator.model.graph import IncludeGraph, printable
from generator.output.cache import fingerprint
from generator.output.incremental import Build, Task, building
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
    """`unfiltered` is the graph before `exclude` and `strip_prefix`, and `older` the one that `since` names.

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
        return find_input(settings.input, settings.code, compared, self.warnings)

    def load(
        self,
        found: Input | None = None,
        needs_uses: bool = True,
        keeps_checkout: bool = False,
        audience: Audience = Audience.PUBLIC,
    ) -> Loaded:
        settings, warnings, jobs, progress = self.settings, self.warnings, self.jobs, self.progress
        progress("Reading", 0, 1)
        found = self.find() if found is None else found
        older = history = None
        if settings.since:
            with older_input(found, settings.input, settings.code, settings.since, warnings) as old:
                older = read_input(old, settings.code, False, audience, jobs, warnings, progress).graph
            older = select(older, settings.selection, warnings)
            history = history_of(found, settings.since)
        graph, read, checkout = read_input(found, settings.code, needs_uses, audience, jobs, warnings, progress)
        progress("Indexing", 0, 1)
        indexed = IndexedGraph(select(graph, settings.selection, warnings))
        if not isinstance(found, list):
            suggest_exclude(indexed, settings.exclude, warnings)
        return Loaded(indexed, graph, older, history, read, checkout if keeps_checkout else None)

    def build(self) -> Report:
        settings, found = self.settings, self.find()
        _refuse_overlap(found, settings)
        if not isinstance(found, list) or settings.since:  # what these lead to cannot be told without reading them
            return self.publish(self.load(found))
        # Taken before reading, so that a file that changes during this build is seen by the next.
        paths = [folder.path(name) for folder in found for name in folder.files]
        inputs, known = ascii(settings) + fingerprint(paths + files_below(settings.watched)), len(self.warnings)
        if not (report := last_report(settings.output, inputs, self.warnings)):
            report = self.publish(self.load(found))
            keep_report(settings.output, inputs, report, self.warnings[known:])
        return report

    def publish(self, loaded: Loaded) -> Report:
        with building(self.settings.output, self.jobs, self.progress) as turn:
            return self.write_site(turn, loaded, None, {})

    def write_site(
        self,
        turn: Build,
        loaded: Loaded,
        drawn: "FilePictures | None",
        doxygen_directories: Mapping[str, str],
        further: Sequence["Asset"] = (),
    ) -> Report:
        """`drawn` lets `patch`, which needs the files' pictures too, have them drawn only once."""
        # Late, because loading these takes longer than most questions do.
        from generator.draw.file_views import FilePictures
        from generator.site.contents import Contents, Older
        from generator.site.render import Renderer
        from generator.site.size import PAGES_LIMIT, foreseen_size, too_large

        settings, indexed, graph = self.settings, loaded.indexed, loaded.indexed.graph
        renamed = loaded.history.renamed if loaded.history else {}
        older = Older(loaded.older, *_names_of_versions(settings, loaded.history), renamed) if loaded.older else None
        self.progress("Planning pages", 0, 1)
        drawn = drawn or FilePictures(turn.memo)
        contents = Contents(indexed, older, settings.site, drawn, doxygen_directories, self.warnings)
        render = Renderer(settings.templates, contents.shared_variables)
        if (size := foreseen_size(contents.file_tasks, render)) > PAGES_LIMIT:
            self.warnings.append(too_large(indexed, size))
            if self.warn_now:
                self.warn_now(self.warnings[-1:])
        templates = fingerprint(files_below([settings.templates] if settings.templates else []))
        tasks = [*contents.tasks, *(Task(asset.path, type(asset), asset) for asset in further)]
        written = turn.write(tasks, contents.inputs, render, (templates, contents.shared_variables))
        evidence = dict(Counter[str](include.evidence for include in graph.includes))
        counts = len(indexed.project), len(indexed.externals), evidence, len(graph.not_followed)
        return Report(dict(loaded.read), *counts, graph.omits_undocumented, *written)


def _refuse_overlap(found: Input, settings: Settings) -> None:
    output = settings.output
    if output.exists() and not output.is_dir():
        raise UserError(f"{output} is a file. Give a folder to write the site to.")
    authored = (path for path in settings.authored if overlap(path, output))
    for source in (*would_overwrite(found, settings.input, output), *authored):
        raise UserError(
            f"the output folder {output} and the input {source} overlap, and includemap never writes over "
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
    """Without the folders above the working one, which are no business of a published site."""

    def name(path: Path) -> str:
        if (path := Path(os.path.abspath(path))) == Path.cwd():
            return "the working folder"
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else Path(*path.parts[1:][-2:])
        return shown.as_posix() + " (this site's previous build)" * path.is_relative_to(os.path.abspath(output))

    return printable(", ".join(map(name, given)))
