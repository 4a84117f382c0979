"""The whole edit that would take an include out, and what it would save."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from generator.analysis.advice import Purpose, is_kept, uses
from generator.analysis.compiled import compiled_lines
from generator.analysis.cuts import dropped, edge_dominators, in_doubt, losers
from generator.analysis.indexed import Edge, IndexedGraph, derived_once, weights
from generator.analysis.other_builds import Addition, EditedGraph, firm_routes, generated_headers
from generator.language.standard import ANY, BASIC, KNOWN, OF_C
from generator.model.digraph import bit_set, breadth_first, members
from generator.model.paths import is_system_name


class Edit(NamedTuple):
    """Remove `edge`, and make the `additions`. That saves `lines` of the project over `spared` files.

    Unless `certain`, the input may not tell all the dependants or all their routes. What the `unlisted` dependants
    need is unknown. The compiler would read `compiled` lines fewer in the whole build. `carried` are the libraries'
    headers among the additions that no name shows to be needed. If it `needs_trial`, only a compiler can vouch for it.
    """

    edge: Edge
    purpose: Purpose
    additions: tuple[Addition, ...] = ()
    lines: int = 0
    spared: int = 0
    certain: bool = True
    unlisted: int = 0
    compiled: int | None = None
    carried: tuple[int, ...] = ()
    needs_trial: bool = False

    @property
    def added(self) -> list[Edge]:
        return list(dict.fromkeys((addition.file, addition.header) for addition in self.additions))

    @property
    def instead(self) -> list[int]:
        return [header for file, header in self.added if file == self.edge[0]]

    @property
    def dependants_need(self) -> list[Edge]:
        return sorted(edge for edge in self.added if edge[0] != self.edge[0])

    @property
    def saving(self) -> int:
        return self.lines if self.compiled is None else self.compiled


class Obstacle(NamedTuple):
    """Why no edit can take an include out without harm to some build. `file` is the one that would be missed."""

    kind: Literal["macro", "generated", "check", "conditional"]
    file: int


class _Blocked(Exception):
    def __init__(self, obstacle: Obstacle) -> None:
        self.obstacle = obstacle


@derived_once
def editor(indexed: IndexedGraph) -> "Editor":
    return Editor(indexed)


class Editor:
    """Only a firm route counts as still bringing a file, so that an edit leans on nothing that some build lacks."""

    def __init__(self, indexed: IndexedGraph) -> None:
        self._indexed, self._uses = indexed, uses(indexed)
        self._firm = firm_routes(indexed).down
        self._doubtful, self._compiled = in_doubt(indexed), compiled_lines(indexed)
        names = ((indexed.files[node].name, node) for node in indexed.externals)
        self._standard = {name: node for name, node in names if name in KNOWN}
        self._with_effects = bit_set(node for node, file in enumerate(indexed.files) if file.effect)
        self._made: dict[Edge, Edit | Obstacle] = {}

    def edit(self, edge: Edge) -> Edit | Obstacle:
        if edge not in self._made:
            try:
                self._made[edge] = self._edit(edge)
            except _Blocked as blocked:
                self._made[edge] = blocked.obstacle
        return self._made[edge]

    def _edit(self, edge: Edge) -> Edit:
        indexed, (includer, included) = self._indexed, edge
        if included not in self._firm.next[includer]:
            raise _Blocked(Obstacle("conditional", included))
        purpose, line = self._uses.purpose(edge), indexed.includes[edge].line or 0
        lost = edge_dominators(self._firm).through(*edge)
        instead = sorted(node for node in self._uses.needs[includer] if lost >> node & 1 and node != included)
        while True:
            gone = lost & ~self._firm.reach_of(instead)
            additions = [Addition(includer, header, line) for header in instead]
            additions += self._for_dependants(edge, lost, gone)
            edited = EditedGraph(indexed, [edge], additions)
            cut_off = next(edited.cut_offs(), None)
            if not cut_off:
                break
            carrier = self._carrier(included, cut_off.definer)
            if carrier == included or carrier in instead:
                is_generated = cut_off.definer in generated_headers(indexed)
                raise _Blocked(Obstacle("generated" if is_generated else "macro", cut_off.definer))
            instead.append(carrier)
        if (check := edited.lost_check()) is not None:
            raise _Blocked(Obstacle("check", check))

        after = self._reach_after(edge, additions)
        libraries = self._libraries_to_keep(edge, gone, after) if included in indexed.project else []
        additions += [Addition(includer, header, line) for header in libraries]
        named = indexed.files[includer].standard_headers
        losing = Counter(files for node, reach in after.items() if (files := indexed.down.reach[node] & ~reach))
        unlisted = [
            node for node in after if indexed.files[node].lines is None and indexed.down.reach[node] != after[node]
        ]
        edit = Edit(
            edge,
            purpose,
            additions=tuple(additions),
            lines=sum(times * weights(indexed).total(files) for files, times in losing.items()),
            spared=losing.total() if included in indexed.project else len(after),
            certain=not self._doubtful >> includer & 1,
            unlisted=len(unlisted),
            carried=tuple(node for node in libraries if indexed.files[node].name not in named),
            needs_trial=purpose.kind == "unknown" or self._may_miss_something(edge, gone),
        )
        return edit._replace(compiled=self.compiled_saving(edge, edit.added))

    def compiled_saving(self, edge: Edge, added: Iterable[Edge]) -> int | None:
        if not self._compiled:
            return None
        return self._compiled.saving([edge], added, losers(self._indexed, edge))

    def _carrier(self, included: int, wanted: int) -> int:
        """What to include for a header that `included` brought: itself, or the last file before an #if on the way."""
        indexed, firmly = self._indexed, self._firm.reach[included]
        carriers: dict[int, int] = {}
        for node, previous in breadth_first(indexed.possible.written.__getitem__, [included]):
            carriers[node] = node if firmly >> node & 1 else carriers[previous]
        return self._public(carriers[wanted])

    def _public(self, node: int) -> int:
        return self._indexed.number.get(self._indexed.files[node].public_header or "", node)

    @cached_property
    def _wanted(self) -> list[int]:
        """For each file, the project files that it takes names from."""
        number = self._indexed.number
        wanted = []
        for needs, pasted in zip(self._uses.needs, self._uses.pasted, strict=True):
            origins = (number[use.used] for some in needs.values() for use in some)
            wanted.append((bit_set(needs) | bit_set(origins) | pasted) & self._indexed.project_bits)
        return wanted

    def _for_dependants(self, edge: Edge, lost: int, gone: int) -> list[Addition]:
        """The fewest includes that give each dependant what it uses of the files that are `gone` from the includer."""
        if not gone:
            return []
        indexed, includer = self._indexed, edge[0]
        # Of the files that the include alone brought: those that each dependant has in any case, and those it may lack.
        has, lacks = {includer: lost & ~gone}, {includer: gone}
        additions: list[Addition] = []
        for cycle in self._dependants_in_order(includer):
            having = lacking = 0
            for node in cycle:
                for head in self._firm.next[node]:
                    if (node, head) != edge and (head in has or head not in cycle):
                        having |= has[head] if head in has else self._firm.reach[head] & lost
                for head in indexed.possible.down.next[node]:
                    lacking |= lacks.get(head, 0)
            for node in cycle:
                if node != includer:
                    for addition in self._supply(node, edge, lacking & ~having):
                        additions.append(addition)
                        lacking &= ~self._firm.reach[addition.header]
                        having |= self._firm.reach[addition.header] if addition.is_firm and addition.file == node else 0
            for node in cycle:
                has[node] = has.get(node, 0) | having
                lacks[node] = (lacks.get(node, 0) | lacking) & ~having
        return list(dict.fromkeys(additions))

    def _dependants_in_order(self, includer: int) -> Iterator[list[int]]:
        """The includer and its dependants, each after what it includes. A cycle's files come together."""
        indexed = self._indexed
        yield from _by_height(indexed.up.reach[includer], indexed.down.height)
        hidden = self._uses.hidden_dependants(includer)
        yield from ([node] for node in sorted(hidden, key=indexed.possible.down.height.__getitem__))

    def _supply(self, node: int, edge: Edge, lacking: int) -> Iterator[Addition]:
        indexed, file = self._indexed, self._indexed.files[node]
        if not lacking:
            return
        wanted = self._wanted[node] & lacking
        if edge[1] not in indexed.project and indexed.files[edge[1]].name in file.standard_headers:
            wanted |= 1 << edge[1]
        if file.is_source:  # it may use a type without naming it, if it still sees that declared
            wanted |= self._uses.completing(lacking, indexed.down.reach[node] & ~lacking)
        for other in sorted(members(wanted), key=lambda one: -indexed.down.height[one]):
            if lacking >> other & 1:
                header = self._public(other)
                lacking &= ~(self._firm.reach[header] | self._firm.reach[other])
                yield from self._placed(node, header, edge[0])

    def _placed(self, node: int, header: int, includer: int) -> Iterator[Addition]:
        """A dependant's new include follows the one that used to bring it, so it comes where and when it did.

        If an #if in another file decides whether the dependant gets the header, the new include goes under that #if.
        """
        possible = self._indexed.possible
        waiting = [node]
        for file in waiting:
            leading = [head for head in possible.down.next[file] if possible.down.reach[head] >> includer & 1]
            includes = [possible.includes[file, head] for head in leading if self._firm.reach[head] >> includer & 1]
            if plain := [include.line or 0 for include in includes if not include.condition]:
                yield Addition(file, header, min(plain))
            elif includes:
                first_lines = {include.condition: include.line or 0 for include in reversed(includes)}
                yield from (Addition(file, header, line, is_firm=False) for line in sorted(first_lines.values()))
            else:
                waiting += [head for head in leading if head not in waiting]

    def _reach_after(self, edge: Edge, additions: Sequence[Addition]) -> dict[int, int]:
        """What each file that would lose the included one then reaches, in the builds that were read."""
        down = self._indexed.down
        added: dict[int, list[int]] = {}
        for addition in additions:
            if addition.header in self._indexed.project:
                added.setdefault(addition.file, []).append(addition.header)
        after: dict[int, int] = {}
        # The include is in no cycle, so each cycle stays whole, and all its files reach the same.
        for cycle in _by_height(losers(self._indexed, edge), down.height):
            reach = bit_set(cycle)
            for node in cycle:
                heads = [head for head in down.next[node] if (node, head) != edge] + added.get(node, [])
                for head in heads:
                    if down.height[head] != down.height[node]:
                        reach |= after.get(head) or down.reach[head]
            after |= dict.fromkeys(cycle, reach)
        return after

    def _libraries_to_keep(self, edge: Edge, gone: int, after: dict[int, int]) -> list[int]:
        """Of the libraries' headers that are `gone`, those that some file may need, for all that its names show."""
        indexed = self._indexed
        remaining = members(self._firm.reach[edge[0]] & ~gone & ~indexed.project_bits)
        # <cstring> stands in for <string.h>.
        through_cpp = {
            f"{name[1:]}.h" for node in remaining if (name := indexed.files[node].name).startswith("c")
        } & OF_C
        movable = (node for node in self._movable(edge[1], gone) if node in indexed.externals)
        lost = [node for node in movable if indexed.files[node].name not in through_cpp]
        kept = [node for node in lost if is_kept(indexed, node)]
        reaches = after or {edge[0]: indexed.down.reach[edge[0]] & ~gone}
        if all(indexed.files[node].names_no_library for node in reaches):
            # Any other library's header may act without being named.
            return [node for node in lost if node in kept or not _only_declares(indexed.files[node].name)]
        spare = {node for node in lost if indexed.files[node].name in self._standard and node not in kept}
        for node, reach in reaches.items():
            if not spare:
                break
            still = {name for name, header in self._standard.items() if self._includers[header] & reach & ~gone}
            missing = set(indexed.files[node].standard_headers) - still
            if still:  # any standard header brings the basics
                missing.discard(BASIC)
            named = {self._standard.get(name) for name in missing}
            # What it needs and no lost header is, it must have had through one of them.
            is_explained = ANY not in missing and named <= set(lost)
            spare = spare - named if is_explained else set()
        return [node for node in lost if node not in spare]

    def _movable(self, included: int, gone: int) -> list[int]:
        """Those of the files `gone` that no include amid some file's code leads to."""

        def onward(tail: int) -> list[int]:
            heads = (head for head in self._firm.next[tail] if gone >> head & 1)
            return [head for head in heads if self._uses.reason((tail, head)) != "amid code"]

        return sorted(node for node, _ in breadth_first(onward, [included]) if gone >> node & 1)

    @cached_property
    def _includers(self) -> dict[int, int]:
        firm_includers = firm_routes(self._indexed).up.next
        return {header: bit_set(firm_includers[header]) for header in self._standard.values()}

    def _may_miss_something(self, edge: Edge, gone: int) -> bool:
        """Whether a file with a side effect is gone, or one of C's headers that stood under an #if and cannot move."""
        indexed = self._indexed
        if gone & self._with_effects:
            return True
        if edge[1] not in indexed.project or all(
            indexed.files[node].names_no_library for node in members(losers(indexed, edge))
        ):
            return False
        kept = self._firm.reach[edge[0]] & ~gone
        for tail in members(dropped(indexed, edge) & ~kept):
            for head in indexed.written[tail]:
                is_of_c = head in indexed.externals and indexed.files[head].name in OF_C
                if is_of_c and not (self._firm.reach[edge[0]] >> head & 1):
                    return True
        return False


def _only_declares(header: str) -> bool:
    return header in KNOWN or is_system_name(header)


def _by_height(files: int, height: Sequence[int]) -> Iterator[list[int]]:
    for _, cycle in groupby(sorted(members(files), key=height.__getitem__), height.__getitem__):
        yield list(cycle)
