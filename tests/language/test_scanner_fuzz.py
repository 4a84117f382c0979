import os
import random

import pytest

from generator.problems import Unreadable
from generator.source.expressions import UNDEFINED, UNKNOWN, Macro, evaluate
from generator.source.scan import scan, scan_code, source_text
from tests.support.cli import write
from tests.support.trees import compilers_view

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 300))
PIECES = [
    *('"', "'", "\\", "\\\n", "\\ \n", "\n", "\r\n", " ", "/*", "*/", "//", 'R"(', ')"', 'u8R"x(', ')x"', "1'0", "x"),
    *("#", "%:", "#if ", "#ifdef A", "#else", "#elif", "#endif", "#define A ", "#include ", "<a", ">", "(", ")"),
    *("import ", "export ", "module ", ":", ";", "@file ", "@brief ", "\0", "\xe9", "\v", "\f", "#undef", "#pragma "),
]


def test_any_bytes_are_scanned_or_refused():
    chance, scanned = random.Random(1), 0
    for _ in range(ROUNDS * 10):
        data = "".join(chance.choices(PIECES, k=chance.randint(0, 30))).encode(chance.choice(["utf-8", "latin-1"]))
        try:
            text = source_text(data)
        except Unreadable:
            continue
        found, scanned = scan(text), scanned + 1
        assert all(1 <= line.number <= found.length for line in found.lines), data
        assert all(1 <= number <= found.length for number in scan_code(text).numbers), data
        for line in found.lines:
            assert evaluate(line.rest, lambda name: UNKNOWN) in (True, False, None)
    assert scanned > ROUNDS


def test_it_sees_the_includes_that_the_compiler_sees():
    """Each snippet ends by closing whatever it may have left open."""
    chance, pieces = random.Random(2), ['"', "'", "\\", "\\\n", "\n", " ", "/*", "*/", "//", "1'0 ", "x ", ' R"(', ')"']
    for round_ in range(ROUNDS // 100):
        snippets = ["".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(300)]
        files = {f"{at}.h": f'{text}\n#include "in{at}.h"\n/*)" /* */\n' for at, text in enumerate(snippets)}
        main = "".join(f'#include "{name}"\n' for name in files)
        write(f"{round_}", files | {f"in{at}.h": "" for at in range(len(snippets))} | {"main.cc": main})
        entered, _ = compilers_view(f"{round_}", ["g++", "main.cc"])
        for name, text in files.items():
            assert bool(scan(text).directives.includes) == ((name, f"in{name}") in entered), text


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("TWO * 3 == 4 && !NOTHING", True),
        ("defined TWO && defined(NOTHING)", False),
        ("010 == 8 && 0x10 == 16 && 1'000 > 999UL", True),
        ("MAYBE || 1", True),
        ("MAYBE && 0", False),
        ("MAYBE ? 1 : 2", None),
        ("SELF", True),
        ("-1 < 0u", None),
        ("-7 / 2 == -3", None),
        ("1 / 0", None),
        ("1 << 99999999999", None),
        ("CALL(1)", None),
        ("(" * 3000 + "1" + ")" * 3000, None),
        ("BOMB0", None),
        ("1 +", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_expressions(expression, value):
    macros = {"TWO": Macro(defined=True, body="1 + 1"), "MAYBE": UNKNOWN, "SELF": Macro(defined=True, body="SELF + 1")}
    macros |= {f"BOMB{at}": Macro(defined=True, body=f"BOMB{at + 1} + BOMB{at + 1}") for at in range(60)}
    assert evaluate(expression, lambda name: macros.get(name, UNDEFINED)) is value
