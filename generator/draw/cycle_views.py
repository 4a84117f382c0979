"""Pictures of a cycle, at every level of detail."""

from collections import defaultdict
from collections.abc import Iterator

from generator.analyse.cycles import Cycle
from generator.analyse.indexed import Edge, IndexedGraph, bit_set
from generator.draw.fit import MOST_BOXES
from generator.draw.marks import end_mark
from generator.draw.view import Arrow, View, file_cell, make_box

_SIZES = (MOST_BOXES, 28, 20, 14, 10, 6, 3, 2)


def cycle_views(indexed: IndexedGraph, cycle: Cycle, listed: list[Edge]) -> Iterator[View]:
    """The `listed` includes stand out, unless they are all. A cycle too large to show is shown around the first."""
    near = defaultdict(list)
    for tail, head in cycle.edges:
        near[tail].append(head)
        near[head].append(tail)
    order = dict.fromkeys(reversed(listed[0]))
    queue = list(order)
    for node in queue:
        queue += [other for other in dict.fromkeys(near[node]) if other not in order]
        order.update(dict.fromkeys(near[node]))
    breaks = set(listed) if len(listed) < len(cycle.edges) else set()
    for size in sorted({min(size, len(queue)) for size in _SIZES}, reverse=True):
        box_of = {node: index for index, node in enumerate(queue[:size])}
        arrows = [
            Arrow(box_of[tail], box_of[head], "breaks" if (tail, head) in breaks else "")
            for tail, head in cycle.edges
            if tail in box_of and head in box_of
        ]
        tails = {arrow.tail for arrow in arrows}
        marks = {
            node: "" if box in tails else end_mark(indexed.down, [node], bit_set(box_of))
            for node, box in box_of.items()
        }
        boxes = [make_box("file", (file_cell(indexed, node, marker),)) for node, marker in marks.items()]
        caption = f"Shows {size} of the cycle's {len(queue):,} files." if size < len(queue) else ""
        yield View(f"A cycle of {len(queue):,} files", boxes, sorted(arrows), caption=caption)
