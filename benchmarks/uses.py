"""Advice: how often a suggestion leaves the object code as it was, and how well lines are counted."""

import json
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.code import Entry, checkout, configured, without_output
from benchmarks.running import COMMAND, Row, timed
from generator.analysis.ranking import edits
from generator.fix.prover import Prover
from generator.pipeline import Pipeline
from generator.problems import no_progress
from generator.settings import Settings
from generator.source.compiler import Runner

# The rules were written while looking at the first, and not at the second.
_SEEN = ("libuv", "ninja", "yaml-cpp", "json-c")
_HELD_OUT = ("box2d", "benchmark", "c-ares")


def suggestions() -> Iterator[Row]:
    return map(_judged, _HELD_OUT + _SEEN)


def _judged(project: str) -> Row:
    """Each edit is made alone."""
    source, folder = checkout(project), configured(project)
    loaded = Pipeline(Settings(input=(source,), compile_commands=(folder,)), []).load(keeps_checkout=True)
    listed, results = [edit for edit in edits(loaded.indexed) if edit.lines], Counter()
    for edit in listed:
        with tempfile.TemporaryDirectory() as scratch:
            # As it is suggested, with every header that it carries over.
            prover = Prover(
                loaded.indexed, loaded.checkout, [edit._replace(carried=())], Runner(None, no_progress), scratch
            )
            prover.prove()
        results[prover.refused[0].result if prover.refused else "proved"] += 1
    return {
        "Project": project + " (held out)" * (project in _HELD_OUT),
        "Suggestions": len(listed),
        "Not built here": results["not_built"],
        "Same object code": results["proved"],
        "Other code": results["changes_code"],
        "Fail": results["fails"],
    }


def compiled_lines() -> Iterator[Row]:
    for project in ("leveldb", "libgit2"):
        source, folder = checkout(project), configured(project)
        ours = json.loads(timed(COMMAND, "hotspots", "-i", source, "-p", folder, "--json").output)
        counts = {file["path"]: file["compiled_lines"] for file in ours["files"]}
        entries = {
            entry["file"]: entry for entry in reversed(json.loads((folder / "compile_commands.json").read_bytes()))
        }
        with ThreadPoolExecutor(2) as pool:
            printed = dict(zip(entries, pool.map(_printed_lines, entries.values()), strict=True))
        pairs = ((counts.get(os.path.relpath(os.path.realpath(path), source)), n) for path, n in printed.items())
        errors = sorted(abs(count / true - 1) for count, true in pairs if count and true)
        yield {
            "Project": project,
            "Sources": len(errors),
            "Within 10%": sum(error <= 0.1 for error in errors),
            "Median error": f"{errors[len(errors) // 2]:.1%}",
            "Largest": f"{errors[-1]:.1%}",
        }


def _printed_lines(entry: Entry) -> int:
    done = subprocess.run([*without_output(entry), "-E", "-P"], cwd=entry["directory"], capture_output=True)
    return sum(bool(line.strip()) for line in done.stdout.splitlines())
