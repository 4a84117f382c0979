"""The lists on a file's page: what it includes and what includes it, directly or not."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, islice

from generator.analyse.absence import Dependants, doubts
from generator.analyse.indexed import Count, IndexedGraph, Traversal
from generator.analyse.weight import weights
from generator.graph.model import Include
from generator.site.addresses import Addresses
from generator.site.pages.directives import include_rows, not_followed_rows
from generator.site.values import Group, Link, NameRow, Part, Question, Rows

# Past this many files reached by the average file, writing every indirect list out would fill gigabytes.
# Such lists then stop at the nearest files, and a script loads the rest from the shared data.
_MOST_PAIRS_A_FILE = 500
_NEAREST_ROWS = 100


class Lists(Part, frozen=True):
    """One direction.

    `conditional` counts the further files that not-followed includes would add. `nothing` is set if no project file
    lies this way in any configuration.
    """

    direct_count: Count
    all_count: Count
    direct: Rows
    indirect: Rows
    left_to_script: int
    externals: Rows | None
    not_followed: Rows
    conditional: int
    nothing: bool


class FileLists:
    def __init__(self, indexed: IndexedGraph, addresses: Addresses) -> None:
        self._indexed, self._addresses = indexed, addresses
        self._dependants = Dependants(indexed)
        self._rows = list(map(NameRow, addresses.links))
        self._directories = [file.directory for file in indexed.files]
        pairs = sum(indexed.down.reach[node].bit_count() for node in indexed.project)
        self._writes_all = pairs <= _MOST_PAIRS_A_FILE * len(indexed.project)
        # All that a file's page tells of the project beyond its own neighbourhood.
        self.project_facts = (
            self._writes_all,
            bool(indexed.sources),
            weights(indexed).known,
            bool(indexed.graph.uses),
            indexed.graph.omits_undocumented,
        )

    def may_have_unseen_dependants(self, node: int) -> bool:
        return not self._indexed.up.next[node] and (
            self._indexed.graph.omits_undocumented or any(self._dependants.doubts(node))
        )

    def of(self, node: int, traversal: Traversal) -> Lists:
        indexed, name = self._indexed, traversal.direction.value
        title = f"{indexed.labels[node]} {'includes' if traversal.forwards else 'is included by'}"
        nearest = traversal.next[node]
        further = chain.from_iterable(islice(traversal.levels(node), 1, None))
        indirect = list(further if self._writes_all else islice(further, _NEAREST_ROWS))
        count, sure = traversal.count(node), traversal.sure_reach[node]
        guessed = {other: "likely" for other in indirect if not sure >> other & 1} if count.sure < count.total else {}
        if traversal.forwards:
            direct = Rows(
                name,
                f"{title}, directly",
                [Group(include_rows(indexed, self._addresses, node, count.exact))],
                style="directives",
            )
        else:
            unusual = {other: _mark(indexed.includes[other, node]) for other in nearest}
            direct = Rows(name, f"{title}, directly", self._by_directory(nearest, unusual))
        skipped, possible = (
            not_followed_rows(traversal, self._addresses, node),
            indexed.possible.towards(traversal.direction),
        )
        why = Question(self._addresses.keys[node], name)
        return Lists(
            direct_count=traversal.direct_count(node),
            all_count=count,
            direct=direct,
            indirect=Rows(f"{name}-all", f"{title}, indirectly", self._by_directory(indirect, guessed), why=why),
            left_to_script=traversal.reach[node].bit_count() - 1 - len(nearest) - len(indirect),
            externals=self._externals(node, indirect) if traversal.forwards else None,
            not_followed=Rows(f"{name}-not-followed", f"{title}, under #if", [Group(skipped)], style="directives"),
            conditional=(possible.reach[node] & ~traversal.reach[node]).bit_count(),
            nothing=not count.total and count.exact and not self._in_doubt(node, traversal),
        )

    def _in_doubt(self, node: int, traversal: Traversal) -> bool:
        return any(doubts(self._indexed, [node])) if traversal.forwards else self.may_have_unseen_dependants(node)

    def _externals(self, node: int, indirect: list[int]) -> Rows:
        """The external headers that come in only through other files."""
        indexed, written = self._indexed, self._indexed.written
        first = indexed.externals.start
        reached = {head for tail in (*indexed.down.next[node], *indirect) for head in written[tail] if head >= first}
        rows = [
            self._marked(other, "likely" if indexed.likely and not indexed.up.sure_reach[other] >> node & 1 else "")
            for other in sorted(reached.difference(written[node]))
        ]
        return Rows("external", f"{indexed.labels[node]} reaches these external headers", [Group(rows)])

    def _marked(self, node: int, mark: str | None) -> NameRow:
        return NameRow(self._addresses.links[node], mark) if mark else self._rows[node]

    def _by_directory(self, nodes: Iterable[int], marks: Mapping[int, str]) -> list[Group]:
        directories, pages = self._directories, self._addresses.directories
        grouped: dict[str | None, list[NameRow]] = defaultdict(list)
        for node in sorted(nodes):
            grouped[directories[node]].append(self._marked(node, marks[node]) if node in marks else self._rows[node])
        if grouped.keys() <= {None, ""}:
            return [Group([row for rows in grouped.values() for row in rows])]
        groups = [
            Group(grouped[path], Link(f"{path}/" if path else "Top level", pages.get(path, pages[""])))
            for path in sorted(path for path in grouped if path is not None)
        ]
        return groups + ([Group(grouped[None], Link("Directory unknown", None))] if None in grouped else [])


def _mark(include: Include) -> str:
    return "likely" if include.evidence == "likely" else f"#if {include.condition}" if include.condition else ""
