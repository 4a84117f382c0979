"""The project's rules, with the includes that break each: what `check` prints."""

from collections.abc import Sequence

from generator.analysis.baseline import Baseline
from generator.analysis.breaches import Culprit
from generator.analysis.indexed import IndexedGraph
from generator.analysis.rules import Rule
from generator.analysis.verdicts import RuleChecker, Verdict
from generator.model.digraph import Edge
from generator.model.lookup import display_path
from generator.problems import Notice, UserError, Warnings
from generator.site.addresses import Addresses
from generator.site.pages.common import line_link
from generator.site.values import Group, Link, Page, Part, Row, Rows
from generator.wording import caveat, coverage, evidence, footnotes, summarise, verb

PAGE = "rules.html"
_ALL_RULES_BYTES = 150_000
_MOST_ROWS = 1000
_MOST_OTHERS = 20


class Hop(Part, frozen=True):
    includer: Link
    line: Link | None
    verb: str
    included: Link
    caveat: str


class BreachRow(Row, frozen=True):
    """One breach of a rule.

    Among `hops`, None stands for those left out. `others` are further includes of a cycle.

    There is no `include` where none is to blame.
    """

    template = "parts/rule_rows.html"
    macro = "breach_row"
    include: Hop | None
    sentence: str
    hops: list[Hop | None]
    witness: str
    others: list[Hop]
    more_others: int


class Breaches(Part, frozen=True):
    total: int
    rows: Rows


class RuleReport(Part, frozen=True):
    name: str
    description: str
    error: str = ""
    coverage: str = ""
    breaches: Breaches | None = None
    risks: Breaches | None = None
    accepted: Breaches | None = None
    doubts: tuple[str, ...] = ()


class RulesPage(Page, frozen=True):
    template = "rules.html"
    rules: list[RuleReport]
    notes: list[str]


def rules_page(
    indexed: IndexedGraph,
    addresses: Addresses,
    rules: Sequence[Rule],
    baseline: Baseline,
    added: set[Edge],
    warnings: Warnings,
) -> RulesPage:
    checker = RuleChecker(indexed, baseline, warnings, added)
    verdicts: list[Verdict] = []
    paths = list(map(display_path, indexed.files))  # not labels, as rules are about folders

    def hop(edge: Edge) -> Hop:
        includer, included = (Link(paths[node], addresses.pages[node]) for node in edge)
        return Hop(includer, line_link(indexed, addresses, edge), verb(indexed, edge), included, caveat(indexed, edge))

    def row(rule: Rule, culprit: Culprit, *, sure: bool) -> BreachRow:
        sentence, edges, witness = evidence(indexed, paths, rule, culprit, sure=sure)
        hops, others = [hop(edge) if edge else None for edge in edges], list(map(hop, culprit.others[:_MOST_OTHERS]))
        if not culprit.blamed:
            return BreachRow(None, sentence, hops, witness, [], 0)
        return BreachRow(hop(culprit.include), sentence, hops, witness, others, len(culprit.others) - len(others))

    def report(number: int, rule: Rule) -> RuleReport:
        def listed(kind: str, found: list[Culprit]) -> Breaches | None:
            rows = [Group([row(rule, culprit, sure=kind != "unverified") for culprit in found[:_MOST_ROWS]])]
            room = _ALL_RULES_BYTES // len(rules) // (1 if kind == "breaches" else 4)
            listing = Rows(f"{kind}-of-{number}", f"{rule.name}: {kind}", rows, "breaches", first_bytes=room)
            return Breaches(len(found), listing) if found else None

        try:
            verdicts.append(verdict := checker.verdict(rule))
        except UserError as error:
            warnings.append(Notice("rule not checked", rule.name, str(error)))
            return RuleReport(rule.name, str(rule), error=str(error))
        return RuleReport(
            rule.name,
            str(rule),
            coverage=coverage(verdict),
            breaches=listed("breaches", verdict.breaches),
            risks=listed("unverified", verdict.risks),
            accepted=listed("accepted", verdict.accepted),
            doubts=tuple(text for _, text in summarise(indexed, verdict.doubts)),
        )

    reports = [report(number, rule) for number, rule in enumerate(rules, start=1)]
    return RulesPage(PAGE, "Rules", reports, list(footnotes(indexed, verdicts)))
