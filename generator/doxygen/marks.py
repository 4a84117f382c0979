"""What `patch` keeps in a site: a mark around each block, which holds what it replaced, and the list of pages."""

import base64
import json
import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import msgspec

from generator.files import PAGE_LIMIT, read_bytes, read_text
from generator.model.diagram import Diagram
from generator.problems import Unreadable, UserError

# A mark that holds a diagram has the later format, so that a release which would drop it refuses the page.
FORMAT, FORMAT_WITH_DIAGRAM = 1, 2
SIGN = b"<!--includemap "
_END = b"<!--/includemap-->"
_START = re.compile(rb"(?P<format>\d{1,4}) (?P<payload>[A-Za-z0-9+/=]*)-->")
_DAMAGED = "one of includemap's marks in it is damaged"

RECORD_FORMAT = 1
SITE_FOLDER = "includemap"
RECORD = "includemap-patch.json"
# The graph before any setting is applied. Once the pictures are deleted, nothing else holds all that they told.
PRUNED_GRAPH = "includemap-pruned-graph.json"


class Mark(msgspec.Struct, frozen=True, omit_defaults=True):
    """A picture that was replaced: its markup, with bytes as Latin-1, its links, and its number of boxes.

    Once a class, call or group graph is pruned, only its `diagram` here tells what it showed.
    """

    original: str
    linked: tuple[str, ...]
    direction: str
    pruned: bool
    boxes: int = 0
    diagram: Diagram | None = None


class Unpatched(NamedTuple):
    """The page as Doxygen wrote it, and the marks of the pictures that had been replaced."""

    page: bytes
    marks: list[Mark]


def wrap(markup: bytes, mark: Mark | None = None) -> bytes:
    """Puts marks around a block of ours. Without a mark, the markup is an addition."""
    payload = base64.b64encode(zlib.compress(msgspec.json.encode(mark), 9)) if mark else b""
    return b"%s%d %s-->%s%s" % (SIGN, FORMAT_WITH_DIAGRAM if mark and mark.diagram else FORMAT, payload, markup, _END)


def unpatch(page: bytes) -> Unpatched:
    head, *blocks = page.split(SIGN)
    parts, marks = [head], []
    for block in blocks:
        start = _START.match(block)
        _, ended, after = block.partition(_END)
        if not start or not ended:
            raise Unreadable(_DAMAGED)
        if int(start["format"]) not in (FORMAT, FORMAT_WITH_DIAGRAM):
            raise Unreadable(f"a newer includemap patched it (format {int(start['format'])})")
        if start["payload"]:
            try:
                text = zlib.decompressobj().decompress(base64.b64decode(start["payload"]), PAGE_LIMIT)
                marks.append(mark := msgspec.json.decode(text, type=Mark))
                parts.append(mark.original.encode("latin-1"))
            except (ValueError, RecursionError, zlib.error) as error:
                raise Unreadable(_DAMAGED) from error
        parts.append(after)
    return Unpatched(b"".join(parts), marks)


class _Record(msgspec.Struct):
    format: int
    pages: list[str] = []


def record_json(pages: Iterable[str]) -> str:
    return json.dumps({"format": RECORD_FORMAT, "pages": sorted(pages)}, indent=0) + "\n"


def is_pruned(pages: Iterable[str]) -> bool:
    """Whether `patch --prune` deleted a picture of a page that Doxygen has not written again since."""
    for path in pages:
        with suppress(Unreadable):
            if any(mark.pruned for mark in unpatch(read_bytes(path)).marks):
                return True
    return False


def recorded_pages(root: str) -> set[str]:
    """The pages that may hold marks."""
    path = os.path.join(root, SITE_FOLDER, RECORD)
    if not os.path.isfile(path):
        return set()
    try:
        record = msgspec.json.decode(read_text(path), type=_Record)
    except (Unreadable, ValueError, RecursionError) as error:
        raise UserError(f"{path} is damaged. Delete it and run the command again.") from error
    if record.format != RECORD_FORMAT:
        raise UserError(f"{path} has format {record.format}, from a newer includemap. Upgrade this one.")
    return set(record.pages)
