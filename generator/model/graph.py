"""The frozen values that every later stage works from."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec

from generator.model.bitset import HexSet

# Why an include may be needed though no name shows it.
UnnamedNeed = Literal[
    "own header",
    "umbrella",
    "conditional",
    "amid code",
    "unseen part",
    "pragma",
    "kept",
    "precompiled",
    "forced",
    "private",
    "pasted",
]
# A side effect: what a file does to code that never names it.
EffectKind = Literal[
    "specialisation",
    "overload",
    "object",
    "definition",
    "using",
    "pragma",
    "undef",
    "library macro",
    "macro call",
    "unparsed",
    "kept",  # by `IWYU pragma: always_keep`
    "excluded",  # it includes an excluded file that has one
]

Evidence = Literal["stated", "deduced", "likely"]
KnownFrom = Literal["xml", "list", "dot", "svg", "map", "other maps", "listing", "source", "compiler"]
Reason = Literal[
    "external",
    "unreadable",
    "untold",
    "pictures",
    "unnamed",
    "unreported",
    "undecided",
    "namesake",
    "no listing",
    "lost listing",
    "unstated",
    "generated",
    "withheld",
]
# Any include at all; only those of external headers; or only those that another configuration would take.
Hides = Literal["any", "externals", "skipped"]

# Stands for the text of a file that git ignores, which no site may hold.
WITHHELD = "…"

SOURCE_ENDINGS = (
    *(".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".cppm", ".ccm", ".cxxm", ".ixx"),
    *(".cu", ".hip", ".m", ".mm", ".ino", ".s", ".sx"),
)
CODE_ENDINGS = (*SOURCE_ENDINGS, ".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inl", ".ipp", ".tpp", ".txx", ".tcc")
# Names that mean nothing else to CMake or Meson.
PLAIN_HEADER = re.compile(r"<[\w./+-]+>")
PLAIN_TARGET = re.compile(r"[\w.+-]+")
_SHORT_BRIEF = 160
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Use(msgspec.Struct, frozen=True, omit_defaults=True, gc=False, rename={"user": "from", "used": "to"}):
    """What one file takes from another.

    `names` has the first few, each with a line of the user; `more` counts the rest.

    Every include between project files whose includer was read has an entry, if need be with no names. `via` is the
    file to include, where `used` is only a part of it.
    """

    user: str
    used: str
    names: dict[str, int] = {}
    more: int = 0
    via: str | None = None
    reason: UnnamedNeed | None = None


def printable(text: str) -> str:
    """Replace what neither XML nor a terminal can carry."""
    return text if text.isprintable() else _NOT_TEXT.sub("\ufffd", text)


def external_id(spelling: str) -> str:
    return f"<{spelling}>"


class Direction(Enum):
    INCLUDES = "includes"
    INCLUDED_BY = "included-by"

    @property
    def opposite(self) -> "Direction":
        return Direction.INCLUDED_BY if self is Direction.INCLUDES else Direction.INCLUDES


class Gap(NamedTuple):
    """Why some of a file's includes may be missing. `text` is the line or the file at fault."""

    reason: Reason
    hides: Hides = "any"
    line: int | None = None
    text: str | None = None


class Effect(msgspec.Struct, frozen=True, omit_defaults=True):
    """A file's first side effect, such as a #pragma or a global object."""

    kind: EffectKind
    line: int | None = None


class MacroTest(NamedTuple):
    """A line at which a file tests a macro that another, the `definer`, defines or may define."""

    definer: str
    line: int


class File(NamedTuple):
    """A project file or an external header. docs/graph-json.md describes each field."""

    id: str
    name: str
    path: str | None = None
    brief: str | None = None
    external: bool = False
    doxygen_page: str | None = None
    listing: str | None = None
    path_end: str | None = None
    url: str | None = None
    known_from: KnownFrom | None = None
    dependants_complete: bool = False
    unnamed: int = 0
    also_reaches: tuple[str, ...] = ()
    lines: int | None = None
    gaps: tuple[Gap, ...] = ()
    built: bool = False
    effect: Effect | None = None
    shares_names: tuple[str, ...] = ()
    public_header: str | None = None
    standard_headers: tuple[str, ...] = ()
    used_externals: tuple[str, ...] = ()
    code_lines: int | None = None
    ignored: bool = False
    generated: bool = False
    configures_libraries: bool = False
    test_lines: tuple[int, ...] = ()
    open_test_lines: tuple[int, ...] = ()
    tests_macros_of: tuple[MacroTest, ...] = ()
    has_check: bool = False
    names_no_library: bool = False
    # These two are stored under the key `effect`.
    kept_by_setting: bool = False
    effect_unrecorded: bool = False

    @property
    def may_have_effect(self) -> bool:
        """Whether removing an include of it may change code that never names it."""
        return bool(self.effect) or self.kept_by_setting or self.effect_unrecorded

    @property
    def is_scanned(self) -> bool:
        """Whether we read the file itself, and not another tool's account of it."""
        return self.known_from in ("source", "compiler")

    @property
    def complete(self) -> bool:
        """Whether all its includes of project files are known, in the configuration that was read."""
        return all(gap.hides != "any" for gap in self.gaps)

    @property
    def externals_complete(self) -> bool:
        """Whether its includes of external headers are all known too, by name."""
        return all(gap.hides == "skipped" for gap in self.gaps)

    @property
    def known_path(self) -> str:
        """As much of the path as the input tells."""
        return self.path or self.path_end or self.name

    @property
    def short_brief(self) -> str:
        """The brief, cut to fit a tooltip or a row."""
        brief = self.brief or ""
        if len(brief) <= _SHORT_BRIEF:
            return brief
        return brief[: _SHORT_BRIEF - 1] + "…"

    @property
    def directory(self) -> str | None:
        return None if self.path is None else self.path.rpartition("/")[0]

    @property
    def is_source(self) -> bool:
        return not self.external and self.name.lower().endswith(SOURCE_ENDINGS)


def external_file(file_id: str, url: str | None = None) -> File:
    return File(file_id, file_id[1:-1], external=True, url=url, gaps=(Gap("external"),))


class Include(NamedTuple):
    """An include that is followed. `condition` is that of the #if under which it stands, where that is known.

    `skipped_by` has the groups of commands that open the includer and do not take this include. If it
    `needs_command`, only a command shows that it is taken: the code alone leaves that open.
    """

    includer: str
    included: str
    evidence: Evidence
    spelling: str | None = None
    line: int | None = None
    condition: str | None = None
    skipped_by: HexSet = ""
    needs_command: bool = False

    @property
    def ends(self) -> tuple[str, str]:
        return self.includer, self.included


class NotFollowed(NamedTuple):
    """An include that only another configuration or search path would take, under the preprocessor's `condition`."""

    includer: str
    included: str
    spelling: str
    line: int
    condition: str

    @property
    def ends(self) -> tuple[str, str]:
        return self.includer, self.included


class Unit(NamedTuple):
    """A translation unit: its source, the libraries' files that it opened, and their lines."""

    source: str
    opened: HexSet
    lines: int


class Libraries(msgspec.Struct, frozen=True):
    """The files outside the project that the compiler read. They have numbers, and no names."""

    lines: tuple[int, ...]
    includes: tuple[tuple[int, ...], ...]
    externals: dict[str, tuple[int, ...]]
    units: tuple[Unit, ...]


class BuildTarget(msgspec.Struct, frozen=True):
    """A library or program of the build. If it `mixes_languages`, a precompiled header must be kept to one of them.

    If it `shares`, it loads the first target's precompiled header.
    """

    name: str
    mixes_languages: bool = False
    shares: bool = False


class Precompile(msgspec.Struct, frozen=True):
    """Libraries' `headers` worth precompiling for sources with the same flags, and their `lines` in each source."""

    language: Literal["c", "c++"]
    headers: tuple[str, ...]
    lines: dict[str, int]
    targets: tuple[BuildTarget, ...] = ()
    build: str | None = None


class CommandGroup(msgspec.Struct, frozen=True):
    """Compile commands of one build that take the same includes in every file that two of them open.

    So whatever the group's includes lead to from a file, each of its commands that opens the file opens too.
    `build` is None if there is only one. Unless the compiler was `asked`, the group has only the certain includes.
    """

    build: str | None
    asked: bool
    sources: tuple[str, ...]


class Commands(msgspec.Struct, frozen=True):
    """Which commands open which files. `opened_by` has a set of `groups` for each file's id."""

    groups: tuple[CommandGroup, ...]
    opened_by: dict[str, HexSet]


@dataclass(frozen=True)
class IncludeGraph:
    """All that is known of a project's files and includes. graph.json stores it.

    No pair of files is in both `includes` and `not_followed`.
    """

    files: tuple[File, ...]
    includes: tuple[Include, ...]
    project: str | None = None
    lists_every_file: bool = False
    prefix_stripped: bool = False
    excluded: int = 0
    uses: tuple[Use, ...] = ()
    not_followed: tuple[NotFollowed, ...] = ()
    omits_undocumented: bool = False
    libraries: Libraries | None = None
    commands: Commands | None = None
    precompile: tuple[Precompile, ...] = ()

    @cached_property
    def by_id(self) -> dict[str, File]:
        return {file.id: file for file in self.files}

    @cached_property
    def project_files(self) -> list[File]:
        return [file for file in self.files if not file.external]

    @property
    def has_advice(self) -> bool:
        """Whether anything is known from which to tell a spare include."""
        return bool(self.uses or self.libraries)

    @cached_property
    def is_scanned(self) -> bool:
        return any(file.is_scanned for file in self.project_files)

    @cached_property
    def is_from_doxygen(self) -> bool:
        """Whether Doxygen's output was read. Only then may a message tell the user to change Doxygen's settings."""
        return not self.is_scanned and any(file.known_from or file.doxygen_page for file in self.project_files)

    @cached_property
    def unfollowed_externals(self) -> set[str]:
        """The external headers that only not-followed includes name. They are in `files`, but in no count."""
        named = {include.included for include in self.not_followed if self.by_id[include.included].external}
        if not named:
            return set()
        return named - {include.included for include in self.includes}
