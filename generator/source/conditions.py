"""Decides, without a compiler, which of a file's includes are certainly taken, whatever includes that file."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from generator.language.directives import INCLUDING, Line, condition_of
from generator.model.digraph import strongly_connected_components
from generator.model.paths import is_system_name
from generator.source.scan import Scan

_TOKEN = re.compile(r"""[\w$][\w$'.]*|'(?:\\.|[^'\\])*+'|"[^"]*+"|<<|>>|[<>=!]=|&&|\|\||\S""")
_NUMBER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|[1-9][0-9]{0,19}|(0[0-7]*))([uUlL]{0,3})")
_WORDS = {"and": "&&", "or": "||", "not": "!", "not_eq": "!=", "bitand": "&", "bitor": "|", "xor": "^", "compl": "~"}
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS, start=1) for sign in signs.split()}
_UNARY: dict[str, Callable[[int], int]] = {"!": operator.not_, "-": operator.neg, "+": operator.pos, "~": operator.inv}
_BINARY: dict[str, Callable[[int, int], int]] = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
}
_MOST_TOKENS = 5000
_LARGEST = 2**63

Number = int | None

_DEFINITION = re.compile(r"([\w$]+)(\()?\s*(.*)")
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
# Reserved names, those that compilers define all the same, and the families of the C and POSIX headers.
_NOT_THE_PROJECTS = re.compile(
    r"_[_A-Z].*|linux|unix|i386|sun|sparc|mips|vax|WIN(32|64|NT)|NULL|W?EOF|BUFSIZ|NAN|INFINITY|HUGE_VAL.?|"
    r"assert|errno|offsetof|bool|true|static_assert|align(as|of)|noreturn|thread_local|complex|std(in|out|err)|va_\w+|"
    r"E(?!NABLE|XPERIMENT|XTRA|XPORT|MBED)[A-Z2]{2,14}|SIG[A-Z12]{2,7}|(PRI|SCN)[a-zX]\w+|\w*ENDIAN|BYTE_ORDER|MAXPATHLEN|"
    r"[A-Z\d_]+_(MAX|MIN|BIT|WIDTH)|U?INT\w+_C|(FLT|L?DBL|FE|FP|LC|M|O|F|S|SA|SO|AF|PF|IP|IPV6|TCP|MSG|MAP|MADV|PROT|"
    r"SEEK|SOCK|SYS|CLOCK|RLIMIT|RTLD|PTHREAD|POSIX|ATOMIC|EXIT|TARGET_OS)_\w+"
)


class Macro(NamedTuple):
    """None stands for unknown. The body of a macro with parameters is never known."""

    defined: bool | None
    body: str | None = None


UNDEFINED, UNKNOWN = Macro(False), Macro(None)


class _BeyondUs(Exception):
    """The expression is faulty or huge, or its value depends on how the compiler's integers behave."""


def evaluate(expression: str, macro: Callable[[str], Macro]) -> bool | None:
    try:
        value = _Parser(expression, macro).whole()
    except (_BeyondUs, RecursionError):
        return None
    return None if value is None else bool(value)


class _Parser:
    def __init__(self, expression: str, macro: Callable[[str], Macro]) -> None:
        self._macro, self._budget, self._has_unsigned = macro, _MOST_TOKENS, False
        self._tokens: list[str | Number] = ["", *reversed(list(self._expanded(expression, ())))]

    def whole(self) -> Number:
        value = self._conditional()
        self._expect("")
        return value

    def _expanded(self, text: str, inside: tuple[str, ...]) -> Iterator[str | Number]:
        """Operators, and the values of all else."""
        waiting = [_WORDS.get(token, token) for token in reversed(_TOKEN.findall(text))]
        self._budget -= len(waiting) + 1
        if self._budget < 0:
            raise _BeyondUs
        while waiting:
            token = waiting.pop()
            if token == "defined":
                operand = _argument(waiting) if waiting[-1:] == ["("] else [waiting.pop()] if waiting else []
                yield self._macro(operand[0]).defined if len(operand) == 1 else None
            elif token[0].isdigit() or token[0] in "'\"":
                yield self._number(token)
            elif not (token[0].isalpha() or token[0] in "_$"):
                yield token
            elif waiting[-1:] == ["("]:
                _argument(waiting)
                yield None
            elif token in inside or (found := self._macro(token)).defined is False:
                yield 0
            else:
                yield from [None] if found.body is None else self._expanded(found.body, (*inside, token))

    def _number(self, token: str) -> Number:
        if token[0] == "'" or not (found := _NUMBER.fullmatch(token.replace("'", ""))):
            return None
        self._has_unsigned |= "u" in found[3].lower()
        return int(found[1], 8 if found[2] else 0)

    def _expect(self, sign: str) -> None:
        if not self._tokens or self._tokens.pop() != sign:
            raise _BeyondUs

    def _conditional(self) -> Number:
        test = self._binary(1)
        if self._tokens[-1] != "?":
            return test
        self._expect("?")
        chosen = self._conditional()
        self._expect(":")
        otherwise = self._conditional()
        return None if test is None and chosen != otherwise else chosen if test else otherwise

    def _binary(self, least: int) -> Number:
        left = self._operand()
        while isinstance(sign := self._tokens[-1], str) and _PRECEDENCE.get(sign, 0) >= least:
            self._tokens.pop()
            left = self._checked(_applied(sign, left, self._binary(_PRECEDENCE[sign] + 1)))
        return left

    def _operand(self) -> Number:
        token = self._tokens.pop()
        if not isinstance(token, str):
            return self._checked(token)
        if token == "(":
            value = self._conditional()
            self._expect(")")
            return value
        if token not in _UNARY:
            raise _BeyondUs
        value = self._operand()
        return None if value is None else self._checked(_UNARY[token](int(value)))

    def _checked(self, value: Number) -> Number:
        return None if value is None or abs(value) >= _LARGEST or (value < 0 and self._has_unsigned) else value


def _argument(waiting: list[str]) -> list[str]:
    """Takes a pair of brackets off the end of the reversed tokens, and returns what it holds."""
    taken, depth = [], 0
    while waiting:
        taken.append(token := waiting.pop())
        if not (depth := depth + (token == "(") - (token == ")")):
            return taken[1:-1]
    raise _BeyondUs


def _applied(sign: str, left: Number, right: Number) -> Number:
    if sign in ("&&", "||"):
        deciding = sign == "||"
        if any(value is not None and bool(value) == deciding for value in (left, right)):
            return deciding
        return None if left is None or right is None else not deciding
    if left is None or right is None:
        return None
    # Python and C part ways over negative operands, and C leaves the rest of these undefined.
    if (sign in ("/", "%") and (left < 0 or right <= 0)) or (sign in ("<<", ">>") and not 0 <= right < 63):
        return None
    return _BINARY[sign](left, right)


class Candidates(NamedTuple):
    """Where an include line leads: certainly to one file, or to any of some. `unseen` if perhaps to none of them."""

    certain: str | None
    possible: Sequence[str]
    unseen: bool


def given_macros(flags: Iterable[str]) -> dict[str, Macro]:
    """From -D and -U flags, of which the last wins."""
    found = {}
    for flag in flags:
        name, has_value, value = flag[2:].partition("=")
        body = None if "(" in name else value if has_value else "1"
        found[name.partition("(")[0]] = Macro(True, body) if flag.startswith("-D") else UNDEFINED
    return found


def _defined_by(line: Line) -> tuple[str, Macro] | None:
    if line.keyword in ("define", "undef") and (found := _DEFINITION.match(line.rest)):
        return found[1], UNDEFINED if line.keyword == "undef" else Macro(True, None if found[2] else found[3])
    if line.keyword == "pragma" and line.rest.startswith("pop_macro"):
        return next(iter(_WORD.findall(line.rest)[1:]), ""), UNKNOWN
    return None


def _either(one: Macro, other: Macro) -> Macro:
    return one if one == other else Macro(one.defined if one.defined == other.defined else None)


class Definitions:
    """All that the project does to each macro, under any condition."""

    def __init__(self, scans: Mapping[str, Scan], externals: Iterable[str]) -> None:
        self.owners: dict[str, set[str]] = defaultdict(set)
        self.values: dict[str, set[Macro]] = defaultdict(set)
        self.tested: set[str] = set()
        for path, scan in scans.items():
            for line in scan.lines:
                if found := _defined_by(line):
                    self.owners[found[0]].add(path)
                    self.values[found[0]].add(found[1])
                elif line.keyword.startswith(("if", "elif")) or (
                    line.keyword in INCLUDING and line.rest[0] not in '"<'
                ):
                    guard = scan.directives.guard
                    self.tested.update(() if guard and guard.line == line.number else _WORD.findall(line.rest))
        self.tested = self._with_their_words(self.tested)
        # A macro that is defined only if it is not yet invites another value.
        pairs = (pair for scan in scans.values() for pair in pairwise(scan.lines) if pair[0].keyword.startswith("if"))
        self._defaults = {found[0] for test, line in pairs if (found := _defined_by(line)) and found[0] in test.rest}
        # <zlib.h> may define ZLIB_VERNUM, and <boost/config.hpp> BOOST_MSVC.
        self._libraries = {re.split(r"[/._]", name)[0].upper() for name in externals if not is_system_name(name)}

    def _with_their_words(self, names: set[str]) -> set[str]:
        for name in (waiting := list(names)):
            words = {word for macro in self.values.get(name, ()) for word in _WORD.findall(macro.body or "")}
            waiting += words - names
            names |= words
        return names

    def may_name_more(self, text: str) -> bool:
        """Whether `#include text` may mean headers besides those that a macro is plainly defined as."""
        if text in self._defaults:
            return True
        bodies = [macro.body or "" for macro in self.values.get(text, ()) if macro.defined]
        if bodies and all(body.startswith(('"', "<")) for body in bodies):
            return False
        return any(len(self.values.get(name, ())) > 1 for name in self._with_their_words(set(_WORD.findall(text))))

    def may_come_from_outside(self, name: str) -> bool:
        return bool(_NOT_THE_PROJECTS.fullmatch(name)) or ("_" in name and name.partition("_")[0] in self._libraries)


class Decided(NamedTuple):
    """`taken` has the line of each include that is certainly taken, with what a macro in its place stands for.

    `before` and `maybe` are sets of the files that define a tested macro: those that have certainly, or possibly,
    been read by the end. `unseen` if a header that we could not read may have been.
    """

    taken: dict[int, str]
    macros: dict[str, Macro]
    before: int
    maybe: int
    unseen: bool


def decide(
    scans: Mapping[str, Scan],
    leads: Mapping[str, Mapping[int, Candidates]],
    definitions: Definitions,
    given: Mapping[str, Macro],
) -> dict[str, Decided]:
    """`leads` has each include of each file, by its line."""
    paths = list(leads)
    number = {path: place for place, path in enumerate(paths)}
    owning = {path for name in definitions.tested for path in definitions.owners.get(name, ())}
    bit = {path: 1 << place for place, path in enumerate(sorted(owning))}
    heads = [[number[head] for lead in leads[path].values() for head in lead.possible] for path in paths]
    done: dict[str, Decided] = {}
    for cycle in strongly_connected_components(heads):
        # Of another file in the same cycle, any part may have been read.
        below = [done[paths[head]] for node in cycle for head in heads[node] if paths[head] in done]
        maybe = sum(bit.get(paths[node], 0) for node in cycle)
        for outcome in below:
            maybe |= outcome.maybe
        done |= {
            paths[node]: _File(paths[node], scans, definitions, given, done, bit, maybe).run(leads[paths[node]])
            for node in cycle
        }
    return done


class _File:
    """One pass over a file's directives."""

    def __init__(
        self,
        path: str,
        scans: Mapping[str, Scan],
        definitions: Definitions,
        given: Mapping[str, Macro],
        done: Mapping[str, Decided],
        bit: Mapping[str, int],
        maybe: int,
    ) -> None:
        self._path, self._scans, self._definitions, self._given = path, scans, definitions, given
        self._done, self._bit, self._maybe = done, bit, maybe
        self._own: dict[str, Macro] = {}
        self._before, self._unseen = 0, False

    def run(self, leads: Mapping[int, Candidates]) -> Decided:
        taken = {}
        # For each open #if: whether its branch is taken, and whether a later one may still be.
        groups: list[tuple[bool | None, bool | None]] = [(True, False)]
        for line in self._scans[self._path].lines:
            active, waiting = groups[-1]
            if line.keyword.startswith("if"):
                groups.append(self._branch(active, line))
            elif line.keyword.startswith("el") and len(groups) > 1:
                groups[-1] = self._branch(waiting, line)
            elif line.keyword == "endif" and len(groups) > 1:
                groups.pop()
            elif active is not False and (lead := leads.get(line.number)):
                if active:
                    taken[line.number] = self._spelling(line.rest)
                self._include(lead, active)
            elif active is not False and (found := _defined_by(line)) and found[0] in self._definitions.tested:
                self._own[found[0]] = found[1] if active else _either(self._macro(found[0]), found[1])
        guard = self._scans[self._path].directives.guard
        # Another file with the same guard may keep this one from being read.
        is_read = not guard or len(self._definitions.owners[guard.macro]) == 1
        before = self._before | self._bit.get(self._path, 0) if is_read else 0
        return Decided(taken, self._own, before, self._maybe, self._unseen)

    def _branch(self, reached: bool | None, line: Line) -> tuple[bool | None, bool | None]:
        if reached is False:
            return False, False
        holds = True if self._is_guard(line) else evaluate(condition_of(line), self._macro)
        return (None, None) if holds is None else (holds and reached, not holds and reached)

    def _is_guard(self, line: Line) -> bool:
        guard = self._scans[self._path].directives.guard
        if not guard or guard.line != line.number or guard.macro in self._given:
            return False
        return guard.is_plain or len(self._definitions.owners[guard.macro]) == 1

    def _include(self, lead: Candidates, active: bool | None) -> None:
        self._unseen |= lead.unseen or any(self._done[path].unseen for path in lead.possible if path in self._done)
        if active and lead.certain and lead.certain in self._done:
            self._before |= self._done[lead.certain].before

    def _spelling(self, text: str) -> str:
        seen = set()
        while text not in seen and _WORD.fullmatch(text) and (body := self._macro(text).body):
            seen.add(text)
            text = body
        return text

    def _macro(self, name: str) -> Macro:
        if name in ("true", "false") and not self._path.endswith(".c"):
            return Macro(None, str(int(name == "true")))
        others = self._definitions.owners.get(name, set()) - {self._path}
        if name in self._own:
            is_safe = not any(self._bit.get(path, 0) & self._maybe for path in others)
            return self._own[name] if is_safe else self._despite_others(name, self._own[name])
        read = [path for path in others if self._bit.get(path, 0) & self._before]
        known = [self._done[path].macros[name] for path in sorted(read) if name in self._done[path].macros]
        if len(others) == 1 and read and self._scans[read[0]].directives.once:
            others = set()
            if known:
                return known[0]
        if known:
            return self._despite_others(name, next((macro for macro in known if macro.defined), UNKNOWN))
        if name in self._given:
            return self._given[name]
        return UNKNOWN if others or self._unseen or self._definitions.may_come_from_outside(name) else UNDEFINED

    def _despite_others(self, name: str, macro: Macro) -> Macro:
        """What still holds, whichever of the project's definitions ran last."""
        for other in self._definitions.values[name]:
            macro = _either(macro, other)
        return macro
