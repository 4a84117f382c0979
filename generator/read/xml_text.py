"""Parses XML without touching the network or expanding entities."""

import html
import re

from lxml import etree

from generator.problems import Unreadable
from generator.text import decode

_PARSER = etree.XMLParser(
    encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True, huge_tree=True
)
_CODE_LINE = re.compile(r"<codeline .*")
_UNESCAPED = re.compile(
    r"<(?!sp[ /]|/?(?:highlight|ref|codeline)[ >]|/programlisting)|&(?!(?:[lg]t|amp|quot|apos|#\w+);)"
)


def parse_xml(data: bytes) -> etree._Element:
    """Doxygen copies bytes that are not UTF-8 from the sources into its XML, and a < or & after one unescaped."""
    if "\ufffd" in (text := decode(data)):
        text = _CODE_LINE.sub(lambda line: _UNESCAPED.sub(lambda sign: html.escape(sign[0]), line[0]), text)
    try:
        return etree.fromstring(text.encode(), _PARSER)
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"it is not well-formed XML ({error.msg})") from error
