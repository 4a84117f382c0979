import shutil

import pytest

from tests.support.cli import ARMNN, answer, run, write
from tests.support.doxygen import document, maps_of
from tests.support.graphs import graph_json, random_project, saved
from tests.support.rules import detailed, ends

BEFORE = {"a/MainThing.h": ["util.h", "<map>"], "a/util.h": [], "b/gone.h": ["../a/util.h"]}
AFTER = {"a/MainThing.h": ["util.h", "../b/util.h", "<map>"], "a/util.h": ["MainThing.h"], "b/util.h": []}


def changes(old, new):
    found = answer("diff", old, new, "--format", "json")
    return found | {key: {(entry["from"], entry["to"]) for entry in found[key]} for key in ("added", "removed")}


@pytest.mark.parametrize("style", [{"CASE_SENSE_NAMES": "NO"}, {"SHORT_NAMES": "YES"}])
def test_files_are_matched_across_naming_styles_and_new_namesakes(tmp_path, style):
    found = changes(document(tmp_path / "old", BEFORE), document(tmp_path / "new", AFTER, **style))
    assert found["added"] == {("a/MainThing.h", "b/util.h"), ("a/util.h", "a/MainThing.h")}
    assert found["removed"] == {("b/gone.h", "a/util.h")}
    assert (found["files_added"], found["files_removed"]) == (["b/util.h"], ["b/gone.h"])
    assert found["new_cycles"] == [["a/MainThing.h", "a/util.h"]]
    assert found["pulls_in_more"][0] == {"file": "a/util.h", "before": 0, "after": 2}


def test_what_one_traversal_does_not_know_is_no_change(sample_html, tmp_path):
    shutil.copytree(ARMNN, "fewer", ignore=shutil.ignore_patterns("Re*"))
    for one, other in ((ARMNN, "fewer"), (sample_html, maps_of(sample_html, tmp_path / "maps"))):
        for found in (changes(one, other), changes(other, one)):
            assert found.pop("unverified") > 0
            assert not any(found.values())


def test_against_set_difference():
    for seed in range(40):
        old, new = random_project(seed), random_project(seed + 1)
        before, after = ({(a, b) for a, others in project.items() for b in others} for project in (old, new))
        found = changes(saved("old.json", old), saved("new.json", new))
        assert (found["added"], found["removed"]) == (after - before, before - after)


def test_a_likely_include_is_no_change():
    old, new = saved("old.json", {"a.h": [], "b.h": ["a.h"]}), saved("new.json", {"a.h": ["b.h?"], "b.h": ["a.h?"]})
    for found in (changes(old, new), changes(new, old)):
        assert found.pop("unverified") == 1 and not any(found.values())
    assert run("diff", old, new).stdout == "No known changes. Not compared: 1 include known on one side only.\n"


def test_a_likely_include_adds_no_cost():
    old, new = saved("old.json", {"a.h": [], "b.h": []}), saved("new.json", {"a.h": ["b.h"], "b.h": ["c.h?"]})
    assert [cost["brings"] for cost in changes(old, new)["costs"]] == [1]


def test_an_include_that_may_have_been_there_is_not_added():
    computed = {"a.h": {"gaps": [{"reason": "unreported", "text": "#include B"}]}}
    old, new = detailed("old.json", {"a.h": [], "b.h": []}, files=computed), saved("new.json", {"a.h": ["b.h"]})
    assert changes(old, new)["added"] == set()
    unplaced = {name: {"path": None} for name in ("x/u.h", "y/u.h")}
    project = {"a.h": ["x/u.h", "y/u.h"]}
    assert changes(detailed("old.json", project, files=unplaced), saved("new.json", project))["added"] == set()


def test_a_further_include_within_a_cycle_makes_no_new_one():
    ring = {"a.h": ["b.h"], "b.h": ["c.h"], "c.h": ["a.h"]}
    old = saved("old.json", ring)
    assert changes(old, saved("new.json", ring | {"a.h": ["b.h", "c.h"]}))["new_cycles"] == []
    assert changes(old, saved("new.json", ring | {"a.h": []}))["broken_cycles"] == [list(ring)]


def weighed(name, project):
    lines = {"big.h": 14_000, "part.h": 200}
    return detailed(name, project, files={path: {"lines": lines.get(path, 1)} for path in project})


def test_the_report_opens_with_a_summary_and_what_costs_most():
    project = {
        "a.cpp": ["core.h"],
        "b.cpp": ["core.h", "part.h"],
        "core.h": [],
        "big.h": ["part.h", "<map>"],
        "part.h": [],
    }
    old, new = weighed("old.json", project), weighed("new.json", project | {"core.h": ["<regex>", "big.h"]})
    assert run("diff", old, new).stdout.splitlines()[:5] == [
        "2 includes added; all files together pull in 42,400 lines more.",
        "",
        "Costs most",
        "  core.h:2 -> big.h adds up to 14,200 lines to 3 files (42,400 in all), with <map>",
        "  core.h:1 -> <regex> adds this header to 3 files",
    ]
    assert "core.h:2 -> big.h saves up to 14,200 lines in 3 files" in run("diff", new, old).stdout
    back = changes(new, old)
    assert (back["lines"], back["costs"], back["savings"]) == (-42_400, [], changes(old, new)["costs"])
    assert back["pulls_in_less"] == [{"file": "core.h", "before": 2, "after": 0}]
    assert back["fewer_dependants"][0] == {"file": "big.h", "before": 3, "after": 0}
    assert run("diff", old, old).stdout == "No changes.\n"


def test_an_include_costs_only_what_was_not_there_before():
    project = {"a.cpp": ["big.h"], "big.h": [], "part.h": ["big.h"]}
    found = changes(weighed("old.json", project), weighed("new.json", project | {"a.cpp": ["part.h"]}))
    assert ([cost["lines"] for cost in found["costs"]], found["savings"]) == ([200], [])


def test_without_lines_costs_are_in_files():
    old, new = saved("old.json", {"a.h": [], "`b`.h": ["c.h"]}), saved("new.json", {"a.h": ["`b`.h"], "`b`.h": ["c.h"]})
    assert "- `a.h` → `` `b`.h `` adds 2 files to 1 file\n" in run("diff", old, new, "--format", "markdown").stdout
    assert changes(old, new)["costs"][0]["lines"] is None
    new = saved("new.json", {"a.h": ["`b`.h"], "`b`.h": ["c.h"]}, incomplete=["c.h"])
    assert "adds 2 files to 1 file, as far as is known" in run("diff", old, new).stdout


def test_not_followed_includes():
    project, skipped = {"a.h": [], "b.h": []}, [("a.h", "b.h", "defined(X)"), ("a.h", "<windows.h>", "WIN")]
    old, new = detailed("old.json", project), detailed("new.json", project, skipped=skipped)
    assert "a.h:9 -> b.h under #if defined(X)" in run("diff", old, new).stdout
    found = changes(new, old)
    assert ends(found.pop("not_followed_removed")) == [("a.h", "<windows.h>"), ("a.h", "b.h")]
    assert not any(found.values()) and not any(changes(new, new).values())
    reworded = detailed("reworded.json", project, skipped=[("a.h", "b.h", "Y"), skipped[1]])
    assert [entry["condition"] for entry in changes(new, reworded)["not_followed_added"]] == ["Y"]
    unlisted = detailed(
        "unlisted.json", project, files={"a.h": {"gaps": [{"reason": "no listing", "hides": "skipped"}]}}
    )
    write(".", {"early.json": graph_json(project).replace('"name"', '"page": "x.html", "name"')})
    for blind in (unlisted, "early.json"):
        found = changes(blind, new)
        assert found.pop("unverified") == 2 and not any(found.values())


@pytest.mark.parametrize(
    ("before", "after", "moved"),
    [
        (["a.h", "core/u.h"], ["a.h", "detail/u.h"], [("core/u.h", "detail/u.h")]),
        (["a.h", "u.h"], ["a.h", "detail/u.h"], [("u.h", "detail/u.h")]),
        (["a.h", "x/u.h", "x/v.h"], ["a.h", "u.h", "v.h"], [("x/u.h", "u.h"), ("x/v.h", "v.h")]),
        (["a.h", "u.h"], ["src/a.h", "src/u.h"], []),
        (["a.h", "b.h", "u.h"], ["src/a.h", "src/b.h", "src/detail/u.h"], [("u.h", "src/detail/u.h")]),
        (["a.h", "b.h", "u.h", "x/u.h"], ["x/a.h", "x/b.h", "x/u.h", "x/x/u.h"], []),
        (["a.h", "\u00e9.h"], ["a.h", "e\u0301.h"], []),
    ],
)
def test_a_file_moves_unless_all_paths_start_elsewhere(before, after, moved):
    found = changes(saved("old.json", {before[0]: before[1:]}), saved("new.json", {after[0]: after[1:]}))
    assert ends(found.pop("files_moved")) == moved and not any(found.values())


def test_namesakes_that_all_move_are_told_apart_by_their_neighbours():
    old, new = ({f"{number}.h": [f"{top}{number}/u.h"] for number in range(300)} for top in "ab")
    found = changes(saved("old.json", old), saved("new.json", new))
    assert len(found.pop("files_moved")) == 300 and not any(found.values())


@pytest.mark.parametrize("stem", ["f", "日本語" * 700, "`" * 300], ids=["short", "long", "backticks"])
def test_markdown_fits_a_github_comment(stem):
    def version(name, top, step):
        names = [f"{stem}/{top}/{number}{top * (number % 2)}{stem}.h" for number in range(240)]
        project = {name: [names[place ^ step], f"<{top}{stem}>"] for place, name in enumerate(names)}
        return detailed(name, project, skipped=[(name, f"<if{top}>", stem) for name in names])

    text = run("diff", version("old.json", "a", 2), version("new.json", "b", 4), "--format", "markdown").stdout
    assert len(text.encode()) < 61_000 and "**Files moved (120)**\n\n- `" in text and " more\n" in text


def test_a_source_that_one_side_may_have_left_out_is_no_change():
    old, new = detailed("old.json", {"a.h": []}, omits_undocumented=True), detailed("new.json", {"a.cpp": ["a.h"]})
    found = changes(old, new)
    assert (found["added"], found["files_added"], found["unverified"]) == (set(), [], 1)
