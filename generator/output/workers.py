"""Spreads work over processes. The main process takes its share, so `-j 1` starts none."""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import partial
from typing import Any, TypeVar

from generator.problems import UserError

Item = TypeVar("Item")
Result = TypeVar("Result")
# Is told how many items are done, and of how many.
Counting = Callable[[int, int], None]

# Below this many items for each process, starting one costs more than it saves.
WORTH_A_PROCESS = {"fork": 60, "spawn": 200}
_SMALLEST_BATCH = 16
# Handing over a batch costs as much as reading a file, so many items make for larger batches.
_MOST_BATCHES = 1_000
# Batches handed to a worker in advance, so that it need not wait for this process.
_AHEAD = 8
# The pool's threads feed the workers only when this process's own work lets them run.
_SWITCH_INTERVAL = 0.0005
_MOST_ON_WINDOWS = 61

_batch_in_this_worker: Callable[[int], list[Any]]


def in_parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int | None,
    progress: Counting = lambda done, total: None,
) -> list[Result]:
    """The result of `work` for each item, in order.

    Each process gets `work` once, so what it remembers serves all the items of that process.
    """
    finished: dict[int, list[Result]] = {}
    batch_size = max(_SMALLEST_BATCH, len(items) // _MOST_BATCHES)
    starts = range(0, len(items), batch_size)
    for start, results in _batches(partial(_batch, work, items, batch_size), starts, jobs or core_count()):
        finished[start] = results
        progress(min(len(finished) * batch_size, len(items)), len(items))
    return [result for start in sorted(finished) for result in finished[start]]


def collect_rarely() -> None:
    """Slows the garbage collector down.

    A build makes millions of small objects and few cycles, so collecting at the usual pace is waste.
    """
    gc.set_threshold(200_000, 30, 100)
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)  # spares the last collection too


def start_method() -> str:
    """How to start workers.

    A fork needs no imports and no pickling, but is safe only on Linux, and without other threads.
    """
    return "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batch(work: Callable[[Item], Result], items: Sequence[Item], size: int, start: int) -> list[Result]:
    return list(map(work, items[start : start + size]))


def _batches(batch: Callable[[int], list[Result]], starts: range, jobs: int) -> Iterator[tuple[int, list[Result]]]:
    method = start_method()
    item_count = starts.stop
    count = min(jobs, item_count // WORTH_A_PROCESS[method], _MOST_ON_WINDOWS) - 1
    if count < 1:
        yield from ((start, batch(start)) for start in starts)
        return
    gc.freeze()  # a collection would write to every object, and so copy the memory that the workers share
    context = multiprocessing.get_context(method)
    pool = ProcessPoolExecutor(count, context, _start_worker, (batch,))
    sys.setswitchinterval(_SWITCH_INTERVAL)
    try:
        # Workers take batches from the front, and this process from the back.
        waiting = deque(starts)
        running: dict[Future[list[Result]], int] = {}
        while waiting or running:
            while waiting and len(running) < min(_AHEAD * count, len(waiting) + 1):
                start = waiting.popleft()
                running[pool.submit(_run_in_worker, start)] = start
            if waiting:
                start = waiting.pop()
                yield start, batch(start)
            for future in wait(running, timeout=0 if waiting else None).done:
                yield running.pop(future), future.result()
    except BrokenProcessPool as error:
        raise UserError("a worker process died, perhaps for lack of memory. Run again, or use -j 1.") from error
    finally:
        pool.shutdown()
        gc.unfreeze()


def _start_worker(batch: Callable[[int], list[Any]]) -> None:
    global _batch_in_this_worker
    _batch_in_this_worker = batch
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process reports an interrupt
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    collect_rarely()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _run_in_worker(start: int) -> list[Any]:
    return _batch_in_this_worker(start)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
