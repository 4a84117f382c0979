"""Getting text out of files and markup, within the size limits."""

import html
import os
import re

import webencodings

from generator.problems import Unreadable

MEGABYTE = 1024 * 1024
PICTURE_LIMIT = 16 * MEGABYTE
PAGE_LIMIT = 256 * MEGABYTE
BOX_LIMIT = 10_000

# Text has no control characters but white space, DOS's end mark and a terminal's escape.
_TEXT_BYTES = bytes([*range(9, 14), 26, 27, *range(32, 256)])
_TAG = re.compile(r"<[^<>]*>")


def read_bytes(path: str, limit: int = PAGE_LIMIT) -> bytes:
    try:
        with open(path, "rb") as stream:
            if (size := os.fstat(stream.fileno()).st_size) > limit:
                raise Unreadable(f"it is {size / MEGABYTE:,.0f} MB, over the limit of {limit // MEGABYTE} MB")
            return stream.read()
    except OSError as error:
        raise Unreadable(error.strerror or str(error)) from error


def decode(data: bytes) -> str:
    """UTF-8, or what a byte order mark says."""
    text: str = webencodings.decode(data, webencodings.UTF8)[0]
    return text


def read_text(path: str, limit: int = PAGE_LIMIT) -> str:
    return decode(read_bytes(path, limit))


def plain(markup: str) -> str:
    """The words of a fragment of HTML, on one line."""
    return " ".join(html.unescape(_TAG.sub("", markup)).split())


def check_text(data: bytes) -> None:
    if data.translate(None, _TEXT_BYTES):
        raise Unreadable("it is damaged: it holds bytes that are not text")


def check_box_count(count: int) -> None:
    if count > BOX_LIMIT:
        raise Unreadable(f"it has {count:,} boxes, over the limit of {BOX_LIMIT:,}")
