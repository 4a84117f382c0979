"""Where everything is: pages within the site, and Doxygen's pages and the source outside it."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote

from generator.analysis.architecture import Architecture, FileSet, Level
from generator.analysis.indexed import IndexedGraph
from generator.draw.overviews import subject_of
from generator.draw.view import Target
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
    """With its final slash. Links from a folder are the same as from any page in it."""
    return page[: page.rfind("/") + 1]


def relative(page: str, target: str) -> str:
    """`target` is a path from the site's root, or a full URL."""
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

    def dot(self, node: int, direction: Direction) -> str:
        return f"graphs/{self.stems[node]}.{direction.value}.dot"

    def doxygen(self, node: int) -> str | None:
        file, base = self._files[node], self._links.doxygen_url
        if file.url and _WEB.match(file.url):
            return file.url
        if file.url and base and ":" not in file.url:
            return file.url if file.url.startswith("/") else base + file.url
        return base + url_path(file.doxygen_page) if base and file.doxygen_page else None

    def breadcrumb(self, directory: str | None) -> list[Link]:
        names = [name for name in (directory or "").split("/") if name]
        return [Link(name, self.directories["/".join(names[:depth])]) for depth, name in enumerate(names, start=1)]

    def line_of(self, node: int, line: int | None) -> Link | None:
        return Link(str(line), self.source(node, line)) if line else None

    def source(self, node: int, line: int | None = None) -> str | None:
        if not (template := self.source_template(node)):
            return None
        url = "".join(template).replace("{line}", str(line or 1)).replace("{00line}", f"{line or 1:05}")
        return url if line else url.partition("#")[0]

    def source_template(self, node: int) -> tuple[str, str] | None:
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


def page_of(architecture: Architecture, addresses: Addresses, part: FileSet) -> str:
    if part.is_component:
        names = [component.name for component in architecture.components]
        return f"{ARCHITECTURE}#im-component-{names.index(part.name) + 1}"
    return addresses.directories[part.path]


def targets_of(architecture: Architecture, addresses: Addresses, level: Level) -> dict[str, Target]:
    return {subject_of(part): Target(page_of(architecture, addresses, part), part.name) for part in level.parts}
