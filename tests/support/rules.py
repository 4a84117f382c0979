"""Runs `check` on graphs made to order."""

import json

from tests.support.cli import run, write
from tests.support.graphs import graph_json

PROJECT = {"api/a.h": ["core/b.h"], "core/b.h": ["detail/c.h"], "detail/c.h": ["<boost/any.hpp>"], "api/z.h": []}
NO_DETAIL = 'from = ["api/**"]\nmust_not_reach = ["detail/**"]'
BASELINE = ("--baseline", "old.json")


def detailed(path, project, files=None, skipped=(), spellings=None, **top):
    """Saves a graph with line numbers, further keys for some `files`, and (from, to, condition) for each `skipped`."""
    data = json.loads(graph_json(project)) | {"lists_every_file": True} | top
    for file in data["files"]:
        file |= (files or {}).get(file["id"], {})
    for include in data["includes"]:
        include["line"] = [other.rstrip("?") for other in project[include["from"]]].index(include["to"]) + 1
        include["spelling"] = (spellings or {}).get(include["to"])
    data["not_followed"] = [
        {"from": includer, "to": included, "spelling": included, "line": 9, "condition": condition}
        for includer, included, condition in skipped
    ]
    write(".", {path: json.dumps(data)})
    return path


def check(rule, *arguments, project=PROJECT, status=0, name="the rule", **details):
    detailed("input/graph.json", project, **details)
    write(".", {"includemap.toml": f"[[rules]]\nname = {json.dumps(name)}\n{rule}"})
    return run("check", *arguments, status=status)


def check_json(rule, *arguments, **options):
    return json.loads(check(rule, "--format", "json", *arguments, **options).stdout)


def accept(rule, **options):
    """A fresh baseline always passes."""
    check(rule, *BASELINE, "--write-baseline", **options)
    check(rule, *BASELINE, "--strict", "--fail-on-stale", **options)


def ends(entries):
    return [(entry["from"], entry["to"]) for entry in entries]


def long_chain(length):
    """Half in api/, and then half in detail/."""
    names = [f"{'api' if place < length // 2 else 'detail'}/f{place}.h" for place in range(length)]
    return {name: names[place + 1 : place + 2] for place, name in enumerate(names)}
