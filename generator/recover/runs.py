"""Keeps copies of a map, other versions and other projects from blending into the graph unnoticed."""

from collections import defaultdict

from generator.graph.components import spread
from generator.problems import UserError, Warnings, plural, some_of
from generator.read.facts import Facts, Picture
from generator.read.folders import folder_root
from generator.read.names import decode_name
from generator.recover.identity import Identity, case_style, is_external

_TRUST = {"dot": 0, "svg": 1, "map": 2}


def one_run(facts: Facts, identity: Identity, warnings: Warnings) -> list[Picture]:
    """One picture for each file and direction, in a fixed order."""
    _check_xml_matches_pages(facts)
    pictures = _without_copies(_without_unlisted(facts, identity, warnings), identity, warnings)
    _check_one_style(pictures, identity, warnings)
    _check_folders_connect(pictures, facts, identity, warnings)
    return pictures


def _folder(picture: Picture) -> str:
    return folder_root(picture.origin)


def _shown(picture: Picture, identity: Identity) -> set[str]:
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


def _without_unlisted(facts: Facts, identity: Identity, warnings: Warnings) -> list[Picture]:
    if not facts.lists_every_file:
        return facts.pictures
    if stale := [picture.origin for picture in facts.pictures if picture.root not in identity.recorded]:
        warnings.append(
            f"passed over {plural(len(stale), 'picture')} of files that the file index does not list, "
            f"stale or from another project: {some_of(stale)}"
        )
    return [picture for picture in facts.pictures if picture.root in identity.recorded]


def _without_copies(pictures: list[Picture], identity: Identity, warnings: Warnings) -> list[Picture]:
    kept: list[Picture] = []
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
                f"{picture.origin}: passed over, because {first.origin} shows the same file differently. "
                "One of them is stale or from another version."
            )
    warnings += [f"{copy}: holds second copies of maps in {first}" for first, copy in sorted(copied) if first != copy]
    return kept


def _fullest_first(picture: Picture) -> tuple[str, str, int, bool, str]:
    return (
        picture.root or "",
        str(picture.direction),
        _TRUST[picture.kind],
        not picture.numbered,
        picture.origin,
    )


def _same_graph(one: Picture, other: Picture, identity: Identity) -> bool:
    def shape(picture: Picture) -> object:
        return [(box.number, box.link) for box in picture.boxes], picture.edges

    comparable = (one.kind, one.numbered) == (other.kind, other.numbered)
    return shape(one) == shape(other) if comparable else _shown(one, identity) == _shown(other, identity)


def _check_one_style(pictures: list[Picture], identity: Identity, warnings: Warnings) -> None:
    style = case_style({picture.root or "" for picture in pictures} - identity.recorded)
    if style[True] and style[False]:
        warnings.append(
            f"the maps come from two Doxygen runs: {style[True]} of their files are named as by "
            f"CASE_SENSE_NAMES=NO and {style[False]} as by YES. A file in both runs appears twice."
        )
    maps = [picture for picture in pictures if picture.kind == "map" and picture.numbered]
    new = [picture.origin for picture in maps if picture.edges]
    if new and len(new) < len(maps):
        old = [picture.origin for picture in maps if not picture.edges]
        warnings.append(f"the maps come from two Doxygen versions: {old[0]} is from before 1.9.7, and {new[0]} is not")


def _check_folders_connect(pictures: list[Picture], facts: Facts, identity: Identity, warnings: Warnings) -> None:
    in_folder: dict[str, list[Picture]] = defaultdict(list)
    for picture in pictures:
        in_folder[_folder(picture)].append(picture)
    if len(in_folder) < 2 or facts.lists_every_file:
        return
    folders = sorted(in_folder)
    files = [set().union(*(_shown(picture, identity) for picture in in_folder[folder])) for folder in folders]
    joined = spread([[j for j, other in enumerate(files) if not own.isdisjoint(other)] for own in files], [0])
    if apart := [folder for index, folder in enumerate(folders) if index not in joined]:
        warnings.append(
            f"the maps in {folders[0]} and in {some_of(apart)} share no file, so they look like different "
            "projects. The graph holds them all."
        )
