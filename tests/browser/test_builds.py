"""With several builds, the browser answers as the command line does, and a source's walk is its own."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from generator.model.graph_json import from_json
from generator.model.paths import labels
from tests.support.browser import row
from tests.support.builds import BOTH_BOARDS, ask, files_in, random_project, reached, two_boards
from tests.support.cli import build, run

TREES = int(os.environ.get("TREES", 3))
READ_ANSWER = """(answer) => {
  const filesOf = (chain) => [...chain.querySelectorAll("a:not(.hop)")].map((link) => link.textContent);
  const rowsOf = (list) => [...list.children, ...(list.nextSibling?.querySelectorAll("details li") ?? [])];
  const chainsUnder = (heading) => rowsOf(heading.nextSibling).map(filesOf);
  const lists = [...answer.querySelectorAll("h3")].map((heading) => [heading.textContent, chainsUnder(heading)]);
  return { text: answer.textContent, lists: Object.fromEntries(lists) };
}"""
OTHER_CONDITIONS = "Under other conditions, these would lead there too"
NO_COMMAND = "No command is known to"


@pytest.fixture(scope="module")
def boards(tmp_path_factory):
    """The address of the folder that holds the files' pages."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("boards"))
        two_boards()
        return (build(Path("site").absolute(), ".", *BOTH_BOARDS) / "files").as_uri()


def shown_answer(page, start, goal):
    page.evaluate("(hash) => { location.hash = hash; }", f"why={goal}")
    answer = page.locator(".answer", has_text=f"Why does {start} include {goal}?")
    return answer.evaluate(READ_ANSWER)


def expected_lists(found, label):
    """The lists of chains that a page should show, from `why --json --all`."""

    def chains(paths):
        return [[label[file] for file in path] for path in paths]

    def single(includes):
        return chains([include["from"], include["to"]] for include in includes)

    paths = found["paths"]
    if not paths:
        return {"Chain with the fewest conditions": chains([found["conditional_path"]])}
    known = "" if found["complete"] else " known"
    lists = {
        f"Shortest{known} chain": chains(paths[:1]),
        "Through its other direct includes": chains(paths[1:]),
        OTHER_CONDITIONS: sorted(single(found["not_followed"] + found["of_other_commands"])),
    }
    if len(found["unavoidable"]) < len(paths[0]) - 1:
        lists[f"Every{known} route crosses"] = single(found["unavoidable"])
    return {heading: rows for heading, rows in lists.items() if rows}


def test_why_gives_the_command_lines_chains_and_witness(open_page, tmp_path):
    page, kinds = open_page("about:blank"), set()
    for seed in range(TREES):
        project = random_project(seed, "gcc", tmp_path / str(seed))
        site = tmp_path / f"site-{seed}"
        run("build", project.top, *project.databases, "-o", site)
        files = files_in(site)
        label = labels(from_json((site / "graph.json").read_text()))
        for start in sorted(project.opened)[::3]:
            page.goto((site / files[start]["page"]).as_uri())
            for goal in sorted(reached(project.joined, start) - {start}):
                question = "why", start, goal, "-i", site / "graph.json", "--all"
                found = ask(*question, "--json")
                shown = shown_answer(page, label[files[start]["id"]], label[files[goal]["id"]])
                shown["lists"].get(OTHER_CONDITIONS, []).sort()
                assert shown["lists"] == expected_lists(found, label), (seed, start, goal)
                printed = run(*question, status=0 if found["paths"] else 1).stdout
                assert (NO_COMMAND in shown["text"]) == (NO_COMMAND in printed), (seed, start, goal)
                if NO_COMMAND in printed:
                    kinds.add("no command")
                if found["paths"]:
                    witness = next(line for line in printed.splitlines() if "Taken by" in line)
                    source = label[found["built_by"][0]]
                    assert f"command for {source} in {witness.split()[-1]}" in shown["text"], (seed, start, goal)
                    kinds.add("own command" if found["built_by"][0] == files[start]["id"] else "other command")
    assert kinds == {"no command", "own command", "other command"}


def test_why_names_the_build_of_each_include(open_page, boards):
    page = open_page(f"{boards}/bus.h.html#why=fuses.h")
    expect(page.locator(".answer li").first).to_contain_text("only in build-avr")
    expect(page.locator(".answer")).to_contain_text("Taken by the command for boot.c in build-avr.")


def test_a_sources_walk_counts_and_follows_only_its_own_includes(open_page, boards):
    page = open_page(f"{boards}/start.c.html#walk=")
    expect(row(page, "bus.h").locator(".beyond")).to_have_text("1")
    expect(row(page, "bus.h").locator(".weight")).to_have_text("3")
    row(page, "bus.h").click()
    column = page.locator(".walk-column").nth(1)
    expect(column.get_by_role("list", name="Includes")).to_contain_text("arm/pins.h")
    expect(column.get_by_role("list", name="Not followed")).to_contain_text("avr/pins.hnot taken for start.c")


def test_a_headers_walk_follows_every_build_and_names_it(open_page, boards):
    page = open_page(f"{boards}/bus.h.html#walk=")
    expect(row(page, "arm/pins.h")).to_contain_text("only in build-arm")
    expect(row(page, "avr/pins.h")).to_contain_text("only in build-avr")
    expect(page.get_by_role("list", name="Not followed")).to_have_count(0)


@pytest.mark.parametrize(
    ("source", "dropped"), [("start.c", ["bus.h", "arm/pins.h"]), ("boot.c", ["bus.h", "avr/pins.h", "fuses.h"])]
)
def test_what_would_drop_out_of_a_source_is_its_own(open_page, boards, source, dropped):
    page = open_page(f"{boards}/{source}.html")
    page.get_by_role("button", name=f"only route to {len(dropped)} files").click()
    expect(page.locator(".answer ul").first.locator("li")).to_have_text(dropped)
