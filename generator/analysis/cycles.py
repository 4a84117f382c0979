"""Include cycles, and which includes to look at in each. Likely includes and name clashes form none."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from enum import IntEnum
from itertools import pairwise
from typing import Literal, NamedTuple

from generator.analysis.advice import uses
from generator.analysis.chains import unavoidable
from generator.analysis.indexed import IndexedGraph
from generator.analysis.witnesses import Witnesses
from generator.language.directives import demands
from generator.model.bitset import bit_set, has, members, only, union
from generator.model.digraph import Edge, Node, components_among, shortest_path
from generator.model.feedback_arcs import feedback_arcs, greedy_order

# Putting back needless removals costs a search each, which only a huge cycle cannot afford.
_PUT_BACK_BUDGET = 5_000_000
# Each test that a cycle's includes disagree on doubles the cases. Past so many steps, the rest count as compatible.
_CASES_BUDGET = 200_000
# Of one tangle of files, so many configurations are told apart.
_MOST_CONFIGURATIONS = 4


class Cycle(NamedTuple):
    files: list[Node]
    edges: list[Edge]


class Need(IntEnum):
    """How much a file seems to need one of its includes. The least needed is the first to offer for removal."""

    NO_NAME_USED = 0
    CONDITIONAL = 1
    UNKNOWN = 2
    NAMES_USED = 3


class Remedy(NamedTuple):
    """Which includes to change, to break a cycle.

    `edges` are the cycle's `new` includes; or `any` one of them would break it; or it takes them `all`.
    """

    kind: Literal["new", "any", "all"]
    edges: list[Edge]


def cycles(indexed: IndexedGraph) -> list[Cycle]:
    """The cycles of the graph.

    Largest first. Each loop needs a witness: a command or, where none opens its files, conditions that agree.
    """
    edges = ((tail, head) for tail, heads in enumerate(indexed.down.proved) for head in heads)
    found: list[Cycle] = []
    for joined in _strongly_connected(edge for edge in edges if edge not in indexed.clashes):
        found += _part_of(joined, _with_a_witness(indexed, joined))
    return _largest_first(found)


def possible_cycles(indexed: IndexedGraph, edges: Iterable[Edge]) -> list[Cycle]:
    """The cycles of any configuration. Includes whose conditions exclude each other make none."""
    found: list[Cycle] = []
    for joined in _strongly_connected(edges):
        found += _part_of(joined, _with_agreeing_conditions(indexed, joined))
    return _largest_first(found)


def cycles_under_other_conditions(indexed: IndexedGraph) -> list[Cycle]:
    """The cycles with an include that was not followed. The conditions of each can all hold at once."""
    if not indexed.not_followed:
        return []
    found = []
    for joined in cycles(indexed.possible):
        if any(edge in indexed.not_followed for edge in joined.edges):
            found += _outermost(_configurations(joined, _demands_of(indexed, joined)))
    return _largest_first([cycle for cycle in found if any(edge in indexed.not_followed for edge in cycle.edges)])


def _outermost(found: Iterable[Cycle]) -> list[Cycle]:
    """The largest few, less those that lie within another."""
    kept: list[Cycle] = []
    for cycle in sorted(found, key=lambda cycle: (-len(cycle.edges), cycle.edges)):
        if len(kept) < _MOST_CONFIGURATIONS and not any(set(cycle.edges) <= set(other.edges) for other in kept):
            kept.append(cycle)
    return kept


def _largest_first(found: list[Cycle]) -> list[Cycle]:
    return sorted(found, key=lambda cycle: (-len(cycle.files), cycle.files))


def _part_of(cycle: Cycle, edges: Container[Edge]) -> Iterator[Cycle]:
    return _strongly_connected(edge for edge in cycle.edges if edge in edges)


def _with_a_witness(indexed: IndexedGraph, joined: Cycle) -> set[Edge]:
    witnesses = indexed.witnesses
    # A command opens all that an opened file leads to, so it opens either all the files of a cycle or none.
    if witnesses.opening(joined.files[0]) == witnesses.no_command:
        return _with_agreeing_conditions(indexed, joined)
    return {edge for part in _as_commands_take(witnesses, joined) for edge in part.edges}


def _as_commands_take(witnesses: Witnesses, joined: Cycle) -> Iterator[Cycle]:
    """The cycles that each group of commands has among these includes."""
    groups = union(witnesses.opening(node) for node in joined.files)
    for group in members(groups):
        yield from _strongly_connected(edge for edge in joined.edges if has(witnesses.taking(edge), group))


def witnessed_loop(witnesses: Witnesses, cycle: Cycle, edge: Edge) -> list[Edge]:
    """A shortest loop that starts with `edge`, and that one command takes whole."""
    parts = (part for part in _as_commands_take(witnesses, cycle) if edge in part.edges)
    return min((loop_through(part, edge) for part in parts), key=len, default=loop_through(cycle, edge))


def _with_agreeing_conditions(indexed: IndexedGraph, joined: Cycle) -> set[Edge]:
    return {edge for cycle in _configurations(joined, _demands_of(indexed, joined)) for edge in cycle.edges}


def condition_of(indexed: IndexedGraph, edge: Edge) -> str | None:
    include = indexed.includes.get(edge) or indexed.not_followed.get(edge)
    return include.condition if include else None


def _demands_of(indexed: IndexedGraph, cycle: Cycle) -> dict[Edge, dict[str, bool]]:
    return {edge: demands(condition) for edge in cycle.edges if (condition := condition_of(indexed, edge))}


def _configurations(whole: Cycle, demanded: dict[Edge, dict[str, bool]]) -> Iterator[Cycle]:
    """The cycles that are left once each test on which some includes disagree is settled, one way or the other."""
    waiting, budget = [whole], _CASES_BUDGET
    while waiting:
        cycle = waiting.pop()
        wishes = {wish for edge in cycle.edges for wish in demanded.get(edge, {}).items()}
        disputed = min((test for test, holds in wishes if holds and (test, False) in wishes), default=None)
        if disputed is not None:
            budget -= len(cycle.edges)
        if disputed is None or budget < 0:
            yield cycle
            continue
        for holds in (True, False):
            agreeing = [edge for edge in cycle.edges if demanded.get(edge, {}).get(disputed, holds) == holds]
            waiting += _strongly_connected(agreeing)


def _strongly_connected(edges: Iterable[Edge]) -> Iterator[Cycle]:
    following = _following(edges)
    for component in components_among(list(following), following.__getitem__):
        if len(component) > 1:
            files, inside = sorted(component), set(component)
            yield Cycle(files, [(tail, head) for tail in files for head in following[tail] if head in inside])


def _following(edges: Iterable[Edge]) -> dict[Node, list[Node]]:
    following = defaultdict(list)
    for tail, head in edges:
        following[tail].append(head)
    return following


def need_by_condition(indexed: IndexedGraph, edge: Edge) -> Need:
    """How needed an include is, for `check`, which does not read the names in the code."""
    return Need.CONDITIONAL if condition_of(indexed, edge) else Need.UNKNOWN


def need_by_names(indexed: IndexedGraph, edge: Edge) -> Need:
    """How needed an include of a cycle is. One under an #if is spare in some build, whatever names it brings."""
    purpose = uses(indexed).purpose(edge) if indexed.graph.uses and edge in indexed.includes else None
    if purpose and purpose.why == "cycle" and not purpose.names:
        return Need.NO_NAME_USED
    if purpose and purpose.kind == "used" and not condition_of(indexed, edge):
        return Need.NAMES_USED
    return need_by_condition(indexed, edge)


def remedy(
    indexed: IndexedGraph,
    cycle: Cycle,
    new: Container[Edge] = (),
    need_of: Callable[[IndexedGraph, Edge], Need] = need_by_condition,
) -> Remedy:
    """How to break a cycle.

    Blames no include unless it is among the `new` ones, and others are not. Else the least needed come first.
    """
    fresh = [edge for edge in cycle.edges if edge in new]
    if 0 < len(fresh) < len(cycle.edges):
        return Remedy("new", fresh)
    need = {edge: need_of(indexed, edge) for edge in cycle.edges}
    together = sorted(feedback_arc_set(cycle, need), key=need.__getitem__)
    singles = sorted(_on_every_loop(cycle), key=need.__getitem__)
    is_easier_together = singles and need[together[-1]] < min(need[singles[0]], Need.UNKNOWN)
    return Remedy("any", singles) if singles and not is_easier_together else Remedy("all", together)


def _on_every_loop(cycle: Cycle) -> list[Edge]:
    suspects = loop_through(cycle, cycle.edges[0])
    while suspects:
        tail, head = suspect = suspects[0]
        rest = [edge for edge in cycle.edges if edge != suspect]
        if not (other := next(_strongly_connected(rest), None)):
            way_back = shortest_path(_following(rest).__getitem__, [head], only(tail))
            return [suspect, *unavoidable(_following(rest), way_back)]
        in_other_loop = set(loop_through(other, other.edges[0]))
        suspects = [edge for edge in suspects if edge in in_other_loop]
    return []


def loop_through(cycle: Cycle, edge: Edge) -> list[Edge]:
    """A shortest loop that starts with `edge`."""
    return [edge, *pairwise(shortest_path(_following(cycle.edges).__getitem__, [edge[1]], bit_set(edge[:1])))]


def self_includes(indexed: IndexedGraph) -> list[Node]:
    return [node for node in indexed.project if (node, node) in indexed.includes]


def feedback_arc_set(cycle: Cycle, need: Mapping[Edge, Need] | None = None) -> list[Edge]:
    """Includes whose removal leaves no loop: few, and the least needed that will do.

    Files are ordered so that few includes point backwards. Then one include after another is kept unless it closes a
    loop: the most needed first, and of those first the ones that point forwards.
    """
    local = {node: index for index, node in enumerate(cycle.files)}
    needs = {(local[tail], local[head]): need[tail, head] if need else Need.UNKNOWN for tail, head in cycle.edges}
    place = {node: index for index, node in enumerate(greedy_order(len(local), list(needs)))}

    def points_back(edge: Edge) -> bool:
        return place[edge[0]] > place[edge[1]]

    greatest = max(needs.values())
    safe = {edge for edge in needs if needs[edge] == greatest and not points_back(edge)}
    in_doubt = sorted((edge for edge in needs if edge not in safe), key=lambda edge: (-needs[edge], points_back(edge)))
    if len(in_doubt) * len(needs) > _PUT_BACK_BUDGET:
        removed = list(filter(points_back, needs))
    else:
        removed = feedback_arcs(_following(safe), in_doubt)
    return [(cycle.files[tail], cycle.files[head]) for tail, head in removed]
