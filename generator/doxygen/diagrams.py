"""Finds the class, call and group graphs in a page, and reads each from its SVG or its .dot."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from generator.doxygen.drawn import DrawnBox, DrawnGraph, EdgeLook, from_dot, from_svg
from generator.doxygen.folders import Folder
from generator.doxygen.links import attribute_text, from_root, hrefs_in
from generator.doxygen.names import is_hashed, short_number, stem_of
from generator.doxygen.pages import is_in_a_member
from generator.files import PICTURE_LIMIT, decode, read_bytes, read_text
from generator.model.diagram import Diagram, DiagramKind, Entity, Relation, RelationKind
from generator.model.graph import printable
from generator.problems import Unreadable

# <img src="graph.png" usemap="#graph"/>, or an <iframe> or <object> with its note for old browsers
_IMAGE = (
    rb'<(?:img|iframe|object)\b[^<>]*?\b(?:src|data)="(?P<source>[^"]+)"(?:[^<>]*?usemap="#(?P<usemap>[^"]*)")?[^<>]*>'
    rb"(?:\s*<p><b>[^<>]*</b></p>\s*</(?:iframe|object)>)?"
)
_ZOOMED = rb'(?:<!--[^<>]*-->\s*)?(?P<zoom><div class="zoom">\s*)?%s(?(zoom)\s*</div>)' % _IMAGE
# The image map that follows a bitmap.
_MAP = rb"\s*(?:<!--[^<>]*-->\s*)?<map\b[^<>]*>(?P<areas>(?:\s*<area\b[^<>]*>)*+)\s*</map>"
# The page that the legend links to explains Doxygen's colours, so it goes with them.
_LEGEND = rb'\s*<center><span class="legend">\[<a\b[^<>]*>[^<>]*</a>\]</span></center>'
_CENTRED = re.compile(
    rb'(?P<image><div class="center">\s*%s\s*(?:</div>|(?P<built_in>(?=<map\b))))(?:%s)?(?:%s)?'
    % (_ZOOMED, _MAP, _LEGEND)
)
_IN_HIERARCHY = re.compile(rb"(?<=<tr><td>)(?P<image>%s)(?:%s)?(?P<built_in>(?!))?" % (_ZOOMED, _MAP))
_COLLABORATION = re.compile(rb"[CcKk]oll?abora")

_KIND_BY_ENDING: dict[str, DiagramKind] = {
    "_icgraph": "caller",
    "_cgraph": "call",
    "__inherit__graph": "inheritance",
    "_inherit__map": "inheritance",
    "__coll__graph": "collaboration",
    "_coll__map": "collaboration",
}
# A .dot names a colour, and an SVG may give its value.
_COLOURS = {
    "#191970": "midnightblue",
    "#63b8ff": "steelblue1",
    "#006400": "darkgreen",
    "#8b1a1a": "firebrick4",
    "#9a32cd": "darkorchid3",
    "#ffa500": "orange",
    "#8a2be2": "blueviolet",
    "#bfbfbf": "grey75",
}
_LIGHT_GREYS = ("grey75", "#bfbfbf", "grey60", "#999999")
_CLASS_EDGES: dict[tuple[str, bool], RelationKind] = {
    ("midnightblue", False): "public",
    ("steelblue1", False): "public",
    ("darkgreen", False): "protected",
    ("firebrick4", False): "private",
    ("darkorchid3", True): "usage",
    ("orange", True): "template",
}
_GROUP_EDGES: dict[tuple[str, bool], RelationKind] = {
    ("", False): "subgroup",
    ("black", False): "subgroup",
    ("orange", True): "shared-class",
    ("blueviolet", True): "shared-namespace",
    ("darkgreen", True): "shared-file",
    ("darkorchid3", True): "shared-member",
    ("firebrick4", True): "shared-page",
    ("grey75", True): "shared-directory",
}

KeptBecause = Literal["bitmap", "uml", "built-in", "too large", "unreadable"]

# Past this many arrows, Graphviz may need longer than we allow it.
MOST_RELATIONS = 3_000


class Shown(NamedTuple):
    """A diagram as a page shows it.

    The `image` in a page, with its map and legend up to `end`. `source` and the map's `links` lead from the root.
    """

    start: int
    end: int
    image: bytes
    source: str
    kind: DiagramKind
    links: list[str]
    built_in: bool


def diagrams_in(page: bytes, href: str, *, is_file_page: bool) -> Iterator[Shown]:
    last: Shown | None = None
    for found in (_IN_HIERARCHY if stem_of(href) == "inherits" else _CENTRED).finditer(page):
        source = from_root(href, attribute_text(found["source"]))
        stem, built_in = stem_of(source), found["built_in"] is not None
        names = stem, decode(found["usemap"] or b"")
        kind = next((kind for name in names for ending, kind in _KIND_BY_ENDING.items() if name.endswith(ending)), None)
        is_unnamed = not kind and (short_number(stem) is not None or is_hashed(stem))
        if stem.startswith("inherit_graph_"):
            kind = "hierarchy"
        elif built_in:
            kind = "inheritance"
        elif stem == stem_of(href):
            kind = "group"
        elif is_unnamed and (not is_file_page or is_in_a_member(page, found.start())):
            kind = _class_graph_kind(page, found.start(), last)
        if kind:
            last = Shown(
                start=found.start(),
                end=found.end(),
                image=found["image"],
                source=source,
                kind=kind,
                links=[from_root(href, link) for link in hrefs_in(found["areas"] or b"")],
                built_in=built_in,
            )
            yield last


def _class_graph_kind(page: bytes, start: int, last: Shown | None) -> DiagramKind:
    """The kind of a class graph that has no telling name:

    By its heading; in a language that has another word, by its place. Later, an edge of usage decides too.
    """
    heading = page.rfind(b'class="dynheader', 0, start)
    follows = last and last.kind == "inheritance" and b"memitem" not in page[last.end : heading]
    return "collaboration" if follows or _COLLABORATION.search(page, heading, start) else "inheritance"


def read_diagram(folder: Folder, shown: Shown) -> Diagram | KeptBecause:
    dot = shown.source.rpartition(".")[0] + ".dot"
    try:
        if shown.built_in:
            return "built-in"
        if shown.source.endswith(".svg") and shown.source in folder.files:
            drawn = from_svg(read_bytes(folder.path(shown.source), PICTURE_LIMIT))
            hrefs = [box.href and from_root(shown.source, box.href) for box in drawn.boxes]
        elif dot in folder.files:
            drawn = from_dot(read_text(folder.path(dot), PICTURE_LIMIT))
            hrefs = [box.href and _resolved(box.href, shown.links) for box in drawn.boxes]
        else:
            return "unreadable" if shown.source.endswith(".svg") else "bitmap"
        return _diagram(shown.kind, drawn, hrefs)
    except Unreadable:
        return "unreadable"


def _resolved(url: str, links: Sequence[str]) -> str:
    """The address of a link in a .dot.

    A .dot names only the tag file of another site. The page's image map has the address.
    """
    tag_file, _, target = url.rpartition("$")
    if not tag_file:
        return target
    for link in links:
        if link == target or link.endswith(f"/{target}"):
            return link
    raise Unreadable("a link in it is not in the page's image map")


def _diagram(kind: DiagramKind, drawn: DrawnGraph, hrefs: list[str]) -> Diagram | KeptBecause:
    looks = drawn.looks()
    if any(box.has_compartments for box in drawn.boxes) or any(look.has_open_head for look in looks):
        return "uml"
    if len(drawn.edges) > MOST_RELATIONS:
        return "too large"
    # But in a call graph, Doxygen writes each edge against its arrow.
    relations = []
    for (tail, head), look in zip(drawn.edges, looks, strict=True):
        if kind != "call":
            tail, head = head, tail
        relations.append(Relation(tail, head, _relation_kind(kind, look), look.labels))
    if kind == "inheritance" and any(relation.kind == "usage" for relation in relations):
        kind = "collaboration"
    return Diagram(kind, tuple(map(_entity, drawn.boxes, hrefs)), tuple(relations))


def _relation_kind(kind: DiagramKind, look: EdgeLook) -> RelationKind:
    if kind in ("call", "caller"):
        return "calls"
    kinds = _GROUP_EDGES if kind == "group" else _CLASS_EDGES
    if found := kinds.get((_COLOURS.get(look.colour, look.colour), look.dashed)):
        return found
    raise Unreadable(f"an edge has the unknown colour {look.colour}")


def _entity(box: DrawnBox, href: str) -> Entity:
    name, brief = (printable(" ".join(text.split())) for text in (box.label, box.tooltip))
    is_root = box.fill in _LIGHT_GREYS
    return Entity(
        name,
        printable(href),
        brief,
        root=is_root,
        cut=box.truncated,
        undocumented=box.border in _LIGHT_GREYS and not is_root,
    )
