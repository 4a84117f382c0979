"""The sortable tables of files, and the page that lists them all."""

from collections.abc import Iterable

from generator.analyse.hotspots import hotspot
from generator.analyse.indexed import Count, IndexedGraph
from generator.analyse.weight import weights
from generator.site.addresses import Addresses
from generator.site.values import Column, Group, Link, Page, Row, Rows

_PULLS_IN = Column("Pulls in", "n", "Other project files that it reaches, directly or not")
_LINES = Column("Lines pulled in", "n", "The lines of those files")
_DEPENDANTS = Column("Dependants", "n", "Files that reach it, directly or not")
_SOURCES = Column("Source files", "n", "Source files among its dependants")


class FileRow(Row, frozen=True):
    macro = "file_row"
    file: Link
    brief: str
    directory: Link | None
    counts: list[Count | None]
    isolated: bool


class FilesPage(Page, frozen=True):
    template = "files.html"
    files: Rows
    isolated: int
    externals: Rows


def file_table(
    indexed: IndexedGraph,
    addresses: Addresses,
    name: str,
    nodes: Iterable[int],
    first_rows: int = 100,
    directories: bool = True,
) -> Rows:
    """Files with no includes either way go last."""
    nodes = sorted(nodes, key=indexed.is_isolated)
    external = bool(nodes) and nodes[0] in indexed.externals
    directories = directories and not external and len(addresses.directories) > 1
    weighed = weights(indexed).known and not external
    rows = []
    for node in nodes:
        file, spot = indexed.files[node], hotspot(indexed, node)
        directory = None
        if directories:
            page = addresses.directories.get(file.directory) if file.directory else None
            directory = Link(file.directory or ("unknown" if file.path is None else ""), page)
        counts: list[Count | None] = [] if external else [spot.includes]
        counts += [spot.lines] if weighed else []
        counts += [spot.dependants, *([spot.sources] if spot.sources else [])]
        rows.append(FileRow(addresses.links[node], file.short_brief, directory, counts, indexed.is_isolated(node)))
    columns = (
        Column("Header" if external else "File"),
        *([Column("Directory", "directory")] if directories else []),
        *([] if external else [_PULLS_IN]),
        *([_LINES] if weighed else []),
        _DEPENDANTS,
        *([_SOURCES] if indexed.sources else []),
    )
    return Rows(
        name, "External headers" if external else "Files", [Group(rows)], columns=columns, first_rows=first_rows
    )


def files_page(indexed: IndexedGraph, addresses: Addresses) -> FilesPage:
    return FilesPage(
        page="files.html",
        title="Files",
        files=file_table(indexed, addresses, "files", indexed.project),
        isolated=sum(map(indexed.is_isolated, indexed.project)),
        externals=file_table(indexed, addresses, "external", indexed.externals, first_rows=50),
    )
