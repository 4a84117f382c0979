"""Evaluates the expression of an #if, in which a macro's value may be unknown."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""[\w$][\w$'.]*                   # a name, or a number such as 1'000
      | '(?:\\.|[^'\\]){0,16}+' | "[^"]*+"
      | << | >> | [<>=!]= | && | \|\| | \S
    """,
    re.VERBOSE,
)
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

# None stands for unknown.
Number = int | None


class Macro(NamedTuple):
    """What is known of a macro. None stands for unknown. The body of a macro with parameters is never known."""

    defined: bool | None
    body: str | None = None


UNDEFINED = Macro(defined=False)
UNKNOWN = Macro(defined=None)


class _BeyondUs(Exception):
    """The expression is faulty or huge, or its value depends on how the compiler's integers behave."""


def evaluate(expression: str, macro: Callable[[str], Macro]) -> bool | None:
    """Whether the expression holds. None if that is unknown."""
    try:
        value = _Parser(expression, macro).whole()
    except (_BeyondUs, RecursionError):
        return None
    return None if value is None else bool(value)


class _Parser:
    def __init__(self, expression: str, macro: Callable[[str], Macro]) -> None:
        self._macro, self._budget, self._has_unsigned = macro, _MOST_TOKENS, False
        # In reverse, so that the next is popped off the end. The empty one marks the expression's end.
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
                yield self._defined(waiting)
            elif token[0].isdigit() or token[0] in "'\"":
                yield self._number(token)
            elif not (token[0].isalpha() or token[0] in "_$"):
                yield token
            elif waiting[-1:] == ["("]:
                _argument(waiting)
                yield None
            elif token in inside or (found := self._macro(token)).defined is False:
                yield 0
            elif found.body is None:
                yield None
            else:
                yield from self._expanded(found.body, (*inside, token))

    def _defined(self, waiting: list[str]) -> Number:
        """Takes the operand of `defined` off the reversed tokens."""
        if not waiting:
            return None
        operand = _argument(waiting) if waiting[-1] == "(" else [waiting.pop()]
        return self._macro(operand[0]).defined if len(operand) == 1 else None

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
        if test is None:
            return chosen if chosen == otherwise else None
        return chosen if test else otherwise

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
        """The value, or unknown if it depends on the width or the sign of the compiler's integers."""
        if value is None or abs(value) >= _LARGEST or (value < 0 and self._has_unsigned):
            return None
        return value


def _argument(waiting: list[str]) -> list[str]:
    """Takes a pair of brackets off the end of the reversed tokens, and returns what it holds."""
    taken, depth = [], 0
    while waiting:
        token = waiting.pop()
        taken.append(token)
        depth += {"(": 1, ")": -1}.get(token, 0)
        if not depth:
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
    if sign in ("/", "%") and (left < 0 or right <= 0):
        return None
    if sign in ("<<", ">>") and not 0 <= right < 63:
        return None
    return _BINARY[sign](left, right)
