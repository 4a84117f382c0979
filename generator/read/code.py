"""Reads the code in a source listing, apart from its directives."""

from typing import NamedTuple

from lxml import etree


class Code(NamedTuple):
    lines: int


def read_html_code(listing: bytes) -> Code:
    return Code(listing.count(b'name="l0'))


def read_xml_code(listing: etree._Element) -> Code:
    return Code(len(listing))
