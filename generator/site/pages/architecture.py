"""How a directory's parts depend on each other: a picture, a matrix, and the includes behind each cell."""

from generator.analyse.directories import OWN_FILES, Directory, layered_parts
from generator.analyse.indexed import IndexedGraph
from generator.draw.overview_views import directory_views, part_label
from generator.draw.svg import Target
from generator.problems import plural
from generator.site.addresses import Addresses
from generator.site.pages.pictures import Pictures
from generator.site.values import Link, Picture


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
