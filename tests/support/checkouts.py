"""Small source trees, and what includemap makes of them."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from generator.cli import main
from generator.pipeline import Pipeline
from generator.settings import Settings
from tests.support.cli import answer, run, write

PUMP = {
    "include/pump/pump.h": '#pragma once\n#include "pump/valve.h"\n#include <vector>\n',
    "include/pump/valve.h": "#pragma once\nstruct Valve {};\n",
    "src/pump.cpp": '#include <pump/pump.h>\n#ifdef FAST\n#include "turbo.h"\n#endif\n',
    "src/turbo.h": "#pragma once\n",
}
PUMP_INCLUDES = {("include/pump/pump.h", "include/pump/valve.h"), ("src/pump.cpp", "include/pump/pump.h")}
TURBO = ("src/pump.cpp", "src/turbo.h")
BAN = {"includemap.toml": '[[rules]]\nname = "ban"\nfrom = "pub/**"\nmust_not_reach = "priv/**"\n', "priv/cog.h": ""}
COG = '#include "../priv/cog.h"\n'
# What `choice` can lead to.
YES, NO = ("main.c", "yes.h"), ("main.c", "no.h")


def cases(table):
    """Runs a test for each value, which it gets as `case`."""
    return pytest.mark.parametrize("case", table.values(), ids=table)


def git(*arguments, cwd="."):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    return subprocess.run(["git", *identity, *arguments], cwd=cwd, check=True, capture_output=True, text=True).stdout


def repository(folder, files):
    write(folder, files)
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "All"]):
        git(*step, cwd=folder)
    return Path(folder)


def graph_of(*arguments, site="site"):
    run("build", *arguments, "-o", site, "--strict")
    return json.loads(Path(site, "graph.json").read_bytes())


def paths(graph):
    return {file["path"] for file in graph["files"] if not file["external"]}


def includes(graph, key="includes"):
    """By path, between project files."""
    path = {file["id"]: file["path"] for file in graph["files"] if not file["external"]}
    return {(path[entry["from"]], path[entry["to"]]) for entry in graph.get(key, ()) if entry["to"] in path}


def warnings_of(result):
    return [line for line in result.stderr.splitlines() if line.startswith("warning:")]


def includes_and_warnings(folder, **settings):
    """The followed includes, by path. This is several times quicker than building a site."""
    warnings = []
    graph = Pipeline(Settings(input=(Path(folder),), **settings), warnings, 1).load(needs_uses=False).indexed.graph
    path = {file.id: file.path for file in graph.files if not file.external}
    followed = {(path[includer], path[included]) for includer, included, *_ in graph.includes if included in path}
    return followed, [warning.text for warning in warnings]


def reached(edges, source):
    """With the source itself."""
    found = [source]
    for path in found:
        found += {included for includer, included in edges if includer == path and included not in found}
    return set(found)


def choice(condition):
    """A main.c that includes yes.h if the condition holds, and else no.h."""
    return {"main.c": f'#if {condition}\n#include "yes.h"\n#else\n#include "no.h"\n#endif\n', "yes.h": "", "no.h": ""}


def shell_script(path, text):
    program = write(".", {path: f"#!/bin/sh\n{text}\n"}).absolute() / path
    program.chmod(0o755)
    return program


def link(path, target):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
    return path


def put_on_path(monkeypatch, folder, name, script):
    program = shell_script(Path(folder, name), script)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)


def database(*commands, folder=".", directory="."):
    """Each command ends with its source."""
    place = os.path.abspath(directory)
    entries = [{"directory": place, "file": command.split()[-1], "command": command} for command in commands]
    return write(folder, {"compile_commands.json": json.dumps(entries)})


def verdict(files, *commands, flags=()):
    """The first word of `check` on the working folder, where pub/ must not reach priv/."""
    write(".", BAN | files)
    if commands:
        database(*commands)
    result = CliRunner().invoke(main, ["check", "-i", ".", *flags], catch_exceptions=False)
    assert result.exit_code < 2, result.output
    return result.stdout.split()[0]


def affected(*arguments):
    """In the working folder: the files, and whether that is all."""
    found = answer("affected", *arguments, "-i", ".", "--json")
    return found["files"], found["complete"]
