"""The architecture page, and the picture and matrix of any level."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from generator.analysis.architecture import Architecture, Dependency, Directory, FileSet, Level
from generator.draw.overviews import labels_of, level_views, overview_title
from generator.draw.view import Target
from generator.model.paths import OutputNames
from generator.problems import plural
from generator.site.addresses import ARCHITECTURE, Addresses, page_of, targets_of
from generator.site.pages.common import Pictures, edge_row
from generator.site.values import Group, Link, Page, Part, Picture, Row, Rows

_LARGEST_MATRIX = 40
_FIRST_BYTES = 60_000

# Each opened part repeats the picture, so they are limited in number and in arrows. Any other opens on its own page.
_MOST_OPENED = 16
_MOST_ARROWS_OPENED = 380
_FEWEST_ARROWS_TO_LEAD = 3


class DirectoryRow(Row, frozen=True):
    macro = "directory_row"
    directory: Link
    files: int


def directory_list(addresses: Addresses, directories: Iterable[Directory], above: str) -> Rows:
    rows = [DirectoryRow(directory_link(addresses, one, above), one.file_count) for one in directories]
    return Rows("directories", "Directories", [Group(rows)])


def directory_link(addresses: Addresses, directory: Directory, above: str) -> Link:
    return Link(f"{directory.path.removeprefix(above).lstrip('/')}/", addresses.directories[directory.path])


class MatrixCell(NamedTuple):
    """`shade` runs from 1 to 4."""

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


def level_picture(
    architecture: Architecture,
    addresses: Addresses,
    pictures: Pictures,
    level: Level,
    title: str,
    name: str,
    matrix_page: str | None = None,
) -> Picture:
    """An arrow leads to its includes: under the level's matrix if a page has that. Elsewhere a script lists them."""
    targets, labels = targets_of(architecture, addresses, level), labels_of(level)
    in_matrix = set(_linked_parts(level)[:_LARGEST_MATRIX] if matrix_page else ())

    def arrow_subject(dependency: Dependency) -> str:
        if not in_matrix.issuperset((dependency.user, dependency.used)):
            return ""
        words = f"{labels[dependency.user]} → {labels[dependency.used]}: {plural(len(dependency.includes), 'include')}"
        targets[_anchor(dependency)] = Target(f"{matrix_page}#{_anchor(dependency)}", words)
        return _anchor(dependency)

    return pictures.fitted(level_views(architecture, level, title, arrow_subject), name, targets)


def matrix(architecture: Architecture, addresses: Addresses, level: Level, title: str) -> Matrix:
    """Outside parts are left out."""
    labels = labels_of(level)
    inner, linked = _inner(level), _linked_parts(level)
    heaviest = max(len(one.includes) for one in inner)
    cells = {(one.user, one.used): _cell(one, heaviest) for one in inner}
    groups = [
        Group(
            [edge_row(architecture.indexed, addresses, edge) for edge in one.includes],
            Link(f"{labels[one.user]} → {labels[one.used]}{', against the layers' * one.against_layers}", None),
            cells[one.user, one.used].anchor,
        )
        for one in sorted(inner, key=lambda one: not one.against_layers)
    ]
    shown = sorted(linked[:_LARGEST_MATRIX])
    return Matrix(
        parts=[Link(labels[part], page_of(architecture, addresses, level.parts[part])) for part in shown],
        cells=[[cells.get((user, used)) for used in shown] for user in shown],
        parts_left_out=len(linked) - len(shown),
        includes=Rows("includes", title, groups, style="edges", first_bytes=_FIRST_BYTES),
    )


def _inner(level: Level) -> list[Dependency]:
    return [one for one in level.dependencies if not (level.parts[one.user].outside or level.parts[one.used].outside)]


def _linked_parts(level: Level) -> list[int]:
    """Those that the matrix could show, the most important first."""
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
    figure: Picture


class ComponentCard(Part, frozen=True):
    name: str
    file_count: int
    directories: Rows


class ArchitecturePage(Page, frozen=True):
    template = "architecture.html"
    figure: Picture
    matrix: Matrix
    top_level: OtherLevel | None
    opened: list[OtherLevel]
    components: list[ComponentCard]
    other_levels: Rows
    unplaced: int


def leading_picture(architecture: Architecture, addresses: Addresses, pictures: Pictures) -> Picture | None:
    """For the home page."""
    if len(architecture.overview.dependencies) < _FEWEST_ARROWS_TO_LEAD:
        return None
    return _overview_picture(architecture, addresses, pictures)._replace(writes_dot=False)


def architecture_page(architecture: Architecture, addresses: Addresses, pictures: Pictures) -> ArchitecturePage:
    overview, top = architecture.overview, architecture.at_depth(1)
    figure, names = _overview_picture(architecture, addresses, pictures), OutputNames()

    def other_level(label: str, level: Level, how: str) -> OtherLevel:
        name = names.claim(label.lower().replace("/", " ").strip())
        title = f"{overview_title(architecture)}, {how}"
        picture = level_picture(architecture, addresses, pictures, level, title, f"architecture/{name}")
        return OtherLevel(label, f"im-level-{name}", picture)

    opened, room = [], _MOST_ARROWS_OPENED
    for label, part in _to_open(architecture, _MOST_OPENED).items():
        level = other_level(label, architecture.opened(overview, part), f"with {label} opened")
        if (room := room - len(level.figure.drawing.view.arrows)) < 0:
            break
        opened.append(level)
    differs = top.dependencies and set(top.parts) != set(overview.parts)
    forks = [directory for path, directory in architecture.tree.items() if path and architecture.has_linked_parts(path)]
    return ArchitecturePage(
        page=ARCHITECTURE,
        title="Architecture",
        figure=figure,
        matrix=matrix(architecture, addresses, overview, "Includes between the parts of the project"),
        top_level=other_level("Top level", top, "at the top level") if differs else None,
        opened=sorted(opened, key=lambda level: level.label),
        components=[_card(architecture, addresses, number) for number in range(len(architecture.components))],
        other_levels=directory_list(addresses, forks, ""),
        unplaced=architecture.unplaced,
    )


def _overview_picture(architecture: Architecture, addresses: Addresses, pictures: Pictures) -> Picture:
    title = overview_title(architecture)
    return level_picture(architecture, addresses, pictures, architecture.overview, title, "directories", ARCHITECTURE)


def _to_open(architecture: Architecture, most: int) -> dict[str, FileSet]:
    """The most important parts that hold several directories, by label."""
    level = architecture.overview
    labels = labels_of(level)
    numbers = [number for number in level.by_importance() if architecture.can_open(level.parts[number])]
    return {labels[number]: level.parts[number] for number in numbers[:most]}


def _card(architecture: Architecture, addresses: Addresses, number: int) -> ComponentCard:
    component = architecture.components[number]
    counts = Counter(architecture.directory_of(node) for node in component.files)
    rows = [
        DirectoryRow(Link(f"{path or '.'}/", addresses.directories[path]), counts[path])
        for path in sorted(path for path in counts if path is not None)
    ]
    directories = Rows(f"component-{number + 1}", f"The directories of {component.name}", [Group(rows)])
    return ComponentCard(component.name, len(component.files), directories)
