"""Makes part of a graph small enough to draw: without implied arrows, with shared boxes, or as its main branches."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from generator.analysis.indexed import IndexedGraph, Traversal, derived_once
from generator.draw.dot import BOX_GAP
from generator.draw.layout import MOST_ARROWS, MOST_BOXES
from generator.draw.view import (
    LINE_HEIGHT,
    PAD_Y,
    Arrow,
    ArrowKind,
    Box,
    Cell,
    View,
    file_cell,
    make_box,
    mark,
    root_box,
    shortened,
)
from generator.model.bitset import bit_set
from generator.model.digraph import Node, NodeSet, reachable_from
from generator.problems import plural

WIDE_FAN = 9
# No frame has room for more names.
_MOST_NAMED = 200
_SMALLEST_FOLD = 3
_LONGEST_EXAMPLES = 26
_LAST_WORD = re.compile(r"(?:[A-Z][a-z0-9]+|[_-][A-Za-z0-9]+)?(?:\.\w+)?$")

_LONGEST_LIST_AT_ROOT = 16
_LONGEST_LIST = 4
_SUMMARIES_KEPT = 2_000
_BOXES_KEPT = 20_000


@dataclass
class Excerpt:
    """The part of a graph that a picture shows. `nodes[0]` is the root. `arrows` maps each tail to its heads."""

    traversal: Traversal
    nodes: list[Node]
    arrows: dict[Node, dict[Node, ArrowKind]]
    is_tree: bool = False

    @cached_property
    def parents(self) -> dict[Node, list[tuple[Node, ArrowKind]]]:
        found: dict[Node, list[tuple[Node, ArrowKind]]] = {node: [] for node in self.nodes}
        for tail, heads in self.arrows.items():
            for head, kind in heads.items():
                found[head].append((tail, kind))
        return found

    @cached_property
    def left_out(self) -> NodeSet:
        return self.traversal.reach[self.nodes[0]] & ~bit_set(self.nodes)

    @cached_property
    def direct(self) -> set[Node]:
        return set(self.traversal.next[self.nodes[0]])


def reduced(traversal: Traversal, nodes: list[Node], *, is_whole: bool) -> Excerpt:
    """Leaves out the includes that a longer chain implies. `nodes` come nearest first."""
    needed, shown = _needed_arrows(traversal), set(nodes)
    arrows = {}
    for tail in nodes:
        heads = needed[tail]
        arrows[tail] = heads if shown.issuperset(heads) else {head: heads[head] for head in heads if head in shown}
    if not is_whole:
        _reconnect(traversal, nodes, arrows)
    return Excerpt(traversal, nodes, arrows)


@derived_once
def _needed_arrows(traversal: Traversal) -> list[dict[Node, ArrowKind]]:
    """For each file, the kind of each arrow that no longer chain implies. Excerpts share these, so none changes one."""
    reduction = enumerate(traversal.transitive_reduction)
    return [{head: kind_of(traversal, tail, head) for head in heads} for tail, heads in reduction]


def _reconnect(traversal: Traversal, nodes: list[Node], arrows: dict[Node, dict[Node, ArrowKind]]) -> None:
    """Draws an implied include after all, if the chain that implies it runs through files that are left out."""
    joined = reachable_from(arrows, nodes[:1])
    for tail in nodes:
        if len(joined) == len(nodes):
            break
        loose = [head for head in traversal.next[tail] if head in arrows and head not in joined]
        for head in sorted(loose, key=traversal.height.__getitem__, reverse=True):
            if head not in joined:
                arrows[tail] = arrows[tail] | {head: kind_of(traversal, tail, head)}
                joined |= reachable_from(arrows, [head])


def direct_only(traversal: Traversal, root: Node) -> Excerpt:
    heads = traversal.next[root]
    arrows: dict[Node, dict[Node, ArrowKind]] = {head: {} for head in heads}
    arrows[root] = {head: kind_of(traversal, root, head) for head in heads}
    excerpt = Excerpt(traversal, [root, *heads], arrows, is_tree=True)
    join_dead_ends(excerpt, ([head] for head in heads))
    return excerpt


def join_dead_ends(excerpt: Excerpt, ends: Iterable[list[Node]]) -> None:
    """Gives an arrow to each file of a tree that leads only to other branches, and so has no +N either."""
    traversal = excerpt.traversal
    for nodes in ends:
        if not any(map(excerpt.arrows.__getitem__, nodes)) and not traversal.reach_of(nodes) & excerpt.left_out:
            inside = set(nodes)
            steps = (
                (tail, head) for tail in nodes for head in traversal.transitive_reduction[tail] if head not in inside
            )
            for tail, head in islice(steps, 1):
                excerpt.arrows[tail][head] = kind_of(traversal, tail, head)


def kind_of(traversal: Traversal, tail: Node, head: Node) -> ArrowKind:
    indexed, edge = traversal.indexed, traversal.edge(tail, head)
    if edge not in indexed.likely:
        return ""
    return "conditional" if edge in indexed.not_followed else "likely"


class Folded(NamedTuple):
    """The files of one box. With a `summary`, they are counted and not named."""

    nodes: list[Node]
    summary: str = ""


def counterparts(traversal: Traversal, root: Node) -> tuple[Node, ...]:
    """A source's own header, or a header's own source. Readers look for it first, so it is never folded."""
    files = traversal.indexed.files
    stem = files[root].name.rpartition(".")[0].lower() + "."
    alike = (node for node in traversal.next[root] if files[node].name.lower().startswith(stem))
    return tuple(node for node in alike if files[node].is_source != files[root].is_source)[:_SMALLEST_FOLD]


def singles(excerpt: Excerpt) -> list[Folded]:
    return [Folded([node]) for node in excerpt.nodes[1:]]


def twins(excerpt: Excerpt, nodes: Iterable[Node]) -> list[Folded]:
    """One box for the files that have the same neighbours on both sides, which loses nothing.

    It gives up at `MOST_BOXES` groups. The result then lacks files, but `view_of` refuses so many boxes anyway.
    """
    same: dict[object, list[Node]] = {}
    parents, arrows, direct = excerpt.parents, excerpt.arrows, excerpt.direct
    for node in nodes:
        neighbours = tuple(parents[node]), frozenset(arrows[node].items()), node in direct
        same.setdefault(neighbours, []).append(node)
        if len(same) == MOST_BOXES:
            break
    return [Folded(sorted(group)) for group in same.values()]


def fans(excerpt: Excerpt) -> list[Folded] | None:
    """Folds each file's wide fan of children. None if there is no such fan."""
    traversal, root = excerpt.traversal, excerpt.nodes[0]
    parents, direct = excerpt.parents, excerpt.direct
    placed = {root: (0, root)}
    named = counterparts(traversal, root)
    siblings: dict[tuple[int, int, bool], list[Node]] = defaultdict(list)
    # Files of one depth never include each other, so folding them makes no false cycle.
    for node in sorted(excerpt.nodes[1:], key=traversal.by_reach.__getitem__):
        placed_parents = [placed[parent] for parent, _ in parents[node] if parent in placed]
        if not placed_parents:  # in a cycle, a file may come before all its parents
            placed[node] = 1, node
            continue
        above, parent = max(placed_parents)
        placed[node] = above + 1, node
        if node not in named:
            siblings[parent, above, node in direct].append(node)
    wide = [fan for fan in siblings.values() if len(fan) >= WIDE_FAN]
    if len(excerpt.nodes) - sum(map(len, wide)) > _MOST_NAMED:
        return None
    folds = [group for fan in wide for group in summarised(traversal.indexed, fan, most=6) if _is_worth_a_fold(group)]
    folded = {node for group in folds for node in group.nodes}
    if not folds or len(excerpt.nodes) - len(folded) > _MOST_NAMED:
        return None
    return twins(excerpt, (node for node in excerpt.nodes[1:] if node not in folded)) + folds


def _is_worth_a_fold(group: Folded) -> bool:
    """Files with nothing in common, which get only some examples for a summary, must be many more."""
    if not group.summary:
        return False
    return len(group.nodes) >= (2 * WIDE_FAN if group.summary.endswith("…") else WIDE_FAN // 2)


def summarised(indexed: IndexedGraph, nodes: list[Node], most: int) -> list[Folded]:
    """At most `most` groups, largest first: by directory or, where that tells nothing, by the end of the name."""
    return _recent_summaries(indexed)(tuple(nodes), most)


@derived_once
def _recent_summaries(indexed: IndexedGraph) -> Callable[[tuple[Node, ...], int], list[Folded]]:
    """`summarised`, with a cache.

    One fan recurs in most of a picture's views, and in the pictures of neighbouring files.
    """
    return lru_cache(_SUMMARIES_KEPT)(lambda nodes, most: _summarised(indexed, list(nodes), most))


def _summarised(indexed: IndexedGraph, nodes: list[Node], most: int) -> list[Folded]:
    keyed = _by_directory(indexed, nodes, most)
    if len(keyed.get("", ())) * 2 > len(nodes):
        keyed = _by_ending(indexed, nodes)
    elif len(keyed) == 1:
        (folder,) = keyed
        by_ending = _by_ending(indexed, nodes)
        if 2 * _in_largest(by_ending, most - 1) >= len(nodes):
            keyed = {folder + ending: group for ending, group in by_ending.items()}
    ranked = sorted(keyed.items(), key=lambda entry: (-len(entry[1]), entry[0]))
    groups = [Folded(sorted(group), key) for key, group in ranked[: most - 1] if key and len(group) >= _SMALLEST_FOLD]
    taken = {node for group in groups for node in group.nodes}
    rest = sorted(node for node in nodes if node not in taken)
    if len(groups) + len(rest) <= most:
        return groups + [Folded([node]) for node in rest]
    return [*groups, Folded(rest, _examples(indexed, rest) if len(rest) > _SMALLEST_FOLD else "")]


def _examples(indexed: IndexedGraph, nodes: list[Node]) -> str:
    """A summary of files that have nothing in common: their commonest directories or, if they share one, the first
    names.
    """
    folders = Counter(f"{folder}/" for node in nodes if (folder := indexed.files[node].directory))
    if len(folders) > 1:
        names = [name for name, _ in folders.most_common(2)]
    else:
        names = [indexed.labels[node] for node in nodes[:2]]
    if len("".join(names)) > _LONGEST_EXAMPLES:
        names = names[:1]
    return ", ".join([*names, "…"])


def _by_directory(indexed: IndexedGraph, nodes: list[Node], most: int) -> dict[str, list[Node]]:
    """Groups files by as many leading folders as still put most of them into `most` groups."""
    exact: dict[str, list[Node]] = defaultdict(list)
    for node in nodes:
        exact[indexed.files[node].directory or ""].append(node)
    keyed: dict[str, list[Node]] = {}
    for depth in range(max(folder.count("/") for folder in exact) + 1, 0, -1):
        coarser: dict[str, list[Node]] = defaultdict(list)
        for folder, group in exact.items():
            coarser["/".join(folder.split("/")[:depth]) + "/" if folder else ""] += group
        if keyed and len(coarser) == 1:
            break
        keyed = coarser
        if 5 * _in_largest(keyed, most - 1) >= 4 * len(nodes):
            break
    return keyed


def _in_largest(groups: dict[str, list[Node]], count: int) -> int:
    """How many files the `count` largest groups hold."""
    return sum(sorted(map(len, groups.values()))[-count:])


def _by_ending(indexed: IndexedGraph, nodes: list[Node]) -> dict[str, list[Node]]:
    keyed, endings = defaultdict(list), _endings(indexed)
    for node in nodes:
        keyed[endings[node]].append(node)
    return keyed


@derived_once
def _endings(indexed: IndexedGraph) -> list[str]:
    last_words = (_LAST_WORD.search(file.name) for file in indexed.files)
    return [f"*{word[0]}" if word else "*" for word in last_words]


def view_of(excerpt: Excerpt, groups: list[Folded], title: str) -> View | None:
    """The view that has a box for each group. None if it would have too many boxes or arrows to read."""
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
    left_out, named_box = excerpt.left_out, _recent_boxes(indexed)
    for number, (nodes, summary) in enumerate(groups, start=1):
        led_to = {head for node in nodes for head in excerpt.arrows[node] if box_of[head] != number}
        if summary:
            count = Cell(plural(len(nodes), "file"), "", mark(traversal, nodes, left_out, led_to))
            members = tuple([indexed.files[node].id for node in nodes])
            boxes.append(make_box("fold", (Cell(shortened(summary)), count), members, direct=nodes[0] in direct))
        else:
            marked = tuple([(node, mark(traversal, (node,), left_out, led_to)) for node in nodes])
            boxes.append(named_box(marked, is_direct=nodes[0] in direct))
    arrows = [Arrow(tail, head, kind) for (tail, head), kind in sorted(kinds.items())]
    return View(title, boxes, arrows, reversed=not excerpt.traversal.forwards)


@derived_once
def _recent_boxes(indexed: IndexedGraph) -> Callable[..., Box]:
    """Makes boxes of names, with a cache.

    Most boxes recur in many views, and measuring them again took a tenth of the time.
    """

    @lru_cache(_BOXES_KEPT)
    def named_box(marked: tuple[tuple[int, str], ...], *, is_direct: bool) -> Box:
        cells = tuple([file_cell(indexed, node, marker) for node, marker in marked])
        return make_box("list" if len(cells) > 1 else "file", cells, direct=is_direct)

    return named_box


class Branches:
    """What a file reaches, as a tree: each file hangs under the one through which it is first reached."""

    def __init__(self, traversal: Traversal, root: Node, depth: int | None) -> None:
        self._traversal, self._root = traversal, root
        self._children: dict[Node, list[Node]] = defaultdict(list)
        level, seen = [root], {root}
        total = traversal.reach[root].bit_count()
        for _ in range(total if depth is None else depth):
            if len(seen) == total:
                break
            level = self._next_level(level, seen)
        self._weight = weight = dict.fromkeys(seen, 1)
        for tail, fan in reversed(self._children.items()):
            for head in fan:
                weight[tail] += weight[head]

    def _next_level(self, level: list[Node], seen: set[Node]) -> list[Node]:
        """Hangs each file that is not yet `seen` under the first of this level that leads to it."""
        following, by_reach = self._traversal.next, self._traversal.by_reach.__getitem__
        found = []
        for tail in level:
            if not seen.issuperset(following[tail]):
                fan = [head for head in following[tail] if head not in seen]
                fan.sort(key=by_reach)
                self._children[tail] = fan
                seen.update(fan)
                found += fan
        return found

    def pruned(self, height: int, deepest: int, at_root: int) -> tuple[Excerpt, list[Folded]]:
        """Opens the heaviest branches first, while their ends fit into `height` when stacked."""
        traversal, root = self._traversal, self._root
        arrows: dict[Node, dict[Node, ArrowKind]] = {root: {}}
        groups: list[Folded] = []
        waiting = [(0, root, 0)]  # each branch as its negated weight, its file and its depth
        while waiting:
            _, tail, depth = heapq.heappop(waiting)
            opened = self._grouped(tail, at_root if tail == root else 3)
            extra = sum(map(_height, opened)) - _height(Folded([tail]))
            if extra > height and tail != root:
                continue
            height -= extra
            groups += opened
            for head in self._children[tail]:
                arrows[tail][head] = kind_of(traversal, tail, head)
                arrows[head] = {}
            for (head, *others), summary in opened:
                if not others and not summary and self._children[head] and depth + 1 < deepest:
                    heapq.heappush(waiting, (-self._weight[head], head, depth + 1))
        excerpt = Excerpt(traversal, list(arrows), arrows, is_tree=True)
        join_dead_ends(excerpt, [group.nodes for group in groups if group.summary])
        join_dead_ends(excerpt, ([node] for group in groups if not group.summary for node in group.nodes))
        boxes = []
        for group in groups:
            boxes += [group] if group.summary else twins(excerpt, group.nodes)
        return excerpt, boxes

    def _grouped(self, tail: Node, most: int) -> list[Folded]:
        children = sorted(self._children[tail], key=lambda child: (-self._weight[child], child))
        named = [child for child in children[: (most + 1) // 3] if self._children[child]]
        if tail == self._root:
            named += [child for child in counterparts(self._traversal, tail) if child not in named]
        rest = sorted(set(children).difference(named))
        longest = min(_LONGEST_LIST_AT_ROOT, 2 * most) if tail == self._root else _LONGEST_LIST
        groups = [Folded([child]) for child in named]
        if len(rest) > longest:
            groups += summarised(self._traversal.indexed, rest, max(2, most - len(named)))
        elif rest:
            groups.append(Folded(rest))
        return groups


def _height(group: Folded) -> int:
    lines = 2 if group.summary else min(len(group.nodes), 14)
    return lines * LINE_HEIGHT + 2 * PAD_Y + BOX_GAP[True]
