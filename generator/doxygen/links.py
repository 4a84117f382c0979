"""Reads the links in Doxygen's pages and pictures."""

import html
import posixpath
import re

from generator.files import decode

_HREF = re.compile(rb'\bhref="([^"]*)"')


def hrefs_in(markup: bytes) -> list[str]:
    """The target of each link in some HTML or SVG, as it is written."""
    return [attribute_text(value) for value in _HREF.findall(markup)]


def attribute_text(value: bytes) -> str:
    return html.unescape(decode(value))


def from_root(page: str, href: str) -> str:
    """Turns a link in a page into one from the site's root. `page` may also be a folder, with its final slash."""
    if "://" in href:
        return href
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), href))
