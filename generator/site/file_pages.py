"""The page of a project file or an external header."""

from generator.graph.model import Direction, KnownFrom
from generator.site.addresses import link
from generator.site.context import Site
from generator.site.figures import file_figure
from generator.site.file_lists import FileLists

_SOURCE_IN_WORDS: dict[KnownFrom | None, str] = {
    "xml": "Doxygen's XML",
    "list": "the #include list of its Doxygen page",
    "dot": "Doxygen's .dot files",
    "svg": "Doxygen's SVG pictures",
    "map": "its own include map",
    "other maps": "the other files' maps",
    "listing": "its source listing",
    None: "",
}


class FilePages:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._lists = FileLists(site)

    def write(self, node: int) -> None:
        site, indexed, addresses = self._site, self._site.indexed, self._site.addresses
        file, page = indexed.files[node], addresses.pages[node]
        cycle = site.cycle_of.get(node)
        site.write_page(
            page,
            "file.html",
            indexed.labels[node],
            file=file,
            key=addresses.keys[node],
            breadcrumb=site.breadcrumb(page, file.directory),
            doxygen_href=site.outside_link(page, addresses.doxygen(node)),
            source_href=site.outside_link(page, addresses.source(node)),
            note=site.plan.notes.get(file.id),
            known_from=_SOURCE_IN_WORDS[file.known_from],
            includes_itself=(node, node) in indexed.includes,
            cycle_size=len(cycle.files) if cycle else 0,
            cycle_href=link(page, f"cycles.html#cycle-{addresses.keys[cycle.files[0]]}") if cycle else None,
            sources=indexed.up.count(node, indexed.sources) if indexed.sources else None,
            includes=self._lists.lists(node, indexed.down),
            included_by=self._lists.lists(node, indexed.up),
            includes_figure=file_figure(site, page, node, Direction.INCLUDES),
            included_by_figure=file_figure(site, page, node, Direction.INCLUDED_BY),
        )
