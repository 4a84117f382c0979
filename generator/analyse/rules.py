"""Checks the rules of includemap.toml. A likely include never breaks one."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from generator.analyse.chains import Chain, proved_chain, shortest_chain
from generator.analyse.cycles import cycles
from generator.analyse.indexed import Edge, IndexedGraph, bit_set, members
from generator.graph.lookup import display_path, matching
from generator.problems import UserError, plural, some_of
from generator.settings.rules import Rule


class Breach(NamedTuple):
    """`target` is None for a ceiling, which has `pulled_in` instead."""

    rule: str
    source: int
    target: int | None
    pulled_in: int | None = None


class Outcome(NamedTuple):
    rule: Rule
    breaches: list[Breach]
    unverified: list[str]


def check_rule(indexed: IndexedGraph, rule: Rule) -> Outcome:
    bans: list[tuple[set[int], set[int]]] = []
    if rule.layers:
        above: set[int] = set()
        for patterns in rule.layers:
            # A file belongs to the first layer that matches it.
            layer = _select(indexed, rule, patterns, among=set(range(len(indexed.files))) - above)
            bans += [(layer, above)] if above else []
            above = above | layer
    else:
        sources = set(indexed.project)
        sources = _select(indexed, rule, rule.sources, among=sources) if rule.sources else sources
        bans.append((sources, _select(indexed, rule, rule.must_not_reach, among=set(range(len(indexed.files))))))
    sources = {node for sources, _ in bans for node in sources if node in indexed.project}
    breaches = [breach for sources, targets in bans for breach in _reaching(indexed, rule, sources, targets)]
    if rule.no_cycles:
        breaches += _in_cycles(indexed, rule, sources)
    if rule.max_includes_all is not None:
        counts = ((node, indexed.down.count(node).sure) for node in sorted(sources))
        breaches += [Breach(rule.name, node, None, count) for node, count in counts if count > rule.max_includes_all]
    about_externals = any(indexed.files[node].external for _, targets in bans for node in targets)
    about_externals = about_externals or rule.allow_unmatched
    return Outcome(rule, list(dict.fromkeys(breaches)), _unverified(indexed, rule, sources, about_externals))


def breach_chain(indexed: IndexedGraph, breach: Breach, rule: Rule) -> Chain | None:
    if breach.target is None:
        return None
    if rule.no_cycles:
        return [breach.source, *(proved_chain(indexed, breach.target, breach.source) or [])]
    return shortest_chain(indexed, breach.source, breach.target)


def busiest_crossings(outcome: Outcome, chains: list[Chain]) -> list[tuple[Edge, int]]:
    """The includes by which the most chains first enter what they must not reach."""
    banned = {breach.target for breach in outcome.breaches}
    return Counter(next(edge for edge in pairwise(chain) if edge[1] in banned) for chain in chains).most_common(5)


def describe(rule: Rule) -> str:
    sources = ", ".join(rule.sources) or "every file"
    if rule.layers:
        return "no layer reaches one above it: " + " > ".join(", ".join(layer) for layer in rule.layers)
    if rule.no_cycles:
        return f"no cycle through {', '.join(rule.sources)}" if rule.sources else "no cycles"
    if rule.max_includes_all is not None:
        return f"{sources} pulls in at most {plural(rule.max_includes_all, 'file')}"
    return f"{sources} must not reach {', '.join(rule.must_not_reach)}"


def _select(indexed: IndexedGraph, rule: Rule, patterns: tuple[str, ...], among: set[int]) -> set[int]:
    """A rule that checks nothing would pass in silence, so that is an error unless the rule allows it."""
    chosen = {indexed.number[file.id] for file in matching(indexed.files, patterns)} & among
    if rule.allow_unmatched:
        return chosen
    for pattern in patterns:
        if not matching(indexed.files, [pattern.removeprefix("!")]):
            raise UserError(
                f'rule "{rule.name}": the pattern "{pattern}" matches no file.{_hint(indexed, pattern)} '
                "To ban what is not there yet, set allow_unmatched = true."
            )
    if patterns and not chosen:
        raise UserError(f'rule "{rule.name}": {", ".join(patterns)} leaves no file that the rule could apply to.')
    return chosen


def _hint(indexed: IndexedGraph, pattern: str) -> str:
    if "<" in pattern and not indexed.externals:
        return " The input names no external headers; maps alone never do."
    if "<" not in pattern and matching(indexed.files, [f"**/{pattern}"]):
        return f' Did you mean "**/{pattern}"?'
    if unknown := sum(file.path is None for file in indexed.graph.project_files):
        return f" The input does not tell the directory of {plural(unknown, 'file')}."
    return f" Paths look like {display_path(indexed.files[0])}." if indexed.files else ""


def _reaching(indexed: IndexedGraph, rule: Rule, sources: set[int], targets: set[int]) -> Iterator[Breach]:
    wanted = bit_set(sources)
    pairs = [
        (source, target)
        for target in targets
        for source in members(indexed.up.sure_reach[target] & wanted)
        if source != target
    ]
    return (Breach(rule.name, source, target) for source, target in sorted(pairs))


def _in_cycles(indexed: IndexedGraph, rule: Rule, sources: set[int]) -> list[Breach]:
    """One breach for each include of a cycle, so that a baseline notices a cycle that grows."""
    touched = (cycle for cycle in cycles(indexed) if not sources.isdisjoint(cycle.files))
    return [Breach(rule.name, tail, head) for cycle in touched for tail, head in cycle.edges]


def _unverified(indexed: IndexedGraph, rule: Rule, sources: set[int], about_externals: bool) -> list[str]:
    reach = 0
    for source in sources:
        reach |= indexed.down.reach[source]
    reached = [indexed.files[node] for node in indexed.project if reach >> node & 1]
    notes = []
    if incomplete := [display_path(file) for file in reached if not file.complete]:
        notes.append(f"the includes of {plural(len(incomplete), 'file')} are not all known: {some_of(incomplete, 3)}")
    elif about_externals and (nameless := [display_path(file) for file in reached if not file.externals_complete]):
        notes.append(f"{plural(len(nameless), 'file')} may include unnamed headers: {some_of(nameless, 3)}")
    if guesses := sum(reach >> includer & 1 for includer, _ in indexed.likely):
        notes.append(f"{plural(guesses, 'likely include')} did not count")
    unplaced = sum(file.path is None for file in indexed.graph.project_files)
    patterns = [*rule.sources, *rule.must_not_reach, *(pattern for layer in rule.layers for pattern in layer)]
    if unplaced and any("/" in pattern and "<" not in pattern for pattern in patterns):
        notes.append(f"the directory of {plural(unplaced, 'file')} is unknown, so patterns may miss them")
    return notes
