"""Whether we may say that something is not included, and if not, why."""

from collections.abc import Collection, Iterable, Iterator
from itertools import product
from typing import Literal, NamedTuple

from generator.analysis.indexed import IndexedGraph, derived_once
from generator.model.bitset import NOTHING, members
from generator.model.digraph import Edge, Node, NodeSet, reachable_from
from generator.model.graph import Gap, IncludeGraph, Reason
from generator.model.paths import is_system_name, path_ends

_PUBLIC_ENDINGS = (".h", ".hh", ".hpp", ".hxx")


DoubtReason = Literal[
    Reason,  # a gap in one file
    "unread",  # an external header that looks like the project's own
    "unbuilt",  # an affected source that no command compiles
    "no lines",  # a file of unknown length
    "changed",  # a changed path that is not in the graph
    "undocumented",
    "unlisted",
    "unplaced",
    "excluded",
]


class Doubt(NamedTuple):
    """Why an answer may be short. `file` is None if it is about the whole input. A baseline stores the first three."""

    reason: DoubtReason
    file: Node | None = None
    text: str | None = None
    gap: Gap | None = None


class Goal(NamedTuple):
    """What a question asks whether some files reach: these `files`, and perhaps any header of a kind.

    `any_external` is for headers that the graph does not even name.
    """

    files: Collection[Node] = ()
    any_project_file: bool = False
    any_external: bool = False


ANY_PROJECT_FILE = Goal(any_project_file=True)


class Doubts(NamedTuple):
    """What we have not seen, and could change an answer. All empty if there is nothing. `not_followed` are includes
    that another configuration would add. `externals` are headers that we cannot see into.
    """

    gaps: list[Doubt]
    not_followed: list[Edge]
    externals: list[Node]


def doubts(
    indexed: IndexedGraph, sources: Iterable[Node], goal: Goal = ANY_PROJECT_FILE, gateways: NodeSet = NOTHING
) -> Doubts:
    """What could add a route from a source to the goal. Routes through the `gateways` do not count."""
    possible, files = indexed.possible, indexed.files
    avoided = set(members(gateways))
    reached = _reached(possible, sources, avoided)
    leading_there = indexed.project if goal.any_project_file else possible.up.reached_from(goal.files)
    about_externals = goal.any_external or any(files[node].external for node in goal.files)
    # If all that leads to the goal is known, no followed include can add a route.
    is_open = goal.any_project_file or goal.any_external
    closed_above = not is_open and all(files[node].dependants_complete for node in leading_there)

    edges = [(tail, head) for tail in reached for head in possible.written[tail] if head not in avoided]
    not_followed = [edge for edge in edges if edge in indexed.not_followed and edge[1] in leading_there]
    own = maybe_own(indexed)
    externals = {head for _, head in edges if files[head].external and (about_externals or head in own)}
    gaps = _gaps(indexed, reached, about_externals=about_externals, closed_above=closed_above)
    return Doubts(gaps, not_followed, sorted(externals.difference(goal.files)))


def _reached(possible: IndexedGraph, sources: Iterable[Node], avoided: set[Node]) -> list[Node]:
    following = possible.down.next
    if avoided:
        following = [[head for head in heads if head not in avoided] for heads in following]
    return sorted(reachable_from(following, sources))


@derived_once
def maybe_own(indexed: IndexedGraph) -> dict[Node, bool]:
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
        self._gaps = {
            (is_external, is_complete): _gaps(
                indexed, indexed.project, about_externals=is_external, closed_above=is_complete
            )
            for is_external, is_complete in product((False, True), repeat=2)
        }

    def doubts(self, node: Node) -> Doubts:
        indexed, file = self._indexed, self._indexed.files[node]
        skipped = [(tail, node) for tail in indexed.possible.up.next[node] if (tail, node) in indexed.not_followed]
        return Doubts(self._gaps[file.external, file.dependants_complete], skipped, [])


def unseen_files(graph: IncludeGraph) -> Doubt | None:
    """Why the project may have files that the graph lacks."""
    if graph.omits_undocumented:
        return Doubt("undocumented")
    return None if graph.lists_every_file else Doubt("unlisted")


def _gaps(indexed: IndexedGraph, nodes: Iterable[Node], *, about_externals: bool, closed_above: bool) -> list[Doubt]:
    """The gaps of these files that could hide a route."""

    def matters(gap: Gap) -> bool:
        if gap.hides == "externals" and not about_externals:
            return False
        # What Doxygen itself did not see is missing from its lists of dependants too.
        is_unseen = gap.hides == "skipped" or gap.reason in ("unreported", "external")
        return is_unseen or not closed_above

    return [
        Doubt(gap.reason, node, gap.text, gap) for node in nodes for gap in indexed.files[node].gaps if matters(gap)
    ]


def doubts_about(
    indexed: IndexedGraph, sources: Iterable[Node], goal: Goal, gateways: NodeSet = NOTHING
) -> Iterator[Doubt]:
    """The `doubts` that keep a rule unverified, or make `affected` incomplete."""
    if unseen := unseen_files(indexed.graph):
        yield unseen
    found = doubts(indexed, sources, goal, gateways)
    yield from found.gaps
    # Nobody can see inside a library's headers, so a gate asks only about those that look like the project's own.
    yield from (Doubt("unread", node) for node in found.externals if maybe_own(indexed).get(node))
