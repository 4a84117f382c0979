"""The boxes and edges of any graph that Doxygen gave to Graphviz, from its .dot or its SVG."""

import html
import re
from typing import NamedTuple

from lxml import etree

from generator.files import check_box_count, decode
from generator.problems import Unreadable

_SVG = "{http://www.w3.org/2000/svg}"
_XLINK = "{http://www.w3.org/1999/xlink}"
_TEXT, _LINK = f"{_SVG}text", f"{_SVG}a"
_BOX_PARTS = (_TEXT, _LINK, *(_SVG + shape for shape in ("polygon", "polyline", "ellipse", "path")))
_RED = ("red", "#ff0000", "orangered", "#ff4500")

_DOT_START = re.compile(r'digraph\s+["\w]')
# A label that is a table has a line for each row.
_DOT_STATEMENT = re.compile(r"^ *(Node\d+)(?: ?-> ?(Node\d+))? \[(.*(?:\n<.*)*)", re.MULTILINE)
_DOT_ATTRIBUTE = re.compile(r'\b(\w+)=(?:"((?:[^"\\]++|\\.)*+)"|<(<TABLE.*</TABLE>)>)', re.DOTALL)
_DOT_ESCAPE = re.compile(r"\\(.)")
_DOT_NAME = re.compile(r"(?:[^\\]|\\[^n])+|\\n")
_TABLE_CELL = re.compile(r"<TD\b[^<>]*>([^<>]*)</TD>")
_CONTINUED = "\xa0\xa0"

_PARSER = etree.XMLParser(
    encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True, huge_tree=True
)
_CODE_LINE = re.compile(r"<codeline .*")
_UNESCAPED = re.compile(
    r"<(?!sp[ /]|/?(?:highlight|ref|codeline)[ >]|/programlisting)|&(?!(?:[lg]t|amp|quot|apos|#\w+);)"
)


class DrawnBox(NamedTuple):
    """A box as Doxygen drew it. Only under UML_LOOK `has_compartments`."""

    label: str
    href: str
    tooltip: str
    border: str
    fill: str
    has_compartments: bool

    @property
    def truncated(self) -> bool:
        return self.border in _RED


class EdgeLook(NamedTuple):
    """How Doxygen drew an edge. Only under UML_LOOK `has_open_head`."""

    colour: str
    dashed: bool
    has_open_head: bool
    labels: tuple[str, ...]


class DrawnGraph(NamedTuple):
    """A graph as Doxygen drew it.

    `edges` join places in `boxes`. Include graphs have no use for their `looks`, so those are read on demand.
    """

    title: str
    boxes: list[DrawnBox]
    edges: list[tuple[int, int]]
    statements: list[str] | list[etree._Element]

    def looks(self) -> list[EdgeLook]:
        return [_dot_look(one) if isinstance(one, str) else _svg_look(one) for one in self.statements]


def parse_xml(data: bytes) -> etree._Element:
    """Parses Doxygen's XML or SVG.

    Doxygen copies bytes that are not UTF-8 from the sources into its XML, and a < or & after one unescaped.
    """
    if not data.isascii():
        text = decode(data)
        if "\ufffd" in text:
            text = _CODE_LINE.sub(lambda line: _UNESCAPED.sub(lambda sign: html.escape(sign[0]), line[0]), text)
        data = text.encode()
    try:
        return etree.fromstring(data, _PARSER)
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"it is not well-formed XML ({error.msg})") from error


def from_svg(data: bytes) -> DrawnGraph:
    label, boxes, joins, groups = "", {}, [], []
    for group in parse_xml(data).iter(f"{_SVG}g"):
        kind = group.get("class")
        if kind is None or len(group) == 0:
            continue
        title = group[0].text or ""
        if kind == "edge":
            tail, _, head = title.partition("->")
            joins.append((tail, head))
            groups.append(group)
        elif kind == "node":
            boxes[title] = _svg_box(group)
        elif kind == "graph" and group[0].tag == f"{_SVG}title":
            label = title
    return DrawnGraph(label, list(boxes.values()), _numbered(boxes, joins), groups)


def _svg_box(group: etree._Element) -> DrawnBox:
    label = href = tooltip = border = fill = ""
    shapes = 0
    for part in group.iter(_BOX_PARTS):
        if part.tag == _TEXT:
            label += part.text or ""
        elif part.tag == _LINK:
            href, tooltip = part.get(f"{_XLINK}href", ""), part.get(f"{_XLINK}title", "")
        else:
            border = part.get("stroke", "")
            fill = fill or part.get("fill", "")
            shapes += 1
    return DrawnBox(label, href, tooltip, border, fill, has_compartments=shapes > 1)


def _svg_look(group: etree._Element) -> EdgeLook:
    shaft = next(group.iter(f"{_SVG}path"), group)
    lines = [(text.text or "", text.get("text-anchor") == "start") for text in group.iter(f"{_SVG}text")]
    if lines and not lines[-1][1]:  # no table, so a line that is set to the left goes on in the next
        labels = _names("".join(line if goes_on else f"{line}\n" for line, goes_on in lines).split("\n"))
    else:
        labels = _names([line for line, _ in lines])
    has_open_head = any(head.get("fill") == "none" for head in group.iter(f"{_SVG}polygon"))
    return EdgeLook(shaft.get("stroke", ""), "stroke-dasharray" in shaft.attrib, has_open_head, labels)


def from_dot(text: str) -> DrawnGraph:
    if not _DOT_START.search(text) or not text.rstrip().endswith("}"):
        raise Unreadable("it is not a whole DOT graph")
    boxes, joins, statements = {}, [], []
    for tail, head, rest in _DOT_STATEMENT.findall(text):
        if head:
            joins.append((tail, head))
            statements.append(rest)
            continue
        values = _attributes(rest)
        boxes[tail] = DrawnBox(
            label=_unescaped(values.get("label", "")),
            href=_unescaped(values.get("URL", "")),
            tooltip=_unescaped(values.get("tooltip", "")),
            border=_unescaped(values.get("color", "")),
            fill=_unescaped(values.get("fillcolor", "")),
            has_compartments="table" in values or values.get("label", "").startswith("{"),
        )
    return DrawnGraph("", list(boxes.values()), _numbered(boxes, joins), statements)


def _attributes(statement: str) -> dict[str, str]:
    attributes = {}
    for key, value, table in _DOT_ATTRIBUTE.findall(statement):
        if table:
            attributes["table"] = table
        else:
            attributes[key] = value
    return attributes


def _dot_look(statement: str) -> EdgeLook:
    values = _attributes(statement)
    if "table" in values:
        lines = list(map(html.unescape, _TABLE_CELL.findall(values["table"])))
    else:
        lines = list(map(_unescaped, _DOT_NAME.findall(values.get("label", ""))))
    has_open_head = "arrowhead" in values or "arrowtail" in values
    return EdgeLook(values.get("color", ""), values.get("style") == "dashed", has_open_head, _names(lines))


def _unescaped(value: str) -> str:
    if "\\" not in value:
        return value
    return _DOT_ESCAPE.sub(lambda match: "" if match[1] in "ln" else match[1], value)


def _names(lines: list[str]) -> tuple[str, ...]:
    names = "\n".join(lines).replace(f"\n{_CONTINUED}", "").split("\n")
    return tuple(" ".join(name.split()) for name in names if name.strip())


def _numbered(boxes: dict[str, DrawnBox], joins: list[tuple[str, str]]) -> list[tuple[int, int]]:
    check_box_count(len(boxes))
    if not boxes:
        raise Unreadable("it has no boxes")
    position = {name: index for index, name in enumerate(boxes)}
    try:
        return [(position[tail], position[head]) for tail, head in joins]
    except KeyError as error:
        raise Unreadable(f"an edge leads to the box {error}, which is missing") from None
