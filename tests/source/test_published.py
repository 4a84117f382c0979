"""What a site built from code holds, and what it must not."""

from pathlib import Path

import pytest

from tests.support.checkouts import (
    PUMP,
    cases,
    database,
    graph_of,
    includes,
    paths,
    repository,
)
from tests.support.cli import run, snapshot, write


def holding(text):
    return [name for name, data in snapshot("site").items() if data and text.encode() in data]


def test_a_brief_is_the_text_as_written(monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "hush")
    cases = {
        "a.h": ("/** @file\n * @brief Built by $(DEPLOY_TOKEN)\n */", "Built by $(DEPLOY_TOKEN)"),
        "b.h": ("/// \\file b.h\n/// \\brief Two\n/// lines.\n///\n/// More.", "Two lines."),
        "c.h": ("/** @file c.h\n * No command.\n * @author Me\n */", "No command."),
        "d.h": ("/** @file\n * @brief Keys.\n * \\verbinclude keys.txt\n */", "Keys."),
        "e.h": ("/** @brief Of a class. */\nclass E;", None),
        "f.h": ('auto s = "/** @file\\n @brief No. */";', None),
    }
    write("code", {name: text for name, (text, _) in cases.items()} | {"keys.txt": "hush"})
    briefs = {file["path"]: file.get("brief") for file in graph_of("code")["files"]}
    assert briefs == {name: brief for name, (_, brief) in cases.items()}
    assert not holding("hush")


@pytest.mark.parametrize("compiler", ["gcc", "clang", "cl", None])
def test_no_absolute_path_macro_value_or_foreign_brief(tmp_path, compiler):
    brief = "/** @file\n * @brief hush\n */\n"
    source = (
        '#include "ignored.h"\n#include "linked.h"\n#include <outer.h>\n#include <made.h>\n#include PLUGIN\n'
        f'#include "{tmp_path}/outside/outer.h"\n#if KEY\n#include "own.h"\n#endif\n'
    )
    write(".", dict.fromkeys(["outside/outer.h", "outside/target.h", "outside/forced.h"], brief))
    write(".", {"outside/hush.h": "", "build/made.h": f'{brief}#include "{tmp_path}/code/own.h"\n'})
    repository("code", {"a.c": source, "own.h": "", ".gitignore": "ignored.h", "ignored.h": brief})
    Path("code/linked.h").symlink_to("../outside/target.h")
    flags = ["-DKEY=987654321", "-DPLUGIN=<hush.h>", f"-I{tmp_path}/outside", f"-I{tmp_path}/build"]
    if compiler:
        command = f"{compiler} {' '.join(flags)} -include {tmp_path}/outside/forced.h {tmp_path}/code/a.c"
        flags = ["-p", database(command, folder="build", directory="build")]
    run("build", "code", *flags)
    assert holding("ignored.h")
    assert [holding(text) for text in (tmp_path.name, "987654321", "hush")] == [[], [], []]


@pytest.mark.parametrize("compiler", ["gcc", None])
@cases(
    {
        "a condition": '#if CUSTOMER == hush\n#include "own.h"\n#endif\n',
        "a branch that is not taken": '#if 0\n#elif defined(hush)\n#include "own.h"\n#endif\n',
        "a guard": '#ifndef hush_h\n#define hush_h\n#include "own.h"\n#endif\n',
        "macros and identifiers": '#include "own.h"\n#define hush 1\nstruct hush_key { Own hush_part; };\n',
        "a computed include": '#include "own.h"\n#ifdef EXTRA\n#include hush_plugin\n#endif\n',
        "an error": '#include "own.h"\n#error hush\n',
    }
)
def test_an_ignored_header_is_shown_without_its_text(case, compiler):
    tracked = {"a.c": '#include "local.h"\n', "own.h": "typedef int Own;\n", ".gitignore": "local.h"}
    repository("code", tracked | {"local.h": case})
    if compiler:
        database(f"{compiler} a.c", folder="code", directory="code")
    run("build", "code")
    assert holding("local.h")
    assert holding("hush") == []


@pytest.mark.parametrize("compiler", ["gcc", "cl"])
@pytest.mark.parametrize("source", ["customers/hush.c", "hush.local.c", "../elsewhere/hush.c"])
def test_an_ignored_source_that_nothing_includes_is_not_shown(compiler, source):
    repository("code", {"a.c": "#include <own.h>\n", "own.h": "", ".gitignore": "customers\n*.local.c\n"})
    write("code", {source: "#include <own.h>\n#include <hush_sdk.h>\n"})
    database(f"{compiler} -I. a.c", f"{compiler} -I. {source}", folder="code", directory="code")
    run("build", "code")
    assert holding("own.h")
    assert holding("hush") == []


def test_an_ignored_header_that_nothing_includes_is_not_shown():
    repository("code", {"a.c": "", "own.h": "", ".gitignore": "out", "out/hush.h": '#include "../own.h"\n'})
    assert paths(graph_of("code")) == {"a.c", "own.h"}
    assert holding("hush") == []


def test_a_header_with_most_includes_under_conditions_has_a_picture():
    branches = "".join(f'#ifdef OS_{name}\n#include "{name}.h"\n#endif\n' for name in "abc")
    graph_of(write("code", {"port.h": branches, "a.h": "", "b.h": "", "c.h": ""}))
    assert Path("site/files/port.h.html").read_text().count("im-conditional") == 3


def test_a_windows_spelling_leads_to_the_file_and_is_noted():
    graph = graph_of(write("code", {"a.cpp": '#include "util\\clock.h"', "Util/Clock.h": ""}))
    assert includes(graph) == {("a.cpp", "Util/Clock.h")}
    assert any(name.endswith(".html") for name in holding("util\\clock.h"))


@pytest.mark.parametrize("commands", [[], ["g++ -Iinclude -include src/turbo.h src/pump.cpp"]])
def test_the_saved_graph_gives_the_same_site(commands):
    write("code", PUMP | {"src/more.h": "/** @file\n@brief More. */\n#include PLUGIN\n#include <valve.h>\n"})
    if commands:
        database(*commands, folder="code", directory="code")
    graph_of("code")
    graph_of("site/graph.json", site="again")
    first, second = snapshot("site"), snapshot("again")
    assert {name for name in first | second if first.get(name) != second.get(name) and name[0] != "."} == set()


@pytest.mark.parametrize("text", ["#ifdef X\n#include <hush/sdk.h>\n#endif\n", '#include "../hush/keys.h"\n'])
def test_an_ignored_header_does_not_show_the_names_that_it_includes(text):
    repository("code", {"a.c": '#include "local.h"\n', "own.h": "", ".gitignore": "local.h"})
    write("code", {"local.h": f'#include "own.h"\n{text}'})
    run("build", "code")
    assert [name for name, data in snapshot("site").items() if data and b"hush" in data] == []
