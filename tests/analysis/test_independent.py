"""`independent`: no folder that matches may reach another."""

import pytest

from tests.support.rules import BASELINE, accept, check, check_json, ends

RULE = 'independent = "plugins/*"\n'
APART = {
    "core/api.h": [],
    "plugins/csv/csv.h": ["core/api.h", "plugins/csv/detail/quote.h"],
    "plugins/csv/detail/quote.h": [],
    "plugins/xml/xml.h": ["core/api.h"],
}
TANGLED = APART | {"plugins/xml/xml.h": ["plugins/csv/detail/quote.h"]}


def blamed(rule, project, *arguments):
    return ends(check_json(rule, *arguments, project=project, status=1)["breaches"])


def test_folders_may_share_a_core_and_use_their_own_subfolders():
    result = check(RULE, "--strict", project=APART)
    assert result.stdout.startswith("OK  the rule: no folder of plugins/* reaches another (3 files covered)")


def test_each_direction_is_a_breach():
    project = TANGLED | {"plugins/csv/csv.h": ["plugins/xml/tag.h"], "plugins/xml/tag.h": []}
    assert sorted(blamed(RULE, project)) == [
        ("plugins/csv/csv.h", "plugins/xml/tag.h"),
        ("plugins/xml/xml.h", "plugins/csv/detail/quote.h"),
    ]


def test_a_chain_through_the_core_is_one_too():
    (breach,) = check_json(RULE, project=APART | {"core/api.h": ["plugins/xml/xml.h"]}, status=1)["breaches"]
    assert breach["chain"] == ["plugins/csv/csv.h", "core/api.h", "plugins/xml/xml.h"]


def test_a_file_directly_in_the_parent_belongs_to_no_folder():
    project = APART | {
        "plugins/all.h": ["plugins/csv/csv.h", "plugins/xml/xml.h"],
        "plugins/base.h": [],
        "plugins/xml/xml.h": ["plugins/base.h"],
    }
    assert check(RULE, "--strict", project=project).stdout.startswith("OK")


def test_of_two_named_folders_that_nest_the_inner_one_has_its_files():
    rule = 'independent = ["plugins/*", "plugins/csv/detail"]'
    assert blamed(rule, APART) == [("plugins/csv/csv.h", "plugins/csv/detail/quote.h")]


def test_a_negated_folder_is_free_to_reach_and_be_reached():
    project = APART | {"plugins/shared/text.h": [], "plugins/xml/xml.h": ["plugins/shared/text.h"]}
    project |= {"plugins/shared/every.h": ["plugins/csv/csv.h"]}
    assert len(blamed(RULE, project)) == 2
    assert check('independent = ["plugins/*", "!plugins/shared"]', "--strict", project=project).stdout.startswith("OK")


def test_a_gateway_may_join_two_folders():
    assert check(RULE + 'except_through = "quote.h"', "--strict", project=TANGLED).stdout.startswith("OK")


def test_an_include_under_a_condition_leaves_it_unverified():
    found = check_json(RULE, project=APART, skipped=[("plugins/xml/xml.h", "plugins/csv/csv.h", "defined(CSV)")])
    assert ends(found["unverified"]) == [("plugins/xml/xml.h", "plugins/csv/csv.h")]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('independent = "plugns/*"', 'the pattern "plugns/*" matches no folder'),
        ('independent = "core/api.h"', 'the pattern "core/api.h" matches no folder'),
        ('independent = ["plugins/*", "!plugins/gone"]', 'the pattern "!plugins/gone" matches no folder'),
        ("independent = []", "empty list of patterns"),
        (RULE + 'from = "core/**"', 'has independent, which takes no "from"'),
    ],
)
def test_a_faulty_rule_is_an_error(rule, message):
    assert message in check(rule, project=APART, status=2).stderr


@pytest.mark.parametrize("rule", ['independent = "plugins/csv"', 'independent = "later/*"\nallow_unmatched = true'])
def test_fewer_than_two_folders_draw_a_warning(rule):
    assert "fewer than two folders match, so it checks nothing" in check(rule, project=APART).stderr
    check(rule, "--strict", project=APART, status=1)


def test_a_baseline_accepts_the_old_breach_and_not_a_new_folders():
    accept(RULE, project=TANGLED)
    project = TANGLED | {"plugins/ini/ini.h": ["plugins/csv/detail/quote.h"]}
    assert blamed(RULE, project, *BASELINE) == [("plugins/ini/ini.h", "plugins/csv/detail/quote.h")]


def test_a_mended_breach_is_stale():
    accept(RULE, project=TANGLED)
    found = check_json(RULE, *BASELINE, "--fail-on-stale", project=APART, status=1)
    assert found["breaches"] == []
    assert ends(found["stale"]) == [("plugins/xml/xml.h", "plugins/csv/detail/quote.h")]
