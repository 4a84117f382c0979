"""Includes that Doxygen wrote out in words: the XML, a page's #include list, and source listings."""

from typing import NamedTuple

from generator.graph.model import Include, KnownFrom, external_id, printable
from generator.problems import Warnings
from generator.read.facts import Directive, Facts, Listed, Record
from generator.recover.catalogue import Catalogue
from generator.recover.identity import Identity, base_name, is_external
from generator.recover.sheet import Sheet


class IncludeList(NamedTuple):
    known_from: KnownFrom
    includes: dict[str, Include]


def include_lists(
    facts: Facts, sheets: list[Sheet], identity: Identity, catalogue: Catalogue, warnings: Warnings
) -> dict[str, IncludeList]:
    """The direct includes, in order, of every file that has a list."""
    own = {sheet.root: sheet for sheet in sheets if sheet.forwards}
    lists: dict[str, IncludeList] = {}
    sources: tuple[tuple[KnownFrom, list[Record]], ...] = (("xml", facts.xml), ("list", facts.pages))
    for known_from, records in sources:
        for record in records:
            if record.includes is None:
                continue
            targets = [_target(entry, record.id, own.get(record.id), identity, catalogue) for entry in record.includes]
            if record.id in lists:
                _compare_with_xml(record, lists[record.id], warnings)
            for entry, target in zip(record.includes, targets, strict=True):
                if record.id not in lists or target in lists[record.id].includes:
                    catalogue.note_include(target, entry.spelling[1:-1], entry.link)
            includes: dict[str, Include] = {}
            for entry, target in zip(record.includes, targets, strict=True):
                includes.setdefault(target, Include(record.id, target, "stated", printable(entry.spelling)))
            lists.setdefault(record.id, IncludeList(known_from, includes))
    return lists


def _target(entry: Listed, includer: str, own: Sheet | None, identity: Identity, catalogue: Catalogue) -> str:
    name = entry.spelling[1:-1]
    if entry.link:
        return identity.of(entry.link, name)
    # A list leaves undocumented files unlinked, while the file's picture links them.
    if own is None:
        fitting = catalogue.paths.fitting(name, includer)
        fitting = [other for other in fitting if not catalogue.has_page(other) and not identity.in_xml]
    else:
        drawn = [other for other in catalogue.paths.named(name) if other in own.at and not catalogue.has_page(other)]
        if own.picture.edges is not None:
            drawn = [other for other in drawn if (includer, other) in own.drawn]
        fitting = [other for other in catalogue.paths.fitting(name, includer) if other in drawn] or drawn
    return fitting[0] if len(fitting) == 1 else external_id(printable(name))


def _compare_with_xml(page: Record, from_xml: IncludeList, warnings: Warnings) -> None:
    in_xml = {base_name((include.spelling or "")[1:-1]) for include in from_xml.includes.values()}
    in_page = {base_name(printable(entry.spelling)[1:-1]) for entry in page.includes or ()}
    if differing := sorted(in_xml ^ in_page):
        warnings.append(
            f"{page.origin}: it and the XML disagree on whether it includes {differing[0]}, so they come from "
            "different runs. The XML is used."
        )


class ListingMatch(NamedTuple):
    """A file's includes with their lines, and the directives that match none of them."""

    includes: list[Include]
    unmatched: list[Directive]


def match_listing(
    includes: list[Include], directives: list[Directive], includer: str, catalogue: Catalogue
) -> ListingMatch:
    # Of two lines that name one header, the one outside any #if is the one that was followed.
    by_spelling: dict[str, Directive] = {}
    for directive in sorted(directives, key=lambda directive: directive.conditional):
        by_spelling.setdefault(printable(directive.spelling)[1:-1], directive)
    matched, used = [], set()
    for include in includes:
        name = include.spelling[1:-1] if include.spelling else _spelled(include, by_spelling, includer, catalogue)
        if name is not None and name in by_spelling:
            found = by_spelling[name]
            include = include._replace(spelling=include.spelling or printable(found.spelling), line=found.line)
            used.add(name)
        matched.append(include)
    return ListingMatch(matched, [directive for name, directive in by_spelling.items() if name not in used])


def _spelled(include: Include, by_spelling: dict[str, Directive], includer: str, catalogue: Catalogue) -> str | None:
    if is_external(include.included):
        return include.included[1:-1]
    return next((name for name in by_spelling if include.included in catalogue.paths.fitting(name, includer)), None)


def listing_include(directive: Directive, includer: str, catalogue: Catalogue) -> Include | None:
    """What a listing's line adds to a file that has no page. None if it does not name one file."""
    if directive.spelling[0] not in '"<':
        return None
    spelling = printable(directive.spelling)
    fitting = catalogue.paths.fitting(spelling[1:-1], includer)
    if len(fitting) > 1:
        return None
    target = fitting[0] if fitting else external_id(spelling[1:-1])
    return Include(includer, target, "stated", spelling, directive.line)
