"""What goes with a picture of parts: an outline, the parts that it does not draw, and the files of each part."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

from generator.analysis.architecture import Architecture
from generator.analysis.directories import Directory
from generator.analysis.levels import Aside, FileSet, Level, PartKind
from generator.draw.level_views import ASIDE_IN_WORDS, labels_of, subject_of
from generator.model.digraph import Node
from generator.model.lookup import matching
from generator.model.paths import composed
from generator.site.addresses import Addresses, card_anchor, needs_card, page_of
from generator.site.values import Group, Link, NameRow, Part, Picture, Row, Rows

_MOST_LISTED_ASIDE = 12
_MOST_USED_IN_OUTLINE = 3
_CARD_BYTES = 12_000
_BARE_TOML_KEY = re.compile(r"[A-Za-z0-9_-]+")


class DirectoryRow(Row, frozen=True):
    macro = "directory_row"
    directory: Link
    files: int


def directory_list(addresses: Addresses, directories: Iterable[Directory], above: str) -> Rows:
    rows = [DirectoryRow(directory_link(addresses, one, above), one.file_count) for one in directories]
    return Rows("directories", "Directories", [Group(rows)])


def directory_link(addresses: Addresses, directory: Directory, above: str) -> Link:
    return Link(f"{directory.path.removeprefix(above).lstrip('/')}/", addresses.directories[directory.path])


class NamedPart(Part, frozen=True):
    """A part in a list. `files` is None where the link leads to one file's page."""

    link: Link
    files: int | None


class Undrawn(Part, frozen=True):
    """The parts that a picture leaves out for one reason."""

    reason: str
    parts: list[NamedPart]
    more: int


class OutlineRow(Part, frozen=True):
    """A drawn part, and the parts that it includes most."""

    part: NamedPart
    builds_on: list[str]
    more: int


class Beside(Part, frozen=True):
    """What stands beside a picture of parts.

    The `outline` tells in words what the picture shows, for a screen that is too narrow to show it whole.
    """

    outline: list[OutlineRow]
    undrawn: list[Undrawn]


def beside_picture(
    architecture: Architecture, addresses: Addresses, level: Level, picture: Picture, cards_page: str
) -> Beside:
    def named(part: FileSet, label: str) -> NamedPart:
        if part.aside is Aside.WIDELY_USED:
            header = max(part.files, key=lambda node: len(architecture.indexed.up.next[node]))
            return NamedPart(addresses.links[header], None)
        link = Link(label, page_of(architecture, addresses, part, cards_page))
        return NamedPart(link, len(part.files) - len(part.umbrellas))

    labels = labels_of(level)
    used_by_part = defaultdict(list)
    for dependency in sorted(level.dependencies, key=lambda one: -len(one.includes)):
        if dependency.sure and not dependency.points_up:
            used_by_part[dependency.user].append(labels[dependency.used])
    outline, no_room = [], []
    for number, part in enumerate(level.parts):
        if part.outside:
            continue
        if subject_of(part) in picture.targets:
            used = used_by_part[number]
            most_used = used[:_MOST_USED_IN_OUTLINE]
            outline.append(OutlineRow(named(part, labels[number]), most_used, len(used) - len(most_used)))
        else:
            no_room.append(part)
    undrawn = []
    for reason, parts in _not_drawn(level, no_room).items():
        if listed := [named(part, part.name) for part in parts[:_MOST_LISTED_ASIDE]]:
            undrawn.append(Undrawn(reason, listed, len(parts) - len(listed)))
    return Beside(outline, undrawn)


def _not_drawn(level: Level, no_room: list[FileSet]) -> dict[str, list[FileSet]]:
    """The parts that a picture leaves out, by the reason in words."""
    by_reason = {}
    for aside, words in ASIDE_IN_WORDS.items():
        by_reason[words] = [part for part in level.set_aside if part.aside is aside]
    by_reason["no room in the picture"] = no_room
    by_reason["no known include to or from a drawn part"] = [part for part in level.unlinked if not part.outside]
    return by_reason


class Card(Part, frozen=True):
    """Just the files of one part: its whole `directories`, and its other `files`. Umbrella headers count apart."""

    anchor: str
    name: str
    file_count: int
    umbrellas: list[Link]
    directories: Rows
    files: Rows


class Cards(Part, frozen=True):
    """The cards of a page. `settings` has the lines of TOML that make components of the `grouped` parts."""

    components: list[Card]
    grouped: list[Card]
    others: list[Card]
    settings: list[str]


def cards_of(architecture: Architecture, addresses: Addresses, levels: list[Level]) -> Cards:
    """A card for each part of these levels that has no directory's page to lead to."""
    parts = {subject_of(part): part for level in levels for part in level.all_parts if needs_card(architecture, part)}
    components = [part for part in architecture.components if subject_of(part) in parts]
    grouped = [part for part in parts.values() if part.is_our_grouping and part.aside is not Aside.WIDELY_USED]
    others = [part for part in parts.values() if not part.is_component and not part.is_our_grouping]

    def cards(some: list[FileSet]) -> list[Card]:
        return [_card(architecture, addresses, part) for part in some]

    name_groups = [part for part in grouped if part.kind is PartKind.NAME_GROUP]
    return Cards(cards(components), cards(grouped), cards(others), _as_components(architecture, name_groups))


def _card(architecture: Architecture, addresses: Addresses, part: FileSet) -> Card:
    files = sorted(set(part.files).difference(part.umbrellas))
    whole = [] if part.is_our_grouping else _whole_directories(architecture, files)
    covered = {node for directory in whole for node in directory.all_files()}
    directories = [DirectoryRow(directory_link(addresses, one, ""), one.file_count) for one in whole]
    names = [NameRow(addresses.links[node]) for node in files if node not in covered]
    anchor = card_anchor(architecture, part)
    list_name = anchor.removeprefix("im-")
    return Card(
        anchor=anchor,
        name=part.name,
        file_count=len(files),
        umbrellas=[addresses.links[node] for node in part.umbrellas],
        directories=Rows(list_name, f"The directories of {part.name}", [Group(directories)]),
        files=Rows(f"{list_name}-files", f"The files of {part.name}", [Group(names)], first_bytes=_CARD_BYTES),
    )


def _whole_directories(architecture: Architecture, files: list[Node]) -> list[Directory]:
    """The outermost directories that have no other files than these."""
    held: Counter[str] = Counter()
    for node in files:
        path = architecture.directory_of(node)
        while path:
            held[path] += 1
            path = path.rpartition("/")[0]
    whole = {path for path, count in held.items() if count == architecture.tree[path].file_count}
    return [architecture.tree[path] for path in sorted(whole) if path.rpartition("/")[0] not in whole]


def _as_components(architecture: Architecture, groups: list[FileSet]) -> list[str]:
    """Lines for `[components]` that name just the same files, in whatever order they stand."""
    lines = []
    taken = {component.name for component in architecture.components}
    for group in groups:
        short_name = group.name.rpartition("/")[2].partition(".")[0].strip("*_-")
        name = group.name if short_name in taken or not short_name else short_name
        taken.add(name)
        key = name if _BARE_TOML_KEY.fullmatch(name) else json.dumps(name, ensure_ascii=False)
        lines.append(f"{key} = {json.dumps(_patterns_for(architecture, group), ensure_ascii=False)}")
    return lines


def _patterns_for(architecture: Architecture, group: FileSet) -> list[str]:
    """The group's name as a pattern, then each file that this would take, or miss, by mistake."""
    files, escape = architecture.indexed.files, GitIgnoreBasicPattern.escape
    name = group.name.rpartition("/")[2]
    glob = "*".join(map(escape, name.split("*")))
    if name.startswith("*") and not name.endswith("*"):
        glob += ".*"
    pattern = f"/{escape(group.path)}/{glob}" if group.path else f"/{glob}"

    # Only a file with the pattern's words in its path can match, and there may be thousands of others.
    word = composed(max(name.split("*"), key=len))
    below = (files[node] for node in architecture.tree[group.path].all_files())
    near = [file for file in below if word in composed(file.known_path)]
    matched = {file.known_path for file in matching(near, [pattern])}
    wanted = {files[node].known_path for node in group.files}
    missed = [f"/{escape(path)}" for path in sorted(wanted - matched)]
    mistaken = [f"!/{escape(path)}" for path in sorted(matched - wanted)]
    return [pattern, *missed, *mistaken]
