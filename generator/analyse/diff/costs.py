"""What the includes that only one side has make files pull in, which on the other side they do not.

Unlike a cut, this gives an include that only moved no cost, and two new routes to one file their full cost.
"""

from bisect import insort
from typing import NamedTuple

from generator.analyse.diff.sides import Side
from generator.analyse.digit_sums import DigitSums
from generator.analyse.indexed import Edge, members
from generator.analyse.routes import Routes
from generator.analyse.weight import weights

MOST_RANKED = 20


class Cost(NamedTuple):
    """The includer gets the project files `brought`, and the `externals`. `files` get some of them, itself too.

    `total` adds up over those files: lines where they are known, or else files. For an external header it is `files`.
    """

    edge: Edge
    brought: int
    externals: list[int]
    files: int
    total: int


class Costs:
    def __init__(self, side: Side) -> None:
        here, there = side.here, side.there
        self._side, self._in_lines = side, weights(here).known
        self._project = here.project_bits
        # The other side's files take the numbers of their partners, or else new ones.
        number = {theirs: ours for ours, theirs in side.partner.items()}
        unmatched = [node for node in range(len(there.files)) if node not in number]
        number |= {node: place for place, node in enumerate(unmatched, len(here.files))}
        self._here = Routes(here, (edge for edge in here.includes if edge not in here.likely))
        edges = ((number[tail], number[head]) for tail, head in there.includes)
        self._there = Routes(here, edges, size=len(here.files) + len(unmatched))

    def of_project_includes(self) -> list[Cost]:
        """The largest. Exact sums are slow, so an upper bound spares most of them."""
        here, there = self._here.up.reach, self._there.up.reach
        project = self._side.here.project
        size = DigitSums({node: self._size(node) for node in project})
        gain = DigitSums({node: self._size(node) * (here[node] & ~there[node]).bit_count() for node in project})
        bounds = {
            edge: min(size.total(brought) * here[edge[0]].bit_count(), gain.total(brought))
            for edge in sorted(self._side.includes)
            if (brought := self._brought(edge) & self._project)
        }
        ranked: list[Cost] = []
        for edge in sorted(bounds, key=lambda edge: -bounds[edge]):
            if len(ranked) >= MOST_RANKED and bounds[edge] <= ranked[MOST_RANKED - 1].total:
                break
            insort(ranked, self._cost(edge), key=lambda cost: -cost.total)
        return ranked[:MOST_RANKED]

    def of_external_includes(self) -> list[Cost]:
        edges = (edge for edge in sorted(self._side.includes) if edge[1] not in self._side.here.project)
        counts = ((edge, self._gainers(*edge).bit_count()) for edge in edges if self._brought(edge))
        costs = (Cost(edge, 0, [edge[1]], count, count) for edge, count in counts)
        return sorted(costs, key=lambda cost: -cost.total)[:MOST_RANKED]

    def _cost(self, edge: Edge) -> Cost:
        brought, everyone, total = self._brought(edge), 0, 0
        for node in members(brought & self._project):
            gainers = self._gainers(edge[0], node)
            everyone |= gainers
            total += gainers.bit_count() * self._size(node)
        return Cost(edge, brought & self._project, members(brought & ~self._project), everyone.bit_count(), total)

    def _brought(self, edge: Edge) -> int:
        return self._here.down.reach[edge[1]] & ~self._there.down.reach[edge[0]] if edge[0] != edge[1] else 0

    def _gainers(self, includer: int, node: int) -> int:
        return self._here.up.reach[includer] & ~self._there.up.reach[node]

    def _size(self, node: int) -> int:
        return (self._side.here.files[node].lines or 0) if self._in_lines else 1
