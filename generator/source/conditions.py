"""Decides, without a compiler, which of a file's includes are certainly taken, whatever includes that file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from generator.language.directives import INCLUDING, Line, condition_of
from generator.model.digraph import strongly_connected_components
from generator.model.paths import is_system_name
from generator.source.expressions import UNDEFINED, UNKNOWN, Macro, evaluate
from generator.source.scan import Scan

_DEFINITION = re.compile(r"(?P<name>[\w$]+)(?P<parameters>\()?\s*(?P<body>.*)")
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
_NOT_THE_PROJECTS = re.compile(
    r"""_[_A-Z].*                                                    # reserved
      | linux | unix | i386 | sun | sparc | mips | vax | WIN(32|64|NT)    # not reserved, and defined all the same
      | NULL | W?EOF | BUFSIZ | NAN | INFINITY | HUGE_VAL.? | assert | errno | offsetof | bool | true
      | static_assert | align(as|of) | noreturn | thread_local | complex | std(in|out|err) | va_\w+
      | E(?!NABLE|XPERIMENT|XTRA|XPORT|MBED)[A-Z2]{2,14}             # ENOENT
      | SIG[A-Z12]{2,7} | (PRI|SCN)[a-zX]\w+ | \w*ENDIAN | BYTE_ORDER | MAXPATHLEN
      | [A-Z\d_]+_(MAX|MIN|BIT|WIDTH) | U?INT\w+_C
      | (FLT|L?DBL|FE|FP|LC|M|O|F|S|SA|SO|AF|PF|IP|IPV6|TCP|MSG|MAP|MADV|PROT)_\w+
      | (SEEK|SOCK|SYS|CLOCK|RLIMIT|RTLD|PTHREAD|POSIX|ATOMIC|EXIT|TARGET_OS)_\w+
    """,
    re.VERBOSE,
)


class Candidates(NamedTuple):
    """Where an include line leads: certainly to one file, or to any of some. `unseen` if perhaps to none of them."""

    certain: str | None
    possible: Sequence[str]
    unseen: bool


class Given(NamedTuple):
    """What holds before a source starts. `unseen` if a header that we could not read comes before it."""

    macros: Mapping[str, Macro]
    unseen: bool = False


def given_macros(flags: Iterable[str]) -> dict[str, Macro]:
    """From -D and -U flags, of which the last wins."""
    found = {}
    for flag in flags:
        head, has_value, value = flag[2:].partition("=")
        name, has_parameters, _ = head.partition("(")
        if flag.startswith("-U"):
            found[name] = UNDEFINED
        elif has_parameters:
            found[name] = Macro(True)
        else:
            found[name] = Macro(True, value if has_value else "1")
    return found


def _defined_by(line: Line) -> tuple[str, Macro] | None:
    """The macro that a directive changes, and what it is afterwards."""
    if line.keyword in ("define", "undef") and (found := _DEFINITION.match(line.rest)):
        if line.keyword == "undef":
            return found["name"], UNDEFINED
        return found["name"], Macro(True, None if found["parameters"] else found["body"])
    if line.keyword == "pragma" and line.rest.startswith("pop_macro"):
        words = _WORD.findall(line.rest)
        return words[1] if len(words) > 1 else "", UNKNOWN
    return None


def _either(one: Macro, other: Macro) -> Macro:
    """What is known of a macro that is one of these two."""
    if one == other:
        return one
    return Macro(one.defined) if one.defined == other.defined else UNKNOWN


def _tests_macros(line: Line) -> bool:
    is_computed_include = line.keyword in INCLUDING and line.rest[0] not in '"<'
    return line.keyword.startswith(("if", "elif")) or is_computed_include


class Definitions:
    """All that the project does to each macro, under any condition.

    `owners` has the files that change a macro. `tested` has the macros on which some include may depend.
    """

    def __init__(self, scans: Mapping[str, Scan], externals: Iterable[str]) -> None:
        self.owners: dict[str, set[str]] = defaultdict(set)
        self.values: dict[str, set[Macro]] = defaultdict(set)
        # A macro that is defined only if it is not yet invites another value.
        self._defaults: set[str] = set()
        tested: set[str] = set()
        for path, scan in scans.items():
            guard = scan.directives.guard
            for line in scan.lines:
                if found := _defined_by(line):
                    self.owners[found[0]].add(path)
                    self.values[found[0]].add(found[1])
                elif _tests_macros(line) and not (guard and guard.line == line.number):
                    tested.update(_WORD.findall(line.rest))
            for test, line in pairwise(scan.lines):
                if test.keyword.startswith("if") and (found := _defined_by(line)) and found[0] in test.rest:
                    self._defaults.add(found[0])
        self.tested = self._with_their_words(tested)
        owning = sorted({path for name in self.tested for path in self.owners.get(name, ())})
        # Sets of files here hold only those that change a tested macro.
        self.bit = {path: 1 << place for place, path in enumerate(owning)}
        # <zlib.h> may define ZLIB_VERNUM, and <boost/config.hpp> BOOST_MSVC.
        self._libraries = {re.split(r"[/._]", name)[0].upper() for name in set(externals) if not is_system_name(name)}

    def _with_their_words(self, names: Iterable[str]) -> set[str]:
        """The macros, and all that they may expand to."""
        found = set(names)
        waiting = list(found)
        for name in waiting:
            words = {word for macro in self.values.get(name, ()) for word in _WORD.findall(macro.body or "")}
            waiting += words - found
            found |= words
        return found

    def may_name_more(self, text: str, from_builds: Collection[str]) -> bool:
        """Whether `#include text` may mean headers besides those that a macro is plainly defined as.

        The macros `from_builds` are those that a database defines, and that another build may define otherwise.
        """
        if text in self._defaults or text in from_builds:
            return True
        bodies = [macro.body or "" for macro in self.values.get(text, ()) if macro.defined]
        if bodies and all(body.startswith(('"', "<")) for body in bodies):
            # Macros are expanded between <>, and not between quotes.
            text = " ".join(body for body in bodies if body.startswith("<"))
        names = self._with_their_words(_WORD.findall(text))
        return any(
            name in from_builds or name in self._defaults or len(self.values.get(name, ())) > 1 for name in names
        )

    def may_come_from_outside(self, name: str) -> bool:
        prefix, underscore, _ = name.partition("_")
        return bool(_NOT_THE_PROJECTS.fullmatch(name) or (underscore and prefix in self._libraries))


class Decided(NamedTuple):
    """`taken` has the line of each include that is certainly taken, with what a macro in its place stands for.

    `certainly_read` and `possibly_read` are sets of the files that have been read by the end of this one. `unseen` if
    a header that we could not read may have been.
    """

    taken: dict[int, str]
    macros: dict[str, Macro]
    certainly_read: int
    possibly_read: int
    unseen: bool


class _Context(NamedTuple):
    """What the pass over each file works from. `done` has the files that are decided already."""

    scans: Mapping[str, Scan]
    definitions: Definitions
    given: Given
    done: Mapping[str, Decided]


def decide(
    scans: Mapping[str, Scan], leads: Mapping[str, Mapping[int, Candidates]], definitions: Definitions, given: Given
) -> dict[str, Decided]:
    """`leads` has each include of each file, by its line."""
    paths = list(leads)
    number = {path: place for place, path in enumerate(paths)}
    heads = [[number[head] for lead in leads[path].values() for head in lead.possible] for path in paths]
    done: dict[str, Decided] = {}
    context = _Context(scans, definitions, given, done)
    for component in strongly_connected_components(heads):
        # Of another file in the same cycle, any part may have been read.
        possibly_read = 0
        for node in component:
            possibly_read |= definitions.bit.get(paths[node], 0)
            for head in heads[node]:
                if paths[head] in done:
                    possibly_read |= done[paths[head]].possibly_read
        cycle = [paths[node] for node in component]
        done |= {path: _Pass(path, context, possibly_read).run(leads[path]) for path in cycle}
    return done


def macros_after(
    headers: Sequence[str],
    scans: Mapping[str, Scan],
    done: Mapping[str, Decided],
    definitions: Definitions,
    given: Given,
) -> Given:
    """What is given once these forced headers have been read. `done` has what `decide` made of them."""
    possibly_read = 0
    for header in headers:
        possibly_read |= done[header].possibly_read
    source = _Pass("", _Context(scans, definitions, given, done), possibly_read)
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

    def __init__(self, path: str, context: _Context, possibly_read: int) -> None:
        self._path, self._possibly_read = path, possibly_read
        self._scans, self._definitions, self._done = context.scans, context.definitions, context.done
        self._given = context.given.macros
        self._own: dict[str, Macro] = {}
        self._certainly_read = 0
        self.unseen = context.given.unseen

    def run(self, leads: Mapping[int, Candidates]) -> Decided:
        taken = {}
        branches = [_Branch(is_active=True, leaves_room=False)]
        for line in self._scans[self._path].lines:
            is_active, leaves_room = branches[-1]
            if line.keyword.startswith("if"):
                branches.append(self._branch(is_active, line))
            elif line.keyword.startswith("el") and len(branches) > 1:
                branches[-1] = self._branch(leaves_room, line)
            elif line.keyword == "endif" and len(branches) > 1:
                branches.pop()
            elif is_active is False:
                continue
            elif lead := leads.get(line.number):
                if is_active:
                    taken[line.number] = self._spelling(line.rest)
                self.include(lead, is_active)
            elif (found := _defined_by(line)) and found[0] in self._definitions.tested:
                name, macro = found
                self._own[name] = macro if is_active else _either(self.macro(name), macro)
        guard = self._scans[self._path].directives.guard
        certainly_read = 0
        # Another file with the same guard may keep this one from being read.
        if not guard or len(self._definitions.owners[guard.macro]) == 1:
            certainly_read = self._certainly_read | self._definitions.bit.get(self._path, 0)
        return Decided(taken, self._own, certainly_read, self._possibly_read, self.unseen)

    def _branch(self, is_reached: bool | None, line: Line) -> _Branch:
        if is_reached is False:
            return _Branch(is_active=False, leaves_room=False)
        holds = True if self._is_guard(line) else evaluate(condition_of(line), self.macro)
        if holds is None:
            return _Branch(is_active=None, leaves_room=None)
        if holds:
            return _Branch(is_active=is_reached, leaves_room=False)
        return _Branch(is_active=False, leaves_room=is_reached)

    def _is_guard(self, line: Line) -> bool:
        guard = self._scans[self._path].directives.guard
        if not guard or guard.line != line.number or guard.macro in self._given:
            return False
        return guard.is_plain or len(self._definitions.owners[guard.macro]) == 1

    def include(self, lead: Candidates, is_active: bool | None) -> None:
        self.unseen |= lead.unseen or any(self._done[path].unseen for path in lead.possible if path in self._done)
        if is_active and lead.certain and lead.certain in self._done:
            self._certainly_read |= self._done[lead.certain].certainly_read

    def _spelling(self, text: str) -> str:
        """What follows `#include`, with macros expanded as far as they are known."""
        seen = set()
        while text not in seen and _WORD.fullmatch(text) and (body := self.macro(text).body):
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
            may_be_changed = any(bit.get(path, 0) & self._possibly_read for path in others)
            return self._despite_others(name, self._own[name]) if may_be_changed else self._own[name]
        read = sorted(path for path in others if bit.get(path, 0) & self._certainly_read)
        known = [self._done[path].macros[name] for path in read if name in self._done[path].macros]
        has_one_reading = len(others) == 1 and read and self._scans[read[0]].directives.once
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
        for other in self._definitions.values[name]:
            macro = _either(macro, other)
        return macro
