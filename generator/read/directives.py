"""Follows a file's #if lines, to tell under which condition each of its includes stands."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from generator.graph.model import printable
from generator.read.facts import Directive, Directives

_DIRECTIVE = re.compile(r"(?:#|%:) ?([a-z_]+) ?(.*)")
_IMPORT = re.compile(r'import ?(?:("[^"]+"|<[^>]+>)|([\w.:]+)) ?;')
_HEADER_NAME = re.compile(r'"[^"]+"|<[^>]+>')
_UNDEFINED = re.compile(r"! ?defined\W*(\w+)\W*")
_SIMPLE = re.compile(r"!?(?:\w+|defined ?\( ?\w+ ?\)|defined \w+)")
_SWITCHED_OFF = re.compile("0 ?&&")
_STRUCTURE = re.compile(r"[()|?]")
_CONSTANTS = {"0": False, "false": False, "1": True, "true": True}
_TESTS = {"def": "defined({})", "ndef": "!defined({})", "": "{}"}
_INCLUDING = ("include", "include_next", "import")
_LONGEST = 300


class Line(NamedTuple):
    number: int
    text: str


@dataclass
class _Group:
    """An #if with its #elif and #else. A condition is "" if it always holds, and None if it never does."""

    branch: str | None
    otherwise: str | None

    def enter(self, test: str) -> None:
        known = _CONSTANTS.get(test.strip("() "))
        if _SWITCHED_OFF.match(test) and not _has_open_choice(test):
            known = False
        self.branch = None if known is False else _both(self.otherwise, "" if known else test)
        self.otherwise = None if known else _both(self.otherwise, "" if known is False else _negated(test))


def read_directives(lines: Iterable[Line]) -> Directives:
    found = Directives([], {})
    groups = [_Group("", None)]
    guard, at_top = None, True
    for number, text in lines:
        keyword, rest = _split(text)
        if keyword == "define":
            name, _, value = rest.partition(" ")
            if name == guard and value in ("", "1", name):
                groups[-1].branch = ""
            if _HEADER_NAME.fullmatch(value) and groups[-1].branch is not None:
                found.header_macros.setdefault(name, []).append(value)
        guard = None
        if keyword in ("if", "ifdef", "ifndef"):
            test = _TESTS[keyword.removeprefix("if")].format(rest)
            groups.append(_Group(None, groups[-1].branch))
            groups[-1].enter(test)
            guard = tested[1] if at_top and (tested := _UNDEFINED.fullmatch(test)) else None
        elif keyword in ("elif", "elifdef", "elifndef", "else") and len(groups) > 1:
            groups[-1].enter("1" if keyword == "else" else _TESTS[keyword.removeprefix("elif")].format(rest))
        elif keyword == "endif" and len(groups) > 1:
            groups.pop()
        elif keyword in _INCLUDING and rest and (condition := groups[-1].branch) is not None:
            spelling = name_match[0] if (name_match := _HEADER_NAME.match(rest)) else rest
            found.includes.append(Directive(printable(spelling), number, printable(condition), _clipped(text)))
        at_top = at_top and len(groups) == 1 and not found.includes
    return found


def _split(text: str) -> tuple[str, str]:
    """Doxygen reports `import name;` as an include of <name>."""
    if imported := _IMPORT.match(text):
        return "import", imported[1] or f"<{imported[2]}>"
    return (match[1], match[2]) if (match := _DIRECTIVE.match(text)) else ("", "")


def _negated(test: str) -> str:
    if not _SIMPLE.fullmatch(test):
        return f"!({test})"
    return test[1:] if test.startswith("!") else f"!{test}"


def _both(one: str | None, other: str) -> str | None:
    if one is None:
        return None
    if not (one and other):
        return _clipped(one or other)
    return _clipped(" && ".join(f"({part})" if _has_open_choice(part) else part for part in (one, other)))


def _has_open_choice(test: str) -> bool:
    """Whether a || or ? stands outside all brackets."""
    depth = 0
    for char in _STRUCTURE.findall(test):
        depth += (char == "(") - (char == ")")
        if char in "|?" and not depth:
            return True
    return False


def _clipped(text: str) -> str:
    return printable(text if len(text) <= _LONGEST else text[:_LONGEST] + "…")
