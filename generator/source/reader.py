"""Reads a tree, with or without a compilation database, into an IncludeGraph."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from generator.language.directives import both
from generator.language.identifiers import Code
from generator.model.digraph import reachable_from
from generator.model.graph import (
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
from generator.model.paths import mangle, shared_folders
from generator.problems import Notice, Progress, UserError, Warnings, plural, some_of
from generator.settings import CodeSettings
from generator.source.answers import Answer, ask
from generator.source.compiled import idle_regions, libraries_of
from generator.source.compiler import Runner
from generator.source.database import Command, find_database, read_database
from generator.source.files import Files
from generator.source.resolve import Finding, Resolved, Resolver, Status
from generator.source.scan import scan_code
from generator.source.tree import Tree

_ABSOLUTE_NAME = re.compile(r"""(["<])(?:[A-Za-z]:)?[/\\](?:[^"<>\n]*[/\\])?([^"<>\n/\\]+[">])""")
# Past so many files that a name may mean, it counts as a gap.
_MOST_RIVALS = 20


class Checkout(NamedTuple):
    """A tree that has been read. `real` has the real path of each project file, by its id."""

    graph: IncludeGraph
    files: Files
    real: dict[str, str]
    answers: dict[Command, Answer]
    idle: dict[str, set[int]]

    def code(self, jobs: int | None) -> dict[str, Code]:
        """By id. This takes longer than all the rest, and only the questions about uses need it."""
        readable = {file_id: path for file_id, path in self.real.items() if path not in self.files.unreadable}
        found = self.files.read_each(list(readable.values()), scan_code, Code, jobs)
        return {file_id: found[path] for file_id, path in readable.items() if path in found}


def database_of(tree: Tree, settings: CodeSettings) -> Path | None:
    return find_database(settings.compile_commands, map(Path, dict.fromkeys([tree.top, tree.repository])))


def include_folders(settings: CodeSettings, top: str, warnings: Warnings) -> tuple[str, ...]:
    found = []
    for folder in settings.include_dirs:
        if place := next(filter(Path.is_dir, (folder, Path(top, folder))), None):
            found.append(os.path.realpath(place))
        else:
            warnings.append(Notice("no such folder", str(folder), f"the include folder {folder} does not exist"))
    return tuple(found)


def read_tree(tree: Tree, settings: CodeSettings, jobs: int | None, warnings: Warnings, progress: Progress) -> Checkout:
    about_settings: Warnings = [] if tree.newer else warnings
    folders = include_folders(settings, tree.top, about_settings)
    macros = tuple(f"-D{definition}" for definition in settings.defines)
    database = database_of(tree, settings)
    listed = read_database(database, folders, macros) if database else []
    build_folders = [os.path.dirname(os.path.realpath(database))] if database else []
    files = Files(tree, {*build_folders, *(command.directory for command in listed)}, jobs)
    resolver = Resolver(files, folders, macros)
    commands = resolver.concerns_the_tree([command for command in listed if files.is_compiled(command)])
    if database and not commands:
        about_settings.append(
            Notice(
                "database unused",
                "",
                f"{database} lists none of the files in {tree.top}. Make it again here, or name another with -p.",
            )
        )
    answers = ask(commands, files, Runner(jobs, progress)) if commands else {}
    resolved = resolver.resolve(answers)
    assembly = _Assembly(files, resolved, _project_files(files, resolved, answers))
    idle, graph = idle_regions(answers, files), assembly.graph()
    lines = {
        assembly.ids[path]: sum(one.code_lines for at, one in enumerate(files.scan(path).regions) if at not in regions)
        for path, regions in idle.items()
        if path in assembly.ids
    }
    graph = replace(
        graph,
        files=tuple(file._replace(code_lines=lines.get(file.id)) for file in graph.files),
        libraries=libraries_of(answers, files, assembly.ids, assembly.externals),
    )
    if all(path in files.unreadable for path in assembly.shown) and not tree.newer:
        warnings += _unreadable(files, assembly.shown)
        raise UserError(f"none of the code in {tree.top} can be read.")
    warnings += [*tree.listing.warnings, *_unreadable(files, assembly.shown), *_unanswered(files, answers)]
    warnings += [] if answers or tree.newer else assembly.advice()
    return Checkout(graph, files, {file_id: path for path, file_id in assembly.ids.items()}, answers, idle)


def _project_files(files: Files, resolved: Resolved, answers: Mapping[Command, Answer]) -> set[str]:
    """Real paths: the listed code, and what it leads to. A library's header counts only if it leads back."""
    below = {
        path: {files.real(finding.target) for finding in findings if finding.target}
        for path, findings in resolved.findings.items()
    }
    above = defaultdict(list)
    for path, heads in below.items():
        for head in heads:
            above[head].append(path)
    named = {folder for command in answers for folder in map(files.real, command.whole_search.folders(True))}
    told = {folder for answer in answers.values() for folder in answer.search.angled}
    built_in = tuple(os.path.join(folder, "") for folder in set(map(files.real, told)) - named)
    own = {
        real
        for path in resolved.found
        if files.is_own(path) and ((real := files.real(path)) in files.listed or not real.startswith(built_in))
    }
    kept = reachable_from(above, own)
    starts = {*map(files.real, files.code), *filter(files.is_generated, resolved.built)}
    starts |= resolved.compiled & files.listed.keys() | resolved.built & files.listed.keys()
    return reachable_from(defaultdict(set, {path: heads & kept for path, heads in below.items()}), starts)


class _Assembly:
    def __init__(self, files: Files, resolved: Resolved, project: set[str]) -> None:
        self._files, self._resolved = files, resolved
        self.shown = files.shown_paths([*project, *(path for path in resolved.found if files.real(path) in project)])
        self.ids = _ids(self.shown)
        # For each external header, the libraries' files to which its includes led.
        self.externals: dict[str, set[str]] = defaultdict(set)
        macros = (scan.directives.header_macros for path, scan in files.scans.items() if path in project)
        self._header_names = {spelling for some in macros for spellings in some.values() for spelling in spellings}
        self._ambiguous: list[tuple[str, str, list[str]]] = []

    def graph(self) -> IncludeGraph:
        files, includes, not_followed = [], [], []
        for path, file_id in sorted(self.ids.items(), key=lambda pair: pair[1]):
            findings = sorted(self._findings(path), key=_in_source_order)
            gaps = tuple(dict.fromkeys(self._gaps(path, findings)))
            files.append(self._file(path, gaps))
            crowded = {gap.line for gap in gaps if gap.reason == "namesake" and gap.hides == "any"}
            by_target: dict[str, list[Finding]] = defaultdict(list)
            for finding in findings:
                is_gap = not finding.spelling or (finding.rival and (not finding.target or _line(finding) in crowded))
                if not is_gap:
                    by_target[self._target(finding)].append(finding)
            for target, some in by_target.items():
                best = max(finding.status for finding in some)
                some = [finding for finding in some if finding.status == best]
                first = min(some, key=lambda finding: bool(self._condition(path, finding)))
                conditions = dict.fromkeys(self._condition(path, finding) for finding in some)
                condition = "" if "" in conditions else " || ".join(conditions)
                spelling, line = self._spelling(first), _line(first)
                if best is Status.POSSIBLE:
                    not_followed.append(
                        NotFollowed(file_id, target, spelling, line or 1, condition or "configured otherwise")
                    )
                else:
                    evidence: Evidence = "stated" if best is Status.TAKEN else "likely"
                    includes.append(Include(file_id, target, evidence, spelling, line, condition or None))
        files += [
            external_file(file_id)._replace(dependants_complete=True, known_from="compiler" if is_found else None)
            for file_id, is_found in self.externals.items()
        ]
        if any(gap.hides != "skipped" for file in files for gap in file.gaps if not file.external):
            hidden = {gap.hides for file in files for gap in file.gaps if not file.external}
            files = [file._replace(dependants_complete="any" not in hidden and not file.external) for file in files]
        return IncludeGraph(
            files=tuple(sorted(files, key=lambda file: file.id)),
            includes=tuple(includes),
            not_followed=tuple(not_followed),
            project=printable(os.path.basename(self._files.tree.repository)) or None,
            lists_every_file=True,
        )

    def _findings(self, path: str) -> Iterator[Finding]:
        """The compiler's answers do not place the includes of a library's header, so those are matched by spelling."""
        written = {line.spelling: line for line in reversed(self._files.scan(path).directives.includes)}
        for finding in self._resolved.findings.get(path, ()):
            is_unplaced = not finding.directive and not self._files.is_own(path)
            yield finding._replace(directive=written.get(finding.spelling)) if is_unplaced else finding

    def _file(self, path: str, gaps: tuple[Gap, ...]) -> File:
        scan, shown = self._files.scan(path), printable(self.shown[path])
        is_compiled = path in self._resolved.compiled
        return File(
            id=self.ids[path],
            name=posixpath.basename(shown),
            path=shown,
            brief=scan.brief if self._files.is_published(path) else None,
            known_from="compiler" if is_compiled else "source",
            dependants_complete=True,
            lines=None if path in self._files.unreadable else scan.length,
            gaps=gaps,
            built=path in self._resolved.built or (is_compiled and self._files.is_source(path)),
        )

    def _gaps(self, path: str, findings: Sequence[Finding]) -> Iterator[Gap]:
        if path in self._files.unreadable:
            yield Gap("unreadable", text=self._files.unreadable[path])
        by_line = defaultdict(list)
        for finding in findings:
            if finding.directive:
                by_line[finding.directive].append(finding)
        for line, some in by_line.items():
            rivals = sorted(
                {self.shown.get(self._files.real(one.target), "") for one in some if one.rival and one.target}
            )
            if unexpanded := [one.status for one in some if not one.spelling]:
                hides: Hides = "any" if Status.TAKEN in unexpanded else "skipped"
                yield Gap("unreported", hides, line.line, _without_folders(line.text))
            elif len(rivals) > _MOST_RIVALS:
                yield Gap("namesake", "any", line.line, _without_folders(line.spelling))
            elif any(one.rival and not one.target for one in some):
                yield Gap("namesake", "externals", line.line, _without_folders(line.spelling))
            if len(rivals) > 1 and not any(one.target and not one.rival for one in some):
                self._ambiguous.append((self.shown[path], line.spelling, rivals))

    def _target(self, finding: Finding) -> str:
        if finding.target and (file_id := self.ids.get(self._files.real(finding.target))):
            return file_id
        name = _without_folders(finding.spelling)[1:-1]
        if (line := finding.directive) and not line.name:
            # The header may be the value of a -D, which is nobody else's business.
            is_written = finding.spelling in self._header_names
            name = name if is_written else _without_folders(line.spelling)
        file_id = external_id(printable(name))
        self.externals[file_id].update([self._files.real(finding.target)] if finding.target else ())
        return file_id

    def _spelling(self, finding: Finding) -> str:
        if finding.directive:
            return _without_folders(finding.directive.spelling)
        return printable(f"-include {posixpath.basename(finding.spelling[1:-1].replace(os.sep, '/'))}")

    def _condition(self, path: str, finding: Finding) -> str:
        if not (line := finding.directive):
            return ""
        condition, guard = line.condition, self._files.scan(path).directives.guard
        if finding.rival and finding.target:
            shown = self.shown.get(self._files.real(finding.target), os.path.basename(finding.target))
            return _without_folders(both(condition, f'finds("{shown}")') or "")
        if finding.status is Status.POSSIBLE and not condition and guard and not guard.is_plain:
            return f"!defined({guard.macro})"
        return _without_folders(condition)

    def advice(self) -> Iterator[Notice]:
        if self._ambiguous:
            holders = [
                [rival.removesuffix(spelling[1:-1])[:-1] or "." for rival in rivals]
                for _, spelling, rivals in sorted(self._ambiguous)
            ]
            includer, spelling, _ = min(self._ambiguous)
            yield (
                Notice(
                    "ambiguous includes",
                    "",
                    f"{plural(len(self._ambiguous), 'include')} could mean any of several files: {includer} includes "
                    f"{spelling}, which is in {' and in '.join(holders[0][:3])}. Name the right folders "
                    f"({some_of({f'-I {folder}' for some in holders for folder in some}, 8)}), or give a "
                    "compile_commands.json with -p.",
                )
            )


def _line(finding: Finding) -> int | None:
    return finding.directive.line if finding.directive else None


def _in_source_order(finding: Finding) -> tuple[int, int, str, str]:
    return _line(finding) or 0, -finding.status, finding.target or "", finding.spelling


def _without_folders(text: str) -> str:
    """Generated code names headers by absolute paths, which no site may hold."""
    return printable(_ABSOLUTE_NAME.sub(r"\1…/\2", text))


def _ids(shown: Mapping[str, str]) -> dict[str, str]:
    """As Doxygen names pages: namesakes keep the folders below the one that they share."""
    namesakes = defaultdict(list)
    for path, name in shown.items():
        namesakes[posixpath.basename(name)].append(path)
    ids: dict[str, str] = {}
    for paths in namesakes.values():
        parts = [shown[path].split("/") for path in paths]
        shared = shared_folders(parts)
        ids |= {path: mangle("/".join(own[shared:]), False) for path, own in zip(paths, parts, strict=True)}
    return ids


def _unreadable(files: Files, shown: Mapping[str, str]) -> Iterator[Notice]:
    for name, cause in sorted((shown[path], cause) for path, cause in files.unreadable.items() if path in shown):
        yield Notice("not read", name, f"{name}: not read, because {cause}")


def _unanswered(files: Files, answers: Mapping[Command, Answer]) -> Iterator[Notice]:
    failed = [(command, answer.error) for command, answer in answers.items() if answer.error]
    if failed:
        source, error = os.path.relpath(failed[0][0].source, files.tree.repository), failed[0][1]
        error = error.replace(os.path.join(files.tree.place or files.tree.repository, ""), "")
        yield (
            Notice(
                "compiler unanswered",
                "",
                f"the compiler gave no answer for {len(failed):,} of {plural(len(answers), 'command')}, so their "
                f"code was read without it, with the database's flags. For {source}: {error}",
            )
        )
