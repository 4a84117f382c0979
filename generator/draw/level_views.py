"""The picture of a level of the architecture, at every level of detail."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from generator.analysis.architecture import Architecture
from generator.analysis.levels import Aside, Dependency, FileSet, Level, PartKind
from generator.draw.layout import MOST_ARROWS, MOST_BOXES
from generator.draw.view import Arrow, ArrowKind, Box, Cell, PartSelector, View, end_mark, make_box, shortened
from generator.model.bitset import NOTHING, BitSet, bit_set, has, only
from generator.model.paths import shared_start
from generator.problems import plural, some_of

_SIZES = (MOST_BOXES, 36, 28, 20, 14, 10, 6, 3, 2)
_ARROWS_A_BOX = 2
_FEW_ARROWS = 24
# Of a level that is too dense to draw whole, so many dependencies a box count.
_HEAVIEST_A_BOX = 3
_LOOPS_SHOWN = 4

ArrowSubject = Callable[[Dependency], str]


ASIDE_IN_WORDS = {
    Aside.WIDELY_USED: "used throughout",
    Aside.LITTLE_USED: "less used, and in no group",
    Aside.TESTS: "tests and examples",
    Aside.VENDORED: "vendored code",
}


def _no_subject(dependency: Dependency) -> str:
    return ""


def overview_title(architecture: Architecture) -> str:
    return f"How the {word_for_parts(architecture)} depend on each other"


def word_for_parts(architecture: Architecture) -> str:
    if any(part.is_our_grouping for part in architecture.overview.parts):
        return "parts"
    return "components" if architecture.components else "directories"


def directory_title(path: str) -> str:
    return f"What {path or '.'}/ uses, and what uses it"


def subject_of(part: FileSet) -> str:
    """Tells a part from the others of its level, and from any file: no id holds a line break."""
    return f"{part.kind.name}\n{part.name}\n{part.files[0]}"


def labels_of(level: Level) -> list[str]:
    """The names of the parts, from the directory that they all share."""
    shared = shared_start(part.path.split("/") for part in level.parts if not part.is_component)
    above = "".join(f"{folder}/" for folder in shared[:-1])
    return [part.name if part.is_component else part.name.removeprefix(above) for part in level.parts]


def aside_in_words(level: Level) -> str:
    """What the level does not draw, for a picture that has no page around it to list that."""
    named = []
    for reason, words in ASIDE_IN_WORDS.items():
        if names := [part.name for part in level.set_aside if part.aside is reason]:
            named.append(f"{some_of(names, 8)} ({words})")
    return f"Not drawn: {'; '.join(named)}." if named else ""


def level_views(
    architecture: Architecture, level: Level, title: str, arrow_subject: ArrowSubject = _no_subject
) -> Iterator[View]:
    """The views of a level, fullest first.

    None if no include links two parts. Parts in loops are the last to be left out.
    """
    ranked = level.by_importance()
    # The parts of a flat folder are many and closely knit, so further arrows would only hide their layers.
    has_groups = any(part.is_our_grouping for part in level.parts)
    for size in sorted({min(size, len(ranked)) for size in _SIZES if ranked}, reverse=True):
        drawn = _thinned(_among(level, ranked[:size]), size, with_implied=not has_groups)
        yield _view(architecture, level, title, ranked[:size], drawn, arrow_subject)


def whole_view(architecture: Architecture, level: Level, title: str) -> View:
    return _view(architecture, level, title, range(len(level.parts)), level.dependencies, _no_subject)


def _among(level: Level, parts: Iterable[int]) -> list[Dependency]:
    shown = set(parts)
    return [one for one in level.dependencies if one.user in shown and one.used in shown]


def _thinned(dependencies: list[Dependency], boxes: int, *, with_implied: bool) -> list[Dependency]:
    """The dependencies to draw: their transitive reduction. `with_implied` keeps every loop and adds the heaviest
    others, if there is room.
    """
    kept, room = _transitive_reduction(dependencies), min(max(_FEW_ARROWS, _ARROWS_A_BOX * boxes), MOST_ARROWS)
    heaviest = sorted(dependencies, key=lambda one: -len(one.includes))
    if len(kept) > room:
        # Each part keeps what it uses most, and what uses it most. The heaviest loops still show.
        down = [one for one in heaviest if not one.points_up]
        heaviest_out = {one.user: one for one in reversed(down)}
        heaviest_in = {one.used: one for one in reversed(down)}
        chosen = [*down[: _HEAVIEST_A_BOX * boxes], *heaviest_out.values(), *heaviest_in.values()]
        distinct = {(one.user, one.used): one for one in chosen}
        kept = _transitive_reduction(list(distinct.values()))
        return kept + _main_loops(heaviest, kept)
    if not with_implied:
        downwards = [one for one in kept if not one.points_up]
        return downwards + _main_loops(heaviest, downwards)
    pairs = {(one.user, one.used) for one in kept}
    return kept + [one for one in heaviest if (one.user, one.used) not in pairs][: max(0, room - len(kept))]


def _main_loops(heaviest: list[Dependency], downwards: list[Dependency]) -> list[Dependency]:
    """The heaviest that point up, and one for each part that would otherwise seem to use nothing."""
    users = {one.user for one in downwards}
    upwards = [one for one in heaviest if one.points_up]
    only_ways = {one.user: one for one in upwards[::-1] if one.user not in users}.values()
    return [one for place, one in enumerate(upwards) if place < _LOOPS_SHOWN or one in only_ways]


def _transitive_reduction(dependencies: list[Dependency]) -> list[Dependency]:
    """The dependencies without those that a chain of sure arrows down the layers implies, so each part still leads
    where it did.
    """
    kept = []
    below: dict[int, BitSet] = defaultdict(lambda: NOTHING)
    for one in sorted(dependencies, key=lambda one: (-one.user, one.used)):
        if one.points_up or not has(below[one.user], one.used):
            kept.append(one)
        if one.sure and not one.points_up:
            below[one.user] |= below[one.used] | only(one.used)
    return kept


def _view(
    architecture: Architecture,
    level: Level,
    title: str,
    parts: Iterable[int],
    drawn: list[Dependency],
    arrow_subject: ArrowSubject,
) -> View:
    box_of = {part: box for box, part in enumerate(sorted(parts))}
    labels, users = labels_of(level), {one.user for one in drawn}
    down, shown = architecture.indexed.down, bit_set(node for part in box_of for node in level.parts[part].files)
    marks = {part: "" if part in users else end_mark(down, level.parts[part].files, shown) for part in box_of}
    boxes = [_box(architecture, level.parts[part], labels[part], marks[part]) for part in box_of]
    arrows = [
        Arrow(
            box_of[one.user],
            box_of[one.used],
            _arrow_kind(one),
            len(one.includes),
            arrow_subject(one),
        )
        for one in drawn
    ]
    return View(title, boxes, sorted(arrows), caption=_caption(level, list(box_of), drawn))


def _arrow_kind(dependency: Dependency) -> ArrowKind:
    if not dependency.sure:
        return "likely"
    return "back" if dependency.points_up else ""


def _box(architecture: Architecture, part: FileSet, label: str, marker: str) -> Box:
    files = architecture.indexed.files
    if part.outside:
        box = make_box("external", (Cell(shortened(label), subject_of(part), marker),))
        return replace(box, part=_selector(architecture, part))

    # The directory's page counts its own files, so the box counts its umbrella headers apart.
    size = plural(len(part.files) - len(part.umbrellas), "file")
    if part.by_component and (component := architecture.component_of.get(part.files[0])):
        size += f" of {component}"
    size += "".join(f" + {files[node].name}" for node in part.umbrellas)
    cells = Cell(shortened(label), subject_of(part)), Cell(shortened(size), "", marker)
    if part.is_our_grouping:
        return make_box("grouped", cells, members=tuple(files[node].id for node in part.files))
    return replace(make_box("directory", cells), part=_selector(architecture, part))


def _selector(architecture: Architecture, part: FileSet) -> PartSelector:
    if part.is_component:
        return PartSelector(directory=None, shallow=False, component=part.name)
    component = architecture.component_of.get(part.files[0], "") if part.by_component else None
    return PartSelector(part.path and f"{part.path}/", shallow=part.kind is PartKind.LOOSE_FILES, component=component)


def _caption(level: Level, shown: list[int], drawn: list[Dependency]) -> str:
    parts = len(level.parts) + sum(not part.outside for part in level.unlinked)
    among, counts = _among(level, shown), []
    if len(shown) < parts:
        counts.append(f"{len(shown):,} {'linked' if len(shown) == len(level.parts) else 'main'} parts of {parts:,}")
    if len(drawn) < len(among):
        pairs = {(one.user, one.used) for one in drawn}
        all_implied = all((one.user, one.used) in pairs for one in _transitive_reduction(among))
        how = "longer chains imply the rest" if all_implied else "the rest are lighter, or implied"
        counts.append(f"{len(drawn):,} of {len(among):,} dependencies; {how}")
    return f"Shows {', and '.join(counts)}." if counts else ""
