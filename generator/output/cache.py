"""What one build leaves for the next, and how it tells that a file or a value has changed.

Nothing here is needed. A cache that is missing, damaged, outdated or unwritable is ignored.
"""

import hashlib
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from platformdirs import user_cache_path

from generator.files import PACKAGE, THEME, files_below

Value = TypeVar("Value")

_SITES_KEPT = 12
_LIBRARIES = ("graphviz", "pygraphviz", "jinja2", "markdown", "pymdownx", "lxml", "pathspec")
_OTHERS_KEPT = 200
_DIGEST_SIZE = 16
_encode = msgspec.msgpack.Encoder().encode


class Stamp(NamedTuple):
    """What tells that a file has changed, without reading it."""

    size: int
    modified: int
    # No program can set this back. Windows has no such time, and gives that of the file's creation.
    changed: int
    inode: int


def stamp(path: str) -> Stamp | None:
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return Stamp(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino % 2**63)


def digest(value: object) -> bytes:
    """A short hash that is equal for equal values, in any process."""
    return hashlib.sha256(_encode(value)).digest()[:_DIGEST_SIZE]


def fingerprint(paths: Iterable[str]) -> str:
    return digest([(os.fsencode(path), stamp(path)) for path in paths]).hex()


def load_cached(output: Path, topic: str, kind: type[Value]) -> Value | None:
    """What this very program remembered for the site in `output`."""
    with suppress(OSError, ValueError):
        data = (_folder(output) / topic).read_bytes()
        content = memoryview(data)[_DIGEST_SIZE:]
        if data[:_DIGEST_SIZE] == _seal(content):
            return msgspec.msgpack.decode(content, type=kind)
    return None


def save_cached(output: Path, topic: str, value: object) -> None:
    folder = _folder(output)
    with suppress(OSError, UnicodeError):
        data = _encode(value)
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / topic).open("wb") as stream:
            stream.writelines([_seal(data), data])
        os.utime(folder)
        for old in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-_SITES_KEPT]:
            for file in old.iterdir():
                file.unlink()
            old.rmdir()


def _seal(content: bytes | memoryview) -> bytes:
    """Tells a damaged or half-written file, and one from another version of the program."""
    return digest((_program(), len(content), zlib.crc32(content)))


class Memo:
    """Encoded results, by a digest of what they were made from. `used` has those that this process has asked for."""

    def __init__(self, place: Path | None = None, topic: str = "") -> None:
        self._place, self._topic = place, topic
        self._kept = (load_cached(place, topic, dict[bytes, bytes]) if place else None) or {}
        self._stored = set(self._kept)
        self.used: dict[bytes, bytes] = {}

    def get(self, key: bytes) -> bytes | None:
        if (found := self._kept.get(key)) is not None:
            self.used[key] = found
        return found

    def put(self, key: bytes, value: bytes) -> None:
        self._kept[key] = self.used[key] = value

    def keys(self) -> frozenset[bytes]:
        return frozenset(self._kept)

    def take_used(self) -> dict[bytes, bytes]:
        """The results that were used, for a worker to hand back."""
        used, self.used = self.used, {}
        return used

    def save(self) -> None:
        """Stores the results that were used.

        Some others stay, which may be those of a version that this one is compared with.
        """
        if self._place and not self.used.keys() <= self._stored:
            others = [entry for entry in self._kept.items() if entry[0] not in self.used]
            save_cached(self._place, self._topic, dict(others[-_OTHERS_KEPT:]) | self.used)
            self._stored |= self.used.keys()


def _folder(output: Path) -> Path:
    return user_cache_path("includemap", appauthor=False) / "sites" / digest(os.fsencode(output.resolve())).hex()


@cache
def _program() -> str:
    """Differs between any two versions of includemap and of the libraries that shape its results."""
    libraries = [spec.origin or "" for name in _LIBRARIES if (spec := find_spec(name))]
    return fingerprint(files_below([PACKAGE, THEME]) + libraries)
