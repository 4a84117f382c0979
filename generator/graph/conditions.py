"""What the text of an #if demands, as far as it takes no evaluating to tell."""

import re

_DEFINED = re.compile(r"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_STRUCTURE = re.compile(r"[()?]|&&|\|\|")
_OPERAND = re.compile(r"!*(?:\w+|\(.*\))")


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
    for sign in _STRUCTURE.finditer(test):
        depth += (sign[0] == "(") - (sign[0] == ")")
        if not depth and sign[0] != ")":
            found.append(sign)
    return found


def _is_one_operand(test: str) -> bool:
    """A word, or one pair of brackets around it all."""
    depth = 0
    for place, char in enumerate(test):
        depth += (char == "(") - (char == ")")
        if char == ")" and not depth:
            return place == len(test) - 1
    return "(" not in test
