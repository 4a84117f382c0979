"""graph.json, written and read. docs/graph-json.md is its specification."""

import json
from typing import Any, get_args

import msgspec

from generator.graph.model import Evidence, File, Include, IncludeGraph, KnownFrom, printable
from generator.graph.naming import page_stems
from generator.graph.uses import Use
from generator.problems import Unreadable

FORMAT = 1

_ALWAYS_WRITTEN = ("id", "name", "path", "brief", "external", "complete", "doxygen_page", "lines")
_TEXT_FIELDS = ("path", "brief", "doxygen_page", "listing", "path_end", "url")


def to_json(graph: IncludeGraph) -> str:
    """One file or include on each line, so that a change to the project is a small diff."""
    stems = page_stems(graph)
    encode = json.JSONEncoder(ensure_ascii=False).encode
    files = (encode(_file_entry(file) | {"page": f"{stems[file.id]}.html"}) for file in graph.files)
    includes = (encode(_include_entry(include)) for include in graph.includes)
    flags = {"lists_every_file": graph.lists_every_file, "prefix_stripped": graph.prefix_stripped}
    head = encode({"format": FORMAT, "project": graph.project, "excluded": graph.excluded} | flags)
    between = ",\n"
    tables = {"files": files, "includes": includes, "uses": map(encode, msgspec.to_builtins(graph.uses))}
    return head[:-1] + "".join(f',\n"{key}": [\n{between.join(rows)}\n]' for key, rows in tables.items()) + "}\n"


def _file_entry(file: File) -> dict[str, Any]:
    entry = {key: value for key, value in file._asdict().items() if value or key in _ALWAYS_WRITTEN}
    return entry | {
        "dependants_complete": file.dependants_complete,
        "externals_complete": file.externals_complete,
    }


def _include_entry(include: Include) -> dict[str, Any]:
    entry = {"from": include.includer, "to": include.included, "evidence": include.evidence}
    extras = {"spelling": include.spelling, "line": include.line}
    return entry | {key: value for key, value in extras.items() if value}


def from_json(text: str) -> IncludeGraph:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from error
    version = data.get("format") if isinstance(data, dict) else None
    if not isinstance(version, int):
        raise Unreadable('it has no "format" number, so it is not a graph.json')
    if version != FORMAT:
        raise Unreadable(f"it has format {version}, and this includemap reads format {FORMAT}; upgrade it")
    entries = _objects(data, "files")
    # A graph written by another program may leave out the optional keys. It then stands as a closed world.
    closed = all(entry.get("complete") or entry.get("external") for entry in entries)
    files = [_read_file(entry, closed) for entry in entries]
    includes = [_read_include(entry) for entry in _objects(data, "includes")]
    _check_references(files, includes)
    distinct = {(include.includer, include.included): include for include in includes}
    return IncludeGraph(
        files=tuple(sorted(files, key=lambda file: file.id)),
        includes=tuple(sorted(distinct.values(), key=lambda include: include.includer)),
        project=_text(data, "project"),
        lists_every_file=_value(data, "lists_every_file", bool, closed),
        excluded=_value(data, "excluded", int, 0),
        prefix_stripped=_value(data, "prefix_stripped", bool, False),
        uses=msgspec.convert(data.get("uses", ()), tuple[Use, ...]),
    )


def _read_file(entry: dict[str, Any], closed: bool) -> File:
    complete = _value(entry, "complete", bool, False)
    also_reaches = _value(entry, "also_reaches", list, [])
    known_from = entry.get("known_from")
    texts: dict[str, Any] = {key: _text(entry, key) for key in _TEXT_FIELDS}
    return File(
        id=_required(entry, "id"),
        name=_required(entry, "name"),
        external=_value(entry, "external", bool, False),
        complete=complete,
        known_from=known_from if known_from in get_args(KnownFrom) else None,
        dependants_complete=_value(entry, "dependants_complete", bool, closed),
        externals_complete=_value(entry, "externals_complete", bool, complete),
        unnamed=_value(entry, "unnamed", int, 0),
        also_reaches=tuple(printable(str(other)) for other in also_reaches),
        lines=_value(entry, "lines", int, None),
        **texts,
    )


def _read_include(entry: dict[str, Any]) -> Include:
    evidence = entry.get("evidence")
    if evidence not in ("stated", "deduced", "likely"):
        raise Unreadable(f'"evidence" must be one of {", ".join(get_args(Evidence))} in {_brief(entry)}')
    ends = _required(entry, "from"), _required(entry, "to")
    return Include(*ends, evidence, _text(entry, "spelling"), _value(entry, "line", int, None))


def _check_references(files: list[File], includes: list[Include]) -> None:
    by_id: dict[str, File] = {}
    for file in files:
        if by_id.setdefault(file.id, file) is not file:
            raise Unreadable(f'two files have the id "{file.id}"')
    named = [other for file in files for other in file.also_reaches]
    for file_id in named + [end for include in includes for end in include[:2]]:
        if file_id not in by_id:
            raise Unreadable(f'an include names "{file_id}", which is not among its files')
    for include in includes:
        if by_id[include.includer].external:
            raise Unreadable(f'the external header "{include.includer}" has includes of its own')


def _objects(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    entries = data.get(key)
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise Unreadable(f'"{key}" must be a list of objects')
    return entries


def _value(entry: dict[str, Any], key: str, kind: type, default: Any) -> Any:
    value = entry.get(key)
    if value is None:
        return default
    if not isinstance(value, kind):
        raise Unreadable(f'"{key}" has the wrong type in {_brief(entry)}')
    return value


def _text(entry: dict[str, Any], key: str) -> str | None:
    return printable(value) if (value := _value(entry, key, str, None)) else None


def _required(entry: dict[str, Any], key: str) -> str:
    if (value := _text(entry, key)) is None:
        raise Unreadable(f'"{key}" is missing from {_brief(entry)}')
    return value


def _brief(entry: dict[str, Any]) -> str:
    return json.dumps(entry)[:120]
