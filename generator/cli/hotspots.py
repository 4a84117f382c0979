"""`hotspots`: the files and includes that weigh most."""

from pathlib import Path

import click

from generator.cli import console, options
from generator.cli.loading import load_indexed
from generator.reports.hotspots import hotspots_json, hotspots_text


@click.command(epilog="Example: includemap hotspots -i path/to/html --top 20")
@options.inputs
@click.option("--top", type=click.IntRange(min=1), default=10, show_default=True, help="Rows of each text table.")
@options.as_json
@options.configured
def hotspots(inputs: tuple[Path, ...], top: int, as_json: bool, configuration: options.Configuration) -> None:
    """List the includes to try removing first; rank files by reach, and includes by their cut."""

    with console.reporting() as warnings:
        indexed = load_indexed(configuration.settings(inputs), warnings, needs_uses=True)
    if as_json:
        console.print_json(hotspots_json(indexed))
    else:
        click.echo("\n".join(hotspots_text(indexed, top)))
