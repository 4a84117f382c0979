"""The kinds of rule. Each is one class, which reads its table, finds what breaks it, and puts that into words."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

from generator.analysis.baseline import Violations
from generator.analysis.breaches import Crossing, Culprit, Includes, Subgraph, banned_pairs, crossings
from generator.analysis.cycles import Remedy, remedy
from generator.analysis.doubts import Doubt
from generator.analysis.indexed import IndexedGraph, Routes, proved_routes, weights
from generator.analysis.scope import Ban, Scope, Selector
from generator.model.bitset import NOTHING, bit_set, has, members, only, union
from generator.model.digraph import Edge, Node, NodeSet, reachable_from, shortest_path
from generator.problems import plural
from generator.settings import RuleTable, check_keys, texts

# Each kind of rule, by the key that makes a table one of that kind.
KINDS: dict[str, type["Rule"]] = {}


class Explanation(NamedTuple):
    """What a report says after the include to change: a sentence, and the includes that it speaks of."""

    sentence: str
    includes: list[Edge]


class Rule(ABC):
    """A rule of includemap.toml.

    A subclass with a `key` is a kind of rule. It cannot be made until it has all the abstract methods.
    """

    key: ClassVar[str]
    # The keys that its table may have, besides `key`, `name` and `allow_unmatched`.
    further_keys: ClassVar[tuple[str, ...]] = ("from",)

    def __init_subclass__(cls) -> None:
        if "key" in vars(cls):
            KINDS[cls.key] = cls

    def __init__(self, table: RuleTable) -> None:
        """Reads the rule from its table. Raises ValueError if the table is faulty."""
        self.name: str = table["name"]
        # Every pattern that the rule has. `read_patterns` adds to it.
        self.patterns: list[str] = []
        self.allow_unmatched = table.get("allow_unmatched", False)
        if not isinstance(self.allow_unmatched, bool):
            raise ValueError(f'allow_unmatched in the rule "{self.name}" must be true or false')
        self.sources = self.read_patterns(table["from"], "from") if "from" in table else ()

    def read_patterns(self, value: Any, what: str) -> tuple[str, ...]:
        if not value:
            raise ValueError(f'the rule "{self.name}" has an empty list of patterns')
        patterns = texts(value, what)
        self.patterns += patterns
        return patterns

    @property
    def subject(self) -> str:
        return ", ".join(self.sources) or "every file"

    @abstractmethod
    def __str__(self) -> str:
        """What the rule asks, in words."""

    @abstractmethod
    def scope(self, select: Selector) -> Scope:
        """The files that the rule is about."""

    @abstractmethod
    def violations(self, includes: Includes, scope: Scope) -> Violations:
        """All that breaks the rule, as a baseline would store it."""

    @abstractmethod
    def culprits(self, includes: Includes, scope: Scope, new: Violations, old: Violations) -> list[Culprit]:
        """The includes to change, so that the `new` violations go. The `old` ones may stay."""

    @abstractmethod
    def explain(self, culprit: Culprit, names: Sequence[str], *, is_proved: bool) -> Explanation:
        """Puts a culprit into words. `names` has the name to show for each file."""

    def doubts(self, includes: Includes, scope: Scope) -> Iterator[Doubt]:
        """Why this kind cannot be verified, besides the gaps that could hide an include."""
        return iter(())


def read_rules(tables: Sequence[RuleTable]) -> tuple[Rule, ...]:
    """The rules that some tables describe. Raises ValueError if a table is faulty."""
    rules = tuple(map(_read_rule, tables))
    names = [rule.name for rule in rules]
    repeated = [name for name in names if names.count(name) > 1]
    if repeated:
        raise ValueError(f'two rules are called "{repeated[0]}"')
    return rules


def _read_rule(table: RuleTable) -> Rule:
    name = table.get("name")
    further = list(dict.fromkeys(key for kind in KINDS.values() for key in kind.further_keys))
    check_keys(table, ["name", *further, "allow_unmatched", *KINDS], f' in the rule "{name}"' if name else " in a rule")
    if not isinstance(name, str) or not name:
        raise ValueError("every rule needs a name")
    kinds = [kind for key, kind in KINDS.items() if key in table]
    if len(kinds) != 1:
        raise ValueError(f'the rule "{name}" needs exactly one of {", ".join(KINDS)}')
    kind = kinds[0]
    misplaced = [key for key in further if key in table and key not in kind.further_keys]
    if misplaced:
        raise ValueError(f'the rule "{name}" has {kind.key}, which takes no "{misplaced[0]}"')
    return kind(table)


def _longer_chain(culprit: Culprit) -> list[Edge]:
    """The includes of the culprit's chain, unless the culprit is all of it."""
    return list(pairwise(culprit.chain)) if len(culprit.chain) > 2 else []


class BanningRule(Rule):
    """Some files must not reach some others, unless through a gateway."""

    further_keys: ClassVar[tuple[str, ...]] = ("except_through",)

    def __init__(self, table: RuleTable) -> None:
        super().__init__(table)
        self.gateways: tuple[str, ...] = ()
        if "except_through" in table:
            self.gateways = self.read_patterns(table["except_through"], "except_through")

    @property
    def exception(self) -> str:
        return f", except through {', '.join(self.gateways)}" if self.gateways else ""

    @abstractmethod
    def bans(self, select: Selector) -> list[Ban]:
        """Which files must not reach which. No file may be among the sources of two."""

    def scope(self, select: Selector) -> Scope:
        bans = self.bans(select)
        gateways = select.targets(self.gateways) if self.gateways else NOTHING
        sources = union(ban.sources for ban in bans)
        targets = union(ban.targets for ban in bans)
        return Scope(sources, targets & ~gateways, bans, gateways)

    def violations(self, includes: Includes, scope: Scope) -> Violations:
        joined = _avoiding(includes.joined, scope.gateways)
        found = Violations(pairs={}, counts={})
        # What the joined graph does not break, no part of it does.
        if banned_pairs(Subgraph(joined, scope.sources, groups=NOTHING), scope.bans):
            for subgraph in includes.subgraphs(joined):
                found = found.joined(Violations(pairs=banned_pairs(subgraph, scope.bans), counts={}))
        return found

    def culprits(self, includes: Includes, scope: Scope, new: Violations, old: Violations) -> list[Culprit]:
        by_include: dict[Edge, list[Crossing]] = {}
        for subgraph in includes.subgraphs(_avoiding(includes.joined, scope.gateways)):
            for ban in scope.bans:
                for crossing in crossings(subgraph, ban, new, old):
                    by_include.setdefault(crossing.include, []).append(crossing)
        found = []
        for include, some in by_include.items():
            sources = union(crossing.sources for crossing in some)
            chain = min((crossing.chain for crossing in some), key=len)
            found.append(Culprit(include, chain, sources.bit_count(), built_by=includes.witness(chain)))
        return sorted(found, key=lambda culprit: (-culprit.count, culprit.include))

    def explain(self, culprit: Culprit, names: Sequence[str], *, is_proved: bool) -> Explanation:
        chain = _longer_chain(culprit)
        if not chain and culprit.count == 1:
            return Explanation("", [])
        if is_proved:
            breaks, reaches = "breaks" if culprit.count == 1 else "break", "reaches"
        else:
            breaks, reaches = "would break", "would reach"
        sentence = f"{plural(culprit.count, 'file')} {breaks} the rule through this include."
        if chain:
            sentence += f" {names[culprit.chain[0]]} {reaches} {names[culprit.chain[-1]]}:"
        return Explanation(sentence, chain)


def _avoiding(routes: Routes, files: NodeSet) -> Routes:
    if not files:
        return routes
    avoided = set(members(files))
    return Routes(routes.indexed, (edge for edge in routes.edges if avoided.isdisjoint(edge)))


class MustNotReach(BanningRule):
    key = "must_not_reach"
    further_keys = ("from", "except_through")

    def __init__(self, table: RuleTable) -> None:
        super().__init__(table)
        self.targets = self.read_patterns(table[self.key], self.key)

    def __str__(self) -> str:
        return f"{self.subject} must not reach {', '.join(self.targets)}{self.exception}"

    def bans(self, select: Selector) -> list[Ban]:
        return [Ban(select.sources(self.sources), select.targets(self.targets))]


class Layers(BanningRule):
    key = "layers"

    def __init__(self, table: RuleTable) -> None:
        super().__init__(table)
        layers = table[self.key]
        if not isinstance(layers, list) or len(layers) < 2:
            raise ValueError(f'the rule "{self.name}" needs a list of two or more layers, top first')
        self.layers = [self.read_patterns(layer, "each layer") for layer in layers]

    def __str__(self) -> str:
        layers = " > ".join(", ".join(layer) for layer in self.layers)
        return f"no layer reaches one above it: {layers}{self.exception}"

    def bans(self, select: Selector) -> list[Ban]:
        top, *lower = self.layers
        above = select.targets(top)
        bans = []
        for patterns in lower:
            layer = select.targets(patterns, apart_from=above)  # a file is in the first layer that matches
            bans.append(Ban(layer & select.project, above))
            above |= layer
        if not any(ban.sources for ban in bans):
            select.warn_of_no_effect("no file lies in a layer below another")
        return bans


class Independent(BanningRule):
    key = "independent"

    def __init__(self, table: RuleTable) -> None:
        super().__init__(table)
        self.folders = self.read_patterns(table[self.key], self.key)

    def __str__(self) -> str:
        return f"no folder of {', '.join(self.folders)} reaches another{self.exception}"

    def bans(self, select: Selector) -> list[Ban]:
        folders = select.folders(self.folders)
        if len(folders) < 2:
            select.warn_of_no_effect("fewer than two folders match")
        every_file = union(folders)
        return [Ban(files, every_file & ~files) for files in folders]


class NoCycles(Rule):
    key = "no_cycles"

    def __init__(self, table: RuleTable) -> None:
        super().__init__(table)
        if table[self.key] is not True:
            raise ValueError(f'no_cycles in the rule "{self.name}" can only be true')

    def __str__(self) -> str:
        return f"no cycle through {self.subject}" if self.sources else "no cycles"

    def scope(self, select: Selector) -> Scope:
        return Scope(select.sources(self.sources))

    def violations(self, includes: Includes, scope: Scope) -> Violations:
        pairs: dict[Node, NodeSet] = {}
        for cycle in includes.cycles:
            if any(has(scope.sources, node) for node in cycle.files):
                for tail, head in cycle.edges:
                    pairs[tail] = pairs.get(tail, NOTHING) | only(head)
        return Violations(pairs, counts={})

    def culprits(self, includes: Includes, scope: Scope, new: Violations, old: Violations) -> list[Culprit]:
        """One for each cycle. It blames the includes that are unproved, or else added, or else not in the baseline."""
        indexed, found = includes.indexed, []
        for cycle in includes.cycles:
            gained = [(tail, head) for tail, head in cycle.edges if has(new.pairs.get(tail, NOTHING), head)]
            if not gained:
                continue
            unproved = [edge for edge in gained if edge in indexed.likely or edge in indexed.not_followed]
            if unproved:
                cure = Remedy("new", unproved)
            else:
                added = {edge for edge in gained if edge in includes.added}
                cure = remedy(indexed, cycle, added or set(gained))
            first, rest = cure.edges[0], tuple(cure.edges[1:])
            chain = [first[0], *(head for _, head in includes.loop(cycle, first))]
            culprit = Culprit(
                first,
                chain,
                len(cycle.files),
                others=() if cure.kind == "any" else rest,
                alternatives=rest if cure.kind == "any" else (),
                blamed=cure.kind == "new",
                built_by=includes.witness(chain),
            )
            found.append(culprit)
        return found

    def explain(self, culprit: Culprit, names: Sequence[str], *, is_proved: bool) -> Explanation:
        cycle = f"cycle of {plural(culprit.count, 'file')}"
        if culprit.blamed:
            return Explanation(f"It {'closes' if is_proved else 'would close'} a {cycle}:", _longer_chain(culprit))
        cure = "One way out: removing all of these" if culprit.others else "Removing any one of these"
        includes = [culprit.include, *culprit.others, *culprit.alternatives]
        return Explanation(f"A {cycle}. {cure} would break it:", includes)


class Ceiling(Rule):
    """No file pulls in more than so much, under any one command."""

    unit: ClassVar[str]

    def __init__(self, table: RuleTable) -> None:
        super().__init__(table)
        self.most: int = table[self.key]
        if type(self.most) is not int or self.most < 0:
            raise ValueError(f'{self.key} in the rule "{self.name}" must be a whole number')

    def __str__(self) -> str:
        return f"{self.subject} pulls in at most {plural(self.most, self.unit)}"

    @abstractmethod
    def size(self, indexed: IndexedGraph, files: NodeSet) -> int:
        """The size of a set of files, in the rule's `unit`."""

    def scope(self, select: Selector) -> Scope:
        return Scope(select.sources(self.sources))

    def violations(self, includes: Includes, scope: Scope) -> Violations:
        found = Violations(pairs={}, counts={})
        # What the joined graph does not break, no part of it does.
        if self._over_the_ceiling(Subgraph(includes.joined, scope.sources, groups=NOTHING), scope.sources):
            for subgraph in includes.subgraphs(includes.joined):
                found = found.joined(Violations(pairs={}, counts=self._over_the_ceiling(subgraph, scope.sources)))
        return found

    def _over_the_ceiling(self, subgraph: Subgraph, sources: NodeSet) -> dict[Node, int]:
        indexed, reach = subgraph.routes.indexed, subgraph.routes.down.reach_of_one
        sizes = {node: self.size(indexed, reach(node) ^ only(node)) for node in members(sources & subgraph.starts)}
        return {node: size for node, size in sizes.items() if size > self.most}

    def culprits(self, includes: Includes, scope: Scope, new: Violations, old: Violations) -> list[Culprit]:
        """One for each file over the ceiling. If unproved includes take it over, the chain leads to one of them."""
        indexed = includes.indexed
        proved = proved_routes(indexed).down
        found: dict[Node, Culprit] = {}
        for subgraph in includes.subgraphs(includes.joined):
            down = subgraph.routes.down
            for node, size in self._over_the_ceiling(subgraph, scope.sources).items():
                if node in found or size != new.counts.get(node):
                    continue
                if unproved := down.reach_of_one(node) & ~proved.reach_of_one(node) & indexed.project_bits:
                    chain = shortest_path(down.next.__getitem__, [node], unproved)
                else:
                    chain = [node, max(down.next[node], key=lambda head: self.size(indexed, down.reach_of_one(head)))]
                witness = includes.witness(chain, subgraph.groups)
                found[node] = Culprit((chain[-2], chain[-1]), chain, size, built_by=witness)
        return sorted(found.values(), key=lambda culprit: (-culprit.count, culprit.chain))

    def explain(self, culprit: Culprit, names: Sequence[str], *, is_proved: bool) -> Explanation:
        pulls, share = ("pulls", "the most") if is_proved else ("may pull", "some")
        amount = plural(culprit.count, self.unit)
        sentence = f"{names[culprit.chain[0]]} {pulls} in {amount}, {share} through this include."
        return Explanation(sentence, _longer_chain(culprit))


class MaxIncludes(Ceiling):
    key = "max_includes_all"
    unit = "file"

    def size(self, indexed: IndexedGraph, files: NodeSet) -> int:
        return (files & indexed.project_bits).bit_count()


class MaxLines(Ceiling):
    key = "max_lines_all"
    unit = "line"

    def size(self, indexed: IndexedGraph, files: NodeSet) -> int:
        return weights(indexed).total(files)

    def doubts(self, includes: Includes, scope: Scope) -> Iterator[Doubt]:
        """A file whose lines are unknown may take those that reach it over the ceiling."""
        routes = includes.joined
        for node in sorted(reachable_from(routes.down.next, members(scope.sources))):
            file = includes.indexed.files[node]
            is_unknown = file.lines is None and not file.external
            if is_unknown and bit_set(routes.up.reached_from([node]) - {node}) & scope.sources:
                yield Doubt("no lines", node)
