"""What may lead somewhere counts against OK and `complete`, with or without a database. Nothing else does."""

import pytest

from tests.support.checkouts import (
    BAN,
    COG,
    affected,
    cases,
    database,
    git,
    graph_of,
    paths,
    repository,
    verdict,
)
from tests.support.cli import run, write

SOURCE = "pub/gear.c"
AS_STRING = "#define QUOTE(x) #x\n#define NAME(x) QUOTE(x)\n"


def is_accounted_for(changed, source):
    files, is_complete = affected(changed)
    return source in files or not is_complete


@pytest.mark.parametrize("compiler", ["cl", "iccarm", "absent-elf-gcc", "gcc -fno-such-flag", "gcc -include unmade.h"])
@cases(
    {
        "a project's header": {SOURCE: '#include "../mid.h"\n', "mid.h": '#include "priv/cog.h"\n'},
        "a library's header": {
            SOURCE: "#include <sys/socket.h>\n",
            "includemap.toml": BAN["includemap.toml"].replace("priv/**", "<sys/socket.h>"),
        },
    }
)
def test_a_compiler_that_gives_no_answer_hides_no_breach(case, compiler):
    assert verdict(case) == "BROKEN"
    assert verdict(case, f"{compiler} {SOURCE}") == "BROKEN"


@pytest.mark.parametrize("commands", [["gcc other.c"], ["gcc gone.c"], [f"cp {SOURCE}"]], ids=str)
def test_a_source_that_the_database_lacks_still_breaks_a_rule(commands):
    assert verdict({SOURCE: COG, "other.c": ""}, *commands) == "BROKEN"


@pytest.mark.parametrize("changed", ["new.c", "shared.h"])
def test_a_source_that_the_database_lacks_is_not_dropped_in_silence(changed):
    repository(".", {"built.c": "", "new.c": '#include "shared.h"\n', "shared.h": ""})
    database("gcc built.c")
    assert affected(changed, "--sources") == ([], False)
    assert "new.c" in run("affected", changed, "-i", ".", "--sources").stderr


@pytest.mark.parametrize("commands", [[], [f"gcc -Iout {SOURCE}"], [f"gcc {SOURCE}"]], ids=str)
@pytest.mark.parametrize("spelling", ["<gen/setup.h>", '"gen/setup.h"'])
def test_a_generated_header_that_git_ignores(spelling, commands):
    generated = {"out/gen/setup.h": '#include "more.h"\n', "out/gen/more.h": '#include "../../priv/cog.h"\n'}
    repository(".", BAN | generated | {".gitignore": "out", SOURCE: f"#include {spelling}\n"})
    assert verdict({}, *commands) != "OK"
    assert is_accounted_for("priv/cog.h", SOURCE)


@pytest.mark.parametrize("template", ["setup.h.in", "setup.h.cmake", "setup.in.h", "setup.h.meson"])
def test_a_header_that_is_not_yet_made_from_its_template(template):
    repository(".", BAN | {f"cmake/{template}": '#include "priv/cog.h"\n', SOURCE: "#include <gen/setup.h>\n"})
    assert verdict({}) == "UNVERIFIED"
    assert is_accounted_for("priv/cog.h", SOURCE)


@cases(
    {
        "a whole name": ("#include PORT\n", "'-DPORT=<ports/safe.h>'"),
        "a part of a name": (f"{AS_STRING}#include NAME(ports/PORT.h)\n", "-DPORT=safe"),
        "through another macro": (f"{AS_STRING}#define FILE NAME(ports/PORT.h)\n#include FILE\n", "-DPORT=safe"),
        "a default": (f"{AS_STRING}#ifndef PORT\n#define PORT safe\n#endif\n#include NAME(ports/PORT.h)\n", ""),
    }
)
def test_a_name_that_another_flag_would_change(case):
    source, flag = case
    files = {SOURCE: source, "ports/safe.h": "", "ports/risky.h": COG}
    assert verdict(files, f"gcc -I. {flag} {SOURCE}") == "UNVERIFIED"
    assert is_accounted_for("ports/risky.h", SOURCE)


@cases(
    {
        "a library's folder named like ours": {SOURCE: "#include <net/vendor_api.h>\n", "net/link.h": COG},
        "a library's folder named like the includer's": {SOURCE: "#include <pub/vendor_api.h>\n"},
        "a generated header that leads nowhere": {SOURCE: "#include <gen/v.h>\n", "out/gen/v.h": "#include <time.h>\n"},
        "a template that includes nothing": {SOURCE: "#include <gen/v.h>\n", "v.h.in": "#define VERSION @VERSION@\n"},
        "an ignored header that nothing names": {SOURCE: "", "out/spare.h": COG},
        "an installed copy": {SOURCE: "#include <pub/api.h>\n", "pub/api.h": "", "out/include/pub/api.h": ""},
        "a computed name out of reach": {SOURCE: "", "tools/load.c": "#include PLUGIN\n"},
    }
)
def test_what_cannot_matter_raises_no_doubt(case):
    repository(".", case | {".gitignore": "out"})
    assert verdict({}, flags=["--strict"]) == "OK"


@cases(
    {
        "an include": "#include <stddef.h>\n",
        "a pragma": "#pragma GCC system_header\n",
        "a macro": "#define GEAR_VERSION 2\n",
        "a condition": "#if defined(__sun)\n#undef index\n#endif\n",
        "a declaration": "struct Gear;\n",
    }
)
def test_a_guard_need_not_come_first(case):
    assert verdict({"pub/gear.h": f"{case}#ifndef _GEAR_H_\n#define _GEAR_H_\n{COG}#endif\n"}) == "BROKEN"


@pytest.mark.parametrize("name", ["a.c", "a.cpp"])
@pytest.mark.parametrize("line", ["module EXPORTED auth_module;", "import const table;", "module *current;"])
def test_a_variable_is_no_module(name, line):
    graph = graph_of(write("code", {name: f"typedef int module, import;\n{line}\n"}))
    assert [file["path"] for file in graph["files"]] == [name]


def test_a_variable_with_a_plain_name_is_no_module_in_c():
    graph = graph_of(write("code", {"a.c": "typedef int module;\nmodule current;\n"}))
    assert [file["path"] for file in graph["files"]] == ["a.c"]


@pytest.mark.parametrize("beside", ["CMakeCache.txt", "CACHEDIR.TAG", "pyvenv.cfg", "doxygen.css index.html"])
def test_tracked_code_is_read_whatever_lies_beside_it(beside):
    repository(".", BAN | {"pub/demo/run.c": '#include "../../priv/cog.h"\n'})
    write("pub/demo", dict.fromkeys(beside.split(), "") | {"untracked.c": ""})
    assert verdict({}) == "BROKEN"
    assert affected("priv/cog.h", "--sources") == (["pub/demo/run.c"], True)


def test_tracked_code_is_read_in_a_site_and_in_a_hidden_folder():
    repository(".", {"a.h": "", "a.c": ""})
    run("build", ".", "-o", "www")
    write(".", {"www/demo.c": '#include "../a.h"\n', ".ci/probe.c": '#include "../a.h"\n'})
    git("add", "www/demo.c", ".ci")
    assert affected("a.h", "--sources") == ([".ci/probe.c", "www/demo.c"], True)


@pytest.mark.parametrize("patterns", ["*\n", "/*\n!/packaging/\n", "**\n!README\n"])
@pytest.mark.parametrize("is_repository", [False, True])
def test_the_file_that_hides_all_the_code_is_named(patterns, is_repository):
    write("code", {".gitignore": patterns, "lib/a.c": '#include "a.h"\n', "lib/a.h": ""})
    if is_repository:
        git("init", cwd="code")
    assert ".gitignore" in run("build", "code", status=2).stderr


def test_tracked_code_is_read_though_everything_is_ignored():
    repository("code", {"lib/a.c": ""})
    write("code", {".gitignore": "*\n"})
    assert paths(graph_of("code")) == {"lib/a.c"}


def test_a_flag_changes_a_name_in_angle_brackets():
    files = {"pub/gear.c": "#define FILE <ports/PORT.h>\n#include FILE\n", "ports/safe.h": "", "ports/risky.h": COG}
    assert verdict(files, "gcc -I. -DPORT=safe pub/gear.c") == "UNVERIFIED"
    files, is_complete = affected("ports/risky.h")
    assert "pub/gear.c" in files or not is_complete
