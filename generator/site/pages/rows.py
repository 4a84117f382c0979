"""Rows that several kinds of page show."""

from generator.analyse.indexed import Edge, IndexedGraph
from generator.site.addresses import Addresses
from generator.site.values import Link, Row


class EdgeRow(Row, frozen=True):
    macro = "edge_row"
    includer: Link
    line: Link | None
    included: Link
    likely: bool


def edge_row(indexed: IndexedGraph, addresses: Addresses, edge: Edge) -> EdgeRow:
    includer, included = edge
    line = addresses.line_of(includer, indexed.includes[edge].line)  # `indexed` may follow more than `addresses` knows
    return EdgeRow(addresses.links[includer], line, addresses.links[included], edge in indexed.likely)
