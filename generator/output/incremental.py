"""Brings an output folder up to date. A value is made only if its input changed, and rendered only if it did itself."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from generator.output.cache import Memo, Stamp, digest, load_cached, save_cached, stamp
from generator.output.folder import MANIFEST, StagingFolder, exclusive_work_folder, publish
from generator.output.workers import Item, Result, in_parallel
from generator.problems import Progress

Render = Callable[[Any], Mapping[str, bytes]]

_TOPIC = "pages"


class Task(NamedTuple):
    """Makes one value, as `make(*arguments)`. It is passed over while they and the build's inputs are the same."""

    name: str
    make: Callable[..., object]
    arguments: tuple[object, ...] = ()


class Written(NamedTuple):
    stamps: dict[str, Stamp | None]
    rendered: int
    rewritten: int


class _Record(NamedTuple):
    """The digests of a task's input and of its value, and the files that the value became."""

    reads: bytes
    value: bytes
    files: list[str]


class _Due(NamedTuple):
    task: Task
    reads: bytes
    last: _Record | None


class _Done(NamedTuple):
    record: _Record
    rendered: bool = False
    rewritten: int = 0
    memoised: Mapping[bytes, bytes] = {}


class _Kept(NamedTuple):
    records: dict[str, _Record]
    stamps: dict[str, Stamp | None]


class SiteBuild(NamedTuple):
    """One build, which has its output folder to itself. What tasks keep in `memo` is there for the next."""

    output: Path
    scratch: Path
    jobs: int | None
    progress: Progress
    memo: Memo

    def map(self, label: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return in_parallel(work, items, self.jobs, partial(self.progress, label))

    def write(self, tasks: Iterable[Task], inputs: object, render: Render, render_reads: object) -> Written:
        """Runs the tasks that are due, and publishes their files.

        `inputs` is all that the tasks were made from, and `render_reads` all that `render` was.
        """
        world, style, intact = digest(inputs), digest(render_reads), self._intact_records()
        records, due = {}, []
        for task in tasks:
            last, reads = intact.get(task.name), digest((world, style, task.arguments))
            if last and last.reads == reads:
                records[task.name] = last
            else:
                due.append(_Due(task, reads, last))
        stage = StagingFolder(self.output, self.scratch)
        done = self.map("Drawing", partial(_run, stage, render, style, self.memo), due)
        if len(due) > len(records):  # else most of what is still needed was not asked for
            self.memo.used = {key: value for outcome in done for key, value in outcome.memoised.items()}
            self.memo.save()
        records |= {one.task.name: outcome.record for one, outcome in zip(due, done, strict=True)}
        files = [path for record in records.values() for path in record.files]
        publish(stage, files)
        stamps = self._stamps([*files, MANIFEST])
        save_cached(self.output, _TOPIC, _Kept(records, stamps))
        return Written(stamps, sum(one.rendered for one in done), sum(one.rewritten for one in done))

    def _intact_records(self) -> dict[str, _Record]:
        """The last build's records of the files that nobody has edited or deleted since."""
        last = load_cached(self.output, _TOPIC, _Kept) or _Kept({}, {})
        touched = {path for path, now in self._stamps(last.stamps).items() if now != last.stamps[path]}
        return {name: record for name, record in last.records.items() if touched.isdisjoint(record.files)}

    def _stamps(self, paths: Iterable[str]) -> dict[str, Stamp | None]:
        folder = f"{self.output}/"
        return {path: stamp(folder + path) for path in paths}


@contextmanager
def building(output: Path, jobs: int | None, progress: Progress) -> Iterator[SiteBuild]:
    with exclusive_work_folder(output) as scratch:
        yield SiteBuild(output, scratch, jobs, progress, Memo(output, "layouts"))


def _run(stage: StagingFolder, render: Render, style: bytes, memo: Memo, due: _Due) -> _Done:
    value = due.task.make(*due.task.arguments)
    value_digest = digest((style, value))
    if due.last and due.last.value == value_digest:
        return _Done(due.last._replace(reads=due.reads), memoised=memo.take_used())
    files = render(value)
    rewritten = sum([stage.put(path, data) for path, data in files.items()])
    return _Done(
        _Record(due.reads, value_digest, list(files)), rendered=True, rewritten=rewritten, memoised=memo.take_used()
    )
