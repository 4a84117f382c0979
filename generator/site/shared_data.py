"""The one data file behind search, trees, folds and answers. scripts/data.js reads it."""

from generator.graph.lookup import display_path
from generator.site.context import Site
from generator.site.paging import data_script


def write_shared_data(site: Site) -> None:
    network, addresses = site.network, site.addresses
    files = []
    for node, file in enumerate(network.files):
        includes = [network.includes[node, other] for other in network.written[node]]
        files.append(
            [
                addresses.keys[node],
                network.labels[node],
                display_path(file),
                file.short_brief,
                sum(
                    flag << bit
                    for bit, flag in enumerate((file.complete, file.externals_complete, file.dependants_complete))
                ),
                [
                    [network.number[include.included], int(include.evidence == "likely"), include.line or 0]
                    for include in includes
                ],
                [network.number[other] for other in file.also_reaches],
                addresses.source_template(node) if any(include.line for include in includes) else None,
                addresses.doxygen(node),
            ]
        )
    places = [[f"{path}/", page, "directory"] for path, page in addresses.directories.items() if path]
    places += [[guide.text, guide.href or "", "page"] for guide in site.plan.guides]
    site.put("assets/data.js", data_script({"files": files, "places": places, "excluded": network.graph.excluded}))
