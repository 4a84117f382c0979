"""What the readers return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from msgspec import Struct

from generator.files import PAGE_LIMIT, read_bytes
from generator.language.directives import Directives
from generator.language.identifiers import Code
from generator.model.graph import Direction
from generator.problems import Unreadable, Warnings, not_read


class DoxygenLink(Struct, frozen=True, cache_hash=True, gc=False):
    """A link to a file's page or listing. `href` is from the site's root, unless it is a URL."""

    stem: str
    href: str
    external: bool = False


class DoxygenBox(Struct, frozen=True, gc=False):
    link: DoxygenLink | None
    title: str = ""
    label: str = ""
    number: int = 0
    centre: float = 0.0
    truncated: bool = False


@dataclass
class DoxygenPicture:
    """One include graph as Doxygen drew it. `boxes[0]` is the root, and edges lead away from it."""

    origin: str
    kind: Literal["map", "svg", "dot"]
    label: str
    boxes: list[DoxygenBox]
    edges: list[tuple[int, int]] | None = None
    root: str | None = None
    direction: Direction | None = None
    numbered: bool = False
    shows_unlinked: bool = True


class Listed(NamedTuple):
    """An entry of an #include list. The spelling keeps its quotes or angle brackets."""

    spelling: str
    link: DoxygenLink | None = None


@dataclass
class Record:
    """What a file's page, XML or row of the file index says of it.

    `lost_list` names the file that should have told `includes`, and could not be read.
    """

    id: str
    origin: str = ""
    name: str | None = None
    label: str | None = None
    tree_path: str | None = None
    brief: str | None = None
    page: str | None = None
    listing: str | None = None
    includes: list[Listed] | None = None
    directives: Directives | None = None
    code: Code | None = None
    lost_list: str | None = None
    lost_listing: bool = False


@dataclass
class Reading:
    """What readers add to. `shown` holds the pictures that a page embeds.

    If `expected`, a file that does not hold what its reader seeks is worth a warning.
    """

    record: Record = field(default_factory=lambda: Record(""))
    expected: bool = True
    pictures: list[DoxygenPicture] = field(default_factory=list)
    shown: list[tuple[str, Direction]] = field(default_factory=list)
    warnings: Warnings = field(default_factory=list)

    def read(self, reader: Callable[[bytes, str, "Reading"], None], path: str, limit: int = PAGE_LIMIT) -> bool:
        """Adds what the file tells. One that cannot be read becomes a warning, and gives False."""
        try:
            reader(read_bytes(path, limit), path, self)
        except Unreadable as error:
            self.warnings.append(not_read(path, error))
            return False
        return True


@dataclass
class Facts:
    pictures: list[DoxygenPicture] = field(default_factory=list)
    pages: list[Record] = field(default_factory=list)
    xml: list[Record] = field(default_factory=list)
    lists_every_file: bool = False
    omits_undocumented: bool = False
    has_whole_paths: bool = False
    project: str | None = None
