"""The answer to `why`, as text and as JSON."""

from collections.abc import Iterator
from itertools import pairwise

from generator.analysis.chains import Chain, Why, rests_on_likely, witness_of
from generator.analysis.doubts import Doubts
from generator.analysis.indexed import IndexedGraph
from generator.model.digraph import Edge, Node
from generator.model.lookup import display_path
from generator.problems import plural, some_of
from generator.wording import command_text, cures, doubt_text, hop_text, line_of

_GAPS_SHOWN = 3


def why_json(indexed: IndexedGraph, answer: Why, *, every_route: bool) -> dict[str, object]:
    def ids(nodes: Chain | Edge) -> list[str]:
        return [indexed.files[node].id for node in nodes]

    def ends(edge: Edge) -> dict[str, object]:
        return dict(zip(("from", "to"), ids(edge), strict=True))

    def builds_along(chain: Chain) -> list[list[str]]:
        return [indexed.witnesses.builds(indexed.witnesses.taking(edge)) for edge in pairwise(chain)]

    chains = answer.by_direct_include if every_route else answer.by_direct_include[:1]
    witnesses = [witness_of(indexed, chain) for chain in chains]
    skipped = {edge: indexed.not_followed[edge] for edge in answer.doubts.not_followed}
    return {
        "paths": [ids(chain) for chain in chains],
        "likely": [rests_on_likely(indexed, chain) for chain in chains],
        "built_by": [indexed.files[witness.source].id if witness else None for witness in witnesses],
        "builds": [builds_along(chain) for chain in chains],
        "proved_path": ids(answer.proved) if answer.proved else None,
        "unavoidable": [ends(edge) for edge in answer.unavoidable],
        "certain": answer.certain,
        "complete": answer.complete,
        "conditional_path": ids(answer.conditional) if answer.conditional else None,
        "not_followed": [
            ends(edge) | {"line": include.line, "condition": include.condition} for edge, include in skipped.items()
        ],
        "of_other_commands": [ends(edge) | {"line": line_of(indexed, edge)} for edge in answer.of_other_commands],
        "gaps": [
            {"file": indexed.files[gap.file or 0].id, "reason": gap.reason, "message": doubt_text(indexed, gap)}
            for gap in answer.doubts.gaps
        ],
        "unseen_externals": ids(answer.doubts.externals),
    }


def chain_lines(indexed: IndexedGraph, chain: Chain) -> Iterator[str]:
    return (f"  {hop_text(indexed, edge)}" for edge in pairwise(chain))


def why_text(indexed: IndexedGraph, answer: Why, start: Node, goal: Node, *, every_route: bool) -> Iterator[str]:
    first, last = indexed.labels[start], "itself" if start == goal else indexed.labels[goal]
    if answer.by_direct_include:
        yield f"{first} {'reaches' if answer.certain else 'likely reaches'} {last}."
        yield from _routes(indexed, answer, every_route=every_route)
    elif answer.certain:
        yield f"{first} reaches {last}: a map shows that for certain. No chain is known."
    elif answer.conditional:
        yield from _untaken_route(indexed, answer.conditional, first, last)
    elif any(answer.doubts):
        yield f"Chains from {first} to {last}: none known."
        yield from _reasons(indexed, answer.doubts)
    elif indexed.graph.excluded:
        yield f"{first} does not include {last}, unless through an excluded file."
    else:
        yield f"{first} does not include {last}, directly or not."


def _untaken_route(indexed: IndexedGraph, chain: Chain, first: str, last: str) -> Iterator[str]:
    is_conditional = any(edge in indexed.not_followed for edge in pairwise(chain))
    if is_conditional:
        yield f"{first} reaches {last} under a condition, by includes that were not followed."
    else:
        yield f"No command is known to take {first} to {last}. Each of these includes is taken, but not all by one."
    yield f"\nChain with the fewest conditions ({plural(len(chain) - 1, 'step')}):"
    yield from chain_lines(indexed, chain)
    yield from (f"\n{cure}" for cure in cures(indexed, pairwise(chain)))


def _witness_lines(indexed: IndexedGraph, chain: Chain) -> Iterator[str]:
    if witness := witness_of(indexed, chain):
        yield f"  Taken by {command_text([display_path(file) for file in indexed.files], witness)}."


def _reasons(indexed: IndexedGraph, doubts: Doubts) -> Iterator[str]:
    for gap in doubts.gaps[:_GAPS_SHOWN]:
        yield f"  {doubt_text(indexed, gap)}"
    if further := doubts.gaps[_GAPS_SHOWN:]:
        yield f"  {plural(len(further), 'more gap')} on the way; --json lists them."
    if doubts.externals:
        headers = some_of([indexed.labels[node] for node in doubts.externals], 3)
        yield f"  It may come through an external header, whose own includes are unknown: {headers}."


def _routes(indexed: IndexedGraph, answer: Why, *, every_route: bool) -> Iterator[str]:
    chains = answer.by_direct_include
    shown = chains if every_route else chains[:1]
    known = "" if answer.complete else " known"
    for number, chain in enumerate(shown):
        name = f"Through {indexed.labels[chain[1]]}" if number else f"Shortest chain{known}"
        guess = ", resting on likely includes" if rests_on_likely(indexed, chain) else ""
        yield f"\n{name} ({plural(len(chain) - 1, 'step')}{guess}):"
        yield from chain_lines(indexed, chain)
        yield from _witness_lines(indexed, chain)
    if answer.proved and answer.proved not in shown:
        yield "\nShortest chain of proved includes:"
        yield from chain_lines(indexed, answer.proved)
    if len(chains) > len(shown):
        first = indexed.labels[chains[0][0]]
        yield f"\n{len(chains)} direct includes of {first} lead there; --all shows a chain for each."
    if len(answer.unavoidable) == len(chains[0]) - 1:
        yield f"\nThis is the only{known} route."
    elif answer.unavoidable:
        yield f"\nEvery{known} route crosses:"
        for edge in answer.unavoidable:
            yield from chain_lines(indexed, list(edge))
    else:
        yield "\nNo single include lies on every route, so removing one is not enough."
    if skipped := answer.doubts.not_followed + answer.of_other_commands:
        yield f"\nUnder other conditions, {plural(len(skipped), 'more include')} would lead there, such as:"
        yield from chain_lines(indexed, list(skipped[0]))
