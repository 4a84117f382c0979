"""The project's rules, and the chain behind each breach."""

from typing import NamedTuple

from markupsafe import Markup

from generator.analyse.baseline import Baseline
from generator.analyse.chains import rests_on_likely
from generator.analyse.rules import breach_chain, check_rule, describe
from generator.problems import UserError, Warnings
from generator.settings.rules import Rule
from generator.site.context import Site
from generator.site.paging import Listing, RowGroup, paged, split

PAGE = "rules.html"
_ALL_RULES_BYTES = 200_000


class RuleReport(NamedTuple):
    name: str
    description: str
    new: int = 0
    breaches: Listing | None = None
    unverified: tuple[str, ...] = ()
    error: str = ""


def write_rules(site: Site, baseline: Baseline | None, warnings: Warnings) -> None:
    reports = []
    for number, rule in enumerate(site.settings.rules, start=1):
        try:
            reports.append(_report(site, number, rule, baseline))
        except UserError as error:
            warnings.append(str(error))
            reports.append(RuleReport(rule.name, describe(rule), error=str(error)))
    if reports:
        site.write_page(PAGE, "rules.html", "Rules", rules=reports)


def _report(site: Site, number: int, rule: Rule, baseline: Baseline | None) -> RuleReport:
    indexed, row = site.indexed, site.theme.row("breach_row")
    outcome = check_rule(indexed, rule)
    rows: dict[bool, list[Markup]] = {True: [], False: []}
    for breach in outcome.breaches:
        accepted = bool(baseline and baseline.accepts(indexed, breach))
        chain = breach_chain(indexed, breach, rule) or [
            node for node in (breach.source, breach.target) if node is not None
        ]
        links = [site.file_link(PAGE, node) for node in chain]
        rows[accepted].append(row(links, breach.pulled_in, rests_on_likely(indexed, chain), accepted))
    pages = split([RowGroup(rows[False] + rows[True])], _ALL_RULES_BYTES // len(site.settings.rules))
    breaches = paged(site, PAGE, f"breaches-of-{number}", rule.name, pages, Listing(style="chains"))
    return RuleReport(rule.name, describe(rule), len(rows[False]), breaches, tuple(outcome.unverified))
