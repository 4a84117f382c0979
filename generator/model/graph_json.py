"""graph.json, written and read. docs/graph-json.md is its specification."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, get_args

import msgspec

from generator.model.graph import (
    Effect,
    Evidence,
    File,
    Gap,
    Hides,
    Include,
    IncludeGraph,
    KnownFrom,
    Libraries,
    NotFollowed,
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
    effect: Effect | None = None
    shares_names: tuple[str, ...] = ()
    public_header: str | None = None
    standard_headers: tuple[str, ...] = ()
    code_lines: _Count | None = None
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
    records_effects: bool = False
    libraries: Libraries | None = None


def to_json(graph: IncludeGraph) -> str:
    """One file or include on each line, so that a change to the project is a small diff."""
    stems = page_stems(graph)
    files = (file for file in graph.files if file.id not in graph.unfollowed_externals)
    tables: dict[str, Iterable[object]] = {
        "files": (_file_entry(file) | {"page": f"{stems[file.id]}.html"} for file in files),
        "includes": map(_entry, graph.includes),
        "not_followed": (StoredNotFollowed(*include) for include in graph.not_followed),
        "uses": graph.uses,
    }
    settings = ("project", "excluded", "lists_every_file", "prefix_stripped", "omits_undocumented")
    head = _line({"format": FORMAT} | {key: getattr(graph, key) for key in settings} | {"records_effects": True})
    tail = f',\n"libraries": {msgspec.json.encode(graph.libraries).decode()}' if graph.libraries else ""
    bodies = {key: ",\n".join(map(_line, rows)) for key, rows in tables.items()}
    return head[:-1] + "".join(f',\n"{key}": [\n{body}\n]' for key, body in bodies.items()) + tail + "}\n"


def _line(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def _file_entry(file: File) -> dict[str, object]:
    entry = {key: value for key, value in file._asdict().items() if value or key in _ALWAYS_WRITTEN}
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
    files = [_read_file(entry, closed) for entry in stored.files]
    if stored.not_followed is None and any(entry.page for entry in stored.files):
        # We wrote it, in a release that did not look for includes under #if.
        files = [
            file._replace(gaps=(*file.gaps, Gap("unstated", "skipped"))) if file.complete else file for file in files
        ]
    if stored.uses and not stored.records_effects and any(entry.page for entry in stored.files):
        files = [file if file.external else file._replace(effect=Effect("unrecorded")) for file in files]
    _refuse_repeats("id", (file.id for file in files))
    if not stored.prefix_stripped:  # two prefixes can leave one path
        _refuse_repeats("path", (file.path for file in files if file.path and not file.external))
    includes: dict[tuple[str, str], Include] = {}
    for include in (Include(**_fields(entry)) for entry in stored.includes):
        rivals = includes.get(include.ends, include), include
        includes[include.ends] = min(rivals, key=lambda rival: _STRONGEST_FIRST.index(rival.evidence))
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
    )
    _check_references(graph)
    return graph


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
    """Those that have a value, with their text fit to show."""
    fields = msgspec.structs.asdict(entry).items()
    return {
        key: printable(value) if isinstance(value, str) else value for key, value in fields if value not in (None, "")
    }


def _read_file(entry: StoredFile, closed: bool) -> File:
    if "\0" in f"{entry.id}{entry.name}{entry.path}":
        raise Unreadable(f'the file "{printable(entry.path or entry.id)}" has a NUL in its id, name or path')
    fields = {key: value for key, value in _fields(entry).items() if key in File._fields}
    fields["known_from"] = entry.known_from if entry.known_from in get_args(KnownFrom) else None
    fields["also_reaches"] = tuple(map(printable, entry.also_reaches or ()))
    fields["gaps"] = (Gap("external"),) if entry.external else tuple(map(_read_gap, entry.gaps or ()))
    fields.setdefault("dependants_complete", closed)
    file = File(**fields)
    if file.complete and not entry.complete:
        return file._replace(gaps=(*file.gaps, Gap("unstated")))
    if file.externals_complete and entry.externals_complete is False:
        return file._replace(gaps=(*file.gaps, Gap("unnamed" if file.unnamed else "unstated", "externals")))
    return file


def _read_gap(entry: StoredGap) -> Gap:
    if entry.reason not in get_args(Reason):  # a later release may know more
        entry.reason = "unstated"
    return Gap(**_fields(entry))


def _refuse_repeats(key: str, values: Iterable[str]) -> None:
    for value, count in Counter(values).most_common(1):
        if count > 1:
            raise Unreadable(f'two files have the {key} "{value}"')


def _check_references(graph: IncludeGraph) -> None:
    includes: list[Include | NotFollowed] = [*graph.includes, *graph.not_followed]
    named = {
        "an include": (end for include in includes for end in include.ends),
        "also_reaches": (other for file in graph.files for other in file.also_reaches),
        "a file": (other for file in graph.files for other in (*file.shares_names, file.public_header) if other),
        "libraries": (unit.source for unit in graph.libraries.units) if graph.libraries else (),
        "a use": (end for use in graph.uses for end in (use.user, use.used)),
    }
    for what, ids in named.items():
        if (unknown := next((file_id for file_id in ids if file_id not in graph.by_id), None)) is not None:
            raise Unreadable(f'{what} names "{printable(unknown)}", which is not among its files')
    if libraries := graph.libraries:
        parts = [part for some in (*libraries.includes, *libraries.externals.values()) for part in some]
        is_whole = len(libraries.includes) == len(libraries.lines) and all(0 <= n < len(libraries.lines) for n in parts)
        if (
            not is_whole
            or min(libraries.lines, default=0) < 0
            or not all(re.fullmatch("[0-9a-f]+", unit.opened) for unit in libraries.units)
        ):
            raise Unreadable("its libraries do not fit together")
    for include in includes:
        if graph.by_id[include.includer].external:
            raise Unreadable(f'the external header "{include.includer}" has includes of its own')
