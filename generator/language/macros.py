"""Which macros a file defines and tests, in every branch. No compiler tells this of the branches that it skips."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from generator.model.digraph import reachable_from
from generator.model.graph import File, MacroTest

DIRECTIVE = re.compile(rb"^ *+# *+(\w++) *+((?:[^\n\\]++|\\ *+\n|\\)*+)", re.MULTILINE)
_NAME = re.compile(rb"\b[A-Za-z_]\w*")
_ASSERTION = re.compile(rb"static_?assert|compile_?(time_?)?assert", re.IGNORECASE)


class Macros(NamedTuple):
    """The macros that one file defines and tests.

    `tested` has the lines that test each macro, and `bodies` the names that each expands to.

    `has_error` if the file has an #error.
    """

    defined: list[bytes]
    tested: dict[bytes, list[int]]
    bodies: dict[bytes, bytes]
    has_error: bool


def macros_in(text: bytes, numbers: Sequence[int], switched_off: Iterable[bytes]) -> Macros:
    """Finds a file's macros.

    `text` has no comments, and a line for each of `numbers`. `switched_off` are the macros defined in comments.
    """
    defined = dict.fromkeys(switched_off)
    tested: dict[bytes, list[int]] = {}
    bodies: dict[bytes, set[bytes]] = defaultdict(set)
    directives = list(_directives(text, numbers))
    guard = _guard(directives)
    for keyword, names, line in directives:
        if keyword in (b"define", b"undef") and names:
            defined[names[0]] = None
            bodies[names[0]].update(names[1:])
        elif keyword.startswith((b"if", b"elif")):
            for name in names:
                if name not in (b"defined", guard):
                    tested.setdefault(name, []).append(line)
    return Macros(
        defined=list(defined),
        tested=tested,
        bodies={name: b" ".join(sorted(words)) for name, words in bodies.items() if words},
        has_error=any(keyword == b"error" for keyword, _, _ in directives),
    )


class _Directive(NamedTuple):
    keyword: bytes
    names: list[bytes]
    line: int


def _directives(text: bytes, numbers: Sequence[int]) -> Iterator[_Directive]:
    place = offset = 0
    for found in DIRECTIVE.finditer(text):
        place += text.count(b"\n", offset, found.start())
        offset = found.start()
        yield _Directive(found[1], _NAME.findall(found[2]), numbers[place])


def _guard(directives: Sequence[_Directive]) -> bytes | None:
    """The macro of an include guard: `#ifndef A`, `#define A`, and then more than an `#endif`."""
    first = [directive for directive in directives[:4] if directive.keyword != b"pragma"]
    if len(first) < 3:
        return None
    test, definition, following = first[:3]
    if not test.keyword.startswith(b"if") or definition.keyword != b"define":
        return None
    defines_what_it_tests = definition.names and test.names[-1:] == definition.names
    is_a_default = following.keyword == b"endif" and following.line == definition.line + 1
    return definition.names[0] if defines_what_it_tests and not is_a_default else None


class ProjectMacros:
    """The macros of a whole project, by file id."""

    def __init__(self, macros: Mapping[str, Macros]) -> None:
        self._macros = macros
        self._definers: dict[bytes, list[str]] = defaultdict(list)
        self._expands_to: dict[bytes, list[bytes]] = defaultdict(list)
        expanded_by: dict[bytes, list[bytes]] = defaultdict(list)
        for file_id, own in macros.items():
            for name in own.defined:
                self._definers[name].append(file_id)
            for name, body in own.bodies.items():
                self._expands_to[name] += body.split()
                for word in body.split():
                    expanded_by[word].append(name)
        # Not `cache`: around a method it makes a reference cycle, which would keep these large tables in memory.
        self._definers_behind: dict[bytes, set[str]] = {}
        self._shared_test = cache(MacroTest)  # the same test recurs in many files, so each is made once
        self._asserting = reachable_from(expanded_by, [word for word in expanded_by if _ASSERTION.search(word)])

    def _find_definers_behind(self, name: bytes) -> set[str]:
        """The files that define this macro, or one that it expands to."""
        if name not in self._definers_behind:
            expansion = reachable_from(self._expands_to, [name])
            self._definers_behind[name] = {definer for word in expansion for definer in self._definers.get(word, ())}
        return self._definers_behind[name]

    def noted(self, file: File, words: bytes) -> File:
        """The file with its tests of macros, and whether it has a static_assert or an #error.

        `words` are those of the file's code.
        """
        own = self._macros[file.id]
        tests: set[MacroTest] = set()
        every_line: set[int] = set()
        open_lines: set[int] = set()
        for name, lines in own.tested.items():
            definers = self._find_definers_behind(name) - {file.id}
            tests.update(self._shared_test(definer, line) for definer in definers for line in lines)
            if not name.startswith(b"__"):  # those are the compiler's own, and no generated header sets them
                every_line.update(lines)
                if name not in self._definers and not name.startswith((b"_", b"NDEBUG")):
                    open_lines.update(lines)
        asserts = bool(_ASSERTION.search(words)) or not self._asserting.isdisjoint(words.split())
        return file._replace(
            test_lines=tuple(sorted(every_line)),
            open_test_lines=tuple(sorted(open_lines)),
            tests_macros_of=tuple(sorted(tests)),
            has_check=own.has_error or asserts,
        )
