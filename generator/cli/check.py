"""`check`: the project's rules, for CI."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from generator.analyse.baseline import baseline_json, load_baseline
from generator.analyse.chains import rests_on_likely
from generator.analyse.indexed import IndexedGraph
from generator.analyse.rules import Breach, Outcome, breach_chain, busiest_crossings, check_rule, describe
from generator.cli import console, options
from generator.graph.lookup import display_path
from generator.loading import load_indexed
from generator.problems import UserError, plural
from generator.reports.why import chain_lines

_FEW_BREACHES = 10


@click.command(epilog="Example: includemap check -i path/to/html --strict")
@options.inputs
@click.option("--baseline", type=options.PATH, help="Accept the breaches in this file; fail only on new ones.")
@click.option("--write-baseline", is_flag=True, help="Write today's breaches to the baseline file.")
@click.option("--strict", is_flag=True, help="Also fail on a warning, or a rule that could not be verified.")
@options.configured
def check(
    inputs: tuple[Path, ...],
    baseline: Path | None,
    write_baseline: bool,
    strict: bool,
    configuration: options.Configuration,
) -> None:
    """Check the rules in includemap.toml."""

    with console.reporting(strict) as warnings:
        settings = configuration.settings(inputs, baseline=baseline)
        if not settings.rules:
            raise UserError("there are no rules to check. Add a [[rules]] table to includemap.toml.")
        if write_baseline and not settings.baseline:
            raise UserError("--write-baseline needs --baseline PATH, or `baseline` in includemap.toml.")
        indexed = load_indexed(settings, warnings)
        outcomes = [check_rule(indexed, rule) for rule in settings.rules]
        if write_baseline and settings.baseline:
            if settings.baseline.exists():
                load_baseline(settings.baseline)  # refuses to overwrite anything else
            breaches = [breach for outcome in outcomes for breach in outcome.breaches]
            settings.baseline.write_bytes(baseline_json(indexed, breaches).encode())
            click.echo(f"Wrote {plural(len(breaches), 'breach', 'breaches')} to {settings.baseline}")
            return
        accepted = load_baseline(settings.baseline) if settings.baseline else None
    broken = 0
    for outcome in outcomes:
        new = [breach for breach in outcome.breaches if not (accepted and accepted.accepts(indexed, breach))]
        click.echo("\n".join(_outcome_lines(indexed, outcome, new)))
        broken += bool(new)
    if accepted and (gone := len(set(accepted.entries) - accepted.used)):
        click.echo(f"{plural(gone, 'breach', 'breaches')} of the baseline not found; --write-baseline drops them.")
    unverified = sum(bool(outcome.unverified) for outcome in outcomes)
    doubt = f"; {unverified} could not be fully verified" if unverified else ""
    if indexed.graph.excluded:
        click.echo(f"Chains through the {plural(indexed.graph.excluded, 'excluded file')} were not checked.")
    click.echo(f"{broken} of {plural(len(outcomes), 'rule')} broken{doubt}.")
    sys.exit(1 if broken or (strict and (warnings or unverified)) else 0)


def _outcome_lines(indexed: IndexedGraph, outcome: Outcome, new: list[Breach]) -> Iterator[str]:

    rule, old = outcome.rule, len(outcome.breaches) - len(new)
    verdict = "BROKEN" if new else "UNVERIFIED" if outcome.unverified else "OK"
    yield f"{verdict}  {rule.name}: {describe(rule)}" + (f" ({old:,} accepted by the baseline)" if old else "")
    chains = []
    for breach in new:
        source = display_path(indexed.files[breach.source])
        if breach.target is None:
            yield f"  {source} pulls in {plural(breach.pulled_in or 0, 'file')}"
            continue
        chain = breach_chain(indexed, breach, rule) or []
        chains += [chain] if chain and not rule.no_cycles else []
        target = display_path(indexed.files[breach.target])
        by_map = "; a map shows this for certain" if not chain or rests_on_likely(indexed, chain) else ""
        yield (
            f"  {source} is in a cycle through {target}" if rule.no_cycles else f"  {source} reaches {target}{by_map}"
        )
        yield from (f"  {line}" for line in chain_lines(indexed, chain))
    if len(chains) > _FEW_BREACHES:
        yield f"  Of these {len(chains):,} chains, the most cross the line here:"
        for edge, count in busiest_crossings(outcome, chains):
            yield f"  {count:7,}{next(chain_lines(indexed, list(edge)))}"
    yield from (f"  could not verify: {note}" for note in outcome.unverified)
