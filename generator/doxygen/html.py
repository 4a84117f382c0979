"""Reads a Doxygen HTML folder: the file index, each file's page and listing, and its pictures."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

from msgspec import structs

from generator.doxygen import names, pages
from generator.doxygen.facts import DoxygenPicture, Facts, Reading, Record
from generator.doxygen.folders import Folder
from generator.doxygen.links import from_root
from generator.doxygen.pages import lists_only_documented, omissions, read_file_index
from generator.doxygen.pictures import FORMS, picture_stem, read_picture
from generator.files import read_bytes
from generator.model.graph import SOURCE_ENDINGS, Direction
from generator.output.workers import Counting, in_parallel
from generator.problems import Notice, Unreadable, Warnings, not_read, plural, some_of

_NOT_A_PAGE = (".js", ".xml", ".css", ".map", ".md5", ".dot", ".svg", ".png", ".gif", ".jpg", ".txt", ".md")
_FILE_TITLE = re.compile(rb'<div class="title">(?:[^<]*?\s)??([^\s<]+\.\w+)[\s<]')


@dataclass
class HtmlSite:
    folder: Folder
    records: list[Record]
    has_index: bool
    project: str | None
    version: tuple[int, int] | None
    documented_only: bool = False
    index_problem: Notice | None = None

    @property
    def page_paths(self) -> list[str]:
        return [self.folder.path(record.page) for record in self.records if record.page]


class _FileToRead(NamedTuple):
    root: str
    record: Record


def find_site(folder: Folder) -> HtmlSite | None:
    """The Doxygen site in a folder. None unless the folder holds Doxygen's pages for some files."""
    candidates = [name for name in folder.files if "." in name and not name.endswith(_NOT_A_PAGE)]
    fronts = [name for stem in ("files.", "index.") for name in candidates if name.startswith(stem)]
    problem = None
    for name in fronts + [name for name in candidates if "_8" in name][:3]:
        is_index = name.startswith("files.")
        try:
            page = read_bytes(folder.path(name))
            listed = read_file_index(page) if is_index else []
        except Unreadable as error:
            problem = not_read(folder.path(name), error) if is_index else problem
            continue
        version = pages.doxygen_version(page)
        if version or listed:
            records = listed or _records_by_name(folder, "." + name.partition(".")[2])
            site = HtmlSite(folder, records, bool(listed), pages.project_name(page), version)
            site.documented_only, site.index_problem = lists_only_documented(page), problem
            return site if records else None
    return None


def _records_by_name(folder: Folder, extension: str) -> list[Record]:
    """The files of a site that has no index. A file's page is known by the dot in its name, or by having a listing or a
    picture.
    """
    stems = {names.stem_of(name): name for name in folder.files if name.endswith(extension)}
    drawn = {named.root for name in folder.files if (named := names.picture_name(picture_stem(name)))}
    records = []
    for file_id in sorted({names.without_listing_suffix(stem) for stem in stems}):
        page, listing = stems.get(file_id), stems.get(f"{file_id}_source") or stems.get(f"{file_id}-source")
        name = None
        if page and (names.short_number(file_id) is not None or names.is_hashed(file_id)):
            name = _titled_file(folder.path(page))
        dotted = "_8" in file_id.replace("__", "") and not file_id.endswith(("-example", "-members"))
        if listing or name or file_id in drawn or (dotted and not file_id.startswith("md_")):
            records.append(Record(file_id, name=name, page=page, listing=listing))
    return records


def _titled_file(path: str) -> str | None:
    try:
        match = _FILE_TITLE.search(read_bytes(path))
    except Unreadable:
        return None
    return match[1].decode(errors="replace").rpartition("/")[2] if match else None


def read_site(site: HtmlSite, facts: Facts, jobs: int | None, warnings: Warnings, progress: Counting) -> None:
    readings = in_parallel(
        _read_file, [_FileToRead(site.folder.root, record) for record in site.records], jobs, progress
    )
    records = [reading.record for reading in readings]
    if site.has_index and (lack := omissions(records, site.folder)):
        extension = "." + (records[0].page or records[0].listing or "").rpartition(".")[2]
        problem = not_read(site.folder.path(f"files{extension}"), lack)
        site = replace(site, records=_records_by_name(site.folder, extension), has_index=False, index_problem=problem)
        read_site(site, facts, jobs, warnings, progress)
        return
    if not any(record.includes for record in records):
        _doubt_empty_lists(readings)
    facts.pages = records
    facts.pictures += [picture for reading in readings for picture in reading.pictures]
    facts.lists_every_file, facts.omits_undocumented = site.has_index, _omits_undocumented(site)
    facts.project = site.project
    warnings += filter(None, [site.index_problem, *(warning for reading in readings for warning in reading.warnings)])
    _read_unshown_pictures(site, readings, facts, warnings)


def _doubt_empty_lists(readings: list[Reading]) -> None:
    """Marks the lists as unknown where no page has one. That means SHOW_INCLUDE_FILES=NO, unless listings show no
    include to follow.
    """
    documented = [reading.record for reading in readings if reading.record.origin]
    lines = (line for record in documented if record.directives for line in record.directives.includes)
    lists_a_plain_include = any(line.name and not line.condition for line in lines)
    hidden = lists_a_plain_include or any(reading.shown for reading in readings)
    for record in documented:
        if hidden or not record.directives:
            record.includes = None


def _omits_undocumented(site: HtmlSite) -> bool:
    """Whether Doxygen left out files without documentation.

    EXTRACT_ALL gives every file a page. SOURCE_BROWSER gives every file a listing, and not only the headers.
    """
    if any(record.listing and (record.name or "").lower().endswith(SOURCE_ENDINGS) for record in site.records):
        return False
    return site.documented_only or any(record.page is None for record in site.records)


def _read_file(job: _FileToRead) -> Reading:
    folder, record = Folder(job.root), job.record
    reading = Reading(record)
    if record.page and not reading.read(pages.read_page, folder.path(record.page)):
        record.lost_list = record.page
    if record.listing and not os.path.lexists(folder.path(record.listing)):
        # Packagers drop listings to save space, which is no fault to warn of.
        record.listing, record.lost_listing = None, True
    elif record.listing and not reading.read(pages.read_listing, folder.path(record.listing)):
        record.lost_listing = True
    for source, direction in reading.shown:
        _read_picture(folder, source, direction, reading)
    return reading


def _read_picture(folder: Folder, source: str, direction: Direction, reading: Reading) -> None:
    base = source.rpartition(".")[0]
    forms = [form for form in FORMS if source.endswith(".svg") or not form.endswith(".svg")]
    paths = (folder.path(base + form) for form in forms if not base.startswith((".", "/")))
    found = read_picture(filter(os.path.isfile, paths))
    reading.warnings += found.warnings
    for picture in found.pictures[:1]:
        _link_from_root(picture, source)
        picture.root, picture.direction = reading.record.id, direction
        reading.pictures.append(picture)


def _link_from_root(picture: DoxygenPicture, source: str) -> None:
    """Makes an SVG's links to another site lead from the root, since CREATE_SUBDIRS puts it below that."""
    for number, box in enumerate(picture.boxes):
        if box.link and box.link.external and box.link.href:
            link = structs.replace(box.link, href=from_root(source, box.link.href))
            picture.boxes[number] = structs.replace(box, link=link)


def _read_unshown_pictures(site: HtmlSite, readings: list[Reading], facts: Facts, warnings: Warnings) -> None:
    """Reads the pictures whose page is missing. Any other that no page shows is stale."""
    with_page = {reading.record.id for reading in readings if reading.record.origin}
    listed = {record.id for record in site.records}
    deleted, left_over = set(), set()
    for stem, forms in sorted(_unshown_pictures(site, readings).items()):
        if not (named := names.picture_name(stem)):
            continue
        found = read_picture(map(site.folder.path, forms))
        if not (found.pictures or found.warnings):
            continue  # an empty map
        if site.has_index and named.root not in listed:
            deleted.add(f"{forms[-1]} ({names.decode_name(named.root)})")
        elif named.root in with_page:
            left_over.add(forms[-1])
        else:
            for picture in found.pictures:
                _link_from_root(picture, forms[0])
            facts.pictures += found.pictures
            warnings += found.warnings
    if deleted:
        warnings.append(_stale_pictures(site, deleted, "of files that the file index no longer lists"))
    if left_over:
        warnings.append(_stale_pictures(site, left_over, "that no page shows"))


def _unshown_pictures(site: HtmlSite, readings: list[Reading]) -> dict[str, list[str]]:
    """The files of each include picture that no page shows, by its stem, the fullest form first."""
    shown = {names.stem_of(source) for reading in readings for source, _ in reading.shown}
    unshown: dict[str, list[str]] = defaultdict(list)
    for form in FORMS:
        for name in site.folder.files:
            if "__incl" in name and name.endswith(form) and picture_stem(name) not in shown:
                unshown[picture_stem(name)].append(name)
    return unshown


def _stale_pictures(site: HtmlSite, stale: set[str], cause: str) -> Notice:
    root = site.folder.root
    text = f"{root}: passed over {plural(len(stale), 'stale picture')} {cause}: {some_of(stale)}."
    return Notice("stale pictures", root, f"{text} Empty the folder and run Doxygen again.")
