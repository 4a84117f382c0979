"""What pages are made of. A value holds all that its template shows, so an equal value needs no second rendering.

Every path in a value leads from the site's root.
"""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from msgspec import Struct

from generator.draw.layout import Drawing
from generator.draw.view import Target


class Link(Struct, frozen=True, array_like=True, order=True, gc=False):
    text: str
    href: str | None


class Part(Struct, frozen=True, array_like=True, gc=False):
    """A piece of a page. The renderer looks inside it for links, lists, pictures and prose."""


class Page(Part, frozen=True):
    """One page. The fields of a subclass are the variables of its template."""

    template: ClassVar[str]
    page: str
    title: str


class Asset(NamedTuple):
    path: str
    content: str | bytes


class Row(Part, frozen=True, tag=True):
    """A row of a list or table. The fields of a subclass are the arguments of its macro."""

    template: ClassVar[str] = "rows.html"
    macro: ClassVar[str]


class NameRow(Row, frozen=True, cache_hash=True, tag=0):
    """A file's name in a list. It recurs in thousands of lists, so it is made and rendered once."""

    macro = "name_row"
    file: Link
    mark: str = ""


class Group(NamedTuple):
    rows: Sequence[Row]
    heading: Link | None = None
    anchor: str | None = None


class Column(NamedTuple):
    """A column of a table. `kind` is the CSS class of its cells; `n` marks numbers."""

    title: str
    kind: str = ""
    hint: str = ""


class Question(NamedTuple):
    """Lets the rows of an indirect list ask "why" about the file with this key."""

    key: str
    direction: str


class Rows(Struct, frozen=True, array_like=True, gc=False):
    """A list, or a table if it has `columns`. What its page has no room for goes on further pages.

    Those are called `title`, repeat the `note`, and have `name` in their path.
    """

    name: str
    title: str
    groups: Sequence[Group]
    style: str = "names"
    columns: tuple[Column, ...] = ()
    why: Question | None = None
    first_bytes: int = 30_000
    first_rows: int | None = None
    note: str = ""


class Picture(NamedTuple):
    """A drawing with its links.

    `targets` says where each subject of the view leads. The page that `writes_dot` also writes the file `dot`.
    """

    drawing: Drawing
    targets: dict[str, Target]
    dot: str | None = None
    writes_dot: bool = True
    fold_href: str = ""


class Prose(NamedTuple):
    """HTML from Markdown, with pictures in between."""

    pieces: tuple[str | Picture, ...]


class SharedVariables(NamedTuple):
    """What surrounds every page."""

    site_title: str = ""
    site_url: str | None = None
    sections: tuple[Link, ...] = ()
    guides: tuple[Link, ...] = ()
    has_custom_css: bool = False
    asset_version: str = ""
    doxygen_index: str | None = None
    is_from_doxygen: bool = False
