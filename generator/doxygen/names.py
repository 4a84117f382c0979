"""Doxygen's file names: `_layer_8hpp` stands for Layer.hpp."""

import hashlib
import re
import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from generator.doxygen.facts import DoxygenLink
from generator.model.graph import Direction, printable
from generator.model.paths import ESCAPES

_CHARS = {code: char for char, code in ESCAPES.items()}
_MORE = "_x[89AB][0-9A-F]"
_ESCAPE = re.compile(
    rf"(_x[CD][0-9A-F]{_MORE}|_xE[0-9A-F](?:{_MORE}){{2}}|_xF[0-4](?:{_MORE}){{3}})|_0[0-9a-lA-D]|_[_1-9a-z]"
)
_HASHED = re.compile(r"(.{90,96})[0-9a-f]{32}")
_SHORT = re.compile(r"a(\d{5,9})")
_LISTING = re.compile(r"(.*[^_](?:__)*)[_-]source")
_PICTURE = re.compile(r"(.+?)(__dep)?__incl", re.IGNORECASE)
_IN_SITE = re.compile(r"(?:\.\./\.\./)?((?:d[0-9a-f]/d[0-9a-f]{2}/)?[^/:]+)")
_OTHER_GRAPH = re.compile(r"(__(coll|inherit)__graph|_i?cgraph|^dir_\w+_dep|^inherit_graph_\d+|^graph_legend)$")
_OTHER_COMPOUND = re.compile(r"class|struct|union|interface|protocol|concept|namespace|group__|dir_|dot_")


def decode_name(stem: str) -> str:
    """The end of the path that a page name stands for, in either letter-case style."""
    if hashed := _HASHED.fullmatch(stem):
        return decode_name(hashed[1].rstrip("_")) + "…"
    return printable(_ESCAPE.sub(_decode_escape, stem))


def _decode_escape(match: re.Match[str]) -> str:
    if match[1]:
        return bytes.fromhex(match[1].replace("_x", "")).decode(errors="replace")
    return _CHARS.get(match[0].lower()) or match[0][1].upper()


def subdirs_folder(stem: str, inner_folders: Iterable[str]) -> str:
    """Where CREATE_SUBDIRS puts a page. The inner folders in use tell CREATE_SUBDIRS_LEVEL."""
    level = max(int(folder[1:], 16) for folder in inner_folders).bit_length()
    digest = hashlib.md5(stem.encode(errors="replace"), usedforsecurity=False).digest()
    return f"d{digest[14] & 15:x}/d{digest[15] & ((1 << level) - 1):02x}/"


def folds_case(stem: str) -> bool | None:
    """Whether the name was made with CASE_SENSE_NAMES=NO. None if it has no capitals to tell by."""
    if any(char.isupper() for char in _ESCAPE.sub("", stem)):
        return False
    return True if any(char.isupper() and char.isascii() for char in decode_name(stem)) else None


def is_hashed(stem: str) -> bool:
    return _HASHED.fullmatch(stem) is not None


def short_number(stem: str) -> int | None:
    """The number in a name such as `a00042`.

    With SHORT_NAMES a file's page, includes graph and included-by graph have consecutive numbers.
    """
    return int(match[1]) if (match := _SHORT.fullmatch(stem)) else None


def is_other_graph(stem: str) -> bool:
    """Whether this names a class, call, directory or group graph."""
    return not _PICTURE.fullmatch(stem) and bool(_OTHER_GRAPH.search(stem) or is_other_compound(stem))


def is_other_compound(stem: str) -> bool:
    """Whether this names a class, namespace or the like. Only a file's name has a dot."""
    return bool(_OTHER_COMPOUND.match(stem)) and "_8" not in stem.replace("__", "")


def without_listing_suffix(stem: str) -> str:
    return match[1] if (match := _LISTING.fullmatch(stem)) else stem


def stem_of(path: str) -> str:
    return sys.intern(printable(path.rpartition("/")[2].partition(".")[0]))


class PictureName(NamedTuple):
    root: str
    direction: Direction


def picture_name(stem: str, label: str = "") -> PictureName | None:
    """The file and direction that a picture's name states."""
    if not (match := _PICTURE.fullmatch(stem)):
        return None
    if match[2] and label.endswith("_dep") and not decode_name(match[1]).endswith("_dep"):
        return PictureName(match[1] + match[2], Direction.INCLUDES)
    return PictureName(match[1], Direction.INCLUDED_BY if match[2] else Direction.INCLUDES)


@lru_cache(maxsize=20_000)
def parse_link(href: str) -> DoxygenLink:
    """Read a link of a map (`$page`, `TAGFILE$page`), a page or an SVG."""
    tag_file, _, page = printable(href).rpartition("$")
    inside = _IN_SITE.fullmatch(page)
    if tag_file or not inside:
        return DoxygenLink(stem_of(page), "" if tag_file else page, external=True)
    return DoxygenLink(stem_of(page), sys.intern(inside[1]))
