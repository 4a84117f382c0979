"""Asks git about a repository. No call here changes its files, its index or its branches."""

import os
import subprocess
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from generator.problems import UserError
from generator.programs import find_program

_RECENT_COMMITS = 50
_SETTINGS = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false")
# Inside a hook, these would send git to another repository or working folder than the one that it is run in.
_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")


class GitFailed(UserError):
    """git is missing, or gave an error. The message is git's own."""


def git(folder: str | Path, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] = {}) -> list[str]:
    """Runs git, and returns the fields of its answer, which end in NULs."""
    program = find_program("git")
    if not program:
        raise GitFailed("git is not on the PATH")
    environment = {key: value for key, value in os.environ.items() if key not in _OF_A_HOOK}
    command = [program, "-C", str(folder), *_SETTINGS, *arguments]
    done = subprocess.run(command, input=stdin, env={**environment, **variables}, capture_output=True)
    if done.returncode:
        raise GitFailed(" ".join(done.stderr.decode(errors="replace").removeprefix("fatal: ").split()))
    return os.fsdecode(done.stdout).removesuffix("\0").split("\0") if done.stdout else []


def work_tree_around(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


def repository_of(folder: Path) -> Path:
    """The top of the repository that tracks files in this folder, or else the folder itself."""
    top = work_tree_around(folder) or folder
    try:
        return top if top == folder or git(folder, "ls-files", "-z") else folder
    except GitFailed:  # it is missing, or refuses a folder of another owner
        return top


def tracked_in(folder: str) -> list[str]:
    """The absolute paths of the files that git tracks, with those of submodules."""
    names = git(folder, "ls-files", "-z", "--recurse-submodules")
    return [os.path.join(folder, name.replace("/", os.sep)) for name in names]


def ignored_in(folder: str) -> list[str]:
    """What git ignores. A folder ends with a slash."""
    return git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def not_checked_out(folder: str | Path) -> list[str]:
    """What a sparse checkout leaves out."""
    marked = (entry[2:] for entry in git(folder, "ls-files", "-z", "-t") if entry.startswith("S "))
    return [name for name in marked if not os.path.lexists(os.path.join(folder, name))]


def tracked_files() -> set[str]:
    """The files of the repository around the working folder, from its top. Empty without git or a repository."""
    with suppress(GitFailed):
        return set(git(".", "ls-files", "-z", "--full-name", ":/"))
    return set()


def former_names(paths: Collection[str]) -> list[str]:
    """What these were called before a staged or recent renaming. `git diff --name-only` gives only the new name."""
    renames = "-z", "-M", "--name-status", "--diff-filter=R"
    fields: list[str] = []
    with suppress(GitFailed):
        fields += git(".", "diff-index", "--cached", *renames, "HEAD")
        fields += git(".", "log", "--no-walk=unsorted", "--format=", *renames, *_recent_commits("."))
    names = dict.fromkeys(paths)
    for old, new in zip(fields[1::3], fields[2::3], strict=True):
        if new in names:
            names[old] = None
    return [name for name in names if name not in paths]


def _recent_commits(folder: str) -> list[str]:
    """The ids of the last commits, the newest first."""
    return git(folder, "rev-list", "--topo-order", f"--max-count={_RECENT_COMMITS}", "HEAD")[0].split()


def line_ages(places: Collection[tuple[str, int | None]]) -> dict[tuple[str, int | None], int]:
    """For each path and line, a number that is larger if it was written later."""
    ages: dict[tuple[str, int | None], int] = {}
    with suppress(GitFailed):
        top = git(".", "rev-parse", "--show-toplevel")[0].rstrip("\n")
        commits = _recent_commits(top)
        rank = {commit: len(commits) - place for place, commit in enumerate(commits)}
        uncommitted = len(commits) + 1
        # Blame is slow, so only files that have changed lately are asked about.
        changed = set(git(top, "diff-index", "--name-only", "-z", commits[-1]))
        untracked = set(git(top, "ls-files", "--others", "--exclude-standard", "-z"))
        for path, line in places:
            if path in untracked:
                ages[path, line] = uncommitted
            elif path in changed and line:
                blame = git(top, "blame", "--porcelain", "--no-textconv", f"-L{line},{line}", "--", path)
                commit = blame[0].split()[0]
                ages[path, line] = rank.get(commit, 0) if commit.strip("0") else uncommitted
    return ages


def commit_called(repository: Path, revision: str) -> str:
    try:
        return git(repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")[0].strip()
    except GitFailed as error:
        raise UserError(
            f"{revision} does not exist, and is no git revision ({error}). A shallow clone may have to fetch it first."
        ) from error


class History(NamedTuple):
    """What lies between an older commit and the working folder. `renamed` has the new path of each old one, from the
    top.
    """

    old_commit: str
    new_commit: str | None
    has_uncommitted_changes: bool
    renamed: dict[str, str]


def history_since(repository: Path, revision: str) -> History:
    old_commit = commit_called(repository, revision)
    fields = git(repository, "diff-index", "-z", "-M", "--name-status", "--diff-filter=R", old_commit, "--")
    renamed = dict(zip(fields[1::3], fields[2::3], strict=True))
    only_tracked = "--untracked-files=no", "--ignore-submodules=dirty"
    changes = git(repository, "--no-optional-locks", "status", "-z", *only_tracked)
    try:
        new_commit = commit_called(repository, "HEAD")
    except UserError:  # a new branch has none yet
        new_commit = None
    return History(old_commit, new_commit, bool(changes), renamed)


def revision_spelling(repository: Path, name: str) -> str | None:
    """A way to write this revision that no folder has, such as `refs/heads/main`. None if it is no revision."""
    try:
        commit_called(repository, name)
        full_name = "".join(git(repository, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name))
    except UserError:
        return None
    return full_name.strip() if full_name.startswith("refs/") and full_name.strip() != name else f"{name}~0"
