"""Reads one picture file of any form, turning trouble into warnings."""

import os
import re

from generator.problems import Unreadable, Warnings
from generator.read.drawings import read_dot, read_svg
from generator.read.facts import Picture
from generator.read.maps import read_map, split_maps
from generator.read.names import is_other_graph, picture_name, stem_of
from generator.text import PICTURE_LIMIT, read_bytes, read_text

# Fullest first. A picture wrapped in pan and zoom controls has a plain copy in _org.svg.
FORMS = (".dot", "_org.svg", ".svg", ".map")
_COPY_MARK = re.compile(r"(?<=__incl)(_org| ?\(\d+\)| - Copy| copy)$", re.IGNORECASE)


def picture_stem(name: str) -> str:
    return _COPY_MARK.sub("", stem_of(os.path.basename(name)))


def read_best(paths: list[str], expected: bool = True) -> tuple[list[Picture], Warnings]:
    """The first form of a picture that can be read."""
    warnings: Warnings = []
    for path in paths:
        if pictures := read_pictures(path, expected, warnings):
            return pictures, warnings
    return [], warnings


def read_pictures(path: str, expected: bool, warnings: Warnings) -> list[Picture]:
    """`expected` says that the file should hold an include graph, so that finding none is worth a warning."""
    stem = picture_stem(path)
    try:
        if path.endswith(".svg"):
            picture = read_svg(read_bytes(path, PICTURE_LIMIT), path)
        elif path.endswith(".dot"):
            picture = read_dot(read_text(path, PICTURE_LIMIT), path)
        else:
            return _read_maps(path, stem, expected, warnings)
    except Unreadable as error:
        warnings.append(f"{path}: not read, because {error}")
        return []
    if named := picture_name(stem, picture.label):
        picture.root, picture.direction = named
    return [picture]


def _read_maps(path: str, stem: str, expected: bool, warnings: Warnings) -> list[Picture]:
    text = read_text(path, PICTURE_LIMIT)
    sources = list(split_maps(text))
    if not sources and expected and not is_other_graph(stem):
        raise Unreadable("it holds no <map> or <area> tags" if text.strip() else "it is empty")
    pictures = []
    for number, source in enumerate(sources, start=1):
        alone = len(sources) == 1
        origin = path if alone else f"{path} (map {number})"
        try:
            picture = read_map(source, origin, stem if alone else "")
        except Unreadable as error:
            warnings.append(f"{origin}: not read, because {error}")
            continue
        if picture:
            pictures.append(picture)
            if "\ufffd" in source.body or "\ufffd" in source.opening:
                warnings.append(f"{origin}: some of its letters are lost, because it is not saved as UTF-8")
    return pictures
