"""Joins all that the inputs state, prove and suggest into the IncludeGraph."""

from dataclasses import replace

from generator.graph.model import Direction, File, IncludeGraph, NotFollowed, printable
from generator.problems import Warnings
from generator.read.facts import Facts
from generator.recover.catalogue import Catalogue
from generator.recover.code import with_code
from generator.recover.completeness import certain_reach, coverage
from generator.recover.deduce import deduce
from generator.recover.direct import Direct, direct_includes
from generator.recover.identity import Identity, base_name
from generator.recover.listings import Listings
from generator.recover.lists import include_lists
from generator.recover.proofs import Proofs
from generator.recover.puzzle import Puzzle
from generator.recover.roots import place_pictures
from generator.recover.runs import one_run

_NOTHING_TO_GO_ON = (
    "the pages have no #include lists and no pictures. Run Doxygen with SHOW_INCLUDE_FILES=YES and "
    "VERBATIM_HEADERS=YES, or with HAVE_DOT=YES or GENERATE_XML=YES."
)


def recover(facts: Facts, warnings: Warnings) -> IncludeGraph:
    facts = replace(facts, pictures=place_pictures(facts, warnings))
    identity = Identity(facts)
    puzzles = [Puzzle(picture, identity) for picture in one_run(facts, identity, warnings)]
    catalogue = Catalogue(facts, puzzles)
    lists = include_lists(facts, puzzles, identity, catalogue, warnings)
    listed = {file_id: found.includes.keys() for file_id, found in lists.items() if not found.undecided}
    proofs = deduce(puzzles, listed, warnings)
    records = facts.xml + facts.pages
    lost_lists = {record.id: record.lost_list for record in records if record.lost_list}
    direct = direct_includes(sorted(catalogue.project_ids()), lists, proofs, lost_lists)
    listings = Listings(records, proofs, catalogue)
    for file_id, known in direct.items():
        listings.apply(file_id, known)
    unlisted = any(record.origin and record.id not in lists for record in facts.pages)
    if unlisted and not puzzles and not facts.xml and not any(found.includes for found in lists.values()):
        warnings.append(_NOTHING_TO_GO_ON)
    includes = tuple(include for known in direct.values() for include in known.includes)
    not_followed = tuple(include for known in direct.values() for include in _not_followed(known))
    named = {include.included for include in includes} | {include.included for include in not_followed}
    for file_id in named:
        catalogue.note_include(file_id, "", None)
    files = [file for file_id, file in sorted(catalogue.files().items()) if file_id in direct or file_id in named]
    graph = IncludeGraph(
        files=_finished(files, direct, proofs, facts.lists_every_file),
        includes=includes,
        not_followed=not_followed,
        project=printable(facts.project) if facts.project else None,
        lists_every_file=facts.lists_every_file,
        omits_undocumented=facts.omits_undocumented,
    )
    return with_code(graph, facts)


def _not_followed(known: Direct) -> list[NotFollowed]:
    """One for each header, though two spellings may name it."""
    followed = {include.included for include in known.includes}
    first = {include.included: include for include in reversed(known.not_followed) if include.included not in followed}
    return sorted(first.values(), key=lambda include: include.line)


def _finished(files: list[File], direct: dict[str, Direct], proofs: Proofs, lists_every_file: bool) -> tuple[File, ...]:
    reaches = certain_reach(proofs)
    doubted = {base_name(spelling[1:-1]) for known in direct.values() for spelling in known.doubted or ()}
    unreported = _unreported_names(direct)
    open_gaps = {gap.hides for known in direct.values() if known.doubted is None for gap in known.gaps}
    finished = []
    for file in files:
        could_hide = {"any", "externals"} if file.external else {"any"}
        name = base_name(file.name)
        all_dependants = lists_every_file and could_hide.isdisjoint(open_gaps) and name not in doubted
        if file.external:
            finished.append(file._replace(dependants_complete=all_dependants))
            continue
        known = direct[file.id]
        if not all_dependants and name not in unreported:
            all_dependants = coverage(file.id, Direction.INCLUDED_BY, proofs).complete
        finished.append(
            file._replace(
                gaps=tuple(known.gaps),
                known_from=known.known_from,
                unnamed=known.unnamed,
                also_reaches=tuple(sorted(other for other in reaches.get(file.id, ()) if other in direct)),
                dependants_complete=all_dependants,
            )
        )
    return tuple(finished)


def _unreported_names(direct: dict[str, Direct]) -> set[str]:
    """What Doxygen did not report is missing from its pictures of dependants too."""
    blind = (known for known in direct.values() if any(gap.reason == "unreported" for gap in known.gaps))
    return {base_name(spelling[1:-1]) for known in blind for spelling in known.doubted or ()}
