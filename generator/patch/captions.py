"""Headings for the pictures that Doxygen did not draw, in the site's own language where a page shows how."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from generator.formats.patch_marks import unpatch
from generator.graph.model import Direction, File
from generator.problems import Unreadable
from generator.read.pages import embeds
from generator.text import decode, plain, read_bytes

NAME = "\0"
_ENGLISH = {Direction.INCLUDES: f"What {NAME} includes:", Direction.INCLUDED_BY: f"What includes {NAME}:"}
_HEADING = re.compile(rb'class="dynheader[^<>]*>(.*?)</div>', re.DOTALL)
_PAGES_TRIED = 40


def captions(root: Path, files: Iterable[File]) -> dict[Direction, str]:
    """NAME stands for the file's name in each."""
    found: dict[Direction, str] = {}
    for file in islice(files, _PAGES_TRIED):
        with suppress(Unreadable):
            page = unpatch(read_bytes(str(root / (file.doxygen_page or ""))))[0]
            for embed in embeds(page, file.doxygen_page or "", file.known_path):
                if headings := _HEADING.findall(page, max(0, embed.start - 2000), embed.start):
                    name = re.compile(rf"(?<![A-Za-z0-9_]){re.escape(file.name)}(?![A-Za-z0-9_])")
                    found.setdefault(embed.direction, name.sub(NAME, plain(decode(headings[-1]))))
        if len(found) == len(Direction):
            break
    return _ENGLISH | found
