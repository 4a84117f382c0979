"""The directory tree, a page for each directory, and the architecture page."""

from collections.abc import Iterable, Iterator
from functools import partial

from generator.analyse.directories import Directory, first_fork
from generator.analyse.indexed import IndexedGraph
from generator.build.incremental import Task
from generator.site.addresses import DIRECTORIES, Addresses
from generator.site.pages.architecture import Architecture, architecture
from generator.site.pages.file_tables import file_table
from generator.site.pages.pictures import Pictures
from generator.site.values import Group, Link, Page, Part, Row, Rows

ARCHITECTURE = "architecture.html"
_LARGEST_TREE = 900
_DEEPEST_TREE = 16
_OPEN_UP_TO = 60

Tree = dict[str, Directory]


class DirectoryRow(Row, frozen=True):
    macro = "directory_row"
    directory: Link
    files: int


class Branch(Part, frozen=True):
    link: Link
    files: int
    branches: list["Branch"]
    open: bool


class DirectoryPage(Page, frozen=True):
    template = "directory.html"
    name: str
    breadcrumb: list[Link]
    file_count: int
    subdirectories: Rows
    files: Rows
    architecture: Architecture | None


class DirectoriesPage(Page, frozen=True):
    template = "directories.html"
    branches: list[Branch]
    subdirectories: Rows
    directory_count: int
    files: Rows
    unplaced: int


class ArchitecturePage(Page, frozen=True):
    template = "architecture.html"
    directory: str
    architecture: Architecture | None
    other_levels: Rows
    unplaced: int


def directory_tasks(indexed: IndexedGraph, addresses: Addresses, pictures: Pictures, tree: Tree) -> Iterator[Task]:
    if len(tree) > 1:
        yield Task(DIRECTORIES, partial(directories_page, indexed, addresses, tree))
    if fork := first_fork(tree):
        yield Task(ARCHITECTURE, partial(architecture_page, indexed, addresses, pictures, tree, fork))
    for path, directory in tree.items():
        if path:
            yield Task(addresses.directories[path], partial(directory_page, indexed, addresses, pictures, directory))


def directory_page(
    indexed: IndexedGraph, addresses: Addresses, pictures: Pictures, directory: Directory
) -> DirectoryPage:
    *above, own = addresses.breadcrumb(directory.path)
    return DirectoryPage(
        page=addresses.directories[directory.path],
        title=f"{directory.path}/",
        name=own.text,
        breadcrumb=above,
        file_count=directory.file_count,
        subdirectories=_directory_list(addresses, directory.children.values(), directory.path),
        files=file_table(indexed, addresses, "files", directory.files, directories=False),
        architecture=architecture(indexed, addresses, pictures, directory),
    )


def directories_page(indexed: IndexedGraph, addresses: Addresses, tree: Tree) -> DirectoriesPage:
    def branches(parent: Directory, depth: int) -> list[Branch]:
        is_open = len(tree) <= _OPEN_UP_TO or len(parent.children) == 1
        return [
            Branch(
                _directory_link(addresses, child, parent.path), child.file_count, branches(child, depth - 1), is_open
            )
            for child in (parent.children.values() if depth else ())
        ]

    root = tree[""]
    depth = _affordable_depth(root)
    return DirectoriesPage(
        page=DIRECTORIES,
        title="Directories",
        branches=branches(root, depth),
        subdirectories=_directory_list(addresses, [] if depth else root.children.values(), ""),
        directory_count=len(tree) - 1,
        files=file_table(indexed, addresses, "files", root.files, directories=False),
        unplaced=len(indexed.project) - root.file_count,
    )


def architecture_page(
    indexed: IndexedGraph, addresses: Addresses, pictures: Pictures, tree: Tree, fork: Directory
) -> ArchitecturePage:
    others = [directory for directory in tree.values() if directory.between and directory is not fork]
    return ArchitecturePage(
        page=ARCHITECTURE,
        title="Architecture",
        directory=fork.path,
        architecture=architecture(indexed, addresses, pictures, fork),
        other_levels=_directory_list(addresses, others, ""),
        unplaced=len(indexed.project) - tree[""].file_count,
    )


def _directory_list(addresses: Addresses, directories: Iterable[Directory], above: str) -> Rows:
    rows = [DirectoryRow(_directory_link(addresses, one, above), one.file_count) for one in directories]
    return Rows("directories", "Directories", [Group(rows)])


def _directory_link(addresses: Addresses, directory: Directory, above: str) -> Link:
    return Link(f"{directory.path.removeprefix(above).lstrip('/')}/", addresses.directories[directory.path])


def _affordable_depth(root: Directory) -> int:
    """Deeper directories are reached through their parents' pages."""
    level, count = [root], 0
    for depth in range(_DEEPEST_TREE):
        level = [child for directory in level for child in directory.children.values()]
        count += len(level)
        if count > _LARGEST_TREE:
            return depth
    return _DEEPEST_TREE
