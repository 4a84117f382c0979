"""The answer to `check`, as annotations in a GitHub workflow."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from generator.analyse.doubts import summarise
from generator.analyse.hops import line_of
from generator.problems import plural
from generator.reports.check import Checked, breach_lines, closing, headline, stale_line

# An include: its file, its line, and the file that it names.
Place = tuple[str, int | None, str]
Ranking = Callable[[list[Place]], list[Place]]

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


# GitHub shows this many errors for a step, and as many warnings.
_SHOWN = 10


class _Note(NamedTuple):
    fails: bool
    titles: list[str]
    lines: list[str]
    file: str | None
    line: int | None = None


def check_github(
    checked: Checked, baseline: Path | None, strict: bool, fail_on_stale: bool, newest_first: Ranking
) -> Iterator[str]:
    """What fails the command is an error, and the rest are warnings. An include has one, for all that it breaks."""
    indexed, paths = checked.indexed, checked.paths
    yield from map(headline, checked.verdicts)
    breaches: dict[Place, _Note] = {}
    risks: dict[Place, _Note] = {}
    others = []
    for verdict in checked.verdicts:
        rule = verdict.rule
        unverified = f"{rule.name} (could not verify)"
        for sure, found, notes in ((True, verdict.breaches, breaches), (False, verdict.risks, risks)):
            for breach in found:
                place = paths[breach.include[0]], line_of(indexed, breach.include), paths[breach.include[1]]
                note = notes.setdefault(place, _Note(sure or strict, [], [], *place[:2]))
                if (title := rule.name if sure else unverified) not in note.titles:
                    note.titles.append(title)
                    note.lines.extend([f"{rule.name}: {rule}", *breach_lines(checked, rule, breach, sure)])
        for doubt in summarise(verdict.doubts):
            path = paths[doubt.file] if doubt.file is not None and doubt.file in indexed.project else None
            others.append(_Note(strict, [unverified], [doubt.sentence], path, doubt.line))
    if checked.stale:
        lines = ["Not found; --write-baseline drops them:", *map(stale_line, checked.stale)]
        others.insert(0, _Note(fail_on_stale, ["Stale baseline"], lines, baseline.as_posix() if baseline else None))
    ranked = [notes[place] for notes in (breaches, risks) for place in newest_first(list(notes))] + others
    for fails in (True, False):
        alike = [note for note in ranked if note.fails == fails]
        for note in alike[:_SHOWN]:
            yield _annotation(fails, ", ".join(note.titles), "\n".join(note.lines), note.file, note.line)
        if rest := alike[_SHOWN:]:
            count = plural(len(rest), "more error" if fails else "more warning")
            yield f"::notice title=includemap::{count}, which GitHub has no room for. The log lists them."
            yield from (f"  {note.titles[0]}: {note.lines[min(1, len(note.lines) - 1)]}" for note in rest)
    yield from closing(checked)


def _annotation(fails: bool, title: str, message: str, file: str | None, line: int | None = None) -> str:
    properties = {"file": file, "line": line, "title": title}
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{'error' if fails else 'warning'} {listed}::{message.translate(_IN_MESSAGE)}"
