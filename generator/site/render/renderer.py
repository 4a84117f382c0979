"""Turns a value into bytes: its page, the further pages of its long lists, and the DOT of its pictures."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import NoneType
from typing import Any, NamedTuple, cast

from markupsafe import Markup
from msgspec.structs import asdict

from generator.draw.caption import legend
from generator.draw.dot import to_dot
from generator.draw.svg import to_svg
from generator.draw.view import Target, Targets
from generator.site.addresses import folder_of, relative, root_of
from generator.site.assets import version_of
from generator.site.render.paging import Listing, ShownGroup, first_page_bytes, further_page, split
from generator.site.render.templates import Templates
from generator.site.shared_data import data_script
from generator.site.values import Asset, Link, NameRow, Page, Part, Picture, Prose, Row, Rows, Surroundings

_MOST_ROWS_KEPT = 200_000
_AS_THEY_ARE = frozenset((str, int, bool, NoneType))


class Figure(NamedTuple):
    """A picture as templates get it. `legend` explains each mark in it."""

    svg: Markup
    caption: str
    legend: Mapping[str, str]
    dot: str | None


class Renderer:
    def __init__(self, templates: Templates, surroundings: Surroundings) -> None:
        self._templates = templates
        self._surroundings = surroundings
        self._name_rows: dict[str, dict[Row, str]] = {}
        self._rows_kept = 0
        self._page = self._folder = ""
        self._files: dict[str, bytes] = {}

    def __call__(self, value: Page | Asset) -> dict[str, bytes]:
        """Each file by its path."""
        if isinstance(value, Asset):
            return {value.path: value.content.encode() if isinstance(value.content, str) else value.content}
        self._page, self._folder, self._files = value.page, folder_of(value.page), {}
        self._write(value.template, self._variables(value))
        return self._files

    def _write(self, template: str, variables: dict[str, Any]) -> None:
        page, around = variables["page"], self._surroundings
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
        if kind is Link:
            return Link(value.text, value.href and relative(self._folder, value.href))
        if kind is Rows:
            return self._listing(value)
        if kind is Picture:
            return self._figure(value)
        if kind is Prose:
            return Markup("".join(map(self._piece, value.pieces)))
        if kind is list or kind is tuple:
            return list(map(self._shown, value))
        if isinstance(value, Part):
            return kind(**self._variables(value))
        return value

    def _piece(self, piece: str | Picture) -> str:
        if isinstance(piece, str):
            return piece
        return self._templates.render("embedded.html", {"figure": self._figure(piece)})

    def _figure(self, picture: Picture) -> Figure:
        view, layout = picture.drawing

        def targets(folder: str) -> Targets:
            seen, by_subject = _seen_from(folder), picture.targets
            return lambda subject: seen[by_subject[subject]]

        if picture.dot and picture.writes_dot:
            self._files[picture.dot] = to_dot(view, targets(folder_of(picture.dot)), layout.sideways).encode()
        fold_href = picture.fold_href and relative(self._folder, picture.fold_href)
        return Figure(
            Markup(to_svg(picture.drawing, targets(self._folder), fold_href)),
            view.caption,
            legend(view),
            picture.dot and relative(self._folder, picture.dot),
        )

    def _listing(self, rows: Rows) -> Listing:
        """Writes the further pages, and returns the part for the first."""
        if not any(group.rows for group in rows.groups):
            return Listing((), 0, (), {}, rows.columns, None, rows.style, rows.why)
        groups = [
            ShownGroup(self._rows(group.rows), self._shown(group.heading), group.anchor, len(group.rows))
            for group in rows.groups
        ]
        first, *rest = split(groups, first_page_bytes(rows, groups))
        paths = [further_page(self._page, rows.name, number) for number in range(2, len(rest) + 2)]
        further = [relative(self._folder, path) for path in paths]
        found_on = {group.anchor: href for href, on in zip(further, rest, strict=True) for group in on if group.anchor}
        total = sum(group.total for group in groups)
        listing = Listing(first, total, further, found_on, rows.columns, None, rows.style, rows.why)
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
        """The rows of one group are of one kind."""
        if not rows or type(rows[0]) is not NameRow:
            return self._rendered(rows)
        if self._rows_kept > _MOST_ROWS_KEPT:
            self._name_rows, self._rows_kept = {}, 0
        known = self._name_rows.setdefault(self._folder, {})
        if None in (found := list(map(known.get, rows))):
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


_seen_from = lru_cache(maxsize=16)(_RelativeTargets)
