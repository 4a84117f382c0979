"""Finds and reads a graph.json among the inputs."""

from collections.abc import Sequence

from generator.formats.graph_json import from_json
from generator.graph.model import IncludeGraph
from generator.problems import Unreadable, UserError
from generator.read.folders import GRAPH_JSON, Folder
from generator.text import read_text


def saved_graphs(folders: Sequence[Folder]) -> list[str]:
    return [
        folder.path(name)
        for folder in folders
        for name in folder.files
        if name == GRAPH_JSON or (name in folder.named and name.lower().endswith(".json"))
    ]


def read_saved_graph(path: str) -> IncludeGraph:
    try:
        return from_json(read_text(path))
    except Unreadable as error:
        raise UserError(f"{path} cannot be used, because {error}.") from error
