"""Checks each rule. Only proved includes break one; any other that would leaves it unverified."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from generator.analysis.baseline import (
    Accepted,
    Baseline,
    Entry,
    GapEntry,
    PatternEntry,
    StoredPaths,
    Violations,
    WarningEntry,
    entries_of,
)
from generator.analysis.chains import Chain
from generator.analysis.cycles import Cycle, Remedy, cycles, cycles_among, loop_through, remedy
from generator.analysis.doubts import Doubt, doubts_about
from generator.analysis.indexed import Edge, IndexedGraph, Routes, possible_routes, proved_routes, weights
from generator.model.digraph import bit_set, members, reachable_from, shortest_path
from generator.model.graph import File, printable
from generator.model.lookup import display_path, matching
from generator.model.paths import composed
from generator.problems import Notice, UserError, Warnings, did_you_mean, plural
from generator.settings import Rule


class Ban(NamedTuple):
    """Two sets of files."""

    sources: int
    targets: int


class Scope(NamedTuple):
    """`emptied` holds the patterns that match nothing now, though the baseline shows that they once did."""

    sources: int
    targets: int
    bans: list[Ban]
    emptied: list[str]


def scope_of(indexed: IndexedGraph, rule: Rule, once_matched: Callable[[str], bool], warnings: Warnings) -> Scope:
    project, everything = indexed.project_bits, (1 << len(indexed.files)) - 1
    emptied = []

    def select(patterns: tuple[str, ...], among: int, may_be_empty: bool) -> int:
        excused = False
        for pattern in patterns:
            bare = pattern.removeprefix("!")
            if _matched(indexed, (bare,)):
                continue
            excused = True
            problem = f'the pattern "{pattern}" matches no file.'
            deeper = _deeper(indexed, pattern)
            if once_matched(bare):
                emptied.append(bare)
            elif not rule.allow_unmatched:
                cure = " To ban what is not there yet, set allow_unmatched = true." * may_be_empty
                raise UserError(f"{problem}{deeper or _hint(indexed, pattern)}{cure}")
            elif pattern == bare and (not may_be_empty or (deeper and not pattern.startswith("/"))):
                warnings.append(
                    Notice(
                        "unmatched pattern",
                        f"{rule.name}: {pattern}",
                        f'rule "{rule.name}": {problem}{deeper or _hint(indexed, pattern)}',
                    )
                )
        chosen = _matched(indexed, patterns) & among
        if not chosen and not excused and not (rule.allow_unmatched and may_be_empty):
            problem = f"{', '.join(patterns)} leaves no file that the rule could apply to."
            problem += _deeper(indexed, patterns[0])
            if not rule.allow_unmatched:
                raise UserError(problem)
            warnings.append(Notice("empty rule", rule.name, f'rule "{rule.name}": {problem}'))
        return chosen

    bans = []
    sources = targets = above = 0
    for depth, patterns in enumerate(rule.layers):
        layer = select(patterns, everything & ~above, may_be_empty=True)  # a file is in the first layer that matches
        if depth:
            bans.append(Ban(layer & project, above))
            sources, targets = sources | layer & project, above
        above |= layer
    if not rule.layers:
        sources = select(rule.sources, project, may_be_empty=False) if rule.sources else project
    elif not sources and not emptied:
        warnings.append(
            Notice(
                "empty rule",
                rule.name,
                f'rule "{rule.name}": no file lies in a layer below another, so it checks nothing.',
            )
        )
    if rule.must_not_reach:
        targets = select(rule.must_not_reach, everything, may_be_empty=True)
        bans.append(Ban(sources, targets))
    return Scope(sources, targets, bans, emptied)


def _matched(indexed: IndexedGraph, patterns: tuple[str, ...]) -> int:
    return bit_set(indexed.number[file.id] for file in matching(indexed.files, patterns))


def _deeper(indexed: IndexedGraph, pattern: str) -> str:
    """A pattern with a slash holds only at the top, and Doxygen chooses where the top is."""
    bare = pattern.removeprefix("!")
    deeper = "**/" + bare.removeprefix("./").lstrip("/")
    found = "<" not in bare and matching(indexed.graph.project_files, [deeper])
    return f' Did you mean "{pattern.removesuffix(bare)}{deeper}"?' if found else ""


def _hint(indexed: IndexedGraph, pattern: str) -> str:
    files = indexed.graph.project_files
    if "<" in pattern:
        return "" if indexed.externals else " The input names no external headers; maps alone never do."
    if unknown := sum(file.path is None for file in files):
        return f" The input does not tell the directory of {plural(unknown, 'file')}."
    folder = pattern.removeprefix("!").removesuffix("/**")
    hint = did_you_mean(folder, {file.directory for file in files if file.directory})
    hint = hint or (f" Paths look like {display_path(files[0])}." if files else "")
    return hint + " Files without documentation need EXTRACT_ALL=YES." * indexed.graph.omits_undocumented


def violations(routes: Routes, cycles: list[Cycle], rule: Rule, scope: Scope) -> Violations:
    found = Violations({}, {})
    for ban in scope.bans:
        for source in members(ban.sources):
            if reached := routes.down.reach[source] & ban.targets & ~(1 << source):
                found.pairs[source] = reached
    for cycle in cycles:
        if any(scope.sources >> node & 1 for node in cycle.files):
            for tail, head in cycle.edges:
                found.pairs[tail] = found.pairs.get(tail, 0) | 1 << head
    if rule.ceiling is not None:
        for source in members(scope.sources):
            if (count := size(routes.indexed, rule, routes.down.reach[source] ^ 1 << source)) > rule.ceiling:
                found.counts[source] = count
    return found


def size(indexed: IndexedGraph, rule: Rule, files: int) -> int:
    """In the unit of the rule's ceiling."""
    if rule.max_lines_all is not None:
        return weights(indexed).total(files)
    return (files & indexed.project_bits).bit_count()


@dataclass(frozen=True)
class Culprit:
    """`chain` passes through `include`. What `count` counts depends on the rule.

    For a ban, it is the files that break the rule through this include. For a cycle, it is the cycle's files, and
    `others` must go too; any one of its `alternatives` could go instead. Unless `blamed`, these are only
    candidates. For a ceiling, it is what the chain's first file pulls in, and `include` brings the most.
    """

    include: Edge
    chain: Chain
    count: int
    others: tuple[Edge, ...] = ()
    alternatives: tuple[Edge, ...] = ()
    blamed: bool = True


def crossings(routes: Routes, bans: list[Ban], new: Violations, old: Violations) -> list[Culprit]:
    """One for each include by which a chain first crosses the line. Without them all, no new violation is left."""
    sources: dict[Edge, int] = {}
    chains: dict[Edge, Chain] = {}
    for ban in bans:
        for edge, behind, chain in _crossings(routes, ban, new, old):
            sources[edge] = sources.get(edge, 0) | behind
            chains[edge] = min(chains.get(edge, chain), chain, key=len)
    found = (Culprit(edge, chain, sources[edge].bit_count()) for edge, chain in chains.items())
    return sorted(found, key=lambda culprit: (-culprit.count, culprit.include))


def _crossings(routes: Routes, ban: Ban, new: Violations, old: Violations) -> Iterator[tuple[Edge, int, Chain]]:
    breaking, with_old = ban.sources & bit_set(new.pairs), bit_set(old.pairs)
    if not breaking:
        return
    reach = routes.down.reach
    targets = beyond = 0
    for source in members(breaking):
        targets |= new.pairs[source]
    # What only accepted violators reach lies beyond the line too. That puts the blame on the include that is new.
    for source in members(ban.sources & with_old & ~breaking):
        beyond |= reach[source]
    beyond |= targets
    before = Routes(routes.indexed, (edge for edge in routes.edges if not beyond >> edge[1] & 1)).up
    for tail, head in routes.edges:
        if not beyond >> head & 1 or not reach[head] & targets:
            continue
        behind = before.reach[tail] & breaking & ~(1 << head)
        in_doubt = behind & with_old if targets >> head & 1 else behind
        behind ^= bit_set(source for source in members(in_doubt) if not new.pairs[source] & reach[head])
        if behind:
            way_in = shortest_path(before.next.__getitem__, [tail], behind)[::-1]
            yield (
                (tail, head),
                behind,
                way_in + shortest_path(routes.down.next.__getitem__, [head], new.pairs[way_in[0]]),
            )


def rings(routes: Routes, cycles: list[Cycle], new: Violations, added: Container[Edge]) -> list[Culprit]:
    """One for each cycle. It blames the includes that are unproved, or else `added`, or else not in the baseline."""
    indexed, found = routes.indexed, []
    for cycle in cycles:
        gained = [(tail, head) for tail, head in cycle.edges if new.pairs.get(tail, 0) >> head & 1]
        if not gained:
            continue
        unproved = [edge for edge in gained if edge in indexed.likely or edge in indexed.not_followed]
        blamed = {edge for edge in gained if edge in added} or set(gained)
        kind, (first, *rest) = Remedy("new", unproved) if unproved else remedy(cycle, blamed)
        chain = [first[0], *(head for _, head in loop_through(cycle, first))]
        others, alternatives = ((), rest) if kind == "any" else (rest, ())
        found.append(Culprit(first, chain, len(cycle.files), tuple(others), tuple(alternatives), kind == "new"))
    return found


def excesses(routes: Routes, proved: Routes, rule: Rule, new: Violations) -> list[Culprit]:
    """One for each file over a ceiling. If unproved includes take it over, the chain leads to one of them."""
    down, found = routes.down, []
    for node, count in new.counts.items():
        if unproved := down.reach[node] & ~proved.down.reach[node] & routes.indexed.project_bits:
            chain = shortest_path(down.next.__getitem__, [node], unproved)
        else:
            chain = [node, max(down.next[node], key=lambda head: size(routes.indexed, rule, down.reach[head]))]
        found.append(Culprit((chain[-2], chain[-1]), chain, count))
    return sorted(found, key=lambda culprit: (-culprit.count, culprit.chain))


class Verdict(NamedTuple):
    """`breaches`, `risks` and `doubts` leave out what the baseline accepts. A risk rests on an unproved include."""

    rule: Rule
    scope: Scope
    breaches: list[Culprit]
    risks: list[Culprit]
    doubts: list[Doubt]
    accepted: list[Culprit]
    accepted_gaps: int
    stale: list[Entry | GapEntry]

    @property
    def verified(self) -> bool:
        return not self.risks and not self.doubts


class _Findings(NamedTuple):
    """Before the baseline is applied. `possible` holds `proved`."""

    scope: Scope
    proved: Violations
    possible: Violations
    doubts: list[Doubt]


class RuleChecker:
    def __init__(
        self, indexed: IndexedGraph, baseline: Baseline, warnings: Warnings, added: Container[Edge] = ()
    ) -> None:
        """`added` holds the includes that an older version lacks."""
        self._added = added
        self._indexed, self._baseline, self._warnings = indexed, baseline, warnings
        self._finder = StoredPaths(indexed)
        self._proved = proved_routes(indexed)
        self._possible = possible_routes(self._proved)

    def verdict(self, rule: Rule) -> Verdict:
        accepted = Accepted(self._baseline, rule.name, self._finder)
        scope, proved, possible, all_doubts = self._findings(rule, accepted)
        new = proved.beyond(accepted.breaches)
        tolerated = proved.joined(accepted.breaches).joined(accepted.unverified)
        at_risk = possible.beyond(tolerated)
        at_risk = at_risk._replace(counts={node: n for node, n in at_risk.counts.items() if node not in new.counts})
        doubts = [doubt for doubt in all_doubts if not accepted.covers(doubt)]
        files = self._indexed.files
        unknown = [doubt.file for doubt in doubts if doubt.file is not None and _hides_reach(files[doubt.file], doubt)]
        risks = self._traced(rule, scope, at_risk, tolerated, sure=False)
        accepted_risks = self._traced(rule, scope, possible.beyond(proved).beyond(at_risk), proved, sure=False)
        return Verdict(
            rule,
            scope,
            breaches=self._traced(rule, scope, new, accepted.breaches),
            risks=risks,
            doubts=doubts,
            accepted=self._traced(rule, scope, proved.beyond(new), new),
            accepted_gaps=len(all_doubts) - len(doubts) + (len(accepted_risks) if not new.counts else 0),
            stale=list(accepted.stale(possible, all_doubts, bit_set(reachable_from(self._possible.up.next, unknown)))),
        )

    def of_other_rules(self, rules: tuple[Rule, ...]) -> list[Entry | GapEntry]:
        """The baseline's entries for rules that are gone."""
        names, stored = {composed(rule.name) for rule in rules}, self._baseline
        entries: list[Entry | GapEntry] = [*stored.breaches, *stored.unverified, *stored.gaps]
        return [entry for entry in entries if composed(entry.rule) not in names]

    def fresh_baseline(self, rules: tuple[Rule, ...], about_input: Sequence[Notice] = ()) -> Baseline:
        """Accepts all that there is today, with the warnings `about_input`."""
        indexed = self._indexed
        found = {rule.name: self._findings(rule, Accepted(self._baseline, rule.name, self._finder)) for rule in rules}
        return Baseline(
            breaches=tuple(entry for name, of in found.items() for entry in entries_of(indexed, name, of.proved)),
            unverified=tuple(
                entry
                for name, of in found.items()
                for entry in entries_of(indexed, name, of.possible.beyond(of.proved))
            ),
            gaps=tuple(
                GapEntry(name, reason, None if node is None else display_path(indexed.files[node]), text)
                for name, of in found.items()
                for reason, node, text, _ in of.doubts
            ),
            emptied=tuple(PatternEntry(name, pattern) for name, of in found.items() for pattern in of.scope.emptied),
            warnings=tuple(WarningEntry(warning.kind, printable(warning.about)) for warning in about_input),
        )

    def _findings(self, rule: Rule, accepted: Accepted) -> _Findings:
        try:
            scope = scope_of(self._indexed, rule, accepted.once_matched, self._warnings)
        except UserError as error:
            raise UserError(f'rule "{rule.name}": {error}') from error
        proved = violations(self._proved, self._cycles if rule.no_cycles else [], rule, scope)
        possible = violations(self._possible, self._possible_cycles if rule.no_cycles else [], rule, scope)
        return _Findings(scope, proved, possible, list(_doubts(self._possible, rule, scope)))

    def _traced(self, rule: Rule, scope: Scope, new: Violations, old: Violations, sure: bool = True) -> list[Culprit]:
        routes = self._proved if sure else self._possible
        if rule.no_cycles:
            return rings(routes, self._cycles if sure else self._possible_cycles, new, self._added)
        if rule.ceiling is not None:
            return excesses(routes, self._proved, rule, new)
        assert rule.must_not_reach or rule.layers, "a kind of rule that is not traced here would always pass"
        return crossings(routes, scope.bans, new, old)

    @cached_property
    def _cycles(self) -> list[Cycle]:
        return cycles(self._indexed)

    @cached_property
    def _possible_cycles(self) -> list[Cycle]:
        clashes = self._indexed.possible.clashes
        return cycles_among(self._indexed, (edge for edge in self._possible.edges if edge not in clashes))


def _hides_reach(file: File, doubt: Doubt) -> bool:
    return doubt.reason == "no lines" or not (file.external or file.complete)


def _doubts(possible: Routes, rule: Rule, scope: Scope) -> Iterator[Doubt]:
    indexed = possible.indexed
    sources, targets = members(scope.sources), members(scope.targets) if scope.bans else None
    bans_the_unseen = bool(scope.bans) and (rule.allow_unmatched or bool(scope.emptied))
    yield from doubts_about(indexed, sources, targets, any_external=bans_the_unseen)
    unplaced = any(file.path is None for file in indexed.graph.project_files)
    if unplaced and any("/" in pattern and "<" not in pattern for pattern in rule.patterns):
        yield Doubt("unplaced")
    for node in sorted(reachable_from(possible.down.next, sources)) if rule.max_lines_all is not None else ():
        file = indexed.files[node]
        if file.lines is None and not file.external and possible.up.reach[node] & scope.sources & ~(1 << node):
            yield Doubt("no lines", node)
