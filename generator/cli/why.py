"""`why`: the chain by which one file includes another."""

import sys
from pathlib import Path

import click

from generator.analyse import chains
from generator.cli import console, options
from generator.cli.loading import load_indexed
from generator.graph.lookup import find_file
from generator.reports.why import why_json, why_text


@click.command(epilog="Example: includemap why Oven.cpp vector -i path/to/html")
@click.argument("start", metavar="FROM")
@click.argument("goal", metavar="TO")
@options.inputs
@click.option("--all", "every_route", is_flag=True, help="One chain for each direct include that leads there.")
@options.as_json
@options.configured
def why(
    start: str,
    goal: str,
    inputs: tuple[Path, ...],
    every_route: bool,
    as_json: bool,
    configuration: options.Configuration,
) -> None:
    """Show why FROM includes TO, which may be external."""

    with console.reporting() as warnings:
        indexed = load_indexed(configuration.settings(inputs), warnings)
        ends = (
            indexed.number[find_file(indexed.graph, start).id],
            indexed.number[find_file(indexed.graph, goal).id],
        )
    answer = chains.why(indexed, *ends)
    if as_json:
        console.print_json(why_json(indexed, answer, every_route))
    else:
        click.echo("\n".join(why_text(indexed, answer, *ends, every_route)))
    sys.exit(0 if answer.by_direct_include or answer.certain else 1)
