"""The keys and types that a graph.json may have. msgspec checks a file against them."""

from typing import Annotated

import msgspec

from generator.graph.model import Evidence, Hides
from generator.graph.uses import Use

ENDS = {"includer": "from", "included": "to"}

_Name = Annotated[str, msgspec.Meta(min_length=1)]
_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class StoredGap(msgspec.Struct):
    reason: str
    hides: Hides = "any"
    line: _Count | None = None
    text: str | None = None


class StoredFile(msgspec.Struct):
    id: _Name
    name: _Name
    path: str | None = None
    brief: str | None = None
    external: bool | None = None
    doxygen_page: str | None = None
    listing: str | None = None
    path_end: str | None = None
    url: str | None = None
    known_from: str | None = None
    complete: bool | None = None
    externals_complete: bool | None = None
    dependants_complete: bool | None = None
    gaps: list[StoredGap] | None = None
    unnamed: _Count | None = None
    also_reaches: list[str] | None = None
    lines: _Count | None = None
    built: bool | None = None
    page: object = None


class StoredInclude(msgspec.Struct, rename=ENDS):
    includer: _Name
    included: _Name
    evidence: Evidence
    spelling: str | None = None
    line: _Count | None = None
    condition: str | None = None


class StoredNotFollowed(msgspec.Struct, rename=ENDS):
    includer: _Name
    included: _Name
    spelling: _Name
    line: _Count
    condition: _Name


class StoredVersion(msgspec.Struct):
    format: int | None = None


class StoredGraph(msgspec.Struct):
    files: list[StoredFile]
    includes: list[StoredInclude]
    not_followed: list[StoredNotFollowed] | None = None
    uses: tuple[Use, ...] = ()
    project: str | None = None
    excluded: _Count | None = None
    lists_every_file: bool | None = None
    prefix_stripped: bool | None = None
    omits_undocumented: bool | None = None
