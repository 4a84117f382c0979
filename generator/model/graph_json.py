"""graph.json, written and read. docs/graph-json.md is its specification."""

import io
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, Literal, get_args

import msgspec

from generator.model.bitset import from_hex
from generator.model.graph import (
    PLAIN_HEADER,
    PLAIN_TARGET,
    Commands,
    Effect,
    EffectKind,
    Evidence,
    File,
    Gap,
    Hides,
    Include,
    IncludeGraph,
    KnownFrom,
    Libraries,
    MacroTest,
    NotFollowed,
    Precompile,
    Reason,
    Use,
    external_file,
    printable,
)
from generator.model.paths import page_stems
from generator.problems import Unreadable

ENDS = {"includer": "from", "included": "to"}

_Name = Annotated[str, msgspec.Meta(min_length=1)]
_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]

FORMAT = 1

_ALWAYS_WRITTEN = ("id", "name", "path", "brief", "external", "doxygen_page", "dependants_complete", "lines")
_STRONGEST_FIRST = get_args(Evidence)
_HEX_SET = re.compile("[0-9a-f]*")


class StoredGap(msgspec.Struct):
    reason: str
    hides: Hides = "any"
    line: _Count | None = None
    text: str | None = None


class StoredEffect(msgspec.Struct, frozen=True, omit_defaults=True):
    """Format 1 has one key for three things: a side effect, the setting `keep`, and that no effect was looked for."""

    kind: Literal[EffectKind, "unrecorded"]
    line: int | None = None


_KEPT_BY_SETTING = StoredEffect("kept")
_UNRECORDED = StoredEffect("unrecorded")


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
    effect: StoredEffect | None = None
    shares_names: tuple[str, ...] = ()
    public_header: str | None = None
    standard_headers: tuple[str, ...] = ()
    used_externals: tuple[str, ...] = ()
    code_lines: _Count | None = None
    ignored: bool = False
    generated: bool = False
    configures_libraries: bool = False
    test_lines: tuple[_Count, ...] = ()
    open_test_lines: tuple[_Count, ...] = ()
    tests_macros_of: tuple[MacroTest, ...] = ()
    has_check: bool = False
    names_no_library: bool = False
    page: object = None


class StoredInclude(msgspec.Struct, rename=ENDS):
    includer: _Name
    included: _Name
    evidence: Evidence
    spelling: str | None = None
    line: _Count | None = None
    condition: str | None = None
    skipped_by: str = ""
    needs_command: bool = False


class StoredNotFollowed(msgspec.Struct, rename=ENDS):
    includer: _Name
    included: _Name
    spelling: _Name
    line: _Count
    condition: _Name


class StoredVersion(msgspec.Struct):
    format: int | None = None


class StoredGraph(msgspec.Struct, dict=True):
    files: list[StoredFile]
    includes: list[StoredInclude]
    not_followed: list[StoredNotFollowed] | None = None
    uses: tuple[Use, ...] = ()
    project: str | None = None
    excluded: _Count | None = None
    lists_every_file: bool | None = None
    prefix_stripped: bool | None = None
    omits_undocumented: bool | None = None
    records_effects: bool = False
    libraries: Libraries | None = None
    commands: Commands | None = None
    precompile: tuple[Precompile, ...] = ()

    @cached_property
    def is_ours(self) -> bool:
        """Whether includemap wrote it. No other program names pages."""
        return any(entry.page for entry in self.files)


def to_json(graph: IncludeGraph) -> bytes:
    """The text of graph.json, in UTF-8.

    One file or include on each line, so that a change to the project is a small diff.
    """
    stems = page_stems(graph)
    files = (file for file in graph.files if file.id not in graph.unfollowed_externals)
    head = {
        "format": FORMAT,
        "project": graph.project,
        "excluded": graph.excluded,
        "lists_every_file": graph.lists_every_file,
        "prefix_stripped": graph.prefix_stripped,
        "omits_undocumented": graph.omits_undocumented,
        "records_effects": True,
    }
    tables: dict[str, Iterable[object]] = {
        "files": (_file_entry(file) | {"page": f"{stems[file.id]}.html"} for file in files),
        "includes": map(_entry, graph.includes),
        "not_followed": (StoredNotFollowed(*include) for include in graph.not_followed),
        "uses": graph.uses,
    }
    # One buffer, since a large graph takes a hundred megabytes, and a list of its lines three times that.
    text = io.BytesIO()
    text.write(_line(head).removesuffix(b"}"))
    for key, rows in tables.items():
        text.write(f',\n"{key}": [\n'.encode())
        for number, row in enumerate(rows):
            if number:
                text.write(b",\n")
            text.write(_line(row))
        text.write(b"\n]")
    for key, value in (("libraries", graph.libraries), ("commands", graph.commands), ("precompile", graph.precompile)):
        if value:
            text.write(f',\n"{key}": '.encode() + msgspec.json.encode(value))
    text.write(b"}\n")
    return text.getvalue()


def _line(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)


def _file_entry(file: File) -> dict[str, object]:
    fields = file._asdict()
    if fields.pop("effect_unrecorded"):
        fields["effect"] = _UNRECORDED
    if fields.pop("kept_by_setting"):
        fields["effect"] = _KEPT_BY_SETTING
    entry = {key: value for key, value in fields.items() if value or key in _ALWAYS_WRITTEN}
    if file.code_lines is not None:
        entry["code_lines"] = file.code_lines
    if file.gaps:
        entry["gaps"] = list(map(_entry, file.gaps))
    return entry | {"complete": file.complete, "externals_complete": file.externals_complete}


def _entry(row: Include | Gap) -> dict[str, object]:
    return {ENDS.get(key, key): value for key, value in row._asdict().items() if value}


def from_json(text: str) -> IncludeGraph:
    stored = _decode(text)
    # A graph written by another program may leave out the optional keys. It then stands as a closed world.
    closed = all(entry.complete or entry.external for entry in stored.files)
    files = [_migrated(_read_file(entry, closed=closed), stored) for entry in stored.files]
    _refuse_repeats("id", (file.id for file in files))
    if not stored.prefix_stripped:  # two prefixes can leave one path
        _refuse_repeats("path", (file.path for file in files if file.path and not file.external))
    includes = _strongest_includes(stored.includes)
    skipped = (NotFollowed(**_fields(entry)) for entry in stored.not_followed or ())
    not_followed = {include.ends: include for include in skipped if include.ends not in includes}
    unlisted = {include.included for include in not_followed.values()} - {file.id for file in files}
    files += [external_file(file_id) for file_id in unlisted if file_id.startswith("<") and file_id.endswith(">")]
    graph = IncludeGraph(
        files=tuple(sorted(files, key=lambda file: file.id)),
        includes=tuple(sorted(includes.values(), key=lambda include: include.includer)),
        not_followed=tuple(not_followed.values()),
        uses=stored.uses,
        project=printable(stored.project or "") or None,
        excluded=stored.excluded or 0,
        lists_every_file=closed if stored.lists_every_file is None else stored.lists_every_file,
        prefix_stripped=bool(stored.prefix_stripped),
        omits_undocumented=bool(stored.omits_undocumented),
        libraries=stored.libraries,
        commands=stored.commands,
        precompile=stored.precompile,
    )
    _check_references(graph)
    if graph.libraries:
        _check_libraries(graph.libraries)
    _check_commands(graph)
    _check_precompile(graph)
    return graph


def _migrated(file: File, stored: StoredGraph) -> File:
    """Marks what the release that wrote the graph did not look for."""
    if not stored.is_ours:
        return file
    if stored.not_followed is None and file.complete:
        file = file._replace(gaps=(*file.gaps, Gap("unstated", "skipped")))
    if stored.uses and not stored.records_effects and not file.external:
        file = file._replace(effect=None, kept_by_setting=False, effect_unrecorded=True)
    return file


def _strongest_includes(entries: Iterable[StoredInclude]) -> dict[tuple[str, str], Include]:
    """Of an include that is listed twice, the entry with the stronger evidence."""
    includes: dict[tuple[str, str], Include] = {}
    for entry in entries:
        include = Include(**_fields(entry))
        known = includes.setdefault(include.ends, include)
        if _STRONGEST_FIRST.index(include.evidence) < _STRONGEST_FIRST.index(known.evidence):
            includes[include.ends] = include
    return includes


def _decode(text: str) -> StoredGraph:
    try:
        if (version := msgspec.json.decode(text, type=StoredVersion).format) is None:
            raise Unreadable('it has no "format" number, so it is not a graph.json')
        if version != FORMAT:
            raise Unreadable(f"it has format {version}, and this includemap reads format {FORMAT}; upgrade it")
        return msgspec.json.decode(text, type=StoredGraph)
    except msgspec.ValidationError as error:
        raise Unreadable(f"a value is wrong or missing ({error})") from error
    except msgspec.DecodeError as error:
        raise Unreadable(f"it is not valid JSON ({error})") from error
    except RecursionError as error:
        raise Unreadable("it is nested too deeply to be a graph.json") from error


def _fields(entry: msgspec.Struct) -> dict[str, Any]:
    """The fields that have a value, with their text fit to show."""
    fields = msgspec.structs.asdict(entry).items()
    return {
        key: printable(value) if isinstance(value, str) else value for key, value in fields if value not in (None, "")
    }


def _read_file(entry: StoredFile, *, closed: bool) -> File:
    if "\0" in f"{entry.id}{entry.name}{entry.path}":
        raise Unreadable(f'the file "{printable(entry.path or entry.id)}" has a NUL in its id, name or path')
    fields = {key: value for key, value in _fields(entry).items() if key in File._fields}
    fields["known_from"] = entry.known_from if entry.known_from in get_args(KnownFrom) else None
    fields["also_reaches"] = tuple(map(printable, entry.also_reaches or ()))
    fields["gaps"] = (Gap("external"),) if entry.external else tuple(map(_read_gap, entry.gaps or ()))
    fields.setdefault("dependants_complete", closed)
    fields.pop("effect", None)
    file = _with_effect(File(**fields), entry.effect)
    if file.complete and not entry.complete:
        return file._replace(gaps=(*file.gaps, Gap("unstated")))
    if file.externals_complete and entry.externals_complete is False:
        return file._replace(gaps=(*file.gaps, Gap("unnamed" if file.unnamed else "unstated", "externals")))
    return file


def _with_effect(file: File, stored: StoredEffect | None) -> File:
    if stored is None:
        return file
    if stored == _KEPT_BY_SETTING:
        return file._replace(kept_by_setting=True)
    if stored.kind == "unrecorded":
        return file._replace(effect_unrecorded=True)
    return file._replace(effect=Effect(stored.kind, stored.line))


def _read_gap(entry: StoredGap) -> Gap:
    if entry.reason not in get_args(Reason):  # a later release may know more
        entry.reason = "unstated"
    return Gap(**_fields(entry))


def _refuse_repeats(key: str, values: Iterable[str]) -> None:
    repeated = [value for value, count in Counter(values).items() if count > 1]
    if repeated:
        raise Unreadable(f'two files have the {key} "{repeated[0]}"')


def _check_references(graph: IncludeGraph) -> None:
    includes: list[Include | NotFollowed] = [*graph.includes, *graph.not_followed]
    named: dict[str, Iterable[str]] = {
        "an include": (end for include in includes for end in include.ends),
        "also_reaches": (other for file in graph.files for other in file.also_reaches),
        "a file": (other for file in graph.files for other in (*file.shares_names, file.public_header) if other),
        "tests_macros_of": (test.definer for file in graph.files for test in file.tests_macros_of),
        "precompile": (source for group in graph.precompile for source in group.lines),
        "a use": (end for use in graph.uses for end in (use.user, use.used)),
    }
    if graph.libraries:
        named["libraries"] = (unit.source for unit in graph.libraries.units)
    if graph.commands:
        named["a group of commands"] = (source for group in graph.commands.groups for source in group.sources)
        named["opened_by"] = graph.commands.opened_by
    for what, ids in named.items():
        unknown = [file_id for file_id in ids if file_id not in graph.by_id]
        if unknown:
            raise Unreadable(f'{what} names "{printable(unknown[0])}", which is not among its files')
    for include in includes:
        if graph.by_id[include.includer].external:
            raise Unreadable(f'the external header "{include.includer}" has includes of its own')


def _check_libraries(libraries: Libraries) -> None:
    count = len(libraries.lines)
    numbers = [number for some in (*libraries.includes, *libraries.externals.values()) for number in some]
    fits = (
        len(libraries.includes) == count
        and all(0 <= number < count for number in numbers)
        and all(lines >= 0 for lines in libraries.lines)
        and all(unit.opened and _HEX_SET.fullmatch(unit.opened) for unit in libraries.units)
    )
    if not fits:
        raise Unreadable("its libraries do not fit together")


def _check_precompile(graph: IncludeGraph) -> None:
    """Refuses odd names, since they go into lines that people paste into their build."""
    for group in graph.precompile:
        has_plain_headers = all(PLAIN_HEADER.fullmatch(header) for header in group.headers)
        if not has_plain_headers or not all(PLAIN_TARGET.fullmatch(target.name) for target in group.targets):
            raise Unreadable("its precompile names a header or a target that is no plain name")


def _check_commands(graph: IncludeGraph) -> None:
    commands = graph.commands or Commands((), {})
    sets = {include.skipped_by for include in graph.includes}.union(commands.opened_by.values())
    for groups in sets:
        if not _HEX_SET.fullmatch(groups) or from_hex(groups) >> len(commands.groups):
            raise Unreadable(f'"{printable(groups)[:40]}" is not a set of its groups of commands')
