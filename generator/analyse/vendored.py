"""Notices other people's code at the top of the rankings."""

import re
from collections import Counter
from collections.abc import Sequence
from heapq import nlargest

from generator.analyse.indexed import IndexedGraph
from generator.graph.model import IncludeGraph
from generator.problems import Warnings

_VENDORED = re.compile(
    r"(.*?/)??(third[_-]?party|3rd[_-]?party|vendor(ed)?|extern(als?)?|_?deps|bundled|subprojects|googletest|"
    r"[a-z][\w+-]*[_-]v?\d+\.\d+[\w.-]*)(?=/)",
    re.IGNORECASE,
)
_TOP = 20


def suggest_exclude(graph: IncludeGraph, exclude: Sequence[str], warnings: Warnings) -> None:
    """Says nothing of a folder that `exclude` names, so that "!folder/**" keeps it without a warning."""
    matches = {file.id: _VENDORED.match(file.path or "") for file in graph.project_files}
    folders = {file_id: match[0] for file_id, match in matches.items() if match}
    if not folders or len(folders) == len(matches) or len(matches) <= _TOP:
        return
    indexed = IndexedGraph(graph)
    share: Counter[str] = Counter()
    for traversal in (indexed.up, indexed.down):
        sizes = {indexed.files[node].id: traversal.reach[node].bit_count() for node in indexed.project}
        top = (file_id for file_id in nlargest(_TOP, sizes, key=sizes.__getitem__) if sizes[file_id] > 1)
        share |= Counter(folders[file_id] for file_id in top if file_id in folders)
    crowding = [
        folder for folder, count in share.items() if 3 * count > _TOP and not any(folder in text for text in exclude)
    ]
    for folder in sorted(crowding):
        warnings.append(
            f"{folder}/ looks like vendored code, and takes {share[folder]} of the top {_TOP} places in a ranking. "
            f'In includemap.toml, exclude = ["{folder}/**"] leaves it out, and ["!{folder}/**"] keeps it.'
        )
