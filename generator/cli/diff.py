"""`diff`: what changed between two versions."""

from pathlib import Path

import click

from generator.analyse.diff import changes
from generator.analyse.indexed import IndexedGraph
from generator.cli import console, options
from generator.cli.loading import progress_if_slow
from generator.inputs import find_input
from generator.loading import load_graph, load_older
from generator.reports.diff import diff_json, diff_markdown, diff_text


@click.command(epilog="Example: includemap diff old/html new/html --format markdown")
@click.argument("old", type=options.PATH)
@click.argument("new", type=options.PATH)
@click.option("--format", "kind", type=click.Choice(["text", "markdown", "json"]), default="text", show_default=True)
@options.configured
def diff(old: Path, new: Path, kind: str, configuration: options.Configuration) -> None:
    """Compare two versions. OLD and NEW are each an INPUT. OLD may also be a git revision."""
    with console.reporting() as warnings, progress_if_slow() as progress:
        settings = configuration.settings([new], since=old)
        newer = find_input(settings, warnings)
        before = load_older(newer, settings, None, warnings, progress)
        after = load_graph(newer, settings, None, warnings, progress, needs_uses=False)
    found = changes.diff(IndexedGraph(before.graph), IndexedGraph(after.graph))
    if kind == "json":
        console.print_json(diff_json(found))
    else:
        click.echo("\n".join(diff_markdown(found) if kind == "markdown" else diff_text(found)))
