"""Reads a picture file of each form, and tells from its name what it shows."""

import os
import re

from generator.problems import Unreadable
from generator.read.drawings import read_dot, read_svg
from generator.read.facts import Picture, Reading
from generator.read.maps import read_map, split_maps
from generator.read.names import is_other_graph, picture_name, stem_of
from generator.text import check_text, decode

# Fullest first. A picture wrapped in pan and zoom controls has a plain copy in _org.svg.
FORMS = (".dot", "_org.svg", ".svg", ".map")
EMPTY = "it is empty"
_COPY_MARK = re.compile(r"(?<=__incl)(_org| ?\(\d+\)| - Copy| copy)$", re.IGNORECASE)


def picture_stem(name: str) -> str:
    return _COPY_MARK.sub("", stem_of(os.path.basename(name)))


def read_svg_file(data: bytes, path: str, reading: Reading) -> None:
    reading.pictures.append(_named(read_svg(data, path)))


def read_dot_file(data: bytes, path: str, reading: Reading) -> None:
    check_text(data)
    reading.pictures.append(_named(read_dot(decode(data), path)))


def _named(picture: Picture) -> Picture:
    if named := picture_name(picture_stem(picture.origin), picture.label):
        picture.root, picture.direction = named
    return picture


def read_map_file(data: bytes, path: str, reading: Reading) -> None:
    text, stem = decode(data), picture_stem(path)
    sources = list(split_maps(text))
    if not sources and reading.expected and not is_other_graph(stem):
        raise Unreadable("it holds no <map> or <area> tags" if text.strip() else EMPTY)
    for number, source in enumerate(sources, start=1):
        alone = len(sources) == 1
        origin = path if alone else f"{path} (map {number})"
        try:
            picture = read_map(source, origin, stem if alone else "")
        except Unreadable as error:
            reading.warnings.append(f"{origin}: not read, because {error}")
            continue
        if picture:
            reading.pictures.append(picture)
            if "\ufffd" in source.body or "\ufffd" in source.opening:
                reading.warnings.append(f"{origin}: some of its letters are lost, because it is not saved as UTF-8")
