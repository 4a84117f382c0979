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

# How well a path fits. One that only shares some last parts with a file's gets from 4 up.
_WHOLE_PATH = 3000
_END_OF_PATH = 2000
_WHOLE_EXTERNAL = 1000
_END_OF_EXTERNAL = 0.5
_NO_FIT = 0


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
    """The files that best fit an id, a path, an end of a path, or a pasted line that holds one."""
    path = pasted_path(wanted)
    if wanted in graph.by_id:
        return [graph.by_id[wanted]]
    if external_id(path) in wanted and external_id(path) in graph.by_id:
        return [graph.by_id[external_id(path)]]
    # A file may really have a quote or a backslash in its name, so the text is first taken as it stands.
    for text in dict.fromkeys((composed(wanted), path)):
        fits = [(_fit(file, text), file) for file in graph.files]
        best = max((fit for fit, _ in fits), default=_NO_FIT)
        if best != _NO_FIT:
            return [file for fit, file in fits if fit == best]
    return []


def pasted_path(text: str) -> str:
    """The path in an #include line, a compiler's message or the like."""
    text = _BEFORE.sub("", composed(text).strip())
    if quoted := _QUOTED.match(text):
        text = quoted[1]
    path = posixpath.normpath(_POSITION.sub("", text).replace("\\", "/"))
    return re.sub(r"^(\.\./)+", "", path)


def _fit(file: File, path: str) -> float:
    """How well a typed path fits a file. Higher is better."""
    own = composed(file.known_path)
    if own.rpartition("/")[2] != path.rpartition("/")[2]:
        return _NO_FIT
    if ends_with(own, path):
        if file.external:
            return _WHOLE_EXTERNAL if own == path else _END_OF_EXTERNAL
        return _WHOLE_PATH if own == path and file.path else _END_OF_PATH

    # The user's path may start higher up than the graph's, or on another machine. A name alone is weak evidence.
    shared_parts = sum(ends_with(path, end) for end in path_ends(own))
    holds_whole_path = ends_with(path, own)
    is_absolute = bool(_ABSOLUTE.match(path))
    if shared_parts > 1:
        is_credible = holds_whole_path or is_absolute
    else:
        has_unknown_folders = file.path is None and not file.external
        is_credible = holds_whole_path and (is_absolute or has_unknown_folders)
    if not is_credible:
        return _NO_FIT
    fit = 4 * shared_parts
    if holds_whole_path:
        fit += 2
    if not file.external:
        fit += 1
    return fit


def display_path(file: File) -> str:
    return file.id if file.external else file.known_path


def matching(files: Iterable[File], patterns: Sequence[str]) -> list[File]:
    """The files that some patterns select.

    Patterns are those of .gitignore. One in angle brackets matches external headers only.
    """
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
