"""Finds the directory pages that show a graph, and which of our directories each one stands for."""

import html
import posixpath
import re
from contextlib import suppress
from typing import NamedTuple

from generator.formats.patch_marks import unpatch
from generator.graph.model import IncludeGraph
from generator.patch.old_pictures import Image
from generator.problems import Unreadable
from generator.read.folders import Folder
from generator.read.pages import from_root
from generator.text import decode, plain, read_bytes

KIND = "directory"

# Whatever CREATE_SUBDIRS and SHORT_NAMES say, these pages lie at the root, under these names.
_PAGE = re.compile(r"dir_[0-9a-f]{32}\.(?!js$)[\w.]+")
_IMAGE = re.compile(
    rb'<div class="center">\s*(?:<div class="zoom">\s*)?<\w+\s[^<>]*?"(?P<source>dir_\w+_dep\.\w+)"'
    rb'(?:[^<>]*?usemap="#(?P<usemap>[^"]*)")?'
)
_ENTRY_CELL = re.compile(rb'<td class="memItem(?:Left|Right)".*?</td>', re.DOTALL)
_HREF = re.compile(rb'href="([^"#]+)"')
_BREADCRUMB_STEP = re.compile(rb'<li class="navelem"><a\b[^<>]*?(dir_[0-9a-f]{32}\.[\w.]+)"')
_TITLE = re.compile(rb'<h3>(?P<relation>[^<]*)</h3>\s*<table class="dirtab"|<div class="title">(?P<directory>[^<]*)')


class DirectoryPages(NamedTuple):
    """`paths` has our path for each page that stands for a directory of the graph; `drawn`, those with a graph."""

    folder: Folder
    paths: dict[str, str]
    drawn: list[str]


def directory_pages(folder: Folder) -> list[str]:
    return [name for name in folder.files if _PAGE.fullmatch(name)]


def directory_image(page: bytes) -> Image | None:
    found = _IMAGE.search(page)
    return Image(found.start(), decode(found["source"]), KIND, found["usemap"]) if found else None


def find_directories(folder: Folder, graph: IncludeGraph) -> DirectoryPages:
    """Doxygen's names for directories depend on many settings, so a page is known by the files that it lists."""
    pages = {}
    for name in directory_pages(folder):
        with suppress(Unreadable):
            pages[name] = unpatch(read_bytes(folder.path(name))).page
    drawn = [name for name, page in pages.items() if directory_image(page)]
    parents = {entry: name for name, page in pages.items() for entry in _entries(name, page)}
    paths: dict[str, str] = {}
    for file in graph.project_files:
        if file.doxygen_page and file.path:
            path = file.path
            for name in _above(file.doxygen_page, parents) or _in_breadcrumb(folder, file.doxygen_page):
                path = posixpath.dirname(path)
                paths[name] = paths.get(name) or path  # `strip_prefix` can make several of them the top level
    return DirectoryPages(folder, paths, [name for name in drawn if name in paths or not graph.excluded])


def _above(entry: str, parents: dict[str, str]) -> list[str]:
    """Nearest first."""
    found: list[str] = []
    while (entry := parents.get(entry, "")) and entry not in found:
        found.append(entry)
    return found


def _in_breadcrumb(folder: Folder, href: str) -> list[str]:
    """Up to Doxygen 1.9.1, a directory's page does not list undocumented files."""
    with suppress(Unreadable):
        return [decode(name) for name in reversed(_BREADCRUMB_STEP.findall(read_bytes(folder.path(href))))]
    return []


def _entries(name: str, page: bytes) -> set[str]:
    """The pages of its files and subdirectories."""
    cells = b"".join(_ENTRY_CELL.findall(page))
    return {from_root(name, html.unescape(decode(href))) for href in _HREF.findall(cells)}


def page_title(folder: Folder, name: str) -> str:
    """Of a page that a graph links to: an excluded directory's, or the list of the includes behind an arrow."""
    with suppress(Unreadable):
        if name in folder.files and (found := _TITLE.search(read_bytes(folder.path(name)))):
            return plain(decode(found["relation"] or found["directory"] or b"")) or name
    return name
