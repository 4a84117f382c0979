"""Each cycle, with a picture and includes that would break it."""

from generator.analyse.cycles import Cycle, breaking_set, self_includes
from generator.analyse.indexed import IndexedGraph
from generator.draw.overview_views import cycle_views
from generator.site.addresses import Addresses
from generator.site.pages.pictures import Pictures
from generator.site.pages.rows import edge_row
from generator.site.values import Group, NameRow, Page, Picture, Row, Rows

PAGE = "cycles.html"


class CycleSection(Row, frozen=True):
    template = "parts/cycle.html"
    macro = "cycle"
    anchor: str
    first: str
    figure: Picture
    files: Rows
    breaking: Rows


class CyclesPage(Page, frozen=True):
    template = "cycles.html"
    cycles: Rows
    self_includes: Rows
    incomplete: int


def cycle_address(addresses: Addresses, cycle: Cycle) -> str:
    return f"{PAGE}#cycle-{addresses.keys[cycle.files[0]]}"


def cycles_page(indexed: IndexedGraph, addresses: Addresses, pictures: Pictures, cycles: list[Cycle]) -> CyclesPage:
    def section(number: int, cycle: Cycle) -> CycleSection:
        breaking, key, title = breaking_set(cycle), addresses.keys[cycle.files[0]], f"Cycle {number}"
        edges = [edge_row(indexed, addresses, edge) for edge in breaking]
        return CycleSection(
            anchor=cycle_address(addresses, cycle).partition("#")[2],
            first=indexed.labels[cycle.files[0]],
            figure=pictures.fitted(cycle_views(indexed, cycle, breaking), f"cycles/{key}"),
            files=Rows(f"files-of-{number}", title, [Group([NameRow(addresses.links[node]) for node in cycle.files])]),
            breaking=Rows(f"breaking-{number}", title, [Group(edges)], style="edges"),
        )

    sections = [section(number, cycle) for number, cycle in enumerate(cycles, start=1)]
    clashes = [NameRow(addresses.links[node]) for node in self_includes(indexed)]
    return CyclesPage(
        page=PAGE,
        title="Cycles",
        cycles=Rows("cycles", "Cycles", [Group(sections)], style="sections", first_bytes=200_000),
        self_includes=Rows("self", "Files that include themselves", [Group(clashes)]),
        incomplete=sum(not indexed.files[node].complete for node in indexed.project),
    )
