"""Decides, without a compiler, which of a file's includes are certainly taken, whatever includes that file."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from generator.language.directives import INCLUDING, Line, condition_of, defined_name
from generator.model.bitset import NOTHING, BitSet, union
from generator.model.digraph import strongly_connected_components
from generator.problems import Progress, tracked
from generator.source.definitions import WORD, Definitions, macro_after
from generator.source.expressions import UNDEFINED, UNKNOWN, Macro, evaluate


class Candidates(NamedTuple):
    """Where an include line leads: certainly to one file, or to any of some. `unseen` if perhaps to none of them."""

    certain: str | None
    possible: Sequence[str]
    unseen: bool


class Given(NamedTuple):
    """What holds before a source starts. `unseen` if a header that we could not read comes before it."""

    macros: Mapping[str, Macro]
    unseen: bool = False


def _either(one: Macro, other: Macro) -> Macro:
    """What is known of a macro that is one of these two."""
    if one == other:
        return one
    return Macro(one.defined) if one.defined == other.defined else UNKNOWN


class Decided(NamedTuple):
    """What one file's directives certainly do.

    `taken` has the line of each include that is certainly taken, with what a macro in its place stands for.

    `certainly_read` and `possibly_read` are sets of the files that have been read by the end of this one. `unseen` if a
    header that we could not read may have been.
    """

    taken: dict[int, str]
    macros: dict[str, Macro]
    certainly_read: BitSet
    possibly_read: BitSet
    unseen: bool


class _Context(NamedTuple):
    """What the pass over each file works from. `done` has the files that are decided already."""

    definitions: Definitions
    given: Given
    done: Mapping[str, Decided]


def decide(
    leads: Mapping[str, Mapping[int, Candidates]],
    definitions: Definitions,
    given: Given,
    progress: Progress,
    known: Mapping[str, Decided],
) -> dict[str, Decided]:
    """Decides each file's conditions, after those of the files that it includes.

    `leads` has each include of each file, by its line.

    If these are only some of the files, `known` has the others that they include, and the owners of tested macros.
    """
    done = dict(known)
    paths = [*leads, *done]
    number = {path: place for place, path in enumerate(paths)}
    heads = [[number[head] for lead in own.values() for head in lead.possible] for own in leads.values()]
    heads += [[] for _ in done]
    context = _Context(definitions, given, done)
    read_by = [NOTHING] * len(leads) + [decided.possibly_read for decided in done.values()]
    for component in tracked(strongly_connected_components(heads), "Deciding conditions", progress):
        if component[0] >= len(leads):
            continue
        # Of another file in the same cycle, any part may have been read.
        possibly_read = NOTHING
        for node in component:
            possibly_read |= definitions.bit.get(paths[node], NOTHING)
            for head in heads[node]:
                possibly_read |= read_by[head]
        for node in component:
            read_by[node] = possibly_read
        cycle = [paths[node] for node in component]
        done |= {path: _Pass(path, context, possibly_read).run(leads[path]) for path in cycle}
    return done


def macros_after(
    headers: Sequence[str],
    done: Mapping[str, Decided],
    definitions: Definitions,
    given: Given,
) -> Given:
    """What is given once these forced headers have been read. `done` has what `decide` made of them."""
    possibly_read = union(done[header].possibly_read for header in headers)
    source = _Pass("", _Context(definitions, given, done), possibly_read)
    for header in headers:
        source.include(Candidates(header, [header], unseen=False), is_active=True)
    macros = dict(given.macros)
    for name in definitions.tested:
        if any(definitions.bit[owner] & possibly_read for owner in definitions.owners.get(name, ())):
            macro = source.macro(name)
            macros[name] = UNKNOWN if macro.defined is None else macro
    return Given(macros, source.unseen)


class _Branch(NamedTuple):
    """Of an open #if: whether this branch is taken, and whether a later one may still be. None stands for unknown."""

    is_active: bool | None
    leaves_room: bool | None


class _Pass:
    """One pass over a file's directives."""

    def __init__(self, path: str, context: _Context, possibly_read: BitSet) -> None:
        self._path, self._possibly_read = path, possibly_read
        self._definitions, self._done = context.definitions, context.done
        self._guard = context.definitions.guard_of(path) if path else None
        self._given = context.given.macros
        self._own: dict[str, Macro] = {}
        self._certainly_read = NOTHING
        self.unseen = context.given.unseen

    def run(self, leads: Mapping[int, Candidates]) -> Decided:
        taken = {}
        branches = [_Branch(is_active=True, leaves_room=False)]
        for line in self._definitions.lines_of(self._path):
            is_active, leaves_room = branches[-1]
            if line.keyword in INCLUDING:
                if is_active is not False and (lead := leads.get(line.number)):
                    if is_active:
                        taken[line.number] = line.rest if line.rest[0] in '"<' else self._spelling(line.rest)
                    self.include(lead, is_active=is_active)
            elif line.keyword.startswith("if"):
                branches.append(self._branch(line, is_reached=is_active))
            elif line.keyword.startswith("el") and len(branches) > 1:
                branches[-1] = self._branch(line, is_reached=leaves_room)
            elif line.keyword == "endif" and len(branches) > 1:
                branches.pop()
            elif is_active is not False and (name := defined_name(line)):
                macro = macro_after(line, name)
                self._own[name] = macro if is_active else _either(self.macro(name), macro)
        certainly_read = NOTHING
        # Another file with the same guard may keep this one from being read.
        if not self._guard or not self._definitions.is_shared(self._guard):
            certainly_read = self._certainly_read | self._definitions.bit.get(self._path, NOTHING)
        return Decided(taken, self._own, certainly_read, self._possibly_read, self.unseen)

    def _branch(self, line: Line, *, is_reached: bool | None) -> _Branch:
        if is_reached is False:
            return _Branch(is_active=False, leaves_room=False)
        holds = True if self._is_guard(line) else evaluate(condition_of(line), self.macro)
        if holds is None:
            return _Branch(is_active=None, leaves_room=None)
        if holds:
            return _Branch(is_active=is_reached, leaves_room=False)
        return _Branch(is_active=False, leaves_room=is_reached)

    def _is_guard(self, line: Line) -> bool:
        guard = self._guard
        if not guard or guard.line != line.number or guard.macro in self._given:
            return False
        return guard.is_plain or not self._definitions.is_shared(guard)

    def include(self, lead: Candidates, *, is_active: bool | None) -> None:
        self.unseen |= lead.unseen
        for path in lead.possible:
            if included := self._done.get(path):
                self.unseen |= included.unseen
                if is_active and path == lead.certain:
                    self._certainly_read |= included.certainly_read

    def _spelling(self, text: str) -> str:
        """What follows `#include`, with macros expanded as far as they are known."""
        seen = set()
        while text not in seen and WORD.fullmatch(text) and (body := self.macro(text).body):
            seen.add(text)
            text = body
        return text

    def macro(self, name: str) -> Macro:
        """What is known of a macro at this point."""
        if name in ("true", "false") and not self._path.endswith(".c"):
            return Macro(None, "1" if name == "true" else "0")
        bit = self._definitions.bit
        others = self._definitions.owners.get(name, set()) - {self._path}
        if name in self._own:
            may_be_changed = any(bit.get(path, NOTHING) & self._possibly_read for path in others)
            return self._despite_others(name, self._own[name]) if may_be_changed else self._own[name]
        read = sorted(path for path in others if bit.get(path, NOTHING) & self._certainly_read)
        known = [self._done[path].macros[name] for path in read if name in self._done[path].macros]
        has_one_reading = len(others) == 1 and read and self._definitions.is_read_once(read[0])
        if known and has_one_reading:
            return known[0]
        if known:
            return self._despite_others(name, next((macro for macro in known if macro.defined), UNKNOWN))
        if name in self._given:
            return self._given[name]
        may_be_defined = (others and not has_one_reading) or self.unseen
        return UNKNOWN if may_be_defined or self._definitions.may_come_from_outside(name) else UNDEFINED

    def _despite_others(self, name: str, macro: Macro) -> Macro:
        """What still holds, whichever of the project's definitions ran last."""
        for other in self._definitions.values.get(name, ()):
            macro = _either(macro, other)
        return macro
