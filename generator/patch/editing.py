"""Finds where a page's pictures are, or would be, and splices ours in. All offsets are in bytes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from generator.doxygen.links import from_root, hrefs_in
from generator.doxygen.marks import Mark, Unpatched
from generator.doxygen.pages import Embed, find_include_list
from generator.files import read_bytes
from generator.model.graph import Direction
from generator.problems import Unreadable
from generator.site.addresses import folder_of

_DIV = re.compile(rb"<div\b|</div\s*>")
_TEXTBLOCK = b'<div class="textblock">'
_CONTENTS = re.compile(rb'<div class="contents">(?:\s*<p>(?:(?!</p>).)*#details">[^<]*</a></p>)?', re.DOTALL)
_HEAD_END = re.compile(rb"</head\s*>", re.IGNORECASE)


class Splice(NamedTuple):
    """Markup to put in place of some bytes of a page. `replaces` is the path of the old image, if there is one."""

    start: int
    end: int
    markup: bytes
    replaces: str | None = None


class Span(NamedTuple):
    """An old picture: its image up to `image_end`, then its image map, if any, up to `end`."""

    start: int
    image_end: int
    end: int


def span_of(page: bytes, start: int, usemap: bytes | None) -> Span:
    image_end = end = _div_end(page, start)
    if usemap is not None:
        image_map = re.compile(rb'\s*(?:<!--[^<>]*-->\s*)?<map name="%s"' % re.escape(usemap))
        if opening := image_map.match(page, image_end):
            end = page.find(b"</map>", opening.end()) + len(b"</map>")
            if end < opening.end() or _DIV.search(page, opening.end(), end):
                raise Unreadable("its image map is not closed")
    if len(re.findall(rb"<(?:img|iframe|object)\b", page[start:image_end])) != 1:
        raise Unreadable("the markup around its picture is not Doxygen's")
    return Span(start, image_end, end)


def place_for(page: bytes, direction: Direction, other: Embed | None) -> int:
    """Where Doxygen would have put the picture: beside the other one, else after the #include list."""
    if other is not None and (wrapper := page.rfind(_TEXTBLOCK, 0, other.start)) >= 0:
        wrapper_end = _div_end(page, wrapper)
        if wrapper_end > other.start:
            return wrapper if direction is Direction.INCLUDES else wrapper_end
    if listed := find_include_list(page):
        return _div_end(page, listed.start())
    if contents := _CONTENTS.search(page):
        return contents.end()
    raise Unreadable('it has no <div class="contents"> to put a picture in')


def at_top(page: bytes, markup: bytes) -> Iterator[Splice]:
    """The splice that puts markup at the top of a page's contents. A page of the user's own making gets none."""
    if contents := _CONTENTS.search(page):
        yield Splice(contents.end(), contents.end(), markup)


def place_for_assets(page: bytes, first_block: int) -> int:
    head_end = _HEAD_END.search(page, 0, first_block)
    return head_end.start() if head_end else first_block


def apply(page: bytes, edits: list[Splice]) -> bytes:
    """The page with these splices made. Edits at one offset keep their order."""
    parts, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        if edit.start < done:
            raise Unreadable("its pictures overlap")
        parts += [page[done : edit.start], edit.markup]
        done = edit.end
    return b"".join([*parts, page[done:]])


def _div_end(page: bytes, start: int) -> int:
    if not page.startswith(b"<div", start):
        raise Unreadable("the markup around its picture is not Doxygen's")
    depth = 0
    for tag in _DIV.finditer(page, start):
        depth += 1 if tag[0] == b"<div" else -1
        if depth == 0:
            return tag.end()
    raise Unreadable("a <div> in it is not closed")


class Image(NamedTuple):
    """Where a page shows a picture. `source` leads from the site's root; `kind` is a direction, or "directory"."""

    start: int
    source: str
    kind: str
    usemap: bytes | None


def image_of(embed: Embed) -> Image:
    return Image(embed.start, embed.source, embed.direction.value, embed.usemap)


class OldPicture(NamedTuple):
    start: int
    end: int
    mark: Mark


def old_picture(root: Path, href: str, unpatched: Unpatched, image: Image, *, prune: bool = False) -> OldPicture:
    page, marks = unpatched
    start, image_end, end = span_of(page, image.start, image.usemap)
    earlier = next((mark for mark in marks if mark.direction == image.kind), None)
    pruned = prune or bool(earlier and earlier.pruned)
    if earlier and (earlier.pruned or earlier.boxes):  # once pruned, only the mark can tell
        linked, boxes = earlier.linked, earlier.boxes or len(earlier.linked)
    else:
        # A bitmap's boxes and links are in the page; an SVG has its own.
        markup, base = page[image_end:end], href
        if image.source.endswith(".svg") and not image.source.startswith((".", "/")):
            with suppress(Unreadable):
                markup, base = read_bytes(str(root / image.source)), image.source
        linked = _links(markup, folder_of(base))
        boxes = markup.count(b'shape="rect"') + markup.count(b'class="node"')
    original = page[start : image_end if pruned else end].decode("latin-1")
    return OldPicture(start, end, Mark(original, linked, image.kind, pruned, boxes))


def _links(markup: bytes, folder: str) -> tuple[str, ...]:
    links = {from_root(folder, href) for href in hrefs_in(markup) if href and not href.startswith("#")}
    return tuple(sorted(link for link in links if not link.endswith((".js", ".svg"))))
