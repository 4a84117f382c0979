"""How a directory's parts depend on each other: a picture, a matrix, and the includes behind each cell."""

from typing import NamedTuple

from generator.analyse.directories import OWN_FILES, Directory, layered_parts
from generator.analyse.indexed import IndexedGraph
from generator.draw.overview_views import directory_views, part_label
from generator.draw.svg import Target
from generator.problems import plural
from generator.site.addresses import Addresses
from generator.site.pages.pictures import Pictures
from generator.site.pages.rows import edge_row
from generator.site.values import Group, Link, Part, Picture, Rows

_LARGEST_MATRIX = 40
_FIRST_BYTES = 100_000


class MatrixCell(NamedTuple):
    """`shade` runs from 1 to 4. `mutual` marks the lighter direction of two parts that include each other."""

    includes: int
    anchor: str
    shade: int
    mutual: bool
    likely: bool


class Architecture(Part, frozen=True):
    figure: Picture
    parts: list[Link]
    cells: list[list[MatrixCell | None]]
    parts_left_out: int
    includes: Rows


def directory_picture(indexed: IndexedGraph, addresses: Addresses, pictures: Pictures, directory: Directory) -> Picture:
    def target(part: str) -> Target:
        path = directory.path if part == OWN_FILES else directory.children[part].path
        return Target(
            _part_link(addresses, directory, part).href, f"{path}/\n{plural(directory.part_size(part), 'file')}"
        )

    parts = layered_parts(directory)
    name = addresses.directories[directory.path].removesuffix(".html")
    return pictures.fitted(
        directory_views(indexed, directory, parts), name, {part_label(part): target(part) for part in parts}
    )


def _part_link(addresses: Addresses, directory: Directory, part: str) -> Link:
    pages = addresses.directories
    page = pages[directory.path] + "#im-files" if part == OWN_FILES else pages[directory.children[part].path]
    return Link(part_label(part), page)


def architecture(
    indexed: IndexedGraph, addresses: Addresses, pictures: Pictures, directory: Directory
) -> Architecture | None:
    if not (between := directory.between):
        return None
    parts = layered_parts(directory)
    place = {part: index for index, part in enumerate(parts)}
    anchors = {(one, other): f"im-cell-{place[one]}-{place[other]}" for one, other in between}
    groups = [
        Group(
            [edge_row(indexed, addresses, edge) for edge in between[one, other]],
            Link(f"{part_label(one)} → {part_label(other)}", None),
            anchors[one, other],
        )
        for one, other in sorted(between, key=lambda pair: [place[part] for part in pair])
    ]
    shown = directory.busiest(parts, _LARGEST_MATRIX)
    heaviest = max(map(len, between.values()))

    def cell(one: str, other: str) -> MatrixCell | None:
        if not (edges := between.get((one, other))):
            return None
        back = between.get((other, one), [])
        likely = indexed.likely.issuperset(edges)
        mutual = len(back) >= len(edges) and not likely and not indexed.likely.issuperset(back)
        return MatrixCell(len(edges), anchors[one, other], 1 + int(3 * (len(edges) / heaviest) ** 0.5), mutual, likely)

    title = f"Includes between the parts of {directory.path or 'the project'}"
    return Architecture(
        figure=directory_picture(indexed, addresses, pictures, directory),
        parts=[_part_link(addresses, directory, part) for part in shown],
        cells=[[cell(one, other) for other in shown] for one in shown],
        parts_left_out=len(parts) - len(shown),
        includes=Rows("includes", title, groups, style="edges", first_bytes=_FIRST_BYTES),
    )
