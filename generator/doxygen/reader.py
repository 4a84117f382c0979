"""Decides what some folders hold (a graph.json, a Doxygen site, XML, loose pictures) and reads that."""

import filecmp
import os
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from generator.doxygen.facts import Facts, Reading
from generator.doxygen.folders import GRAPH_JSON, Folder
from generator.doxygen.html import HtmlSite, find_site, read_site
from generator.doxygen.marks import PRUNED_GRAPH, SITE_FOLDER, is_pruned
from generator.doxygen.names import is_other_graph, picture_name
from generator.doxygen.pictures import EMPTY, FORMS, picture_stem, read_picture
from generator.doxygen.xml import XmlOutput, find_xml, read_xml_output
from generator.files import DOXYGEN_LEAVES, PICTURE_LIMIT, read_text
from generator.model.graph import IncludeGraph
from generator.model.graph_json import from_json
from generator.output.workers import in_parallel
from generator.problems import Notice, Progress, Unreadable, UserError, Warnings, no_progress, plural, some_of

_Output = TypeVar("_Output", HtmlSite, XmlOutput)
_NEVER_A_MAP = (
    *(".png", ".gif", ".jpg", ".jpeg", ".pdf", ".eps", ".svg", ".dot", ".md5", ".js", ".css", ".json"),
    *(".toml", ".js.map", ".css.map", ".gz", ".zip", ".o", ".a", ".so", ".ttf", ".woff", ".woff2"),
)


class _LoosePicture(NamedTuple):
    """The files of one picture, the fullest first. If a picture is `expected` there, its absence is worth a warning."""

    forms: list[str]
    expected: bool


def saved_graphs(folders: Sequence[Folder]) -> list[str]:
    return [
        folder.path(name)
        for folder in folders
        for name in folder.files
        if name == GRAPH_JSON or (name in folder.named and name.lower().endswith(".json"))
    ]


def read_saved_graph(path: str) -> IncludeGraph:
    try:
        return from_json(read_text(path))
    except Unreadable as error:
        raise UserError(f"{path} cannot be used, because {error}.") from error


def read_inputs(
    folders: Sequence[Folder], jobs: int | None, warnings: Warnings, progress: Progress = no_progress
) -> Facts | IncludeGraph:
    reading_progress = partial(progress, "Reading")
    facts = Facts()
    found: Warnings = []
    sites: list[HtmlSite] = []
    xml: list[XmlOutput] = []
    loose: list[Folder] = []
    for folder in folders:
        if site := find_site(folder):
            sites.append(site)
        if output := find_xml(folder, warnings):
            xml.append(output)
        if not site and not output:
            loose.append(folder)
    if sites:
        site = _one_copy(sites, warnings)
        pruned_graph = os.path.join(site.folder.root, SITE_FOLDER, PRUNED_GRAPH)
        if os.path.isfile(pruned_graph) and is_pruned(site.page_paths):
            return read_saved_graph(pruned_graph)
        read_site(site, facts, jobs, found, reading_progress)
    if xml:
        read_xml_output(_one_copy(xml, warnings), facts, jobs, found, reading_progress)
    pictures = [picture for folder in loose for picture in _loose_pictures(folder)]
    readings = in_parallel(_read_loose, pictures, jobs, reading_progress)
    facts.pictures += [picture for reading in readings for picture in reading.pictures]
    found = [*found, *(warning for reading in readings for warning in reading.warnings)]
    # Up to Doxygen 1.5.9 a map has no wrapper, so one without links is an empty file.
    is_old = facts.pictures and not any(picture.label or picture.shows_unlinked for picture in facts.pictures)
    warnings += [warning for warning in found if not (is_old and warning.text.endswith(EMPTY))]
    saved = saved_graphs(folders)
    if not (facts.pictures or facts.pages or facts.xml):
        if len(saved) == 1:
            return read_saved_graph(saved[0])
        raise _nothing_usable(folders, saved)
    warnings += [
        Notice("saved graph unused", path, f"{path}: passed over, because the input also holds Doxygen's own output")
        for path in saved
    ]
    return facts


def _one_copy(outputs: list[_Output], warnings: Warnings) -> _Output:
    """Which of several Doxygen outputs to read. They must be copies of each other."""
    first, *others = sorted(outputs, key=lambda output: len(output.folder.root))
    root = first.folder.root
    for other in others:
        names = [os.path.relpath(path, root) for path in first.page_paths]
        same, _, _ = filecmp.cmpfiles(root, other.folder.root, names, shallow=False)
        if not len(same) == len(names) == len(other.page_paths):
            raise UserError(
                f"{root} and {other.folder.root} come from different Doxygen runs: two versions or two projects. "
                "Give one of them; `includemap diff` compares two versions."
            )
        warnings.append(
            Notice(
                "second copy",
                other.folder.root,
                f"{other.folder.root}: passed over, because it is a second copy of {root}",
            )
        )
    return first


def _loose_pictures(folder: Folder) -> list[_LoosePicture]:
    """The files that may hold a picture."""
    forms: dict[str, list[str]] = {}
    expected = set()
    for name in folder.files:
        stem, lower = picture_stem(name), name.lower()
        if picture_name(stem) and name.endswith(FORMS):
            key = name.rpartition(".")[0].removesuffix("_org")
        elif lower.endswith(_NEVER_A_MAP) or (lower.endswith(".map") and is_other_graph(stem)):
            continue
        else:
            key = name
        if name in folder.named or picture_name(stem) or lower.endswith(".map"):
            expected.add(key)
        elif not lower.endswith(".txt") and os.path.getsize(folder.path(name)) > PICTURE_LIMIT:
            continue
        forms.setdefault(key, []).append(folder.path(name))
    return [_LoosePicture(sorted(paths, key=_fullest_first), key in expected) for key, paths in forms.items()]


def _fullest_first(path: str) -> int:
    return next((rank for rank, form in enumerate(FORMS) if path.endswith(form)), 0)


def _read_loose(picture: _LoosePicture) -> Reading:
    return read_picture(picture.forms, expected=picture.expected)


def _nothing_usable(folders: Sequence[Folder], saved: list[str]) -> UserError:
    if saved:
        return UserError(f"found several saved graphs: {some_of(saved)}. Give one of them.")
    for folder in folders:
        if not DOXYGEN_LEAVES.isdisjoint(folder.files):
            return UserError(
                f"Doxygen's output in {folder.root} shows no source file. In the Doxyfile, set INPUT to the folder of "
                "the sources, RECURSIVE=YES, EXTRACT_ALL=YES and SHOW_FILES=YES, and run Doxygen again."
            )
    tried = [folder.path(name) for folder in folders for name in folder.files]
    among = f"among {plural(len(tried), 'file')}: {some_of(tried)}" if tried else "in the input, which holds no files"
    return UserError(
        f"found no C or C++ code, no include map (*__incl.map) and no graph.json {among}. Give a source folder, or "
        "another of the inputs that `includemap --help` lists."
    )
