"""The commands that answer a question about one graph, or two."""

import codecs
import os
import posixpath
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from generator.analysis import chains
from generator.analysis.affected import affected as find_affected
from generator.analysis.baseline import (
    EMPTY,
    Accepted,
    Baseline,
    StoredPaths,
    baseline_to_replace,
    listed,
    load_baseline,
    save_baseline,
)
from generator.analysis.diff import diff as compare
from generator.analysis.indexed import IndexedGraph
from generator.analysis.rules import RuleChecker
from generator.cli import console, options
from generator.files import decode
from generator.model.lookup import display_path, find_file, matching
from generator.model.paths import in_repository
from generator.problems import UserError, plural
from generator.reports.check import Checked, IncludeLine, check_github, check_json, check_text
from generator.reports.diff import diff_json, diff_markdown, diff_text
from generator.reports.hotspots import hotspots_json, hotspots_text
from generator.reports.why import why_json, why_text
from generator.settings import DEFAULT_FILE
from generator.source.files import is_outside
from generator.source.git import former_names, line_ages, repository_of, tracked_files
from generator.wording import summarise

path_prefix = click.option("--path-prefix", metavar="DIR", help="Put this folder before the path of each file.")


def shown_paths(indexed: IndexedGraph, prefix: str | None, tracked: Collection[str]) -> list[str]:
    """Without a `prefix`, a file that is among the `tracked` ones goes by its path there."""
    paths = [display_path(file) for file in indexed.files]
    ours, externals = paths[: len(indexed.project)], paths[len(indexed.project) :]
    if prefix is not None:
        return [posixpath.normpath(posixpath.join(prefix.replace("\\", "/"), path)) for path in ours] + externals
    found = in_repository(ours, tracked) if tracked else {}
    return [found.get(path, path) for path in paths]


@click.command(epilog="Example: includemap why Oven.cpp vector -i path/to/html")
@click.argument("start", metavar="FROM")
@click.argument("goal", metavar="TO")
@options.inputs
@click.option("--all", "every_route", is_flag=True, help="One chain for each direct include that leads there.")
@options.as_json
@options.configured
def why(
    start: str,
    goal: str,
    inputs: tuple[Path, ...],
    every_route: bool,
    as_json: bool,
    configuration: options.Configuration,
) -> None:
    """Show why FROM includes TO, which may be external."""

    with console.reporting() as warnings:
        indexed = options.load(configuration.settings(inputs), warnings).indexed
        ends = (
            indexed.number[find_file(indexed.graph, start).id],
            indexed.number[find_file(indexed.graph, goal).id],
        )
    answer = chains.why(indexed, *ends)
    if as_json:
        console.print_json(why_json(indexed, answer, every_route))
    else:
        click.echo("\n".join(why_text(indexed, answer, *ends, every_route)))
    sys.exit(0 if answer.by_direct_include or answer.certain else 1)


@click.command(epilog="Example: includemap hotspots -i path/to/html --top 20")
@options.inputs
@click.option("--top", type=click.IntRange(min=1), default=10, show_default=True, help="Rows of each text table.")
@options.as_json
@options.configured
def hotspots(inputs: tuple[Path, ...], top: int, as_json: bool, configuration: options.Configuration) -> None:
    """List the includes to try removing first; rank files by reach, and includes by their cut."""

    with console.reporting() as warnings:
        indexed = options.load(configuration.settings(inputs), warnings, needs_uses=True).indexed
    if as_json:
        console.print_json(hotspots_json(indexed))
    else:
        click.echo("\n".join(hotspots_text(indexed, top)))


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
        indexed = options.load(settings, warnings).indexed
        if write_baseline and stored:
            with _blaming(settings_file):
                accepted = RuleChecker(indexed, accepted, []).fresh_baseline(rules, warnings)
            save_baseline(stored, accepted)
            console.show_warnings(warnings)
            click.echo(f"Wrote {_contents(accepted)} to {stored}", err=kind != "text")
        warnings[:] = [warning for warning in warnings if not accepted.accepts(warning)]
        with _blaming(settings_file):
            checker = RuleChecker(indexed, accepted, warnings)
            verdicts = [checker.verdict(rule) for rule in rules]
    stale = [entry for verdict in verdicts for entry in verdict.stale] + checker.of_other_rules(rules)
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


def _newest_first(places: list[IncludeLine]) -> list[IncludeLine]:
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


@click.command(epilog="Example: includemap diff old/html new/html --format markdown")
@click.argument("old", type=options.PATH)
@click.argument("new", type=options.PATH)
@click.option("--format", "kind", type=click.Choice(["text", "markdown", "json"]), default="text", show_default=True)
@options.configured
def diff(old: Path, new: Path, kind: str, configuration: options.Configuration) -> None:
    """Compare two versions. OLD and NEW are each an INPUT. OLD may also be a git revision."""
    with console.reporting() as warnings:
        loaded = options.load(configuration.settings([new], since=old), warnings)
    assert loaded.older
    found = compare(IndexedGraph(loaded.older), loaded.indexed)
    if kind == "json":
        console.print_json(diff_json(found))
    else:
        click.echo("\n".join(diff_markdown(found) if kind == "markdown" else diff_text(found)))


@click.command(epilog="Example: git diff --name-only main | includemap affected - -i . --sources")
@click.argument("named", metavar="FILE...", nargs=-1, required=True)
@options.inputs
@click.option("--sources", "only_sources", is_flag=True, help="Print only source files; with a database, those built.")
@path_prefix
@click.option("-z", "with_nuls", is_flag=True, help="End each path with a NUL, for `xargs -0`.")
@click.option("--baseline", type=options.PATH, help="Take the gaps that this baseline accepts to hide nothing.")
@options.as_json
@click.option("--strict", is_flag=True, help="Exit with status 1 if the answer may be short, or on a warning.")
@options.configured
def affected(
    named: tuple[str, ...],
    inputs: tuple[Path, ...],
    only_sources: bool,
    path_prefix: str | None,
    with_nuls: bool,
    baseline: Path | None,
    as_json: bool,
    strict: bool,
    configuration: options.Configuration,
) -> None:
    """List the files that reach any FILE, and those files themselves. FILE "-" reads paths from standard input."""
    changed = [path for name in named for path in (_piped_paths() if name == "-" else [name])]
    with console.reporting(strict) as warnings:
        settings = configuration.settings(inputs)
        # A change travels through excluded files too, so they are left out only of the answer.
        indexed = options.load(replace(settings, exclude=tuple(map(_keeping, settings.exclude))), warnings).indexed
    tracked = tracked_files()
    tops = [
        Path.cwd(),
        repository_of(Path.cwd()),
        *(repository_of(path.resolve()) for path in settings.input),
        *settings.input,
    ]

    def is_gone(path: str) -> bool:
        return not any(os.path.lexists(top / path) for top in tops)

    answer = find_affected(indexed, changed, tracked, former_names(changed) if tracked else (), is_gone)
    if baseline:
        stored, finder = load_baseline(baseline), StoredPaths(indexed)
        accepted = [Accepted(stored, rule, finder) for rule in {entry.rule for entry in stored.gaps}]
        answer = answer._replace(
            doubts=[doubt for doubt in answer.doubts if not any(one.covers(doubt) for one in accepted)]
        )
    hidden = {file.id for file in matching(indexed.files, settings.exclude)}
    shown, files = shown_paths(indexed, path_prefix, () if tracked.isdisjoint(changed) else tracked), indexed.files
    has_database = any(file.built for file in files)
    sources = {node for node in answer.files if (files[node].built if has_database else files[node].is_source)}
    kept = (node for node in answer.files if files[node].id not in hidden and not is_outside(files[node].known_path))
    paths = sorted({shown[node] for node in kept if node in sources or not only_sources})
    for path in answer.unknown:
        console.complain("note", "cyan", f"{path} is not in the graph")
    for _, text in summarise(indexed, answer.doubts):
        console.complain("warning", "yellow", f"the answer may be short. {text}")
    if as_json:
        console.print_json({"files": paths, "complete": not answer.doubts, "unknown": answer.unknown})
    else:
        click.echo("".join(path + ("\0" if with_nuls else "\n") for path in paths), nl=False)
    sys.exit(1 if strict and (warnings or answer.doubts) else 0)


def _keeping(pattern: str) -> str:
    return "!" + pattern.removeprefix("!")


def _piped_paths() -> Iterator[str]:
    """As `git diff --name-only` writes them, with or without -z."""
    if sys.stdin is None:
        raise UserError("cannot read paths from standard input: it is closed")
    text = decode(sys.stdin.buffer.read())
    if "\0" in text:
        return filter(None, text.split("\0"))
    return map(_unquoted, filter(None, (line.strip() for line in re.split("[\r\n]", text))))


def _unquoted(line: str) -> str:
    """Git puts an unusual path in quotes, with C's escapes for its bytes."""
    if len(line) < 2 or not line[0] == line[-1] == '"':
        return line
    try:
        return decode(codecs.decode(line[1:-1].encode(), "unicode_escape").encode("latin-1"))
    except UnicodeError:  # not git's quoting, then
        return line[1:-1]
