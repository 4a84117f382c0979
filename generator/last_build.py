"""What a build reports, and whether the last one still stands. That is answered without reading any input."""

import os
from typing import NamedTuple

from generator.build.cache import Stamp, digest, files_below, fingerprint, recall, remember, stamp
from generator.formats.written_files import WORK_FOLDER
from generator.graph.model import printable
from generator.inputs import Input
from generator.problems import Warnings
from generator.settings import Settings

_TOPIC = "report"


class Report(NamedTuple):
    """`stamps` has every file of the site. The last two count this build's work."""

    read: dict[str, int]
    files: int
    externals: int
    evidence: dict[str, int]
    not_followed: int
    omits_undocumented: bool
    stamps: dict[str, Stamp | None]
    rendered: int = 0
    rewritten: int = 0

    @property
    def size(self) -> int:
        return sum(found.size for found in self.stamps.values() if found)


class _Kept(NamedTuple):
    inputs: bytes
    report: Report
    warnings: Warnings


class LastBuild:
    """Make this before reading, so that a file that changes during a build is seen by the next."""

    def __init__(self, settings: Settings, found: Input, warnings: Warnings) -> None:
        """The `warnings` so far are found anew by every build. Later ones are kept for a repeat."""
        self._output, self._warnings, self._fresh = settings.output, warnings, len(warnings)
        # What code leads to cannot be told without reading it.
        self._can_tell = isinstance(found, list) and not settings.since
        inputs = [folder.path(name) for folder in found for name in folder.files] if isinstance(found, list) else []
        authored = files_below(settings.watched)
        self._inputs = digest((ascii(settings), fingerprint(inputs + authored)))

    def repeat(self) -> Report | None:
        """Its report and warnings, if no input, setting or written file has changed since."""
        last = recall(self._output, _TOPIC, _Kept) if self._can_tell else None
        if not last or last.inputs != self._inputs or os.path.lexists(self._output / WORK_FOLDER):
            return None
        if any(stamp(f"{self._output}/{path}") != then for path, then in last.report.stamps.items()):
            return None
        self._warnings += last.warnings
        return last.report._replace(rendered=0, rewritten=0)

    def record(self, report: Report) -> None:
        warnings = list(map(printable, self._warnings[self._fresh :]))
        remember(self._output, _TOPIC, _Kept(self._inputs, report, warnings))
