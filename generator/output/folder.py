"""Puts a site into its folder without harming anything else there.

Changed files are first written to a staging folder, so a build that fails leaves the old site whole.
The list of written files says what a later build may replace or remove.
"""

import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock

from generator.problems import UserError, some_of

FORMAT = 1
MANIFEST = "includemap-files.json"
# Exists while a build runs, and after one that was killed.
WORK_FOLDER = ".includemap-work"


class _Listed(msgspec.Struct):
    format: int
    files: list[str] = []


def manifest_json(files: Iterable[str]) -> bytes:
    return json.dumps({"format": FORMAT, "files": sorted(files)}, indent=0, ensure_ascii=False).encode() + b"\n"


def owned_files(output: Path) -> set[str]:
    path = output / MANIFEST
    if not os.path.lexists(path):
        return set()
    try:
        listed = msgspec.json.decode(path.read_bytes(), type=_Listed)
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{path} is damaged, so it is unknown which files are ours. Build into an empty folder."
        ) from error
    if listed.format != FORMAT:
        raise UserError(f"{path} has format {listed.format}, from a newer includemap. Upgrade this one.")
    return set(filter(_may_be_ours, listed.files))


def _may_be_ours(name: str) -> bool:
    """Whether a listed name is safe to remove.

    A list that someone has edited must not lead outside the folder, or into .git.
    """
    parts = name.replace("\\", "/").split("/")
    return name == ".nojekyll" or all(
        part and part[0] != "." and ":" not in part and "\0" not in part for part in parts
    )


class StagingFolder:
    """Collects the files that differ from those in the output folder."""

    def __init__(self, output: Path, scratch: Path) -> None:
        self.output, self.scratch, self.folder = output, scratch, scratch / "site"
        self.folder.mkdir()
        self._is_first = os.listdir(output) == [WORK_FOLDER]
        self._folders = {""}

    def put(self, path: str, data: bytes) -> bool:
        """Stages a file. False if the output folder holds these bytes already."""
        if not self._is_first and _holds(f"{self.output}/{path}", data):
            return False
        if (folder := path.rpartition("/")[0]) not in self._folders:
            os.makedirs(self.folder / folder, exist_ok=True)
            self._folders.add(folder)
        with open(f"{self.folder}/{path}", "wb") as stream:
            stream.write(data)
        return True


def _holds(path: str, data: bytes) -> bool:
    try:
        if os.lstat(path).st_size != len(data):
            return False
        with open(path, "rb") as stream:
            return stream.read() == data
    except OSError:
        return False


@contextmanager
def exclusive_work_folder(output: Path) -> Iterator[Path]:
    """An empty scratch folder inside `output`. Waits while another build holds it."""
    work = output / WORK_FOLDER
    if work.is_symlink():
        raise UserError(f"{work} is a symbolic link. Remove it.")
    lock = FileLock(work / "lock")
    while True:
        # The build before us removes the folder, lock and all, as it ends.
        with suppress(FileNotFoundError):
            work.mkdir(parents=True, exist_ok=True)
            lock.acquire()
            if os.path.exists(lock.lock_file):
                break
            lock.release()
    try:
        _remove_scratch(work)
        # Not mkdtemp: on Windows its owner-only permissions would travel into the site.
        scratch = work / f"tmp{os.getpid()}"
        scratch.mkdir()
        yield scratch
    finally:
        _remove_scratch(work)
        with suppress(OSError):
            os.unlink(lock.lock_file)
        lock.release()
        with suppress(OSError):
            work.rmdir()


def _remove_scratch(work: Path) -> None:
    for left in work.glob("tmp*"):
        shutil.rmtree(left, ignore_errors=True)


def publish(stage: StagingFolder, written: Collection[str]) -> None:
    """Moves the staged files into place, and removes what only earlier builds wrote."""
    output, scratch, staging = stage.output, stage.scratch, stage.folder
    owned = owned_files(output)
    files = set(written)
    if ".nojekyll" not in owned and os.path.lexists(output / ".nojekyll"):
        files.remove(".nojekyll")
        (staging / ".nojekyll").unlink(missing_ok=True)
    stale = owned - files
    moves = list(_moves(staging, output, ""))
    by_folded = {name.casefold(): name for name in stale}
    if foreign := [name for name in moves if _is_foreign(output, name, owned, by_folded)]:
        raise UserError(
            f"{output} holds {some_of(foreign)}, which includemap did not write and will not overwrite. "
            "Move them away, or choose another folder with -o."
        )
    # Listing both old and new files first lets the next build finish the job if this one is killed.
    replace_file(output / MANIFEST, manifest_json(owned | files), scratch)
    remove_files(output, stale)
    for name in moves:
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(staging / name, output / name)
    if stale:
        replace_file(output / MANIFEST, manifest_json(files), scratch)


def _moves(staging: Path, output: Path, prefix: str) -> Iterator[str]:
    """The names to move into the output folder.

    A folder that does not exist yet moves as a whole. Folders go first, so the front pages come last.
    """
    for entry in sorted(os.scandir(staging / prefix), key=lambda entry: not entry.is_dir()):
        name = prefix + entry.name
        if entry.is_dir() and (output / name).is_dir() and not (output / name).is_symlink():
            yield from _moves(staging, output, f"{name}/")
        else:
            yield name


def _is_foreign(output: Path, name: str, owned: set[str], stale_by_folded: dict[str, str]) -> bool:
    if name in owned or not os.path.lexists(output / name):
        return False
    # On macOS and Windows, a file renamed only in case finds its own old page.
    old = stale_by_folded.get(name.casefold())
    return not (old and (output / old).exists() and os.path.samefile(output / old, output / name))


def remove_files(output: Path, names: Collection[str]) -> None:
    """Removes some files, and the folders that this empties. It never follows a link to a folder."""
    real = output.resolve()
    for name in names:
        path = real / name
        if path.parent.resolve() == path.parent and (path.is_symlink() or path.is_file()):
            path.unlink()
    for folder in sorted({parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
        if (real / folder).resolve() == real / folder:
            with suppress(OSError):
                (real / folder).rmdir()


def replace_file(path: Path, data: bytes, scratch: Path) -> bool:
    """Writes a file in one step, so that a reader or a kill never meets half of it. False if it held this already."""
    if _holds(str(path), data):
        return False
    temporary = scratch / f"replacement-{os.getpid()}"
    temporary.write_bytes(data)
    with suppress(FileNotFoundError):
        shutil.copymode(path, temporary)
    os.replace(temporary, path)
    return True
