"""Questions and sites at the size of Linux and Boost, beside the last release in the same run."""

import random
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.projects import WORK, made_once, unpacked
from benchmarks.release import RELEASE, released
from benchmarks.running import COMMAND, SITE, Row, Run, forget_builds, timed

_LINUX_FOLDERS = ("include", "arch/x86/include", "include/uapi", "arch/x86/include/uapi")
_LINUX_RULES = """
[[rules]]
name = "The core knows no driver"
from = ["kernel/**", "mm/**"]
must_not_reach = ["drivers/**"]

[[rules]]
name = "No cycles"
no_cycles = true
"""
_FILES_A_MODULE = 50


def _linux() -> Path:
    def extract(folder: Path) -> None:
        archive = unpacked("linux-source-6.1") / "usr/src/linux-source-6.1.tar.xz"
        subprocess.run(["tar", "--extract", "--strip-components=1", "--file", archive], cwd=folder, check=True)
        # Debian's .gitignore ignores all that is not its own packaging.
        ignored = folder / ".gitignore"
        ignored.write_text(ignored.read_text().replace("\n/*\n", "\n"))

    return made_once("linux", extract)


def _boost() -> Path:
    return unpacked("libboost1.74-dev") / "usr/include"


@contextmanager
def _with_include(header: Path, name: str) -> Iterator[None]:
    """Adds it before the header's first include."""
    original = header.read_bytes()
    header.write_bytes(original.replace(b"#include", f"#include <{name}>\n#include".encode(), 1))
    try:
        yield
    finally:
        header.write_bytes(original)


def _cold(top: Path, *command: object, statuses: tuple[int, ...] = (0,)) -> Run:
    """With no cache of includemap's. The files are read once first, so that the disk's speed does not count."""
    forget_builds()
    for path in top.rglob("*"):
        if path.is_file():
            path.read_bytes()
    return timed(*command, statuses=statuses)


def _row(job: str, run: Run, compared: Run) -> Row:
    return {
        "Job": job,
        "Now": f"{run.seconds:.1f} s, {run.megabytes:,} MB",
        RELEASE: f"{compared.seconds:.1f} s, {compared.megabytes:,} MB",
        "Ratio": f"{run.seconds / compared.seconds:.2f}",
    }


def linux() -> Iterator[Row]:
    """Each job is compared with the release's cold `why`."""
    top = _linux()
    (rules := WORK / "linux-rules.toml").write_text(_LINUX_RULES)
    reading = ["-i", top, *(f"-I{top / folder}" for folder in _LINUX_FOLDERS)]
    questions = {
        "why": ["why", "kernel/fork.c", "include/linux/list.h", *reading],
        "affected": ["affected", "include/linux/blkdev.h", *reading],
        "check": ["check", "-c", rules, *reading],
    }
    before = _cold(top, *released(), *questions["why"])
    for name, question in questions.items():
        yield _row(f"Linux: `{name}`, cold", _cold(top, COMMAND, *question, statuses=(0, 1)), before)
        with _with_include(top / "include/linux/blkdev.h", "linux/kref.h"):
            yield _row(f"Linux: `{name}`, after an edit", timed(COMMAND, *question, statuses=(0, 1)), before)


def boost() -> Iterator[Row]:
    top = _boost()
    question = ["affected", "boost/optional.hpp", "-i", top]
    before = _cold(top, *released(), *question)
    yield _row("Boost: `affected`, cold", _cold(top, COMMAND, *question), before)
    with _with_include(top / "boost/any.hpp", "boost/optional.hpp"):
        yield _row("Boost: `affected`, after an edit", timed(COMMAND, *question), before)


def boost_site() -> Iterator[Row]:
    sizes, runs = [], []
    for command in (released(), [COMMAND]):
        runs.append(_cold(_boost(), *command, "build", _boost(), "-o", SITE))
        sizes.append(sum(path.stat().st_size for path in SITE.rglob("*") if path.is_file()) // 10**6)
    shutil.rmtree(SITE)
    yield _row("Boost: `build`, cold", runs[1], runs[0]) | {"Site": f"{sizes[1]:,} MB, from {sizes[0]:,} MB"}


def _modules(count: int) -> Path:
    """Each has an `include` folder, which no flag names, and uses the twenty before it."""

    def generate(folder: Path) -> None:
        chance, headers = random.Random(count), []
        for module in range(count):
            (folder / f"m{module}/include/m{module}").mkdir(parents=True)
            (folder / f"m{module}/src").mkdir()
            for number in range(_FILES_A_MODULE // 2):
                near = headers[-10 * _FILES_A_MODULE :]
                includes = "".join(f"#include <{name}>\n" for name in chance.sample(near, min(len(near), 3)))
                headers.append(own := f"m{module}/h{number}.h")
                (folder / f"m{module}/include/{own}").write_text(f"#pragma once\n#include <vector>\n{includes}")
                (folder / f"m{module}/src/s{number}.cpp").write_text(f'#include "{own}"\n{includes}')

    return made_once(f"modules-{count}", generate)


def modules() -> Iterator[Row]:
    tops = _modules(60), _modules(600)
    small, large = (_cold(top, COMMAND, "affected", "m0/include/m0/h0.h", "-i", top) for top in tops)
    yield {
        "3,000 files in 60 modules": f"{small.seconds:.1f} s, {small.megabytes} MB",
        "30,000 in 600": f"{large.seconds:.1f} s, {large.megabytes} MB",
        "Ratio": f"{large.seconds / small.seconds:.1f}",
    }
