"""The shortcuts that large trees need give the answers of the long way."""

import os
import random
import subprocess
from pathlib import Path

from generator.model.bitset import bit_set
from generator.model.digraph import goals_reached, strongly_connected_components, transitive_closure
from generator.source import search
from generator.source.files import Files
from generator.source.tree import list_checkout
from tests.support.cli import COMMAND, write
from tests.support.trees import pairs, read


def test_a_name_is_sought_only_in_the_include_folders_that_may_hold_it(monkeypatch):
    files = {f"m{number}/include/app/m{number}/api.h": "" for number in range(40)}
    write("tree", files | {"main.c": "#include <app/m7/api.h>\n"})
    asked, file_at = [], search.Finder._file_at
    monkeypatch.setattr(search.Finder, "_file_at", lambda *arguments: asked.append(arguments) or file_at(*arguments))
    graph = read("tree")
    assert pairs(graph, graph.includes) == {("main.c", "m7/include/app/m7/api.h")}
    assert len(asked) < 5


def test_only_the_files_that_change_a_tested_macro_are_scanned_in_full(monkeypatch):
    files = {
        "main.c": '#include "level.h"\n#include "registers.h"\n#if LEVEL > 1\n#include "extra.h"\n#endif\n',
        "level.h": '#pragma once\n#include "base.h"\n#ifdef BASE\n#define UNUSED\n#define LEVEL BASE\n#endif\n',
        "base.h": "#pragma once\n#define OTHER\n#define BASE 2\n",
        "registers.h": "#pragma once\n#define R0 0\n#define R1 1\n",
        "extra.h": "",
    }
    scanned, scan = set(), Files.scan
    monkeypatch.setattr(Files, "scan", lambda self, path: scanned.add(os.path.basename(path)) or scan(self, path))
    graph = read(write("tree", files))
    assert ("main.c", "extra.h") in pairs(graph, graph.includes)
    assert scanned == {"level.h", "base.h"}


def test_without_a_repository_the_gitignore_files_leave_out_what_git_would():
    patterns = ["*.o.h", "/top.h", "gen/", "a/**/deep.h", "\\#*#", "[xy].h", "[!a]z.h", "sp\\ ace.h", "?q.h", "b/*"]
    names = ["m.o.h", "top.h", "gen/g.h", "deep.h", "#e#", "x.h", "az.h", "bz.h", "sp ace.h", "1q.h", "keep.h"]
    for seed in range(10):
        chosen = [*random.Random(seed).sample(patterns, 5), "!keep.h"]
        files = {f"{folder}{name}": "" for folder in ("", "a/", "a/c/", "b/") for name in names}
        top = write(f"tree{seed}", files | {".gitignore": "\n".join(chosen)}).resolve()
        ours = {Path(path).relative_to(top).as_posix() for path in list_checkout([str(top)]).files}
        subprocess.run(["git", "init", "--quiet"], cwd=top, check=True)
        listed = subprocess.check_output(
            ["git", "ls-files", "-z", "--others", "--exclude-standard"], cwd=top, text=True
        )
        assert ours == set(listed.split("\0")) - {"", ".gitignore"}, chosen


def test_the_goals_reached_are_those_of_the_whole_closure():
    chance = random.Random(1)
    for _ in range(200):
        successors = [chance.sample(range(12), chance.randint(0, 2)) for _ in range(12)]
        components, goals = strongly_connected_components(successors), bit_set(chance.sample(range(12), 3))
        whole = transitive_closure(successors, components)
        assert goals_reached(successors, components, goals) == [reach & goals for reach in whole]


def test_pasted_names_do_not_depend_on_the_order_of_sets():
    files = {
        "paste.h": "#define JOIN(a) GLUE(get_, a) a##_id\n#define OUTER(a) JOIN(a)\n",
        "names.h": "int get_size(void);\n",
        "user.h": '#include "paste.h"\n#include "names.h"\nint x = OUTER(size);\n',
    }
    write("tree", files)
    for seed in range(6):
        environment = os.environ | {"PYTHONHASHSEED": str(seed)}
        answer = subprocess.check_output([COMMAND, "hotspots", "-i", "tree", "--json"], env=environment, text=True)
        assert '"none_seen"' not in answer
