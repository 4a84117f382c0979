"""Reads an include picture in each of its forms: image map, SVG and .dot."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from lxml import etree

from generator.doxygen.drawn import DrawnGraph, from_dot, from_svg
from generator.doxygen.facts import DoxygenBox, DoxygenPicture, Reading
from generator.doxygen.names import is_other_compound, is_other_graph, parse_link, picture_name, stem_of
from generator.files import PICTURE_LIMIT, check_box_count, check_text, decode
from generator.model.graph import printable
from generator.problems import Notice, Unreadable, not_read

_WRAPPER = re.compile(r"""<map\b(?:[^<>"']++|"[^"]*+"|'[^']*+'){0,16}+>|</map\s*>""", re.IGNORECASE)
_AREA_START = re.compile(r"<area\b", re.IGNORECASE)
_AREA = re.compile(r"""<area\b(?:[^<>"']++|"[^"]*+"|'[^']*+'){0,64}+>""", re.IGNORECASE)
_NODE_ID = re.compile(r"node(\d{1,9})", re.IGNORECASE)
_EDGE_ID = re.compile(r"edge\d+_node(\d{1,9})_node(\d{1,9})", re.IGNORECASE)
_NAME_IN_TEXT = re.compile(r"(?<![\w-])([\w-]{1,200}__incl)\.(?:map|png|svg|gif|jpg)\b", re.IGNORECASE)
_FILE_LIKE = re.compile(r"[^:()]*(/[^/]+|\.\w{1,8})|[A-Za-z]:/.*")
_HTML_PARSER = etree.HTMLParser(no_network=True, huge_tree=True)

# Fullest first. A picture wrapped in pan and zoom controls has a plain copy in _org.svg.
FORMS = (".dot", "_org.svg", ".svg", ".map")
EMPTY = "it is empty"
_COPY_MARK = re.compile(r"(?<=__incl)(_org| ?\(\d+\)| - Copy| copy)$", re.IGNORECASE)


def read_picture(forms: Iterable[str], *, expected: bool = True) -> Reading:
    """The first form of a picture that can be read. A saved map may have any name."""
    readers = {".dot": read_dot_file, ".svg": read_svg_file}
    reading = Reading(expected=expected)
    for path in forms:
        reader = readers.get(os.path.splitext(path)[1], read_map_file)
        if reading.read(reader, path, PICTURE_LIMIT) and reading.pictures:
            break
    return reading


class MapText(NamedTuple):
    before: str
    opening: str
    body: str
    closed: bool


def split_maps(text: str) -> Iterator[MapText]:
    """Each map in the text. Up to Doxygen 1.5.9 a map has no wrapper."""
    start, opening, before, found = 0, "", "", False
    for tag in _WRAPPER.finditer(text):
        closes = tag[0][1] == "/"
        between = text[start : tag.start()]
        if opening:
            yield MapText(before, opening, between, closes)
            between, found = "", True
        elif closes and _AREA_START.search(between):
            raise Unreadable("its opening <map> tag is missing or broken")
        before, opening, start = between, "" if closes else tag[0], tag.end()
    if opening:
        yield MapText(before, opening, text[start:], closed=False)
    elif not found and (first := _AREA_START.search(text)):
        yield MapText(text[: first.start()], "", text, closed=True)


def read_map(source: MapText, origin: str, stem: str) -> DoxygenPicture | None:
    """The include picture in one image map.

    None if this is an empty map, or one of something else, such as a class graph.
    """
    tags = _AREA.findall(source.body)
    if not source.closed and not tags and not picture_name(stem):
        return None  # prose that mentions the tag
    check_box_count(len(tags) - source.body.count('"poly"'))
    markup = f"{source.opening or '<map>'}{''.join(tags)}</map>".replace("\0", "")
    document = etree.fromstring(markup, _HTML_PARSER)
    wrapper = next(document.iter("map"), document)
    label = printable(wrapper.get("id") or wrapper.get("name") or "")
    areas = list(document.iter("area"))
    in_text = _NAME_IN_TEXT.findall(source.before[-4096:])
    named = (picture_name(in_text[-1], label) if in_text else None) or picture_name(stem, label)
    if not named and not _shows_files(label, [area.get("href") or "" for area in areas]):
        return None
    if not source.closed:
        raise Unreadable("it is cut off before </map>")
    check_text(source.body.encode())
    if len(tags) < len(_AREA_START.findall(source.body)):
        raise Unreadable("one of its <area> tags is broken")
    if not source.body.strip():
        return None  # up to Doxygen 1.8.14, of a file that includes only external headers
    picture = _mapped_picture(areas, origin, "" if label == "G" else label)
    if named:
        picture.root, picture.direction = named
    return picture


def _shows_files(label: str, hrefs: list[str]) -> bool:
    links = [href for href in hrefs if href]
    if any("#" in href or is_other_compound(stem_of(href.rpartition("$")[2])) for href in links):
        return False
    if any("_8" in href for href in links):  # Doxygen's spelling of a dot
        return True
    return _FILE_LIKE.fullmatch(label) is not None and all("$" in href for href in links)


def _mapped_picture(areas: list[etree._Element], origin: str, label: str) -> DoxygenPicture:
    boxes, joins = [], []
    for area in areas:
        area_id = area.get("id") or ""
        if node := _NODE_ID.fullmatch(area_id):
            boxes.append(_box(area, int(node[1])))
        elif edge := _EDGE_ID.fullmatch(area_id):
            joins.append((int(edge[1]), int(edge[2])))
        elif (area.get("shape") or "").lower() != "poly":
            boxes.append(_box(area, 0))
    if not boxes:
        raise Unreadable("it has no boxes")
    _check_numbers(boxes, label)
    numbers = [box.number for box in boxes]
    numbered = all(numbers)
    # Before 1.8.15 the root and the unlinked boxes have no area.
    has_root = boxes[0].link is None
    if not has_root:
        boxes.insert(0, DoxygenBox(None, centre=-1.0))
    picture = DoxygenPicture(origin, "map", label, boxes, numbered=numbered, shows_unlinked=has_root)
    if joins:
        picture.edges = _joined(boxes, joins)
    elif has_root and numbered and max(numbers) > len(numbers):
        missing = min(set(range(1, len(numbers) + 1)) - set(numbers))
        raise Unreadable(f"the box node{missing} is missing")
    return picture


def _check_numbers(boxes: list[DoxygenBox], label: str) -> None:
    """Refuses a map whose ids Doxygen cannot have written. A box with no id has the number 0."""
    numbers = [box.number for box in boxes]
    if all(numbers) and len(set(numbers)) < len(numbers):
        raise Unreadable("two of its boxes have the same id")
    has_root = boxes[0].link is None
    if has_root and all(numbers) and numbers[0] != 1:
        raise Unreadable("its first box, the file itself, is missing")
    if not has_root and 1 in numbers and label:
        raise Unreadable("its first box is a link, which an include graph's never is")


def _box(area: etree._Element, number: int) -> DoxygenBox:
    try:
        _, top, _, bottom = (area.get("coords") or "").split(",")
        centre = (int(top) + int(bottom)) / 2
    except (ValueError, OverflowError):
        raise Unreadable(f'a box has the coords "{(area.get("coords") or "")[:40]}", not four numbers') from None
    href = area.get("href")
    return DoxygenBox(parse_link(href.strip()) if href else None, area.get("title") or "", number=number, centre=centre)


def _joined(boxes: list[DoxygenBox], joins: list[tuple[int, int]]) -> list[tuple[int, int]]:
    position = {box.number: index for index, box in enumerate(boxes)}
    try:
        return [(position[tail], position[head]) for tail, head in joins]
    except KeyError as error:
        raise Unreadable(f"an edge leads to box {error}, which is missing") from None


def _drawn_picture(origin: str, kind: Literal["svg", "dot"], drawn: DrawnGraph) -> DoxygenPicture:
    boxes = [
        DoxygenBox(parse_link(box.href) if box.href else None, box.tooltip, box.label, truncated=box.truncated)
        for box in drawn.boxes
    ]
    if boxes[0].link or len({0, *(head for _, head in drawn.edges)}) < len(boxes):
        raise Unreadable("its first box, or an edge, is missing")
    picture = DoxygenPicture(origin, kind, boxes[0].label or drawn.title, boxes, drawn.edges)
    if named := picture_name(picture_stem(origin), picture.label):
        picture.root, picture.direction = named
    return picture


def picture_stem(name: str) -> str:
    return _COPY_MARK.sub("", stem_of(os.path.basename(name)))


def read_svg_file(data: bytes, path: str, reading: Reading) -> None:
    reading.pictures.append(_drawn_picture(path, "svg", from_svg(data)))


def read_dot_file(data: bytes, path: str, reading: Reading) -> None:
    check_text(data)
    reading.pictures.append(_drawn_picture(path, "dot", from_dot(decode(data))))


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
            reading.warnings.append(not_read(origin, error))
            continue
        if picture:
            reading.pictures.append(picture)
            if "\ufffd" in source.body or "\ufffd" in source.opening:
                reading.warnings.append(
                    Notice(
                        "not UTF-8", origin, f"{origin}: some of its letters are lost, because it is not saved as UTF-8"
                    )
                )
