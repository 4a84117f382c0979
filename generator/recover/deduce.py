"""Proves includes by trimming every map with what the others show, until nothing changes."""

from collections import Counter
from collections.abc import Mapping, Set
from typing import NamedTuple

from generator.problems import Warnings, some_of
from generator.read.names import decode_name
from generator.recover.cycles import Cycles
from generator.recover.identity import is_external
from generator.recover.search_tree import MOST_CANDIDATES, possible_parents
from generator.recover.sheet import Pair, Sheet, is_single, lowest, members
from generator.recover.table import Table

# After this many restarts both sides of a conflict are set aside, which bounds the work on a hopeless mix.
_CAREFUL_ROUNDS = 4


class Conflict(NamedTuple):
    """Pictures that cannot all be right. With nobody `against`, the fault is certainly theirs."""

    claiming: set[Sheet]
    against: set[Sheet]
    about: str


def deduce(sheets: list[Sheet], listed: Mapping[str, Set[str]], warnings: Warnings) -> Table:
    """The table leaves out the pictures that contradict the rest, and every proof that rested on them."""
    restarts = 0
    while True:
        table = Table(sheets, listed)
        conflicts = _solve(table)
        if not conflicts:
            return table
        blamed = _blame(conflicts, table, careful=restarts < _CAREFUL_ROUNDS)
        warnings += sorted(f"{sheet.picture.origin}: not trusted, because {why}" for sheet, why in blamed.items())
        sheets = [sheet for sheet in sheets if sheet not in blamed]
        restarts += 1


def _solve(table: Table) -> list[Conflict]:
    puzzles = [
        sheet
        for sheet in table.sheets
        if sheet.picture.edges is None and any(_is_unlisted(file_id, table) for file_id in sheet.at)
    ]
    if puzzles:
        cycles = Cycles(table)
        if unsolvable := [sheet for sheet in puzzles if not sheet.start(cycles.in_or_beyond(sheet))]:
            return [Conflict({sheet}, set(), "its boxes are in no order that Doxygen writes") for sheet in unsolvable]
    _collect(table, table.sheets)
    # Checking before facts spread keeps the blame on the maps at fault.
    conflicts = _contradicted(table)
    while puzzles and not conflicts:
        changed = [sheet for sheet in puzzles if _narrow(sheet, table, conflicts)]
        _collect(table, changed)
        if not (conflicts or changed or _prove_parents(puzzles, table)):
            return _contradicted(table)
    return conflicts


def _is_unlisted(file_id: str, table: Table) -> bool:
    return file_id not in table.listed and not is_external(file_id)


def _collect(table: Table, sheets: list[Sheet]) -> None:
    for sheet in sheets:
        for pair in sheet.proofs():
            table.prove(pair, sheet)
    table.forget_doubts()


def _narrow(sheet: Sheet, table: Table, conflicts: list[Conflict]) -> bool:
    """A non-edge removes a candidate; an edge rules out all higher ones. True if anything changed."""
    if not sheet.open_boxes():
        return False
    before = sheet.candidates.copy()
    used: list[Pair | None] = []
    floor = 0
    for head in sheet.listing_order if sheet.ordered else range(1, len(sheet)):
        # What the list order has just ruled out need not be looked up.
        bits = before[head] >> floor << floor
        if not is_single(bits) and sheet.ids[head] is not None:
            bits = _without_decided(sheet, head, bits, table, used)
        sheet.candidates[head] = bits
        floor = lowest(bits) if bits and sheet.ordered else 0
    if sheet.candidates == before:
        return False
    if sheet.trim():
        return True
    sheet.candidates = before
    against = {other for pair in used if pair for other in table.grounds(pair)} - {sheet}
    conflicts.append(Conflict({sheet}, against, "no includes fit both its boxes and the rest of the input"))
    return False


def _without_decided(sheet: Sheet, head: int, bits: int, table: Table, used: list[Pair | None]) -> int:
    first = -1
    if proved := bits & table.proved_tails(sheet, head):
        first = lowest(proved)
        bits &= (2 << first) - 1 if sheet.ordered else 1 << first
        used.append(sheet.pair(first, head))
    if bits.bit_count() <= MOST_CANDIDATES:
        for tail in members(bits):
            if tail != first and table.verdict(pair := sheet.pair(tail, head)) is False:
                bits ^= 1 << tail
                used.append(pair)
    return bits


def _prove_parents(puzzles: list[Sheet], table: Table) -> bool:
    """Only maps that leave something open about a file with no map of its own are worth the work."""
    known = len(table.proved)
    for sheet in puzzles:
        if not sheet.ordered:
            continue
        mapless = sum(
            1 << position for file_id, position in sheet.at.items() if (file_id, sheet.forwards) not in table.own
        )
        if not any(
            table.verdict(pair) is None
            for head, bits in enumerate(sheet.ancestors)
            if bits & mapless and bits.bit_count() <= MOST_CANDIDATES
            for tail in members(bits & mapless)
            if (pair := sheet.pair(tail, head))
        ):
            continue
        parents = possible_parents(sheet, sheet.candidates, table.verdicts_in(sheet))
        for head, bits in enumerate(parents or []):
            if bits and is_single(bits) and (pair := sheet.pair(lowest(bits), head)):
                table.prove(pair, sheet)
    return len(table.proved) > known


def _contradicted(table: Table) -> list[Conflict]:
    conflicts = []
    for pair, provers in table.proved.items():
        includer, included = pair
        if is_external(included) or includer == included:
            continue
        about = f"whether {decode_name(includer)} includes {decode_name(included)}"
        if includer in table.listed:
            if included not in table.listed[includer]:
                conflicts.append(Conflict(provers, set(), f"it and the #include list disagree on {about}"))
        elif deniers := set(table.deniers(pair)):
            conflicts.append(Conflict(provers, deniers, f"they disagree on {about}"))
    return conflicts


def _blame(conflicts: list[Conflict], table: Table, careful: bool) -> dict[Sheet, str]:
    """The side with fewer pictures loses; then the one whose file no other map shows; then the more quarrelsome."""
    quarrels = Counter(sheet for conflict in conflicts for sheet in conflict.claiming | conflict.against)

    def standing(side: set[Sheet]) -> tuple[int, bool, int]:
        shown = any(other.root != sheet.root for sheet in side for other in table.showing[sheet.root])
        return len(side), shown, -max(quarrels[sheet] for sheet in side)

    blamed: dict[Sheet, str] = {}
    for claiming, against, about in sorted(conflicts, key=lambda conflict: conflict.about):
        if not against:
            blamed |= {sheet: about for sheet in claiming if sheet not in blamed}
            continue
        for side, other in ((claiming, against), (against, claiming)):
            if not careful or standing(side) <= standing(other):
                origins = some_of([sheet.picture.origin for sheet in other], 2)
                why = f"it contradicts {origins} ({about}). A map may be stale or from another version."
                blamed |= {sheet: why for sheet in side if sheet not in blamed}
    return blamed
