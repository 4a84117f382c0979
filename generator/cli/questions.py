"""`why` and `hotspots`."""

import sys
from pathlib import Path

import click

from generator.cli import console, options


@click.command()
@click.argument("start", metavar="FROM")
@click.argument("goal", metavar="TO")
@options.inputs
@click.option("--all", "every_route", is_flag=True, help="One chain for each direct include that leads there.")
@options.as_json
@options.config
def why(start: str, goal: str, inputs: tuple[Path, ...], every_route: bool, as_json: bool, config: Path | None) -> None:
    """Show why FROM includes TO, which may be external."""
    from generator.analyse import chains
    from generator.cli.why_report import why_json, why_text
    from generator.graph.lookup import find_file

    with console.reporting() as warnings:
        network = options.network_from(options.settings_from(config, inputs), warnings)
        ends = (
            network.number[find_file(network.graph, start).id],
            network.number[find_file(network.graph, goal).id],
        )
    answer = chains.why(network, *ends)
    if as_json:
        options.print_json(why_json(network, answer, every_route))
    else:
        click.echo("\n".join(why_text(network, answer, *ends, every_route)))
    sys.exit(0 if answer.by_direct_include or answer.certain else 1)


@click.command()
@options.inputs
@click.option("--top", type=click.IntRange(min=1), default=10, show_default=True, help="Rows of each text table.")
@options.as_json
@options.config
def hotspots(inputs: tuple[Path, ...], top: int, as_json: bool, config: Path | None) -> None:
    """Rank files by reach, and includes by their cut."""
    from generator.cli.hotspot_report import hotspots_json, hotspots_text

    with console.reporting() as warnings:
        network = options.network_from(options.settings_from(config, inputs), warnings)
    if as_json:
        options.print_json(hotspots_json(network))
    else:
        click.echo("\n".join(hotspots_text(network, top)))
