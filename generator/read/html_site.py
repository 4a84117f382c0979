"""Reads a Doxygen HTML folder: the file index, each file's page and listing, and its pictures."""

import re
from dataclasses import dataclass, field
from os.path import isfile
from typing import NamedTuple

from generator.build.workers import in_parallel
from generator.formats.patch_marks import unpatch
from generator.graph.model import Direction
from generator.problems import Unreadable, Warnings, plural, some_of
from generator.read import names, pages
from generator.read.code import read_html_code
from generator.read.facts import Facts, Picture, Record
from generator.read.file_index import read_file_index
from generator.read.folders import Folder
from generator.read.listings import read_listing
from generator.read.pictures import FORMS, picture_stem, read_best
from generator.text import read_bytes

_NOT_A_PAGE = (".js", ".xml", ".css", ".map", ".md5", ".dot", ".svg", ".png", ".gif", ".jpg", ".txt", ".md")
_FILE_TITLE = re.compile(rb'<div class="title">(?:[^<]*?\s)??([^\s<]+\.\w+)[\s<]')


@dataclass
class HtmlSite:
    folder: Folder
    records: list[Record]
    has_index: bool
    project: str | None
    version: tuple[int, int] | None

    @property
    def page_paths(self) -> list[str]:
        return [self.folder.path(record.page) for record in self.records if record.page]


@dataclass
class _Reading:
    record: Record
    pictures: list[Picture] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    warnings: Warnings = field(default_factory=list)


class _Job(NamedTuple):
    root: str
    record: Record


def find_site(folder: Folder) -> HtmlSite | None:
    """None unless the folder holds Doxygen's pages for some files."""
    candidates = [name for name in folder.files if "." in name and not name.endswith(_NOT_A_PAGE)]
    fronts = [name for stem in ("files.", "index.") for name in candidates if name.startswith(stem)]
    for name in fronts + [name for name in candidates if "_8" in name][:3]:
        try:
            page = read_bytes(folder.path(name))
        except Unreadable:
            continue
        version = pages.doxygen_version(page)
        listed = read_file_index(page) if name.startswith("files.") else []
        if version or listed:
            records = listed or _records_by_name(folder, "." + name.partition(".")[2])
            return HtmlSite(folder, records, bool(listed), pages.project_name(page), version) if records else None
    return None


def _records_by_name(folder: Folder, extension: str) -> list[Record]:
    """Without an index, a file's page is known by the dot in its name, or by having a listing or a picture."""
    stems = {names.stem_of(name): name for name in folder.files if name.endswith(extension)}
    drawn = {named[0] for name in folder.files if (named := names.picture_name(picture_stem(name)))}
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


def read_site(site: HtmlSite, facts: Facts, jobs: int | None, warnings: Warnings) -> None:
    readings = in_parallel(_read_file, [_Job(site.folder.root, record) for record in site.records], jobs)
    lists_shown = any(reading.record.includes for reading in readings)
    for reading in readings:
        if not lists_shown:  # SHOW_INCLUDE_FILES=NO
            reading.record.includes = None
        facts.pages.append(reading.record)
        facts.pictures += reading.pictures
        warnings += reading.warnings
    facts.lists_every_file |= site.has_index
    facts.project = site.project
    _read_unshown_pictures(site, readings, facts, warnings)


def _read_file(job: _Job) -> _Reading:
    folder, record = Folder(job.root), job.record
    reading = _Reading(record)
    for href, read in ((record.page, _read_page), (record.listing, _read_listing)):
        if href:
            try:
                read(read_bytes(folder.path(href)), folder, reading)
            except Unreadable as error:
                # Packagers drop listings to save space; only line numbers are lost.
                if read is _read_listing and isinstance(error.__cause__, FileNotFoundError):
                    record.listing = None
                else:
                    reading.warnings.append(f"{folder.path(href)}: not read, because {error}")
    return reading


def _read_page(data: bytes, folder: Folder, reading: _Reading) -> None:
    record = reading.record
    href = record.page or ""
    page = unpatch(data)[0]
    pages.check_whole(page)
    record.origin = folder.path(href)
    record.label = pages.title_label(page, record.name or names.decode_name(record.id).rpartition("/")[2])
    _complete_path(page, record)
    record.brief = pages.brief(page) or record.brief
    record.includes = pages.include_list(page, href)
    for embed in pages.embeds(page, href, record.tree_path or record.label or ""):
        reading.shown.append(names.stem_of(embed.source))
        _read_picture(folder, embed.source, embed.direction, reading)


def _read_picture(folder: Folder, source: str, direction: Direction, reading: _Reading) -> None:
    base = source.rpartition(".")[0]
    forms = [form for form in FORMS if source.endswith(".svg") or not form.endswith(".svg")]
    paths = [path for form in forms if not base.startswith((".", "/")) and isfile(path := folder.path(base + form))]
    pictures, warnings = read_best(paths)
    reading.warnings += warnings
    for picture in pictures[:1]:
        picture.root, picture.direction = reading.record.id, direction
        reading.pictures.append(picture)


def _read_listing(data: bytes, _: Folder, reading: _Reading) -> None:
    record = reading.record
    record.directives, record.code = read_listing(data), read_html_code(data)
    if record.page is None and record.name:
        record.label = pages.title_label(data, record.name)
        _complete_path(data, record)


def _complete_path(page: bytes, record: Record) -> None:
    """In Doxygen 1.9.1 and before, FULL_PATH_NAMES=NO makes the index flat, but not the breadcrumb."""
    if record.tree_path and "/" not in record.tree_path:
        record.tree_path = pages.breadcrumb_path(page, record.tree_path)


def _read_unshown_pictures(site: HtmlSite, readings: list[_Reading], facts: Facts, warnings: Warnings) -> None:
    """A picture that no page shows is stale, unless it is the page that is missing."""
    shown = {stem for reading in readings for stem in reading.shown}
    with_page = {reading.record.id for reading in readings if reading.record.origin}
    listed = {record.id for record in site.records}
    unshown: dict[str, list[str]] = {}
    for form in FORMS:
        for name in site.folder.files:
            if "__incl" in name and name.endswith(form) and (stem := picture_stem(name)) not in shown:
                unshown.setdefault(stem, []).append(name)
    deleted, left_over = set(), set()
    for stem, forms in sorted(unshown.items()):
        if not (named := names.picture_name(stem)):
            continue
        if site.has_index and named[0] not in listed:
            deleted.add(f"{forms[-1]} ({names.decode_name(named[0])})")
        elif named[0] in with_page:
            left_over.add(forms[-1])
        else:
            pictures, problems = read_best([site.folder.path(name) for name in forms])
            facts.pictures += pictures
            warnings += problems
    for stale, cause in (
        (deleted, "of files that the file index no longer lists"),
        (left_over, "that no page shows"),
    ):
        if stale:
            warnings.append(
                f"{site.folder.root}: passed over {plural(len(stale), 'stale picture')} {cause}: {some_of(stale)}. "
                "Empty the folder and run Doxygen again."
            )
