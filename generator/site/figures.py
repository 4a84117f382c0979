"""Pictures as templates get them: inline SVG with its caption, legend and DOT file."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from markupsafe import Markup

from generator.draw.exports import to_dot
from generator.draw.fit import Drawing, Frame
from generator.draw.svg import Target, Targets, to_svg
from generator.graph.lookup import display_path
from generator.graph.model import Direction, File
from generator.site.addresses import folder_of, link
from generator.site.context import Site

# What is left of a 1,440 px window beside the page's margins and a scroll bar.
PAGE_FRAME = Frame(1340, 1400)


class Figure(NamedTuple):
    """`legend` names the kinds of arrow that need explaining."""

    svg: Markup
    notes: list[str]
    legend: list[str]
    dot: str | None = None


def tooltip(file: File) -> str:
    return f"{display_path(file)}\n{file.short_brief}" if file.brief else display_path(file)


def file_targets(site: Site, page: str) -> Targets:
    return partial(_target, site, folder_of(page))


@lru_cache(maxsize=20_000)
def _target(site: Site, folder: str, node: int) -> Target:
    addresses = site.addresses
    return Target(link(folder, addresses.pages[node]), tooltip(site.indexed.files[node]), addresses.keys[node])


def figure_of(drawing: Drawing, targets: Targets, fold_href: str = "", dot: str | None = None) -> Figure:
    legend = sorted({arrow.kind for arrow in drawing.view.arrows if arrow.kind})
    return Figure(Markup(to_svg(drawing, targets, fold_href)), drawing.view.notes, list(legend), dot)


def file_figure(site: Site, page: str, node: int, direction: Direction) -> Figure | None:
    """The file's own page also writes the picture's DOT file."""
    traversal, addresses = site.indexed.towards(direction), site.addresses
    if not traversal.next[node]:
        return None
    drawing = site.pictures.of(traversal, node, PAGE_FRAME)
    dot = addresses.dot(node, direction)
    if page == addresses.pages[node]:
        site.put(dot, to_dot(drawing.view, file_targets(site, dot), drawing.layout.sideways))
    lists = f"{link(page, addresses.pages[node])}#{direction.value}-list"
    return figure_of(drawing, file_targets(site, page), lists, link(page, dot))


def overview_figure(
    site: Site, page: str, drawing: Drawing, targets_from: Callable[[str], Targets], name: str
) -> Figure:
    dot = f"graphs/{name}.dot"
    site.put(dot, to_dot(drawing.view, targets_from(dot), drawing.layout.sideways))
    return figure_of(drawing, targets_from(page), dot=link(page, dot))
