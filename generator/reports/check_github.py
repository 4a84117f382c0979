"""The answer to `check`, as annotations in a GitHub workflow."""

from collections.abc import Iterator
from pathlib import Path

from generator.analyse.doubts import summarise
from generator.analyse.hops import line_of
from generator.reports.check import Checked, breach_lines, closing, headline, stale_line

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def check_github(checked: Checked, baseline: Path | None, strict: bool, fail_on_stale: bool) -> Iterator[str]:
    """What fails the command is an error, and the rest are warnings."""
    indexed, paths = checked.indexed, checked.paths
    for verdict in checked.verdicts:
        rule = verdict.rule
        yield headline(verdict)
        unverified = f"{rule.name} (could not verify)"
        for sure, found in ((True, verdict.breaches), (False, verdict.risks)):
            for breach in found:
                message = "\n".join([f"{rule.name}: {rule}", *breach_lines(checked, rule, breach, sure)])
                place = paths[breach.include[0]], line_of(indexed, breach.include)
                yield _annotation(sure or strict, rule.name if sure else unverified, message, *place)
        for doubt in summarise(verdict.doubts):
            path = paths[doubt.file] if doubt.file is not None and doubt.file in indexed.project else None
            yield _annotation(strict, unverified, doubt.sentence, path, doubt.line)
    if checked.stale:
        message = "\n".join(["Not found; --write-baseline drops them:", *map(stale_line, checked.stale)])
        yield _annotation(fail_on_stale, "Stale baseline", message, baseline.as_posix() if baseline else None)
    yield from closing(checked)


def _annotation(fails: bool, title: str, message: str, file: str | None, line: int | None = None) -> str:
    properties = {"file": file, "line": line, "title": title}
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{'error' if fails else 'warning'} {listed}::{message.translate(_IN_MESSAGE)}"
