"""Pictures of a cycle and of a directory's parts, at every level of detail."""

from collections import defaultdict
from collections.abc import Iterator

from generator.analyse.cycles import Cycle
from generator.analyse.directories import OWN_FILES, Directory
from generator.analyse.indexed import Edge, IndexedGraph
from generator.draw.fit import MOST_ARROWS, MOST_BOXES
from generator.draw.view import Arrow, Cell, View, file_cell, make_box, shortened
from generator.problems import plural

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


def part_label(part: str) -> str:
    return "(files here)" if part == OWN_FILES else f"{part}/"


def directory_views(indexed: IndexedGraph, directory: Directory, parts: list[str]) -> Iterator[View]:
    """`parts` lists includers first. A cell's subject is its part's label."""
    for size in sorted({min(size, len(parts)) for size in _SIZES}, reverse=True):
        shown = directory.busiest(parts, size)
        boxes = [
            make_box(
                "directory",
                (
                    Cell(shortened(part_label(part)), part_label(part)),
                    Cell(plural(directory.part_size(part), "file")),
                ),
            )
            for part in shown
        ]
        arrows = sorted(
            Arrow(
                shown.index(one),
                shown.index(other),
                "likely" if indexed.likely.issuperset(edges) else "",
                len(edges),
            )
            for (one, other), edges in directory.between.items()
            if one in shown and other in shown
        )
        notes = [f"Shows the {size} busiest of {len(parts):,} parts."] if size < len(parts) else []
        if len(arrows) > min(2 * size, MOST_ARROWS):
            kept = _strongest(arrows, size)
            notes.append(f"Draws {len(kept)} of {len(arrows):,} dependencies, the heaviest; the matrix has them all.")
            arrows = kept
        yield View(
            f"How the parts of {directory.path or 'the project'} depend on each other",
            boxes,
            arrows,
            notes=notes,
        )


def _strongest(arrows: list[Arrow], size: int) -> list[Arrow]:
    """Each box's heaviest arrow, then the heaviest of the rest."""
    heaviest = sorted(arrows, key=lambda arrow: -arrow.includes)
    kept = {next((arrow for arrow in heaviest if box in (arrow.tail, arrow.head)), heaviest[0]) for box in range(size)}
    rest = [arrow for arrow in heaviest if arrow not in kept]
    return sorted([*kept, *rest[: max(0, 3 * size // 2 - len(kept))]])
