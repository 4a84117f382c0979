"""Everything that a site holds, as tasks that each make one value."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from generator.analysis.architecture import Architecture
from generator.analysis.baseline import EMPTY, load_baseline
from generator.analysis.cycles import cycles
from generator.analysis.diff import diff
from generator.analysis.indexed import IndexedGraph
from generator.analysis.rules import read_rules
from generator.analysis.verdicts import accepted_in_cycles
from generator.analysis.witnesses import Groups
from generator.draw.file_views import FilePictures
from generator.model.digraph import Edge, Node
from generator.model.graph import IncludeGraph
from generator.model.graph_json import to_json
from generator.output.incremental import Task
from generator.problems import Warnings
from generator.settings import SiteSettings
from generator.site.addresses import HOME, Addresses
from generator.site.assets import asset_version, assets, data_script, shared_data, version_script
from generator.site.markdown import read_documents
from generator.site.pages.changes import PAGE as CHANGES_PAGE
from generator.site.pages.changes import ChangesPage, changes_page, version_of
from generator.site.pages.common import Pictures, files_page
from generator.site.pages.cycles import cycles_page
from generator.site.pages.directories import architecture_tasks
from generator.site.pages.file import FileLists, file_page
from generator.site.pages.home import home_page
from generator.site.pages.hotspots import hotspots_page
from generator.site.pages.plain import ABOUT, not_found_page, redirects, sitemap
from generator.site.pages.rules import rules_page
from generator.site.values import Asset, Link, Page, SharedVariables

_SECTIONS = ("Files", "Directories", "Architecture", "Hotspots", "Cycles", "Rules", "Changes")


class Older(NamedTuple):
    """The version that a site's own is compared with, and what to call the two. `renamed` has git's moves."""

    graph: IncludeGraph
    name: str
    newer_name: str
    renamed: dict[str, str]


class Contents:
    """Plans a site. The `tasks` are made from `inputs` alone, apart from the Markdown, which they get as arguments."""

    def __init__(
        self,
        indexed: IndexedGraph,
        older: Older | None,
        settings: SiteSettings,
        drawn: FilePictures,
        doxygen_directories: Mapping[str, str],
        warnings: Warnings,
    ) -> None:
        self._indexed, self._settings = indexed, settings
        stored = settings.baseline
        self._baseline = load_baseline(stored) if stored and stored.exists() else EMPTY
        self.inputs = indexed.graph, older, ascii(settings), self._baseline, doxygen_directories
        self._title = settings.title or indexed.graph.project or "Include map"
        self._architecture = Architecture(indexed, settings.components, warnings)
        self._cycles = cycles(indexed)
        self.addresses = Addresses(indexed, self._architecture.tree, settings.links, doxygen_directories)
        self._pictures = Pictures(indexed, self.addresses, drawn)
        self._documents = read_documents(settings.pages, indexed, self.addresses, self._pictures, warnings)
        self._guides = [Link(guide.title, guide.page) for guide in self._documents.guides]

        self._script = ""
        self._added: set[Edge] = set()
        changes: ChangesPage | None = None
        changed: set[Node] = set()
        if older:
            changes, changed, self._added = self._changes(older)
        self.file_tasks = list(self._files(changed))
        tasks = [*self._overviews(warnings), *self.file_tasks, *self._given_files()]
        if changes:
            tasks.append(_given(changes))
        names = {task.name for task in tasks}
        sections = [Link(name, f"{name.lower()}.html") for name in _SECTIONS if f"{name.lower()}.html" in names]
        if settings.site_url:
            pages = [HOME, *(link.href or "" for link in sections + self._guides), *self.addresses.pages]
            pages += [page for path, page in self.addresses.directories.items() if path]
            tasks += [_given(not_found_page(settings.site_url)), _given(sitemap(settings.site_url, pages))]
        self.tasks = [*tasks, *map(_given, redirects(indexed, self.addresses, (task.name for task in tasks)))]
        self.shared_variables = SharedVariables(
            site_title=self._title,
            site_url=settings.site_url,
            sections=tuple(sections),
            guides=tuple(self._guides),
            has_custom_css=bool(settings.extra_css),
            asset_version=asset_version(settings.extra_css),
            doxygen_index=self.addresses.doxygen_index,
            is_from_doxygen=indexed.graph.is_from_doxygen,
        )

    def _changes(self, older: Older) -> tuple[ChangesPage, set[Node], set[Edge]]:
        """The Changes page, the files that it names, and the includes that were added."""
        indexed, old = self._indexed, IndexedGraph(older.graph)
        found = diff(old, indexed, older.renamed)
        added = {(one.includer.node or 0, one.included.node or 0) for one in found.added.includes}
        before, after = version_of(old, older.name), version_of(indexed, older.newer_name)
        page, changed = changes_page(found, before, after, indexed, self.addresses, self._pictures)
        return page, changed, added

    def _overviews(self, warnings: Warnings) -> Iterator[Task]:
        indexed, addresses, pictures = self._indexed, self.addresses, self._pictures
        yield Task("graph.json", self._graph_json)  # first, while little else takes memory
        written = self._documents.introduction
        title = (written and written.title) or self._title
        home = partial(home_page, indexed, addresses, pictures, self._architecture)
        yield Task(HOME, home, (len(self._cycles), title, written.body if written else None))
        yield Task("hotspots.html", partial(hotspots_page, indexed, addresses))
        yield Task("files.html", partial(files_page, indexed, addresses))
        rules = read_rules(self._settings.rules)
        accepted = accepted_in_cycles(indexed, self._baseline, rules)
        yield Task(
            "cycles.html", partial(cycles_page, indexed, addresses, pictures, self._cycles, self._added, accepted)
        )
        guides = tuple((guide.title, guide.page) for guide in self._documents.guides)
        yield Task("assets/data.js", self._data, (guides,))
        yield Task("assets/data-version.js", self._data_version, (guides,))
        if rules:
            yield _given(rules_page(indexed, addresses, rules, self._baseline, self._added, warnings))
        yield from architecture_tasks(self._architecture, addresses, pictures)

    def _files(self, changed: set[Node]) -> Iterator[Task]:
        indexed, addresses = self._indexed, self.addresses
        lists = FileLists(indexed, addresses)
        page = partial(file_page, indexed, addresses, lists, self._pictures)
        cycle_of = {node: cycle for cycle in self._cycles for node in cycle.files}

        def kind(node: Node) -> tuple[Groups, list[Node]]:
            """Files with the same commands and includes share a picture, so they should meet in one process."""
            return indexed.witnesses.compiling(node), indexed.down.next[node]

        for node in sorted(range(len(indexed.files)), key=kind):
            changes = Link("Changed", CHANGES_PAGE if node in changed else None)
            arguments = self._documents.notes.get(node), changes
            yield Task(addresses.pages[node], partial(page, node, cycle_of.get(node)), arguments)

    def _given_files(self) -> Iterator[Task]:
        files = assets(self._settings.extra_css) | {".nojekyll": ""}
        yield from (_given(Asset(path, content)) for path, content in files.items())
        yield from map(_given, [ABOUT, *self._documents.guides])
        yield from map(_given, self._documents.attachments)

    def _graph_json(self) -> Asset:
        return Asset("graph.json", to_json(self._indexed.graph))

    def _data(self, guides: Sequence[tuple[str, str]]) -> Asset:
        if not self._script:  # costly, and needed twice
            self._script = data_script(shared_data(self._architecture, self.addresses, guides))
        return Asset("assets/data.js", self._script)

    def _data_version(self, guides: Sequence[tuple[str, str]]) -> Asset:
        self._data(guides)
        return Asset("assets/data-version.js", version_script(self._script))


def _given(value: Page | Asset) -> Task:
    """The task for a value that is made already."""
    return Task(value.page if isinstance(value, Page) else value.path, _itself, (value,))


def _itself(value: Page | Asset) -> Page | Asset:
    return value
