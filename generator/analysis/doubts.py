"""Whether we may say that something is not included, and if not, why."""

from collections.abc import Collection, Iterable, Iterator
from itertools import product
from typing import NamedTuple

from generator.analysis.indexed import Edge, IndexedGraph, derived_once
from generator.model.digraph import members, reachable_from
from generator.model.graph import Gap, IncludeGraph
from generator.model.paths import is_system_name, path_ends

_PUBLIC_ENDINGS = (".h", ".hh", ".hpp", ".hxx")


class Doubt(NamedTuple):
    """Why an answer may be short. `file` is None if it is about the whole input. A baseline stores the first three."""

    reason: str
    file: int | None = None
    text: str | None = None
    gap: Gap | None = None


class Doubts(NamedTuple):
    """All empty if nothing that we have not seen could change an answer.

    `not_followed` are includes that another configuration would add. `externals` are headers that we cannot see into.
    """

    gaps: list[Doubt]
    not_followed: list[Edge]
    externals: list[int]


def doubts(
    indexed: IndexedGraph,
    sources: Iterable[int],
    targets: Collection[int] | None = None,
    any_external: bool = False,
    gateways: int = 0,
) -> Doubts:
    """What could add a route from a source to a target.

    Without `targets`, to any project file. `any_external` also asks about headers that the graph does not name.
    Routes through the set of `gateways` do not count.
    """
    possible, files = indexed.possible, indexed.files
    avoided = set(members(gateways))
    reached = _reached(possible, sources, avoided)
    above = indexed.project if targets is None else possible.up.reached_from(targets)
    about_externals = any_external or any(files[node].external for node in targets or ())
    # If all that leads to the targets is known, no followed include can add a route.
    closed_above = targets is not None and not any_external and all(files[node].dependants_complete for node in above)
    edges = [(tail, head) for tail in reached for head in possible.written[tail] if head not in avoided]
    skipped = [edge for edge in edges if edge in indexed.not_followed and edge[1] in above]
    own = maybe_own(indexed)
    unseen = {head for _, head in edges if files[head].external and (about_externals or head in own)}
    gaps = _gaps(indexed, reached, about_externals, closed_above)
    return Doubts(gaps, skipped, sorted(unseen.difference(targets or ())))


def _reached(possible: IndexedGraph, sources: Iterable[int], avoided: set[int]) -> list[int]:
    following = possible.down.next
    if avoided:
        following = [[head for head in heads if head not in avoided] for heads in following]
    return sorted(reachable_from(following, sources))


@derived_once
def maybe_own(indexed: IndexedGraph) -> dict[int, bool]:
    """The external headers that may be the project's own, unread, and so include any other; with whether they look it.

    One in quotes may be. It looks it if it has no folder, or an ending that no library's header has. So does any that
    names a folder from which the project's own headers are included.
    """
    possible = indexed.possible
    directories = {file.directory or "" for file in indexed.graph.project_files}
    every_folder = {end.casefold() for directory in directories for end in path_ends(directory)}
    # Doxygen may have passed over a header in any folder. In code that we read ourselves, none was passed over.
    bracketed_folders = _bracketed_folders(possible) if indexed.graph.is_scanned else every_folder
    found = {}
    for node in range(len(indexed.project), len(indexed.files)):
        if indexed.files[node].is_scanned:  # it was found, among a library's files
            continue
        path = indexed.files[node].name.casefold().lstrip("./")
        folder = path.rpartition("/")[0]
        spellings = (possible.includes[tail, node].spelling or "" for tail in possible.up.next[node])
        is_quoted = any(spelling.startswith('"') for spelling in spellings)
        folders = every_folder if is_quoted else bracketed_folders
        if folder and not folders.isdisjoint((folder, folder.partition("/")[0])) and not is_system_name(path):
            found[node] = True
        elif is_quoted:
            found[node] = not folder or not path.endswith(_PUBLIC_ENDINGS) or path.endswith(".pb.h")
    return found


def _bracketed_folders(possible: IndexedGraph) -> set[str]:
    """The folders that the project names in <> to get at its own files, such as `kiln` in `<kiln/oven.h>`."""
    ours = len(possible.project)
    spellings = {include.spelling or "" for (_, head), include in possible.includes.items() if head < ours}
    names = (spelling[1:].casefold() for spelling in spellings if spelling.startswith("<") and "/" in spelling)
    return {name.partition("/")[0] for name in names}


class Dependants:
    """What could give a file a further direct dependant. Ask `unseen_files` too."""

    def __init__(self, indexed: IndexedGraph) -> None:
        self._indexed = indexed
        self._gaps = {flags: _gaps(indexed, indexed.project, *flags) for flags in product((False, True), repeat=2)}

    def doubts(self, node: int) -> Doubts:
        indexed, file = self._indexed, self._indexed.files[node]
        skipped = [(tail, node) for tail in indexed.possible.up.next[node] if (tail, node) in indexed.not_followed]
        return Doubts(self._gaps[file.external, file.dependants_complete], skipped, [])


def unseen_files(graph: IncludeGraph) -> Doubt | None:
    """Why the project may have files that the graph lacks."""
    return Doubt("undocumented") if graph.omits_undocumented else None if graph.lists_every_file else Doubt("unlisted")


def _gaps(indexed: IndexedGraph, nodes: Iterable[int], about_externals: bool, closed_above: bool) -> list[Doubt]:
    """What Doxygen itself did not see is missing from its lists of dependants too."""
    return [
        Doubt(gap.reason, node, gap.text, gap)
        for node in nodes
        for gap in indexed.files[node].gaps
        if about_externals or gap.hides != "externals"
        if not closed_above or gap.hides == "skipped" or gap.reason in ("unreported", "external")
    ]


def doubts_about(
    indexed: IndexedGraph,
    sources: Iterable[int],
    targets: Collection[int] | None,
    any_external: bool = False,
    gateways: int = 0,
) -> Iterator[Doubt]:
    """The arguments are those of `doubts`."""
    yield from filter(None, [unseen_files(indexed.graph)])
    found = doubts(indexed, sources, targets, any_external, gateways)
    yield from found.gaps
    # Nobody can see inside a library's headers, so a gate asks only about those that look like the project's own.
    yield from (Doubt("unread", node) for node in found.externals if maybe_own(indexed).get(node))
