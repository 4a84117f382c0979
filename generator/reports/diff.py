"""The answer to `diff`, as text, Markdown and JSON."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from generator.analysis.diff import Change, Diff, Growth, Impact, Named
from generator.problems import some_of
from generator.wording import effect_in_words, summary, with_line

_TOP = 10
_MOST_MARKDOWN_ROWS = 50
_MOST_MARKDOWN_NAMES = 12
_LONGEST_MARKDOWN_NAME = 160
# A GitHub comment holds 65,536 characters. The rest is left for what a workflow puts around ours.
_MARKDOWN_BYTES = 60_000


class _Section(NamedTuple):
    title: str
    rows: list[str]


def diff_json(changes: Diff) -> dict[str, object]:
    added, removed = changes.added, changes.removed

    def ends(change: Change) -> dict[str, object]:
        return {"from": change.includer.path, "to": change.included.path}

    def skipped(change: Change) -> dict[str, object]:
        return ends(change) | {"line": change.line, "condition": change.condition}

    def effect(entry: Impact) -> dict[str, object]:
        return ends(entry.change) | {
            "line": entry.change.line,
            "files": entry.files,
            "brings": entry.brings,
            "externals": entry.externals,
            "lines": entry.lines.total if entry.lines else None,
            "total": entry.total if entry.lines else None,
            "certain": entry.certain,
            "compiled_lines": entry.compiled,
        }

    def growth(entries: list[Growth]) -> list[dict[str, object]]:
        return [{"file": entry.file.path, "before": entry.before.sure, "after": entry.after.sure} for entry in entries]

    return {
        "added": list(map(ends, added.includes)),
        "removed": list(map(ends, removed.includes)),
        "not_followed_added": list(map(skipped, added.not_followed)),
        "not_followed_removed": list(map(skipped, removed.not_followed)),
        "costs": list(map(effect, added.ranked_effects())),
        "savings": list(map(effect, removed.ranked_effects())),
        "lines": changes.lines,
        "new_cycles": [[file.path for file in cycle] for cycle in added.cycles],
        "broken_cycles": [[file.path for file in cycle] for cycle in removed.cycles],
        "files_added": [file.path for file in added.files],
        "files_removed": [file.path for file in removed.files],
        "files_moved": [{"from": move.before, "to": move.after.path} for move in changes.moved],
        "pulls_in_more": growth(added.pulls_in),
        "pulls_in_less": growth(removed.pulls_in),
        "more_dependants": growth(added.dependants),
        "fewer_dependants": growth(removed.dependants),
        "unverified": changes.unverified,
    }


def diff_text(changes: Diff) -> Iterator[str]:
    yield summary(changes)
    for title, rows in _sections(changes, str, "->", most_names=None):
        yield from ("", title, *(f"  {row}" for row in rows))


def diff_markdown(changes: Diff) -> Iterator[str]:
    yield f"**Include graph:** {summary(changes)}"
    sections = _sections(changes, _code_span, "→", _MOST_MARKDOWN_NAMES)
    for title, rows in sections:
        yield f"\n**{title}**\n"
        room = _MARKDOWN_BYTES // len(sections) - 2 * len(title)
        for shown, row in enumerate(f"- {row}" for row in rows):
            room -= len(row.encode()) + 1
            if room < 0 or shown == _MOST_MARKDOWN_ROWS:
                yield f"- and {len(rows) - shown:,} more" if shown else f"- {len(rows):,} too long to show"
                break
            yield row


def _sections(changes: Diff, code: Callable[[str], str], arrow: str, most_names: int | None) -> list[_Section]:
    added, removed = changes.added, changes.removed

    def place(change: Change) -> str:
        return code(with_line(change.includer.path, change.line))

    def include(change: Change) -> str:
        condition = f" under {code(f'#if {change.condition}')}" if change.condition else ""
        return f"{place(change)} {arrow} {code(change.included.path)}{condition}"

    def effects(entries: list[Impact], *, adds: bool) -> list[str]:
        return [f"{include(entry.change)} {effect_in_words(entry, code, adds=adds)}" for entry in entries]

    def growth(entries: list[Growth]) -> list[str]:
        return [f"{code(entry.file.path)}: {entry.before} {arrow} {entry.after}" for entry in entries[:_TOP]]

    def cycle(files: list[Named]) -> str:
        return some_of([code(file.path) for file in files], most_names or len(files))

    def counted(title: str, rows: list[str]) -> _Section:
        return _Section(f"{title} ({len(rows):,})", rows)

    sections = [
        _Section("Costs most", effects(added.ranked_effects(_TOP), adds=True)),
        _Section("Saves most", effects(removed.ranked_effects(_TOP), adds=False)),
        counted("New cycles", list(map(cycle, added.cycles))),
        counted("Cycles broken or split", list(map(cycle, removed.cycles))),
        counted("Includes added", list(map(include, added.includes))),
        counted("Includes removed", list(map(include, removed.includes))),
        counted("Includes added, not followed", list(map(include, added.not_followed))),
        counted("Includes removed, not followed", list(map(include, removed.not_followed))),
        counted("Files added", [code(file.path) for file in added.files]),
        counted("Files removed", [code(file.path) for file in removed.files]),
        counted("Files moved", [f"{code(move.before)} {arrow} {code(move.after.path)}" for move in changes.moved]),
        _Section("Headers that pull in more files", growth(added.pulls_in)),
        _Section("Headers that pull in fewer files", growth(removed.pulls_in)),
        _Section("Headers with more dependants", growth(added.dependants)),
        _Section("Headers with fewer dependants", growth(removed.dependants)),
    ]
    return [section for section in sections if section.rows]


def _code_span(text: str) -> str:
    """A name as Markdown code, fenced by more backticks than it holds, so that it stays text."""
    if len(text) > _LONGEST_MARKDOWN_NAME:
        text = f"{text[: _LONGEST_MARKDOWN_NAME // 2]}…{text[-_LONGEST_MARKDOWN_NAME // 2 :]}"
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
