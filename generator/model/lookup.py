"""Finding files from what people type or paste: a name, or a pattern. scripts/names.js has the same rules."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from pathspec import PathSpec, Pattern

from generator.model.graph import File, IncludeGraph, external_id
from generator.model.paths import composed, ends_with, path_ends
from generator.problems import UserError, did_you_mean, some_of

_BEFORE = re.compile(
    r"""^(
        [+\d\s|-]* \#\s*(include_next|include|import)  # a line of a diff or a message: `12 | #include`
      | (In\ file\ included\ )? from(?=\ )
      | file://
    )\s*""",
    re.VERBOSE,
)
_QUOTED = re.compile(r"""^[<"'`]([^>"'`]+)""")
_POSITION = re.compile(r"(:\d+|\(\d+(,\d+)?\))([:,].*)?$|#L\d+$|:( .*)?$")
_ABSOLUTE = re.compile(r"^(/|~/|[A-Za-z]:/)")


def find_file(graph: IncludeGraph, wanted: str) -> File:
    """The one file that `wanted` names; see `files_called`."""
    matches = files_called(graph, wanted)
    if len(matches) == 1:
        return matches[0]
    if matches:
        names = {display_path(file) for file in matches}
        choices = names if len(names) == len(matches) else {file.id for file in matches}
        raise UserError(f'"{wanted}" could be {some_of(choices, 12)}. Give more of the path.')
    raise UserError(f'no file is called "{wanted}".{_hint(graph, pasted_path(wanted))}')


def _hint(graph: IncludeGraph, path: str) -> str:
    """What may have been meant by a path that names no file."""
    name = path.rpartition("/")[2]
    namesakes = [file.known_path for file in graph.files if composed(file.name) == name]
    if namesakes:
        hint = did_you_mean(path, namesakes) or f" Did you mean {some_of(namesakes)}?"
    else:
        hint = did_you_mean(name, (file.name for file in graph.files))
    holding = [display_path(file) for file in graph.files if name and name in file.name]
    if holding and not hint:
        hint = f" These hold that word: {some_of(holding)}."
    if not any(file.external for file in graph.files) and any(file.unnamed for file in graph.files):
        hint += " Maps do not name external headers."
    return hint


def files_called(graph: IncludeGraph, wanted: str) -> list[File]:
    """The files that fit an id, a path, an end of one, or a line that holds one, equally well and best."""
    path = pasted_path(wanted)
    for file_id in (wanted, external_id(path) if f"<{path}>" in wanted else wanted):
        if file_id in graph.by_id:
            return [graph.by_id[file_id]]
    # A file may really have a quote or a backslash in its name, so the text is first taken as it stands.
    for text in dict.fromkeys((composed(wanted), path)):
        fits = [(fit, file) for file in graph.files if (fit := _fit(file, text))]
        if best := max((fit for fit, _ in fits), default=0):
            return [file for fit, file in fits if fit == best]
    return []


def pasted_path(text: str) -> str:
    """The path in an #include line, a compiler's message or the like."""
    text = _BEFORE.sub("", composed(text).strip())
    text = quoted[1] if (quoted := _QUOTED.match(text)) else text
    path = posixpath.normpath(_POSITION.sub("", text).replace("\\", "/"))
    return re.sub(r"^(\.\./)+", "", path)


def _fit(file: File, path: str) -> float:
    """Higher is better, and 0 is no fit. Project files come before external headers."""
    own = composed(file.known_path)
    if own.rpartition("/")[2] != path.rpartition("/")[2]:
        return 0
    if file.external and ends_with(own, path):
        return 1000 if own == path else 0.5
    if ends_with(own, path):
        return 3000 if own == path and file.path else 2000
    # The user's path may start higher up than the graph's, or on another machine. A name alone is weak evidence.
    shared = sum(ends_with(path, end) for end in path_ends(own))
    whole, absolute = ends_with(path, own), bool(_ABSOLUTE.match(path))
    folders_unknown = file.path is None and not file.external
    if (whole and (absolute or folders_unknown)) or (shared > 1 and (whole or absolute)):
        return 4 * shared + 2 * whole + (not file.external)
    return 0


def display_path(file: File) -> str:
    return file.id if file.external else file.known_path


def matching(files: Iterable[File], patterns: Sequence[str]) -> list[File]:
    """Patterns are those of .gitignore. One in angle brackets matches external headers only."""
    if not patterns:
        return []
    for_project = _spec(pattern for pattern in patterns if not pattern.lstrip("!").startswith("<"))
    for_externals = _spec(patterns)
    found = []
    for file in files:
        spec = for_externals if file.external else for_project
        if spec.match_file(composed(file.known_path)):
            found.append(file)
    return found


def matching_folders(folders: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """The folders that a pattern names itself: `plugins/*` names `plugins/a`, and not `plugins/a/detail`."""
    patterns = [pattern.rstrip("/") for pattern in patterns]
    together = _spec(patterns)
    each = [_spec([pattern]) for pattern in patterns if not pattern.startswith("!")]

    def is_named(folder: str) -> bool:
        parent = posixpath.dirname(folder)
        return any(spec.match_file(folder) and not (parent and spec.match_file(parent)) for spec in each)

    return [folder for folder in folders if together.match_file(composed(folder)) and is_named(composed(folder))]


def _spec(patterns: Iterable[str]) -> PathSpec[Pattern]:
    return PathSpec([rule for pattern in patterns for rule in _parsed(pattern)])


@lru_cache(maxsize=1_000)
def _parsed(pattern: str) -> Sequence[Pattern]:
    try:
        return PathSpec.from_lines("gitignore", [re.sub(r"^(!?)<(.*?)>?$", r"\1/\2", composed(pattern))]).patterns
    except (ValueError, re.error) as error:
        raise UserError(f'the pattern "{pattern}" is not valid: {getattr(error, "msg", error)}') from error
