"""The project at a glance."""

from collections import Counter
from collections.abc import Mapping

from generator.analysis.architecture import Architecture
from generator.analysis.cuts import Cut, ExternalCut, cuts, external_cuts
from generator.analysis.doubts import unseen_files
from generator.analysis.indexed import Count, IndexedGraph, weights
from generator.analysis.own_code import origins
from generator.analysis.ranking import is_plainly_needed
from generator.model.digraph import Edge, Node
from generator.model.graph import Direction, File
from generator.site.addresses import ARCHITECTURE, HOME, Addresses
from generator.site.pages.architecture import leading_figure
from generator.site.pages.common import Pictures
from generator.site.pages.parts import Beside
from generator.site.values import Link, Page, Part, Picture, Prose
from generator.wording import doubt_text, explain

_TOP = 8
_MOST_MAPPED_FILES = 12


class Bar(Part, frozen=True):
    link: Link
    value: Count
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
    beside: Beside | None = None


class Missing(Part, frozen=True):
    """So many files have one kind of gap. The sentence is the first one's."""

    files: int
    sentence: str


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
    not_followed: int
    missing: list[Missing]
    unseen_files: str | None
    mapped: list[MappedFile]
    lead: Lead | None
    ranks_own_code: bool
    most_depended_on: list[Bar]
    pulls_in_most: list[Bar]
    largest_cuts: list[Bar]
    larger_uncertain: int
    in_lines: bool
    in_compiled_lines: bool


def home_page(
    indexed: IndexedGraph,
    addresses: Addresses,
    pictures: Pictures,
    architecture: Architecture,
    cycle_count: int,
    title: str,
    introduction: Prose | None,
) -> HomePage:
    files, links = indexed.graph.project_files, addresses.links
    incomplete = sum(not file.complete for file in files)
    # With a handful of maps, the files that have one are all that is known well.
    mapped = _mapped(indexed) if 2 * incomplete > len(files) else []
    weigh = weights(indexed)
    pulled_in = weigh.pulled_in if weigh.known else indexed.count_below
    own = origins(indexed).own
    sized = _sized_cuts(indexed)
    largest = _bars([Bar(links[cut.edge[0]], size, links[cut.edge[1]]) for cut, size in sized if size and cut.certain])
    least = largest[-1].value.total if largest else 0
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
        not_followed=len(indexed.not_followed),
        missing=_missing(files),
        unseen_files=doubt_text(indexed, unseen) if (unseen := unseen_files(indexed.graph)) else None,
        mapped=[_mapped_file(indexed, links[node], node) for node in mapped[:_MOST_MAPPED_FILES]],
        lead=_lead(indexed, addresses, pictures, architecture, mapped),
        ranks_own_code=len(own) < len(files),
        most_depended_on=_file_bars(links, {node: indexed.up.count(node) for node in sorted(own)}),
        pulls_in_most=_file_bars(links, {node: pulled_in(node) for node in sorted(own)}),
        largest_cuts=largest,
        larger_uncertain=sum(size.total > least for cut, size in sized if size and not cut.certain),
        in_lines=weigh.known,
        in_compiled_lines=bool(indexed.graph.libraries),
    )


def _sized_cuts(indexed: IndexedGraph) -> list[tuple[Cut | ExternalCut, Count | None]]:
    """The cuts in the project's own code that someone could act on: in compiled lines, or else lines, or else pairs."""
    own = origins(indexed).own

    def is_open(edge: Edge) -> bool:
        return edge[0] in own and not is_plainly_needed(indexed, edge)

    inside = [cut for cut in cuts(indexed) if is_open(cut.edge)]
    if indexed.graph.libraries:
        outside = [cut for cut in external_cuts(indexed) if is_open(cut.edge)]
        ranked: list[Cut | ExternalCut] = [*inside[:_TOP], *outside[:_TOP]]
        return [(cut, Count.exactly(cut.compiled or 0)) for cut in ranked]
    if weights(indexed).known:
        return [(cut, cut.lines) for cut in inside]
    return [(cut, Count.exactly(cut.pairs)) for cut in inside]


def _missing(files: list[File]) -> list[Missing]:
    counts = Counter(reason for file in files for reason in {gap.reason for gap in file.gaps})
    firsts = {gap.reason: (file, gap) for file in reversed(files) for gap in reversed(file.gaps)}
    return [Missing(counts[reason], explain(*firsts[reason])) for reason in sorted(firsts)]


def _mapped(indexed: IndexedGraph) -> list[int]:
    files = indexed.files
    own = [node for node in indexed.project if files[node].known_from or files[node].dependants_complete]
    return sorted(own, key=lambda node: -indexed.count_below(node).total)


def _mapped_file(indexed: IndexedGraph, link: Link, node: Node) -> MappedFile:
    traversal = indexed.down if indexed.files[node].known_from else indexed.up
    return MappedFile(link, indexed.files[node].directory, traversal.count(node), traversal.forwards)


def _lead(
    indexed: IndexedGraph, addresses: Addresses, pictures: Pictures, architecture: Architecture, mapped: list[Node]
) -> Lead | None:
    if not mapped and (figure := leading_figure(architecture, addresses, pictures)):
        link = Link("Matrix and other levels", ARCHITECTURE)
        return Lead(figure.picture.drawing.view.title, link, figure.picture, figure.beside)
    candidates = [node for node in mapped if indexed.down.next[node]] or sorted(origins(indexed).own)
    node = max(candidates, key=lambda node: indexed.count_below(node).total, default=None)
    if node is None or not indexed.down.next[node]:
        return None
    page = Link("Open its page", addresses.pages[node])
    return Lead(f"What {indexed.labels[node]} includes", page, pictures.of_file(node, Direction.INCLUDES))


def _file_bars(links: list[Link], counts: Mapping[int, Count | None]) -> list[Bar]:
    return _bars([Bar(links[node], count) for node, count in counts.items() if count])


def _bars(bars: list[Bar]) -> list[Bar]:
    return sorted((bar for bar in bars if bar.value.total), key=lambda bar: (-bar.value.total, -bar.value.sure))[:_TOP]
