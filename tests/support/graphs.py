"""Graphs made to order."""

import json
import random
from pathlib import Path

from generator.analysis.indexed import IndexedGraph
from generator.model.graph_json import from_json


def graph_json(includes, incomplete=(), briefs=None):
    """From {path: [path, ...]}, with only the keys that every graph.json has. A final `?` marks a likely include."""
    paths = dict.fromkeys([*includes, *(other.rstrip("?") for others in includes.values() for other in others)])
    files = [
        {
            "id": path,
            "name": path[1:-1] if path[0] == "<" else path.rpartition("/")[2],
            "path": None if path[0] == "<" else path,
            "brief": (briefs or {}).get(path),
            "external": path[0] == "<",
            "complete": path[0] != "<" and path not in incomplete,
        }
        for path in paths
    ]
    entries = [
        {"from": path, "to": other.rstrip("?"), "evidence": "likely" if other[-1] == "?" else "stated"}
        for path, others in includes.items()
        for other in others
    ]
    return json.dumps({"format": 1, "files": files, "includes": entries})


def saved(path, includes, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(graph_json(includes, **options))
    return Path(path)


def indexed_of(includes, **options):
    return IndexedGraph(from_json(graph_json(includes, **options)))


def random_project(seed, most_files=14, *, cycles=True):
    """{name: [name, ...]}, mostly downhill, with some cycles, self-includes and external headers."""
    chance = random.Random(seed)
    names = [f"f{number}.h" for number in range(chance.randint(3, most_files))]
    density, uphill = chance.uniform(1, 3.5) / len(names), chance.choice([0, 0.05, 0.25]) * cycles
    project = {}
    for place, name in enumerate(names):
        others = [
            other for at, other in enumerate(names) if chance.random() < density * (1.5 if at > place else uphill)
        ]
        others += [header for header in ("<map>", "<vector>") if chance.random() < 0.2]
        project[name] = chance.sample(others, len(others))
    return project


def large_project():
    """Hubs, an umbrella header, a cycle, namesakes and several directories."""
    project = {
        "core/base.h": ["core/config.h", "<vector>"],
        "core/config.h": [],
        "core/ping.h": ["core/pong.h", "core/base.h"],
        "core/pong.h": ["core/ping.h"],
        "io/util.h": ["core/base.h", "<boost/any.hpp>"],
        "net/util.h": ["io/util.h"],
        "app/main.cpp": ["app/all.h", "net/util.h", "core/ping.h"],
        "app/alone.h": [],
    }
    for folder, word in (("io", "Reader"), ("net", "Socket"), ("gui/widgets", "Widget")):
        project |= {f"{folder}/Kind{number}{word}.h": ["core/base.h"] for number in range(70)}
    project["app/all.h"] = [path for path in project if "Kind" in path]
    return project


ODD_BRIEF = '</title></script><img src=x onerror="alert(1)"> & {{ 7 * 7 }}'
ODD_NAMES = [
    *("i<img src=x onerror=alert(1)>.h", 'a"b\\.h', "x<y>&amp;.h", "../../../up.h", "/etc/abs.h", "a b#c?%41.h"),
    *("_priv.h", ".hidden/.h", "aux.h", "index", "one/header.h", "two/HEADER.h", "One/Header.h", "node", "日本語.h"),
    *("x.html/y.h", "x", "n" * 300 + ".h", "javascript:alert(1)", "a:port\\N.h"),
]


def odd_project():
    """The text of a graph.json in which top.h includes every odd name."""
    briefs = dict.fromkeys([*ODD_NAMES, "top.h"], ODD_BRIEF)
    data = json.loads(graph_json({"top.h": ODD_NAMES}, briefs=briefs))
    for file in data["files"]:
        file |= {
            "doxygen_page": file["id"].lstrip("_") + ".html",
            "page": "../../page.html",
            "url": "javascript:alert(1)",
        }
    return json.dumps(data)
