"""The files that one include is the only route to, or from."""

from functools import lru_cache

from generator.analyse.indexed import Edge, Traversal
from generator.graph.components import dominators


class SoleRoutes:
    def __init__(self, traversal: Traversal) -> None:
        self._traversal = traversal
        following, height, reach = traversal.next, traversal.height, traversal.reach
        # A cycle counts as one file: what two of the steps out of it lead to has no sole route.
        self._shared = []
        self._bridges: set[Edge] = set()
        for level, part in enumerate(traversal.components):
            once = twice = 0
            for head in (head for tail in part for head in following[tail] if height[head] != level):
                twice |= once & reach[head]
                once |= reach[head]
            self._shared.append(twice)
            if len(part) > 1:
                steps = [(tail, head) for tail in part for head in following[tail] if height[head] == level]
                self._bridges |= _only_ways_in(steps, part[0])
                self._bridges |= {(tail, head) for head, tail in _only_ways_in([(b, a) for a, b in steps], part[0])}

    def through(self, tail: int, head: int) -> int:
        """The files that `tail` leads to only by its step to `head`."""
        traversal = self._traversal
        if traversal.height[head] != traversal.height[tail]:
            return traversal.reach[head] & ~self._shared[traversal.height[tail]]
        if (tail, head) not in self._bridges:
            return 0
        return traversal.reach[tail] & ~self._reach_without(tail, head)

    def _reach_without(self, start: int, first: int) -> int:
        following, height, reach = self._traversal.next, self._traversal.height, self._traversal.reach
        queue = [head for head in following[start] if head != first]
        bits, seen = 1 << start, {start, *queue}
        for tail in queue:
            if height[tail] != height[start]:
                bits |= reach[tail]  # outside the cycle there is no way back
                continue
            bits |= 1 << tail
            queue += [head for head in following[tail] if head not in seen]
            seen.update(following[tail])
        return bits


@lru_cache(maxsize=4)
def sole_routes(traversal: Traversal) -> SoleRoutes:
    return SoleRoutes(traversal)


def _only_ways_in(steps: list[Edge], start: int) -> set[Edge]:
    """The steps without which `start` loses some file. With a node for each step, these dominate their heads."""
    number = {node: place for place, node in enumerate({tail for tail, _ in steps})}
    middles = list(enumerate(steps, len(number)))
    split: list[list[int]] = [[] for _ in number] + [[number[head]] for _, head in steps]
    for middle, (tail, _) in middles:
        split[number[tail]].append(middle)
    dominator = dominators(split, number[start])
    return {(tail, head) for middle, (tail, head) in middles if dominator[number[head]] == middle}
