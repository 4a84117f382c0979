"""An edit as lines of code: where each new include goes, and how it is spelled."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from generator.analysis.edits import Edit
from generator.analysis.indexed import IndexedGraph, derived_once
from generator.model.digraph import Edge, Node
from generator.model.paths import ends_with


class LineChange(NamedTuple):
    """In `file`, delete `line` if it `removes` a header, and put an include of each of `adds` after it."""

    file: Node
    line: int
    removes: str | None
    adds: tuple[str, ...]


class _Root(NamedTuple):
    """A folder from which includes name their files, and the quotes that they use for it."""

    folder: str
    quotes: str


def is_public(indexed: IndexedGraph, node: Node) -> bool:
    """Whether the file is a header under include/, which has users that we cannot see."""
    file = indexed.files[node]
    return not file.is_source and "/include/" in f"/{file.known_path}"


def line_changes(indexed: IndexedGraph, edit: Edit) -> list[LineChange]:
    """The lines that an edit changes. The removal comes first."""
    (includer, included), include = edit.edge, indexed.includes[edit.edge]
    adds: dict[tuple[Node, int], list[str]] = defaultdict(list)
    for addition in edit.additions:
        adds[addition.file, addition.line].append(_spelled(indexed, addition.file, addition.header))
    line = include.line or 0
    removal = LineChange(
        includer, line, include.spelling or indexed.labels[included], tuple(adds.pop((includer, line), ()))
    )
    return [removal, *(LineChange(file, after, None, tuple(names)) for (file, after), names in sorted(adds.items()))]


def _spelled(indexed: IndexedGraph, includer: Node, included: Node) -> str:
    """How to write a new include: as the includer's other includes are, or else as the project's other includes of that
    file.
    """
    file, folder = indexed.files[included], indexed.files[includer].directory or ""
    if file.external:
        written = (indexed.includes[tail, included].spelling or "" for tail in indexed.up.next[included])
        return next((spelling for spelling in written if spelling.startswith('"')), file.id)
    path = file.known_path
    own = _search_roots(indexed, ((includer, head) for head in indexed.down.next[includer]))
    # A name that is found beside its includer may work from nowhere else.
    from_afar = ((tail, included) for tail in indexed.up.next[included] if not _is_beside(indexed, (tail, included)))
    others = _search_roots(indexed, from_afar)
    for root in (*own, *others):
        name = path.removeprefix(root.folder)
        beside = posixpath.join(folder, name)
        is_shadowed = root.quotes == '""' and beside != path and beside in _paths(indexed)
        # Of two folders that both lead there, the project has settled on one.
        is_usual = not others or "/" not in name or any(root.folder == other.folder for other in others)
        if path.startswith(root.folder) and is_usual and not is_shadowed:
            return root.quotes[0] + name + root.quotes[1]
    return f'"{posixpath.relpath(path, folder or ".")}"'


@derived_once
def _paths(indexed: IndexedGraph) -> set[str]:
    return {file.known_path for file in indexed.graph.project_files}


def _root_of(indexed: IndexedGraph, edge: Edge) -> _Root | None:
    spelling, path = indexed.includes[edge].spelling or "", indexed.files[edge[1]].known_path
    if spelling.startswith(('"', "<")) and ends_with(path, spelling[1:-1]):
        return _Root(path.removesuffix(spelling[1:-1]), spelling[0] + spelling[-1])
    return None


def _is_beside(indexed: IndexedGraph, edge: Edge) -> bool:
    root = _root_of(indexed, edge)
    return bool(root and root.quotes == '""' and root.folder.rstrip("/") == indexed.files[edge[0]].directory)


def _search_roots(indexed: IndexedGraph, edges: Iterable[Edge]) -> list[_Root]:
    """The folders from which these includes name their files, the commonest first."""
    roots = Counter(root for edge in edges if (root := _root_of(indexed, edge)))
    return [root for root, _ in roots.most_common()]
