"""Preprocessor directives: under which condition each include stands, and what a condition demands."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from generator.model.graph import printable

_NAMING_A_FILE = ("include", "include_next", "import", "embed")
# `module` stands for the import of a named module, and `header unit` for that of a header.
INCLUDING = (*_NAMING_A_FILE, "module", "header unit")

_DIRECTIVE = re.compile(r"(?:#|%:)\s*([a-z_]+|(?=\d))\s*(.*)")
_MODULE = re.compile(r"""(export\s+)?(import|module)\b\s*+(?:("[^"]+"|<[^>]+>)|([\w.:\s]*+))\s*+(?:\[\[.*)?;""")
_MACRO_NAME = re.compile(r"[\w$]+")
_TWO_WORDS = re.compile(r"\w\s+\w")
_HEADER_NAME = re.compile(r'"[^"]+"|<[^>]+>')
_UNDEFINED = re.compile(r"! ?defined\W*(\w+)\W*")
_SIMPLE = re.compile(r"!?(?:\w+|defined ?\( ?\w+ ?\)|defined \w+)")
_SWITCHED_OFF = re.compile("0 ?&&")
_CONSTANTS = {"0": False, "false": False, "1": True, "true": True}
_TESTS = {"def": "defined({})", "ndef": "!defined({})", "": "{}"}
_CONDITIONAL = ("if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif")
_OTHERS = ("define", "undef", "pragma", "error", "line", "")
_LONGEST = 300
_NESTING = {"(": 1, ")": -1}

_DEFINED = re.compile(r"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_OPERATOR_OR_BRACKET = re.compile(r"[()?]|&&|\|\|")
_OPERAND = re.compile(r"!*(?:\w+|\(.*\))")


class Directive(NamedTuple):
    """An include line of a source listing. `condition` is empty outside every #if but the include guard."""

    spelling: str
    line: int
    condition: str
    text: str
    keyword: str

    @property
    def name(self) -> str | None:
        """The header that is named, without quotes. None where a macro stands in place of a name."""
        return self.spelling[1:-1] if self.spelling[0] + self.spelling[-1] in ('""', "<>") else None


class Guard(NamedTuple):
    """An include guard. It `is_plain` if it spans the file, and defines its macro first."""

    macro: str
    line: int
    is_plain: bool


class Directives(NamedTuple):
    """What a file's directives say.

    `header_macros` holds each spelling that a #define gives to a macro. The file declares `module`.
    """

    includes: list[Directive]
    header_macros: dict[str, list[str]]
    guard: Guard | None
    once: bool
    module: str | None


class Line(NamedTuple):
    """A directive. The keyword `unit` stands for a module's declaration."""

    number: int
    keyword: str
    rest: str
    text: str


def parse_line(number: int, text: str) -> Line | None:
    parts = _keyword_and_rest(text)
    return Line(number, *parts, text) if parts else None


@lru_cache(maxsize=20_000)  # most directives are written the same in many files
def _keyword_and_rest(text: str) -> tuple[str, str] | None:
    found = _DIRECTIVE.match(text)
    if not found:
        return _module_line(text)
    keyword, rest = found.groups()
    if keyword in _NAMING_A_FILE and rest:
        header = _HEADER_NAME.match(rest)
        return keyword, header[0] if header else rest
    if keyword in _CONDITIONAL or keyword in _OTHERS:
        return keyword, " ".join(rest.split())
    return None


def _module_line(text: str) -> tuple[str, str] | None:
    """The keyword and the rest of C++20's `import name;` or `export module name;`."""
    found = _MODULE.match(text)
    if not found:
        return None
    exported, keyword, spelling, name = found.groups()
    if spelling:
        return "header unit", spelling
    if _TWO_WORDS.search(name):  # C's `module EXPORTED name;` declares a variable
        return None
    name = "".join(name.split())
    if keyword == "module" and (exported or ":" in name):
        return None if name.startswith(":") else ("unit", name)
    # `module name;` imports that module's interface.
    return ("module", f"<{name}>") if name else None


def defined_name(line: Line) -> str | None:
    """The macro that a directive changes."""
    if line.keyword in ("define", "undef") and (found := _MACRO_NAME.match(line.rest)):
        return found[0]
    if line.keyword == "pragma" and line.rest.startswith("pop_macro"):
        found = _MACRO_NAME.search(line.rest, len("pop_macro"))
        return found[0] if found else None
    return None


def condition_of(line: Line) -> str:
    """The expression that an #if, #elif or #else tests: `#ifndef A` gives `!defined(A)`."""
    if line.keyword == "else":
        return "1"
    ending = line.keyword.removeprefix("el").removeprefix("if")
    return _TESTS[ending].format(line.rest)


@dataclass
class _Group:
    """An #if with its #elif and #else. A condition is "" if it always holds, and None if it never does."""

    branch: str | None
    otherwise: str | None

    def enter(self, test: str) -> None:
        """Goes on to the branch with this test."""
        known = _CONSTANTS.get(test.strip("() "))
        if _SWITCHED_OFF.match(test) and not _has_open_choice(test):
            known = False
        if known is None:
            self.branch = both(self.otherwise, test)
            self.otherwise = both(self.otherwise, _negated(test))
        elif known:
            self.branch = both(self.otherwise, "")
            self.otherwise = None
        else:
            self.branch = None
            self.otherwise = both(self.otherwise, "")


def read_directives(given: Iterable[Line], *, late_guards: bool = False) -> Directives:
    """Finds a file's includes, each with its condition, and its include guard.

    `late_guards` follow an include, which may define their macro. They are for a caller that can rule that out.
    """
    lines = list(given)
    guard, groups = _guard(lines, may_be_late=late_guards), [_Group("", None)]
    includes: list[Directive] = []
    header_macros: dict[str, list[str]] = {}
    declared = next((line.rest for line in lines if line.keyword == "unit"), None)
    own_module = declared or next((line.rest[1:-1] for line in lines if line.text.startswith("module ")), "")
    for line in with_their_conditionals(lines, _may_name_a_header):
        number, keyword, rest, text = line
        if keyword == "define":
            name, _, value = rest.partition(" ")
            if _HEADER_NAME.fullmatch(value) and groups[-1].branch is not None:
                header_macros.setdefault(name, []).append(value)
        elif keyword.startswith("if"):
            groups.append(_Group(None, groups[-1].branch))
            groups[-1].enter(condition_of(line))
            if guard and guard.line == number:
                groups[-1].branch = ""
        elif keyword.startswith("el") and len(groups) > 1:
            groups[-1].enter(condition_of(line))
        elif keyword == "endif" and len(groups) > 1:
            groups.pop()
        elif keyword in INCLUDING and (condition := groups[-1].branch) is not None:
            if keyword == "module" and rest.startswith("<:"):
                rest = f"<{own_module.partition(':')[0]}{rest[1:]}"
            includes.append(Directive(rest, number, printable(condition), _clipped(text), keyword))
    has_plain_guard = bool(guard and guard.is_plain)
    once = has_plain_guard or any(line.rest == "once" and line.keyword == "pragma" for line in lines)
    return Directives(includes, header_macros, guard, once, declared)


def with_their_conditionals(lines: Iterable[Line], matters: Callable[[Line], bool]) -> list[Line]:
    """The lines that matter, with the #if, #else and #endif of each group that holds one."""
    kept: list[Line] = []
    open_groups: list[int] = []  # where each starts in `kept`
    last_that_matters = -1
    for line in lines:
        if line.keyword.startswith("if"):
            open_groups.append(len(kept))
            kept.append(line)
        elif line.keyword.startswith("el") and open_groups:
            kept.append(line)
        elif line.keyword == "endif" and open_groups:
            kept.append(line)
            start = open_groups.pop()
            if last_that_matters < start:
                del kept[start:]
        elif matters(line):
            last_that_matters = len(kept)
            kept.append(line)
    return kept


def _may_name_a_header(line: Line) -> bool:
    return line.keyword in INCLUDING or (line.keyword == "define" and line.rest.endswith(('"', ">")))


def _guard(lines: Sequence[Line], *, may_be_late: bool) -> Guard | None:
    """The outermost #if that keeps a file from being read twice. Something may come before it, such as an include."""
    groups = _outermost_groups(lines)
    if not groups:
        return None
    first, last = groups[0], groups[-1]
    is_at_the_top = not any(line.keyword in INCLUDING for line in lines[: first.start])
    reaches_the_end = all(line.keyword == "pragma" for line in lines[last.stop :])
    if is_at_the_top and first == last and reaches_the_end:
        return _spanning_guard(lines[first])
    # A default such as `#ifndef _GNU_SOURCE` looks the same, so of two the longer is the guard.
    candidates = [lines[first]] if is_at_the_top else []
    if reaches_the_end and may_be_late:
        candidates.append(lines[last])
    guards = [group for group in candidates if _defines_at_once(group)]
    if not guards:
        return None
    longest = max(guards, key=lambda group: group[-1].number - group[0].number)
    return Guard(_tested_as_undefined(longest[0]), longest[0].number, is_plain=False)


def _outermost_groups(lines: Sequence[Line]) -> list[slice]:
    """The groups of lines that are inside no other, each from its #if to its #endif."""
    groups, depth, start = [], 0, 0
    for place, line in enumerate(lines):
        if line.keyword.startswith("if"):
            start = start if depth else place
            depth += 1
        elif line.keyword == "endif" and depth:
            depth -= 1
            if not depth:
                groups.append(slice(start, place + 1))
    return [*groups, slice(start, len(lines))] if depth else groups


def _spanning_guard(group: Sequence[Line]) -> Guard | None:
    """An #if around the whole file is a guard if it defines its own macro: at once or, with no #else, later."""
    macro = _tested_as_undefined(group[0])
    depth, defines_later, has_else = 0, False, False
    for line in group:
        if depth == 1:
            defines_later |= _defines_guard(line, macro)
            has_else |= line.keyword.startswith("el")
        if line.keyword.startswith("if"):
            depth += 1
        elif line.keyword == "endif":
            depth -= 1
    if _defines_at_once(group):
        return Guard(macro, group[0].number, is_plain=not has_else)
    return Guard(macro, group[0].number, is_plain=False) if defines_later and not has_else else None


def _tested_as_undefined(line: Line) -> str:
    tested = _UNDEFINED.fullmatch(condition_of(line))
    return tested[1] if tested else ""


def _defines_at_once(group: Sequence[Line]) -> bool:
    return len(group) > 1 and _defines_guard(group[1], _tested_as_undefined(group[0]))


def _defines_guard(line: Line, macro: str) -> bool:
    return bool(macro) and line.keyword == "define" and line.rest in (macro, f"{macro} 1", f"{macro} {macro}")


def _negated(test: str) -> str:
    if not _SIMPLE.fullmatch(test):
        return f"!({test})"
    return test[1:] if test.startswith("!") else f"!{test}"


def both(one: str | None, other: str) -> str | None:
    """The condition that two hold at once. An empty one always holds, and None never does."""
    if one is None:
        return None
    if not (one and other):
        return _clipped(one or other)
    return _clipped(" && ".join(f"({part})" if _has_open_choice(part) else part for part in (one, other)))


def _has_open_choice(test: str) -> bool:
    """Whether a || or ? stands outside all brackets."""
    return ("||" in test or "?" in test) and any(operator[0] != "&&" for operator in _outer_operators(test))


def _clipped(text: str) -> str:
    return printable(text if len(text) <= _LONGEST else text[:_LONGEST] + "…")


def demands(condition: str) -> dict[str, bool]:
    """The tests that must hold, or must fail: `defined(A) && !B` demands the first, and the opposite of `B`."""
    found = {}
    waiting = [(_DEFINED.sub(r"defined_\1\2", condition).replace(" ", ""), True)]
    while waiting:
        test, holds = waiting.pop()
        operators = _outer_operators(test)
        joints = {operator[0] for operator in operators}
        if joints == {"&&" if holds else "||"}:
            starts, ends = [0, *(one.end() for one in operators)], [*(one.start() for one in operators), len(test)]
            waiting += [(test[start:end], holds) for start, end in zip(starts, ends, strict=True)]
        elif not joints and test[:1] == "!" and _OPERAND.fullmatch(test) and _is_one_operand(test.lstrip("!")):
            waiting.append((test[1:], not holds))
        elif test[:1] == "(" and _is_one_operand(test):
            waiting.append((test[1:-1], holds))
        elif test and "…" not in test:  # two long tests may have been cut to the same text
            found[test] = holds
    return found


def _outer_operators(test: str) -> list[re.Match[str]]:
    found, depth = [], 0
    for sign in _OPERATOR_OR_BRACKET.finditer(test):
        depth += _NESTING.get(sign[0], 0)
        if not depth and sign[0] != ")":
            found.append(sign)
    return found


def _is_one_operand(test: str) -> bool:
    """Whether the test is a word, or has one pair of brackets around it all."""
    depth = 0
    for place, char in enumerate(test):
        depth += _NESTING.get(char, 0)
        if char == ")" and not depth:
            return place == len(test) - 1
    return "(" not in test
