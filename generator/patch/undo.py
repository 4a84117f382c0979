"""Puts Doxygen's own pictures back, or deletes them for good."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from generator.doxygen.folders import Folder
from generator.doxygen.marks import PRUNED_GRAPH, RECORD, SITE_FOLDER, is_pruned, recorded_pages, unpatch
from generator.files import read_bytes
from generator.output.folder import MANIFEST, exclusive_work_folder, owned_files, remove_files, replace_file
from generator.patch.target import DoxygenSite, lies_in
from generator.problems import Notice, Unreadable, UserError, Warnings

_COMPANIONS = (".map", ".md5", ".dot", "_org.svg")


class Restored(NamedTuple):
    pages: int
    none_left: bool


def undo(target: DoxygenSite, warnings: Warnings) -> int:
    """Puts Doxygen's pictures back, and removes our site. Returns how many pages were restored."""
    root, output, folder = target.root, target.root / SITE_FOLDER, target.site.folder
    pages = set(target.pages)
    if is_pruned(map(folder.path, pages)):
        raise UserError(f"{root} was pruned, so its old pictures are gone. Run Doxygen again to get them back.")
    pages |= recorded_pages(str(root))
    with exclusive_work_folder(output) as scratch:
        restored = restore(root, pages, scratch, warnings)
        if restored.none_left:  # a page that stays patched still needs the site
            remove_files(output, owned_files(output))
            remove_files(output, [PRUNED_GRAPH, MANIFEST, RECORD])
    with suppress(OSError):
        os.rmdir(output)
    return restored.pages


def restore(root: Path, pages: set[str], scratch: Path, warnings: Warnings) -> Restored:
    count, none_left = 0, True
    for href in sorted(pages):
        path = root / href
        if not path.is_file() or not lies_in(root, href):
            continue
        try:
            original, marks = unpatch(read_bytes(str(path)))
        except Unreadable as error:
            warnings.append(Notice("page not restored", href, f"{path}: left as it is, because {error}"))
            none_left = False
            continue
        count += replace_file(path, original, scratch)
        if any(mark.pruned for mark in marks):
            warnings.append(
                Notice(
                    "page not restored",
                    href,
                    f"{path}: what it documents is gone or excluded, and its old picture was pruned",
                )
            )
    return Restored(count, none_left)


class Freed(NamedTuple):
    files: int
    size: int


def prune(folder: Folder, images: Iterable[str]) -> Freed:
    doomed = {
        name
        for image in images
        for name in (image, *(image.removesuffix(PurePath(image).suffix) + ending for ending in _COMPANIONS))
        if name in folder.files
    }
    # Packagers replace identical files by links, so another graph may rest on one of these.
    needed = {
        os.path.realpath(folder.path(name))
        for name in folder.files
        if name not in doomed and os.path.islink(folder.path(name))
    }
    root = os.path.realpath(folder.root)
    count = size = 0
    for name in sorted(doomed):
        path = os.path.join(root, *name.split("/"))
        if path not in needed and os.path.realpath(os.path.dirname(path)) == os.path.dirname(path):
            size += os.lstat(path).st_size
            os.unlink(path)
            count += 1
    return Freed(count, size)
