"""The project's rules, and the chain behind each breach."""

from generator.analyse.baseline import load_baseline
from generator.analyse.chains import rests_on_likely
from generator.analyse.indexed import IndexedGraph
from generator.analyse.rules import breach_chain, check_rule, describe
from generator.problems import UserError, Warnings
from generator.settings import Settings
from generator.settings.rules import Rule
from generator.site.addresses import Addresses
from generator.site.values import Group, Link, Page, Part, Row, Rows

PAGE = "rules.html"
_ALL_RULES_BYTES = 200_000


class BreachRow(Row, frozen=True):
    template = "parts/rule_rows.html"
    macro = "breach_row"
    chain: list[Link]
    count: int | None
    likely: bool
    accepted: bool


class RuleReport(Part, frozen=True):
    name: str
    description: str
    new: int = 0
    breaches: Rows | None = None
    unverified: tuple[str, ...] = ()
    error: str = ""


class RulesPage(Page, frozen=True):
    template = "rules.html"
    rules: list[RuleReport]


def rules_page(indexed: IndexedGraph, addresses: Addresses, settings: Settings, warnings: Warnings) -> RulesPage:
    baseline = load_baseline(settings.baseline) if settings.baseline and settings.baseline.exists() else None

    def report(number: int, rule: Rule) -> RuleReport:
        try:
            outcome = check_rule(indexed, rule)
        except UserError as error:
            warnings.append(str(error))
            return RuleReport(rule.name, describe(rule), error=str(error))
        rows: dict[bool, list[BreachRow]] = {True: [], False: []}
        for breach in outcome.breaches:
            accepted = bool(baseline and baseline.accepts(indexed, breach))
            ends = [node for node in (breach.source, breach.target) if node is not None]
            chain = breach_chain(indexed, breach, rule) or ends
            links = [addresses.links[node] for node in chain]
            rows[accepted].append(BreachRow(links, breach.pulled_in, rests_on_likely(indexed, chain), accepted))
        room = _ALL_RULES_BYTES // len(settings.rules)
        breaches = Rows(
            f"breaches-of-{number}", rule.name, [Group(rows[False] + rows[True])], "chains", first_bytes=room
        )
        return RuleReport(rule.name, describe(rule), len(rows[False]), breaches, tuple(outcome.unverified))

    return RulesPage(PAGE, "Rules", [report(number, rule) for number, rule in enumerate(settings.rules, start=1)])
