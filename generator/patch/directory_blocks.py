"""What takes the place of one of Doxygen's directory graphs."""

from generator.analyse.architecture import Architecture
from generator.draw.fit import Frame, fit
from generator.draw.layout import Graphviz
from generator.draw.level_views import directory_views
from generator.draw.view import Target
from generator.formats.patch_record import SITE_FOLDER
from generator.patch.blocks import Block, is_plain_link
from generator.patch.directories import DirectoryPages, page_title
from generator.problems import plural
from generator.site.addresses import Addresses
from generator.site.values import Link, Picture


class DirectoryBlocks:
    def __init__(
        self, architecture: Architecture, addresses: Addresses, pages: DirectoryPages, frame: Frame, graphviz: Graphviz
    ) -> None:
        self._graphviz = graphviz
        self._architecture, self._pages, self._frame = architecture, pages, frame
        self._own_pages = {path: f"{SITE_FOLDER}/{page}" for path, page in addresses.directories.items()}
        hrefs = self._own_pages | {path: page for page, path in pages.paths.items() if path}
        self._targets = {f"{path}/": Target(href, _label(path)) for path, href in hrefs.items()}

    def of(self, page: str, linked: tuple[str, ...]) -> Block:
        """`linked` holds the old picture's links."""
        path = self._pages.paths.get(page, "")
        views = directory_views(self._architecture, path) if page in self._pages.paths else []  # else it holds no code
        drawing = fit(views, self._frame, self._graphviz) if views else None
        present = {page, *(self._targets[subject].href for subject in (drawing.view.subjects() if drawing else ()))}
        links = sorted(Link(self._title(href), href) for href in linked if href not in present and is_plain_link(href))
        return Block(
            page=page,
            title=_label(path),
            figure=drawing and Picture(drawing, self._targets),
            if_empty="No known include links it with another directory.",
            explore=Link(f"Explore {_label(path)}", self._own_pages[path]),
            links=links,
            summary=plural(len(links), "related page"),
        )

    def _title(self, href: str) -> str:
        path = self._pages.paths.get(href)
        return page_title(self._pages.folder, href) if path is None else _label(path)


def _label(path: str) -> str:
    return f"{path}/" if path else "the top level"
