"""The sortable tables of files, and the page that lists them all."""

from collections.abc import Iterable

from generator.analyse.hotspots import hotspot
from generator.site.addresses import link
from generator.site.context import Link, Site
from generator.site.paging import Column, Listing, table

_PULLS_IN = Column("Pulls in", "n", "Other project files that it reaches, directly or not")
_DEPENDANTS = Column("Dependants", "n", "Files that reach it, directly or not")
_SOURCES = Column("Source files", "n", "Source files among its dependants")


def file_table(
    site: Site, page: str, name: str, nodes: Iterable[int], first_rows: int = 100, directories: bool = True
) -> Listing:
    """Files with no includes either way go last."""
    indexed, row = site.indexed, site.theme.row("file_row")
    nodes = sorted(nodes, key=indexed.is_isolated)
    external = bool(nodes) and nodes[0] in indexed.externals
    directories = directories and not external and len(site.tree) > 1
    rows = []
    for node in nodes:
        file, spot = indexed.files[node], hotspot(indexed, node)
        directory = None
        if directories:
            target = site.addresses.directories.get(file.directory) if file.directory else None
            directory = Link(file.directory or ("unknown" if file.path is None else ""), target and link(page, target))
        counts = [
            *([] if external else [spot.includes]),
            spot.dependants,
            *([spot.sources] if spot.sources else []),
        ]
        rows.append(row(site.file_link(page, node), file.short_brief, directory, counts, indexed.is_isolated(node)))
    columns = (
        Column("Header" if external else "File"),
        *([Column("Directory", "directory")] if directories else []),
        *([] if external else [_PULLS_IN]),
        _DEPENDANTS,
        *([_SOURCES] if indexed.sources else []),
    )
    return table(site, page, name, "External headers" if external else "Files", columns, rows, first_rows)


def write_file_index(site: Site) -> None:
    indexed, page = site.indexed, "files.html"
    site.write_page(
        page,
        "files.html",
        "Files",
        files=file_table(site, page, "files", indexed.project),
        isolated=sum(map(indexed.is_isolated, indexed.project)),
        externals=file_table(site, page, "external", indexed.externals, first_rows=50),
    )
