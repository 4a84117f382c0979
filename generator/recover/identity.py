"""Which file a link or a box stands for."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable

from generator.doxygen.facts import DoxygenLink, Facts
from generator.doxygen.names import decode_name, folds_case, without_listing_suffix
from generator.model.graph import external_id, printable
from generator.model.paths import ends_with


def is_external(file_id: str) -> bool:
    return file_id[0] == "<"


def base_name(spelling: str) -> str:
    return spelling.replace("\\", "/").rpartition("/")[2]


def path_end(spelling: str) -> str:
    """What an include's spelling tells of the path: `../a/b.h` ends in `a/b.h`."""
    parts = posixpath.normpath(spelling.replace("\\", "/")).split("/")
    return "/".join(part for part in parts if part != "..")


class Identity:
    """Turns links into file ids."""

    def __init__(self, facts: Facts) -> None:
        self.recorded = {record.id for record in facts.pages + facts.xml}
        self._pages = self.recorded | {picture.root for picture in facts.pictures if picture.root}
        self._closed = facts.lists_every_file
        self._ids: dict[DoxygenLink, str] = {}

    def of(self, link: DoxygenLink, spelling: str = "") -> str:
        file_id = self._ids.get(link)
        if file_id is None:
            # `_foo_source` is the listing of Foo, unless there is a file FooSource.
            file_id = link.stem if link.stem in self._pages else without_listing_suffix(link.stem)
            # A tag file with no location gives links that look like the site's own.
            if link.external or not file_id or is_external(file_id) or self._is_unlisted(file_id):
                file_id = external_id(decode_name(without_listing_suffix(link.stem)) or "?")
            self._ids[link] = file_id
        return external_id(printable(spelling)) if spelling and is_external(file_id) else file_id

    def _is_unlisted(self, file_id: str) -> bool:
        return self._closed and file_id not in self.recorded


def case_style(ids: Iterable[str]) -> Counter[bool | None]:
    """How many of the ids were made with CASE_SENSE_NAMES=NO (True), YES (False), or either (None)."""
    return Counter(folds_case(file_id) for file_id in ids if not is_external(file_id))


class Spellings:
    """Finds files by how an #include spells them."""

    def __init__(self, paths: dict[str, str]) -> None:
        self._paths: dict[str, str] = {}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._outer_folders = {""}
        for file_id, path in sorted(paths.items()):
            self.add(file_id, path)

    def add(self, file_id: str, path: str) -> None:
        self._paths[file_id] = path
        self._by_name[base_name(path)].append(file_id)

    def path(self, file_id: str) -> str:
        return self._paths[file_id]

    def named(self, spelling: str) -> list[str]:
        return self._by_name.get(base_name(spelling), [])

    def fitting(self, spelling: str, includer: str | None = None) -> list[str]:
        """The files that the spelling may mean. One beside the includer rules out the rest."""
        namesakes = self.named(spelling)
        if not namesakes:
            return []
        if includer in self._paths:
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(self._paths[includer]), spelling))
            if near := [file_id for file_id in namesakes if self._paths[file_id] == beside]:
                return near
        end = path_end(spelling)
        return [
            file_id
            for file_id in namesakes
            if ends_with(self._paths[file_id], end) or self._outer(file_id, end) in self._outer_folders
        ]

    def learn(self, file_id: str, spelling: str) -> None:
        """Notes the outer folders that a spelling has and the path lacks.

        Paths may have lost their outer folders. Only those that Doxygen itself resolved are believed, so that
        <sys/socket.h> is not taken for the project's socket.h.
        """
        if file_id in self._paths and (outer := self._outer(file_id, path_end(spelling))):
            self._outer_folders.add(outer)

    def _outer(self, file_id: str, end: str) -> str | None:
        path = self._paths[file_id]
        return end.removesuffix(path) if ends_with(end, path) else None
