"""Where everything is: pages within the site, and Doxygen's pages and the source outside it."""

from collections.abc import Iterable
from urllib.parse import quote, urlsplit

from generator.analyse.indexed import IndexedGraph
from generator.graph.model import Direction
from generator.graph.naming import OutputNames, page_stems
from generator.settings import Settings

HOME = "index.html"
DIRECTORIES = "directories.html"


def root_of(page: str) -> str:
    """The way from a page up to the site's root."""
    return "../" * page.count("/")


def folder_of(page: str) -> str:
    """With its final slash. Links from a folder are the same as from any page in it."""
    return page[: page.rfind("/") + 1]


def link(page: str, target: str) -> str:
    """`target` is a path from the site's root, or a full URL."""
    if target.startswith("/") or "://" in target:
        return target
    folder = folder_of(page)
    return target[len(folder) :] if folder and target.startswith(folder) else root_of(page) + target


def url_path(path: str) -> str:
    """Makes a path from the input safe to use as a relative link."""
    return quote("/".join(part for part in path.split("/") if part not in ("", "..")))


class Addresses:
    def __init__(self, indexed: IndexedGraph, directories: Iterable[str], settings: Settings) -> None:
        self._files = indexed.files
        self._settings = settings
        stems = page_stems(indexed.graph)
        self.stems = [stems[file.id] for file in indexed.files]
        self.pages = [f"{stem}.html" for stem in self.stems]
        # How scripts and shared URLs name a file. Unlike its number, this stays put as the project changes.
        self.keys = [stem.removeprefix("files/") if stem[0] == "f" else f"~{stem}" for stem in self.stems]
        names = OutputNames()
        self.directories = {path: f"dirs/{names.claim(path)}.html" if path else DIRECTORIES for path in directories}

    def dot(self, node: int, direction: Direction) -> str:
        return f"graphs/{self.stems[node]}.{direction.value}.dot"

    def doxygen(self, node: int) -> str | None:
        file, base = self._files[node], self._settings.doxygen_url
        if file.url and urlsplit(file.url.replace("[", "").replace("]", "")).scheme in ("http", "https"):
            return file.url
        if file.url and base and ":" not in file.url:
            return file.url if file.url.startswith("/") else base + file.url
        return base + url_path(file.doxygen_page) if base and file.doxygen_page else None

    def source(self, node: int, line: int | None = None) -> str | None:
        start, anchor = self.source_template(node) or (None, "")
        return (
            start + anchor.replace("{line}", str(line)).replace("{00line}", f"{line:05}") if start and line else start
        )

    def source_template(self, node: int) -> tuple[str, str] | None:
        """The file's source, and the anchor of a line in it. The repository comes before Doxygen's listing."""
        file, settings = self._files[node], self._settings
        if settings.source_url and file.path:
            start, _, anchor = settings.source_url.partition("#")
            start = start if "{path}" in start else start + "{path}"
            return start.replace("{path}", url_path(file.path)), f"#{anchor or 'L{line}'}"
        if settings.doxygen_url and file.listing:
            return settings.doxygen_url + url_path(file.listing), "#l{00line}"
        return None
