"""Finds a file's directives, its brief and its code, as the first phases of translation define them."""

import re
from collections.abc import Iterator
from itertools import accumulate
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
_CODE_LINE = re.compile(r"\n[ \t\v]*+[^\s#]")
_PROBE = re.compile(r"""__has_include\w*\s*\(\s*("[^"]+"|<[^>]+>)""")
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


def source_text(data: bytes) -> str:
    text = decode(data)
    if "\0" in text[:_SNIFFED]:
        raise Unreadable("it is a binary file, or UTF-16 without a byte order mark")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\v", " ").replace("\f", " ")


def scan(text: str) -> Scan:
    bare = _TOKEN.sub(_without_comment, "\n" + _SPLICED.sub(_joined, text))
    placed = list(_directive_lines(bare))
    lines = [line for _, line in placed]
    depths = accumulate(line.keyword.startswith("if") - (line.keyword == "endif") for line in lines)
    if too_deep := next((line for line, depth in zip(lines, depths, strict=True) if depth > DEEPEST_NESTING), None):
        raise Unreadable(f"its #if lines are nested more than {DEEPEST_NESTING} deep, at line {too_deep.number}")
    directives = read_directives(lines)
    regions, depth, start, done = [], 0, 1, 0
    guards = int(bool(directives.guard and directives.guard.is_plain))
    for offset, line in placed:
        if line.keyword.startswith(("if", "el", "endif")):
            regions.append(Region(start, len(_CODE_LINE.findall(bare, done, offset)), depth > guards))
            start, done = line.number, offset
            depth += line.keyword.startswith("if") - (line.keyword == "endif" and depth > 0)
    regions.append(Region(start, len(_CODE_LINE.findall(bare, done)), depth > guards))
    # A header that is only asked about bears on the code too.
    named = {include.spelling for include in directives.includes}
    tests = (line for line in lines if line.keyword in ("if", "elif") and "__has_include" in line.rest)
    probes = {name: line.number for line in tests for name in _PROBE.findall(line.rest) if name not in named}
    directives.includes.extend(
        Directive(name, at, f"__has_include({name})", "", "probe") for name, at in probes.items()
    )
    return Scan(lines, directives, text.count("\n") + (text[-1:] not in ("", "\n")), _brief(text), regions)


def scan_code(text: str) -> Code:
    """Lines are not spliced here, so that each name keeps the line on which it is written."""
    # A comment within a directive continues it.
    bare = _BROKEN_DIRECTIVE.sub(lambda line: line[0].replace(_SOFT_BREAK, "\\\n"), _TOKEN.sub(_without_comment, text))
    bare = bare.replace(_SOFT_BREAK, "\n")
    code = (
        _LITERAL.sub(lambda literal: "0" + "\n" * literal[0].count("\n"), _HEADER_NAME.sub("#include", bare))
        .replace("\t", " ")
        .encode()
    )
    count = code.count(b"\n") + 1
    pragmas = [(text.count("\n", 0, found.start()) + 1, found[1]) for found in _IWYU.finditer(text)]
    return code_of(count, range(1, count + 1), code, pragmas)


def _joined(spliced: re.Match[str]) -> str:
    """The line ends move to the end, so that later lines keep their numbers."""
    return _SPLICE.sub("", spliced[0]) + "\n" * spliced[0].count("\n")


def _without_comment(match: re.Match[str]) -> str:
    token = match[0]
    if token[0] == "/":
        return " " + ("\n" if token[1] == "/" else _SOFT_BREAK) * token.count("\n")
    return token if match[1] is None else '""' + _SOFT_BREAK * token.count("\n")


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
            return printable(" ".join(found[1].split()))[:_LONGEST_BRIEF] or None if found else None
    return None
