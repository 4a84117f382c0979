"""Between a baseline, which names files by path since ids change with each Doxygen run, and the graph's files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_

from generator.analyse.check.offences import Offences
from generator.analyse.doubts import Doubt
from generator.analyse.indexed import Edge, IndexedGraph, bit_set, members
from generator.formats.baseline import Baseline, Entry, GapEntry, listed
from generator.graph.lookup import display_path, matching
from generator.graph.model import File, external_file
from generator.graph.naming import ends_with
from generator.graph.roots import composed
from generator.settings.rules import Rule

# Up to this many pairs are written one a line, which is easier to read and to merge than two lists.
_MOST_SINGLE_PAIRS = 50


class Finder:
    """The files that a stored path means."""

    def __init__(self, indexed: IndexedGraph) -> None:
        self._by_path: dict[str, list[int]] = defaultdict(list)
        self._by_normal_path: dict[str, list[int]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for node, file in enumerate(indexed.files):
            path = display_path(file)
            self._by_path[path].append(node)
            self._by_normal_path[composed(path)].append(node)
            if not file.external:
                self._by_name[composed(file.name)].append(composed(path))

    def nodes(self, stored: str) -> list[int]:
        """By path; else by the end of it, where one side knows less and the name is no other file's."""
        if stored in self._by_path:
            return self._by_path[stored]
        path = composed(stored)
        named = self._by_name.get(path.rpartition("/")[2], [])
        if len(named) == 1 and (ends_with(named[0], path) or ends_with(path, named[0])):
            path = named[0]
        return self._by_normal_path.get(path, [])


class Accepted:
    """What a baseline accepts of one rule."""

    def __init__(self, baseline: Baseline, rule: str, finder: Finder) -> None:
        self._finder, name = finder, composed(rule)
        breaches = [entry for entry in baseline.breaches if composed(entry.rule) == name]
        unverified = [entry for entry in baseline.unverified if composed(entry.rule) == name]
        self._entries = breaches + unverified
        self._emptied = {composed(entry.pattern) for entry in baseline.emptied if composed(entry.rule) == name}
        self._gap_entries = [entry for entry in baseline.gaps if composed(entry.rule) == name]
        self._gaps = {key for entry in self._gap_entries for key in self._gap_keys(entry)}
        self.breaches, self.unverified = self._offences(breaches), self._offences(unverified)

    def once_matched(self, pattern: str) -> bool:
        paths = {path for entry in self._entries for path in (*listed(entry.sources), *listed(entry.targets))}
        files = (
            external_file(path) if path.startswith("<") else File(path, path.rpartition("/")[2], path) for path in paths
        )
        return composed(pattern) in self._emptied or bool(matching(files, [pattern]))

    def covers(self, doubt: Doubt) -> bool:
        return _key(doubt.reason, doubt.file, doubt.text) in self._gaps

    def stale(self, possible: Offences, doubts: list[Doubt], unseen: int) -> Iterator[Entry | GapEntry]:
        """What no longer occurs. Of the `unseen` files, whose reach is not all known, nobody can say that."""
        for entry in self._entries:
            yield from self._stale_part(entry, possible, unseen)
        present = {_key(doubt.reason, doubt.file, doubt.text) for doubt in doubts}
        yield from (entry for entry in self._gap_entries if present.isdisjoint(self._gap_keys(entry)))

    def _stale_part(self, entry: Entry, possible: Offences, unseen: int) -> Iterator[Entry]:
        targets = {path: self._finder.nodes(path) for path in listed(entry.targets)}
        any_target = bit_set(node for nodes in targets.values() for node in nodes)
        by_reach: dict[int, list[str]] = defaultdict(list)
        for source in listed(entry.sources):
            nodes = self._finder.nodes(source)
            if bit_set(nodes) & unseen:
                continue
            if targets:
                by_reach[reduce(or_, (possible.pairs.get(node, 0) for node in nodes), 0) & any_target].append(source)
            elif possible.counts.keys().isdisjoint(nodes):
                yield Entry(entry.rule, source, count=entry.count)
        for reached, sources in by_reach.items():
            lost = [path for path, nodes in targets.items() if not bit_set(nodes) & reached]
            yield from _pair_entries(entry.rule, sources, lost)

    def _offences(self, entries: list[Entry]) -> Offences:
        found = Offences({}, {})
        for entry in entries:
            targets = bit_set(node for path in listed(entry.targets) for node in self._finder.nodes(path))
            for node in (node for path in listed(entry.sources) for node in self._finder.nodes(path)):
                if targets:
                    found.pairs[node] = found.pairs.get(node, 0) | targets
                if entry.count:
                    found.counts[node] = max(found.counts.get(node, 0), entry.count)
        return found

    def _gap_keys(self, entry: GapEntry) -> list[tuple[str, int | None, str]]:
        nodes: Iterable[int | None] = self._finder.nodes(entry.source) if entry.source else [None]
        return [_key(entry.gap, node, entry.text) for node in nodes]


def accepted_in_cycles(indexed: IndexedGraph, baseline: Baseline, rules: Iterable[Rule]) -> set[Edge]:
    """The includes that lay in a cycle when the baseline was written."""
    accepted = (Accepted(baseline, rule.name, Finder(indexed)).breaches.pairs for rule in rules if rule.no_cycles)
    return {(tail, head) for pairs in accepted for tail, heads in pairs.items() for head in members(heads)}


def entries_of(indexed: IndexedGraph, rule: str, offences: Offences) -> Iterator[Entry]:
    """Files that reach the same banned files share an entry."""
    sharing: dict[int, list[str]] = defaultdict(list)
    for node, targets in offences.pairs.items():
        sharing[targets].append(display_path(indexed.files[node]))
    for targets, sources in sharing.items():
        yield from _pair_entries(rule, sources, [display_path(indexed.files[node]) for node in members(targets)])
    for node, count in offences.counts.items():
        yield Entry(rule, display_path(indexed.files[node]), count=count)


def _pair_entries(rule: str, sources: Sequence[str], targets: Sequence[str]) -> list[Entry]:
    if len(sources) * len(targets) > _MOST_SINGLE_PAIRS:
        return [Entry(rule, tuple(sorted(sources)), tuple(sorted(targets)))]
    return [Entry(rule, source, target) for source in sources for target in targets]


def _key(reason: str, node: int | None, text: str | None) -> tuple[str, int | None, str]:
    return reason, node, composed(text or "")
