"""The architecture page, and the picture and matrix of any level."""

from typing import NamedTuple

from generator.analysis.architecture import Architecture
from generator.analysis.levels import Aside, Dependency, FileSet, Level
from generator.draw.level_views import labels_of, level_views, overview_title, word_for_parts
from generator.draw.view import Target
from generator.model.paths import OutputNames
from generator.problems import plural
from generator.site.addresses import ARCHITECTURE, Addresses, page_of, targets_of
from generator.site.pages.common import Pictures, edge_row
from generator.site.pages.parts import Beside, Cards, beside_picture, cards_of, directory_list
from generator.site.values import Group, Link, Page, Part, Picture, Rows

_LARGEST_MATRIX = 40
_FIRST_BYTES = 60_000

# Each opened part repeats the picture, so they are limited in number and in arrows. Any other opens on its own page.
_MOST_OPENED = 16
_MOST_ARROWS_OPENED = 380
_FEWEST_ARROWS_TO_LEAD = 3


class MatrixCell(NamedTuple):
    """The includes from one part to another. `shade` runs from 1 to 4."""

    includes: int
    anchor: str
    shade: int
    against_layers: bool
    likely: bool


class Matrix(Part, frozen=True):
    parts: list[Link]
    cells: list[list[MatrixCell | None]]
    parts_left_out: int
    includes: Rows


class LevelFigure(Part, frozen=True):
    picture: Picture
    beside: Beside


class Host(NamedTuple):
    """The page that has the cards of a level's parts. It may have the level's matrix too."""

    page: str
    has_matrix: bool


def level_figure(
    architecture: Architecture,
    addresses: Addresses,
    pictures: Pictures,
    level: Level,
    title: str,
    name: str,
    host: Host,
) -> LevelFigure:
    """The picture of a level.

    An arrow leads to its includes: under the level's matrix if a page has that. Elsewhere a script lists them.
    """
    targets, labels = targets_of(architecture, addresses, level, host.page), labels_of(level)
    in_matrix = set(_linked_parts(level)[:_LARGEST_MATRIX] if host.has_matrix else ())

    def arrow_subject(dependency: Dependency) -> str:
        if not in_matrix.issuperset((dependency.user, dependency.used)):
            return ""
        words = f"{labels[dependency.user]} → {labels[dependency.used]}: {plural(len(dependency.includes), 'include')}"
        targets[_anchor(dependency)] = Target(f"{host.page}#{_anchor(dependency)}", words)
        return _anchor(dependency)

    picture = pictures.fitted(level_views(architecture, level, title, arrow_subject), name, targets)
    return LevelFigure(picture, beside_picture(architecture, addresses, level, picture, host.page))


def matrix(architecture: Architecture, addresses: Addresses, level: Level, title: str, page: str) -> Matrix:
    """The matrix of a level, without its outside parts."""
    labels = labels_of(level)
    inner, linked = _inner(level), _linked_parts(level)
    heaviest = max(len(one.includes) for one in inner)
    cells = {(one.user, one.used): _cell(one, heaviest) for one in inner}
    groups = [
        Group(
            [edge_row(architecture.indexed, addresses, edge) for edge in one.includes],
            Link(_heading(one, labels), None),
            cells[one.user, one.used].anchor,
        )
        for one in sorted(inner, key=lambda one: not one.against_layers)
    ]
    shown = sorted(linked[:_LARGEST_MATRIX])
    return Matrix(
        parts=[Link(labels[part], page_of(architecture, addresses, level.parts[part], page)) for part in shown],
        cells=[[cells.get((user, used)) for used in shown] for user in shown],
        parts_left_out=len(linked) - len(shown),
        includes=Rows("includes", title, groups, style="edges", first_bytes=_FIRST_BYTES),
    )


def _heading(dependency: Dependency, labels: list[str]) -> str:
    heading = f"{labels[dependency.user]} → {labels[dependency.used]}"
    return f"{heading}, against the layers" if dependency.against_layers else heading


def _inner(level: Level) -> list[Dependency]:
    return [one for one in level.dependencies if not (level.parts[one.user].outside or level.parts[one.used].outside)]


def _linked_parts(level: Level) -> list[int]:
    """The parts that the matrix could show, the most important first."""
    linked = {part for one in _inner(level) for part in (one.user, one.used)}
    return [part for part in level.by_importance() if part in linked]


def _anchor(dependency: Dependency) -> str:
    return f"im-cell-{dependency.user}-{dependency.used}"


def _cell(dependency: Dependency, heaviest: int) -> MatrixCell:
    count = len(dependency.includes)
    shade = 1 + int(3 * (count / heaviest) ** 0.5)
    return MatrixCell(count, _anchor(dependency), shade, dependency.against_layers, not dependency.sure)


class OtherLevel(Part, frozen=True):
    label: str
    anchor: str
    figure: LevelFigure


class ArchitecturePage(Page, frozen=True):
    """The page of the architecture.

    `wider` has the levels that show more than the overview, and `opened` those that open one of its parts.
    """

    template = "architecture.html"
    word_for_parts: str
    figure: LevelFigure
    matrix: Matrix
    wider: list[OtherLevel]
    opened: list[OtherLevel]
    cards: Cards
    other_levels: Rows
    unplaced: int


def leading_figure(architecture: Architecture, addresses: Addresses, pictures: Pictures) -> LevelFigure | None:
    """The overview for the home page, if it has enough to show."""
    if len(architecture.overview.dependencies) < _FEWEST_ARROWS_TO_LEAD:
        return None
    figure = _overview_figure(architecture, addresses, pictures)
    return LevelFigure(figure.picture._replace(writes_dot=False), figure.beside)


def architecture_page(architecture: Architecture, addresses: Addresses, pictures: Pictures) -> ArchitecturePage:
    overview, names = architecture.overview, OutputNames()
    levels = [overview]

    def other_level(label: str, level: Level, how: str) -> OtherLevel:
        name = names.claim(label.lower().replace("/", " ").strip())
        title, host = f"{overview_title(architecture)}, {how}", Host(ARCHITECTURE, has_matrix=False)
        figure = level_figure(architecture, addresses, pictures, level, title, f"architecture/{name}", host)
        return OtherLevel(label, f"im-level-{name}", figure)

    wider = []
    top = architecture.at_depth(1)
    if top.dependencies and set(top.parts) != set(overview.parts):
        wider.append(other_level("Top level", top, "at the top level"))
        levels.append(top)
    with_tests = architecture.with_drawn(overview, Aside.TESTS, Aside.VENDORED)
    if set(with_tests.parts) not in (set(overview.parts), set(top.parts)):
        wider.append(other_level("With tests and vendored code", with_tests, "with tests and vendored code"))
        levels.append(with_tests)
    opened, room = [], _MOST_ARROWS_OPENED
    for label, part in _to_open(architecture, _MOST_OPENED).items():
        level = architecture.opened(overview, part)
        shown = other_level(label, level, f"with {label} opened")
        room -= len(shown.figure.picture.drawing.view.arrows)
        if room < 0:
            break
        opened.append(shown)
        levels.append(level)
    forks = [directory for path, directory in architecture.tree.items() if path and architecture.has_linked_parts(path)]
    return ArchitecturePage(
        page=ARCHITECTURE,
        title="Architecture",
        word_for_parts=word_for_parts(architecture),
        figure=_overview_figure(architecture, addresses, pictures),
        matrix=matrix(architecture, addresses, overview, "Includes between the parts of the project", ARCHITECTURE),
        wider=wider,
        opened=sorted(opened, key=lambda level: level.label),
        cards=cards_of(architecture, addresses, levels),
        other_levels=directory_list(addresses, forks, ""),
        unplaced=architecture.unplaced,
    )


def _overview_figure(architecture: Architecture, addresses: Addresses, pictures: Pictures) -> LevelFigure:
    title, host = overview_title(architecture), Host(ARCHITECTURE, has_matrix=True)
    return level_figure(architecture, addresses, pictures, architecture.overview, title, "directories", host)


def _to_open(architecture: Architecture, most: int) -> dict[str, FileSet]:
    """The most important parts that hold several directories, by label."""
    level = architecture.overview
    labels = labels_of(level)
    numbers = [number for number in level.by_importance() if architecture.can_open(level.parts[number])]
    return {labels[number]: level.parts[number] for number in numbers[:most]}
