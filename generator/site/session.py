"""One build of one site, shared out among processes."""

import pickle
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from generator.build.cache import BuildCache, pack
from generator.build.output import Stage, Written
from generator.build.workers import Workers
from generator.draw.layout import Layouts
from generator.site.context import Plan, Site
from generator.site.file_pages import FilePages

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]


class Desk:
    """What one process works with."""

    def __init__(self, plan: Plan, output: Path, scratch: Path) -> None:
        self.scratch = scratch
        self.cache = BuildCache(output)
        self.stage = Stage(str(output), str(scratch / "site"))
        self.site = Site(plan, Layouts(self.cache.get), self.stage.put)

    @cached_property
    def file_pages(self) -> FilePages:
        return FilePages(self.site)


class _Batch(NamedTuple):
    results: list[Any]
    written: dict[str, Written]
    layouts: dict[str, bytes | None]


_desks: dict[Path, Desk] = {}


class Session:
    def __init__(self, plan: Plan, output: Path, scratch: Path, workers: Workers, progress: Progress) -> None:
        (scratch / "site").mkdir()
        self.output, self.scratch, self.staging = output, scratch, scratch / "site"
        self.desk = Desk(plan, output, scratch)
        self.written: dict[str, Written] = {}
        self.layouts: dict[str, bytes | None] = {}
        self._workers = workers
        self._progress = progress
        _desks.clear()
        _desks[scratch] = self.desk

    def run(
        self,
        label: str,
        task: Callable[[Desk, Item], Result],
        items: Sequence[Item],
        meanwhile: Callable[[], None] = lambda: None,
    ) -> list[Result]:
        """Results come in no fixed order. The plan must be final by the first call."""
        shared_plan = self.scratch / "plan.pickle"
        if self._workers.expect(len(items)) and not shared_plan.exists():
            shared_plan.write_bytes(pickle.dumps((self.desk.site.plan, self.output)))
        results: list[Result] = []
        for _, batch in self._workers.batches(partial(_run_batch, self.scratch, task), items, meanwhile):
            results += batch.results
            self._take(batch)
            self._progress(label, len(results), len(items))
        self._take(_hand_in(self.desk, []))
        return results

    def _take(self, batch: _Batch) -> None:
        self.written |= batch.written
        self.layouts |= {key: value for key, value in batch.layouts.items() if value or key not in self.layouts}


def _run_batch(scratch: Path, task: Callable[[Desk, Item], Any], items: Sequence[Item]) -> _Batch:
    if scratch not in _desks:
        plan, output = pickle.loads((scratch / "plan.pickle").read_bytes())
        _desks.clear()
        _desks[scratch] = Desk(plan, output, scratch)
    desk = _desks[scratch]
    return _hand_in(desk, [task(desk, item) for item in items])


def _hand_in(desk: Desk, results: list[Any]) -> _Batch:
    layouts = {key: layout and pack(key, layout) for key, layout in desk.site.layouts.take_used().items()}
    return _Batch(results, desk.stage.take_written(), layouts)
