"""Fills a file's record from its Doxygen page and its listing."""

from generator.formats.patch_marks import unpatch
from generator.graph.model import Direction
from generator.problems import Unreadable
from generator.read import pages
from generator.read.code import read_html_code
from generator.read.directives import read_directives
from generator.read.facts import Reading, Record
from generator.read.listings import directive_lines
from generator.read.names import decode_name


def read_page(data: bytes, path: str, reading: Reading) -> None:
    record = reading.record
    href = record.page or ""
    page = unpatch(data).page
    pages.check_whole(page)
    includes = pages.include_list(page, href)
    record.origin = path
    record.listing = record.listing or pages.listing_link(page, href)
    _read_path(page, record)
    record.brief = pages.brief(page) or record.brief
    embeds = pages.embeds(page, href, record.tree_path or record.label or "")
    reading.shown = [(embed.source, embed.direction) for embed in embeds]
    # A file with an includes picture has includes, so its list is not empty but missing.
    if includes or all(direction is not Direction.INCLUDES for _, direction in reading.shown):
        record.includes = includes


def read_listing(data: bytes, path: str, reading: Reading) -> None:
    record = reading.record
    pages.check_whole(data)
    if b'class="fragment"' not in data:
        raise Unreadable("it holds no source code")
    record.directives, record.code = read_directives(directive_lines(data)), read_html_code(data)
    if not record.origin:
        _read_path(data, record)


def _read_path(page: bytes, record: Record) -> None:
    record.label = pages.title_label(page, record.name or decode_name(record.id).rpartition("/")[2])
    # In Doxygen 1.9.1 and before, FULL_PATH_NAMES=NO makes the index flat, but not the breadcrumb.
    if record.tree_path and "/" not in record.tree_path:
        record.tree_path = pages.breadcrumb_path(page, record.tree_path)
