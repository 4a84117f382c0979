"""Reads and draws a site's class, call and group graphs, each distinct one once, and makes their blocks."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import msgspec
from msgspec import structs

from generator.doxygen.diagrams import KeptBecause, Shown, diagrams_in, read_diagram
from generator.doxygen.folders import Folder
from generator.doxygen.marks import SITE_FOLDER, Mark, Unpatched, unpatch
from generator.doxygen.names import stem_of
from generator.draw.diagram_views import draw_diagram
from generator.draw.dot import DotWriter
from generator.draw.layout import Drawing, Graphviz
from generator.draw.view import Target, legend
from generator.files import read_bytes
from generator.model.diagram import Diagram, DiagramKind, Entity
from generator.output.incremental import SiteBuild
from generator.patch.blocks import is_plain_link
from generator.patch.target import DoxygenSite
from generator.problems import Unreadable
from generator.site.addresses import relative, url_path
from generator.site.values import Asset, Link, Page, Part, Picture

_DOT_FOLDER = "diagrams/"
# Encoded, they are small, quick to pass between processes, and equal if their graphs are.
_encode = msgspec.msgpack.Encoder().encode
_diagram, _drawing = msgspec.msgpack.Decoder(Diagram).decode, msgspec.msgpack.Decoder(Drawing).decode


class Hierarchy(Part, frozen=True):
    """What the page of the class hierarchy says once: the key to all its trees, and the classes that are in none."""

    caption: str
    legend: dict[str, str]
    lone_classes: list[Link]


class DiagramBlock(Page, frozen=True):
    """What takes the place of a class, call or group graph.

    Its paths lead from the root of Doxygen's site. A lone class of the hierarchy has no `figure`.

    The first block of the hierarchy is given it as `opens`, and the last as `closes`.
    """

    template = "diagram.html"
    figure: Picture | None
    kind: DiagramKind
    has_arrows: bool
    opens: Hierarchy | None = None
    closes: Hierarchy | None = None


class Redrawn(NamedTuple):
    shown: Shown
    block: DiagramBlock
    mark: Mark


class _LaidOutDiagram(NamedTuple):
    drawing: bytes
    dot: Asset


class Diagrams:
    """All of a site's diagrams.

    `on_page` has each page's diagrams by their old images. `kept` counts those that stay Doxygen's.
    """

    def __init__(self, target: DoxygenSite, kinds: Collection[str], width: int, build: SiteBuild) -> None:
        self._file_pages, pages = target.file_pages, target.pages
        found = build.map("Finding diagrams", partial(_read, target.site.folder, self._file_pages, kinds), pages)
        self.kept = Counter(one for some in found for one in some.values() if isinstance(one, str))
        self.on_page: dict[str, dict[str, bytes]] = {}
        for page, some in zip(pages, found, strict=True):
            if readable := {source: one for source, one in some.items() if isinstance(one, bytes)}:
                self.on_page[page] = readable
        # Equal diagrams share a DOT file, which is named after the one on the first page.
        distinct = {one: source for some in reversed(self.on_page.values()) for source, one in some.items()}
        distinct = {one: source for one, source in distinct.items() if not _is_lone_class(_diagram(one))}
        drawn = build.map("Redrawing", partial(_draw, width, Graphviz(), DotWriter()), list(distinct.items()))
        self._drawn = dict(zip(distinct, drawn, strict=True))

    @property
    def dot_files(self) -> list[Asset]:
        return [drawn.dot for drawn in self._drawn.values()]

    def of(self, href: str, unpatched: Unpatched, *, prune: bool) -> list[Redrawn]:
        if not (by_source := self.on_page.get(href)):
            return []
        stored = _stored(unpatched)
        redrawn = []
        lone_classes: list[Entity] = []
        for shown in diagrams_in(unpatched.page, href, is_file_page=href in self._file_pages):
            if encoded := by_source.get(shown.source):
                diagram = _diagram(encoded)
                pruned = prune or shown.image in stored
                original = shown.image if pruned else unpatched.page[shown.start : shown.end]
                mark = Mark(original.decode("latin-1"), (), diagram.kind, pruned, diagram=diagram if pruned else None)
                redrawn.append(Redrawn(shown, _block(href, diagram, self._drawn.get(encoded)), mark))
                if _is_lone_class(diagram):
                    lone_classes += diagram.entities
        if redrawn and redrawn[0].block.kind == "hierarchy":
            return _as_one_hierarchy(redrawn, lone_classes)
        return redrawn


def _is_lone_class(diagram: Diagram) -> bool:
    return diagram.kind == "hierarchy" and not diagram.relations


def _as_one_hierarchy(redrawn: list[Redrawn], lone_classes: list[Entity]) -> list[Redrawn]:
    caption = ""
    key: dict[str, str] = {}
    for one in redrawn:
        if one.block.figure:
            view = one.block.figure.drawing.view
            caption = view.caption
            key |= legend(view)
    hierarchy = Hierarchy(caption, key, [Link(entity.name, _href(entity)) for entity in lone_classes])
    blocks = [one.block for one in redrawn]
    blocks[0] = structs.replace(blocks[0], opens=hierarchy)
    blocks[-1] = structs.replace(blocks[-1], closes=hierarchy)
    return [one._replace(block=block) for one, block in zip(redrawn, blocks, strict=True)]


def _stored(unpatched: Unpatched) -> dict[bytes, Diagram]:
    return {mark.original.encode("latin-1"): mark.diagram for mark in unpatched.marks if mark.diagram}


def _read(folder: Folder, file_pages: set[str], kinds: Collection[str], href: str) -> dict[str, bytes | KeptBecause]:
    found: dict[str, bytes | KeptBecause] = {}
    with suppress(Unreadable):
        unpatched = unpatch(read_bytes(folder.path(href)))
        stored = _stored(unpatched)
        for shown in diagrams_in(unpatched.page, href, is_file_page=href in file_pages):
            read = stored.get(shown.image) or read_diagram(folder, shown)
            kind = read.kind if isinstance(read, Diagram) else shown.kind
            if kind in kinds or shown.image in stored:
                found[shown.source] = _encode(read) if isinstance(read, Diagram) else read
    return found


def _draw(width: int, graphviz: Graphviz, dot: DotWriter, job: tuple[bytes, str]) -> _LaidOutDiagram:
    encoded, source = job
    diagram = _diagram(encoded)
    view, layout = drawing = draw_diagram(diagram, width, graphviz)

    def target(subject: str) -> Target:
        href = _href(diagram.entities[int(subject)])
        return Target(href and relative(f"{SITE_FOLDER}/{_DOT_FOLDER}", href), "")

    return _LaidOutDiagram(
        _encode(drawing), Asset(f"{_DOT_FOLDER}{stem_of(source)}.dot", dot(view, target, sideways=layout.sideways))
    )


def _href(entity: Entity) -> str | None:
    return entity.href if entity.href and is_plain_link(entity.href) else None


def _block(page: str, diagram: Diagram, drawn: _LaidOutDiagram | None) -> DiagramBlock:
    figure = None
    if drawn:
        targets = {
            str(number): Target(_href(entity), f"{entity.name}\n{entity.brief}".strip())
            for number, entity in enumerate(diagram.entities)
        }
        dot = f"{SITE_FOLDER}/{url_path(drawn.dot.path)}"
        figure = Picture(_drawing(drawn.drawing), targets, dot, writes_dot=False)
    return DiagramBlock(page, diagram.entities[0].name, figure, diagram.kind, has_arrows=bool(diagram.relations))
