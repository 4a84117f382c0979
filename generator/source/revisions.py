"""An older version of a tree: a git revision, which git itself checks out, or another copy."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from generator.files import MEGABYTE, is_below, read_bytes
from generator.problems import Notice, Unreadable
from generator.source.git import GitFailed, commit_called, git, not_checked_out
from generator.source.tree import NEVER_INCLUDED, Tree, is_code, list_export

_LINK, _SUBMODULE = "120000", "160000"
# No include names these. They may be large, or lie on a server, so an empty file stands for each.
_NEVER_CODE = re.compile(
    r"\.(png|jpe?g|gif|webp|bmp|ico|tiff?|psd|svg|pdf|mp[34]|mov|wav|ogg|ttf|otf|woff2?|zip|gz|xz|bz2|7z|tar|jar|"
    r"exe|dll|so|dylib|a|lib|pdb|onnx|fbx|glb|blend)$",
    re.IGNORECASE,
)
# With these, git writes nothing but our own index and folder, runs no hook, and leaves submodules to us.
_ONLY_OUR_COPY = (
    *("-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "core.splitIndex=false"),
    *("-c", f"core.hooksPath={os.devnull}", "-c", "submodule.recurse=false"),
)


@dataclass
class Export:
    """The files that were written, and the submodules whose commit is not at hand, by their place in the checkout."""

    files: list[str] = field(default_factory=list)
    lacking: list[Path] = field(default_factory=list)


class _Repository(NamedTuple):
    """A repository's git folder, and where its files are in the checkout, or were."""

    git_folder: str
    checkout: Path


class _Entry(NamedTuple):
    mode: str
    object_id: str
    name: str


def export(repository: Path, revision: str, into: Path) -> Export:
    """Writes a revision's files, with those of its submodules."""
    commit = commit_called(repository, revision)
    exported = Export()
    _export(_Repository(_git_folder(repository), repository), commit, into, exported)
    return exported


def _git_folder(checkout: Path) -> str:
    return git(checkout, "rev-parse", "--absolute-git-dir")[0].rstrip("\n")


def _export(repository: _Repository, commit: str, into: Path, exported: Export) -> None:
    into.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="includemap-") as scratch:
        variables = {
            "GIT_DIR": repository.git_folder,
            "GIT_WORK_TREE": str(into),
            "GIT_INDEX_FILE": os.path.join(scratch, "index"),
        }

        def in_copy(*arguments: str, stdin: bytes = b"") -> list[str]:
            return git(into, *_ONLY_OUR_COPY, *arguments, stdin=stdin, variables=variables)

        entries = [_entry(row) for row in in_copy("ls-tree", "-r", "-z", "--full-tree", commit)]
        absent = set(not_checked_out(repository.checkout)) if (repository.checkout / ".git").exists() else set()
        files = [entry for entry in entries if entry.mode != _SUBMODULE and entry.name not in absent]
        needed = [entry.name for entry in files if not _NEVER_CODE.search(entry.name)]
        # Git writes just the files that its index lacks, and a partial clone fetches them all at once.
        in_copy("read-tree", commit)
        in_copy("update-index", "--force-remove", "-z", "--stdin", stdin=b"\0".join(map(os.fsencode, needed)))
        in_copy("read-tree", "-m", "-u", commit)
        has_submodules = any(entry.mode == _SUBMODULE for entry in entries)
        names = _submodule_names(into) if has_submodules else {}
        modules = Path(into, in_copy("rev-parse", "--git-path", "modules")[0].rstrip("\n")) if names else Path()
    for entry in files:
        path = into / entry.name
        exported.files.append(str(path))
        if entry.mode == _LINK:
            _lead_out_as_before(path, repository.checkout / entry.name, entry.name)
        elif _NEVER_CODE.search(entry.name) and _is_inside(path, into):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
    for entry in entries:
        if entry.mode == _SUBMODULE and _is_inside(into / entry.name, into):
            kept_in = modules / names[entry.name] if entry.name in names else None
            _export_submodule(repository.checkout / entry.name, kept_in, entry.object_id, into / entry.name, exported)


def _entry(row: str) -> _Entry:
    details, _, name = row.partition("\t")
    mode, _, object_id = details.split()
    return _Entry(mode, object_id, name)


def _is_inside(path: Path, folder: Path) -> bool:
    """Whether a path really lies in a folder, so that nothing is written through a link."""
    return is_below(os.path.realpath(path), os.path.realpath(folder))


def _lead_out_as_before(link: Path, in_checkout: Path, name: str) -> None:
    """Aims a link that leaves the repository from the checkout, and not from the copy."""
    with suppress(OSError):
        target = os.readlink(link)
        if os.path.normpath(os.path.join(os.path.dirname(name), target)).startswith(os.pardir):
            link.unlink()
            link.symlink_to(in_checkout.parent / target)


def _submodule_names(top: Path) -> dict[str, str]:
    """Each submodule's name, by its path. Git keeps a submodule under its name, which stays when it is moved or
    removed.
    """
    try:
        rows = git(top, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    except GitFailed:
        return {}
    names = {}
    for row in rows:
        key, _, path = row.partition("\n")
        name = key.removeprefix("submodule.").removesuffix(".path")
        if not os.path.isabs(name) and os.pardir not in Path(name).parts:
            names[path] = name
    return names


def _export_submodule(checkout: Path, kept_in: Path | None, commit: str, into: Path, exported: Export) -> None:
    if checkout.is_dir() and not os.listdir(checkout):  # the newer version lacks it too
        return
    git_folders = [str(kept_in)] if kept_in and kept_in.is_dir() else []
    if (checkout / ".git").exists():
        with suppress(GitFailed):
            git_folders.insert(0, _git_folder(checkout))
    for git_folder in git_folders:
        with suppress(GitFailed):
            _export(_Repository(git_folder, checkout), commit, into, exported)
            return
    exported.lacking.append(checkout)


def older_revision(newer: Tree, revision: str, scratch: str) -> Tree:
    """A tree as it was at a revision. Its files are written to `scratch`, where a compiler can read them."""
    place = os.path.realpath(scratch)
    exported = export(Path(newer.repository), revision, Path(place))

    def in_copy(path: str | Path) -> str:
        return place + str(path).removeprefix(newer.repository)

    for module in filter(Path.is_dir, exported.lacking):
        shutil.copytree(
            module, in_copy(module), symlinks=True, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True
        )
    listing = list_export(filter(os.path.isdir, map(in_copy, newer.tops)), exported.files)
    older = Tree(newer.tops, listing, newer, place, newer.repository)
    listing.files = list(map(older.from_disk, listing.files))
    listing.absent = newer.listing.absent
    listing.warnings = list(lacking_submodules(exported, Path(newer.repository), revision))
    for path in newer.listing.passed_over:
        leads_through_a_link = os.path.realpath(in_copy(path)) != in_copy(path)
        if not leads_through_a_link and not os.path.basename(path).startswith("."):
            _borrow(path, in_copy(path), newer.repository, place)
    return older


def lacking_submodules(exported: Export, repository: Path, revision: str) -> Iterable[Notice]:
    for module in exported.lacking:
        name = os.path.relpath(module, repository)
        text = f"the submodule {name} lacks its commit of {revision}, so it is not compared"
        yield Notice("submodule not compared", str(module), text)


def _borrow(path: str, copy: str, repository: str, place: str) -> None:
    """Gives the older version a file or folder that git ignores, such as generated headers."""

    def borrow_file(original: str, borrowed: str) -> None:
        if os.path.lexists(borrowed):
            return
        with suppress(OSError, Unreadable):
            data = read_bytes(original, MEGABYTE) if is_code(original) else b""
            # CMake's unity sources and precompiled headers name the code by absolute paths.
            if os.fsencode(repository) in data:
                Path(borrowed).write_bytes(data.replace(os.fsencode(repository), os.fsencode(place)))
        with suppress(OSError):
            os.symlink(original, borrowed)

    if os.path.isdir(path) and not os.path.islink(path):
        with suppress(OSError):
            shutil.copytree(
                path, copy, symlinks=True, ignore=NEVER_INCLUDED, copy_function=borrow_file, dirs_exist_ok=True
            )
    else:
        borrow_file(path, copy)


def older_copy(newer: Tree, copy: Tree) -> Tree:
    """Another folder, as an older version of a tree.

    A worktree has empty folders for submodules, so there it borrows the newer one's files.
    """

    def as_newer(paths: list[str]) -> list[str]:
        return [newer.top + path.removeprefix(copy.top) for path in paths]

    files = as_newer(copy.listing.files)
    for module in newer.listing.submodules:
        with suppress(OSError):
            if not os.listdir(copy.top + module.removeprefix(newer.top)):
                files += [path for path in newer.listing.files if is_below(path, module)]
    listing = replace(copy.listing, files=files, absent=as_newer(copy.listing.absent))
    return Tree(newer.tops, listing, newer, copy.top, newer.top)
