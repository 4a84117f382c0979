"""A scratch copy of just the files that some commands may open, in which they can be edited."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from generator.files import MEGABYTE, is_below
from generator.source.database import Command, SearchPath
from generator.source.files import Files
from generator.source.search import in_frameworks

_ABSOLUTE_INCLUDE = re.compile(rb'(#[ \t]*include[ \t]*")((?:[A-Za-z]:)?[/\\][^"\n]+)')


class Originals:
    """Which of the user's files a copy needs, and what they are called there."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._roots = [files.tree.repository, *files.build_folders]
        self.in_project = cache(self._in_project)
        self._on_search_path = cache(self._found_on)

    def _in_project(self, path: str) -> str | None:
        """The path by which a copy has this one; None for a library's, which is read where it is."""
        for whole in (os.path.normpath(path), os.path.realpath(path)):
            if any(is_below(whole, root) for root in self._roots):
                return whole
        return None

    def from_top(self, path: str) -> str:
        """A path as a command names it: from the copy's top, so that no object file tells one copy from another."""
        inside = self.in_project(path)
        return "." + os.path.splitdrive(inside)[1] if inside else path

    def needed_by(self, command: Command, further_names: Iterable[str]) -> set[str]:
        """All that the command could open, in any branch. Any file may also look for one of the `further_names`."""
        search, further = command.whole_search, set(further_names)
        starts = (command.source, *filter(os.path.isabs, command.forced))
        waiting = [path for start in starts if (path := self.in_project(start))]
        waiting += [path for name in further for path in self._on_search_path(name, search)]
        needed = {path for folder in (*search.for_quoted, *search.frameworks) if (path := self.in_project(folder))}
        beside: set[str] = set()
        for path in waiting:
            if path in needed:
                continue
            needed.add(path)
            names = {line.name for line in self.files.outline(path).directives.includes if line.name}
            waiting += [found for name in names for found in self._on_search_path(name, search)]
            folder = self.files.real(os.path.dirname(path))
            waiting += self._found_in(folder, names if folder in beside else names | further)
            beside.add(folder)
        return needed

    def _found_on(self, name: str, search: SearchPath) -> list[str]:
        found = []
        for folder in filter(None, map(self.in_project, search.for_quoted)):
            found += self._found_in(folder, [name])
        for folder in filter(None, map(self.in_project, search.frameworks)):
            found += self._found_in(folder, in_frameworks(name))
        return found

    def _found_in(self, folder: str, names: Iterable[str]) -> list[str]:
        """The files of these names in a folder. Links are not resolved, since the copy needs them too."""
        paths = [os.path.join(folder, name) for name in names if self.files.finder.hits(name, (folder,))]
        return [path for path in paths if path.startswith(folder) or self.in_project(path)]


class Copy:
    """One scratch copy. Its files are real ones, so it needs symbolic links only where the project has them."""

    def __init__(self, originals: Originals, top: str) -> None:
        self._originals, self.top = originals, top
        self._provided: dict[str, str] = {}

    def place(self, path: str) -> str:
        return self.top + os.path.splitdrive(path)[1]

    def provide(self, path: str) -> str:
        """Copies a file, with the folders and links on the way to it. Returns its real path."""
        if path not in self._provided:
            folder, name = os.path.split(path)
            if folder == path:
                return path
            entry = os.path.normpath(os.path.join(self.provide(folder), name))
            self._provided[path] = self._copy(entry) if entry == path else self.provide(entry)
        return self._provided[path]

    def _copy(self, path: str) -> str:
        if os.path.islink(path):
            target = self.provide(os.path.realpath(path))
            os.symlink(self._way(path, target), self.place(path), os.path.isdir(target))
            return target
        if os.path.isdir(path):
            os.mkdir(self.place(path))
        elif os.path.isfile(path):
            self._copy_file(path)
        return path

    def _way(self, start: str, target: str) -> str:
        """The relative path from one file to another. In the copy, all lie on one drive."""
        return os.path.relpath(self.place(target), os.path.dirname(self.place(start)))

    def _copy_file(self, path: str) -> None:
        shutil.copyfile(path, self.place(path))
        stat = os.stat(path)
        if path not in self._originals.files.listed and stat.st_size <= MEGABYTE:
            self._redirect(path)
        # GCC takes two files with `#pragma once` for one if their text and their time are the same.
        os.utime(self.place(path), ns=(stat.st_atime_ns, stat.st_mtime_ns))

    def _redirect(self, path: str) -> None:
        """Makes the absolute includes of a generated file relative.

        A unity source or a precompiled header names the code by absolute paths, which would lead out of the copy.
        """

        def relative(include: re.Match[bytes]) -> bytes:
            target = self._originals.in_project(os.fsdecode(include[2]))
            if not target:
                return include[0]
            self.provide(target)
            return include[1] + os.fsencode(self._way(path, target))

        self._provided[path] = path  # in case it includes itself
        copied = Path(self.place(path))
        copied.write_bytes(_ABSOLUTE_INCLUDE.sub(relative, copied.read_bytes()))

    @contextmanager
    def edited(self, texts: Mapping[str, bytes]) -> Iterator[None]:
        """Edits some files for a while. `texts` has the new text of each file, by its real path."""
        try:
            for path, text in texts.items():
                Path(self.place(self.provide(path))).write_bytes(text)
            yield
        finally:
            for path in texts:
                self._copy_file(path)
