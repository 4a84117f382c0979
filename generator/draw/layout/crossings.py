"""Orders the slots of each row so that few arrows cross."""

from bisect import bisect, insort

Rows = list[list[int]]
Neighbours = list[list[int]]

_MOST_SWEEPS = 8
_PATIENCE = 3


def untangled(rows: Rows, above: Neighbours, below: Neighbours) -> tuple[int, Rows]:
    """Sorts each row by where its neighbours are, up and down in turn. Returns the best order, and its crossings."""
    place = [0] * len(above)
    for row in rows:
        for index, slot in enumerate(row):
            place[slot] = index
    busy = [row for row in rows if len(row) > 1]
    best, fewest, in_vain = [row.copy() for row in rows], _crossings(busy, below, place), 0
    for sweep in range(_MOST_SWEEPS):
        if not fewest or in_vain == _PATIENCE:
            break
        busy.reverse()
        for row in busy:
            _sort(row, above if sweep % 2 else below, place)
        for row in reversed(busy):
            # Swaps that gain nothing lead out of a dead end.
            _swap_neighbours(row, above, below, place, least_gain=int(sweep % 4 < 2))
        in_vain += 1
        if (crossings := _crossings(busy, below, place)) < fewest:
            best, fewest, in_vain = [row.copy() for row in rows], crossings, 0
    return fewest, best


def _sort(row: list[int], neighbours: Neighbours, place: list[int]) -> None:
    """A slot with no neighbour on that side stays where it is."""
    centres, free = [], []
    for slot in row:
        if near := neighbours[slot]:
            centre = place[near[0]] if len(near) == 1 else sum([place[other] for other in near]) / len(near)
            centres.append((centre, place[slot], slot))
            free.append(place[slot])
    centres.sort()
    for index, (_, _, slot) in zip(free, centres, strict=True):
        row[index], place[slot] = slot, index


def _swap_neighbours(row: list[int], above: Neighbours, below: Neighbours, place: list[int], least_gain: int) -> None:
    left = row[0]
    for index in range(1, len(row)):
        right = row[index]
        gain, matters = 0, False
        for neighbours in (above, below):
            for one in neighbours[left]:
                for other in neighbours[right]:
                    if one != other:
                        gain += 1 if place[one] > place[other] else -1
                        matters = True
        if matters and gain >= least_gain:
            row[index - 1], row[index], place[right], place[left] = right, left, index - 1, index
        else:
            left = right


def _crossings(rows: Rows, below: Neighbours, place: list[int]) -> int:
    count = 0
    for row in rows:
        landed: list[int] = []
        for slot in row:
            for lower in below[slot]:
                count += len(landed) - bisect(landed, place[lower])
            for lower in below[slot]:
                insort(landed, place[lower])
    return count
