"""Finds the -D flags under which some #if conditions all hold."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

from generator.source.expressions import UNDEFINED, Macro, evaluate

_NAME = re.compile(r"\b[A-Za-z_]\w*+(?!\s*\()")
_NUMBER = re.compile(r"\b(?:0[xX][\da-fA-F]{1,16}|[1-9]\d{0,18}|0)")
_OPERATORS = frozenset(("defined", "and", "or", "not"))
_MOST_NEW_MACROS = 4
_MOST_TRIES = 2_000
_MOST_CONDITIONS = 40

Values = Mapping[str, int]


def flags_for(conditions: Iterable[str]) -> list[str] | None:
    """Such as `["-D FMT_HEADER_ONLY", "-D VERSION=3"]`, with every other macro undefined. None if none are found."""
    distinct = list(dict.fromkeys(conditions))
    if len(distinct) > _MOST_CONDITIONS:
        return None
    # Each condition in turn extends the values so far. At a dead end, the one before it tries its next extension.
    choices: list[Iterator[Values]] = [iter([{}])]
    for _ in range(_MOST_TRIES):
        values = next(choices[-1], None)
        settled = distinct[: len(choices) - 1]
        if values is None:
            choices.pop()
            if not choices:
                return None
        elif not _all_hold(settled, values):
            continue
        elif len(settled) < len(distinct):
            choices.append(_extensions(values, distinct[len(settled)]))
        else:
            return [f"-D {name}" if value == 1 else f"-D {name}={value}" for name, value in sorted(values.items())]
    return None


def _extensions(values: Values, condition: str) -> Iterator[Values]:
    """The same values with ever more of the condition's macros: each as 1, or at or above a number that it names."""
    names = [name for name in dict.fromkeys(_NAME.findall(condition)) if name not in _OPERATORS]
    numbers = [int(number, 0) + more for number in _NUMBER.findall(condition) for more in (0, 1)]
    definitions = [(name, value) for value in dict.fromkeys([1, *numbers]) for name in names]
    for count in range(_MOST_NEW_MACROS + 1):
        for chosen in combinations(definitions, count):
            yield {**values, **dict(chosen)}


def _all_hold(conditions: list[str], values: Values) -> bool:
    def macro(name: str) -> Macro:
        return Macro(defined=True, body=str(values[name])) if name in values else UNDEFINED

    return all(evaluate(condition, macro) for condition in reversed(conditions))
