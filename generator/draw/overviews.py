"""Pictures of no one file, each at every level of detail: a cycle, a change."""

from collections import defaultdict
from collections.abc import Iterator

from generator.analysis.cycles import Cycle
from generator.analysis.diff import Change, Diff, Named
from generator.analysis.indexed import IndexedGraph
from generator.draw.layout import MOST_ARROWS, MOST_BOXES
from generator.draw.view import Arrow, ArrowKind, Box, Cell, View, end_mark, file_cell, make_box, shortened
from generator.model.bitset import bit_set
from generator.model.digraph import Edge, NodeSet, breadth_first

_CYCLE_SIZES = (MOST_BOXES, 28, 20, 14, 10, 6, 3, 2)
_CHANGE_SIZES = (MOST_ARROWS, 45, 30, 20, 14, 10, 6, 3, 1)


def cycle_views(indexed: IndexedGraph, cycle: Cycle, listed: list[Edge]) -> Iterator[View]:
    """The views of a cycle, fullest first.

    The `listed` includes stand out, unless they are all. A cycle too large to show is shown around the first.
    """
    near = defaultdict(list)
    for tail, head in cycle.edges:
        near[tail].append(head)
        near[head].append(tail)
    queue = [node for node, _ in breadth_first(near.__getitem__, reversed(listed[0]))]
    kinds: dict[Edge, ArrowKind] = {edge: "conditional" for edge in cycle.edges if edge in indexed.not_followed}
    if len(listed) < len(cycle.edges):
        kinds.update(dict.fromkeys(listed, "breaks"))
    for size in sorted({min(size, len(queue)) for size in _CYCLE_SIZES}, reverse=True):
        box_of = {node: index for index, node in enumerate(queue[:size])}
        arrows = [
            Arrow(box_of[tail], box_of[head], kinds.get((tail, head), ""))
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


def changed_subject(indexed: IndexedGraph, file: Named) -> str:
    """The subject of a changed file's box.

    No id holds a line break, so a file that is gone cannot be taken for one that is there.
    """
    return f"gone\n{file.path}" if file.node is None else indexed.files[file.node].id


def change_views(indexed: IndexedGraph, changes: Diff) -> Iterator[View]:
    """The views of the changed includes, fullest first. Of too many, they show those that cost or save most. `indexed`
    is the new graph.
    """
    added, removed = changes.added, changes.removed
    kinds: dict[Change, ArrowKind] = dict.fromkeys(added.includes, "added")
    kinds.update(dict.fromkeys(removed.includes, "removed"))
    weighty = sorted(added.effects + removed.effects, key=lambda effect: -effect.total)
    weighty += sorted(added.external_effects + removed.external_effects, key=lambda effect: -effect.total)
    ranked = list(dict.fromkeys([*(effect.change for effect in weighty), *kinds]))
    for size in sorted({min(size, len(ranked)) for size in _CHANGE_SIZES}, reverse=True):
        shown = [
            (changed_subject(indexed, one.includer), changed_subject(indexed, one.included), one)
            for one in ranked[:size]
        ]
        files = {changed_subject(indexed, file): file for one in ranked[:size] for file in (one.includer, one.included)}
        box_of = {subject: place for place, subject in enumerate(files)}
        arrows = {(box_of[tail], box_of[head]): kinds[change] for tail, head, change in shown if tail != head}
        is_excerpt = size < len(ranked)
        caption = f"Shows the weightiest {size} of {len(ranked):,} changed includes." if is_excerpt else ""
        # Unchanged includes show how the changes hang together. In an excerpt, changed ones would pass for those.
        context = [] if is_excerpt else [pair for pair in _unchanged_among(indexed, box_of) if pair not in arrows]
        if 0 < len(context) <= min(size, MOST_ARROWS - size):
            arrows.update(dict.fromkeys(context, ""))
            caption = "Grey arrows are the other includes among these files."
        tails = {tail for (tail, _), kind in arrows.items() if kind != "removed"}
        nodes = bit_set(file.node for file in files.values() if file.node is not None)
        boxes = [_changed_box(indexed, file, nodes, is_end=box not in tails) for box, file in enumerate(files.values())]
        drawn = sorted(Arrow(tail, head, kind) for (tail, head), kind in arrows.items())
        yield View("The includes added and removed", boxes, drawn, caption=caption)


def _unchanged_among(indexed: IndexedGraph, box_of: dict[str, int]) -> Iterator[tuple[int, int]]:
    for includer, included in (include.ends for include in indexed.graph.includes if include.evidence != "likely"):
        if includer in box_of and included in box_of and includer != included:
            yield box_of[includer], box_of[included]


def _changed_box(indexed: IndexedGraph, file: Named, shown: NodeSet, *, is_end: bool) -> Box:
    if file.node is None:
        return make_box("external", (Cell(shortened(file.path), changed_subject(indexed, file)),))
    if indexed.files[file.node].external:
        return make_box("external", (file_cell(indexed, file.node),))
    return make_box(
        "file", (file_cell(indexed, file.node, end_mark(indexed.down, [file.node], shown) if is_end else ""),)
    )
