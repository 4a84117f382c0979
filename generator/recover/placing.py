"""Which file and direction each picture shows, and whether all come from one Doxygen run."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from generator.doxygen.facts import DoxygenPicture, Facts
from generator.doxygen.folders import folder_root
from generator.doxygen.names import PictureName, decode_name, is_hashed, short_number
from generator.doxygen.pictures import picture_stem
from generator.model.digraph import reachable_from
from generator.model.graph import SOURCE_ENDINGS, Direction
from generator.model.paths import ends_with, mangle, path_ends, shared_folders
from generator.problems import Notice, UserError, Warnings, plural, some_of
from generator.recover.identity import Identity, base_name, case_style, is_external

_TRUST = {"dot": 0, "svg": 1, "map": 2}


def place_pictures(facts: Facts, warnings: Warnings) -> list[DoxygenPicture]:
    """All the pictures that can be placed, each with its root and direction set."""
    placed = [picture for picture in facts.pictures if picture.root]
    lost = sorted((picture for picture in facts.pictures if not picture.root), key=lambda lost: lost.origin)
    if not lost:
        return placed
    identity = Identity(facts)
    finder = _RootFinder(facts, identity)
    linked = {file_id for picture in lost for file_id in _linked(picture, identity)}
    short_pages = {number for number in map(short_number, linked) if number is not None}
    undirected = []
    for picture in lost:
        if found := _by_short_number(picture, short_pages):
            placed.append(replace(picture, root=found.root, direction=found.direction))
        elif root := finder.root_of(picture, warnings):
            undirected.append(replace(picture, root=root))
    return placed + _directed(undirected, placed, identity, warnings)


def _linked(picture: DoxygenPicture, identity: Identity) -> list[str]:
    return [identity.of(box.link) for box in picture.boxes if box.link]


def _by_short_number(picture: DoxygenPicture, pages: set[int]) -> PictureName | None:
    """The root and direction of a picture with a name such as `a00043`.

    SHORT_NAMES numbers each file's page, includes graph and included-by graph in a row.

    `pages` are those that some map links to. If this file's is not among them, the nearest sets the beat.
    """
    number = short_number(picture_stem(picture.origin))
    if number is None:
        return None
    nearest = min(pages, key=lambda page: (abs(number - 1.5 - page), page), default=number - 1)
    step = (number - nearest) % 3
    if step == 0:
        return None
    return PictureName(f"a{number - step:05}", Direction.INCLUDES if step == 1 else Direction.INCLUDED_BY)


class _RootFinder:
    def __init__(self, facts: Facts, identity: Identity) -> None:
        self._identity = identity
        ids = set(identity.recorded)
        for picture in facts.pictures:
            linked = _linked(picture, identity)
            ids.update(linked, [picture.root] if picture.root else [])
        ends = {file_id: decode_name(file_id) for file_id in ids if not is_external(file_id)}
        ends |= {record.id: path for record in facts.pages + facts.xml if (path := record.label)}
        self._ends = ends
        self._by_name = defaultdict(list)
        for file_id, end in sorted(ends.items()):
            self._by_name[base_name(end)].append(file_id)
        self._labels = defaultdict(set)
        for picture in facts.pictures:
            self._labels[base_name(picture.label)].add(picture.label)
        style = case_style(ids)
        self._fold_case = style[True] > style[False]

    def root_of(self, picture: DoxygenPicture, warnings: Warnings) -> str | None:
        label = picture.label
        if not base_name(label):
            warnings.append(
                Notice(
                    "not read",
                    picture.origin,
                    f"{picture.origin}: not read, because neither its name nor its text says which file it belongs "
                    "to. Give it back its name, such as top_8h__incl.map.",
                )
            )
            return None
        namesakes = self._by_name.get(base_name(label), [])
        linked = set(_linked(picture, self._identity))
        others = [file_id for file_id in namesakes if file_id not in linked]
        if fitting := [file_id for file_id in others if ends_with(label, self._ends[file_id])]:
            best = max(fitting, key=lambda file_id: len(self._ends[file_id]))
            if "/" in self._ends[best] or len(self._labels[base_name(label)]) == 1:
                return best
        if "/" not in label and others:
            warnings.append(
                Notice(
                    "not read",
                    picture.origin,
                    f"{picture.origin}: not read, because its file could be any {label}, such as "
                    f"{some_of([self._ends[file_id] for file_id in others])}. Give it back its name.",
                )
            )
            return None
        return self._new_id(label, namesakes)

    def _new_id(self, label: str, namesakes: list[str]) -> str:
        """The id that Doxygen gave to a file that no other map links to."""
        ends = path_ends(label)
        for end in ends:
            if is_hashed(hashed := mangle(end, fold_case=self._fold_case)) and hashed in self._ends:
                return hashed
        paths = [other.split("/") for other in self._labels[base_name(label)]]
        depth = len(ends) - shared_folders(paths)
        depth = max([depth, *(self._ends[file_id].count("/") + 1 for file_id in namesakes)])
        return mangle(ends[min(depth, len(ends)) - 1], fold_case=self._fold_case)


def _directed(
    undirected: list[DoxygenPicture], placed: list[DoxygenPicture], identity: Identity, warnings: Warnings
) -> list[DoxygenPicture]:
    """The pictures, each with its direction.

    Direction comes from what fits the other maps, then from the boxes, and last from an assumption.
    """
    order = _Order(identity)
    done: list[DoxygenPicture] = []

    def settle(picture: DoxygenPicture, direction: Direction) -> None:
        done.append(replace(picture, direction=direction))
        order.learn(done[-1])

    for picture in placed:
        order.learn(picture)
    while undirected:
        decided = [(picture, order.fits(picture)) for picture in undirected]
        if not any(direction for _, direction in decided):
            decided = [(picture, _by_its_boxes(picture, identity)) for picture in undirected]
        if not any(direction for _, direction in decided):
            first = undirected[0]
            warnings.append(
                Notice(
                    "direction assumed",
                    first.origin,
                    f'{first.origin}: assumed to show what {first.label} includes, because nothing tells "includes" '
                    'from "included by". Name it NAME__incl.map or NAME__dep__incl.map.',
                )
            )
            decided[0] = first, Direction.INCLUDES
        for picture, direction in decided:
            if direction:
                settle(picture, direction)
        undirected = [picture for picture, direction in decided if not direction]
    return done


def _by_its_boxes(picture: DoxygenPicture, identity: Identity) -> Direction | None:
    """The direction that the boxes alone suggest. Nothing includes a source file, and only an includes picture has
    unlinked boxes.
    """
    if picture.label.lower().endswith(SOURCE_ENDINGS) or any(not box.link for box in picture.boxes[1:]):
        return Direction.INCLUDES
    names = (decode_name(file_id).lower() for file_id in _linked(picture, identity))
    return Direction.INCLUDED_BY if any(name.endswith(SOURCE_ENDINGS) for name in names) else None


class _Order:
    """Which files the placed pictures show above which."""

    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        self._heights: dict[str, dict[int, float]] = defaultdict(dict)
        self._roots: list[str | None] = []
        self._drawn: dict[tuple[str | None, Direction | None], set[str]] = {}

    def learn(self, picture: DoxygenPicture) -> None:
        sign = 1 if picture.direction is Direction.INCLUDES else -1
        for file_id, height in self._boxes(picture):
            self._heights[file_id][len(self._roots)] = sign * height
        self._roots.append(picture.root)
        self._drawn[picture.root, picture.direction] = set(_linked(picture, self._identity))

    def _boxes(self, picture: DoxygenPicture) -> Iterable[tuple[str, float]]:
        yield picture.root or "", -1.0
        yield from ((self._identity.of(box.link), box.centre) for box in picture.boxes if box.link)

    def fits(self, picture: DoxygenPicture) -> Direction | None:
        # The root lies on one side of every box in its own map, so any shared picture casts a vote.
        votes: Counter[Direction] = Counter()
        root_heights = self._heights.get(picture.root or "", {})
        linked = set(_linked(picture, self._identity))
        for file_id in linked:
            heights = self._heights.get(file_id, {})
            for shared in heights.keys() & root_heights.keys():
                if gap := heights[shared] - root_heights[shared]:
                    votes[Direction.INCLUDES if gap > 0 else Direction.INCLUDED_BY] += 1
        for direction in Direction:
            if self._drawn.get((picture.root, direction), linked) != linked:
                return direction.opposite if votes[direction.opposite] >= votes[direction] else direction
        if votes[Direction.INCLUDES] == votes[Direction.INCLUDED_BY]:
            return None
        return votes.most_common(1)[0][0]


def one_run(facts: Facts, identity: Identity, warnings: Warnings) -> list[DoxygenPicture]:
    """One picture for each file and direction, in a fixed order."""
    _check_xml_matches_pages(facts)
    pictures = _without_copies(_without_unlisted(facts, identity, warnings), identity, warnings)
    _check_one_style(pictures, identity, warnings)
    _check_folders_connect(pictures, facts, identity, warnings)
    return pictures


def _folder(picture: DoxygenPicture) -> str:
    return folder_root(picture.origin)


def _shown(picture: DoxygenPicture, identity: Identity) -> set[str]:
    linked = {identity.of(box.link) for box in picture.boxes if box.link}
    return {file_id for file_id in linked if not is_external(file_id)} | {picture.root or ""}


def _check_xml_matches_pages(facts: Facts) -> None:
    in_xml = {record.id for record in facts.xml}
    missing = [record.id for record in facts.pages if record.id not in in_xml]
    if in_xml and 2 * len(missing) > len(facts.pages) and facts.lists_every_file:
        folder = folder_root(max(record.origin for record in facts.xml))
        raise UserError(
            f"the XML in {folder} and the HTML come from different Doxygen runs: "
            f"the XML lacks {some_of([decode_name(file_id) for file_id in missing])}. Give one of them."
        )


def _without_unlisted(facts: Facts, identity: Identity, warnings: Warnings) -> list[DoxygenPicture]:
    if not facts.lists_every_file:
        return facts.pictures
    if stale := [picture.origin for picture in facts.pictures if picture.root not in identity.recorded]:
        warnings.append(
            Notice(
                "unlisted pictures",
                "",
                f"passed over {plural(len(stale), 'picture')} of files that the file index does not list, "
                f"stale or from another project: {some_of(stale)}",
            )
        )
    return [picture for picture in facts.pictures if picture.root in identity.recorded]


def _without_copies(pictures: list[DoxygenPicture], identity: Identity, warnings: Warnings) -> list[DoxygenPicture]:
    kept: list[DoxygenPicture] = []
    copied = set()
    for picture in sorted(pictures, key=_fullest_first):
        first = kept[-1] if kept else None
        if first is None or (first.root, first.direction) != (picture.root, picture.direction):
            kept.append(picture)
        elif _same_graph(first, picture, identity):
            copied.add((_folder(first), _folder(picture)))
        elif _folder(first) != _folder(picture):
            raise UserError(
                f"{first.origin} and {picture.origin} show the same file differently, so the input holds two "
                "versions or two projects. Give one of them; `includemap diff` compares two versions."
            )
        else:
            warnings.append(
                Notice(
                    "stale picture",
                    picture.origin,
                    f"{picture.origin}: passed over, because {first.origin} shows the same file differently. "
                    "One of them is stale or from another version.",
                )
            )
    warnings += [
        Notice("second copy", copy, f"{copy}: holds second copies of maps in {first}")
        for first, copy in sorted(copied)
        if first != copy
    ]
    return kept


def _fullest_first(picture: DoxygenPicture) -> tuple[str, str, int, bool, str]:
    return (
        picture.root or "",
        str(picture.direction),
        _TRUST[picture.kind],
        not picture.numbered,
        picture.origin,
    )


def _same_graph(one: DoxygenPicture, other: DoxygenPicture, identity: Identity) -> bool:
    def shape(picture: DoxygenPicture) -> object:
        return [(box.number, box.link) for box in picture.boxes], picture.edges

    comparable = (one.kind, one.numbered) == (other.kind, other.numbered)
    return shape(one) == shape(other) if comparable else _shown(one, identity) == _shown(other, identity)


def _check_one_style(pictures: list[DoxygenPicture], identity: Identity, warnings: Warnings) -> None:
    style = case_style({picture.root or "" for picture in pictures} - identity.recorded)
    if style[True] and style[False]:
        warnings.append(
            Notice(
                "two runs",
                "",
                f"the maps come from two Doxygen runs: {style[True]} of their files are named as by "
                f"CASE_SENSE_NAMES=NO and {style[False]} as by YES. A file in both runs appears twice.",
            )
        )
    maps = [picture for picture in pictures if picture.kind == "map" and picture.numbered]
    new = [picture.origin for picture in maps if picture.edges]
    if new and len(new) < len(maps):
        old = [picture.origin for picture in maps if not picture.edges]
        warnings.append(
            Notice(
                "two versions",
                "",
                f"the maps come from two Doxygen versions: {old[0]} is from before 1.9.7, and {new[0]} is not",
            )
        )


def _check_folders_connect(
    pictures: list[DoxygenPicture], facts: Facts, identity: Identity, warnings: Warnings
) -> None:
    in_folder: dict[str, list[DoxygenPicture]] = defaultdict(list)
    for picture in pictures:
        in_folder[_folder(picture)].append(picture)
    if len(in_folder) < 2 or facts.lists_every_file:
        return
    folders = sorted(in_folder)
    files = [set().union(*(_shown(picture, identity) for picture in in_folder[folder])) for folder in folders]
    joined = reachable_from([[j for j, other in enumerate(files) if not own.isdisjoint(other)] for own in files], [0])
    if apart := [folder for index, folder in enumerate(folders) if index not in joined]:
        warnings.append(
            Notice(
                "unrelated folders",
                "",
                f"the maps in {folders[0]} and in {some_of(apart)} share no file, so they look like different "
                "projects. The graph holds them all.",
            )
        )
