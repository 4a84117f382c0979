"""What a directory uses, or what uses it: the other directories, and the includes behind each."""

from collections import Counter

from generator.analyse.architecture import Architecture
from generator.analyse.indexed import Edge, Traversal
from generator.site.addresses import Addresses
from generator.site.pages.rows import edge_row
from generator.site.values import Group, Link, Part, Rows

# Past this, subdirectories list their own includes, or a deep tree would repeat them all at every level.
_MOST_REPEATED = 60
_MOST_DIRECTORIES = 300
_FIRST_BYTES = 50_000


class OtherDirectory(Part, frozen=True):
    """`below` leads to the subdirectories that list some of its includes."""

    link: Link
    total: int
    anchor: str
    below: list[Link]


class Neighbours(Part, frozen=True):
    anchor: str
    total: int
    directories: list[OtherDirectory]
    left_out: int
    includes: Rows


def neighbours(architecture: Architecture, addresses: Addresses, path: str, traversal: Traversal) -> Neighbours:
    name, title = ("uses", f"What {path}/ uses") if traversal.forwards else ("used-by", f"What uses {path}/")
    found = architecture.neighbours(path, traversal)
    total = sum(len(neighbour.includes) for neighbour in found)

    def lister(edge: Edge) -> str:
        """The directory whose page lists this include."""
        includer, included = edge
        own_end = architecture.directory_of(includer if traversal.forwards else included)
        return own_end if own_end and total > _MOST_REPEATED else path

    directories, groups = [], []
    for number, neighbour in enumerate(found, start=1):
        link = Link("(directory unknown)", None)
        if neighbour.path is not None:
            link = Link(f"{neighbour.path or '.'}/", addresses.directories[neighbour.path])
        below = [
            Link(f"{count:,} in {other.removeprefix(path + '/')}/", f"{addresses.directories[other]}#im-{name}")
            for other, count in Counter(map(lister, neighbour.includes)).most_common()
            if other != path
        ]
        directories.append(OtherDirectory(link, len(neighbour.includes), f"im-{name}-{number}", below))
        if rows := [
            edge_row(traversal.indexed, addresses, edge) for edge in neighbour.includes if lister(edge) == path
        ]:
            groups.append(Group(rows, link, directories[-1].anchor))
    includes = Rows(name, title, groups, style="edges", first_bytes=_FIRST_BYTES)
    shown = directories[:_MOST_DIRECTORIES]
    return Neighbours(f"im-{name}", total, shown, len(directories) - len(shown), includes)
