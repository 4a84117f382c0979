"""The course of each arrow, and its SVG path."""

from typing import NamedTuple

from generator.draw.layout.layers import Layers

LOOP = 14
_ARROWHEAD = 6
_PORT_GAP = 9
# Two strokes of the arrow's own path, so they need no marker and take its colour. Top-down, then sideways.
_HEAD_AT_END = {False: "m-3-5l3 5 3-5", True: "m-5-3l5 3-5 3"}
_HEAD_AT_START = {False: "m-3 5l3-5 3 5m-3-5", True: "m5-3l-5 3 5 3m-5-3"}


class Bands(NamedTuple):
    """Where each row starts and ends. Arrows bend only in between."""

    tops: list[int]
    bottoms: list[int]
    sideways: bool


def arrow_lines(shape: Layers, across: list[int], breadths: tuple[int, ...]) -> list[list[int]]:
    """Where each arrow leaves its upper box, passes each row, and meets its lower box."""
    lines = [[across[slot] for slot in chain] for chain in shape.chains]
    for end, neighbour in ((0, 1), (-1, -2)):
        sharing: dict[int, list[tuple[int, int]]] = {}
        for index, chain in enumerate(shape.chains):
            sharing.setdefault(chain[end], []).append((lines[index][neighbour], index))
        for box, wishes in sharing.items():
            # An arrow runs straight if it can; those that cannot keep their order, and a little apart.
            reach = breadths[box] // 2 - min(breadths[box] // 5, 24) - 2
            low, high = across[box] - reach, across[box] + reach
            if len(wishes) == 1:
                wish, index = wishes[0]
                lines[index][end] = low if wish < low else high if wish > high else wish
                continue
            wishes.sort()
            gap = min(_PORT_GAP, 2 * reach // (len(wishes) - 1))
            high -= gap * (len(wishes) - 1)
            for wish, index in wishes:
                lines[index][end] = at = low if wish < low else high if wish > high else wish
                low, high = at + gap, high + gap
    return lines


def path(bands: Bands, row: int, depth: int, line: list[int], upwards: bool) -> str:
    """From a box of that row and depth, along `line`."""
    tops, bottoms, sideways = bands
    start, last = tops[row] + depth, len(line) - 2
    text = f"M{start} {line[0]}" if sideways else f"M{line[0]} {start}"
    if upwards:
        text += _HEAD_AT_START[sideways]
    for step in range(last + 1):
        if shift := line[step + 1] - line[step]:
            begin = bottoms[row + step] + (_ARROWHEAD if upwards and not step else 0)
            drop = tops[row + step + 1] - begin - (_ARROWHEAD if step == last and not upwards else 0)
            bend = drop // 2
            if sideways:
                text += f"H{begin}c{bend} 0 {bend} {shift} {drop} {shift}"
            else:
                text += f"V{begin}c0 {bend} {shift} {bend} {shift} {drop}"
    return f"{text}{'H' if sideways else 'V'}{tops[row + last + 1]}{'' if upwards else _HEAD_AT_END[sideways]}"


def loop(bands: Bands, row: int, depth: int, line: list[int]) -> str:
    """For a file that includes itself."""
    start, head = bands.tops[row] + depth, _HEAD_AT_START[bands.sideways]
    return f"M{start} {line[0]}{head}c18 0 18-9 0-9" if bands.sideways else f"M{line[0]} {start}{head}c0 18-14 18-14 0"
