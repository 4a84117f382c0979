"""Joins all that the inputs state, prove and suggest into the IncludeGraph, accounting for each line of a listing."""

from collections import defaultdict
from dataclasses import replace

from generator.doxygen.facts import Facts, Record
from generator.language.directives import Directive
from generator.language.uses import with_uses
from generator.model.graph import (
    Direction,
    File,
    Gap,
    Hides,
    Include,
    IncludeGraph,
    NotFollowed,
    Reason,
    external_id,
    printable,
)
from generator.model.paths import ends_with
from generator.problems import Notice, Warnings
from generator.recover.catalogue import Catalogue
from generator.recover.direct import Direct, certain_reach, coverage, direct_includes, include_lists
from generator.recover.identity import Identity, base_name, is_external
from generator.recover.placing import one_run, place_pictures
from generator.recover.proofs import Proofs, deduce
from generator.recover.puzzle import Puzzle

# Doxygen also reads these, and they have no preprocessor.
_OTHER_LANGUAGES = (
    *(".md", ".markdown", ".dox", ".doc", ".txt", ".rst", ".cmake", ".sh", ".yml", ".yaml", ".xml", ".json"),
    *(".py", ".pl", ".tcl", ".lua", ".java", ".js", ".cs", ".d", ".php", ".sql", ".vhd", ".vhdl"),
)

_NOTHING_TO_GO_ON = (
    "the pages have no #include lists and no pictures. Run Doxygen with SHOW_INCLUDE_FILES=YES and "
    "VERBATIM_HEADERS=YES, or with HAVE_DOT=YES or GENERATE_XML=YES."
)


class Listings:
    """Checks each file's includes against its source listing."""

    def __init__(self, records: list[Record], proofs: Proofs, catalogue: Catalogue) -> None:
        """Of two records of one file, the earlier counts."""
        self._proofs, self._catalogue = proofs, catalogue
        self._lines = {record.id: record.directives.includes for record in reversed(records) if record.directives}
        self._lost = {record.id for record in records if record.lost_listing}
        self._macros: dict[str, set[str]] = defaultdict(set)
        for record in records:
            if record.directives:
                for name, spellings in record.directives.header_macros.items():
                    self._macros[name].update(spellings)

    def apply(self, file_id: str, known: Direct) -> None:
        if self._catalogue.name(file_id).lower().endswith(_OTHER_LANGUAGES):
            return
        lines = self._lines.get(file_id)
        if lines is not None:
            _ListedFile(file_id, known, self._proofs, self._catalogue, self._macros).account_for(lines)
        else:
            known.gaps.append(Gap("lost listing" if file_id in self._lost else "no listing", "skipped"))


class _ListedFile:
    def __init__(
        self, file_id: str, known: Direct, proofs: Proofs, catalogue: Catalogue, macros: dict[str, set[str]]
    ) -> None:
        self.id, self.known, self.proofs, self.paths, self.macros = file_id, known, proofs, catalogue.paths, macros
        self.has_list = known.known_from in ("xml", "list")
        self.all_followed_known = self.has_list or not known.gaps
        self.ours_known = self.has_list or all(gap.hides != "any" for gap in known.gaps)

    def account_for(self, lines: list[Directive]) -> None:
        """Makes each line of the listing an include, an include that was not followed, or a gap."""
        known = self.known
        # Of two lines that name one header, the one outside any #if is the one that was followed.
        by_name: dict[str, list[Directive]] = defaultdict(list)
        for line in sorted(lines, key=lambda line: bool(line.condition)):
            if line.name:
                by_name[line.name].append(line)
        settled = self._match_includes(by_name)
        if not self.has_list:
            self._replace_gaps_of_pictures(by_name)
        self._macro_lines([line for line in lines if not line.name])
        for name, same in by_name.items():
            if name not in settled:
                self._unmatched(same)

        known.gaps.sort(key=lambda gap: gap.line or 0)
        if not self.ours_known and all(gap.hides != "any" for gap in known.gaps):
            known.known_from = "listing"
        if all(gap.hides == "skipped" for gap in known.gaps):
            known.unnamed = 0
        if not self.has_list and all(include.line for include in known.includes):
            known.includes.sort(key=lambda include: include.line or 0)

    def _match_includes(self, by_name: dict[str, list[Directive]]) -> set[str | None]:
        """Gives each known include its line, and drops a guess that has none. Returns the names that are settled."""
        known = self.known
        settled: set[str | None] = {spelling[1:-1] for spelling in known.doubted}
        kept = []
        for include in known.includes:
            name = self._name_of(include, by_name)
            settled.add(name)
            if name is not None and name in by_name:
                kept.append(_with_line(include, by_name[name]))
            elif include.evidence != "likely":
                kept.append(include)
        known.includes = kept
        return settled

    def _replace_gaps_of_pictures(self, by_name: dict[str, list[Directive]]) -> None:
        """The listing settles what pictures left open. A guess stays open only for a line under an #if."""
        known = self.known
        known.gaps, known.doubted, known.may_hide_anything = [], [], False
        for include in known.includes:
            if include.evidence == "likely":
                self._gap("undecided", "any", by_name[(include.spelling or "")[1:-1]][0])

    def _name_of(self, include: Include, by_name: dict[str, list[Directive]]) -> str | None:
        if include.spelling or is_external(include.included):
            return (include.spelling or include.included)[1:-1]
        named = [name for name in by_name if include.included in self.paths.named(name)]
        fitting = (name for name in named if include.included in self.paths.fitting(name, self.id))
        return named[0] if len(named) == 1 else next(fitting, None)

    def _macro_lines(self, lines: list[Directive]) -> None:
        """Accounts for the lines such as `#include MACRO`.

        With MACRO_EXPANSION, Doxygen reports these. They are then the includes that no other line explains.
        """
        includes = self.known.includes
        unexplained = [place for place, include in enumerate(includes) if not include.line] if self.has_list else []
        if len(unexplained) == len(lines):
            for place, line in zip(unexplained, lines, strict=True):
                includes[place] = includes[place]._replace(line=line.line, condition=line.condition or None)
                if len(self.macros.get(line.spelling, ())) > 1:
                    self._gap("unreported", "skipped", line)
            return
        for line in lines:
            self._gap("unreported", "any", line)
        if not lines:
            self.known.gaps.append(Gap("lost listing", "skipped"))

    def _unmatched(self, lines: list[Directive]) -> None:
        """Accounts for the lines that name a header which the file is not known to include."""
        known, line = self.known, lines[0]
        targets = self._meanings(line)
        if len(targets) != 1:
            self._gap("namesake", "skipped" if line.condition and self.ours_known else "any", line)
            return
        (target,) = targets
        if any(include.included == target for include in known.includes):
            return
        hides: Hides = "externals" if is_external(target) else "any"
        ruled_out = self.has_list or (hides == "any" and self.proofs.verdict((self.id, target)) is False)
        if not line.condition and ruled_out:
            self._gap("unreported", hides, line)
        elif not line.condition:
            known.includes.append(Include(self.id, target, "stated", line.spelling, line.line))
        else:
            known.not_followed.append(NotFollowed(self.id, target, line.spelling, line.line, _either(lines)))
            if not (ruled_out or self.all_followed_known or (hides == "any" and self.ours_known)):
                self._gap("undecided", hides, line)

    def _meanings(self, line: Directive) -> list[str]:
        """The files that a line may mean.

        Empty if it may or may not be a project file, whose path has lost its outer folders.
        """
        name = line.name or ""
        fitting = self.paths.fitting(name, self.id)
        if line.spelling.startswith("<") or "include_next" in line.text:
            fitting = [other for other in fitting if other != self.id]
        elif not fitting and any(ends_with(name, self.paths.path(other)) for other in self.paths.named(name)):
            return []
        return fitting or [external_id(name)]

    def _gap(self, reason: Reason, hides: Hides, line: Directive) -> None:
        self.known.gaps.append(Gap(reason, hides, line.line, line.spelling if reason == "namesake" else line.text))
        if hides != "skipped" and not self.known.may_hide_anything:
            self.known.doubted += [line.spelling] if line.name else sorted(self.macros.get(line.spelling, ()))


def _with_line(include: Include, lines: list[Directive]) -> Include:
    line = lines[0]
    evidence = "stated" if include.evidence == "likely" and not line.condition else include.evidence
    return Include(*include.ends, evidence, include.spelling or line.spelling, line.line, _either(lines) or None)


def _either(lines: list[Directive]) -> str:
    conditions = dict.fromkeys(line.condition for line in lines)
    return "" if "" in conditions else " || ".join(conditions)


def recover(facts: Facts, warnings: Warnings) -> IncludeGraph:
    """Joins the facts from Doxygen's output into the graph."""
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
        warnings.append(Notice("no includes told", "", _NOTHING_TO_GO_ON))
    includes = tuple(include for known in direct.values() for include in known.includes)
    not_followed = tuple(include for known in direct.values() for include in _not_followed(known))
    named = {include.included for include in includes} | {include.included for include in not_followed}
    for file_id in named:
        catalogue.note_include(file_id, "", None)
    files = [file for file_id, file in sorted(catalogue.files().items()) if file_id in direct or file_id in named]
    graph = IncludeGraph(
        files=_finished(files, direct, proofs, lists_every_file=facts.lists_every_file),
        includes=includes,
        not_followed=not_followed,
        project=printable(facts.project) if facts.project else None,
        lists_every_file=facts.lists_every_file,
        omits_undocumented=facts.omits_undocumented,
    )
    code = {record.id: record.code for record in facts.pages + facts.xml if record.code}
    counted = (file._replace(lines=code[file.id].lines) if file.id in code else file for file in graph.files)
    return with_uses(replace(graph, files=tuple(counted)), code)


def _not_followed(known: Direct) -> list[NotFollowed]:
    """A file's includes that were not followed: one for each header, though two spellings may name it."""
    followed = {include.included for include in known.includes}
    first = {include.included: include for include in reversed(known.not_followed) if include.included not in followed}
    return sorted(first.values(), key=lambda include: include.line)


def _finished(
    files: list[File], direct: dict[str, Direct], proofs: Proofs, *, lists_every_file: bool
) -> tuple[File, ...]:
    reaches = certain_reach(proofs)
    doubted = {base_name(spelling[1:-1]) for known in direct.values() for spelling in known.doubted}
    unreported = _unreported_names(direct)
    open_gaps = {gap.hides for known in direct.values() if known.may_hide_anything for gap in known.gaps}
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
    """The names of the headers whose includes Doxygen did not report. They are missing from its pictures of dependants
    too.
    """
    blind = (known for known in direct.values() if any(gap.reason == "unreported" for gap in known.gaps))
    return {base_name(spelling[1:-1]) for known in blind for spelling in known.doubted}
