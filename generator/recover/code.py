"""Adds to the graph what the code in the listings tells."""

from dataclasses import replace

from generator.graph.model import IncludeGraph
from generator.read.facts import Facts


def with_code(graph: IncludeGraph, facts: Facts) -> IncludeGraph:
    code = {record.id: record.code for record in facts.pages + facts.xml if record.code}
    files = (file._replace(lines=code[file.id].lines) if file.id in code else file for file in graph.files)
    return replace(graph, files=tuple(files))
