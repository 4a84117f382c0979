"""The answer to `check`: as text, as JSON, and as annotations in a GitHub workflow."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec

from generator.analysis.baseline import Entry, GapEntry, listed
from generator.analysis.breaches import Culprit
from generator.analysis.indexed import Edge, IndexedGraph
from generator.analysis.rules import NoCycles, Rule
from generator.analysis.verdicts import Verdict
from generator.model.graph import printable
from generator.problems import plural, some_of
from generator.wording import coverage, doubt_text, evidence, footnotes, hop_text, line_of, summarise

# An include: its file, its line, and the file that it names.
IncludeLine = tuple[str, int | None, str]
Ranking = Callable[[list[IncludeLine]], list[IncludeLine]]

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


# GitHub shows this many errors for a step, and as many warnings.
_SHOWN = 10


class Checked(NamedTuple):
    """`paths` has the path to print for each file."""

    indexed: IndexedGraph
    paths: Sequence[str]
    verdicts: list[Verdict]
    stale: list[Entry | GapEntry]

    @property
    def broken(self) -> int:
        return sum(bool(verdict.breaches) for verdict in self.verdicts)

    @property
    def unverified(self) -> int:
        return sum(not verdict.verified for verdict in self.verdicts)


def check_json(checked: Checked) -> dict[str, object]:
    indexed, paths, verdicts, stale = checked

    def include(edge: Edge) -> dict[str, object]:
        return {"from": paths[edge[0]], "to": paths[edge[1]], "line": line_of(indexed, edge)}

    def entry(rule: Rule, culprit: Culprit) -> dict[str, object]:
        found = {"chain": [paths[node] for node in culprit.chain], "count": culprit.count}
        skipped = (indexed.not_followed.get(edge) for edge in pairwise(culprit.chain))
        found["conditions"] = list(dict.fromkeys(include.condition for include in skipped if include))
        found["built_by"] = paths[culprit.built_by.source] if culprit.built_by else None
        found["build"] = culprit.built_by.build if culprit.built_by else None
        if isinstance(rule, NoCycles):
            found |= {"blamed": culprit.blamed, "or": list(map(include, culprit.alternatives))}
        return {"rule": rule.name} | include(culprit.include) | found | {"also": list(map(include, culprit.others))}

    return {
        "breaches": [entry(verdict.rule, culprit) for verdict in verdicts for culprit in verdict.breaches],
        "stale": msgspec.to_builtins(stale),
        "verified": not checked.unverified,
        "unverified": [entry(verdict.rule, risk) for verdict in verdicts for risk in verdict.risks],
        "gaps": [
            {
                "rule": verdict.rule.name,
                "file": None if doubt.file is None else paths[doubt.file],
                "reason": doubt.reason,
                "message": doubt_text(indexed, doubt),
            }
            for verdict in verdicts
            for doubt in verdict.doubts
        ],
        "rules": [{"name": verdict.rule.name, "files": verdict.scope.sources.bit_count()} for verdict in verdicts],
        "notes": list(footnotes(indexed, verdicts)),
    }


def check_text(checked: Checked) -> Iterator[str]:
    for verdict in checked.verdicts:
        yield headline(verdict)
        for prefix, found in (("", verdict.breaches), ("could not verify: ", verdict.risks)):
            for culprit in found:
                first, *rest = culprit_lines(checked, verdict.rule, culprit, sure=not prefix)
                yield from (f"  {prefix}{first}", *(f"    {line}" for line in rest))
        yield from (f"  could not verify: {text}" for _, text in summarise(checked.indexed, verdict.doubts))
    if checked.stale:
        yield "STALE  In the baseline, but not found; --write-baseline drops them:"
        yield from (f"  {stale_line(entry)}" for entry in checked.stale)
    yield from closing(checked)


def headline(verdict: Verdict) -> str:
    word = "BROKEN" if verdict.breaches else "OK" if verdict.verified else "UNVERIFIED"
    return printable(f"{word}  {verdict.rule.name}: {verdict.rule} ({coverage(verdict)})")


def culprit_lines(checked: Checked, rule: Rule, culprit: Culprit, sure: bool) -> Iterator[str]:
    """What to change, and then the evidence."""
    indexed, paths = checked.indexed, checked.paths
    sentence, hops, witness = evidence(indexed, paths, rule, culprit, sure)
    if culprit.blamed:
        yield hop_text(indexed, culprit.include, paths)
    yield from filter(None, [sentence])
    yield from (hop_text(indexed, edge, paths) if edge else "..." for edge in hops)
    yield from filter(None, [witness])
    yield from (
        f"Also to change in this cycle: {hop_text(indexed, edge, paths)}" for edge in culprit.others if culprit.blamed
    )


def stale_line(entry: Entry | GapEntry) -> str:
    if isinstance(entry, GapEntry):
        return printable(f'{entry.rule}: the gap "{entry.gap}" in {entry.source or "the input"}')
    what = f"-> {some_of(listed(entry.targets))}" if entry.targets else "over the ceiling"
    return printable(f"{entry.rule}: {some_of(listed(entry.sources))} {what}")


def closing(checked: Checked) -> Iterator[str]:
    yield from footnotes(checked.indexed, checked.verdicts)
    doubt = f"; {checked.unverified} could not be fully verified" if checked.unverified else ""
    yield f"{checked.broken} of {plural(len(checked.verdicts), 'rule')} broken{doubt}."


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
    breaches: dict[IncludeLine, _Note] = {}
    risks: dict[IncludeLine, _Note] = {}
    others = []
    for verdict in checked.verdicts:
        rule = verdict.rule
        unverified = f"{rule.name} (could not verify)"
        for sure, found, notes in ((True, verdict.breaches, breaches), (False, verdict.risks, risks)):
            for culprit in found:
                place = paths[culprit.include[0]], line_of(indexed, culprit.include), paths[culprit.include[1]]
                note = notes.setdefault(place, _Note(sure or strict, [], [], *place[:2]))
                if (title := rule.name if sure else unverified) not in note.titles:
                    note.titles.append(title)
                    note.lines.extend([f"{rule.name}: {rule}", *culprit_lines(checked, rule, culprit, sure)])
        for doubt, text in summarise(indexed, verdict.doubts):
            path = paths[doubt.file] if doubt.file is not None and doubt.file in indexed.project else None
            others.append(_Note(strict, [unverified], [text], path, doubt.gap and doubt.gap.line))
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
