"""How a directory's parts depend on each other: a picture, a matrix, and the includes behind each cell."""

from functools import partial
from typing import NamedTuple

from generator.analyse.directories import OWN_FILES, Directory, layered_parts
from generator.draw.fit import fit
from generator.draw.overview_views import directory_views, part_label
from generator.draw.svg import Target, Targets
from generator.problems import plural
from generator.site.addresses import link
from generator.site.context import Link, Site
from generator.site.figures import PAGE_FRAME, Figure, overview_figure
from generator.site.paging import Listing, RowGroup, further_page, paged, split

_LARGEST_MATRIX = 40
_FIRST_BYTES = 100_000


class MatrixCell(NamedTuple):
    """`shade` runs from 1 to 4. `mutual` marks the lighter direction of two parts that include each other."""

    includes: int
    href: str
    shade: int
    mutual: bool
    likely: bool


class Architecture(NamedTuple):
    figure: Figure
    parts: list[Link]
    cells: list[list[MatrixCell | None]]
    parts_left_out: int
    includes: Listing


def directory_figure(site: Site, page: str, directory: Directory) -> Figure:
    parts = layered_parts(directory)
    drawing = fit(directory_views(site.indexed, directory, parts), PAGE_FRAME, site.layouts)
    name = site.addresses.directories[directory.path].removesuffix(".html")
    return overview_figure(site, page, drawing, partial(_targets, site, directory, parts), name)


def _targets(site: Site, directory: Directory, parts: list[str], page: str) -> Targets:
    def target(index: int) -> Target:
        part = directory if parts[index] == OWN_FILES else directory.children[parts[index]]
        size = plural(directory.part_size(parts[index]), "file")
        return Target(_part_link(site, page, directory, parts[index]).href, f"{part.path}/\n{size}")

    return target


def _part_link(site: Site, page: str, directory: Directory, part: str) -> Link:
    pages = site.addresses.directories
    target = pages[directory.path] + "#im-files" if part == OWN_FILES else pages[directory.children[part].path]
    return Link(part_label(part), link(page, target))


def architecture(site: Site, page: str, directory: Directory) -> Architecture | None:
    if not directory.between:
        return None
    indexed, between = site.indexed, directory.between
    parts = layered_parts(directory)
    place = {part: index for index, part in enumerate(parts)}
    row = site.theme.row("edge_row")
    anchors = {pair: f"im-cell-{place[pair[0]]}-{place[pair[1]]}" for pair in between}
    groups = (
        RowGroup(
            [
                row(site.file_link(page, tail), site.file_link(page, head), (tail, head) in indexed.likely)
                for tail, head in between[pair]
            ],
            Link(f"{part_label(pair[0])} → {part_label(pair[1])}", None),
            anchors[pair],
        )
        for pair in sorted(between, key=lambda pair: (place[pair[0]], place[pair[1]]))
    )
    pages = split(groups, _FIRST_BYTES)
    found_on = {
        group.anchor: link(page, further_page(page, "includes", number)) if number > 1 else ""
        for number, on_page in enumerate(pages, start=1)
        for group in on_page
    }
    shown = directory.busiest(parts, _LARGEST_MATRIX)
    heaviest = max(map(len, between.values()))

    def cell(one: str, other: str) -> MatrixCell | None:
        if not (edges := between.get((one, other))):
            return None
        back = between.get((other, one), [])
        likely = indexed.likely.issuperset(edges)
        mutual = len(back) >= len(edges) and not likely and not indexed.likely.issuperset(back)
        anchor = anchors[one, other]
        shade = 1 + int(3 * (len(edges) / heaviest) ** 0.5)
        return MatrixCell(len(edges), f"{found_on[anchor]}#{anchor}", shade, mutual, likely)

    title = f"Includes between the parts of {directory.path or 'the project'}"
    return Architecture(
        figure=directory_figure(site, page, directory),
        parts=[_part_link(site, page, directory, part) for part in shown],
        cells=[[cell(one, other) for other in shown] for one in shown],
        parts_left_out=len(parts) - len(shown),
        includes=paged(site, page, "includes", title, pages, Listing(style="edges")),
    )
