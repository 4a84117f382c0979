"""The directory tree, a page for each directory, and the architecture page."""

from typing import NamedTuple

from generator.analyse.directories import Directory, first_fork
from generator.site.addresses import DIRECTORIES, link
from generator.site.architecture import architecture
from generator.site.context import Link, Site
from generator.site.file_tables import file_table
from generator.site.paging import Listing, RowGroup, paged, split

_LARGEST_TREE = 900
_DEEPEST_TREE = 16
_OPEN_UP_TO = 60


class Branch(NamedTuple):
    link: Link
    files: int
    branches: list["Branch"]
    open: bool


def write_directory(site: Site, path: str) -> None:
    directory, page = site.tree[path], site.addresses.directories[path]
    *above, own = site.breadcrumb(page, path)
    site.write_page(
        page,
        "directory.html",
        f"{path}/",
        name=own.text,
        breadcrumb=above,
        file_count=directory.file_count,
        subdirectories=_directory_list(site, page, list(directory.children.values()), path),
        files=file_table(site, page, "files", directory.files, directories=False),
        architecture=architecture(site, page, directory),
    )


def write_directory_overviews(site: Site) -> None:
    if len(site.tree) == 1:
        return
    root, indexed = site.tree[""], site.indexed
    unplaced = sum(indexed.files[node].path is None for node in indexed.project)
    depth = _affordable_depth(root)
    site.write_page(
        DIRECTORIES,
        "directories.html",
        "Directories",
        branches=_branches(site, root, depth),
        subdirectories=_directory_list(site, DIRECTORIES, [] if depth else list(root.children.values()), ""),
        directory_count=len(site.tree) - 1,
        files=file_table(site, DIRECTORIES, "files", root.files, directories=False),
        unplaced=unplaced,
    )
    if fork := first_fork(site.tree):
        page = "architecture.html"
        others = [directory for directory in site.tree.values() if directory.between and directory is not fork]
        site.write_page(
            page,
            "architecture.html",
            "Architecture",
            directory=fork.path,
            architecture=architecture(site, page, fork),
            other_levels=_directory_list(site, page, others, ""),
            unplaced=unplaced,
        )


def _directory_list(site: Site, page: str, directories: list[Directory], above: str) -> Listing:
    row = site.theme.row("directory_row")
    rows = [row(_directory_link(site, page, directory, above), directory.file_count) for directory in directories]
    return paged(site, page, "directories", "Directories", split([RowGroup(rows)]))


def _directory_link(site: Site, page: str, directory: Directory, above: str) -> Link:
    name = directory.path.removeprefix(above).lstrip("/")
    return Link(f"{name}/", link(page, site.addresses.directories[directory.path]))


def _affordable_depth(root: Directory) -> int:
    """Deeper directories are reached through their parents' pages."""
    level, count = [root], 0
    for depth in range(_DEEPEST_TREE):
        level = [child for directory in level for child in directory.children.values()]
        count += len(level)
        if count > _LARGEST_TREE:
            return depth
    return _DEEPEST_TREE


def _branches(site: Site, parent: Directory, depth: int) -> list[Branch]:
    return [
        Branch(
            _directory_link(site, DIRECTORIES, child, parent.path),
            child.file_count,
            _branches(site, child, depth - 1),
            open=len(site.tree) <= _OPEN_UP_TO or len(parent.children) == 1,
        )
        for child in (parent.children.values() if depth else ())
    ]
