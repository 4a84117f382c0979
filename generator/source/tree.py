"""Lists a checkout as its owner thinks of it: all the code that git tracks, and no build trees or generated pages."""

import errno
import filecmp
import fnmatch
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from generator.files import DOXYGEN_LEAVES, is_below, shared_folder, with_separator
from generator.model.graph import CODE_ENDINGS
from generator.output.folder import MANIFEST, owned_files
from generator.problems import Notice, UserError, Warnings, not_read
from generator.source import git

NEVER_INCLUDED = shutil.ignore_patterns(".*", "*.o", "*.obj", "*.d", "node_modules", "site-packages")
_DOXYGENS_INDEX = re.compile(r"index\.(xsd|xml|x?html?|shtml|php|aspx?)")
_OF_A_WORKTREE = re.compile(rb"[/\\]worktrees[/\\][^/\\]+$")

# Whether a path is ignored. That of a folder ends with a separator.
_Ignores = Callable[[str], bool]


def is_code(path: str) -> bool:
    """Whether a file is C or C++, by its ending.

    MATLAB shares an ending with Objective-C, and only .S, not .s, goes through the preprocessor.
    """
    return path.lower().endswith(CODE_ENDINGS) and not path.endswith((".m", ".s"))


class FolderKind(Enum):
    PLAIN = auto()
    SITE = auto()
    DOXYGEN_OUTPUT = auto()
    BUILD_TREE = auto()
    # A Python environment, or some tool's cache.
    ENVIRONMENT = auto()
    # A second checkout of the same repository, which would double every file.
    WORKTREE = auto()


def folder_kind(folder: str | Path, names: Collection[str]) -> FolderKind:
    """What a folder is, judged by the `names` in it. Whatever it is, the code that git tracks there is read."""
    if MANIFEST in names:
        return FolderKind.SITE
    # A project may keep its own doxygen.css, but never beside Doxygen's index.
    if not DOXYGEN_LEAVES.isdisjoint(names) and any(map(_DOXYGENS_INDEX.fullmatch, names)):
        return FolderKind.DOXYGEN_OUTPUT
    if "CMakeCache.txt" in names and "CMakeLists.txt" not in names:
        return FolderKind.BUILD_TREE
    if "CACHEDIR.TAG" in names or "pyvenv.cfg" in names:
        return FolderKind.ENVIRONMENT
    if ".git" in names and (link := Path(folder, ".git")).is_file() and _OF_A_WORKTREE.search(link.read_bytes()):
        return FolderKind.WORKTREE
    return FolderKind.PLAIN


@dataclass
class TreeListing:
    """The files of a tree.

    Absolute paths. `absent` has what a sparse checkout leaves out, and `submodules` the nested repositories.

    `folders` has those whose every entry was looked at, and `links` all that may be symbolic links. `compared` has the
    folders of another version, which are no part of this one.
    """

    files: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    submodules: list[str] = field(default_factory=list)
    tracked: list[str] = field(default_factory=list)
    folders: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)
    compared: Sequence[str] = ()
    warnings: Warnings = field(default_factory=list)


def list_checkout(tops: Iterable[str], compared: Sequence[str] = ()) -> TreeListing:
    """Lists the files below some folders. `tops` are real paths."""
    return _CheckoutLister(TreeListing(compared=compared)).list_all(tops)


def list_export(tops: Iterable[str], exported: list[str]) -> TreeListing:
    """Lists the files that git has written, of which it ignores none."""
    return _Lister(TreeListing(tracked=exported)).list_all(tops)


class _Rules(NamedTuple):
    """What is left out of a folder. Once `git_answered`, the .gitignore files are not read."""

    ignores: tuple[_Ignores, ...] = ()
    git_answered: bool = False
    of_a_site: frozenset[str] = frozenset()


class _Lister:
    def __init__(self, listing: TreeListing) -> None:
        self._listing = listing

    def list_all(self, tops: Iterable[str]) -> TreeListing:
        listing = self._listing
        for top in tops:
            self._walk(top)
            self._add_tracked_code(top)
        listing.files = sorted(set(listing.files))
        return listing

    def _walk(self, top: str) -> None:
        listing = self._listing
        followed = [top]
        waiting = [(top, _Rules())]
        while waiting:
            folder, rules = waiting.pop()
            entries = _entries(folder, listing.warnings)
            kind = FolderKind.PLAIN if folder == top else folder_kind(folder, entries)
            if kind not in (FolderKind.PLAIN, FolderKind.SITE) or (folder != top and folder in listing.compared):
                listing.passed_over.append(folder)
                continue
            if kind is FolderKind.SITE:  # its owner may keep other things there too
                rules = rules._replace(of_a_site=_files_of_site(folder))
            else:
                listing.folders.add(folder)
            rules = self._rules_in(folder, entries, rules, is_top=folder == top)
            for _, entry in sorted(entries.items()):
                if entry.path not in rules.of_a_site and self._add_entry(entry, rules, followed):
                    waiting.append((entry.path, rules))

    def _add_entry(self, entry: os.DirEntry[str], rules: _Rules, followed: list[str]) -> bool:
        """Lists a file, or passes over it. Returns whether it is a folder to enter."""
        listing = self._listing
        is_link = entry.is_symlink()
        if is_link:
            listing.links.add(entry.path)
        is_folder = os.path.isdir(entry) if is_link else entry.is_dir()
        as_git_sees_it = entry.path + os.sep if is_folder and not is_link else entry.path
        is_hidden = entry.name.startswith(".") or entry.name in ("CMakeFiles", "__MACOSX")
        if is_hidden or any(ignores(as_git_sees_it) for ignores in rules.ignores):
            listing.passed_over.append(entry.path)
        elif is_link and _is_loop(entry.path):
            listing.warnings.append(not_read(entry.path, "it is part of a loop of symbolic links"))
        elif entry.is_file():
            listing.files.append(entry.path)
        else:
            return is_folder and (not is_link or _is_new(os.path.realpath(entry), followed))
        return False

    def _rules_in(self, folder: str, names: Collection[str], above: _Rules, *, is_top: bool) -> _Rules:
        return above

    def _add_tracked_code(self, top: str) -> None:
        listing = self._listing
        listed = set(listing.files)
        others = [folder for folder in listing.compared if not is_below(top, folder)]
        for path in listing.tracked:
            if path in listed or not is_code(path) or not is_below(path, top):
                continue
            if os.path.isfile(path) and not any(is_below(path, other) for other in others):
                listing.files.append(path)
                listing.links.add(path)


class _CheckoutLister(_Lister):
    def _rules_in(self, folder: str, names: Collection[str], above: _Rules, *, is_top: bool) -> _Rules:
        rules = above
        if is_top or ".git" in names:
            answer = self._ask_git(folder)
            rules = above._replace(ignores=(answer,) if answer else (), git_answered=bool(answer))
            if not is_top:
                self._listing.submodules.append(folder)
        if ".gitignore" in names and not rules.git_answered:
            rules = rules._replace(ignores=(*rules.ignores, _ignored_by_file(folder)))
            if is_top and rules.ignores[-1](os.path.join(folder, "any name at all", "")):
                text = f"{os.path.join(folder, '.gitignore')} ignores all that it does not name, so code may be missed"
                self._listing.warnings.append(Notice("all ignored", "", text))
        return rules

    def _ask_git(self, folder: str) -> _Ignores | None:
        """Tells which paths git ignores. None if this is no part of a repository, or git cannot say."""
        listing = self._listing
        try:
            names = git.ignored_in(folder)
            listing.absent += [os.path.join(folder, name) for name in git.not_checked_out(folder) if is_code(name)]
            listing.tracked += git.tracked_in(folder)
        except git.GitFailed as error:
            if "safe.directory" in str(error):
                text = f"went by the .gitignore files alone, because git refuses: {error}"
                listing.warnings.append(Notice("git refuses", folder, text))
            return None
        if "./" in names:  # the repository above ignores this whole folder, so it is a project of its own
            return None
        return {os.path.join(folder, name.replace("/", os.sep)) for name in names}.__contains__


def _entries(folder: str, warnings: Warnings) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except OSError as error:
        warnings.append(not_read(folder, error.strerror))
        return {}


def _files_of_site(folder: str) -> frozenset[str]:
    names = {MANIFEST}
    with suppress(UserError, OSError):
        names |= owned_files(Path(folder))
    return frozenset(os.path.join(folder, name.replace("/", os.sep)) for name in names)


def _is_loop(link: str) -> bool:
    try:
        os.stat(link)
    except OSError as error:
        return error.errno == errno.ELOOP
    return False


def _is_new(real: str, followed: list[str]) -> bool:
    """Whether to follow a link: only to a folder that is not listed under another name."""
    if any(is_below(real, other) or is_below(other, real) for other in followed):
        return False
    followed.append(real)
    return True


def _ignored_by_file(folder: str) -> _Ignores:
    """Tells which paths a folder's .gitignore ignores, for an unpacked archive or a machine without git."""
    spec, last_parts = GitIgnoreSpec([]), []
    for line in Path(folder, ".gitignore").read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines():
        with suppress(ValueError, re.error):  # git too passes over a pattern that makes no sense
            spec += GitIgnoreSpec.from_lines([line])
            if line.strip() and not line.startswith(("#", "!")):
                last_parts.append(_last_part_as_glob(line))
    # Trying each pattern on each path takes seconds in a large tree. One search of the name rules out most paths.
    may_match = re.compile("|".join(map(fnmatch.translate, last_parts)), re.IGNORECASE).match
    start = with_separator(folder)

    def ignores(path: str) -> bool:
        name = path.removesuffix(os.sep).rpartition(os.sep)[2]
        return bool(may_match(name)) and spec.match_file(path.removeprefix(start))

    return ignores


def _last_part_as_glob(pattern: str) -> str:
    """A glob that matches at least the names that the pattern does, though fnmatch reads some signs otherwise."""
    unescaped = pattern.replace("\\#", "#")
    if re.search(r"^\s|\\|\[\W|\[[^]]*/", unescaped):
        return "*"
    return unescaped.rstrip().rstrip("/").rpartition("/")[2] or "*"


def passed_over_code(listing: TreeListing) -> Iterator[str]:
    """The code that a listing leaves out and a build may yet use, such as generated headers."""
    waiting = list(listing.passed_over)
    for path in waiting:
        name = os.path.basename(path)
        if not os.path.isdir(path):
            if is_code(name) or name.endswith((".inc", ".def")):
                yield path
            continue
        leads_upwards = os.path.islink(path) and is_below(path, os.path.realpath(path))
        if name in (".git", "node_modules") or path in listing.compared or leads_upwards:
            continue
        entries = _entries(path, [])
        if folder_kind(path, entries) in (FolderKind.PLAIN, FolderKind.BUILD_TREE):
            waiting += [entry.path for entry in entries.values() if _may_hold_code(entry)]


def _may_hold_code(entry: os.DirEntry[str]) -> bool:
    if entry.is_dir(follow_symlinks=False):
        return True
    return (is_code(entry.name) or entry.name.endswith((".inc", ".def"))) and not os.path.isdir(entry)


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
        return shared_folder(self.tops)

    @cached_property
    def repository(self) -> str:
        return self.newer.repository if self.newer else str(git.repository_of(Path(self.top)))

    @cached_property
    def tracked(self) -> set[str]:
        """What git tracks in the whole repository, of which the `tops` may be only a part."""
        if self.newer:
            return self.newer.tracked.union(map(self.from_disk, self.listing.tracked))
        tracked = set(self.listing.tracked)
        if self.tops != [self.repository]:
            with suppress(git.GitFailed):
                tracked.update(git.tracked_in(self.repository))
        return tracked

    @cached_property
    def unlisted_code(self) -> list[str]:
        """The code in the repository that is not listed: what was passed over, and what lies outside the `tops`."""
        if self.newer:
            return [path for path in self.newer.unlisted_code if path not in self._listed]
        found = {*passed_over_code(self.listing), *filter(is_code, self.tracked)}
        found.difference_update(self.listing.files, self.listing.absent)
        compared = self.listing.compared
        return sorted(path for path in found if not any(is_below(path, other) for other in compared))

    @cached_property
    def _listed(self) -> set[str]:
        """The listed files, and the folders above them."""
        found = set(self.listing.files)
        for folder in set(map(os.path.dirname, found)):
            found.update(map(str, (Path(folder), *Path(folder).parents)))
        return found

    def on_disk(self, path: str) -> str:
        """Where a path really lies. What neither version lists, such as a generated header, the older one borrows."""
        if not self.newer:
            return path
        path = os.path.normpath(path)
        if not is_below(path, self.stands_for):
            return path
        own = self.place + path.removeprefix(self.stands_for)
        may_be_borrowed = path in self._listed or path not in self.newer._listed
        return path if may_be_borrowed and not os.path.lexists(own) else own

    def is_of_the_newer(self, on_disk: str) -> bool:
        """Whether an older version's compiler strayed into a file that differs from its own."""
        on_disk = os.path.normpath(on_disk)
        own = self.on_disk(on_disk)
        if not self.newer or is_below(on_disk, self.place) or own == on_disk:
            return False
        return not (os.path.isfile(own) and filecmp.cmp(own, on_disk, shallow=False))

    def from_disk(self, path: str) -> str:
        if self.newer and is_below(path, self.place):
            return self.stands_for + path.removeprefix(self.place)
        return path
