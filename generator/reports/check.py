"""The answer to `check`, as text and as JSON."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import msgspec

from generator.analysis.baseline import Entry, GapEntry, listed
from generator.analysis.breaches import Culprit
from generator.analysis.indexed import IndexedGraph
from generator.analysis.rules import NoCycles, Rule
from generator.analysis.verdicts import Verdict
from generator.model.digraph import Edge
from generator.model.graph import printable
from generator.problems import plural, some_of
from generator.wording import coverage, doubt_text, evidence, footnotes, hop_text, line_of, summarise


class Checked(NamedTuple):
    """The verdicts on all the rules. `paths` has the path to print for each file."""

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
    word = "OK" if verdict.verified else "UNVERIFIED"
    if verdict.breaches:
        word = "BROKEN"
    return printable(f"{word}  {verdict.rule.name}: {verdict.rule} ({coverage(verdict)})")


def culprit_lines(checked: Checked, rule: Rule, culprit: Culprit, *, sure: bool) -> Iterator[str]:
    """What to change, and then the evidence."""
    indexed, paths = checked.indexed, checked.paths
    sentence, hops, witness = evidence(indexed, paths, rule, culprit, sure=sure)
    if culprit.blamed:
        yield hop_text(indexed, culprit.include, paths)
    if sentence:
        yield sentence
    for edge in hops:
        yield hop_text(indexed, edge, paths) if edge else "..."
    if witness:
        yield witness
    if culprit.blamed:
        for edge in culprit.others:
            yield f"Also to change in this cycle: {hop_text(indexed, edge, paths)}"


def stale_line(entry: Entry | GapEntry) -> str:
    if isinstance(entry, GapEntry):
        return printable(f'{entry.rule}: the gap "{entry.gap}" in {entry.source or "the input"}')
    what = f"-> {some_of(listed(entry.targets))}" if entry.targets else "over the ceiling"
    return printable(f"{entry.rule}: {some_of(listed(entry.sources))} {what}")


def closing(checked: Checked) -> Iterator[str]:
    yield from footnotes(checked.indexed, checked.verdicts)
    doubt = f"; {checked.unverified} could not be fully verified" if checked.unverified else ""
    yield f"{checked.broken} of {plural(len(checked.verdicts), 'rule')} broken{doubt}."
