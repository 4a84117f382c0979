"""Deletes the files of the pictures that were replaced."""

import os
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from generator.read.folders import Folder

_COMPANIONS = (".map", ".md5", ".dot", "_org.svg")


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
