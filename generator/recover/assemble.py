"""Joins all that the inputs state, prove and suggest into the IncludeGraph."""

from collections import defaultdict
from dataclasses import dataclass, replace

from generator.graph.model import Direction, Evidence, File, Gap, Include, IncludeGraph, printable
from generator.problems import Warnings
from generator.read.facts import Directive, Facts
from generator.recover.catalogue import Catalogue
from generator.recover.code import with_code
from generator.recover.completeness import Coverage, certain_reach, coverage
from generator.recover.deduce import deduce
from generator.recover.identity import Identity, base_name, is_external
from generator.recover.likely import likely_includes
from generator.recover.lists import IncludeList, include_lists, listing_include, match_listing, with_undecided_settled
from generator.recover.proofs import Proofs
from generator.recover.puzzle import Puzzle
from generator.recover.roots import place_pictures
from generator.recover.runs import one_run


@dataclass
class _Direct:
    """One file's direct includes. `unresolved` holds listing lines that may be further ones."""

    includes: list[Include]
    coverage: Coverage
    unresolved: list[Directive] | None = None


def recover(facts: Facts, warnings: Warnings) -> IncludeGraph:
    facts = replace(facts, pictures=place_pictures(facts, warnings))
    identity = Identity(facts)
    puzzles = [Puzzle(picture, identity) for picture in one_run(facts, identity, warnings)]
    catalogue = Catalogue(facts, puzzles)
    lists = include_lists(facts, puzzles, identity, catalogue, warnings)
    listed = {file_id: found.includes.keys() for file_id, found in lists.items() if not found.undecided}
    proofs = deduce(puzzles, listed, warnings)
    if not lists and not puzzles and any(record.page and record.directives for record in facts.pages):
        warnings.append("the pages have no #include lists and no pictures. Run Doxygen with SHOW_INCLUDE_FILES=YES.")
    direct = _direct_includes(facts, lists, proofs, catalogue)
    includes = [include for file_id in sorted(direct) for include in direct[file_id].includes]
    for include in includes:
        catalogue.note_include(include.included, "", None)
    files = _finished_files(catalogue.files(), direct, proofs, facts.lists_every_file)
    used = {include.included for include in includes}
    graph = IncludeGraph(
        files=tuple(files[file_id] for file_id in sorted(files) if file_id in direct or file_id in used),
        includes=tuple(includes),
        project=printable(facts.project) if facts.project else None,
        lists_every_file=facts.lists_every_file,
    )
    return with_code(graph, facts)


def _direct_includes(
    facts: Facts, lists: dict[str, IncludeList], proofs: Proofs, catalogue: Catalogue
) -> dict[str, _Direct]:
    drawn = _from_pictures(proofs)
    listings = {record.id: record.directives for record in facts.xml + facts.pages if record.directives is not None}
    direct = {}
    for file_id in catalogue.project_ids():
        found = lists.get(file_id)
        if found and not found.undecided:
            known = _Direct(list(found.includes.values()), Coverage(True, found.known_from, 0, True))
        else:
            known = _Direct(drawn.get(file_id, []), coverage(file_id, Direction.INCLUDES, proofs))
            if found:
                includes, complete = with_undecided_settled(found, known.includes, known.coverage.complete)
                known = _Direct(includes, Coverage(complete, found.known_from, 0, complete))
        if file_id in listings:
            _apply_listing(known, file_id, listings[file_id], proofs, catalogue)
        direct[file_id] = known
    return direct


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
            drawn[includer] = _in_box_order(includes, own)
    return drawn


def _in_box_order(includes: list[Include], own: Puzzle) -> list[Include]:
    order = {file_id: position for position, file_id in enumerate(own.ids)}
    return sorted(includes, key=lambda include: order.get(include.included, len(order)))


def _apply_listing(
    known: _Direct, file_id: str, directives: list[Directive], proofs: Proofs, catalogue: Catalogue
) -> None:
    """A listing gives line numbers. It adds includes only to a file with no page, and none from inside an #if."""
    known.includes, unmatched = match_listing(known.includes, directives, file_id, catalogue)
    if not (known.coverage.complete and known.coverage.externals_complete):
        by_target = {include.included: include for include in known.includes}
        known.unresolved = []
        for directive in unmatched:
            include = listing_include(directive, file_id, catalogue)
            if include and proofs.verdict(include[:2]) is False and not is_external(include.included):
                continue
            if include and not directive.conditional and not catalogue.has_page(file_id):
                by_target.setdefault(include.included, include)
            elif not include or include.included not in by_target:
                known.unresolved.append(directive)
        sure = {directive.line for directive in directives if not directive.conditional}
        known.includes = [
            include._replace(evidence="stated") if include.evidence == "likely" and include.line in sure else include
            for include in by_target.values()
            if include.evidence != "likely" or include.line
        ]
        known.coverage = _listing_coverage(known, catalogue)
    if all(include.line for include in known.includes) and file_id not in proofs.listed:
        known.includes.sort(key=lambda include: include.line or 0)


def _listing_coverage(known: _Direct, catalogue: Catalogue) -> Coverage:
    unresolved = known.unresolved or []
    may_be_ours = any(line.spelling[0] not in '"<' or catalogue.paths.named(line.spelling[1:-1]) for line in unresolved)
    if may_be_ours or any(include.evidence == "likely" for include in known.includes):
        return known.coverage
    known_from = known.coverage.known_from if known.coverage.complete else "listing"
    return Coverage(True, known_from, known.coverage.unnamed if unresolved else 0, not unresolved)


def _finished_files(
    files: dict[str, File], direct: dict[str, _Direct], proofs: Proofs, lists_every_file: bool
) -> dict[str, File]:
    reaches = certain_reach(proofs)
    in_doubt = {external: _names_in_doubt(direct, external) if lists_every_file else None for external in (False, True)}
    finished = {}
    for file_id, file in files.items():
        doubted = in_doubt[file.external]
        all_dependants = doubted is not None and base_name(file.name) not in doubted
        if not file.external:
            own = direct[file_id].coverage
            file = file._replace(
                known_from=own.known_from,
                gaps=()
                if own.externals_complete
                else (Gap("unnamed", "externals") if own.complete else Gap("pictures"),),
                unnamed=own.unnamed,
                also_reaches=tuple(sorted(other for other in reaches.get(file_id, ()) if other in direct)),
            )
            all_dependants = all_dependants or coverage(file_id, Direction.INCLUDED_BY, proofs).complete
        finished[file_id] = file._replace(dependants_complete=all_dependants)
    return finished


def _names_in_doubt(direct: dict[str, _Direct], external: bool) -> set[str] | None:
    """The names that incompletely known files may also include. None if they may include anything."""
    names = set()
    for known in direct.values():
        if known.coverage.externals_complete if external else known.coverage.complete:
            continue
        if known.unresolved is None or any(line.spelling[0] not in '"<' for line in known.unresolved):
            return None
        names |= {base_name(line.spelling[1:-1]) for line in known.unresolved}
        names |= {
            base_name((include.spelling or "")[1:-1]) for include in known.includes if include.evidence == "likely"
        }
    return names
