"""Each cycle, with a picture and includes that would break it."""

from collections.abc import Container

from generator.analysis.cycles import (
    Cycle,
    Need,
    condition_of,
    cycles_under_other_conditions,
    need_by_names,
    remedy,
    self_includes,
)
from generator.analysis.doubts import doubts, unseen_files
from generator.analysis.indexed import IndexedGraph
from generator.analysis.macro_flags import flags_for
from generator.draw.overviews import cycle_views
from generator.model.digraph import Edge
from generator.site.addresses import Addresses
from generator.site.pages.common import EdgeRow, Pictures, edge_row
from generator.site.values import Group, NameRow, Page, Picture, Row, Rows
from generator.wording import doubt_text

PAGE = "cycles.html"
_FIRST_BYTES = 200_000
_NEED_IN_WORDS = {Need.NO_NAME_USED: "no use of its names seen", Need.NAMES_USED: "its names are used"}


class CycleSection(Row, frozen=True):
    """One cycle.

    A cycle that `is_conditional` has an include that was not followed. Its `flags`, if known, would show it.
    """

    template = "parts/cycle.html"
    macro = "cycle"
    anchor: str
    first: str
    figure: Picture
    files: Rows
    remedy: str
    breaking: Rows
    includes: Rows
    is_conditional: bool
    flags: list[str] | None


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
    """The page of cycles.

    An include is new if it was `added` since an older version, or if a baseline has `accepted` only others.
    """

    def section(cycle: Cycle, name: str, anchor: str, new: Container[Edge]) -> CycleSection:
        kind, breaking = remedy(indexed, cycle, new, need_by_names)
        title = name.replace("-", " ").capitalize()
        is_conditional = any(edge in indexed.not_followed for edge in cycle.edges)
        views = cycle_views(indexed.possible if is_conditional else indexed, cycle, breaking)
        conditions = filter(None, (condition_of(indexed, edge) for edge in cycle.edges))
        names = [NameRow(addresses.links[node]) for node in cycle.files]
        return CycleSection(
            anchor=anchor,
            first=indexed.labels[cycle.files[0]],
            figure=pictures.fitted(views, f"cycles/{anchor.removeprefix('cycle-')}"),
            files=Rows(f"files-of-{name}", title, [Group(names)]),
            remedy=kind,
            breaking=Rows(f"breaking-{name}", title, [Group(list(map(row, breaking)))], style="edges"),
            includes=Rows(f"includes-of-{name}", title, [Group(list(map(row, cycle.edges)))], style="edges"),
            is_conditional=is_conditional,
            flags=flags_for(conditions) if is_conditional else None,
        )

    def row(edge: Edge) -> EdgeRow:
        return edge_row(indexed, addresses, edge, _NEED_IN_WORDS.get(need_by_names(indexed, edge), ""))

    sections, conditional = [], []
    for number, cycle in enumerate(cycles, start=1):
        new = added.intersection(cycle.edges) or set(cycle.edges) - accepted
        sections.append(section(cycle, f"cycle-{number}", cycle_address(addresses, cycle).partition("#")[2], new))
    for number, cycle in enumerate(cycles_under_other_conditions(indexed), start=1):
        conditional.append(section(cycle, f"possible-cycle-{number}", f"~possible-{number}", new=()))
    wrappers = [NameRow(addresses.links[node]) for node in self_includes(indexed)]
    clashes = [edge_row(indexed, addresses, edge) for edge in sorted(indexed.clashes) if edge[0] != edge[1]]
    doubt = next(iter(doubts(indexed, indexed.project).gaps), unseen_files(indexed.graph))
    return CyclesPage(
        page=PAGE,
        title="Cycles",
        cycles=_sections("cycles", "Cycles", sections),
        self_includes=Rows("self", "Files that include themselves", [Group(wrappers)]),
        clashes=Rows("clashes", "Probable name clashes", [Group(clashes)], style="edges"),
        conditional=_sections("conditional", "Cycles under other conditions", conditional),
        incomplete=sum(not indexed.files[node].complete for node in indexed.project),
        doubt=doubt and doubt_text(indexed, doubt),
    )


def _sections(name: str, title: str, sections: list[CycleSection]) -> Rows:
    groups = [Group([section], anchor=section.anchor) for section in sections]
    return Rows(name, title, groups, style="sections", first_bytes=_FIRST_BYTES)
