"""The architecture page: the level that tells most, and the same with one part opened."""

from collections import Counter

from generator.analyse.architecture import Architecture
from generator.analyse.levels import FileSet, Level
from generator.draw.level_views import labels_of, overview_title
from generator.graph.naming import OutputNames
from generator.site.addresses import Addresses
from generator.site.pages.dependencies import ARCHITECTURE, Matrix, level_picture, matrix
from generator.site.pages.directory_rows import DirectoryRow, directory_list
from generator.site.pages.pictures import Pictures
from generator.site.values import Group, Link, Page, Part, Picture, Rows

# Each opened part repeats the picture, so they are limited in number and in arrows. Any other opens on its own page.
_MOST_OPENED = 16
_MOST_ARROWS_OPENED = 380
_FEWEST_ARROWS_TO_LEAD = 3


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
