"""Rules, baselines and the costs of a change, against searches that are too simple to be wrong."""

import json
import random
from itertools import pairwise

import pytest

from generator.analysis.baseline import EMPTY
from generator.analysis.diff import diff
from generator.analysis.indexed import IndexedGraph
from generator.analysis.rules import read_rules
from generator.analysis.verdicts import RuleChecker
from generator.model.graph_json import from_json
from tests.support.graphs import graph_json, indexed_of, random_project


def reach(project, start, without=(), *, likely=False):
    queue = [start]
    for tail in queue:
        heads = (head.rstrip("?") for head in project.get(tail, ()) if likely or head[-1] != "?")
        queue += [head for head in heads if head not in queue and (tail, head) not in without]
    return set(queue) - {start}


def edited(project, chance):
    names = list(project)
    changed = {name: [other for other in others if chance.random() < 0.9] for name, others in project.items()}
    for name, other in (chance.sample(names, 2) for _ in range(3)):
        if other not in [head.rstrip("?") for head in changed[name]]:
            changed[name].append(other)
    return changed


@pytest.mark.parametrize("kind", ["must_not_reach", "layers"])
def test_the_includes_reported_are_all_that_must_change(kind):
    for seed in range(200):
        chance = random.Random(seed)
        old = {
            name: [other + "?" * (chance.random() < 0.15) for other in others]
            for name, others in random_project(seed).items()
        }
        new, names = edited(old, chance), chance.sample(list(old), len(old))
        if kind == "layers":
            top, middle, low = (tuple(names[:6][start::3]) for start in range(3))
            table = {"layers": [list(top), list(middle), list(low)]}
            bans = [(middle, top), (low, top + middle)]
        else:
            bans = [(tuple(chance.sample(names, 3)), tuple(chance.sample(names, 2)))]
            table = {"from": list(bans[0][0]), "must_not_reach": list(bans[0][1])}
        (rule,) = read_rules([{"name": "r"} | table])

        def pairs(project, bans=bans, **how):
            return {(a, b) for froms, tos in bans for a in froms for b in reach(project, a, **how) & set(tos)}

        baseline = RuleChecker(indexed_of(old), EMPTY, []).fresh_baseline((rule,)) if seed % 2 else EMPTY
        accepted, accepted_likely = (pairs(old), pairs(old, likely=True)) if seed % 2 else (set(), set())
        indexed = indexed_of(new)
        verdict = RuleChecker(indexed, baseline, []).verdict(rule)
        for found, likely, known in (
            (verdict.breaches, False, accepted),
            (verdict.risks, True, accepted_likely | pairs(new)),
        ):
            chains = [[indexed.files[node].id for node in breach.chain] for breach in found]
            cut = {tuple(indexed.files[node].id for node in breach.include) for breach in found}
            assert pairs(new, without=cut, likely=likely) <= known
            assert {(chain[0], chain[-1]) for chain in chains} <= pairs(new, likely=likely) - known
            assert all(set(pairwise(breach.chain)) <= set(indexed.includes) for breach in found)
            assert all(breach.include in pairwise(breach.chain) for breach in found)
        assert {(entry.sources, entry.targets) for entry in verdict.stale} == accepted_likely - pairs(new, likely=True)


def test_the_cost_of_an_added_include():
    def weighed(project):
        data = json.loads(graph_json(project))
        for file in data["files"]:
            file["lines"] = lines(file["id"])
        return IndexedGraph(from_json(json.dumps(data)))

    def lines(name):
        return 0 if name[0] == "<" else 3 ** (int(name[1:-2]) % 7)

    for seed in range(25):
        old, new = random_project(seed, 40), random_project(seed + 1, 40)
        gains = {name: reach(new, name) - reach(old, name) for name in new}
        expected = {}
        reached = {name: reach(new, name) for name in new}
        for tail, head in ((a, b) for a in new for b in new[a] if b not in old.get(a, ()) and b[0] != "<" and a != b):
            brought = gains[tail] & (reach(new, head) | {head})
            dependants = [name for name in new if name == tail or tail in reached[name]]
            expected[tail, head] = sum(lines(other) for name in dependants for other in gains[name] & brought)
        forwards, backwards = diff(weighed(old), weighed(new)), diff(weighed(new), weighed(old))
        for effects in (forwards.added.effects, backwards.removed.effects):
            assert [effect.total for effect in effects] == sorted(filter(None, expected.values()), reverse=True)[:20]
            assert all(expected[e.change.includer.path, e.change.included.path] == e.total for e in effects)
