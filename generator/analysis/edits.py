"""The whole edit that would take an include out, and what it would save."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Literal, NamedTuple

from generator.analysis.advice import Purpose, uses
from generator.analysis.compiled import compiled_lines
from generator.analysis.cuts import dropped, edge_dominators, in_doubt, relying_on
from generator.analysis.indexed import IndexedGraph, derived_once, weights
from generator.analysis.other_builds import Addition, EditedGraph, generated_headers, unconditional_routes
from generator.language.standard import ANY, BASIC, KNOWN, OF_C
from generator.model.bitset import NOTHING, bit_set, has, members, only, union
from generator.model.digraph import Edge, Node, NodeSet, breadth_first, by_height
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
    carried: tuple[Node, ...] = ()
    needs_trial: bool = False

    @property
    def added(self) -> list[Edge]:
        return list(dict.fromkeys((addition.file, addition.header) for addition in self.additions))

    @property
    def instead(self) -> list[Node]:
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
    file: Node


class _Blocked(Exception):
    def __init__(self, obstacle: Obstacle) -> None:
        self.obstacle = obstacle


@derived_once
def editor(indexed: IndexedGraph) -> "Editor":
    return Editor(indexed)


class Editor:
    """Works out the edit that takes an include out. Only an unconditional route counts as still bringing a file, so
    that an edit leans on nothing that some build lacks.
    """

    def __init__(self, indexed: IndexedGraph) -> None:
        self._indexed, self._uses = indexed, uses(indexed)
        self._unconditional = unconditional_routes(indexed).down
        self._doubtful, self._compiled = in_doubt(indexed), compiled_lines(indexed)
        names = ((indexed.files[node].name, node) for node in indexed.externals)
        self._standard = {name: node for name, node in names if name in KNOWN}
        self._with_effects = bit_set(node for node, file in enumerate(indexed.files) if file.may_have_effect)
        self._wanted = cache(self._find_wanted)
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
        if included not in self._unconditional.next[includer]:
            raise _Blocked(Obstacle("conditional", included))
        additions, gone = self._replacements(edge)
        after = self._reach_after(edge, additions)
        libraries = self._libraries_to_keep(edge, gone, after) if included in indexed.project else []
        additions += [Addition(includer, header, indexed.includes[edge].line or 0) for header in libraries]

        lost_by = {node: indexed.down.reach[node] & ~reach for node, reach in after.items()}
        times_lost = Counter(files for files in lost_by.values() if files)
        unlisted = [
            node for node in after if indexed.files[node].lines is None and indexed.down.reach[node] != after[node]
        ]
        named = indexed.files[includer].standard_headers
        purpose = self._uses.purpose(edge)
        edit = Edit(
            edge,
            purpose,
            additions=tuple(additions),
            lines=sum(times * weights(indexed).total(files) for files, times in times_lost.items()),
            spared=times_lost.total() if included in indexed.project else len(after),
            certain=not has(self._doubtful, includer),
            unlisted=len(unlisted),
            carried=tuple(node for node in libraries if indexed.files[node].name not in named),
            needs_trial=purpose.kind == "unknown" or self._may_miss_something(edge, gone),
        )
        return edit._replace(compiled=self.compiled_saving(edge, edit.added))

    def _replacements(self, edge: Edge) -> tuple[list[Addition], NodeSet]:
        """The includes to add in place of this one, and the files that are gone from the includer all the same.

        Each round adds one more header, whose macro some build would otherwise test too early.
        """
        indexed, (includer, included) = self._indexed, edge
        line = indexed.includes[edge].line or 0
        lost = edge_dominators(self._unconditional).through(includer, included)
        instead = members(self._uses.needs(includer).files & lost & ~only(included))
        while True:
            gone = lost & ~self._unconditional.reach_of(instead)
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
        check = edited.lost_check()
        if check is not None:
            raise _Blocked(Obstacle("check", check))
        return additions, gone

    def compiled_saving(self, edge: Edge, added: Iterable[Edge]) -> int | None:
        if not self._compiled:
            return None
        return self._compiled.saving([edge], added, relying_on(self._indexed, edge))

    def _carrier(self, included: Node, wanted: Node) -> Node:
        """What to include for a header that `included` brought: itself, or the last file before an #if on the way."""
        indexed, in_every_build = self._indexed, self._unconditional.reach[included]
        carriers: dict[Node, Node] = {}
        for node, previous in breadth_first(indexed.possible.written.__getitem__, [included]):
            carriers[node] = node if has(in_every_build, node) else carriers[previous]
        return self._public(carriers[wanted])

    def _public(self, node: Node) -> Node:
        return self._indexed.number.get(self._indexed.files[node].public_header or "", node)

    def _find_wanted(self, node: Node) -> NodeSet:
        """The project files that a file takes names from."""
        needs, number = self._uses.needs(node), self._indexed.number
        origins = bit_set(number[use.used] for some in needs.uses.values() for use in some)
        return (needs.files | origins | needs.pasted) & self._indexed.project_bits

    def _for_dependants(self, edge: Edge, lost: NodeSet, gone: NodeSet) -> list[Addition]:
        """The fewest includes that give each dependant what it uses of the files that are `gone` from the includer."""
        if not gone:
            return []
        includer, reach = edge[0], self._unconditional.reach
        # Of the `lost` files: those that each dependant still has in every build, and those that it may lack.
        present = {includer: lost & ~gone}
        absent = {includer: gone}
        additions: list[Addition] = []
        for cycle in self._dependants_in_order(includer):
            having = self._still_brought(cycle, edge, lost, present)
            heads = (head for node in cycle for head in self._indexed.possible.down.next[node])
            lacking = union(absent[head] for head in heads if head in absent)
            for node in cycle:
                if node == includer:
                    continue
                for addition in self._supply(node, edge, lacking & ~having):
                    additions.append(addition)
                    lacking &= ~reach[addition.header]
                    if addition.is_unconditional and addition.file == node:
                        having |= reach[addition.header]
            for node in cycle:
                present[node] = present.get(node, NOTHING) | having
                absent[node] = (absent.get(node, NOTHING) | lacking) & ~having
        return list(dict.fromkeys(additions))

    def _still_brought(self, cycle: list[Node], removed: Edge, lost: NodeSet, present: dict[Node, NodeSet]) -> NodeSet:
        """Those of the `lost` files that the other unconditional includes of these files bring."""
        brought = NOTHING
        for node in cycle:
            for head in self._unconditional.next[node]:
                if (node, head) == removed:
                    continue
                if head in present:
                    brought |= present[head]
                elif head not in cycle:
                    brought |= self._unconditional.reach[head] & lost
        return brought

    def _dependants_in_order(self, includer: Node) -> Iterator[list[Node]]:
        """The includer and its dependants, each after what it includes. A cycle's files come together."""
        indexed = self._indexed
        yield from by_height(indexed.up.reach[includer], indexed.down.height)
        hidden = self._uses.hidden_dependants(includer)
        yield from ([node] for node in sorted(hidden, key=indexed.possible.down.height.__getitem__))

    def _supply(self, node: Node, edge: Edge, lacking: NodeSet) -> Iterator[Addition]:
        """The includes that one dependant needs, for what it uses of the files that it is `lacking`."""
        indexed, file = self._indexed, self._indexed.files[node]
        if not lacking:
            return
        wanted = self._wanted(node) & lacking
        if edge[1] not in indexed.project and indexed.files[edge[1]].name in file.standard_headers:
            wanted |= only(edge[1])
        if file.is_source:  # it may use a type without naming it, if it still sees that declared
            wanted |= self._uses.completing(lacking, indexed.down.reach[node] & ~lacking)
        for other in sorted(members(wanted), key=lambda one: -indexed.down.height[one]):
            if has(lacking, other):
                header = self._public(other)
                lacking &= ~(self._unconditional.reach[header] | self._unconditional.reach[other])
                yield from self._placed(node, header, edge[0])

    def _placed(self, node: Node, header: Node, includer: Node) -> Iterator[Addition]:
        """Where a dependant gets its new include: after the one that used to bring the header, so that it comes when it
        did. If an #if in another file decides whether the dependant gets the header, the new include goes under that
        #if.
        """
        possible = self._indexed.possible
        waiting = [node]
        for file in waiting:
            leading = [head for head in possible.down.next[file] if has(possible.down.reach[head], includer)]
            includes = [
                possible.includes[file, head] for head in leading if has(self._unconditional.reach[head], includer)
            ]
            if plain := [include.line or 0 for include in includes if not include.condition]:
                yield Addition(file, header, min(plain))
            elif includes:
                first_lines = {include.condition: include.line or 0 for include in reversed(includes)}
                yield from (
                    Addition(file, header, line, is_unconditional=False) for line in sorted(first_lines.values())
                )
            else:
                waiting += [head for head in leading if head not in waiting]

    def _reach_after(self, edge: Edge, additions: Sequence[Addition]) -> dict[Node, NodeSet]:
        """What each file that would lose the included one then reaches, in the builds that were read."""
        indexed = self._indexed
        added = [(addition.file, addition.header) for addition in additions if addition.header in indexed.project]
        return indexed.down.closure.reach_after([edge], added, relying_on(indexed, edge))

    def _libraries_to_keep(self, edge: Edge, gone: NodeSet, after: dict[Node, NodeSet]) -> list[Node]:
        """Of the libraries' headers that are `gone`, those that some file may need, for all that its names show."""
        indexed = self._indexed
        lost = self._lost_libraries(edge, gone)
        kept = [node for node in lost if indexed.files[node].kept_by_setting]
        reach_of_losers = after or {edge[0]: indexed.down.reach[edge[0]] & ~gone}
        if all(indexed.files[node].names_no_library for node in reach_of_losers):
            # Any other library's header may act without being named.
            return [node for node in lost if node in kept or not _only_declares(indexed.files[node].name)]

        spare = {node for node in lost if indexed.files[node].name in self._standard and node not in kept}
        for node, reach in reach_of_losers.items():
            if not spare:
                break
            missing = self._missing_standard_headers(node, reach & ~gone)
            needed = {self._standard.get(name) for name in missing}
            if ANY in missing or not needed <= set(lost):
                # What it needs and no lost header is, it must have had through one of them.
                return lost
            spare -= needed
        return [node for node in lost if node not in spare]

    def _lost_libraries(self, edge: Edge, gone: NodeSet) -> list[Node]:
        """The libraries' headers that are `gone`, and that the includer could include itself."""
        indexed, (includer, included) = self._indexed, edge
        remaining = members(self._unconditional.reach[includer] & ~gone & ~indexed.project_bits)
        remaining_names = [indexed.files[node].name for node in remaining]
        # <cstring> stands in for <string.h>.
        covered = {f"{name[1:]}.h" for name in remaining_names if name.startswith("c")} & OF_C
        externals = [node for node in self._movable(included, gone) if node in indexed.externals]
        return [node for node in externals if indexed.files[node].name not in covered]

    def _missing_standard_headers(self, node: Node, reach: NodeSet) -> set[str]:
        """The standard headers that a file's names need, and that none of the files in its `reach` includes."""
        present = {name for name, header in self._standard.items() if self._includers[header] & reach}
        if present:  # any standard header brings the basics
            present.add(BASIC)
        return set(self._indexed.files[node].standard_headers) - present

    def _movable(self, included: Node, gone: NodeSet) -> list[Node]:
        """Those of the files `gone` that no include amid some file's code leads to."""

        def onward(tail: Node) -> list[Node]:
            heads = (head for head in self._unconditional.next[tail] if has(gone, head))
            return [head for head in heads if self._uses.reason((tail, head)) != "amid code"]

        return sorted(node for node, _ in breadth_first(onward, [included]) if has(gone, node))

    @cached_property
    def _includers(self) -> dict[Node, NodeSet]:
        includers = unconditional_routes(self._indexed).up.next
        return {header: bit_set(includers[header]) for header in self._standard.values()}

    def _may_miss_something(self, edge: Edge, gone: NodeSet) -> bool:
        """Whether a file with a side effect is gone, or one of C's headers that stood under an #if and cannot move."""
        indexed = self._indexed
        if gone & self._with_effects:
            return True
        includer, included = edge
        if included not in indexed.project:
            return False
        if all(indexed.files[node].names_no_library for node in members(relying_on(indexed, edge))):
            return False
        in_every_build = self._unconditional.reach[includer]
        kept = in_every_build & ~gone
        for tail in members(dropped(indexed, edge) & ~kept):
            for head in indexed.written[tail]:
                is_of_c = head in indexed.externals and indexed.files[head].name in OF_C
                if is_of_c and not has(in_every_build, head):
                    return True
        return False


def _only_declares(header: str) -> bool:
    return header in KNOWN or is_system_name(header)
