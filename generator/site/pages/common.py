"""What several kinds of page show: pictures, rows of includes, and tables of files."""

from collections.abc import Iterable, Mapping

from generator.analysis.cuts import hotspot
from generator.analysis.indexed import Count, Edge, IndexedGraph, weights
from generator.draw.file_views import FilePictures, pictured
from generator.draw.layout import PAGE_FRAME, Drawing, fit
from generator.draw.view import Target, View
from generator.model.graph import Direction
from generator.site.addresses import Addresses
from generator.site.values import Column, Group, Link, Page, Picture, Row, Rows
from generator.wording import line_of

_PULLS_IN = Column("Pulls in", "n", "Other project files that it reaches, directly or not")
_LINES = Column("Lines pulled in", "n", "The lines of those files")
_COMPILED = Column("Compiled lines", "n", "The lines that the compiler reads for it, system headers too")
_DEPENDANTS = Column("Dependants", "n", "Files that reach it, directly or not")
_SOURCES = Column("Source files", "n", "Source files among its dependants")


class Pictures:
    def __init__(self, indexed: IndexedGraph, addresses: Addresses, of_files: FilePictures) -> None:
        self._indexed, self._addresses = indexed, addresses
        self._of_files = of_files

    def of_file(self, node: int, direction: Direction, on_own_page: bool = False) -> Picture | None:
        traversal, addresses = pictured(self._indexed, node, direction), self._addresses
        if not traversal.next[node]:
            return None
        drawing = self._of_files.of(traversal, node, PAGE_FRAME)
        lists = f"{addresses.pages[node]}#{direction.value}-list"
        return Picture(drawing, _used(addresses.targets, drawing), addresses.dot(node, direction), on_own_page, lists)

    def fitted(self, views: Iterable[View], name: str, targets: Mapping[str, Target] | None = None) -> Picture:
        """The first view that fits, with its DOT under `name`. Without `targets`, its subjects are files."""
        drawing = fit(views, PAGE_FRAME, self._of_files.graphviz)
        return Picture(drawing, _used(targets or self._addresses.targets, drawing), f"graphs/{name}.dot")


def _used(targets: Mapping[str, Target], drawing: Drawing) -> dict[str, Target]:
    return {subject: targets[subject] for subject in drawing.view.subjects()}


class EdgeRow(Row, frozen=True):
    macro = "edge_row"
    includer: Link
    line: Link | None
    included: Link
    likely: bool
    condition: str | None
    remark: str


def line_link(indexed: IndexedGraph, addresses: Addresses, edge: Edge) -> Link | None:
    """An include's line number, linked to the source where that is published."""
    return addresses.line_of(edge[0], line_of(indexed, edge))


def edge_row(indexed: IndexedGraph, addresses: Addresses, edge: Edge, remark: str = "") -> EdgeRow:
    includer, included = (addresses.links[node] for node in edge)
    condition = indexed.possible.includes[edge].condition
    return EdgeRow(includer, line_link(indexed, addresses, edge), included, edge in indexed.likely, condition, remark)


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
    compiled, rows = bool(indexed.graph.libraries), []
    for node in nodes:
        file, spot = indexed.files[node], hotspot(indexed, node)
        directory = None
        if directories:
            page = addresses.directories.get(file.directory) if file.directory else None
            directory = Link(file.directory or ("unknown" if file.path is None else ""), page)
        counts: list[Count | None] = [] if external else [spot.includes]
        counts += [spot.lines] if weighed else []
        counts += [None if spot.compiled is None else Count(spot.compiled, spot.compiled, True)] * compiled
        counts += [spot.dependants, *([spot.sources] if spot.sources else [])]
        rows.append(FileRow(addresses.links[node], file.short_brief, directory, counts, indexed.is_isolated(node)))
    columns = (
        Column("Header" if external else "File"),
        *([Column("Directory", "directory")] if directories else []),
        *([] if external else [_PULLS_IN]),
        *([_LINES] if weighed else []),
        *[_COMPILED] * compiled,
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
