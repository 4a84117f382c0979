"""What the inputs are: code, a Doxyfile, or what Doxygen or includemap wrote."""

import os
import re
from pathlib import Path

from generator.build.cache import files_below
from generator.doxyfile import Doxyfile, is_doxyfile, read_doxyfile
from generator.formats.written_files import MANIFEST
from generator.problems import Unreadable, UserError, Warnings
from generator.read.folders import DOXYGEN_LEAVES, GRAPH_JSON, Folder, list_folders, overlap
from generator.settings import Settings
from generator.source.reader import database_of
from generator.source.tree import Tree, is_below, is_code, list_tree
from generator.text import MEGABYTE, read_text

Input = Tree | Doxyfile | list[Folder]

_DOXYGEN_FILE = re.compile(r"(__incl|_8[ch](|pp|xx|c|h)(_source)?|[/\\]a\d{5}(_source)?)\.(map|dot|svg|x?html?)$")
_SAVED_MAP = re.compile(r"""<area [^<>]*(href="[^"]*\$|id="[Nn]ode\d)""")
_INCLUDED_NAME = re.compile(r"""#[ \t]*include[ \t]*["<](?:[^">\n]*/)?([^">\n/]+)""")
_MOST_STRAYS = 20


def find_input(settings: Settings, warnings: Warnings) -> Input:
    # A Doxyfile that merely lies in a folder is never run, since it can start programs.
    if doxyfile := next(filter(is_doxyfile, settings.input), None):
        if len(settings.input) > 1:
            raise UserError(f"{doxyfile} is a Doxyfile, which says itself what to read. Give it as the only input.")
        return read_doxyfile(doxyfile)
    return _as_tree(settings) or list_folders(settings.input, warnings)


def _as_tree(settings: Settings) -> Tree | None:
    if not all(given.is_dir() and not (given / MANIFEST).exists() for given in settings.input):
        return None
    tops = sorted({os.path.realpath(given) for given in settings.input})
    if any(_is_doxygens_folder(Path(top)) for top in tops):
        return None
    compared = settings.later.input if settings.later else filter(None, [settings.since])
    listing = list_tree(tops, leave_out=list(map(os.path.realpath, compared)))
    code = [path for path in (*listing.files, *listing.absent) if is_code(path)] or [
        path for path in listing.files if path.endswith(".m") and "#import" in _text(path)
    ]
    if not code or _is_saved_map(code[0]):
        return None
    if _are_strays(code) and not (settings.compile_commands or settings.include_dirs or settings.defines):
        saved = {os.path.join(top, GRAPH_JSON) for top in tops} - set(
            map(os.path.realpath, filter(None, [settings.since]))
        )
        if any(path in saved or _DOXYGEN_FILE.search(path) or _is_saved_map(path) for path in listing.files):
            return None
    return Tree(tops, listing)


def _is_doxygens_folder(folder: Path) -> bool:
    """It may hold copies of some sources, such as examples."""
    names = os.listdir(folder)
    return not DOXYGEN_LEAVES.isdisjoint(names) and any(name.startswith("index.") for name in names)


def _are_strays(code: list[str]) -> bool:
    """A few files may lie about among saved maps. Those of a project include each other."""
    names = set(map(os.path.basename, code))
    return len(code) <= _MOST_STRAYS and all(names.isdisjoint(_INCLUDED_NAME.findall(_text(path))) for path in code)


def _is_saved_map(path: str) -> bool:
    """It may have any name."""
    return bool(_SAVED_MAP.search(_text(path)))


def _text(path: str) -> str:
    try:
        return read_text(path, MEGABYTE)
    except Unreadable:
        return ""


def input_files(settings: Settings) -> list[str]:
    """The files to watch for a change of input."""
    found = find_input(settings, [])
    if isinstance(found, list):
        return files_below(settings.input)
    if isinstance(found, Doxyfile):
        listed, folders = [str(found.path), ascii(found.options), *found.code()], found.paths("INCLUDE_PATH")
    else:
        listed, folders = [*found.listing.files, str(database_of(found, settings))], []
        listed += filter(is_code, found.listing.passed_over)
    listed += filter(is_code, files_below([*folders, *settings.include_dirs]))
    authored = set(map(os.path.realpath, files_below(settings.authored)))
    return [path for path in listed if path not in authored]


def refuse_overlap(found: Input, settings: Settings) -> None:
    """A site may be in a source folder, apart from the code: its list of written files keeps it from being read."""
    output = settings.output
    if output.exists() and not output.is_dir():
        raise UserError(f"{output} is a file. Give a folder to write the site to.")
    if isinstance(found, list):
        overlapping = [source for source in settings.input if overlap(source, output)]
    else:
        code, real = found.code() if isinstance(found, Doxyfile) else found.listing.files, os.path.realpath(output)
        overlapping = list(settings.input) if any(is_code(path) and is_below(path, real) for path in code) else []
    for source in (*overlapping, *(path for path in settings.authored if overlap(path, output))):
        raise UserError(
            f"the output folder {output} and the input {source} overlap, and includemap never writes over "
            "its input. Choose another folder with -o."
        )
