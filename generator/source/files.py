"""The files of a tree, and those that its includes lead to: their text, and the paths by which they are shown."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path

from generator.files import is_below, read_bytes, with_separator
from generator.model.graph import SOURCE_ENDINGS
from generator.output.cache import Value, digest
from generator.problems import Progress, Unreadable
from generator.source.database import Command
from generator.source.file_cache import FileCache
from generator.source.outline import Outline, outline
from generator.source.scan import FILE_LIMIT, Scan, scan, source_text
from generator.source.search import Finder
from generator.source.tree import Tree, is_code

UNREAD = scan("")
_BUILD_FOLDER, _ELSEWHERE = "(build)", "(outside)"

# These may go through the preprocessor, but other languages use the endings too.
_MAYBE_CODE = (".m", ".inc", ".pch", ".pde", ".rc", ".cl", ".metal", ".idl", ".l", ".y", ".F", ".F90", ".dts", ".dtsi")
_TEMPLATE = re.compile(
    r"""(?P<header>.+\.\w+) \.(in|cmake|cmake\.in|cmakein|meson|tmpl|template|j2|jinja2?)   # config.h.in
      | (?P<stem>.+) (\.in(?P<ending>\.\w+) | \.proto)                                       # config.in.h, api.proto
    """,
    re.VERBOSE,
)
_SNIFFED = 16_384
_SIGN_OF_CODE = re.compile(rb"""^[ \t]*#[ \t]*(?:(?:include|import)[ \t]*["<]|pragma once)""", re.MULTILINE)


class Files:
    """Reads the files of a tree, each only once.

    By real path: `listed` has each listed file's path from the repository's top, and `contents` a digest of each file
    that has been read, which is empty if it could not be opened.
    """

    def __init__(self, tree: Tree, build_folders: Iterable[str], jobs: int | None, progress: Progress) -> None:
        self.tree, self.finder = tree, Finder(tree)
        self._jobs, self.progress = jobs, progress
        self.real = self.finder.real
        self.unreadable: dict[str, str] = {}
        self.listed: dict[str, str] = {}
        # A file goes by its own name rather than by that of a link.
        for path in sorted((*tree.listing.files, *tree.listing.absent), key=lambda path: self.real(path) != path):
            self.listed.setdefault(self.real(path), _from(tree.repository, path))
        # One that holds the whole project may hold anything else too.
        real_folders = {self.real(folder) for folder in build_folders}
        self.build_folders = sorted(folder for folder in real_folders if not is_below(tree.repository, folder))
        self._absent = set(tree.listing.absent)
        self.is_own = cache(self._is_own)
        self.is_ignored = cache(self._is_ignored)
        self._outline_cache, self._scan_cache = self._file_cache(outline, Outline), self._file_cache(scan, Scan)
        self._outlines: dict[str, Outline] = {}
        self._scans: dict[str, Scan] = {}
        self.contents = dict.fromkeys(map(self.real, self.code), b"")
        self.contents |= self._outline_cache.read_each(self._on_disk(self.contents), "Reading")

    @cached_property
    def code(self) -> list[str]:
        """The listed files that are read, whether or not another includes them."""
        return [path for path in (*self.tree.listing.files, *self.tree.listing.absent) if self._is_code(path)]

    @cached_property
    def templates(self) -> dict[str, list[str]]:
        """The listed files from which a build makes headers, by the name of the header that each gives."""
        templates = defaultdict(list)
        for path in self.tree.listing.files:
            name = path.rpartition(os.sep)[2]
            may_be_one = name.count(".") > 1 or name.endswith(".proto")
            if may_be_one and (found := _TEMPLATE.fullmatch(name)):
                templates[found["header"] or found["stem"] + (found["ending"] or ".pb.h")].append(path)
        return templates

    def _is_code(self, path: str) -> bool:
        if is_code(path):
            return True
        name = os.path.basename(path)
        has_no_ending = "." not in name and not name.isupper()
        if not has_no_ending and not name.endswith(_MAYBE_CODE):
            return False
        try:
            with open(self.tree.on_disk(path), "rb") as file:
                start = file.read(_SNIFFED)
        except OSError:
            return False
        return bool(_SIGN_OF_CODE.search(start)) and b"\0" not in start and not start.startswith(b"#!")

    def _is_own(self, path: str) -> bool:
        """Whether a file is the project's, and no library's: listed, generated or linked."""
        if self.real(path) in self.listed:
            return True
        folders = (self.tree.repository, *self.build_folders)
        places = (path, self.real(path))
        return any(is_below(one, folder) for one in places for folder in folders)

    def _is_ignored(self, real: str) -> bool:
        """Whether git ignores the file, or it lies outside the repository. Its text is then not ours to show."""
        return real not in self.listed and real not in self.tree.tracked

    def is_generated(self, path: str) -> bool:
        folders = (*self.tree.tops, *self.build_folders)
        return self.real(path) not in self.listed and any(is_below(path, folder) for folder in folders)

    @staticmethod
    def is_source(path: str) -> bool:
        return path.lower().endswith(SOURCE_ENDINGS)

    def is_compiled(self, command: Command) -> bool:
        """Whether a command compiles C or C++.

        A database may also have Fortran, plain assembly, and files that have since been deleted.
        """
        is_c = is_code(command.source) or command.source.endswith(".m") or bool(command.language)
        return is_c and os.path.isfile(self.tree.on_disk(command.source))

    def is_published(self, real: str) -> bool:
        """Whether its own words may go into a site."""
        return real in self.listed and any(is_below(real, top) for top in self.tree.tops)

    def data(self, path: str) -> bytes:
        if path in self._absent:
            raise Unreadable("the sparse checkout leaves it out")
        return read_bytes(self.tree.on_disk(path), FILE_LIMIT)

    def read_each(
        self, paths: Iterable[str], read: Callable[[str], Value], kind: type[Value], label: str
    ) -> dict[str, Value]:
        """What `read` makes of the text of each file that can be read. It is cached by the file's content."""
        kept = self._file_cache(read, kind)
        contents = kept.read_each(self._on_disk(paths), label)
        kept.save()
        return {path: found for path, content in contents.items() if (found := kept.result(content)) is not None}

    def _file_cache(self, read: Callable[[str], Value], kind: type[Value]) -> FileCache[Value]:
        return FileCache(Path(self.tree.repository), read, kind, self._jobs, self.progress)

    def _on_disk(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self.tree.on_disk(path) for path in paths if path not in self._absent}

    def outline(self, path: str) -> Outline:
        real = self.real(path)
        if real not in self._outlines:
            self._outlines[real] = self._outline_cache.result(self.contents.get(real, b"")) or self._read_outline(real)
        return self._outlines[real]

    def _read_outline(self, real: str) -> Outline:
        self.contents.setdefault(real, b"")
        try:
            data = self.data(real)
            self.contents[real] = digest(data)
            return outline(source_text(data))
        except Unreadable as error:
            self.unreadable[real] = str(error)
            return outline("")

    def scan(self, path: str) -> Scan:
        """A file's every directive. For many files, call `scan_each` first."""
        real = self.real(path)
        if real not in self._scans:
            self.outline(real)
            self._scans[real] = self._scan_cache.result(self.contents[real]) or self._read_scan(real)
        return self._scans[real]

    def _read_scan(self, real: str) -> Scan:
        try:
            return scan(source_text(self.data(real)))
        except Unreadable:
            return UNREAD

    def scan_each(self, real_paths: Iterable[str]) -> None:
        missing = self._on_disk(path for path in real_paths if path not in self._scans)
        self._scan_cache.read_each(missing, "Reading macros")

    def earlier_outline(self, content: bytes) -> Outline | None:
        return self._outline_cache.result(content)

    def earlier_scan(self, content: bytes) -> Scan | None:
        return self._scan_cache.result(content)

    def save_stamps(self) -> None:
        self._outline_cache.save_stamps()

    def save_caches(self) -> None:
        self._outline_cache.save()
        self._scan_cache.save()

    def forget(self) -> None:
        """Frees what was made of each file. One that is asked for again is read again."""
        self._outlines, self._scans = {}, {}
        self._outline_cache.forget()
        self._scan_cache.forget()

    def forced(self, command: Command, name: str) -> str | None:
        """The file that an -include names. The compiler looks in its working folder first."""
        hits = self.finder.hits(name, (command.directory,)) or self.finder.hits(name, command.whole_search.for_quoted)
        return hits[0] if hits else None

    def with_forced_paths(self, command: Command) -> Command:
        """The command as it can be run in any folder."""
        return command._replace(
            forced=tuple(self.forced(command, name) or name for name in command.forced),
            macro_files=tuple(self.forced(command, name) or name for name in command.macro_files),
        )

    def shown_paths(self, found: Iterable[str]) -> dict[str, str]:
        """The path to show for each file, by its real path. None is absolute, or tells of the folders around the
        project.
        """
        shown: dict[str, str] = {}
        uses: Counter[str] = Counter()
        for path in sorted(found, key=lambda path: (self.real(path) != path, path)):
            real = self.real(path)
            if real in shown:
                continue
            name = self.listed.get(real) or self._unlisted_name(real, path)
            uses[name] += 1
            # A second `(build)/config.h` becomes `(build 2)/config.h`.
            shown[real] = name if uses[name] == 1 else name.replace(")/", f" {uses[name]})/", 1)
        return shown

    def _unlisted_name(self, *paths: str) -> str:
        prefixes = {self.tree.repository: ""} | dict.fromkeys(self.build_folders, f"{_BUILD_FOLDER}/")
        for folder, prefix in prefixes.items():
            for path in paths:
                if is_below(path, folder):
                    return prefix + _from(folder, path)
        return f"{_ELSEWHERE}/{os.path.basename(paths[0])}"


def is_outside(shown: str) -> bool:
    return shown.startswith((_BUILD_FOLDER[:-1], _ELSEWHERE[:-1]))


def _from(folder: str, path: str) -> str:
    return path.removeprefix(with_separator(folder)).replace(os.sep, "/")
