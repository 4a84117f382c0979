"""After an edit, only a part of a tree is resolved again, and the graph is that of a first reading. Raise TREES."""

import os
import random
import tempfile
import time
from pathlib import Path

import pytest

from generator.output.cache import Stamp
from generator.pipeline import Pipeline
from generator.settings import Settings
from generator.source import file_cache, last_reading
from generator.source.assembly import Assembly, Audience
from tests.support.cli import write
from tests.support.trees import MACROS, NAMES, random_lines, random_tree

TREES = int(os.environ.get("TREES", "25"))
_EDITS_A_TREE = 12


@pytest.fixture
def assembled(monkeypatch):
    """The names of the files that have been assembled since this list was last cleared."""
    names, add = [], Assembly._add_includes_of

    def noting(self, path):
        names.append(os.path.basename(path))
        return add(self, path)

    monkeypatch.setattr(Assembly, "_add_includes_of", noting)
    return names


def read(top="tree", audience=Audience.USER, **settings):
    warnings = []
    pipeline = Pipeline(Settings(input=(Path(top),), **settings), warnings, 1)
    return pipeline.load(needs_uses=False, audience=audience).indexed.graph, warnings


def read_with_no_cache(*arguments, **settings):
    with tempfile.TemporaryDirectory() as empty, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", empty)
        return read(*arguments, **settings)


def followed(graph):
    return {(graph.by_id[one.includer].name, graph.by_id[one.included].name) for one in graph.includes}


def random_include(chance):
    name = chance.choice([*NAMES, *NAMES, "a/h1.h", "made.h", "vector", "alpha/x.h", "table.def"])
    return chance.choice([f'#include "{name}"', f"#include <{name}>"])


def edit_a_line(chance, path):
    lines = path.read_text().split("\n")
    place, roll = chance.randrange(len(lines)), chance.random()
    includes = [at for at, line in enumerate(lines) if line.startswith("#include")]
    if roll < 0.45:
        lines.insert(place, random_include(chance))
    elif roll < 0.7 and includes:
        moved = lines.pop(chance.choice(includes))
        if chance.random() < 0.4:
            lines.insert(place, moved)
    elif roll < 0.8:
        lines.insert(place, f"#if {chance.choice(MACROS)}\n{random_include(chance)}\n#endif")
    elif roll < 0.9:
        lines.insert(place, chance.choice(["", "int more;", "#define UNTESTED 1", "#define ALPHA_X 1"]))
    else:
        lines[place:place] = random_lines(chance)
    path.write_text("\n".join(lines))


def edit_the_tree(chance, top):
    roll = chance.random()
    if roll < 0.04:
        write(top, {f"{chance.choice(['a', 'b', 'out'])}/{chance.choice(NAMES)}": "#pragma once\n"})
    elif roll < 0.08:
        write(f"{top}-library", {chance.choice([*NAMES, "vector"]): f"#define {chance.choice(MACROS)} 1\n"})
    else:
        files = sorted(path for path in top.rglob("*.*") if not path.name.startswith("."))
        for path in chance.sample(files, chance.choice([1, 1, 1, 2, 3])):
            edit_a_line(chance, path)


def test_any_edit_gives_the_graph_and_warnings_of_a_run_with_no_cache(assembled):
    partial_readings = 0
    for seed in range(TREES):
        chance, top = random.Random(seed), Path(f"tree{seed}").absolute()
        random_tree(chance, top)
        write(top, {"a/table.def": '#include "h0.h"\n', "c/lib.h": "#ifndef ALPHA_X\n#include <h1.h>\n#endif\n"})
        if chance.random() < 0.3:
            write(top, {".gitignore": "out/\n", "out/made.h": '#include "h2.h"\n'})
        if chance.random() < 0.2:
            (top / "b/alias.cc").symlink_to("../a/one.cc")
        library = write(f"{top}-library", {"unused.h": ""}).absolute()
        folders = chance.sample([top / "a", top / "b", top / "c", library], chance.randint(0, 4))
        settings = {"audience": chance.choice(list(Audience)), "include_dirs": tuple(folders)}
        read(top, **settings)
        for step in range(_EDITS_A_TREE):
            edit_the_tree(chance, top)
            assembled.clear()
            graph, warnings = read(top, **settings)
            partial_readings += len(assembled) < len(graph.project_files)
            assert (graph, warnings) == read_with_no_cache(top, **settings), f"seed {seed}, edit {step}"
    assert partial_readings > TREES * _EDITS_A_TREE / 5


FEATURE = {
    "feature.h": "#pragma once\n#define FAST 1\n",
    "base.h": "#pragma once\n",
    "user.h": '#pragma once\n#include "base.h"\n#if FAST\n#include "fast.h"\n#endif\n',
    "fast.h": "#pragma once\n",
    "main.c": '#include "user.h"\n',
    "other.c": '#include "base.h"\n',
}


def test_an_added_include_is_assembled_with_the_includers_whose_conditions_it_settles(assembled):
    write("tree", FEATURE)
    assert ("user.h", "fast.h") not in followed(read()[0])
    write("tree", {"base.h": '#pragma once\n#include "feature.h"\n'})
    assembled.clear()
    assert ("user.h", "fast.h") in followed(read()[0])
    assert sorted(assembled) == ["base.h", "user.h"]


def test_a_changed_macro_is_heeded_in_files_that_were_not_edited():
    write("tree", FEATURE | {"base.h": '#pragma once\n#include "feature.h"\n'})
    assert ("user.h", "fast.h") in followed(read()[0])
    write("tree", {"feature.h": "#pragma once\n#define FAST 0\n"})
    assert ("user.h", "fast.h") not in followed(read()[0])


def test_a_link_to_a_folder_that_appears_changes_where_includes_lead():
    write("tree", {"main.c": "#include <asm/io.h>\n", "x86/io.h": "", "i/a.h": "", "j/b.h": "", "k/c.h": ""})
    folders = tuple(Path("tree", name).absolute() for name in "ijk")
    assert followed(read(include_dirs=folders)[0]) == {("main.c", "asm/io.h")}
    Path("tree/i/asm").symlink_to("../x86")
    assert followed(read(include_dirs=folders)[0]) == {("main.c", "io.h")}


def test_an_editors_hidden_file_is_no_reason_to_start_again(assembled):
    write("tree", FEATURE)
    read()
    write("tree", {".main.c.swp": "x", "main.c": '#include "base.h"\n'})
    assembled.clear()
    read()
    assert assembled == ["main.c"]


def test_after_many_edits_the_whole_is_read_and_kept_again(assembled, monkeypatch):
    monkeypatch.setattr(last_reading, "_MOST_EDITED", 1)
    write("tree", FEATURE)
    read()
    write("tree", {"main.c": '#include "base.h"\n', "other.c": '#include "user.h"\n'})
    assembled.clear()
    read()
    read()
    assert sorted(assembled) == sorted(FEATURE)


def test_a_file_is_opened_again_only_if_its_stamp_changed(monkeypatch):
    monkeypatch.setattr(file_cache, "_COARSEST_TICK_NS", 0)
    write("tree", FEATURE)
    read()
    opened, read_bytes = [], file_cache.read_bytes
    monkeypatch.setattr(file_cache, "read_bytes", lambda path, limit: opened.append(path) or read_bytes(path, limit))
    main = Path("tree/main.c")
    before = main.stat()
    replacement = write("elsewhere", {"main.c": '#include "fast.h"\n'}) / "main.c"
    os.utime(replacement, ns=(before.st_atime_ns, before.st_mtime_ns))
    replacement.replace(main)
    assert ("main.c", "fast.h") in followed(read()[0])
    assert opened == [str(main.resolve())]


FAST_IF = '#if {}\n#include "fast.h"\n#endif\n'


def test_an_edit_that_tests_a_macro_for_the_first_time():
    write("tree", FEATURE | {"feature.h": "#pragma once\n#define FAST 1\n#define WIDE 1\n"})
    read()
    write("tree", {"other.c": '#include "feature.h"\n' + FAST_IF.format("WIDE")})
    assert ("other.c", "fast.h") in followed(read()[0])


def test_a_header_that_loses_its_pragma_once():
    """A header that may be read twice may leave any of its values."""
    defines = "#define FAST 0\n#undef FAST\n#define FAST 1\n"
    user = '#include "feature.h"\n' + FAST_IF.format("FAST")
    write("tree", FEATURE | {"feature.h": f"#pragma once\n{defines}", "other.c": user})
    assert ("other.c", "fast.h") in followed(read()[0])
    write("tree", {"feature.h": f"#pragma pack()\n{defines}"})
    assert ("other.c", "fast.h") not in followed(read()[0])


def test_other_macros_on_the_command_line():
    write("tree", FEATURE)
    assert ("user.h", "fast.h") in followed(read(defines=("FAST=1",))[0])
    assert ("user.h", "fast.h") not in followed(read(defines=("FAST=0",))[0])


def test_a_changed_template_of_a_generated_header():
    def may_configure_libraries():
        return next(file.configures_libraries for file in read()[0].files if file.name == "config.h")

    write("tree", {"main.c": '#include "config.h"\n', "config.h": "", "config.h.in": "#define VERSION 1\n"})
    assert not may_configure_libraries()
    write("tree", {"config.h.in": "#cmakedefine _GNU_SOURCE\n"})
    assert may_configure_libraries()


def test_an_unreadable_file_is_warned_of_again_when_nothing_has_changed():
    write("tree", FEATURE | {"base.h": b"\0\0"})
    assert [warning.kind for warning in read()[1]] == ["not read"]
    assert [warning.kind for warning in read()[1]] == ["not read"]


def test_two_writes_within_one_tick_of_the_clock(monkeypatch):
    tick = Stamp(size=1, modified=time.time_ns() + 60 * 10**9, changed=0, inode=1)
    monkeypatch.setattr(file_cache, "stamp", lambda path: tick)
    write("tree", FEATURE)
    read()
    write("tree", {"main.c": '#include "fast.h"\n'})
    assert ("main.c", "fast.h") in followed(read()[0])
