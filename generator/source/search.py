"""Finds the file that an include names: as a compiler would or, where no search path is known, by a guess."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from generator.files import is_below
from generator.model.paths import ends_with, folded, is_system_name
from generator.source.database import SearchPath
from generator.source.tree import Tree

_FRAMEWORK_FOLDERS = ("Headers", "PrivateHeaders")


class Match(NamedTuple):
    """The file that is meant, for certain or by a guess, and the `rivals` that another search path would find."""

    path: str | None = None
    is_guess: bool = False
    rivals: Sequence[str] = ()

    @property
    def candidates(self) -> list[str]:
        return [self.path, *self.rivals] if self.path else list(self.rivals)


class Namesakes:
    """Finds files by the end of their paths."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[folded(os.path.basename(path))].append(path)

    def __contains__(self, name: str) -> bool:
        return folded(name) in self._by_name

    def fitting(self, name: str) -> list[str]:
        """The files whose paths end in the name, or in its framework's folder; failing any, in another letter case."""
        parts = posixpath.normpath(name.replace("\\", "/")).split("/")
        end = "/".join(part for part in parts if part != "..")
        paths = {path: path.replace(os.sep, "/") for path in self._by_name.get(folded(parts[-1]), ())}
        ends = [end, *in_frameworks(end)]
        found = [path for path, whole in paths.items() if any(ends_with(whole, one) for one in ends)]
        if not found and not is_system_name(end.lower()):
            found = [path for path, whole in paths.items() if ends_with(folded(whole), folded(end))]
        return found


def in_frameworks(name: str) -> list[str]:
    """`Foo/a.h` may be `Foo.framework/Headers/a.h`."""
    framework, slash, rest = name.partition("/")
    return [f"{framework}.framework/{folder}/{rest}" for folder in _FRAMEWORK_FOLDERS] if slash else []


class Finder:
    """A path here has real folders, but may itself be a link: a compiler looks beside the name that it found."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.real = cache(self._real)
        self.located = cache(self._located)
        self.file_at = cache(self._file_at)
        self.fitting = cache(self._fitting)
        self._entries = cache(self._entries_of)
        self._holders = cache(self._holders_among)
        self._on_search_path = cache(self._hits_on)
        self._search = cache(self._search_from)
        self._guess = cache(self._guess_for)

        listed = [*tree.listing.files, *tree.listing.absent]
        self._absent = set(tree.listing.absent)
        self._namesakes = Namesakes(listed)
        self._by_folded: dict[str, list[str]] = defaultdict(list)
        for path in map(self.located, listed):
            self._by_folded[folded(path)].append(path)
        self._at_top = (tree.top, os.path.join(tree.top, "include"))
        # The folders that a project's build is likely to search.
        self._usual = tuple(dict.fromkeys([*self._at_top, *sorted(_include_folders(tree))]))

    def _real(self, path: str) -> str:
        return self._tree.from_disk(os.path.realpath(self._tree.on_disk(path)))

    def _located(self, path: str) -> str:
        folder, name = os.path.split(path)
        return os.path.join(self.real(folder), name)

    def _file_at(self, folder: str, name: str) -> str | None:
        path = self.located(os.path.join(folder, name))
        if path in self._absent:
            return path
        on_disk = self._tree.on_disk(path)
        if not os.path.isfile(on_disk):
            return None
        # On macOS and Windows, a name in the wrong letter case opens the file too.
        twins = self._by_folded.get(folded(path), [path])
        if path not in twins and os.path.samefile(on_disk, self._tree.on_disk(twins[0])):
            return twins[0]
        return path

    def hits(self, name: str, folders: tuple[str, ...]) -> list[str]:
        """The files of this name, in the order of the folders."""
        if "\0" in name:
            return []
        first = name.replace(os.sep, "/").partition("/")[0]
        if len(folders) > 2 and first not in ("", ".", "..") and not os.path.isabs(name) and not self._absent:
            folders = self._holders(folders).get(folded(first), ())
        found = (self.file_at(folder, name) for folder in folders)
        return list(dict.fromkeys(filter(None, found)))

    def _holders_among(self, folders: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        """For each name, the folders that hold it. That spares looking for every name in every folder."""
        holders = defaultdict(list)
        for folder in folders:
            for name in self._entries(folder):
                holders[name].append(folder)
        return {name: tuple(some) for name, some in holders.items()}

    def _entries_of(self, folder: str) -> set[str]:
        """An older version may borrow files from the newer one's folder."""
        places = {folder, self._tree.on_disk(folder)}
        return {folded(name) for place in places if os.path.isdir(place) for name in _names_in(place)}

    def every_hit(self, includer: str, name: str, path: SearchPath) -> list[str]:
        """All that a name could mean, in quotes or not."""
        return [*self.hits(name, (os.path.dirname(includer),)), *self._on_search_path(name, path)]

    def _hits_on(self, name: str, path: SearchPath) -> list[str]:
        return self.hits(name, path.for_quoted) + self._framework_hits(name, path)

    def _framework_hits(self, name: str, path: SearchPath) -> list[str]:
        if not path.frameworks:
            return []
        return [hit for inside in in_frameworks(name) for hit in self.hits(inside, path.frameworks)]

    def search(self, includer: str, spelling: str, path: SearchPath) -> Match:
        return self._search(includer.rpartition(os.sep)[0] or os.sep, spelling, path)

    def _search_from(self, folder: str, spelling: str, path: SearchPath) -> Match:
        name, is_quoted = spelling[1:-1], spelling[0] == '"'
        beside = (folder,) if is_quoted or os.path.isabs(name) else ()
        folders = path.for_quoted if is_quoted else path.for_angled
        hits = self.hits(name, beside) or self.hits(name, folders) or self._framework_hits(name, path)
        return Match(hits[0] if hits else self._misspelled(name, beside + folders))

    def search_on(self, includer: str, spelling: str, path: SearchPath, *, may_be_beside: bool) -> Match:
        """#include_next goes on after the folder that led to its file. None did, if it lay beside its includer."""
        name, folders = spelling[1:-1], path.for_quoted
        holding = [place for place, folder in enumerate(folders) if is_below(includer, self.real(folder))]
        leading = [place for place in holding if self.file_at(folders[place], name) == includer] or holding
        starts = [place + 1 for place in leading]
        if may_be_beside or not leading:
            starts = [0, len(path.quoted), *starts]
        found = dict.fromkeys(next(iter(self.hits(name, folders[start:])), None) for start in starts)
        if len(found) == 1:
            return Match(next(iter(found)))
        return Match(rivals=list(filter(None, found)))

    def _misspelled(self, name: str, folders: Iterable[str]) -> str | None:
        """Code from Windows may have backslashes, and any letter case."""
        name = name.replace("\\", "/")
        if is_system_name(name.lower()) or posixpath.basename(name) not in self._namesakes:
            return None
        for folder in folders:
            found = self._by_folded.get(folded(os.path.normpath(os.path.join(folder, name))), [])
            if len(found) == 1:
                return found[0]
        return None

    def guess(self, includer: str, spelling: str, build_folders: tuple[str, ...], *, is_next: bool) -> Match:
        """Where no search path finds the name. `build_folders` are those that any command of a database searches."""
        # A file that names itself in <> wraps another of its name.
        is_wrapper = (is_next or spelling[0] == "<") and includer.endswith(spelling[1:-1].rpartition("/")[2])
        match = self._guess(self.real(includer) if is_wrapper else "", spelling, build_folders)
        return match._replace(is_guess=True) if is_next and match.path else match

    def _guess_for(self, wrapper: str, spelling: str, build_folders: tuple[str, ...]) -> Match:
        name = spelling[1:-1]
        match = self._guess_from_the_tree(wrapper, spelling)
        in_build = self._distinct(self.hits(name, build_folders), wrapper)
        candidates = self._distinct([*match.candidates, *in_build], wrapper)
        if match.path:
            # A database casts doubt on the guess only if its own folders find another file instead.
            is_contradicted = bool(in_build) and self.real(match.path) not in map(self.real, in_build)
            return Match(match.path, match.is_guess or is_contradicted, candidates[1:])
        if len(in_build) == 1:
            rivals = [path for path in candidates if self.real(path) != self.real(in_build[0])]
            return Match(in_build[0], is_guess=True, rivals=rivals)
        return Match(rivals=sorted(candidates))

    def _guess_from_the_tree(self, wrapper: str, spelling: str) -> Match:
        name, is_quoted = spelling[1:-1], spelling[0] == '"'
        is_system = not is_quoted and is_system_name(name)
        misspelled = filter(None, [self._misspelled(name, self._usual)])
        usual = self._distinct(self.hits(name, self._usual) or misspelled, wrapper)
        if usual and (len(usual) == 1 or usual[0] in self.hits(name, self._at_top)):
            shadows_the_systems = is_system and usual[0] == self.file_at(self._tree.top, name)
            rivals = self._distinct([*usual, *self.fitting(name)], wrapper)[1:]
            return Match(usual[0], shadows_the_systems, rivals)
        fitting = usual if is_system else self._distinct([*usual, *self.fitting(name)], wrapper)
        if len(fitting) == 1:
            return Match(fitting[0], is_guess=not is_quoted)
        return Match(rivals=fitting)

    def _distinct(self, paths: Iterable[str], apart_from: str) -> list[str]:
        """The first name of each file. `apart_from` is a real path."""
        first: dict[str, str] = {}
        for path in paths:
            first.setdefault(self.real(path), path)
        first.pop(apart_from, None)
        return list(first.values())

    def _fitting(self, name: str) -> list[str]:
        return list(map(self.located, self._namesakes.fitting(name)))


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _include_folders(tree: Tree) -> set[str]:
    """For each listed file, the highest folder called `include` that holds it."""
    found = set()
    for path in tree.listing.files:
        above, include, _ = path.removeprefix(tree.top).partition(f"{os.sep}include{os.sep}")
        if include:
            found.add(tree.top + os.path.join(above or os.sep, "include"))
    return found
