"""`affected`: the files that a change touches."""

import codecs
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click

from generator.analysis import affected as analysis
from generator.analysis.baseline import EMPTY, Accepted, Baseline, StoredPaths, load_baseline
from generator.analysis.doubts import Doubt
from generator.analysis.indexed import IndexedGraph
from generator.cli import console, options
from generator.files import decode
from generator.model.lookup import matching
from generator.problems import UserError
from generator.source.files import is_outside
from generator.source.git import former_names, repository_of, tracked_files
from generator.wording import summarise


@click.command(epilog="Example: git diff --name-only main | includemap affected - --sources")
@click.argument("named", metavar="FILE...", nargs=-1, required=True)
@options.inputs
@click.option("--sources", "only_sources", is_flag=True, help="Print only source files; with a database, those built.")
@click.option("--as-built", is_flag=True, help="Answer for the databases' own commands, and for no other build.")
@options.path_prefix
@click.option("-z", "with_nuls", is_flag=True, help="End each path with a NUL, for `xargs -0`.")
@click.option("--baseline", type=options.PATH, help="Take the gaps that this baseline accepts to hide nothing.")
@options.formats()
@click.option("--strict", is_flag=True, help="Exit with status 1 if the answer may be short, or on a warning.")
@options.configured
def affected(
    *,
    named: tuple[str, ...],
    inputs: tuple[Path, ...],
    only_sources: bool,
    as_built: bool,
    path_prefix: str | None,
    with_nuls: bool,
    baseline: Path | None,
    output_format: str,
    strict: bool,
    configuration: options.Configuration,
) -> None:
    """List the files that reach any FILE, and those files themselves. FILE "-" reads paths from standard input."""
    changed = [path for name in named for path in (_piped_paths() if name == "-" else [name])]
    settings = configuration.settings(inputs)
    accepted = _baseline(baseline, settings.baseline)
    with console.reporting(every_warning=strict) as warnings:
        # A change travels through excluded files too, so they are left out only of the answer.
        indexed = options.load(replace(settings, exclude=tuple(map(_keeping, settings.exclude))), warnings).indexed
        warnings[:] = [warning for warning in warnings if not accepted.accepts(warning)]
    if as_built and not indexed.graph.commands:
        raise UserError(
            "--as-built needs the commands of a build. Give a source folder and its compile_commands.json with -p, "
            "or a site that this includemap built from them."
        )
    change = _change(changed, settings.input)
    answer = analysis.affected_as_built(indexed, change) if as_built else analysis.affected(indexed, change)

    hidden = {file.id for file in matching(indexed.files, settings.exclude)}
    hidden.update(file.id for file in indexed.files if is_outside(file.known_path))
    visible = [node for node in answer.files if indexed.files[node].id not in hidden]
    doubts = answer.doubts
    if only_sources:
        sources = set(answer.sources)
        if not as_built:
            left_out = (node for node in visible if indexed.files[node].is_source and node not in sources)
            doubts = [*(Doubt("unbuilt", node) for node in left_out), *doubts]
        visible = [node for node in visible if node in sources]
    doubts = _unaccepted(doubts, accepted, indexed)

    tracked = change.tracked if any(path in change.tracked for path in changed) else ()
    shown = options.shown_paths(indexed, path_prefix, tracked)
    paths = sorted({shown[node] for node in visible})
    for path in answer.unknown:
        console.complain("note", "cyan", f"{path} is not in the graph")
    for _, text in summarise(indexed, doubts):
        console.complain("warning", "yellow", f"the answer may be short. {text}")
    if output_format == "json":
        console.print_json({"files": paths, "complete": not doubts, "unknown": answer.unknown})
    else:
        click.echo("".join(path + ("\0" if with_nuls else "\n") for path in paths), nl=False)
    sys.exit(1 if strict and (warnings or doubts) else 0)


def _baseline(flag: Path | None, setting: Path | None) -> Baseline:
    """The baseline to go by. The setting may name a file that `check` has not written yet."""
    if flag:
        return load_baseline(flag)
    if setting and setting.exists():
        return load_baseline(setting)
    return EMPTY


def _change(paths: Sequence[str], inputs: Sequence[Path]) -> analysis.ChangedPaths:
    tracked = tracked_files()
    tops = [Path.cwd(), repository_of(Path.cwd()), *(repository_of(path.resolve()) for path in inputs), *inputs]

    def is_gone(path: str) -> bool:
        return not any(os.path.lexists(top / path) for top in tops)

    return analysis.ChangedPaths(paths, tracked, former_names(paths) if tracked else (), is_gone)


def _unaccepted(doubts: list[Doubt], baseline: Baseline, indexed: IndexedGraph) -> list[Doubt]:
    stored_paths = StoredPaths(indexed)
    by_rule = [Accepted(baseline, rule, stored_paths) for rule in {entry.rule for entry in baseline.gaps}]
    return [doubt for doubt in doubts if not any(accepted.covers(doubt) for accepted in by_rule)]


def _keeping(pattern: str) -> str:
    return "!" + pattern.removeprefix("!")


def _piped_paths() -> Iterator[str]:
    """The paths on standard input, as `git diff --name-only` writes them, with or without -z."""
    if sys.stdin is None:
        raise UserError("cannot read paths from standard input: it is closed")
    text = decode(sys.stdin.buffer.read())
    if "\0" in text:
        return filter(None, text.split("\0"))
    return map(_unquoted, filter(None, (line.strip() for line in re.split("[\r\n]", text))))


def _unquoted(line: str) -> str:
    """A path without the quotes and the C escapes that git gives an unusual one."""
    if len(line) < 2 or not line[0] == line[-1] == '"':
        return line
    try:
        return decode(codecs.decode(line[1:-1].encode(), "unicode_escape").encode("latin-1"))
    except UnicodeError:  # not git's quoting, then
        return line[1:-1]
