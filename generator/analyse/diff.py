"""What changed between two graphs. An include that is merely unknown on one side is no change."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from generator.analyse.cycles import cycles
from generator.analyse.indexed import Count, Edge, IndexedGraph
from generator.graph.lookup import display_path
from generator.graph.model import File
from generator.graph.naming import ends_with


class Growth(NamedTuple):
    file: str
    before: Count
    after: Count


class Diff(NamedTuple):
    """Files are named by path, else by name. `unverified` counts includes that only one side could know."""

    files_added: list[str]
    files_removed: list[str]
    files_moved: list[tuple[str, str]]
    added: list[tuple[str, str]]
    removed: list[tuple[str, str]]
    new_cycles: list[list[str]]
    pulls_in_more: list[Growth]
    more_dependants: list[Growth]
    unverified: int


def diff(old: IndexedGraph, new: IndexedGraph) -> Diff:
    to_old = match_files(new, old)
    to_new = {before: after for after, before in to_old.items()}
    added, unsure_added = _only_in(new, old, to_old)
    removed, unsure_removed = _only_in(old, new, to_new)

    def new_name(node: int) -> str:
        partner = old.files[to_old[node]] if node in to_old else new.files[node]
        return display_path(partner if partner.path and not new.files[node].path else new.files[node])

    def old_name(node: int) -> str:
        return new_name(to_new[node]) if node in to_new else display_path(old.files[node])

    old_cycle = {node: index for index, cycle in enumerate(cycles(old)) for node in cycle.files}
    new_cycles = []
    for cycle in cycles(new):
        was_in = {old_cycle.get(to_old.get(node, -1)) for node in cycle.files}
        if (len(was_in) > 1 or None in was_in) and not added.isdisjoint(cycle.edges):
            new_cycles.append(sorted(map(new_name, cycle.files)))
    growth: list[list[Growth]] = []
    for side_before, side_after in ((old.down, new.down), (old.up, new.up)):
        headers = (node for node in new.project if node in to_old and not new.files[node].is_source)
        counts = (Growth(new_name(node), side_before.count(to_old[node]), side_after.count(node)) for node in headers)
        grown = [entry for entry in counts if entry.before.exact and entry.after.sure > entry.before.total]
        growth.append(sorted(grown, key=lambda entry: (entry.before.total - entry.after.sure, entry.file)))
    return Diff(
        files_added=sorted(map(new_name, _files_only_in(new, old, to_old, added))),
        files_removed=sorted(map(old_name, _files_only_in(old, new, to_new, removed))),
        files_moved=sorted(
            (display_path(old.files[before]), display_path(new.files[after]))
            for after, before in to_old.items()
            if not _same_end(old.files[before], new.files[after])
        ),
        added=sorted((new_name(tail), new_name(head)) for tail, head in added),
        removed=sorted((old_name(tail), old_name(head)) for tail, head in removed),
        new_cycles=new_cycles,
        pulls_in_more=growth[0],
        more_dependants=growth[1],
        unverified=unsure_added + unsure_removed,
    )


def match_files(one: IndexedGraph, other: IndexedGraph) -> dict[int, int]:
    """By path; then by the end of the path; then by a name that is left only once on each side."""
    groups: dict[tuple[bool, str], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, indexed in enumerate((one, other)):
        for node, file in enumerate(indexed.files):
            groups[file.external, file.name][side].append(node)
    matched: dict[int, int] = {}
    for ours, theirs in groups.values():
        for same in (_same_path, _same_end, _same_includes(one, other), lambda a, b: True):
            pairs = [(a, b) for a in ours for b in theirs if same(one.files[a], other.files[b])]
            ours_used, theirs_used = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
            for a, b in pairs:
                if ours_used[a] == theirs_used[b] == 1:
                    matched[a] = b
                    ours.remove(a)
                    theirs.remove(b)
    return matched


def _same_path(one: File, other: File) -> bool:
    return one.known_path == other.known_path and (one.path is None) == (other.path is None)


def _same_end(one: File, other: File) -> bool:
    return ends_with(one.known_path, other.known_path) or ends_with(other.known_path, one.known_path)


def _same_includes(one: IndexedGraph, other: IndexedGraph) -> Callable[[File, File], bool]:
    """Tells namesakes apart where one side knows no paths: by the names of their neighbours."""

    def neighbours(indexed: IndexedGraph, file: File) -> list[set[str]]:
        node = indexed.number[file.id]
        return [{indexed.files[near].name for near in side.next[node]} for side in (indexed.down, indexed.up)]

    return lambda a, b: any(x and x == y for x, y in zip(neighbours(one, a), neighbours(other, b), strict=True))


def _knows_every_file(indexed: IndexedGraph) -> bool:
    files = indexed.graph.project_files
    return indexed.graph.lists_every_file or all(file.complete and file.dependants_complete for file in files)


def _only_in(here: IndexedGraph, there: IndexedGraph, partner: dict[int, int]) -> tuple[set[Edge], int]:
    """The proved includes of `here` that `there` certainly lacks, and how many more it may lack."""
    every_file = _knows_every_file(there)
    ambiguous = _ambiguous(here, there, partner)
    certain, unsure = set(), 0
    for edge in here.includes:
        tail, head = edge
        if (partner.get(tail), partner.get(head)) in there.includes:
            continue
        includer = there.files[partner[tail]] if tail in partner else None
        if tail == head:  # a map without edges cannot show this
            lacks = includer is None or (includer.complete and includer.known_from not in ("map", "other maps"))
        elif head in partner and there.files[partner[head]].dependants_complete:
            lacks = True
        elif includer is None:
            lacks = every_file
        else:
            lacks = includer.externals_complete if here.files[head].external else includer.complete
        if lacks and ambiguous.isdisjoint(edge) and edge not in here.likely:
            certain.add(edge)
        else:
            unsure += 1
    return certain, unsure


def _ambiguous(here: IndexedGraph, there: IndexedGraph, partner: dict[int, int]) -> set[int]:
    """Unmatched files that may yet be an unmatched namesake, because a path is unknown."""
    taken = set(partner.values())
    left = {there.files[node].name: there.files[node] for node in there.project if node not in taken}
    return {
        node
        for node in here.project
        if node not in partner
        and (namesake := left.get(here.files[node].name))
        and (namesake.path is None or here.files[node].path is None)
    }


def _files_only_in(here: IndexedGraph, there: IndexedGraph, partner: dict[int, int], changed: set[Edge]) -> list[int]:
    """Without a file index, a file is known to be new only by an include that is."""
    involved = {node for edge in changed for node in edge}
    every_file = there.graph.lists_every_file
    return [node for node in here.project if node not in partner and (every_file or node in involved)]
