"""Reads and draws a site's class, call and group graphs, each distinct one once, and makes their blocks."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import msgspec

from generator.doxygen.diagrams import Obstacle, Shown, diagrams_in, read_diagram
from generator.doxygen.folders import Folder
from generator.doxygen.marks import SITE_FOLDER, Mark, Unpatched, unpatch
from generator.doxygen.names import stem_of
from generator.draw.diagram_views import draw_diagram
from generator.draw.dot import DotWriter
from generator.draw.layout import Drawing, Graphviz
from generator.draw.view import CUT, Target
from generator.files import read_bytes
from generator.model.diagram import Diagram, Entity, RelationKind
from generator.output.incremental import Build
from generator.patch.blocks import is_plain_link
from generator.patch.target import DoxygenSite
from generator.problems import Unreadable
from generator.site.addresses import relative, url_path
from generator.site.values import Asset, Link, Page, Part, Picture

_DOT_FOLDER = "diagrams/"
# Encoded, they are small, quick to pass between processes, and equal if their graphs are.
_encode = msgspec.msgpack.Encoder().encode
_diagram, _drawing = msgspec.msgpack.Decoder(Diagram).decode, msgspec.msgpack.Decoder(Drawing).decode


class Folded(Part, frozen=True):
    """A relation that the picture leaves out, or with no `kind` an entity that has none."""

    tail: Link
    kind: RelationKind | None = None
    head: Link | None = None
    labels: tuple[str, ...] = ()


class DiagramBlock(Page, frozen=True):
    """Its paths lead from the root of Doxygen's site."""

    template = "diagram.html"
    figure: Picture
    folded: list[Folded]
    boxes_folded: int
    folds_a_cut: bool
    is_lone: bool


class Redrawn(NamedTuple):
    shown: Shown
    block: DiagramBlock
    mark: Mark


class _Drawn(NamedTuple):
    drawing: bytes
    dot: Asset


class Diagrams:
    """`on_page` has each page's diagrams by their old images. `kept` counts those that stay Doxygen's."""

    def __init__(self, target: DoxygenSite, kinds: Collection[str], width: int, turn: Build) -> None:
        self._file_pages, pages = target.file_pages, target.pages
        found = turn.map("Finding diagrams", partial(_read, target.site.folder, self._file_pages, kinds), pages)
        self.kept = Counter(one for some in found for one in some.values() if isinstance(one, str))
        self.on_page = {
            page: readable
            for page, some in zip(pages, found, strict=True)
            if (readable := {source: one for source, one in some.items() if isinstance(one, bytes)})
        }
        distinct = {one: source for some in reversed(self.on_page.values()) for source, one in some.items()}
        drawn = turn.map("Redrawing", partial(_draw, width, Graphviz(), DotWriter()), list(distinct.items()))
        self._drawn = dict(zip(distinct, drawn, strict=True))

    @property
    def dot_files(self) -> list[Asset]:
        return [drawn.dot for drawn in self._drawn.values()]

    def of(self, href: str, unpatched: Unpatched, prune: bool) -> Iterator[Redrawn]:
        if not (by_source := self.on_page.get(href)):
            return
        stored = _stored(unpatched)
        for shown in diagrams_in(unpatched.page, href, href in self._file_pages):
            if encoded := by_source.get(shown.source):
                diagram, drawn = _diagram(encoded), self._drawn[encoded]
                pruned = prune or shown.image in stored
                original = shown.image if pruned else unpatched.page[shown.start : shown.end]
                mark = Mark(original.decode("latin-1"), (), diagram.kind, pruned, diagram=diagram if pruned else None)
                yield Redrawn(shown, _block(href, diagram, _drawing(drawn.drawing), drawn.dot.path), mark)


def _stored(unpatched: Unpatched) -> dict[bytes, Diagram]:
    return {mark.original.encode("latin-1"): mark.diagram for mark in unpatched.marks if mark.diagram}


def _read(folder: Folder, file_pages: set[str], kinds: Collection[str], href: str) -> dict[str, bytes | Obstacle]:
    found: dict[str, bytes | Obstacle] = {}
    with suppress(Unreadable):
        unpatched = unpatch(read_bytes(folder.path(href)))
        stored = _stored(unpatched)
        for shown in diagrams_in(unpatched.page, href, href in file_pages):
            read = stored.get(shown.image) or read_diagram(folder, shown)
            if (shown if isinstance(read, str) else read).kind in kinds or shown.image in stored:
                found[shown.source] = read if isinstance(read, str) else _encode(read)
    return found


def _draw(width: int, graphviz: Graphviz, dot: DotWriter, job: tuple[bytes, str]) -> _Drawn:
    encoded, source = job
    diagram = _diagram(encoded)
    view, layout = drawing = draw_diagram(diagram, width, graphviz)

    def target(subject: str) -> Target:
        href = _href(diagram.entities[int(subject)])
        return Target(href and relative(f"{SITE_FOLDER}/{_DOT_FOLDER}", href), "")

    return _Drawn(_encode(drawing), Asset(f"{_DOT_FOLDER}{stem_of(source)}.dot", dot(view, target, layout.sideways)))


def _href(entity: Entity) -> str | None:
    return entity.href if entity.href and is_plain_link(entity.href) else None


def _block(page: str, diagram: Diagram, drawing: Drawing, dot: str) -> DiagramBlock:
    def link(number: int) -> Link:
        entity = diagram.entities[number]
        return Link(entity.name + CUT * entity.cut, _href(entity))

    targets = {
        str(number): Target(_href(entity), f"{entity.name}\n{entity.brief}".strip())
        for number, entity in enumerate(diagram.entities)
    }
    left_out = set(range(len(targets))).difference(map(int, drawing.view.subjects()))
    relations = [one for one in diagram.relations if one.tail in left_out or one.head in left_out]
    folded = [Folded(link(one.tail), one.kind, link(one.head), one.labels) for one in relations]
    folded += [Folded(link(number)) for number in sorted(left_out.difference(*((r.tail, r.head) for r in relations)))]
    return DiagramBlock(
        page=page,
        title=drawing.view.title,
        figure=Picture(drawing, targets, f"{SITE_FOLDER}/{url_path(dot)}", writes_dot=False),
        folded=folded,
        boxes_folded=len(left_out),
        folds_a_cut=any(diagram.entities[number].cut for number in left_out),
        is_lone=not diagram.relations,
    )
