"""The files that one picture shows, and the includes among them, before any folding."""

from dataclasses import dataclass
from functools import cached_property

from generator.analyse.indexed import Traversal, bit_set
from generator.draw.view import ArrowKind, Cell, file_cell


@dataclass
class Excerpt:
    """`nodes[0]` is the root. `arrows` maps each tail to its heads."""

    traversal: Traversal
    nodes: list[int]
    arrows: dict[int, dict[int, ArrowKind]]
    is_cut: bool
    is_tree: bool = False

    @cached_property
    def parents(self) -> dict[int, dict[int, ArrowKind]]:
        found: dict[int, dict[int, ArrowKind]] = {node: {} for node in self.nodes}
        for tail, heads in self.arrows.items():
            for head, kind in heads.items():
                found[head][tail] = kind
        return found

    @cached_property
    def _hidden(self) -> int:
        return ~bit_set(self.nodes)

    def beyond(self, nodes: list[int]) -> int:
        """How many files left out of the picture lie behind these, if the picture stops at them."""
        reach, is_shown = 0, self.arrows.__contains__
        for node in nodes:
            if not all(map(is_shown, self.traversal.next[node])):
                reach |= self.traversal.reach[node]
        return (reach & self._hidden).bit_count() if reach and self.is_cut else 0

    def cell(self, node: int) -> Cell:
        return file_cell(self.traversal.indexed, node, self.beyond([node]) if self.is_cut else 0)


def reduced(traversal: Traversal, nodes: list[int], is_cut: bool) -> Excerpt:
    """Leaves out implied includes, except the root's own. `nodes` come nearest first."""
    root, essential, likely = nodes[0], traversal.essential, traversal.indexed.likely
    shown = set(nodes)
    arrows: dict[int, dict[int, ArrowKind]] = {
        tail: {head: "" for head in essential[tail] if head in shown} for tail in nodes
    }
    arrows[root] = {head: "" if head in arrows[root] else "implied" for head in traversal.next[root]}
    if is_cut:
        _reconnect(traversal, nodes, arrows)
    if likely:
        for tail, heads in arrows.items():
            heads.update({head: "likely" for head in heads if traversal.edge(tail, head) in likely})
    return Excerpt(traversal, nodes, arrows, is_cut)


def _reconnect(traversal: Traversal, nodes: list[int], arrows: dict[int, dict[int, ArrowKind]]) -> None:
    """The chain that implies an include may run through files that are cut. Then the include is drawn."""
    joined = {nodes[0]}
    for tail in nodes:
        queue = [tail] if tail == nodes[0] else []
        for head in traversal.next[tail]:
            if head in arrows and head not in joined and tail != nodes[0]:
                arrows[tail].setdefault(head, "")
                joined.add(head)
                queue.append(head)
        for node in queue:
            queue += [head for head in arrows[node] if head not in joined]
            joined.update(arrows[node])


def direct_only(traversal: Traversal, root: int, is_cut: bool) -> Excerpt:
    heads, likely = traversal.next[root], traversal.indexed.likely
    arrows: dict[int, dict[int, ArrowKind]] = {head: {} for head in heads}
    arrows[root] = {head: "likely" if traversal.edge(root, head) in likely else "" for head in heads}
    return Excerpt(traversal, [root, *heads], arrows, is_cut, is_tree=True)
