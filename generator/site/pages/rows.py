"""Rows that several kinds of page show."""

from generator.analyse.hops import line_of
from generator.analyse.indexed import Edge, IndexedGraph
from generator.site.addresses import Addresses
from generator.site.values import Link, Row


class EdgeRow(Row, frozen=True):
    macro = "edge_row"
    includer: Link
    line: Link | None
    included: Link
    likely: bool
    condition: str | None


def line_link(indexed: IndexedGraph, addresses: Addresses, edge: Edge) -> Link | None:
    """An include's line number, linked to the source where that is published."""
    return addresses.line_of(edge[0], line_of(indexed, edge))


def edge_row(indexed: IndexedGraph, addresses: Addresses, edge: Edge) -> EdgeRow:
    includer, included = (addresses.links[node] for node in edge)
    condition = indexed.possible.includes[edge].condition
    return EdgeRow(includer, line_link(indexed, addresses, edge), included, edge in indexed.likely, condition)
