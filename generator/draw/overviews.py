"""Pictures of no one file, each at every level of detail: a level of the architecture, a cycle, a change."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from generator.analysis.architecture import Architecture, Dependency, FileSet, Level
from generator.analysis.cycles import Cycle
from generator.analysis.diff import Change, Diff, Named
from generator.analysis.indexed import Edge, IndexedGraph
from generator.draw.layout import MOST_ARROWS, MOST_BOXES
from generator.draw.view import Arrow, ArrowKind, Box, Cell, Selector, View, end_mark, file_cell, make_box, shortened
from generator.model.digraph import bit_set, breadth_first
from generator.model.paths import shared_start
from generator.problems import plural

_SIZES = (MOST_BOXES, 36, 28, 20, 14, 10, 6, 3, 2)
_ARROWS_A_BOX = 2
_FEW_ARROWS = 24
# Of a level that is too dense to draw whole, so many dependencies a box count.
_HEAVIEST_A_BOX = 3
_LOOPS_SHOWN = 4

ArrowSubject = Callable[[Dependency], str]

_CYCLE_SIZES = (MOST_BOXES, 28, 20, 14, 10, 6, 3, 2)

_CHANGE_SIZES = (MOST_ARROWS, 45, 30, 20, 14, 10, 6, 3, 1)


def _no_subject(dependency: Dependency) -> str:
    return ""


def overview_title(architecture: Architecture) -> str:
    return f"How the {'components' if architecture.components else 'directories'} depend on each other"


def directory_title(path: str) -> str:
    return f"What {path or '.'}/ uses, and what uses it"


def directory_views(architecture: Architecture, path: str) -> list[View]:
    return list(level_views(architecture, architecture.around(path), directory_title(path)))


def subject_of(part: FileSet) -> str:
    """A directory's path with a final slash, or a component's name in brackets."""
    return f"[{part.name}]" if part.is_component else f"{part.path}/"


def labels_of(level: Level) -> list[str]:
    """The names of the parts, from the directory that they all share."""
    shared = shared_start(part.path.split("/") for part in level.parts if not part.is_component)
    above = "".join(f"{folder}/" for folder in shared[:-1])
    return [part.name if part.is_component else part.name.removeprefix(above) for part in level.parts]


def level_views(
    architecture: Architecture, level: Level, title: str, arrow_subject: ArrowSubject = _no_subject
) -> Iterator[View]:
    """None if no include links two parts. Parts in loops are the last to be left out."""
    ranked = level.by_importance()
    for size in sorted({min(size, len(ranked)) for size in _SIZES if ranked}, reverse=True):
        drawn = _thinned(_among(level, ranked[:size]), size)
        yield _view(architecture, level, title, ranked[:size], drawn, arrow_subject)


def whole_view(architecture: Architecture, level: Level, title: str) -> View:
    return _view(architecture, level, title, range(len(level.parts)), level.dependencies, _no_subject)


def _among(level: Level, parts: Iterable[int]) -> list[Dependency]:
    shown = set(parts)
    return [one for one in level.dependencies if one.user in shown and one.used in shown]


def _thinned(dependencies: list[Dependency], boxes: int) -> list[Dependency]:
    """Their transitive reduction, then the heaviest while there is room."""
    kept, room = _transitive_reduction(dependencies), min(max(_FEW_ARROWS, _ARROWS_A_BOX * boxes), MOST_ARROWS)
    heaviest = sorted(dependencies, key=lambda one: -len(one.includes))
    if len(kept) > room:
        # Each part keeps what it uses most, and what uses it most. The heaviest loops still show.
        down = [one for one in heaviest if not one.points_up]
        ends = [*{one.user: one for one in down[::-1]}.values(), *{one.used: one for one in down[::-1]}.values()]
        kept = _transitive_reduction(
            list({(one.user, one.used): one for one in down[: _HEAVIEST_A_BOX * boxes] + ends}.values())
        )
        users = {one.user for one in kept}
        upwards = [one for one in heaviest if one.points_up]
        only_ways = {one.user: one for one in upwards[::-1] if one.user not in users}.values()
        return kept + [one for place, one in enumerate(upwards) if place < _LOOPS_SHOWN or one in only_ways]
    pairs = {(one.user, one.used) for one in kept}
    return kept + [one for one in heaviest if (one.user, one.used) not in pairs][: max(0, room - len(kept))]


def _transitive_reduction(dependencies: list[Dependency]) -> list[Dependency]:
    """All but those that a chain of sure arrows down the layers implies, so each part still leads where it did."""
    kept = []
    below: dict[int, int] = defaultdict(int)
    for one in sorted(dependencies, key=lambda one: (-one.user, one.used)):
        if one.points_up or not below[one.user] >> one.used & 1:
            kept.append(one)
        if one.sure and not one.points_up:
            below[one.user] |= below[one.used] | 1 << one.used
    return kept


def _view(
    architecture: Architecture,
    level: Level,
    title: str,
    parts: Iterable[int],
    drawn: list[Dependency],
    arrow_subject: ArrowSubject,
) -> View:
    box_of = {part: box for box, part in enumerate(sorted(parts))}
    labels, users = labels_of(level), {one.user for one in drawn}
    down, shown = architecture.indexed.down, bit_set(node for part in box_of for node in level.parts[part].files)
    marks = {part: "" if part in users else end_mark(down, level.parts[part].files, shown) for part in box_of}
    boxes = [_box(architecture, level.parts[part], labels[part], marks[part]) for part in box_of]
    arrows = [
        Arrow(
            box_of[one.user],
            box_of[one.used],
            "back" if one.against_layers else "" if one.sure else "likely",
            len(one.includes),
            arrow_subject(one),
        )
        for one in drawn
    ]
    return View(title, boxes, sorted(arrows), caption=_caption(level, list(box_of), drawn))


def _box(architecture: Architecture, part: FileSet, label: str, marker: str) -> Box:
    if part.outside:
        box = make_box("external", (Cell(shortened(label), subject_of(part), marker),))
    else:
        cells = Cell(shortened(label), subject_of(part)), Cell(plural(len(part.files), "file"), "", marker)
        box = make_box("directory", cells)
    if part.is_component:
        return replace(box, part=Selector(None, False, part.name))
    component = architecture.component_of.get(part.files[0], "") if part.by_component else None
    return replace(box, part=Selector(part.path and f"{part.path}/", part.name.endswith("/*"), component))


def _caption(level: Level, shown: list[int], drawn: list[Dependency]) -> str:
    parts = len(level.parts) + sum(not part.outside for part in level.unlinked)
    among, counts = _among(level, shown), []
    if len(shown) < parts:
        counts.append(f"{len(shown):,} {'linked' if len(shown) == len(level.parts) else 'main'} parts of {parts:,}")
    if len(drawn) < len(among):
        pairs = {(one.user, one.used) for one in drawn}
        all_implied = all((one.user, one.used) in pairs for one in _transitive_reduction(among))
        how = "longer chains imply the rest" if all_implied else "the rest are lighter, or implied"
        counts.append(f"{len(drawn):,} of {len(among):,} dependencies; {how}")
    return f"Shows {', and '.join(counts)}." if counts else ""


def cycle_views(indexed: IndexedGraph, cycle: Cycle, listed: list[Edge]) -> Iterator[View]:
    """The `listed` includes stand out, unless they are all. A cycle too large to show is shown around the first."""
    near = defaultdict(list)
    for tail, head in cycle.edges:
        near[tail].append(head)
        near[head].append(tail)
    queue = [node for node, _ in breadth_first(near.__getitem__, reversed(listed[0]))]
    breaks = set(listed) if len(listed) < len(cycle.edges) else set()
    for size in sorted({min(size, len(queue)) for size in _CYCLE_SIZES}, reverse=True):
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


def changed_subject(indexed: IndexedGraph, file: Named) -> str:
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
    for size in sorted({min(size, len(ranked)) for size in _CHANGE_SIZES}, reverse=True):
        shown = [
            (changed_subject(indexed, one.includer), changed_subject(indexed, one.included), one)
            for one in ranked[:size]
        ]
        files = {changed_subject(indexed, file): file for one in ranked[:size] for file in (one.includer, one.included)}
        box_of = {subject: place for place, subject in enumerate(files)}
        arrows = {(box_of[tail], box_of[head]): kinds[change] for tail, head, change in shown if tail != head}
        caption = f"Shows the weightiest {size} of {len(ranked):,} changed includes." * (size < len(ranked))
        # Unchanged includes show how the changes hang together. In an excerpt, changed ones would pass for those.
        context = (
            [pair for pair in _unchanged_among(indexed, box_of) if pair not in arrows] if size == len(ranked) else []
        )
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


def _changed_box(indexed: IndexedGraph, file: Named, shown: int, is_end: bool) -> Box:
    if file.node is None:
        return make_box("external", (Cell(shortened(file.path), changed_subject(indexed, file)),))
    if indexed.files[file.node].external:
        return make_box("external", (file_cell(indexed, file.node),))
    return make_box(
        "file", (file_cell(indexed, file.node, end_mark(indexed.down, [file.node], shown) if is_end else ""),)
    )
