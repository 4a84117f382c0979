"""Turns what was found for each include line into the files, includes and gaps of an IncludeGraph."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from enum import Enum
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from typing import NamedTuple

from generator.language.directives import Directive, both
from generator.model.bitset import to_hex
from generator.model.graph import (
    WITHHELD,
    Evidence,
    File,
    Gap,
    Hides,
    Include,
    IncludeGraph,
    NotFollowed,
    external_file,
    external_id,
    printable,
)
from generator.model.paths import is_system_name, mangle, shared_folders
from generator.problems import Unreadable, tracked
from generator.source.answer_cache import Answer
from generator.source.database import Build, Command
from generator.source.files import Files
from generator.source.groups import Compilation, Grouping
from generator.source.resolve import IMPORTS, Finding, Resolved, Status, TranslationUnit
from generator.source.scan import source_text

# Keeps the quotes and the file's name of "/home/me/build/config.h" or <C:\build\config.h>.
_ABSOLUTE_NAME = re.compile(r"""(["<])(?:[A-Za-z]:)?[/\\](?:[^"<>\n]*[/\\])?([^"<>\n/\\]+[">])""")
_OF_A_DEPENDENCY = re.compile(r"(^|/)(_?deps|libdeps|node_modules|subprojects|vcpkg_installed|third[_-]?party|vendor)/")
# In a template: a line that the build fills in, or a macro of the kind that libraries test.
_OPEN_ENDED = re.compile(
    r"""^[ \t]* (?: [@$] | \{[{%]
                 | \#[ \t]*(?:\w{0,20}define\w*+|undef)[ \t]+(?:[@$_] | NDEBUG | NOMINMAX | WIN32) )""",
    re.MULTILINE | re.VERBOSE,
)
# Past so many files that a name may mean, it counts as a gap.
_MOST_RIVALS = 20
_EVIDENCE: dict[Status, Evidence] = {Status.TAKEN: "stated", Status.LIKELY: "likely"}
_is_rival = attrgetter("rival")


class Audience(Enum):
    """Who sees the graph. A site leaves out the sources that git ignores, and that only a database names."""

    USER = "user"
    PUBLIC = "public"


class Ambiguity(NamedTuple):
    """An include that could mean any of several files."""

    includer: str
    spelling: str
    candidates: list[str]


class FileNames(NamedTuple):
    """What the project's files are called.

    `shown` has the path to show, and `ids` the id, for the real path of each project file.
    """

    shown: dict[str, str]
    ids: dict[str, str]


class Assembly:
    def __init__(self, files: Files, resolved: Resolved, names: FileNames, audience: Audience) -> None:
        self._files, self._resolved, self._audience = files, resolved, audience
        self.shown, self.ids = names
        # For each external header, the libraries' files to which its includes led.
        self.externals: dict[str, set[str]] = defaultdict(set)
        self.ambiguities: list[Ambiguity] = []
        self._includes: dict[tuple[str, str], Include] = {}
        self._not_followed: list[NotFollowed] = []
        self._imports: dict[str, set[str]] = defaultdict(set)
        self._ends = cache(self._ends_of)

    def graph(self, builds: Sequence[Build], answers: Mapping[Command, Answer]) -> IncludeGraph:
        return self._graph_of(self.ids, builds, answers)

    def part(self, paths: Iterable[str]) -> IncludeGraph:
        """Only these files and their includes, for code that is read with no database."""
        return self._graph_of(paths, (), {})

    def _graph_of(
        self, some: Iterable[str], builds: Sequence[Build], answers: Mapping[Command, Answer]
    ) -> IncludeGraph:
        paths = sorted(some, key=self.ids.__getitem__)
        gaps = [self._add_includes_of(path) for path in tracked(paths, "Joining the graph", self._files.progress)]
        hidden = {gap.hides for some in gaps for gap in some}
        files = [self._file(path, own, hidden) for path, own in zip(paths, gaps, strict=True)]
        for file_id, found in self.externals.items():
            file = external_file(file_id)._replace(dependants_complete=has_known_dependants(hidden, is_external=True))
            files.append(file._replace(known_from="compiler") if found else file)
        grouping = Grouping(self._compilations(builds, answers))
        return IncludeGraph(
            files=tuple(sorted(files, key=lambda file: file.id)),
            includes=tuple(self._with_takers(grouping) if self._resolved.units else self._includes.values()),
            not_followed=tuple(self._not_followed),
            project=printable(os.path.basename(self._files.tree.repository)) or None,
            lists_every_file=True,
            commands=grouping.commands(),
        )

    def _add_includes_of(self, path: str) -> tuple[Gap, ...]:
        """Adds a file's includes to the graph. Returns the file's gaps."""
        every = sorted(self._findings(path), key=_in_source_order)
        findings = self._fit_to_publish(path, every)
        gaps = tuple(dict.fromkeys(self._gaps(path, findings)))
        if len(findings) < len(every):
            gaps += (Gap("withheld", "externals"),)
        crowded = {gap.line for gap in gaps if gap.reason == "namesake" and gap.hides != "externals"}
        by_target: dict[str, list[Finding]] = defaultdict(list)
        for finding in findings:
            is_gap = not finding.spelling or (finding.rival and (not finding.target or _line(finding) in crowded))
            if not is_gap:
                by_target[self._target_id(path, finding)].append(finding)
        for target, some in by_target.items():
            if target[0] == "<":
                self.externals[target].update(self._files.real(one.target) for one in some if one.target)
            self._add_include(path, target, some)
        return gaps

    def _findings(self, path: str) -> Iterable[Finding]:
        """A file's findings, without the rivals that say nothing new."""
        findings: Collection[Finding] = self._resolved.findings.get(path, ())
        # The compiler's answers do not place the includes of a library's header, so those are matched by spelling.
        if not self._files.is_own(path):
            written = {line.spelling: line for line in reversed(self._files.outline(path).directives.includes)}
            findings = [one._replace(directive=one.directive or written.get(one.spelling)) for one in findings]
        return self._without_redundant_rivals(findings) if any(map(_is_rival, findings)) else findings

    def _without_redundant_rivals(self, findings: Collection[Finding]) -> Iterator[Finding]:
        real = self._files.real
        meant = {(one.directive, one.target and real(one.target)) for one in findings if not one.rival}
        lines_with_a_meaning = {line for line, _ in meant}
        for finding in findings:
            if finding.rival and finding.target:
                is_a_repeat = (finding.directive, real(finding.target)) in meant
                is_a_librarys = real(finding.target) not in self.ids and finding.directive in lines_with_a_meaning
                if is_a_repeat or is_a_librarys:
                    continue
            yield finding

    def _fit_to_publish(self, path: str, findings: list[Finding]) -> list[Finding]:
        """The findings that a site may show.

        In a file that git ignores, a name that leads to no file is mere text, unless it is known anyway.
        """
        if self._audience is Audience.USER or not self._files.is_ignored(path):
            return findings
        leading = {finding.directive for finding in findings if finding.target}

        def is_known(finding: Finding) -> bool:
            name = finding.spelling[1:-1]
            is_standard = is_system_name(name) or name.replace("_", "").isalpha()
            return finding.directive in leading or not name or is_standard or name in self._public_names

        return list(filter(is_known, findings))

    @cached_property
    def _written_names(self) -> set[str]:
        """The headers that a macro is defined as, in a file that may be shown."""
        shown = (path for path in self.shown if not self._files.is_ignored(path))
        tables = (self._files.outline(path).directives.header_macros for path in shown)
        return {spelling for table in tables for spellings in table.values() for spelling in spellings}

    @cached_property
    def _public_names(self) -> set[str | None]:
        shown = (path for path in self.shown if not self._files.is_ignored(path))
        return {line.name for path in shown for line in self._files.outline(path).directives.includes}

    def _add_include(self, path: str, target: str, findings: Sequence[Finding]) -> None:
        """Adds one include for all the lines of a file that lead to the same target."""
        if len(findings) == 1:
            first, condition = findings[0], self._condition(path, findings[0])
        else:
            findings, condition = self._surest(path, findings)
            first = min(findings, key=lambda finding: bool(self._condition(path, finding)))
        includer, spelling, line = self.ids[path], self._spelling(path, first), _line(first)
        if first.status is Status.POSSIBLE:
            condition = condition or "configured otherwise"
            self._not_followed.append(NotFollowed(includer, target, spelling, line or 1, condition))
            return
        evidence = _EVIDENCE[first.status]
        self._includes[includer, target] = Include(includer, target, evidence, spelling, line, condition or None)
        for finding in findings:
            if finding.directive and finding.directive.keyword in IMPORTS:
                self._imports[includer].add(target)

    def _surest(self, path: str, findings: Sequence[Finding]) -> tuple[list[Finding], str]:
        """The findings with the best status, and the condition under which any line is taken."""
        best = max(finding.status for finding in findings)
        surest = [finding for finding in findings if finding.status == best]
        best_lines = {finding.directive for finding in surest}
        # Another build may take one of the lines that these builds skip.
        skipped = [self._condition(path, finding) for finding in findings if finding.directive not in best_lines]
        conditions = dict.fromkeys(self._condition(path, finding) for finding in surest)
        conditions |= dict.fromkeys(filter(None, skipped))
        return surest, "" if "" in conditions else " || ".join(conditions)

    def _file(self, path: str, gaps: tuple[Gap, ...], hidden_anywhere: Set[Hides]) -> File:
        outline, shown = self._files.outline(path), printable(self.shown[path])
        name = shown.rpartition("/")[2]
        is_generated = name in self._files.templates or self._is_ignored_output(path, shown)
        is_compiled = path in self._resolved.compiled
        return File(
            id=self.ids[path],
            name=name,
            path=shown,
            brief=outline.brief if self._files.is_published(path) else None,
            known_from="compiler" if is_compiled else "source",
            lines=None if path in self._files.unreadable else outline.length,
            gaps=gaps,
            dependants_complete=has_known_dependants(hidden_anywhere, is_external=False),
            built=path in self._resolved.built or (is_compiled and self._files.is_source(path)),
            ignored=self._files.is_ignored(path),
            generated=is_generated,
            configures_libraries=is_generated and self._may_configure_libraries(name),
        )

    def _is_ignored_output(self, path: str, shown: str) -> bool:
        """Whether git ignores the file because the build writes it, so that another build may write it otherwise."""
        if not self._files.is_ignored(path):
            return False
        return not _OF_A_DEPENDENCY.search(shown) or "conf" in posixpath.basename(shown).lower()

    def _may_configure_libraries(self, name: str) -> bool:
        """Whether a generated header may set a macro such as _GNU_SOURCE. Only a template can rule that out."""
        try:
            texts = [source_text(self._files.data(template)) for template in self._files.templates.get(name, ())]
        except Unreadable:
            return True
        return not texts or any(map(_OPEN_ENDED.search, texts))

    def _gaps(self, path: str, findings: Sequence[Finding]) -> Iterator[Gap]:
        if path in self._files.unreadable:
            yield Gap("unreadable", text=self._files.unreadable[path])
        in_doubt = {finding.directive for finding in findings if finding.rival or not finding.spelling}
        by_line = defaultdict(list)
        for finding in findings:
            if finding.directive and finding.directive in in_doubt:
                by_line[finding.directive].append(finding)
        for line, some in by_line.items():
            yield from self._gaps_of_line(path, line, some)
        for line in self._resolved.ungenerated.get(path, ()):
            yield Gap("generated", "skipped", line.line, _without_folders(line.spelling))

    def _gaps_of_line(self, path: str, line: Directive, findings: Sequence[Finding]) -> Iterator[Gap]:
        targets = (self._files.real(finding.target) for finding in findings if finding.rival and finding.target)
        rivals = sorted({self.shown.get(target, "") for target in targets})
        unexpanded = [finding.status for finding in findings if not finding.spelling]
        if unexpanded:
            hides: Hides = "any" if Status.TAKEN in unexpanded else "skipped"
            text = f"#include {WITHHELD}" if self._files.is_ignored(path) else _without_folders(line.text)
            yield Gap("unreported", hides, line.line, text)
        elif len(rivals) > _MOST_RIVALS:
            hides = "skipped" if (path, line.line) in self._resolved.settled else "any"
            yield Gap("namesake", hides, line.line, self._written(path, line))
        elif any(finding.rival and not finding.target for finding in findings):
            yield Gap("namesake", "externals", line.line, self._written(path, line))
        if len(rivals) > 1 and not any(finding.target and not finding.rival for finding in findings):
            self.ambiguities.append(Ambiguity(self.shown[path], line.spelling, rivals))

    def _target_id(self, path: str, finding: Finding) -> str:
        if finding.target and (file_id := self.ids.get(self._files.real(finding.target))):
            return file_id
        line = finding.directive
        # The header may be the value of a -D, which is nobody else's business.
        if line and not line.name and finding.spelling not in self._written_names:
            return external_id(self._written(path, line))
        return external_id(_without_folders(finding.spelling)[1:-1])

    def _written(self, path: str, line: Directive) -> str:
        """What follows `#include`. Of a file that git ignores, only a header's name may be shown."""
        if not line.name and self._files.is_ignored(path):
            return WITHHELD
        return _without_folders(line.spelling)

    def _spelling(self, path: str, finding: Finding) -> str:
        if finding.directive:
            return self._written(path, finding.directive)
        return printable(f"-include {posixpath.basename(finding.spelling[1:-1].replace(os.sep, '/'))}")

    def _condition(self, path: str, finding: Finding) -> str:
        line = finding.directive
        if not line or (finding.status and not line.condition):
            return ""
        condition, guard = line.condition, self._files.outline(path).directives.guard
        is_rival = finding.rival and finding.target
        if finding.status is Status.POSSIBLE and not (condition or is_rival) and guard and not guard.is_plain:
            condition = f"!defined({guard.macro})"
        if condition and self._files.is_ignored(path):
            condition = WITHHELD
        if finding.rival and finding.target:
            shown = self.shown.get(self._files.real(finding.target), os.path.basename(finding.target))
            condition = both(condition, f'finds("{shown}")') or ""
        return _without_folders(condition)

    def _compilations(self, builds: Sequence[Build], answers: Mapping[Command, Answer]) -> Iterator[Compilation]:
        for build in builds:
            for command in build.commands:
                if unit := self._resolved.units.get(command):
                    source = self.ids.get(self._files.real(command.source))
                    yield Compilation(build.name, not answers[command].error, source, self._includes_of(unit))

    def _includes_of(self, unit: TranslationUnit) -> dict[str, frozenset[str]]:
        includes: dict[str, set[str]] = {self.ids[path]: set() for path in unit.opened if path in self.ids}
        for ends in map(self._ends, unit.includes):
            if ends:
                includes[ends[0]].add(ends[1])
        if self._imports:
            self._add_imports(includes)
        return {file_id: frozenset(included) for file_id, included in includes.items()}

    def _ends_of(self, place: int) -> tuple[str, str] | None:
        """The graph's include for something that a command takes. A guess is no witness of a proved include."""
        path, finding = self._resolved.taken[place]
        if path not in self.ids:
            return None
        include = self._includes.get((self.ids[path], self._target_id(path, finding)))
        if not include or (finding.status is Status.LIKELY and include.evidence != "likely"):
            return None
        return include.ends

    def _add_imports(self, includes: dict[str, set[str]]) -> None:
        """Adds the imports of each file that a command opens, and all that their modules are made from."""
        waiting: list[str] = []
        for file_id in includes.keys() & self._imports.keys():
            includes[file_id] |= self._imports[file_id]
            waiting += self._imports[file_id]
        for file_id in waiting:
            if file_id not in includes and file_id not in self.externals:
                includes[file_id] = self._followed_by_includer[file_id]
                waiting += includes[file_id]

    @cached_property
    def _followed_by_includer(self) -> dict[str, set[str]]:
        followed = defaultdict(set)
        for includer, included in self._includes:
            followed[includer].add(included)
        return followed

    def _with_takers(self, grouping: Grouping) -> Iterable[Include]:
        opened_by_a_command = set().union(*(unit.opened for unit in self._resolved.units.values()))
        certain = {
            self.ids[path]: {self._target_id(path, finding) for finding in self._resolved.certain.get(path, ())}
            for path in opened_by_a_command & self.ids.keys()
        }
        for (includer, included), include in self._includes.items():
            yield include._replace(
                skipped_by=to_hex(grouping.skipping(includer, included)),
                needs_command=includer in certain and included not in certain[includer],
            )


def has_known_dependants(hidden: Set[Hides], *, is_external: bool) -> bool:
    """Whether all the includers of a file are known. `hidden` has what the gaps of all the project's files may hide."""
    return "any" not in hidden and not (is_external and "externals" in hidden)


def _line(finding: Finding) -> int | None:
    return finding.directive.line if finding.directive else None


def _in_source_order(finding: Finding) -> tuple[int, int, str, str]:
    directive, spelling, target, status, _ = finding
    return directive.line if directive else 0, -status, target or "", spelling


@lru_cache(maxsize=100_000)
def _without_folders(text: str) -> str:
    """The text without absolute paths. Generated code names headers so, and no site may hold them."""
    return printable(_ABSOLUTE_NAME.sub(r"\1…/\2", text))


def with_ids(shown: dict[str, str]) -> FileNames:
    """Gives each file an id, made from its name. Namesakes keep the folders below the one that they share."""
    namesakes = defaultdict(list)
    for path, name in shown.items():
        namesakes[name.rpartition("/")[2]].append(path)
    ids: dict[str, str] = {}
    for paths in namesakes.values():
        parts = [shown[path].split("/") for path in paths]
        shared = shared_folders(parts) if len(parts) > 1 else -1
        for path, own in zip(paths, parts, strict=True):
            ids[path] = mangle("/".join(own[shared:]), fold_case=False)
    return FileNames(shown, ids)
