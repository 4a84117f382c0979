"""The commands that answer a question about one graph, or two."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from generator.analysis import chains
from generator.analysis.baseline import (
    EMPTY,
    Baseline,
    Entry,
    baseline_to_replace,
    listed,
    load_baseline,
    save_baseline,
)
from generator.analysis.diff import diff as compare
from generator.analysis.indexed import IndexedGraph
from generator.analysis.rules import read_rules
from generator.analysis.verdicts import RuleChecker
from generator.cli import console, options
from generator.model.lookup import find_file
from generator.problems import UserError, plural
from generator.reports.annotations import IncludeLine, check_github
from generator.reports.check import Checked, check_json, check_text
from generator.reports.diff import diff_json, diff_markdown, diff_text
from generator.reports.hotspots import hotspots_json, hotspots_text
from generator.reports.why import why_json, why_text
from generator.settings import DEFAULT_FILE
from generator.source.git import line_ages, tracked_files


@click.command(epilog="Example: includemap why Oven.cpp vector")
@click.argument("start", metavar="FROM")
@click.argument("goal", metavar="TO")
@options.inputs
@click.option("--all", "every_route", is_flag=True, help="Show a chain through each include of FROM that leads there.")
@options.formats()
@options.configured
def why(
    *,
    start: str,
    goal: str,
    inputs: tuple[Path, ...],
    every_route: bool,
    output_format: str,
    configuration: options.Configuration,
) -> None:
    """Show the chain of includes that leads from the file FROM to the header TO.

    Each is a name or a path. TO may be a library's header, such as vector. Exits with status 1 if no chain is known.
    """
    with console.reporting() as warnings:
        indexed = options.load(configuration.settings(inputs), warnings).indexed
        ends = (
            indexed.number[find_file(indexed.graph, start).id],
            indexed.number[find_file(indexed.graph, goal).id],
        )
    answer = chains.why(indexed, *ends)
    if output_format == "json":
        console.print_json(why_json(indexed, answer, every_route=every_route))
    else:
        click.echo("\n".join(why_text(indexed, answer, *ends, every_route=every_route)))
    sys.exit(0 if answer.by_direct_include or answer.certain else 1)


@click.command(epilog="Example: includemap hotspots -p build --top 20")
@options.inputs
@click.option(
    "--top", type=click.IntRange(min=1), default=10, show_default=True, help="How many rows each table of text has."
)
@options.formats()
@options.configured
def hotspots(*, inputs: tuple[Path, ...], top: int, output_format: str, configuration: options.Configuration) -> None:
    """Find what makes the build slow: includes to try removing, and the files that pull in the most.

    With a compile_commands.json, it also suggests headers to precompile.
    """
    with console.reporting() as warnings:
        indexed = options.load(configuration.settings(inputs), warnings, needs_uses=True).indexed
    if output_format == "json":
        console.print_json(hotspots_json(indexed))
    else:
        click.echo("\n".join(hotspots_text(indexed, top)))


@click.command(epilog="Example: includemap check --strict")
@options.inputs
@options.formats("github")
@options.path_prefix
@click.option("--baseline", type=options.PATH, help="Accept the breaches and gaps in this file; fail only on new ones.")
@click.option("--write-baseline", is_flag=True, help="Write today's breaches and gaps to the baseline file.")
@click.option("--fail-on-stale", is_flag=True, help="Also fail if the baseline accepts what no longer occurs.")
@click.option("--strict", is_flag=True, help="Also fail on a warning, or a rule that could not be verified.")
@options.configured
def check(
    *,
    inputs: tuple[Path, ...],
    output_format: str,
    path_prefix: str | None,
    baseline: Path | None,
    write_baseline: bool,
    fail_on_stale: bool,
    strict: bool,
    configuration: options.Configuration,
) -> None:
    """Check the rules in includemap.toml. Exits with status 1 if one is broken."""
    settings = configuration.settings(inputs, baseline=baseline)
    rules, stored, settings_file = read_rules(settings.rules), settings.baseline, configuration.file or DEFAULT_FILE
    if not rules:
        raise UserError(f"there are no rules to check. Add a [[rules]] table to {settings_file}.")
    if write_baseline and not stored:
        raise UserError(f"--write-baseline needs --baseline PATH, or `baseline` in {settings_file}.")
    accepted = EMPTY
    if stored:
        accepted = baseline_to_replace(stored) if write_baseline else load_baseline(stored)
    with console.reporting(every_warning=strict) as warnings:
        indexed = options.load(settings, warnings).indexed
        if write_baseline and stored:
            with _blaming(settings_file):
                accepted = RuleChecker(indexed, accepted, []).fresh_baseline(rules, warnings)
            save_baseline(stored, accepted)
            console.show_warnings(warnings)
            click.echo(f"Wrote {_contents(accepted)} to {stored}{_counted_as(accepted)}", err=output_format != "text")
        warnings[:] = [warning for warning in warnings if not accepted.accepts(warning)]
        with _blaming(settings_file):
            checker = RuleChecker(indexed, accepted, warnings)
            verdicts = [checker.verdict(rule) for rule in rules]
    stale = [entry for verdict in verdicts for entry in verdict.stale] + checker.of_other_rules(rules)
    tracked = tracked_files() if output_format == "github" and path_prefix is None else ()
    checked = Checked(indexed, options.shown_paths(indexed, path_prefix, tracked), verdicts, stale)
    if output_format == "json":
        console.print_json(check_json(checked))
    elif output_format == "github":
        click.echo("\n".join(check_github(checked, stored, _newest_first, strict=strict, fail_on_stale=fail_on_stale)))
    else:
        click.echo("\n".join(check_text(checked)))
    is_in_doubt = warnings or checked.unverified
    failed = checked.broken or (strict and is_in_doubt) or (fail_on_stale and stale)
    sys.exit(1 if failed and not write_baseline else 0)


def _newest_first(places: list[IncludeLine]) -> list[IncludeLine]:
    if len(places) < 2:
        return places
    ages = line_ages([(place.includer, place.line) for place in places])
    return sorted(places, key=lambda place: -ages.get((place.includer, place.line), 0))


@contextmanager
def _blaming(settings_file: Path) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{settings_file}: {error}") from error


def _contents(baseline: Baseline) -> str:
    breaches = plural(_count_pairs(baseline.breaches), "breach", "breaches")
    gaps = _count_pairs(baseline.unverified) + len(baseline.gaps)
    return f"{breaches} and {plural(gaps, 'gap')}" if gaps else breaches


def _counted_as(baseline: Baseline) -> str:
    """The report that follows counts includes, so its number may be smaller."""
    has_pairs = any(listed(entry.targets) for entry in baseline.breaches)
    return " (one breach for each pair of files)" if has_pairs else ""


def _count_pairs(entries: Iterable[Entry]) -> int:
    """An entry for a ceiling has no targets, and counts once for each file."""
    return sum(len(listed(entry.sources)) * max(1, len(listed(entry.targets))) for entry in entries)


@click.command(epilog="Example: includemap diff main --format markdown")
@click.argument("old")
@click.argument("new", type=options.PATH, required=False)
@options.formats("markdown")
@options.configured
def diff(old: str, new: Path | None, output_format: str, configuration: options.Configuration) -> None:
    """Show which includes a change adds and removes, and what they cost.

    OLD is a git revision or an INPUT. NEW is an INPUT, and defaults to what the other commands read.
    """
    with console.reporting() as warnings:
        loaded = options.load(configuration.settings([new] if new else [], since=old), warnings)
    assert loaded.older
    found = compare(IndexedGraph(loaded.older), loaded.indexed, loaded.history and loaded.history.renamed)
    if output_format == "json":
        console.print_json(diff_json(found))
    else:
        click.echo("\n".join(diff_markdown(found) if output_format == "markdown" else diff_text(found)))
