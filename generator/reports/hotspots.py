"""The answer to `hotspots`, as text and as JSON."""

from collections.abc import Iterator, Sequence

from generator.analyse.cuts import Cut, cuts, dropped_files
from generator.analyse.hotspots import Hotspot, hotspots
from generator.analyse.indexed import IndexedGraph
from generator.graph.lookup import display_path
from generator.problems import plural


def hotspots_json(indexed: IndexedGraph) -> dict[str, object]:
    files = indexed.files

    def file_entry(spot: Hotspot) -> dict[str, object]:
        return {
            "id": files[spot.node].id,
            "path": display_path(files[spot.node]),
            "includes_all": spot.includes.total,
            "included_by_all": spot.dependants.total,
            "included_by_sources": spot.sources.total if spot.sources else None,
            "exact": spot.includes.exact and spot.dependants.exact,
        }

    return {
        "files": [file_entry(spot) for spot in hotspots(indexed)],
        "externals": [file_entry(spot) for spot in hotspots(indexed, external=True)],
        "includes": [
            {
                "from": files[tail].id,
                "to": files[head].id,
                "cut": pairs,
                "affected": affected,
                "only_route_to": dropped,
                "certain": certain,
            }
            for (tail, head), pairs, affected, dropped, certain, _ in cuts(indexed)
        ],
    }


def hotspots_text(indexed: IndexedGraph, top: int) -> Iterator[str]:
    spots = hotspots(indexed)
    yield from _file_table(indexed, "Most depended on", [spot for spot in spots if spot.dependants.total][:top])
    heaviest = sorted((spot for spot in spots if spot.includes.total), key=lambda spot: -spot.includes.total)
    yield from _file_table(indexed, "Pull in the most", heaviest[:top])
    yield from _file_table(indexed, "External headers", hotspots(indexed, external=True)[:top])
    found = cuts(indexed)
    rows = [_cut_row(indexed, cut) for cut in [cut for cut in found if cut.certain and cut.pairs][:top]]
    yield from _table("Includes by cut", ("Cut", "Affects", "Include"), rows)
    if uncertain := sum(not cut.certain for cut in found):
        yield f"The cuts of {plural(uncertain, 'include')} are uncertain, as the input is incomplete; --json has them."
    yield "A cut counts the pairs (file, file it reaches) lost without an include."
    yield "It is not compile time, and does not mean that the include is safe to remove."


def _file_table(indexed: IndexedGraph, title: str, spots: list[Hotspot]) -> Iterator[str]:
    rows = [
        (
            str(spot.dependants),
            str(spot.sources) if spot.sources else "headers only",
            "-" if spot.node in indexed.externals else str(spot.includes),
            display_path(indexed.files[spot.node]),
        )
        for spot in spots
    ]
    return _table(title, ("Dependants", "Source files", "Pulls in", "File"), rows)


def _cut_row(indexed: IndexedGraph, cut: Cut) -> tuple[str, ...]:
    tail, head = cut.edge
    line = indexed.includes[cut.edge].line
    lost = [indexed.labels[node] for node in dropped_files(indexed, cut.edge) if node != head]
    more = f" and {len(lost) - 2:,} more" if len(lost) > 2 else ""
    along = f", which brings {', '.join(lost[:2])}{more}" if lost else ""
    where = f"{display_path(indexed.files[tail])}{f':{line}' if line else ''}"
    return f"{cut.pairs:,}", plural(cut.affected, "file"), f"{where} includes {indexed.labels[head]}{along}"


def _table(title: str, heads: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> Iterator[str]:
    if not rows:
        return
    widths = [max(map(len, column)) for column in zip(heads, *rows, strict=True)]
    yield title
    for row in (heads, *rows):
        yield "  " + "  ".join([*(cell.rjust(width) for cell, width in zip(row[:-1], widths, strict=False)), row[-1]])
    yield ""
