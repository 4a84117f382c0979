"""The tree of a project's directories, and the umbrella headers that stand for them."""

from dataclasses import dataclass, field

from generator.analysis.indexed import IndexedGraph
from generator.model.digraph import Node
from generator.model.paths import folded


@dataclass
class Directory:
    """A directory of the project. `files` lie directly in it; `file_count` counts those below it too."""

    path: str
    files: list[Node] = field(default_factory=list)
    children: dict[str, "Directory"] = field(default_factory=dict)
    file_count: int = 0

    def all_files(self) -> list[Node]:
        """The files in it and below it."""
        below = [self]
        for directory in below:
            below += directory.children.values()
        return [node for directory in below for node in directory.files]


def directory_tree(indexed: IndexedGraph) -> dict[str, Directory]:
    """Every directory by path, parents first; the root's path is empty. Files of unknown path are in none."""
    root = Directory("")
    found = {"": root}
    placed = (node for node in indexed.project if indexed.files[node].path is not None)
    for node in sorted(placed, key=lambda node: (indexed.files[node].directory or "").casefold()):
        directory = root
        root.file_count += 1
        for name in filter(None, (indexed.files[node].directory or "").split("/")):
            if name not in directory.children:
                path = f"{directory.path}/{name}".lstrip("/")
                found[path] = directory.children[name] = Directory(path)
            directory = directory.children[name]
            directory.file_count += 1
        directory.files.append(node)
    return found


def find_umbrellas(indexed: IndexedGraph, tree: dict[str, Directory]) -> dict[Node, str]:
    """Each header that is named for a directory beside it and includes from there, with that directory's path.

    `boost/asio.hpp` is the umbrella of `boost/asio/`. Its includes may all stand under an #if.
    """
    candidates = {}
    for directory in tree.values():
        by_name = {folded(name): child for name, child in directory.children.items()}
        if not by_name:
            continue
        for node in directory.files:
            file = indexed.files[node]
            named_for = by_name.get(folded(file.name.partition(".")[0]))
            if named_for and not file.is_source:
                candidates[node] = named_for.path

    umbrellas = {}
    for includer, included in (*indexed.includes, *indexed.not_followed):
        path = candidates.get(includer)
        if path and (indexed.files[included].path or "").startswith(f"{path}/"):
            umbrellas[includer] = path
    return umbrellas
