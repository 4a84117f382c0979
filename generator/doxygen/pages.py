"""Reads a file's page, and the index of files. Captions are translated, so only markup is matched.

Offsets are in bytes, so that `patch` can leave every other byte as it is.
"""

import html
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from generator.doxygen.facts import DoxygenLink, Listed, Reading, Record
from generator.doxygen.folders import Folder
from generator.doxygen.listings import directive_lines, read_html_code
from generator.doxygen.marks import unpatch
from generator.doxygen.names import (
    decode_name,
    is_hashed,
    parse_link,
    picture_name,
    short_number,
    stem_of,
    without_listing_suffix,
)
from generator.files import check_text, decode, plain
from generator.language.directives import read_directives
from generator.model.graph import Direction
from generator.model.paths import mangle, path_ends
from generator.problems import Unreadable, some_of

_ENTRY = rb"<code>(?:#\s*(?:include|import)|(?:export )?import)\s*((?:[^<]++|</?a\b[^<>]*+>)++)</code>\s*<br\s*/?>\s*"
_LIST = re.compile(rb'<div class="textblock">\s*((?:%s)++)' % _ENTRY)
_LIST_BEFORE_1_7_3 = re.compile(rb"((?:%s)++)" % _ENTRY)
_ENTRIES = re.compile(_ENTRY)
_ANCHOR = re.compile(r"<a\b[^<>]*>")
_HREF = re.compile(r'\bhref="([^"]*)"')
_BRIEF = re.compile(rb'<div class="contents">\s*<p>(.{0,4000}?)(?:<a href="[^"]*#_?details">|</p>)', re.DOTALL)
_TITLE = re.compile(rb"<title>([^<]*)</title>")
_HEADING = re.compile(rb'<div class="title">([^<]*)')
_NAVIGATION_STEP = re.compile(rb'<li class="navelem">((?:[^<]++|<(?!/?li\b))*+)</li>')
_VERSION = re.compile(rb"<!-- \D{0,60}Doxygen\D{0,20}(\d{1,3})\.(\d{1,3})")
_PROJECT = re.compile(rb'<div id="projectname">([^<]*)')
_EMBED = re.compile(
    rb'<(?:div class="center"|center)>\s*(?:<div class="zoom">\s*)?'
    rb'<(?:img|iframe|object)\b[^<>]*?\b(?:src|data)="([^"]+)"([^<>]*)>'
)
_PAGE_END = re.compile(rb"</html>|</body>", re.IGNORECASE)
_USEMAP = re.compile(rb'usemap="#([^"]*)"')


_FIRST_ROW = re.compile(rb'<tr\b[^<>]*>\s*<td class="(?:entry|indexkey)"')
# "Here is a list of all documented files", in each of Doxygen's languages. EXTRACT_ALL=YES drops the word.
_DOCUMENTED = re.compile(
    "do[ck][uü]m[ae]nt|документ|τεκμηρ|փաստագր|الموثقة|مستند|दस्तावेज़|文档化|文件化|詳解|説明のある|문서화|biên soạn",
    re.IGNORECASE,
)
_INTRODUCTION = re.compile(rb'(?:<div class="(?:textblock|contents)">|</h1>)\s*([^<\s][^<]*)')


class Embed(NamedTuple):
    """An include picture in a page. `source` is the image's path from the site's root."""

    start: int
    source: str
    direction: Direction
    usemap: bytes | None


def check_whole(page: bytes) -> None:
    if not _PAGE_END.search(page, max(0, len(page) - 20_000)) and b"<!-- contents -->" not in page:
        raise Unreadable("it is cut off, or is not a Doxygen page")
    if b"oxygen" not in page and b'class="contents"' not in page:
        raise Unreadable("it is not a Doxygen page")
    check_text(page)


def doxygen_version(page: bytes) -> tuple[int, int] | None:
    return (int(match[1]), int(match[2])) if (match := _VERSION.search(page)) else None


def project_name(page: bytes) -> str | None:
    return plain(decode(match[1])) or None if (match := _PROJECT.search(page)) else None


def brief(page: bytes) -> str | None:
    match = _BRIEF.search(page)
    # Without a brief, the first paragraph can be the link to the listing.
    if not match or re.fullmatch(rb'\s*<a href="[^"]*source\.\w+">[^<]*</a>\s*', match[1]):
        return None
    return plain(decode(match[1])) or None


def listing_link(page: bytes, href: str) -> str | None:
    stem, _, extension = href.rpartition(".")
    listing = f"{stem}_source.{extension}"
    return listing if f'{listing}">'.encode(errors="replace") in page else None


def title_label(page: bytes, name: str) -> str | None:
    """The file's path as the title gives it, among words in any language."""
    title = plain(decode(match[1])) if (match := _TITLE.search(page)) else ""
    end = title.rfind(f"/{name}")
    if end < 0:
        return name if name in title else None
    folders = title[:end].rpartition(": ")[2]
    # The heading has the same words around the bare name, so it tells them from a folder with a space in its name.
    heading = plain(decode(match[1])) if (match := _HEADING.search(page)) else ""
    before, found, _ = heading.rpartition(name)
    if found and heading != name and "/" not in before and folders.startswith(before):
        return f"{folders.removeprefix(before)}/{name}"
    words = folders.split(" ")
    first = next((index for index, word in enumerate(words) if "/" in word), len(words) - 1)
    return f"{' '.join(words[first:])}/{name}"


def breadcrumb_path(page: bytes, name: str) -> str:
    """The file's path by the page's navigation bar, which may end in the file itself."""
    steps = [plain(decode(step)) for step in _NAVIGATION_STEP.findall(page)]
    folders = steps[:-1] if steps and steps[-1].rpartition("/")[2] == name else steps
    return "/".join([*folders, name])


def find_include_list(page: bytes) -> re.Match[bytes] | None:
    if (doxygen_version(page) or (1, 8)) < (1, 8) and b'class="textblock"' not in page:
        return _LIST_BEFORE_1_7_3.search(page.partition(b'name="_details"')[0])
    return _LIST.search(page)


def include_list(page: bytes, href: str) -> list[Listed]:
    block = find_include_list(page)
    if not block:
        return []
    if block.re is _LIST and not page.startswith(b"</div>", block.end()):
        raise Unreadable("its list of includes is damaged")
    entries = (Listed(_spelling(entry), _link(entry, href)) for entry in map(decode, _ENTRIES.findall(block[1])))
    return [entry for entry in entries if len(entry.spelling) > 2]


def _spelling(entry: str) -> str:
    """`import name;` stands as <name>, as it does in the XML."""
    words = plain(entry).removesuffix(";")
    return words if words.startswith(('"', "<")) else f"<{words}>"


def _link(entry: str, page_href: str) -> DoxygenLink | None:
    anchor = _ANCHOR.search(entry)
    if not anchor or not (target := _HREF.search(anchor[0])):
        return None
    href = html.unescape(target[1])
    if "elRef" in anchor[0]:
        return DoxygenLink(stem_of(href), from_root(page_href, href), external=True)
    return parse_link(href)


def embeds(page: bytes, href: str, path: str) -> Iterator[Embed]:
    """The include pictures of the page at `href`, which documents the file at `path`."""
    for match in _EMBED.finditer(page):
        source = from_root(href, html.unescape(decode(match[1])))
        usemap = found[1] if (found := _USEMAP.search(match[2])) else None
        if short_number(stem_of(source)) is not None and is_in_a_member(page, match.start()):
            continue  # a class graph, under INLINE_SIMPLE_STRUCTS
        if direction := _direction(stem_of(source), stem_of(href), path, usemap):
            yield Embed(match.start(), source, direction, usemap)


def is_in_a_member(page: bytes, start: int) -> bool:
    """Members are documented last."""
    return page.rfind(b'<div class="memdoc">', 0, start) >= 0


def _direction(stem: str, page_stem: str, path: str, usemap: bytes | None) -> Direction | None:
    if stem == f"{page_stem}__incl":
        return Direction.INCLUDES
    if named := picture_name(stem):
        return named.direction
    number, page_number = short_number(stem), short_number(page_stem)
    if number is not None and page_number is not None:
        second = usemap.endswith(b"dep") if usemap else number == page_number + 2
        return Direction.INCLUDED_BY if second else Direction.INCLUDES
    if is_hashed(stem):
        for suffix, direction in (("_incl", Direction.INCLUDES), ("_dep_incl", Direction.INCLUDED_BY)):
            if any(stem == mangle(end + suffix, fold) for end in path_ends(path) for fold in (True, False)):
                return direction
    return None


def from_root(page_href: str, href: str) -> str:
    """Turns a link in a page into one from the site's root."""
    return href if "://" in href else posixpath.normpath(posixpath.join(posixpath.dirname(page_href), href))


def read_page(data: bytes, path: str, reading: Reading) -> None:
    record = reading.record
    href = record.page or ""
    page = unpatch(data).page
    check_whole(page)
    includes = include_list(page, href)
    record.origin = path
    record.listing = record.listing or listing_link(page, href)
    _read_path(page, record)
    record.brief = brief(page) or record.brief
    found = embeds(page, href, record.tree_path or record.label or "")
    reading.shown = [(embed.source, embed.direction) for embed in found]
    # A file with an includes picture has includes, so its list is not empty but missing.
    if includes or all(direction is not Direction.INCLUDES for _, direction in reading.shown):
        record.includes = includes


def read_listing(data: bytes, path: str, reading: Reading) -> None:
    record = reading.record
    check_whole(data)
    if b'class="fragment"' not in data:
        raise Unreadable("it holds no source code")
    record.directives, record.code = read_directives(directive_lines(data)), read_html_code(data)
    if not record.origin:
        _read_path(data, record)


def _read_path(page: bytes, record: Record) -> None:
    record.label = title_label(page, record.name or decode_name(record.id).rpartition("/")[2])
    # In Doxygen 1.9.1 and before, FULL_PATH_NAMES=NO makes the index flat, but not the breadcrumb.
    if record.tree_path and "/" not in record.tree_path:
        record.tree_path = breadcrumb_path(page, record.tree_path)


def read_file_index(page: bytes) -> list[Record]:
    # Only the table is parsed, because a custom header can hold anything, even a stray </html>.
    first_row = _FIRST_ROW.search(page)
    if not first_row:
        return []
    check_text(page)
    if page.find(b"</table>", first_row.start()) < 0:
        raise Unreadable("it is cut off")
    document = etree.HTML("<table>" + decode(page[first_row.start() :]))
    folders: dict[str, str] = {}
    records = []
    for row in document.iter("tr"):
        cells = row.findall("td")
        if not cells or cells[0].get("class") not in ("entry", "indexkey"):
            continue
        # `row_0_2_` is the third entry of `row_0_`.
        row_id = row.get("id") or ""
        folder = folders.get(row_id[:-1].rpartition("_")[0] + "_", "")
        record = _record(cells, folder)
        if record:
            records.append(record)
        elif row_id:
            folders[row_id] = f"{folder}{_name(cells[0])}/"
    return records


def lists_only_documented(page: bytes) -> bool:
    first_row = _FIRST_ROW.search(page)
    introductions = _INTRODUCTION.findall(page, 0, first_row.start()) if first_row else []
    return bool(introductions and _DOCUMENTED.search(decode(introductions[-1])))


def omissions(records: list[Record], folder: Folder) -> str | None:
    """What is wrong with an index whose files include others that it lacks, and that the folder has."""
    links = {entry.link for record in records for entry in record.includes or ()}
    linked = {link.stem for link in links if link and not link.external}
    listed = {record.id for record in records}
    unlisted = {stem for stem in linked if listed.isdisjoint((stem, without_listing_suffix(stem)))}
    lacking = unlisted and unlisted.intersection(map(stem_of, folder.files))
    return f"it lacks {some_of({decode_name(without_listing_suffix(stem)) for stem in lacking})}" if lacking else None


def _record(cells: list[etree._Element], folder: str) -> Record | None:
    page = listing = None
    for anchor in cells[0].iter("a"):
        link = parse_link(anchor.get("href") or "")
        if link.external:
            continue
        if anchor.get("class") != "el":
            listing = link
        elif not (link.stem.startswith("dir_") and len(link.stem) == 36):
            page = link
    if page is None and listing is None:
        return None
    path = folder + _name(cells[0])
    return Record(
        id=page.stem if page else without_listing_suffix(listing.stem if listing else ""),
        name=path.rpartition("/")[2],
        tree_path=path,
        brief=" ".join("".join(cells[1].itertext()).split()) if len(cells) > 1 else None,
        page=page.href if page else None,
        listing=listing.href if listing else None,
    )


def _name(cell: etree._Element) -> str:
    named = cell.find("a[@class='el']")
    if named is None:
        named = cell.find("b")
    if named is None:
        return ""
    # Old versions write the folders before the name. Folders within it only tell namesakes apart.
    return (cell.text or "").strip() + "".join(named.itertext()).strip().rpartition("/")[2]
