"""Includes that Doxygen wrote out in words: the XML, and a page's #include list."""

from typing import NamedTuple

from generator.graph.model import Gap, Include, KnownFrom, external_id, printable
from generator.problems import Warnings
from generator.read.facts import Facts, Record
from generator.recover.catalogue import Catalogue
from generator.recover.identity import Identity, base_name
from generator.recover.puzzle import Puzzle


class IncludeList(NamedTuple):
    """An `undecided` entry stands as external, but may mean one of the undocumented files given with it."""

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
    """A page leaves undocumented files unlinked, like external ones. Which may this be, and is that certain?"""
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
    found: IncludeList, drawn: list[Include], all_drawn: bool
) -> tuple[list[Include], list[Gap]]:
    """Lets the pictures decide. What they cannot is a gap."""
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
                f"{page.origin or page.listing}: it and the XML disagree on whether it includes {differing[0]}, so "
                "they come from different runs. The XML is used."
            )
            return
