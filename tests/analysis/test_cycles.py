"""Which includes make a cycle, and which of them is named."""

import json
from pathlib import Path

import pytest

from generator.analysis.cycles import cycles, remedy
from generator.language.directives import demands
from tests.support.cli import answer, build, run, write
from tests.support.doxygen import run_doxygen
from tests.support.graphs import indexed_of, random_project, saved
from tests.support.pages import parse

RULE = '[[rules]]\nname = "acyclic"\nno_cycles = true\n'
RING = {"a.h": ["b.h"], "b.h": ["c.h"], "c.h": ["a.h"]}


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("defined X && !defined( Y )", {"defined_X": True, "defined_Y": False}),
        ("!(A || (B > 1))", {"A": False, "B>1": False}),
        ("(A) || (B)", {"(A)||(B)": True}),
        ("!(A && B)", {"A&&B": False}),
        ("!A == B", {"!A==B": True}),
        ("!(A) == (B)", {"!(A)==(B)": True}),
        ("A && B ? C : D", {"A&&B?C:D": True}),
    ],
)
def test_what_a_condition_demands(condition, expected):
    assert demands(condition) == expected


@pytest.mark.parametrize(("inner", "count"), [("ifndef HEADER_ONLY", 0), ("ifndef OTHER", 1)])
def test_conditions_that_exclude_each_other_make_no_cycle(tmp_path, inner, count):
    files = {
        "log.h": '#pragma once\n#define HEADER_ONLY\n#ifdef HEADER_ONLY\n#include "log-inl.h"\n#endif\n',
        "log-inl.h": f'#pragma once\n#{inner}\n#include "log.h"\n#endif\n',
    }
    html = run_doxygen(tmp_path, sources=write("code", files), EXTRACT_ALL="YES", HAVE_DOT="NO")
    write(".", {"includemap.toml": RULE})
    found = answer("check", "-i", html, "--format", "json", status=count)
    assert (len(found["breaches"]), found["verified"]) == (count, True)
    site = build(Path("site"), html)
    assert ("#if !defined(OTHER)" in parse(site / "cycles.html").text_content()) == bool(count)
    assert "#if defined(HEADER_ONLY)" in parse(site / "files/log.h.html").text_content()
    assert "defined(HEADER_ONLY)" in [
        one.get("condition") for one in json.loads((site / "graph.json").read_text())["includes"]
    ]


@pytest.mark.parametrize("seed", range(60))
def test_the_candidates_are_the_includes_that_break_a_cycle_alone(seed):
    project = random_project(seed, most_files=9)
    indexed = indexed_of(project)
    for cycle in cycles(indexed):

        def breaks(edges, cycle=cycle):
            rest = [edge for edge in cycle.edges if edge not in edges]
            return not cycles(indexed_of({f"{n}": [f"{h}" for t, h in rest if t == n] for n in cycle.files}))

        kind, edges = remedy(indexed, cycle)
        alone = [edge for edge in cycle.edges if breaks([edge])]
        assert (kind, sorted(edges)) == ("any", sorted(alone)) if alone else kind == "all" and breaks(edges)


def test_a_cycle_that_is_all_new_blames_nothing():
    indexed = indexed_of(RING)
    (cycle,) = cycles(indexed)
    assert remedy(indexed, cycle, new=cycle.edges).kind == "any"


def named(page):
    """The files at the ends of the includes that the page offers for removal."""
    offered = "//main//*[self::h3][not(starts-with(., 'All its'))]/following-sibling::ul[1][@class='edges']/li"
    return [link.text for link in parse(page).xpath(f"({offered} | //p[@class='lead'])/a")]


def test_the_new_include_is_blamed_only_where_it_is_known():
    write(".", {"includemap.toml": RULE})
    old, new = saved("old/graph.json", RING | {"b.h": []}), saved("new/graph.json", RING)
    assert "Removing any one of these" in run("check", "-i", new, status=1).stdout
    (breach,) = answer("check", "-i", new, "--format", "json", status=1)["breaches"]
    assert (breach["blamed"], len(breach["or"])) == (False, 2)
    site = build(Path("site"), new)
    assert len(named(site / "cycles.html")) == 6 and not named(site / "rules.html")
    build(site, new, "--since", old)
    assert named(site / "cycles.html") == named(site / "rules.html") == ["b.h", "c.h"]


def test_a_baseline_tells_which_include_made_a_cycle_grow():
    write(".", {"includemap.toml": f'baseline = "accepted.json"\n{RULE}'})
    run("check", "-i", saved("old/graph.json", RING), "--write-baseline")
    site = build(Path("site"), saved("new/graph.json", RING | {"b.h": ["c.h", "a.h"]}))
    assert named(site / "cycles.html") == named(site / "rules.html")[:2] == ["b.h", "a.h"]


def test_the_changes_page_names_both_versions():
    site = build(Path("site"), saved("new/graph.json", RING))
    build(site, Path("new").resolve(), "--since", "site/graph.json")
    text = parse(site / "changes.html").text_content()
    assert "From site/graph.json (this site's previous build), with 3 files and 3 includes, to new, with" in text
