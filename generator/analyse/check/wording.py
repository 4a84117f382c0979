"""What `check` and the site's Rules page both say."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from generator.analyse.absence import maybe_own
from generator.analyse.check.breaches import Breach
from generator.analyse.check.verdict import Verdict
from generator.analyse.indexed import Edge, IndexedGraph
from generator.graph.gaps import NOT_FOLLOWED
from generator.problems import plural, some_of
from generator.settings.rules import Rule

_HOPS_AT_EACH_END = 6


class Evidence(NamedTuple):
    """What follows a breach's include. Among `hops`, None stands for those left out."""

    sentence: str
    hops: list[Edge | None]


def evidence(indexed: IndexedGraph, names: Sequence[str], rule: Rule, breach: Breach, sure: bool) -> Evidence:
    first, last = names[breach.chain[0]], names[breach.chain[-1]]
    hops = _shortened(indexed, list(pairwise(breach.chain))) if len(breach.chain) > 2 else []
    if rule.ceiling is not None:
        pulls, share = ("pulls", "the most") if sure else ("may pull", "some")
        return Evidence(f"{first} {pulls} in {rule.amount(breach.count)}, {share} through this include.", hops)
    if rule.no_cycles and not breach.blamed:
        cure = "Removing any one of these" if not breach.others else "One way out: removing all of these"
        sentence = f"A cycle of {plural(breach.count, 'file')}. {cure} would break it:"
        return Evidence(
            sentence,
            [breach.include, *breach.others]
            if breach.others
            else _shortened(indexed, [breach.include, *breach.alternatives]),
        )
    if rule.no_cycles:
        return Evidence(f"It {'closes' if sure else 'would close'} a cycle of {plural(breach.count, 'file')}:", hops)
    verb = "would break" if not sure else "breaks" if breach.count == 1 else "break"
    example = f" {first} {'reaches' if sure else 'would reach'} {last}:" if hops else ""
    count = f"{plural(breach.count, 'file')} {verb} the rule through this include."
    return Evidence(count + example if hops or breach.count > 1 else "", hops)


def coverage(verdict: Verdict) -> str:
    facts = [f"{plural(verdict.scope.sources.bit_count(), 'file')} covered"]
    if verdict.accepted:
        facts.append(f"{len(verdict.accepted):,} accepted by the baseline")
    if verdict.accepted_gaps:
        facts.append(f"{plural(verdict.accepted_gaps, 'gap')} accepted")
    return "; ".join(facts)


def footnotes(indexed: IndexedGraph, verdicts: list[Verdict]) -> Iterator[str]:
    risks = (risk for verdict in verdicts for risk in verdict.risks)
    if any(edge in indexed.not_followed for risk in risks for edge in pairwise(risk.chain)):
        yield NOT_FOLLOWED
    if indexed.graph.excluded:
        yield f"Chains through the {plural(indexed.graph.excluded, 'excluded file')} were not checked."
    if any(verdict.scope.targets >> len(indexed.project) for verdict in verdicts):
        yield "What one external header includes of another was not checked."
    if libraries := [indexed.files[node].name for node, looks_own in maybe_own(indexed).items() if not looks_own]:
        yield f"{some_of(libraries)}: taken to be from libraries, so their includes were not checked."


def _shortened(indexed: IndexedGraph, edges: list[Edge]) -> list[Edge | None]:
    """Of a long chain, its ends and its first step that is not proved."""
    unproved = next(
        (edge for edge in edges if edge in indexed.likely or edge not in indexed.includes or edge in indexed.clashes),
        None,
    )
    kept: list[Edge | None] = []
    for place, edge in enumerate(edges):
        if min(place, len(edges) - 1 - place) < _HOPS_AT_EACH_END or edge == unproved:
            kept.append(edge)
        elif kept[-1]:
            kept.append(None)
    return kept
