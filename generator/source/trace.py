"""Reads from the output of `-E -dI -v` which includes a compiler took, and how many lines each file gave."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import msgspec

from generator.source.database import SearchPath

_NAME = rb'"([^"\\\n]*+(?:\\.[^"\\\n]*+)*+)"'
_EVENT = re.compile(
    rb"""\n\#(?:
        \ (\d+)\ %b\ ([12]) [\ 34]*\r?(?=\n)                          # a file is entered or left: # 1 "a.h" 1 3
      | (include_next|include|import)\ ("[^"\n]*"|<[^>\n]*>) (.*)     # what -dI repeats: #include <a.h>
    )"""
    % _NAME,
    re.VERBOSE,
)
# One that only says where we are. Most lines of the output are these, so they stay in the text between events.
_MARKER = re.compile(rb"\n# (\d+) %b[ 34]*\r?(?![^\n])" % _NAME)
# Clang leaves out the second heading if no folder follows it.
_SEARCH_LIST = re.compile(r'"\.\.\." search starts here:\n((?: .*\n)*+)(?:#include <.*\n)?((?: .*\n)*+)End of search')
_ENTERS, _LEAVES = b"1", b"2"
_FRAMEWORKS = " (framework directory)"


class Reported(msgspec.Struct, frozen=True, gc=False):
    """An include that ran. `entered` is None if a guard kept its file from being read again.

    A forced include has no line. Unless it `is_sure`, it may be a line of a raw string.
    """

    includer: bytes
    line: int | None
    spelling: bytes
    is_next: bool
    is_sure: bool
    entered: bytes | None


# Some text of a file, with the number of the line that follows its first line end.
Piece = tuple[int, bytes]


class Trace(NamedTuple):
    """What the preprocessor did for one command.

    Files go by their names in the output, and the source by an empty one. `lines` counts what was `printed`.
    """

    includes: list[Reported]
    lines: dict[bytes, int]
    printed: dict[bytes, list[Piece]]


@dataclass(slots=True)
class _OpenFile:
    """A file that the preprocessor is in. #line may change the name that it goes by."""

    name: bytes
    goes_by: bytes
    line: int = 1


def read_trace(output: bytes) -> Trace:
    reader = _TraceReader()
    for number, name, flag, keyword, spelling, remark, text in _events(output):
        if keyword:
            reader.include(keyword, spelling, remark)
        elif flag:
            reader.marker(flag, name, int(number))
        reader.text(text)
    return reader.trace


class _TraceReader:
    """Follows the preprocessor into and out of each file."""

    def __init__(self) -> None:
        self.trace = Trace(includes=[], lines={b"": 0}, printed=defaultdict(list))
        self._stack = [_OpenFile(b"", b"")]
        # Whether the last thing read was an include, whose file may be entered next.
        self._is_pending = False

    def include(self, keyword: bytes, spelling: bytes, remark: bytes) -> None:
        top = self._stack[-1]
        self._is_pending = not _is_preamble(top.goes_by)
        if self._is_pending:
            is_next, is_sure = keyword == b"include_next", b"-dI" in remark
            self.trace.includes.append(Reported(top.name, top.line, spelling, is_next, is_sure, entered=None))
        top.line += 1

    def marker(self, flag: bytes, name: bytes, line: int) -> None:
        """A raw string may hold what looks like a marker, so a file is entered and left only where that fits."""
        stack = self._stack
        if flag == _ENTERS and (self._is_pending or _is_preamble(stack[-1].goes_by) or _is_preamble(name)):
            self._enter(name, line)
        elif flag == _LEAVES and len(stack) > 1 and _returns_to(stack[-2], name, line):
            stack.pop()
            stack[-1].goes_by, stack[-1].line = name, line
            self._is_pending = False
        else:
            stack[-1].line += 1

    def _enter(self, name: bytes, line: int) -> None:
        includes = self.trace.includes
        is_file = not _is_preamble(name)
        if self._is_pending:
            includes[-1] = msgspec.structs.replace(includes[-1], is_sure=True, entered=name)
        elif is_file:  # a forced header
            includes.append(Reported(b"", None, b'""', is_next=False, is_sure=True, entered=name))
        entered = _OpenFile(name if is_file else b"", name, line)
        self._stack.append(entered)
        self.trace.lines.setdefault(entered.name, 0)
        self._is_pending = False

    def text(self, text: bytes) -> None:
        top = self._stack[-1]
        # A source's own text comes only once, so it is not worth keeping.
        summary = _summary_of_header(text) if top.name else _summary(text)
        if summary.code_lines:
            self.trace.lines[top.name] += summary.code_lines
            self.trace.printed[top.name].append((top.line, summary.text))
            self._is_pending = False
        if summary.goes_by is None:
            top.line += summary.line
        else:
            top.goes_by, top.line = summary.goes_by, summary.line


def _is_preamble(name: bytes) -> bool:
    """Before the source come <built-in> and <command-line>, from which the forced headers are entered."""
    return name.startswith(b"<")


def _returns_to(includer: _OpenFile, name: bytes, line: int) -> bool:
    """Whether a marker leads back into the includer.

    Clang calls a file by the latest path that led to it, which may not be the one by which it was entered.
    """
    if name == includer.goes_by:
        return True
    return line == includer.line or os.path.basename(name) == os.path.basename(includer.goes_by)


def _events(output: bytes) -> Iterator[tuple[bytes, ...]]:
    """The groups of each `_EVENT`, and the text up to the next. The first has only text."""
    parts = iter([b""] * _EVENT.groups + _EVENT.split(b"\n" + output))
    return zip(*[parts] * (_EVENT.groups + 1), strict=True)


class _Summary(NamedTuple):
    """What the text between two events amounts to. `line` is where it ends if a marker says what it `goes_by`, else its
    length.
    """

    text: bytes
    code_lines: int
    goes_by: bytes | None
    line: int


def _summary(text: bytes) -> _Summary:
    code_lines = len(text.translate(None, b" \t\r").split()) - text.count(b"\n# ")
    last = text.rfind(b"\n# ")
    if last >= 0 and (marker := _MARKER.match(text, last)):
        return _Summary(text, code_lines, marker[2], int(marker[1]) + text.count(b"\n", marker.end()))
    return _Summary(text, code_lines, None, text.count(b"\n"))


# Most headers print the same for every command.
_summary_of_header = lru_cache(maxsize=16_384)(_summary)


def printed_lines(piece: Piece) -> Iterator[int]:
    """The numbers of the lines that gave code."""
    number, text = piece
    for line in text.split(b"\n")[1:]:
        if marker := _MARKER.match(b"\n" + line):
            number = int(marker[1])
            continue
        if line.strip():
            yield number
        number += 1


def path_of(name: bytes) -> str:
    """The path for a name in the output, which has C's escapes."""
    return os.fsdecode(name.decode("unicode_escape", "replace").encode("latin-1", "replace"))


def search_path(said: str) -> SearchPath | None:
    """What -v lists. None if the program is neither GCC nor Clang, or stopped before it got so far."""
    found = _SEARCH_LIST.search(said)
    return _search_path(found[1], found[2]) if found else None


@lru_cache(maxsize=256)
def _search_path(for_quoted: str, for_any: str) -> SearchPath:
    folders = [line[1:] for line in for_any.splitlines()]
    return SearchPath(
        quoted=tuple(line[1:] for line in for_quoted.splitlines()),
        angled=tuple(folder for folder in folders if not folder.endswith(_FRAMEWORKS)),
        frameworks=tuple(folder.removesuffix(_FRAMEWORKS) for folder in folders if folder.endswith(_FRAMEWORKS)),
    )
