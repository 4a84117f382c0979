from pathlib import Path

import pytest

from tests.support.cli import build, run, write
from tests.support.graphs import saved
from tests.support.pages import words

PROJECT = {"api/a.h": ["core/b.h"], "core/b.h": ["detail/c.h"], "detail/c.h": ["<boost/any.hpp>"], "api/z.h": []}
NO_DETAIL = 'from = ["api/**"]\nmust_not_reach = ["detail/**"]'


def check(rule, *arguments, project=PROJECT, status=0, **options):
    saved("input/graph.json", project, **options)
    write(".", {"includemap.toml": f'[[rules]]\nname = "the rule"\n{rule}'})
    return run("check", *arguments, status=status).output


def test_a_breach_is_printed_with_its_chain():
    output = check(NO_DETAIL, status=1)
    assert "api/a.h includes core/b.h\n    core/b.h includes detail/c.h" in output
    assert "a.h → b.h → c.h" in words(build(Path("site")) / "rules.html")


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ('from = "detail/**"\nmust_not_reach = "api/**"', 0),
        ('from = "api/**"\nmust_not_reach = "<boost/**>"', 1),
        ('from = "api/**"\nmust_not_reach = "boost/**"', 1),
        ('from = ["api/**", "!a.h"]\nmust_not_reach = "detail/**"', 0),
        ('layers = ["api/**", ["core/**", "detail/**"]]', 0),
        ('layers = ["detail/**", "api/**"]', 1),
        ('layers = ["detail/**", "**"]', 1),
        ('must_not_reach = "<qt/**>"\nallow_unmatched = true', 0),
        ("no_cycles = true", 0),
        ('from = "api/**"\nmax_includes_all = 2', 0),
        ('from = "api/**"\nmax_includes_all = 1', 1),
    ],
)
def test_each_kind_of_rule(rule, status):
    assert check(rule, status=status).startswith("BROKEN" if status else "OK")


def test_a_likely_include_breaks_no_rule_and_forms_no_cycle():
    project = PROJECT | {"core/b.h": ["detail/c.h?", "api/a.h?"]}
    for rule in (NO_DETAIL, "no_cycles = true"):
        assert "could not verify: the includes of 1 file" in check(rule, project=project, incomplete=["core/b.h"])
    check(NO_DETAIL, "--strict", project=project, status=1)


def test_a_baseline_accepts_old_breaches_only():
    check(NO_DETAIL, "--baseline", "old.json", "--write-baseline")
    assert "1 accepted" in check(NO_DETAIL, "--baseline", "old.json")
    output = check(NO_DETAIL, "--baseline", "old.json", project=PROJECT | {"api/z.h": ["detail/c.h"]}, status=1)
    assert "api/z.h reaches" in output and "api/a.h reaches" not in output


@pytest.mark.parametrize("rule", ["no_cycles = true", "max_includes_all = 1"])
def test_a_baseline_notices_a_breach_that_grows(rule):
    ring = {"a.h": ["b.h", "x.h"], "b.h": ["a.h"]}
    check(rule, "--baseline", "old.json", "--write-baseline", project=ring)
    check(rule, "--baseline", "old.json", project=ring)
    check(rule, "--baseline", "old.json", project=ring | {"b.h": ["a.h", "c.h"], "c.h": ["a.h"]}, status=1)


def test_write_baseline_overwrites_nothing_else():
    write(".", {"notes.json": "{}"})
    assert "not a baseline" in check(NO_DETAIL, "--baseline", "notes.json", "--write-baseline", status=2)
    assert Path("notes.json").read_text() == "{}"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('from = "apy/**"\nmust_not_reach = "detail/**"', '"apy/**" matches no file'),
        ('must_not_rech = "x"', "Did you mean must_not_reach?"),
        ('from = "!api/**"\nmust_not_reach = "detail/**"', "leaves no file"),
        ('from = "<boost/**>"\nmust_not_reach = "detail/**"', "leaves no file"),
        ("", "exactly one of"),
        ('layers = ["api/**"]', "two or more layers"),
        ("max_includes_all = -1", "whole number"),
        ("must_not_reach = [", "includemap.toml"),
    ],
)
def test_a_bad_rule_is_an_error(rule, message):
    assert message in check(rule, status=2)


def test_many_breaches_are_traced_to_the_include_at_fault():
    output = check(NO_DETAIL, project=PROJECT | {f"api/{n}.h": ["core/b.h"] for n in range(11)}, status=1)
    assert "12  core/b.h includes detail/c.h" in output
