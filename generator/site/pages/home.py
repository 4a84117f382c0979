"""The project at a glance."""

from collections import Counter
from collections.abc import Callable

from generator.analyse.cuts import Cut
from generator.analyse.directories import Directory
from generator.analyse.indexed import Count, IndexedGraph, Traversal
from generator.graph.model import Direction
from generator.site.addresses import HOME, Addresses
from generator.site.pages.architecture import directory_picture
from generator.site.pages.pictures import Pictures
from generator.site.values import Link, Page, Part, Picture, Prose

_TOP = 8
_MOST_MAPPED_FILES = 12


class Bar(Part, frozen=True):
    """`share` is in percent of the longest bar."""

    link: Link
    value: Count | str
    share: int
    second: Link | None = None


class MappedFile(Part, frozen=True):
    link: Link
    directory: str | None
    reaches: Count
    forwards: bool


class Lead(Part, frozen=True):
    heading: str
    link: Link
    figure: Picture | None


class HomePage(Page, frozen=True):
    template = "home.html"
    introduction: Prose | None
    file_count: int
    source_count: int
    external_count: int
    isolated: int
    evidence: Counter[str]
    cycle_count: int
    incomplete: int
    unplaced: int
    unnamed: bool
    mapped: list[MappedFile]
    lead: Lead | None
    most_depended_on: list[Bar]
    pulls_in_most: list[Bar]
    largest_cuts: list[Bar]


def home_page(
    indexed: IndexedGraph,
    addresses: Addresses,
    pictures: Pictures,
    fork: Directory | None,
    cuts: Callable[[], list[Cut]],
    cycle_count: int,
    title: str,
    introduction: Prose | None,
) -> HomePage:
    files, links = indexed.graph.project_files, addresses.links
    incomplete = sum(not file.complete for file in files)
    # With a handful of maps, the files that have one are all that is known well.
    mapped = _mapped(indexed) if 2 * incomplete > len(files) else []
    certain = [cut for cut in cuts() if cut.certain and cut.pairs][:_TOP]
    return HomePage(
        page=HOME,
        title=title,
        introduction=introduction,
        file_count=len(files),
        source_count=indexed.sources.bit_count(),
        external_count=len(indexed.externals),
        isolated=sum(map(indexed.is_isolated, indexed.project)),
        evidence=Counter(include.evidence for include in indexed.graph.includes),
        cycle_count=cycle_count,
        incomplete=incomplete,
        unplaced=sum(file.path is None for file in files),
        unnamed=any(file.unnamed for file in files),
        mapped=[_mapped_file(indexed, links[node], node) for node in mapped[:_MOST_MAPPED_FILES]],
        lead=_lead(indexed, addresses, pictures, fork, mapped),
        most_depended_on=_bars(indexed.up, links),
        pulls_in_most=_bars(indexed.down, links),
        largest_cuts=[
            Bar(links[cut.edge[0]], f"{cut.pairs:,}", 100 * cut.pairs // certain[0].pairs, links[cut.edge[1]])
            for cut in certain
        ],
    )


def _mapped(indexed: IndexedGraph) -> list[int]:
    files = indexed.files
    own = [node for node in indexed.project if files[node].known_from or files[node].dependants_complete]
    return sorted(own, key=lambda node: -indexed.down.count(node).total)


def _mapped_file(indexed: IndexedGraph, link: Link, node: int) -> MappedFile:
    traversal = indexed.down if indexed.files[node].known_from else indexed.up
    return MappedFile(link, indexed.files[node].directory, traversal.count(node), traversal.forwards)


def _lead(
    indexed: IndexedGraph, addresses: Addresses, pictures: Pictures, fork: Directory | None, mapped: list[int]
) -> Lead | None:
    if fork and not mapped and len(fork.between) > 2:
        heading = f"How the {f'parts of {fork.path}/' if fork.path else 'directories'} depend on each other"
        picture = directory_picture(indexed, addresses, pictures, fork)._replace(writes_dot=False)
        return Lead(heading, Link("Matrix and other levels", "architecture.html"), picture)
    candidates = [node for node in mapped if indexed.down.next[node]] or indexed.project
    node = max(candidates, key=lambda node: indexed.down.count(node).total, default=None)
    if node is None or not indexed.down.next[node]:
        return None
    page = Link("Open its page", addresses.pages[node])
    return Lead(f"What {indexed.labels[node]} includes", page, pictures.of_file(node, Direction.INCLUDES))


def _bars(traversal: Traversal, links: list[Link]) -> list[Bar]:
    counts = {node: traversal.count(node) for node in traversal.indexed.project if traversal.next[node]}
    top = sorted(counts, key=lambda node: (-counts[node].sure, -counts[node].total))[:_TOP]
    return [Bar(links[node], counts[node], 100 * counts[node].sure // (counts[top[0]].sure or 1)) for node in top]
