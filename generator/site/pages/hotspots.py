"""The includes to try removing first, and ranked files and includes."""

from math import log1p

from generator.analysis.advice import uses
from generator.analysis.build_files import MesonLines, cmake_lines, meson_lines
from generator.analysis.cuts import (
    Cut,
    ExternalCut,
    Hotspot,
    cuts,
    dropped_files,
    external_cuts,
    external_hotspots,
    hotspots,
)
from generator.analysis.edits import Edit
from generator.analysis.indexed import Count, IndexedGraph, weights
from generator.analysis.line_changes import is_public, line_changes
from generator.analysis.ranking import is_plainly_needed, ranking
from generator.draw.view import shortened, text_width
from generator.model.digraph import Edge
from generator.model.graph import Precompile
from generator.site.addresses import Addresses
from generator.site.pages.common import file_table, line_link
from generator.site.values import Column, Group, Link, NameRow, Page, Part, Row, Rows
from generator.wording import (
    CAVEAT,
    KIND_WORDS,
    PROJECT_LINES_ONLY,
    PUBLIC,
    TRIAL,
    minor_text,
    no_lines_known,
    nothing_suggested,
    precompile_text,
    reservation,
    saving_text,
    use_text,
)

WIDTH, HEIGHT = 1340, 400
LEFT, RIGHT, TOP, BOTTOM = 64, 1320, 22, 350
_MOST_POINTS = 300
_MOST_LABELS = 14

PAGE = "hotspots.html"
_FIRST_ROWS = 15
# Rows this high up name the files that drop out; lower ones leave that to the file's own page.
_ROWS_WITH_NAMES = 40
_NAMES_SHOWN = 25
_FIRST_EDITS = 10
_EDITS_BYTES = 100_000
_NEEDS_SHOWN = 40
_MOST_ROWS = 1000

_ENDS = (Column("File"), Column("Includes"))
_USE = Column("Use", "use", "What the names in the includer's code show")
_LINES = Column("Cut in lines", "n", "The cut, with each file reached weighed by its lines")
_COMPILED = Column("Compiled lines", "n", "How many fewer lines the compiler would read in the whole build")
_FIGURES = (
    Column("Cut", "n", "Pairs of a file and a file that it reaches, lost without this include"),
    Column("Files affected", "n", "Files that would reach less"),
    Column("Would drop out", "n", "Files that the includer would no longer reach"),
)
_SPARED = Column("Files spared", "n", "Files that would no longer reach the header")


class Point(Part, frozen=True):
    x: int
    y: int
    link: Link
    spot: Hotspot
    label: str
    label_x: int


class Chart(Part, frozen=True):
    points: list[Point]
    x_ticks: list[tuple[int, int]]
    y_ticks: list[tuple[int, int]]
    left_out: int
    size: tuple[int, int] = (WIDTH, HEIGHT)
    plot: tuple[int, int, int, int] = (LEFT, TOP, RIGHT, BOTTOM)


def scatter(links: list[Link], spots: list[Hotspot]) -> Chart | None:
    """The chart of files by their dependants and their reach.

    Both axes are logarithmic. Files with the same figures share a point.
    """
    if len(spots) < 2:
        return None
    most_x = max(spot.dependants.total for spot in spots)
    most_y = max(spot.includes.total for spot in spots)

    def x_of(count: int) -> int:
        return round(LEFT + 12 + (RIGHT - LEFT - 24) * log1p(count) / log1p(most_x or 1))

    def y_of(count: int) -> int:
        return round(BOTTOM - 12 - (BOTTOM - TOP - 24) * log1p(count) / log1p(most_y or 1))

    distinct: dict[tuple[int, int], Hotspot] = {}
    for spot in sorted(spots, key=lambda spot: -(spot.dependants.total + 1) * (spot.includes.total + 1)):
        distinct.setdefault((x_of(spot.dependants.total), y_of(spot.includes.total)), spot)
    points: list[Point] = []
    labelled: list[tuple[int, int, int]] = []
    for (x, y), spot in list(distinct.items())[:_MOST_POINTS]:
        file = links[spot.node]
        label = shortened(file.text)
        width = text_width(label)
        start = x + 9 if x + 9 + width <= RIGHT else x - 9 - width
        crowded = any(
            abs(y - at) < 16 and start < end + 14 and begin < start + width + 14 for begin, end, at in labelled
        )
        if len(points) < 3 * _MOST_LABELS and len(labelled) < _MOST_LABELS and not crowded:
            labelled.append((start, start + width, y))
        else:
            label = ""
        points.append(Point(x, y, link=file, spot=spot, label=label, label_x=start))
    return Chart(
        points[::-1],
        [(x_of(tick), tick) for tick in _ticks(most_x)],
        [(y_of(tick), tick) for tick in _ticks(most_y)],
        len(spots) - len(points),
    )


def _ticks(most: int) -> list[int]:
    round_numbers = [digit * 10**power for power in range(7) for digit in (1, 3)]
    return [tick for tick in (0, *round_numbers) if tick <= most]


class Place(Part, frozen=True):
    """Where an include stands, and what it names."""

    includer: Link
    directory: str | None
    line: Link | None
    included: Link
    likely: bool


class Hunk(Part, frozen=True):
    file: Link
    line: Link | None
    removes: str | None
    adds: tuple[str, ...]


class EditRow(Row, frozen=True):
    """A suggested edit. `names` are those that the include passes on, each with its line."""

    template = "parts/hotspot_rows.html"
    macro = "edit_row"
    place: Place
    use: str
    names: list[tuple[str, Link | None]]
    hunks: list[Hunk]
    more_hunks: int
    saving: str
    reservation: str


class CutRow(Row, frozen=True):
    """An include with its cut. `use` is None, and `weighed` false, where the table has no such column."""

    template = "parts/hotspot_rows.html"
    macro = "cut_row"
    place: Place
    use: str | None
    weighed: bool
    compiled: int | None
    lines: Count | None
    pairs: int
    affected: int
    dropped: int
    certain: bool
    names: list[Link]
    key: str


class ExternalCutRow(Row, frozen=True):
    template = "parts/hotspot_rows.html"
    macro = "external_cut_row"
    place: Place
    compiled: int | None
    spared: int
    certain: bool


class PrecompileCard(Part, frozen=True):
    summary: str
    cmake: list[str]
    meson: MesonLines
    sources: Rows


class HotspotsPage(Page, frozen=True):
    """The page of rankings. `unlisted` counts the files whose lines are unknown. `edits` is None if no use is known."""

    template = "hotspots.html"
    precompiles: list[PrecompileCard]
    edits: Rows | None
    minor_edits: Rows
    minor_summary: str
    trial_note: str
    most_rows: int
    caveat: str
    no_listings: str | None
    no_edits: str
    lines_note: str
    unlisted: int
    chart: Chart | None
    exact: bool
    headers_only: bool
    files: Rows
    cuts: Rows
    uncertain_cuts: Rows
    external_cuts: Rows
    externals: Rows


def hotspots_page(indexed: IndexedGraph, addresses: Addresses) -> HotspotsPage:
    ranked = [spot for spot in hotspots(indexed) if not indexed.is_isolated(spot.node)]
    external = [spot.node for spot in external_hotspots(indexed)]
    found = ranking(indexed)
    first = _edit_list(indexed, addresses, "try-first", "Try these first", found.worthwhile)
    open_cuts = [cut for cut in cuts(indexed) if not is_plainly_needed(indexed, cut.edge)]
    open_external_cuts = [cut for cut in external_cuts(indexed) if not is_plainly_needed(indexed, cut.edge)]
    precompiles = enumerate(indexed.graph.precompile, start=1)
    return HotspotsPage(
        page=PAGE,
        title="Hotspots",
        precompiles=[_precompile_card(indexed, addresses, number, one) for number, one in precompiles],
        edits=first if indexed.graph.has_advice else None,
        minor_edits=_edit_list(indexed, addresses, "minor", "Small savings", found.minor),
        minor_summary=minor_text(found),
        trial_note=TRIAL if any(edit.needs_trial for edit in found.worthwhile) else "",
        most_rows=_MOST_ROWS,
        caveat=CAVEAT,
        no_listings=None if weights(indexed).known else no_lines_known(indexed.graph),
        no_edits=nothing_suggested(indexed.graph, found),
        lines_note="" if indexed.graph.libraries else PROJECT_LINES_ONLY,
        unlisted=sum(file.lines is None for file in indexed.graph.project_files),
        chart=scatter(addresses.links, ranked),
        exact=all(spot.includes.exact and spot.dependants.exact for spot in ranked),
        headers_only=not indexed.sources,
        files=file_table(indexed, addresses, "files", [spot.node for spot in ranked], _FIRST_ROWS),
        cuts=_cut_table(indexed, addresses, "cuts", [cut for cut in open_cuts if cut.certain]),
        uncertain_cuts=_cut_table(indexed, addresses, "uncertain-cuts", [cut for cut in open_cuts if not cut.certain]),
        external_cuts=_external_table(indexed, addresses, open_external_cuts),
        externals=file_table(indexed, addresses, "external", external, _FIRST_ROWS),
    )


def _precompile_card(
    indexed: IndexedGraph, addresses: Addresses, number: int, precompile: Precompile
) -> PrecompileCard:
    sources = [NameRow(addresses.links[node]) for node in sorted(map(indexed.number.__getitem__, precompile.lines))]
    return PrecompileCard(
        summary=precompile_text(precompile, ranking(indexed).whole),
        cmake=cmake_lines(precompile),
        meson=meson_lines(precompile, number),
        sources=Rows(f"precompile-{number}", "Sources that can share a precompiled header", [Group(sources)]),
    )


def _edit_list(indexed: IndexedGraph, addresses: Addresses, name: str, title: str, edits: list[Edit]) -> Rows:
    rows = [_edit_row(indexed, addresses, edit) for edit in edits[:_MOST_ROWS]]
    note = CAVEAT.replace("`", "")
    return Rows(name, title, [Group(rows)], "edits", first_bytes=_EDITS_BYTES, first_rows=_FIRST_EDITS, note=note)


def _place(indexed: IndexedGraph, addresses: Addresses, edge: Edge) -> Place:
    (tail, head), links, line = edge, addresses.links, line_link(indexed, addresses, edge)
    return Place(links[tail], indexed.files[tail].directory, line, links[head], edge in indexed.likely)


def _edit_row(indexed: IndexedGraph, addresses: Addresses, edit: Edit) -> EditRow:
    includer, changes = edit.edge[0], line_changes(indexed, edit)
    return EditRow(
        place=_place(indexed, addresses, edit.edge),
        use=use_text(edit),
        names=[(name.text, addresses.line_of(includer, name.line)) for name in edit.purpose.names[:_NAMES_SHOWN]],
        hunks=[
            Hunk(
                Link(indexed.files[file].known_path, addresses.pages[file]),
                addresses.line_of(file, line),
                removes,
                adds,
            )
            for file, line, removes, adds in changes[:_NEEDS_SHOWN]
        ],
        more_hunks=len(changes[_NEEDS_SHOWN:]),
        saving=saving_text(edit, ranking(indexed).whole),
        reservation=f"{reservation(indexed.graph, edit)} {PUBLIC if is_public(indexed, includer) else ''}".strip(),
    )


def _cut_table(indexed: IndexedGraph, addresses: Addresses, name: str, cuts: list[Cut]) -> Rows:
    judged, weighed = bool(indexed.graph.uses), weights(indexed).known
    rows = []
    for rank, cut in enumerate([cut for cut in cuts if cut.pairs][:_MOST_ROWS]):
        lost = dropped_files(indexed, cut.edge) if rank < _ROWS_WITH_NAMES else []
        rows.append(
            CutRow(
                place=_place(indexed, addresses, cut.edge),
                use=KIND_WORDS[uses(indexed).purpose(cut.edge).kind] if judged else None,
                weighed=weighed,
                compiled=cut.compiled,
                lines=cut.lines,
                pairs=cut.pairs,
                affected=cut.affected,
                dropped=cut.dropped,
                certain=cut.certain,
                names=[addresses.links[node] for node in lost[:_NAMES_SHOWN]],
                key=addresses.keys[cut.edge[1]],
            )
        )
    columns = list(_ENDS)
    if judged:
        columns.append(_USE)
    if indexed.graph.libraries:
        columns.append(_COMPILED)
    if weighed:
        columns.append(_LINES)
    return Rows(name, "Includes by cut", [Group(rows)], columns=(*columns, *_FIGURES), first_rows=_FIRST_ROWS)


def _external_table(indexed: IndexedGraph, addresses: Addresses, cuts: list[ExternalCut]) -> Rows:
    """The cuts of includes of external headers, without those that spare only their own file."""
    worth = [cut for cut in cuts if cut.spared > 1 or cut.compiled]
    worth.sort(key=lambda cut: not cut.certain)
    rows = [
        ExternalCutRow(_place(indexed, addresses, cut.edge), cut.compiled, cut.spared, cut.certain)
        for cut in worth[:_MOST_ROWS]
    ]
    title = "Includes of external headers, by cut"
    figures = (_COMPILED, _SPARED) if indexed.graph.libraries else (_SPARED,)
    return Rows("external-cuts", title, [Group(rows)], columns=(*_ENDS, *figures), first_rows=_FIRST_ROWS)
