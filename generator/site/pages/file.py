"""The page of a project file or an external header."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, islice

from generator.analysis.advice import uses
from generator.analysis.compiled import compiled_lines
from generator.analysis.cuts import dropped_by_include
from generator.analysis.cycles import Cycle
from generator.analysis.doubts import Dependants, doubts
from generator.analysis.indexed import Count, IndexedGraph, Traversal, weights
from generator.model.bitset import NOTHING, has
from generator.model.digraph import Edge, Node
from generator.model.graph import Direction, File, KnownFrom
from generator.model.paths import folded
from generator.problems import plural
from generator.site.addresses import Addresses
from generator.site.pages.common import Pictures
from generator.site.pages.cycles import cycle_address
from generator.site.values import Group, Link, NameRow, Page, Part, Picture, Prose, Question, Row, Rows
from generator.wording import KIND_WORDS, condition_and_takers, explain, takers, why_unknown

_NAMES_SHOWN = 4

# Indirect lists grow as files times files. Past so many pairs of a file and one that it reaches, each list stops at its
# nearest files, and a script loads the rest from the shared data.
_MOST_PAIRS_WRITTEN = 300_000
_NEAREST_ROWS = 16

_SOURCE_IN_WORDS: dict[KnownFrom | None, str] = {
    "xml": "Doxygen's XML",
    "list": "the #include list of its Doxygen page",
    "dot": "Doxygen's .dot files",
    "svg": "Doxygen's SVG pictures",
    "map": "its own include map",
    "other maps": "the other files' maps",
    "listing": "its source listing",
    "source": "its code",
    "compiler": "the compiler",
    None: "",
}


class UsedName(Part, frozen=True):
    """A name that an include brings. `source` is the file that has it, if that is not the included one."""

    text: str
    line: Link | None
    source: Link | None


class PurposeNote(Part, frozen=True):
    kind: str
    why: str
    names: list[UsedName]
    more: int


class IncludeRow(Row, frozen=True):
    """One of a file's includes. `resolved` tells namesakes apart, where a spelling such as "util.h" does not."""

    template = "parts/directive_rows.html"
    macro = "include_row"
    target: Link
    spelled: bool
    resolved: str
    line: Link | None
    likely: bool
    condition: str | None
    takers: str
    remark: str
    only_route: int
    route_lines: Count | None
    certain: bool
    key: str
    purpose: PurposeNote | None


class NotFollowedRow(Row, frozen=True):
    """An include that was not followed. `other` is the included file, by its spelling, or the includer."""

    template = "parts/directive_rows.html"
    macro = "not_followed_row"
    other: Link
    forwards: bool
    line: Link | None
    condition: str


def include_rows(indexed: IndexedGraph, addresses: Addresses, node: Node, *, certain: bool) -> list[IncludeRow]:
    dropped, weigh = dropped_by_include(indexed, node), weights(indexed)
    rows = []
    for other in indexed.down_from(node).written(node):
        include, label, lost = indexed.includes[node, other], indexed.labels[other], dropped.get(other, NOTHING)
        spelling = include.spelling or label
        rows.append(
            IncludeRow(
                target=Link(spelling, addresses.pages[other]),
                spelled=not (include.spelling or "-").startswith("-"),
                resolved=label if label.strip("<>") not in spelling else "",
                line=addresses.line_of(node, include.line),
                likely=include.evidence == "likely",
                condition=include.condition,
                takers=takers(indexed, (node, other)),
                remark=_remark(indexed, node, other),
                only_route=lost.bit_count(),
                route_lines=weigh.count(lost) if lost else None,
                certain=certain,
                key=addresses.keys[other],
                purpose=_purpose(indexed, addresses, node, other),
            )
        )
    return rows


def _purpose(indexed: IndexedGraph, addresses: Addresses, node: Node, other: int) -> PurposeNote | None:
    if not indexed.graph.uses or other == node:
        return None
    found = uses(indexed).purpose((node, other))
    if found.why == "external":
        return None
    names = [
        UsedName(
            name.text, addresses.line_of(node, name.line), None if name.file == other else addresses.links[name.file]
        )
        for name in found.names[:_NAMES_SHOWN]
    ]
    more = found.more + len(found.names) - len(names)
    return PurposeNote(KIND_WORDS[found.kind], why_unknown(indexed, found), names, more)


def _remark(indexed: IndexedGraph, node: Node, other: int) -> str:
    if indexed.files[node].is_scanned:
        written = (indexed.includes[node, other].spelling or "")[1:-1].lstrip("./")
        path = indexed.files[other].known_path
        is_misspelled = not path.endswith(written) and folded(path).endswith(folded(written.replace("\\", "/")))
        if other == node:
            return "itself"
        return "spelled so that only Windows finds it" if is_misspelled else ""
    if other == node:
        return "itself: probably a name clash"
    return "probably a name clash" if (node, other) in indexed.clashes else ""


def not_followed_rows(traversal: Traversal, addresses: Addresses, node: Node) -> list[NotFollowedRow]:
    indexed, forwards = traversal.indexed, traversal.forwards
    rows = []
    for other in indexed.possible.written[node] if forwards else indexed.possible.up.next[node]:
        includer, included = traversal.edge(node, other)
        if skipped := indexed.not_followed.get((includer, included)):
            link = Link(skipped.spelling, addresses.pages[other]) if forwards else addresses.links[other]
            rows.append(NotFollowedRow(link, forwards, addresses.line_of(includer, skipped.line), skipped.condition))
    return rows


class Lists(Part, frozen=True):
    """A file's lists in one direction. `conditional` counts the further files that not-followed includes would add.
    `nothing` is set if no project file lies this way in any configuration.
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
        self._writes_all = pairs <= _MOST_PAIRS_WRITTEN

    def _may_have_unseen_dependants(self, node: Node) -> bool:
        return not self._indexed.up.next[node] and (
            self._indexed.graph.omits_undocumented or any(self._dependants.doubts(node))
        )

    def of(self, node: Node, traversal: Traversal) -> Lists:
        indexed, name = self._indexed, traversal.direction.value
        title = f"{indexed.labels[node]} {'includes' if traversal.forwards else 'is included by'}"
        nearest = traversal.next[node]
        further = chain.from_iterable(islice(traversal.levels(node), 1, None))
        indirect = list(further if self._writes_all else islice(further, _NEAREST_ROWS))
        count, sure = traversal.count(node), traversal.sure_reach[node]
        guessed = {other: "likely" for other in indirect if not has(sure, other)} if count.sure < count.total else {}
        if traversal.forwards:
            direct = Rows(
                name,
                f"{title}, directly",
                [Group(include_rows(indexed, self._addresses, node, certain=count.exact))],
                style="directives",
            )
        else:
            unusual = {other: _mark(indexed, (other, node)) for other in nearest}
            direct = Rows(name, f"{title}, directly", self._by_directory(nearest, unusual))
        skipped = not_followed_rows(traversal, self._addresses, node)
        possible = indexed.possible.towards(traversal.direction)
        why = Question(self._addresses.keys[node], name)
        return Lists(
            direct_count=traversal.direct_count(node),
            all_count=count,
            direct=direct,
            indirect=Rows(f"{name}-all", f"{title}, indirectly", self._by_directory(indirect, guessed), why=why),
            left_to_script=traversal.reach[node].bit_count() - 1 - len(nearest) - len(indirect),
            externals=self._externals(traversal, node, indirect) if traversal.forwards else None,
            not_followed=Rows(f"{name}-not-followed", f"{title}, under #if", [Group(skipped)], style="directives"),
            conditional=(possible.reach[node] & ~traversal.reach[node]).bit_count(),
            nothing=not count.total and count.exact and not self._in_doubt(node, traversal),
        )

    def _in_doubt(self, node: Node, traversal: Traversal) -> bool:
        return any(doubts(self._indexed, [node])) if traversal.forwards else self._may_have_unseen_dependants(node)

    def _externals(self, down: Traversal, node: Node, indirect: list[Node]) -> Rows:
        """The external headers that come in only through other files."""
        indexed = self._indexed
        first = indexed.externals.start
        reached = {head for tail in (*down.next[node], *indirect) for head in down.written(tail) if head >= first}
        rows = [
            self._marked(other, "likely" if indexed.likely and not has(indexed.up.sure_reach[other], node) else "")
            for other in sorted(reached.difference(down.written(node)))
        ]
        return Rows("external", f"{indexed.labels[node]} reaches these external headers", [Group(rows)])

    def _marked(self, node: Node, mark: str | None) -> NameRow:
        return NameRow(self._addresses.links[node], mark) if mark else self._rows[node]

    def _by_directory(self, nodes: Iterable[Node], marks: Mapping[int, str]) -> list[Group]:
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
        if None in grouped:
            groups.append(Group(grouped[None], Link("Directory unknown", None)))
        return groups


def _mark(indexed: IndexedGraph, edge: Edge) -> str:
    return "likely" if edge in indexed.likely else condition_and_takers(indexed, edge)


class FilePage(Page, frozen=True):
    template = "file.html"
    file: File
    key: str
    breadcrumb: list[Link]
    elsewhere: list[Link]
    note: Prose | None
    known_from: str
    shows_uses: bool
    omits_undocumented: bool
    gaps: list[str]
    external_count: int
    lines_all: Count | None
    compiled: int | None
    includes_itself: bool
    cycle: Link | None
    sources: Count | None
    includes: Lists
    included_by: Lists
    includes_figure: Picture | None
    included_by_figure: Picture | None


def file_page(
    indexed: IndexedGraph,
    addresses: Addresses,
    lists: FileLists,
    pictures: Pictures,
    node: Node,
    cycle: Cycle | None,
    note: Prose | None,
    changes: Link,
) -> FilePage:
    file = indexed.files[node]
    elsewhere = (
        changes,
        Link("Doxygen page", addresses.doxygen(node)),
        Link("Source", addresses.source(node)),
    )
    return FilePage(
        page=addresses.pages[node],
        title=indexed.labels[node],
        file=file,
        key=addresses.keys[node],
        breadcrumb=addresses.breadcrumb(file.directory),
        elsewhere=[link for link in elsewhere if link.href],
        note=note,
        known_from=_SOURCE_IN_WORDS[file.known_from],
        shows_uses=bool(indexed.graph.uses and indexed.down.next[node]),
        omits_undocumented=indexed.graph.omits_undocumented,
        gaps=[explain(file, gap) for gap in file.gaps],
        external_count=sum(other not in indexed.project for other in indexed.down_from(node).written(node)),
        lines_all=weights(indexed).pulled_in(node) if indexed.down.next[node] else None,
        compiled=compiled.of(node) if (compiled := compiled_lines(indexed)) else None,
        includes_itself=(node, node) in indexed.includes,
        cycle=cycle and Link(f"a cycle of {plural(len(cycle.files), 'file')}", cycle_address(addresses, cycle)),
        sources=indexed.up.count(node, indexed.sources) if indexed.sources else None,
        includes=lists.of(node, indexed.down_from(node)),
        included_by=lists.of(node, indexed.up),
        includes_figure=pictures.of_file(node, Direction.INCLUDES, on_own_page=True),
        included_by_figure=pictures.of_file(node, Direction.INCLUDED_BY, on_own_page=True),
    )
