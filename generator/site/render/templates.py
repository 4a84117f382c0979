"""Finds the theme's templates and the user's, and reports a fault in the user's as theirs."""

import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from generator.analyse.indexed import Count
from generator.problems import UserError, plural
from generator.theme_folder import THEME

_BACKTICKS = re.compile(r"(?<= has )`(.*)`")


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

    def __reduce__(self) -> tuple[Any, ...]:
        return Templates, (self._folder,)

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
