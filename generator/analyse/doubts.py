"""What keeps an answer about many files from being certain, in the form that a report and a baseline need."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from generator.analyse import absence
from generator.analyse.indexed import IndexedGraph
from generator.graph.gaps import explain

_SHOWN_OF_A_KIND = 3


class Doubt(NamedTuple):
    """A baseline stores `reason`, `file` and `text`. `file` is None for a doubt about the whole input."""

    reason: str
    sentence: str
    file: int | None = None
    text: str | None = None
    line: int | None = None


def doubts_about(
    indexed: IndexedGraph, sources: Iterable[int], targets: Collection[int] | None, any_external: bool = False
) -> Iterator[Doubt]:
    """The arguments are those of `absence.doubts`."""
    graph, files = indexed.graph, indexed.files
    if sentence := absence.unseen_files(graph):
        yield Doubt("undocumented" if graph.omits_undocumented else "unlisted", sentence)
    found = absence.doubts(indexed, sources, targets, any_external)
    for node, gap in found.gaps:
        yield Doubt(gap.reason, explain(files[node], gap), node, gap.text, gap.line)
    # Nobody can see inside a library's headers, so a gate asks only about those that look like the project's own.
    for node in filter(absence.maybe_own(indexed).get, found.externals):
        sentence = f'"{files[node].name}" may be a header of the project, and it was not read.'
        naming = [indexed.possible.includes[tail, node].condition for tail in indexed.possible.up.next[node]]
        sentence += f" It is included only under #if {naming[0]}." if naming and all(naming) else ""
        cure = "Add it to the input, or to Doxygen's FILE_PATTERNS. If it is generated, build it, or use a baseline."
        yield Doubt("unread", f"{sentence} {cure}", node)


def summarise(doubts: Iterable[Doubt]) -> Iterator[Doubt]:
    """Many of a kind become one, since a single setting often causes thousands."""
    by_reason: dict[str, list[Doubt]] = {}
    for doubt in doubts:
        by_reason.setdefault(doubt.reason, []).append(doubt)
    for alike in by_reason.values():
        if len(alike) <= _SHOWN_OF_A_KIND:
            yield from alike
        else:
            yield alike[0]._replace(sentence=f"{alike[0].sentence} ({len(alike) - 1:,} more like this.)")
