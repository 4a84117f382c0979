"""Holds `affected`, `why`, counts and sites to what real commands take, on random projects with several builds."""

import random
from itertools import pairwise

import pytest

from tests.support.builds import RULES, ask, files_in, reached
from tests.support.cli import run, write


@pytest.fixture(scope="module")
def sites(projects):
    """Each project with its site. Most questions go to the site, which is quicker to read."""
    built = []
    for project in projects:
        site = project.top.parent / "site"
        run("build", project.top, *project.databases, "-o", site)
        built.append((project, site))
    return built


def leading_to(project, path):
    """The file, if a command opens it, and those from which one command leads there."""
    found = set()
    for command in project.commands:
        found |= {start for start in command.opened if start == path or path in reached(command.includes, start)}
    return found


def test_affected_as_built_is_what_the_compiler_lists(sites):
    fewer_than_joined = 0
    for project, site in sites:
        built = {command.source for command in project.commands}
        for path in project.files:
            question = "affected", path, "-i", site / "graph.json", "--json", "--as-built"
            sources = {command.source for command in project.commands if path in command.opened}
            found = ask(*question, "--sources")
            assert (found["files"], found["complete"]) == (sorted(sources), True), (project.seed, path)
            assert ask(*question)["files"] == sorted(leading_to(project, path)), (project.seed, path)
            fewer_than_joined += any(path in reached(project.joined, source) for source in built - sources)
    assert fewer_than_joined


def test_affected_by_default_holds_all_that_any_command_leads_from(sites):
    more_than_built = 0
    for project, site in sites:
        for path in project.files:
            found = set(ask("affected", path, "-i", site / "graph.json", "--json")["files"])
            assert found >= leading_to(project, path), (project.seed, path)
            more_than_built += bool(found - leading_to(project, path) - {path})
    assert more_than_built


def test_a_built_source_counts_what_its_commands_open(sites):
    fewer_than_joined = built_twice = 0
    for project, site in sites:
        rows = {row["path"]: row for row in ask("hotspots", "-i", site / "graph.json", "--json")["files"]}
        for source in {command.source for command in project.commands}:
            each = [command.opened for command in project.commands if command.source == source]
            opened = set().union(*each) - {source}
            lines = sum((project.top / path).read_text().count("\n") for path in opened)
            counts = rows[source]["includes_all"], rows[source]["lines_all"]
            assert counts == (len(opened), lines), (project.seed, source)
            fewer_than_joined += opened != reached(project.joined, source)
            built_twice += each[0] != each[-1]
    assert fewer_than_joined and built_twice


def assert_witnesses(project, found, path_of):
    for ids, source, builds in zip(found["paths"], found["built_by"], found["builds"], strict=True):
        chain = [path_of[file_id] for file_id in ids]
        assert any(command.takes(chain) for command in project.commands if command.source == path_of[source])
        for include, named in zip(pairwise(chain), builds, strict=True):
            assert set(named) == {command.build for command in project.commands if include in command.includes}


def test_why_follows_a_chain_just_if_one_command_takes_it(sites):
    followed = only_when_joined = 0
    for project, site in sites:
        path_of = {file["id"]: path for path, file in files_in(site).items()}
        for start in sorted(project.opened):
            taken = set().union(*(reached(command.includes, start) for command in project.commands))
            for goal in sorted(reached(project.joined, start) - {start}):
                found = ask("why", start, goal, "-i", site / "graph.json", "--json", "--all")
                assert bool(found["paths"]) == (goal in taken), (project.seed, start, goal)
                assert_witnesses(project, found, path_of)
                if goal in taken:
                    followed += 1
                else:
                    assert found["conditional_path"] and not found["complete"], (project.seed, start, goal)
                    only_when_joined += 1
    assert followed and only_when_joined


def test_a_site_answers_as_the_checkout_does(sites):
    write(".", {"includemap.toml": RULES})
    for project, site in sites:
        chance = random.Random(project.seed)
        start = chance.choice(project.commands).source
        goal = chance.choice(sorted(reached(project.joined, start)) or project.files)
        questions = [
            ["check", "--format", "json"],
            ["why", start, goal, "--json", "--all"],
            ["why", *chance.sample(project.files, 2), "--json", "--all"],
            ["affected", goal, "--json", "--sources"],
            ["affected", goal, "--json", "--sources", "--as-built"],
        ]
        for question in questions:
            from_site = ask(*question, "-i", site / "graph.json")
            assert from_site == ask(*question, *project.checkout), (project.seed, question)
