"""Paths that name one file from different top folders.

Doxygen's paths start where it ran, or at the folder that all its input shares. Git's start at the repository.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple
from unicodedata import normalize

from generator.graph.naming import ends_with, path_ends


def composed(text: str) -> str:
    """macOS and Linux may spell one name with different code points."""
    return normalize("NFC", text)


class Shift(NamedTuple):
    """The folders to take off the front of a path, and those to put there."""

    off: str = ""
    on: str = ""

    def apply(self, path: str) -> str:
        return self.on + path.removeprefix(self.off)


def shift_between(path: str, other: str) -> Shift | None:
    if ends_with(other, path):
        return Shift(on=other.removesuffix(path))
    return Shift(off=path.removesuffix(other)) if ends_with(path, other) else None


class PathIndex:
    """Finds the paths that end in a given one, and those that it ends in."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._whole: dict[str, list[int]] = defaultdict(list)
        self._by_end: dict[str, list[int]] = defaultdict(list)
        for place, path in enumerate(map(composed, paths)):
            self._whole[path].append(place)
            for end in path_ends(path)[:-1]:
                self._by_end[end].append(place)

    def equal(self, path: str) -> list[int]:
        return self._whole.get(composed(path), [])

    def longer(self, path: str) -> list[int]:
        return self._by_end.get(composed(path), [])

    def shorter(self, path: str) -> list[list[int]]:
        """Those of one length together, the longest first."""
        return [places for end in path_ends(path)[-2::-1] if (places := self.equal(end))]

    def only(self, path: str) -> int | None:
        """The one path that fits in any of these ways."""
        fits = [place for places in (self.equal(path), self.longer(path), *self.shorter(path)) for place in places[:2]]
        return fits[0] if len(fits) == 1 else None


def in_repository(paths: Collection[str], tracked: Collection[str]) -> dict[str, str]:
    """The tracked file for each path that has one. Among namesakes, the shift that fits the most files decides."""
    names = {composed(path).rpartition("/")[2] for path in paths}
    rivals = [path for path in sorted(tracked) if composed(path).rpartition("/")[2] in names]
    index = PathIndex(rivals)
    sole = {path: rivals[place] for path in paths if (place := index.only(path)) is not None}
    votes = Counter(shift_between(composed(path), composed(other)) for path, other in sole.items())
    found = {}
    for shift in [*(shift for shift, _ in votes.most_common(1) if shift), Shift()]:
        shifted = ((path, index.equal(shift.apply(composed(path)))) for path in paths if path not in found)
        found.update({path: rivals[places[0]] for path, places in shifted if places})
    return sole | found
