"""Pictures of a cycle, at every level of detail."""

from collections import defaultdict
from collections.abc import Iterator

from generator.analyse.cycles import Cycle
from generator.analyse.indexed import Edge, IndexedGraph
from generator.draw.fit import MOST_BOXES
from generator.draw.view import Arrow, View, file_cell, make_box

_SIZES = (MOST_BOXES, 28, 20, 14, 10, 6, 3, 2)


def cycle_views(indexed: IndexedGraph, cycle: Cycle, breaking: list[Edge]) -> Iterator[View]:
    """A cycle too large to show whole is shown around its first breaking include."""
    near = defaultdict(list)
    for tail, head in cycle.edges:
        near[tail].append(head)
        near[head].append(tail)
    order = dict.fromkeys(reversed(breaking[0]))
    queue = list(order)
    for node in queue:
        queue += [other for other in dict.fromkeys(near[node]) if other not in order]
        order.update(dict.fromkeys(near[node]))
    breaks = set(breaking)
    for size in sorted({min(size, len(queue)) for size in _SIZES}, reverse=True):
        box_of = {node: index for index, node in enumerate(queue[:size])}
        boxes = [make_box("file", (file_cell(indexed, node),)) for node in box_of]
        arrows = [
            Arrow(box_of[tail], box_of[head], "breaks" if (tail, head) in breaks else "")
            for tail, head in cycle.edges
            if tail in box_of and head in box_of
        ]
        notes = [f"Shows {size} of the cycle's {len(queue):,} files."] if size < len(queue) else []
        yield View(f"A cycle of {len(queue):,} files", boxes, sorted(arrows), notes=notes)
