"""Random trees of C++ with conditions, namesakes and search paths, and what a real compiler makes of them."""

import json
import os
import re
import subprocess
from pathlib import Path

from generator.pipeline import Pipeline
from generator.settings import Settings
from tests.support.cli import write

FOLDERS = ["a", "b", "c", "a/deep"]
NAMES = [f"h{number}.h" for number in range(6)]
MACROS = ["ALPHA", "BETA", "GAMMA"]
SOURCES = ["a/one.cc", "b/two.cc", "three.cc"]
_INCLUDES = [
    "#include {}",
    "# /* why */ include {} // it's",
    "#inc\\\nlude {}",
    "%:include {}",
    "/* a\nb */ #include {}",
]
_DECOYS = [
    '// \\\n#include "h0.h"',
    '/*\n#include "h1.h"\n*/',
    'auto r = R"x(\n#include "h2.h"\n)"\n# 1 "h3.h" 1\n)x";',
    "int n = 1'000; /* ' \n#include \"h4.h\"\n*/",
    'char q = \'"\'; const char *s = "/*";',
    "#include <limits.h>",
]
_TESTS = [
    "#ifdef {0}",
    "#ifndef {0}",
    "#if {0}",
    "#if {0} > 1 || defined({1})",
    "#if !{0} && {1} + 1 == 1",
    "#if defined(__GNUC__) && !defined {0}",
    "#ifndef INT_MAX",
    "#if (-1 < 0u) ? {0} : 1",
    "#if __has_include(<h5.h>)",
    "#if 0",
]


def random_lines(chance, depth=0):
    """`<…>` and `"…"` are always found, as every name is in a system folder too."""
    for _ in range(chance.randint(1, 4)):
        roll, macro, name = chance.random(), chance.choice(MACROS), chance.choice(NAMES)
        if roll < 0.45:
            yield chance.choice(_INCLUDES).format(chance.choice([f'"{name}"', f"<{name}>"]))
        elif roll < 0.5:
            yield f'#undef PICK\n#define PICK "{name}"\n#include PICK'
        elif roll < 0.62:
            yield chance.choice([f"#undef {macro}", f"#undef {macro}\n#define {macro} 2", f"#define {macro} 0"])
        elif roll < 0.72:
            yield chance.choice(_DECOYS)
        elif depth < 2:
            yield chance.choice(_TESTS).format(macro, chance.choice(MACROS))
            yield from random_lines(chance, depth + 1)
            for branch in chance.choice([[], ["#else"], [f"#elif {chance.choice(MACROS)}", "#else"]]):
                yield branch
                yield from random_lines(chance, depth + 1)
            yield "#endif"


def random_text(chance, path):
    body = "\n".join(random_lines(chance))
    if path.endswith(".cc"):
        return f"{body}\n#include <{chance.choice(NAMES)}>\n"
    guard = re.sub(r"\W", "_", path).upper()
    body += f"\n#include_next <{os.path.basename(path)}>" * (chance.random() < 0.15)
    return chance.choice([f"#pragma once // {path}\n{body}\n", f"#ifndef {guard}\n#define {guard}\n{body}\n#endif\n"])


def random_tree(chance, top):
    """Writes it, and returns the folder of the system's headers."""
    headers = chance.sample([f"{folder}/{name}" for folder in FOLDERS for name in NAMES], chance.randint(4, 12))
    write(top, {path: random_text(chance, path) for path in [*headers, *SOURCES]})
    for folder in FOLDERS:
        Path(top, folder).mkdir(exist_ok=True)
    return write(f"{top}-system", dict.fromkeys(NAMES, "")).absolute()


def random_flags(chance):
    folders = [chance.choice(["-I", "-I", "-iquote"]) + one for one in chance.sample(FOLDERS, chance.randint(1, 4))]
    return folders + [f"-D{macro}={chance.randint(0, 2)}" for macro in chance.sample(MACROS, chance.randint(0, 2))]


def write_database(top, commands):
    entries = [{"directory": os.path.abspath(top), "file": words[-1], "arguments": words} for words in commands]
    write(top, {"compile_commands.json": json.dumps(entries)})


def compilers_view(top, words):
    """The includes by which a file was entered, and the files that were read. Told by -H, which we do not use."""
    said = subprocess.run([*words, "-w", "-M", "-H"], cwd=top, capture_output=True, text=True, check=True).stderr
    stack, entered = [words[-1]], set()
    for dots, path in re.findall(r"^(\.+) (.*)", said, re.MULTILINE):
        stack[len(dots) :] = [os.path.normpath(path)]
        entered.add((stack[-2], stack[-1]))
    inside = {(tail, head) for tail, head in entered if not os.path.isabs(head) and not os.path.isabs(tail)}
    return inside, {words[-1], *(head for _, head in inside)}


def read(top, **settings):
    given = Settings(input=(Path(top),), **settings)
    return Pipeline(given, [], 1).load(needs_uses=False).indexed.graph


def pairs(graph, includes):
    paths = ((graph.by_id[one.includer].path, graph.by_id[one.included].path) for one in includes)
    return {(tail, head) for tail, head in paths if head}
