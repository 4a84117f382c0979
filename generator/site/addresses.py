"""Where everything is: pages within the site, and Doxygen's pages and the source outside it."""

import hashlib
import re
from collections import ChainMap
from collections.abc import Iterable, Mapping
from urllib.parse import quote

from generator.analysis.architecture import Architecture
from generator.analysis.indexed import IndexedGraph
from generator.analysis.levels import FileSet, Level, PartKind
from generator.draw.level_views import subject_of
from generator.draw.view import Target
from generator.model.digraph import Node
from generator.model.graph import Direction, File
from generator.model.lookup import display_path
from generator.model.paths import OutputNames, page_stems
from generator.settings import Links
from generator.site.values import Link

HOME = "index.html"
DIRECTORIES = "directories.html"
ARCHITECTURE = "architecture.html"

_WEB = re.compile("https?://", re.IGNORECASE)
_LINE = re.compile(r"\{(?:00)?line\}")


def root_of(page: str) -> str:
    """The way from a page up to the site's root."""
    return "../" * page.count("/")


def folder_of(page: str) -> str:
    """The folder of a page, with its final slash. Links from it are the same as from any page in it."""
    return page[: page.rfind("/") + 1]


def relative(page: str, target: str) -> str:
    """A link from a page. `target` is a path from the site's root, or a full URL."""
    if target.startswith("/") or "://" in target:
        return target
    folder = folder_of(page)
    return target[len(folder) :] if folder and target.startswith(folder) else root_of(page) + target


def url_path(path: str) -> str:
    """Makes a path from the input safe to use as a relative link."""
    return quote("/".join(part for part in path.split("/") if part not in ("", "..")))


class Addresses:
    def __init__(
        self,
        indexed: IndexedGraph,
        directories: Iterable[str],
        links: Links,
        doxygen_directories: Mapping[str, str] | None = None,
    ) -> None:
        """`doxygen_directories` has Doxygen's page for each directory."""
        base = links.doxygen_url
        self.doxygen_directories = {path: f"{base}{page}" for path, page in (doxygen_directories or {}).items()}
        page = next((file.doxygen_page for file in indexed.files if file.doxygen_page), "index.html")
        self.doxygen_index = base and f"{base}index.{url_path(page.rpartition('.')[2])}"
        self._files = indexed.files
        self._links = links
        stems = page_stems(indexed.graph)
        self.stems = [stems[file.id] for file in indexed.files]
        self.pages = [f"{stem}.html" for stem in self.stems]
        # How scripts and shared URLs name a file. Unlike its number, this stays put as the project changes.
        self.keys = [stem.removeprefix("files/") if stem[0] == "f" else f"~{stem}" for stem in self.stems]
        self.links = list(map(Link, indexed.labels, self.pages))
        self.targets = {
            file.id: Target(page, _tooltip(file), key)
            for file, page, key in zip(indexed.files, self.pages, self.keys, strict=True)
        }
        names = OutputNames()
        self.directories = {path: f"dirs/{names.claim(path)}.html" if path else DIRECTORIES for path in directories}
        if len(self.directories) == 1:  # then there is no tree to show
            self.directories[""] = "files.html"

    def dot(self, node: Node, direction: Direction) -> str:
        return f"graphs/{self.stems[node]}.{direction.value}.dot"

    def doxygen(self, node: Node) -> str | None:
        file, base = self._files[node], self._links.doxygen_url
        if file.url and _WEB.match(file.url):
            return file.url
        if file.url and base and ":" not in file.url:
            return file.url if file.url.startswith("/") else base + file.url
        return base + url_path(file.doxygen_page) if base and file.doxygen_page else None

    def breadcrumb(self, directory: str | None) -> list[Link]:
        names = [name for name in (directory or "").split("/") if name]
        return [Link(name, self.directories["/".join(names[:depth])]) for depth, name in enumerate(names, start=1)]

    def line_of(self, node: Node, line: int | None) -> Link | None:
        return Link(str(line), self.source(node, line)) if line else None

    def source(self, node: Node, line: int | None = None) -> str | None:
        if not (template := self.source_template(node)):
            return None
        url = "".join(template).replace("{line}", str(line or 1)).replace("{00line}", f"{line or 1:05}")
        return url if line else url.partition("#")[0]

    def source_template(self, node: Node) -> tuple[str, str] | None:
        """The URL of a line of the file, cut before its first placeholder. The repository comes before Doxygen."""
        file, links = self._files[node], self._links
        if links.source_url and file.path:
            url, _, anchor = links.source_url.partition("#")
            url = (url if "{path}" in url else url + "{path}").replace("{path}", url_path(file.path))
            if in_query := _LINE.search(url):
                return url[: in_query.start()], url[in_query.start() :] + (anchor and f"#{anchor}")
            return url, f"#{anchor or 'L{line}'}"
        if links.doxygen_url and file.listing:
            return links.doxygen_url + url_path(file.listing), "#l{00line}"
        return None


def _tooltip(file: File) -> str:
    return f"{display_path(file)}\n{file.short_brief}" if file.brief else display_path(file)


def needs_card(architecture: Architecture, part: FileSet) -> bool:
    """Whether no directory's page has just this part's files, so that the page which draws it has to list them."""
    return not part.outside and not architecture.is_whole(part)


def card_anchor(architecture: Architecture, part: FileSet) -> str:
    if part.is_component:
        names = [component.name for component in architecture.components]
        return f"im-component-{names.index(part.name) + 1}"
    # A directory that is split between components has a card for each share.
    name = part.name + architecture.component_of.get(part.files[0], "")
    return f"im-part-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def page_of(architecture: Architecture, addresses: Addresses, part: FileSet, cards_page: str) -> str:
    """Where a part's box leads: to just the files that it counts."""
    if needs_card(architecture, part):
        return f"{cards_page}#{card_anchor(architecture, part)}"
    page = addresses.directories[part.path]
    return f"{page}#im-files" if part.kind is PartKind.LOOSE_FILES and not part.outside else page


def targets_of(
    architecture: Architecture, addresses: Addresses, level: Level, cards_page: str
) -> ChainMap[str, Target]:
    """Where the parts of a level lead, and the files that they hold."""
    of_parts = {
        subject_of(part): Target(page_of(architecture, addresses, part, cards_page), part.name) for part in level.parts
    }
    return ChainMap(of_parts, addresses.targets)
