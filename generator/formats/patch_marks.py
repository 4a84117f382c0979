"""The marks around what `patch` adds to a page. Each holds what it replaced, so a page undoes itself."""

import base64
import re
import zlib
from typing import NamedTuple

import msgspec

from generator.problems import Unreadable
from generator.text import PAGE_LIMIT

FORMAT = 1
SIGN = b"<!--includemap "
_END = b"<!--/includemap-->"
_START = re.compile(rb"(?P<format>\d{1,4}) (?P<payload>[A-Za-z0-9+/=]*)-->")
_DAMAGED = "one of includemap's marks in it is damaged"


class Mark(msgspec.Struct, frozen=True):
    """A picture that was replaced: its markup, with bytes as Latin-1, its links, and its number of boxes."""

    original: str
    linked: tuple[str, ...]
    direction: str
    pruned: bool
    boxes: int = 0


class Unpatched(NamedTuple):
    """The page as Doxygen wrote it, and the marks of the pictures that had been replaced."""

    page: bytes
    marks: list[Mark]


def wrap(markup: bytes, mark: Mark | None = None) -> bytes:
    """Without a mark, the markup is an addition."""
    payload = base64.b64encode(zlib.compress(msgspec.json.encode(mark), 9)) if mark else b""
    return b"%s%d %s-->%s%s" % (SIGN, FORMAT, payload, markup, _END)


def unpatch(page: bytes) -> Unpatched:
    head, *blocks = page.split(SIGN)
    parts, marks = [head], []
    for block in blocks:
        start = _START.match(block)
        _, ended, after = block.partition(_END)
        if not start or not ended:
            raise Unreadable(_DAMAGED)
        if int(start["format"]) != FORMAT:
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
