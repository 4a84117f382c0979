"""Applies each of "Try these first" to a copy of real headers, and lets the compiler judge."""

import hashlib
import random
import shelve
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.projects import WORK, made_once, unpacked
from generator.analysis.advice import Edit, edits, externals_lost, try_first, uses
from generator.analysis.cuts import dropped, losers
from generator.analysis.indexed import Edge, IndexedGraph
from generator.doxygen.facts import Facts
from generator.doxygen.folders import list_folders
from generator.doxygen.reader import read_inputs
from generator.model.digraph import members
from generator.recover.assemble import recover

Changes = dict[str, str]


class Project(NamedTuple):
    package: str
    folder: str = "usr/include"
    held_out: bool = False
    needs: tuple[str, ...] = ()


PROJECTS = (
    Project("libpoco-dev"),
    Project("libtag1-dev", "usr/include/taglib"),
    Project("libxerces-c-dev"),
    Project("libgeos++-dev", held_out=True, needs=("libgeos-dev",)),
)
_UNLISTED_SAMPLED = 150


class Compiler:
    """Compiles one file at a time in a copy of `sources`, and remembers each verdict."""

    def __init__(self, sources: Path, scratch: Path, *flags: str) -> None:
        self.sources, self._copy = sources, scratch / "copy"
        shutil.rmtree(self._copy, ignore_errors=True)
        shutil.copytree(sources, self._copy)
        self._command = ["g++", "-std=c++17", "-fsyntax-only", "-w", "-Wfatal-errors", "-I.", *flags, "-xc++"]
        self._verdicts = shelve.open(scratch / "verdicts")  # noqa: SIM115

    def close(self) -> None:
        self._verdicts.close()

    def accepts(self, path: str, changes: Changes) -> bool:
        key = hashlib.sha256(repr((self._command, path, sorted(changes.items()))).encode()).hexdigest()
        if key not in self._verdicts:
            for name, text in changes.items():
                (self._copy / name).write_text(text, "latin-1")
            run = subprocess.run([*self._command, path], cwd=self._copy, capture_output=True, check=False)
            for name in changes:
                shutil.copy(self.sources / name, self._copy / name)
            self._verdicts[key] = run.returncode == 0
        return bool(self._verdicts[key])

    def breaks(self, path: str, changes: Changes) -> bool:
        return not self.accepts(path, changes) and self.accepts(path, {})


class Trial:
    def __init__(self, indexed: IndexedGraph, compiler: Compiler) -> None:
        self.indexed, self.compiler = indexed, compiler

    def path(self, node: int) -> str:
        return self.indexed.files[node].known_path

    def changes(self, edge: Edge, instead: tuple[int, ...], dependants_need: tuple[Edge, ...] = ()) -> Changes:
        """A dependant's new include follows the first that it has outside any #if."""
        indexed, texts = self.indexed, {}

        def lines_of(node: int) -> list[str]:
            return texts.setdefault(node, (self.compiler.sources / self.path(node)).read_text("latin-1").split("\n"))

        def directive(node: int) -> str:
            return f"#include <{indexed.files[node].name if node in indexed.externals else self.path(node)}>"

        lines_of(edge[0])[(indexed.includes[edge].line or 0) - 1] = "\n".join(map(directive, instead))
        for tail, head in dependants_need:
            own = [(tail, other) for other in indexed.written[tail]]
            first = min(own, key=lambda include: uses(indexed).reason(include) == "conditional")
            lines_of(tail)[(indexed.includes[first].line or 0) - 1] += f"\n{directive(head)}"
        return {self.path(node): "\n".join(lines) for node, lines in texts.items()}

    def broken_by(self, edit: Edit) -> int | None:
        """The includer, or else the first dependant, that the edit breaks."""
        indexed, includer = self.indexed, edit.edge[0]
        changes = self.changes(edit.edge, edit.instead, edit.dependants_need)
        # A dependant that has another route to the included file still reads all that it did.
        affected = {*members(losers(indexed, edit.edge)), *uses(indexed).hidden_dependants(includer)} - {includer}
        return next(
            (node for node in [includer, *sorted(affected)] if self.compiler.breaks(self.path(node), changes)), None
        )

    def can_go(self, edge: Edge) -> bool:
        """The includer compiles without the line, given the external headers that only it brings."""
        externals = externals_lost(self.indexed, edge, dropped(self.indexed, edge))
        return self.compiler.accepts(self.path(edge[0]), self.changes(edge, tuple(externals)))

    def compiles_alone(self, edge: Edge) -> bool:
        return self.compiler.accepts(self.path(edge[0]), {})


def documented(project: Project) -> IndexedGraph:
    headers = unpacked(project.package) / project.folder

    def document(folder: Path) -> None:
        settings = dict.fromkeys(("INPUT", "INCLUDE_PATH", "STRIP_FROM_PATH"), f'"{headers}"')
        settings |= dict.fromkeys(("HAVE_DOT", "GENERATE_LATEX", "WARNINGS"), "NO")
        settings |= dict.fromkeys(("RECURSIVE", "EXTRACT_ALL", "QUIET"), "YES") | {"OUTPUT_DIRECTORY": f'"{folder}"'}
        config = "".join(f"{key} = {value}\n" for key, value in settings.items())
        subprocess.run(["doxygen", "-"], input=config, text=True, check=True, capture_output=True)

    facts = read_inputs(list_folders([made_once(f"{project.package}-listings", document) / "html"], []), 1, [])
    assert isinstance(facts, Facts)
    return IndexedGraph(recover(facts, []))


def suggestions() -> Iterator[dict[str, object]]:
    return map(_judge, PROJECTS)


def _judge(project: Project) -> dict[str, object]:
    indexed, headers = documented(project), unpacked(project.package) / project.folder
    flags = [f"-I{unpacked(package)}/usr/include" for package in project.needs]
    with closing(Compiler(headers, WORK / f"{project.package}-compiled", *flags)) as compiler:
        trial, listed = Trial(indexed, compiler), try_first(edits(indexed))
        tried = [edit for edit in listed if trial.compiles_alone(edit.edge)]
        broken = {edit.edge: trial.broken_by(edit) for edit in tried}
        found = sum(trial.can_go(edit.edge) for edit in tried)
        unlisted = sorted(set(_sole_routes(indexed)) - {edit.edge for edit in listed})
        sample = random.Random(0).sample(unlisted, min(_UNLISTED_SAMPLED, len(unlisted)))
        missed = sum(trial.can_go(edge) and trial.compiles_alone(edge) for edge in sample)
    counted = [file for file in indexed.graph.project_files if file.lines is not None]
    same = sum(file.lines == (headers / file.known_path).read_bytes().count(b"\n") for file in counted)
    return {
        "Project": project.package + " (held out)" * project.held_out,
        "Lines as `wc -l`": _share(same, len(counted)),
        "Suggestions": len(listed),
        "The header compiles": _share(sum(node != edge[0] for edge, node in broken.items()), len(tried)),
        "Its dependants too": _share(sum(node is None for node in broken.values()), len(tried)),
        "Can go, listed": found,
        "Can go, unlisted": f"{missed} of {len(sample)} tried, among {len(unlisted):,}",
        "Share found": f"{found / (found + missed * len(unlisted) / len(sample)):.0%}",
    }


def _sole_routes(indexed: IndexedGraph) -> Iterator[Edge]:
    """An umbrella compiles without any of its includes, and so may a file without those under an #if."""
    for edge, include in indexed.includes.items():
        if edge[1] in indexed.project and include.line and dropped(indexed, edge) and not uses(indexed).reason(edge):
            yield edge


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.1%})"
