"""Judges each rule. Only proved includes break one; any other that would leaves it unverified."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from generator.analyse.check.accepted import Accepted, Finder, entries_of
from generator.analyse.check.breaches import Breach, crossings, excesses, rings
from generator.analyse.check.offences import Offences, offences
from generator.analyse.check.scope import Scope, scope_of
from generator.analyse.cycles import Cycle, cycles, cycles_among
from generator.analyse.doubts import Doubt, doubts_about
from generator.analyse.indexed import Edge, IndexedGraph, bit_set, members
from generator.analyse.routes import Routes, possible_routes, proved_routes
from generator.formats.baseline import Baseline, Entry, GapEntry, PatternEntry
from generator.graph.components import spread
from generator.graph.lookup import display_path
from generator.graph.model import File, printable
from generator.graph.roots import composed
from generator.problems import UserError, Warnings, plural
from generator.settings.rules import Rule


class Verdict(NamedTuple):
    """`breaches`, `risks` and `doubts` leave out what the baseline accepts. A risk rests on an unproved include."""

    rule: Rule
    scope: Scope
    breaches: list[Breach]
    risks: list[Breach]
    doubts: list[Doubt]
    accepted: list[Breach]
    accepted_gaps: int
    stale: list[Entry | GapEntry]

    @property
    def verified(self) -> bool:
        return not self.risks and not self.doubts


class _Findings(NamedTuple):
    """Before the baseline is applied. `possible` holds `proved`."""

    scope: Scope
    proved: Offences
    possible: Offences
    doubts: list[Doubt]


class Judge:
    def __init__(
        self, indexed: IndexedGraph, baseline: Baseline, warnings: Warnings, added: Container[Edge] = ()
    ) -> None:
        """`added` holds the includes that an older version lacks."""
        self._added = added
        self._indexed, self._baseline, self._warnings = indexed, baseline, warnings
        self._finder = Finder(indexed)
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
            stale=list(accepted.stale(possible, all_doubts, bit_set(spread(self._possible.up.next, unknown)))),
        )

    def of_other_rules(self, rules: tuple[Rule, ...]) -> list[Entry | GapEntry]:
        """The baseline's entries for rules that are gone."""
        names, stored = {composed(rule.name) for rule in rules}, self._baseline
        entries: list[Entry | GapEntry] = [*stored.breaches, *stored.unverified, *stored.gaps]
        return [entry for entry in entries if composed(entry.rule) not in names]

    def fresh_baseline(self, rules: tuple[Rule, ...], about_input: Sequence[str] = ()) -> Baseline:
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
                for reason, _, node, text, _ in of.doubts
            ),
            emptied=tuple(PatternEntry(name, pattern) for name, of in found.items() for pattern in of.scope.emptied),
            warnings=tuple(map(printable, about_input)),
        )

    def _findings(self, rule: Rule, accepted: Accepted) -> _Findings:
        try:
            scope = scope_of(self._indexed, rule, accepted.once_matched, self._warnings)
        except UserError as error:
            raise UserError(f'rule "{rule.name}": {error}') from error
        proved = offences(self._proved, self._cycles if rule.no_cycles else [], rule, scope)
        possible = offences(self._possible, self._possible_cycles if rule.no_cycles else [], rule, scope)
        return _Findings(scope, proved, possible, list(_doubts(self._possible, rule, scope)))

    def _traced(self, rule: Rule, scope: Scope, new: Offences, old: Offences, sure: bool = True) -> list[Breach]:
        routes = self._proved if sure else self._possible
        if rule.no_cycles:
            return rings(routes, self._cycles if sure else self._possible_cycles, new, self._added)
        if rule.ceiling is not None:
            return excesses(routes, self._proved, rule, new)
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
    unplaced = sum(file.path is None for file in indexed.graph.project_files)
    if unplaced and any("/" in pattern and "<" not in pattern for pattern in rule.patterns):
        sentence = f"The directory of {plural(unplaced, 'file')} is unknown, so patterns may miss them."
        yield Doubt("unplaced", f"{sentence} Give Doxygen's whole html folder, or its XML.")
    for node in sorted(spread(possible.down.next, sources)) if rule.max_lines_all is not None else ():
        file = indexed.files[node]
        if file.lines is None and not file.external and possible.up.reach[node] & scope.sources & ~(1 << node):
            cure = "Give Doxygen's XML, or its html made with VERBATIM_HEADERS=YES and SOURCE_BROWSER=YES."
            yield Doubt("no lines", f"The lines of {display_path(file)} are unknown. {cure}", node)
