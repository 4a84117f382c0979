"""Scores what maps alone give against what the same site's pages and SVGs state."""

import random
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.projects import POCO, html_of, maps_of
from generator.doxygen.facts import Facts
from generator.doxygen.folders import list_folders
from generator.doxygen.reader import read_inputs
from generator.model.graph import IncludeGraph
from generator.recover.assemble import recover

SITES = (
    *("libtag1-doc", "mir-doc", "libcppunit-doc", "libquickfix-doc", "libsdl2-doc", "gnuradio-doc", "vtk9-doc"),
    *(POCO, "liblog4cpp-doc"),
)
_SMALLEST_MAP = 20
_MAPS_SAMPLED = 60


def _facts(folder: Path) -> Facts:
    facts = read_inputs(list_folders([folder], []), 1, [])
    assert isinstance(facts, Facts)
    return facts


def _edges(graph: IncludeGraph) -> dict[tuple[str, str], str]:
    return {(a, b): evidence for a, b, evidence, *_ in graph.includes if a != b and not graph.by_id[b].external}


@cache
def _truth(package: str) -> set[tuple[str, str]]:
    facts = _facts(html_of(package))
    facts.pictures = [picture for picture in facts.pictures if picture.kind != "map"]  # nothing under test
    return set(_edges(recover(facts, [])))


def _tally(package: str, graph: IncludeGraph) -> Counter[str]:
    return Counter(
        ("likely" if evidence == "likely" else "proved") + ("" if edge in _truth(package) else " wrong")
        for edge, evidence in _edges(graph).items()
    )


def all_maps() -> Iterator[dict[str, object]]:
    for package in SITES:
        facts = _facts(maps_of(package))
        tally, true = _tally(package, recover(facts, [])), len(_truth(package))
        yield {
            "Site": package,
            "Maps": f"{len(facts.pictures):,}",
            "True includes": f"{true:,}",
            "Proved": f"{tally['proved']:,} ({tally['proved'] / true:.2%})",
            "Wrong proofs": tally["proved wrong"],
            "Likely: right, wrong": f"{tally['likely']}, {tally['likely wrong']}",
        }


def single_maps() -> Iterator[dict[str, object]]:
    for package in SITES[:-1]:
        large = [picture for picture in _facts(maps_of(package)).pictures if len(picture.boxes) >= _SMALLEST_MAP]
        sample = random.Random(0).sample(large, min(_MAPS_SAMPLED, len(large)))
        tally = sum((_tally(package, recover(Facts([picture]), [])) for picture in sample), Counter[str]())
        yield {
            "Site": package,
            "Maps": len(sample),
            "Proved: right, wrong": f"{tally['proved']:,}, {tally['proved wrong']}",
            "Likely: right, wrong": f"{tally['likely']:,}, {tally['likely wrong']}",
            "All right": f"{(tally['proved'] + tally['likely']) / tally.total():.1%}",
        }
