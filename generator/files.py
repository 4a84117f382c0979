"""Reading files within the size limits, walking folders, and where our own files are."""

import html
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import webencodings

from generator.problems import Unreadable, UserError

MEGABYTE = 1024 * 1024
PICTURE_LIMIT = 16 * MEGABYTE
PAGE_LIMIT = 256 * MEGABYTE
BOX_LIMIT = 10_000

# Text has no control characters but white space, DOS's end mark and a terminal's escape.
_TEXT_BYTES = bytes([*range(9, 14), 26, 27, *range(32, 256)])
_TAG = re.compile(r"<[^<>]*>")

PACKAGE = Path(__file__).resolve().parent
THEME = (PACKAGE if (PACKAGE / "themes").is_dir() else PACKAGE.parent) / "themes" / "default"


DOXYGEN_LEAVES = {"doxygen.css", "index.xsd"}


def read_bytes(path: str, limit: int = PAGE_LIMIT) -> bytes:
    try:
        with open(path, "rb", buffering=0) as stream:  # for a whole file, a buffer only costs time
            if (size := os.fstat(stream.fileno()).st_size) > limit:
                raise Unreadable(f"it is {size / MEGABYTE:,.0f} MB, over the limit of {limit // MEGABYTE} MB")
            return stream.read()
    except OSError as error:
        raise Unreadable(error.strerror or str(error)) from error


def decode(data: bytes) -> str:
    """Text from bytes: UTF-8, or what a byte order mark says."""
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


def files_below(tops: Iterable[Path]) -> list[str]:
    """Every file in or below some paths. Links to folders are followed, unless they lead back up."""
    return sorted(path for top in tops for path in _walk(str(top), ()))


def _walk(path: str, above: tuple[Path, ...]) -> Iterator[str]:
    try:
        entries = list(os.scandir(path))
    except OSError:
        yield path
        return
    real = Path(os.path.realpath(path))
    if real.name == "__pycache__" or any(folder.is_relative_to(real) for folder in above):
        return
    for entry in entries:
        if entry.is_file(follow_symlinks=False):
            yield entry.path
        else:
            yield from _walk(entry.path, (*above, real))


def is_below(path: str, folder: str) -> bool:
    return path.startswith(folder) and (path == folder or path.startswith(with_separator(folder)))


def with_separator(folder: str) -> str:
    """A folder with a separator at its end. `os.path.join(folder, "")` takes ten times as long."""
    return folder if folder[-1:] in ("", "/", os.sep) else folder + os.sep


def shown_from(folder: str, path: str) -> str:
    """A path for a message: from the folder or, if it lies on another of Windows's drives, whole."""
    try:
        return os.path.relpath(path, folder)
    except ValueError:
        return path


def shared_folder(paths: Sequence[str]) -> str:
    """The deepest folder that holds all these absolute paths."""
    try:
        return os.path.commonpath(paths)
    except ValueError as error:
        raise UserError(f"the inputs {', '.join(paths)} lie on different drives. Give those of one drive.") from error


def overlap(one: Path, other: Path) -> bool:
    """Whether either is, or lies inside, the other."""
    first, second = os.path.realpath(one), os.path.realpath(other)
    return is_below(first, second) or is_below(second, first)
