"""A baseline: how it is stored, and which of the graph's files its paths mean. docs/rules.md is its specification."""

import json
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from generator.analysis.doubts import Doubt
from generator.analysis.indexed import IndexedGraph
from generator.files import read_text
from generator.model.bitset import NOTHING, bit_set, members, union
from generator.model.digraph import Node, NodeSet
from generator.model.graph import File, external_file, printable
from generator.model.lookup import display_path, matching
from generator.model.paths import composed, ends_with
from generator.problems import Notice, Unreadable, UserError

# Format 1 has no lists of paths. Formats 1 and 2 know a warning by its text.
FORMAT = 3
_OPENING = '{"format":1,"breaches":['

Paths = str | tuple[str, ...]

# Up to this many pairs are written one a line, which is easier to read and to merge than two lists.
_MOST_SINGLE_PAIRS = 50


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    """An accepted breach. Each of `sources` may reach each of `targets`, or pull in as much as `count`."""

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


class WarningEntry(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str
    about: str = ""


class Baseline(msgspec.Struct, frozen=True, omit_defaults=True):
    breaches: tuple[Entry, ...]
    unverified: tuple[Entry, ...] = ()
    gaps: tuple[GapEntry, ...] = ()
    emptied: tuple[PatternEntry, ...] = ()
    warnings: tuple[WarningEntry | str, ...] = ()

    def accepts(self, warning: Notice) -> bool:
        return (
            WarningEntry(warning.kind, printable(warning.about)) in self.warnings
            or printable(warning.text) in self.warnings
        )


class Violations(NamedTuple):
    """What breaks one rule, by file. `pairs` has the banned files that it reaches, or includes in a cycle; `counts`,
    what it pulls in.
    """

    pairs: dict[Node, NodeSet]
    counts: dict[Node, int]

    @property
    def is_empty(self) -> bool:
        return not self.pairs and not self.counts

    def joined(self, other: "Violations") -> "Violations":
        pairs = self.pairs | other.pairs
        for node in self.pairs.keys() & other.pairs.keys():
            if self.pairs[node] & ~other.pairs[node]:
                pairs[node] |= self.pairs[node]
        return Violations(
            pairs,
            self.counts | {node: max(self.counts.get(node, 0), count) for node, count in other.counts.items()},
        )

    def beyond(self, other: "Violations") -> "Violations":
        return Violations(
            {node: left for node, targets in self.pairs.items() if (left := targets & ~other.pairs.get(node, NOTHING))},
            {node: count for node, count in self.counts.items() if count > other.counts.get(node, 0)},
        )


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
    except _Newer as error:
        raise UserError(f"{path} cannot be used: {error}.") from error
    except Unreadable as error:
        cure = f"`includemap check --baseline {path} --write-baseline` writes one."
        raise UserError(f"{path} cannot be used: {error}. {cure}") from error


def baseline_to_replace(path: Path) -> Baseline:
    """The baseline that is about to be overwritten. Any other kind of file is refused, so that it is not lost."""
    if not path.exists():
        return EMPTY
    text = None
    try:
        text = read_text(str(path))
        return _decode(text)
    except Unreadable as error:
        if text is not None and _starts_like_a_baseline(text):
            return EMPTY
        raise UserError(f"{path} was left as it is: {error}.") from error


def _starts_like_a_baseline(text: str) -> bool:
    """As one does that was cut short, or spoiled by a merge."""
    start = re.sub(r"^(<<<<<<<.*)|\s", "", text[:1000])
    start = re.sub(f":[2-{FORMAT}],", ":1,", start, count=1)
    return _OPENING.startswith(start[: len(_OPENING)])


def save_baseline(path: Path, baseline: Baseline) -> None:
    """Writes it so that the old file stays whole until the new one is."""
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
            raise _Newer(f"it has format {version}, and this includemap reads formats 1 to {FORMAT}; upgrade it")
        return msgspec.json.decode(text, type=Baseline)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Unreadable(f"it is not a baseline that `check --write-baseline` wrote ({error})") from error


def _encode(baseline: Baseline) -> str:
    """The baseline's text.

    Sorted, with a line for each entry or each path of a list, so that a change is a small diff.
    """
    tables = []
    for key, entries in msgspec.to_builtins(baseline).items():
        lines = set()
        for entry in entries:
            has_list = isinstance(entry, dict) and any(isinstance(value, tuple | list) for value in entry.values())
            lines.add(json.dumps(entry, ensure_ascii=False, indent=1 if has_list else None))
        tables.append(f'"{key}": [\n' + ",\n".join(sorted(lines)) + "\n]")
    return f'{{"format": {FORMAT}, {", ".join(tables)}}}\n'


class StoredPaths:
    """The files that a stored path means."""

    def __init__(self, indexed: IndexedGraph) -> None:
        self._by_path: dict[str, list[Node]] = defaultdict(list)
        self._by_normal_path: dict[str, list[Node]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for node, file in enumerate(indexed.files):
            path = display_path(file)
            self._by_path[path].append(node)
            self._by_normal_path[composed(path)].append(node)
            if not file.external:
                self._by_name[composed(file.name)].append(composed(path))

    def nodes(self, stored: str) -> list[Node]:
        """The files with this path or, where one side knows only its end, the one file of that name."""
        if stored in self._by_path:
            return self._by_path[stored]
        path = composed(stored)
        named = self._by_name.get(path.rpartition("/")[2], [])
        if len(named) == 1 and (ends_with(named[0], path) or ends_with(path, named[0])):
            path = named[0]
        return self._by_normal_path.get(path, [])


class Accepted:
    """What a baseline accepts of one rule."""

    def __init__(self, baseline: Baseline, rule: str, finder: StoredPaths) -> None:
        self._finder, name = finder, composed(rule)
        breaches = [entry for entry in baseline.breaches if composed(entry.rule) == name]
        unverified = [entry for entry in baseline.unverified if composed(entry.rule) == name]
        self._entries = breaches + unverified
        self._emptied = {composed(entry.pattern) for entry in baseline.emptied if composed(entry.rule) == name}
        self._gap_entries = [entry for entry in baseline.gaps if composed(entry.rule) == name]
        self._gaps = {key for entry in self._gap_entries for key in self._gap_keys(entry)}
        self.breaches, self.unverified = self._violations(breaches), self._violations(unverified)

    def once_matched(self, pattern: str) -> bool:
        paths = {path for entry in self._entries for path in (*listed(entry.sources), *listed(entry.targets))}
        files = (
            external_file(path) if path.startswith("<") else File(path, path.rpartition("/")[2], path) for path in paths
        )
        return composed(pattern) in self._emptied or bool(matching(files, [pattern]))

    def covers(self, doubt: Doubt) -> bool:
        return _key(doubt.reason, doubt.file, doubt.text) in self._gaps

    def stale(self, possible: Violations, doubts: list[Doubt], unseen: NodeSet) -> Iterator[Entry | GapEntry]:
        """What no longer occurs. Of the `unseen` files, whose reach is not all known, nobody can say that."""
        for entry in self._entries:
            yield from self._stale_part(entry, possible, unseen)
        present = {_key(doubt.reason, doubt.file, doubt.text) for doubt in doubts}
        yield from (entry for entry in self._gap_entries if present.isdisjoint(self._gap_keys(entry)))

    def _stale_part(self, entry: Entry, possible: Violations, unseen: NodeSet) -> Iterator[Entry]:
        targets = {path: self._finder.nodes(path) for path in listed(entry.targets)}
        any_target = bit_set(node for nodes in targets.values() for node in nodes)
        by_reach: dict[NodeSet, list[str]] = defaultdict(list)
        for source in listed(entry.sources):
            nodes = self._finder.nodes(source)
            if bit_set(nodes) & unseen:
                continue
            if targets:
                by_reach[union(possible.pairs.get(node, NOTHING) for node in nodes) & any_target].append(source)
            elif possible.counts.keys().isdisjoint(nodes):
                yield Entry(entry.rule, source, count=entry.count)
        for reached, sources in by_reach.items():
            lost = [path for path, nodes in targets.items() if not bit_set(nodes) & reached]
            yield from _pair_entries(entry.rule, sources, lost)

    def _violations(self, entries: list[Entry]) -> Violations:
        found = Violations(pairs={}, counts={})
        for entry in entries:
            targets = bit_set(node for path in listed(entry.targets) for node in self._finder.nodes(path))
            for node in (node for path in listed(entry.sources) for node in self._finder.nodes(path)):
                if targets:
                    found.pairs[node] = found.pairs.get(node, NOTHING) | targets
                if entry.count:
                    found.counts[node] = max(found.counts.get(node, 0), entry.count)
        return found

    def _gap_keys(self, entry: GapEntry) -> list[tuple[str, int | None, str]]:
        nodes: Iterable[Node | None] = self._finder.nodes(entry.source) if entry.source else [None]
        return [_key(entry.gap, node, entry.text) for node in nodes]


def entries_of(indexed: IndexedGraph, rule: str, violations: Violations) -> Iterator[Entry]:
    """The entries that accept these violations. Files that reach the same banned files share an entry."""
    sharing: dict[NodeSet, list[str]] = defaultdict(list)
    for node, targets in violations.pairs.items():
        sharing[targets].append(display_path(indexed.files[node]))
    for targets, sources in sharing.items():
        yield from _pair_entries(rule, sources, [display_path(indexed.files[node]) for node in members(targets)])
    for node, count in violations.counts.items():
        yield Entry(rule, display_path(indexed.files[node]), count=count)


def _pair_entries(rule: str, sources: Sequence[str], targets: Sequence[str]) -> list[Entry]:
    if len(sources) * len(targets) > _MOST_SINGLE_PAIRS:
        return [Entry(rule, tuple(sorted(sources)), tuple(sorted(targets)))]
    return [Entry(rule, source, target) for source in sources for target in targets]


def _key(reason: str, node: Node | None, text: str | None) -> tuple[str, int | None, str]:
    return reason, node, composed(text or "")
