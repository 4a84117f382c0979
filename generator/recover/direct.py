"""Each file's direct includes as Doxygen followed them: from its list, else from the pictures."""

from collections import defaultdict
from dataclasses import dataclass, field

from generator.graph.model import Direction, Evidence, Gap, Include, KnownFrom, NotFollowed
from generator.recover.completeness import coverage
from generator.recover.identity import is_external
from generator.recover.likely import likely_includes
from generator.recover.lists import IncludeList, with_undecided_settled
from generator.recover.proofs import Proofs


@dataclass
class Direct:
    """`doubted` holds the spellings that the gaps may stand for. It is None if they may stand for anything."""

    includes: list[Include]
    gaps: list[Gap]
    known_from: KnownFrom | None
    unnamed: int = 0
    doubted: list[str] | None = None
    not_followed: list[NotFollowed] = field(default_factory=list)


def direct_includes(
    ids: list[str], lists: dict[str, IncludeList], proofs: Proofs, lost_lists: dict[str, str]
) -> dict[str, Direct]:
    drawn = _from_pictures(proofs)
    return {
        file_id: _direct(file_id, lists.get(file_id), drawn.get(file_id, []), proofs, lost_lists.get(file_id))
        for file_id in ids
    }


def _direct(file_id: str, found: IncludeList | None, drawn: list[Include], proofs: Proofs, lost: str | None) -> Direct:
    if found and not found.undecided:
        return Direct(list(found.includes.values()), [], found.known_from, doubted=[])
    shown = coverage(file_id, Direction.INCLUDES, proofs)
    if found:
        includes, gaps = with_undecided_settled(found, drawn, shown.complete)
        return Direct(includes, gaps, found.known_from, doubted=[gap.text or "" for gap in gaps])
    if shown.externals_complete:
        return Direct(drawn, [], shown.known_from, doubted=[])
    if shown.complete:
        gap = Gap("unnamed", "externals")
    else:
        gap = Gap("unreadable", text=lost) if lost else Gap("pictures" if file_id in proofs.showing else "untold")
    return Direct(drawn, [gap], shown.known_from, shown.unnamed)


def _from_pictures(proofs: Proofs) -> dict[str, list[Include]]:
    evidence: dict[tuple[str, str], Evidence] = dict.fromkeys(likely_includes(proofs), "likely")
    for pair, puzzles in proofs.proved.items():
        evidence[pair] = "stated" if any(puzzle.picture.edges is not None for puzzle in puzzles) else "deduced"
    drawn = defaultdict(list)
    for (includer, included), how in sorted(evidence.items()):
        if includer not in proofs.listed and not is_external(includer):
            drawn[includer].append(Include(includer, included, how))
    # Doxygen numbers boxes in source order, which is all that pictures keep of it.
    for includer, includes in drawn.items():
        if (own := proofs.own_puzzle(includer, Direction.INCLUDES)) is not None:
            order = {file_id: position for position, file_id in enumerate(own.ids)}
            includes.sort(key=lambda include: order.get(include.included, len(order)))
    return drawn
