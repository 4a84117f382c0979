"""What is kept of a picture that is replaced."""

import html
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from generator.formats.patch_marks import Mark, Unpatched
from generator.patch.editing import span_of
from generator.problems import Unreadable
from generator.read.pages import Embed, from_root
from generator.site.addresses import folder_of
from generator.text import decode, read_bytes

_HREF = re.compile(rb'href="([^"#][^"]*)"')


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


def old_picture(root: Path, href: str, unpatched: Unpatched, image: Image, prune: bool = False) -> OldPicture:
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
        linked, boxes = _links(markup, folder_of(base)), markup.count(b'shape="rect"') + markup.count(b'class="node"')
    original = page[start : image_end if pruned else end].decode("latin-1")
    return OldPicture(start, end, Mark(original, linked, image.kind, pruned, boxes))


def _links(markup: bytes, folder: str) -> tuple[str, ...]:
    links = {_link(folder, found) for found in _HREF.findall(markup)}
    return tuple(sorted(link for link in links if not link.endswith((".js", ".svg"))))


@lru_cache(maxsize=20_000)
def _link(folder: str, href: bytes) -> str:
    return from_root(folder, html.unescape(decode(href)))
