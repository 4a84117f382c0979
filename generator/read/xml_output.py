"""Reads Doxygen's XML output, which is never cut short and needs no Graphviz."""

import os

from lxml import etree

from generator.build.workers import in_parallel
from generator.problems import Unreadable, Warnings
from generator.read.code import read_xml_code
from generator.read.facts import DoxygenLink, Facts, Listed, Record
from generator.read.folders import Folder
from generator.read.listings import include_directives
from generator.read.names import is_other_compound, stem_of
from generator.read.xml_text import parse_xml
from generator.text import read_bytes


def xml_files(folder: Folder, warnings: Warnings) -> list[str]:
    """The XML of each source file, if this folder is Doxygen's XML output."""
    if "index.xml" not in folder.files:
        names = (name for name in folder.files if name.endswith(".xml") and "_8" in name)
        return [folder.path(name) for name in names if not is_other_compound(name)]
    try:
        data = read_bytes(folder.path("index.xml"))
        if b"<doxygenindex" not in data:
            return []
        listed = parse_xml(data).iterfind("compound[@kind='file']")
    except Unreadable as error:
        warnings.append(f"{folder.path('index.xml')}: not read, because {error}")
        return []
    return [folder.path(os.path.basename(f"{compound.get('refid')}.xml")) for compound in listed]


def read_xml_output(folder: Folder, paths: list[str], facts: Facts, jobs: int | None, warnings: Warnings) -> None:
    results = in_parallel(_read_compound, paths, jobs)
    problems = [result for result in results if isinstance(result, str)]
    warnings += problems
    facts.xml = [result for result in results if isinstance(result, Record)]
    facts.lists_every_file |= "index.xml" in folder.files and not problems
    if not facts.project and "Doxyfile.xml" in folder.files:
        try:
            options = parse_xml(read_bytes(folder.path("Doxyfile.xml")))
        except Unreadable:
            return  # it only supplies the default title
        facts.project = (options.findtext("option[@id='PROJECT_NAME']/value") or "").strip('"') or None


def _read_compound(path: str) -> Record | str | None:
    try:
        compound = parse_xml(read_bytes(path)).find("compounddef[@kind='file']")
    except Unreadable as error:
        return f"{path}: not read, because {error}"
    if compound is None or not compound.get("id"):
        return None
    location, listing = compound.find("location"), compound.find("programlisting")
    brief = compound.find("briefdescription")
    return Record(
        id=stem_of(compound.get("id") or ""),
        origin=path,
        name=compound.findtext("compoundname"),
        label=None if location is None else location.get("file"),
        brief=None if brief is None else "".join(brief.itertext()),
        includes=[_listed(entry) for entry in compound.iterfind("includes") if entry.text],
        directives=None if listing is None else include_directives(_preprocessor_lines(listing)),
        code=None if listing is None else read_xml_code(listing),
    )


def _listed(entry: etree._Element) -> Listed:
    spelling = f'"{entry.text}"' if entry.get("local") == "yes" else f"<{entry.text}>"
    target = entry.get("refid")
    return Listed(spelling, DoxygenLink(stem_of(target), "") if target else None)


def _preprocessor_lines(listing: etree._Element) -> list[tuple[int, str]]:
    lines = []
    for line in listing.iterfind("codeline/highlight[@class='preprocessor']/.."):
        for space in line.iter("sp"):
            space.text = " "
        number = line.get("lineno") or ""
        if number.isdecimal():
            lines.append((int(number), "".join(line.itertext())))
    return lines
