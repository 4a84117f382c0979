"""Reads the #include lines of a source listing, with their line numbers."""

import re
from collections.abc import Iterable, Iterator

from generator.read.facts import Directive
from generator.read.text import decode, plain

_PREPROCESSOR_SPAN = re.compile(rb'<span class="preprocessor">[ \t]*#[ \t]*(?:include|import|if|el|endif|define)')
_LINE_ANCHOR = re.compile(rb'name="l(\d{1,9})"')
_DIRECTIVE = re.compile(r"\s*#\s*([a-z_]+)\s*(.*)")
_HEADER_NAME = re.compile(r'"[^"]+"|<[^>]+>|\w+')
_GUARD = re.compile(r"ifndef (\w+)|if !\s*defined\W*(\w+)\W*(?:/[/*].*)?$")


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


def include_directives(lines: Iterable[tuple[int, str]]) -> list[Directive]:
    """A directive is conditional if it stands in any #if other than the file's include guard."""
    directives = []
    open_branches: list[bool] = []
    guard, may_be_guard = None, True
    for number, text in lines:
        if not (match := _DIRECTIVE.match(text)):
            continue
        keyword, rest = match.groups()
        if keyword == "define" and guard and rest.split()[:1] == [guard]:
            open_branches[-1] = False
        guard = None
        if keyword.startswith("if"):
            open_branches.append(True)
            if may_be_guard and (tested := _GUARD.match(f"{keyword} {rest}")):
                guard = tested[1] or tested[2]
            may_be_guard = False
        elif keyword.startswith("el") and open_branches:
            open_branches[-1] = True
        elif keyword == "endif" and open_branches:
            open_branches.pop()
        elif keyword in ("include", "import") and (name := _HEADER_NAME.match(rest)):
            directives.append(Directive(name[0], number, any(open_branches)))
    return directives
