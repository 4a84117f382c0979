"""Chooses the edits to try, and keeps those that hold together under every command."""

import re
import tempfile
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from generator.analysis.compiled import compiled_lines
from generator.analysis.edits import Edit, LineChange, edits, line_changes, worth_a_trial
from generator.analysis.indexed import IndexedGraph
from generator.fix.patchfile import difference, edited
from generator.fix.trial import Job, Refusal, Trial
from generator.language.standard import ANY, KNOWN
from generator.model.digraph import bit_set, lowest, members
from generator.problems import Progress
from generator.source.compiler import Runner
from generator.source.reader import Checkout

_NAMES_SOMETHING = re.compile(r"\s*\w++.*\b[A-Za-z]")


class Fixed(NamedTuple):
    """`tried` has each edit, with why it was refused."""

    tried: list[tuple[Edit, Refusal | None]]
    patch: bytes
    lines_before: int
    lines_after: int


def fix(indexed: IndexedGraph, checkout: Checkout, top: int, jobs: int | None, progress: Progress) -> Fixed:
    def is_ours(edit: Edit) -> bool:
        return checkout.files.is_published(checkout.real[indexed.files[edit.edge[0]].id])

    # An edit that saves nothing may do so because nothing compiles its file, which is worth saying.
    suggested = [edit for edit in edits(indexed) if edit.saving or edit.lines]
    chosen = [edit for some in (suggested, worth_a_trial(indexed)) for edit in list(filter(is_ours, some))[:top]]
    with tempfile.TemporaryDirectory(prefix="includemap-") as scratch:
        runner = Runner(jobs, progress)
        prover = Prover(indexed, checkout, chosen, Trial(checkout.files, checkout.drivers, runner, scratch))
        prover.prove(runner)
    proved = [edit for number, edit in enumerate(chosen) if number not in prover.refused]
    texts = prover.texts(prover.standing())
    patch = (difference(checkout.files.listed[path], checkout.files.data(path), texts[path]) for path in sorted(texts))
    before = after = 0
    if compiled := compiled_lines(indexed):
        added = [edge for edit in proved for edge in edit.added]
        before = compiled.whole_build
        after = before - compiled.saving({edit.edge for edit in proved}, added, indexed.project_bits)
    return Fixed(
        [(edit, prover.refused.get(number)) for number, edit in enumerate(chosen)], b"".join(patch), before, after
    )


class Prover:
    """Edits go by their number in `chosen`. Of two that cannot both be made, the earlier is."""

    def __init__(self, indexed: IndexedGraph, checkout: Checkout, chosen: Sequence[Edit], trial: Trial) -> None:
        self._indexed, self._checkout, self._trial = indexed, checkout, trial
        self._changes = [self._with_repeats(line_changes(indexed, edit)) for edit in chosen]
        self._files = [{self._path(change.file) for change in changes} for changes in self._changes]
        real = checkout.files.real
        self.opens = {
            Job(command): set(map(real, answer.opened))
            for command, answer in checkout.answers.items()
            if not answer.error
        }
        self.refused = {number: found for number, edit in enumerate(chosen) if (found := self._uncovered(number, edit))}
        for path in sorted(set().union(*(self._files[number] for number in self.standing()))):
            if not checkout.files.is_source(path):
                job = next(job for job, opened in self.opens.items() if path in opened)
                node = next(
                    change.file for changes in self._changes for change in changes if self._path(change.file) == path
                )
                self.opens[Job(job.command, path)] = set(map(self._path, members(indexed.down.reach[node])))

    def _path(self, node: int) -> str:
        return self._checkout.real[self._indexed.files[node].id]

    def _with_repeats(self, changes: list[LineChange]) -> list[LineChange]:
        """The graph has only the first of a file's includes of one header."""
        removal = changes[0]
        written = self._checkout.files.scan(self._path(removal.file)).directives.includes
        again = (one.line for one in written if one.spelling == removal.removes and one.line > removal.line)
        return changes + [removal._replace(line=line, adds=()) for line in again]

    def standing(self) -> list[int]:
        return [number for number in range(len(self._changes)) if number not in self.refused]

    def _uncovered(self, number: int, edit: Edit) -> Refusal | None:
        """What no compiler run can vouch for."""
        indexed, checkout = self._indexed, self._checkout
        node_of = {
            path: indexed.number[file_id] for file_id, path in checkout.real.items() if file_id in indexed.number
        }
        unanswered = (checkout.files.real(command.source) for command, one in checkout.answers.items() if one.error)
        unsure = bit_set(node_of[path] for path in unanswered if path in node_of)
        for change in self._changes[number]:
            path, name = self._path(change.file), indexed.files[change.file].known_path
            if not checkout.files.is_published(path):
                return Refusal(
                    "not_built", f"{name} would have to change, and is generated or lies outside the project"
                )
            if path not in checkout.idle:
                return Refusal("not_built", f"no command compiles {name}")
            if reaching := indexed.possible.up.reach[change.file] & unsure:
                source = indexed.files[lowest(reaching)].known_path
                return Refusal("not_built", f"{source} may include {name}, and the compiler gave no answer for it")
        # Names are traced through every branch, so only an include whose use is unknown can be needed there unseen.
        includer, included = edit.edge
        is_traced = edit.purpose.kind != "unknown" or (
            indexed.files[included].name in KNOWN and ANY not in indexed.files[includer].standard_headers
        )
        scan = checkout.files.scan(path := self._path(includer))
        skipped = [scan.regions[at].start for at in checkout.idle[path]]
        # Nothing shows whether a branch that holds only macros was taken.
        starts = [region.start for region in scan.regions]
        for line in (line for line in scan.lines if line.keyword == "define" and _NAMES_SOMETHING.match(line.rest)):
            region = scan.regions[bisect(starts, line.number) - 1]
            skipped += [line.number] * (region.is_conditional and not region.code_lines)
        # A line that the compiler ran is no skipped code, though another search path would lead it elsewhere.
        ran = {indexed.includes[includer, head].line for head in indexed.written[includer]}
        skipped += [
            one.line
            for (tail, head), one in indexed.not_followed.items()
            if tail == includer and head in indexed.project and one.line not in ran
        ]
        if skipped and not is_traced:
            place = f"{indexed.files[includer].known_path}:{min(skipped)}"
            return Refusal("not_built", f"no command compiles the code at {place}, which may need the include")
        return None

    def texts(self, numbers: Sequence[int], job: Job | None = None) -> dict[str, bytes]:
        """For a `job`, only the files that it opens, with their line numbers kept."""
        by_file: dict[str, list[LineChange]] = defaultdict(list)
        for change in (change for number in numbers for change in self._changes[number]):
            by_file[self._path(change.file)].append(change)
        paths = by_file.keys() & self.opens[job] if job else by_file
        return {path: edited(self._checkout.files.data(path), by_file[path], bool(job)) for path in paths}

    def prove(self, runner: Runner, quick_round: bool = True) -> None:
        """Most faults show without object code, so one quick round comes first. The last round refuses nothing."""
        # What opens fewest files is quickest, and most likely to miss one.
        jobs = sorted(self.opens, key=lambda job: (not job.header, len(self.opens[job])))
        passed: dict[Job, list[int]] = {}
        quickly = quick_round
        while due := [job for job in jobs if self._bearing(job) not in ([], passed.get(job))]:
            for job, bearing, found in runner.map(
                "Checking the edits" if quickly else "Comparing object code", partial(self._try, quickly), due
            ):
                if not found and (job.header or not quickly):
                    passed[job] = bearing
            quickly = False

    def _try(self, quickly: bool, job: Job) -> tuple[Job, list[int], bool]:
        bearing = self._bearing(job)
        found = self._culprits(job, [], bearing, quickly)
        for number, refusal in found.items():  # at once, so that the next command need not find them again
            self.refused.setdefault(number, refusal)
        return job, bearing, bool(found)

    def _bearing(self, job: Job) -> list[int]:
        return [number for number in self.standing() if not self._files[number].isdisjoint(self.opens[job])]

    def _culprits(self, job: Job, good: list[int], doubted: list[int], quickly: bool) -> dict[int, Refusal]:
        """Those of the `doubted` that cannot join the `good` ones, found by halving."""
        if not doubted or not (refusal := self._trial.judge(job, self.texts(good + doubted, job), quickly)):
            return {}
        if len(doubted) == 1 or refusal.result == "not_built":
            return dict.fromkeys(doubted, refusal)
        first, second = doubted[: len(doubted) // 2], doubted[len(doubted) // 2 :]
        found = self._culprits(job, good, first, quickly)
        return found | self._culprits(job, good + [number for number in first if number not in found], second, quickly)
