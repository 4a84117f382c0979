"""Finds the Doxygen site to work on, in the user's folder or in a copy of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import NamedTuple

from generator.formats.patch_record import SITE_FOLDER
from generator.patch.copying import copy_site, finish_copy
from generator.problems import UserError, Warnings, some_of
from generator.read.folders import Folder, list_folders
from generator.read.html_site import HtmlSite, find_site

_OLDEST_DOXYGEN = (1, 8)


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


def front_pages(target: DoxygenSite) -> list[str]:
    """Doxygen's index and file list, which get a link to our home page."""
    ending = PurePath(next(filter(None, (one.page or one.listing for one in target.site.records)), "")).suffix
    return [name for name in (f"index{ending}", f"files{ending}") if name in target.site.folder.files]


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
    """False for a symbolic link, and for whatever lies behind one or outside."""
    if os.path.isabs(name) or os.path.islink(root / name):
        return False
    folder = os.path.dirname(name)
    return not folder or os.path.realpath(root / folder) == os.path.join(os.path.realpath(root), *folder.split("/"))
