"""The answer to `why`, as text and as JSON."""

from collections.abc import Iterator
from itertools import pairwise

from generator.analyse.chains import Chain, Why, rests_on_likely
from generator.analyse.indexed import IndexedGraph
from generator.graph.lookup import display_path
from generator.problems import plural


def why_json(indexed: IndexedGraph, answer: Why, every_route: bool) -> dict[str, object]:
    def ids(nodes: Chain | tuple[int, int]) -> list[str]:
        return [indexed.files[node].id for node in nodes]

    chains = answer.by_direct_include[: None if every_route else 1]
    return {
        "paths": [ids(chain) for chain in chains],
        "likely": [rests_on_likely(indexed, chain) for chain in chains],
        "proved_path": ids(answer.proved) if answer.proved else None,
        "unavoidable": [dict(zip(("from", "to"), ids(edge), strict=True)) for edge in answer.unavoidable],
        "certain": answer.certain,
        "complete": answer.complete,
    }


def chain_lines(indexed: IndexedGraph, chain: Chain) -> Iterator[str]:
    """Each hop as `path:line`, which editors and CI logs turn into links."""
    for includer, included in pairwise(chain):
        include = indexed.includes[includer, included]
        line = f":{include.line}" if include.line else ""
        mark = "  (likely)" if include.evidence == "likely" else ""
        yield f"  {display_path(indexed.files[includer])}{line} includes {display_path(indexed.files[included])}{mark}"


def why_text(indexed: IndexedGraph, answer: Why, start: int, goal: int, every_route: bool) -> Iterator[str]:
    first, last, chains = indexed.labels[start], indexed.labels[goal], answer.by_direct_include
    if not chains:
        if answer.certain:
            yield f"{first} reaches {last}: a map shows that for certain. No chain is known."
        elif indexed.files[start].external:
            yield f"{first} is an external header, so what it includes is unknown."
        elif answer.complete and indexed.graph.excluded:
            yield f"{first} does not include {last}, unless through an excluded file."
        elif answer.complete:
            yield f"{first} does not include {last}, directly or not."
        else:
            yield f"Chains from {first} to {last}: none known. The input does not tell all the includes on the way."
        return
    yield f"{first} {'reaches' if answer.certain else 'likely reaches'} {last}."
    for number, chain in enumerate(chains if every_route else chains[:1]):
        name = f"Through {indexed.labels[chain[1]]}" if number else "Shortest chain" + " known" * (not answer.complete)
        guess = ", resting on likely includes" if rests_on_likely(indexed, chain) else ""
        yield f"\n{name} ({plural(len(chain) - 1, 'step')}{guess}):"
        yield from chain_lines(indexed, chain)
    if answer.proved and answer.proved not in (chains if every_route else chains[:1]):
        yield "\nShortest chain of proved includes:"
        yield from chain_lines(indexed, answer.proved)
    known = "" if answer.complete else " known"
    if len(chains) > 1 and not every_route:
        yield f"\n{len(chains)} direct includes of {first} lead there; --all shows a chain for each."
    if len(answer.unavoidable) == len(chains[0]) - 1:
        yield f"\nThis is the only{known} route."
    elif answer.unavoidable:
        yield f"\nEvery{known} route crosses:"
        for edge in answer.unavoidable:
            yield from chain_lines(indexed, list(edge))
    else:
        yield "\nNo single include lies on every route."
