"""Small projects in the working folder, and the advice on them."""

import json
import os
import subprocess
from pathlib import Path

from tests.support.cli import run, write


def project(files, top="."):
    """Each text gets its last line end, and each header `#pragma once`. Bytes are written as they are."""

    def whole(name, text):
        return text if isinstance(text, bytes) else "#pragma once\n" * name.endswith(".h") + text + "\n"

    return write(top, {name: whole(name, text) for name, text in files.items()})


def command(source, *flags, top=".", folder="build", compiler=None):
    path = os.path.abspath(Path(top, source))
    compiler = compiler or ("gcc" if source.endswith(".c") else "g++")
    return {"directory": os.path.abspath(folder), "file": path, "arguments": [compiler, *flags, "-c", path]}


def database(*commands, folder="build"):
    write(folder, {"compile_commands.json": json.dumps(commands)})
    return commands


def hotspots(source=".", *arguments):
    """With paths in place of ids, and the includes by their ends."""
    text = run("hotspots", "-i", source, *arguments, "--json").stdout
    for file in json.loads(text)["files"]:
        text = text.replace(f'"{file["id"]}"', f'"{file["path"]}"')
    found = json.loads(text)
    return found | {"includes": {(entry["from"], entry["to"]): entry for entry in found["includes"]}}


def suggested(found):
    return [(edit["from"], edit["to"]) for edit in found["try_first"]]


def declarations(name, count):
    return "\n".join(f"int {name}_{number}(void);" for number in range(count))


def tool(*arguments):
    """Runs a program that must succeed, and returns all that it said."""
    done = subprocess.run(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


def run_cmake(*options):
    tool("cmake", "-S", ".", "-B", "build", "-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
