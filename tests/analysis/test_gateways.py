"""`except_through`: a chain that meets a gateway breaks nothing."""

import pytest

from tests.support.rules import check, check_json

BAN = 'from = "app/**"\nmust_not_reach = "db/**"\n'
LAYERS = 'layers = ["db/**", "app/**"]\n'
GATE = 'except_through = "gate.h"'
COMPUTED = {"gaps": [{"reason": "unreported", "hides": "any", "text": "#include DRIVER"}], "complete": False}

each_kind = pytest.mark.parametrize("kind", [BAN, LAYERS], ids=["must_not_reach", "layers"])


def chains(rule, project, status=0, **details):
    return [breach["chain"] for breach in check_json(rule, project=project, status=status, **details)["breaches"]]


@each_kind
def test_a_new_file_that_uses_the_gateway_passes_without_a_baseline(kind):
    project = {"app/old.c": ["lib/gate.h"], "app/new.c": ["lib/gate.h"], "lib/gate.h": ["db/sql.h"], "db/sql.h": []}
    assert check(kind, project=project, status=1).stdout.startswith("BROKEN")
    result = check(kind + GATE, "--strict", project=project)
    assert result.stdout.startswith("OK")
    assert ", except through gate.h" in result.stdout


@each_kind
@pytest.mark.parametrize(
    "project",
    [
        {"app/gate.h": ["db/sql.h"], "app/main.c": [], "db/sql.h": []},
        {"app/main.c": ["lib/a.h"], "lib/a.h": ["lib/gate.h"], "lib/gate.h": ["lib/b.h"], "lib/b.h": ["db/sql.h"]},
        {"app/main.c": ["db/gate.h"], "db/gate.h": ["db/sql.h"]},
    ],
    ids=["starts", "passes", "ends"],
)
def test_a_chain_may_meet_the_gateway_anywhere(kind, project):
    project = {"db/sql.h": []} | project
    assert chains(kind, project, status=1)
    assert check(kind + GATE, "--strict", project=project).stdout.startswith("OK")


@each_kind
def test_a_longer_way_round_the_gateway_is_the_breach(kind):
    project = {
        "app/main.c": ["lib/gate.h", "lib/a.h"],
        "lib/gate.h": ["db/sql.h"],
        "lib/a.h": ["lib/b.h"],
        "lib/b.h": ["db/sql.h"],
        "db/sql.h": [],
    }
    assert chains(kind + GATE, project, status=1) == [["app/main.c", "lib/a.h", "lib/b.h", "db/sql.h"]]


@each_kind
@pytest.mark.parametrize("doubtful", ["lib/gate.h", "lib/behind.h"])
def test_what_is_unknown_behind_a_gateway_raises_no_doubt(kind, doubtful):
    project = {"app/main.c": ["lib/gate.h"], "lib/gate.h": ["lib/behind.h"], "lib/behind.h": [], "db/sql.h": []}
    for details in ({"files": {doubtful: COMPUTED}}, {"skipped": [(doubtful, "db/sql.h", "defined(SQL)")]}):
        assert not check_json(kind, project=project, **details)["verified"]
        assert check_json(kind + GATE, project=project, **details)["verified"]


@each_kind
def test_a_gap_that_is_also_reached_round_the_gateway_raises_one(kind):
    project = {"app/main.c": ["lib/gate.h", "lib/a.h"], "lib/gate.h": ["lib/a.h"], "lib/a.h": [], "db/sql.h": []}
    found = check_json(kind + GATE, project=project, files={"lib/a.h": COMPUTED})
    assert [gap["file"] for gap in found["gaps"]] == ["lib/a.h"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("no_cycles = true\n" + GATE, 'has no_cycles, which takes no "except_through"'),
        ("max_includes_all = 3\n" + GATE, 'has max_includes_all, which takes no "except_through"'),
        ("max_lines_all = 3\n" + GATE, 'has max_lines_all, which takes no "except_through"'),
        (GATE, "needs exactly one of"),
        (BAN + "except_through = []", "empty list of patterns"),
        (BAN + "except_through = true", "except_through"),
        (BAN + 'except_through = "gaet.h"', 'the pattern "gaet.h" matches no file'),
    ],
)
def test_a_misplaced_or_faulty_gateway_is_an_error(rule, message):
    assert message in check(rule, project={"app/main.c": [], "gate.h": [], "db/sql.h": []}, status=2).stderr
