"""The Doxygen site to work on, in the user's folder or in a copy of it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import NamedTuple

from generator.doxygen.folders import Folder, list_folders
from generator.doxygen.html import HtmlSite, find_site
from generator.doxygen.marks import RECORD, SITE_FOLDER
from generator.files import overlap
from generator.problems import UserError, Warnings, some_of

# Marks a copy that is not finished, so that a killed run can be repeated.
_UNFINISHED = ".includemap-copying"

_OLDEST_DOXYGEN = (1, 8)


def copy_site(source: Path, copy: Path, site: Path) -> None:
    """Copies the folder that holds a site. `site` is the way from either folder to its HTML root."""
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
    """The files that an earlier copy has, and the source lacks.

    Such files may be stale or may be the user's, so they are neither kept in silence nor deleted.
    """
    for path in copy.iterdir():
        if path == own_site or path.name.startswith(".") or path.name == "CNAME":
            continue
        if not os.path.lexists(source / path.name):
            yield path.name
        elif path.is_dir() and not path.is_symlink():
            yield from _only_in_copy(source / path.name, path, own_site)


def _copy_over(source: Path, copy: Path, folder: Path) -> None:
    """Copies a folder. Unlike `copytree`, it never writes through a link that an earlier copy left, and makes folders
    writable.
    """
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
    """What a link should say in the copy.

    A working link that leaves the folder by a relative path would break in the copy, so it is aimed anew.
    """
    text = os.readlink(source / name)
    if not os.path.exists(source / name) or Path(os.path.normpath(name.parent / text)).parts[:1] != (os.pardir,):
        return text
    real = (source / name).resolve()
    if real.is_relative_to(source):
        return os.path.relpath(real, source / name.parent)
    return text if os.path.realpath(copy / name.parent / text) == str(real) else str(real)


class DoxygenSite(NamedTuple):
    """The Doxygen site to work on, and all the folders that the user's path holds."""

    site: HtmlSite
    folders: list[Folder]

    @property
    def root(self) -> Path:
        return Path(self.site.folder.root)

    @property
    def file_pages(self) -> set[str]:
        return {record.page for record in self.site.records if record.page}

    @property
    def pages(self) -> list[str]:
        """The pages that may show a picture."""
        named = next(filter(None, (record.page or record.listing for record in self.site.records)), "")
        listings = {record.listing for record in self.site.records}
        ending = PurePath(named).suffix
        return [name for name in self.site.folder.files if name.endswith(ending) and name not in listings]

    @property
    def front_pages(self) -> list[str]:
        """Doxygen's index and file list, which get a link to our home page."""
        return [name for name in self.pages if name.rpartition(".")[0] in ("index", "files")]


@contextmanager
def target_in(given: Path, copy: Path | None, warnings: Warnings) -> Iterator[DoxygenSite]:
    target = _find_target(given, [] if copy else warnings)
    if copy is None:
        yield target
        return
    copy_site(given, copy, target.root.relative_to(given))
    yield _find_target(copy, warnings)
    finish_copy(copy)


def _find_target(given: Path, warnings: Warnings) -> DoxygenSite:
    folders = list_folders([given], warnings) if given.is_dir() else []
    sites = [site for folder in folders if (site := find_site(folder))]
    if not sites:
        raise UserError(f"{given} holds no Doxygen pages for files. Give the folder with Doxygen's index.html.")
    if len(sites) > 1:
        raise UserError(f"{given} holds several sites: {some_of([site.folder.root for site in sites])}. Give one.")
    target = DoxygenSite(sites[0], folders)
    if (version := target.site.version) and version < _OLDEST_DOXYGEN:
        major, minor = version
        raise UserError(
            f"{target.root} was made by Doxygen {major}.{minor}, and only the pages of 1.8 and later can "
            "be patched. `includemap build` reads it."
        )
    if not target.root.resolve().is_relative_to(given.resolve()) or (target.root / SITE_FOLDER).is_symlink():
        raise UserError(
            f"{target.root / SITE_FOLDER} is or lies behind a symbolic link, which patch never writes through."
        )
    return target


def lies_in(root: Path, name: str) -> bool:
    """Whether a file really lies in the root.

    False for a symbolic link, and for whatever lies behind one or outside.
    """
    if os.path.isabs(name) or os.path.islink(root / name):
        return False
    folder = os.path.dirname(name)
    return not folder or os.path.realpath(root / folder) == os.path.join(os.path.realpath(root), *folder.split("/"))
