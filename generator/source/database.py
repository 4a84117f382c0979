"""Reads compile_commands.json into commands, of which each compiles one translation unit."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from generator.files import is_below, read_text
from generator.model.graph import CODE_ENDINGS, SOURCE_ENDINGS, printable
from generator.model.paths import path_ends
from generator.problems import Unreadable, UserError
from generator.source.command_line import (
    CommandLine,
    command_line,
    is_gcc_or_clang,
    is_like_msvc,
    local_path,
    program_name,
)
from generator.source.flags import Flags, read_flags

DATABASE = "compile_commands.json"

# GCC also takes a folder of precompiled headers, such as qmake's `app.gch/c++`.
_PRECOMPILED_ENDING = re.compile(r"\.(gch|pch)([/\\][^/\\]+)?$")
_OF_A_TARGET = re.compile(r"CMakeFiles[/\\]([\w.+-]+)\.dir[/\\]")


class _Entry(msgspec.Struct):
    directory: str
    file: str
    arguments: list[str] = []
    command: str = ""


class SearchPath(NamedTuple):
    """Folders for quoted names only; for any name; for any name, that hold a library's headers; and of frameworks."""

    quoted: tuple[str, ...] = ()
    angled: tuple[str, ...] = ()
    system: tuple[str, ...] = ()
    frameworks: tuple[str, ...] = ()

    @property
    def for_angled(self) -> tuple[str, ...]:
        return self.angled + self.system

    @property
    def for_quoted(self) -> tuple[str, ...]:
        return self.quoted + self.angled + self.system


class Command(NamedTuple):
    """How one translation unit is compiled. `Flags` describes most fields.

    `compiler` is a bare name or an absolute path. `forced` has the headers of -include, and first those of -imacros,
    which are also in `macro_files`. `precompiled` has the bare names of the headers that its build precompiles.
    """

    source: str
    directory: str
    compiler: str
    language: str
    search: SearchPath
    late_folders: tuple[str, ...]
    macros: tuple[str, ...]
    forced: tuple[str, ...]
    macro_files: tuple[str, ...]
    precompiled: tuple[str, ...]
    flags: tuple[str, ...]
    warnings: tuple[str, ...]
    for_trusted: tuple[str, ...]
    dropped: tuple[str, ...]

    @property
    def whole_search(self) -> SearchPath:
        return self.search._replace(system=self.search.system + self.late_folders)

    @property
    def checks_a_header(self) -> bool:
        """Whether the source is a header. Such a command shows what it includes, but builds nothing."""
        name = self.source.lower()
        return name.endswith(CODE_ENDINGS) and not name.endswith(SOURCE_ENDINGS)

    @property
    def compiles_c(self) -> bool:
        """Whether the source is compiled as C. A driver such as g++ takes even a .c file for C++."""
        if self.language:
            return self.language in ("c", "c-header")
        return self.source.endswith(".c") and "++" not in program_name(self.compiler)


class Build(NamedTuple):
    """One database. `name` is that of its folder, and None if it is the only one.

    `commands` has each distinct command, with the targets that it is for, where its object file's path tells them.
    """

    name: str | None
    database: Path
    commands: dict[Command, list[str]]

    @property
    def folder(self) -> str:
        return os.path.dirname(os.path.realpath(self.database))


def find_databases(named: Sequence[Path], beside: Iterable[Path]) -> list[Path]:
    """The databases that are `named`, as files or by their folders. If none is, the first in or below a folder
    `beside`.
    """
    if not named:
        return [database for place in beside if (database := _database_in(place))][:1]
    found: dict[str, Path] = {}
    for path in named:
        database = _database_in(path) if path.is_dir() else path
        if not database:
            raise UserError(
                f"{path} holds no {DATABASE}. CMake writes one if given -DCMAKE_EXPORT_COMPILE_COMMANDS=ON."
            )
        found.setdefault(os.path.realpath(database), database)
    return list(found.values())


def _database_in(folder: Path) -> Path | None:
    return next(filter(Path.is_file, (folder / DATABASE, folder / "build" / DATABASE)), None)


def read_builds(
    databases: Sequence[Path], repository: str, folders: tuple[str, ...], macros: tuple[str, ...]
) -> list[Build]:
    """Reads each database. The user's own `folders` and `macros` go into every command, where they win."""
    names = _build_names(databases, repository) if len(databases) > 1 else [None for _ in databases]
    return [
        Build(name, database, read_database(database, folders, macros))
        for name, database in zip(names, databases, strict=True)
    ]


def _build_names(databases: Sequence[Path], repository: str) -> Sequence[str | None]:
    """A name for each build: its folder's path in the repository. Of any other folder, a site may show only as much as
    tells it from the rest.
    """
    places = [Path(os.path.realpath(database)) for database in databases]
    places = [place.parent if place.name == DATABASE else place for place in places]
    uses = Counter(end for place in places for end in path_ends(place.as_posix()))
    names = []
    for place in places:
        if is_below(str(place), repository):
            names.append(place.relative_to(repository).as_posix())
        else:
            names.append(next(end for end in path_ends(place.as_posix()) if uses[end] == 1))
    return list(map(printable, names))


class _ParsedEntry(NamedTuple):
    source: str
    line: CommandLine
    flags: Flags


def read_database(path: Path, folders: tuple[str, ...] = (), macros: tuple[str, ...] = ()) -> dict[Command, list[str]]:
    """Each distinct command, with its targets."""
    base = os.path.dirname(os.path.realpath(path))
    try:
        entries = msgspec.json.decode(read_text(str(path)), type=list[_Entry])
        compilations = [found for entry in entries if (found := _compilation(entry, base))]
    except (Unreadable, ValueError, RecursionError) as error:
        raise UserError(f"{path} cannot be used as a compilation database: {error}") from error
    # The header that each precompiled one is made from, by its own path without the ending.
    headers = {}
    translation_units = []
    # Bear may list Clang's own child process too.
    driven = {os.path.normpath(one.source) for one in compilations if not one.flags.is_internal}
    for compilation in compilations:
        if _PRECOMPILED_ENDING.search(compilation.flags.output):
            headers[_PRECOMPILED_ENDING.sub("", compilation.flags.output)] = compilation.source
        elif not compilation.flags.is_internal or os.path.normpath(compilation.source) not in driven:
            translation_units.append(compilation)
    commands: dict[Command, list[str]] = {}
    for compilation in translation_units:
        targets = commands.setdefault(_command(compilation, headers, folders, macros), [])
        targets += _OF_A_TARGET.findall(compilation.flags.output)[-1:]
    return commands


def _compilation(entry: _Entry, base: str) -> _ParsedEntry | None:
    """Reads one entry. None if the entry does not compile its file."""
    directory = os.path.normpath(os.path.join(base, entry.directory))
    line = command_line(directory, entry.command, entry.arguments)
    if not line:
        return None
    flags = read_flags(line, entry.file)
    if "\0" in "".join([directory, entry.file, entry.command, *entry.arguments]):
        raise Unreadable("it holds a NUL character")
    source = local_path(line._replace(directory=directory), entry.file)
    is_source = source.lower().endswith(SOURCE_ENDINGS)
    is_known_compiler = is_gcc_or_clang(line.program) or is_like_msvc(line.program)
    # Bazel's extractor lists each header with the command of some source that includes it.
    compiles_another = os.path.normpath(source) not in flags.inputs and any(
        other.lower().endswith(SOURCE_ENDINGS) for other in flags.inputs
    )
    if not flags.compiles or (not is_source and (compiles_another or not is_known_compiler)):
        return None
    return _ParsedEntry(source, line, flags)


def _command(
    compilation: _ParsedEntry, headers: dict[str, str], own_folders: tuple[str, ...], own_macros: tuple[str, ...]
) -> Command:
    source, line, flags = compilation
    # A compiler passes over an -I that names a system folder.
    angled = [*own_folders, *flags.angled]
    if angled and (flags.system or flags.late):
        libraries = set(map(os.path.normpath, flags.system + flags.late))
        angled = [folder for folder in angled if os.path.normpath(folder) not in libraries]
    search = SearchPath(
        _distinct(flags.quoted), _distinct(angled), _distinct(flags.system), _distinct(flags.frameworks)
    )
    forced = _forced(line, flags, search, headers)
    has_folder = "/" in line.program.replace("\\", "/")
    return Command(
        source=source,
        directory=line.directory,
        compiler=os.path.normpath(local_path(line, line.program)) if has_folder else line.program,
        language=flags.inputs.get(os.path.normpath(source), flags.language),
        search=search,
        late_folders=_distinct(flags.late),
        macros=(*flags.macros, *own_macros),
        forced=(*flags.macro_files, *forced),
        macro_files=tuple(flags.macro_files),
        precompiled=_distinct(
            os.path.basename(_PRECOMPILED_ENDING.sub("", path)) for path in (*flags.precompiled, *headers)
        ),
        flags=tuple(flags.passed),
        warnings=tuple(flags.warnings),
        for_trusted=tuple(flags.for_trusted),
        dropped=tuple(flags.dropped),
    )


def _forced(line: CommandLine, flags: Flags, search: SearchPath, headers: dict[str, str]) -> list[str]:
    """The headers that come before the source. A precompiled one is replaced by the header that it was made from."""

    def made_from(name: str) -> str:
        """Meson puts only `name.gch` on the search path."""
        for folder in (line.directory, *search.for_quoted) if headers else ():
            path = os.path.normpath(os.path.join(folder, name))
            if os.path.isfile(path):
                break
            if path in headers:
                return headers[path]
        return name

    forced = list(map(made_from, flags.forced))
    if is_like_msvc(line.program):  # its source, or /FI, names the header
        return forced
    named = set(map(os.path.basename, forced))
    loaded = (made_from(_PRECOMPILED_ENDING.sub("", path)) for path in flags.precompiled)
    return [*(header for header in loaded if os.path.basename(header) not in named), *forced]


def _distinct(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))
