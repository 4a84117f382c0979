"""Decides what the inputs are (a graph.json, a Doxygen site, XML, loose pictures) and reads them."""

import filecmp
import os
from collections.abc import Sequence

from generator.build.workers import in_parallel
from generator.formats.patch_record import PRUNED_GRAPH, SITE_FOLDER, is_pruned
from generator.graph.model import IncludeGraph
from generator.problems import UserError, Warnings, plural, some_of
from generator.read.facts import Facts, Picture
from generator.read.folders import Folder
from generator.read.html_site import HtmlSite, find_site, read_site
from generator.read.names import is_other_graph, picture_name
from generator.read.pictures import FORMS, picture_stem, read_best
from generator.read.saved_graph import read_saved_graph, saved_graphs
from generator.read.xml_output import read_xml_output, xml_files
from generator.text import PICTURE_LIMIT

_NEVER_A_MAP = (
    *(".png", ".gif", ".jpg", ".jpeg", ".pdf", ".eps", ".svg", ".dot", ".md5", ".js", ".css", ".json"),
    *(".toml", ".js.map", ".css.map", ".gz", ".zip", ".o", ".a", ".so", ".ttf", ".woff", ".woff2"),
)


def read_inputs(folders: Sequence[Folder], jobs: int | None, warnings: Warnings) -> Facts | IncludeGraph:
    facts = Facts()
    sites: list[HtmlSite] = []
    xml: list[tuple[Folder, list[str]]] = []
    loose: list[Folder] = []
    for folder in folders:
        if site := find_site(folder):
            sites.append(site)
        if paths := xml_files(folder, warnings):
            xml.append((folder, paths))
        if not site and not paths:
            loose.append(folder)
    if sites:
        site = sites[_one_copy([(site.folder, site.page_paths) for site in sites], warnings)]
        pruned_graph = os.path.join(site.folder.root, SITE_FOLDER, PRUNED_GRAPH)
        if os.path.isfile(pruned_graph) and is_pruned(site.page_paths):
            return read_saved_graph(pruned_graph)
        read_site(site, facts, jobs, warnings)
    if xml:
        read_xml_output(*xml[_one_copy(xml, warnings)], facts, jobs, warnings)
    for pictures, problems in in_parallel(_read_loose, [job for folder in loose for job in _loose_jobs(folder)], jobs):
        facts.pictures += pictures
        warnings += problems
    saved = saved_graphs(folders)
    if not (facts.pictures or facts.pages or facts.xml):
        if len(saved) == 1:
            return read_saved_graph(saved[0])
        raise _nothing_usable(folders, saved)
    warnings += [f"{path}: passed over, because the input also holds Doxygen's own output" for path in saved]
    return facts


def _one_copy(outputs: list[tuple[Folder, list[str]]], warnings: Warnings) -> int:
    """Which of several Doxygen outputs to read. They must be copies of each other."""
    chosen = min(range(len(outputs)), key=lambda index: len(outputs[index][0].root))
    first, paths = outputs[chosen]
    names = [os.path.relpath(path, first.root) for path in paths] if len(outputs) > 1 else []
    for other, other_paths in outputs[:chosen] + outputs[chosen + 1 :]:
        same = filecmp.cmpfiles(first.root, other.root, names, shallow=False)[0]
        if len(same) != len(paths) or len(paths) != len(other_paths):
            raise UserError(
                f"{first.root} and {other.root} come from different Doxygen runs: two versions or two projects. "
                "Give one of them; `includemap diff` compares two versions."
            )
        warnings.append(f"{other.root}: passed over, because it is a second copy of {first.root}")
    return chosen


def _loose_jobs(folder: Folder) -> list[tuple[list[str], bool]]:
    """The files that may hold a picture. Each job lists one picture's forms, and says if one is expected."""
    jobs: dict[str, list[str]] = {}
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
        jobs.setdefault(key, []).append(folder.path(name))
    return [(sorted(paths, key=_fullest_first), key in expected) for key, paths in jobs.items()]


def _fullest_first(path: str) -> int:
    return next((rank for rank, form in enumerate(FORMS) if path.endswith(form)), 0)


def _read_loose(job: tuple[list[str], bool]) -> tuple[list[Picture], Warnings]:
    return read_best(*job)


def _nothing_usable(folders: Sequence[Folder], saved: list[str]) -> UserError:
    if saved:
        return UserError(f"found several saved graphs: {some_of(saved)}. Give one of them.")
    tried = [folder.path(name) for folder in folders for name in folder.files]
    return UserError(
        f"no include maps, Doxygen file pages or XML among {plural(len(tried), 'file')}: {some_of(tried)}. "
        "Supply Doxygen's html or xml folder, its *__incl.map files, or a graph.json."
    )
