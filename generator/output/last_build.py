"""What a build reports, and whether the last one still stands. That is answered without reading any input."""

import os
from pathlib import Path
from typing import NamedTuple

from generator.output.cache import Stamp, load_cached, save_cached, stamp
from generator.output.folder import WORK_FOLDER
from generator.problems import Warnings

_TOPIC = "report"


class Report(NamedTuple):
    """What a build read and wrote. `stamps` has every file of the site. `rendered` and `rewritten` count this run's
    work.
    """

    read: dict[str, int]
    files: int
    externals: int
    evidence: dict[str, int]
    not_followed: int
    is_from_doxygen: bool
    omits_undocumented: bool
    stamps: dict[str, Stamp | None]
    rendered: int = 0
    rewritten: int = 0

    @property
    def size(self) -> int:
        return sum(found.size for found in self.stamps.values() if found)


class _Kept(NamedTuple):
    inputs: str
    report: Report
    warnings: Warnings


def last_report(output: Path, inputs: str, warnings: Warnings) -> Report | None:
    """The last build's report and warnings, if the `inputs` are the same and no written file has changed since."""
    last = load_cached(output, _TOPIC, _Kept)
    if not last or last.inputs != inputs or os.path.lexists(output / WORK_FOLDER):
        return None
    if any(stamp(f"{output}/{path}") != then for path, then in last.report.stamps.items()):
        return None
    warnings += last.warnings
    return last.report._replace(rendered=0, rewritten=0)


def keep_report(output: Path, inputs: str, report: Report, warnings: Warnings) -> None:
    save_cached(output, _TOPIC, _Kept(inputs, report, warnings))
