"""Lists of directories."""

from collections.abc import Iterable

from generator.analyse.directories import Directory
from generator.site.addresses import Addresses
from generator.site.values import Group, Link, Row, Rows


class DirectoryRow(Row, frozen=True):
    macro = "directory_row"
    directory: Link
    files: int


def directory_list(addresses: Addresses, directories: Iterable[Directory], above: str) -> Rows:
    rows = [DirectoryRow(directory_link(addresses, one, above), one.file_count) for one in directories]
    return Rows("directories", "Directories", [Group(rows)])


def directory_link(addresses: Addresses, directory: Directory, above: str) -> Link:
    return Link(f"{directory.path.removeprefix(above).lstrip('/')}/", addresses.directories[directory.path])
