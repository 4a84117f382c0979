"""Spreads work over processes. The main process takes its share, so `-j 1` starts none."""

import atexit
import gc
import importlib
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Self, TypeVar

from generator.problems import UserError

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")

# Below this many files, starting a process costs more than it saves.
WORTH_A_PROCESS = 200
BATCH = 24


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _collect_rarely() -> None:
    """A build makes millions of small objects and few cycles, so collecting at the usual pace is waste."""
    gc.set_threshold(200_000, 30, 100)
    atexit.register(gc.freeze)  # spares the last collection too


class Workers:
    def __init__(self, jobs: int | None = 1, preload: Sequence[str] = ()) -> None:
        _collect_rarely()
        self._jobs = jobs or core_count()
        self._preload = preload
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def expect(self, file_count: int) -> bool:
        """Start the processes if the job is big enough, so that they load while the caller goes on."""
        if self._pool is None and self._jobs > 1 and file_count >= WORTH_A_PROCESS:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            # 61 is the most that Windows can wait for.
            count = min(self._jobs - 1, 61, file_count // (2 * BATCH))
            self._pool = ProcessPoolExecutor(count, get_context("spawn"), _start_worker, (self._preload,))
            for _ in range(count):
                self._pool.submit(os.getpid)
        return self._pool is not None

    def batches(
        self,
        work: Callable[[Sequence[Item]], Result],
        items: Sequence[Item],
        meanwhile: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[int, Result]]:
        """Run `work` on slices of `items`. Yields (slice start, result), in no fixed order."""
        starts = range(0, len(items), BATCH)
        if not self.expect(len(items)) or self._pool is None:
            meanwhile()
            for start in starts:
                yield start, work(items[start : start + BATCH])
            return
        from concurrent.futures.process import BrokenProcessPool

        try:
            waiting = {start: self._pool.submit(work, items[start : start + BATCH]) for start in starts}
            meanwhile()
            # Workers start at the front; this process takes over batches from the back.
            while waiting:
                first, last = next(iter(waiting)), next(reversed(waiting))
                if not waiting[first].done() and waiting[last].cancel():
                    del waiting[last]
                    yield last, work(items[last : last + BATCH])
                else:
                    yield first, waiting.pop(first).result()
        except BrokenProcessPool as error:
            raise UserError("a worker process died, perhaps for lack of memory. Run again, or use -j 1.") from error

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        done = dict(self.batches(partial(_each, work), items))
        return [result for start in sorted(done) for result in done[start]]


def _each(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [work(item) for item in items]


def _start_worker(preload: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process reports an interrupt
    _collect_rarely()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    for module in preload:
        importlib.import_module(module)


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], jobs: int | None) -> list[Result]:
    with Workers(jobs) as workers:
        return workers.map(work, items)
