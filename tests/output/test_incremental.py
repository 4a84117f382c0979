"""A rebuild is a cold build, byte for byte, whatever was edited. EDITS=2000 runs for minutes."""

import json
import os
import random
import re
import shutil
from itertools import count, islice
from pathlib import Path

import pytest

from generator.output import cache
from tests.support.cli import REPOSITORY, run, snapshot, write
from tests.support.graphs import saved
from tests.support.pages import words
from tests.support.rules import detailed

EDITS = int(os.environ.get("EDITS", "12"))
FOLDERS = ["", "api/", "api/detail/", "core/", "Core/"]
FOOTER = '{%% extends "default/%s" %%}{%% block footer %%}<footer>%s</footer>{%% endblock %%}'


class Project:
    """A graph.json with every kind of fact, and all that a user writes beside it."""

    def __init__(self, seed):
        self.chance, self.serial = random.Random(seed), count()
        self.files, self.includes, self.skipped, self.uses = {}, {}, {}, {}
        self.top, self.settings = {}, {}
        self.written = {"text/index.md": "Hello", "mine/unused.html": "", "extra.css": ""}
        for edit in [self.add_file] * 14 + [self.include] * 22 + [self.use] * 8 + [self.skip] * 2:
            edit()

    def any_file(self):
        return self.chance.choice([name for name in self.files if name[0] != "<"])

    def pair(self):
        return self.any_file(), self.chance.choice(list(self.files))

    def add_file(self):
        chance = self.chance
        path = chance.choice(FOLDERS) + chance.choice(["util.h", "Util.h", f"f{next(self.serial)}.h", "main.cpp"])
        self.files[path] = {"id": path, "name": path.rpartition("/")[2], "path": path, "complete": True, "lines": 9}
        if chance.random() < 0.2:
            self.files[f"<{chance.choice(['map', 'util.h'])}>"] = None

    def remove_file(self):
        gone = self.any_file()
        if len(self.files) > 8:
            del self.files[gone]
            for table in (self.includes, self.skipped, self.uses):
                for pair in [pair for pair in table if gone in pair]:
                    del table[pair]
            for file in filter(None, self.files.values()):
                file.pop("also_reaches", None)

    def include(self):
        pair = self.pair()
        self.skipped.pop(pair, None)
        self.includes[pair] = {"evidence": self.chance.choice(["stated"] * 5 + ["likely"]), "line": next(self.serial)}

    def remove_include(self):
        if self.includes:
            del self.includes[self.chance.choice(list(self.includes))]

    def skip(self):
        if (pair := self.pair()) not in self.includes:
            self.skipped[pair] = {"spelling": '"x.h"', "line": 1, "condition": f"C{next(self.serial)}"}

    def use(self):
        pairs = [pair for pair in self.includes if pair[1][0] != "<"] or [(self.any_file(), self.any_file())]
        pair = self.chance.choice([self.chance.choice(pairs), (self.any_file(), self.any_file())])
        self.uses[pair] = {"names": {f"Name{next(self.serial)}": 3}} if self.chance.random() < 0.7 else {}

    def fact(self):
        gaps = [{"reason": "no listing", "hides": "skipped"}]
        facts = [{"brief": f"B{next(self.serial)}"}, {"lines": next(self.serial)}, {"lines": None}, {"gaps": gaps}]
        facts += [{"complete": False}, {"also_reaches": [self.any_file()]}, {"doxygen_page": "p_8h.html"}]
        self.files[self.any_file()] |= self.chance.choice(facts)

    def whole(self):
        self.top["omits_undocumented"] = not self.top.get("omits_undocumented")

    def setting(self):
        key, value = self.chance.choice([
            *(("title", '"T%d"'), ("site_url", '"https://s.example/%d"'), ("doxygen_url", '"../d%d"')),
            *(("source_url", '"https://g.example/%d/{path}"'), ("rules", '[{name = "r%d", no_cycles = true}]')),
        ])  # fmt: skip
        self.settings[key] = value % next(self.serial)

    def template(self):
        name = self.chance.choice(["file.html", "base.html", "home.html"])
        variables = "{{ file.brief }} {{ file.complete }}" if name == "file.html" else "{{ title }} {{ page }}"
        self.written[f"mine/{name}"] = FOOTER % (name, f"{next(self.serial)} {variables}")

    def markdown(self):
        name = self.chance.choice(["index.md", "guide.md", f"notes/{self.any_file()}.md"])
        self.written[f"text/{name}"] = f"# T{self.chance.randrange(2)}\n\n{next(self.serial)}\n\n![[{self.any_file()}]]"

    def css(self):
        self.written["extra.css"] = f"/* {next(self.serial)} */"

    def edits(self):
        """In rounds of one of each kind, so that a short run misses none."""
        kinds = [self.add_file, self.remove_file, self.include, self.remove_include, self.skip, self.use, self.fact]
        kinds += [self.whole, self.setting, self.template, self.markdown, self.css]
        while True:
            yield from self.chance.sample(kinds, len(kinds))

    def save(self):
        def rows(table):
            return [{"from": tail, "to": head} | entry for (tail, head), entry in table.items()]

        named = {head for _, head in self.includes}
        files = [
            file or {"id": key, "name": key[1:-1], "external": True}
            for key, file in self.files.items()
            if file or key in named
        ]
        graph = {"format": 1, "files": files, "includes": rows(self.includes), "not_followed": rows(self.skipped)}
        settings = self.settings | {"pages": '"text"', "templates": '"mine"', "extra_css": '"extra.css"'}
        texts = {"input/graph.json": json.dumps(graph | self.top | {"uses": rows(self.uses)}), **self.written}
        texts["includemap.toml"] = "".join(f"{key} = {value}\n" for key, value in settings.items())
        write(
            ".",
            {name: text for name, text in texts.items() if not Path(name).exists() or Path(name).read_text() != text},
        )


@pytest.mark.parametrize("seed", [1, 2])
def test_a_rebuild_equals_a_cold_build(seed):
    project = Project(seed)
    project.save()
    run("build")
    for step, edit in enumerate(islice(project.edits(), EDITS)):
        edit()
        project.save()
        run("build")
        run("build", "-o", f"cold{step}")
        rebuilt, cold = snapshot("site"), snapshot(f"cold{step}")
        differing = [name for name in rebuilt | cold if rebuilt.get(name) != cold.get(name)]
        assert differing == [], f"{edit.__name__} at step {step}"
        shutil.rmtree(f"cold{step}")


def rendered(*arguments):
    return int(re.search(r"Rendered  (\d+)", run("build", "-v", *arguments).stdout)[1])


def test_only_the_pages_whose_value_changed_are_rendered():
    project = {"a.h": ["b.h"], "c.h": ["d.h"]}
    saved("input/graph.json", project)
    write(".", {"includemap.toml": 'pages = "text"', "text/guide.md": "# Guide\n\nOne"})
    assert rendered() > 15
    write("text", {"guide.md": "# Guide\n\nTwo"})
    assert rendered() == 1
    saved("input/graph.json", project)
    assert rendered() == 0


@pytest.mark.parametrize("name", ["text/guide.md", "mine/base.html", "elsewhere/sign.html", "extra.css"])
def test_each_authored_file_counts_as_a_change(name):
    saved("input/graph.json", {"a.h": []})
    files = {"text/guide.md": "OLD", "mine/base.html": FOOTER % ("base.html", 'OLD {% include "parts/sign.html" %}')}
    write(".", files := files | {"elsewhere/sign.html": "OLD", "extra.css": "/* OLD */"})
    write(".", {"includemap.toml": 'pages = "text"\ntemplates = "mine"\nextra_css = "extra.css"'})
    Path("mine/parts").symlink_to("../elsewhere")
    Path("elsewhere/loop").symlink_to("../mine")
    run("build")
    write(".", {name: files[name].replace("OLD", "NEW")})
    assert "nothing changed" not in run("build").stdout
    assert "NEW" in Path("site/pages/guide.html").read_text() + Path("site/assets/custom.css").read_text()


def test_a_changed_baseline_shows_on_the_rules_page():
    saved("input/graph.json", {"a.h": ["b.h"], "b.h": ["a.h"]})
    write(".", {"includemap.toml": 'baseline = "old.json"\n[[rules]]\nname = "r"\nno_cycles = true'})
    run("build")
    before = words("site/rules.html")
    run("check", "--write-baseline")
    run("build")
    assert words("site/rules.html") != before


def test_a_typo_in_a_users_macro_is_named_with_its_line():
    saved("input/graph.json", {"a.h": ["b.h"]})
    lines = (
        (REPOSITORY / "themes/default/templates/rows.html").read_text().replace("file.href", "fiel.href").split("\n")
    )
    write(".", {"includemap.toml": 'templates = "mine"', "mine/rows.html": "\n".join(lines)})
    message = run("build", status=2).stderr
    line = int(re.search(r"rows.html:(\d+): .*'fiel' is undefined", message)[1])
    assert "fiel" in lines[line - 1]


@pytest.mark.parametrize(
    "change",
    [
        {"skipped": [("a.h", "b.h", "OTHER")]},
        {"files": {"far.h": {"gaps": [{"reason": "no listing", "hides": "skipped"}]}}},
    ],
    ids=["a condition", "a gap that could hide a dependant"],
)
def test_a_change_that_moves_no_include_reaches_the_pages_that_tell_it(change):
    project, first = {"a.h": [], "b.h": [], "far.h": []}, {"skipped": [("a.h", "b.h", "FIRST")]}
    for details in (first, first | change):
        run("build", detailed("input/graph.json", project, **details))
    run("build", "-o", "cold")
    assert snapshot("site") == snapshot("cold")


def test_another_release_renders_every_page_again(monkeypatch):
    saved("input/graph.json", {"a.h": ["b.h"]})
    cold = rendered()
    monkeypatch.setattr(cache, "_program", lambda: "another")
    assert rendered() == cold > 0


def test_a_header_that_another_file_puts_in_quotes_reaches_all_its_includers():
    for project in ({"a.h": ["<cfg.h>"]}, {"a.h": ["<cfg.h>"], "b.h": ["<cfg.h>"]}):
        graph = json.loads(Path(detailed("input/graph.json", project)).read_bytes())
        for include in graph["includes"][1:]:
            include["spelling"] = '"cfg.h"'
        write("input", {"graph.json": json.dumps(graph)})
        run("build")
    assert "as far as includes were followed" in words("site/files/a.h.html")


def test_a_name_clash_that_another_file_settles_reaches_the_includers_page():
    """Once far.h shows that lib/ is searched, the <time.h> of a.h is lib's own."""
    project = {"a.h": ["lib/time.h"], "lib/time.h": [], "far.h": ["lib/other.h"], "lib/other.h": []}
    for spelling, clashes in (('"lib/other.h"', True), ("<other.h>", False), ('"lib/other.h"', True)):
        detailed("input/graph.json", project, spellings={"lib/time.h": "<time.h>", "lib/other.h": spelling})
        run("build")
        assert ("probably a name clash" in words("site/files/a.h.html")) == clashes
        run("build", "-o", "cold")
        assert snapshot("site") == snapshot("cold")
        shutil.rmtree("cold")
