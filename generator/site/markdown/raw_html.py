"""HTML inside Markdown, in a text that is also full of `vector<int>` and `<map>`."""

import html
import re
from collections.abc import Callable
from typing import Any

from markdown import Markdown
from markdown.inlinepatterns import HTML_RE, HtmlInlineProcessor

_NEVER_CLOSED = {
    "br",
    "hr",
    "img",
    "wbr",
    "input",
    "source",
    "track",
    "col",
    "embed",
    "link",
    "meta",
    "p",
    "li",
    "td",
    "tr",
}
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w-]*)\s*>")
_OPENING_TAG = re.compile(r"<([A-Za-z][^\s/<>]*+)[^<>]*+>")
_LINK = re.compile(r"""(\s(?:href|src|poster)\s*=\s*)(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""", re.IGNORECASE)
_HTML_PRIORITY = 90


def keep_open_tags_as_text(markdown: Markdown, text: str) -> None:
    """A tag is HTML only if it needs no closing, or the text closes one of its name."""
    names = _NEVER_CLOSED | set(_CLOSING_TAG.findall(text))
    unclosed = set(_OPENING_TAG.findall(text)) - names - {"pre", "figure"}  # which we write ourselves
    markdown.block_level_elements = [name for name in markdown.block_level_elements if name not in unclosed]
    markdown.inlinePatterns.register(_Tags(markdown, names), "html", _HTML_PRIORITY)


class _Tags(HtmlInlineProcessor):
    def __init__(self, markdown: Markdown, names: set[str]) -> None:
        super().__init__(HTML_RE, markdown)
        self._names = names

    def handleMatch(self, match: re.Match[str], data: str) -> Any:  # type: ignore[override]
        tag = _OPENING_TAG.fullmatch(match[0])
        if tag and tag[1] not in self._names and not match[0].endswith("/>"):
            return None, None, None
        return super().handleMatch(match, data)


def with_links_resolved(markup: str, resolve: Callable[[str], str]) -> str:
    def attribute(match: re.Match[str]) -> str:
        return f'{match[1]}"{html.escape(resolve(html.unescape(match[2] or match[3] or match[4] or "")))}"'

    return _OPENING_TAG.sub(lambda tag: _LINK.sub(attribute, tag[0]), markup)
