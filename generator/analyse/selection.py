"""Applies the `exclude` and `strip_prefix` settings to a graph."""

from collections.abc import Sequence
from dataclasses import replace

from generator.graph.lookup import matching
from generator.graph.model import File, IncludeGraph, external_file
from generator.graph.uses import without_files
from generator.problems import UserError, Warnings


def select(
    graph: IncludeGraph, exclude: Sequence[str], strip_prefix: Sequence[str], warnings: Warnings
) -> IncludeGraph:
    """Patterns see the paths as they are shown, without the prefix."""
    if strip_prefix and not graph.prefix_stripped:
        folders = sorted((prefix.replace("\\", "/").strip("/") + "/" for prefix in strip_prefix), key=len, reverse=True)
        unused = (folder for folder in folders if not any((file.path or "").startswith(folder) for file in graph.files))
        warnings += [f'strip_prefix: no path starts with "{folder}"' for folder in unused]
        graph = replace(graph, files=tuple(_stripped(file, folders) for file in graph.files), prefix_stripped=True)
    if not graph.excluded:  # else it is a saved graph, from which the files have gone already
        unused = (pattern for pattern in exclude if not matching(graph.files, [pattern.removeprefix("!")]))
        warnings += [f'exclude: the pattern "{pattern}" matches no file' for pattern in unused]
    dropped = {file.id for file in matching(graph.files, exclude)}
    graph = _without(graph, dropped, exclude) if dropped else graph
    # graph.json keeps only the names of these, and a site built from it must be the same.
    files = (external_file(file.id) if file.id in graph.unfollowed_externals else file for file in graph.files)
    return replace(graph, files=tuple(files))


def _without(graph: IncludeGraph, dropped: set[str], exclude: Sequence[str]) -> IncludeGraph:
    includes = tuple(include for include in graph.includes if dropped.isdisjoint(include.ends))
    not_followed = tuple(include for include in graph.not_followed if dropped.isdisjoint(include.ends))
    used = {include.included for include in includes} | {include.included for include in not_followed}
    # What a map says is reached may have been reached through an excluded file.
    through_dropped = any(not graph.by_id[file_id].external for file_id in dropped)
    files = tuple(
        file._replace(also_reaches=()) if through_dropped else file
        for file in graph.files
        if file.id not in dropped and (not file.external or file.id in used)
    )
    if all(file.external for file in files):
        raise UserError(f"the exclude patterns ({', '.join(exclude)}) leave no file.")
    uses = without_files(graph.uses, [include.ends for include in graph.includes], dropped)
    excluded = graph.excluded + len(dropped)
    return replace(graph, files=files, includes=includes, not_followed=not_followed, uses=uses, excluded=excluded)


def _stripped(file: File, folders: list[str]) -> File:
    path = file.path or ""
    folder = next((folder for folder in folders if path.startswith(folder)), None)
    return file._replace(path=path.removeprefix(folder)) if folder else file
