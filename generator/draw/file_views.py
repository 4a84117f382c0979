"""A file's picture at every level of detail, fullest first, and the one that fits."""

from collections.abc import Iterator
from itertools import islice

from generator.analysis.indexed import IndexedGraph, Traversal
from generator.draw import folding
from generator.draw.folding import Branches, Excerpt, counterparts, direct_only, kind_of, reduced
from generator.draw.layout import MOST_BOXES, MOST_CELLS, Drawing, Frame, Graphviz, fit_each
from generator.draw.view import Arrow, BoxKind, Cell, View, file_cell, make_box, mark, root_box
from generator.model.bitset import bit_set
from generator.model.digraph import Node
from generator.model.graph import Direction
from generator.output.cache import Memo

# Up to this many files, a box each reads better than lists.
_FEW = 12
# Folding is not tried on more files than this: it would take long and could not fit.
_FOLDABLE = 600
# No picture has room for more rows or columns than this, besides the root's.
_DEEPEST = 23
_STEPS_BEYOND_DIRECT = (36, 30, 24, 19, 14)
# (height in px, depth, boxes at the root)
_BRANCH_LIMITS = ((720, 4, 14), (640, 3, 12), (560, 2, 10), (560, 1, 10), (0, 1, 3), (0, 1, 1))

_KEPT = 500


def title_of(traversal: Traversal, root: Node) -> str:
    label = traversal.indexed.labels[root]
    return f"What {label} includes" if traversal.forwards else f"What includes {label}"


def pictured(indexed: IndexedGraph, node: Node, direction: Direction) -> Traversal:
    """What a file's picture shows: if most of its includes stand under an #if that was not followed, those too."""
    followed = indexed.towards(direction)
    if followed.forwards:
        followed = indexed.down_from(node)
        if indexed.files[node].built:  # its commands leave nothing open
            return followed
    if indexed.graph.is_scanned and len(indexed.possible.towards(direction).next[node]) > 2 * len(followed.next[node]):
        return indexed.towards_with_conditions(direction)
    return followed


def file_views(traversal: Traversal, root: Node, depth: int | None = None) -> Iterator[View]:
    total, title = traversal.reach[root].bit_count() - 1, title_of(traversal, root)
    for excerpt, groups in _candidates(traversal, root, depth, total):
        if view := folding.view_of(excerpt, groups, title):
            yield _captioned(view, excerpt, total)


def _candidates(
    traversal: Traversal, root: Node, depth: int | None, total: int
) -> Iterator[tuple[Excerpt, list[folding.Folded]]]:
    """Ever smaller excerpts: the transitive reduction, shared boxes for equal neighbours, folded fans, only the nearest
    files, and last the main branches.
    """
    direct = len(traversal.next[root])
    wants_all = total <= _FOLDABLE or depth is not None
    steps = _nearest_first(traversal, root, depth, None if wants_all else max(_STEPS_BEYOND_DIRECT))
    nearest = [node for step in steps for node in step]
    sizes = [len(nearest)] if wants_all else []
    if direct < MOST_CELLS:
        sizes += [sum(map(len, steps[: extra + 1])) for extra in _STEPS_BEYOND_DIRECT]
    for size in dict.fromkeys(size for size in sizes if size <= _FOLDABLE):
        excerpt = reduced(traversal, [root, *nearest[:size]], is_whole=size == total)
        yield from ((excerpt, groups) for groups in _foldings(excerpt))
    # Naming every direct file comes before showing what lies behind some of them.
    if MOST_BOXES // 2 < direct < MOST_CELLS and total < 4 * direct:
        excerpt = direct_only(traversal, root)
        yield excerpt, folding.twins(excerpt, excerpt.nodes[1:])
    branches = Branches(traversal, root, depth)
    yield from (branches.pruned(*limits) for limits in _BRANCH_LIMITS)


def _nearest_first(traversal: Traversal, root: Node, depth: int | None, enough: int | None) -> list[list[Node]]:
    """The steps in which a picture can grow: first all the direct files, then a file or a whole fan at a time.

    At equal distance, files that lead further come first. Stops after `enough` steps, or at too many files to fold.
    """
    level, by_reach = traversal.next[root], traversal.by_reach
    steps, seen = [level], {root, *level}
    for _ in range(min(depth or _DEEPEST, _DEEPEST) - 1):
        found: list[list[Node]] = []
        for tail in level:
            if seen.issuperset(traversal.next[tail]):
                continue
            fan = [head for head in traversal.next[tail] if head not in seen]
            seen.update(fan)
            found += [fan] if len(fan) >= folding.WIDE_FAN else [[head] for head in fan]
        steps += sorted(found, key=lambda step: (by_reach[step[0]][0] - len(step), step[0]))
        level = [node for step in found for node in step]
        if not level or len(seen) > _FOLDABLE + 1 or (enough and len(steps) > enough):
            break
    return steps


def _foldings(excerpt: Excerpt) -> Iterator[list[folding.Folded]]:
    size = len(excerpt.nodes)
    if size <= _FEW:
        yield folding.singles(excerpt)
    if size <= MOST_CELLS:
        yield folding.twins(excerpt, excerpt.nodes[1:])
    if size > MOST_BOXES // 2 and (fans := folding.fans(excerpt)):
        yield fans


def _captioned(view: View, excerpt: Excerpt, total: int) -> View:
    shown, following = excerpt.arrows, excerpt.traversal.next
    has_all_arrows = all(head in heads for tail, heads in shown.items() for head in following[tail] if head in shown)
    how = "with one shortest chain to each" if excerpt.is_tree else "without arrows that longer chains imply"
    if len(shown) <= total:
        clauses = [f"Shows {len(shown) - 1:,} of {total:,} files"]
    else:
        clauses = [f"Shows all {total:,} files" if total > 1 else "Shows 1 file"]
    if excerpt.traversal.indexed.follows_all:
        clauses.append("counting includes that were not followed")
    if not has_all_arrows:
        clauses.append(how)
    if len(shown) <= total or len(clauses) > 1:
        view.caption = f"{', '.join(clauses)}."
    return view


def external_views(indexed: IndexedGraph, root: Node) -> Iterator[View]:
    """The views of a file that includes nothing but external headers."""
    heads = [head for head in indexed.written[root] if head != root]
    for size in (40, 14, 6):
        cells = tuple(file_cell(indexed, head) for head in heads[:size])
        boxes = [
            root_box(indexed, root),
            make_box("list" if len(cells) > 1 else "external", cells),
        ]
        shown = f"; shows {size} of {len(heads):,}" if size < len(heads) else ""
        yield View(
            title_of(indexed.down, root),
            boxes,
            [Arrow(0, 1)],
            caption=f"It includes external headers only{shown}.",
        )


def full_view(traversal: Traversal, root: Node, depth: int | None) -> View:
    """A view with every file and include, external headers too."""
    indexed = traversal.indexed
    levels = [[root], *islice(traversal.levels(root), depth)]
    nodes = [node for level in levels for node in level]
    if traversal.forwards:
        includers = (node for level in levels[:depth] for node in level)
        nodes += sorted({head for node in includers for head in traversal.written(node) if head in indexed.externals})
    box_of = {node: index for index, node in enumerate(nodes)}
    arrows = []
    for includer in nodes:
        for included in traversal.written(includer):
            if included in box_of:
                kind = kind_of(indexed.down, includer, included)
                arrows.append(Arrow(*traversal.edge(box_of[includer], box_of[included]), kind))
    boxes, left_out = [], traversal.reach[root] & ~bit_set(nodes)
    for node in nodes:
        is_external = node != root and node in indexed.externals
        marker = "" if is_external else mark(traversal, [node], left_out, box_of.keys() & traversal.next[node])
        cell = Cell(indexed.labels[node], indexed.files[node].id, marker)
        direct = node != root and traversal.edge(root, node) in indexed.includes
        box_kind: BoxKind = "external" if is_external else "file"
        boxes.append(make_box("root" if node == root else box_kind, (cell,), direct=direct))
    shown, total = sum(map(len, levels[1:])), traversal.reach[root].bit_count() - 1
    caption = f"Shows the nearest {shown:,} of {total:,} files." if shown < total else ""
    return View(title_of(traversal, root), boxes, sorted(arrows), not traversal.forwards, caption)


class FilePictures:
    """Draws files' pictures. Files with the same neighbours share one."""

    def __init__(self, memo: Memo | None = None) -> None:
        self.graphviz = Graphviz(memo)
        self._recent: dict[object, list[Drawing]] = {}

    def of(self, traversal: Traversal, root: Node, frame: Frame) -> Drawing:
        (drawing,) = self.in_each(traversal, root, (frame,))
        return drawing

    def in_each(self, traversal: Traversal, root: Node, frames: tuple[Frame, ...]) -> list[Drawing]:
        """A file's picture for each frame. The largest frame comes first."""
        box = root_box(traversal.indexed, root)
        heads = traversal.next[root]
        # In a cycle the root is among its own neighbours' neighbours, so its picture is like no other.
        in_cycle = traversal.height[root] in map(traversal.height.__getitem__, heads)
        kinds = (
            tuple([kind_of(traversal, root, head) for head in heads]),
            tuple(traversal.transitive_reduction[root]),
            counterparts(traversal, root),
        )
        key = traversal, frames, box.width, tuple(heads), kinds, root if in_cycle else None
        if key not in self._recent:
            if len(self._recent) >= _KEPT:
                self._recent.clear()
            self._recent[key] = list(fit_each(file_views(traversal, root), frames, self.graphviz))
        title = title_of(traversal, root)
        return [
            Drawing(View(title, [box, *view.boxes[1:]], view.arrows, view.reversed, view.caption), layout)
            for view, layout in self._recent[key]
        ]
