"""`graph`: a picture, for other tools."""

import sys
from pathlib import Path

import click

from generator.cli import console, options
from generator.model.graph import Direction
from generator.reports.graph import Request, export

_FORMATS = {".dot": "dot", ".gv": "dot", ".svg": "svg", ".png": "png", ".mmd": "mermaid"}


_EXAMPLES = """\b
Examples: includemap graph Oven.h -o oven.svg
          includemap graph src/net/ -o net.png
          includemap graph --architecture -T mermaid"""


@click.command(epilog=_EXAMPLES)
@click.argument("name", metavar="[FILE | DIRECTORY]", required=False)
@options.inputs
@click.option(
    "--architecture", is_flag=True, help="Show how the project's directories or components depend on each other."
)
@click.option("--included-by", is_flag=True, help="Show what includes FILE.")
@click.option(
    "--depth", type=click.IntRange(min=1), metavar="N", help="Go at most N includes away, or N directories down."
)
@click.option("--full", is_flag=True, help="Fold nothing; keep external headers and implied includes.")
@click.option(
    "-T",
    "kind",
    type=click.Choice(["dot", "svg", "png", "mermaid"]),
    help="The format.  [default: by the ending of -o, else dot]",
)
@click.option("-o", "--output", type=options.PATH, help="The file to write.  [default: standard output]")
@options.configured
def graph(
    *,
    name: str | None,
    inputs: tuple[Path, ...],
    architecture: bool,
    included_by: bool,
    depth: int | None,
    full: bool,
    kind: str | None,
    output: Path | None,
    configuration: options.Configuration,
) -> None:
    """Export the picture of a file, a directory or the architecture.

    FILE or DIRECTORY is a path, or an end of one that no other has. A final slash tells a directory from a file.
    """
    if architecture == (name is not None):
        raise click.UsageError("give one of FILE, DIRECTORY and --architecture.")
    kind = kind or _FORMATS.get((output and output.suffix.lower()) or ".dot")
    if kind is None:
        raise click.UsageError(f"{output} does not end in {', '.join(_FORMATS)}; choose a format with -T.")
    if kind == "png" and output is None and sys.stdout.isatty():
        raise click.UsageError("a PNG needs -o PATH, or a pipe.")
    with console.reporting() as warnings:
        settings = configuration.settings(inputs)
        request = Request(name, Direction.INCLUDED_BY if included_by else Direction.INCLUDES, depth, full, kind)
        data = export(options.load(settings, warnings).indexed, request, settings.site, warnings)
        if output:
            output.write_bytes(data)
        else:
            click.echo(data, nl=False)
