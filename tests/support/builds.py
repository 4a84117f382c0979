"""Projects with several builds: small ones made to order, and random ones with what each command really takes."""

import json
import os
import random
import re
import subprocess
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from generator.cli import main
from tests.support.checkouts import database
from tests.support.cli import write

# bus.h leads to another pins.h in each build. Only the AVR's leads on, to fuses.h.
BOARDS = {
    "bus.h": "#pragma once\n#include <pins.h>\n",
    "arm/pins.h": "#pragma once\n",
    "arm/start.c": '#include "../bus.h"\n',
    "avr/pins.h": '#pragma once\n#include "fuses.h"\n',
    "avr/fuses.h": "#pragma once\n",
    "avr/boot.c": '#include "../bus.h"\n',
}
BOTH_BOARDS = ("-p", "build-arm", "-p", "build-avr")

FOLDERS = ["app", "core", "os/posix", "os/win"]
NAMES = [f"h{number}.h" for number in range(6)]
SOURCES = ["app/main.c", "core/loop.c", "os/posix/port.c", "os/win/shim.c"]
MACROS = ["ALPHA", "BETA"]
GATEWAYS = ("h1.h", "os/win/h2.h")
CEILINGS = {"files": 3, "lines": 20}
# A rule of each kind for the random projects, and each ban again with gateways.
RULES = f"""
[[rules]]
name = "ban"
from = ["app/**", "core/**"]
must_not_reach = "os/win/**"

[[rules]]
name = "layers"
layers = ["app/**", "core/**", "os/**"]

[[rules]]
name = "independent"
independent = "os/*"

[[rules]]
name = "gated ban"
from = ["app/**", "core/**"]
must_not_reach = "os/win/**"
except_through = {json.dumps(GATEWAYS)}

[[rules]]
name = "gated layers"
layers = ["app/**", "core/**", "os/**"]
except_through = {json.dumps(GATEWAYS)}

[[rules]]
name = "gated independent"
independent = "os/*"
except_through = {json.dumps(GATEWAYS)}

[[rules]]
name = "cycles"
no_cycles = true

[[rules]]
name = "files"
max_includes_all = {CEILINGS["files"]}

[[rules]]
name = "lines"
max_lines_all = {CEILINGS["lines"]}
"""
_TESTS = ["#ifdef {}", "#ifndef {}", "#if {} > 1", "#if {} < 2"]
# It never includes its own name, so every loop meets a guard.
_UNGUARDED = "h0.h"
_LINE_MARKER = re.compile(r'# \d+ "(.*)"')
_INCLUDE = re.compile(r'#include (["<])(.*?)[">]')


def two_boards(files=None):
    """Writes BOARDS and its two databases into the working folder."""
    write(".", BOARDS | (files or {}))
    database("gcc -Iarm -c arm/start.c", folder="build-arm")
    database("gcc -Iavr -c avr/boot.c", folder="build-avr")


def ask(*arguments):
    """The JSON that a command prints, whether its answer is yes or no."""
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code < 2, result.output
    return json.loads(result.stdout)


def files_in(site):
    """The entries of a site's graph.json, by path."""
    graph = json.loads(Path(site, "graph.json").read_bytes())
    return {file["path"]: file for file in graph["files"] if not file["external"]}


def reached(includes, start, avoiding=()):
    """The files that one include or more lead to from `start`."""
    found = set()
    waiting = [start]
    for file in waiting:
        heads = {head for tail, head in includes if tail == file}
        new = heads.difference(found, avoiding)
        found |= new
        waiting += new
    return found


class Command(NamedTuple):
    """`opened` is what -MM lists. `includes` are those that it takes between the project's files."""

    build: str
    words: list[str]
    opened: set[str]
    includes: set[tuple[str, str]]

    @property
    def source(self):
        return self.words[-1]

    def takes(self, chain):
        return self.includes.issuperset(pairwise(chain))


class Project(NamedTuple):
    """Its databases lie outside `top`, so that it can be read without them."""

    seed: int
    top: Path
    files: list[str]
    commands: list[Command]

    @property
    def databases(self):
        """A -p for each build."""
        arguments = []
        for build in sorted({command.build for command in self.commands}):
            arguments += ["-p", self.top.parent / build]
        return arguments

    @property
    def checkout(self):
        """The arguments by which a question reads it, with every database."""
        return ["-i", self.top, *self.databases]

    @property
    def opened(self):
        return set().union(*(command.opened for command in self.commands))

    @property
    def joined(self):
        """The includes that any command takes."""
        return set().union(*(command.includes for command in self.commands))


def random_project(seed, compiler, folder):
    """Namesakes are chosen by -I and conditions by -D. A name that no -I finds is a system header."""
    chance = random.Random(seed)
    headers = [f"{place}/{name}" for place in FOLDERS for name in chance.sample(NAMES, chance.randint(2, 3))]
    headers = sorted({*headers, "core/h1.h", "os/win/h2.h"})  # so that each of the GATEWAYS matches
    files = [*headers, *SOURCES]
    planted = _halves_of_a_cycle(chance, headers)
    texts = {path: _random_text(chance, path, headers, planted.get(path, [])) for path in files}
    top = write(folder / "project", texts)
    system = write(folder / "system", dict.fromkeys(NAMES, ""))
    commands = []
    for build in ["debug", "release", "cross"][: chance.randint(2, 3)]:
        flags = _random_flags(chance)
        lines = []
        for source in chance.sample(SOURCES, chance.randint(1, 3)):
            if chance.random() < 0.3:
                flags = _random_flags(chance)
            words = [compiler, *flags, f"-isystem{system}", source]
            commands.append(run_command(top, build, words))
            lines.append(" ".join(words))
        database(*lines, folder=folder / build, directory=top)
    return Project(seed, top, files, commands)


def _halves_of_a_cycle(chance, headers):
    """The lines to add to some files. Chance alone seldom makes a cycle of which each command takes only a part."""
    first, second = chance.sample([header for header in headers if not header.endswith(_UNGUARDED)], 2)
    lines = {
        first: ["#ifdef ALPHA", f'#include "{_relative(second, first)}"', "#endif"],
        second: ["#ifndef ALPHA", f'#include "{_relative(first, second)}"', "#endif"],
    }
    for source in chance.sample(SOURCES, 3):
        lines[source] = [f'#include "{_relative(chance.choice([first, second]), source)}"']
    return lines


def _relative(header, includer):
    return os.path.relpath(header, os.path.dirname(includer))


def _random_flags(chance):
    flags = [f"-I{folder}" for folder in chance.sample(FOLDERS, chance.randint(2, 4))]
    for macro in chance.sample(MACROS, chance.randint(0, 2)):
        flags.append(f"-D{macro}={chance.randint(1, 2)}")
    return flags


def _random_include(chance, path, headers):
    if path.endswith(_UNGUARDED):
        headers = [header for header in headers if not header.endswith(_UNGUARDED)]
    header = chance.choice(headers)
    name = os.path.basename(header)
    return "#include " + chance.choice([f"<{name}>", f"<{name}>", f'"{name}"', f'"{_relative(header, path)}"'])


def _random_text(chance, path, headers, planted):
    is_source = path in SOURCES
    lines = list(planted)
    for _ in range(chance.randint(1, 3) if is_source else chance.randint(0, 2)):
        include = _random_include(chance, path, headers)
        test = chance.choice(_TESTS).format(chance.choice(MACROS))
        roll = chance.random()
        if roll < 0.55:
            lines.append(include)
        elif roll < 0.8:
            lines += [test, include, "#endif"]
        elif roll < 0.92:
            lines += [test, include, "#else", _random_include(chance, path, headers), "#endif"]
        else:
            macro = chance.choice(MACROS)
            lines += [include, f"#undef {macro}", f"#define {macro} 2"]
    guard = re.sub(r"\W", "_", path).upper()
    # GCC takes files with the same text and time for one, under #pragma once.
    lines.append(f"extern int in_{guard};")
    if not is_source and not path.endswith(_UNGUARDED):
        lines = chance.choice([["#pragma once", *lines], [f"#ifndef {guard}", f"#define {guard}", *lines, "#endif"]])
    return "\n".join(lines) + "\n"


def run_command(top, build, words):
    """Asks the compiler. -dI shows an include even where a guard keeps the compiler from entering the file."""
    listing = top.parent / "listing.d"
    arguments = [*words, "-w", "-E", "-dI", "-MMD", "-MF", listing]
    output = subprocess.run(arguments, cwd=top, capture_output=True, text=True, check=True).stdout
    prerequisites = listing.read_text().partition(":")[2].replace("\\\n", " ")
    opened = {os.path.normpath(path) for path in prerequisites.split()}
    searched = [word.removeprefix("-I") for word in words if word.startswith("-I")]
    includes = set(_includes_in(output, top, searched))
    assert reached(includes, words[-1]) | {words[-1]} == opened, "our reading of -dI differs from -MM"
    return Command(build, words, opened, includes)


def _includes_in(output, top, searched):
    current = None
    for line in output.splitlines():
        if marker := _LINE_MARKER.match(line):
            current = os.path.normpath(marker[1])
        elif include := _INCLUDE.match(line):
            bracket, name = include.groups()
            folders = searched if bracket == "<" else [os.path.dirname(current), *searched]
            found = [folder for folder in folders if (top / folder / name).exists()]
            if found:
                yield current, os.path.normpath(f"{found[0]}/{name}")
