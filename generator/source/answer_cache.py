"""The compiler's answers. One is kept until something on which it rests has changed."""

import os
import zlib
from collections import defaultdict
from collections.abc import Collection
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from generator.output.cache import digest, load_cached, save_cached, stamp
from generator.source.database import SearchPath
from generator.source.files import UNREAD, Files

_TOPIC = "compiler"
# So that comparing two versions does not push out the answers for either.
_KEPT_FOR_A_COMMAND = 2


class Lookup(msgspec.Struct, frozen=True, array_like=True, cache_hash=True, gc=False):
    """A name that the compiler looked for. `place` counts the includer's include lines, which a comment cannot shift.

    It is None in a file that we do not scan, and for a forced include. A mere probe has no `found`.
    """

    includer: str
    place: int | None
    spelling: str
    found: str | None


class Answer(NamedTuple):
    """What the preprocessor says of one command.

    `lines` counts what was printed of each file that was `opened`. With an `error`, the rest is only partial.

    `inactive` has, for each of our own files, the conditional regions of whose code nothing was printed.
    """

    search: SearchPath
    opened: list[str]
    lines: list[int]
    lookups: list[Lookup]
    error: str = ""
    inactive: dict[str, list[int]] = {}  # noqa: RUF012


class _Numbered(msgspec.Struct, array_like=True):
    """An answer that names its search path, files and lookups by number, since most answers share them."""

    state: bytes
    search: int
    opened: list[int]
    lines: list[int]
    lookups: list[int]
    error: str
    inactive: dict[int, list[int]]


class _Stored(msgspec.Struct, array_like=True):
    searches: list[SearchPath] = []
    paths: list[str] = []
    lookups: list[Lookup] = []
    answers: dict[bytes, list[_Numbered]] = {}


class _Kept(NamedTuple):
    state: bytes
    answer: Answer


class AnswerCache:
    """Keeps answers between runs.

    A key stands for a command and its compiler. An answer's *state* stands for the files on which it rests.
    """

    def __init__(self, files: Files) -> None:
        self._files, self._finder, self._tree = files, files.finder, files.tree
        self._place = Path(files.tree.repository)
        self._kept = _unpacked(load_cached(self._place, _TOPIC, _Stored) or _Stored())
        self._file_state = cache(self._state_of_file)
        self._lookup_states = cache(lambda search: cache(partial(self._state_of_lookup, search)))

    def get(self, key: bytes) -> Answer | None:
        return next((answer for state, answer in self._kept.get(key, ()) if state == self._state(answer)), None)

    def put(self, key: bytes, answer: Answer) -> None:
        if answer.opened:
            self._kept[key] = [_Kept(self._state(answer), answer), *self._kept.get(key, ())][:_KEPT_FOR_A_COMMAND]

    def save(self, current: Collection[bytes]) -> None:
        """Stores the answers. As many answers to other commands stay, which may be those of another build."""
        in_use = set(current)
        others = [key for key in self._kept if key not in in_use][-len(current) :]
        kept = {key: self._kept[key] for key in (*others, *current) if key in self._kept}
        save_cached(self._place, _TOPIC, _packed(kept))

    def _state(self, answer: Answer) -> bytes:
        """A digest of the directives of the files that were opened, and of every file that a name could have meant."""
        # Any code can be why a source does not preprocess.
        file_state = self._stamp if answer.error else self._file_state
        lookup_state = self._lookup_states(answer.search)
        return digest((list(map(file_state, answer.opened)), list(map(lookup_state, answer.lookups))))

    def _stamp(self, path: str) -> bytes:
        return digest(stamp(self._tree.on_disk(path)))

    def _state_of_file(self, path: str) -> bytes:
        if not self._files.is_own(path) or (scan := self._files.scan(path)) is UNREAD:
            return self._stamp(path)
        directives = [(line.keyword, line.rest) for line in scan.lines]
        # Only a region that holds code shows whether it was taken.
        has_code = [bool(region.code_lines) for region in scan.regions if region.is_conditional]
        return digest((directives, has_code))

    def _state_of_lookup(self, search: SearchPath, lookup: Lookup) -> int:
        hits = self._finder.every_hit(lookup.includer, lookup.spelling[1:-1], search)
        return zlib.crc32(os.fsencode("\0".join([*hits, *map(self._finder.real, hits)])))


def _unpacked(stored: _Stored) -> dict[bytes, list[_Kept]]:
    def unpack(numbered: _Numbered) -> _Kept:
        answer = Answer(
            search=stored.searches[numbered.search],
            opened=[stored.paths[number] for number in numbered.opened],
            lines=numbered.lines,
            lookups=[stored.lookups[number] for number in numbered.lookups],
            error=numbered.error,
            inactive={stored.paths[number]: regions for number, regions in numbered.inactive.items()},
        )
        return _Kept(numbered.state, answer)

    return {key: list(map(unpack, some)) for key, some in stored.answers.items()}


def _packed(kept: dict[bytes, list[_Kept]]) -> _Stored:
    # Each gives the next number to a value that it has not seen.
    searches: dict[SearchPath, int] = defaultdict(lambda: len(searches))
    paths: dict[str, int] = defaultdict(lambda: len(paths))
    lookups: dict[Lookup, int] = defaultdict(lambda: len(lookups))

    def pack(state: bytes, answer: Answer) -> _Numbered:
        return _Numbered(
            state=state,
            search=searches[answer.search],
            opened=[paths[path] for path in answer.opened],
            lines=answer.lines,
            lookups=[lookups[lookup] for lookup in answer.lookups],
            error=answer.error,
            inactive={paths[path]: regions for path, regions in answer.inactive.items()},
        )

    answers = {key: [pack(*one) for one in some] for key, some in kept.items()}
    return _Stored(list(searches), list(paths), list(lookups), answers)
