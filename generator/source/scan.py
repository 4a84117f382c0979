"""Finds a file's directives, its brief and its code, as the first phases of translation define them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from generator.files import MEGABYTE, decode
from generator.language.directives import Directive, Directives, Line, parse_line, read_directives
from generator.language.identifiers import Code, code_of
from generator.model.graph import printable
from generator.problems import Unreadable

FILE_LIMIT = 64 * MEGABYTE
DEEPEST_NESTING = 256
# As git does, we take a file for binary if it has a NUL this early.
_SNIFFED = 8000
_LONGEST_BRIEF = 1000
# Stands for a line end inside a comment, which counts as a line but ends no directive.
_SOFT_BREAK = "\v"

_SPLICED = re.compile(r"\\[ \t]*+\n(?:[^\n\\]++|\\[ \t]*+\n?)*+")
_SPLICE = re.compile(r"\\[ \t]*+\n")
# All that can hide a directive, or look as if it opened a comment. An open quote ends with its line.
# One set of first characters, told apart by looking back, lets `re` pass over all else many times faster.
_TOKEN = re.compile(
    r"""[/"'\#0-9](?:
     (?<=/)(?:/(?:[^\n\\]++|\\\n?|\n[ \t]*+//)*+|\*.*?(?:\*/|\Z))
    |(?<=R")(?:(?<=\bR")|(?<=\b[uUL]R")|(?<=\bu8R"))([^\s()\\]{0,16})\(.*?(?:\)\1"|\Z)
    |(?<=")(?:[^"\\\n]++|\\.)*+"?
    |(?<=')(?:[^'\\\n]++|\\.)*+'?
    |(?<=\#)[ \t]*+(?:include|import|embed)\w*+[ \t]*+(?:<[^>\n]*+>|"[^"\n]*+")
    |(?<=\b[0-9])[\w.]*+(?:'\w[\w.]*+)++)""",
    re.VERBOSE | re.DOTALL,
)
_DIRECTIVE = re.compile(r"\n[ \t\v]*+((?:#|%:|export\b|import\b|module\b)[^\n]*)")
_LITERAL = re.compile(r"""["'](?:(?<=")(?:[^"\\\n]++|\\.)*+"?|(?<=\D')(?:[^'\\\n]++|\\.)*+'?)""", re.DOTALL)
_BROKEN_DIRECTIVE = re.compile(r"#(?:[^\n\\]++|\\ *\n?)*+")
_HEADER_NAME = re.compile(r"#[ \t]*include[ \t]*<[^>\n]*>")
_IWYU = re.compile(r"IWYU pragma:(.*)")
_SWITCHED_OFF = re.compile(r"/[/*][ \t]*#[ \t]*(?:define|undef)[ \t]+(\w+)")
_CODE_LINE = re.compile(r"\n[ \t\v]*+[^\s#]")
_PROBE = re.compile(
    r"""__has_include\w* \s*\(\s* ("[^"]+" | <[^>]+>)
      | \w \s*\(\s* ("[\w/.-]+\.h\w*" | <[\w/.-]+>) \s*\)    # a macro that wraps it, such as HAS_HEADER(<span>)
    """,
    re.VERBOSE,
)
_FILE_COMMAND = re.compile(r"[@\\]file\b(?:[ \t]+(?![@\\])\S+)?")
_COMMENT_MARKS = re.compile(r"\A/\*[*!]*|\*+/\Z|^[ \t]*(?://[/!]*|\*+(?!/))", re.MULTILINE)
_BRIEF = re.compile(r"[@\\](?:brief|short)\b\s*(.*?)(?=\n\s*(?:\n|[@\\](?![abcep] |ref )\w)|\Z)", re.DOTALL)
_FIRST_PARAGRAPH = re.compile(r"\s*+(?![@\\])(.*?)(?=\n\s*(?:\n|[@\\](?![abcep] |ref )\w)|\Z)", re.DOTALL)


class Region(NamedTuple):
    """The lines from one #if, #else or #endif up to the next, and how many of them hold code."""

    start: int
    code_lines: int
    is_conditional: bool


class Scan(NamedTuple):
    """`lines` has every directive, and `directives` the includes among them, with their conditions."""

    lines: list[Line]
    directives: Directives
    length: int
    brief: str | None
    regions: list[Region]

    @property
    def renumbers_lines(self) -> bool:
        """Whether a #line makes the compiler's line numbers differ from the file's."""
        return any(line.keyword in ("line", "") for line in self.lines)


def source_text(data: bytes) -> str:
    text = decode(data)
    if "\0" in text[:_SNIFFED]:
        raise Unreadable("it is a binary file, or UTF-16 without a byte order mark")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\v", " ").replace("\f", " ")


def scan(text: str) -> Scan:
    bare = _TOKEN.sub(_without_comment, "\n" + _SPLICED.sub(_joined, text))
    placed = list(_directive_lines(bare))
    lines = [line for _, line in placed]
    _check_nesting(lines)
    directives = read_directives(lines, late_guards=True)
    directives.includes.extend(_probes(lines, directives))
    has_open_last_line = bool(text) and not text.endswith("\n")
    length = text.count("\n") + has_open_last_line
    return Scan(lines, directives, length, _brief(text), _regions(bare, placed, directives))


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
    """`placed` has each directive with its offset in the `bare` text."""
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
    """A header that is only asked about bears on the code too."""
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
    """Without comments, and with a 0 for each literal. Lines are not spliced, so that each name keeps its line."""
    bare = _TOKEN.sub(_without_comment, text)
    # A comment within a directive continues it.
    bare = _BROKEN_DIRECTIVE.sub(lambda line: line[0].replace(_SOFT_BREAK, "\\\n"), bare)
    bare = bare.replace(_SOFT_BREAK, "\n")
    bare = _HEADER_NAME.sub("#include", bare)
    bare = _LITERAL.sub(lambda literal: "0" + "\n" * literal[0].count("\n"), bare)
    return bare.replace("\t", " ").encode()


def scan_code(text: str) -> Code:
    code = bare_code(text)
    count = code.count(b"\n") + 1
    pragmas = [(text.count("\n", 0, found.start()) + 1, found[1]) for found in _IWYU.finditer(text)]
    switched_off = [name.encode() for name in _SWITCHED_OFF.findall(text)]
    return code_of(count, range(1, count + 1), code, pragmas, switched_off)


def _joined(spliced: re.Match[str]) -> str:
    """The line ends move to the end, so that later lines keep their numbers."""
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


def _directive_lines(text: str) -> Iterator[tuple[int, Line]]:
    number = done = 0
    for found in _DIRECTIVE.finditer(text):
        start = found.start(1)
        number += text.count("\n", done, start) + text.count(_SOFT_BREAK, done, start)
        done = start
        if line := parse_line(number, found[1].replace(_SOFT_BREAK, " ").rstrip()):
            yield start, line


def _brief(text: str) -> str | None:
    """What follows @brief in the comment with @file, or else that comment's first paragraph."""
    if "@file" not in text and "\\file" not in text:
        return None
    for token in _TOKEN.finditer(text):
        if token[0][0] == "/" and _FILE_COMMAND.search(token[0]):
            comment = _COMMENT_MARKS.sub("", token[0])
            found = _BRIEF.search(comment) or _FIRST_PARAGRAPH.match(_FILE_COMMAND.split(comment, 1)[-1])
            words = found[1].split() if found else []
            return printable(" ".join(words))[:_LONGEST_BRIEF] or None
    return None


def declared_names(text: str) -> bytes:
    """The file's types, macros, functions and variables, with spaces between them."""
    names = scan_code(text).names
    return names.types + b" " + names.values
