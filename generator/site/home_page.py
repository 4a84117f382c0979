"""The project at a glance."""

from collections import Counter
from typing import NamedTuple

from generator.analyse.cuts import Cut
from generator.analyse.directories import first_fork
from generator.analyse.indexed import Count, Traversal
from generator.graph.model import Direction, File
from generator.site.addresses import HOME
from generator.site.architecture import directory_figure
from generator.site.authoring import Document
from generator.site.context import Link, Site
from generator.site.figures import Figure, file_figure

_TOP = 8
_MOST_MAPPED_FILES = 12


class Bar(NamedTuple):
    """`share` is in percent of the longest bar."""

    link: Link
    value: Count | str
    share: int
    second: Link | None = None


class MappedFile(NamedTuple):
    link: Link
    file: File
    reaches: Count
    forwards: bool


class Lead(NamedTuple):
    heading: str
    link: Link
    figure: Figure | None


def write_home(site: Site, cuts: list[Cut], introduction: Document | None) -> None:
    indexed = site.indexed
    files = indexed.graph.project_files
    incomplete = sum(not file.complete for file in files)
    # With a handful of maps, the files that have one are all that is known well.
    mapped = _mapped(site) if 2 * incomplete > len(files) else []
    certain = [cut for cut in cuts if cut.certain and cut.pairs][:_TOP]
    site.write_page(
        HOME,
        "home.html",
        introduction.title if introduction and introduction.title else site.title,
        introduction=introduction.body if introduction else None,
        file_count=len(files),
        source_count=indexed.sources.bit_count(),
        external_count=len(indexed.externals),
        isolated=sum(map(indexed.is_isolated, indexed.project)),
        evidence=Counter(include.evidence for include in indexed.graph.includes),
        cycle_count=len(site.cycles),
        incomplete=incomplete,
        unplaced=sum(file.path is None for file in files),
        unnamed=any(file.unnamed for file in files),
        mapped=[_mapped_file(site, node) for node in mapped[:_MOST_MAPPED_FILES]],
        lead=_lead(site, mapped),
        most_depended_on=_bars(site, indexed.up),
        pulls_in_most=_bars(site, indexed.down),
        largest_cuts=[
            Bar(
                site.file_link(HOME, tail),
                f"{pairs:,}",
                100 * pairs // certain[0].pairs,
                site.file_link(HOME, head),
            )
            for (tail, head), pairs, *_ in certain
        ],
    )


def _mapped(site: Site) -> list[int]:
    indexed = site.indexed
    own = [
        node for node in indexed.project if indexed.files[node].known_from or indexed.files[node].dependants_complete
    ]
    return sorted(own, key=lambda node: -indexed.down.count(node).total)


def _mapped_file(site: Site, node: int) -> MappedFile:
    indexed = site.indexed
    traversal = indexed.down if indexed.files[node].known_from else indexed.up
    return MappedFile(site.file_link(HOME, node), indexed.files[node], traversal.count(node), traversal.forwards)


def _lead(site: Site, mapped: list[int]) -> Lead | None:
    indexed, fork = site.indexed, first_fork(site.tree)
    if fork and not mapped and len(fork.between) > 2:
        heading = (
            f"How the parts of {fork.path}/ depend on each other"
            if fork.path
            else "How the directories depend on each other"
        )
        return Lead(heading, Link("Matrix and other levels", "architecture.html"), directory_figure(site, HOME, fork))
    candidates = [node for node in mapped if indexed.down.next[node]] or indexed.project
    node = max(candidates, key=lambda node: indexed.down.count(node).total, default=None)
    if node is None or not indexed.down.next[node]:
        return None
    page = site.file_link(HOME, node)
    figure = file_figure(site, HOME, node, Direction.INCLUDES)
    return Lead(f"What {page.text} includes", page._replace(text="Open its page"), figure)


def _bars(site: Site, traversal: Traversal) -> list[Bar]:
    counts = ((traversal.count(node), node) for node in site.indexed.project if traversal.next[node])
    top = sorted(counts, key=lambda entry: (-entry[0].sure, -entry[0].total, entry[1]))[:_TOP]
    return [Bar(site.file_link(HOME, node), count, 100 * count.sure // (top[0][0].sure or 1)) for count, node in top]
