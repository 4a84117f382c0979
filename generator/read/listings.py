"""Finds the directives in a source listing, HTML or XML. Only the lines that may hold one are decoded."""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cache

from generator.graph.model import printable
from generator.read.directives import Line, parse_line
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
_RAW_STRING = re.compile(rb"R(?:<[^<>]*+>)*+&quot;([^\s(<]{0,16}+)\(.*?(?:\)\1&quot;|\Z)", re.DOTALL)
_CONTINUED = re.compile(rb"\\(?:<[^<>]*+>)*+\s*\Z")
# Doxygen joins the lines around a comment that it strips, so an include may end up on the line of its #if.
_JOINED = re.compile(r"(# ?(?:if|el|endif).*?) (# ?include\b.*)")
_LONGEST_LINE = 16_384
_MOST_CONTINUED = 64


def directive_lines(listing: bytes) -> Iterator[Line]:
    """Without comments, and joined where a backslash continues them."""
    done, raw_strings = 0, cache(lambda: [found.span() for found in _RAW_STRING.finditer(listing)])
    for start in sorted(match.start() for pattern in _STARTS for match in pattern.finditer(listing)):
        if start < done:
            continue
        line_start = listing.rfind(b"\n", max(0, start - _LONGEST_LINE), start) + 1
        number = _LINE_NUMBER.search(listing, line_start, start) if start - line_start <= _LONGEST_LINE else None
        if not number:
            continue
        before = listing[number.end() : start]
        if before.endswith(b'"preprocessor">'):
            is_code = True
        elif (span := (_SPAN.findall(before) or [b""])[-1]) == b"stringliteral":
            # Doxygen takes all that follows a stray quote, as in prose under #if 0, for one string.
            is_code = _opens_line(before) and not _is_in_string(listing, line_start, raw_strings())
        else:
            is_code = _is_code(before, span, is_import=listing[start] == ord("i"))
        if is_code:
            text, done = _whole_line(listing, start)
            for part in joined.groups() if (joined := _JOINED.match(text)) else [text]:
                # Doxygen reports no #embed.
                if (line := parse_line(int(number[1]), printable(part))) and line.keyword != "embed":
                    yield line


def _is_code(before: bytes, span: bytes, is_import: bool) -> bool:
    """A directive may follow code, again because Doxygen joins lines."""
    if span == b"comment":
        return False
    if is_import:
        return _opens_line(before.replace(b"export", b""))
    return span != b"preprocessor" or not _words(before.rpartition(b'"preprocessor">')[2])


def _opens_line(before: bytes) -> bool:
    return not _PRINTED_NUMBER.sub("", _words(before), 1)


def _is_in_string(listing: bytes, line_start: int, raw_strings: list[tuple[int, int]]) -> bool:
    """Only a raw string or a backslash can carry a string into the next line."""
    earlier = bisect(raw_strings, (line_start, 0))
    in_raw = earlier > 0 and line_start < raw_strings[earlier - 1][1]
    return in_raw or bool(_CONTINUED.search(listing, max(0, line_start - 200), line_start))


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
