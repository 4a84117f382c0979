"""Chooses the edits to try, has them proved, and writes the patch."""

import tempfile
from typing import NamedTuple

from generator.analysis.compiled import compiled_lines
from generator.analysis.edits import Edit
from generator.analysis.indexed import IndexedGraph
from generator.analysis.ranking import edits, worth_a_trial
from generator.fix.patchfile import Patch, edited, patch_of
from generator.fix.prover import Prover
from generator.fix.trial import Refusal
from generator.problems import Progress
from generator.source.compiler import Runner
from generator.source.reader import Checkout


class Fixed(NamedTuple):
    """The result of `fix`. `tried` has each edit, with why it was refused."""

    tried: list[tuple[Edit, Refusal | None]]
    patch: Patch
    lines_before: int
    lines_after: int


def fix(indexed: IndexedGraph, checkout: Checkout, top: int, jobs: int | None, progress: Progress) -> Fixed:
    chosen = _chosen(indexed, checkout, top)
    with tempfile.TemporaryDirectory(prefix="includemap-") as scratch:
        prover = Prover(indexed, checkout, chosen, Runner(jobs, progress), scratch)
        prover.prove()
    files, proved = checkout.files, prover.made(prover.standing())
    texts = {path: edited(files.data(path), changes) for path, changes in prover.changes(prover.standing()).items()}
    before = saved = 0
    if compiled := compiled_lines(indexed):
        before = compiled.whole_build
        added = [edge for edit in proved for edge in edit.added]
        saved = compiled.saving({edit.edge for edit in proved}, added, indexed.project_bits)
    tried = [(edit, prover.refused.get(number)) for number, edit in enumerate(chosen)]
    return Fixed(tried, patch_of(files, texts), before, before - saved)


def _chosen(indexed: IndexedGraph, checkout: Checkout, top: int) -> list[Edit]:
    """The best suggestions, and then the best trials."""

    def path_of(edit: Edit) -> str:
        return checkout.real[indexed.files[edit.edge[0]].id]

    def is_ours(edit: Edit) -> bool:
        return checkout.files.is_published(path_of(edit))

    # An edit that saves nothing is not made. If that is because nothing compiles its file, it is worth saying so.
    suggested = [
        edit for edit in edits(indexed) if edit.saving > 0 or (edit.lines and path_of(edit) not in checkout.inactive)
    ]
    return [*list(filter(is_ours, suggested))[:top], *worth_a_trial(indexed, top, accepts=is_ours)]
