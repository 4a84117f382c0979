"""The files of a tree, and those that its includes lead to: their text, and the paths by which they are shown."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path

import msgspec

from generator.files import is_below, read_bytes
from generator.model.graph import SOURCE_ENDINGS
from generator.output.cache import Memo, Value, digest
from generator.output.workers import in_parallel
from generator.problems import Unreadable
from generator.source.database import Command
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
    """`listed` has the path from the repository's top for each listed file's real path."""

    def __init__(self, tree: Tree, build_folders: Iterable[str], jobs: int | None) -> None:
        self.tree, self.finder = tree, Finder(tree)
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
        self.scans = self.read_each(list(map(self.real, self.code)), scan, Scan, jobs)

    @cached_property
    def code(self) -> list[str]:
        """The listed files that are read, whether or not another includes them."""
        return [path for path in (*self.tree.listing.files, *self.tree.listing.absent) if self._is_code(path)]

    @cached_property
    def templates(self) -> dict[str, list[str]]:
        """The listed files from which a build makes headers, by the name of the header that each gives."""
        templates = defaultdict(list)
        for path in self.tree.listing.files:
            if found := _TEMPLATE.fullmatch(os.path.basename(path)):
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
        """Listed, generated or linked: whatever the project has that is no library's."""
        folders = (self.tree.repository, *self.build_folders)
        places = (path, self.real(path))
        return self.real(path) in self.listed or any(is_below(one, folder) for one in places for folder in folders)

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
        """A database may also have Fortran, plain assembly, and files that have since been deleted."""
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
        self, paths: Sequence[str], read: Callable[[str], Value], kind: type[Value], jobs: int | None
    ) -> dict[str, Value]:
        """What `read` makes of the text of each file that can be read. It is cached by the file's content."""
        keys = {}
        for path in paths:
            with suppress(Unreadable):
                keys[path] = digest(self.data(path))
        memo = Memo(Path(self.tree.repository), read.__name__)
        missing = {key: self.tree.on_disk(path) for path, key in keys.items() if memo.get(key) is None}
        for key, made in zip(missing, in_parallel(partial(_read_file, read), [*missing.values()], jobs), strict=True):
            memo.put(key, made)
        memo.save()
        decode = msgspec.msgpack.Decoder(kind).decode
        return {path: decode(memo.used[key]) for path, key in keys.items() if memo.used[key]}

    def scan(self, path: str) -> Scan:
        if (real := self.real(path)) not in self.scans:
            try:
                self.scans[real] = scan(source_text(self.data(real)))
            except Unreadable as error:
                self.scans[real], self.unreadable[real] = UNREAD, str(error)
        return self.scans[real]

    def forced(self, command: Command, name: str) -> str | None:
        """-include looks in the compiler's working folder first."""
        hits = self.finder.hits(name, (command.directory,)) or self.finder.hits(name, command.whole_search.for_quoted)
        return hits[0] if hits else None

    def with_forced_paths(self, command: Command) -> Command:
        """The command as it can be run in any folder."""
        return command._replace(
            forced=tuple(self.forced(command, name) or name for name in command.forced),
            macro_files=tuple(self.forced(command, name) or name for name in command.macro_files),
        )

    def shown_paths(self, found: Iterable[str]) -> dict[str, str]:
        """By real path. None of them is absolute, or tells of the folders around the project."""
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


def _read_file(read: Callable[[str], object], path: str) -> bytes:
    try:
        return msgspec.msgpack.encode(read(source_text(read_bytes(path, FILE_LIMIT))))
    except Unreadable:
        return b""


def is_outside(shown: str) -> bool:
    return shown.startswith((_BUILD_FOLDER[:-1], _ELSEWHERE[:-1]))


def _from(folder: str, path: str) -> str:
    return path.removeprefix(os.path.join(folder, "")).replace(os.sep, "/")
