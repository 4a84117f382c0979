"""Where includes are looked for, and which macros hold: the settings first, then a compilation database."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from generator.graph.model import SOURCE_ENDINGS
from generator.problems import UserError, Warnings
from generator.read.folders import CompiledAlike
from generator.settings import Settings
from generator.sources.compiler import DATABASE, macro_name, read_database, shared_macros
from generator.sources.tree import files_in, is_code


class Search(NamedTuple):
    """`folders` and `macros` are for Doxygen, which takes one set for all the targets."""

    folders: list[str]
    macros: list[str]
    targets: list[CompiledAlike]


def find_database(settings: Settings, beside: Iterable[Path]) -> Path | None:
    named = settings.compile_commands
    if named and not named.is_dir():
        return named
    places = [named] if named else beside
    found = (path for place in places for path in (place / DATABASE, place / "build" / DATABASE) if path.is_file())
    database = next(found, None)
    if named and not database:
        raise UserError(f"{named} holds no {DATABASE}. CMake writes one if given -DCMAKE_EXPORT_COMPILE_COMMANDS=ON.")
    return database


def search_for(
    settings: Settings, database: Path | None, sources: Collection[str], top: Path, twin: Path, warnings: Warnings
) -> Search:
    """`twin` is the version of `top` that the settings describe. What they name in it is taken from `top` instead."""

    def moved(path: str) -> str:
        if Path(path).is_relative_to(twin) and not (Path(path).is_relative_to(top) and top.is_relative_to(twin)):
            counterpart = top / Path(path).relative_to(twin)
            return str(counterpart) if counterpart.exists() else path
        return path

    named, has_sources = [], any(source.lower().endswith(SOURCE_ENDINGS) for source in sources)
    for folder in settings.include_dirs:
        if found := next((place for place in (folder, top / folder) if place.is_dir()), None):
            named.append(moved(os.path.realpath(found)))
        elif top == twin:
            warnings.append(f"the include folder {folder} does not exist")
    compiled = defaultdict(list)
    for source, command in sorted(read_database(database).items() if database else ()):
        # Where only headers are read, every command bears on them.
        if moved(source) in sources or not has_sources:
            compiled[command].append(moved(source))
    if database and not compiled:
        warnings.append(f"{database} lists none of the files in {top}. Make it again here, or name another with -p.")
    shared = _by_name(shared_macros([command for command, its in compiled.items() for _ in its]))
    listed = _by_name(macro for command in compiled for macro in command.macros).keys() - _by_name(settings.defines)
    folders, targets = [*named], []
    for command, its_sources in compiled.items():
        own, system = ([*map(moved, some)] for some in (command.folders, command.system_folders))
        # Other people's libraries would take Doxygen longer than the project does.
        folders += [*own, *(folder for folder in system if Path(folder).is_relative_to(top))]
        macros = _by_name(command.macros)
        other_macros = sorted(name for name in listed if macros.get(name) != shared[name])
        targets.append(
            CompiledAlike(its_sources, (*named, *own, *system), other_macros, tuple(map(moved, command.forced)))
        )
    return Search(
        folders=list(filter(os.path.isdir, dict.fromkeys(folders))),
        macros=list((shared | _by_name(settings.defines)).values()),
        targets=targets,
    )


def _by_name(macros: Iterable[str]) -> dict[str, str]:
    return {macro_name(macro): macro for macro in macros}


def headers_in(folders: Iterable[str], top: Path) -> list[str]:
    """What Doxygen may read for its macros without listing it, such as a generated config.h."""
    return sorted(
        {path for folder in folders if not top.is_relative_to(folder) for path in files_in(folder, []) if is_code(path)}
    )
