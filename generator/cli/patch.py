"""`patch`: our pictures inside Doxygen's own pages."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from generator.cli import console, options
from generator.cli.console import progress_bar
from generator.doxygen.diagrams import MOST_RELATIONS, KeptBecause
from generator.patch import run
from generator.patch.run import Outcome
from generator.patch.target import target_in
from generator.patch.undo import undo as undo_patch
from generator.pipeline import Pipeline
from generator.problems import plural
from generator.reports.build import megabytes, summary

_CURES: dict[KeptBecause, str] = {
    "bitmap": "with only a bitmap (run Doxygen into an empty folder with DOT_CLEANUP = NO, or DOT_IMAGE_FORMAT = svg)",
    "built-in": "built in (set HAVE_DOT = YES and DOT_CLEANUP = NO)",
    "uml": "in UML (set UML_LOOK = NO)",
    "too large": f"with over {MOST_RELATIONS:,} arrows",
    "unreadable": "missing or damaged (run Doxygen into an empty folder)",
}


@click.command(epilog="Example: includemap patch path/to/html")
@click.argument("html_root", type=options.PATH, required=False)
@click.option("-o", "--output", "copy", type=options.PATH, metavar="COPY", help="Work on a copy, made here.")
@click.option("--undo", is_flag=True, help="Put Doxygen's pictures back, and remove includemap/.")
@click.option("--prune", is_flag=True, help="Also delete the replaced pictures and maps. Cannot be undone.")
@options.jobs
@options.strict
@options.configured
@options.quiet
@options.verbose
def patch(
    *,
    html_root: Path | None,
    copy: Path | None,
    undo: bool,
    prune: bool,
    jobs: int | None,
    strict: bool,
    configuration: options.Configuration,
    quiet: bool,
    verbose: bool,
) -> None:
    """Redraw the include, directory, class and call graphs inside Doxygen's own pages.

    HTML_ROOT is the folder with Doxygen's index.html, and defaults to what the other commands read. A site of ours is
    added there, under includemap/.
    """
    if undo and prune:
        raise click.UsageError("--undo and --prune exclude each other.")
    with console.reporting(every_warning=strict or verbose) as warnings, progress_bar(quiet=quiet) as progress:
        settings = configuration.settings()
        if not html_root and len(settings.input) > 1:
            raise click.UsageError("the setting `input` names several paths. Give the one to patch.")
        with target_in(html_root or settings.input[0], copy, warnings) as target:
            if undo:
                lines = [f"Restored  {plural(undo_patch(target, warnings), 'page')} in {target.root}"]
            else:
                outcome = run.patch(
                    target, Pipeline(settings, warnings, jobs, progress, console.show_warnings), prune=prune
                )
                lines = [*summary(outcome.site, warnings, verbose=verbose), *_patch_summary(outcome)]
                lines.append(f"Open      {target.root / 'includemap' / 'index.html'}")
    if not quiet:
        click.echo("\n".join(lines))
    sys.exit(1 if strict and warnings else 0)


def _patch_summary(outcome: Outcome) -> Iterator[str]:
    pictures = f"{plural(outcome.replaced, 'picture')} replaced, {outcome.added:,} added"
    yield f"Patched   {plural(outcome.pages, 'page')}: {pictures}"
    if outcome.hidden:
        yield f"Left out  {plural(outcome.hidden, 'picture')} that Doxygen was told to hide"
    if outcome.kept:
        causes = "; ".join(f"{outcome.kept[cause]:,} {cure}" for cause, cure in _CURES.items() if outcome.kept[cause])
        yield f"Kept      {plural(outcome.kept.total(), 'picture')} of Doxygen's: {causes}"
    if freed := outcome.freed:
        yield f"Pruned    {plural(freed.files, 'file')}, saving {megabytes(freed.size)}. This cannot be undone."
