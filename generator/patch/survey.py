"""What Doxygen's pages tell of how it was set up: their width, headings, directories, and hidden pictures."""

import html
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

from generator.doxygen.folders import Folder
from generator.doxygen.html import HtmlSite
from generator.doxygen.links import from_root, hrefs_in
from generator.doxygen.marks import unpatch
from generator.doxygen.pages import embeds
from generator.draw.layout import PAGE_FRAME, Frame
from generator.files import decode, plain, read_bytes
from generator.model.graph import Direction, File, IncludeGraph
from generator.patch.editing import Image, image_of, old_picture
from generator.patch.target import DoxygenSite
from generator.problems import Unreadable
from generator.site.addresses import root_of

_NAME = "\0"
_ENGLISH = {Direction.INCLUDES: f"What {_NAME} includes:", Direction.INCLUDED_BY: f"What includes {_NAME}:"}
_HEADING = re.compile(rb'class="dynheader[^<>]{0,500}+>(.{0,4000}?)</div>', re.DOTALL)
_SECTION = re.compile(
    r'(<div id="dynsection-\d+"[^<>]*>\s*(?:<img\b[^<>]*>\s*|(?:</?span\b[^<>]*>)+))[^<]*'
    r'(</div>\s*<div id="dynsection-\d+-summary"[^<>]*>\s*</div>\s*<div id="dynsection-\d+-content"[^<>]*>)'
)
_SECTION_ID = re.compile(r"dynsection-\d+")
_IMAGE_FOLDER = re.compile(r'(?<=src=")(\.\./)*')

KIND = "directory"

# Whatever CREATE_SUBDIRS and SHORT_NAMES say, these pages lie at the root, under these names.
_PAGE = re.compile(r"dir_[0-9a-f]{32}\.(?!js$)[\w.]+")
_IMAGE = re.compile(
    rb'<div class="center">\s*(?:<div class="zoom">\s*)?<\w+\s[^<>]*?"(?P<source>dir_\w+_dep\.\w+)"'
    rb'(?:[^<>]*?usemap="#(?P<usemap>[^"]*)")?'
)
_ENTRY_CELL = re.compile(rb'<td class="memItem(?:Left|Right)".*?</td>', re.DOTALL)
_BREADCRUMB_STEP = re.compile(rb'<li class="navelem"><a\b[^<>]*?(dir_[0-9a-f]{32}\.[\w.]+)"')
_TITLE = re.compile(rb'<h3>(?P<relation>[^<]*)</h3>\s*<table class="dirtab"|<div class="title">(?P<directory>[^<]*)')

# What a 1,440 px window leaves beside a tree view and a page outline, or under doxygen-awesome-css.
_NARROW_FRAME = Frame(900, PAGE_FRAME.height)
_NARROW_SIGNS = (b'id="side-nav"', b"doxygen-awesome")


class Wrapper(NamedTuple):
    """The markup before a heading's words, and from them to the picture. It leaves one <div> open."""

    before: str
    after: str


_OPEN = Wrapper('<div class="dynheader">', '</div><div class="dyncontent">')


class Headings(NamedTuple):
    words: dict[Direction, str]
    section: Wrapper

    def around(self, block: str, page: str, name: str, direction: Direction) -> str:
        before, after = (_SECTION_ID.sub(f"dynsection-{direction.value}", markup) for markup in self.section)
        words = (_ENGLISH | self.words)[direction].replace(_NAME, name)
        return f"{_IMAGE_FOLDER.sub(root_of(page), before)}{html.escape(words)}{after}{block}</div>"


def words_before(page: bytes, picture_start: int, name: str) -> str | None:
    """A picture's heading, with a placeholder for its file's name."""
    if not (headings := _HEADING.findall(page, max(0, picture_start - 2000), picture_start)):
        return None
    return re.sub(rf"(?<![A-Za-z0-9_]){re.escape(name)}(?![A-Za-z0-9_])", _NAME, plain(decode(headings[-1])))


def section_of(site: HtmlSite, file_pages: list[str]) -> Wrapper:
    """The markup around a heading and its picture.

    HTML_DYNAMIC_SECTIONS shows only in the heading of one of Doxygen's own graphs. Without one, ours stay open.
    """
    extension = PurePath(next(iter(file_pages), "")).suffix
    others = (name for name in site.folder.files if name.endswith(extension) and "_source." not in name)
    for name in chain(file_pages, others):
        with suppress(Unreadable):
            page = unpatch(read_bytes(site.folder.path(name))).page
            if b'id="dynsection-' in page and (found := _SECTION.search(decode(page))):
                return Wrapper(*found.groups())
            if b'<div class="dynheader">' in page:
                return _OPEN
    return _OPEN


class DirectoryPages(NamedTuple):
    """Doxygen's pages for directories.

    `paths` has our path for each page that stands for a directory of the graph; `drawn`, those with a graph.
    """

    folder: Folder
    paths: dict[str, str]
    drawn: list[str]


def directory_pages(folder: Folder) -> list[str]:
    return [name for name in folder.files if _PAGE.fullmatch(name)]


def directory_image(page: bytes) -> Image | None:
    found = _IMAGE.search(page)
    return Image(found.start(), decode(found["source"]), KIND, found["usemap"]) if found else None


def find_directories(folder: Folder, graph: IncludeGraph) -> DirectoryPages:
    """Finds the page of each directory.

    Doxygen's names for directories depend on many settings, so a page is known by the files that it lists.
    """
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
    """The pages of the directories above an entry, nearest first."""
    found: list[str] = []
    while (entry := parents.get(entry, "")) and entry not in found:
        found.append(entry)
    return found


def _in_breadcrumb(folder: Folder, href: str) -> list[str]:
    """The directories in a page's navigation bar, nearest first.

    Up to Doxygen 1.9.1, a directory's page does not list undocumented files.
    """
    with suppress(Unreadable):
        return [decode(name) for name in reversed(_BREADCRUMB_STEP.findall(read_bytes(folder.path(href))))]
    return []


def _entries(name: str, page: bytes) -> set[str]:
    """The pages of a directory's files and subdirectories."""
    cells = b"".join(_ENTRY_CELL.findall(page))
    return {from_root(name, href) for href in hrefs_in(cells) if href and "#" not in href}


def page_title(folder: Folder, name: str) -> str:
    """The title of a page that a graph links to: an excluded directory's, or that of an arrow's includes."""
    with suppress(Unreadable):
        if name in folder.files and (found := _TITLE.search(read_bytes(folder.path(name)))):
            return plain(decode(found["relation"] or found["directory"] or b"")) or name
    return name


class Slot(NamedTuple):
    """The place of one picture."""

    file_id: str
    direction: Direction


class Survey(NamedTuple):
    """How Doxygen was set up. `hidden` holds the pictures that their files' authors switched off."""

    frame: Frame
    headings: Headings
    hidden: set[Slot]


def survey(target: DoxygenSite, graph: IncludeGraph) -> Survey:
    """Looks at every file's page. `graph` is the whole one, before any exclusion, as Doxygen saw it."""
    pages = target.file_pages
    files = [file for file in graph.project_files if file.doxygen_page in pages]
    words: dict[Direction, str] = {}
    drawn: dict[Direction, set[str]] = defaultdict(set)
    most_boxes = 0
    for file in files:
        href = file.doxygen_page or ""
        with suppress(Unreadable):
            unpatched = unpatch(read_bytes(target.site.folder.path(href)))
            for embed in embeds(unpatched.page, href, file.known_path):
                drawn[embed.direction].add(file.id)
                most_boxes = max(most_boxes, old_picture(target.root, href, unpatched, image_of(embed)).mark.boxes)
                if embed.direction not in words and (found := words_before(unpatched.page, embed.start, file.name)):
                    words[embed.direction] = found
    hidden: set[Slot] = set()
    for direction, ids in drawn.items():
        missing = set(_drawable(graph, files, direction, most_boxes)) - ids
        # If most are missing, the graphs were off, and `\includegraph` asked for the rest.
        if len(missing) <= len(ids):
            hidden |= {Slot(file_id, direction) for file_id in missing}
    return Survey(_frame(target), Headings(words, section_of(target.site, sorted(pages))), hidden)


def _frame(target: DoxygenSite) -> Frame:
    for name in sorted(target.file_pages) or directory_pages(target.site.folder):
        with suppress(Unreadable):
            page = read_bytes(target.site.folder.path(name))
            return _NARROW_FRAME if any(sign in page for sign in _NARROW_SIGNS) else PAGE_FRAME
    return PAGE_FRAME


def _drawable(graph: IncludeGraph, files: list[File], direction: Direction, most_boxes: int) -> Iterator[str]:
    """The files whose picture Doxygen would surely draw: it is not empty, and DOT_GRAPH_MAX_NODES allows it.

    That limit applies to the root and its direct neighbours, and is at least the size of the largest picture drawn.
    """
    forwards = direction is Direction.INCLUDES
    neighbours: dict[str, list[File]] = defaultdict(list)
    for include in graph.includes:
        near, far = include.ends if forwards else reversed(include.ends)
        neighbours[near].append(graph.by_id[far])
    for file in files:
        all_known = file.externals_complete if forwards else file.dependants_complete
        # HIDE_UNDOC_RELATIONS drops a file that has neither a page nor a listing.
        shown = (other.external or other.doxygen_page or other.listing for other in neighbours[file.id])
        if all_known and len(neighbours[file.id]) < most_boxes and any(shown):
            yield file.id
