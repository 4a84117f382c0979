"""Small projects on which a gate could pass wrongly, or raise a false alarm."""

import pytest

from tests.support.cli import answer, run, write
from tests.support.doxygen import run_doxygen
from tests.support.rules import BASELINE, NO_DETAIL, ends

VALVE = '#include "detail/valve.h"\n'
SETTINGS = {"HAVE_DOT": "NO", "INCLUDE_PATH": ". util", "EXTRACT_ALL": "YES"}


def documented(folder, files, rule=NO_DETAIL, **options):
    write(".", {"includemap.toml": f'[[rules]]\nname = "the rule"\n{rule}'})
    sources = write(folder / "sources", {"detail/valve.h": "/** @file */\n#include <map>\n"} | files)
    return run_doxygen(folder, sources=sources, **SETTINGS | options)


@pytest.mark.parametrize(
    ("files", "options", "reason"),
    [
        ({"api/pump.h": f"#ifdef __linux__\n{VALVE}#endif\n"}, {}, "api/pump.h:2 includes detail/valve.h"),
        ({"api/pump.h": '#define VALVE "detail/valve.h"\n#include VALVE\n'}, {}, "#include VALVE"),
        ({"api/pump.h": "", "api/pump.cpp": f"#ifdef __linux__\n{VALVE}#endif\n"}, {}, "SOURCE_BROWSER"),
        ({"api/pump.h": "/** @file */\n", "api/pump.cpp": VALVE}, {"EXTRACT_ALL": "NO"}, "EXTRACT_ALL"),
        ({"api/pump.h": '#include "pump.tpp"\n', "api/pump.tpp": VALVE}, {}, "FILE_PATTERNS"),
    ],
)
def test_a_hidden_breach_fails_under_strict_until_it_is_accepted(tmp_path, files, options, reason):
    html = documented(tmp_path, files, **options)
    assert reason in run("check", "-i", html, "--strict", status=1).stdout
    run("check", "-i", html, *BASELINE, "--write-baseline")
    run("check", "-i", html, *BASELINE, "--strict", "--fail-on-stale")


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({"api/pump.h": f'#if 0\n{VALVE}#endif\n// {VALVE}#include <map>\n#include "gtest/gtest.h"\n'}, NO_DETAIL),
        ({"util/time.h": '#include "clock.h"\n', "util/clock.h": "#include <time.h>\n"}, "no_cycles = true"),
    ],
)
def test_no_false_alarm(tmp_path, files, rule):
    run("check", "-i", documented(tmp_path, files, rule), "--strict")


def test_a_probable_name_clash_breaks_no_ban(tmp_path):
    files = {"util/time.h": '#include "clock.h"\n', "util/clock.h": "#include <time.h>\n"}
    output = run("check", "-i", documented(tmp_path, files, 'from = "clock.h"\nmust_not_reach = "time.h"')).stdout
    assert output.startswith("UNVERIFIED") and "name clash" in output


def test_the_warning_that_comes_with_an_accepted_gap_is_accepted_too(tmp_path):
    html = documented(tmp_path, {"api/pump.h": "#include <map>\n", "api/tank.h": "#include <map>\n"})
    (html / "pump_8h.html").write_bytes(b"")
    assert "warning" in run("check", "-i", html, *BASELINE, "--write-baseline").stderr
    assert run("check", "-i", html, *BASELINE, "--strict").stderr == ""
    (html / "tank_8h.html").write_bytes(b"")
    assert "tank" in run("check", "-i", html, *BASELINE, "--strict", status=1).stderr


def test_diff_sees_a_move_a_cost_and_a_condition(tmp_path):
    old = documented(tmp_path / "old", {"a.h": '#include "u.h"\n', "u.h": "", "big.h": "int i;\n" * 50})
    after = f'#include "detail/u.h"\n#include "big.h"\n#ifdef X\n{VALVE}#endif\n'
    new = documented(tmp_path / "new", {"a.h": after, "detail/u.h": "", "big.h": "int i;\n" * 50})
    found = answer("diff", old, new, "--format", "json")
    assert ends(found["files_moved"]) == [("u.h", "detail/u.h")]
    assert [(cost["to"], cost["line"], cost["lines"]) for cost in found["costs"]] == [("big.h", 2, 50)]
    assert ends(found["not_followed_added"]) == [("a.h", "detail/valve.h")]
