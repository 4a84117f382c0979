"""The one data file behind search, trees, folds and answers. scripts/data.js reads it."""

from collections.abc import Sequence

from generator.analyse.indexed import IndexedGraph
from generator.graph.lookup import display_path
from generator.site.addresses import Addresses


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
