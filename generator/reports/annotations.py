"""The answer to `check` as annotations in a GitHub workflow."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from generator.analysis.rules import Rule
from generator.problems import plural
from generator.reports.check import Checked, closing, culprit_lines, headline, stale_line
from generator.wording import line_of, summarise

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
# GitHub shows this many errors for a step, and as many warnings.
_SHOWN = 10


class IncludeLine(NamedTuple):
    includer: str
    line: int | None
    included: str


NewestFirst = Callable[[list[IncludeLine]], list[IncludeLine]]


class _Note(NamedTuple):
    """One annotation. It is an error if it `fails` the command, and else a warning."""

    fails: bool
    titles: list[str]
    lines: list[str]
    file: str | None
    line: int | None = None


def check_github(
    checked: Checked, baseline: Path | None, newest_first: NewestFirst, *, strict: bool, fail_on_stale: bool
) -> Iterator[str]:
    """The lines to print. Breaches come first, and the newest of those, since GitHub shows only a few."""
    notes = []
    for sure in (True, False):
        by_include = _notes_on_includes(checked, sure=sure, fails=sure or strict)
        notes += [by_include[place] for place in newest_first(list(by_include))]
    if checked.stale:
        lines = ["Not found; --write-baseline drops them:", *map(stale_line, checked.stale)]
        notes.append(_Note(fail_on_stale, ["Stale baseline"], lines, baseline.as_posix() if baseline else None))
    notes += _notes_on_doubts(checked, fails=strict)

    yield from map(headline, checked.verdicts)
    yield from _annotations("error", [note for note in notes if note.fails])
    yield from _annotations("warning", [note for note in notes if not note.fails])
    yield from closing(checked)


def _notes_on_includes(checked: Checked, *, sure: bool, fails: bool) -> dict[IncludeLine, _Note]:
    """One note for each include, with all the rules that it breaks or, unless `sure`, may break."""
    notes: dict[IncludeLine, _Note] = {}
    for verdict in checked.verdicts:
        rule = verdict.rule
        title = rule.name if sure else _unverified(rule)
        for culprit in verdict.breaches if sure else verdict.risks:
            includer, included = (checked.paths[node] for node in culprit.include)
            line = line_of(checked.indexed, culprit.include)
            empty = _Note(fails, titles=[], lines=[], file=includer, line=line)
            note = notes.setdefault(IncludeLine(includer, line, included), empty)
            if title not in note.titles:
                note.titles.append(title)
                note.lines.extend([f"{rule.name}: {rule}", *culprit_lines(checked, rule, culprit, sure=sure)])
    return notes


def _notes_on_doubts(checked: Checked, *, fails: bool) -> Iterator[_Note]:
    indexed = checked.indexed
    for verdict in checked.verdicts:
        for doubt, text in summarise(indexed, verdict.doubts):
            path = checked.paths[doubt.file] if doubt.file is not None and doubt.file in indexed.project else None
            yield _Note(fails, [_unverified(verdict.rule)], [text], path, doubt.gap.line if doubt.gap else None)


def _unverified(rule: Rule) -> str:
    return f"{rule.name} (could not verify)"


def _annotations(level: str, notes: list[_Note]) -> Iterator[str]:
    for note in notes[:_SHOWN]:
        properties = {"file": note.file, "line": note.line, "title": ", ".join(note.titles)}
        escaped = [f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items() if value]
        message = "\n".join(note.lines).translate(_IN_MESSAGE)
        yield f"::{level} {','.join(escaped)}::{message}"
    if rest := notes[_SHOWN:]:
        count = plural(len(rest), f"more {level}")
        yield f"::notice title=includemap::{count}, which GitHub has no room for. The log lists them."
        for note in rest:
            # A note on an include starts with its rule.
            gist = note.lines[1] if len(note.lines) > 1 else note.lines[0]
            yield f"  {note.titles[0]}: {gist}"
