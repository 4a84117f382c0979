"""Breaches that a project accepts for now. They are stored by path, because ids change between Doxygen runs."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from generator.analyse.indexed import IndexedGraph
from generator.analyse.rules import Breach
from generator.graph.lookup import display_path
from generator.graph.model import File
from generator.graph.naming import ends_with
from generator.problems import Unreadable, UserError
from generator.text import read_text

FORMAT = 1


class Accepted(NamedTuple):
    rule: str
    source: str
    target: str | None
    pulled_in: int | None


def baseline_json(indexed: IndexedGraph, breaches: Iterable[Breach]) -> str:
    lines = set()
    for breach in breaches:
        entry: dict[str, str | int | None] = {
            "rule": breach.rule,
            "from": display_path(indexed.files[breach.source]),
        }
        entry |= (
            {"count": breach.pulled_in} if breach.target is None else {"to": display_path(indexed.files[breach.target])}
        )
        lines.add(json.dumps(entry, ensure_ascii=False))
    return f'{{"format": {FORMAT}, "breaches": [\n' + ",\n".join(sorted(lines)) + "\n]}\n"


class Baseline:
    def __init__(self, text: str) -> None:
        try:
            data = json.loads(text)
            if data["format"] != FORMAT:
                raise Unreadable(f"it has format {data['format']}, and this includemap reads format {FORMAT}")
            self.entries = [
                Accepted(
                    str(entry["rule"]),
                    str(entry["from"]),
                    entry.get("to") and str(entry["to"]),
                    int(entry.get("count", 0)),
                )
                for entry in data["breaches"]
            ]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise Unreadable("it is not a baseline that `check --write-baseline` wrote") from error
        self.used: set[Accepted] = set()
        self._by_names: dict[tuple[str, str, str], list[Accepted]] = defaultdict(list)
        for entry in self.entries:
            self._by_names[entry.rule, _name(entry.source), _name(entry.target or "")].append(entry)

    def accepts(self, indexed: IndexedGraph, breach: Breach) -> bool:
        source = indexed.files[breach.source]
        target = None if breach.target is None else indexed.files[breach.target]
        key = breach.rule, source.name, _name(display_path(target)) if target else ""
        for entry in self._by_names.get(key, ()):
            same = _is(source, entry.source, indexed) and (not target or _is(target, entry.target or "", indexed))
            if same:
                self.used.add(entry)
                return (breach.pulled_in or 0) <= (entry.pulled_in or 0)
        return False


def load_baseline(path: Path) -> Baseline:
    try:
        return Baseline(read_text(str(path)))
    except Unreadable as error:
        raise UserError(
            f"{path} cannot be used: {error}. `includemap check --baseline {path} --write-baseline` writes one."
        ) from error


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _is(file: File, stored: str, indexed: IndexedGraph) -> bool:
    """By path; else by the end of it, where one side knows less and the name is no other file's."""
    path = display_path(file)
    unique = indexed.labels[indexed.number[file.id]] == file.name
    return path == stored or (unique and (ends_with(path, stored) or ends_with(stored, path)))
