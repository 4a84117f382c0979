"""Puts boxes into rows, in an order with few crossings. Sizes play no part, so pictures of one shape share this."""

from functools import lru_cache
from typing import NamedTuple

from generator.draw.layout.crossings import untangled

Ends = tuple[int, int]


class Layers(NamedTuple):
    """Rows hold slots: the boxes, and after them a lane for each row that an arrow passes through.

    `chains` has each arrow's slots, top first. `above` and `below` have each slot's neighbours.
    """

    rows: list[list[int]]
    row_of: list[int]
    chains: list[list[int]]
    above: list[list[int]]
    below: list[list[int]]


@lru_cache(maxsize=64)
def ranks(count: int, arrows: tuple[Ends, ...]) -> list[int]:
    """Each box's row. Every arrow leads downwards, but for those that close a cycle."""
    heads: list[list[int]] = [[] for _ in range(count)]
    for tail, head in arrows:
        heads[tail].append(head)
    order = _finishing_order(heads)
    place = dict(zip(order, range(count), strict=True))
    rank = [0] * count
    tails: list[list[int]] = [[] for _ in range(count)]
    for box in reversed(order):
        heads[box] = [head for head in heads[box] if place[head] < place[box]]
        for head in heads[box]:
            tails[head].append(box)
            if rank[head] <= rank[box]:
                rank[head] = rank[box] + 1
    # Each box moves towards the side that has more of its arrows, which makes them shorter in all.
    for box in order:
        holding = [rank[head] for head in heads[box] if heads[head] or len(tails[head]) > 1]  # the rest just follow
        if holding and len(holding) >= len(tails[box]):
            rank[box] = min(holding) - 1
    for box in reversed(order):
        if len(heads[box]) <= len(tails[box]) and tails[box]:
            highest = max([rank[tail] for tail in tails[box]]) + 1
            rank[box] = highest if len(heads[box]) < len(tails[box]) else (highest + rank[box]) // 2
    return rank


def _finishing_order(heads: list[list[int]]) -> list[int]:
    order, seen = [], [False] * len(heads)
    stack = [(-1, iter(range(len(heads))))]
    while stack:
        for head in stack[-1][1]:
            if not seen[head]:
                seen[head] = True
                stack.append((head, iter(heads[head])))
                break
        else:
            order.append(stack.pop()[0])
    return order[:-1]


@lru_cache(maxsize=1000)
def layers(count: int, arrows: tuple[Ends, ...]) -> Layers:
    row_of = ranks(count, arrows).copy()
    chains = []
    for tail, head in arrows:
        upper, lower = (tail, head) if row_of[tail] <= row_of[head] else (head, tail)
        passed = range(row_of[upper] + 1, row_of[lower])
        chains.append([upper, *range(len(row_of), len(row_of) + len(passed)), lower])
        row_of += passed
    above: list[list[int]] = [[] for _ in row_of]
    below: list[list[int]] = [[] for _ in row_of]
    for chain in chains:
        upper = chain[0]
        for lower in chain[1:]:
            if lower != upper:
                below[upper].append(lower)
                above[lower].append(upper)
            upper = lower
    if all(len(uppers) < 2 for uppers in above):
        return Layers(_rows(row_of, below), row_of, chains, above, below)
    crossings, rows = untangled(_rows(row_of, below), above, below)
    if crossings:
        other_crossings, upside_down = untangled(_rows(row_of, above)[::-1], below, above)
        rows = upside_down[::-1] if other_crossings < crossings else rows
    return Layers(rows, row_of, chains, above, below)


def _rows(row_of: list[int], following: list[list[int]]) -> list[list[int]]:
    """In the order of a search, in which a tree has no crossing."""
    rows: list[list[int]] = [[] for _ in range(max(row_of) + 1)]
    for slot in _finishing_order(following):
        rows[row_of[slot]].append(slot)
    return rows
