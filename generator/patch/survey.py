"""What Doxygen's pages tell of how it was set up: how wide a picture may be, where to add one, and in what form."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from generator.draw.fit import PAGE_FRAME, Frame
from generator.formats.patch_marks import unpatch
from generator.graph.model import Direction, File, IncludeGraph
from generator.patch.directories import directory_pages
from generator.patch.headings import Headings, section_of, words_before
from generator.patch.old_pictures import image_of, old_picture
from generator.patch.target import DoxygenSite
from generator.problems import Unreadable
from generator.read.pages import embeds
from generator.text import read_bytes

# What a 1,440 px window leaves beside a tree view and a page outline, or under doxygen-awesome-css.
_NARROW_FRAME = Frame(900, PAGE_FRAME.height)
_NARROW_SIGNS = (b'id="side-nav"', b"doxygen-awesome")


class Slot(NamedTuple):
    """The place of one picture."""

    file_id: str
    direction: Direction


class Survey(NamedTuple):
    """`hidden` holds the pictures that their files' authors switched off."""

    frame: Frame
    headings: Headings
    hidden: set[Slot]


def survey(target: DoxygenSite, graph: IncludeGraph) -> Survey:
    """`graph` is the whole one, before any exclusion, as Doxygen saw it."""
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
