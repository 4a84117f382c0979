"""The front half of the pipeline: from the inputs that the settings name to one graph."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from generator.analyse.selection import select
from generator.analyse.vendored import suggest_exclude
from generator.graph.model import IncludeGraph
from generator.problems import UserError, Warnings
from generator.read.facts import Facts
from generator.read.folders import Folder
from generator.read.inputs import read_inputs
from generator.recover.assemble import recover
from generator.settings import Settings
from generator.sources.resolving import resolve_includes

_PICTURE_KINDS = {"map": "map", "svg": "SVG picture", "dot": ".dot file"}


class Loaded(NamedTuple):
    """`read` counts what was read, by kind. `unfiltered` is the graph before `exclude` and `strip_prefix`."""

    graph: IncludeGraph
    unfiltered: IncludeGraph
    read: dict[str, int]


def load_graph(folders: Sequence[Folder], settings: Settings, jobs: int | None, warnings: Warnings) -> Loaded:
    found = read_inputs(folders, jobs, warnings)
    checkout = next((folder.checkout for folder in folders), None)
    if checkout and isinstance(found, Facts):
        resolve_includes(found.xml, checkout, warnings)
        found.has_whole_paths = True
    graph, read = (recover(found, warnings), _tally(found)) if isinstance(found, Facts) else (found, {"saved graph": 1})
    if isinstance(found, Facts) and not graph.files:
        raise UserError("none of the maps could be used. Supply Doxygen's html folder, or its maps as it wrote them.")
    del found
    selected = select(graph, settings.exclude, settings.strip_prefix, warnings)
    if checkout and not settings.later:
        suggest_exclude(selected, settings.exclude, warnings)
    return Loaded(selected, graph, read)


def _tally(facts: Facts) -> dict[str, int]:
    read = Counter(_PICTURE_KINDS[picture.kind] for picture in facts.pictures)
    read.update({"file page": sum(bool(record.origin) for record in facts.pages), "XML file": len(facts.xml)})
    return dict(sorted((+read).items()))
