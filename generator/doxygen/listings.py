"""Finds the directives and the code in a source listing, HTML or XML."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from functools import cache

from lxml import etree

from generator.files import decode, plain
from generator.language.directives import Line, parse_line
from generator.language.identifiers import Code, code_of
from generator.model.graph import printable

# Each starts with fixed bytes, which `re` scans for many times faster than for a choice.
_STARTS = (
    re.compile(rb"#(?:[ \t]|<sp/>)*+(?:include|import|if|el|endif|define|<|\\)"),
    re.compile(rb"%:"),
    re.compile(rb"import(?=[ <&])"),
)
_LINE_NUMBER = re.compile(rb'(?:name="l|<codeline lineno=")(\d{1,9})"[^<>]{0,1000}+>')
_IWYU = re.compile(rb"IWYU(?: |&#160;)pragma:(.*)")
_PRINTED_NUMBER = re.compile(r"\d+ ?")
_SPAN = re.compile(rb'<(?:span|highlight) class="(\w+)">|</(?:span|highlight)>')
_COMMENT = re.compile(rb'<(?:span|highlight) class="comment">.*?</(?:span|highlight)>')
_RAW_STRING = re.compile(rb"R(?:<[^<>]*+>)*+&quot;([^\s(<]{0,16}+)\(.*?(?:\)\1&quot;|\Z)", re.DOTALL)
_ENDS_IN_BACKSLASH = re.compile(rb"\\(?:<[^<>]*+>)*+\s*\Z")
# Doxygen joins the lines around a comment that it strips, so an include may end up on the line of its #if.
_JOINED = re.compile(r"(# ?(?:if|el|endif).*?) (# ?include\b.*)")
_LONGEST_LINE = 16_384
_MOST_CONTINUED = 64
# Each try reads the line up to there again.
_MOST_STARTS_ON_A_LINE = 20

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


def directive_lines(listing: bytes) -> Iterator[Line]:
    """The directives of a listing, without comments, and joined where a backslash continues them."""
    done, raw_strings = 0, cache(lambda: [found.span() for found in _RAW_STRING.finditer(listing)])
    tries: Counter[int] = Counter()
    for start in sorted(match.start() for pattern in _STARTS for match in pattern.finditer(listing)):
        if start < done:
            continue
        line_start = listing.rfind(b"\n", max(0, start - _LONGEST_LINE), start) + 1
        tries[line_start] += 1
        if tries[line_start] > _MOST_STARTS_ON_A_LINE:
            continue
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


def _is_code(before: bytes, span: bytes, *, is_import: bool) -> bool:
    """Whether a directive is code, and not part of a comment or of another directive.

    A directive may follow code, again because Doxygen joins lines.
    """
    if span == b"comment":
        return False
    if is_import:
        return _opens_line(before.replace(b"export", b""))
    return span != b"preprocessor" or not _words(before.rpartition(b'"preprocessor">')[2])


def _opens_line(before: bytes) -> bool:
    return not _PRINTED_NUMBER.sub("", _words(before), 1)


def _is_in_string(listing: bytes, line_start: int, raw_strings: list[tuple[int, int]]) -> bool:
    """Whether a line starts inside a string. Only a raw string or a backslash can carry a string into the next line."""
    earlier = bisect(raw_strings, (line_start, 0))
    in_raw = earlier > 0 and line_start < raw_strings[earlier - 1][1]
    return in_raw or bool(_ENDS_IN_BACKSLASH.search(listing, max(0, line_start - 200), line_start))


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


def read_html_code(page: bytes) -> Code | None:
    """The code of an HTML listing. None if the listing is cut short, or is none."""
    first, last = page.find(b'name="l0'), len(page)
    if first < 0:
        return _code(0, [], b"") if b'<div class="fragment"></div>' in page else None
    number = None
    while not number and (last := page.rfind(b'name="l', first, last)) >= 0:
        number = _HTML_NUMBER.match(page, last)
    if not number or not (end := _HTML_LINE_END.search(page, last)) or not _HTML_END.search(page, last):
        return None
    return _code(int(number[1]), _HTML_LINE.findall(page, first, end.end()), page)


def read_xml_code(listing: etree._Element) -> Code:
    markup = etree.tostring(listing, encoding="utf-8", with_tail=False).replace(b"<sp/>", b" ")
    lines = _XML_LINE.findall(markup)
    return _code(int(lines[-1][0]) if lines else 0, lines, markup)


def _code(count: int, lines: list[tuple[bytes, bytes]], listing: bytes) -> Code:
    numbers, markup = zip(*lines, strict=True) if lines else ((), ())
    # Every < and > belongs to a tag, so every other piece is text. This is twice as fast as a pattern.
    text = b"".join(_QUOTED.sub(b">", b"\n".join(markup)).replace(b">", b"<").split(b"<")[::2])
    for space in _SPACES:
        text = text.replace(space, b" ")
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    return code_of(count, list(map(int, numbers)), text, _pragmas(listing))


def _pragmas(listing: bytes) -> Iterator[tuple[int, str]]:
    for found in _IWYU.finditer(listing):
        if number := _LINE_NUMBER.search(listing, listing.rfind(b"\n", 0, found.start()) + 1, found.start()):
            yield int(number[1]), plain(decode(found[1]))
