"""The paths that `check` and `affected` print, for programs that start from the repository."""

import posixpath
from collections.abc import Collection

import click

from generator.analyse.indexed import IndexedGraph
from generator.graph.lookup import display_path
from generator.graph.roots import in_repository

path_prefix = click.option("--path-prefix", metavar="DIR", help="Put this folder before the path of each file.")


def shown_paths(indexed: IndexedGraph, prefix: str | None, tracked: Collection[str]) -> list[str]:
    """Without a `prefix`, a file that is among the `tracked` ones goes by its path there."""
    paths = [display_path(file) for file in indexed.files]
    ours, externals = paths[: len(indexed.project)], paths[len(indexed.project) :]
    if prefix is not None:
        return [posixpath.normpath(posixpath.join(prefix.replace("\\", "/"), path)) for path in ours] + externals
    found = in_repository(ours, tracked) if tracked else {}
    return [found.get(path, path) for path in paths]
