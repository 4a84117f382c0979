"""What one build leaves for the next: its layouts, and enough to see that nothing has changed.

Nothing here is needed. A cache that is missing, damaged, outdated or unwritable is ignored.
"""

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from generator.theme_folder import PACKAGE, THEME

_SITES_KEPT = 12
_LIBRARIES = ("pygraphviz", "jinja2", "markdown", "pymdownx", "lxml", "rustworkx", "pathspec")
_TROUBLE = (sqlite3.Error, OSError, zlib.error, ValueError, TypeError)


def fingerprint(paths: Iterable[str]) -> str:
    """Changes whenever one of the files does. No program can set a file's ctime back."""
    states = []
    for path in paths:
        try:
            stat = os.stat(path)
            states.append(f"{path}\0{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}")
        except OSError:
            states.append(path)
    return hashlib.sha256("\0".join(states).encode(errors="backslashreplace")).hexdigest()


def files_below(tops: Iterable[Path]) -> list[str]:
    found = []
    for top in tops:
        found.append(str(top))
        for folder, below, names in os.walk(top):
            below[:] = [name for name in below if name != "__pycache__"]
            found += [os.path.join(folder, name) for name in names]
    return sorted(path for path in found if not os.path.isdir(path))


@cache
def _program() -> bytes:
    libraries = [spec.origin or "" for name in _LIBRARIES if (spec := find_spec(name))]
    return fingerprint(files_below([PACKAGE, THEME]) + libraries).encode()


class BuildCache:
    """One small database for each output folder. A value's checksum covers its key and this very program."""

    def __init__(self, output: Path) -> None:
        name = hashlib.sha256(os.fsencode(output.resolve())).hexdigest()[:24]
        self._path = user_cache_path("includemap", appauthor=False) / f"{name}.sqlite"
        self._reader: sqlite3.Connection | None = None
        with suppress(*_TROUBLE):
            self._reader = sqlite3.connect(f"{self._path.absolute().as_uri()}?mode=ro", uri=True, timeout=0)

    def get(self, key: str) -> Any:
        if self._reader is None:
            return None
        try:
            (packed,) = self._reader.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
            return json.loads(packed[4:]) if packed[:4] == _checksum(key, packed[4:]) else None
        except _TROUBLE:
            return None

    def close(self) -> None:
        if self._reader:
            self._reader.close()
            self._reader = None

    def store(self, entries: Mapping[str, bytes | None], drop_others: bool = False) -> None:
        """Values come from `pack`. None keeps what is stored under that key."""
        self.close()
        for _ in range(2):
            try:
                self._write(entries, drop_others)
                return
            except _TROUBLE:
                with suppress(OSError):
                    self._path.unlink()

    def _write(self, entries: Mapping[str, bytes | None], drop_others: bool) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB)")
            if drop_others:
                unused = [row for row in database.execute("SELECT key FROM entries") if row[0] not in entries]
                database.executemany("DELETE FROM entries WHERE key = ?", unused)
            database.executemany("REPLACE INTO entries VALUES (?, ?)", (entry for entry in entries.items() if entry[1]))
        for old in sorted(self._path.parent.glob("*.sqlite"), key=os.path.getmtime)[:-_SITES_KEPT]:
            old.unlink(missing_ok=True)


def pack(key: str, value: Any) -> bytes:
    data = json.dumps(value, separators=(",", ":")).encode()
    return _checksum(key, data) + data


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(_program() + key.encode())).to_bytes(4)
