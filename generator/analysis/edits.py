"""The whole edit that would take an include out, line by line, and what it would save."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from generator.analysis.advice import Purpose, is_kept, uses
from generator.analysis.compiled import compiled_lines
from generator.analysis.cuts import dropped, in_doubt, losers
from generator.analysis.indexed import Edge, IndexedGraph, derived_once, weights
from generator.language.standard import ANY, BASIC, KNOWN, OF_C
from generator.model.digraph import bit_set, members
from generator.model.paths import ends_with

# An include whose use is unknown for one of these reasons may still be spare, which only a compiler can tell.
_WORTH_A_TRIAL = ("external", "hidden", "effect", "shared name", "pasted", "unnamed")


class Edit(NamedTuple):
    """Replace `edge` by includes of `instead`, and add `dependants_need`. That saves `lines` over `spared` files.

    Unless `certain`, the input may not tell all the dependants or all their routes. What the `unlisted` dependants
    need is unknown. The compiler would read `compiled` lines fewer in the whole build.
    """

    edge: Edge
    purpose: Purpose
    instead: tuple[int, ...]
    dependants_need: tuple[Edge, ...]
    lines: int
    spared: int
    certain: bool
    unlisted: int = 0
    compiled: int | None = None

    @property
    def added(self) -> list[Edge]:
        return [*((self.edge[0], head) for head in self.instead), *self.dependants_need]

    @property
    def saving(self) -> int:
        return self.lines if self.compiled is None else self.compiled


class LineChange(NamedTuple):
    """In `file`, delete `line` if it `removes` a header, and put an include of each of `adds` after it."""

    file: int
    line: int
    removes: str | None
    adds: tuple[str, ...]


@derived_once
def edits(indexed: IndexedGraph) -> list[Edit]:
    """One for each include that only passes on or shows no use, the largest saving first."""
    purposes = ((edge, uses(indexed).purpose(edge)) for edge in indexed.includes) if indexed.graph.uses else ()
    return _ranked(indexed, ((edge, one) for edge, one in purposes if one.kind in ("passes_on", "none_seen")))


def try_first(found: list[Edit]) -> list[Edit]:
    return [edit for edit in found if edit.saving > 0]


def worth_a_trial(indexed: IndexedGraph) -> list[Edit]:
    """The same for includes whose use is unknown, unless someone has said that they must stay."""

    def is_worth(edge: Edge, purpose: Purpose) -> bool:
        includer, included = (indexed.files[node] for node in edge)
        is_needed = included.name in includer.standard_headers or any(is_kept(indexed, node) for node in edge)
        is_plain = indexed.includes[edge].line and not uses(indexed).reason(edge)
        return purpose.kind == "unknown" and purpose.why in _WORTH_A_TRIAL and bool(is_plain) and not is_needed

    purposes = ((edge, uses(indexed).purpose(edge)) for edge in indexed.includes if losers(indexed, edge))
    kept = bit_set(node for node, file in enumerate(indexed.files) if file.effect and file.effect.kind == "kept")
    found = _ranked(indexed, (pair for pair in purposes if is_worth(*pair)))
    return [edit for edit in try_first(found) if not (_lost(indexed, edit.edge) | 1 << edit.edge[1]) & kept]


def _lost(indexed: IndexedGraph, edge: Edge) -> int:
    return dropped(indexed, edge) if edge[1] in indexed.project else 0


def _ranked(indexed: IndexedGraph, purposes: Iterable[tuple[Edge, Purpose]]) -> list[Edit]:
    editor = _Editor(indexed)
    return sorted((editor.edit(*pair) for pair in purposes), key=lambda edit: (-edit.saving, -edit.lines, edit.edge))


class _Editor:
    def __init__(self, indexed: IndexedGraph) -> None:
        self._indexed, self._down, self._uses = indexed, indexed.down, uses(indexed)
        self._doubtful, self._compiled = in_doubt(indexed), compiled_lines(indexed)
        self._standard = {
            indexed.files[node].name: node for node in indexed.externals if indexed.files[node].name in KNOWN
        }

    @cached_property
    def _wanted(self) -> list[int]:
        """For each file, those that it takes names from."""
        number = self._indexed.number
        return [
            bit_set(needs) | bit_set(number[use.used] for some in needs.values() for use in some) | pasted
            for needs, pasted in zip(self._uses.needs, self._uses.pasted, strict=True)
        ]

    def edit(self, edge: Edge, purpose: Purpose) -> Edit:
        indexed, down, includer = self._indexed, self._down, edge[0]
        certain, losing_it = not self._doubtful >> includer & 1, losers(indexed, edge)
        if edge[1] not in indexed.project:
            name = indexed.files[edge[1]].name
            needing = (node for node in members(losing_it) if name in indexed.files[node].standard_headers)
            edit = Edit(
                edge, purpose, (), tuple((node, edge[1]) for node in needing), 0, losing_it.bit_count(), certain
            )
            return self._with_saving(edit, losing_it)
        if not (lost := dropped(indexed, edge)):
            return Edit(edge, purpose, (), (), 0, 0, certain, compiled=0 if self._compiled else None)
        instead = sorted(one for one in self._uses.needs[includer] if lost >> one & 1 and one != edge[1])
        needed: list[Edge] = []
        after: dict[int, int] = {}
        # The include is in no cycle, so each cycle stays whole, and all its files reach the same.
        affected = sorted(members(losing_it), key=down.height.__getitem__)
        for part in (list(level) for _, level in groupby(affected, down.height.__getitem__)):
            reach = bit_set(part)
            for node in part:
                for head in down.next[node] if node != includer else [*down.next[node], *instead]:
                    if (node, head) != edge and down.height[head] != down.height[node]:
                        reach |= after.get(head) or down.reach[head]
            for node in part:
                if node != includer:
                    reach = self._supply(node, lost, reach, needed)
            after |= dict.fromkeys(part, reach)
        gone = lost & ~after[includer]
        for node in self._uses.hidden_dependants(includer):
            self._supply(node, gone, down.reach[node], needed)
        losing = Counter(files for node, reach in after.items() if (files := down.reach[node] & ~reach))
        lines = sum(times * weights(indexed).total(files) for files, times in losing.items())
        instead += self._externals_needed(_externals_lost(indexed, edge, gone), after)
        unlisted = sum(indexed.files[node].lines is None and down.reach[node] != after[node] for node in affected)
        edit = Edit(edge, purpose, tuple(instead), tuple(sorted(needed)), lines, losing.total(), certain, unlisted)
        return self._with_saving(edit, losing_it)

    def _with_saving(self, edit: Edit, affected: int) -> Edit:
        return (
            edit._replace(compiled=self._compiled.saving([edit.edge], edit.added, affected)) if self._compiled else edit
        )

    def _supply(self, node: int, lost: int, reach: int, needed: list[Edge]) -> int:
        """Adds to `needed` the fewest includes that give a dependant what it uses; returns what it then reaches."""
        indexed, gone = self._indexed, lost & ~reach
        # It may use a type without naming it, if it still sees that declared.
        completing = self._uses.completing(gone, reach) if indexed.files[node].is_source else 0
        for other in sorted(members(self._wanted[node] & gone | completing), key=lambda one: -self._down.height[one]):
            if not reach >> other & 1:
                needed.append((node, public := indexed.number.get(indexed.files[other].public_header or "", other)))
                reach |= self._down.reach[public] | self._down.reach[other]
        return reach

    def _externals_needed(self, lost: list[int], after: dict[int, int]) -> list[int]:
        """Of the standard headers, those that someone still names. Any other may be needed, for all that we know."""
        indexed = self._indexed
        spare = {node for node in lost if indexed.files[node].name in self._standard and not is_kept(indexed, node)}
        for node, reach in after.items():
            if not spare:
                break
            still = {name for name, header in self._standard.items() if self._includers[header] & reach}
            missing = set(indexed.files[node].standard_headers) - still - ({BASIC} if still else set())
            named = {self._standard.get(name) for name in missing}
            # What it needs and no lost header is, it must have had through one of them.
            spare = spare - named if ANY not in missing and named <= set(lost) else set()
        return [node for node in lost if node not in spare]

    @cached_property
    def _includers(self) -> dict[int, int]:
        return {header: bit_set(self._indexed.up.next[header]) for header in self._standard.values()}


def _externals_lost(indexed: IndexedGraph, edge: Edge, gone: int) -> list[int]:
    """Those that only the files `gone` bring. Unless it is C's, one under an #if or amid code may not move."""
    reason, kept = uses(indexed).reason, indexed.down.reach[edge[0]] & ~gone
    found, seen, queue = set(), {edge[1]}, [edge[1]]
    for tail in queue:
        for head in indexed.written[tail]:
            is_portable = head in indexed.externals and indexed.files[head].known_path in OF_C
            if head not in seen and (is_portable or reason((tail, head)) not in ("conditional", "amid code")):
                seen.add(head)
                if gone >> head & 1:
                    queue.append(head)
                elif head in indexed.externals:
                    found.add(head)
    return sorted(head for head in found if not any(kept >> tail & 1 for tail in indexed.up.next[head]))


def is_public(indexed: IndexedGraph, node: int) -> bool:
    """A header under include/ has users that we cannot see."""
    file = indexed.files[node]
    return not file.is_source and "/include/" in f"/{file.known_path}"


def line_changes(indexed: IndexedGraph, edit: Edit) -> list[LineChange]:
    """A dependant's new includes follow the one that used to bring them, so they come in where they did."""
    include, possible = indexed.includes[edit.edge], indexed.possible
    adds: dict[int, list[str]] = defaultdict(list)
    for tail, head in edit.added:
        adds[tail].append(_spelled(indexed, tail, head))
    removed = include.spelling or indexed.labels[edit.edge[1]]
    changes = [LineChange(edit.edge[0], include.line or 0, removed, tuple(adds.pop(edit.edge[0], ())))]
    for node, names in adds.items():
        leading = (head for head in possible.down.next[node] if possible.down.reach[head] >> edit.edge[0] & 1)
        written = (possible.includes[node, head] for head in leading)
        _, line = min(((bool(one.condition), one.line or 0) for one in written), default=(False, 0))
        changes.append(LineChange(node, line, None, tuple(names)))
    return changes


def _spelled(indexed: IndexedGraph, includer: int, included: int) -> str:
    """As the includer's other includes are, or else as the project's other includes of that file."""
    file, folder = indexed.files[included], indexed.files[includer].directory or ""
    if file.external:
        written = (indexed.includes[tail, included].spelling or "" for tail in indexed.up.next[included])
        return next((spelling for spelling in written if spelling.startswith('"')), file.id)
    path = file.known_path
    own = _search_roots(indexed, ((includer, head) for head in indexed.down.next[includer]))
    others = _search_roots(indexed, ((tail, included) for tail in indexed.up.next[included]), only_shared=True)
    for root, quotes in (*own, *others):
        name = path.removeprefix(root)
        is_shadowed = quotes == '""' and (beside := posixpath.join(folder, name)) != path and beside in _paths(indexed)
        # Of two folders that both lead there, the project has settled on one.
        if path.startswith(root) and not is_shadowed and (root in dict(others) or "/" not in name or not others):
            return quotes[0] + name + quotes[1]
    return f'"{posixpath.relpath(path, folder or ".")}"'


@derived_once
def _paths(indexed: IndexedGraph) -> set[str]:
    return {file.known_path for file in indexed.graph.project_files}


def _search_roots(indexed: IndexedGraph, edges: Iterable[Edge], only_shared: bool = False) -> list[tuple[str, str]]:
    """The folders from which these includes name their files, each with its quotes, the commonest first."""

    def roots() -> Iterator[tuple[str, str]]:
        for tail, head in edges:
            spelling, path = indexed.includes[tail, head].spelling or "", indexed.files[head].known_path
            if spelling[:1] in ('"', "<") and ends_with(path, spelling[1:-1]):
                root = path.removesuffix(spelling[1:-1])
                # A name found beside its includer may work from nowhere else.
                if not (only_shared and spelling[0] == '"' and root.rstrip("/") == indexed.files[tail].directory):
                    yield root, spelling[0] + spelling[-1]

    return [root for root, _ in Counter(roots()).most_common()]
