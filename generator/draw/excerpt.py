"""The files that one picture shows, and the includes among them, before any folding."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from generator.analyse.indexed import Traversal, bit_set
from generator.draw.view import ArrowKind
from generator.graph.components import spread


@dataclass
class Excerpt:
    """`nodes[0]` is the root. `arrows` maps each tail to its heads."""

    traversal: Traversal
    nodes: list[int]
    arrows: dict[int, dict[int, ArrowKind]]
    is_tree: bool = False

    @cached_property
    def parents(self) -> dict[int, dict[int, ArrowKind]]:
        found: dict[int, dict[int, ArrowKind]] = {node: {} for node in self.nodes}
        for tail, heads in self.arrows.items():
            for head, kind in heads.items():
                found[head][tail] = kind
        return found

    @cached_property
    def left_out(self) -> int:
        return self.traversal.reach[self.nodes[0]] & ~bit_set(self.nodes)

    @cached_property
    def direct(self) -> set[int]:
        return set(self.traversal.next[self.nodes[0]])


def reduced(traversal: Traversal, nodes: list[int], is_whole: bool) -> Excerpt:
    """Leaves out the includes that a longer chain implies. `nodes` come nearest first."""
    essential, likely, shown = traversal.essential, traversal.indexed.likely, set(nodes)
    arrows: dict[int, dict[int, ArrowKind]] = {
        tail: {head: "" for head in essential[tail] if head in shown} for tail in nodes
    }
    if not is_whole:
        _reconnect(traversal, nodes, arrows)
    if likely:
        for tail, heads in arrows.items():
            heads.update({head: kind_of(traversal, tail, head) for head in heads})
    return Excerpt(traversal, nodes, arrows)


def _reconnect(traversal: Traversal, nodes: list[int], arrows: dict[int, dict[int, ArrowKind]]) -> None:
    """The chain that implies an include may run through files that are left out. If no other is drawn, it is."""
    joined = spread(arrows, nodes[:1])
    for tail in nodes:
        loose = [head for head in traversal.next[tail] if head in arrows and head not in joined]
        for head in sorted(loose, key=traversal.height.__getitem__, reverse=True):
            if head not in joined:
                arrows[tail].setdefault(head, "")
                joined |= spread(arrows, [head])


def direct_only(traversal: Traversal, root: int) -> Excerpt:
    heads = traversal.next[root]
    arrows: dict[int, dict[int, ArrowKind]] = {head: {} for head in heads}
    arrows[root] = {head: kind_of(traversal, root, head) for head in heads}
    excerpt = Excerpt(traversal, [root, *heads], arrows, is_tree=True)
    join_dead_ends(excerpt, ([head] for head in heads))
    return excerpt


def join_dead_ends(excerpt: Excerpt, ends: Iterable[list[int]]) -> None:
    """In a tree, files that lead only to other branches would get neither an arrow nor a +N. They get one arrow."""
    traversal = excerpt.traversal
    for nodes in ends:
        if not any(map(excerpt.arrows.__getitem__, nodes)) and not traversal.reach_of(nodes) & excerpt.left_out:
            inside = set(nodes)
            steps = ((tail, head) for tail in nodes for head in traversal.essential[tail] if head not in inside)
            for tail, head in islice(steps, 1):
                excerpt.arrows[tail][head] = kind_of(traversal, tail, head)


def kind_of(traversal: Traversal, tail: int, head: int) -> ArrowKind:
    indexed, edge = traversal.indexed, traversal.edge(tail, head)
    return "" if edge not in indexed.likely else "conditional" if edge in indexed.not_followed else "likely"
