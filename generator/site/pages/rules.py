"""The project's rules, with the includes that break each: what `check` prints."""

from generator.analyse.check.breaches import Breach
from generator.analyse.check.verdict import Judge, Verdict
from generator.analyse.check.wording import coverage, evidence, footnotes
from generator.analyse.doubts import summarise
from generator.analyse.hops import caveat, verb
from generator.analyse.indexed import Edge, IndexedGraph
from generator.formats.baseline import Baseline
from generator.graph.lookup import display_path
from generator.problems import UserError, Warnings
from generator.settings import Settings
from generator.settings.rules import Rule
from generator.site.addresses import Addresses
from generator.site.pages.rows import line_link
from generator.site.values import Group, Link, Page, Part, Row, Rows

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
    """Among `hops`, None stands for those left out. `others` are further includes of a cycle.

    There is no `include` where none is to blame.
    """

    template = "parts/rule_rows.html"
    macro = "breach_row"
    include: Hop | None
    sentence: str
    hops: list[Hop | None]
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
    settings: Settings,
    baseline: Baseline,
    added: set[Edge],
    warnings: Warnings,
) -> RulesPage:
    judge = Judge(indexed, baseline, warnings, added)
    verdicts: list[Verdict] = []
    paths = list(map(display_path, indexed.files))  # not labels, as rules are about folders

    def hop(edge: Edge) -> Hop:
        includer, included = (Link(paths[node], addresses.pages[node]) for node in edge)
        return Hop(includer, line_link(indexed, addresses, edge), verb(indexed, edge), included, caveat(indexed, edge))

    def row(rule: Rule, breach: Breach, sure: bool) -> BreachRow:
        sentence, edges = evidence(indexed, paths, rule, breach, sure)
        hops, others = [hop(edge) if edge else None for edge in edges], list(map(hop, breach.others[:_MOST_OTHERS]))
        if not breach.blamed:
            return BreachRow(None, sentence, hops, [], 0)
        return BreachRow(hop(breach.include), sentence, hops, others, len(breach.others) - len(others))

    def report(number: int, rule: Rule) -> RuleReport:
        def listed(kind: str, found: list[Breach]) -> Breaches | None:
            rows = [Group([row(rule, breach, sure=kind != "unverified") for breach in found[:_MOST_ROWS]])]
            room = _ALL_RULES_BYTES // len(settings.rules) // (1 if kind == "breaches" else 4)
            listing = Rows(f"{kind}-of-{number}", f"{rule.name}: {kind}", rows, "breaches", first_bytes=room)
            return Breaches(len(found), listing) if found else None

        try:
            verdicts.append(verdict := judge.verdict(rule))
        except UserError as error:
            warnings.append(str(error))
            return RuleReport(rule.name, str(rule), error=str(error))
        return RuleReport(
            rule.name,
            str(rule),
            coverage=coverage(verdict),
            breaches=listed("breaches", verdict.breaches),
            risks=listed("unverified", verdict.risks),
            accepted=listed("accepted", verdict.accepted),
            doubts=tuple(doubt.sentence for doubt in summarise(verdict.doubts)),
        )

    reports = [report(number, rule) for number, rule in enumerate(settings.rules, start=1)]
    return RulesPage(PAGE, "Rules", reports, list(footnotes(indexed, verdicts)))
