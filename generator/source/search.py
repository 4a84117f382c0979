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


class Match(NamedTuple):
    """The file that is meant, for certain or by a guess, and the `rivals` that another search path would find."""

    path: str | None = None
    is_guess: bool = False
    rivals: Sequence[str] = ()


class Finder:
    """A path here has real folders, but may itself be a link: a compiler looks beside the name that it found."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.real = cache(lambda path: tree.from_disk(os.path.realpath(tree.on_disk(path))))
        self.file_at, self.located, self.fitting = cache(self._file_at), cache(self._located), cache(self._fitting)
        self._search, self._guess = cache(self._search_from), cache(self._guess_for)
        self._namesakes: dict[str, list[str]] = defaultdict(list)
        self._by_folded: dict[str, list[str]] = defaultdict(list)
        self._absent = set(tree.listing.absent)
        for path in (*tree.listing.files, *tree.listing.absent):
            self._namesakes[folded(os.path.basename(path))].append(path)
            self._by_folded[folded(self.located(path))].append(self.located(path))
        above = (path.partition(f"{os.sep}include{os.sep}") for path in self._below_top())
        usual = {tree.top + os.path.join(start or os.sep, "include") for start, found, _ in above if found}
        self._at_top = [tree.top, os.path.join(tree.top, "include")]
        self._usual = tuple(dict.fromkeys([*self._at_top, *sorted(usual)]))

    def _below_top(self) -> Iterable[str]:
        return (path.removeprefix(self._tree.top) for path in self._tree.listing.files)

    def _located(self, path: str) -> str:
        folder, name = os.path.split(path)
        return os.path.join(self.real(folder), name)

    def _file_at(self, folder: str, name: str) -> str | None:
        path = self.located(os.path.join(folder, name))
        if path in self._absent:
            return path
        if not os.path.isfile(on_disk := self._tree.on_disk(path)):
            return None
        # On macOS and Windows, a name in the wrong letter case opens the file too.
        twins = self._by_folded.get(folded(path), [path])
        return twins[0] if path not in twins and os.path.samefile(on_disk, self._tree.on_disk(twins[0])) else path

    def hits(self, name: str, folders: Iterable[str]) -> list[str]:
        """In the order of the folders."""
        if "\0" in name:
            return []
        return list(dict.fromkeys(found for folder in folders if (found := self.file_at(folder, name))))

    def search(self, includer: str, spelling: str, path: SearchPath) -> Match:
        return self._search(includer.rpartition(os.sep)[0] or os.sep, spelling, path)

    def _search_from(self, beside: str, spelling: str, path: SearchPath) -> Match:
        name, is_quoted = spelling[1:-1], spelling[0] == '"'
        folders = (beside,) * (is_quoted or os.path.isabs(name)) + path.folders(is_quoted)
        return Match(next(iter(self.hits(name, folders)), None) or self._misspelled(name, folders))

    def search_on(self, includer: str, spelling: str, path: SearchPath, may_be_beside: bool) -> Match:
        """#include_next goes on after the folder that led to its file. None did, if it lay beside its includer."""
        name, folders = spelling[1:-1], path.folders(True)
        holding = [place for place, folder in enumerate(folders) if is_below(includer, self.real(folder))]
        leading = [place for place in holding if self.file_at(folders[place], name) == includer] or holding
        starts = [0, len(path.quoted)] * (may_be_beside or not leading) + [place + 1 for place in leading]
        found = dict.fromkeys(next(iter(self.hits(name, folders[start:])), None) for start in starts)
        return Match(next(iter(found))) if len(found) == 1 else Match(rivals=list(filter(None, found)))

    def _misspelled(self, name: str, folders: Iterable[str]) -> str | None:
        """Code from Windows may have backslashes, and any letter case."""
        name = name.replace("\\", "/")
        if not is_system_name(name.lower()) and folded(posixpath.basename(name)) in self._namesakes:
            for folder in folders:
                if len(found := self._by_folded.get(folded(os.path.normpath(os.path.join(folder, name))), [])) == 1:
                    return found[0]
        return None

    def guess(self, includer: str, spelling: str, is_next: bool, built_with: tuple[str, ...] | None) -> Match:
        """`built_with` has the include folders of a database, none of whose commands reaches the includer."""
        # A file that names itself in <> wraps another of its name.
        is_wrapper = (is_next or spelling[0] == "<") and includer.endswith(spelling[1:-1].rpartition("/")[2])
        return self._guess(self.real(includer) if is_wrapper else "", spelling, is_next, built_with)

    def _guess_for(self, wrapper: str, spelling: str, is_next: bool, built_with: tuple[str, ...] | None) -> Match:
        name, is_quoted = spelling[1:-1], spelling[0] == '"'
        is_system = not is_quoted and is_system_name(name)

        def others(paths: Iterable[str]) -> list[str]:
            unique = {self.real(path): path for path in reversed(list(paths))}
            return [path for real, path in reversed(unique.items()) if real != wrapper]

        usual = others(self.hits(name, self._usual) or filter(None, [self._misspelled(name, self._usual)]))
        in_build = others(self.hits(name, built_with or ()))
        at_top = self.hits(name, self._at_top)
        if usual and (len(usual) == 1 or usual[0] in at_top):
            in_doubt = is_next or (in_build and usual[0] not in in_build)
            shadows = is_system and usual[0] == self.file_at(self._tree.top, name)
            return Match(usual[0], bool(in_doubt or shadows), others([*usual, *in_build, *self.fitting(name)])[1:])
        fitting = others([*usual, *in_build]) or ([] if is_system else others(self.fitting(name)))
        if len(fitting) == 1:
            return Match(fitting[0], is_guess=not is_quoted or is_next or built_with is not None)
        return Match(rivals=sorted(fitting))

    def _fitting(self, name: str) -> list[str]:
        """The files whose paths end in the name; failing any, in another letter case."""
        end = "/".join(part for part in posixpath.normpath(name.replace("\\", "/")).split("/") if part != "..")
        namesakes = {
            path: path.replace(os.sep, "/") for path in self._namesakes.get(folded(posixpath.basename(end)), ())
        }
        found = [path for path, whole in namesakes.items() if ends_with(whole, end)]
        if not found and not is_system_name(end.lower()):
            found = [path for path, whole in namesakes.items() if ends_with(folded(whole), folded(end))]
        return list(map(self.located, found))
