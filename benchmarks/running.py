"""Times commands, with the memory of all their processes."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.projects import WORK

COMMAND = Path(sys.executable).with_name("includemap")
SITE = WORK / "site"
CACHE = WORK / "cache"
Row = dict[str, object]
_LONG = 10
_SECONDS_BETWEEN_SAMPLES = 0.5


class Run(NamedTuple):
    seconds: float
    megabytes: int
    output: str


def _memory(process: psutil.Process) -> int:
    """A page that forked workers share counts once. One process shares none, and is quicker to ask."""
    if children := process.children(recursive=True):
        return sum(one.memory_full_info().pss for one in (process, *children))
    return process.memory_info().rss


def timed(*command: object, statuses: tuple[int, ...] = (0,)) -> Run:
    environment = os.environ | {"XDG_CACHE_HOME": str(CACHE)}
    start, peak = time.perf_counter(), 0
    with psutil.Popen([str(part) for part in command], env=environment, stdout=subprocess.PIPE, text=True) as process:
        while True:
            try:
                output = process.communicate(timeout=_SECONDS_BETWEEN_SAMPLES)[0]
                break
            except subprocess.TimeoutExpired:
                with suppress(psutil.Error):
                    peak = max(peak, _memory(process))
    seconds = time.perf_counter() - start
    if process.returncode not in statuses:
        sys.exit(f"{command} ended with status {process.returncode}")
    return Run(seconds, peak // 10**6, output)


def typical(measure: Callable[[], float], runs: int = 3) -> float:
    first = measure()
    return first if first > _LONG else median([first, *(measure() for _ in range(runs - 1))])


def forget_builds() -> None:
    for folder in (SITE, CACHE):
        shutil.rmtree(folder, ignore_errors=True)


def build(source: Path, *flags: str) -> Run:
    return timed(COMMAND, "build", source, "-o", SITE, "-v", *flags)


def cold_build(source: Path, *flags: str) -> Run:
    forget_builds()
    return build(source, *flags)
