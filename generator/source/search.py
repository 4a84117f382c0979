"""Finds the file that an include names: as a compiler would or, where no search path is known, by a guess."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from generator.files import is_below, with_separator
from generator.model.paths import ends_with, folded, is_system_name
from generator.source.database import SearchPath
from generator.source.tree import Tree

# On Windows, a real path also has its letter case and short names put right.
_POSIX = os.name == "posix"
_FEW_FOLDERS = 2
_FRAMEWORK_FOLDERS = ("Headers", "PrivateHeaders")


@dataclass(frozen=True, eq=False)
class Match:
    """The file that is meant, for certain or by a guess, and the `rivals` that another search path would find.

    All the includes of one name share theirs, so it is compared by identity.
    """

    path: str | None = None
    is_guess: bool = False
    rivals: Sequence[str] = ()

    @cached_property
    def is_certain(self) -> bool:
        return bool(self.path) and not self.is_guess and not self.rivals

    @cached_property
    def candidates(self) -> list[str]:
        return [self.path, *self.rivals] if self.path else list(self.rivals)


class Namesakes:
    """Finds files by the end of their paths."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[folded(path.rpartition(os.sep)[2])].append(path)
        self._by_end = cache(self._group_by_end)

    def __contains__(self, name: str) -> bool:
        return folded(name) in self._by_name

    def _group_by_end(self, name: str, parts: int) -> dict[str, list[str]]:
        """The files of one name, by so many of the last parts of their paths, with letter case folded."""
        groups = defaultdict(list)
        for path in self._by_name.get(name, ()):
            groups[folded("/".join(path.split(os.sep)[-parts:]))].append(path)
        return groups

    def ending_in_any_case(self, end: str) -> list[str]:
        """The files whose paths end so, in any letter case. `end` has forward slashes."""
        end = folded(end)
        return self._by_end(end.rpartition("/")[2], end.count("/") + 1).get(end, [])

    def fitting(self, name: str) -> list[str]:
        """The files whose paths end in the name, or in its framework's folder; failing any, in another letter case."""
        end = _without_ways_up(name)
        if end.rpartition("/")[2] not in self:
            return []
        found = {
            path
            for one in (end, *in_frameworks(end))
            for path in self.ending_in_any_case(one)
            if ends_with(path.replace(os.sep, "/"), one)
        }
        if not found and not is_system_name(end.lower()):
            found.update(self.ending_in_any_case(end))
        return sorted(found)


def _without_ways_up(name: str) -> str:
    parts = posixpath.normpath(name.replace("\\", "/")).split("/")
    return "/".join(part for part in parts if part != "..")


def in_frameworks(name: str) -> list[str]:
    """The paths that a name may have in one of Apple's frameworks: `Foo/a.h` may be `Foo.framework/Headers/a.h`."""
    framework, slash, rest = name.partition("/")
    return [f"{framework}.framework/{folder}/{rest}" for folder in _FRAMEWORK_FOLDERS] if slash else []


class Finder:
    """Finds the files that includes name.

    A path here has real folders, but may itself be a link: a compiler looks beside the name that it found.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.real = cache(self._real)
        self.located = cache(self._located)
        self.file_at = cache(self._file_at)
        self.fitting = cache(self._fitting)
        self._holders = cache(self._holders_among)
        self._on_search_path = cache(self._hits_on)
        self._search_beside = cache(self._search_from)
        self._search_on_path = cache(self._search_folders)
        self._guess = cache(self._guess_for)

        # While these folders hold the same of these names, each search has the same result.
        self.looked_in: set[str] = set()
        self.sought: set[str] = set()
        self._absent = set(tree.listing.absent)
        # Of these the system need not be asked again whether they are files, or links.
        self._plain_files = set(tree.listing.files) - tree.listing.links
        self._at_top = (tree.top, os.path.join(tree.top, "include"))

    @cached_property
    def _namesakes(self) -> Namesakes:
        return Namesakes([*self._tree.listing.files, *self._tree.listing.absent])

    @cached_property
    def _usual(self) -> tuple[str, ...]:
        """The folders that a project's build is likely to search."""
        return tuple(dict.fromkeys([*self._at_top, *sorted(_include_folders(self._tree))]))

    def _real(self, path: str) -> str:
        """The real path of a file.

        Builds on the folder's answer, since `realpath` would ask the system about every folder again.
        """
        folder, _, name = path.rpartition(os.sep)
        is_plain = _POSIX and not self._tree.newer and folder and name not in ("", os.curdir, os.pardir)
        if is_plain and (path in self._plain_files or not os.path.islink(path)):
            real_folder = self.real(folder)
            return path if real_folder == folder else with_separator(real_folder) + name
        return self._tree.from_disk(os.path.realpath(self._tree.on_disk(path)))

    def _located(self, path: str) -> str:
        folder, name = os.path.split(path)
        real_folder = self.real(folder)
        return path if real_folder == folder and _POSIX and "//" not in path else with_separator(real_folder) + name

    def _file_at(self, folder: str, name: str) -> str | None:
        as_named = os.path.join(folder, name)
        parent, own_name = os.path.split(as_named)
        self.looked_in.add(parent)
        self.sought.add(folded(own_name))
        path = self.located(as_named)
        if path in self._absent or path in self._plain_files:
            return path
        on_disk = self._tree.on_disk(path)
        if not os.path.isfile(on_disk):
            return None
        # On macOS and Windows, a name in the wrong letter case opens the file too.
        twins = self._listed_in_any_case(path) or [path]
        if path not in twins and os.path.samefile(on_disk, self._tree.on_disk(twins[0])):
            return twins[0]
        return path

    def _listed_in_any_case(self, path: str) -> list[str]:
        if os.path.basename(path) not in self._namesakes:
            return []
        return self._by_folded_path.get(folded(path), [])

    @cached_property
    def _by_folded_path(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in map(self.located, (*self._tree.listing.files, *self._tree.listing.absent)):
            paths[folded(path)].append(path)
        return paths

    def hits(self, name: str, folders: tuple[str, ...]) -> list[str]:
        """The files of this name, in the order of the folders."""
        if "\0" in name:
            return []
        found = (self.file_at(folder, name) for folder in self._that_may_hold(name, folders))
        return list(dict.fromkeys(filter(None, found)))

    def _that_may_hold(self, name: str, folders: tuple[str, ...]) -> tuple[str, ...]:
        """Narrows the folders down by each part of the name in turn. That spares looking for it in every folder."""
        if os.path.isabs(name) or self._absent:
            return folders
        below = ""
        for part in name.replace(os.sep, "/").split("/"):
            if len(folders) <= _FEW_FOLDERS or part in ("", os.curdir, os.pardir):
                break
            self.sought.add(folded(part))
            folders = self._holders(folders, below).get(folded(part), ())
            below = os.path.join(below, part)
        return folders

    def _holders_among(self, folders: tuple[str, ...], below: str) -> dict[str, tuple[str, ...]]:
        """For each name, the folders that hold it in their subfolder `below`."""
        holders = defaultdict(list)
        for folder in folders:
            inside = os.path.join(folder, below) if below else folder
            self.looked_in.add(inside)
            # An older version may borrow files from the newer one's folder.
            places = {inside, self._tree.on_disk(inside)}
            for name in {folded(name) for place in places for name in names_in(place)}:
                holders[name].append(folder)
        return {name: tuple(some) for name, some in holders.items()}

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
        if spelling[0] == '"' or os.path.isabs(spelling[1:-1]):
            return self._search_beside(includer.rpartition(os.sep)[0] or os.sep, spelling, path)
        return self._search_on_path(spelling, path)

    def _search_from(self, folder: str, spelling: str, path: SearchPath) -> Match:
        name = spelling[1:-1]
        if beside := self.hits(name, (folder,)):
            return Match(beside[0])
        on_path = self._search_on_path(spelling, path)
        is_exact = on_path.path and on_path.path in self._on_search_path(name, path)
        if not is_exact and (misspelled := self._misspelled(name, (folder,))):
            return Match(misspelled)
        return on_path

    def _search_folders(self, spelling: str, path: SearchPath) -> Match:
        name = spelling[1:-1]
        folders = path.for_quoted if spelling[0] == '"' else path.for_angled
        hits = self.hits(name, folders) or self._framework_hits(name, path)
        return Match(hits[0] if hits else self._misspelled(name, folders))

    def search_on(self, includer: str, spelling: str, path: SearchPath, *, may_be_beside: bool) -> Match:
        """Searches as #include_next does: after the folder that led to its file. None did, if it lay beside its
        includer.
        """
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

    def _misspelled(self, name: str, folders: tuple[str, ...]) -> str | None:
        """The one file that a name means if backslashes and letter case are forgiven, as on Windows."""
        name = name.replace("\\", "/")
        if is_system_name(name.lower()) or not self._namesakes.ending_in_any_case(_without_ways_up(name).lstrip("/")):
            return None
        for folder in self._that_may_hold(name.partition("/")[0], folders):
            found = self._listed_in_any_case(os.path.normpath(os.path.join(folder, name)))
            if len(found) == 1:
                return found[0]
        return None

    def guess(self, includer: str, spelling: str, build_folders: tuple[str, ...], *, is_next: bool) -> Match:
        """Guesses the file where no search path finds the name. `build_folders` are those that any command of a
        database searches.
        """
        # A file that names itself in <> wraps another of its name.
        is_wrapper = (is_next or spelling[0] == "<") and includer.endswith(spelling[1:-1].rpartition("/")[2])
        match = self._guess(self.real(includer) if is_wrapper else "", spelling, build_folders)
        return replace(match, is_guess=True) if is_next and match.path else match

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
        """Tries the top folder, its `include`, a single other `include` folder, and then the one path that ends in the
        name. A name in <> that only a path's end fits is a guess, and a system header's name is never matched so.
        """
        name, is_quoted = spelling[1:-1], spelling[0] == '"'
        is_system = not is_quoted and is_system_name(name)
        hits = self.hits(name, self._usual) or filter(None, [self._misspelled(name, self._usual)])
        usual = self._distinct(hits, wrapper)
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


def names_in(folder: str) -> list[str]:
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
