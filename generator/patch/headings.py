"""Headings for the pictures that Doxygen did not draw: in the site's language, and folding if its own do."""

import html
import re
from contextlib import suppress
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

from generator.formats.patch_marks import unpatch
from generator.graph.model import Direction
from generator.problems import Unreadable
from generator.read.html_site import HtmlSite
from generator.site.addresses import root_of
from generator.text import decode, plain, read_bytes

_NAME = "\0"
_ENGLISH = {Direction.INCLUDES: f"What {_NAME} includes:", Direction.INCLUDED_BY: f"What includes {_NAME}:"}
_HEADING = re.compile(rb'class="dynheader[^<>]*>(.*?)</div>', re.DOTALL)
_SECTION = re.compile(
    r'(<div id="dynsection-\d+"[^<>]*>\s*(?:<img\b[^<>]*>\s*|(?:</?span\b[^<>]*>)+))[^<]*'
    r'(</div>\s*<div id="dynsection-\d+-summary"[^<>]*>\s*</div>\s*<div id="dynsection-\d+-content"[^<>]*>)'
)
_SECTION_ID = re.compile(r"dynsection-\d+")
_IMAGE_FOLDER = re.compile(r'(?<=src=")(\.\./)*')


class Section(NamedTuple):
    """The markup before a heading's words, and from them to the picture. It leaves one <div> open."""

    before: str
    after: str


_OPEN = Section('<div class="dynheader">', '</div><div class="dyncontent">')


class Headings(NamedTuple):
    words: dict[Direction, str]
    section: Section

    def around(self, block: str, page: str, name: str, direction: Direction) -> str:
        before, after = (_SECTION_ID.sub(f"dynsection-{direction.value}", markup) for markup in self.section)
        words = (_ENGLISH | self.words)[direction].replace(_NAME, name)
        return f"{_IMAGE_FOLDER.sub(root_of(page), before)}{html.escape(words)}{after}{block}</div>"


def words_before(page: bytes, picture_start: int, name: str) -> str | None:
    """A picture's heading, with a placeholder for its file's name."""
    if not (headings := _HEADING.findall(page, max(0, picture_start - 2000), picture_start)):
        return None
    return re.sub(rf"(?<![A-Za-z0-9_]){re.escape(name)}(?![A-Za-z0-9_])", _NAME, plain(decode(headings[-1])))


def section_of(site: HtmlSite, file_pages: list[str]) -> Section:
    """HTML_DYNAMIC_SECTIONS shows only in the heading of one of Doxygen's own graphs. Without one, ours stay open."""
    extension = PurePath(next(iter(file_pages), "")).suffix
    others = (name for name in site.folder.files if name.endswith(extension) and "_source." not in name)
    for name in chain(file_pages, others):
        with suppress(Unreadable):
            page = unpatch(read_bytes(site.folder.path(name))).page
            if b'id="dynsection-' in page and (found := _SECTION.search(decode(page))):
                return Section(*found.groups())
            if b'<div class="dynheader">' in page:
                return _OPEN
    return _OPEN
