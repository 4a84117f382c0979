"""Where along its row each slot goes: near its neighbours, and never over another."""

from operator import add

from generator.draw.layout.layers import Layers

LANE = 11
_LANE_WEIGHT = 4.0
_SWEEPS = 2
_MOST_AIR = 12


def places(layers: Layers, breadths: tuple[int, ...], gap: int, room: int) -> list[int]:
    """The centres, from 0. `breadths` are those of the boxes, and `gap` is the least between two.

    Lanes are easier to follow further apart, so rows that are shorter than `room` get more air.
    """
    rows, above, below = layers.rows, layers.above, layers.below
    boxes = len(breadths)
    half = [(breadth + gap) / 2 for breadth in breadths] + [LANE / 2] * (len(above) - boxes)
    if len(above) > boxes:
        spare = min((room - 2 * sum([half[slot] for slot in row])) / len(row) for row in rows)
        half = [each + min(spare, _MOST_AIR) / 2 for each in half] if spare > 0 else half
    # Packed tight, each slot is so far from its row's start.
    packed, centre = [0.0] * len(half), [0.0] * len(half)
    for row in rows:
        end = 0.0
        for slot in row:
            packed[slot] = end + half[slot]
            end += 2 * half[slot]
        for slot in row:
            centre[slot] = packed[slot] - end / 2
    for row in rows[1:]:
        _settle(row, above, centre, packed, boxes)
    if any(len(uppers) > 1 for uppers in above):
        around = list(map(add, above, below))
        for _ in range(_SWEEPS):
            for row in (*rows[::-1], *rows[1:]):
                _settle(row, around, centre, packed, boxes)
    else:
        for row in rows[-2::-1]:
            _settle(row, below, centre, packed, boxes)
        for row in rows[1:]:
            _settle(row, above, centre, packed, boxes)
    _settle(rows[0], below, centre, packed, boxes)
    _straighten(layers, centre, half)
    start = min(centre[row[0]] - (breadths[row[0]] / 2 if row[0] < boxes else 0) for row in rows)
    return [round(at - start) for at in centre]


def _settle(row: list[int], neighbours: list[list[int]], centre: list[float], packed: list[float], boxes: int) -> None:
    """Each slot wants to be amid its neighbours on one side. Those that would overlap move as a block."""
    blocks: list[tuple[float, float, int]] = []
    for index, slot in enumerate(row):
        near = neighbours[slot]
        if len(near) == 1:
            wish, weight = centre[near[0]], 1.0
        elif near:
            wish, weight = (
                sum([centre[other] for other in near]) / len(near),
                len(near) if slot < boxes else _LANE_WEIGHT,
            )
        else:
            wish, weight = centre[slot], 0.2
        shift, first = wish - packed[slot], index
        while blocks and blocks[-1][0] >= shift:
            other_shift, other_weight, first = blocks.pop()
            shift = (shift * weight + other_shift * other_weight) / (weight + other_weight)
            weight += other_weight
        blocks.append((shift, weight, first))
    end = len(row)
    for shift, _, first in reversed(blocks):
        for slot in row[first:end]:
            centre[slot] = packed[slot] + shift
        end = first


def _straighten(layers: Layers, centre: list[float], half: list[float]) -> None:
    """Puts as many of an arrow's lanes in one line as there is room for."""
    for chain in layers.chains:
        lanes = chain[1:-1]
        while len(lanes) > 1:
            low, high, count = float("-inf"), float("inf"), 0
            for lane in lanes:
                row = layers.rows[layers.row_of[lane]]
                index = row.index(lane)
                left = max(low, centre[row[index - 1]] + half[row[index - 1]] + half[lane]) if index else low
                right = (
                    min(high, centre[row[index + 1]] - half[row[index + 1]] - half[lane]) if lane != row[-1] else high
                )
                if left > right and count:
                    break
                low, high, count = left, right, count + 1
            line = min(max(sum([centre[lane] for lane in lanes[:count]]) / count, low), high)
            for lane in lanes[:count]:
                centre[lane] = line
            lanes = lanes[count:]
