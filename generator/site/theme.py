"""Renders the theme's templates, and the user's."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from generator.problems import UserError, plural
from generator.settings import Settings
from generator.theme_folder import THEME


class Theme:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        own = jinja2.FileSystemLoader(THEME / "templates")
        loaders = [own, jinja2.PrefixLoader({"default": own})]
        if settings.templates:
            loaders.insert(0, jinja2.FileSystemLoader(settings.templates, encoding="utf-8-sig"))
        self._environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader(loaders),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.filters |= {"plural": plural, "number": "{:,}".format}

    def render(self, template: str, values: dict[str, Any]) -> str:
        with self._reporting(template):
            return self._environment.get_template(template).render(values)

    def row(self, name: str) -> Callable[..., Markup]:
        """A macro of rows.html. Long lists are rendered row by row, so that they can be paged by size."""
        with self._reporting("rows.html"):
            macro: Callable[..., Markup] = getattr(self._environment.get_template("rows.html").module, name)
        return macro

    @contextmanager
    def _reporting(self, template: str) -> Iterator[None]:
        """A fault in the user's own templates is theirs to mend, so it gets a file and line, not a traceback."""
        try:
            yield
        except Exception as error:
            if not (folder := self._settings.templates):
                raise
            frames = traceback.extract_tb(error.__traceback__)
            places = [
                f"{frame.filename}:{frame.lineno}" for frame in frames if Path(frame.filename).is_relative_to(folder)
            ]
            if not places and not isinstance(error, jinja2.TemplateError | UnicodeError | AttributeError):
                raise
            where = places[-1] if places else folder / template
            raise UserError(f"{where}: {type(error).__name__}: {error}") from error
