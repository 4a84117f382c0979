"""Advice: how often a suggestion leaves the object code as it was, and what `fix` saves."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.code import PROJECTS, Entry, checkout, configured, without_output
from benchmarks.projects import WORK
from benchmarks.release import RELEASE, released
from benchmarks.running import COMMAND, Row, timed
from generator.analysis.ranking import edits
from generator.fix.run import Prover
from generator.fix.trial import Trial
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
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(None, no_progress)
        trial = Trial(loaded.checkout.files, loaded.checkout.drivers, runner, scratch)
        for edit in listed:
            prover = Prover(loaded.indexed, loaded.checkout, [edit], trial)
            prover.prove(runner, quick_round=False)
            results[prover.refused[0].result if prover.refused else "proved"] += 1
    then = json.loads(timed(*released(), "hotspots", "-i", source, "-p", folder, "--json").output)
    return {
        "Project": project + " (held out)" * (project in _HELD_OUT),
        f"Suggestions at {RELEASE}": len(then["try_first"]),
        "Now": len(listed),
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


def fixes() -> Iterator[Row]:
    return map(_fixed, ("leveldb", "libgit2"))


def _fixed(project: str) -> Row:
    shutil.rmtree(copy := WORK.resolve() / f"{project}-fixed", ignore_errors=True)
    source, folder = shutil.copytree(checkout(project), copy / "source", symlinks=True), copy / "build"

    def run(*command: object) -> float:
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), cwd=source, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    run("cmake", "-B", folder, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *PROJECTS[project][2])
    before = run("cmake", "--build", folder, "-j2")
    fixing = timed(COMMAND, "fix", "-i", source, "-p", folder, "--json")
    answer = json.loads(fixing.output)
    subprocess.run(["git", "apply"], cwd=source, input=os.fsencode(answer["patch"]), check=True)
    after = run("cmake", "--build", folder, "-j2", "--clean-first")
    offline = ["--exclude-regex", "online|proxy|ssh|auth_|gitdaemon|invasive"]
    tests = subprocess.run(["ctest", "-j2", *offline], cwd=folder, capture_output=True, text=True)
    return {
        "Project": project,
        "Edits proved": f"{sum(edit['result'] == 'proved' for edit in answer['edits'])} of {len(answer['edits'])}",
        "Compiled lines": f"{answer['compiled_lines_before']:,} to {answer['compiled_lines_after']:,}",
        "Build": f"{before:.0f} s to {after:.0f} s",
        "`fix`": f"{fixing.seconds:.0f} s ({fixing.seconds / before:.1f} builds)",
        "Its tests": next((line for line in tests.stdout.splitlines() if "tests passed" in line), "none ran"),
    }
