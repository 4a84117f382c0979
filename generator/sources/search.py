"""Where includes are looked for, and which macros hold: the settings first, then a compilation database."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from generator.graph.model import SOURCE_ENDINGS
from generator.problems import UserError, Warnings
from generator.settings import Settings
from generator.sources.compiler import DATABASE, macro_name, read_database, shared_macros
from generator.sources.tree import files_in, is_code


class Search(NamedTuple):
    """`by_source` has the include folders of each source that a database lists. Paths are real ones."""

    folders: list[str]
    macros: list[str]
    by_source: dict[str, tuple[str, ...]]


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

    named = []
    for folder in settings.include_dirs:
        if found := next((place for place in (folder, top / folder) if place.is_dir()), None):
            named.append(moved(os.path.realpath(found)))
        elif top == twin:
            warnings.append(f"the include folder {folder} does not exist")
    commands = {moved(source): command for source, command in (read_database(database) if database else {}).items()}
    commands = {source: command for source, command in commands.items() if source in sources}
    if database and not commands and not any(source.lower().endswith(SOURCE_ENDINGS) for source in sources):
        commands = read_database(database)  # only headers are read, so every command bears on them
    elif database and not commands:
        warnings.append(f"{database} lists none of the files in {top}. Make it again here, or name another with -p.")
    folders_of = {
        command: tuple(dict.fromkeys([*named, *map(moved, (*command.folders, *command.system_folders))]))
        for command in commands.values()
    }
    # Other people's libraries would take Doxygen longer than the project does.
    system = {folder for command in folders_of for folder in command.system_folders}
    foreign = {folder for folder in system if not Path(moved(folder)).is_relative_to(top)}
    listed = (folder for folders in folders_of.values() for folder in folders if folder not in foreign)
    macros = {macro_name(macro): macro for macro in (*shared_macros(commands.values()), *settings.defines)}
    return Search(
        folders=[folder for folder in dict.fromkeys([*named, *listed]) if os.path.isdir(folder)],
        macros=list(macros.values()),
        by_source={source: folders_of[command] for source, command in commands.items()},
    )


def headers_in(folders: Iterable[str], top: Path) -> list[str]:
    """What Doxygen may read for its macros without listing it, such as a generated config.h."""
    return sorted(
        {path for folder in folders if not top.is_relative_to(folder) for path in files_in(folder, []) if is_code(path)}
    )
