"""The marks around what `patch` adds to a page. Each holds what it replaced, so a page undoes itself."""

import base64
import json
import re
import zlib
from typing import NamedTuple

from generator.problems import Unreadable
from generator.text import PAGE_LIMIT

FORMAT = 1
SIGN = b"<!--includemap "
_END = b"<!--/includemap-->"
_START = re.compile(rb"<!--includemap (\d{1,4}) ([A-Za-z0-9+/=]*)-->")


class Mark(NamedTuple):
    """`original` is the markup that was replaced; `linked` holds its picture's links."""

    original: bytes = b""
    linked: tuple[str, ...] = ()
    direction: str = ""
    pruned: bool = False


def wrap(markup: bytes, mark: Mark) -> bytes:
    payload = b""
    if mark != Mark():
        fields = mark._asdict() | {"original": mark.original.decode("latin-1")}
        payload = base64.b64encode(zlib.compress(json.dumps(fields).encode(), 9))
    return b"%s%d %s-->%s%s" % (SIGN, FORMAT, payload, markup, _END)


def unpatch(page: bytes) -> tuple[bytes, list[Mark]]:
    """The page as Doxygen wrote it, and the marks that it held."""
    head, *blocks = page.split(SIGN)
    parts, marks = [head], []
    for block in blocks:
        start = _START.match(SIGN + block)
        _, ended, after = block.partition(_END)
        if not start or not ended:
            raise Unreadable("one of includemap's marks in it is damaged")
        if int(start[1]) != FORMAT:
            raise Unreadable(f"a newer includemap patched it (format {int(start[1])})")
        marks.append(_decode(start[2]))
        parts += [marks[-1].original, after]
    return b"".join(parts), marks


def _decode(payload: bytes) -> Mark:
    if not payload:
        return Mark()
    try:
        fields = json.loads(zlib.decompressobj().decompress(base64.b64decode(payload), PAGE_LIMIT))
        return Mark(
            fields["original"].encode("latin-1"), tuple(fields["linked"]), fields["direction"], fields["pruned"]
        )
    except (ValueError, KeyError, TypeError, AttributeError, zlib.error) as error:
        raise Unreadable("one of includemap's marks in it is damaged") from error
