"""Reads a tree, with or without compilation databases, into an IncludeGraph."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from generator.language.identifiers import Code
from generator.model.digraph import reachable_from
from generator.model.graph import IncludeGraph
from generator.problems import Notice, Progress, UserError, Warnings
from generator.settings import CodeSettings
from generator.source import notices
from generator.source.answer_cache import Answer
from generator.source.answers import ask
from generator.source.assembly import Assembly, Audience, with_ids
from generator.source.compiled import inactive_regions, libraries_of, with_code_lines
from generator.source.compiler import Runner
from generator.source.database import Build, Command, find_databases, read_builds
from generator.source.drivers import Drivers
from generator.source.files import Files
from generator.source.last_reading import AssembledGraph, LastReading
from generator.source.resolve import Resolved, Resolver
from generator.source.scan import declared_names, scan_code
from generator.source.tree import Tree


class Checkout(NamedTuple):
    """A tree that has been read. By id, `real` has each project file's real path, and `externals` those of a header."""

    graph: IncludeGraph
    files: Files
    real: dict[str, str]
    builds: list[Build]
    answers: dict[Command, Answer]
    drivers: Drivers
    inactive: dict[str, set[int]]
    externals: Mapping[str, set[str]]

    def code(self) -> dict[str, Code]:
        """Each file's names, by its id. This takes longer than all the rest, and only questions about uses need it."""
        readable = {file_id: path for file_id, path in self.real.items() if path not in self.files.unreadable}
        found = self.files.read_each(readable.values(), scan_code, Code, "Reading names")
        return {file_id: found[path] for file_id, path in readable.items() if path in found}

    def external_names(self) -> dict[str, set[bytes]]:
        """By id, what each external header that the compiler found declares in its own text."""
        paths = sorted(set().union(*self.externals.values()))
        found = self.files.read_each(paths, declared_names, bytes, "Reading libraries")
        return {
            file_id: {name for path in some for name in found.get(path, b"").split()}
            for file_id, some in self.externals.items()
        }


class _Found(NamedTuple):
    """A reading, and what the compiler told beside it. The fields are those of `Checkout`."""

    reading: AssembledGraph
    answers: dict[Command, Answer]
    inactive: dict[str, set[int]]
    externals: Mapping[str, set[str]]


def databases_of(tree: Tree, settings: CodeSettings) -> list[Path]:
    return find_databases(settings.compile_commands, map(Path, dict.fromkeys([tree.top, tree.repository])))


def include_folders(settings: CodeSettings, top: str, warnings: Warnings) -> tuple[str, ...]:
    found = []
    for folder in settings.include_dirs:
        if place := next(filter(Path.is_dir, (folder, Path(top, folder))), None):
            found.append(os.path.realpath(place))
        else:
            warnings.append(Notice("no such folder", str(folder), f"the include folder {folder} does not exist"))
    return tuple(found)


def read_tree(
    tree: Tree, settings: CodeSettings, audience: Audience, jobs: int | None, warnings: Warnings, progress: Progress
) -> Checkout:
    # What concerns the settings is said once, of the newer version.
    about_settings: Warnings = [] if tree.newer else warnings
    folders = include_folders(settings, tree.top, about_settings)
    macros = tuple(f"-D{definition}" for definition in settings.defines)
    builds = read_builds(databases_of(tree, settings), tree.repository, folders, macros)
    listed = list(dict.fromkeys(command for build in builds for command in build.commands))
    build_folders = {*(build.folder for build in builds), *(command.directory for command in listed)}
    files = Files(tree, build_folders, jobs, progress)
    drivers = Drivers(settings.query_drivers)
    # What a compiler says has a cache of its own, and an older version is seldom read twice.
    last = None if builds or tree.newer else LastReading(files, folders, macros, audience)
    if last and (reading := last.brought_up_to_date()):
        found = _Found(reading, answers={}, inactive={}, externals={})
    else:
        commands = list(filter(files.is_compiled, listed))
        resolver = Resolver(files, folders, macros, commands)
        answers = {}
        if commands := resolver.concerning_the_tree(commands):
            files.scan_each(list(files.contents))
            answers = ask(commands, files, drivers, Runner(jobs, progress))
        resolved = resolver.resolve(answers)
        files.save_caches()
        found = _assembled(files, resolved, builds, answers, audience)
        if last and resolved.alone:
            last.replace_with(found.reading, resolved.alone)

    (graph, names, ambiguities), answers = found.reading, found.answers
    about_settings += notices.unused_databases(builds, answers, tree)
    about_settings += notices.stand_ins(answers, drivers)
    about_settings += notices.flags_left_out(answers, drivers)
    warnings += tree.listing.warnings
    warnings += notices.unreadable(files, names.shown)
    warnings += notices.unanswered(files, answers, drivers)
    if not answers:
        about_settings += notices.ambiguous(ambiguities)
    if not tree.newer and all(path in files.unreadable for path in names.shown):
        raise UserError(f"none of the code in {tree.top} can be read.")
    real = {file_id: path for path, file_id in names.ids.items()}
    return Checkout(
        graph=graph,
        files=files,
        real=real,
        builds=builds,
        answers=answers,
        drivers=drivers,
        inactive=found.inactive,
        externals=found.externals,
    )


def _assembled(
    files: Files, resolved: Resolved, builds: Sequence[Build], answers: dict[Command, Answer], audience: Audience
) -> _Found:
    project = _project_files(files, resolved, answers, audience)
    names = with_ids(files.shown_paths(project.union(path for path in resolved.found if files.real(path) in project)))
    assembly = Assembly(files, resolved, names, audience)
    inactive = inactive_regions(answers, files)
    graph = with_code_lines(assembly.graph(builds, answers), files, names.ids, inactive)
    graph = replace(graph, libraries=libraries_of(answers, files, names.ids, assembly.externals))
    return _Found(AssembledGraph(graph, names, assembly.ambiguities), answers, inactive, assembly.externals)


def _project_files(files: Files, resolved: Resolved, answers: Mapping[Command, Answer], audience: Audience) -> set[str]:
    """The real paths of the listed code, and of what it leads to. A library's header counts only if it leads back."""
    built_in = _built_in_folders(files, answers)
    found = {files.real(path) for path in resolved.found if files.is_own(path)}
    own = {path for path in found if path in files.listed or not path.startswith(built_in)}
    below: dict[str, set[str]] = defaultdict(set)
    above: dict[str, list[str]] = defaultdict(list)
    for path, findings in resolved.findings.items():
        below[path] = {files.real(finding.target) for finding in findings if finding.target}
        if path not in own:
            for head in below[path]:
                above[head].append(path)
    leading_back = reachable_from(above, own)

    generated = list(filter(files.is_generated, resolved.built))
    if audience is Audience.PUBLIC:
        # The source of a unity build joins the project's own into one chain.
        generated = [path for path in generated if any(map(files.is_source, below[path] & files.listed.keys()))]
    opened = (resolved.compiled | resolved.built) & files.listed.keys()
    starts = {*map(files.real, files.code), *opened, *generated}
    return reachable_from(defaultdict(set, {path: heads & leading_back for path, heads in below.items()}), starts)


def _built_in_folders(files: Files, answers: Mapping[Command, Answer]) -> tuple[str, ...]:
    """The folders that a compiler searches though no command names them, as those of a toolchain in the checkout."""
    by_flags = {command.whole_search for command in answers}
    by_compiler = {answer.search for answer in answers.values()}
    named = {folder for search in by_flags for folder in search.for_quoted}
    searched = {folder for search in by_compiler for folder in search.angled}
    built_in = set(map(files.real, searched)) - set(map(files.real, named))
    return tuple(os.path.join(folder, "") for folder in built_in)
