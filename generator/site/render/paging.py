"""Keeps pages small: a long list or table starts on its own page and continues on further ones."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from generator.site.values import Column, Link, Question, Rows

_FURTHER_BYTES = 200_000
_HEADING_BYTES = 200
_TABLE_ROWS = 100


class ShownGroup(NamedTuple):
    """`total` counts the group's rows on all pages."""

    rows: list[str]
    heading: Link | None
    anchor: str | None
    total: int

    @property
    def html(self) -> Markup:
        return Markup("".join(self.rows))


class Listing(NamedTuple):
    """The part of a list or table that one page shows. `found_on` has the further page of each anchor on one."""

    groups: Sequence[ShownGroup]
    total: int
    further: Sequence[str]
    found_on: Mapping[str, str]
    columns: tuple[Column, ...]
    script: str | None
    style: str
    why: Question | None

    @property
    def shown(self) -> int:
        return sum(len(group.rows) for group in self.groups)


def first_page_bytes(rows: Rows, groups: Sequence[ShownGroup]) -> int:
    if not (rows.columns or rows.first_rows):
        return rows.first_bytes
    return _HEADING_BYTES + min(sum(map(len, groups[0].rows[: rows.first_rows or _TABLE_ROWS])), 2 * rows.first_bytes)


def split(groups: Iterable[ShownGroup], first_bytes: int) -> list[list[ShownGroup]]:
    pages: list[list[ShownGroup]] = [[]]
    room = first_bytes
    for group in groups:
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
