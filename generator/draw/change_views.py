"""Pictures of the includes that a change added and removed, at every level of detail."""

from collections.abc import Iterator

from generator.analyse.diff.changes import Change, Diff, Named
from generator.analyse.indexed import IndexedGraph, bit_set
from generator.draw.fit import MOST_ARROWS
from generator.draw.marks import end_mark
from generator.draw.view import Arrow, ArrowKind, Box, Cell, View, file_cell, make_box, shortened

_SIZES = (MOST_ARROWS, 45, 30, 20, 14, 10, 6, 3, 1)


def subject_of(indexed: IndexedGraph, file: Named) -> str:
    """No id holds a line break, so a file that is gone cannot be taken for one that is there."""
    return f"gone\n{file.path}" if file.node is None else indexed.files[file.node].id


def change_views(indexed: IndexedGraph, changes: Diff) -> Iterator[View]:
    """Of too many includes, those that cost or save most. `indexed` is the new graph."""
    added, removed = changes.added, changes.removed
    kinds: dict[Change, ArrowKind] = dict.fromkeys(added.includes, "added")
    kinds.update(dict.fromkeys(removed.includes, "removed"))
    weighty = sorted(added.effects + removed.effects, key=lambda effect: -effect.total)
    weighty += sorted(added.external_effects + removed.external_effects, key=lambda effect: -effect.total)
    ranked = list(dict.fromkeys([*(effect.change for effect in weighty), *kinds]))
    for size in sorted({min(size, len(ranked)) for size in _SIZES}, reverse=True):
        shown = [(subject_of(indexed, one.includer), subject_of(indexed, one.included), one) for one in ranked[:size]]
        files = {subject_of(indexed, file): file for one in ranked[:size] for file in (one.includer, one.included)}
        box_of = {subject: place for place, subject in enumerate(files)}
        arrows = {(box_of[tail], box_of[head]): kinds[change] for tail, head, change in shown if tail != head}
        caption = f"Shows the weightiest {size} of {len(ranked):,} changed includes." * (size < len(ranked))
        # Unchanged includes show how the changes hang together. In an excerpt, changed ones would pass for those.
        context = [pair for pair in _among(indexed, box_of) if pair not in arrows] if size == len(ranked) else []
        if 0 < len(context) <= min(size, MOST_ARROWS - size):
            arrows.update(dict.fromkeys(context, ""))
            caption = "Grey arrows are the other includes among these files."
        tails = {tail for (tail, _), kind in arrows.items() if kind != "removed"}
        nodes = bit_set(file.node for file in files.values() if file.node is not None)
        boxes = [_box(indexed, file, nodes, is_end=box not in tails) for box, file in enumerate(files.values())]
        drawn = sorted(Arrow(tail, head, kind) for (tail, head), kind in arrows.items())
        yield View("The includes added and removed", boxes, drawn, caption=caption)


def _among(indexed: IndexedGraph, box_of: dict[str, int]) -> Iterator[tuple[int, int]]:
    for includer, included in (include.ends for include in indexed.graph.includes if include.evidence != "likely"):
        if includer in box_of and included in box_of and includer != included:
            yield box_of[includer], box_of[included]


def _box(indexed: IndexedGraph, file: Named, shown: int, is_end: bool) -> Box:
    if file.node is None:
        return make_box("external", (Cell(shortened(file.path), subject_of(indexed, file)),))
    if indexed.files[file.node].external:
        return make_box("external", (file_cell(indexed, file.node),))
    return make_box(
        "file", (file_cell(indexed, file.node, end_mark(indexed.down, [file.node], shown) if is_end else ""),)
    )
