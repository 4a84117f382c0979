"""Brings an output folder up to date, rendering only the values that have changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from generator.build.cache import Stamp, digest, recall, remember, stamp
from generator.build.memo import Memo
from generator.build.output import Stage, exclusive_work_folder, publish
from generator.build.workers import in_parallel
from generator.formats.written_files import MANIFEST
from generator.problems import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
Render = Callable[[Any], Mapping[str, bytes]]

_TOPIC = "pages"


class Task(NamedTuple):
    """Makes one value. `own_input` is whatever `make` reads beyond the input that all the tasks share."""

    name: str
    make: Callable[[], object]
    own_input: object = None


class Written(NamedTuple):
    stamps: dict[str, Stamp | None]
    rendered: int
    rewritten: int


class _Record(NamedTuple):
    """The digests of a task's input and of its value, and the files that the value became."""

    input: bytes
    value: bytes
    files: list[str]


class _Done(NamedTuple):
    record: _Record
    rendered: bool
    rewritten: int


class _Kept(NamedTuple):
    records: dict[str, _Record]
    stamps: dict[str, Stamp | None]
    memo: dict[bytes, bytes]


class Build:
    """One turn at an output folder."""

    def __init__(self, output: Path, scratch: Path, jobs: int | None, progress: Progress) -> None:
        self.output, self.scratch = output, scratch
        self._jobs, self._progress = jobs, progress
        self._last = recall(output, _TOPIC, _Kept) or _Kept({}, {}, {})
        self.memo = Memo(self._last.memo)
        self.kept = _Kept({}, {}, {})

    @property
    def newly_computed(self) -> int:
        return len(self.kept.memo.keys() - self._last.memo.keys())

    def map(self, label: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """What any process adds to the memo is there for the next call, and for the next build."""
        self.kept.memo.update(self.memo.take_used())
        done = in_parallel(partial(_noting_use, self.memo, work), items, self._jobs, partial(self._progress, label))
        for _, used in done:
            self.kept.memo.update(used)
        self.memo.learn(self.kept.memo)
        return [result for result, _ in done]

    def write(self, tasks: Iterable[Task], shared_input: object, render: Render, render_input: object) -> Written:
        """`render_input` is whatever `render` reads besides a value."""
        style = digest(render_input)
        basis = digest((style, shared_input))
        intact, records, due = self._intact_records(), self.kept.records, []
        for task in tasks:
            last, task_input = intact.get(task.name), digest((basis, task.own_input))
            if last and last.input == task_input:
                records[task.name] = last
            else:
                due.append((task, task_input, last))
        if records:  # what the tasks passed over would have asked for is unknown
            self.kept.memo.update(self._last.memo)
        stage = Stage(self.output, self.scratch)
        done = self.map("Drawing", partial(_run, stage, render, style), due)
        records.update({task.name: outcome.record for (task, _, _), outcome in zip(due, done, strict=True)})
        files = [path for record in records.values() for path in record.files]
        publish(stage, files)
        self.kept.stamps.update({path: stamp(f"{self.output}/{path}") for path in (*files, MANIFEST)})
        return Written(self.kept.stamps, sum(one.rendered for one in done), sum(one.rewritten for one in done))

    def _intact_records(self) -> dict[str, _Record]:
        """Those whose files nobody has edited or deleted since."""
        touched = {path for path, then in self._last.stamps.items() if stamp(f"{self.output}/{path}") != then}
        return {name: record for name, record in self._last.records.items() if touched.isdisjoint(record.files)}


@contextmanager
def building(output: Path, jobs: int | None, progress: Progress) -> Iterator[Build]:
    with exclusive_work_folder(output) as scratch:
        build = Build(output, scratch, jobs, progress)
        yield build
        remember(output, _TOPIC, build.kept)


def _noting_use(memo: Memo, work: Callable[[Item], Result], item: Item) -> tuple[Result, dict[bytes, bytes]]:
    return work(item), memo.take_used()


def _run(stage: Stage, render: Render, style: bytes, due: tuple[Task, bytes, _Record | None]) -> _Done:
    task, task_input, last = due
    value = task.make()
    value_digest = digest((style, value))
    if last and last.value == value_digest:
        return _Done(last._replace(input=task_input), rendered=False, rewritten=0)
    files = render(value)
    rewritten = sum(stage.put(path, data) for path, data in files.items())
    return _Done(_Record(task_input, value_digest, list(files)), rendered=True, rewritten=rewritten)
