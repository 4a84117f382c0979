import pytest

from tests.support.cli import run, write
from tests.support.git import commit_all
from tests.support.rules import BASELINE, NO_DETAIL, PROJECT, check, check_json, ends, long_chain

LINES = {name: {"lines": lines} for name, lines in zip(PROJECT, (1, 20, 300, 4000), strict=True)}


def test_a_breach_leads_with_the_include_to_change():
    assert check(NO_DETAIL, project=PROJECT | {"api/z.h": ["api/a.h"]}, status=1).stdout.splitlines() == [
        "BROKEN  the rule: api/** must not reach detail/** (2 files covered)",
        "  core/b.h:1 includes detail/c.h",
        "    2 files break the rule through this include. api/a.h reaches detail/c.h:",
        "    api/a.h:1 includes core/b.h",
        "    core/b.h:1 includes detail/c.h",
        "1 of 1 rule broken.",
    ]


def test_json():
    breach = {"rule": "the rule", "from": "core/b.h", "to": "detail/c.h", "line": 1, "count": 1, "also": []}
    breach |= {"conditions": [], "built_by": None, "build": None}
    assert check_json(NO_DETAIL, status=1) == {
        "breaches": [breach | {"chain": ["api/a.h", "core/b.h", "detail/c.h"]}],
        "stale": [],
        "verified": True,
        "unverified": [],
        "gaps": [],
        "rules": [{"name": "the rule", "files": 2}],
        "notes": [],
    }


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
        ('layers = ["detail/**", "z.h", "core/**"]', 1),
        ('must_not_reach = "<qt/**>"\nallow_unmatched = true', 0),
        ('layers = ["future/**", "core/**"]\nallow_unmatched = true', 0),
        ("no_cycles = true", 0),
        ('from = "api/**"\nmax_includes_all = 2', 0),
        ('from = "api/**"\nmax_includes_all = 1', 1),
        ('from = "api/**"\nmax_lines_all = 320', 0),
        ('from = "api/**"\nmax_lines_all = 319', 1),
    ],
)
def test_each_kind_of_rule(rule, status):
    assert check(rule, "--strict", status=status, files=LINES).stdout.startswith("BROKEN" if status else "OK")


def test_a_ceiling_names_the_include_that_brings_most():
    project = {"a.h": ["many.h", "long.h"], "many.h": ["x.h", "y.h"]}
    files = {name: {"lines": 1000 if name == "long.h" else 1} for name in ("a.h", "many.h", "long.h", "x.h", "y.h")}
    by_files, by_lines = (
        check(f"{key} = 3", project=project, files=files, status=1).stdout
        for key in ("max_includes_all", "max_lines_all")
    )
    assert "a.h:1 includes many.h\n    a.h pulls in 4 files, the most through this include." in by_files
    assert "a.h:2 includes long.h\n    a.h pulls in 1,003 lines" in by_lines


def test_one_bad_include_in_a_long_chain_is_one_breach():
    (breach,) = check_json(NO_DETAIL, project=long_chain(1000), status=1)["breaches"]
    assert (breach["chain"], breach["count"]) == (["api/f499.h", "detail/f500.h"], 500)


def test_each_cycle_is_reported_once():
    project = {f"r{place}.h": [f"r{(place + 1) % 500}.h"] for place in range(500)} | {"a.h": ["b.h"], "b.h": ["a.h"]}
    ring, pair = check_json("no_cycles = true", project=project, status=1)["breaches"]
    assert (ring["count"], len(ring["chain"]), pair["count"]) == (500, 501, 2)
    assert len(check("no_cycles = true", project=project, status=1).stdout.splitlines()) < 25
    assert len(check_json('no_cycles = true\nfrom = "a.h"', project=project, status=1)["breaches"]) == 1


def test_a_cycle_lists_every_include_that_must_go():
    project = {"a.h": ["b.h"], "b.h": ["a.h", "c.h"], "c.h": ["b.h"]}
    (breach,) = check_json("no_cycles = true", project=project, status=1)["breaches"]
    assert sorted(map(sorted, ends([breach, *breach["also"]]))) == [["a.h", "b.h"], ["b.h", "c.h"]]


def test_the_include_behind_most_files_comes_first_and_counts_every_layer():
    project = {"mid/a.h": ["top/t.h"], "mid/z.h": ["top/t.h"], "low/l.h": ["free.h"], "mid/m.h": ["free.h"]}
    rule = 'layers = ["top/**", "mid/**", "low/**"]'
    found = check_json(rule, project=project | {"free.h": ["top/u.h"], "low/k.h": ["top/t.h"]}, status=1)["breaches"]
    assert [(breach["from"], breach["count"]) for breach in found[:2]] == [("free.h", 2), ("mid/a.h", 1)]


def test_what_only_a_map_shows_is_a_breach():
    project = PROJECT | {"core/b.h": ["detail/c.h?"]}
    output = check(NO_DETAIL, project=project, files={"api/a.h": {"also_reaches": ["detail/c.h"]}}, status=1).stdout
    assert "api/a.h reaches detail/c.h  (a map shows this for certain" in output
    explained = check_json(NO_DETAIL, files={"api/a.h": {"also_reaches": ["detail/c.h"]}}, status=1)
    assert ends(explained["breaches"]) == [("core/b.h", "detail/c.h")]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('from = "apy/**"\nmust_not_reach = "detail/**"', '"apy/**" matches no file. Did you mean api?'),
        ('must_not_reach = "graphics/**"', 'Did you mean "**/graphics/**"?'),
        ('from = ["**", "!./graphics/**"]\nno_cycles = true', 'Did you mean "!**/graphics/**"?'),
        ('must_not_reach = "[a-Z]"', 'the pattern "[a-Z]" is not valid'),
        ('must_not_rech = "x"', "Did you mean must_not_reach?"),
        ('from = "!api/**"\nmust_not_reach = "detail/**"', "leaves no file"),
        ('from = "<boost/**>"\nmust_not_reach = "detail/**"', "leaves no file"),
        ("", "exactly one of"),
        ('layers = ["api/**"]', "two or more layers"),
        ("max_includes_all = -1", "whole number"),
        ("max_lines_all = true", "whole number"),
        ("must_not_reach = [", "Invalid"),
    ],
)
def test_a_bad_rule_is_an_error(rule, message):
    error = check(rule, project=PROJECT | {"src/graphics/g.h": []}, status=2).stderr
    assert message in error and "includemap.toml" in error


@pytest.mark.parametrize(
    ("rule", "warning"),
    [
        ('from = ["api/**", "apii/**"]\nmust_not_reach = "<qt/**>"', '"apii/**" matches no file'),
        ('from = "<boost/**>"\nmust_not_reach = "<qt/**>"', "leaves no file"),
        ('must_not_reach = "graphics/**"', 'Did you mean "**/graphics/**"?'),
        ('layers = ["api/**", "cor/**"]', "checks nothing"),
    ],
)
def test_allow_unmatched_does_not_excuse_a_rule_that_checks_nothing(rule, warning):
    rule, project = f"{rule}\nallow_unmatched = true", PROJECT | {"src/graphics/g.h": []}
    assert warning in check(rule, project=project).stderr
    check(rule, *BASELINE, "--write-baseline", project=project)
    check(rule, *BASELINE, "--strict", project=project, status=1)


def test_github_annotations_keep_names_as_text():
    project = {"api/a,b:%.h": ["x.h", "detail/c.h"]}
    lines = check(NO_DETAIL, "--format", "github", project=project, name="one\n::two", status=1).stdout.splitlines()
    assert [line for line in lines if line.startswith("::")] == [
        "::error file=api/a%2Cb%3A%25.h,line=2,title=one%0A%3A%3Atwo::"
        "one%0A::two: api/** must not reach detail/**%0Aapi/a,b:%25.h:2 includes detail/c.h"
    ]


def test_annotations_start_from_the_repository(monkeypatch):
    write(".", dict.fromkeys([*(f"lib/{path}" for path in PROJECT), "core/b.h", "old/core/b.h"], ""))
    commit_all()
    assert "::error file=lib/core/b.h," in check(NO_DETAIL, "--format", "github", status=1).stdout
    assert ends(check_json(NO_DETAIL, "--path-prefix", "./x/", status=1)["breaches"]) == [
        ("x/core/b.h", "x/detail/c.h")
    ]
    monkeypatch.chdir("lib")
    elsewhere = run("check", "-c", "../includemap.toml", "-i", "../input", "--format", "github", status=1)
    assert "::error file=lib/core/b.h," in elsewhere.stdout
