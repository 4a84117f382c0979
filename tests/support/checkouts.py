"""Small source trees, and what includemap makes of them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.support.cli import run, write

PUMP = {
    "include/pump/pump.h": '#pragma once\n#include "pump/valve.h"\n#include <vector>\n',
    "include/pump/valve.h": "#pragma once\nstruct Valve {};\n",
    "src/pump.cpp": '#include <pump/pump.h>\n#ifdef FAST\n#include "turbo.h"\n#endif\n',
    "src/turbo.h": "#pragma once\n",
}
PUMP_INCLUDES = {("include/pump/pump.h", "include/pump/valve.h"), ("src/pump.cpp", "include/pump/pump.h")}
TURBO = ("src/pump.cpp", "src/turbo.h")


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


def put_on_path(monkeypatch, folder, name, script):
    program = write(folder, {name: f"#!/bin/sh\n{script}\n"}) / name
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent.absolute()), prepend=os.pathsep)


def count_runs(monkeypatch, folder):
    """Returns a function that says how often Doxygen has been started."""
    log = write(folder, {"log": ""}).absolute() / "log"
    put_on_path(monkeypatch, folder, "doxygen", f'echo >> "{log}"; exec "{shutil.which("doxygen")}" "$@"')
    return lambda: len(log.read_text())
