"""What every question needs to know of a file. It is far smaller, and quicker to make, than a `Scan`.

Most directives are #defines on which no include depends: Linux has four million. An outline keeps only a hash of each
macro's name, which is enough to find the few files that have to be scanned in full.
"""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from generator.language.directives import INCLUDING, Directives, Line, defined_name, with_their_conditionals
from generator.model.graph import printable
from generator.source.scan import count_lines, directives_of, find_directives, parsed, token_pattern, without_comments

_HASH_SIZE = 8
_LONGEST_BRIEF = 1000
_FILE_COMMAND = re.compile(r"[@\\]file\b(?:[ \t]+(?![@\\])\S+)?")
_COMMENT_MARKS = re.compile(r"\A/\*[*!]*|(?<!\*)\*++/\Z|^[ \t]*(?://[/!]*|\*+(?!/))", re.MULTILINE)
_BRIEF = re.compile(r"[@\\](?:brief|short)\b\s*(.*?)(?=\n\s*(?:\n|[@\\](?![abcep] |ref )\w)|\Z)", re.DOTALL)
_FIRST_PARAGRAPH = re.compile(r"\s*+(?![@\\])(.*?)(?=\n\s*(?:\n|[@\\](?![abcep] |ref )\w)|\Z)", re.DOTALL)


class Outline(NamedTuple):
    """A file's includes, and a little more.

    `conditionals` has the #if, #else and #endif lines of each group that holds an include.

    `macro_hashes` joins the `name_hash` of each macro that the file changes.
    """

    directives: Directives
    conditionals: list[Line]
    macro_hashes: bytes
    has_directives: bool
    length: int
    brief: str | None


def name_hash(name: str) -> bytes:
    return blake2b(name.encode(), digest_size=_HASH_SIZE).digest()


def hashes_in(joined: bytes) -> Iterable[int]:
    return memoryview(joined).cast("Q")


def outline(text: str) -> Outline:
    bare = without_comments(text)
    macros: set[str] = set()
    lines = [line for _, line in parsed(bare, _without_runs_of_defines(find_directives(bare), macros))]
    directives = directives_of(lines)
    if not directives.guard and _opens_with_a_test(lines):  # its guard's #define may be anywhere
        lines = [line for _, line in parsed(bare, find_directives(bare))]
        directives = directives_of(lines)
    macros.update(name for name in map(defined_name, lines) if name is not None)
    around_includes = with_their_conditionals(lines, lambda line: line.keyword in INCLUDING)
    return Outline(
        directives=directives,
        conditionals=[line for line in around_includes if line.keyword not in INCLUDING],
        macro_hashes=b"".join(map(name_hash, macros)),
        has_directives=bool(lines),
        length=count_lines(text),
        brief=_brief(text),
    )


def _without_runs_of_defines(matches: Iterable[re.Match[str]], macros: set[str]) -> Iterator[re.Match[str]]:
    """Keeps the first #define of a run, which may be a guard's, and any that may name a header. Notes the others."""
    follows_a_define = False
    for found in matches:
        text, macro = found.groups()
        if macro and follows_a_define and not text.rstrip().endswith(('"', ">")):
            macros.add(macro)
        else:
            follows_a_define = bool(macro)
            yield found


def _opens_with_a_test(lines: Iterable[Line]) -> bool:
    for line in lines:
        if line.keyword in INCLUDING:
            return False
        if line.keyword.startswith("if"):
            return True
    return False


def _brief(text: str) -> str | None:
    """What follows @brief in the comment with @file, or else that comment's first paragraph."""
    # Looking for one character is many times quicker than for a word.
    if not any(sign in text and f"{sign}file" in text for sign in "@\\"):
        return None
    for token in token_pattern(text).finditer(text):
        if token[0][0] == "/" and _FILE_COMMAND.search(token[0]):
            comment = _COMMENT_MARKS.sub("", token[0])
            found = _BRIEF.search(comment) or _FIRST_PARAGRAPH.match(_FILE_COMMAND.split(comment, 1)[-1])
            words = found[1].split() if found else []
            return printable(" ".join(words))[:_LONGEST_BRIEF] or None
    return None
