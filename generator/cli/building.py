"""`build`, `serve` and `patch`: the commands that write a site."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from generator.cli import console, options
from generator.problems import plural

if TYPE_CHECKING:
    from generator.patching import Outcome


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=options.PATH)
@click.option("-o", "--output", type=options.PATH, metavar="DIR", help="Where to write the site.  [default: site]")
@click.option("--title", help="The site's title.")
@click.option("--site-url", metavar="URL", help="Where the site will be published.")
@click.option("--doxygen-url", metavar="URL", help="Where Doxygen's pages are: a URL, or a path from the site.")
@options.jobs
@options.strict
@options.config
@options.quiet
@options.verbose
def build(
    inputs: tuple[Path, ...],
    jobs: int | None,
    strict: bool,
    config: Path | None,
    quiet: bool,
    verbose: bool,
    **flags: Path | str | None,
) -> None:
    """Build a static site. INPUT defaults to input/."""
    from generator import pipeline

    with console.reporting(strict or verbose) as warnings, console.progress_bar(quiet) as progress:
        settings = options.settings_from(config, inputs, **flags)
        report = pipeline.build(settings, jobs, warnings, progress)
        console.warn_of_size(report, warnings)
    if not quiet:
        click.echo(
            "\n".join([*console.summary(report, warnings, verbose), f"Open      {settings.output / 'index.html'}"])
        )
    sys.exit(1 if strict and warnings else 0)


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=options.PATH)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@options.jobs
@options.config
def serve(inputs: tuple[Path, ...], port: int, jobs: int | None, config: Path | None) -> None:
    """Preview the site on this machine, rebuilding on change."""
    from generator.cli.preview import preview

    with console.reporting():
        preview(config, inputs, port, jobs)


@click.command()
@click.argument("html_root", type=options.PATH)
@click.option("-o", "--output", "copy", type=options.PATH, metavar="COPY", help="Work on a copy, made here.")
@click.option("--undo", is_flag=True, help="Put Doxygen's pictures back, and remove includemap/.")
@click.option("--prune", is_flag=True, help="Also delete the replaced pictures and maps. Cannot be undone.")
@options.jobs
@options.strict
@options.config
@options.quiet
@options.verbose
def patch(
    html_root: Path,
    copy: Path | None,
    undo: bool,
    prune: bool,
    jobs: int | None,
    strict: bool,
    config: Path | None,
    quiet: bool,
    verbose: bool,
) -> None:
    """Replace the include pictures inside a Doxygen site."""
    from generator import patching

    if undo and prune:
        raise click.UsageError("--undo and --prune exclude each other.")
    with console.reporting(strict or verbose) as warnings, console.progress_bar(quiet) as progress:
        settings = options.settings_from(config)
        with patching.target_in(html_root, copy, warnings) as target:
            if undo:
                lines = [f"Restored  {plural(patching.undo(target, warnings), 'page')} in {target.root}"]
            else:
                report, outcome = patching.patch(target, settings, prune, jobs, warnings, progress)
                lines = [*console.summary(report, warnings, verbose), *_patch_summary(outcome, prune)]
                lines.append(f"Open      {target.root / 'includemap' / 'index.html'}")
    if not quiet:
        click.echo("\n".join(lines))
    sys.exit(1 if strict and warnings else 0)


def _patch_summary(outcome: "Outcome", prune: bool) -> Iterator[str]:
    pictures = f"{plural(outcome.replaced, 'picture')} replaced, {outcome.added:,} added"
    yield f"Patched   {plural(outcome.pages, 'page')}: {pictures}"
    if prune:
        saved = console.megabytes(outcome.pruned_bytes)
        yield f"Pruned    {plural(outcome.pruned_files, 'file')}, saving {saved}. This cannot be undone."
