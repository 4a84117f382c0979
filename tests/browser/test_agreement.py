"""The browser and the command line answer by the same rules. STARTS=10 asks from every file."""
# ruff: noqa: E501

import json
import os
import random

from click.testing import CliRunner

from generator.cli import main
from generator.model.graph_json import from_json
from generator.model.paths import labels
from tests.support.browser import doubtful_project
from tests.support.cli import build, write

STARTS = int(os.environ.get("STARTS", "2"))
OTHER_CONDITIONS = "Under other conditions, these would lead there too"
ASK = """async (hash) => {
  document.querySelector(".answer")?.remove();
  location.hash = hash;
  const deadline = Date.now() + 15_000;
  while (!document.querySelector(".answer")) {
    if (Date.now() > deadline) throw new Error(`No answer to ${hash}`);
    await new Promise((resolve) => setTimeout(resolve));
  }
  const answer = document.querySelector(".answer");
  const filesOf = (chain) => [...chain.querySelectorAll("a:not(.hop)")].map((link) => link.textContent);
  const lists = [...answer.querySelectorAll("h3")].map((heading) => [heading.textContent, [...heading.nextSibling.children].map(filesOf)]);
  return { text: answer.textContent, lists: Object.fromEntries(lists), gaps: [...answer.querySelectorAll(".gaps li")].map((gap) => gap.textContent) };
}"""


def expected(found, label):
    """The kind of answer, words that it must hold, and its lists of chains, from `why --json --all`."""

    def chains(paths):
        return [[label[file] for file in path] for path in paths]

    def single(includes):
        return chains([include["from"], include["to"]] for include in includes)

    paths, known = found["paths"], "" if found["complete"] else " known"
    if paths:
        only_route = len(found["unavoidable"]) == len(paths[0]) - 1
        lists = {
            f"Shortest{known} chain": chains(paths[:1]),
            "Through its other direct includes": chains(paths[1:]),
            "Shortest chain of proved includes": found["likely"][0] and chains(filter(None, [found["proved_path"]])),
            f"Every{known} route crosses": not only_route and single(found["unavoidable"]),
            OTHER_CONDITIONS: sorted(single(found["not_followed"])),
        }
        lists = {heading: rows for heading, rows in lists.items() if rows}
        if found["likely"][0]:
            return "likely", "That it does is certain" if found["certain"] else "It likely does", lists
        return "proved", f"This is the only{known} route" if only_route else "route", lists
    if found["certain"]:
        return "map", "A map shows that it does", {}
    if path := found["conditional_path"]:
        return "conditional", "not followed: #if defined(C", {"Chain with the fewest conditions": chains([path])}
    if found["complete"]:
        return "no", "It does not, directly or through other files", {}
    if found["unseen_externals"]:
        return "external", f"whose own includes are unknown: {', '.join(found['unseen_externals'])}.", {}
    return "gap", "No chain is known", {}


def test_random_questions_get_the_same_answers(open_page, tmp_path):
    projects = [doubtful_project(seed, folder=f"p{seed}/") for seed in range(12)]
    whole = {"format": 1, "files": list({file["id"]: file for one in projects for file in one["files"]}.values())}
    whole |= {key: [row for one in projects for row in one[key]] for key in ("includes", "not_followed")}
    source = write("in", {"graph.json": json.dumps(whole)})
    site, chance, kinds = build(tmp_path / "site", source), random.Random(1), set()
    label = labels(from_json(json.dumps(whole)))
    pages = {file["id"]: file["page"] for file in json.loads((site / "graph.json").read_text())["files"]}
    page = open_page((site / "index.html").as_uri())
    for project in projects:
        ids = [file["id"] for file in project["files"]]
        starts = [file for file in ids if file in pages]
        for start in chance.sample(starts, min(STARTS, len(starts))):
            page.goto((site / pages[start]).as_uri())
            for goal in ids:
                found = json.loads(CliRunner().invoke(main, ["why", start, goal, "-i", "in", "--json", "--all"]).stdout)
                shown = page.evaluate(ASK, f"why={goal}")
                kind, words, lists = expected(found, label)
                kinds.add(kind)
                shown["lists"].get(OTHER_CONDITIONS, []).sort()
                assert words in shown["text"], (start, goal)
                assert shown["lists"] == lists, (start, goal)
                if kind in ("gap", "external"):
                    sentences = [gap["message"].partition(" To see inside")[0] for gap in found["gaps"]]
                    assert shown["gaps"] == sentences, (start, goal)
    assert kinds == {"proved", "likely", "map", "conditional", "no", "external", "gap"}
