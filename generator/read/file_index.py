"""Reads files.html, which lists every file of a Doxygen run with its directory."""

import re

from lxml import etree

from generator.read.facts import Record
from generator.read.names import parse_link, without_listing_suffix
from generator.text import decode

_FIRST_ROW = re.compile(rb'<tr\b[^<>]*>\s*<td class="(?:entry|indexkey)"')


def read_file_index(page: bytes) -> list[Record]:
    # Only the table is parsed, because a custom header can hold anything, even a stray </html>.
    first_row = _FIRST_ROW.search(page)
    if not first_row:
        return []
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
