"""Finding files from what people type: a name, or a pattern."""

from collections.abc import Callable, Iterable, Sequence

from generator.graph.model import File, IncludeGraph
from generator.graph.naming import ends_with
from generator.problems import UserError, did_you_mean, some_of


def find_file(graph: IncludeGraph, wanted: str) -> File:
    """The file with this id, path or unique end of a path. Project files come before external headers."""
    if wanted in graph.by_id:
        return graph.by_id[wanted]
    path = wanted.replace("\\", "/").removeprefix("./")
    externals = [file for file in graph.files if file.external]
    tests: list[tuple[list[File], Callable[[File], bool]]] = [
        (graph.project_files, lambda file: file.path == path),
        (graph.project_files, lambda file: ends_with(file.known_path, path)),
        (externals, lambda file: file.name == path),
        # Maps often tell only a file's name, while the user knows its whole path.
        (graph.project_files, lambda file: file.path is None and ends_with(path, file.known_path)),
        (externals, lambda file: ends_with(file.name, path)),
    ]
    for files, test in tests:
        matches = [file for file in files if test(file)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            names = {display_path(file) for file in matches}
            choices = names if len(names) == len(matches) else {file.id for file in matches}
            raise UserError(f'"{wanted}" could be {some_of(choices, 12)}. Give more of the path.')
    name = path.rpartition("/")[2]
    hint = did_you_mean(path, (file.known_path for file in graph.files if file.name == name))
    hint = hint or did_you_mean(name.strip("<>"), (file.name for file in graph.files))
    if not hint and (holding := [display_path(file) for file in graph.files if name.strip("<>") in file.name]):
        hint = f" These hold that word: {some_of(holding)}."
    if not externals and any(file.unnamed for file in graph.files):
        hint += " Maps do not name external headers."
    raise UserError(f'no file is called "{wanted}".{hint}')


def display_path(file: File) -> str:
    return file.id if file.external else file.known_path


def matching(files: Iterable[File], patterns: Sequence[str]) -> list[File]:
    """Patterns are those of .gitignore. One in angle brackets matches external headers only."""
    if not patterns:
        return []
    import pathspec

    bare = [pattern for pattern in patterns if not pattern.lstrip("!").startswith("<")]
    unbracketed = [pattern.replace("<", "/", 1).removesuffix(">") for pattern in patterns]
    try:
        project = pathspec.PathSpec.from_lines("gitignore", bare)
        external = pathspec.PathSpec.from_lines("gitignore", unbracketed)
    except ValueError as error:
        raise UserError(f"bad pattern among {', '.join(patterns)}: {error}") from error
    return [file for file in files if (external if file.external else project).match_file(file.known_path)]
