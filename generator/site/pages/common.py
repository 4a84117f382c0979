"""What several kinds of page show: pictures, rows of includes, and tables of files."""

from collections.abc import Callable, Iterable, Mapping

from generator.analysis.cuts import Hotspot, hotspot
from generator.analysis.indexed import Count, IndexedGraph, weights
from generator.draw.file_views import FilePictures, pictured
from generator.draw.layout import PAGE_FRAME, Drawing, fit
from generator.draw.view import Target, View
from generator.model.digraph import Edge, Node
from generator.model.graph import Direction, File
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

    def of_file(self, node: Node, direction: Direction, *, on_own_page: bool = False) -> Picture | None:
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
    nodes: Iterable[Node],
    first_rows: int = 100,
    *,
    directories: bool = True,
) -> Rows:
    """A table of project files, or of external headers. Those with no includes either way go last."""
    nodes = sorted(nodes, key=indexed.is_isolated)
    are_external = bool(nodes) and nodes[0] in indexed.externals
    shows_directories = directories and not are_external and len(addresses.directories) > 1
    figures = _figures(indexed, are_external=are_external)
    rows = []
    for node in nodes:
        file, spot = indexed.files[node], hotspot(indexed, node)
        directory = _directory_link(file, addresses) if shows_directories else None
        counts = [figure(spot) for figure in figures.values()]
        rows.append(FileRow(addresses.links[node], file.short_brief, directory, counts, indexed.is_isolated(node)))
    columns = [Column("Header" if are_external else "File")]
    if shows_directories:
        columns.append(Column("Directory", "directory"))
    title = "External headers" if are_external else "Files"
    return Rows(name, title, [Group(rows)], columns=(*columns, *figures), first_rows=first_rows)


def _figures(indexed: IndexedGraph, *, are_external: bool) -> dict[Column, Callable[[Hotspot], Count | None]]:
    """The columns of numbers that this graph can fill, each with the way to a file's figure."""
    figures: dict[Column, Callable[[Hotspot], Count | None]] = {}
    if not are_external:
        figures[_PULLS_IN] = lambda spot: spot.includes
    if not are_external and weights(indexed).known:
        figures[_LINES] = lambda spot: spot.lines
    if indexed.graph.libraries:
        figures[_COMPILED] = lambda spot: None if spot.compiled is None else Count.exactly(spot.compiled)
    figures[_DEPENDANTS] = lambda spot: spot.dependants
    if indexed.sources:
        figures[_SOURCES] = lambda spot: spot.sources
    return figures


def _directory_link(file: File, addresses: Addresses) -> Link:
    if file.directory:
        return Link(file.directory, addresses.directories.get(file.directory))
    return Link("unknown" if file.path is None else "", None)


def files_page(indexed: IndexedGraph, addresses: Addresses) -> FilesPage:
    return FilesPage(
        page="files.html",
        title="Files",
        files=file_table(indexed, addresses, "files", indexed.project),
        isolated=sum(map(indexed.is_isolated, indexed.project)),
        externals=file_table(indexed, addresses, "external", indexed.externals, first_rows=50),
    )
