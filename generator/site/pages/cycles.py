"""Each cycle, with a picture and includes that would break it."""

from generator.analysis.cycles import Cycle, remedy, self_includes
from generator.analysis.cycles import cycles as find_cycles
from generator.analysis.doubts import doubts, unseen_files
from generator.analysis.indexed import Edge, IndexedGraph
from generator.draw.overviews import cycle_views
from generator.site.addresses import Addresses
from generator.site.pages.common import Pictures, edge_row
from generator.site.values import Group, NameRow, Page, Picture, Row, Rows
from generator.wording import doubt_text

PAGE = "cycles.html"


class CycleSection(Row, frozen=True):
    template = "parts/cycle.html"
    macro = "cycle"
    anchor: str
    first: str
    figure: Picture
    files: Rows
    remedy: str
    breaking: Rows


class CyclesPage(Page, frozen=True):
    template = "cycles.html"
    cycles: Rows
    self_includes: Rows
    clashes: Rows
    conditional: Rows
    incomplete: int
    doubt: str | None


def cycle_address(addresses: Addresses, cycle: Cycle) -> str:
    return f"{PAGE}#cycle-{addresses.keys[cycle.files[0]]}"


def cycles_page(
    indexed: IndexedGraph,
    addresses: Addresses,
    pictures: Pictures,
    cycles: list[Cycle],
    added: set[Edge],
    accepted: set[Edge],
) -> CyclesPage:
    """An include is new if it was `added` since an older version, or if a baseline has `accepted` only others."""

    def section(number: int, cycle: Cycle) -> CycleSection:
        kind, breaking = remedy(cycle, added.intersection(cycle.edges) or set(cycle.edges) - accepted)
        key, title = addresses.keys[cycle.files[0]], f"Cycle {number}"
        edges = [edge_row(indexed, addresses, edge) for edge in breaking]
        return CycleSection(
            anchor=cycle_address(addresses, cycle).partition("#")[2],
            first=indexed.labels[cycle.files[0]],
            figure=pictures.fitted(cycle_views(indexed, cycle, breaking), f"cycles/{key}"),
            files=Rows(f"files-of-{number}", title, [Group([NameRow(addresses.links[node]) for node in cycle.files])]),
            remedy=kind,
            breaking=Rows(f"breaking-{number}", title, [Group(edges)], style="edges"),
        )

    sections = [section(number, cycle) for number, cycle in enumerate(cycles, start=1)]
    wrappers = [NameRow(addresses.links[node]) for node in self_includes(indexed)]
    clashes = [edge_row(indexed, addresses, edge) for edge in sorted(indexed.clashes) if edge[0] != edge[1]]
    in_any_configuration = find_cycles(indexed.possible) if indexed.not_followed else []
    closing = [
        edge_row(indexed, addresses, edge)
        for cycle in in_any_configuration
        for edge in cycle.edges
        if edge in indexed.not_followed
    ]
    doubt = next(iter(doubts(indexed, indexed.project).gaps), unseen_files(indexed.graph))
    return CyclesPage(
        page=PAGE,
        title="Cycles",
        cycles=Rows(
            "cycles",
            "Cycles",
            [Group([one], anchor=one.anchor) for one in sections],
            style="sections",
            first_bytes=200_000,
        ),
        self_includes=Rows("self", "Files that include themselves", [Group(wrappers)]),
        clashes=Rows("clashes", "Probable name clashes", [Group(clashes)], style="edges"),
        conditional=Rows("conditional", "Would close a cycle", [Group(closing)], style="edges"),
        incomplete=sum(not indexed.files[node].complete for node in indexed.project),
        doubt=doubt and doubt_text(indexed, doubt),
    )
