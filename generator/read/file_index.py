"""Reads files.html, which lists every file of a Doxygen run with its directory."""

import re

from lxml import etree

from generator.problems import Unreadable, some_of
from generator.read.facts import Record
from generator.read.folders import Folder
from generator.read.names import decode_name, parse_link, stem_of, without_listing_suffix
from generator.text import check_text, decode

_FIRST_ROW = re.compile(rb'<tr\b[^<>]*>\s*<td class="(?:entry|indexkey)"')
# "Here is a list of all documented files", in each of Doxygen's languages. EXTRACT_ALL=YES drops the word.
_DOCUMENTED = re.compile(
    "do[ck][uü]m[ae]nt|документ|τεκμηρ|փաստագր|الموثقة|مستند|दस्तावेज़|文档化|文件化|詳解|説明のある|문서화|biên soạn",
    re.IGNORECASE,
)
_INTRODUCTION = re.compile(rb'(?:<div class="(?:textblock|contents)">|</h1>)\s*([^<\s][^<]*)')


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
