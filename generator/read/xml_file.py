"""Fills a file's record from its XML."""

from lxml import etree

from generator.problems import Unreadable
from generator.read.code import read_xml_code
from generator.read.directives import read_directives
from generator.read.facts import DoxygenLink, Listed, Reading
from generator.read.listings import directive_lines
from generator.read.names import stem_of
from generator.read.xml_text import parse_xml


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
