"""Whether the pictures tell all of a file's direct includes, or all of its direct dependants."""

from collections import defaultdict
from collections.abc import Set
from typing import NamedTuple

from generator.graph.model import Direction, KnownFrom
from generator.recover.identity import is_external
from generator.recover.sheet import Sheet, is_single, lowest
from generator.recover.table import Table

_PICTURES_CONSULTED = 8


class Coverage(NamedTuple):
    complete: bool = False
    known_from: KnownFrom | None = None
    unnamed: int = 0
    externals_complete: bool = False


def coverage(file_id: str, direction: Direction, table: Table) -> Coverage:
    own = table.own_sheet(file_id, direction)
    if own is not None and own.picture.kind == "map":
        return _from_own_map(own, table)
    sheets = (
        [own]
        if own is not None
        else [sheet for sheet in table.showing.get(file_id, ()) if sheet.direction is direction]
    )
    for sheet in sheets:
        if sheet.picture.kind != "map" and not sheet.boxes[sheet.at[file_id]].truncated:
            return Coverage(True, sheet.picture.kind, externals_complete=True)
    maps = [sheet for sheet in sheets if sheet.picture.kind == "map"]
    unnamed = max((sheet.unnamed_heads[sheet.at[file_id]] for sheet in maps[:_PICTURES_CONSULTED]), default=0)
    if _is_proved_leaf(file_id, direction, maps, table):
        # Any include at all, named or not, would have earned it a map.
        return Coverage(True, "other maps", unnamed, externals_complete=not unnamed)
    return Coverage(unnamed=unnamed)


def _from_own_map(sheet: Sheet, table: Table) -> Coverage:
    if sheet.picture.edges is not None:
        undecided = []
    elif sheet.ordered and sheet.candidates:
        undecided = [head for head, bits in enumerate(sheet.candidates) if bits & 1 and bits != 1]
    else:
        undecided = list(range(1, len(sheet)))
    named = [pair for head in undecided if (pair := sheet.pair(0, head))]
    complete = all(table.verdict(pair) is not None for pair in named)
    unnamed = sheet.unnamed_heads[0]
    no_doubt = sheet.picture.shows_unlinked and len(named) == len(undecided)
    return Coverage(complete, "map", unnamed, externals_complete=complete and no_doubt and not unnamed)


def _is_proved_leaf(file_id: str, direction: Direction, maps: list[Sheet], table: Table) -> bool:
    """Doxygen draws no map for a file with no children, or with too many. A map with room to spare tells which.

    The file must have its map of the other direction. That shows that it has a page, and that its maps
    were supplied.
    """
    if table.own_sheet(file_id, direction.opposite) is None or file_id in table.with_children[direction]:
        return False
    if not table.shows_grandchildren:
        return False  # MAX_DOT_GRAPH_DEPTH=1 hides every file's children, whatever the room
    roomy = [sheet for sheet in maps if len(sheet) < table.largest and sheet.picture.numbered]
    possible: Set[str] | None = None
    for sheet in sorted(roomy, key=len)[:_PICTURES_CONSULTED]:
        tail = sheet.at[file_id]
        below = {
            other
            for other, head in sheet.at.items()
            if sheet.ranks[head] > sheet.ranks[tail] and table.verdict(sheet.pair(tail, head)) is None
        }
        possible = below if possible is None else possible & below
        if not possible:
            return True
    return False


def certain_reach(table: Table) -> dict[str, set[str]]:
    """What a picture's root certainly reaches, or is reached by, where proved includes do not show it."""
    reaches: dict[str, set[str]] = defaultdict(set)
    for sheet in table.sheets:
        for head in _unconnected(sheet):
            pair = sheet.pair(0, head)
            if pair and not is_external(pair[0]) and not table.verdict(pair):
                reaches[pair[0]].add(pair[1])
    return reaches


def _unconnected(sheet: Sheet) -> list[int]:
    if sheet.picture.edges is not None:
        tails = (tail for tail, _ in sheet.picture.edges)
        return list(range(1, len(sheet))) if any(sheet.ids[tail] is None for tail in tails) else []
    connected = [True]
    for bits in sheet.candidates[1:]:
        connected.append(is_single(bits) and sheet.ids[lowest(bits)] is not None and connected[lowest(bits)])
    return [head for head, joined in enumerate(connected) if not joined]
