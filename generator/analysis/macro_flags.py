"""Finds the -D flags under which some #if conditions all hold."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, islice

from generator.source.expressions import UNDEFINED, Macro, evaluate

_NAME = re.compile(r"\b[A-Za-z_]\w*+(?!\s*\()")
_NUMBER = re.compile(r"\b[1-9]\d{0,9}")
_OPERATORS = frozenset(("defined", "and", "or", "not"))
_MOST_NEW_MACROS = 4
_MOST_TRIES = 500
_MOST_CONDITIONS = 40

Values = Mapping[str, int]


def flags_for(conditions: Iterable[str]) -> list[str] | None:
    """Such as `["-D FMT_HEADER_ONLY", "-D VERSION=3"]`, with every other macro undefined. None if none are found."""
    distinct = list(dict.fromkeys(conditions))
    if len(distinct) > _MOST_CONDITIONS:
        return None
    values: Values = {}
    for count, condition in enumerate(distinct, start=1):
        tries = islice(_extensions(values, condition), _MOST_TRIES)
        found = next((tried for tried in tries if _all_hold(distinct[:count], tried)), None)
        if found is None:
            return None
        values = found
    return [f"-D {name}" if value == 1 else f"-D {name}={value}" for name, value in sorted(values.items())]


def _extensions(values: Values, condition: str) -> Iterator[Values]:
    """The same values with ever more of the condition's macros: each as 1, or at or above a number that it names."""
    names = [name for name in dict.fromkeys(_NAME.findall(condition)) if name not in _OPERATORS]
    numbers = [int(number) + more for number in _NUMBER.findall(condition) for more in (0, 1)]
    definitions = [(name, value) for value in dict.fromkeys([1, *numbers]) for name in names]
    for count in range(_MOST_NEW_MACROS + 1):
        for chosen in combinations(definitions, count):
            yield {**values, **dict(chosen)}


def _all_hold(conditions: list[str], values: Values) -> bool:
    def macro(name: str) -> Macro:
        return Macro(defined=True, body=str(values[name])) if name in values else UNDEFINED

    return all(evaluate(condition, macro) for condition in reversed(conditions))
