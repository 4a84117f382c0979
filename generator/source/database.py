"""Reads compile_commands.json. It may have come with a clone, so a command keeps only flags that we know."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from generator.files import MEGABYTE, read_text
from generator.problems import Unreadable, UserError

DATABASE = "compile_commands.json"

_WORD = re.compile(r"""(?:[^\s"'\\]++|\\.|"(?:[^"\\]|\\.)*+"|'[^']*+')++""")
_LAUNCHER = re.compile(r"(s?ccache|buildcache|distcc|icecc|env|time|cmake)(\.exe)?|-E|\w+=.*", re.DOTALL)
_LIKE_MSVC = re.compile(r"(clang-)?i?cl(-[\d.]+)?(\.exe)?", re.IGNORECASE)
_MOST_WORDS = 200_000
_DEEPEST_RESPONSE = 16

# Each way to write a flag that takes a value, with GCC's. Longer ones come before those that they start with.
_SPELLINGS = {
    "-I": "--include-directory --include-path -I /I",
    "-iquote": "-iquote",
    "-isystem": "-isystem --system-include -imsvc /imsvc -external:I /external:I -cxx-isystem",
    "-idirafter": "-idirafter",
    "-F": "-iframework",
    "--sysroot=": "--sysroot -isysroot",
    "-D": "--define-macro -D /D",
    "-U": "--undefine-macro -U /U",
    "-include": "--pre-include --include -include -imacros -FI /FI",
    "-x": "--language -x",
    "-std=": "--std -std",
    "--target=": "--target -target",
    "@": "--options-file -optf",
    "-include-pch": "-include-pch /Yu /Yc -Yu -Yc",
    "": "-o -MF -MT -MQ -MJ -Xlinker -Xassembler -mllvm -ccbin",
}
_MEANING = {spelling: flag for flag, spellings in _SPELLINGS.items() for spelling in spellings.split()} | {"-F": "-F"}
_WITH_VALUE = re.compile(f"({'|'.join(sorted(_MEANING, key=len, reverse=True))})(?!lib=)=?(.*)", re.DOTALL)
_MACRO = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?(=[^\0\n]*)?")
_WARNING = re.compile(r"-W(?!error$|no-)(error=)?[a-z][a-z\d+-]*(=\d)?")
_LANGUAGE = re.compile(r"(objective-)?c(\+\+)?(-header|-module)?|assembler-with-cpp|cuda")
# These change the predefined macros or the built-in folders, and none names a file or a program.
_PLAIN_FLAG = re.compile(
    r"-(O[0-3sgz]?|Ofast|ansi|pthread|trigraphs|undef|nostdinc(\+\+)?|nostdlibinc|stdlib=[\w+]+|std=[\w+]+|"
    r"-target=\w[\w.-]*|m(16|32|x32|64|arm|thumb|windows|unicode|(soft|hard)-float|(big|little)-endian)|"
    r"m(arch|cpu|mcu|tune|abi|fpu|fpmath|float-abi|[a-z]+-version-min)=\w[\w.+-]*|"
    r"m(no-)?(mmx|s?sse|avx|amx|bmi|v?pclmul|v?aes|fma|f16c|popcnt|lzcnt|sha|crc|cx16|adx|rdrnd|altivec|vsx|simd)[\w.-]*|"
    r"f(no-)?(pic|PIC|pie|PIE|exceptions|rtti|openmp|fast-math|finite-math-only|math-errno|(un)?signed-char|"
    r"short-(wchar|enums)|freestanding|hosted|builtin|inline|common|ms-(extensions|compatibility)|declspec|char8_t|"
    r"coroutines(-ts)?|concepts|permissive|blocks|objc-arc|gnu89-inline|operator-names|sized-deallocation|wrapv|"
    r"aligned-new|strict-aliasing|threadsafe-statics|stack-protector[\w-]*|cf-protection(=\w+)?|sanitize=[\w,-]+))"
)


class _Entry(msgspec.Struct):
    directory: str
    file: str
    arguments: list[str] = []
    command: str = ""


class SearchPath(NamedTuple):
    """Folders for quoted names only; for any name; and for any name, that hold a library's headers."""

    quoted: tuple[str, ...] = ()
    angled: tuple[str, ...] = ()
    system: tuple[str, ...] = ()

    def folders(self, is_quoted: bool) -> tuple[str, ...]:
        return self.quoted * is_quoted + self.angled + self.system


class Command(NamedTuple):
    """How one translation unit is compiled. Paths are absolute, but those `forced` by -include are as written.

    `compiler` is a bare name. `flags` holds the other flags, and `macros` the -D and -U flags, as GCC spells them.
    `precompiled` has the bare names of such headers.
    """

    source: str
    directory: str
    compiler: str
    search: SearchPath
    late_folders: tuple[str, ...]
    macros: tuple[str, ...]
    forced: tuple[str, ...]
    flags: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    precompiled: tuple[str, ...] = ()

    @property
    def whole_search(self) -> SearchPath:
        return self.search._replace(system=self.search.system + self.late_folders)


def find_database(named: Path | None, beside: Iterable[Path]) -> Path | None:
    if named and not named.is_dir():
        return named
    places = [named] if named else beside
    found = (path for place in places for path in (place / DATABASE, place / "build" / DATABASE) if path.is_file())
    database = next(found, None)
    if named and not database:
        raise UserError(f"{named} holds no {DATABASE}. CMake writes one if given -DCMAKE_EXPORT_COMPILE_COMMANDS=ON.")
    return database


def read_database(path: Path, folders: tuple[str, ...] = (), macros: tuple[str, ...] = ()) -> list[Command]:
    """Each distinct command, with the user's own `folders` and `macros` where they win."""
    try:
        entries = msgspec.json.decode(read_text(str(path)), type=list[_Entry])
        base = os.path.dirname(os.path.realpath(path))
        return list(dict.fromkeys(_command(entry, base, folders, macros) for entry in entries))
    except (Unreadable, ValueError, RecursionError) as error:
        raise UserError(f"{path} cannot be used as a compilation database: {error}") from error


def is_like_msvc(compiler: str) -> bool:
    return bool(_LIKE_MSVC.fullmatch(compiler))


def _words(command: str) -> list[str]:
    if os.name == "nt" or re.match(r'"?[A-Za-z]:\\', command):  # there, a backslash escapes only a quote
        command = re.sub(r'\\(?!")', r"\\\\", command)
    # shlex alone takes seconds on a large project's commands.
    return [shlex.split(word)[0] if re.search(r"""["'\\]""", word) else word for word in _WORD.findall(command)]


def _command(entry: _Entry, base: str, own_folders: tuple[str, ...], own_macros: tuple[str, ...]) -> Command:
    directory = os.path.normpath(os.path.join(base, entry.directory))
    words = entry.arguments or _words(entry.command)
    if "\0" in "".join([directory, entry.file, *words]):
        raise Unreadable("it holds a NUL character")
    names = [word.replace("\\", "/").rpartition("/")[2] for word in words[:20]]
    start = next((at for at, name in enumerate(names) if not _LAUNCHER.fullmatch(name) and "=" not in words[at]), 0)
    compiler = names[start] if names else ""
    like_msvc = is_like_msvc(compiler) or "--driver-mode=cl" in words
    folders: dict[str, list[str]] = {"-iquote": [], "-I": [*own_folders], "-isystem": [], "-idirafter": []}
    macros, forced, flags, warnings, precompiled = [], [], [], [], []
    for flag, value in _flags(words[start + 1 :], directory, like_msvc):
        if flag in folders and value != "-":
            folders[flag].append(os.path.join(directory, value.replace("\\", "/") if like_msvc else value))
        elif flag in ("-D", "-U") and _MACRO.fullmatch(value):
            macros.append(flag + value)
        elif flag == "-include":
            forced.append(value)
        elif flag == "-include-pch":
            precompiled.append(re.sub(r".*[/\\]|\.[gp]ch$", "", value))
        elif _WARNING.fullmatch(flag) and not like_msvc:
            warnings.append(flag.replace("-Werror=", "-W"))
        elif flag in ("--sysroot=", "-F") and not like_msvc:
            flags.append(flag + os.path.join(directory, value))
        elif (flag == "-x" and _LANGUAGE.fullmatch(value)) or _PLAIN_FLAG.fullmatch(flag + value):
            flags.append(flag + value)
    quoted, angled, system, late = (tuple(dict.fromkeys(listed)) for listed in folders.values())
    # A compiler passes over an -I that names a system folder.
    libraries = set(map(os.path.normpath, system + late))
    search = SearchPath(quoted, tuple(folder for folder in angled if os.path.normpath(folder) not in libraries), system)
    source = os.path.join(directory, entry.file)
    listed = [*macros, *own_macros], forced, flags, warnings, precompiled
    return Command(source, directory, compiler, search, late, *map(tuple, listed))


def _flags(words: list[str], directory: str, like_msvc: bool) -> Iterator[tuple[str, str]]:
    """Each flag with its value. Response files are read here, so no compiler is ever handed one."""
    waiting, budget = [(word, 0) for word in reversed(words)], _MOST_WORDS

    def following() -> str:
        while waiting and waiting[-1][0] in ("-Xclang", "-Xpreprocessor"):
            waiting.pop()
        return waiting.pop()[0] if waiting else ""

    while waiting:
        word, depth = waiting.pop()
        flag, value = ("@", word[1:]) if word.startswith("@") else (word, "")
        if word.startswith("-Wp,"):
            waiting += [(part, depth) for part in reversed(word.split(",")[1:])]
            continue
        if (found := _WITH_VALUE.match(word)) and (word[0] == "-" or like_msvc):
            flag, value = _MEANING[found[1]], found[2] or ("" if found[1][1] == "Y" else following())
        if flag == "@" and os.path.isfile(path := os.path.join(directory, value)):
            inner = _words(read_text(path, 16 * MEGABYTE))
            if depth >= _DEEPEST_RESPONSE or (budget := budget - len(inner)) < 0:
                raise Unreadable(f"the response file {value} names itself, or is too long")
            waiting += [(part, depth + 1) for part in reversed(inner)]
        elif flag:
            yield flag, value
