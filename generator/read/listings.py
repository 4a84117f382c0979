"""Finds the directives in a source listing, HTML or XML. Only the lines that may hold one are decoded."""

import re
from collections.abc import Iterator

from generator.read.directives import Line
from generator.text import decode, plain

# Each starts with fixed bytes, which `re` scans for many times faster than for a choice.
_STARTS = (
    re.compile(rb"#(?:[ \t]|<sp/>)*+(?:include|import|if|el|endif|define|<|\\)"),
    re.compile(rb"%:"),
    re.compile(rb"import(?=[ <&])"),
)
_LINE_NUMBER = re.compile(rb'(?:name="l|<codeline lineno=")(\d{1,9})"[^<>]*>')
_PRINTED_NUMBER = re.compile(r"\d+ ?")
_SPAN = re.compile(rb'<(?:span|highlight) class="(\w+)">|</(?:span|highlight)>')
_COMMENT = re.compile(rb'<(?:span|highlight) class="comment">.*?</(?:span|highlight)>')
_LONGEST_LINE = 16_384
_MOST_CONTINUED = 64


def directive_lines(listing: bytes) -> Iterator[Line]:
    """Without comments, and joined where a backslash continues them."""
    done = 0
    for start in sorted(match.start() for pattern in _STARTS for match in pattern.finditer(listing)):
        if start < done:
            continue
        line_start = listing.rfind(b"\n", max(0, start - _LONGEST_LINE), start) + 1
        number = _LINE_NUMBER.search(listing, line_start, start) if start - line_start <= _LONGEST_LINE else None
        if number and _is_code(listing[number.end() : start], is_import=listing[start] == ord("i")):
            text, done = _whole_line(listing, start)
            yield Line(int(number[1]), text)


def _is_code(before: bytes, is_import: bool) -> bool:
    """A directive may follow code, because Doxygen joins the lines around a comment that it strips."""
    spans = _SPAN.findall(before)
    if spans and spans[-1] in (b"comment", b"stringliteral"):
        return False
    if is_import:
        return _PRINTED_NUMBER.sub("", _words(before), 1) in ("", "export")
    return not spans or spans[-1] != b"preprocessor" or not _words(before.rpartition(b'"preprocessor">')[2])


def _whole_line(listing: bytes, start: int) -> tuple[str, int]:
    text = ""
    for _ in range(_MOST_CONTINUED):
        end = listing.find(b"\n", start, start + _LONGEST_LINE)
        end = start + _LONGEST_LINE if end < 0 else end
        words = _words(listing[start:end])
        is_html_line = text and b'name="l' in listing[start:end]
        text += _PRINTED_NUMBER.sub("", words, 1) if is_html_line else words
        if not text.endswith("\\"):
            break
        text, start = text[:-1], end + 1
    return text, end


def _words(markup: bytes) -> str:
    return plain(decode(_COMMENT.sub(b" ", markup).replace(b"<sp/>", b" ")))
