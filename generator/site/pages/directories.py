"""The directory tree, and a page for each directory."""

from collections.abc import Iterator
from functools import partial

from generator.analyse.architecture import Architecture
from generator.analyse.directories import Directory
from generator.analyse.indexed import IndexedGraph
from generator.build.incremental import Task
from generator.draw.level_views import directory_title
from generator.site.addresses import DIRECTORIES, Addresses
from generator.site.pages.architecture import architecture_page
from generator.site.pages.dependencies import ARCHITECTURE, Matrix, level_picture, matrix
from generator.site.pages.directory_rows import directory_link, directory_list
from generator.site.pages.file_tables import file_table
from generator.site.pages.neighbours import Neighbours, neighbours
from generator.site.pages.pictures import Pictures
from generator.site.values import Link, Page, Part, Picture, Rows

_LARGEST_TREE = 900
_DEEPEST_TREE = 16
_OPEN_UP_TO = 60

Tree = dict[str, Directory]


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
    figure: Picture | None
    uses: Neighbours
    used_by: Neighbours
    matrix: Matrix | None


class DirectoriesPage(Page, frozen=True):
    template = "directories.html"
    branches: list[Branch]
    subdirectories: Rows
    directory_count: int
    files: Rows
    unplaced: int


def architecture_tasks(architecture: Architecture, addresses: Addresses, pictures: Pictures) -> Iterator[Task]:
    if len(architecture.tree) > 1:
        yield Task(DIRECTORIES, partial(directories_page, architecture.indexed, addresses, architecture.tree))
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
        figure = level_picture(architecture, addresses, pictures, around, title, name, page if has_matrix else None)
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
        figure=figure,
        uses=neighbours(architecture, addresses, path, indexed.down),
        used_by=neighbours(architecture, addresses, path, indexed.up),
        matrix=matrix(architecture, addresses, around, inner) if has_matrix else None,
    )


def directories_page(indexed: IndexedGraph, addresses: Addresses, tree: Tree) -> DirectoriesPage:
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
        unplaced=len(indexed.project) - root.file_count,
    )


def _affordable_depth(root: Directory) -> int:
    """Deeper directories are reached through their parents' pages."""
    level, count = [root], 0
    for depth in range(_DEEPEST_TREE):
        level = [child for directory in level for child in directory.children.values()]
        count += len(level)
        if count > _LARGEST_TREE:
            return depth
    return _DEEPEST_TREE
