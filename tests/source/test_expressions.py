"""The conditions that we decide ourselves come out as the compiler decides them."""

import subprocess
from itertools import permutations, product

from generator.source.expressions import Macro, evaluate

SIGNS = ["||", "&&", "|", "^", "&", "==", "!=", "<", ">", "<=", ">=", "<<", ">>", "+", "-", "*", "/", "%"]


def ours(conditions):
    return {condition: evaluate(condition, lambda name: Macro(defined=False)) for condition in conditions}


def the_compilers(conditions):
    code = "".join(f"#if {condition}\nyes\n#else\nno\n#endif\n" for condition in conditions)
    words = subprocess.check_output(["gcc", "-E", "-P", "-w", "-x", "c", "-"], input=code, text=True).split()
    return {condition: word == "yes" for condition, word in zip(conditions, words, strict=True)}


def test_the_value_of_each_operator():
    terms = [f"{left} {sign} {right}" for left, sign, right in product((0, 2, 3), SIGNS, (1, 2, 3))]
    terms += [f"{sign}{number}" for sign, number in product("!-+~", (0, 2))]
    conditions = [f"({term}) == {value}" for term in terms for value in range(-3, 7)]
    assert ours(conditions) == the_compilers(conditions)


def test_the_precedence_of_each_pair_of_operators():
    terms = [f"{left} {one} 3 {other} 2" for left in (1, 7) for one, other in permutations(SIGNS, 2)]
    conditions = [f"({term}) == {value}" for term in terms for value in (0, 1, 2, 7)]
    decided = {condition: holds for condition, holds in ours(conditions).items() if holds is not None}
    assert len(decided) > 0.9 * len(conditions)
    assert decided == the_compilers(decided)
