import shutil
from pathlib import Path

import pytest

from tests.support.checkouts import (
    BAN,
    COG,
    PUMP,
    PUMP_INCLUDES,
    TURBO,
    git,
    graph_of,
    includes,
    paths,
    repository,
    verdict,
)
from tests.support.cli import ARMNN, answer, run, snapshot, write
from tests.support.doxygen import run_doxygen


def test_a_clone_becomes_a_site_and_nothing_else_is_written():
    repository(".", PUMP | {"Doxyfile": 'INPUT_FILTER = "touch ran; cat"'})
    graph = graph_of(".")
    assert (paths(graph), includes(graph)) == (set(PUMP), PUMP_INCLUDES)
    assert {include["line"] for include in graph["includes"]} == {1, 2, 3}
    assert graph["project"] == Path.cwd().name
    assert git("status", "--porcelain", "--ignored") == "?? site/\n"
    assert "nothing changed" in run("build", ".").stdout


def test_paths_start_at_the_repository():
    repository(".", PUMP)
    assert paths(graph_of("src")) == {"src/pump.cpp", "src/turbo.h"}
    assert includes(graph_of("src", "include")) == PUMP_INCLUDES


@pytest.mark.parametrize("way", ["repository", "archive", "inside an ignored folder"])
def test_what_git_ignores_is_left_out(way):
    ignoring = {".gitignore": "/out/\n*.gen.h\n[z-a]\n", "src/.gitignore": "local.h"}
    ignored = dict.fromkeys(["out/a.h", "src/b.gen.h", "src/local.h", "out/html/a_8h__incl.map"], "")
    if way == "inside an ignored folder":
        repository(".", {".gitignore": "pump"})
    (repository if way == "repository" else write)("pump", PUMP | ignoring | ignored)
    write("pump", {"new.h": "", "b/CMakeCache.txt": "", "b/probe.c": "", ".hidden/c.h": ""})
    assert paths(graph_of("pump")) == {*PUMP, "new.h"}


def test_git_has_the_last_word_and_nested_repositories_have_their_own():
    repository(".", PUMP)
    write(".", {".gitignore": "turbo.h", ".git/info/exclude": "mine.h", "mine.h": ""})
    repository("lib", {"kept.h": "", ".gitignore": "made.h", "made.h": ""})
    assert paths(graph_of(".")) == {*PUMP, "lib/kept.h"}


def test_no_other_program_is_needed(monkeypatch):
    repository("pump", PUMP | {".gitignore": "mine.h", "mine.h": ""})
    monkeypatch.setenv("PATH", "")
    assert paths(graph_of("pump")) == set(PUMP)


def test_other_endings_count_where_they_are_included():
    files = {"a.cpp": '#include "Core"\n#include <version>', "Core": '#include "ops.def"', "ops.def": "OP(add)"}
    write("pump", files | {"exports.def": "EXPORTS", "version": "1.0", "plot.m": "x = 1", "README.md": "# A"})
    graph = graph_of("pump")
    assert (paths(graph), includes(graph)) == (set(files), {("a.cpp", "Core"), ("Core", "ops.def")})


def test_odd_names_and_values():
    top = 'my "é" $(HOME), #1'
    test = '#if N == 3 && defined(TEXT) && defined(ODD)\n#include "c, #é.h"\n#endif\n'
    write(top, {"a b.cpp": test, "ünï one/c, #é.h": "", "two/c, #é.h": ""})
    graph = graph_of(top, "-I", "ünï one", "-D", 'TEXT="é, # x"', "-D", "ODD=\\", "-DN=1 + 2")
    assert includes(graph) == {("a b.cpp", "ünï one/c, #é.h")}
    write(top, {'q"uote.h': ""})
    assert 'q"uote.h' in paths(graph_of(top, "-I", "two"))


def test_links_add_no_second_copy():
    write(".", {"pump/src/a.h": "", "pump/b.cpp": "#include <pump/a.h>\n#include <alias.h>", "elsewhere/c.h": ""})
    Path("pump/include").mkdir()
    for link, target in {"include/pump": "../src", "alias.h": "src/a.h", "up": ".."}.items():
        Path("pump", link).symlink_to(target)
    Path("pump/more").symlink_to("../elsewhere")
    graph = graph_of("pump")
    assert (paths(graph), includes(graph)) == ({"src/a.h", "b.cpp", "more/c.h"}, {("b.cpp", "src/a.h")})


def test_an_include_that_could_mean_two_files_gets_one_warning():
    namesakes = dict.fromkeys(["x/include/port.h", "y/include/port.h", "x/time.h", "y/time.h"], "")
    write(".", namesakes | {"a.c": '#include "port.h"\n#include <time.h>', "b.c": '#include "port.h"'})
    (warning,) = run("build", ".", "--strict", status=1).stderr.splitlines()
    assert all(part in warning for part in ("2 includes", 'a.c includes "port.h"', "-I x/include, -I y/include"))
    write(".", {"includemap.toml": 'include_dirs = "y/include"'})
    assert includes(graph_of(".")) == {("a.c", "y/include/port.h"), ("b.c", "y/include/port.h")}
    assert ("a.c", "x/include/port.h") in includes(graph_of(".", "-I", "x/include"))
    assert "nowhere does not exist" in run("build", ".", "-I", "nowhere").stderr


def test_macros_come_from_the_settings_and_flags_win():
    write(".", PUMP | {"src/pump.cpp": '#if FAST\n#include "turbo.h"\n#endif', "includemap.toml": 'defines = "FAST"'})
    assert TURBO in includes(graph_of("."))
    assert TURBO not in includes(graph_of(".", "-DFAST=0"))
    assert "NAME=VALUE" in run("build", ".", "-D", "1 2", status=2).stderr


def test_vendored_code_at_the_top_is_pointed_out():
    chain = {f"test/gadget-1.2/{n}.h": f'#include "{n + 1}.h"' for n in range(25)}
    write(".", PUMP | chain)
    assert 'exclude = ["test/gadget-1.2/**"]' in run("build", ".").stderr
    for pattern, count in (("test/gadget-1.2/**", 4), ("!test/gadget-1.2/**", 29)):
        write(".", {"includemap.toml": f'exclude = ["{pattern}"]'})
        assert len(paths(graph_of("."))) == count
        assert "vendored" not in run("affected", "valve.h", "-i", ".").stderr


def test_a_stray_header_does_not_hide_saved_maps():
    shutil.copytree(ARMNN, "maps")
    write("maps", {"stray.h": ""})
    assert "5 maps" in run("build", "maps").stdout


def test_code_is_read_in_preference_to_old_output_inside_it():
    run_doxygen("docs", sources=write(".", BAN | {"pub/gear.h": ""}), EXTRACT_ALL="YES", HAVE_DOT="NO")
    assert verdict({"pub/gear.h": COG}) == "BROKEN"
    assert "file pages" in run("build", "docs/html").stdout


@pytest.mark.parametrize("site", [".", "..", "src"])
def test_the_site_is_not_written_among_the_code(site):
    before = snapshot(write(".", PUMP))
    assert "overlap" in run("build", ".", "-o", site, status=2).stderr
    assert snapshot(".") == before


def test_an_older_copy_is_read_as_the_newer_one_is():
    two_ports = {"lib/x/port.h": "", "lib/y/port.h": "", "lib/a.c": '#include "port.h"', "lib/b.h": ""}
    repository("new", two_ports)
    shutil.copytree("new/lib", "old")
    write("new", {"lib/x/port.h": '#include "../b.h"'})
    changes = answer("diff", "old", "new/lib", "-I", "new/lib/x", "--format", "json")
    assert changes["added"] == [{"from": "lib/x/port.h", "to": "lib/b.h"}]
    assert changes["removed"] == changes["files_moved"] == changes["files_added"] == []


def test_an_older_version_inside_the_newer_is_no_part_of_it():
    repository(".", PUMP)
    git("worktree", "add", "--detach", "base")
    assert paths(graph_of(".", "--since", "base")) == set(PUMP)
    assert answer("diff", "base", ".", "--format", "json")["files_added"] == []


@pytest.mark.parametrize("saved", ["old/graph.json", "graph.json"])
def test_a_saved_graph_in_the_checkout_does_not_stand_for_it(saved):
    graph_of(write("code", PUMP))
    write("code", {saved: Path("site/graph.json").read_bytes(), "new.h": ""})
    assert answer("diff", f"code/{saved}", "code", "--format", "json")["files_added"] == ["new.h"]


def test_a_repeated_build_has_todays_warnings():
    graph_of(write("code", PUMP))
    Path("code/loop.h").symlink_to("loop.h")
    assert "nothing changed" in run("build", "code", "--strict", status=1).stdout


@pytest.mark.parametrize(("folder", "name"), [("lib/own/", "plat.h"), ("", "Lib/plat.h")])
def test_a_header_that_only_its_name_leads_to_gives_its_macros(folder, name):
    files = {
        "x.h": f'#include "{name}"\n#if NEW\n#include "a.h"\n#else\n#include "b.h"\n#endif\n',
        "a.h": "",
        "b.h": "",
    }
    write("Lib", files | {f"{folder}plat.h": "#define NEW 1\n"})
    assert includes(graph_of("Lib")) == {("x.h", f"{folder}plat.h"), ("x.h", "a.h")}


def test_a_system_headers_name_means_the_systems_unless_its_folder_is_searched():
    write("code", {"lib/n.c": "#include <unistd.h>\n", "compat/unistd.h": ""})
    assert includes(graph_of("code")) == set()
    assert includes(graph_of("code", "-I", "compat")) == {("lib/n.c", "compat/unistd.h")}


def test_a_macro_that_names_a_header_is_seen_among_other_defines():
    defines = '#define WIDTH 1\n#define PORT "port.h"\n#define DEPTH 2\n'
    write("code", {"main.c": f"{defines}#include PORT\n", "port.h": ""})
    graph = graph_of("code")
    assert includes(graph) | includes(graph, "not_followed") == {("main.c", "port.h")}
