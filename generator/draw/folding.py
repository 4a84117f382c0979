"""Puts several files into one box: by name where that fits, else as a count."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from generator.analyse.indexed import IndexedGraph, Traversal
from generator.draw.excerpt import Excerpt
from generator.draw.fit import MOST_ARROWS, MOST_BOXES
from generator.draw.marks import mark
from generator.draw.view import Arrow, ArrowKind, Cell, View, file_cell, make_box, root_box, shortened
from generator.problems import plural

WIDE_FAN = 9
# No frame has room for more names.
_MOST_NAMED = 200
_SMALLEST_FOLD = 3
_LONGEST_EXAMPLES = 26
_LAST_WORD = re.compile(r"(?:[A-Z][a-z0-9]+|[_-][A-Za-z0-9]+)?(?:\.\w+)?$")
_arrow = cache(Arrow)


class Group(NamedTuple):
    """The files of one box. With a `summary`, they are counted and not named."""

    nodes: list[int]
    summary: str = ""


def counterparts(traversal: Traversal, root: int) -> tuple[int, ...]:
    """A source's own header, or a header's own source. Readers look for it first, so it is never folded."""
    files = traversal.indexed.files
    stem = files[root].name.rpartition(".")[0].lower() + "."
    alike = (node for node in traversal.next[root] if files[node].name.lower().startswith(stem))
    return tuple(node for node in alike if files[node].is_source != files[root].is_source)[:_SMALLEST_FOLD]


def singles(excerpt: Excerpt) -> list[Group]:
    return [Group([node]) for node in excerpt.nodes[1:]]


def twins(excerpt: Excerpt, nodes: Iterable[int]) -> list[Group]:
    """Files with the same neighbours on both sides share a box, which loses nothing."""
    same: dict[object, list[int]] = defaultdict(list)
    parents, arrows = excerpt.parents, excerpt.arrows
    for node in nodes:
        same[tuple(parents[node].items()), frozenset(arrows[node].items()), node in excerpt.direct].append(node)
    return [Group(sorted(group)) for group in same.values()]


def fans(excerpt: Excerpt) -> list[Group] | None:
    """Folds each file's wide fan of children. None if there is no such fan."""
    traversal, root = excerpt.traversal, excerpt.nodes[0]
    placed, parents, direct = {root: (0, root)}, excerpt.parents, excerpt.direct
    named = counterparts(traversal, root)
    siblings: dict[tuple[int, int, bool], list[int]] = defaultdict(list)
    # Files of one depth never include each other, so folding them makes no false cycle.
    for node in sorted(excerpt.nodes[1:], key=traversal.by_reach.__getitem__):
        above, parent = max(filter(None, map(placed.get, parents[node])), default=(0, root))
        placed[node] = above + 1, node
        if node not in named:
            siblings[parent, above, node in direct].append(node)
    folds = [
        group
        for fan in siblings.values()
        if len(fan) >= WIDE_FAN
        for group in summarised(traversal.indexed, fan, most=6)
        if group.summary and len(group.nodes) >= (2 * WIDE_FAN if group.summary.endswith("…") else WIDE_FAN // 2)
    ]
    folded = {node for group in folds for node in group.nodes}
    if not folds or len(excerpt.nodes) - len(folded) > _MOST_NAMED:
        return None
    return twins(excerpt, (node for node in excerpt.nodes[1:] if node not in folded)) + folds


def summarised(indexed: IndexedGraph, nodes: list[int], most: int) -> list[Group]:
    """At most `most` groups, largest first: by directory or, where that tells nothing, by the end of the name."""
    keyed = _by_directory(indexed, nodes, most)
    if len(keyed.get("", ())) * 2 > len(nodes):
        keyed = _by_ending(indexed, nodes)
    elif len(keyed) == 1:
        (folder,) = keyed
        by_ending = _by_ending(indexed, nodes)
        if 2 * sum(sorted(map(len, by_ending.values()))[-(most - 1) :]) >= len(nodes):
            keyed = {folder + ending: group for ending, group in by_ending.items()}
    ranked = sorted(keyed.items(), key=lambda entry: (-len(entry[1]), entry[0]))
    groups = [Group(sorted(group), key) for key, group in ranked[: most - 1] if key and len(group) >= _SMALLEST_FOLD]
    taken = {node for group in groups for node in group.nodes}
    rest = sorted(node for node in nodes if node not in taken)
    if len(groups) + len(rest) <= most:
        return groups + [Group([node]) for node in rest]
    return [*groups, Group(rest, _examples(indexed, rest) if len(rest) > _SMALLEST_FOLD else "")]


def _examples(indexed: IndexedGraph, nodes: list[int]) -> str:
    """For files that have nothing in common: their commonest directories or, if they share one, the first names."""
    folders = Counter(f"{folder}/" for node in nodes if (folder := indexed.files[node].directory))
    names = (
        [name for name, _ in folders.most_common(2)] if len(folders) > 1 else [indexed.labels[at] for at in nodes[:2]]
    )
    return ", ".join([*names[: 2 if len("".join(names)) <= _LONGEST_EXAMPLES else 1], "…"])


def _by_directory(indexed: IndexedGraph, nodes: list[int], most: int) -> dict[str, list[int]]:
    """By as many leading folders as still put most of the files into `most` groups."""
    exact: dict[str, list[int]] = defaultdict(list)
    for node in nodes:
        exact[indexed.files[node].directory or ""].append(node)
    keyed: dict[str, list[int]] = {}
    for depth in range(max(folder.count("/") for folder in exact) + 1, 0, -1):
        coarser: dict[str, list[int]] = defaultdict(list)
        for folder, group in exact.items():
            coarser["/".join(folder.split("/")[:depth]) + "/" if folder else ""] += group
        if keyed and len(coarser) == 1:
            break
        keyed = coarser
        if 5 * sum(sorted(map(len, keyed.values()))[-(most - 1) :]) >= 4 * len(nodes):
            break
    return keyed


def _by_ending(indexed: IndexedGraph, nodes: list[int]) -> dict[str, list[int]]:
    keyed = defaultdict(list)
    for node in nodes:
        keyed[_ending(indexed.files[node].name)].append(node)
    return keyed


@lru_cache(maxsize=50_000)
def _ending(name: str) -> str:
    return "*" + (found[0] if (found := _LAST_WORD.search(name)) else "")


def view_of(excerpt: Excerpt, groups: list[Group], title: str) -> View | None:
    """None if it would have too many boxes or arrows to read."""
    if len(groups) >= MOST_BOXES:
        return None
    root, indexed = excerpt.nodes[0], excerpt.traversal.indexed
    box_of = {node: box for box, group in enumerate(groups, start=1) for node in group.nodes} | {root: 0}
    kinds: dict[tuple[int, int], ArrowKind] = {}
    for tail, heads in excerpt.arrows.items():
        upper = box_of[tail]
        for head, kind in heads.items():
            ends = upper, box_of[head]
            if upper != box_of[head] and kinds.get(ends) != "":  # of arrows that merge, a proved one counts
                kinds[ends] = kind
        if len(kinds) > MOST_ARROWS:
            return None
    traversal, boxes, direct = excerpt.traversal, [root_box(indexed, root)], excerpt.direct
    for nodes, summary in groups:
        led_to = {head for node in nodes for head in excerpt.arrows[node] if box_of[head] != box_of[node]}
        if summary:
            cells = (
                Cell(shortened(summary)),
                Cell(plural(len(nodes), "file"), "", mark(traversal, nodes, excerpt.left_out, led_to)),
            )
            boxes.append(make_box("fold", cells, nodes[0] in direct, tuple([indexed.files[node].id for node in nodes])))
        else:
            named = tuple(
                [file_cell(indexed, node, mark(traversal, (node,), excerpt.left_out, led_to)) for node in nodes]
            )
            boxes.append(make_box("list" if len(nodes) > 1 else "file", named, nodes[0] in direct))
    arrows = [_arrow(tail, head, kind) for (tail, head), kind in sorted(kinds.items())]
    return View(title, boxes, arrows, reversed=not excerpt.traversal.forwards)
