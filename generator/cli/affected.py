"""`affected`: the files that a change touches."""

import codecs
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from generator.analyse import affected as touching
from generator.analyse.doubts import summarise
from generator.cli import console, options
from generator.cli.loading import load_indexed
from generator.cli.paths import path_prefix, shown_paths
from generator.graph.lookup import matching
from generator.problems import UserError
from generator.sources.tree import tracked_files
from generator.text import decode


@click.command(epilog="Example: git diff --name-only main | includemap affected - -i path/to/html --sources")
@click.argument("named", metavar="FILE...", nargs=-1, required=True)
@options.inputs
@click.option("--sources", "only_sources", is_flag=True, help="Print only source files, not headers.")
@path_prefix
@options.as_json
@click.option("--strict", is_flag=True, help="Exit with status 1 if the answer may be short, or on a warning.")
@options.configured
def affected(
    named: tuple[str, ...],
    inputs: tuple[Path, ...],
    only_sources: bool,
    path_prefix: str | None,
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
    answer = touching.affected(indexed, changed, tracked)
    hidden = {file.id for file in matching(indexed.files, settings.exclude)}
    shown, files = shown_paths(indexed, path_prefix, () if tracked.isdisjoint(changed) else tracked), indexed.files
    kept = (node for node in answer.files if files[node].id not in hidden)
    paths = sorted({shown[node] for node in kept if files[node].is_source or not only_sources})
    for path in answer.unknown:
        console.complain("note", "cyan", f"{path} is not in the graph")
    for doubt in summarise(answer.doubts):
        console.complain("warning", "yellow", f"the answer may be short. {doubt.sentence}")
    if as_json:
        console.print_json({"files": paths, "complete": not answer.doubts, "unknown": answer.unknown})
    elif paths:
        click.echo("\n".join(paths))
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
    return map(_unquoted, filter(None, (line.strip() for line in text.split("\n"))))


def _unquoted(line: str) -> str:
    """Git puts an unusual path in quotes, with C's escapes for its bytes."""
    if len(line) < 2 or not line[0] == line[-1] == '"':
        return line
    try:
        return decode(codecs.decode(line[1:-1].encode(), "unicode_escape").encode("latin-1"))
    except UnicodeError:  # not git's quoting, then
        return line[1:-1]
