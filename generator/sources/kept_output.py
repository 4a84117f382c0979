"""Keeps Doxygen's output in the user's cache, so that it runs again only after a change.

A run's folder gets its name in one step and is never altered, so builds at the same time need no lock.
"""

import atexit
import hashlib
import os
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from generator.sources.tree import CACHE_TAG

_VERSIONS_KEPT = 2
_RUNS_KEPT = 12
_MINUTE = 60
_DAY = 24 * 60 * _MINUTE
_UNFINISHED = "unfinished"
_SEAL = "seal"


def kept_output(name: str, version: str, write: Callable[[Path], None]) -> Path:
    """The folder that `write` filled for this version of this input, now or earlier."""
    store = _store()
    kept = store / f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:12]}-{version[:20]}"
    if not _is_whole(kept):
        scratch = Path(tempfile.mkdtemp(prefix=f"{_UNFINISHED}-", dir=store))
        try:
            write(scratch)
            (scratch / _SEAL).write_text(_contents(scratch), encoding="ascii")
            if kept.exists() and not _is_whole(kept):
                shutil.rmtree(kept, ignore_errors=True)
            scratch.rename(kept)
        except OSError:
            if not _is_whole(kept):  # else another build was quicker
                raise
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        with suppress(OSError):
            _drop_old(store)
    with suppress(OSError):
        os.utime(kept)
    return kept


def _store() -> Path:
    store = user_cache_path("includemap", appauthor=False).absolute() / "doxygen"
    try:
        store.mkdir(parents=True, exist_ok=True)
        # Tells backup programs, and our own listing of a source folder, to pass over it.
        (store / CACHE_TAG).write_bytes(b"Signature: 8a477f597d28d172789f06886806bc55\n")
    except OSError:
        return _temporary_store()
    return store if os.access(store, os.W_OK) else _temporary_store()


@cache
def _temporary_store() -> Path:
    folder = tempfile.mkdtemp(prefix="includemap-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _contents(run: Path) -> str:
    with os.scandir(run / "xml") as entries:
        sizes = sorted(f"{entry.name} {entry.stat().st_size}" for entry in entries)
    return hashlib.sha256(os.fsencode("\n".join(sizes))).hexdigest()


def _is_whole(run: Path) -> bool:
    """Programs that clean caches remove single files."""
    try:
        return (run / _SEAL).read_bytes() == _contents(run).encode()
    except OSError:
        return False


def _drop_old(store: Path) -> None:
    ages = {run: time.time() - run.stat().st_mtime for run in store.iterdir() if run.is_dir()}
    versions: Counter[str] = Counter()
    for rank, run in enumerate(sorted(ages, key=ages.__getitem__)):
        name = run.name.partition("-")[0]
        versions[name] += 1
        may_be_in_use = ages[run] < 10 * _MINUTE
        too_many = versions[name] > _VERSIONS_KEPT or (rank >= _RUNS_KEPT and not may_be_in_use)
        if ages[run] > _DAY if name == _UNFINISHED else too_many:
            shutil.rmtree(run, ignore_errors=True)
