"""What changed since an older graph: what `diff` prints, with a picture."""

from collections.abc import Sequence

from generator.analysis.diff import Change, Diff, Growth, Impact, Named, OneWay
from generator.analysis.indexed import IndexedGraph
from generator.draw.overviews import change_views, changed_subject
from generator.draw.view import Target
from generator.site.addresses import Addresses
from generator.site.pages.common import Pictures
from generator.site.values import Group, Link, Page, Part, Picture, Row, Rows
from generator.wording import effect_in_words, summary

PAGE = "changes.html"
_TOP = 10
_LIST_BYTES = 12_000
_MOST_NAMES = 30


class ChangeRow(Row, frozen=True):
    template = "parts/change_rows.html"
    macro = "change_row"
    includer: Link
    line: Link | None
    included: Link
    condition: str | None
    effect: str


class FilesRow(Row, frozen=True):
    template = "parts/change_rows.html"
    macro = "files_row"
    files: list[Link]
    note: str = ""


class Section(Part, frozen=True):
    """A list of changes. `counted` is false for a ranking, which shows only its top."""

    rows: Rows
    title: str
    counted: bool


class Version(Part, frozen=True):
    name: str
    files: int
    includes: int


class ChangesPage(Page, frozen=True):
    """The page of changes. `pairs` has the sections that stand side by side, without the empty ones."""

    template = "changes.html"
    old: Version
    new: Version
    summary: str
    figure: Picture | None
    pairs: list[list[Section]]


def version_of(indexed: IndexedGraph, name: str) -> Version:
    return Version(name, len(indexed.project), len(indexed.includes))


def changes_page(
    changes: Diff, old: Version, new: Version, indexed: IndexedGraph, addresses: Addresses, pictures: Pictures
) -> tuple[ChangesPage, set[int]]:
    """The page, and the files whose own pages should link to it."""
    added, removed = changes.added, changes.removed
    includes = [*added.includes, *removed.includes, *added.not_followed, *removed.not_followed]
    ends = [file for change in includes for file in (change.includer, change.included)]
    gone = {
        changed_subject(indexed, file): Target(None, f"{file.path}, now gone") for file in ends if file.node is None
    }
    views = change_views(indexed, changes)
    figure = pictures.fitted(views, "changes", addresses.targets | gone) if added.includes or removed.includes else None
    changed = [*ends, *added.files, *(move.after for move in changes.moved)]
    page = ChangesPage(
        PAGE, "Changes", old=old, new=new, summary=summary(changes), figure=figure, pairs=_sections(changes, addresses)
    )
    return page, {file.node for file in changed if file.node is not None}


def _sections(changes: Diff, addresses: Addresses) -> list[list[Section]]:
    added, removed = changes.added, changes.removed

    def link(file: Named) -> Link:
        return Link(file.path, None) if file.node is None else addresses.links[file.node]

    def row(change: Change, effect: str = "", *, is_new: bool) -> ChangeRow:
        node = change.includer.node
        # The line of a removed include is that of the old source, which is not the one published.
        source = addresses.source(node, change.line) if is_new and node is not None else None
        line = Link(str(change.line), source) if change.line else None
        return ChangeRow(link(change.includer), line, link(change.included), change.condition, effect)

    def listed(title: str, rows: Sequence[Row], *, counted: bool = True) -> Section:
        name = title.lower().replace(",", "").replace(" ", "-")
        return Section(Rows(name, title, [Group(rows)], "changes", first_bytes=_LIST_BYTES), title, counted)

    def effects(title: str, found: list[Impact], *, adds: bool) -> Section:
        return listed(
            title,
            [row(one.change, effect_in_words(one, adds=adds), is_new=adds) for one in found[:_TOP]],
            counted=False,
        )

    def costliest(way: OneWay) -> list[Impact]:
        return way.ranked_effects() if any(one.compiled for one in way.external_effects) else way.effects

    def cycle(files: list[Named]) -> FilesRow:
        more = len(files) - _MOST_NAMES
        return FilesRow(list(map(link, files[:_MOST_NAMES])), f"and {more:,} more" if more > 0 else "")

    def growth(title: str, entries: list[Growth]) -> Section:
        return listed(title, [FilesRow([link(file)], f"{before} → {after}") for file, before, after in entries])

    pairs = [
        [
            listed("New cycles", list(map(cycle, added.cycles))),
            listed("Cycles broken or split", list(map(cycle, removed.cycles))),
        ],
        [effects("Costs most", costliest(added), adds=True), effects("Saves most", costliest(removed), adds=False)],
        [
            effects("External headers that spread most", added.external_effects, adds=True),
            effects("External headers spared most", removed.external_effects, adds=False),
        ],
        [
            listed("Includes added", [row(change, is_new=True) for change in added.includes + added.not_followed]),
            listed(
                "Includes removed", [row(change, is_new=False) for change in removed.includes + removed.not_followed]
            ),
        ],
        [
            listed("Files added", [FilesRow([link(file)]) for file in added.files]),
            listed("Files removed", [FilesRow([link(file)]) for file in removed.files]),
        ],
        [listed("Files moved", [FilesRow([link(new)], f"from {old} to {new.path}") for old, new in changes.moved])],
        [
            growth("Headers that pull in more files", added.pulls_in),
            growth("Headers that pull in fewer files", removed.pulls_in),
        ],
        [
            growth("Headers with more dependants", added.dependants),
            growth("Headers with fewer dependants", removed.dependants),
        ],
    ]
    with_rows = ([section for section in pair if section.rows.groups[0].rows] for pair in pairs)
    return [pair for pair in with_rows if pair]
