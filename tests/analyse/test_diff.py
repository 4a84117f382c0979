import shutil

import pytest

from tests.support.cli import ARMNN, answer, run
from tests.support.doxygen import document, maps_of
from tests.support.graphs import random_project, saved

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


def test_text_and_markdown():
    old, new = saved("old.json", {"a.h": []}), saved("new.json", {"a.h": ["`b`.h"]})
    assert "a.h -> `b`.h" in run("diff", old, new).stdout
    assert "- `a.h` → `` `b`.h ``" in run("diff", old, new, "--format", "markdown").stdout
    assert run("diff", old, old).stdout == "No changes.\n"


def test_a_file_at_another_path_is_a_move():
    found = changes(saved("old.json", {"a.h": ["core/u.h"]}), saved("new.json", {"a.h": ["detail/u.h"]}))
    assert (found["files_moved"], found["added"]) == ([{"from": "core/u.h", "to": "detail/u.h"}], set())
