"""Lists the files under the inputs, without reading any."""

import os
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from generator.output.folder import MANIFEST
from generator.problems import UserError, Warnings, not_read

GRAPH_JSON = "graph.json"

_SUBDIR = re.compile(r"d[0-9a-f]/(d[0-9a-f]{2}/)?")
_SPREAD_END = re.compile(r"[/\\]d[0-9a-f]/d[0-9a-f]{2}$")
_OTHER_OUTPUT = ("refman.tex", "refman.rtf")


@dataclass
class Folder:
    """A directory's files, with those that CREATE_SUBDIRS spread below it. `named` ones were given as inputs."""

    root: str
    files: dict[str, None] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)

    def path(self, name: str) -> str:
        return f"{self.root}{os.sep}{name}"


def folder_root(path: str) -> str:
    """The root of the Folder that holds this file."""
    return _SPREAD_END.sub("", os.path.dirname(path))


def list_folders(inputs: Sequence[Path], warnings: Warnings) -> list[Folder]:
    walk = _Walk(warnings)
    for given in sorted(inputs):
        if os.path.isdir(given):
            walk.descend(str(given))
        elif not os.path.isfile(given):
            problem = "is not a file or a folder" if os.path.exists(given) else "does not exist"
            raise UserError(
                f"{given} {problem}. Give a source folder such as `.`. "
                "`includemap --help` lists the other kinds of input."
            )
    for given in inputs:
        if os.path.isfile(given):
            folder = walk.folders.setdefault(os.path.realpath(given.parent), Folder(str(given.parent)))
            folder.files[given.name] = None
            folder.named.add(given.name)
    for folder in walk.folders.values():
        folder.files = dict.fromkeys(sorted(folder.files))
    return sorted((folder for folder in walk.folders.values() if folder.files), key=lambda found: found.root)


class _Walk:
    def __init__(self, warnings: Warnings) -> None:
        self.folders: dict[str, Folder] = {}
        self._warnings = warnings

    def descend(self, top: str) -> None:
        real_top = Path(os.path.realpath(top))
        # Links wait at the back, so that a folder is met under its real name first.
        queue = deque([top])
        while queue:
            root = queue.popleft()
            real = os.path.realpath(root)
            leads_upwards = root != top and real_top.is_relative_to(real)
            if real in self.folders or leads_upwards:
                continue
            folder = self.folders[real] = Folder(root)
            below = self._list(folder, "")
            if MANIFEST in folder.files:
                # One of our own sites counts only where the user points at it.
                folder.files = {GRAPH_JSON: None} if root == top else {}
            elif root != top and any(name in folder.files for name in _OTHER_OUTPUT):
                folder.files = {}
            else:
                for entry in sorted(below, key=lambda entry: entry.name):
                    (queue.append if entry.is_symlink() else queue.appendleft)(entry.path)

    def _list(self, folder: Folder, prefix: str) -> list[os.DirEntry[str]]:
        below = []
        try:
            entries = list(os.scandir(folder.path(prefix)))
        except OSError as error:
            self._warnings.append(not_read(folder.path(prefix), error.strerror))
            return []
        for entry in entries:
            try:
                is_file, is_folder = entry.is_file(), entry.is_dir()
            except OSError:
                continue  # a link that leads to itself
            if entry.name.startswith(".") or entry.name == "__MACOSX":
                continue
            if is_file:
                folder.files[prefix + entry.name] = None
            elif is_folder and _SUBDIR.fullmatch(f"{prefix}{entry.name}/") and _is_spread(entry, prefix):
                below += self._list(folder, f"{prefix}{entry.name}/")
            elif is_folder:
                below.append(entry)
        return below


def _is_spread(entry: os.DirEntry[str], prefix: str) -> bool:
    """Tells Doxygen's `db/db5/` from a user's folder that happens to be called `db`."""
    return bool(prefix) or any(Path(entry.path).glob("d[0-9a-f][0-9a-f]"))
