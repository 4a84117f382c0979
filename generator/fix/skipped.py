"""The names in code that no command compiles. An edit must not take away what declares one of them."""

import re
from collections.abc import Container, Iterable, Iterator, Set
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from generator.files import read_bytes
from generator.language.identifiers import KEYWORDS
from generator.problems import Unreadable
from generator.source.reader import Checkout
from generator.source.scan import bare_code, scan_code, source_text

# A member's name says nothing of where it is declared.
_NAME = re.compile(rb"(?<![\w.])(?<!->)[A-Za-z_]\w*")
_NAMES_NOTHING = re.compile(rb" *# *(include|import|pragma|error|warning|line|endif|else)")
# Nothing declares the name of an attribute.
_ATTRIBUTE = re.compile(rb"(__declspec *\(|__attribute__ *\( *\(|\[\[) *\w+")
_DEFINED = re.compile(rb"^[ \t]*#[ \t]*define[ \t]+(\w+)", re.MULTILINE)
_MACRO_HEAD = re.compile(r"\w+(?:\((?P<parameters>[^)]*)\))?")


class Mention(NamedTuple):
    """A name at a line of the file with this real path."""

    name: bytes
    path: str
    line: int


def definition_key(text: str | bytes) -> bytes:
    """A key that is equal for what follows a #define in a file, and in the compiler's output."""
    return b"".join((text.encode() if isinstance(text, str) else text).split())


def _names_in(code: bytes) -> list[bytes]:
    return _NAME.findall(_ATTRIBUTE.sub(b" ", code))


def _macros_defined_in(path: str) -> frozenset[bytes]:
    with suppress(Unreadable):
        return frozenset(_DEFINED.findall(read_bytes(path)))
    return frozenset()


class SkippedCode:
    def __init__(self, checkout: Checkout) -> None:
        self._files, self._inactive = checkout.files, checkout.inactive
        self._lines = cache(lambda path: bare_code(self._text(path)).split(b"\n"))
        self.declared_in = cache(self._declared_in)
        self.in_skipped_branches = cache(self._in_skipped_branches)
        self.in_tests = cache(self._in_tests)
        self._macros_of = cache(_macros_defined_in)

    def lost_macros(self, before: Set[str], after: Set[str]) -> set[bytes]:
        """The macros that only the libraries' files which are no longer opened define, in any branch."""
        lost = set().union(*map(self._macros_of, before - after))
        return lost.difference(*map(self._macros_of, after))

    def _text(self, path: str) -> str:
        return "" if path in self._files.unreadable else source_text(self._files.data(path))

    def _declared_in(self, path: str) -> set[bytes]:
        """The file's own variables, parameters, functions and types."""
        names = scan_code(self._text(path)).names
        return {*names.inner.split(), *names.values.split(), *names.types.split()}

    def _mentions(self, path: str, numbers: Iterable[int]) -> list[Mention]:
        lines = self._lines(path)
        first: dict[bytes, Mention] = {}
        for number in numbers:
            if number <= len(lines) and not _NAMES_NOTHING.match(lines[number - 1]):
                for name in _names_in(lines[number - 1]):
                    first.setdefault(name, Mention(name, path, number))
        return [mention for name, mention in first.items() if name not in KEYWORDS]

    def in_whole_file(self, path: str) -> list[Mention]:
        return self._mentions(path, range(1, self._files.outline(path).length + 1))

    def _in_skipped_branches(self, path: str) -> list[Mention]:
        """The names in the inactive branches that hold code."""
        scan = self._files.scan(path)
        starts = [*(region.start for region in scan.regions), scan.length + 1]
        regions = sorted(self._inactive.get(path, ()))
        return self._mentions(path, (line for at in regions for line in range(starts[at] + 1, starts[at + 1])))

    def _in_tests(self, path: str) -> list[Mention]:
        """The names that an #if tests.

        Whichever branch is taken, another build may take the other once the macro is gone.
        """
        scan = self._files.scan(path)
        guard = scan.directives.guard
        tests = (line for line in scan.lines if line.keyword.startswith(("if", "elif")))
        return [
            Mention(name, path, line.number)
            for line in tests
            if not guard or guard.line != line.number
            for name in _NAME.findall(line.rest.encode())
            if name not in KEYWORDS
        ]

    def in_skipped_macros(self, path: str, taken: Container[bytes]) -> Iterator[Mention]:
        """The names in the #define lines that the compiler did not run.

        `taken` has the `definition_key` of each #define that the compiler ran.
        """
        for line in self._files.scan(path).lines:
            if line.keyword != "define" or definition_key(line.rest) in taken:
                continue
            if head := _MACRO_HEAD.match(line.rest):
                parameters = _NAME.findall((head["parameters"] or "").encode())
                names = _names_in(bare_code(line.rest[head.end() :]))
                yield from (Mention(name, path, line.number) for name in names if name not in (*parameters, *KEYWORDS))
