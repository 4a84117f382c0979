"""One step of a chain, in words."""

from collections.abc import Sequence

from generator.analyse.indexed import Edge, IndexedGraph
from generator.graph.lookup import display_path


def line_of(indexed: IndexedGraph, edge: Edge) -> int | None:
    include = indexed.includes.get(edge) or indexed.not_followed.get(edge)
    return include.line if include else None


def verb(indexed: IndexedGraph, edge: Edge) -> str:
    """A step that is no include is one where a map shows that one file reaches the other."""
    return "includes" if edge in indexed.includes or edge in indexed.not_followed else "reaches"


def caveat(indexed: IndexedGraph, edge: Edge) -> str:
    """Empty for a proved include that stands under no #if."""
    if edge in indexed.not_followed:
        return f"not followed: #if {indexed.not_followed[edge].condition}"
    if edge in indexed.clashes:
        return f"probably a name clash with the system's {indexed.includes[edge].spelling}"
    if edge in indexed.likely:
        return "likely"
    if include := indexed.includes.get(edge):
        return f"#if {include.condition}" if include.condition else ""
    return "a map shows this for certain, but not the chain"


def hop_text(indexed: IndexedGraph, edge: Edge, paths: Sequence[str] | None = None) -> str:
    """As `path:line`, which editors and CI logs turn into a link."""
    includer, included = (paths[node] if paths else display_path(indexed.files[node]) for node in edge)
    line, note = line_of(indexed, edge), caveat(indexed, edge)
    return f"{includer}{f':{line}' if line else ''} {verb(indexed, edge)} {included}{f'  ({note})' if note else ''}"
