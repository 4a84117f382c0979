"""The frozen values that every later stage works from."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Literal, NamedTuple

from generator.graph.uses import Use

Evidence = Literal["stated", "deduced", "likely"]
KnownFrom = Literal["xml", "list", "dot", "svg", "map", "other maps", "listing"]

SOURCE_ENDINGS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".m", ".mm")
_SHORT_BRIEF = 160
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Replace what neither XML nor a terminal can carry."""
    return _NOT_TEXT.sub("\ufffd", text)


def external_id(spelling: str) -> str:
    return f"<{spelling}>"


class Direction(Enum):
    INCLUDES = "includes"
    INCLUDED_BY = "included-by"

    @property
    def opposite(self) -> "Direction":
        return Direction.INCLUDED_BY if self is Direction.INCLUDES else Direction.INCLUDES


class File(NamedTuple):
    """A project file or an external header. docs/graph-json.md describes each field."""

    id: str
    name: str
    path: str | None = None
    brief: str | None = None
    external: bool = False
    complete: bool = False
    doxygen_page: str | None = None
    listing: str | None = None
    path_end: str | None = None
    url: str | None = None
    known_from: KnownFrom | None = None
    dependants_complete: bool = False
    externals_complete: bool = False
    unnamed: int = 0
    also_reaches: tuple[str, ...] = ()
    lines: int | None = None

    @property
    def known_path(self) -> str:
        """As much of the path as the input tells."""
        return self.path or self.path_end or self.name

    @property
    def short_brief(self) -> str:
        """For tooltips and rows."""
        brief = self.brief or ""
        return brief if len(brief) <= _SHORT_BRIEF else brief[: _SHORT_BRIEF - 1] + "…"

    @property
    def directory(self) -> str | None:
        return None if self.path is None else self.path.rpartition("/")[0]

    @property
    def is_source(self) -> bool:
        return not self.external and self.name.lower().endswith(SOURCE_ENDINGS)


class Include(NamedTuple):
    includer: str
    included: str
    evidence: Evidence
    spelling: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class IncludeGraph:
    files: tuple[File, ...]
    includes: tuple[Include, ...]
    project: str | None = None
    lists_every_file: bool = False
    prefix_stripped: bool = False
    excluded: int = 0
    uses: tuple[Use, ...] = ()

    @cached_property
    def by_id(self) -> dict[str, File]:
        return {file.id: file for file in self.files}

    @cached_property
    def project_files(self) -> list[File]:
        return [file for file in self.files if not file.external]
