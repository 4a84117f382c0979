"""Keeps those edits that hold together under every command, by halving any set that fails."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from generator.analysis.advice import uses
from generator.analysis.cuts import edge_dominators
from generator.analysis.edits import Edit, editor
from generator.analysis.indexed import IndexedGraph
from generator.analysis.line_changes import LineChange, line_changes
from generator.analysis.other_builds import EditedGraph, unconditional_routes
from generator.fix.patchfile import edited
from generator.fix.trial import CompileJob, Refusal, Stage, Trial
from generator.language.standard import is_standard_cpp
from generator.model.bitset import NOTHING, bit_set, lowest, members
from generator.model.digraph import Node
from generator.source.compiler import Runner
from generator.source.database import Command
from generator.source.reader import Checkout


class Proposal(NamedTuple):
    """Something to try: an edit, by its number, or that edit without a header which it now `omits`."""

    edit: int
    omits: Node | None = None


class Prover:
    """Finds the proposals that the compiler accepts together. They go by their place in `proposals`, where the edits
    come first. Of two that conflict, the earlier is kept.
    """

    def __init__(
        self, indexed: IndexedGraph, checkout: Checkout, edits: Sequence[Edit], runner: Runner, scratch: str
    ) -> None:
        self._indexed, self._checkout, self._edits, self._runner = indexed, checkout, edits, runner
        self._node_of = {
            path: indexed.number[file_id] for file_id, path in checkout.real.items() if file_id in indexed.number
        }
        changes = [line_changes(indexed, edit) for edit in edits]
        self._files = [{self._path(change.file) for change in some} for some in changes]
        new_names = {name[1:-1] for some in changes for change in some for name in change.adds}
        self._trial = Trial(checkout, new_names, runner, scratch)
        self._harm = cache(self._harm_to_other_builds)
        # The real paths that each job may open.
        self._opens = {
            CompileJob(command, "alone" if command.checks_a_header else ""): set(
                map(checkout.files.real, answer.opened)
            )
            for command, answer in checkout.answers.items()
            if not answer.error
        }
        self.proposals = [Proposal(number) for number in range(len(edits))]
        self.refused: dict[int, Refusal] = {}
        for number, edit in enumerate(edits):
            if refusal := self._uncovered(number) or self._skipped_code_needs(edit, edit.edge[1]):
                self.refused[number] = refusal
            else:
                self.proposals += [Proposal(number, header) for header in edit.carried if self._may_omit(edit, header)]
        self._opens |= self._further_jobs()

    def _path(self, node: Node) -> str:
        return self._checkout.real[self._indexed.files[node].id]

    def _shown(self, path: str) -> str:
        return self._indexed.files[self._node_of[path]].known_path

    def standing(self) -> list[int]:
        """The proposals that have not been refused."""
        return [
            place
            for place, proposal in enumerate(self.proposals)
            if self.refused.keys().isdisjoint((place, proposal.edit))
        ]

    def made(self, places: Sequence[int]) -> list[Edit]:
        """The edits that these proposals come to."""
        proposals = [self.proposals[place] for place in places]
        edits = []
        for number in (proposal.edit for proposal in proposals if proposal.omits is None):
            edit = self._edits[number]
            omitted = {(edit.edge[0], proposal.omits) for proposal in proposals if proposal.edit == number}
            additions = tuple(one for one in edit.additions if (one.file, one.header) not in omitted)
            edits.append(edit._replace(additions=additions))
        return edits

    def changes(self, places: Sequence[int]) -> dict[str, list[LineChange]]:
        """The lines that these proposals change, by each file's real path."""
        by_file: dict[str, list[LineChange]] = defaultdict(list)
        for edit in self.made(places):
            removal, *others = line_changes(self._indexed, edit)
            # The graph has only the first of a file's includes of one header.
            written = self._checkout.files.scan(self._path(removal.file)).directives.includes
            again = (one.line for one in written if one.spelling == removal.removes and one.line > removal.line)
            for change in (removal, *others, *(removal._replace(line=line, adds=()) for line in again)):
                by_file[self._path(change.file)].append(change)
        return by_file

    def _uncovered(self, number: int) -> Refusal | None:
        """Refuses an edit of a file for which no compiler can vouch."""
        checkout = self._checkout
        unanswered = (checkout.files.real(command.source) for command, one in checkout.answers.items() if one.error)
        unsure = bit_set(self._node_of[path] for path in unanswered if path in self._node_of)
        includer = self._path(self._edits[number].edge[0])
        for path in sorted(self._files[number], key=lambda path: (path != includer, path)):
            name = self._shown(path)
            if not checkout.files.is_published(path) or self._indexed.files[self._node_of[path]].generated:
                return Refusal(
                    "not_built", f"{name} would have to change, and is generated or lies outside the project"
                )
            if reaching := self._indexed.possible.up.reach[self._node_of[path]] & unsure:
                source = self._indexed.files[lowest(reaching)].known_path
                return Refusal("not_built", f"{source} may include {name}, and the compiler gave no answer for it")
            # A dependant only gains what it had at that place before.
            if path == includer and path not in checkout.inactive:
                return Refusal("not_built", f"no command compiles {name}")
        return None

    def _skipped_code_needs(self, edit: Edit, header: Node) -> Refusal | None:
        """Whether code of the includer that no command compiles may need a header, in a way that no name here shows.

        A project's header may act without being named, and a library's may declare more on another platform.
        """
        is_library = header not in self._indexed.project
        if self._is_standard_cpp(header) or not (is_library or edit.needs_trial):
            return None
        path, skipped = self._path(edit.edge[0]), self._trial.skipped
        read = self._trial.preprocessed(self._command_opening(path), {})
        mentions = [*skipped.in_skipped_branches(path), *skipped.in_skipped_macros(path, read.definitions)]
        if is_library:
            known = read.names | skipped.declared_in(path)
            lines = [mention.line for mention in mentions if mention.name not in known]
        else:
            regions = self._checkout.files.scan(path).regions
            lines = [mention.line for mention in mentions] + [regions[at].start for at in self._checkout.inactive[path]]
        lines += self._skipped_includes(edit.edge[0])
        if not lines:
            return None
        place = f"{self._shown(path)}:{min(lines)}"
        return Refusal("not_built", f"no command compiles the code at {place}, which may need the include")

    def _is_standard_cpp(self, node: Node) -> bool:
        """Whether a header is of C++'s standard library, and so declares the same on every platform."""
        file = self._indexed.files[node]
        return file.external and is_standard_cpp(file.name)

    def _skipped_includes(self, node: Node) -> list[int]:
        """The lines at which a file includes project files that no command takes there."""
        indexed = self._indexed
        # A line that the compiler ran is not skipped, though another search path would lead it elsewhere.
        ran = {indexed.includes[node, head].line for head in indexed.written[node]}
        skipped = (indexed.not_followed.get((node, head)) for head in indexed.possible.down.next[node])
        return [include.line for include in skipped if include and include.line not in ran]

    def _may_omit(self, edit: Edit, header: Node) -> bool:
        """Whether it is worth trying an edit without a header. If the library's files come in anyway, the compiler
        cannot tell whether it is needed.
        """
        added = [edge for edge in edit.added if edge != (edit.edge[0], header)]
        saves_more = (editor(self._indexed).compiled_saving(edit.edge, added) or 0) > edit.saving
        return saves_more and not self._skipped_code_needs(edit, header)

    def _command_opening(self, path: str) -> Command:
        return next(job.command for job, opened in self._opens.items() if path in opened)

    def _further_jobs(self) -> dict[CompileJob, set[str]]:
        """What compiles today must go on compiling: each edited header alone, each dependant that the databases lack,
        and everything without its forced and precompiled headers.
        """
        indexed, jobs = self._indexed, {}
        edited_files = set().union(*(self._files[self.proposals[place].edit] for place in self.standing()))
        edited_files &= self._checkout.inactive.keys()
        for path in sorted(edited_files):
            command = self._command_opening(path)
            if not self._checkout.files.is_source(path):
                alone = command._replace(source=path, language="c" if command.compiles_c else "c++")
                jobs[CompileJob(alone, "alone", tuple(self._unopened_losers(path)))] = self._may_open(path)
        unbuilt = {}
        for path in sorted(edited_files):
            command = self._command_opening(path)
            for node in members(indexed.possible.up.reach[self._node_of[path]] & indexed.sources):
                source = self._path(node)
                if source not in self._checkout.inactive and source.endswith(command.source.rpartition(".")[2]):
                    unbuilt[source] = CompileJob(command._replace(source=source), "with another source's flags")
        jobs |= {job: self._may_open(source) for source, job in unbuilt.items()}
        for job, opened in [*self._opens.items(), *jobs.items()]:
            if job.command.forced:
                unforced = job.command._replace(forced=(), macro_files=())
                jobs[CompileJob(unforced, f"{job.manner} without its forced headers".lstrip())] = opened
            if precompiled := self._precompiled_by(job.command):
                manner = f"{job.manner} without its precompiled header".lstrip()
                jobs[CompileJob(job.command, manner, emptied=precompiled)] = opened.difference(precompiled)
        return jobs

    def _precompiled_by(self, command: Command) -> tuple[str, ...]:
        """The precompiled headers that a command's source includes."""
        indexed = self._indexed
        source = self._node_of.get(self._checkout.files.real(command.source))
        if source is None or not indexed.files[source].is_source:
            return ()
        headers = (header for header in indexed.written[source] if header in indexed.project)
        return tuple(self._path(one) for one in headers if uses(indexed).reason((source, one)) == "precompiled")

    def _may_open(self, path: str) -> set[str]:
        return set(map(self._path, members(self._indexed.possible.down.reach[self._node_of[path]])))

    def _unopened_losers(self, path: str) -> Iterator[str]:
        """The dependants that no command opens, and that an edit of this header may leave without a C library's."""
        indexed, unconditional = self._indexed, unconditional_routes(self._indexed)
        losing = NOTHING
        for proposal in (self.proposals[place] for place in self.standing()):
            includer, included = self._edits[proposal.edit].edge
            header = included if proposal.omits is None else proposal.omits
            if self._path(includer) == path and header not in indexed.project and not self._is_standard_cpp(header):
                only_through_it = edge_dominators(unconditional.up).through(included, includer)
                losing |= indexed.possible.up.reach[includer] & (only_through_it | ~unconditional.up.reach[header])
        return (self._path(node) for node in members(losing) if self._path(node) not in self._checkout.inactive)

    def prove(self) -> None:
        """Refuses proposals until every job has passed every stage with just those that are left."""
        # What opens fewest files is quickest, and most likely to miss one.
        jobs = sorted(self._opens, key=lambda job: (job.manner != "alone", len(self._opens[job])))
        passed: dict[tuple[CompileJob, Stage], list[int]] = {}

        def due(stage: Stage) -> list[CompileJob]:
            some = [job for job in jobs if stage is not Stage.CODE or not job.is_variant]
            relevant = {job: self._relevant_to(job) for job in some}
            return [job for job in some if relevant[job] and relevant[job] != passed.get((job, stage))]

        def attempt(stage: Stage, job: CompileJob) -> None:
            relevant = self._relevant_to(job)
            found = self._culprits(job, stage, [], relevant)
            # At once, so that the next command need not find them again.
            for place, refusal in found.items():
                self.refused.setdefault(place, refusal)
            if not found:
                passed[job, stage] = relevant

        while True:
            self._refuse_harm_to_other_builds()
            stage = next(filter(due, Stage), None)
            if stage is None:
                return
            self._runner.map(stage.value, partial(attempt, stage), due(stage))

    def _refuse_harm_to_other_builds(self) -> None:
        """Refuses an edit that counts on an include which an earlier one removes. Each is harmless by itself."""
        kept: list[int] = []
        for place in self.standing():
            if refusal := self._harm((*kept, place)):
                self.refused[place] = refusal
            else:
                kept.append(place)

    def _harm_to_other_builds(self, places: tuple[int, ...]) -> Refusal | None:
        edits, files = self.made(places), self._indexed.files
        additions = [addition for edit in edits for addition in edit.additions]
        graph = EditedGraph(self._indexed, [edit.edge for edit in edits], additions)
        if (check := graph.lost_check()) is not None:
            return Refusal(
                "not_built", f"with the edits before it, no source would run the checks of {files[check].known_path}"
            )
        if cut_off := next(graph.cut_offs(), None):
            definer = files[cut_off.definer].known_path
            return Refusal("not_built", f"with the edits before it, another build may miss the macros of {definer}")
        return None

    def _relevant_to(self, job: CompileJob) -> list[int]:
        """The standing proposals that change a file which the job opens."""
        opened = self._opens[job]
        return [place for place in self.standing() if not self._files[self.proposals[place].edit].isdisjoint(opened)]

    def _culprits(self, job: CompileJob, stage: Stage, good: list[int], doubted: list[int]) -> dict[int, Refusal]:
        """Those of the `doubted` proposals that cannot join the `good` ones."""
        refusal = self._judge(job, stage, good + doubted) if doubted else None
        if not refusal:
            return {}
        if len(doubted) == 1:
            return {doubted[0]: refusal}
        first, second = doubted[: len(doubted) // 2], doubted[len(doubted) // 2 :]
        found = self._culprits(job, stage, good, first)
        return found | self._culprits(job, stage, good + [place for place in first if place not in found], second)

    def _judge(self, job: CompileJob, stage: Stage, places: Sequence[int]) -> Refusal | None:
        changes = self.changes(places)
        paths = changes.keys() & self._opens[job]
        texts = {path: edited(self._checkout.files.data(path), changes[path], keeps_numbers=True) for path in paths}
        return self._trial.judge(job, texts, stage) if texts else None
