"""Holds `check` to what real commands take, on random projects with several builds. TREES=100 runs for minutes."""

import json
from functools import partial
from itertools import product
from pathlib import Path

import pytest

from tests.support.builds import CEILINGS, GATEWAYS, MACROS, RULES, ask, reached, run_command
from tests.support.cli import run, write

LAYERS = ["app/", "core/", "os/"]


def is_banned(start, goal):
    return start.startswith(("app/", "core/")) and goal.startswith("os/win/")


def is_upwards(start, goal):
    def layer(path):
        return LAYERS.index(path.partition("/")[0] + "/")

    return layer(goal) < layer(start)


def is_sideways(start, goal):
    return start.startswith("os/") and goal.startswith("os/") and Path(start).parent != Path(goal).parent


def banned_pairs(project, includes, bans, gateways=()):
    avoiding = {path for path in project.files if path.endswith(gateways)}
    pairs = set()
    for start in set(project.files) - avoiding:
        pairs |= {(start, goal) for goal in reached(includes, start, avoiding) if bans(start, goal)}
    return pairs


def includes_in_loops(project, includes):
    return {(tail, head) for tail, head in includes if tail != head and tail in reached(includes, head)}


def sizes(project, includes, unit):
    found = {}
    for start in project.files:
        others = reached(includes, start) - {start}
        lines = sum((project.top / path).read_text().count("\n") for path in others)
        found[start] = lines if unit == "lines" else len(others)
    return found


BANS = {"ban": is_banned, "layers": is_upwards, "independent": is_sideways}
# For each rule, the pairs of files that break it among some includes.
PAIRS = {
    **{rule: partial(banned_pairs, bans=bans) for rule, bans in BANS.items()},
    **{f"gated {rule}": partial(banned_pairs, bans=bans, gateways=GATEWAYS) for rule, bans in BANS.items()},
    "cycles": includes_in_loops,
}


@pytest.fixture(autouse=True)
def _rules(_own_working_folder):
    write(".", {"includemap.toml": RULES})


def listed(value):
    return [value] if isinstance(value, str) else value


def every_breach(project):
    """A report names the includes to change. Only a baseline lists all that breaks a rule."""
    baseline = Path(f"baseline-{project.seed}.json")
    run("check", *project.checkout, "--baseline", baseline, "--write-baseline")
    return json.loads(baseline.read_bytes())["breaches"]


def stored_pairs(entries, rule):
    pairs = set()
    for entry in entries:
        if entry["rule"] == rule:
            pairs |= {(start, goal) for start in listed(entry["from"]) for goal in listed(entry["to"])}
    return pairs


def stored_sizes(entries, rule):
    return {start: entry["count"] for entry in entries if entry["rule"] == rule for start in listed(entry["from"])}


def test_the_breaches_among_opened_files_are_just_those_of_some_command(projects):
    broken, only_when_joined = set(), set()
    for project in projects:
        entries = every_breach(project)
        for rule, pairs_among in PAIRS.items():
            expected = set().union(*(pairs_among(project, command.includes) for command in project.commands))
            found = {pair for pair in stored_pairs(entries, rule) if pair[0] in project.opened}
            assert found == expected, (project.seed, rule)
            if expected:
                broken.add(rule)
            if pairs_among(project, project.joined) != expected:
                only_when_joined.add(rule)
        for unit, most in CEILINGS.items():
            each = [sizes(project, command.includes, unit) for command in project.commands]
            largest = {path: max(size[path] for size in each) for path in project.files}
            expected = {path: size for path, size in largest.items() if size > most}
            found = {path: size for path, size in stored_sizes(entries, unit).items() if path in project.opened}
            assert found == expected, (project.seed, unit)
            if expected:
                broken.add(unit)
            joined = sizes(project, project.joined, unit)
            if any(largest[path] <= most < joined[path] for path in project.files):
                only_when_joined.add(unit)
    assert broken == {*PAIRS, *CEILINGS}
    assert only_when_joined >= {"layers", "cycles", "files"}


def assert_the_chain_breaks_its_rule(breach):
    rule, chain = breach["rule"], breach["chain"]
    if rule == "cycles":
        assert chain[0] == chain[-1]
    elif rule not in CEILINGS:
        assert BANS[rule.removeprefix("gated ")](chain[0], chain[-1])
    if rule.startswith("gated "):
        assert not any(path.endswith(GATEWAYS) for path in chain)


def could_be_taken(project, chain):
    """Whether the compiler takes the chain from its first file, with some command's folders and any macros."""
    choices = [[f"-U{macro}", f"-D{macro}=1", f"-D{macro}=2"] for macro in MACROS]
    for macros, command in product(product(*choices), project.commands):
        words = [word for word in command.words[:-1] if not word.startswith("-D")]
        if run_command(project.top, command.build, [*words, *macros, chain[0]]).takes(chain):
            return True
    return False


def test_each_reported_chain_has_a_witness(projects):
    of_headers = unbuilt = 0
    for project in projects:
        for breach in ask("check", *project.checkout, "--format", "json")["breaches"]:
            rule, chain = breach["rule"], breach["chain"]
            assert_the_chain_breaks_its_rule(breach)
            if chain[0] not in project.opened:
                assert breach["built_by"] is None, (project.seed, breach)
                assert could_be_taken(project, chain), (project.seed, breach)
                unbuilt += 1
                continue
            named = breach["built_by"], breach["build"]
            (witness,) = (command for command in project.commands if (command.source, command.build) == named)
            assert witness.takes(chain), (project.seed, breach)
            if rule in CEILINGS:
                assert sizes(project, witness.includes, rule)[chain[0]] == breach["count"], (project.seed, breach)
            of_headers += chain[0] != witness.source
    assert of_headers and unbuilt


def verdicts(*arguments):
    found = ask("check", *arguments, "--format", "json")
    words = {rule["name"]: "OK" for rule in found["rules"]}
    for key, word in (("gaps", "UNVERIFIED"), ("unverified", "UNVERIFIED"), ("breaches", "BROKEN")):
        for entry in found[key]:
            words[entry["rule"]] = word
    return words


def test_a_database_never_turns_a_verdict_to_ok(projects):
    changes = set()
    for project in projects:
        without, with_databases = verdicts("-i", project.top), verdicts(*project.checkout)
        for rule in without:
            change = without[rule], with_databases[rule]
            assert change not in [("BROKEN", "OK"), ("UNVERIFIED", "OK")], (project.seed, rule)
            changes.add(change)
    assert changes >= {("UNVERIFIED", "BROKEN"), ("UNVERIFIED", "UNVERIFIED")}
