"""Accounts for every include line of a listing: it was followed, it was not, or it is a gap."""

from collections import defaultdict

from generator.graph.model import Gap, Hides, Include, NotFollowed, Reason, external_id
from generator.graph.naming import ends_with
from generator.read.facts import Directive, Record
from generator.recover.catalogue import Catalogue
from generator.recover.direct import Direct
from generator.recover.identity import is_external
from generator.recover.proofs import Proofs

# Doxygen also reads these, and they have no preprocessor.
_OTHER_LANGUAGES = (
    *(".md", ".markdown", ".dox", ".doc", ".txt", ".rst", ".cmake", ".sh", ".yml", ".yaml", ".xml", ".json"),
    *(".py", ".pl", ".tcl", ".lua", ".java", ".js", ".cs", ".d", ".php", ".sql", ".vhd", ".vhdl"),
)


class Listings:
    def __init__(self, records: list[Record], proofs: Proofs, catalogue: Catalogue) -> None:
        """Of two records of one file, the earlier counts."""
        self._proofs, self._catalogue = proofs, catalogue
        self._lines = {record.id: record.directives.includes for record in reversed(records) if record.directives}
        self._lost = {record.id for record in records if record.lost_listing}
        self._macros: dict[str, set[str]] = defaultdict(set)
        for record in records:
            for name, spellings in record.directives.header_macros.items() if record.directives else ():
                self._macros[name].update(spellings)

    def apply(self, file_id: str, known: Direct) -> None:
        if self._catalogue.name(file_id).lower().endswith(_OTHER_LANGUAGES):
            return
        lines = self._lines.get(file_id)
        if lines is not None:
            _File(file_id, known, self._proofs, self._catalogue, self._macros).account_for(lines)
        else:
            known.gaps.append(Gap("lost listing" if file_id in self._lost else "no listing", "skipped"))


class _File:
    def __init__(
        self, file_id: str, known: Direct, proofs: Proofs, catalogue: Catalogue, macros: dict[str, set[str]]
    ) -> None:
        self.id, self.known, self.proofs, self.paths, self.macros = file_id, known, proofs, catalogue.paths, macros
        self.has_list = known.known_from in ("xml", "list")
        self.all_followed_known = self.has_list or not known.gaps
        self.ours_known = self.has_list or all(gap.hides != "any" for gap in known.gaps)

    def account_for(self, lines: list[Directive]) -> None:
        known = self.known
        # Of two lines that name one header, the one outside any #if is the one that was followed.
        by_name: dict[str, list[Directive]] = defaultdict(list)
        for line in sorted(lines, key=lambda line: bool(line.condition)):
            if line.name:
                by_name[line.name].append(line)
        names = [self._name_of(include, by_name) for include in known.includes]
        known.includes = [
            _with_line(include, by_name[name]) if name in by_name else include
            for include, name in zip(known.includes, names, strict=True)
            if name in by_name or include.evidence != "likely"
        ]
        settled = {*names, *(spelling[1:-1] for spelling in known.doubted or ())}
        if not self.has_list:
            # The listing replaces what pictures left open. A guess stays open only for a line under an #if.
            known.gaps, known.doubted = [], []
            for include in known.includes:
                if include.evidence == "likely":
                    self._gap("undecided", "any", by_name[(include.spelling or "")[1:-1]][0])
        self._macro_lines([line for line in lines if not line.name])
        for name, same in by_name.items():
            if name not in settled:
                self._unmatched(same)
        known.gaps.sort(key=lambda gap: gap.line or 0)
        if not self.ours_known and all(gap.hides != "any" for gap in known.gaps):
            known.known_from = "listing"
        if not any(gap.hides != "skipped" for gap in known.gaps):
            known.unnamed = 0
        if not self.has_list and all(include.line for include in known.includes):
            known.includes.sort(key=lambda include: include.line or 0)

    def _name_of(self, include: Include, by_name: dict[str, list[Directive]]) -> str | None:
        if include.spelling or is_external(include.included):
            return (include.spelling or include.included)[1:-1]
        named = [name for name in by_name if include.included in self.paths.named(name)]
        fitting = (name for name in named if include.included in self.paths.fitting(name, self.id))
        return named[0] if len(named) == 1 else next(fitting, None)

    def _macro_lines(self, lines: list[Directive]) -> None:
        """With MACRO_EXPANSION, Doxygen reports these. They are then the includes that no other line explains."""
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
        """The lines that name a header which the file is not known to include."""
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
        """Empty if it may or may not be a project file, whose path has lost its outer folders."""
        name = line.name or ""
        fitting = self.paths.fitting(name, self.id)
        if line.spelling.startswith("<") or "include_next" in line.text:
            fitting = [other for other in fitting if other != self.id]
        elif not fitting and any(ends_with(name, self.paths.path(other)) for other in self.paths.named(name)):
            return []
        return fitting or [external_id(name)]

    def _gap(self, reason: Reason, hides: Hides, line: Directive) -> None:
        self.known.gaps.append(Gap(reason, hides, line.line, line.spelling if reason == "namesake" else line.text))
        if hides != "skipped" and self.known.doubted is not None:
            self.known.doubted += [line.spelling] if line.name else sorted(self.macros.get(line.spelling, ()))


def _with_line(include: Include, lines: list[Directive]) -> Include:
    line = lines[0]
    evidence = "stated" if include.evidence == "likely" and not line.condition else include.evidence
    return Include(*include.ends, evidence, include.spelling or line.spelling, line.line, _either(lines) or None)


def _either(lines: list[Directive]) -> str:
    conditions = dict.fromkeys(line.condition for line in lines)
    return "" if "" in conditions else " || ".join(conditions)
