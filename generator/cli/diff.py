"""`diff`: what changed between two versions."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from generator.analyse import diff as differences
from generator.analyse.diff import Diff, Growth
from generator.cli import console, options
from generator.loading import load_indexed
from generator.problems import plural

_TOP_GROWTH = 10
# Keeps a pull request's comment well under GitHub's 65,536 characters.
_MOST_MARKDOWN_ROWS = 50


@click.command(epilog="Example: includemap diff old/html new/html --format markdown")
@click.argument("old", type=options.PATH)
@click.argument("new", type=options.PATH)
@click.option("--format", "kind", type=click.Choice(["text", "markdown", "json"]), default="text", show_default=True)
@options.configured
def diff(old: Path, new: Path, kind: str, configuration: options.Configuration) -> None:
    """Compare two versions. OLD and NEW are each an INPUT."""

    with console.reporting() as warnings:
        before, after = (load_indexed(configuration.settings([side]), warnings) for side in (old, new))
    changes = differences.diff(before, after)
    if kind == "json":
        console.print_json(_as_json(changes))
    else:
        click.echo("\n".join(_as_markdown(changes) if kind == "markdown" else _as_text(changes)))


def _as_json(changes: Diff) -> dict[str, object]:
    def growth(entries: list[Growth]) -> list[dict[str, object]]:
        return [{"file": entry.file, "before": entry.before.total, "after": entry.after.sure} for entry in entries]

    return {
        "added": [{"from": includer, "to": included} for includer, included in changes.added],
        "removed": [{"from": includer, "to": included} for includer, included in changes.removed],
        "new_cycles": changes.new_cycles,
        "files_added": changes.files_added,
        "files_removed": changes.files_removed,
        "files_moved": [{"from": before, "to": after} for before, after in changes.files_moved],
        "pulls_in_more": growth(changes.pulls_in_more),
        "more_dependants": growth(changes.more_dependants),
        "unverified": changes.unverified,
    }


def _sections(changes: Diff, name: Callable[[str], str], arrow: str) -> list[tuple[str, list[str]]]:
    def growth(entries: list[Growth]) -> list[str]:
        return [f"{name(entry.file)}: {entry.before} {arrow} {entry.after}" for entry in entries[:_TOP_GROWTH]]

    sections = [
        ("New cycles", [", ".join(map(name, cycle)) for cycle in changes.new_cycles]),
        ("Includes added", [f"{name(one)} {arrow} {name(other)}" for one, other in changes.added]),
        ("Includes removed", [f"{name(one)} {arrow} {name(other)}" for one, other in changes.removed]),
        ("Files added", list(map(name, changes.files_added))),
        ("Files removed", list(map(name, changes.files_removed))),
        ("Files moved", [f"{name(before)} {arrow} {name(after)}" for before, after in changes.files_moved]),
    ]
    counted = [(f"{title} ({len(rows):,})", rows) for title, rows in sections]
    counted += [
        ("Headers that pull in more files", growth(changes.pulls_in_more)),
        ("Headers with more dependants", growth(changes.more_dependants)),
    ]
    return [(title, rows) for title, rows in counted if rows]


def _closing(changes: Diff, any_change: bool) -> Iterator[str]:
    if not any_change:
        yield "No known changes." if changes.unverified else "No changes."
    if changes.unverified:
        yield f"Not compared: {plural(changes.unverified, 'include')} known on one side only."


def _as_text(changes: Diff) -> Iterator[str]:
    sections = _sections(changes, str, "->")
    for title, rows in sections:
        yield from (title, *(f"  {row}" for row in rows), "")
    yield from _closing(changes, bool(sections))


def _as_markdown(changes: Diff) -> Iterator[str]:
    sections = _sections(changes, _code_span, "→")
    yield "### Include graph changes\n"
    for title, rows in sections:
        more = [f"and {len(rows) - _MOST_MARKDOWN_ROWS:,} more"] if len(rows) > _MOST_MARKDOWN_ROWS else []
        yield from (f"**{title}**\n", *(f"- {row}" for row in rows[:_MOST_MARKDOWN_ROWS] + more), "")
    yield from _closing(changes, bool(sections))


def _code_span(text: str) -> str:
    """Fenced by more backticks than the name holds, so that it stays text."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
