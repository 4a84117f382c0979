"""Puts Doxygen's own pictures back. A page holds its old markup, so one that Doxygen wrote again is left alone."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from generator.build.output import exclusive_work_folder, remove_files, replace_file
from generator.formats.patch_marks import unpatch
from generator.formats.patch_record import PRUNED_GRAPH, RECORD, SITE_FOLDER, is_pruned, recorded_pages
from generator.formats.written_files import MANIFEST, owned_files
from generator.patch.directories import directory_pages
from generator.patch.target import DoxygenSite, front_pages, lies_in
from generator.problems import Unreadable, UserError, Warnings
from generator.text import read_bytes


class Restored(NamedTuple):
    pages: int
    none_left: bool


def undo(target: DoxygenSite, warnings: Warnings) -> int:
    """Returns how many pages were restored."""
    root, output, folder = target.root, target.root / SITE_FOLDER, target.site.folder
    pages = target.file_pages | {*directory_pages(folder), *front_pages(target)}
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
            warnings.append(f"{path}: left as it is, because {error}")
            none_left = False
            continue
        count += replace_file(path, original, scratch)
        if any(mark.pruned for mark in marks):
            warnings.append(f"{path}: what it documents is gone or excluded, and its old picture was pruned")
    return Restored(count, none_left)
