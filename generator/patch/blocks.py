"""The markup that takes the place of one of Doxygen's pictures."""

from dataclasses import replace
from itertools import chain, islice

from generator.analyse.indexed import IndexedGraph, Traversal
from generator.draw.file_views import external_views
from generator.draw.fit import Drawing, Frame, fit
from generator.draw.svg import Target
from generator.formats.patch_record import SITE_FOLDER
from generator.graph.model import Direction
from generator.problems import plural
from generator.read.names import decode_name, stem_of, without_listing_suffix
from generator.site.addresses import link, url_path
from generator.site.context import Link, Site
from generator.site.figures import figure_of, tooltip

_NEAREST_LISTED = 100


class Blocks:
    def __init__(self, site: Site) -> None:
        self._site = site
        graph = site.plan.graph
        # A header that a tag file documents has a page to link to, so here it gets a box like any file.
        files = tuple(file._replace(external=False) if file.url else file for file in graph.files)
        self._indexed = IndexedGraph(replace(graph, files=files)) if files != graph.files else site.indexed

    def render(
        self,
        file_id: str,
        direction: Direction,
        page: str,
        frame: Frame,
        linked: tuple[str, ...],
        heading: str | None,
    ) -> bytes | None:
        """`linked` holds the old picture's links. A `heading` marks a block that replaces nothing."""
        indexed, site = self._indexed, self._site
        node, traversal = indexed.number[file_id], indexed.towards(direction)
        drawing = self._drawing(traversal, node, frame)
        if drawing is None and heading:
            return None
        own_page = link(page, self._site_page(node))
        has_picture = site.indexed.towards(direction).next[self._site_node(node)]
        named = {cell.node for box in drawing.view.boxes for cell in box.cells} if drawing else set()
        unnamed = traversal.reach[node].bit_count() - len({other for other in named if other in indexed.project})
        links = self._further_links(traversal, node, page, named, linked)
        values = {
            "heading": heading,
            "figure": drawing
            and figure_of(drawing, lambda other: self._target(page, other), f"{own_page}#{direction.value}-list"),
            "nothing": "No such project file is known.",
            "label": indexed.labels[node],
            "page_href": f"{own_page}#{direction.value}" if has_picture else own_page,
            "links": links,
            "summary": f"{plural(len(links), 'more file')}" + (f" of {unnamed:,}" if unnamed > len(links) else ""),
        }
        # Character references keep it right whatever encoding the page declares.
        return site.theme.render("patch.html", values).encode("ascii", "xmlcharrefreplace")

    def _drawing(self, traversal: Traversal, node: int, frame: Frame) -> Drawing | None:
        if traversal.next[node]:
            return self._site.pictures.of(traversal, node, frame)
        if traversal.forwards and set(self._indexed.written[node]) - {node}:
            return fit(external_views(self._indexed, node), frame, self._site.layouts)
        return None

    def _site_page(self, node: int) -> str:
        return f"{SITE_FOLDER}/{self._site.addresses.pages[self._site_node(node)]}"

    def _site_node(self, node: int) -> int:
        return self._site.indexed.number[self._indexed.files[node].id]

    def _href(self, node: int) -> str:
        """From the root of Doxygen's site, or a URL."""
        file = self._indexed.files[node]
        if file.url and _is_plain_link(file.url):
            return file.url
        return url_path(file.doxygen_page) if file.doxygen_page else self._site_page(node)

    def _target(self, page: str, node: int) -> Target:
        key = self._site.addresses.keys[self._site_node(node)]
        return Target(link(page, self._href(node)), tooltip(self._indexed.files[node]), key)

    def _further_links(
        self, traversal: Traversal, node: int, page: str, named: set[int | None], linked: tuple[str, ...]
    ) -> list[Link]:
        """The nearest files that the picture does not name, and every other one that the old picture linked to."""
        indexed = self._indexed
        unnamed = (other for other in chain.from_iterable(traversal.levels(node)) if other not in named)
        listed = {self._href(other): indexed.labels[other] for other in islice(unnamed, _NEAREST_LISTED)}
        present = {
            _file_of(href) for href in chain(listed, (self._href(other) for other in named if other is not None))
        }
        for href in linked:
            if _file_of(href) not in present and _is_plain_link(href):
                known = indexed.number.get(_file_of(href))
                listed[href] = decode_name(_file_of(href)) if known is None else indexed.labels[known]
        return sorted(
            (Link(label, link(page, href)) for href, label in listed.items()),
            key=lambda found: found.text.casefold(),
        )


def _file_of(href: str) -> str:
    return without_listing_suffix(stem_of(href))


def _is_plain_link(href: str) -> bool:
    return ":" not in href or href.startswith(("http://", "https://", "file://"))
