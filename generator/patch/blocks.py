"""What takes the place of one of Doxygen's pictures."""

from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import msgspec
from msgspec import structs

from generator.analysis.architecture import Architecture
from generator.analysis.indexed import IndexedGraph, Traversal
from generator.doxygen.marks import SITE_FOLDER
from generator.doxygen.names import decode_name, stem_of, without_listing_suffix
from generator.draw.file_views import FilePictures, external_views
from generator.draw.layout import PAGE_FRAME, Drawing, Frame, Graphviz, fit
from generator.draw.level_views import aside_in_words, directory_title, level_views, subject_of
from generator.draw.view import Target
from generator.model.digraph import Node
from generator.model.graph import Direction, File
from generator.output.incremental import SiteBuild
from generator.patch.survey import DirectoryPages, page_title
from generator.problems import plural
from generator.site.addresses import Addresses, needs_card, targets_of, url_path
from generator.site.values import Link, Page, Picture

_decode = msgspec.msgpack.Decoder(Drawing).decode

_NEAREST_LISTED = 100


class _Root(NamedTuple):
    node: Node
    direction: Direction


class LaidOutPictures(FilePictures):
    """Every file's pictures, laid out in advance. They are kept encoded, which makes them small, and quick to pass
    between processes.
    """

    def __init__(self, indexed: IndexedGraph, frame: Frame, build: SiteBuild) -> None:
        super().__init__()
        self._indexed = indexed
        roots = [
            _Root(node, direction)
            for direction in Direction
            # Files with the same neighbours share a picture, so they should meet in one process.
            for node in sorted(indexed.project, key=indexed.towards(direction).next.__getitem__)
            if indexed.towards(direction).next[node]
        ]
        work = partial(_draw, FilePictures(), indexed, tuple(dict.fromkeys((PAGE_FRAME, frame))))
        self._encoded = dict(zip(roots, build.map("Laying out", work, roots), strict=True))

    def of(self, traversal: Traversal, root: Node, frame: Frame) -> Drawing:
        encoded = self._encoded.get(_Root(root, traversal.direction), {}).get(frame)
        if encoded and traversal.indexed is self._indexed:
            return _decode(encoded)
        return super().of(traversal, root, frame)


def _draw(pictures: FilePictures, indexed: IndexedGraph, frames: tuple[Frame, ...], root: _Root) -> dict[Frame, bytes]:
    drawings = pictures.in_each(indexed.towards(root.direction), root.node, frames)
    return dict(zip(frames, map(msgspec.msgpack.encode, drawings), strict=True))


class Block(Page, frozen=True):
    """What takes the place of a picture.

    Its paths lead from the root of Doxygen's site. It has no `figure` if there is nothing to draw.
    """

    template = "patch.html"
    figure: Picture | None
    if_empty: str
    explore: Link
    links: list[Link]
    summary: str
    omits_externals: bool = False


class FileBlocks:
    def __init__(self, indexed: IndexedGraph, addresses: Addresses, pictures: FilePictures, frame: Frame) -> None:
        self._in_site, self._pictures, self._frame = indexed, pictures, frame
        graph = indexed.graph
        # A header that a tag file documents has a page to link to, so here it gets a box like any file.
        files = tuple(file._replace(external=False) if file.url else file for file in graph.files)
        self._indexed = IndexedGraph(replace(graph, files=files)) if files != graph.files else indexed
        self._own_pages = {file_id: f"{SITE_FOLDER}/{target.href}" for file_id, target in addresses.targets.items()}
        self._targets = {
            file.id: structs.replace(addresses.targets[file.id], href=self._href(file)) for file in graph.files
        }

    def of(self, file_id: str, direction: Direction, page: str, linked: tuple[str, ...] = ()) -> Block:
        """The block for a file's picture. `linked` holds the old picture's links."""
        indexed, own_page = self._indexed, self._own_pages[file_id]
        node, traversal = indexed.number[file_id], indexed.towards(direction)
        drawing = self._drawing(traversal, node)
        has_picture = self._in_site.towards(direction).next[self._in_site.number[file_id]]
        boxes = drawing.view.boxes if drawing else []
        named = {indexed.number[cell.subject] for box in boxes for cell in box.cells if cell.subject}
        unnamed = traversal.reach[node].bit_count() - sum(other in indexed.project for other in named)
        links = self._further_links(traversal, node, named, linked)
        return Block(
            page=page,
            title=indexed.labels[node],
            figure=drawing and Picture(drawing, self._targets, fold_href=f"{own_page}#{direction.value}-list"),
            if_empty="No such project file is known.",
            explore=Link(
                f"Explore {indexed.labels[node]}", f"{own_page}#{direction.value}" if has_picture else own_page
            ),
            links=links,
            summary=plural(len(links), "more file") + (f" of {unnamed:,}" if unnamed > len(links) else ""),
            omits_externals=traversal.forwards and bool(traversal.next[node]),
        )

    def _drawing(self, traversal: Traversal, node: Node) -> Drawing | None:
        if traversal.next[node]:
            return self._pictures.of(traversal, node, self._frame)
        if traversal.forwards and set(self._indexed.written[node]) - {node}:
            return fit(external_views(self._indexed, node), self._frame, self._pictures.graphviz)
        return None

    def _href(self, file: File) -> str:
        if file.url and is_plain_link(file.url):
            return file.url
        return url_path(file.doxygen_page) if file.doxygen_page else self._own_pages[file.id]

    def _further_links(self, traversal: Traversal, node: Node, named: set[int], linked: tuple[str, ...]) -> list[Link]:
        """The nearest files that the picture does not name, and every other one that the old picture linked to."""
        indexed = self._indexed

        def href_of(other: int) -> str:
            return self._targets[indexed.files[other].id].href or ""

        unnamed = (other for other in chain.from_iterable(traversal.levels(node)) if other not in named)
        listed = {href_of(other): indexed.labels[other] for other in islice(unnamed, _NEAREST_LISTED)}
        present = set(map(_file_of, chain(listed, map(href_of, named)))) if linked else set()
        for href in linked:
            if _file_of(href) not in present and is_plain_link(href):
                known = indexed.number.get(_file_of(href))
                listed[href] = decode_name(_file_of(href)) if known is None else indexed.labels[known]
        return sorted((Link(label, href) for href, label in listed.items()), key=lambda link: link.text.casefold())


def _file_of(href: str) -> str:
    return without_listing_suffix(stem_of(href))


def is_plain_link(href: str) -> bool:
    return ":" not in href or href.startswith(("http://", "https://", "file://"))


class DirectoryBlocks:
    def __init__(
        self, architecture: Architecture, addresses: Addresses, pages: DirectoryPages, frame: Frame, graphviz: Graphviz
    ) -> None:
        self._graphviz = graphviz
        self._architecture, self._pages, self._frame = architecture, pages, frame
        self._addresses = addresses
        self._doxygen_pages = {path: page for page, path in pages.paths.items() if path}

    def of(self, page: str, linked: tuple[str, ...]) -> Block:
        """The block for a directory's picture. `linked` holds the old picture's links."""
        path = self._pages.paths.get(page, "")
        figure = self._picture(path) if page in self._pages.paths else None  # else it holds no code
        present = {page, *(target.href for target in (figure.targets.values() if figure else ()))}
        links = sorted(Link(self._title(href), href) for href in linked if href not in present and is_plain_link(href))
        return Block(
            page=page,
            title=_label(path),
            figure=figure,
            if_empty="No known include links it with another directory.",
            explore=Link(f"Explore {_label(path)}", f"{SITE_FOLDER}/{self._addresses.directories[path]}"),
            links=links,
            summary=plural(len(links), "related page"),
        )

    def _picture(self, path: str) -> Picture | None:
        """A directory's picture.

        A box leads to Doxygen's page for its directory or, if that has other files too, to ours.
        """
        architecture, addresses = self._architecture, self._addresses
        level = architecture.around(path)
        if not level.dependencies:
            return None
        view, layout = fit(level_views(architecture, level, directory_title(path)), self._frame, self._graphviz)
        ours = targets_of(architecture, addresses, level, addresses.directories[path])
        targets = {
            subject: structs.replace(ours[subject], href=f"{SITE_FOLDER}/{ours[subject].href}")
            for subject in view.subjects()
        }
        for part in level.parts:
            doxygen_page = self._doxygen_pages.get(part.path)
            if subject_of(part) in targets and doxygen_page and not needs_card(architecture, part):
                targets[subject_of(part)] = Target(doxygen_page, _label(part.path))
        caption = f"{view.caption} {aside_in_words(level)}".strip()
        return Picture(Drawing(replace(view, caption=caption), layout), targets)

    def _title(self, href: str) -> str:
        path = self._pages.paths.get(href)
        return page_title(self._pages.folder, href) if path is None else _label(path)


def _label(path: str) -> str:
    return f"{path}/" if path else "the top level"
