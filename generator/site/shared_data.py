"""The one data file behind search, trees, folds and answers. scripts/data.js reads it."""

import json
from collections.abc import Sequence

from generator.analyse.indexed import IndexedGraph
from generator.graph.lookup import display_path
from generator.site.addresses import Addresses
from generator.site.assets import version_of


def shared_data(indexed: IndexedGraph, addresses: Addresses, guides: Sequence[tuple[str, str]]) -> dict[str, object]:
    """`guides` holds the title and the page of each Markdown page."""
    files = []
    for node, file in enumerate(indexed.files):
        includes = [indexed.includes[node, other] for other in indexed.written[node]]
        files.append(
            [
                addresses.keys[node],
                indexed.labels[node],
                display_path(file),
                file.short_brief,
                sum(
                    flag << bit
                    for bit, flag in enumerate((file.complete, file.externals_complete, file.dependants_complete))
                ),
                [
                    [indexed.number[include.included], int(include.evidence == "likely"), include.line or 0]
                    for include in includes
                ],
                [indexed.number[other] for other in file.also_reaches],
                addresses.source_template(node) if any(include.line for include in includes) else None,
                addresses.doxygen(node),
            ]
        )
    places = [[f"{path}/", page, "directory"] for path, page in addresses.directories.items() if path]
    places += [[title, page, "page"] for title, page in guides]
    return {"files": files, "places": places, "excluded": indexed.graph.excluded}


def data_script(data: object) -> str:
    """Browsers refuse `fetch` from file://, so data comes as a script that hands it to its own element."""
    return f"document.currentScript.includemapData = {json.dumps(data, separators=(',', ':'))};\n"


def version_script(script: str) -> str:
    """Browsers ask for this past their cache, to learn whether their copy of the data is current."""
    return data_script(version_of(script))
