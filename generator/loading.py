"""The front half of the pipeline: from an input to one graph."""

import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from generator.analyse.selection import select
from generator.analyse.vendored import suggest_exclude
from generator.build.workers import collect_rarely
from generator.doxyfile import Doxyfile, write_xml
from generator.graph.model import IncludeGraph
from generator.inputs import Input, find_input
from generator.problems import Progress, UserError, Warnings, no_progress
from generator.read.facts import Facts
from generator.read.folders import Folder, list_folders
from generator.read.inputs import read_inputs
from generator.recover.assemble import recover
from generator.recover.code import with_uses
from generator.settings import Settings
from generator.source.database import find_database, read_database
from generator.source.reader import include_folders, read_tree
from generator.source.tree import Tree, older_copy, older_revision

_PICTURE_KINDS = {"map": "map", "svg": "SVG picture", "dot": ".dot file"}


class Loaded(NamedTuple):
    """`read` counts what was read, by kind. `unfiltered` is the graph before `exclude` and `strip_prefix`."""

    graph: IncludeGraph
    unfiltered: IncludeGraph
    read: dict[str, int]


def load_graph(
    found: Input,
    settings: Settings,
    jobs: int | None,
    warnings: Warnings,
    progress: Progress = no_progress,
    needs_uses: bool = True,
) -> Loaded:
    collect_rarely()
    progress("Reading", 0, 1)
    if isinstance(found, Tree):
        checkout = read_tree(found, settings, jobs, warnings, progress)
        graph = with_uses(checkout.graph, checkout.code(jobs)) if needs_uses else checkout.graph
        answered = sum(not answer.error for answer in checkout.answers.values())
        read = +Counter({"source file": len(checkout.real), "compile command": answered})
        del checkout
    elif isinstance(found, Doxyfile):
        with tempfile.TemporaryDirectory(prefix="includemap-") as scratch:
            xml = write_xml(found, *_for_doxygen(found, settings, warnings), Path(scratch), warnings, progress)
            graph, read = _read_folders(list_folders([xml], warnings), jobs, warnings, has_whole_paths=True)
    else:
        graph, read = _read_folders(found, jobs, warnings)
    selected = select(graph, settings.exclude, settings.strip_prefix, warnings)
    if not isinstance(found, list) and not settings.later:
        suggest_exclude(selected, settings.exclude, warnings)
    return Loaded(selected, graph, dict(read))


def load_older(newer: Input, settings: Settings, jobs: int | None, warnings: Warnings, progress: Progress) -> Loaded:
    """The version that `settings.since` names, read just as the `newer` one is."""
    assert settings.since
    earlier = settings.for_earlier(settings.since)
    with tempfile.TemporaryDirectory(prefix="includemap-") as scratch:
        if isinstance(newer, Tree) and not os.path.lexists(settings.since):
            found: Input = older_revision(newer, settings.since.as_posix(), scratch)
        elif isinstance(newer, Doxyfile) and not os.path.lexists(settings.since):
            found = newer.at(settings.since.as_posix(), Path(scratch))
        elif isinstance(found := find_input(earlier, warnings), Tree) and isinstance(newer, Tree):
            found = older_copy(newer, found.top, found.listing)
        return load_graph(found, earlier, jobs, warnings, progress, needs_uses=False)


def _read_folders(
    folders: Sequence[Folder], jobs: int | None, warnings: Warnings, has_whole_paths: bool = False
) -> tuple[IncludeGraph, Counter[str]]:
    facts = read_inputs(folders, jobs, warnings)
    if not isinstance(facts, Facts):
        return facts, Counter({"saved graph": 1})
    graph = recover(replace(facts, has_whole_paths=has_whole_paths), warnings)
    if not graph.files:
        raise UserError("none of the maps could be used. Supply Doxygen's html folder, or its maps as it wrote them.")
    read = Counter(_PICTURE_KINDS[picture.kind] for picture in facts.pictures)
    read.update({"file page": sum(bool(record.origin) for record in facts.pages), "XML file": len(facts.xml)})
    return graph, Counter(dict(sorted((+read).items())))


def _for_doxygen(doxyfile: Doxyfile, settings: Settings, warnings: Warnings) -> tuple[list[str], list[str]]:
    """It takes one set of include folders and macros for all sources. Of two values, the last wins."""
    database = find_database(settings.compile_commands, [])
    commands = read_database(database) if database else []
    folders = [*include_folders(settings, str(doxyfile.top), warnings)]
    folders += [folder for command in commands for folder in command.search.quoted + command.search.angled]
    own = {macro.partition("=")[0] for macro in doxyfile.options["PREDEFINED"]}
    built_with = (flag[2:] for command in commands for flag in command.macros if flag.startswith("-D"))
    macros = [*(macro for macro in built_with if macro.partition("=")[0] not in own), *settings.defines]
    return list(dict.fromkeys(folders)), list({macro.partition("=")[0]: macro for macro in macros}.values())
