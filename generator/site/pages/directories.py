"""The directory tree, and a page for each directory."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from generator.analysis.architecture import Architecture
from generator.analysis.directories import Directory
from generator.analysis.indexed import Traversal
from generator.draw.level_views import directory_title
from generator.model.digraph import Edge
from generator.output.incremental import Task
from generator.site.addresses import ARCHITECTURE, DIRECTORIES, Addresses
from generator.site.pages.architecture import Host, LevelFigure, Matrix, architecture_page, level_figure, matrix
from generator.site.pages.common import Pictures, edge_row, file_table
from generator.site.pages.parts import Cards, cards_of, directory_link, directory_list
from generator.site.values import Group, Link, Page, Part, Rows

# Past this, subdirectories list their own includes, or a deep tree would repeat them all at every level.
_MOST_REPEATED = 60
_MOST_DIRECTORIES = 300
_FIRST_BYTES = 50_000

_LARGEST_TREE = 900
_DEEPEST_TREE = 16
_OPEN_UP_TO = 60


class OtherDirectory(Part, frozen=True):
    """A directory that this one uses, or is used by.

    `below` leads to the subdirectories that list some of its includes.
    """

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


class Branch(Part, frozen=True):
    link: Link
    files: int
    branches: list["Branch"]
    open: bool


class DirectoryPage(Page, frozen=True):
    template = "directory.html"
    name: str
    breadcrumb: list[Link]
    doxygen: Link
    file_count: int
    incomplete: int
    subdirectories: Rows
    files: Rows
    umbrellas: list[Link]
    figure: LevelFigure | None
    cards: Cards
    uses: Neighbours
    used_by: Neighbours
    matrix: Matrix | None


class DirectoriesPage(Page, frozen=True):
    template = "directories.html"
    branches: list[Branch]
    subdirectories: Rows
    directory_count: int
    files: Rows
    has_parts: bool
    unplaced: int


def architecture_tasks(architecture: Architecture, addresses: Addresses, pictures: Pictures) -> Iterator[Task]:
    if len(architecture.tree) > 1:
        yield Task(DIRECTORIES, partial(directories_page, architecture, addresses))
    if architecture.overview.dependencies:
        yield Task(ARCHITECTURE, partial(architecture_page, architecture, addresses, pictures))
    for path in filter(None, architecture.tree):
        yield Task(addresses.directories[path], partial(directory_page, architecture, addresses, pictures, path))


def directory_page(architecture: Architecture, addresses: Addresses, pictures: Pictures, path: str) -> DirectoryPage:
    indexed, directory, page = architecture.indexed, architecture.tree[path], addresses.directories[path]
    around = architecture.around(path)
    *above, own = addresses.breadcrumb(path)
    figure, has_matrix = None, architecture.has_linked_parts(path)
    if around.dependencies:
        name, title = page.removesuffix(".html"), directory_title(path)
        figure = level_figure(architecture, addresses, pictures, around, title, name, Host(page, has_matrix))
    inner = f"Includes between the parts of {path}/"
    return DirectoryPage(
        page=page,
        title=f"{path}/",
        name=own.text,
        breadcrumb=above,
        doxygen=Link("Doxygen page", addresses.doxygen_directories.get(path)),
        file_count=directory.file_count,
        incomplete=sum(not indexed.files[node].complete for node in directory.all_files()),
        subdirectories=directory_list(addresses, directory.children.values(), path),
        files=file_table(indexed, addresses, "files", directory.files, directories=False),
        umbrellas=[addresses.links[node] for node in architecture.umbrellas_of(path)],
        figure=figure,
        cards=cards_of(architecture, addresses, [around]),
        uses=neighbours(architecture, addresses, path, indexed.down),
        used_by=neighbours(architecture, addresses, path, indexed.up),
        matrix=matrix(architecture, addresses, around, inner, page) if has_matrix else None,
    )


def directories_page(architecture: Architecture, addresses: Addresses) -> DirectoriesPage:
    indexed, tree = architecture.indexed, architecture.tree

    def branches(parent: Directory, depth: int) -> list[Branch]:
        is_open = len(tree) <= _OPEN_UP_TO or len(parent.children) == 1
        return [
            Branch(directory_link(addresses, child, parent.path), child.file_count, branches(child, depth - 1), is_open)
            for child in (parent.children.values() if depth else ())
        ]

    root = tree[""]
    depth = _affordable_depth(root)
    return DirectoriesPage(
        page=DIRECTORIES,
        title="Directories",
        branches=branches(root, depth),
        subdirectories=directory_list(addresses, [] if depth else root.children.values(), ""),
        directory_count=len(tree) - 1,
        files=file_table(indexed, addresses, "files", root.files, directories=False),
        has_parts=any(part.is_our_grouping and not part.path for part in architecture.overview.parts),
        unplaced=len(indexed.project) - root.file_count,
    )


def _affordable_depth(root: Directory) -> int:
    """How deep the tree can be shown. Deeper directories are reached through their parents' pages."""
    level, count = [root], 0
    for depth in range(_DEEPEST_TREE):
        level = [child for directory in level for child in directory.children.values()]
        count += len(level)
        if count > _LARGEST_TREE:
            return depth
    return _DEEPEST_TREE
