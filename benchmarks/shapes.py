"""Graphs of awkward shapes, whose answers are no larger than a chain's."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.projects import WORK
from benchmarks.running import COMMAND, Row, cold_build, timed, typical

_FILES = 2_000
_LAYER = 50
NAMESAKES = 5_000


def saved(name: str, includes: dict[str, list[str]]) -> Path:
    files = [{"id": path, "name": path.rpartition("/")[2], "path": path, "complete": True} for path in includes]
    edges = [{"from": path, "to": other, "evidence": "stated"} for path, others in includes.items() for other in others]
    WORK.mkdir(exist_ok=True)
    (path := WORK / f"{name}.json").write_text(json.dumps({"format": 1, "files": files, "includes": edges}))
    return path


def graphs() -> dict[str, dict[str, list[str]]]:
    chance, names = random.Random(0), [f"f{number}.h" for number in range(_FILES)]

    def next_layer(at: int) -> list[str]:
        start = at - at % _LAYER + _LAYER
        return names[start : start + _LAYER]

    return {
        "A chain": {name: names[at + 1 : at + 2] for at, name in enumerate(names)},
        "A ring": {name: [names[(at + 1) % _FILES]] for at, name in enumerate(names)},
        "Five random includes each, no cycles": {
            name: chance.sample(names[:at], min(at, 5)) for at, name in enumerate(names)
        },
        "Five random includes each": {name: chance.sample(names, 5) for name in names},
        f"Layers of {_LAYER}, each file including 10 of the next": {
            name: chance.sample(next_layer(at), min(10, len(next_layer(at)))) for at, name in enumerate(names)
        },
        f"Layers of {_LAYER}, each file including all of the next": {
            name: next_layer(at) for at, name in enumerate(names)
        },
    }


def shapes() -> Iterator[Row]:
    builds = []
    for name, includes in graphs().items():
        path = saved("shape", includes)
        builds.append(typical(lambda path=path: cold_build(path).seconds))
        yield {
            f"{_FILES:,} files": name,
            "Includes": f"{sum(map(len, includes.values())):,}",
            "`hotspots`": f"{typical(lambda path=path: timed(COMMAND, 'hotspots', '-i', path).seconds):.1f} s",
            "`build`": f"{builds[-1]:.1f} s ({builds[-1] / builds[0]:.1f} of the chain)",
        }


def namesakes_seconds() -> float:
    """`diff` of two versions in which every file has the same name, and every folder was renamed."""

    def version(top: str) -> Path:
        paths = [f"{top}{number}/util.h" for number in range(NAMESAKES)]
        return saved(top, {path: paths[at + 1 : at + 2] for at, path in enumerate(paths)})

    old, new = version("old"), version("new")
    return typical(lambda: timed(COMMAND, "diff", old, new).seconds)
