"""Lists a checkout as its owner thinks of it: without what git ignores, build trees and generated pages."""

import errno
import filecmp
import os
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from generator.files import DOXYGEN_LEAVES, MEGABYTE, is_below, read_bytes
from generator.model.graph import CODE_ENDINGS
from generator.output.folder import MANIFEST
from generator.problems import Notice, Unreadable, Warnings, not_read
from generator.source import git

_MARKS_OF_NO_CODE = {MANIFEST, "CACHEDIR.TAG", "pyvenv.cfg", *DOXYGEN_LEAVES}
NEVER_INCLUDED = shutil.ignore_patterns(".*", "*.o", "*.obj", "*.d", "node_modules", "site-packages")

# Whether a path is ignored. That of a folder ends with a separator.
_Ignores = Callable[[str], bool]


def is_code(path: str) -> bool:
    """MATLAB shares an ending with Objective-C, and only .S, not .s, goes through the preprocessor."""
    return path.lower().endswith(CODE_ENDINGS) and not path.endswith((".m", ".s"))


@dataclass
class TreeListing:
    """Absolute paths. `absent` has what a sparse checkout leaves out, and `submodules` the nested repositories."""

    files: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    submodules: list[str] = field(default_factory=list)
    warnings: Warnings = field(default_factory=list)


def list_tree(tops: Iterable[str], leave_out: Sequence[str] = (), ignoring: bool = True) -> TreeListing:
    """`tops` are real paths."""
    listing = TreeListing()
    for top in tops:
        followed = [top]
        waiting: list[tuple[str, tuple[_Ignores, ...], bool]] = [(top, (), False)]
        while waiting:
            folder, rules, git_answered = waiting.pop()
            entries = _entries(folder, listing.warnings)
            if folder != top and (folder in leave_out or _holds_no_code(entries)):
                listing.passed_over.append(folder)
                continue
            if ignoring and (folder == top or ".git" in entries):
                answer = _ask_git(folder, listing)
                rules, git_answered = (answer,) if answer else (), bool(answer)
                listing.submodules += [folder] * (folder != top)
            if ignoring and not git_answered and ".gitignore" in entries:
                rules += (_ignored_by_file(folder),)
            for name, entry in sorted(entries.items()):
                is_link = entry.is_symlink()
                is_folder = os.path.isdir(entry) if is_link else entry.is_dir()
                as_git_sees_it = entry.path + os.sep * (is_folder and not is_link)
                if name[0] == "." or name in ("CMakeFiles", "__MACOSX") or any(rule(as_git_sees_it) for rule in rules):
                    listing.passed_over.append(entry.path)
                elif is_link and _is_loop(entry.path):
                    listing.warnings.append(not_read(entry.path, "it is part of a loop of symbolic links"))
                elif not is_folder:
                    listing.files += [entry.path] * entry.is_file()
                elif not is_link or _is_new(os.path.realpath(entry), followed):
                    waiting.append((entry.path, rules, git_answered))
    listing.files = sorted(set(listing.files))
    return listing


def _entries(folder: str, warnings: Warnings) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except OSError as error:
        warnings.append(not_read(folder, error.strerror))
        return {}


def _holds_no_code(entries: dict[str, os.DirEntry[str]]) -> bool:
    if ".git" in entries and entries[".git"].is_file():  # a second worktree would double every file
        return bool(re.search(rb"[/\\]worktrees[/\\][^/\\]+$", Path(entries[".git"]).read_bytes()))
    is_build_tree = "CMakeCache.txt" in entries and "CMakeLists.txt" not in entries
    # A project may keep its own doxygen.css, but never beside Doxygen's index.
    marks = _MARKS_OF_NO_CODE - ({"doxygen.css"} if "index.html" not in entries else set())
    return is_build_tree or not marks.isdisjoint(entries)


def _is_loop(link: str) -> bool:
    try:
        os.stat(link)
    except OSError as error:
        return error.errno == errno.ELOOP
    return False


def _is_new(real: str, followed: list[str]) -> bool:
    """A link is followed only to a folder that is not listed under another name."""
    if any(is_below(real, other) or is_below(other, real) for other in followed):
        return False
    followed.append(real)
    return True


def _ask_git(folder: str, listing: TreeListing) -> _Ignores | None:
    """None if this is no part of a repository, or git cannot say."""
    try:
        names = git.ignored_in(folder)
        listing.absent += [os.path.join(folder, name) for name in git.not_checked_out(folder) if is_code(name)]
    except git.GitFailed as error:
        if "safe.directory" in str(error):
            listing.warnings.append(
                Notice("git refuses", folder, f"went by the .gitignore files alone, because git refuses: {error}")
            )
        return None
    return None if "./" in names else {os.path.join(folder, name.replace("/", os.sep)) for name in names}.__contains__


def _ignored_by_file(folder: str) -> _Ignores:
    """For an unpacked archive, or a machine without git."""
    spec = GitIgnoreSpec([])
    for line in Path(folder, ".gitignore").read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines():
        with suppress(ValueError, re.error):  # git too passes over a pattern that makes no sense
            spec += GitIgnoreSpec.from_lines([line])
    return lambda path: spec.match_file(path[len(os.path.join(folder, "")) :])


@dataclass
class Tree:
    """Code to read. An older version goes by the paths of the `newer` one, so that the same flags hold for both.

    Its own files lie in `place`, which stands for the newer one's folder `stands_for`.
    """

    tops: list[str]
    listing: TreeListing
    newer: "Tree | None" = None
    place: str = ""
    stands_for: str = ""

    @cached_property
    def top(self) -> str:
        return os.path.commonpath(self.tops)

    @cached_property
    def repository(self) -> str:
        return self.newer.repository if self.newer else str(git.repository_of(Path(self.top)))

    @cached_property
    def _listed(self) -> set[str]:
        """With the folders."""
        found = set(self.listing.files)
        for folder in set(map(os.path.dirname, found)):
            found.update(map(str, (Path(folder), *Path(folder).parents)))
        return found

    def on_disk(self, path: str) -> str:
        """What neither version lists, such as a generated header, the older one borrows."""
        if not self.newer or not is_below(path := os.path.normpath(path), self.stands_for):
            return path
        own = self.place + path.removeprefix(self.stands_for)
        is_borrowed = path in self._listed or path not in self.newer._listed
        return path if is_borrowed and not os.path.lexists(own) else own

    def is_of_the_newer(self, on_disk: str) -> bool:
        """Whether an older version's compiler strayed into a file that differs from its own."""
        own = self.on_disk(on_disk)
        return (
            bool(self.newer)
            and not is_below(on_disk, self.place)
            and own != on_disk
            and not (os.path.isfile(own) and filecmp.cmp(own, on_disk, shallow=False))
        )

    def from_disk(self, path: str) -> str:
        return self.stands_for + path.removeprefix(self.place) if self.newer and is_below(path, self.place) else path


def older_copy(newer: Tree, copy: Tree) -> Tree:
    """A worktree has empty folders for submodules, so there it borrows the newer one's files."""

    def as_newer(paths: list[str]) -> list[str]:
        return [newer.top + path.removeprefix(copy.top) for path in paths]

    files = as_newer(copy.listing.files)
    for module in newer.listing.submodules:
        with suppress(OSError):
            if not os.listdir(copy.top + module.removeprefix(newer.top)):
                files += [path for path in newer.listing.files if is_below(path, module)]
    listing = replace(copy.listing, files=files, absent=as_newer(copy.listing.absent))
    return Tree(newer.tops, listing, newer, copy.top, newer.top)


def older_revision(newer: Tree, revision: str, scratch: str) -> Tree:
    """Its files are written to `scratch`, where a compiler can read them."""
    repository, place = Path(newer.repository), os.path.realpath(scratch)
    lacking = list(git.export(repository, git.commit_called(repository, revision), Path(place)))

    def there(path: str | Path) -> str:
        return place + str(path).removeprefix(newer.repository)

    for module in lacking:
        shutil.copytree(module, there(module), True, shutil.ignore_patterns(".git"), dirs_exist_ok=True)
    listing = list_tree(filter(os.path.isdir, map(there, newer.tops)), ignoring=False)
    older = Tree(newer.tops, listing, newer, place, newer.repository)
    listing.files, listing.absent = list(map(older.from_disk, listing.files)), newer.listing.absent
    listing.warnings = [
        Notice(
            "submodule not compared",
            str(module),
            f"the submodule {os.path.relpath(module, repository)} lacks its commit of {revision}, so it is not "
            "compared",
        )
        for module in lacking
    ]

    def borrow(path: str, copy: str) -> None:
        """CMake's unity sources and precompiled headers name the code by absolute paths."""
        with suppress(OSError, Unreadable):
            data = read_bytes(path, MEGABYTE) if is_code(path) else b""
            if os.fsencode(newer.repository) in data and not os.path.lexists(copy):
                Path(copy).write_bytes(data.replace(os.fsencode(newer.repository), os.fsencode(place)))
        with suppress(OSError):
            os.symlink(path, copy)

    for path in newer.listing.passed_over:
        is_free = os.path.realpath(there(path)) == there(path) and not os.path.basename(path).startswith(".")
        if is_free and os.path.isdir(path) and not os.path.islink(path):
            with suppress(OSError):
                shutil.copytree(path, there(path), True, NEVER_INCLUDED, borrow, dirs_exist_ok=True)
        elif is_free:
            borrow(path, there(path))
    return older
