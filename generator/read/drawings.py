"""Reads the SVG and .dot forms of a picture, which state its labels, edges and truncation."""

import re
from typing import Literal

from lxml import etree

from generator.problems import Unreadable
from generator.read.facts import DoxygenBox, Picture
from generator.read.names import parse_link
from generator.read.xml_text import parse_xml
from generator.text import check_box_count

_SVG = "{http://www.w3.org/2000/svg}"
_XLINK = "{http://www.w3.org/1999/xlink}"
_RED = ("red", "#ff0000")

_QUOTED = r'"((?:[^"\\]++|\\.)*+)"'
_DOT_START = re.compile(r'digraph\s+["\w]')
_DOT_STATEMENT = re.compile(r"^ *(Node\d+)(?: -> (Node\d+))? \[(.*)", re.MULTILINE)
_DOT_ATTRIBUTE = re.compile(rf"\b(label|URL|tooltip|color)={_QUOTED}")
_DOT_ESCAPE = re.compile(r"\\(.)")


def read_svg(data: bytes, origin: str) -> Picture:
    label, boxes, joins = "", {}, []
    for group in parse_xml(data).iter(f"{_SVG}g"):
        kind = group.get("class")
        if kind is None or len(group) == 0:
            continue
        title = group[0].text or ""
        if kind == "edge":
            tail, _, head = title.partition("->")
            joins.append((tail, head))
        elif kind == "node":
            boxes[title] = _svg_box(group)
        elif kind == "graph" and group[0].tag == f"{_SVG}title":
            label = title
    return _picture(origin, "svg", label, boxes, joins)


def _svg_box(group: etree._Element) -> DoxygenBox:
    href, title, label, truncated = None, "", "", False
    for part in group.iter(f"{_SVG}a", f"{_SVG}polygon", f"{_SVG}text"):
        if part.tag == f"{_SVG}text":
            label += part.text or ""
        elif part.tag == f"{_SVG}a":
            href, title = part.get(f"{_XLINK}href"), part.get(f"{_XLINK}title") or ""
        else:
            truncated = truncated or part.get("stroke") in _RED
    return DoxygenBox(parse_link(href) if href else None, title, label, truncated=truncated)


def read_dot(text: str, origin: str) -> Picture:
    if not _DOT_START.search(text) or not text.rstrip().endswith("}"):
        raise Unreadable("it is not a whole DOT graph")
    boxes, joins = {}, []
    for tail, head, rest in _DOT_STATEMENT.findall(text):
        if head:
            joins.append((tail, head))
            continue
        values = {key: _unescaped(value) for key, value in _DOT_ATTRIBUTE.findall(rest)}
        link = parse_link(values["URL"]) if "URL" in values else None
        truncated = values.get("color") in _RED
        boxes[tail] = DoxygenBox(link, values.get("tooltip", ""), values.get("label", ""), truncated=truncated)
    return _picture(origin, "dot", "", boxes, joins)


def _unescaped(value: str) -> str:
    if "\\" not in value:
        return value
    return _DOT_ESCAPE.sub(lambda match: "" if match[1] in "ln" else match[1], value)


def _picture(
    origin: str, kind: Literal["svg", "dot"], label: str, boxes: dict[str, DoxygenBox], joins: list[tuple[str, str]]
) -> Picture:
    check_box_count(len(boxes))
    if not boxes:
        raise Unreadable("it has no boxes")
    position = {name: index for index, name in enumerate(boxes)}
    try:
        edges = [(position[tail], position[head]) for tail, head in joins]
    except KeyError as error:
        raise Unreadable(f"an edge leads to the box {error}, which is missing") from None
    drawn = list(boxes.values())
    if drawn[0].link or len({0, *(head for _, head in edges)}) < len(drawn):
        raise Unreadable("its first box, or an edge, is missing")
    return Picture(origin, kind, drawn[0].label or label, drawn, edges)
