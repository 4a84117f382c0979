"""Reads many files in parallel, and keeps what it made of each for the next run, by the file's content."""

import os
import time
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple

import msgspec

from generator.files import read_bytes
from generator.output.cache import Memo, Value, digest, stamp
from generator.output.workers import in_parallel
from generator.problems import Progress, Unreadable
from generator.source.scan import FILE_LIMIT, source_text

# A file that is written twice within one tick of its file system's clock keeps its stamp. FAT's tick is the longest.
_COARSEST_TICK_NS = 2 * 10**9
_encode = msgspec.msgpack.Encoder().encode


class _Read(NamedTuple):
    """What a worker hands back for one file.

    `encoded` is None if the result for this content is kept already, and empty if the file is no text.
    """

    content: bytes
    encoded: bytes | None


class FileCache(Generic[Value]):
    """Keeps the results of one way to `read` a file's text. A file whose stamp is as it was is not even opened."""

    def __init__(
        self, repository: Path, read: Callable[[str], Value], kind: type[Value], jobs: int | None, progress: Progress
    ) -> None:
        self._read, self._decode = read, msgspec.msgpack.Decoder(kind).decode
        self._jobs, self._progress = jobs, progress
        self._by_content = Memo(repository, read.__name__)
        self._content_by_stamp = Memo(repository, f"{read.__name__}-stamps")

    def read_each(self, on_disk: Mapping[str, str], label: str) -> dict[str, bytes]:
        """A digest of the content of each file that can be opened. `on_disk` has where each path really lies."""
        settled_before = time.time_ns() - _COARSEST_TICK_NS
        contents = {}
        stamps: dict[str, bytes | None] = {}
        for path, place in on_disk.items():
            now = stamp(place)
            is_settled = now is not None and max(now.modified, now.changed) < settled_before
            key = os.fsencode(place) + _encode(now) if is_settled else None
            content = key and self._content_by_stamp.get(key)
            if content and self._by_content.get(content) is not None:
                contents[path] = content
            else:
                stamps[path] = key

        work = partial(_read_unless_kept, self._read, self._by_content.keys())
        results = in_parallel(work, [on_disk[path] for path in stamps], self._jobs, partial(self._progress, label))
        for (path, key), result in zip(stamps.items(), results, strict=True):
            if result:
                contents[path] = result.content
                self._by_content.put(result.content, result.encoded or self._by_content.get(result.content) or b"")
                if key:
                    self._content_by_stamp.put(key, result.content)
        return contents

    def result(self, content: bytes) -> Value | None:
        """What was made of this content. None if the content is no text, or is not kept."""
        encoded = self._by_content.get(content)
        return self._decode(encoded) if encoded else None

    def save(self) -> None:
        self._by_content.save()
        self.save_stamps()

    def save_stamps(self) -> None:
        self._content_by_stamp.save()

    def forget(self) -> None:
        """Frees the memory. What is saved stays on disk."""
        self._by_content, self._content_by_stamp = Memo(), Memo()


def _read_unless_kept(read: Callable[[str], object], kept: Collection[bytes], path: str) -> _Read | None:
    try:
        data = read_bytes(path, FILE_LIMIT)
    except Unreadable:
        return None
    content = digest(data)
    if content in kept:
        return _Read(content, None)
    try:
        return _Read(content, _encode(read(source_text(data))))
    except Unreadable:
        return _Read(content, b"")
