"""A rule that the input cannot vouch for is neither kept nor broken."""

import pytest

from tests.support.cli import answer
from tests.support.rules import BASELINE, NO_DETAIL, PROJECT, accept, check, check_json, ends

CLEAN = PROJECT | {"core/b.h": []}
SKIPPED = [("core/b.h", "detail/c.h", "defined(__linux__)"), ("core/b.h", "api/a.h", "X")]
RULES = [NO_DETAIL, "no_cycles = true", 'from = "api/**"\nmax_includes_all = 1']


def computed(*macros):
    return {"core/b.h": {"gaps": [{"reason": "unreported", "line": 3, "text": f"#include {name}"} for name in macros]}}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("details", "reason"),
    [
        ({"project": CLEAN | {"core/b.h": ["detail/c.h?", "api/a.h?"]}}, "(likely)"),
        ({"skipped": SKIPPED}, "core/b.h:9 includes"),
        ({"files": computed("VALVE")}, "core/b.h:3 has `#include VALVE`"),
        ({"files": {"core/b.h": {"gaps": [{"reason": "no listing", "hides": "skipped"}]}}}, "SOURCE_BROWSER"),
        ({"omits_undocumented": True}, "EXTRACT_ALL"),
        ({"lists_every_file": False}, "could not verify"),
    ],
)
def test_it_fails_only_under_strict_and_until_it_is_accepted(rule, details, reason):
    details = {"project": CLEAN} | details
    output = check(rule, **details).stdout
    assert output.startswith("UNVERIFIED") and reason in output
    found = check_json(rule, "--strict", status=1, **details)
    assert not found["verified"] and not found["breaches"]
    assert "::warning " in check(rule, "--format", "github", **details).stdout
    assert "::error " in check(rule, "--format", "github", "--strict", status=1, **details).stdout
    accept(rule, **details)
    assert "1 gap accepted" in check(rule, *BASELINE, **details).stdout
    assert check_json(rule, *BASELINE, "--fail-on-stale", project=CLEAN, status=1)["stale"]


def test_a_likely_include_adds_no_lines_to_a_ceiling():
    details = {"project": {"a.h": ["b.h?"]}, "files": {"a.h": {"lines": 1}, "b.h": {"lines": 99}}}
    assert "a.h may pull in 99 lines" in check("max_lines_all = 5", **details).stdout


def test_the_chain_has_its_condition():
    output = check(NO_DETAIL, project=CLEAN, skipped=SKIPPED).stdout
    assert (
        "a.h:1 includes core/b.h\n    core/b.h:9 includes detail/c.h  (not followed: #if defined(__linux__))" in output
    )
    assert "-D" in output


def test_what_could_not_break_the_rule_raises_no_doubt():
    details = {"files": {"detail/c.h": {"complete": False}}, "skipped": [("core/b.h", "<windows.h>", "WIN")]}
    check(NO_DETAIL, "--strict", project=CLEAN | {"api/z.h": ["core/b.h?"]}, **details)
    found = check_json('from = "api/**"\nmust_not_reach = "<windows.h>"', project=CLEAN, **details)
    assert ends(found["unverified"]) == [("core/b.h", "<windows.h>")]


def test_unnamed_headers_matter_only_to_a_ban_on_external_ones():
    details = {"project": CLEAN, "files": {"core/b.h": {"externals_complete": False}}}
    check(NO_DETAIL, "--strict", **details)
    check('must_not_reach = "<qt/**>"\nallow_unmatched = true', "--strict", status=1, **details)


def test_a_file_of_unknown_folder_may_escape_a_pattern():
    assert "directory of 1 file" in check(NO_DETAIL, project=CLEAN, files={"api/z.h": {"path": None}}).stdout


def test_unknown_lines_leave_a_ceiling_unverified():
    assert "The lines of core/b.h are unknown" in check('from = "api/**"\nmax_lines_all = 5', project=CLEAN).stdout
    check('from = "api/z.h"\nmax_lines_all = 5', "--strict", project=CLEAN)


def test_an_accepted_gap_excuses_no_other():
    accept(NO_DETAIL, project=CLEAN, files=computed("VALVE"))
    found = check_json(NO_DETAIL, *BASELINE, project=CLEAN, files=computed("VALVE", "PUMP"))
    assert ["PUMP" in gap["message"] for gap in found["gaps"]] == [True]


def test_an_accepted_gap_excuses_no_other_file():
    accept(NO_DETAIL, project=CLEAN, files=computed("VALVE"))
    moved = {"api/z.h": computed("VALVE")["core/b.h"]}
    check(NO_DETAIL, *BASELINE, "--strict", project=CLEAN, files=moved, status=1)


@pytest.mark.parametrize("skipped", [("a.h", "b.h"), ("b.h", "a.h")])
def test_a_possible_cycle_leads_with_the_include_that_was_not_followed(skipped):
    found = check_json("no_cycles = true", project={skipped[1]: [skipped[0]]}, skipped=[(*skipped, "X")])
    assert ends(found["unverified"]) == [skipped]


def test_an_accepted_condition_does_not_excuse_the_plain_include():
    accept(NO_DETAIL, project=CLEAN, skipped=SKIPPED)
    check(NO_DETAIL, *BASELINE, status=1)


def test_an_accepted_breach_stays_accepted_under_a_condition():
    accept(NO_DETAIL)
    check(NO_DETAIL, *BASELINE, "--strict", "--fail-on-stale", project=CLEAN, skipped=SKIPPED)


def test_an_entry_that_could_not_be_seen_is_not_stale():
    accept(NO_DETAIL)
    check(NO_DETAIL, *BASELINE, "--fail-on-stale", project=CLEAN, files=computed("VALVE"))


def test_many_gaps_of_a_kind_take_one_line():
    project = CLEAN | {f"api/{number}.cpp": [] for number in range(50)}
    files = {name: {"gaps": [{"reason": "no listing", "hides": "skipped"}]} for name in project if "cpp" in name}
    _, reason, _ = check(NO_DETAIL, project=project, files=files).stdout.splitlines()
    assert "49 more like this" in reason


@pytest.mark.parametrize(
    ("spelling", "status"),
    [('"glue.h"', 1), ('"impl/glue.tcc"', 1), ("<api/glue.h>", 1), ('"Core/x/y.h"', 1), ('"gtest/gtest.h"', 0)],
)
def test_an_unread_header_that_looks_like_the_projects_own(spelling, status):
    header = f"<{spelling[1:-1]}>"
    details = {"project": CLEAN | {"core/b.h": [header]}, "spellings": {header: spelling}}
    found = check_json(NO_DETAIL, "--strict", status=status, **details)
    assert spelling[1:-1] in (found["gaps"][0]["message"] if status else found["notes"][0])
    assert not answer("why", "api/a.h", "detail/c.h", "--json", status=1)["complete"]
