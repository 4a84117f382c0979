"""Asks git about a repository. No call here writes to it."""

import os
import subprocess
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from generator.problems import UserError
from generator.source.scan import FILE_LIMIT

_LINK, _SUBMODULE = "120000", "160000"
_RECENT_COMMITS = 50


class GitFailed(UserError):
    """With git's own message."""


def _command(folder: str | Path, *arguments: str) -> list[str]:
    return ["git", "-C", str(folder), "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", *arguments]


def _environment() -> dict[str, str]:
    """Inside a hook, these would send git to another repository than the folder's."""
    return {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_INDEX_FILE")}


def git(folder: str | Path, *arguments: str) -> list[str]:
    """The fields of its answer, which end in NULs."""
    try:
        done = subprocess.run(_command(folder, *arguments), env=_environment(), capture_output=True)
    except FileNotFoundError as error:
        raise GitFailed("git is not on the PATH") from error
    if done.returncode:
        raise GitFailed(" ".join(done.stderr.decode(errors="replace").removeprefix("fatal: ").split()))
    return os.fsdecode(done.stdout).removesuffix("\0").split("\0") if done.stdout else []


def repository_of(folder: Path) -> Path:
    """The top of the repository that tracks files in this folder, or else the folder itself."""
    top = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)
    try:
        return top if top == folder or git(folder, "ls-files", "-z") else folder
    except GitFailed:  # it is missing, or refuses a folder of another owner
        return top


def ignored_in(folder: str) -> list[str]:
    """A folder ends with a slash."""
    return git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def not_checked_out(folder: str | Path) -> list[str]:
    """What a sparse checkout leaves out."""
    marked = (entry[2:] for entry in git(folder, "ls-files", "-z", "-t") if entry.startswith("S "))
    return [name for name in marked if not os.path.lexists(os.path.join(folder, name))]


def tracked_files() -> set[str]:
    """Of the repository around the working folder, from its top. Empty without git, or outside a repository."""
    with suppress(GitFailed):
        return set(git(".", "ls-files", "-z", "--full-name", ":/"))
    return set()


def former_names(paths: Collection[str]) -> list[str]:
    """What these were called before a staged or recent renaming. `git diff --name-only` gives only the new name."""
    renames = "-z", "-M", "--name-status", "--diff-filter=R"
    fields: list[str] = []
    with suppress(GitFailed):
        fields += git(".", "diff-index", "--cached", *renames, "HEAD")
        commits = git(".", "rev-list", f"--max-count={_RECENT_COMMITS}", "HEAD")[0].split()
        fields += git(".", "log", "--no-walk=unsorted", "--format=", *renames, *commits)
    names = dict.fromkeys(paths)
    for old, new in zip(fields[1::3], fields[2::3], strict=True):
        if new in names:
            names[old] = None
    return [name for name in names if name not in paths]


def line_ages(places: Collection[tuple[str, int | None]]) -> dict[tuple[str, int | None], int]:
    """For each path and line, a number that is larger if it was written later."""
    ages: dict[tuple[str, int | None], int] = {}
    with suppress(GitFailed):
        top = git(".", "rev-parse", "--show-toplevel")[0].rstrip("\n")
        commits = git(top, "rev-list", "--topo-order", f"--max-count={_RECENT_COMMITS}", "HEAD")[0].split()
        rank = {commit: len(commits) - place for place, commit in enumerate(commits)}
        # Blame is slow, so only files that have changed lately are asked about.
        changed = set(git(top, "diff-index", "--name-only", "-z", commits[-1]))
        untracked = set(git(top, "ls-files", "--others", "--exclude-standard", "-z"))
        for path, line in places:
            if path in untracked:
                ages[path, line] = len(commits) + 1
            elif path in changed and line:
                blamed = git(top, "blame", "--porcelain", "--no-textconv", f"-L{line},{line}", "--", path)[0].split()[0]
                ages[path, line] = rank.get(blamed, 0) if blamed.strip("0") else len(commits) + 1
    return ages


def commit_called(repository: Path, revision: str) -> str:
    try:
        return git(repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")[0].strip()
    except GitFailed as error:
        raise UserError(
            f"{revision} does not exist, and is no git revision ({error}). A shallow clone may have to fetch it first."
        ) from error


def export(repository: Path, commit: str, into: Path) -> Iterator[Path]:
    """Writes a commit's files, with those of its submodules. Yields each submodule whose commit is not at hand."""
    absent, entries = set(not_checked_out(repository)), []
    into.mkdir(parents=True, exist_ok=True)
    for row in git(repository, "ls-tree", "-r", "-z", "--full-tree", commit):
        details, _, name = row.partition("\t")
        mode, _, object_id = details.split()
        if name not in absent and {"", ".", "..", ".git"}.isdisjoint(name.replace("\\", "/").lower().split("/")):
            entries.append((mode, object_id, name))
    links = {}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        _command(repository, "cat-file", "--batch"), stdin=pipe, stdout=pipe, env=_environment()
    ) as cat:
        assert cat.stdin and cat.stdout
        for mode, object_id, name in (entry for entry in entries if entry[0] != _SUBMODULE):
            cat.stdin.write(f"{object_id}\n".encode())
            cat.stdin.flush()
            if not (size := cat.stdout.readline().rpartition(b" ")[2].strip()).isdigit():
                raise GitFailed(f"git cannot read {name} in {commit}")
            (into / name).parent.mkdir(parents=True, exist_ok=True)
            if mode == _LINK:
                links[name] = os.fsdecode(cat.stdout.read(int(size) + 1)[:-1])
                continue
            with open(into / name, "wb") as file:
                for done in range(0, int(size), FILE_LIMIT):
                    file.write(cat.stdout.read(min(FILE_LIMIT, int(size) - done)))
            cat.stdout.read(1)
    for mode, object_id, name in entries:
        if mode == _SUBMODULE and (repository / name / ".git").exists():  # else the working folder lacks it too
            try:
                yield from export(repository / name, object_id, into / name)
            except GitFailed:
                yield repository / name
    for name, target in links.items():  # last, so that nothing is written through one
        leads_out = os.path.normpath(os.path.join(os.path.dirname(name), target)).startswith(os.pardir)
        with suppress(OSError):
            (into / name).symlink_to((repository / name).parent / target if leads_out else target)
