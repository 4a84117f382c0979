"""Finds a file's directives and its code, as the first phases of translation define them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from generator.files import MEGABYTE, decode
from generator.language.directives import Directive, Directives, Line, parse_line, read_directives
from generator.language.identifiers import Code, code_of
from generator.problems import Unreadable

FILE_LIMIT = 64 * MEGABYTE
DEEPEST_NESTING = 256
# As git does, we take a file for binary if it has a NUL this early.
_SNIFFED = 8000
_LONGEST_NUMBER = 80
# Stands for a line end inside a comment, which counts as a line but ends no directive.
_SOFT_BREAK = "\v"

_SPLICED = re.compile(r"\\[ \t]*+\n(?:[^\n\\]++|\\[ \t]*+\n?)*+")
_SPLICE = re.compile(r"\\[ \t]*+\n")
# All that can hide a directive, or look as if it opened a comment. An open quote ends with its line.
# One set of first characters, told apart by looking back, lets `re` pass over all else many times faster.
_TOKENS = r"""
     (?<=/)(?:/(?:[^\n\\]++|\\\n?|\n[ \t]*+//)*+|\*(?:[^*]++|\*(?!/))*+(?:\*/)?)         # comments
    |(?<=R")(?:(?<=\bR")|(?<=\b[uUL]R")|(?<=\bu8R"))([^\s()\\]{0,16})\(.*?(?:\)\1"|\Z)   # R"x(raw)x"
    |(?<=")(?:[^"\\\n]++|\\.)*+"?
    |(?<=')(?:[^'\\\n]++|\\.)*+'?
    |(?<=\#)[ \t]*+(?:include|import|embed)\w*+[ \t]*+(?:<[^<>\n]*+>|"[^"\n]*+")
"""
# Most stops are at a #define, and ruling that out first spares trying each kind of token there.
_TOKEN = re.compile(rf"""[/"'\#] (?! (?<=\#)define ) (?: {_TOKENS} )""", re.VERBOSE | re.DOTALL)
# Stopping at every digit doubles the time, so this is only for a file that may have a number such as 1'000.
_TOKEN_OR_NUMBER = re.compile(
    rf"""[/"'\#0-9] (?: {_TOKENS} | (?<=\b[0-9])[\w.]{{0,{_LONGEST_NUMBER}}}+(?:'\w[\w.]*+)++ )""",
    re.VERBOSE | re.DOTALL,
)
_APOSTROPHE_IN_A_WORD = re.compile(r"'(?<=[\w.]')\w")
_END_OF_A_NUMBER = re.compile(r"[0-9][\w.]*+\Z")
_DIRECTIVE = re.compile(
    r"""\n [ \t\v]*+ (?P<text>
          (?: \# (?: [ \t]*+ (?:define|undef) [ \t]++ (?P<macro> [\w$]++ ) )?
            | %:
            | (?:export|import|module) \b )
          [^\n]*+ )""",
    re.VERBOSE,
)
_LITERAL = re.compile(r"""["'](?:(?<=")(?:[^"\\\n]++|\\.)*+"?|(?<=\D')(?:[^'\\\n]++|\\.)*+'?)""", re.DOTALL)
_BROKEN_DIRECTIVE = re.compile(r"#(?:[^\n\\]++|\\ *\n?)*+")
_HEADER_NAME = re.compile(r"#[ \t]*include[ \t]*+<[^<>\n]*+>")
_IWYU = re.compile(r"IWYU pragma:(.*)")
_SWITCHED_OFF = re.compile(r"/[/*][ \t]*#[ \t]*(?:define|undef)[ \t]+(\w+)")
_CODE_LINE = re.compile(r"\n[ \t\v]*+[^\s#]")
_PROBE = re.compile(
    r"""__has_include\w{0,40}+ \s*\(\s* ("[^"]+" | <[^<>]+>)
      | \w \s*\(\s* ("[\w/.-]+\.h\w*" | <[\w/.-]+>) \s*\)    # a macro that wraps it, such as HAS_HEADER(<span>)
    """,
    re.VERBOSE,
)


class Region(NamedTuple):
    """The lines from one #if, #else or #endif up to the next, and how many of them hold code."""

    start: int
    code_lines: int
    is_conditional: bool


class Scan(NamedTuple):
    """All of a file's directives.

    `lines` has every directive, and `directives` the includes among them, with their conditions.
    """

    lines: list[Line]
    directives: Directives
    length: int
    regions: list[Region]

    @property
    def renumbers_lines(self) -> bool:
        """Whether a #line makes the compiler's line numbers differ from the file's."""
        return any(line.keyword in ("line", "") for line in self.lines)


def source_text(data: bytes) -> str:
    text = decode(data)
    if "\0" in text[:_SNIFFED]:
        raise Unreadable("it is a binary file, or UTF-16 without a byte order mark")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\v", " ").replace("\f", " ")


def scan(text: str) -> Scan:
    bare = without_comments(text)
    placed = list(parsed(bare, find_directives(bare)))
    lines = [line for _, line in placed]
    directives = directives_of(lines)
    return Scan(lines, directives, count_lines(text), _regions(bare, placed, directives))


def count_lines(text: str) -> int:
    has_open_last_line = bool(text) and not text.endswith("\n")
    return text.count("\n") + has_open_last_line


def token_pattern(text: str) -> re.Pattern[str]:
    """Matches the comments of this text, and all in which no comment can start."""
    for apostrophe in _APOSTROPHE_IN_A_WORD.finditer(text):
        end = apostrophe.start()
        if _END_OF_A_NUMBER.search(text, max(0, end - _LONGEST_NUMBER), end):
            return _TOKEN_OR_NUMBER
    return _TOKEN


def without_comments(text: str) -> str:
    """The text without comments, with spliced lines joined, and with a line end in front."""
    joined = "\n" + (_SPLICED.sub(_joined, text) if "\\" in text else text)
    return token_pattern(joined).sub(_without_comment, joined)


def find_directives(bare: str) -> Iterator[re.Match[str]]:
    """The lines that may be directives.

    Each match has the `text` of a line that may be one, and the `macro` of a plainly written #define or #undef.
    """
    return _DIRECTIVE.finditer(bare)


def parsed(bare: str, matches: Iterable[re.Match[str]]) -> Iterator[tuple[int, Line]]:
    """Each directive, with its offset in the `bare` text."""
    number = done = 0
    count_line_ends = bare.replace(_SOFT_BREAK, "\n").count
    for found in matches:
        start = found.start("text")
        number += count_line_ends("\n", done, start)
        done = start
        if line := parse_line(number, found["text"].replace(_SOFT_BREAK, " ").rstrip()):
            yield start, line


def directives_of(lines: list[Line]) -> Directives:
    _check_nesting(lines)
    directives = read_directives(lines, late_guards=True)
    directives.includes.extend(_probes(lines, directives))
    return directives


def _check_nesting(lines: Iterable[Line]) -> None:
    depth = 0
    for line in lines:
        if line.keyword.startswith("if"):
            depth += 1
        elif line.keyword == "endif":
            depth -= 1
        if depth > DEEPEST_NESTING:
            raise Unreadable(f"its #if lines are nested more than {DEEPEST_NESTING} deep, at line {line.number}")


def _regions(bare: str, placed: Iterable[tuple[int, Line]], directives: Directives) -> list[Region]:
    """Divides a file at each #if, #else and #endif. `placed` has each directive with its offset in the `bare` text."""
    guard_depth = 1 if directives.guard and directives.guard.is_plain else 0
    regions = []
    depth, first_line, first_offset = 0, 1, 0
    for offset, line in placed:
        if not line.keyword.startswith(("if", "el", "endif")):
            continue
        code_lines = len(_CODE_LINE.findall(bare, first_offset, offset))
        regions.append(Region(first_line, code_lines, is_conditional=depth > guard_depth))
        first_line, first_offset = line.number, offset
        if line.keyword.startswith("if"):
            depth += 1
        elif line.keyword == "endif" and depth:
            depth -= 1
    code_lines = len(_CODE_LINE.findall(bare, first_offset))
    return [*regions, Region(first_line, code_lines, is_conditional=depth > guard_depth)]


def _probes(lines: Iterable[Line], directives: Directives) -> list[Directive]:
    """The headers that __has_include only asks about, since they bear on the code too."""
    included = {include.spelling for include in directives.includes}
    asked: dict[str, int] = {}
    for line in lines:
        if line.keyword in ("if", "elif") and "(" in line.rest:
            asked |= {plain or wrapped: line.number for plain, wrapped in _PROBE.findall(line.rest)}
    return [
        Directive(name, number, f"__has_include({name})", "", "probe")
        for name, number in asked.items()
        if name not in included
    ]


def bare_code(text: str) -> bytes:
    """The code without comments, and with a 0 for each literal. Lines are not spliced, so that each name keeps its
    line.
    """
    bare = token_pattern(text).sub(_without_comment, text)
    # A comment within a directive continues it.
    bare = _BROKEN_DIRECTIVE.sub(lambda line: line[0].replace(_SOFT_BREAK, "\\\n"), bare)
    bare = bare.replace(_SOFT_BREAK, "\n")
    bare = _HEADER_NAME.sub("#include", bare)
    bare = _LITERAL.sub(lambda literal: "0" + "\n" * literal[0].count("\n"), bare)
    return bare.replace("\t", " ").encode()


def scan_code(text: str) -> Code:
    code = bare_code(text)
    count = code.count(b"\n") + 1
    pragmas, number, done = [], 1, 0
    for found in _IWYU.finditer(text):
        number += text.count("\n", done, found.start())
        done = found.start()
        pragmas.append((number, found[1]))
    switched_off = [name.encode() for name in _SWITCHED_OFF.findall(text)]
    return code_of(count, range(1, count + 1), code, pragmas, switched_off)


def _joined(spliced: re.Match[str]) -> str:
    """Spliced lines as one. The line ends move to the end, so that later lines keep their numbers."""
    return _SPLICE.sub("", spliced[0]) + "\n" * spliced[0].count("\n")


def _without_comment(match: re.Match[str]) -> str:
    """Blanks a comment or a raw string, and keeps its line ends."""
    token = match[0]
    if token[0] == "/":
        line_end = "\n" if token[1] == "/" else _SOFT_BREAK
        return " " + line_end * token.count("\n")
    if match[1] is not None:
        return '""' + _SOFT_BREAK * token.count("\n")
    return token


def declared_names(text: str) -> bytes:
    """The file's types, macros, functions and variables, with spaces between them."""
    names = scan_code(text).names
    return names.types + b" " + names.values
