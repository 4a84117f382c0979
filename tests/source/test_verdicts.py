"""Small trees, in which pub/ must not reach priv/."""

from pathlib import Path

import pytest

from tests.support.checkouts import COG, cases, repository, verdict
from tests.support.cli import run

GEAR = "pub/gear.h"
USER = '#include "pub/gear.h"\n'
TWO_COGS = {GEAR: '#include "cog.h"\n', "safe/cog.h": "", "a.cc": USER, "b.cc": USER}


def under(test):
    return f"#if {test}\n{COG}#endif\n"


@cases(
    {
        "a split directive": '#inc\\\nlude "../priv/cog.h"',
        "comments in a directive": '/* a\n */ # /* b\n */ include /* c */ "../priv/cog.h" // d',
        "a digraph": '%:include "../priv/cog.h"',
        "#import": '#import "../priv/cog.h"',
        "a header unit": 'import "../priv/cog.h";',
        "a digit separator": f"int n = 1'000; char c = '\"'; auto s = \"'/*\";\n{COG}/**/",
        "a comment in a raw string": f'auto s = R"x(")/*)x";\n{COG}/**/',
        "an apostrophe in skipped text": f"#if 0\ndon't\n#endif\n{COG}",
        "backslashes and letter case": '#include "..\\Priv\\COG.h"',
        "a macro": '#define NAME "../priv/cog.h"\n#include NAME',
        "#else": f"#if 0\n#elif 0\n#else\n{COG}#endif",
        "a guard": f"#ifndef GEAR_H\n#define GEAR_H\n{COG}#endif",
        "UTF-16": COG.encode("utf-16"),
        "a byte order mark": COG.encode("utf-8-sig"),
        "Latin-1": b"// caf\xe9\n" + COG.encode(),
        "CRLF": '// a\r\n#include \\\r\n"../priv/cog.h"\r\n',
        "CR": f"// a\r{COG}",
    }
)
def test_ways_to_write_an_include(case):
    assert verdict({GEAR: case}) == "BROKEN"


@cases(
    {
        "a comment": f"/*\n{COG}*/",
        "a continued comment": f"// a \\\n{COG}",
        "a raw string": f'auto s = R"(\n{COG})";',
        "a macro's body": f"#define TEXT \\\n{COG}",
        "#if 0": under("0"),
        "after #if 1": f"#if 1\n#else\n{COG}#endif",
        "a system header": "#ifdef _WIN32\n#include <windows.h>\n#endif",
        "a macro for system headers": "#ifdef X\n#define H <map>\n#else\n#define H <set>\n#endif\n#include H",
    }
)
def test_what_only_looks_like_a_breach(case):
    assert verdict({GEAR: case}) == "OK"


@pytest.mark.parametrize("name", ["blink.ino", "start.S", "a.cu", "a.mm", "a.m", "a.tcc", "a.inc", "a.ixx", "a.hpp11"])
def test_kinds_of_file(name):
    includer = {"main.c": f'#include "pub/{name}"'} if name.endswith("11") else {}
    assert verdict({f"pub/{name}": COG} | includer) == "BROKEN"


@cases(
    {
        "C only": {GEAR: f"#ifndef __cplusplus\n{COG}#endif"},
        "the includer may set the macro": {GEAR: under("!WIDE"), "a.cc": f"#define WIDE 1\n{USER}"},
        "a flag may set the macro": {GEAR: under("defined(WIDE)")},
        "a library's namesake": {GEAR: "#include <sqlite3.h>", "priv/mocks/sqlite3.h": ""},
        "two namesakes": TWO_COGS,
        "a namesake in the usual place": {GEAR: '#include "cog.h"', "include/cog.h": ""},
        "a namesake at the top": {GEAR: '#include "cog.h"', "cog.h": ""},
        "a wrapper": {"pub/cog.h": "#include_next <cog.h>"},
        "a macro from outside": {GEAR: "#include PLUGIN"},
        "a macro's default": {GEAR: '#ifndef H\n#define H "ok.h"\n#endif\n#include H', "pub/ok.h": ""},
        "a pasted name": {GEAR: "#define S(x) #x\n#include S(../priv/cog.h)"},
        "a second reading": {GEAR: f"#ifndef ONCE\n#define ONCE\n#else\n{COG}#endif"},
        "a binary file on the way": {GEAR: '#include "../b.h"', "b.h": COG.encode("utf-16-le")},
    }
)
def test_what_cannot_be_known_without_a_database(case):
    assert verdict(case) == "UNVERIFIED"


@cases(
    {
        "a header built in two ways": (TWO_COGS, "g++ -Isafe a.cc", "g++ -Ipriv b.cc"),
        "a source built in two ways": (TWO_COGS, "g++ -Isafe a.cc", "g++ -Ipriv a.cc"),
        "the order of search": (TWO_COGS, "g++ -Isafe -iquote priv a.cc"),
        "-isystem comes late": (TWO_COGS, "clang++ -isystem safe -Ipriv a.cc"),
        "a wrapper": ({"pub/cog.h": "#include_next <cog.h>", "a.cc": "#include <cog.h>"}, "g++ -Ipub -Ipriv a.cc"),
        "the includer sets the macro": ({GEAR: under("WIDE"), "a.cc": f"#define WIDE 1\n{USER}"}, "g++ a.cc"),
        "a flag sets the macro": ({GEAR: under("defined(__OPTIMIZE__)"), "a.cc": USER}, "g++ -O2 a.cc"),
        "a guard hides the second include": (
            {GEAR: COG, "priv/cog.h": "#pragma once", "a.cc": f'#include "priv/cog.h"\n{USER}'},
            "g++ a.cc",
        ),
        "a pasted name": ({GEAR: "#define S(x) #x\n#include S(../priv/cog.h)", "a.cc": USER}, "clang++ a.cc"),
        "a flag names the header": ({GEAR: "#include H", "a.cc": USER}, "g++ '-DH=<cog.h>' -Ipriv a.cc"),
        "#line": ({GEAR: f'#line 90 "other.y"\n{COG}', "a.cc": USER}, "g++ a.cc"),
        "a forced include": ({"pub/a.cc": ""}, "g++ -include priv/cog.h pub/a.cc"),
        "assembly": ({"pub/a.S": under("__ASSEMBLER__")}, "gcc pub/a.S"),
        "a hidden folder": ({"pub/a.cc": "#include <b.h>", ".deps/b.h": COG}, "g++ -I.deps pub/a.cc"),
    }
)
def test_the_compiler_shows_the_breach(case):
    assert verdict(*case) == "BROKEN"


@cases(
    {
        "another platform": ({GEAR: under("_WIN32"), "a.cc": USER}, "g++ a.cc"),
        "a namesake off the search path": (TWO_COGS, "g++ -Isafe a.cc", "g++ -Isafe b.cc"),
        "a namesake late in the search": (TWO_COGS, "g++ -Isafe -Ipriv a.cc", "clang++ -Isafe -Ipriv b.cc"),
        "a skipped branch, on another search path": (
            TWO_COGS | {"b.cc": f"#ifdef X\n{USER}#endif"},
            "g++ -Isafe a.cc",
            "g++ -Ipriv b.cc",
        ),
        "a macro that another branch sets": (
            {GEAR: '#ifdef X\n#define H "../priv/cog.h"\n#else\n#define H <cstddef>\n#endif\n#include H', "a.cc": USER},
            "g++ a.cc",
        ),
        "a macro that another branch pastes": (
            {
                GEAR: "#define S(x) #x\n#ifdef X\n#define H ../priv/cog.h\n#else\n#define H cstddef\n#endif\n"
                "#define T(x) S(x)\n#include T(H)",
                "a.cc": USER,
            },
            "g++ a.cc",
        ),
        "a flag names the header, in a skipped branch": (
            {GEAR: "#include H", "a.cc": USER, "b.cc": f"#ifdef X\n{USER}#endif"},
            "g++ '-DH=<cstddef>' a.cc",
            "g++ '-DH=<cog.h>' -Ipriv b.cc",
        ),
        "a header that is not generated yet": ({"pub/a.cc": '#include "made.h"'}, "g++ -Iout pub/a.cc"),
    }
)
def test_the_compiler_vouches_only_for_its_own_configuration(case):
    assert verdict(*case) == "UNVERIFIED"


def test_a_mock_of_a_system_header_raises_no_doubt():
    assert verdict({"pub/a.c": "#include <time.h>", "priv/time.h": ""}, "gcc pub/a.c") == "OK"


def test_a_file_that_is_not_built_is_judged_as_without_a_database():
    files = {GEAR: '#include "cog.h"', "a.cc": ""}
    assert verdict(files) == verdict(files, "g++ a.cc") == "BROKEN"


def test_an_include_folder_settles_a_namesake():
    assert verdict(TWO_COGS, flags=["-Isafe"]) == "OK"
    assert verdict(TWO_COGS, flags=["-Ipriv"]) == "BROKEN"
    assert verdict(TWO_COGS, "g++ -Isafe a.cc", flags=["-Isafe"]) == "OK"


@pytest.mark.parametrize(
    ("name", "commands"), [("../out/made.h", []), ("out/made.h", []), ("made.h", ["g++ -Iout a.cc"])]
)
def test_a_chain_goes_through_a_generated_header(name, commands):
    repository(".", {".gitignore": "out", GEAR: f'#include "{name}"', "a.cc": USER, "out/made.h": COG})
    assert verdict({}, *commands) == "BROKEN"


def test_a_generated_header_on_an_unknown_search_path_is_no_all_clear():
    repository(".", {".gitignore": "out", GEAR: '#include "made.h"', "out/made.h": COG})
    assert verdict({}) != "OK"


@cases(
    {
        "no ending and no guard": ({GEAR: "", "pub/Core": COG},),
        "cl looks beside every open file": (
            {GEAR: '#include "cog.h"', "safe/cog.h": "", "priv/a.c": '#include "../pub/gear.h"'},
            "cl /Isafe priv/a.c",
        ),
    }
)
def test_no_all_clear(case):
    assert verdict(*case) != "OK"


def test_a_link_is_the_file_that_it_leads_to():
    Path("pub").mkdir()
    Path("pub/alias.h").symlink_to("../priv/cog.h")
    assert verdict({GEAR: '#include "alias.h"'}) == "BROKEN"


@cases(
    {
        "a module": {"pub/a.cc": "import cog;", "priv/cog.cppm": "export module cog;"},
        "a partition": {"pub/m.cppm": "export module m;\nexport import :part;", "priv/p.cppm": "export module m:part;"},
        "an implementation unit": {"pub/m.cc": "module m;", "priv/m.cppm": "export module m;"},
        "an attribute": {"pub/a.cc": "import cog [[maybe]];", "priv/cog.cppm": "export module cog;"},
        "spaces in a name": {"pub/a.cc": "import a . b;", "priv/cog.cppm": "export module a.b;"},
        "the global fragment": {"pub/m.cppm": f"module;\n{COG}export module m;"},
    }
)
def test_modules(case):
    assert verdict(case) == "BROKEN"


def test_a_partition_belongs_to_its_own_module():
    parts = {"pub/p.cppm": "export module m:part;", "priv/p.cppm": "export module other:part;"}
    assert verdict(parts | {"pub/m.cppm": "export module m;\nimport :part;"}) == "OK"


def test_a_doubt_shows_its_condition_and_a_macro_settles_it():
    assert verdict({GEAR: f"#ifdef _WIN32\n{COG}#endif"}, flags=["-D_WIN32"]) == "BROKEN"
    assert "defined(_WIN32)" in run("check", "-i", ".", "--strict", status=1).stdout
