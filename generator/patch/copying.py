"""`patch -o COPY`: makes the copy to work on."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from generator.formats.patch_record import RECORD, SITE_FOLDER
from generator.problems import UserError, some_of
from generator.read.folders import overlap

# Marks a copy that is not finished, so that a killed run can be repeated.
_UNFINISHED = ".includemap-copying"


def copy_site(source: Path, copy: Path, site: Path) -> None:
    """`site` is the way from either folder to its HTML root."""
    if overlap(source, copy):
        raise UserError(f"{copy} and {source} overlap. Give a separate folder, or leave out -o to patch in place.")
    earlier = (copy / _UNFINISHED).exists() or (copy / site / SITE_FOLDER / RECORD).exists()
    if copy.exists() and not earlier and (not copy.is_dir() or any(copy.iterdir())):
        raise UserError(f"{copy} is not empty, and is not an earlier patched copy. Give a new folder.")
    if earlier and (left_over := list(_only_in_copy(source, copy, copy / site / SITE_FOLDER))):
        raise UserError(
            f"{copy} holds {some_of(left_over)}, which {source} does not. Delete {copy}, or give a new folder."
        )
    copy.mkdir(parents=True, exist_ok=True)
    (copy / _UNFINISHED).touch()
    _copy_over(source.resolve(), copy.resolve(), Path())


def finish_copy(copy: Path) -> None:
    (copy / _UNFINISHED).unlink(missing_ok=True)


def _only_in_copy(source: Path, copy: Path, own_site: Path) -> Iterator[str]:
    """Such files may be stale or may be the user's, so they are neither kept in silence nor deleted."""
    for path in copy.iterdir():
        if path == own_site or path.name.startswith(".") or path.name == "CNAME":
            continue
        if not os.path.lexists(source / path.name):
            yield path.name
        elif path.is_dir() and not path.is_symlink():
            yield from _only_in_copy(source / path.name, path, own_site)


def _copy_over(source: Path, copy: Path, folder: Path) -> None:
    """Unlike `copytree`, never writes through a link that an earlier copy left, and makes folders writable."""
    for entry in os.scandir(source / folder):
        name = folder / entry.name
        target = copy / name
        if target.is_symlink() or target.is_file():
            target.unlink()
        if entry.is_symlink():
            target.symlink_to(_link_in_copy(source, copy, name), os.path.isdir(entry))
        elif entry.is_dir():
            target.mkdir(exist_ok=True)
            _copy_over(source, copy, name)
        elif entry.is_file():
            shutil.copy2(entry.path, target)


def _link_in_copy(source: Path, copy: Path, name: Path) -> str:
    """A working link that leaves the folder by a relative path would break in the copy, so it is aimed anew."""
    text = os.readlink(source / name)
    if not os.path.exists(source / name) or Path(os.path.normpath(name.parent / text)).parts[:1] != (os.pardir,):
        return text
    real = (source / name).resolve()
    if real.is_relative_to(source):
        return os.path.relpath(real, source / name.parent)
    return text if os.path.realpath(copy / name.parent / text) == str(real) else str(real)
