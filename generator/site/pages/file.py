"""The page of a project file or an external header."""

from generator.analyse.cycles import Cycle
from generator.analyse.indexed import Count, IndexedGraph
from generator.analyse.weight import weights
from generator.graph.gaps import explain
from generator.graph.model import Direction, File, KnownFrom
from generator.problems import plural
from generator.site.addresses import Addresses
from generator.site.pages import changes
from generator.site.pages.cycles import cycle_address
from generator.site.pages.file_lists import FileLists, Lists
from generator.site.pages.pictures import Pictures
from generator.site.values import Link, Page, Picture, Prose

_SOURCE_IN_WORDS: dict[KnownFrom | None, str] = {
    "xml": "Doxygen's XML",
    "list": "the #include list of its Doxygen page",
    "dot": "Doxygen's .dot files",
    "svg": "Doxygen's SVG pictures",
    "map": "its own include map",
    "other maps": "the other files' maps",
    "listing": "its source listing",
    "source": "its code",
    "compiler": "the compiler",
    None: "",
}


class FilePage(Page, frozen=True):
    template = "file.html"
    file: File
    key: str
    breadcrumb: list[Link]
    elsewhere: list[Link]
    note: Prose | None
    known_from: str
    shows_uses: bool
    omits_undocumented: bool
    gaps: list[str]
    external_count: int
    lines_all: Count | None
    includes_itself: bool
    cycle: Link | None
    sources: Count | None
    includes: Lists
    included_by: Lists
    includes_figure: Picture | None
    included_by_figure: Picture | None


def file_page(
    indexed: IndexedGraph,
    addresses: Addresses,
    lists: FileLists,
    pictures: Pictures,
    node: int,
    cycle: Cycle | None,
    note: Prose | None,
    changed: bool,
) -> FilePage:
    file = indexed.files[node]
    elsewhere = (
        Link("Changed", changes.PAGE if changed else None),
        Link("Doxygen page", addresses.doxygen(node)),
        Link("Source", addresses.source(node)),
    )
    return FilePage(
        page=addresses.pages[node],
        title=indexed.labels[node],
        file=file,
        key=addresses.keys[node],
        breadcrumb=addresses.breadcrumb(file.directory),
        elsewhere=[link for link in elsewhere if link.href],
        note=note,
        known_from=_SOURCE_IN_WORDS[file.known_from],
        shows_uses=bool(indexed.graph.uses and indexed.down.next[node]),
        omits_undocumented=indexed.graph.omits_undocumented,
        gaps=[explain(file, gap) for gap in file.gaps],
        external_count=sum(other not in indexed.project for other in indexed.written[node]),
        lines_all=weights(indexed).pulled_in(node) if indexed.down.next[node] else None,
        includes_itself=(node, node) in indexed.includes,
        cycle=cycle and Link(f"a cycle of {plural(len(cycle.files), 'file')}", cycle_address(addresses, cycle)),
        sources=indexed.up.count(node, indexed.sources) if indexed.sources else None,
        includes=lists.of(node, indexed.down),
        included_by=lists.of(node, indexed.up),
        includes_figure=pictures.of_file(node, Direction.INCLUDES, on_own_page=True),
        included_by_figure=pictures.of_file(node, Direction.INCLUDED_BY, on_own_page=True),
    )
