"""`check`: the project's rules, for CI."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from generator.analyse.check.verdict import Judge
from generator.cli import console, options
from generator.cli.loading import load_indexed
from generator.cli.paths import path_prefix, shown_paths
from generator.formats.baseline import EMPTY, Baseline, baseline_to_replace, listed, load_baseline, save_baseline
from generator.graph.model import printable
from generator.problems import UserError, plural
from generator.reports.check import Checked, check_json, check_text
from generator.reports.check_github import Place, check_github
from generator.settings import DEFAULT_FILE
from generator.source.git import line_ages, tracked_files


@click.command(epilog="Example: includemap check -i path/to/html --strict")
@options.inputs
@click.option("--format", "kind", type=click.Choice(["text", "json", "github"]), default="text", show_default=True)
@path_prefix
@click.option("--baseline", type=options.PATH, help="Accept the breaches and gaps in this file; fail only on new ones.")
@click.option("--write-baseline", is_flag=True, help="Write today's breaches and gaps to the baseline file.")
@click.option("--fail-on-stale", is_flag=True, help="Also fail if the baseline accepts what no longer occurs.")
@click.option("--strict", is_flag=True, help="Also fail on a warning, or a rule that could not be verified.")
@options.configured
def check(
    inputs: tuple[Path, ...],
    kind: str,
    path_prefix: str | None,
    baseline: Path | None,
    write_baseline: bool,
    fail_on_stale: bool,
    strict: bool,
    configuration: options.Configuration,
) -> None:
    """Check the rules in includemap.toml."""
    settings = configuration.settings(inputs, baseline=baseline)
    rules, stored, settings_file = settings.rules, settings.baseline, configuration.file or DEFAULT_FILE
    if not rules:
        raise UserError(f"there are no rules to check. Add a [[rules]] table to {settings_file}.")
    if write_baseline and not stored:
        raise UserError(f"--write-baseline needs --baseline PATH, or `baseline` in {settings_file}.")
    accepted = EMPTY if not stored else baseline_to_replace(stored) if write_baseline else load_baseline(stored)
    with console.reporting(strict) as warnings:
        indexed = load_indexed(settings, warnings)
        if write_baseline and stored:
            with _blaming(settings_file):
                accepted = Judge(indexed, accepted, []).fresh_baseline(rules, warnings)
            save_baseline(stored, accepted)
            console.show_warnings(warnings)
            click.echo(f"Wrote {_contents(accepted)} to {stored}", err=kind != "text")
        known = set(accepted.warnings)
        warnings[:] = [warning for warning in warnings if printable(warning) not in known]
        with _blaming(settings_file):
            judge = Judge(indexed, accepted, warnings)
            verdicts = [judge.verdict(rule) for rule in rules]
    stale = [entry for verdict in verdicts for entry in verdict.stale] + judge.of_other_rules(rules)
    tracked = tracked_files() if kind == "github" and path_prefix is None else ()
    checked = Checked(indexed, shown_paths(indexed, path_prefix, tracked), verdicts, stale)
    if kind == "json":
        console.print_json(check_json(checked))
    else:
        lines = (
            check_text(checked)
            if kind == "text"
            else check_github(checked, stored, strict, fail_on_stale, _newest_first)
        )
        click.echo("\n".join(lines))
    failed = checked.broken or (strict and (warnings or checked.unverified)) or (fail_on_stale and stale)
    sys.exit(1 if failed and not write_baseline else 0)


def _newest_first(places: list[Place]) -> list[Place]:
    ages = line_ages([place[:2] for place in places]) if len(places) > 1 else {}
    return sorted(places, key=lambda place: -ages.get(place[:2], 0))


@contextmanager
def _blaming(settings_file: Path) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{settings_file}: {error}") from error


def _contents(baseline: Baseline) -> str:
    breaches, risks = (
        sum(len(listed(entry.sources)) * max(1, len(listed(entry.targets))) for entry in entries)
        for entries in (baseline.breaches, baseline.unverified)
    )
    gaps = risks + len(baseline.gaps)
    return plural(breaches, "breach", "breaches") + (f" and {plural(gaps, 'gap')}" if gaps else "")
