"""Which reader takes which kind of file. A file that cannot be read becomes a warning here."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from generator.problems import Unreadable
from generator.read.facts import Reading
from generator.read.file_pages import read_listing, read_page
from generator.read.pictures import read_dot_file, read_map_file, read_svg_file
from generator.read.xml_file import read_xml_file
from generator.text import PAGE_LIMIT, PICTURE_LIMIT, read_bytes


class Reader(NamedTuple):
    read: Callable[[bytes, str, Reading], None]
    limit: int


READERS = {
    "page": Reader(read_page, PAGE_LIMIT),
    "listing": Reader(read_listing, PAGE_LIMIT),
    "xml": Reader(read_xml_file, PAGE_LIMIT),
    "dot": Reader(read_dot_file, PICTURE_LIMIT),
    "svg": Reader(read_svg_file, PICTURE_LIMIT),
    "map": Reader(read_map_file, PICTURE_LIMIT),
}


def read_file(kind: str, path: str, reading: Reading) -> bool:
    """Adds what the file tells to `reading`. False if it cannot be read."""
    reader = READERS[kind]
    try:
        reader.read(read_bytes(path, reader.limit), path, reading)
    except Unreadable as error:
        reading.warnings.append(f"{path}: not read, because {error}")
        return False
    return True


def read_picture(forms: Iterable[str], expected: bool = True) -> Reading:
    """The first form of a picture that can be read. A saved map may have any name."""
    reading = Reading(expected=expected)
    for path in forms:
        read_file("dot" if path.endswith(".dot") else "svg" if path.endswith(".svg") else "map", path, reading)
        if reading.pictures:
            break
    return reading
