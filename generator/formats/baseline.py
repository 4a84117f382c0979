"""A baseline, written and read. docs/rules.md is its specification."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Annotated

import msgspec

from generator.problems import Unreadable, UserError
from generator.text import read_text

# Format 2 is format 1 with lists of paths. A baseline that needs none stays readable by older releases.
FORMAT = 2
_OPENING = '{"format":1,"breaches":['

Paths = str | tuple[str, ...]


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    """Each of `sources` may reach each of `targets`, or pull in as much as `count`."""

    rule: str
    sources: Paths = msgspec.field(name="from")
    targets: Paths = msgspec.field(name="to", default=())
    count: Annotated[int, msgspec.Meta(ge=0)] | None = None


class GapEntry(msgspec.Struct, frozen=True, omit_defaults=True):
    rule: str
    gap: str
    source: str | None = msgspec.field(name="from", default=None)
    text: str | None = None


class PatternEntry(msgspec.Struct, frozen=True):
    rule: str
    pattern: str


class Baseline(msgspec.Struct, frozen=True, omit_defaults=True):
    breaches: tuple[Entry, ...]
    unverified: tuple[Entry, ...] = ()
    gaps: tuple[GapEntry, ...] = ()
    emptied: tuple[PatternEntry, ...] = ()
    warnings: tuple[str, ...] = ()


class _Versioned(msgspec.Struct):
    format: int


class _Newer(Unreadable):
    pass


EMPTY = Baseline(())


def listed(paths: Paths) -> tuple[str, ...]:
    return (paths,) if isinstance(paths, str) else paths


def load_baseline(path: Path) -> Baseline:
    try:
        return _decode(read_text(str(path)))
    except Unreadable as error:
        cure = (
            "" if isinstance(error, _Newer) else f" `includemap check --baseline {path} --write-baseline` writes one."
        )
        raise UserError(f"{path} cannot be used: {error}.{cure}") from error


def baseline_to_replace(path: Path) -> Baseline:
    """Refuses any other file, but not a baseline that was cut short or spoiled by a merge."""
    if not path.exists():
        return EMPTY
    text = "unread"
    try:
        return _decode(text := read_text(str(path)))
    except Unreadable as error:
        start = re.sub(r"^(<<<<<<<.*)|\s", "", text[:1000]).replace(f":{FORMAT},", ":1,", 1)
        if _OPENING.startswith(start[: len(_OPENING)]):
            return EMPTY
        raise UserError(f"{path} was left as it is: {error}.") from error


def save_baseline(path: Path, baseline: Baseline) -> None:
    """The old file stays whole until the new one is."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".includemap-{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary.write_bytes(_encode(baseline).encode())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if temporary.exists():
            temporary.unlink()


def _decode(text: str) -> Baseline:
    try:
        version = msgspec.json.decode(text, type=_Versioned).format
        if not 1 <= version <= FORMAT:
            raise _Newer(f"it has format {version}, and this includemap reads formats 1 and {FORMAT}; upgrade it")
        return msgspec.json.decode(text, type=Baseline)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Unreadable(f"it is not a baseline that `check --write-baseline` wrote ({error})") from error


def _encode(baseline: Baseline) -> str:
    """Sorted, with a line for each entry or each path of a list, so that a change is a small diff."""
    grouped = False
    tables = []
    for key, entries in msgspec.to_builtins(baseline).items():
        lines = set()
        for entry in entries:
            has_list = isinstance(entry, dict) and any(isinstance(value, tuple | list) for value in entry.values())
            lines.add(json.dumps(entry, ensure_ascii=False, indent=1 if has_list else None))
            grouped |= has_list
        tables.append(f'"{key}": [\n' + ",\n".join(sorted(lines)) + "\n]")
    return f'{{"format": {FORMAT if grouped else 1}, {", ".join(tables)}}}\n'
