"""What the compiler is told: include folders and macros, from the settings and from compile_commands.json."""

import os
import re
import shlex
import shutil
import subprocess
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from generator.problems import Unreadable, UserError
from generator.text import read_text

DATABASE = "compile_commands.json"

_WORD = re.compile(r"""(?:[^\s"'\\]+|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+""")
_FLAG = re.compile(
    r"(-I|/I|-iquote|-isystem|-idirafter|[-/]external:I|-D|/D|-U|/U|-include(?!-)|/FI|-std=)(.*)", re.DOTALL
)
_SYSTEM_FLAGS = ("-isystem", "-idirafter", "-external:I", "/external:I")
_KNOWN_COMPILER = re.compile(r"([\w.-]+-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-[\d.]+)?(\.exe)?")
_BUILT_IN = re.compile(r"^#define (\w+) (.*)", re.MULTILINE)


class _Entry(msgspec.Struct):
    directory: str
    file: str
    arguments: list[str] = []
    command: str = ""


class Command(NamedTuple):
    """How one source is compiled. `macros` are written as after -D."""

    compiler: str
    standard: str
    folders: tuple[str, ...]
    system_folders: tuple[str, ...]
    macros: tuple[str, ...]
    forced: tuple[str, ...]


def read_database(path: Path) -> dict[str, Command]:
    """By the source's real path. A source that is compiled twice has its first command."""
    try:
        entries = msgspec.json.decode(read_text(str(path)), type=list[_Entry])
        commands: dict[str, Command] = {}
        for entry in entries:
            directory = os.path.join(os.path.abspath(path.parent), entry.directory)
            words = entry.arguments or _words(entry.command)
            commands.setdefault(_real(directory, entry.file), _command(words, directory))
    except (Unreadable, ValueError, RecursionError) as error:
        raise UserError(f"{path} cannot be used as a compilation database: {error}") from error
    return commands


def _words(command: str) -> list[str]:
    if os.name == "nt":  # there, a backslash escapes only a quote
        command = re.sub(r'\\(?!")', r"\\\\", command)
    # shlex alone takes seconds on a large project's commands.
    return [shlex.split(word)[0] if re.search(r"""["'\\]""", word) else word for word in _WORD.findall(command)]


def _command(words: list[str], directory: str) -> Command:
    standard, folders, system_folders, macros, forced = "", [], [], {}, []
    for flag, value in _flags(words, directory):
        if flag == "-std=":
            standard = value
        elif flag[1:] == "D":
            macros[macro_name(value)] = value
        elif flag[1:] == "U":
            macros.pop(value, None)
        elif flag in ("-include", "/FI"):
            forced.append(value)
        elif flag in _SYSTEM_FLAGS:
            system_folders.append(_real(directory, value))
        else:
            folders.append(_real(directory, value))
    compiler = next((name for name in map(os.path.basename, words[:2]) if _KNOWN_COMPILER.fullmatch(name)), "")
    places = ([_real(place, name) for place in (directory, *folders)] for name in forced)
    headers = tuple(next(filter(os.path.isfile, paths), paths[0]) for paths in places)
    return Command(compiler, standard, tuple(folders), tuple(system_folders), tuple(macros.values()), headers)


def _flags(words: list[str], directory: str) -> Iterator[tuple[str, str]]:
    takes_slashes = bool(words) and re.search(r"(^|[/\\-])cl(\.exe)?$", words[0], re.IGNORECASE)
    rest = (part for word in words if word != "-Xclang" for part in _expanded(word, directory))
    for word in rest:
        if (match := _FLAG.match(word)) and (word[0] == "-" or takes_slashes):
            yield match[1], match[2] or next(rest, "")


def _expanded(word: str, directory: str) -> list[str]:
    """`@name` stands for the words in that file."""
    if word.startswith("@") and os.path.isfile(path := os.path.join(directory, word[1:])):
        return _words(read_text(path))
    return [word]


def _real(directory: str, path: str) -> str:
    return os.path.realpath(os.path.join(directory, path))


def macro_name(definition: str) -> str:
    return re.split("[(=]", definition, maxsplit=1)[0]


def shared_macros(commands: Collection[Command]) -> list[str]:
    """All that any of them defines. Where two values compete, the commoner comes later."""
    compilers = Counter((command.compiler, command.standard) for command in commands)
    uses = Counter(macro for command in commands for macro in command.macros)
    built_in = _built_in_macros(*compilers.most_common(1)[0][0]) if commands else []
    return [*built_in, *sorted(uses, key=lambda macro: (uses[macro], macro))]


@cache
def _built_in_macros(compiler: str, standard: str) -> list[str]:
    """Asks the compiler of that name on the PATH. The database's own path is not run: it may have come with a clone."""
    program = shutil.which(compiler) if compiler else None
    if not program or not os.path.isabs(program):
        return []
    language = "c++" if "++" in (standard or compiler) else "c"
    command = [program, "-x", language, *([f"-std={standard}"] if standard else []), "-dM", "-E", "-"]
    answer = subprocess.run(command, input="", capture_output=True, encoding="utf-8", errors="replace").stdout
    return sorted(f"{name}={value}" for name, value in _BUILT_IN.findall(answer))
