"""Tells a source folder from Doxygen's output, and sets Doxygen up for one."""

import hashlib
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from generator.build.cache import fingerprint
from generator.formats.written_files import MANIFEST
from generator.graph.clashes import is_system_name
from generator.graph.naming import path_ends
from generator.problems import Unreadable, UserError, Warnings, some_of
from generator.read.folders import GRAPH_JSON, Checkout
from generator.settings import Settings
from generator.sources.doxygen import Job, can_write, path_from, predefined, quoted
from generator.sources.search import find_database, headers_in, search_for
from generator.sources.tree import files_in, is_code, repository_of
from generator.text import MEGABYTE, read_bytes, read_text

_DOXYGEN_FILE = re.compile(
    r"(__incl|_8[ch](|pp|xx|c|h)(_source)?|[/\\]a\d{5}(_source)?)\.(map|dot|svg|x?html?|xml)$|[/\\]compound\.xsd$"
)
_SAVED_MAP = re.compile(r"""<area [^<>]*(href="[^"]*\$|id="[Nn]ode\d)""")
_INCLUDED_NAME = re.compile(rb"""#[ \t]*(?:include|import)[ \t]*["<]([^">\n]+)[">]""")
_DIRECTIVE = re.compile(rb"#(include|import|define|ifndef|pragma) ")
_STRAY_FILES = 20


class SourceFolder(NamedTuple):
    """All the inputs together. `top` holds them all, and paths are absolute."""

    top: Path
    code: list[str]
    others: list[str]
    ignored: list[str]
    warnings: Warnings


def as_source_folder(settings: Settings) -> SourceFolder | None:
    """None if the inputs hold Doxygen's output, or no code. Given -p, -I or -D, output in a subfolder is no bar."""
    if not all(given.is_dir() and not (given / MANIFEST).exists() for given in settings.input):
        return None
    tops = sorted({os.path.realpath(given) for given in settings.input})
    means_code = bool(settings.compile_commands or settings.include_dirs or settings.defines)
    found = SourceFolder(Path(os.path.commonpath(tops)), code=[], others=[], ignored=[], warnings=[])
    compared = filter(None, settings.later.input if settings.later else [settings.since])
    other_version = [os.path.join(os.path.realpath(given), "") for given in compared]
    for top in tops:
        nested = tuple(other for other in other_version if not os.path.join(top, "").startswith(other))
        with suppress(OSError), os.scandir(top) as entries:  # the usual case, settled without git or a whole listing
            if any(_DOXYGEN_FILE.search(entry.path) for entry in entries):
                return None
        for path in files_in(top, found.warnings, found.ignored):
            if (path + os.sep).startswith(nested):
                continue
            if _DOXYGEN_FILE.search(path) and not means_code:
                return None
            (found.code if is_code(path) else found.others).append(path)
    # A saved map may have any name, and a few headers may lie about among maps.
    may_be_stray = len(found.code) <= _STRAY_FILES and not means_code
    suspects = found.code[:1] + (found.others if may_be_stray else [])
    has_graph = may_be_stray and any(os.path.join(top, GRAPH_JSON) in found.others for top in tops)
    return found if found.code and not (has_graph or any(map(_is_saved_map, suspects))) else None


def _is_saved_map(path: str) -> bool:
    try:
        return bool(_SAVED_MAP.search(read_text(path, MEGABYTE)))
    except Unreadable:
        return False


def database_of(settings: Settings, folder: Path) -> Path | None:
    return find_database(settings, dict.fromkeys([folder, repository_of(folder)]))


def source_job(folder: SourceFolder, settings: Settings, warnings: Warnings) -> Job:
    top = folder.top
    twin = ((settings.later and as_source_folder(settings.later)) or folder).top
    repository = repository_of(twin)
    warnings += folder.warnings
    digests, names = _read_code(folder, warnings)
    database = database_of(settings, top) or database_of(settings, twin)
    search = search_for(settings, database, set(map(os.path.realpath, digests)), top, twin, warnings)
    folders = list(dict.fromkeys([*search.folders, str(top), *_usual_include_folders(top, list(digests))]))
    implied = [] if search.targets else _implied_folders(names, list(digests))
    endings = sorted({Path(path).suffix[1:].lower() or "no_extension" for path in digests} - {"c", "m", "mm"})
    unlisted = [*filter(is_code, folder.ignored), *headers_in(search.folders, top)]
    return Job(
        name=str(settings.input[0]),
        state=repr([*digests.values(), fingerprint(path for path in unlisted if path not in digests)]),
        working_folder=top,
        configuration=[
            f"PROJECT_NAME = {quoted(filter(can_write, [repository.name]))}",
            f"INPUT = {quoted(path_from(top, path) for path in digests)}",
            f"INCLUDE_PATH = {quoted(path_from(top, path) for path in dict.fromkeys(folders + implied))}",
            f"PREDEFINED = {predefined(search.macros)}",
            f"EXTENSION_MAPPING = {quoted(f'{ending}=C++' for ending in endings)}",
            "LOOKUP_CACHE_SIZE = 3",
        ],
        file_count=len(digests),
        checkout=Checkout(top, twin.relative_to(repository).as_posix(), tuple(folders), search.targets),
    )


def _read_code(folder: SourceFolder, warnings: Warnings) -> tuple[dict[str, str], set[str]]:
    """A digest of each file for Doxygen, and the names that they include. An included file may have any ending."""
    by_name = defaultdict(list)
    for path in folder.others:
        by_name[os.path.basename(path)].append(path)
    code = set(folder.code)
    waiting = [*folder.code, *(path for path in folder.others if path.endswith(".m"))]
    digests, unnameable, names = {}, [], set()
    while waiting:
        path = waiting.pop()
        name = path_from(folder.top, path)
        if os.path.islink(path) and os.path.realpath(path) in code:
            continue
        if "\\" in name or '"' in name or not can_write(name):
            unnameable.append(name)
            continue
        try:
            data = read_bytes(path)
        except Unreadable as error:
            warnings.append(f"{path}: not read, because {error}")
            continue
        # MATLAB shares an ending with Objective-C, and any file may be called `version` or `list`.
        if Path(path).suffix not in ("", ".m") or _DIRECTIVE.search(data):
            digests[path] = hashlib.sha256(data).hexdigest()
            names.update(included := list(map(os.fsdecode, _INCLUDED_NAME.findall(data))))
            waiting += [other for name in included for other in by_name.pop(name.rpartition("/")[2], ())]
    if unnameable:
        warnings.append(f"left out, because Doxygen cannot take such names: {some_of(unnameable)}. Rename them.")
    if not digests:
        raise UserError(f"none of the code in {folder.top} can be read.")
    return dict(sorted(digests.items())), names


def _implied_folders(names: set[str], files: list[str]) -> list[str]:
    """Doxygen links a name to the only file that it fits, but reads that file's macros only from an include folder."""
    holders = defaultdict(list)
    for path in (Path(file).as_posix() for file in files):
        for name in names.intersection(path_ends(path)):
            holders[name].append(path.removesuffix(f"/{name}"))
    return sorted({found[0] for name, found in holders.items() if len(found) == 1 and not is_system_name(name)})


def _usual_include_folders(top: Path, files: list[str]) -> Iterator[str]:
    """Those called `include`. Where two offer the same name, choosing would be a guess, unless one is the top's."""
    offered = defaultdict(set)
    for path in files:
        above, found, name = f"/{path_from(top, path)}".partition("/include/")
        if found:
            offered[top / above[1:] / "include"].add(name)
    offers = Counter(name for names in offered.values() for name in names)
    for folder in sorted(offered, key=lambda folder: len(folder.parts)):
        if folder.parent == top or all(offers[name] == 1 for name in offered[folder]):
            yield str(folder)
