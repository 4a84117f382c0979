"""The includes of tests/sample, read from its sources and not through Doxygen."""

import os
import re

from tests.support.doxygen import SAMPLE

_NOT_FOLLOWED = re.compile(r"/\*.*?\*/|#if 0\n.*?#endif|#ifdef KILN_NEVER_DEFINED\n.*?#endif", re.DOTALL)


def true_includes():
    """{path: [(target, spelling, line), ...]}. An external target is its spelling."""
    found = {}
    for path in sorted(path for path in SAMPLE.rglob("*") if path.is_file()):
        text = _NOT_FOLLOWED.sub(lambda match: "\n" * match[0].count("\n"), path.read_text(encoding="utf-8"))
        found[path.relative_to(SAMPLE).as_posix()] = [
            (_resolve(path, line.split()[1]), line.split()[1], number)
            for number, line in enumerate(text.splitlines(), start=1)
            if line.startswith("#include")
        ]
    return found


def _resolve(includer, spelling):
    for folder in (includer.parent, SAMPLE / "include"):
        if spelling[0] == '"' and (target := folder / spelling[1:-1]).exists():
            return os.path.relpath(target, SAMPLE).replace(os.sep, "/")
    return spelling


def true_edges(*, externals=True):
    pairs = {(path, target) for path, includes in true_includes().items() for target, _, _ in includes}
    return {pair for pair in pairs if externals or pair[1][0] != "<"}


def found_edges(graph):
    """Proved includes, with each file called by the one true path that ends in what the graph knows of it."""
    paths = list(true_includes())

    def true_path(file_id):
        file = graph.by_id[file_id]
        if file.external:
            return file.id
        (path,) = (path for path in paths if f"/{path}".endswith(f"/{file.known_path}"))
        return path

    return {(true_path(a), true_path(b)) for a, b, how, *_ in graph.includes if how != "likely"}
