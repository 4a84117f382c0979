"""Whether we may say that something is not included, and if not, why."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from generator.analyse.indexed import Edge, IndexedGraph, members
from generator.graph.clashes import is_system_name
from generator.graph.gaps import LEFT_OUT, NOT_LISTED
from generator.graph.model import Gap, IncludeGraph
from generator.graph.naming import path_ends

_PUBLIC_ENDINGS = (".h", ".hh", ".hpp", ".hxx")


class FileGap(NamedTuple):
    node: int
    gap: Gap


class Doubts(NamedTuple):
    """All empty if nothing that we have not seen could change an answer.

    `not_followed` are includes that another configuration would add. `externals` are headers that we cannot see into.
    """

    gaps: list[FileGap]
    not_followed: list[Edge]
    externals: list[int]


def doubts(
    indexed: IndexedGraph, sources: Iterable[int], targets: Collection[int] | None = None, any_external: bool = False
) -> Doubts:
    """What could add a route from a source to a target.

    Without `targets`, to any project file. `any_external` also asks about headers that the graph does not name.
    """
    possible, files = indexed.possible, indexed.files
    reached = members(_union(possible.down.reach, sources))
    above = indexed.project_bits if targets is None else _union(possible.up.reach, targets)
    about_externals = any_external or any(files[node].external for node in targets or ())
    # If all that leads to the targets is known, no include that Doxygen followed can add a route.
    closed_above = targets is not None and not any_external and not above & possible.up.incomplete
    edges = [(tail, head) for tail in reached for head in possible.written[tail]]
    skipped = [(tail, head) for tail, head in edges if (tail, head) in indexed.not_followed and above >> head & 1]
    own = maybe_own(indexed)
    unseen = {head for _, head in edges if files[head].external and (about_externals or head in own)}
    gaps = _gaps(indexed, reached, about_externals, closed_above)
    return Doubts(gaps, skipped, sorted(unseen.difference(targets or ())))


@lru_cache(maxsize=2)
def maybe_own(indexed: IndexedGraph) -> dict[int, bool]:
    """The external headers that may be the project's own, unread, and so include any other; with whether they look it.

    One in quotes may be. It looks it if it has no folder, or an ending that no library's header has. So does any that
    names a folder of the project.
    """
    possible = indexed.possible
    folders = {end.casefold() for file in indexed.graph.project_files for end in path_ends(file.directory or "")} - {""}
    found = {}
    for node in range(len(indexed.project), len(indexed.files)):
        if indexed.files[node].is_scanned:  # it was found, among a library's files
            continue
        path = indexed.files[node].name.casefold().lstrip("./")
        folder = path.rpartition("/")[0]
        if not folders.isdisjoint((folder, folder.partition("/")[0])) and not is_system_name(path):
            found[node] = True
        elif any((possible.includes[tail, node].spelling or "").startswith('"') for tail in possible.up.next[node]):
            found[node] = not folder or not path.endswith(_PUBLIC_ENDINGS) or path.endswith(".pb.h")
    return found


class Dependants:
    """What could give a file a further direct dependant. Ask `unseen_files` too."""

    def __init__(self, indexed: IndexedGraph) -> None:
        self._indexed = indexed
        self._gaps = {flags: _gaps(indexed, indexed.project, *flags) for flags in product((False, True), repeat=2)}

    def doubts(self, node: int) -> Doubts:
        indexed, file = self._indexed, self._indexed.files[node]
        skipped = [(tail, node) for tail in indexed.possible.up.next[node] if (tail, node) in indexed.not_followed]
        return Doubts(self._gaps[file.external, file.dependants_complete], skipped, [])


def unseen_files(graph: IncludeGraph) -> str | None:
    """Why the project may have files that the graph lacks, as a sentence with the cure."""
    if graph.omits_undocumented:
        return LEFT_OUT
    return None if graph.lists_every_file else NOT_LISTED


def _gaps(indexed: IndexedGraph, nodes: Iterable[int], about_externals: bool, closed_above: bool) -> list[FileGap]:
    """What Doxygen itself did not see is missing from its lists of dependants too."""
    return [
        FileGap(node, gap)
        for node in nodes
        for gap in indexed.files[node].gaps
        if about_externals or gap.hides != "externals"
        if not closed_above or gap.hides == "skipped" or gap.reason in ("unreported", "external")
    ]


def _union(reach: list[int], nodes: Iterable[int]) -> int:
    bits = 0
    for node in nodes:
        bits |= reach[node]
    return bits
