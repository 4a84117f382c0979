"""Applies changes of lines to a file's bytes, and writes the difference for `git apply`."""

import codecs
import difflib
import os
import re
from collections import defaultdict
from collections.abc import Iterable

from generator.analysis.edits import LineChange

_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_GITS_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
# A directive that is continued, or that ends inside a comment.
_GOES_ON = re.compile(rb".*\\|(?:(?!//).)*/\*(?:(?!\*/).)*", re.DOTALL)
_UNUSUAL = re.compile(rb'[^ -~]|["\\]')


def edited(data: bytes, changes: Iterable[LineChange], keeps_numbers: bool = False) -> bytes:
    """With `keeps_numbers`, every line keeps its number, so that `__LINE__` and `assert` compile as they did."""
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    lines = [b"", *_LINE.findall(data.removeprefix(mark))]
    usual_end = next((line[len(line.rstrip(b"\r\n")) :] for line in lines[1:2]), b"") or b"\n"
    removed: set[int] = set()
    added: dict[int, list[str]] = defaultdict(list)
    seen: set[str] = set()
    for change in sorted(changes, key=lambda change: change.line):
        removed |= {change.line} if change.removes else set()
        added[change.line] += [name for name in change.adds if name not in seen]
        seen.update(change.adds)
    for number, names in added.items():
        text = lines[number].rstrip(b"\r\n")
        end = lines[number][len(text) :] or usual_end
        last = number
        while last + 1 < len(lines) and _GOES_ON.fullmatch(b"".join(lines[number : last + 1]).rstrip(b"\r\n")):
            last += 1
        whole = b"".join(lines[number : last + 1]).rstrip(b"\r\n")
        lines[number : last + 1] = [b""] * (last + 1 - number)
        new = [] if number in removed or not number else [whole]
        new += [b"#include " + name.encode() for name in names] + [b"#line %d" % (last + 1)] * keeps_numbers
        lines[number] = b"".join(line + end for line in new)
    return mark + b"".join(lines)


def difference(path: str, before: bytes, after: bytes) -> bytes:
    old, new = (_quoted(side + os.fsencode(path)) for side in (b"a/", b"b/"))
    lines = list(
        difflib.diff_bytes(difflib.unified_diff, _GITS_LINE.findall(before), _GITS_LINE.findall(after), old, new)
    )
    ended = (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
    return b"diff --git %s %s\n" % (old, new) + b"".join(ended) if lines else b""


def _quoted(path: bytes) -> bytes:
    escaped = _UNUSUAL.sub(lambda byte: b"\\%03o" % byte[0][0], path)
    return path if escaped == path and b" " not in path else b'"%s"' % escaped
