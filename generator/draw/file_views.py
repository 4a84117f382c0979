"""A file's picture at every level of detail, fullest first, for `fit` to choose from."""

from collections.abc import Iterator
from itertools import chain, islice

from generator.analyse.network import Side
from generator.draw import folding
from generator.draw.excerpt import Excerpt, direct_only, reduced
from generator.draw.fit import MOST_BOXES, MOST_CELLS
from generator.draw.view import Arrow, ArrowKind, Cell, View, make_box
from generator.problems import plural

# Up to this many files, a box each reads better than lists.
_FEW = 12
# Folding is not tried on more files than this: it would take long and could not fit.
_FOLDABLE = 600
_BEYOND_DIRECT = (44, 30, 20, 12, 6, 0)
_STAR_SIZES = (20, 12, 6, 3)


def title_of(side: Side, root: int) -> str:
    label = side.network.labels[root]
    return f"What {label} includes" if side.forwards else f"What includes {label}"


def file_views(side: Side, root: int, depth: int | None = None) -> Iterator[View]:
    total = side.reach[root].bit_count() - 1
    nearest = _nearest_first(side, root, depth)
    direct = len(side.next[root])
    sizes = [len(nearest)] if len(nearest) <= _FOLDABLE else []
    if direct < MOST_CELLS:
        sizes += [direct + extra for extra in _BEYOND_DIRECT if direct + extra < len(nearest)]
    for size in sizes:
        excerpt = reduced(side, [root, *nearest[:size]], is_cut=size < total)
        for groups in _foldings(excerpt, may_count=size == len(nearest) or direct > MOST_BOXES):
            yield _noted(folding.view_of(excerpt, groups, title_of(side, root)), excerpt, total)
    excerpt = direct_only(side, root, is_cut=direct < total)
    listed = [folding.twins(excerpt, excerpt.nodes[1:])] if direct < MOST_CELLS else []
    for groups in chain(listed, (folding.star(excerpt, most) for most in _STAR_SIZES)):
        yield _noted(folding.view_of(excerpt, groups, title_of(side, root)), excerpt, total)


def _nearest_first(side: Side, root: int, depth: int | None) -> list[int]:
    """At equal distance, the files that lead furthest come first. Stops once there are too many to fold."""
    nodes: list[int] = []
    for level in islice(side.levels(root), depth):
        nodes += sorted(level, key=lambda node: (-side.reach[node].bit_count(), node)) if nodes else level
        if len(nodes) > _FOLDABLE:
            break
    return nodes


def _foldings(excerpt: Excerpt, may_count: bool) -> Iterator[list[folding.Group]]:
    count = len(excerpt.nodes)
    if count <= _FEW:
        yield folding.singles(excerpt)
    if count <= MOST_CELLS and len(groups := folding.twins(excerpt, excerpt.nodes[1:])) < MOST_BOXES:
        yield groups
    if may_count and (fans := folding.fans(excerpt)) and len(fans) < MOST_BOXES:
        yield fans


def _noted(view: View, excerpt: Excerpt, total: int) -> View:
    side, shown = excerpt.side, excerpt.arrows
    left_out = sum(head in shown and head not in heads for tail, heads in shown.items() for head in side.next[tail])
    if left_out and excerpt.direct_only:
        view.notes.append(f"Leaves out {plural(left_out, 'include')} among these files.")
    elif left_out:
        view.notes.append(f"Leaves out {plural(left_out, 'include')} implied by longer chains.")
    if excerpt.is_cut:
        view.notes.insert(0, f"Shows the nearest {len(shown) - 1:,} of {total:,} files; +N counts those beyond a box.")
    if folded := [box for box in view.boxes if box.kind == "fold"]:
        files = sum(len(box.members) for box in folded)
        view.notes.append(f"Folds {plural(files, 'file')} into {plural(len(folded), 'box', 'boxes')}.")
    if any(box.kind == "list" for box in view.boxes):
        view.notes.append("Files with the same arrows share a box.")
    return view


def full_view(side: Side, root: int, depth: int | None) -> View:
    """Every file and include, external headers too."""
    network = side.network
    levels = [[root], *islice(side.levels(root), depth)]
    nodes = [node for level in levels for node in level]
    if side.forwards:
        includers = (node for level in levels[:depth] for node in level)
        nodes += sorted({head for node in includers for head in network.written[node] if head in network.externals})
    box_of = {node: index for index, node in enumerate(nodes)}
    boxes = [
        make_box(
            "root" if node == root else "external" if node in network.externals else "file",
            (Cell(network.labels[node], node),),
            side.edge(root, node) in network.includes,
        )
        for node in nodes
    ]
    arrows = []
    for includer in nodes:
        for included in network.written[includer]:
            if included in box_of:
                kind: ArrowKind = "likely" if (includer, included) in network.likely else ""
                arrows.append(Arrow(*side.edge(box_of[includer], box_of[included]), kind))
    return View(title_of(side, root), boxes, sorted(arrows), reversed=not side.forwards)
