"""`diff`: what changed between two versions."""

from pathlib import Path

import click

from generator.analyse.diff import changes
from generator.cli import console, options
from generator.cli.loading import load_indexed
from generator.reports.diff import diff_json, diff_markdown, diff_text


@click.command(epilog="Example: includemap diff old/html new/html --format markdown")
@click.argument("old", type=options.PATH)
@click.argument("new", type=options.PATH)
@click.option("--format", "kind", type=click.Choice(["text", "markdown", "json"]), default="text", show_default=True)
@options.configured
def diff(old: Path, new: Path, kind: str, configuration: options.Configuration) -> None:
    """Compare two versions. OLD and NEW are each an INPUT."""
    with console.reporting() as warnings:
        settings = configuration.settings([new], since=old)
        before, after = (load_indexed(side, warnings) for side in (settings.for_earlier(old), settings))
    found = changes.diff(before, after)
    if kind == "json":
        console.print_json(diff_json(found))
    else:
        click.echo("\n".join(diff_markdown(found) if kind == "markdown" else diff_text(found)))
