"""Applies changes of lines to a file's bytes, and writes the difference for `git apply`."""

import codecs
import difflib
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from generator.analysis.line_changes import LineChange
from generator.source.files import Files
from generator.source.git import GitFailed, git, work_tree_around

_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_GITS_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
# A directive that is continued, or that ends inside a comment.
_GOES_ON = re.compile(rb".*\\|(?:(?!//).)*/\*(?:(?!\*/).)*", re.DOTALL)
_UNUSUAL = re.compile(rb'[^ -~]|["\\]')


class Patch(NamedTuple):
    """A patch for `git apply`. Its paths start at `top`. `files` has the absolute paths of those that it changes."""

    data: bytes
    top: Path
    files: list[Path]


def edited(data: bytes, changes: Iterable[LineChange], *, keeps_numbers: bool = False) -> bytes:
    """A file's bytes with some lines changed.

    With `keeps_numbers`, every line keeps its number, so that `__LINE__` and `assert` compile as they did.
    """
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    # Line 0 is empty, and stands for the top of the file.
    lines = [b"", *_LINE.findall(data.removeprefix(mark))]
    usual_end = _line_end(b"".join(lines[1:2])) or b"\n"
    removed: set[int] = set()
    added: dict[int, dict[str, None]] = defaultdict(dict)
    for change in changes:
        if change.removes:
            removed.add(change.line)
        added[change.line] |= dict.fromkeys(change.adds)
    for number, names in sorted(added.items()):
        last = _last_line_of_directive(lines, number)
        end = _line_end(lines[number]) or usual_end
        new = []
        if number and number not in removed:
            new.append(b"".join(lines[number : last + 1]).rstrip(b"\r\n"))
        new += [b"#include " + name.encode() for name in names]
        if keeps_numbers:
            new.append(b"#line %d" % (last + 1))
        lines[number] = b"".join(line + end for line in new)
        for further in range(number + 1, last + 1):
            lines[further] = b""
    return mark + b"".join(lines)


def _line_end(line: bytes) -> bytes:
    return line[len(line.rstrip(b"\r\n")) :]


def _last_line_of_directive(lines: list[bytes], first: int) -> int:
    last = first
    while last + 1 < len(lines) and _GOES_ON.fullmatch(b"".join(lines[first : last + 1]).rstrip(b"\r\n")):
        last += 1
    return last


def patch_of(files: Files, texts: Mapping[str, bytes]) -> Patch:
    """The patch that gives some files new texts.

    `texts` has the new text of each file, by its real path.

    Inside a repository, `git apply` starts each path at its top, even in a folder that it does not track.
    """
    repository = Path(files.tree.repository)
    top = work_tree_around(repository) or repository
    pieces, changed = [], []
    for real in sorted(texts):
        changed.append(repository / files.listed[real])
        name = changed[-1].relative_to(top).as_posix()
        before, after = (_as_git_reads_it(top, name, data) for data in (files.data(real), texts[real]))
        pieces.append(_difference(name, before, after))
    return Patch(b"".join(pieces), top, changed)


def _as_git_reads_it(top: Path, name: str, data: bytes) -> bytes:
    """A file's bytes as git compares them.

    `git apply` takes the expansion out of `$Id$`, and converts an encoding, before it looks for a patch's lines.
    """
    with suppress(GitFailed), tempfile.TemporaryDirectory(prefix="includemap-") as objects:
        values = git(top, "check-attr", "-z", "ident", "working-tree-encoding", "--", name)[2::3]
        if any(value not in ("unspecified", "unset") for value in values):
            elsewhere = {"GIT_OBJECT_DIRECTORY": objects}
            (answer,) = git(top, "hash-object", "-w", f"--path={name}", "--stdin", stdin=data, variables=elsewhere)
            blob = answer.strip()
            return os.fsencode("\0".join(git(top, "cat-file", "blob", blob, variables=elsewhere)))
    return data


def _difference(path: str, before: bytes, after: bytes) -> bytes:
    old, new = (_quoted(side + os.fsencode(path)) for side in (b"a/", b"b/"))
    old_lines, new_lines = _GITS_LINE.findall(before), _GITS_LINE.findall(after)
    lines = list(difflib.diff_bytes(difflib.unified_diff, old_lines, new_lines, old, new))
    if not lines:
        return b""
    ended = (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
    return b"diff --git %s %s\n" % (old, new) + b"".join(ended)


def _quoted(path: bytes) -> bytes:
    escaped = _UNUSUAL.sub(lambda byte: b"\\%03o" % byte[0][0], path)
    return path if escaped == path and b" " not in path else b'"%s"' % escaped
