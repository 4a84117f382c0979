"""Sets Doxygen up from the user's own Doxyfile. It is read here only to learn which files it depends on."""

import fnmatch
import os
import re
from collections import defaultdict
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from generator.build.cache import fingerprint
from generator.problems import Unreadable, UserError, Warnings
from generator.read.folders import Checkout
from generator.settings import Settings
from generator.sources.compiler import macro_name
from generator.sources.doxygen import Job, path_from, predefined, quoted
from generator.sources.search import find_database, headers_in, search_for
from generator.sources.tree import files_in, is_code, repository_of
from generator.text import MEGABYTE, read_text

_NAME = re.compile(r"doxyfile|.*\.(doxyfile|doxy)", re.IGNORECASE)
_TELLING_OPTION = re.compile(r"^\s*(INPUT|PROJECT_NAME|RECURSIVE|EXTRACT_ALL|@INCLUDE)\s*\+?=", re.MULTILINE)
_OPTION = re.compile(r"^[ \t]*(@?[A-Z_\d]+)[ \t]*(\+?)=((?:\\[ \t\r]*\n|.)*)", re.MULTILINE)
_VARIABLE = re.compile(r"\$\(([\w.-]+)\)")
_VALUE = re.compile(r'"((?:\\"|[^"])*)"|([^\s,"]+)')
# Doxygen would list these as files, beside the code.
_NOT_CODE = (".md", ".markdown", ".dox", ".txt", ".py")


class Doxyfile(NamedTuple):
    """As Doxygen understands it in `working_folder`. `parts` are the file itself, and those that it includes."""

    working_folder: Path
    options: dict[str, list[str]]
    parts: list[str]

    def paths(self, option: str) -> list[Path]:
        return [Path(os.path.normpath(self.working_folder / value)) for value in self.options[option]]

    @property
    def inputs(self) -> list[Path]:
        return self.paths("INPUT") or [self.working_folder]

    def code(self) -> list[str]:
        """All that Doxygen may read as input, before its exclusions."""
        found = [str(path) for path in self.inputs if path.is_file() and not path.name.endswith(_NOT_CODE)]
        for folder in filter(Path.is_dir, self.inputs):
            deep = [value.upper() for value in self.options["RECURSIVE"]] in (["YES"], ["TRUE"], ["1"])
            found += filter(self._is_read, files_in(str(folder), []) if deep else map(str, folder.iterdir()))
        return sorted(set(found))

    def _is_read(self, path: str) -> bool:
        name = os.path.basename(path)
        is_named = any(fnmatch.fnmatch(name, pattern) for pattern in self.options["FILE_PATTERNS"])
        return is_code(name) or (is_named and not name.endswith(_NOT_CODE))

    def files(self) -> list[str]:
        """All on which the result depends."""
        tag_files = [str(self.working_folder / entry.partition("=")[0]) for entry in self.options["TAGFILES"]]
        headers = headers_in(map(str, self.paths("INCLUDE_PATH")), self.working_folder)
        return [*self.parts, *self.code(), *headers, *tag_files]


def is_doxyfile(path: Path) -> bool:
    if not path.is_file() or path.suffix in (".map", ".json", ".svg", ".html", ".xml"):
        return False
    try:
        return bool(_NAME.fullmatch(path.name) or _TELLING_OPTION.search(read_text(str(path), MEGABYTE)))
    except Unreadable:
        return False


def read_doxyfile(given: Path) -> Doxyfile:
    """Its paths start at the folder that its owner runs Doxygen in: the nearest one in which they lead to code."""
    path = Path(os.path.realpath(given.parent), given.name)
    above = [] if (path.parent / ".git").exists() else [path.parent.parent, repository_of(path.parent)]
    best, fewest_missing = None, 0
    for folder in dict.fromkeys([path.parent, *above, Path.cwd()]):
        found = Doxyfile(folder, defaultdict(list), [])
        _read_part(found, path)
        missing = sum(not os.path.exists(needed) for needed in (*map(str, found.inputs), *found.parts))
        if (best is None or missing < fewest_missing) and found.code():
            best, fewest_missing = found, missing
            if not missing:
                break
    if best is None:
        raise UserError(
            f"{given}: its INPUT leads to no C or C++ file. Check INPUT, RECURSIVE and FILE_PATTERNS. If it is a "
            "template, give the Doxyfile that your build makes from it."
        )
    return best


def _read_part(doxyfile: Doxyfile, path: Path) -> None:
    if str(path) in doxyfile.parts:
        return
    doxyfile.parts.append(str(path))
    try:
        text = read_text(str(path))
    except Unreadable:
        return  # Doxygen will say so
    for option, adds, written in _OPTION.findall(text):
        written = _VARIABLE.sub(lambda name: os.environ.get(name[1], ""), re.sub(r"\\[ \t\r]*\n", " ", written))
        values = [bare or inside.replace('\\"', '"') for inside, bare in _VALUE.findall(written)]
        values = list(takewhile(lambda value: not value.startswith("#"), values))
        doxyfile.options[option] = doxyfile.options[option] + values if adds else values
        if option == "@INCLUDE" and values:
            places = [folder / values[0] for folder in (*doxyfile.paths("@INCLUDE_PATH"), doxyfile.working_folder)]
            _read_part(doxyfile, next(filter(Path.is_file, places), places[-1]))


def doxyfile_job(given: Path, settings: Settings, warnings: Warnings) -> Job:
    doxyfile = read_doxyfile(given)
    folder, code, top = doxyfile.working_folder, doxyfile.code(), _top(doxyfile)
    warnings += [f"{given}: its INPUT {path} does not exist" for path in doxyfile.inputs if not path.exists()]
    later = filter(is_doxyfile, settings.later.input if settings.later else ())
    twin = next((_top(read_doxyfile(path)) for path in later), top)
    search = search_for(settings, find_database(settings, []), set(map(os.path.realpath, code)), top, twin, warnings)
    own = {macro_name(macro) for macro in doxyfile.options["PREDEFINED"]} - set(map(macro_name, settings.defines))
    return Job(
        name=str(given),
        state=repr([doxyfile.options, fingerprint([*doxyfile.files(), *headers_in(search.folders, top)])]),
        working_folder=folder,
        configuration=[
            f"@INCLUDE = {quoted([path_from(folder, doxyfile.parts[0])])}",
            "DOXYFILE_ENCODING = UTF-8",
            f"STRIP_FROM_PATH = {quoted([path_from(folder, top)])}",
            f"INCLUDE_PATH += {quoted(path_from(folder, path) for path in search.folders)}",
            f"PREDEFINED += {predefined(macro for macro in search.macros if macro_name(macro) not in own)}",
            f"EXCLUDE_PATTERNS += {quoted(f'*{ending}' for ending in _NOT_CODE)}",
            f"EXCLUDE += {quoted(name for name in doxyfile.options['INPUT'] if name.endswith(_NOT_CODE))}",
        ],
        file_count=len(code),
        checkout=Checkout(top, ".", (*search.folders, *map(str, doxyfile.paths("INCLUDE_PATH"))), search.targets),
    )


def _top(doxyfile: Doxyfile) -> Path:
    """The repository, or failing that the folder that holds the inputs and the place that they are named from."""
    inputs = [path if path.is_dir() else path.parent for path in doxyfile.inputs if path.exists()]
    repository = repository_of(doxyfile.working_folder)
    if (repository / ".git").exists() and any(path.is_relative_to(repository) for path in inputs):
        return repository
    if not all(map(os.path.isabs, doxyfile.options["INPUT"])):
        inputs.append(doxyfile.working_folder)
    return repository_of(Path(os.path.commonpath(inputs)))
