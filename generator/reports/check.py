"""The answer to `check`, as text and as JSON."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import msgspec

from generator.analyse.check.breaches import Breach
from generator.analyse.check.verdict import Verdict
from generator.analyse.check.wording import coverage, evidence, footnotes
from generator.analyse.doubts import summarise
from generator.analyse.hops import hop_text, line_of
from generator.analyse.indexed import Edge, IndexedGraph
from generator.formats.baseline import Entry, GapEntry, listed
from generator.graph.model import printable
from generator.problems import plural, some_of
from generator.settings.rules import Rule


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

    def entry(rule: Rule, breach: Breach) -> dict[str, object]:
        found = {"chain": [paths[node] for node in breach.chain], "count": breach.count}
        skipped = (indexed.not_followed.get(edge) for edge in pairwise(breach.chain))
        found["conditions"] = list(dict.fromkeys(include.condition for include in skipped if include))
        if rule.no_cycles:
            found |= {"blamed": breach.blamed, "or": list(map(include, breach.alternatives))}
        return {"rule": rule.name} | include(breach.include) | found | {"also": list(map(include, breach.others))}

    return {
        "breaches": [entry(verdict.rule, breach) for verdict in verdicts for breach in verdict.breaches],
        "stale": msgspec.to_builtins(stale),
        "verified": not checked.unverified,
        "unverified": [entry(verdict.rule, risk) for verdict in verdicts for risk in verdict.risks],
        "gaps": [
            {"rule": verdict.rule.name, "file": None if node is None else paths[node], "reason": why, "message": text}
            for verdict in verdicts
            for why, text, node, *_ in verdict.doubts
        ],
        "rules": [{"name": verdict.rule.name, "files": verdict.scope.sources.bit_count()} for verdict in verdicts],
        "notes": list(footnotes(indexed, verdicts)),
    }


def check_text(checked: Checked) -> Iterator[str]:
    for verdict in checked.verdicts:
        yield headline(verdict)
        for prefix, found in (("", verdict.breaches), ("could not verify: ", verdict.risks)):
            for breach in found:
                first, *rest = breach_lines(checked, verdict.rule, breach, sure=not prefix)
                yield from (f"  {prefix}{first}", *(f"    {line}" for line in rest))
        yield from (f"  could not verify: {doubt.sentence}" for doubt in summarise(verdict.doubts))
    if checked.stale:
        yield "STALE  In the baseline, but not found; --write-baseline drops them:"
        yield from (f"  {stale_line(entry)}" for entry in checked.stale)
    yield from closing(checked)


def headline(verdict: Verdict) -> str:
    word = "BROKEN" if verdict.breaches else "OK" if verdict.verified else "UNVERIFIED"
    return printable(f"{word}  {verdict.rule.name}: {verdict.rule} ({coverage(verdict)})")


def breach_lines(checked: Checked, rule: Rule, breach: Breach, sure: bool) -> Iterator[str]:
    """What to change, and then the evidence."""
    indexed, paths = checked.indexed, checked.paths
    sentence, hops = evidence(indexed, paths, rule, breach, sure)
    if breach.blamed:
        yield hop_text(indexed, breach.include, paths)
    yield from filter(None, [sentence])
    yield from (hop_text(indexed, edge, paths) if edge else "..." for edge in hops)
    yield from (
        f"Also to change in this cycle: {hop_text(indexed, edge, paths)}" for edge in breach.others if breach.blamed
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
