"""`build`: writes the site."""

import sys
from pathlib import Path

import click

from generator.cli import console, options
from generator.cli.console import progress_bar
from generator.pipeline import Pipeline
from generator.reports.build import summary, warn_of_size


@click.command(epilog="Example: includemap build . -o site")
@options.input_arguments
@options.inputs
@click.option("-o", "--output", type=options.PATH, metavar="DIR", help="Where to write the site.  [default: site]")
@click.option("--title", help="The site's title.")
@click.option("--site-url", metavar="URL", help="Where the site will be published.")
@click.option("--doxygen-url", metavar="URL", help="Where Doxygen's pages are: a URL, or a path from the site.")
@click.option(
    "--since",
    metavar="OLD",
    help="Add a page of the changes since this older INPUT, or git revision.",
)
@options.jobs
@options.strict
@options.configured
@options.quiet
@options.verbose
def build(
    *,
    arguments: tuple[Path, ...],
    inputs: tuple[Path, ...],
    jobs: int | None,
    strict: bool,
    configuration: options.Configuration,
    quiet: bool,
    verbose: bool,
    **flags: Path | str | None,
) -> None:
    """Write a static site, with a page and pictures for each file. INPUT is the same as -i INPUT."""
    with console.reporting(every_warning=strict or verbose) as warnings, progress_bar(quiet=quiet) as progress:
        settings = configuration.settings(arguments + inputs, **flags)
        report = Pipeline(settings, warnings, jobs, progress, console.show_warnings).build()
        warn_of_size(report, warnings)
    if not quiet:
        click.echo(
            "\n".join([*summary(report, warnings, verbose=verbose), f"Open      {settings.output / 'index.html'}"])
        )
    sys.exit(1 if strict and warnings else 0)
