"""`graph`: one file's picture, for other tools."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from generator.cli import console, options

if TYPE_CHECKING:
    from generator.analyse.network import Side
    from generator.settings import Settings

_FORMATS = {".dot": "dot", ".gv": "dot", ".svg": "svg", ".png": "png", ".mmd": "mermaid"}


@click.command()
@click.argument("file")
@options.inputs
@click.option("--included-by", is_flag=True, help="Show what includes FILE.")
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help="Go at most N includes away.")
@click.option("--full", is_flag=True, help="Fold nothing; keep external headers and implied includes.")
@click.option("-T", "kind", type=click.Choice(["dot", "svg", "png", "mermaid"]), help="[default: by PATH, else dot]")
@click.option("-o", "--output", type=options.PATH, help="[default: standard output]")
@options.config
def graph(
    file: str,
    inputs: tuple[Path, ...],
    included_by: bool,
    depth: int | None,
    full: bool,
    kind: str | None,
    output: Path | None,
    config: Path | None,
) -> None:
    """Export a file's picture. FILE is an id, a path, or a unique end of a path."""
    from generator.graph.lookup import find_file

    kind = kind or _FORMATS.get((output and output.suffix.lower()) or ".dot")
    if kind is None:
        raise click.UsageError(f"{output} does not end in {', '.join(_FORMATS)}; choose a format with -T.")
    if kind == "png" and output is None and sys.stdout.isatty():
        raise click.UsageError("a PNG needs -o PATH, or a pipe.")
    with console.reporting() as warnings:
        settings = options.settings_from(config, inputs)
        network = options.network_from(settings, warnings)
        node = network.number[find_file(network.graph, file).id]
        data = _export(network.up if included_by else network.down, node, depth, full, kind, settings)
        if output:
            output.write_bytes(data)
        else:
            click.echo(data, nl=False)


def _export(side: "Side", node: int, depth: int | None, full: bool, kind: str, settings: "Settings") -> bytes:
    from generator.draw import exports
    from generator.draw.file_views import file_views, full_view
    from generator.draw.fit import Drawing, fit
    from generator.draw.layout import Layouts
    from generator.draw.svg import Target, to_svg
    from generator.site.addresses import Addresses
    from generator.site.figures import PAGE_FRAME, tooltip
    from generator.site.theme import styles

    pages = Addresses(side.network, (), settings).pages

    def target(other: int) -> Target:
        return Target((settings.site_url or "") + pages[other], tooltip(side.network.files[other]))

    drawing = None if full else fit(file_views(side, node, depth), PAGE_FRAME, Layouts())
    view = drawing.view if drawing else full_view(side, node, depth)
    sideways = bool(drawing and drawing.layout.sideways)
    if kind == "svg":
        drawing = drawing or Drawing(view, Layouts().of(view, sideways))
        return to_svg(drawing, target, target(node).href or "", ' target="_top"', styles("graph", "export")).encode()
    if kind == "mermaid":
        return exports.to_mermaid(view, sideways).encode()
    dot = exports.to_dot(view, target, sideways)
    return exports.to_png(dot) if kind == "png" else dot.encode()
