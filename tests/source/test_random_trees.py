"""Holds the reader to the real compilers. TREES=200 runs for minutes."""

import os
import random
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.cli import write
from tests.support.trees import (
    FOLDERS,
    NAMES,
    SOURCES,
    compilers_view,
    pairs,
    random_flags,
    random_text,
    random_tree,
    read,
    write_database,
)

TREES = int(os.environ.get("TREES", 6))
COMPILERS = ["g++", "clang++"]


def seeds(compiler, count):
    """Each compiler has trees of its own."""
    return range(COMPILERS.index(compiler), count * len(COMPILERS), len(COMPILERS))


def reach(edges, start):
    found = {start}
    while more := {head for tail, head in edges if tail in found} - found:
        found |= more
    return found


def lines_run(top, words, graph):
    """Each include line that the compiler ran, as a `#pragma` put on the line before it shows."""
    copy = {path.relative_to(top).as_posix(): path.read_text() for path in Path(top).rglob("*.[hc]*")}
    marked = {}
    for file in graph.project_files:
        lines = copy[file.path].split("\n")
        for line in {one.line for one in (*graph.includes, *graph.not_followed) if one.includer == file.id}:
            at = line - 1 - lines[line - 1].startswith("b */")
            lines[at] = f"#pragma ran {file.id} {line}\n{lines[at]}"
        marked[file.path] = "\n".join(lines)
    folder = write(f"{top}-marked", copy | marked)
    output = subprocess.run([*words, "-w", "-E"], cwd=folder, capture_output=True, text=True, check=True).stdout
    return {(file_id, int(line)) for file_id, line in re.findall(r"#pragma ran (\S+) (\d+)", output)}


@pytest.mark.parametrize("compiler", COMPILERS)
def test_with_a_database_the_includes_are_the_compilers(compiler):
    for seed in seeds(compiler, TREES):
        chance, top = random.Random(seed), f"tree{seed}"
        system = random_tree(chance, top)
        commands = [[compiler, *random_flags(chance), f"-isystem{system}", source] for source in SOURCES]
        write_database(top, commands)
        graph = read(top)
        views = [compilers_view(top, words) for words in commands]
        opened = set().union(*(files for _, files in views))
        taken = [one for one in graph.includes if graph.by_id[one.includer].known_from == "compiler"]
        assert {file.path for file in graph.files if file.known_from == "compiler"} - {None} == opened, seed
        assert set().union(*(entered for entered, _ in views)) <= pairs(graph, taken), seed
        assert {head for _, head in pairs(graph, taken)} <= opened, seed
        ran = set().union(*(lines_run(top, words, graph) for words in commands))
        assert {(one.includer, one.line) for one in taken} <= ran, seed
        for words, (_, files) in zip(commands, views, strict=True):
            assert files <= reach(pairs(graph, taken), words[-1]), seed


@pytest.mark.parametrize("compiler", COMPILERS)
def test_without_one_nothing_is_missing_and_nothing_stated_is_skipped(compiler):
    stated_under_if = 0
    for seed in range(20, 20 + 2 * TREES):  # of the first 48, only 22 and 28 state an include under an #if
        chance, top = random.Random(seed), f"tree{seed}"
        system = random_tree(chance, top)
        folders = chance.sample(FOLDERS, 4)
        graph = read(top, include_dirs=tuple(Path(top, folder) for folder in folders))
        known = pairs(graph, [*graph.includes, *graph.not_followed])
        for source in SOURCES:
            plain = [compiler, *(f"-I{folder}" for folder in folders), f"-isystem{system}"]
            macros = [flag for flag in random_flags(chance) if flag.startswith("-D")]
            entered, opened = compilers_view(top, [*plain, source])
            assert entered | compilers_view(top, [*plain, *macros, source])[0] <= known, seed
            stated = [one for one in graph.includes if one.evidence == "stated"]
            stated = [one for one in stated if graph.by_id[one.includer].path in opened]
            assert {(one.includer, one.line) for one in stated} <= lines_run(top, [*plain, source], graph), seed
            assert {head for _, head in pairs(graph, stated)} <= opened, seed
            stated_under_if += sum(bool(one.condition) for one in stated)
    assert stated_under_if  # calling every condition unknown would pass too


def test_after_any_edit_a_cached_answer_equals_a_cold_one(monkeypatch, tmp_path):
    for seed in range(TREES // 3):
        chance, top = random.Random(seed), f"tree{seed}"
        system = random_tree(chance, top)
        write(top, {".gitignore": "/c/\n"})
        write_database(top, [["g++", *random_flags(chance), f"-isystem{system}", source] for source in SOURCES])
        for edit in range(10):
            path = Path(top, chance.choice([*SOURCES, *(f"{folder}/{name}" for folder in FOLDERS for name in NAMES)]))
            roll = chance.random()
            if roll < 0.2 and path.exists():
                path.write_text("// a line more\n" + path.read_text())
            elif roll < 0.4 and path.suffix == ".h":
                (path if path.exists() else system / path.name).unlink(missing_ok=True)
            else:
                path.write_text(random_text(chance, path.relative_to(top).as_posix()))
            cached = read(top)
            with monkeypatch.context() as cold:
                cold.setenv("XDG_CACHE_HOME", str(tmp_path / f"cold-{seed}-{edit}"))
                assert cached == read(top), (seed, edit)
