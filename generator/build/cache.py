"""What one build leaves for the next, and how it tells that a file or a value has changed.

Nothing here is needed. A cache that is missing, damaged, outdated or unwritable is ignored.
"""

import hashlib
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from platformdirs import user_cache_path

from generator.theme_folder import PACKAGE, THEME

Value = TypeVar("Value")

_SITES_KEPT = 12
_LIBRARIES = ("graphviz", "pygraphviz", "jinja2", "markdown", "pymdownx", "lxml", "pathspec")
_DIGEST_SIZE = 16
_encode = msgspec.msgpack.Encoder().encode


class Stamp(NamedTuple):
    """Changes whenever its file does. No program can set a file's ctime back."""

    size: int
    modified: int
    changed: int
    inode: int


def stamp(path: str) -> Stamp | None:
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return Stamp(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino % 2**63)


def digest(value: object) -> bytes:
    """Equal for equal values, in any process."""
    return hashlib.sha256(_encode(value)).digest()[:_DIGEST_SIZE]


def fingerprint(paths: Iterable[str]) -> str:
    return digest([(os.fsencode(path), stamp(path)) for path in paths]).hex()


def files_below(tops: Iterable[Path]) -> list[str]:
    """Links to folders are followed, unless they lead back up."""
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


def recall(output: Path, topic: str, kind: type[Value]) -> Value | None:
    """What this very program remembered for the site in `output`."""
    with suppress(OSError, ValueError):
        data = (_folder(output) / topic).read_bytes()
        if data[:_DIGEST_SIZE] == digest((_program(), data[_DIGEST_SIZE:])):
            return msgspec.msgpack.decode(zlib.decompress(data[_DIGEST_SIZE:]), type=kind)
    return None


def remember(output: Path, topic: str, value: object) -> None:
    folder = _folder(output)
    with suppress(OSError, UnicodeError):
        data = zlib.compress(_encode(value), 1)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / topic).write_bytes(digest((_program(), data)) + data)
        os.utime(folder)
        for old in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-_SITES_KEPT]:
            for file in old.iterdir():
                file.unlink()
            old.rmdir()


def _folder(output: Path) -> Path:
    return user_cache_path("includemap", appauthor=False) / "sites" / digest(os.fsencode(output.resolve())).hex()


@cache
def _program() -> str:
    libraries = [spec.origin or "" for name in _LIBRARIES if (spec := find_spec(name))]
    return fingerprint(files_below([PACKAGE, THEME]) + libraries)
