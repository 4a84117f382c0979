"""Reads the #include lines of a source listing, with their line numbers."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum

from generator.read.facts import Directive
from generator.text import decode, plain

_PREPROCESSOR_SPAN = re.compile(rb'<span class="preprocessor">[ \t]*#[ \t]*(?:include|import|if|el|endif|define)')
_LINE_ANCHOR = re.compile(rb'name="l(\d{1,9})"')
_DIRECTIVE = re.compile(r"\s*#\s*([a-z_]+)\s*(.*)")
_HEADER_NAME = re.compile(r'"[^"]+"|<[^>]+>|\w+')
_GUARD = re.compile(r"ifndef (\w+)|if !\s*defined\W*(\w+)\W*")
_COMMENT = re.compile(r"/[/*].*")
_INCLUDING = ("include", "import")


def read_listing(data: bytes) -> list[Directive]:
    return include_directives(_preprocessor_lines(data))


def _preprocessor_lines(data: bytes) -> Iterator[tuple[int, str]]:
    end = 0
    while span := _PREPROCESSOR_SPAN.search(data, end):
        anchor = _LINE_ANCHOR.match(data, max(data.rfind(b'name="l', end, span.start()), 0))
        newline = data.find(b"\n", span.end(), span.end() + 4096)
        end = newline if newline >= 0 else span.end() + 4096
        if anchor:
            yield int(anchor[1]), plain(decode(data[span.start() : end]))


class _Branch(Enum):
    TAKEN = "the include guard, or the #else of an #if 0"
    DEAD = "#if 0"
    UNKNOWN = "any other"


def include_directives(lines: Iterable[tuple[int, str]]) -> list[Directive]:
    """A directive is conditional if it stands in an #if that only the preprocessor could decide."""
    directives: list[Directive] = []
    branches: list[_Branch] = []
    guard, at_top = None, True
    for number, text in lines:
        if not (match := _DIRECTIVE.match(text)):
            continue
        keyword, rest = match[1], _COMMENT.sub("", match[2]).strip()
        if keyword == "define" and guard and rest.split() in ([guard], [guard, "1"]):
            branches[-1] = _Branch.TAKEN
        guard = None
        if keyword.startswith("if"):
            branches.append(_Branch.DEAD if (keyword, rest) == ("if", "0") else _Branch.UNKNOWN)
            if at_top and (tested := _GUARD.fullmatch(f"{keyword} {rest}")):
                guard = tested[1] or tested[2]
        elif keyword.startswith("el") and branches:
            branches[-1] = _Branch.TAKEN if (keyword, branches[-1]) == ("else", _Branch.DEAD) else _Branch.UNKNOWN
        elif keyword == "endif" and branches:
            branches.pop()
        elif keyword in _INCLUDING and _Branch.DEAD not in branches and (name := _HEADER_NAME.match(match[2])):
            directives.append(Directive(name[0], number, _Branch.UNKNOWN in branches))
        at_top = at_top and not (branches or directives)
    return directives
