"""Pictures of a level of the architecture, fullest first. None of them hides a loop between its parts."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from generator.analyse.architecture import Architecture
from generator.analyse.levels import Dependency, FileSet, Level
from generator.draw.fit import MOST_ARROWS, MOST_BOXES
from generator.draw.view import Arrow, Box, Cell, View, make_box, shortened
from generator.graph.naming import shared_start
from generator.problems import plural

_SIZES = (MOST_BOXES, 36, 28, 20, 14, 10, 6, 3, 2)
_ARROWS_A_BOX = 2
_FEW_ARROWS = 24
# A tangle of more arrows would weigh down its page, and nobody could follow one of them.
_LARGEST_TANGLE = 1000

ArrowSubject = Callable[[Dependency], str]


def _no_subject(dependency: Dependency) -> str:
    return ""


def overview_title(architecture: Architecture) -> str:
    return f"How the {'components' if architecture.components else 'directories'} depend on each other"


def directory_title(path: str) -> str:
    return f"What {path or '.'}/ uses, and what uses it"


def directory_views(architecture: Architecture, path: str) -> list[View]:
    return level_views(architecture.around(path), directory_title(path))


def subject_of(part: FileSet) -> str:
    """A directory's path with a final slash, or a component's name in brackets."""
    return f"[{part.name}]" if part.is_component else f"{part.path}/"


def labels_of(level: Level) -> list[str]:
    """The names of the parts, from the directory that they all share."""
    shared = shared_start(part.path.split("/") for part in level.parts if not part.is_component)
    above = "".join(f"{folder}/" for folder in shared[:-1])
    return [part.name if part.is_component else part.name.removeprefix(above) for part in level.parts]


def level_views(level: Level, title: str, arrow_subject: ArrowSubject = _no_subject) -> list[View]:
    """Empty if no include links two parts. For the sake of its loops, even the last may be too large for a frame."""
    if not level.dependencies:
        return []
    ranked = level.by_importance()
    fewest = _largest_drawable(level, ranked[: len(level.in_loops)])
    sizes = sorted({max(fewest, min(size, len(ranked))) for size in _SIZES}, reverse=True)
    if fewest < len(level.in_loops):
        sizes = [fewest]
    views = [
        _view(level, title, ranked[:size], _thinned(_among(level, ranked[:size]), size), arrow_subject)
        for size in sizes
    ]
    never_fits = len(views[-1].boxes) > MOST_BOXES or len(views[-1].arrows) > MOST_ARROWS
    return views[:1] if never_fits else views


def whole_view(level: Level, title: str) -> View:
    return _view(level, title, range(len(level.parts)), level.dependencies, _no_subject)


def _largest_drawable(level: Level, tangled: list[int]) -> int:
    size = len(tangled)
    while size > _SIZES[-1] and len(_essential(_among(level, tangled[:size]))) > _LARGEST_TANGLE:
        size = size * 3 // 4
    return size


def _among(level: Level, parts: Iterable[int]) -> list[Dependency]:
    shown = set(parts)
    return [one for one in level.dependencies if one.user in shown and one.used in shown]


def _thinned(dependencies: list[Dependency], boxes: int) -> list[Dependency]:
    """The essential ones, then the heaviest while there is room."""
    kept = _essential(dependencies)
    pairs = {(one.user, one.used) for one in kept}
    rest = sorted(
        (one for one in dependencies if (one.user, one.used) not in pairs), key=lambda one: -len(one.includes)
    )
    upwards = sum(one.points_up for one in kept)
    room = min(max(_FEW_ARROWS, _ARROWS_A_BOX * boxes) + upwards, MOST_ARROWS) - len(kept)
    return kept + rest[: max(0, room)]


def _essential(dependencies: list[Dependency]) -> list[Dependency]:
    """All but those that a chain of sure arrows down the layers implies, so each part still leads where it did."""
    kept = []
    below: dict[int, int] = defaultdict(int)
    for one in sorted(dependencies, key=lambda one: (-one.user, one.used)):
        if one.points_up or not below[one.user] >> one.used & 1:
            kept.append(one)
        if one.sure and not one.points_up:
            below[one.user] |= below[one.used] | 1 << one.used
    return kept


def _view(level: Level, title: str, parts: Iterable[int], drawn: list[Dependency], arrow_subject: ArrowSubject) -> View:
    box_of = {part: box for box, part in enumerate(sorted(parts))}
    labels = labels_of(level)
    boxes = [_box(level.parts[part], labels[part]) for part in box_of]
    arrows = [
        Arrow(
            box_of[one.user],
            box_of[one.used],
            "back" if one.against_layers else "" if one.sure else "likely",
            len(one.includes),
            arrow_subject(one),
        )
        for one in drawn
    ]
    return View(title, boxes, sorted(arrows), notes=_notes(level, list(box_of), drawn))


def _box(part: FileSet, label: str) -> Box:
    name = Cell(shortened(label), subject_of(part))
    if part.outside:
        return make_box("external", (name,))
    return make_box("directory", (name, Cell(plural(len(part.files), "file"))))


def _notes(level: Level, shown: list[int], drawn: list[Dependency]) -> list[str]:
    notes = []
    if len(shown) < len(level.parts):
        choice = "those in loops first, then the busiest" if level.in_loops else "the busiest"
        notes.append(f"Shows {len(shown):,} of {len(level.parts):,} parts: {choice}.")
    if hidden := sum(one.against_layers for one in level.dependencies) - sum(one.against_layers for one in drawn):
        notes.append(
            f"Too tangled to draw whole: {plural(hidden, 'more dependency', 'more dependencies')} against the layers."
        )
    if implied := len(_among(level, shown)) - len(drawn):
        notes.append(f"Leaves out {plural(implied, 'dependency', 'dependencies')} implied by longer chains.")
    if unlinked := sum(not part.outside for part in level.unlinked):
        notes.append(f"Leaves out {plural(unlinked, 'part')} with no known include in or out.")
    if any(level.parts[part].name.endswith("/*") and not level.parts[part].is_component for part in shown):
        notes.append("A name with * stands for the files directly in that directory.")
    return notes
