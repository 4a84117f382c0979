"""Parses XML without touching the network or expanding entities."""

from lxml import etree

from generator.problems import Unreadable

_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, huge_tree=True)


def parse_xml(data: bytes) -> etree._Element:
    try:
        return etree.fromstring(data, _PARSER)
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"it is not well-formed XML ({error.msg})") from error
