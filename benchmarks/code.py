"""Reading code: real checkouts, with and without their compilation databases, and generated trees."""

import json
import os
import random
import shlex
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.projects import WORK, made_once
from benchmarks.running import CACHE, COMMAND, SITE, Row, build, cold_build, forget_builds, timed, typical
from generator.analysis.indexed import IndexedGraph
from generator.model.bitset import members
from generator.model.graph_json import from_json

# The repository on GitHub, its commit, and the options for CMake.
PROJECTS = {
    "leveldb": (
        "google/leveldb",
        "78a352f47ed6c1e9d750545e9b242289185b87e1",
        ["-DLEVELDB_BUILD_BENCHMARKS=OFF", "-DCMAKE_CXX_STANDARD=17"],
    ),
    "libgit2": ("libgit2/libgit2", "0551dfd4ad989b6a3d5683c0d4cf326c6efef929", []),
    "htop": ("htop-dev/htop", "1a4504c0c6a74ecd7f2eb1c17c22750c55f555ff", []),
    "pico-sdk": ("raspberrypi/pico-sdk", "a1438dff1d38bd9c65dbd693f0e5db4b9ae91779", ["-DPICO_NO_PICOTOOL=1"]),
    "libzmq": (
        "zeromq/libzmq",
        "6b708e4a453a31e240211792f42e4f0c67b7fc03",
        ["-DBUILD_TESTS=OFF", "-DBUILD_STATIC=OFF", "-DWITH_PERF_TOOL=OFF"],
    ),
    "rocksdb": ("facebook/rocksdb", "1dfa7297933df05237ac11376d6cb69d32591b1d", []),
    "libuv": (
        "libuv/libuv",
        "6179e7af87413396d5853a1c3722c8b5749336c8",
        ["-DBUILD_TESTING=OFF", "-DLIBUV_BUILD_SHARED=OFF"],
    ),
    "ninja": ("ninja-build/ninja", "fc6bb98eee5a9710055cb9fe74375a6523831e28", ["-DBUILD_TESTING=OFF"]),
    "yaml-cpp": ("jbeder/yaml-cpp", "c3f81127320662deb3e28f4da0a511f1faecd860", ["-DYAML_CPP_BUILD_TESTS=OFF"]),
    "json-c": ("json-c/json-c", "d17ad9d1863ebbf39993706140bf67847b7add0f", ["-DBUILD_STATIC_LIBS=OFF"]),
    "box2d": (
        "erincatto/box2d",
        "617d32ab02570930625bbcb8479f54be9bf8d045",
        ["-DBOX2D_SAMPLES=OFF", "-DBOX2D_UNIT_TESTS=OFF"],
    ),
    "benchmark": (
        "google/benchmark",
        "267a11154f14269384879dc7f6b8d25acb3684db",
        ["-DBENCHMARK_ENABLE_GTEST_TESTS=OFF"],
    ),
    "c-ares": ("c-ares/c-ares", "589b5887d47736e5b70a1fddaf9bf90297adde65", []),
}
Entry = dict[str, Any]
_SIZES = 2_000, 20_000
# `check` has to look at every chain, and still ends with status 0.
_RULES = """[[rules]]
name = "Nothing reaches a header that nothing names"
must_not_reach = ["<no/such/header.h>"]
allow_unmatched = true
"""


def checkout(project: str) -> Path:
    repository, commit, _ = PROJECTS[project]

    def clone(folder: Path) -> None:
        fetch = ["fetch", "--depth=1", f"https://github.com/{repository}.git", commit]
        for step, *arguments in (["init"], fetch, ["checkout", "--detach", commit]):
            subprocess.run(["git", step, "--quiet", *arguments], cwd=folder, check=True)
        if project != "pico-sdk":  # its submodules are large libraries, which its own code does not need
            subprocess.run(["git", "submodule", "update", "--quiet", "--init"], cwd=folder, check=True)

    return made_once(project, clone).resolve()


def configured(project: str) -> Path:
    """A database holds its folder's path, so unlike `made_once` this works in place."""
    source, folder = checkout(project), WORK.resolve() / f"{project}-build"
    if (folder / "compile_commands.json").exists():
        return folder
    folder.mkdir(exist_ok=True)

    def run(*command: object, cwd: Path = folder) -> None:
        subprocess.run(list(map(str, command)), cwd=cwd, check=True, stdout=subprocess.DEVNULL)

    if project == "htop":
        run("./autogen.sh", cwd=source)
        run(source / "configure")
        run("bear", "--", "make", "-j2")
        return folder
    compilers = [] if project == "pico-sdk" else ["-DCMAKE_C_COMPILER=gcc", "-DCMAKE_CXX_COMPILER=g++"]
    run("cmake", source, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *compilers, *PROJECTS[project][2])
    if project == "libgit2":  # its tests include a generated header
        for suite in ("libgit2", "util"):
            run("make", "-f", f"tests/{suite}/CMakeFiles/{suite}_tests.dir/build.make", f"tests/{suite}/clar_suite.h")
    return folder


def generated_code(size: int) -> Path:
    """Modules of 100 files on a shared core, so that a file's reach does not grow with the project."""

    def generate(folder: Path) -> None:
        chance = random.Random(size)

        def write(path: str, includes: list[str], optional: str = "") -> None:
            lines = ["#pragma once"] * path.endswith(".h") + ["#include <vector>"]
            lines += [f'#include "{other}"' for other in includes]
            lines += ["#ifdef _WIN32", f'#include "{optional}"', "#endif"] * bool(optional)
            lines += [f"struct {Path(path).stem}Type {{"]
            lines += [f"  {Path(other).stem}Type member{at};" for at, other in enumerate(includes)]
            lines += [f"  int method{at}(int value) {{ return value + {at}; }}  // a comment" for at in range(40)]
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text("\n".join([*lines, "};\n"]))

        core = [f"core/Core{number}.h" for number in range(100)]
        for at, path in enumerate(core):
            write(path, chance.sample(core[: at // 2], min(at // 2, 2)))
        for module in range(size // 100 - 1):
            own = [f"group{module // 10}/module{module}/Module{module}Part{number}.h" for number in range(50)]
            for at, path in enumerate(own):
                write(path, [chance.choice(core), *chance.sample(own[: at // 2], min(at // 2, 2))])
                write(path.replace(".h", "Impl.cpp"), [path, *chance.sample(own, 2)], chance.choice(core))
        # Otherwise git would answer for this repository, which ignores the folder.
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)

    return made_once(f"generated-code-{size}", generate)


def _check_seconds(source: Path) -> float:
    (rules := WORK / "code-rules.toml").write_text(_RULES)

    def measure() -> float:
        forget_builds()
        return timed(COMMAND, "check", "-i", source, "-c", rules).seconds

    return typical(measure)


def without_database() -> Iterator[Row]:
    def row(name: str, source: Path) -> tuple[Row, float, float]:
        built, checked = cold_build(source), _check_seconds(source)
        cost = f"{built.seconds:.1f} s, {built.megabytes} MB"
        return {"Project": name, "Cold build": cost, "Cold check": f"{checked:.2f} s"}, built.seconds, checked

    yield row("rocksdb", checkout("rocksdb"))[0]
    small, large = (row(f"{size:,} generated files", generated_code(size)) for size in _SIZES)
    yield from (small[0], large[0])
    yield {"Project": "Ratio", "Cold build": f"{large[1] / small[1]:.1f}", "Cold check": f"{large[2] / small[2]:.1f}"}


def without_output(entry: Entry) -> list[str]:
    words = entry.get("arguments") or shlex.split(entry["command"])
    at = words.index("-o")
    return [*words[:at], *words[at + 2 :]]


def _dependencies(entry: Entry) -> str | None:
    """What `gcc -M` prints for a command, or None if the source does not preprocess."""
    done = subprocess.run([*without_output(entry), "-M"], cwd=entry["directory"], capture_output=True, text=True)
    return None if done.returncode else done.stdout


def _ask_gcc(source: Path, entries: list[Entry]) -> tuple[float, dict[str, set[str]], int]:
    """The seconds, the files of the checkout that each of its sources reaches, and how many commands failed."""
    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        printed = list(pool.map(_dependencies, entries))
    seconds, reached = time.perf_counter() - start, defaultdict(set)
    for entry, rule in zip(entries, printed, strict=True):
        names = shlex.split((rule or "").replace("\\\n", " "))[1:]
        own, *paths = (Path(os.path.realpath(Path(entry["directory"], name))) for name in (entry["file"], *names))
        if rule and own.is_relative_to(source):
            inside = (path.relative_to(source).as_posix() for path in paths if path.is_relative_to(source))
            reached[own.relative_to(source).as_posix()].update(inside)
    return seconds, reached, printed.count(None)


def _our_reach(source: Path, sources: list[str]) -> dict[str, set[str]]:
    """The same from the last site, through generated headers too."""
    indexed = IndexedGraph(from_json((SITE / "graph.json").read_text()))
    node_of = {indexed.files[node].path: node for node in indexed.project}
    inside = {node: path for path, node in node_of.items() if (source / path).is_file()}
    reached = {path: members(indexed.reach_from(node_of[path]).files) for path in sources}
    return {path: {inside[node] for node in nodes if node in inside} for path, nodes in reached.items()}


@contextmanager
def _appended(path: Path, line: str) -> Iterator[None]:
    original = path.read_bytes()
    try:
        path.write_bytes(original + f"\n{line}\n".encode())
        yield
    finally:
        path.write_bytes(original)


def database_row(project: str) -> Row:
    source, folder = checkout(project), configured(project)
    entries = json.loads((folder / "compile_commands.json").read_bytes())
    gcc_seconds, theirs, failed = _ask_gcc(source, entries)
    # The source that reaches most, and its header that most sources reach.
    heaviest = max(sorted(theirs), key=lambda one: len(theirs[one]))
    header = max(sorted(theirs[heaviest] - {heaviest}), key=lambda one: sum(one in some for some in theirs.values()))

    def seconds_of(*question: str) -> float:
        return timed(COMMAND, *question, "-i", source, "-p", folder).seconds

    forget_builds()
    reading = seconds_of("why", heaviest, header)
    seconds_of("hotspots")  # `why` does not trace names, so this fills the rest of the cache
    with _appended(source / header, "/* an edit */ extern int includemap_benchmark;"):
        after_edit = seconds_of("hotspots")
    with _appended(source / heaviest, "#include <iso646.h>"):
        after_include = seconds_of("hotspots")
    build(source, "-p", str(folder))
    ours = _our_reach(source, list(theirs))
    return {
        "Project": project,
        "Commands": f"{len(entries):,}" + f", of which {failed:,} fail" * bool(failed),
        "`gcc -M`": f"{gcc_seconds:.1f} s",
        "Cold `why`": f"{reading:.1f} s",
        "Ratio": f"{reading / gcc_seconds:.2f}",
        "Sources": f"{len(theirs):,}",
        "Reach just what GCC lists": f"{sum(theirs[one] == ours[one] for one in theirs):,}",
        "`hotspots` after an edit": f"{after_edit:.1f} s",
        "After a new include": f"{after_include:.1f} s",
        "Cache": f"{sum(path.stat().st_size for path in CACHE.rglob('*') if path.is_file()) / 1e6:.1f} MB",
    }


def with_database() -> Iterator[Row]:
    return map(database_row, ("leveldb", "libgit2", "htop", "libzmq", "pico-sdk"))
