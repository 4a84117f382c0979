"""Splits an entry of a compilation database into words, and finds the compiler among them. Nothing here is run."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from generator.files import MEGABYTE, read_text
from generator.problems import Unreadable

_MOST_WORDS = 200_000
_DEEPEST_RESPONSE_FILE = 16
# A compiler that follows a wrapper stands among the first few words.
_LONGEST_PREFIX = 20

_GCC_OR_CLANG = re.compile(
    r"""(?P<target> \w[\w.-]*- )?   # arm-none-eabi-
        (cc | c\+\+ | gcc | g\+\+ | clang | clang\+\+)
        (-mp)? (-[\d.]+)? (-posix|-win32)?   # MacPorts; a version; MinGW's threads
    """,
    re.VERBOSE,
)
_LIKE_MSVC = re.compile(r"(clang-)?i?cl(-[\d.]+)?", re.IGNORECASE)
# These hand their arguments to the compiler that follows them.
_LAUNCHERS = {"ccache", "sccache", "buildcache", "distcc", "icecc", "env", "time", "nice"}
# Ninja and Bear list the other steps of a build too, and some of those take a source file.
_NO_COMPILER = re.compile(
    r"""
      : | true | echo | printf | touch | cp | copy | mv | ln | rm | cat | sed | g?awk | m4 | xxd | install | mkdir
    | (ba|da|z)?sh | cmd | python[\d.]* | perl | ruby | cmake | meson | ninja | g?make
    | moc(-qt\d)? | uic | rcc | protoc | doxygen | xgettext | clang-(scan-deps|tidy|format)(-[\d.]+)?
    | ([\w.-]+-)? (ar | ld | ranlib | objcopy)
    """,
    re.VERBOSE,
)
# Windows's short names have no plus sign. These tell their compiler even where the file is not at hand.
_LONG_NAMES = {"clang_": "clang++", "g__": "g++", "c__": "c++"}
_SHORT_NAME = re.compile(rf"({'|'.join(_LONG_NAMES)})~\d+")
_ASSIGNMENT = re.compile(r"\w+=")
_SEARCH_VARIABLES = ("CPATH=", "C_INCLUDE_PATH=", "CPLUS_INCLUDE_PATH=", "OBJC_INCLUDE_PATH=", "SDKROOT=")
_ON_A_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
_FIRST_WORD = re.compile(r'\s*(?:"([^"]*)"|(\S*))')

_POSIX_WORD = re.compile(r"""(?:[^\s"'\\]++|\\.|"(?:[^"\\]|\\.)*+"|'[^']*+')++""", re.DOTALL)
_POSIX_QUOTING = re.compile(r"""["'\\]""")
_WINDOWS_PIECE = re.compile(r'(?P<backslashes>\\*+)"|(?P<space>\s++)|\\++|[^\s"\\]++')


class CommandLine(NamedTuple):
    """The compiler's part of a command.

    `program` is as it is written. `passed_over` has the words before it that may change what it does.
    """

    directory: str
    program: str
    arguments: list[str]
    passed_over: list[str]
    is_for_windows: bool


def program_name(program: str) -> str:
    """A program's name as Linux would have it: `clang++` for `C:/LLVM/bin/CLANG_~1.EXE`."""
    name = program.replace("\\", "/").rpartition("/")[2]
    if not name.lower().endswith(".exe"):
        return name
    name = name.lower().removesuffix(".exe")
    short = _SHORT_NAME.fullmatch(name)
    return _LONG_NAMES[short[1]] if short else name


def _with_long_names(program: str) -> str:
    """CMake writes a path that has a space with Windows's short names, such as `C:/PROGRA~1/LLVM/bin/CLANG-~1.EXE`."""
    if "~" in program and _ON_A_DRIVE.match(program) and os.path.isfile(program):
        return os.path.realpath(program)
    return program


def is_gcc_or_clang(program: str) -> bool:
    return bool(_GCC_OR_CLANG.fullmatch(program_name(program)))


def target_prefix(program: str) -> str:
    """The start of a name such as `arm-none-eabi-gcc`. Clang compiles for the target that its own name starts with."""
    found = _GCC_OR_CLANG.fullmatch(program_name(program))
    return (found and found["target"]) or ""


def is_like_msvc(program: str) -> bool:
    return bool(_LIKE_MSVC.fullmatch(program_name(program)))


def is_launcher(program: str) -> bool:
    return program_name(program) in _LAUNCHERS


def command_line(directory: str, command: str, arguments: Sequence[str]) -> CommandLine | None:
    """The compiler's part of an entry, which has a `command` or `arguments`. None if it starts no compiler."""
    first = arguments[0] if arguments else _first_word(command)
    line = _compilers_part(directory, command, arguments, is_for_windows=_is_for_windows(first))
    if line and not line.is_for_windows and _is_for_windows(line.program):  # it follows a launcher
        return _compilers_part(directory, command, arguments, is_for_windows=True)
    return line


def _compilers_part(
    directory: str, command: str, arguments: Sequence[str], *, is_for_windows: bool
) -> CommandLine | None:
    words = list(arguments) or split_words(command, is_for_windows=is_for_windows)
    for step in _steps(words):
        if step[0] == "cd" and len(step) > 1:
            directory = os.path.normpath(os.path.join(directory, step[-1]))
        elif (start := _compiler_among(step)) is not None:
            passed_over = [word for word in step[:start] if _may_change_the_command(word)]
            program = _with_long_names(step[start])
            return CommandLine(directory, program, step[start + 1 :], passed_over, is_for_windows)
    return None


def _first_word(command: str) -> str:
    found = _FIRST_WORD.match(command)
    return (found and (found[1] or found[2])) or ""


def _is_for_windows(program: str) -> bool:
    return (
        os.name == "nt" or bool(_ON_A_DRIVE.match(program)) or program.lower().endswith(".exe") or is_like_msvc(program)
    )


def _steps(words: list[str]) -> Iterator[list[str]]:
    """The commands that a shell would run one after another."""
    start = 0
    for place in [*(place for place, word in enumerate(words) if word in ("&&", ";", "|")), len(words)]:
        if place > start:
            yield words[start:place]
        start = place + 1


def _compiler_among(words: list[str]) -> int | None:
    """The place of the compiler, after any launchers, wrappers and variables."""
    if "__run_co_compile" in words[:3] and "--" in words:  # CMake, with clang-tidy or the like beside the compiler
        start = words.index("--") + 1
    elif program_name(words[0]) == "cmake" and words[1:3] in (["-E", "env"], ["-E", "time"]):
        start = 3
    else:
        start = 0
    while start < len(words) and (is_launcher(words[start]) or _ASSIGNMENT.match(words[start])):
        start += 1
    if start == len(words):
        return None
    is_tool = _NO_COMPILER.fullmatch(program_name(words[start]))
    for place, word in enumerate(words[start : start + _LONGEST_PREFIX], start):
        if (word.startswith("-") and not word.startswith("--")) or word == "--":
            break
        program = _with_long_names(word)
        if is_gcc_or_clang(program) or is_like_msvc(program):
            return place
    return None if is_tool else start


def _may_change_the_command(word: str) -> bool:
    if _ASSIGNMENT.match(word):
        return word.startswith(_SEARCH_VARIABLES)
    is_cmakes = program_name(word) in ("cmake", "__run_co_compile")
    return not (word.startswith("-") or is_launcher(word) or is_cmakes)


def split_words(text: str, *, is_for_windows: bool) -> list[str]:
    if is_for_windows:
        return _windows_words(text)
    # shlex alone takes seconds on a large project's commands. Most have no quoted space, and split at each.
    words = list(map(_unquoted, text.split()))
    if None in words:
        words = list(map(_unquoted, _POSIX_WORD.findall(text)))
    return [word for word in words if word]


@lru_cache(maxsize=65_536)
def _unquoted(word: str) -> str | None:
    """A word without its quotes. None if it is only a part of a word."""
    if not _POSIX_QUOTING.search(word):
        return word
    return shlex.split(word)[0] if _POSIX_WORD.fullmatch(word) else None


def _windows_words(text: str) -> list[str]:
    """Splits a command by the rules of Microsoft's C runtime: backslashes escape only a quote, or each other just
    before one.
    """
    words: list[list[str]] = [[]]
    is_quoted = False
    for piece in _WINDOWS_PIECE.finditer(text):
        if piece["backslashes"] is not None:
            pairs, is_escaped = divmod(len(piece["backslashes"]), 2)
            words[-1].append("\\" * pairs)
            if is_escaped:
                words[-1].append('"')
            else:
                is_quoted = not is_quoted
        elif piece["space"] and not is_quoted:
            words.append([])
        else:
            words[-1].append(piece[0])
    return ["".join(pieces) for pieces in words if pieces]


def with_response_files(line: CommandLine) -> list[str]:
    """The arguments, with each `@file` replaced by its words. So no compiler is ever handed one."""
    words: list[str] = []

    def add(arguments: Sequence[str], depth: int) -> None:
        following = iter(arguments)
        for word in following:
            if word in ("--options-file", "-optf", "--via"):  # nvcc's and armcc's
                word = "@" + next(following, "")
            if not word.startswith("@") or not os.path.isfile(path := local_path(line, word[1:])):
                words.append(word)
                continue
            if depth >= _DEEPEST_RESPONSE_FILE or len(words) > _MOST_WORDS:
                raise Unreadable(f"the response file {word[1:]} names itself, or is too long")
            words.append("")  # so that even files which hold only other files' names count against the limit
            add(split_words(read_text(path, 16 * MEGABYTE), is_for_windows=line.is_for_windows), depth + 1)

    add(line.arguments, 0)
    if len(words) > _MOST_WORDS:
        raise Unreadable(f"a command has over {_MOST_WORDS:,} words")
    return [word for word in words if word]


def local_path(line: CommandLine, path: str) -> str:
    """A path in a command, made absolute."""
    return os.path.join(line.directory, path.replace("\\", "/") if line.is_for_windows else path)
