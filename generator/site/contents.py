"""Everything that a site holds, as tasks that each make one value."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial

from generator.analyse.architecture import Architecture
from generator.analyse.check.accepted import accepted_in_cycles
from generator.analyse.cuts import Cut, cuts
from generator.analyse.cycles import cycles
from generator.analyse.diff.changes import diff
from generator.analyse.indexed import Edge, IndexedGraph
from generator.build.cache import digest
from generator.build.incremental import Task
from generator.draw.file_pictures import FilePictures
from generator.formats.baseline import EMPTY, load_baseline
from generator.formats.graph_json import to_json
from generator.problems import Warnings
from generator.settings import Settings
from generator.site.addresses import HOME, Addresses
from generator.site.assets import asset_version, assets
from generator.site.markdown.documents import read_documents
from generator.site.neighbourhoods import neighbourhoods
from generator.site.pages.changes import ChangesPage, changes_page, version_of
from generator.site.pages.cycles import cycles_page
from generator.site.pages.directories import architecture_tasks
from generator.site.pages.file import file_page
from generator.site.pages.file_lists import FileLists
from generator.site.pages.file_tables import files_page
from generator.site.pages.home import home_page
from generator.site.pages.hotspots import hotspots_page
from generator.site.pages.pictures import Pictures
from generator.site.pages.plain import ABOUT, not_found_page, sitemap
from generator.site.pages.redirects import redirects
from generator.site.pages.rules import rules_page
from generator.site.shared_data import data_script, shared_data, version_script
from generator.site.values import Asset, Link, Page, Surroundings

_SECTIONS = ("Files", "Directories", "Architecture", "Hotspots", "Cycles", "Rules", "Changes")


class Contents:
    """A task is passed over while what it `reads` is unchanged, so that must be complete."""

    def __init__(
        self,
        indexed: IndexedGraph,
        old: IndexedGraph | None,
        settings: Settings,
        warnings: Warnings,
        drawn: FilePictures | None = None,
        doxygen_directories: Mapping[str, str] | None = None,
    ) -> None:
        self._indexed, self._settings = indexed, settings
        self._title = settings.title or indexed.graph.project or "Include map"
        self._architecture = Architecture(indexed, settings.components, warnings)
        self._cycles = cycles(indexed)
        self.addresses = Addresses(indexed, self._architecture.tree, settings, doxygen_directories)
        self._pictures = Pictures(indexed, self.addresses, drawn)
        self._documents = read_documents(settings.pages, indexed, self.addresses, self._pictures, warnings)
        self._guides = [Link(guide.title, guide.page) for guide in self._documents.guides]

        self._added: set[Edge] = set()
        changes, changed = self._changes(old) if old else (None, set())
        everything = digest((indexed.graph, ascii(settings), self.addresses.doxygen_directories))
        tasks = [task._replace(reads=(everything, task.reads)) for task in self._overviews(warnings)]
        tasks += [*self._files(changed), *self._given_files(), *([_given(changes)] if changes else [])]
        names = {task.name for task in tasks}
        sections = [Link(name, f"{name.lower()}.html") for name in _SECTIONS if f"{name.lower()}.html" in names]
        if settings.site_url:
            pages = [HOME, *(link.href or "" for link in sections + self._guides), *self.addresses.pages]
            pages += [page for path, page in self.addresses.directories.items() if path]
            tasks += [_given(not_found_page(settings.site_url)), _given(sitemap(settings.site_url, pages))]
        self.tasks = [*tasks, *map(_given, redirects(indexed, self.addresses, (task.name for task in tasks)))]
        self.surroundings = Surroundings(
            self._title,
            settings.site_url,
            tuple(sections),
            tuple(self._guides),
            bool(settings.extra_css),
            asset_version(settings.extra_css),
            self.addresses.doxygen_index,
        )

    def _changes(self, old: IndexedGraph) -> tuple[ChangesPage, set[int]]:
        indexed, settings, found = self._indexed, self._settings, diff(old, self._indexed)
        self._added = {(one.includer.node or 0, one.included.node or 0) for one in found.added.includes}
        before = version_of(old, [settings.since] if settings.since else [], settings.output)
        after = version_of(indexed, settings.input, settings.output)
        return changes_page(found, before, after, indexed, self.addresses, self._pictures)

    def _overviews(self, warnings: Warnings) -> Iterator[Task]:
        indexed, addresses, pictures = self._indexed, self.addresses, self._pictures
        written = self._documents.introduction
        top = (written and written.title) or self._title, written and written.body
        home = partial(home_page, indexed, addresses, pictures, self._architecture, self._all_cuts)
        yield Task(HOME, partial(home, len(self._cycles), *top), top)
        yield Task("hotspots.html", partial(hotspots_page, indexed, addresses, self._all_cuts))
        yield Task("files.html", partial(files_page, indexed, addresses))
        stored = self._settings.baseline
        baseline = load_baseline(stored) if stored and stored.exists() else EMPTY
        known = self._added, accepted_in_cycles(indexed, baseline, self._settings.rules)
        yield Task(
            "cycles.html",
            partial(cycles_page, indexed, addresses, pictures, self._cycles, *known),
            list(map(sorted, known)),
        )
        yield Task("graph.json", self._graph_json)
        yield Task("assets/data.js", self._data, self._guides)
        yield Task("assets/data-version.js", self._data_version, self._guides)
        if self._settings.rules:
            yield _given(rules_page(indexed, addresses, self._settings, baseline, self._added, warnings))
        yield from architecture_tasks(self._architecture, addresses, pictures)

    def _files(self, changed: set[int]) -> Iterator[Task]:
        indexed, addresses = self._indexed, self.addresses
        lists = FileLists(indexed, addresses)
        page = partial(file_page, indexed, addresses, lists, self._pictures)
        shared, nearby = digest((ascii(self._settings), lists.project_facts)), neighbourhoods(indexed, addresses)
        cycle_of = {node: cycle for cycle in self._cycles for node in cycle.files}
        # Files with the same includes share a picture, so they should meet in one process.
        for node in sorted(range(len(indexed.files)), key=indexed.down.next.__getitem__):
            extras = self._documents.notes.get(node), node in changed
            reads = shared, addresses.pages[node], nearby[node], extras, lists.may_have_unseen_dependants(node)
            yield Task(addresses.pages[node], partial(page, node, cycle_of.get(node), *extras), reads)

    def _given_files(self) -> Iterator[Task]:
        files = assets(self._settings.extra_css) | {".nojekyll": ""}
        yield from (_given(Asset(path, content)) for path, content in files.items())
        yield from map(_given, [ABOUT, *self._documents.guides])
        yield from map(_given, self._documents.attachments)

    @cached_property
    def _cuts(self) -> list[Cut]:
        return cuts(self._indexed)

    def _all_cuts(self) -> list[Cut]:
        """Costly, so computed once, and only in the process that needs it."""
        return self._cuts

    def _graph_json(self) -> Asset:
        return Asset("graph.json", to_json(self._indexed.graph))

    @cached_property
    def _data_script(self) -> str:
        guides = [(guide.title, guide.page) for guide in self._documents.guides]
        return data_script(shared_data(self._indexed, self.addresses, guides, self._architecture.component_of))

    def _data(self) -> Asset:
        return Asset("assets/data.js", self._data_script)

    def _data_version(self) -> Asset:
        return Asset("assets/data-version.js", version_script(self._data_script))


def _given(value: Page | Asset) -> Task:
    """For a value that is made already."""
    return Task(value.page if isinstance(value, Page) else value.path, partial(_itself, value), value)


def _itself(value: Page | Asset) -> Page | Asset:
    return value
