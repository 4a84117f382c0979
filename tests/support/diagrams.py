"""What Doxygen's class, call and group graphs say, and what their replacements say. Shares no code with generator/."""

import posixpath
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pygraphviz
from lxml import etree, html

from tests.support.geometry import inside, points_of
from tests.support.pages import parse

_HEADINGS = {
    "Inheritance diagram": "inheritance",
    "Collaboration diagram": "collaboration",
    "Here is the call graph": "call",
    "Here is the caller graph": "caller",
}
_CLASS_KINDS = {
    "public": ("midnightblue", "steelblue1", "#63b8ff"),
    "protected": ("darkgreen",),
    "private": ("firebrick4", "#8b1a1a"),
    "usage": ("darkorchid3", "#9a32cd"),
    "template": ("orange",),
}
_GROUP_KINDS = {
    "subgroup": ("", "black"),
    "shared-class": ("orange",),
    "shared-namespace": ("blueviolet",),
    "shared-file": ("darkgreen",),
    "shared-member": ("darkorchid3", "#9a32cd"),
    "shared-page": ("firebrick4", "#8b1a1a"),
    "shared-directory": ("grey75", "#bfbfbf"),
}
_RED = ("red", "orangered")
_ROOT_FILLS = ("grey75", "#bfbfbf", "grey60", "#999999")
_HEADING = "ancestor::div[contains(@class, 'dyncontent')]/preceding-sibling::div[contains(@class, 'dynheader')][1]"
_BLOCKS = "//div[contains(@class, 'im-diagram')][figure]"


class Box(NamedTuple):
    name: str
    link: str
    cut: bool


class Edge(NamedTuple):
    """As its arrow points. One with no arrowhead has its ends in order."""

    tail: Box
    head: Box
    kind: str
    label: str


class Facts(NamedTuple):
    kind: str
    root: Box | None
    count: int
    boxes: set[Box]
    edges: Counter[Edge]


class Comparison(NamedTuple):
    """`left` and `different` start with the page."""

    same: list[Facts]
    left: list[tuple[str, str]]
    different: list[tuple[str, ...]]


def compare(original, patched, tag_url=""):
    """`tag_url` is where the tag file leads, which a .dot does not tell."""
    result = Comparison([], [], [])
    for page in pages_of(original):
        document = parse(Path(patched, page))
        replacements = _replacements(document, page)
        still_shown = {source for _, source in _pictures(document, page)}
        for kind, source in _pictures(parse(Path(original, page)), page):
            if source in still_shown:
                result.left.append((page, source))
            elif (new := next(replacements, None)) is None:
                result.different.append((page, source, "is gone"))
            elif (old := _old(original, source, kind, tag_url)) == new:
                result.same.append(new)
            else:
                result.different.append((page, source, *_differences(old, new)))
        result.different.extend((page, "has a block too many") for _ in replacements)
    return result


def pages_of(site):
    pages = (path.relative_to(site) for path in Path(site).rglob("*.*html"))
    return sorted(page.as_posix() for page in pages if page.parts[0] not in ("includemap", "search"))


def old_pictures(site):
    """The kind and the path of each."""
    return [picture for page in pages_of(site) for picture in _pictures(parse(Path(site, page)), page)]


def new_blocks(site):
    return [(page, block) for page in pages_of(site) for block in parse(Path(site, page)).xpath(_BLOCKS)]


def _differences(old, new):
    for field, before, after in zip(Facts._fields, old, new, strict=True):
        if before != after:
            lost, gained = (before - after, after - before) if field in ("boxes", "edges") else (before, after)
            yield f"{field}: {lost} became {gained}"


def _pictures(document, page):
    """Told by the English heading over each."""
    for image in document.xpath("//div[@class='center']//*[self::img or self::iframe] | //td//iframe | //td/img"):
        source = _from_root(page, image.get("src"))
        heading = image.xpath(f"normalize-space({_HEADING})")
        kind = next((kind for words, kind in _HEADINGS.items() if heading.startswith(words)), None)
        if Path(page).stem == "inherits" and "inherit_graph_" in source:
            yield "hierarchy", source
        elif kind:
            yield "group" if kind == "collaboration" and Path(source).stem == Path(page).stem else kind, source


def _from_root(start, link):
    if not link or "://" in link:
        return link or ""
    return unquote(posixpath.normpath(posixpath.join(posixpath.dirname(start), link)))


def _spaced(text):
    return " ".join(text.split())


def _label(lines):
    """An indented line goes on from the one before."""
    names = re.sub("\n[ \xa0]{2}", "", "\n".join(lines)).split("\n")
    return ", ".join(filter(None, map(_spaced, names)))


def _edge(tail, head, kind, label):
    return Edge(*(sorted((tail, head)) if kind.startswith("shared") else (tail, head)), kind, label)


def _old(site, source, kind, tag_url):
    dot = Path(site, source).with_suffix(".dot")
    nodes, lines = _read_dot(dot, tag_url) if dot.exists() else _read_svg(Path(site, source), source)
    boxes = {key: Box(_spaced(name), link, border in _RED) for key, (name, link, border, _) in nodes.items()}
    root = next((boxes[key] for key, (*_, fill) in nodes.items() if fill in _ROOT_FILLS), None)
    table = _GROUP_KINDS if kind == "group" else _CLASS_KINDS
    kinds = {colour: "calls" if "call" in kind else name for name, colours in table.items() for colour in colours}
    edges = Counter(_edge(boxes[tail], boxes[head], kinds[colour], label) for tail, head, colour, label in lines)
    return Facts(kind, root, len(boxes), set(boxes.values()), edges)


def _read_dot(path, tag_url):
    def text(label):
        return re.sub(r"\\(.)", lambda escape: {"l": "", "n": "\n"}.get(escape[1], escape[1]), label)

    graph, nodes, edges = pygraphviz.AGraph(string=path.read_text(encoding="utf-8")), {}, []
    for node in graph.nodes():
        tag_file, _, link = (node.attr["URL"] or "").rpartition("$")
        link = f"{tag_url}/{link}" if tag_file else link
        nodes[node] = text(node.attr["label"]), link, node.attr["color"], node.attr["fillcolor"]
    for edge in graph.edges():
        label = edge.attr["label"] or ""
        lines = html.fromstring(label).xpath("//td/text()") if label.startswith("<TABLE") else [text(label)]
        ends = edge[::-1] if edge.attr["dir"] == "back" else edge
        edges.append((*ends, edge.attr["color"] or "", _label(lines)))
    return nodes, edges


def _read_svg(path, source):
    drawing, nodes, edges = etree.parse(path), {}, []
    for group in drawing.iterfind(".//{*}g[@class='node']"):
        links = group.xpath(".//@*[local-name()='href']")
        shapes, name = group.findall(".//{*}polygon"), "".join(text.text for text in group.iterfind(".//{*}text"))
        link = _from_root(source, links[0] if links else "")
        nodes[group.findtext("{*}title")] = name, link, shapes[-1].get("stroke"), shapes[0].get("fill")
    for group in drawing.iterfind(".//{*}g[@class='edge']"):
        ends, shaft, head = (
            group.findtext("{*}title").split("->"),
            group.find(".//{*}path"),
            group.find(".//{*}polygon"),
        )
        if head is not None:
            tip, (start, *_, end) = points_of(head.get("points"))[0], points_of(shaft.get("d"))
            ends = ends[::-1] if abs(tip - start) < abs(tip - end) else ends
        texts = group.findall(".//{*}text")
        lines = [text.text for text in texts]
        if texts and texts[-1].get("text-anchor") == "middle":
            lines = ["".join(text.text + "\n" * (text.get("text-anchor") == "middle") for text in texts)]
        edges.append((*ends, shaft.get("stroke"), _label(lines)))
    return nodes, edges


def _replacements(document, page):
    """In the order of the old pictures. A lone class leaves a mark in its place, and is listed at the end."""
    lone_classes = iter(document.xpath("//div[contains(@class, 'im-lone-classes')]//li"))
    for element in document.xpath(f"{_BLOCKS} | //span[@class='im-listed']"):
        if element.tag == "div":
            yield _new(element, page)
        else:
            yield _lone_class(next(lone_classes), page)
    for row in lone_classes:
        yield _lone_class(row, page)


def _lone_class(row, page):
    box = Box(_spaced(row.text_content()), _from_root(page, row.xpath("string(a/@href)")), cut=False)
    return Facts("hierarchy", root=None, count=1, boxes={box}, edges=Counter())


def _new(block, page):
    def box(name, link):
        return Box(_spaced(name.removesuffix(" …")), _from_root(page, link), name.endswith(" …"))

    (svg,) = block.xpath(".//svg")
    drawn, frames, root, edges = [], [], None, Counter()
    for element in svg.xpath(".//*[contains(@class, 'im-box')]"):
        name = "".join(element.xpath("text/text()")) + " …" * ("…" in element.xpath("string(text/tspan)"))
        drawn.append(box(name, element.get("href")))
        frames.append([float(element.find("rect").get(key)) for key in ("x", "y", "width", "height")])
        root = drawn[-1] if "im-root" in element.classes else root
    for path in svg.xpath(".//path[@data-from]"):
        tail, head, kind = int(path.get("data-from")), int(path.get("data-to")), path.get("class").removeprefix("im-")
        corners = points_of(path.getnext().get("points"))
        if not kind.startswith("shared") and not any(inside(corner, frames[head], margin=6) for corner in corners):
            kind += ", with its arrowhead astray"
        lines = path.xpath("following-sibling::*[2][@class='im-label']/text/text()")
        edges[_edge(drawn[tail], drawn[head], kind, _label(lines))] += 1
    return Facts(svg.get("data-diagram"), root, len(drawn), set(drawn), edges)
