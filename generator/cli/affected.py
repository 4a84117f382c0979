"""`affected`: the files that a change touches."""

import codecs
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from generator.analyse import affected as touching
from generator.analyse.check.accepted import Accepted, Finder
from generator.analyse.doubts import summarise
from generator.cli import console, options
from generator.cli.loading import load_indexed
from generator.cli.paths import path_prefix, shown_paths
from generator.formats.baseline import load_baseline
from generator.graph.lookup import matching
from generator.problems import UserError
from generator.source.files import is_outside
from generator.source.git import former_names, repository_of, tracked_files
from generator.text import decode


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
        indexed = load_indexed(replace(settings, exclude=tuple(map(_keeping, settings.exclude))), warnings)
    tracked = tracked_files()
    tops = [
        Path.cwd(),
        repository_of(Path.cwd()),
        *(repository_of(path.resolve()) for path in settings.input),
        *settings.input,
    ]

    def is_gone(path: str) -> bool:
        return not any(os.path.lexists(top / path) for top in tops)

    answer = touching.affected(indexed, changed, tracked, former_names(changed) if tracked else (), is_gone)
    if baseline:
        stored, finder = load_baseline(baseline), Finder(indexed)
        accepted = [Accepted(stored, rule, finder) for rule in {entry.rule for entry in stored.gaps}]
        answer.doubts[:] = [doubt for doubt in answer.doubts if not any(one.covers(doubt) for one in accepted)]
    hidden = {file.id for file in matching(indexed.files, settings.exclude)}
    shown, files = shown_paths(indexed, path_prefix, () if tracked.isdisjoint(changed) else tracked), indexed.files
    has_database = any(file.built for file in files)
    sources = {node for node in answer.files if (files[node].built if has_database else files[node].is_source)}
    kept = (node for node in answer.files if files[node].id not in hidden and not is_outside(files[node].known_path))
    paths = sorted({shown[node] for node in kept if node in sources or not only_sources})
    for path in answer.unknown:
        console.complain("note", "cyan", f"{path} is not in the graph")
    for doubt in summarise(answer.doubts):
        console.complain("warning", "yellow", f"the answer may be short. {doubt.sentence}")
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
