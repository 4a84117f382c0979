"""Reads the code in a source listing, without its markup, comments and strings."""

import re
from typing import NamedTuple

from lxml import etree

from generator.read.vocabulary import Vocabulary, vocabulary

_HTML_LINE = re.compile(rb'name="l(\d{1,9})"></a>(?:<span[^<>]*>)?(?:<a[^<>]*>)? *\d*')
_HTML_LINE_END = re.compile(rb"</div>|\n")
_HTML_END = re.compile(rb"<!-- fragment|</pre>|</html>")
_XML_LINE = re.compile(rb'lineno="(\d{1,9})"[^<>]*>')
_MARKUP = re.compile(rb'<(?:\w+ class="(?:comment|stringliteral|charliteral)">[^<\n]*|[^>]*>)')
_SPACES = (b"&#160;", b"&nbsp;", b"\xc2\xa0", b"\t", b"\r")
_ENTITIES = {b"&lt;": b"<", b"&gt;": b">", b"&quot;": b'"', b"&#39;": b"'", b"&amp;": b"&"}
# Doxygen does not mark the strings and comments in a directive.
_NOT_CODE = re.compile(rb'# *(?:include|import|pragma|error|warning)[^\n]*|"[^"\n]*"|//[^\n]*|/\*[^\n]*?\*/')
_FIRST_CODE = re.compile(rb"^ *(?!extern *\{? *$)[A-Za-z_]", re.MULTILINE)
_CONTINUED = re.compile(rb"\\ *\n")


class Code(NamedTuple):
    """`numbers` has the number of each line of `text`: a listing leaves out documentation comments.

    `start` is the first line that is not a directive.
    """

    numbers: list[int]
    text: bytes
    start: int | None
    names: Vocabulary

    @property
    def lines(self) -> int:
        return self.numbers[-1] if self.numbers else 0

    def line_of(self, name: bytes) -> int | None:
        text, at = self.text, -1
        while (at := text.find(name, at + 1)) >= 0:
            if not _in_name(text[at - 1 : at]) and not _in_name(text[at + len(name) : at + len(name) + 1]):
                return self.numbers[text.count(b"\n", 0, at)]
        return None


def _in_name(character: bytes) -> bool:
    return character.isalnum() or character == b"_"


def read_html_code(page: bytes) -> Code | None:
    """None if the listing is cut short, or is none."""
    first, last = page.find(b'name="l0'), page.rfind(b'<a name="l') + 1 or page.rfind(b'" name="l') + 1
    if first < 0:
        return _code([b""]) if b'<div class="fragment"></div>' in page else None
    if not (end := _HTML_LINE_END.search(page, last)) or not _HTML_END.search(page, last):
        return None
    return _code(_HTML_LINE.split(page[first : end.start()]))


def read_xml_code(listing: etree._Element) -> Code:
    markup = etree.tostring(listing, encoding="utf-8", with_tail=False)
    return _code(_XML_LINE.split(markup.replace(b"<sp/>", b" ")))


def _code(parts: list[bytes]) -> Code:
    """After its head, `parts` has a number and a line in turn. A line ends inside the tag that opens the next."""
    text = b"\0".join(parts[2::2]).replace(b"\n", b" ").replace(b"\0", b">\n")
    text = _MARKUP.sub(b"", text)
    for space in _SPACES:
        text = text.replace(space, b" ")
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    text = _NOT_CODE.sub(b"", text)
    numbers = list(map(int, parts[1::2]))
    first = _FIRST_CODE.search(_CONTINUED.sub(b"\n#", text))
    start = None if first is None else numbers[first.string.count(b"\n", 0, first.start())]
    return Code(numbers, text, start, vocabulary(_CONTINUED.sub(b" ", text)))
