"""Reads the code in a source listing, without its markup, comments and strings."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lxml import etree

from generator.read.vocabulary import Vocabulary, spaced, vocabulary

# A line's number and its code. Lines that hold only a comment are passed over.
_HTML_LINE = re.compile(
    rb'name="l(\d{1,9})"></a>(?:<span[^>]*+>)?+(?:<a[^>]*+>)?+ *+\d*+(?:</a>)?+(?:</span>)?+'
    rb'(?!\s*+<span class="comment">[^<]*+</span></div>)([^\n]*+)'
)
_HTML_NUMBER = re.compile(rb'name="l(\d{1,9})"')
_HTML_LINE_END = re.compile(rb"</div>|\n")
_HTML_END = re.compile(rb"<!-- fragment|</pre>|</html>")
_XML_LINE = re.compile(rb'<codeline lineno="(\d{1,9})"[^>]*+>([^\n]*+)')
_QUOTED = re.compile(rb' class="(?:comment|stringliteral|charliteral)">[^<\n]*+')
_SPACES = (b"&#160;", b"&nbsp;", b"\xc2\xa0", b"\t", b"\r")
_ENTITIES = {b"&lt;": b"<", b"&gt;": b">", b"&quot;": b'"', b"&#39;": b"'", b"&amp;": b"&"}
# Doxygen does not mark the strings and comments in a directive.
_NOT_CODE = re.compile(
    rb'# *(?:include|import|pragma|error|warning)[^\n]*|"[^"\n]*"|//[^\n]*|/\*[^\n]*?(?:\*/|(?=\n)|$)'
)
_FIRST_CODE = re.compile(rb"^ *+(?!extern *+\{? *+$)[A-Za-z_]", re.MULTILINE)
_CONTINUED = re.compile(rb"\\ *\n")


class Code(NamedTuple):
    """`numbers` has the first line of each of the `words`. `start` is the first line that is not a directive."""

    lines: int
    words: bytes
    numbers: list[int]
    start: int | None
    has_statements: bool
    names: Vocabulary

    def first_lines(self) -> dict[bytes, int]:
        return dict(zip(self.words.split(), self.numbers, strict=True))


def read_html_code(page: bytes) -> Code | None:
    """None if the listing is cut short, or is none."""
    first, last = page.find(b'name="l0'), len(page)
    if first < 0:
        return _code(0, []) if b'<div class="fragment"></div>' in page else None
    number = None
    while not number and (last := page.rfind(b'name="l', first, last)) >= 0:
        number = _HTML_NUMBER.match(page, last)
    if not number or not (end := _HTML_LINE_END.search(page, last)) or not _HTML_END.search(page, last):
        return None
    return _code(int(number[1]), _HTML_LINE.findall(page, first, end.end()))


def read_xml_code(listing: etree._Element) -> Code:
    lines = _XML_LINE.findall(etree.tostring(listing, encoding="utf-8", with_tail=False).replace(b"<sp/>", b" "))
    return _code(int(lines[-1][0]) if lines else 0, lines)


def _code(count: int, lines: list[tuple[bytes, bytes]]) -> Code:
    numbers, markup = zip(*lines, strict=True) if lines else ((), ())
    # Every < and > belongs to a tag, so every other piece is text. This is twice as fast as a pattern.
    text = b"".join(_QUOTED.sub(b">", b"\n".join(markup)).replace(b">", b"<").split(b"<")[::2])
    for space in _SPACES:
        text = text.replace(space, b" ")
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    return code_of(count, list(map(int, numbers)), text)


def code_of(count: int, numbers: Sequence[int], text: bytes) -> Code:
    """`text` has a line for each of `numbers`."""
    text = _NOT_CODE.sub(b"", text)
    first = _FIRST_CODE.search(_CONTINUED.sub(b"\n#", text))
    start = None if first is None else numbers[first.string.count(b"\n", 0, first.start())]
    last_first = zip(reversed(numbers), reversed(spaced(text).split(b"\n")), strict=False)
    first_lines = {word: number for number, line in last_first for word in line.split()}
    names = vocabulary(_CONTINUED.sub(b" ", text))
    return Code(count, b" ".join(first_lines), list(first_lines.values()), start, b";" in text, names)
