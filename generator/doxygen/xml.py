"""Reads Doxygen's XML folder, which lists every file, is never cut short and needs no Graphviz."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from lxml import etree

from generator.doxygen.drawn import parse_xml
from generator.doxygen.facts import DoxygenLink, Facts, Listed, Reading, Record
from generator.doxygen.folders import Folder
from generator.doxygen.listings import directive_lines, read_xml_code
from generator.doxygen.names import is_other_compound, stem_of
from generator.doxygen.pages import omissions
from generator.files import read_bytes
from generator.language.directives import read_directives
from generator.output.workers import Counting, in_parallel
from generator.problems import Unreadable, Warnings, not_read


def read_xml_file(data: bytes, path: str, reading: Reading) -> None:
    compound = parse_xml(data).find("compounddef[@kind='file']")
    if compound is None:
        if reading.expected:
            raise Unreadable("it describes no source file")
        return
    record, location = reading.record, compound.find("location")
    record.origin = path
    record.name = compound.findtext("compoundname")
    record.label = None if location is None else location.get("file")
    record.includes = [_listed(entry) for entry in compound.iterfind("includes") if entry.text]
    if (brief := compound.find("briefdescription")) is not None:
        record.brief = "".join(brief.itertext())
    if (listing := compound.find("programlisting")) is not None:
        # Any other listing is an example in a description, and comes before the file's own.
        record.directives = read_directives(directive_lines(data[data.rfind(b"<programlisting") :]))
        record.code = read_xml_code(listing)


def _listed(entry: etree._Element) -> Listed:
    spelling = f'"{entry.text}"' if entry.get("local") == "yes" else f"<{entry.text}>"
    target = entry.get("refid")
    return Listed(spelling, DoxygenLink(stem_of(target), "") if target else None)


@dataclass
class XmlOutput:
    """A folder of Doxygen's XML.

    `names` holds the name of each source file that the index lists, by the path of its XML.
    """

    folder: Folder
    names: dict[str, str | None]
    has_index: bool

    @property
    def page_paths(self) -> list[str]:
        return list(self.names)


def find_xml(folder: Folder, warnings: Warnings) -> XmlOutput | None:
    """Doxygen's XML in a folder. None unless the folder holds Doxygen's XML for some files."""
    if "index.xml" in folder.files:
        try:
            index = parse_xml(read_bytes(folder.path("index.xml")))
        except Unreadable as error:
            if _by_name(folder):
                warnings.append(not_read(folder.path("index.xml"), error))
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


def read_xml_output(output: XmlOutput, facts: Facts, jobs: int | None, warnings: Warnings, progress: Counting) -> None:
    readings = in_parallel(_read_file, list(output.names.items()), jobs, progress)
    records = [reading.record for reading in readings if reading.record.origin or reading.record.lost_list]
    if output.has_index and (problem := omissions(records, output.folder)) and (unindexed := _by_name(output.folder)):
        warnings.append(not_read(output.folder.path("index.xml"), problem))
        read_xml_output(unindexed, facts, jobs, warnings, progress)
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
    if not reading.read(read_xml_file, path) and (name or "_8" in file_name):
        reading.record.lost_list, reading.record.lost_listing = file_name, True
    return reading


def _paths_in_directories(folder: Folder) -> Iterator[tuple[str, str]]:
    """Each file's id and path, as the XML of its directory has them. So one whose own XML is lost keeps its path."""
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
