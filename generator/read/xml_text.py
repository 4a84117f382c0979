"""Parses XML without touching the network or expanding entities."""

from lxml import etree

from generator.problems import Unreadable
from generator.text import decode

_PARSER = etree.XMLParser(
    encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True, huge_tree=True
)


def parse_xml(data: bytes) -> etree._Element:
    """Doxygen copies bytes that are not UTF-8 from the sources into its XML."""
    try:
        return etree.fromstring(decode(data).encode(), _PARSER)
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"it is not well-formed XML ({error.msg})") from error
