"""Each file's direct includes as Doxygen followed them, from its list or else the pictures, and whether that is all."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

from generator.doxygen.facts import Facts, Record
from generator.model.bitset import has, has_several, lowest
from generator.model.graph import Direction, Evidence, Gap, Include, KnownFrom, NotFollowed, external_id, printable
from generator.problems import Notice, Warnings
from generator.recover.catalogue import Catalogue
from generator.recover.identity import Identity, base_name, is_external
from generator.recover.likely import likely_includes
from generator.recover.proofs import Proofs
from generator.recover.puzzle import Puzzle

_PICTURES_CONSULTED = 8


class IncludeList(NamedTuple):
    """A file's includes, as its page or its XML lists them.

    An `undecided` entry stands as external, but may mean one of the undocumented files given with it.
    """

    known_from: KnownFrom
    includes: dict[str, Include]
    undecided: dict[str, list[str]]


def include_lists(
    facts: Facts, puzzles: list[Puzzle], identity: Identity, catalogue: Catalogue, warnings: Warnings
) -> dict[str, IncludeList]:
    """The direct includes, in order, of every file that has a list."""
    own = {puzzle.root: puzzle for puzzle in puzzles if puzzle.forwards}
    in_xml = {record.id: record for record in facts.xml if record.origin}
    lists: dict[str, IncludeList] = {}
    for record in facts.xml + facts.pages:
        if record.id in lists:
            _compare_with_xml(record, in_xml.get(record.id, record), warnings)
            for spelling, link in record.includes or ():
                if link and link.external:  # only the page knows where a tag file leads
                    catalogue.note_include(identity.of(link, spelling[1:-1]), "", link)
        elif record.includes is not None:
            found = lists[record.id] = IncludeList("xml" if record.id in in_xml else "list", {}, {})
            for spelling, link in record.includes:
                name = spelling[1:-1]
                target = identity.of(link, name) if link else external_id(printable(name))
                if not link and found.known_from == "list":
                    meant, is_sure = _undocumented(spelling, record.id, own.get(record.id), catalogue)
                    if is_sure:
                        target = meant[0]
                    elif meant:
                        found.undecided[target] = meant
                catalogue.note_include(target, name, link)
                found.includes.setdefault(target, Include(record.id, target, "stated", printable(spelling)))
    return lists


def _undocumented(spelling: str, includer: str, own: Puzzle | None, catalogue: Catalogue) -> tuple[list[str], bool]:
    """The undocumented files that an unlinked entry may mean, and whether that is certain. A page leaves them unlinked,
    like external headers.
    """
    namesakes = [
        other
        for other in catalogue.paths.named(spelling[1:-1])
        if not catalogue.has_page(other) and (own is None or other in own.at)
    ]
    fitting = [other for other in catalogue.paths.fitting(spelling[1:-1], includer) if other in namesakes]
    if fitting:
        return fitting, len(fitting) == 1
    return (namesakes if own is not None else []), False


def with_undecided_settled(
    found: IncludeList, drawn: list[Include], *, all_drawn: bool
) -> tuple[list[Include], list[Gap]]:
    """A list's includes, with its undecided entries settled by the pictures. What these cannot settle is a gap."""
    unclaimed = {include.included: include for include in drawn if include.included not in found.includes}
    includes, gaps = [], []
    for target, include in found.includes.items():
        meant = next((other for other in found.undecided.get(target, ()) if other in unclaimed), None)
        if meant:
            includes.append(unclaimed.pop(meant)._replace(spelling=include.spelling))
        elif target not in found.undecided or all_drawn:
            includes.append(include)
            continue
        if not meant or includes[-1].evidence == "likely":
            gaps.append(Gap("namesake", text=include.spelling))
    return includes, gaps


def _compare_with_xml(page: Record, xml: Record, warnings: Warnings) -> None:
    listings = (record.directives and record.directives.includes for record in (page, xml))
    for ours, theirs in ((page.includes, xml.includes), listings):
        if ours is None or theirs is None:
            continue
        in_page, in_xml = ({base_name(entry.spelling.strip('"<>')) for entry in side} for side in (ours, theirs))
        if differing := sorted(in_page ^ in_xml):
            warnings.append(
                Notice(
                    "XML disagrees",
                    page.id,
                    f"{page.origin or page.listing}: it and the XML disagree on whether it includes {differing[0]}, so "
                    "they come from different runs. The XML is used.",
                )
            )
            return


class Coverage(NamedTuple):
    """How much of a file's direct neighbours the pictures show."""

    complete: bool = False
    known_from: KnownFrom | None = None
    unnamed: int = 0
    externals_complete: bool = False


def coverage(file_id: str, direction: Direction, proofs: Proofs) -> Coverage:
    own = proofs.own_puzzle(file_id, direction)
    if own is not None and own.picture.kind == "map":
        return _from_own_map(own, proofs)
    if own is not None:
        puzzles = [own]
    else:
        puzzles = [puzzle for puzzle in proofs.showing.get(file_id, ()) if puzzle.direction is direction]
    for puzzle in puzzles:
        if puzzle.picture.kind != "map" and not puzzle.boxes[puzzle.at[file_id]].truncated:
            return Coverage(complete=True, known_from=puzzle.picture.kind, externals_complete=True)
    maps = [puzzle for puzzle in puzzles if puzzle.picture.kind == "map"]
    unnamed = max((puzzle.unnamed_heads[puzzle.at[file_id]] for puzzle in maps[:_PICTURES_CONSULTED]), default=0)
    if _is_proved_leaf(file_id, direction, maps, proofs):
        # Its own map may have been empty or lost, so another must show that no unnamed box is its child.
        bare = any(_has_nothing_unnamed_below(file_id, puzzle) for puzzle in _roomy(maps, proofs))
        return Coverage(
            complete=True, known_from="other maps", unnamed=unnamed, externals_complete=bare and not unnamed
        )
    return Coverage(unnamed=unnamed)


def _from_own_map(puzzle: Puzzle, proofs: Proofs) -> Coverage:
    if puzzle.picture.edges is not None:
        undecided = []
    elif puzzle.ordered and puzzle.candidates:
        undecided = [head for head, bits in enumerate(puzzle.candidates) if has(bits, 0) and has_several(bits)]
    else:
        undecided = list(range(1, len(puzzle)))
    named = [pair for head in undecided if (pair := puzzle.pair(0, head))]
    complete = all(proofs.verdict(pair) is not None for pair in named)
    unnamed = puzzle.unnamed_heads[0]
    no_doubt = puzzle.picture.shows_unlinked and len(named) == len(undecided)
    return Coverage(complete, "map", unnamed, externals_complete=complete and no_doubt and not unnamed)


def _is_proved_leaf(file_id: str, direction: Direction, maps: list[Puzzle], proofs: Proofs) -> bool:
    """Whether a file with no map of its own is proved to have no children.

    Doxygen draws no map for a file with no children, or with too many. A map with room to spare tells which.

    The file must have its map of the other direction. That shows that it has a page, and that its maps were supplied.
    """
    if proofs.own_puzzle(file_id, direction.opposite) is None or file_id in proofs.with_children[direction]:
        return False
    if not proofs.shows_grandchildren:
        return False  # MAX_DOT_GRAPH_DEPTH=1 hides every file's children, whatever the room
    possible: Set[str] | None = None
    for puzzle in _roomy(maps, proofs):
        tail = puzzle.at[file_id]
        below = {
            other
            for other, head in puzzle.at.items()
            if puzzle.ranks[head] > puzzle.ranks[tail] and proofs.verdict(puzzle.pair(tail, head)) is None
        }
        possible = below if possible is None else possible & below
        if not possible:
            return True
    return False


def _roomy(maps: list[Puzzle], proofs: Proofs) -> list[Puzzle]:
    uncut = (puzzle for puzzle in maps if len(puzzle) < proofs.largest and puzzle.picture.numbered)
    return sorted(uncut, key=len)[:_PICTURES_CONSULTED]


def _has_nothing_unnamed_below(file_id: str, puzzle: Puzzle) -> bool:
    rank = puzzle.ranks[puzzle.at[file_id]]
    unnamed_ranks = (other for box, other in zip(puzzle.ids, puzzle.ranks, strict=True) if box is None)
    return puzzle.picture.shows_unlinked and all(other <= rank for other in unnamed_ranks)


def certain_reach(proofs: Proofs) -> dict[str, set[str]]:
    """What a picture's root certainly reaches, or is reached by, where proved includes do not show it."""
    reaches: dict[str, set[str]] = defaultdict(set)
    for puzzle in proofs.puzzles:
        for head in _unconnected(puzzle):
            if (pair := puzzle.pair(0, head)) and not proofs.verdict(pair):
                includer, included = pair
                if not is_external(includer):
                    reaches[includer].add(included)
    return reaches


def _unconnected(puzzle: Puzzle) -> list[int]:
    if puzzle.picture.edges is not None:
        tails = (tail for tail, _ in puzzle.picture.edges)
        return list(range(1, len(puzzle))) if any(puzzle.ids[tail] is None for tail in tails) else []
    connected = [True]
    for bits in puzzle.candidates[1:]:
        connected.append(not has_several(bits) and puzzle.ids[lowest(bits)] is not None and connected[lowest(bits)])
    return [head for head, joined in enumerate(connected) if not joined]


@dataclass
class Direct:
    """What is known of one file's direct includes.

    `doubted` holds the spellings that its gaps may stand for, unless they `may_hide_anything`.
    """

    includes: list[Include]
    gaps: list[Gap]
    known_from: KnownFrom | None
    unnamed: int = 0
    doubted: list[str] = field(default_factory=list)
    may_hide_anything: bool = False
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
        return Direct(list(found.includes.values()), [], found.known_from)
    shown = coverage(file_id, Direction.INCLUDES, proofs)
    if found:
        includes, gaps = with_undecided_settled(found, drawn, all_drawn=shown.complete)
        return Direct(includes, gaps, found.known_from, doubted=[gap.text or "" for gap in gaps])
    if shown.externals_complete:
        return Direct(drawn, [], shown.known_from)
    if shown.complete:
        gap = Gap("unnamed", "externals")
    elif lost:
        gap = Gap("unreadable", text=lost)
    else:
        gap = Gap("pictures" if file_id in proofs.showing else "untold")
    return Direct(drawn, [gap], shown.known_from, shown.unnamed, may_hide_anything=True)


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
