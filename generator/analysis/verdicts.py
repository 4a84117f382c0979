"""Checks each rule. Only proved includes break one; any other that would leaves it unverified."""

from collections.abc import Container, Iterable, Iterator, Sequence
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
from generator.analysis.breaches import Culprit, Includes, includes_to_check
from generator.analysis.doubts import ANY_PROJECT_FILE, Doubt, Goal, doubts_about
from generator.analysis.indexed import IndexedGraph
from generator.analysis.rules import NoCycles, Rule
from generator.analysis.scope import Scope, Selector
from generator.model.bitset import bit_set, members
from generator.model.digraph import Edge, NodeSet, reachable_from
from generator.model.graph import printable
from generator.model.lookup import display_path
from generator.model.paths import composed
from generator.problems import Notice, UserError, Warnings


class Verdict(NamedTuple):
    """The result of checking one rule.

    `breaches`, `risks` and `doubts` leave out what the baseline accepts. No command is known to take a risk.
    """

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
    """What breaks a rule, before the baseline is applied. `possible` holds `proved`."""

    scope: Scope
    emptied: list[str]
    proved: Violations
    possible: Violations
    doubts: list[Doubt]


class RuleChecker:
    def __init__(
        self, indexed: IndexedGraph, baseline: Baseline, warnings: Warnings, added: Container[Edge] = ()
    ) -> None:
        """`added` holds the includes that an older version lacks."""
        self._indexed, self._baseline, self._warnings = indexed, baseline, warnings
        self._stored_paths = StoredPaths(indexed)
        self._proved, self._possible = includes_to_check(indexed, added)

    def verdict(self, rule: Rule) -> Verdict:
        accepted = Accepted(self._baseline, rule.name, self._stored_paths)
        found = self._findings(rule, accepted)

        def culprits(includes: Includes, new: Violations, old: Violations) -> list[Culprit]:
            return [] if new.is_empty else rule.culprits(includes, found.scope, new, old)

        new = found.proved.beyond(accepted.breaches)
        tolerated = found.proved.joined(accepted.breaches).joined(accepted.unverified)
        at_risk = found.possible.beyond(tolerated)
        # A file that is over a ceiling for certain is not at risk of it too.
        at_risk = at_risk._replace(counts={node: n for node, n in at_risk.counts.items() if node not in new.counts})
        doubts = [doubt for doubt in found.doubts if not accepted.covers(doubt)]
        accepted_gaps = len(found.doubts) - len(doubts)
        if not new.counts:
            accepted_risks = found.possible.beyond(found.proved).beyond(at_risk)
            accepted_gaps += len(culprits(self._possible, accepted_risks, found.proved))
        return Verdict(
            rule,
            found.scope,
            breaches=culprits(self._proved, new, accepted.breaches),
            risks=culprits(self._possible, at_risk, tolerated),
            doubts=doubts,
            accepted=culprits(self._proved, new=found.proved.beyond(new), old=new),
            accepted_gaps=accepted_gaps,
            stale=list(accepted.stale(found.possible, found.doubts, self._with_unknown_reach(doubts))),
        )

    def of_other_rules(self, rules: Iterable[Rule]) -> list[Entry | GapEntry]:
        """The baseline's entries for rules that are gone."""
        names = {composed(rule.name) for rule in rules}
        stored = self._baseline
        entries: list[Entry | GapEntry] = [*stored.breaches, *stored.unverified, *stored.gaps]
        return [entry for entry in entries if composed(entry.rule) not in names]

    def fresh_baseline(self, rules: Iterable[Rule], about_input: Sequence[Notice] = ()) -> Baseline:
        """Accepts all that there is today, with the warnings `about_input`."""
        indexed = self._indexed
        breaches: list[Entry] = []
        unverified: list[Entry] = []
        gaps, emptied = [], []
        for rule in rules:
            found = self._findings(rule, Accepted(self._baseline, rule.name, self._stored_paths))
            breaches += entries_of(indexed, rule.name, found.proved)
            unverified += entries_of(indexed, rule.name, found.possible.beyond(found.proved))
            emptied += [PatternEntry(rule.name, pattern) for pattern in found.emptied]
            for doubt in found.doubts:
                path = None if doubt.file is None else display_path(indexed.files[doubt.file])
                gaps.append(GapEntry(rule.name, doubt.reason, path, doubt.text))
        return Baseline(
            breaches=tuple(breaches),
            unverified=tuple(unverified),
            gaps=tuple(gaps),
            emptied=tuple(emptied),
            warnings=tuple(WarningEntry(warning.kind, printable(warning.about)) for warning in about_input),
        )

    def _findings(self, rule: Rule, accepted: Accepted) -> _Findings:
        select = Selector(
            self._indexed, rule.name, accepted.once_matched, self._warnings, allow_unmatched=rule.allow_unmatched
        )
        try:
            scope = rule.scope(select)
        except UserError as error:
            raise UserError(f'rule "{rule.name}": {error}') from error
        proved = rule.violations(self._proved, scope)
        possible = rule.violations(self._possible, scope).joined(proved)
        may_ban_the_unseen = rule.allow_unmatched or bool(select.emptied)
        doubts = list(dict.fromkeys(self._doubts(rule, scope, may_ban_the_unseen=may_ban_the_unseen)))
        return _Findings(scope, select.emptied, proved, possible, doubts)

    def _doubts(self, rule: Rule, scope: Scope, *, may_ban_the_unseen: bool) -> Iterator[Doubt]:
        indexed = self._indexed
        sources = members(scope.sources & ~scope.gateways)
        goal = ANY_PROJECT_FILE
        if scope.bans:
            goal = Goal(members(scope.targets), any_external=may_ban_the_unseen)
        yield from doubts_about(indexed, sources, goal, scope.gateways)
        has_unplaced = any(file.path is None for file in indexed.graph.project_files)
        if has_unplaced and any("/" in pattern and "<" not in pattern for pattern in rule.patterns):
            yield Doubt("unplaced")
        yield from rule.doubts(self._possible, scope)

    def _with_unknown_reach(self, doubts: Iterable[Doubt]) -> NodeSet:
        """The set of files that lead to a doubt which hides a part of what they reach."""
        hiding = []
        for doubt in doubts:
            if doubt.file is not None:
                file = self._indexed.files[doubt.file]
                if doubt.reason == "no lines" or not (file.external or file.complete):
                    hiding.append(doubt.file)
        return bit_set(reachable_from(self._possible.joined.up.next, hiding))


def accepted_in_cycles(indexed: IndexedGraph, baseline: Baseline, rules: Iterable[Rule]) -> set[Edge]:
    """The includes that lay in a cycle when the baseline was written."""
    edges = set()
    for rule in rules:
        if isinstance(rule, NoCycles):
            pairs = Accepted(baseline, rule.name, StoredPaths(indexed)).breaches.pairs
            edges |= {(tail, head) for tail, heads in pairs.items() for head in members(heads)}
    return edges
