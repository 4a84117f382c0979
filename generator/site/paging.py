"""Keeps pages small: a long list or table starts on its own page and continues on further ones."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from generator.site.addresses import link
from generator.site.context import Link, Site

_FIRST_BYTES = 30_000
_FURTHER_BYTES = 200_000
_HEADING_BYTES = 200


class RowGroup(NamedTuple):
    """`total` counts the group's rows on all pages."""

    rows: list[Markup]
    heading: Link | None = None
    anchor: str | None = None
    total: int = 0

    @property
    def html(self) -> Markup:
        return Markup("".join(self.rows))


class Column(NamedTuple):
    """`kind` is the CSS class of its cells; `n` marks numbers."""

    title: str
    kind: str = ""
    hint: str = ""


class Question(NamedTuple):
    """Lets the rows of an indirect list ask "why" about the file with this key."""

    key: str
    direction: str


class Listing(NamedTuple):
    """The part of a list, or of a table if it has `columns`, that one page shows."""

    groups: Sequence[RowGroup] = ()
    total: int = 0
    further: Sequence[str] = ()
    columns: tuple[Column, ...] = ()
    script: str | None = None
    style: str = "names"
    why: Question | None = None

    @property
    def shown(self) -> int:
        return sum(len(group.rows) for group in self.groups)


def split(groups: Iterable[RowGroup], first_bytes: int = _FIRST_BYTES) -> list[list[RowGroup]]:
    pages: list[list[RowGroup]] = [[]]
    room = first_bytes
    for group in groups:
        group = group._replace(total=len(group.rows))
        room -= _HEADING_BYTES
        size = sum(map(len, group.rows))
        if group.anchor and room < size <= _FURTHER_BYTES:  # a link to a group should find all of it
            pages.append([])
            room = _FURTHER_BYTES
        if size <= room:
            pages[-1].append(group)
            room -= size
            continue
        start = 0
        for index, row in enumerate(group.rows):
            if len(row) > room:
                if index > start:
                    pages[-1].append(group._replace(rows=group.rows[start:index]))
                    group = group._replace(anchor=None)
                pages.append([])
                start, room = index, _FURTHER_BYTES
            room -= len(row)
        pages[-1].append(group._replace(rows=group.rows[start:]))
    return pages


def further_page(page: str, name: str, number: int) -> str:
    """Beside the first page, so that rows keep their links. No file's own page has a `~` before a letter."""
    return f"{page.removesuffix('.html')}~{name}-{number}.html"


def paged(
    site: Site, page: str, name: str, title: str, pages: list[list[RowGroup]], look: Listing | None = None
) -> Listing:
    """Writes the further pages, and returns the part for the first. `look` supplies the style or columns."""
    total = sum(len(group.rows) for groups in pages for group in groups)
    further = [further_page(page, name, number) for number in range(2, len(pages) + 1)]
    first = (look or Listing())._replace(groups=pages[0], total=total, further=[link(page, path) for path in further])
    for number, (path, groups) in enumerate(zip(further, pages[1:], strict=True), start=2):
        listing = first._replace(groups=groups, script=None)
        site.write_page(
            path,
            "further.html",
            title,
            listing=listing,
            why=listing.why,
            number=number,
            back=link(path, page),
        )
    return first


def table(
    site: Site,
    page: str,
    name: str,
    title: str,
    columns: tuple[Column, ...],
    rows: list[Markup],
    first_rows: int = 100,
) -> Listing:
    """A table longer than its first page also gets all its rows as a script, for sorting and filtering."""
    first_bytes = _HEADING_BYTES + min(sum(map(len, rows[:first_rows])), 2 * _FIRST_BYTES)
    pages = split([RowGroup(rows)], first_bytes)
    script = None
    if len(pages) > 1:
        script = f"assets/tables/{page.removesuffix('.html')}~{name}.js"
        site.put(script, data_script(rows))
    return paged(site, page, name, title, pages, Listing(columns=columns, script=script))


def data_script(data: object) -> str:
    """Browsers refuse `fetch` from file://, so data comes as a script that hands it to its own element."""
    return f"document.currentScript.includemapData = {json.dumps(data, separators=(',', ':'))};\n"
