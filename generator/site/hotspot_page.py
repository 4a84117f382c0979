"""Ranked files and includes."""

from generator.analyse.cuts import Cut, dropped_files
from generator.analyse.hotspots import hotspots
from generator.site.context import Site
from generator.site.file_tables import file_table
from generator.site.paging import Column, Listing, table
from generator.site.scatter import scatter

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


def write_hotspots(site: Site, cuts: list[Cut]) -> None:
    indexed = site.indexed
    ranked = [spot for spot in hotspots(indexed) if not indexed.is_isolated(spot.node)]
    external = [spot.node for spot in hotspots(indexed, external=True)]
    site.write_page(
        PAGE,
        "hotspots.html",
        "Hotspots",
        chart=scatter(site, PAGE, ranked),
        exact=all(spot.includes.exact and spot.dependants.exact for spot in ranked),
        headers_only=not indexed.sources,
        files=file_table(site, PAGE, "files", [spot.node for spot in ranked], _FIRST_ROWS),
        cuts=_cut_table(site, "cuts", [cut for cut in cuts if cut.certain]),
        uncertain_cuts=_cut_table(site, "uncertain-cuts", [cut for cut in cuts if not cut.certain]),
        externals=file_table(site, PAGE, "external", external, _FIRST_ROWS),
    )


def _cut_table(site: Site, name: str, cuts: list[Cut]) -> Listing:
    indexed, row = site.indexed, site.theme.row("cut_row")
    rows = []
    for rank, cut in enumerate(cuts):
        tail, head = cut.edge
        lost = dropped_files(indexed, cut.edge) if rank < _ROWS_WITH_NAMES else []
        rows.append(
            row(
                site.file_link(PAGE, tail),
                indexed.files[tail].directory,
                site.line_link(PAGE, cut.edge),
                site.file_link(PAGE, head),
                cut,
                [site.file_link(PAGE, node) for node in lost[:_NAMES_SHOWN]],
                site.addresses.keys[head],
                cut.edge in indexed.likely,
            )
        )
    return table(site, PAGE, name, "Includes by cut", _CUT_COLUMNS, rows, _FIRST_ROWS)
