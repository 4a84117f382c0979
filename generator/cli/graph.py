"""`graph`: a picture, for other tools."""

import sys
from pathlib import Path

import click

from generator.analyse.indexed import Traversal
from generator.cli import console, options
from generator.draw import exports
from generator.draw.dot import to_dot
from generator.draw.file_views import file_views, full_view
from generator.draw.fit import PAGE_FRAME, Drawing, fit
from generator.draw.layout import layout_of
from generator.draw.svg import Target, to_svg
from generator.graph.lookup import find_file
from generator.loading import load_indexed
from generator.settings import Settings
from generator.site.addresses import Addresses
from generator.site.assets import styles

_FORMATS = {".dot": "dot", ".gv": "dot", ".svg": "svg", ".png": "png", ".mmd": "mermaid"}


@click.command(epilog="Example: includemap graph Oven.h -i path/to/html -o oven.svg")
@click.argument("file")
@options.inputs
@click.option("--included-by", is_flag=True, help="Show what includes FILE.")
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help="Go at most N includes away.")
@click.option("--full", is_flag=True, help="Fold nothing; keep external headers and implied includes.")
@click.option("-T", "kind", type=click.Choice(["dot", "svg", "png", "mermaid"]), help="[default: by PATH, else dot]")
@click.option("-o", "--output", type=options.PATH, help="[default: standard output]")
@options.configured
def graph(
    file: str,
    inputs: tuple[Path, ...],
    included_by: bool,
    depth: int | None,
    full: bool,
    kind: str | None,
    output: Path | None,
    configuration: options.Configuration,
) -> None:
    """Export a file's picture. FILE is an id, a path, or a unique end of a path."""

    kind = kind or _FORMATS.get((output and output.suffix.lower()) or ".dot")
    if kind is None:
        raise click.UsageError(f"{output} does not end in {', '.join(_FORMATS)}; choose a format with -T.")
    if kind == "png" and output is None and sys.stdout.isatty():
        raise click.UsageError("a PNG needs -o PATH, or a pipe.")
    with console.reporting() as warnings:
        settings = configuration.settings(inputs)
        indexed = load_indexed(settings, warnings)
        node = indexed.number[find_file(indexed.graph, file).id]
        data = _export(indexed.up if included_by else indexed.down, node, depth, full, kind, settings)
        if output:
            output.write_bytes(data)
        else:
            click.echo(data, nl=False)


def _export(traversal: Traversal, node: int, depth: int | None, full: bool, kind: str, settings: Settings) -> bytes:

    targets = Addresses(traversal.indexed, (), settings).targets

    def target(file_id: str) -> Target:
        return targets[file_id]._replace(href=f"{settings.site_url or ''}{targets[file_id].href}")

    drawing = None if full else fit(file_views(traversal, node, depth), PAGE_FRAME)
    view = drawing.view if drawing else full_view(traversal, node, depth)
    sideways = bool(drawing and drawing.layout.sideways)
    if kind == "svg":
        drawing = drawing or Drawing(view, layout_of(view, sideways))
        return to_svg(
            drawing,
            target,
            target(traversal.indexed.files[node].id).href or "",
            ' target="_top"',
            styles("graph", "export"),
        ).encode()
    if kind == "mermaid":
        return exports.to_mermaid(view, sideways).encode()
    dot = to_dot(view, target, sideways)
    return exports.to_png(dot) if kind == "png" else dot.encode()
