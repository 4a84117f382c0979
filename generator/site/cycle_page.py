"""Each cycle, with a picture and includes that would break it."""

from functools import partial

from markupsafe import Markup

from generator.analyse.cycles import Cycle, breaking_set, self_includes
from generator.draw.fit import fit
from generator.draw.overview_views import cycle_views
from generator.site.context import Site
from generator.site.figures import PAGE_FRAME, file_targets, overview_figure
from generator.site.paging import Listing, RowGroup, paged, split

PAGE = "cycles.html"
_FIRST_BYTES = 200_000


def write_cycles(site: Site) -> None:
    indexed, name_row = site.indexed, site.theme.row("name_row")
    sections = [_section(site, number, cycle) for number, cycle in enumerate(site.cycles, start=1)]
    clashes = [name_row(site.file_link(PAGE, node), "") for node in self_includes(indexed)]
    look = Listing(style="sections")
    site.write_page(
        PAGE,
        "cycles.html",
        "Cycles",
        cycles=paged(site, PAGE, "cycles", "Cycles", split([RowGroup(sections)], _FIRST_BYTES), look),
        self_includes=paged(site, PAGE, "self", "Files that include themselves", split([RowGroup(clashes)])),
        incomplete=sum(not indexed.files[node].complete for node in indexed.project),
    )


def _section(site: Site, number: int, cycle: Cycle) -> Markup:
    breaking = breaking_set(cycle)
    key = site.addresses.keys[cycle.files[0]]
    drawing = fit(cycle_views(site.indexed, cycle, breaking), PAGE_FRAME, site.layouts)
    name_row, edge_row = site.theme.row("name_row"), site.theme.row("edge_row")
    files = [name_row(site.file_link(PAGE, node), "") for node in cycle.files]
    edges = [edge_row(site.file_link(PAGE, tail), site.file_link(PAGE, head), False) for tail, head in breaking]
    title = f"Cycle {number}"
    look = Listing(style="edges")
    values = {
        "anchor": f"cycle-{key}",
        "first": site.indexed.labels[cycle.files[0]],
        "figure": overview_figure(site, PAGE, drawing, partial(file_targets, site), f"cycles/{key}"),
        "files": paged(site, PAGE, f"files-of-{number}", title, split([RowGroup(files)])),
        "breaking": paged(site, PAGE, f"breaking-{number}", title, split([RowGroup(edges)]), look),
    }
    return Markup(site.theme.render("cycle.html", values))
