"""Ranked files and includes."""

from collections.abc import Callable

from generator.analyse.cuts import Cut, dropped_files
from generator.analyse.hotspots import hotspots
from generator.analyse.indexed import IndexedGraph
from generator.site.addresses import Addresses
from generator.site.pages.file_tables import file_table
from generator.site.pages.scatter import Chart, scatter
from generator.site.values import Column, Group, Link, Page, Row, Rows

PAGE = "hotspots.html"
_FIRST_ROWS = 15
# Rows this high up name the files that drop out; lower ones leave that to the file's own page.
_ROWS_WITH_NAMES = 40
_NAMES_SHOWN = 25

_CUT_COLUMNS = (
    Column("File"),
    Column("Includes"),
    Column("Cut", "n", "Pairs of a file and a file that it reaches, lost without this include"),
    Column("Files affected", "n", "Files that would reach less"),
    Column("Would drop out", "n", "Files that the includer would no longer reach"),
)


class CutRow(Row, frozen=True):
    template = "parts/hotspot_rows.html"
    macro = "cut_row"
    includer: Link
    directory: str | None
    line: Link | None
    included: Link
    cut: Cut
    names: list[Link]
    key: str
    likely: bool


class HotspotsPage(Page, frozen=True):
    template = "hotspots.html"
    chart: Chart | None
    exact: bool
    headers_only: bool
    files: Rows
    cuts: Rows
    uncertain_cuts: Rows
    externals: Rows


def hotspots_page(indexed: IndexedGraph, addresses: Addresses, cuts: Callable[[], list[Cut]]) -> HotspotsPage:
    ranked = [spot for spot in hotspots(indexed) if not indexed.is_isolated(spot.node)]
    external = [spot.node for spot in hotspots(indexed, external=True)]
    return HotspotsPage(
        page=PAGE,
        title="Hotspots",
        chart=scatter(addresses.links, ranked),
        exact=all(spot.includes.exact and spot.dependants.exact for spot in ranked),
        headers_only=not indexed.sources,
        files=file_table(indexed, addresses, "files", [spot.node for spot in ranked], _FIRST_ROWS),
        cuts=_cut_table(indexed, addresses, "cuts", [cut for cut in cuts() if cut.certain]),
        uncertain_cuts=_cut_table(indexed, addresses, "uncertain-cuts", [cut for cut in cuts() if not cut.certain]),
        externals=file_table(indexed, addresses, "external", external, _FIRST_ROWS),
    )


def _cut_table(indexed: IndexedGraph, addresses: Addresses, name: str, cuts: list[Cut]) -> Rows:
    rows = []
    for rank, cut in enumerate(cuts):
        tail, head = cut.edge
        lost = dropped_files(indexed, cut.edge) if rank < _ROWS_WITH_NAMES else []
        rows.append(
            CutRow(
                includer=addresses.links[tail],
                directory=indexed.files[tail].directory,
                line=addresses.line(cut.edge),
                included=addresses.links[head],
                cut=cut,
                names=[addresses.links[node] for node in lost[:_NAMES_SHOWN]],
                key=addresses.keys[head],
                likely=cut.edge in indexed.likely,
            )
        )
    return Rows(name, "Includes by cut", [Group(rows)], columns=_CUT_COLUMNS, first_rows=_FIRST_ROWS)
