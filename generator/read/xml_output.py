"""Reads Doxygen's XML folder, which lists every file, is never cut short and needs no Graphviz."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from generator.build.workers import in_parallel
from generator.problems import Unreadable, Warnings
from generator.read.facts import Facts, Reading, Record
from generator.read.file_index import omissions
from generator.read.folders import Folder
from generator.read.names import is_other_compound, stem_of
from generator.read.readers import read_file
from generator.read.xml_text import parse_xml
from generator.text import read_bytes


@dataclass
class XmlOutput:
    """`names` holds the name of each source file that the index lists, by the path of its XML."""

    folder: Folder
    names: dict[str, str | None]
    has_index: bool

    @property
    def page_paths(self) -> list[str]:
        return list(self.names)


def find_xml(folder: Folder, warnings: Warnings) -> XmlOutput | None:
    """None unless the folder holds Doxygen's XML for some files."""
    if "index.xml" in folder.files:
        try:
            index = parse_xml(read_bytes(folder.path("index.xml")))
        except Unreadable as error:
            if _by_name(folder):
                warnings.append(f"{folder.path('index.xml')}: not read, because {error}")
        else:
            paths = {stem_of(name): folder.path(name) for name in folder.files if name.endswith(".xml")}
            files = index.iterfind("compound[@kind='file']") if index.tag == "doxygenindex" else ()
            stems = {stem_of(file.get("refid") or ""): file.findtext("name") for file in files}
            if names := {paths.get(stem, folder.path(f"{stem}.xml")): name for stem, name in stems.items() if stem}:
                return XmlOutput(folder, names, has_index=True)
    return _by_name(folder)


def _by_name(folder: Folder) -> XmlOutput | None:
    names = [name for name in folder.files if name.endswith(".xml") and not is_other_compound(stem_of(name))]
    if not any("_8" in name for name in names) and not {"Doxyfile.xml", "compound.xsd"} & folder.files.keys():
        return None
    paths = [folder.path(name) for name in names if name not in ("index.xml", "Doxyfile.xml")]
    return XmlOutput(folder, dict.fromkeys(paths), has_index=False) if paths else None


def read_xml_output(output: XmlOutput, facts: Facts, jobs: int | None, warnings: Warnings) -> None:
    readings = in_parallel(_read_file, list(output.names.items()), jobs)
    records = [reading.record for reading in readings if reading.record.origin or reading.record.lost_list]
    if output.has_index and (problem := omissions(records, output.folder)) and (unindexed := _by_name(output.folder)):
        warnings.append(f"{output.folder.path('index.xml')}: not read, because {problem}")
        read_xml_output(unindexed, facts, jobs, warnings)
        return
    warnings += [warning for reading in readings for warning in reading.warnings]
    if lost := [record for record in records if record.lost_list]:
        paths = dict(_paths_in_directories(output.folder))
        for record in lost:
            record.label = paths.get(record.id)
    facts.xml = records
    if output.has_index:
        facts.lists_every_file, facts.omits_undocumented = True, False
    facts.project = facts.project or _project_name(output.folder)


def _read_file(job: tuple[str, str | None]) -> Reading:
    path, name = job
    file_name = os.path.basename(path)
    reading = Reading(Record(stem_of(file_name), name=name), expected=name is not None)
    if not read_file("xml", path, reading) and (name or "_8" in file_name):
        reading.record.lost_list, reading.record.lost_listing = file_name, True
    return reading


def _paths_in_directories(folder: Folder) -> Iterator[tuple[str, str]]:
    """A directory's XML names its files, so one whose own XML is lost keeps its path."""
    for name in folder.files:
        if stem_of(name).startswith("dir_") and name.endswith(".xml"):
            with suppress(Unreadable):
                directory = parse_xml(read_bytes(folder.path(name)))
                for location, file in product(directory.iter("location"), directory.iter("innerfile")):
                    yield stem_of(file.get("refid") or ""), f"{location.get('file')}{file.text}"


def _project_name(folder: Folder) -> str | None:
    try:
        options = parse_xml(read_bytes(folder.path("Doxyfile.xml")))
    except Unreadable:
        return None  # it only supplies the default title
    return (options.findtext("option[@id='PROJECT_NAME']/value") or "").strip('"') or None
