"""However Doxygen's output is damaged, nothing that is called certain is wrong. DAMAGE_PROJECTS=60 runs for minutes."""

import os
import random
import shutil
from collections import Counter
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from click.testing import CliRunner

from generator.analysis.chains import why
from generator.analysis.indexed import IndexedGraph
from generator.cli import main
from generator.model.graph_json import from_json, to_json
from generator.problems import UserError
from generator.reports.why import why_json
from tests.support.cli import load, write
from tests.support.doxygen import NEW, maps_of, run_doxygen

PROJECTS = int(os.environ.get("DAMAGE_PROJECTS", "6"))
ROUNDS = 25
FOLDERS = ("api", "core", "detail")
FORMS = {
    "plain": "#include {}\n",
    "taken": "#ifndef NEVER\n#include {}\n#endif\n",
    "skipped": "#ifdef __linux__\n#include {}\n#endif\n",
    "other branch": "#if !defined(NEVER)\n#else\n#  include {} // why\n#endif\n",
    "computed": "#define HEADER_{1} {0}\n#include HEADER_{1}\n",
    "dead": "#if 0\n#include {0}\n#endif\n/* #include {0} */\n",
}
WHOLE = {"EXTRACT_ALL": "YES", "SOURCE_BROWSER": "YES"}
SETTINGS = [
    WHOLE | {"HAVE_DOT": "NO"},
    {},
    WHOLE | {"DOT_IMAGE_FORMAT": "svg", "CREATE_SUBDIRS": "YES", "CREATE_SUBDIRS_LEVEL": 0},
    {"SOURCE_BROWSER": "YES", "DOT_CLEANUP": "NO", "DOT_GRAPH_MAX_NODES": 4},
    WHOLE | {"SHOW_INCLUDE_FILES": "NO"},
    {"EXTRACT_ALL": "YES", "VERBATIM_HEADERS": "NO", "XML_PROGRAMLISTING": "NO"},
]
KINDS = (
    "files.html",
    "index.xml",
    "*_8[hc].html",
    "*_source.html",
    "*_8[hc].xml",
    "*incl.map",
    "*incl.svg",
    "*incl.dot",
)


@dataclass
class Project:
    """`default` holds the includes that a compiler follows with no macro defined, and `possible` those with any."""

    paths: list
    texts: dict = field(default_factory=dict)
    default: set = field(default_factory=set)
    possible: set = field(default_factory=set)

    def reach(self, start):
        reached = [b for a, b in self.possible if a == start]
        for tail in reached:
            reached += [b for a, b in self.possible if a == tail and b not in reached]
        return set(reached)


def random_project(chance):
    project = Project([f"{FOLDERS[number // 3]}/f{number}.{'hhc'[number % 3]}" for number in range(9)])
    for path in project.paths:
        text = "/** @file */\n" * (chance.random() < 0.7) + "#pragma once\n" + "// caf\xe9\n" * (chance.random() < 0.2)
        headers = [other for other in project.paths if other != path and other.endswith(".h")]
        for number, target in enumerate(chance.sample([*headers, "<mutex>", "<vector>"], chance.choice([0, 1, 1, 2]))):
            (form,) = chance.choices(list(FORMS), [8, 2, 3, 2, 1, 2])
            text += FORMS[form].format(target if target[0] == "<" else f'"{target}"', f"{Path(path).stem}_{number}")
            project.default |= {(path, target)} if form in ("plain", "taken", "computed") else set()
            project.possible |= {(path, target)} if form != "dead" else set()
        project.texts[path] = (text + "int x;\n").encode("latin-1")
    return project


def damage(folder, chance):
    """Returns what the damaged files held."""
    kinds = [paths for kind in KINDS if (paths := sorted(folder.rglob(kind)))]
    chosen = {chance.choice(chance.choice(kinds)): None for _ in range(chance.choice([1, 2, 5]) * bool(kinds))}
    originals = {path: path.read_bytes() for path in chosen}
    for path, data in originals.items():
        near = max(data.find(b"include"), data.find(b'id="row_'), 0)
        at = chance.choice([chance.randrange(len(data)), min(near + chance.randrange(400), len(data))])
        garbage = chance.choice([bytes(200), chance.randbytes(200)])
        path.unlink()
        if (
            left := chance.choice([None, data[:at], data[:at] + garbage + data[at + 200 :], b"<html>404</html>"])
        ) is not None:
            path.write_bytes(left)
    return originals


def true_paths(graph, project):
    by_name = {Path(path).name: path for path in project.paths}
    return {file.id: by_name.get(Path(file.name).name, file.id) for file in graph.files}


def check_flags(graph, project, claims):
    path = true_paths(graph, project)
    followed = {(path[one.includer], path[one.included]) for one in graph.includes if one.evidence != "likely"}
    skipped = {(path[one.includer], path[one.included]) for one in graph.not_followed}
    assert followed <= project.default and skipped <= project.possible
    for file in graph.project_files:
        own = path[file.id]
        missing = {b for a, b in project.default - followed if a == own}
        # Without a listing, nothing shows an include that Doxygen itself missed. The gap says so.
        if all(gap.hides != "skipped" for gap in file.gaps) or b"HEADER_" not in project.texts[own]:
            assert not (file.externals_complete and missing), own
            assert not (file.complete and any(b[0] != "<" for b in missing)), own
        assert file.gaps or all(pair in followed | skipped for pair in project.possible if pair[0] == own), own
        if file.dependants_complete and graph.lists_every_file and not graph.omits_undocumented:
            assert all(b"HEADER_" in project.texts[a] for a, b in project.default - followed if b == own), own
        claims["whole file"] += not file.gaps


def check_why(graph, project, claims):
    indexed, path = IndexedGraph(graph), true_paths(graph, project)
    for start, goal in product(indexed.project, range(len(indexed.files))):
        found = why_json(indexed, why(indexed, start, goal), every_route=False)
        first, last = (path[indexed.files[node].id] for node in (start, goal))
        if found["certain"] or (found["conditional_path"] and not indexed.likely):
            assert last in project.reach(first), (first, last)
        elif found["complete"] and not found["paths"]:
            assert last not in project.reach(first), (first, last)
            claims["does not include"] += 1


def check_rules(graph_path, project, claims):
    def under(folder):
        return [path for path in project.paths if path.startswith(folder)]

    broken = {"no_cycles = true": any(path in project.reach(path) for path in project.paths)}
    for folder, banned in (("api", "detail/"), ("core", "api/"), ("detail", "core/"), ("detail", "<mutex>")):
        rule = f'from = ["{folder}/**"]\nmust_not_reach = ["{banned}"]\nallow_unmatched = true'
        broken[rule] = any(other.startswith(banned) for path in under(folder) for other in project.reach(path))
    for rule, is_broken in broken.items():
        write(".", {"rules.toml": f'[[rules]]\nname = "rule"\n{rule}\n'})
        arguments = ["check", "--strict", "-c", "rules.toml", "-i", graph_path]
        if CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0:
            assert not is_broken, rule
            claims["rule kept"] += 1


def test_no_false_certainty():
    claims = Counter()
    for seed in range(PROJECTS):
        chance = random.Random(seed)
        project, out = random_project(chance), Path(f"out{seed}")
        settings = SETTINGS[seed % len(SETTINGS)] | {
            "GENERATE_XML": "YES",
            "FILE_PATTERNS": "*.h *.c",
            "INCLUDE_PATH": ".",
        }
        program = chance.choice(["doxygen", NEW if shutil.which(NEW) else "doxygen"])
        html = run_doxygen(out, program, write(f"sources{seed}", project.texts), **settings)
        inputs = [html, html, out / "xml", out, maps_of(html, Path(f"maps{seed}"))]
        for number in range(ROUNDS):
            folder = inputs[number % len(inputs)]
            originals = damage(folder, chance) if number >= len(inputs) else {}
            print(f"project {seed}, round {number}, {folder}: damaged", *originals)
            try:
                text = to_json(load(folder)[0]).decode()
            except UserError:
                claims["refused"] += 1
            else:
                # Through graph.json, where no warning is left to fail --strict.
                graph = from_json(text)
                check_flags(graph, project, claims)
                check_why(graph, project, claims)
                check_rules(str(write(".", {"graph.json": text}) / "graph.json"), project, claims)
            for path, data in originals.items():
                path.write_bytes(data)
    # Claiming nothing would pass too.
    rounds = PROJECTS * ROUNDS
    assert claims["whole file"] > 2 * rounds and claims["does not include"] > 5 * rounds, claims
    assert claims["rule kept"] > rounds / 10 and claims["refused"] < rounds / 10, claims
