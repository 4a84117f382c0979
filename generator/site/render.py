"""Turns a value into bytes: its page, the further pages of its long lists, and the DOT of its pictures."""

import re
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple, cast

import jinja2
from markupsafe import Markup, escape
from msgspec.structs import asdict

from generator.analysis.indexed import Count
from generator.draw.dot import DotWriter
from generator.draw.svg import SvgWriter
from generator.draw.view import Target, Targets, legend
from generator.files import THEME
from generator.problems import UserError, plural
from generator.site.addresses import folder_of, relative, root_of
from generator.site.assets import data_script, version_of
from generator.site.values import (
    Asset,
    Column,
    Link,
    NameRow,
    Page,
    Part,
    Picture,
    Prose,
    Question,
    Row,
    Rows,
    SharedVariables,
)

_FURTHER_BYTES = 200_000
_HEADING_BYTES = 200
_TABLE_ROWS = 100
# A first page takes this much more rather than leave a few rows to a page of their own.
_STRETCH = 1.3

_BACKTICKS = re.compile(r"(?<= has )`(.*)`")

_MOST_ROWS_KEPT = 80_000
_AS_THEY_ARE = frozenset((str, int, bool, NoneType))


class ShownGroup(NamedTuple):
    """The rendered rows of a group that one page shows. `total` counts the group's rows on all pages."""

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
    room = rows.first_bytes
    if rows.columns or rows.first_rows:
        first_rows = groups[0].rows[: rows.first_rows or _TABLE_ROWS]
        room = _HEADING_BYTES + min(sum(map(len, first_rows)), 2 * rows.first_bytes)
    whole = sum(_HEADING_BYTES + sum(map(len, group.rows)) for group in groups)
    return whole if whole <= _STRETCH * room else room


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
    """The path of a long list's further page. It lies beside the first, so that rows keep their links. No file's own
    page has a `~` before a letter.
    """
    return f"{page.removesuffix('.html')}~{name}-{number}.html"


def _lines(count: Count) -> str:
    return f"{count} {'line' if count.total == 1 else 'lines'}"


def _code_spans(sentence: str) -> Markup:
    return Markup(_BACKTICKS.sub(r"<code>\1</code>", str(escape(sentence))))


class Templates:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        own = jinja2.FileSystemLoader(THEME / "templates")
        loaders = [own, jinja2.PrefixLoader({"default": own})]
        if folder:
            loaders.insert(0, jinja2.FileSystemLoader(folder, encoding="utf-8-sig"))
        self._environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader(loaders),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.filters |= {
            "plural": plural,
            "number": "{:,}".format,
            "lines": _lines,
            "code_spans": _code_spans,
        }
        self._macro = cache(self._find_macro)

    def render(self, template: str, variables: dict[str, Any]) -> str:
        with self._reporting(template):
            return self._environment.get_template(template).render(variables)

    def call(self, template: str, macro: str, calls: list[dict[str, Any]]) -> list[str]:
        """The output of a macro for each set of arguments."""
        with self._reporting(template):
            function = self._macro(template, macro)
            try:
                return [function(**arguments) for arguments in calls]
            except Exception:
                self._environment.handle_exception()  # raises it again, with the template's line numbers

    def _find_macro(self, template: str, name: str) -> Callable[..., str]:
        macro: Callable[..., str] = getattr(self._environment.get_template(template).module, name)
        return macro

    @contextmanager
    def _reporting(self, template: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not (folder := self._folder):
                raise
            frames = traceback.extract_tb(error.__traceback__)
            places = [
                f"{frame.filename}:{frame.lineno}" for frame in frames if Path(frame.filename).is_relative_to(folder)
            ]
            if not places and not isinstance(error, jinja2.TemplateError | UnicodeError | AttributeError | TypeError):
                raise
            where = places[-1] if places else folder / template
            raise UserError(f"{where}: {type(error).__name__}: {error}") from error


class Figure(NamedTuple):
    """A picture as templates get it. `legend` explains each mark in it."""

    svg: Markup
    caption: str
    legend: Mapping[str, str]
    dot: str | None


class Renderer:
    def __init__(self, templates: Path | None, shared_variables: SharedVariables) -> None:
        self._folder_of_templates, self._templates = templates, Templates(templates)
        self._shared_variables = shared_variables
        self._name_rows: dict[str, dict[Row, str]] = {}
        self._dot, self._svg, self._seen_from = DotWriter(), SvgWriter(), lru_cache(maxsize=16)(_RelativeTargets)
        self._rows_kept = 0
        self._page = self._folder = ""
        self._files: dict[str, bytes] = {}
        self._converters: dict[type, Callable[[Any], Any]] = {
            Link: self._link,
            Rows: self._listing,
            Picture: self._figure,
            Prose: self._prose,
            list: self._each,
            tuple: self._each,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self._folder_of_templates, self._shared_variables)

    def __call__(self, value: Page | Asset) -> dict[str, bytes]:
        """The files that a value becomes, by their paths."""
        if isinstance(value, Asset):
            return {value.path: value.content.encode() if isinstance(value.content, str) else value.content}
        self._page, self._folder, self._files = value.page, folder_of(value.page), {}
        self._write(value.template, self._variables(value))
        return self._files

    def _write(self, template: str, variables: dict[str, Any]) -> None:
        page, around = variables["page"], self._shared_variables
        shared = around._asdict() | {
            "root": root_of(page),
            "canonical": around.site_url and around.site_url + page,
            "doxygen_root": around.doxygen_index and relative(page, around.doxygen_index),
        }
        self._files[page] = self._templates.render(template, shared | variables).encode()

    def _variables(self, part: Part) -> dict[str, Any]:
        variables = asdict(part)
        for name, value in variables.items():
            if type(value) not in _AS_THEY_ARE:
                variables[name] = self._shown(value)
        return variables

    def _shown(self, value: Any) -> Any:
        """The value as a template gets it, with links that work from this page."""
        kind = type(value)
        if kind in _AS_THEY_ARE:
            return value
        if convert := self._converters.get(kind):
            return convert(value)
        if isinstance(value, Part):
            return kind(**self._variables(value))
        return value

    def _link(self, link: Link) -> Link:
        return Link(link.text, link.href and relative(self._folder, link.href))

    def _prose(self, prose: Prose) -> Markup:
        return Markup("".join(map(self._piece, prose.pieces)))

    def _each(self, values: Iterable[Any]) -> list[Any]:
        return list(map(self._shown, values))

    def _piece(self, piece: str | Picture) -> str:
        if isinstance(piece, str):
            return piece
        return self._templates.render("embedded.html", {"figure": self._figure(piece)})

    def _figure(self, picture: Picture) -> Figure:
        view, layout = picture.drawing

        def targets(folder: str) -> Targets:
            seen, by_subject = self._seen_from(folder), picture.targets
            return lambda subject: seen[by_subject[subject]]

        if picture.dot and picture.writes_dot:
            self._files[picture.dot] = self._dot(
                view, targets(folder_of(picture.dot)), sideways=layout.sideways
            ).encode()
        fold_href = picture.fold_href and relative(self._folder, picture.fold_href)
        return Figure(
            Markup(self._svg(picture.drawing, targets(self._folder), fold_href)),
            view.caption,
            legend(view),
            picture.dot and relative(self._folder, picture.dot),
        )

    def _listing(self, rows: Rows) -> Listing:
        """Writes the further pages, and returns the part for the first."""
        empty = Listing(
            groups=(),
            total=0,
            further=(),
            found_on={},
            columns=rows.columns,
            script=None,
            style=rows.style,
            why=rows.why,
        )
        if not any(group.rows for group in rows.groups):
            return empty
        groups = [
            ShownGroup(self._rows(group.rows), self._shown(group.heading), group.anchor, len(group.rows))
            for group in rows.groups
        ]
        first, *rest = split(groups, first_page_bytes(rows, groups))
        paths = [further_page(self._page, rows.name, number) for number in range(2, len(rest) + 2)]
        further = [relative(self._folder, path) for path in paths]
        found_on = {group.anchor: href for href, on in zip(further, rest, strict=True) for group in on if group.anchor}
        total = sum(group.total for group in groups)
        listing = empty._replace(groups=first, total=total, further=further, found_on=found_on)
        for number, (path, on_page) in enumerate(zip(paths, rest, strict=True), start=2):
            place = {"page": path, "title": rows.title, "number": number, "back": relative(path, self._page)}
            self._write("further.html", place | {"note": rows.note, "listing": listing._replace(groups=on_page)})
        if not (rows.columns and rest):
            return listing
        # Sorting and filtering a table need all its rows.
        script = f"assets/tables/{self._page.removesuffix('.html')}~{rows.name}.js"
        text = data_script(groups[0].rows)
        self._files[script] = text.encode()
        return listing._replace(script=f"{script}?v={version_of(text)}")

    def _rows(self, rows: Sequence[Row]) -> list[str]:
        """Renders the rows of one group, which are of one kind."""
        if not rows or type(rows[0]) is not NameRow:
            return self._rendered(rows)
        if self._rows_kept > _MOST_ROWS_KEPT:
            self._name_rows, self._rows_kept = {}, 0
        known = self._name_rows.setdefault(self._folder, {})
        found = list(map(known.get, rows))
        if None in found:
            missing = [row for row in rows if row not in known]
            known.update(zip(missing, map(str, self._rendered(missing)), strict=True))
            self._rows_kept += len(missing)
            return [known[row] for row in rows]
        return cast(list[str], found)

    def _rendered(self, rows: Sequence[Row]) -> list[str]:
        return self._templates.call(rows[0].template, rows[0].macro, list(map(self._variables, rows))) if rows else []


class _RelativeTargets(dict[Target, Target]):
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def __missing__(self, target: Target) -> Target:
        seen = self[target] = Target(target.href and relative(self._folder, target.href), target.tooltip, target.key)
        return seen
