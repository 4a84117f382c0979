"""What pages show of a level of the architecture: its picture, its matrix, and the includes behind each cell."""

from typing import NamedTuple

from generator.analyse.architecture import Architecture
from generator.analyse.levels import Dependency, FileSet, Level
from generator.draw.level_views import labels_of, level_views, subject_of
from generator.draw.view import Target
from generator.problems import plural
from generator.site.addresses import Addresses
from generator.site.pages.pictures import Pictures
from generator.site.pages.rows import edge_row
from generator.site.values import Group, Link, Part, Picture, Rows

ARCHITECTURE = "architecture.html"
_LARGEST_MATRIX = 40
_FIRST_BYTES = 60_000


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


def page_of(architecture: Architecture, addresses: Addresses, part: FileSet) -> str:
    if part.is_component:
        names = [component.name for component in architecture.components]
        return f"{ARCHITECTURE}#im-component-{names.index(part.name) + 1}"
    return addresses.directories[part.path]


def targets_of(architecture: Architecture, addresses: Addresses, level: Level) -> dict[str, Target]:
    return {subject_of(part): Target(page_of(architecture, addresses, part), part.name) for part in level.parts}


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
