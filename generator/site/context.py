"""What every page is made from. Each worker process builds its own Site from the same Plan."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from markupsafe import Markup

from generator.analyse.cycles import Cycle, cycles
from generator.analyse.directories import directory_tree, first_fork
from generator.analyse.indexed import Edge, IndexedGraph
from generator.draw.file_pictures import FilePictures
from generator.draw.layout import Layouts
from generator.graph.model import IncludeGraph
from generator.settings import Settings
from generator.site.addresses import DIRECTORIES, Addresses, link, root_of
from generator.site.theme import Theme

Put = Callable[[str, str | bytes], None]


class Link(NamedTuple):
    text: str
    href: str | None


@dataclass
class Plan:
    """`guides` are the user's Markdown pages; `notes` holds the HTML attached to files, by id."""

    graph: IncludeGraph
    settings: Settings
    guides: list[Link] = field(default_factory=list)
    notes: dict[str, Markup] = field(default_factory=dict)


class Site:
    def __init__(self, plan: Plan, layouts: Layouts, put: Put) -> None:
        self.plan = plan
        self.settings = plan.settings
        self.layouts = layouts
        self.pictures = FilePictures(layouts)
        self.put = put
        self.indexed = IndexedGraph(plan.graph)
        self.tree = directory_tree(self.indexed)
        self.addresses = Addresses(self.indexed, self.tree, plan.settings)
        self.theme = Theme(plan.settings)
        self.title = plan.settings.title or plan.graph.project or "Include map"

    @cached_property
    def cycles(self) -> list[Cycle]:
        return cycles(self.indexed)

    @cached_property
    def cycle_of(self) -> dict[int, Cycle]:
        return {node: cycle for cycle in self.cycles for node in cycle.files}

    @cached_property
    def sections(self) -> list[Link]:
        offered = (
            (Link("Files", "files.html"), True),
            (Link("Directories", DIRECTORIES), len(self.tree) > 1),
            (Link("Architecture", "architecture.html"), first_fork(self.tree) is not None),
            (Link("Hotspots", "hotspots.html"), True),
            (Link("Cycles", "cycles.html"), True),
            (Link("Rules", "rules.html"), bool(self.settings.rules)),
        )
        return [section for section, has_content in offered if has_content]

    def file_link(self, page: str, node: int) -> Link:
        return Link(self.indexed.labels[node], link(page, self.addresses.pages[node]))

    def outside_link(self, page: str, url: str | None) -> str | None:
        return link(page, url) if url else None

    def line_link(self, page: str, edge: Edge) -> Link | None:
        """An include's line number, linked to the source where that is published."""
        line = self.indexed.includes[edge].line
        return Link(str(line), self.outside_link(page, self.addresses.source(edge[0], line))) if line else None

    def breadcrumb(self, page: str, directory: str | None) -> list[Link]:
        names = [name for name in (directory or "").split("/") if name]
        paths = ("/".join(names[: depth + 1]) for depth in range(len(names)))
        return [
            Link(name, link(page, self.addresses.directories[path])) for name, path in zip(names, paths, strict=True)
        ]

    def write_page(self, page: str, template: str, title: str, **values: Any) -> None:
        site_url = self.settings.site_url
        shared = {
            "site_title": self.title,
            "title": title,
            "page": page,
            "root": root_of(page),
            "canonical": site_url + page if site_url else None,
            "sections": self.sections,
            "guides": self.plan.guides,
            "has_custom_css": bool(self.settings.extra_css),
        }
        self.put(page, self.theme.render(template, shared | values))
