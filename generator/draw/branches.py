"""For a file that reaches too much to draw truthfully arrow by arrow: the main branches of its shortest chains."""

import heapq
from collections import defaultdict

from generator.analyse.indexed import Traversal
from generator.draw.dot import BOX_GAP
from generator.draw.excerpt import Excerpt, join_dead_ends, kind_of
from generator.draw.folding import Group, counterparts, summarised, twins
from generator.draw.view import LINE_HEIGHT, PAD_Y, ArrowKind

_LONGEST_LIST_AT_ROOT = 16
_LONGEST_LIST = 4


class Branches:
    """Each file hangs under the one through which it is first reached."""

    def __init__(self, traversal: Traversal, root: int, depth: int | None) -> None:
        self._traversal, self._root = traversal, root
        self._children: dict[int, list[int]] = defaultdict(list)
        self._depth = {root: 0}
        order, seen, total = [root], {root}, traversal.reach[root].bit_count()
        for tail in order:
            if self._depth[tail] == depth or len(order) == total:
                break
            if not seen.issuperset(heads := traversal.next[tail]):
                fan = [head for head in heads if head not in seen]
                if len(fan) > 1:
                    fan.sort(key=traversal.by_reach.__getitem__)
                self._depth.update(dict.fromkeys(fan, self._depth[tail] + 1))
                self._children[tail] = fan
                seen.update(fan)
                order += fan
        self._weight = weight = dict.fromkeys(order, 1)
        for tail, fan in reversed(self._children.items()):
            weight[tail] += sum(map(weight.__getitem__, fan))

    def pruned(self, height: int, deepest: int, at_root: int) -> tuple[Excerpt, list[Group]]:
        """Opens the heaviest branches first, while their ends fit into `height` when stacked."""
        traversal, root = self._traversal, self._root
        arrows: dict[int, dict[int, ArrowKind]] = {root: {}}
        groups: list[Group] = []
        waiting = [(0, root)]
        while waiting:
            _, tail = heapq.heappop(waiting)
            opened = self._grouped(tail, at_root if tail == root else 3)
            extra = sum(map(_height, opened)) - _height(Group([tail]))
            if extra > height and tail != root:
                continue
            height -= extra
            groups += opened
            for head in self._children[tail]:
                arrows[tail][head] = kind_of(traversal, tail, head)
                arrows[head] = {}
            for (head, *others), summary in opened:
                if not others and not summary and self._children[head] and self._depth[head] < deepest:
                    heapq.heappush(waiting, (-self._weight[head], head))
        excerpt = Excerpt(traversal, list(arrows), arrows, is_tree=True)
        join_dead_ends(excerpt, [group.nodes for group in groups if group.summary])
        join_dead_ends(excerpt, ([node] for group in groups if not group.summary for node in group.nodes))
        return excerpt, [
            part for group in groups for part in ([group] if group.summary else twins(excerpt, group.nodes))
        ]

    def _grouped(self, tail: int, most: int) -> list[Group]:
        children = sorted(self._children[tail], key=lambda child: (-self._weight[child], child))
        named = [child for child in children[: (most + 1) // 3] if self._children[child]]
        if tail == self._root:
            named += [child for child in counterparts(self._traversal, tail) if child not in named]
        rest = sorted(set(children).difference(named))
        longest = min(_LONGEST_LIST_AT_ROOT, 2 * most) if tail == self._root else _LONGEST_LIST
        if len(rest) > longest:
            return [Group([child]) for child in named] + summarised(
                self._traversal.indexed, rest, max(2, most - len(named))
            )
        return [Group([child]) for child in named] + ([Group(rest)] if rest else [])


def _height(group: Group) -> int:
    lines = 2 if group.summary else min(len(group.nodes), 14)
    return lines * LINE_HEIGHT + 2 * PAD_Y + BOX_GAP[True]
