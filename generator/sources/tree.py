"""Lists a checkout as its owner thinks of it: without what git ignores, build trees and our own output."""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from generator.formats.written_files import MANIFEST
from generator.graph.model import SOURCE_ENDINGS
from generator.problems import Warnings

HEADER_ENDINGS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inl", ".ipp", ".tpp", ".txx", ".tcc")
CODE_ENDINGS = (*(ending for ending in SOURCE_ENDINGS if ending != ".m"), *HEADER_ENDINGS)
CACHE_TAG = "CACHEDIR.TAG"
_MARKS_OF_NO_CODE = (MANIFEST, CACHE_TAG, "pyvenv.cfg")

# Whether a path is ignored. That of a folder ends with a separator.
_Ignores = Callable[[str], bool]


def is_code(path: str) -> bool:
    return path.lower().endswith(CODE_ENDINGS)


def files_in(top: str, warnings: Warnings, ignored: list[str] | None = None) -> Iterator[str]:
    """Given a list for them, files that git ignores go there, and ignored folders and build trees are not entered."""
    real_top = Path(os.path.realpath(top))
    followed = [real_top]
    waiting: list[tuple[str, tuple[_Ignores, ...], bool]] = [(top, (), False)]
    while waiting:
        folder, rules, git_answered = waiting.pop()
        entries = _entries(folder, warnings)
        is_build_tree = ignored is not None and "CMakeCache.txt" in entries and "CMakeLists.txt" not in entries
        if folder != top and (is_build_tree or not entries.keys().isdisjoint(_MARKS_OF_NO_CODE)):
            continue
        if ignored is not None and (folder == top or ".git" in entries):
            answer = _ignored_by_git(folder)
            rules, git_answered = (answer,) if answer else (), bool(answer)
        if ignored is not None and not git_answered and ".gitignore" in entries:
            rules += (_ignored_by_file(folder),)
        for name, entry in sorted(entries.items()):
            if name.startswith(".") or name in ("CMakeFiles", "__MACOSX"):
                continue
            is_link = entry.is_symlink()
            if os.path.isfile(entry) if is_link else entry.is_file():
                if ignored is not None and any(ignores(entry.path) for ignores in rules):
                    ignored.append(entry.path)
                else:
                    yield entry.path
            elif os.path.isdir(entry) and not any(ignores(entry.path + os.sep * (not is_link)) for ignores in rules):
                if is_link:  # followed only to a place that is not listed under another name
                    real = Path(os.path.realpath(entry))
                    if any(real.is_relative_to(other) or other.is_relative_to(real) for other in followed):
                        continue
                    followed.append(real)
                waiting.append((entry.path, rules, git_answered))


def _entries(folder: str, warnings: Warnings) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except OSError as error:
        warnings.append(f"{folder}: not read, because {error.strerror}")
        return {}


def _ignored_by_git(folder: str) -> _Ignores | None:
    """None if git is missing, or this is no part of a repository."""
    names = _git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    if names is None or "./" in names:
        return None
    return {os.path.join(folder, name.replace("/", os.sep)) for name in names}.__contains__


def _ignored_by_file(folder: str) -> _Ignores:
    lines = Path(folder, ".gitignore").read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
    spec = GitIgnoreSpec.from_lines(filter(_is_valid, lines))
    return lambda path: spec.match_file(path[len(os.path.join(folder, "")) :])


def _is_valid(pattern: str) -> bool:
    """git passes over a pattern that makes no sense."""
    try:
        GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):
        return False
    return True


def repository_of(folder: Path) -> Path:
    """The top of the repository that tracks files in this folder, or else the folder itself."""
    top = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)
    return top if top == folder or _git(str(folder), "ls-files", "-z") else folder


def tracked_files() -> set[str]:
    """Of the repository around the working folder, from its top. Empty without git, or outside a repository."""
    return set(_git(".", "ls-files", "-z", "--full-name", ":/") or ())


def _git(folder: str, *arguments: str) -> list[str] | None:
    # A repository's settings can name a file monitor, which git would start.
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    # Inside a hook, these would send git to another repository than the folder's.
    environment = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return os.fsdecode(done.stdout).split("\0")[:-1]
