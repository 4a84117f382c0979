"""The examples in docs/development.md work as they are printed."""

import re
import textwrap

from generator import inputs
from generator.analysis import rules
from tests.support.cli import REPOSITORY, run, write

GUIDE = (REPOSITORY / "docs/development.md").read_text(encoding="utf-8")


def example(heading, language):
    section = GUIDE.partition(f"## {heading}\n")[2]
    return textwrap.dedent(re.search(f"```{language}\n(.*?)```", section, re.DOTALL)[1])


def as_if_added_to(module, code):
    names = dict(vars(module))
    exec(code, names)
    return names


def test_a_kind_of_rule(monkeypatch):
    monkeypatch.setattr(rules, "KINDS", dict(rules.KINDS))
    as_if_added_to(rules, example("Add a kind of rule", "python"))
    lines = [f'#include "{number}.h"\n' for number in range(21)]
    write("src", {f"{number}.h": "" for number in range(21)} | {"main.c": "".join(lines[:20])})
    write(".", {"includemap.toml": example("Add a kind of rule", "toml")})
    run("check")
    write("src", {"main.c": "".join(lines)})
    assert "main.c has 21 direct includes." in run("check", status=1).stdout


def test_a_kind_of_input(monkeypatch):
    edge_list = as_if_added_to(inputs, example("Add a kind of input", "python"))["EdgeList"]
    monkeypatch.setattr(inputs, "KINDS", (edge_list, *inputs.KINDS))
    write(".", {"my.edges": "src/main.c src/a.h\n\nsrc/a.h src/b.h\n"})
    assert "main.c reaches b.h" in run("why", "main.c", "b.h", "-i", "my.edges").stdout
    assert "1 edge list" in run("build", "my.edges").stdout
